/* Building a list from a column or from the contents of files, and asking where its entries came from. */
#include "native.h"

#include <stdlib.h>
#include <string.h>

struct building {
    PyObject *warnings;
    PyThreadState *thread; /* while the GIL is released */
};

static void hear(void *context, const manygrep_warning *warning) {
    struct building *building = context;
    PyEval_RestoreThread(building->thread);
    if (!PyErr_Occurred())
        keep_warning(building->warnings, warning);
    building->thread = PyEval_SaveThread();
}

/* A tuple of bytes as an array that ends with NULL, for the caller to free. Or raises. */
static const char **strings_of(PyObject *tuple) {
    const Py_ssize_t count = PyTuple_Size(tuple);
    const char **strings = (const char **)calloc((size_t)count + 1, sizeof *strings);
    if (!strings)
        PyErr_NoMemory();
    for (Py_ssize_t i = 0; strings && i < count && !PyErr_Occurred(); i++)
        PyArg_Parse(PyTuple_GetItem(tuple, i), "y", &strings[i]);
    return strings;
}

static manygrep_status from_column(struct list *list, PyObject *data, const Py_buffer *offsets, int width,
                                   manygrep_recipe options, struct building *building) {
    Py_buffer bytes;
    manygrep_column column;
    manygrep_status status = MANYGREP_STOPPED;
    if (PyObject_GetBuffer(data, &bytes, PyBUF_SIMPLE) < 0)
        return status;
    if (column_from_buffers(&bytes, offsets, width, &column)) {
        building->thread = PyEval_SaveThread();
        options.entry_rows = &column;
        status = manygrep_list_load(NULL, 0, &options, &list->handle);
        PyEval_RestoreThread(building->thread);
    }
    PyBuffer_Release(&bytes);
    return status == MANYGREP_ERROR_DATA ? MANYGREP_ERROR_ARGUMENT
                                         : status; /* a bad expression is a ValueError */
}

/* Each file is its name, which is empty if it has none, and its contents. */
static manygrep_status from_files(struct list *list, PyObject *files, const manygrep_recipe *options,
                                  struct building *building) {
    const Py_ssize_t count = PyTuple_Size(files);
    manygrep_input *inputs = count >= 0 ? calloc((size_t)count + 1, sizeof *inputs) : NULL;
    if (count >= 0 && !inputs)
        PyErr_NoMemory();
    for (Py_ssize_t i = 0; inputs && i < count && !PyErr_Occurred(); i++) {
        const char *name, *bytes;
        Py_ssize_t size;
        if (PyArg_ParseTuple(PyTuple_GetItem(files, i), "yy#", &name, &bytes, &size))
            inputs[i] = (manygrep_input){sizeof *inputs, MANYGREP_INPUT_MEMORY, .bytes = bytes,
                                         .size = (size_t)size, .name = *name ? name : NULL};
    }
    manygrep_status status = MANYGREP_STOPPED;
    if (!PyErr_Occurred()) {
        building->thread = PyEval_SaveThread();
        status = manygrep_list_load(inputs, (size_t)count, options, &list->handle);
        PyEval_RestoreThread(building->thread);
    }
    free(inputs);
    return status;
}

bool build_list(struct list *list, PyObject *data, const Py_buffer *offsets, int width, PyObject *recipe,
                manygrep_recipe *options, PyObject *warnings) {
    struct building building = {.warnings = warnings};
    int syntax, records, format;
    PyObject *fields, *columns;
    if (!PyArg_ParseTuple(recipe, "iIIIiO!iO!zz", &syntax, &options->normalize, &options->ngrams,
                          &options->kmers, &records, &PyTuple_Type, &fields, &format, &PyTuple_Type, &columns,
                          &options->replacement_column, &options->separator))
        return false;
    options->syntax = (manygrep_syntax)syntax;
    options->records = (manygrep_records)records;
    options->format = (manygrep_list_format)format;
    options->fields = strings_of(fields);
    options->columns = strings_of(columns);
    options->on_warning = hear;
    options->warning_context = &building;
    manygrep_status status = MANYGREP_STOPPED;
    if (!PyErr_Occurred())
        status = offsets->obj ? from_column(list, data, offsets, width, *options, &building)
                              : from_files(list, data, options, &building);
    if (status != MANYGREP_OK && !PyErr_Occurred())
        raise_status(status);
    free((void *)options->fields);
    free((void *)options->columns);
    return !PyErr_Occurred();
}

static int keep_path(void *paths, const char *path) {
    return !block_append(paths, path, strlen(path) + 1);
}

PyObject *list_paths(PyObject *module, PyObject *arguments) {
    (void)module;
    const char *folder;
    if (!PyArg_ParseTuple(arguments, "y", &folder))
        return NULL;
    struct block paths = {0};
    PyThreadState *thread = PyEval_SaveThread();
    const manygrep_status status = manygrep_list_paths(folder, keep_path, &paths);
    PyEval_RestoreThread(thread);
    if (status == MANYGREP_OK)
        return block_export(&paths);
    free(paths.bytes);
    return status == MANYGREP_STOPPED ? PyErr_NoMemory() : raise_status(status);
}

/* Takes the item, which may be NULL after a failure. */
static bool append_new(PyObject *items, PyObject *item) {
    const bool is_appended = item && PyList_Append(items, item) == 0;
    Py_XDECREF(item);
    return is_appended;
}

static int keep_source(void *sources, const manygrep_source *source) {
    PyObject *cells = PyList_New(0);
    for (size_t i = 0; cells && i < source->cell_count; i++) {
        const manygrep_cell *cell = &source->cells[i];
        if (!append_new(cells, Py_BuildValue("y#y#", cell->name.bytes, (Py_ssize_t)cell->name.size,
                                             cell->value.bytes, (Py_ssize_t)cell->value.size)))
            Py_CLEAR(cells);
    }
    return !cells ||
           !append_new(sources, Py_BuildValue("yKN", source->name, (unsigned long long)source->line, cells));
}

PyObject *list_sources(PyObject *self, PyObject *arguments) {
    Py_ssize_t index;
    PyObject *sources = PyArg_ParseTuple(arguments, "n", &index) ? PyList_New(0) : NULL;
    if (!sources)
        return NULL;
    const manygrep_status status =
        manygrep_list_sources(((struct list *)self)->handle, (size_t)index, keep_source, sources);
    if (status == MANYGREP_OK)
        return sources;
    Py_DECREF(sources);
    return PyErr_Occurred() ? NULL : raise_status(status);
}
