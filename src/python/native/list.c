/* The type NativeList: making a list, reading its entries back, and freeing it. */
#include "native.h"

#include <string.h>

static PyObject *create(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    (void)keywords;
    Py_buffer offsets;
    int width, engine;
    PyObject *data, *devices, *recipe, *warnings;
    manygrep_recipe options = {.struct_size = sizeof options};
    if (!PyArg_ParseTuple(arguments, "Oz*iIsiISO!O!", &data, &offsets, &width, &options.flags,
                          &options.word_chars, &engine, &options.threads, &devices, &PyTuple_Type, &recipe,
                          &PyList_Type, &warnings))
        return NULL;
    PyObject *self = PyType_GenericAlloc(type, 0);
    if (self) {
        struct list *list = (struct list *)self;
        list->devices = Py_NewRef(devices);
        list->options = (manygrep_scanner_options){.struct_size = sizeof list->options,
                                                   .engine = (manygrep_engine)engine,
                                                   .threads = options.threads,
                                                   .device_count = PyBytes_Size(devices) / sizeof(int),
                                                   .devices = (const int *)PyBytes_AsString(devices)};
        if (!build_list(list, data, &offsets, width, recipe, &options, warnings))
            Py_CLEAR(self);
    }

    PyBuffer_Release(&offsets);
    return self;
}

/* This may wait for threads and for a GPU, so it lets go of the GIL. */
static void deallocate(PyObject *self) {
    struct list *list = (struct list *)self;
    PyTypeObject *type = Py_TYPE(self);
    PyThreadState *thread = PyEval_SaveThread();
    scanners_free(list->idle);
    manygrep_list_free(list->handle);
    PyEval_RestoreThread(thread);
    Py_XDECREF(list->devices);
    PyObject_Free(self);
    Py_DECREF(type);
}

static Py_ssize_t count_entries(PyObject *self) {
    return (Py_ssize_t)manygrep_list_size(((struct list *)self)->handle);
}

static PyObject *get_entry(PyObject *self, Py_ssize_t index) {
    size_t length;
    const char *entry = manygrep_list_entry(((struct list *)self)->handle, (size_t)index, &length);
    return entry ? PyBytes_FromStringAndSize(entry, (Py_ssize_t)length)
                 : PyErr_Format(PyExc_IndexError, "the list has only %zd entries", count_entries(self));
}

static PyObject *pack_entries(PyObject *self, PyObject *unused) {
    (void)unused;
    const manygrep_list *list = ((struct list *)self)->handle;
    const size_t count = manygrep_list_size(list);
    size_t size = 0, length;
    for (size_t i = 0; i < count; i++) {
        manygrep_list_entry(list, i, &length);
        size += length;
    }
    PyObject *bytes = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)size), *result = NULL;
    PyObject *lengths =
        bytes ? PyBytes_FromStringAndSize(NULL, (Py_ssize_t)(count * sizeof(uint32_t))) : NULL;
    if (lengths) {
        char *next = PyBytes_AsString(bytes);
        uint32_t *each = (uint32_t *)PyBytes_AsString(lengths);
        for (size_t i = 0; i < count; i++, next += length) {
            const char *entry = manygrep_list_entry(list, i, &length);
            memcpy(next, entry, length);
            each[i] = (uint32_t)length;
        }
        result = PyTuple_Pack(2, bytes, lengths);
    }
    Py_XDECREF(bytes);
    Py_XDECREF(lengths);
    return result;
}

static PyMethodDef methods[] = {
    {"pack_entries", pack_entries, METH_NOARGS, NULL},
    {"search_text", (PyCFunction)(void (*)(void))search_text, METH_FASTCALL, NULL},
    {"sources", list_sources, METH_VARARGS, NULL},
    {"search_inputs", search_inputs, METH_VARARGS, NULL},
    {"replace_in_column", replace_in_column, METH_VARARGS, NULL},
    {"search_column", search_column, METH_VARARGS, NULL},
    {"contains_by_offsets", contains_by_offsets, METH_VARARGS, NULL},
    {"contains_by_views", contains_by_views, METH_VARARGS, NULL},
    {"find_on_device", find_on_device, METH_VARARGS, NULL},
    {"tally_on_device", tally_on_device, METH_VARARGS, NULL},
    {0},
};

static PyType_Slot slots[] = {
    {Py_tp_new, create},           {Py_tp_dealloc, deallocate}, {Py_tp_methods, methods},
    {Py_sq_length, count_entries}, {Py_sq_item, get_entry},     {0},
};

PyType_Spec list_spec = {"manygrep._native.NativeList", sizeof(struct list), 0, Py_TPFLAGS_DEFAULT, slots};
