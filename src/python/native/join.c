/* Rows that are Python objects, copied end to end with their offsets, as the library takes a column. The
 * common kinds of row are known here. The caller gives a function that turns any other into one of those. */
#include "native.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct joined {
    PyObject *simplify;
    struct block bytes, offsets;
    int64_t string_count, row_count;
    Py_ssize_t first_missing; /* among the strings, or -1 */
    bool has_str, has_bytes;

    /* For each row the number of its first string, and then the number of all. Empty until a row is a list.
     */
    struct block starts;
};

static bool append(struct block *block, const void *bytes, size_t size) {
    void *room = block_extend(block, size);
    if (!room)
        PyErr_NoMemory();
    else if (size > 0)
        memcpy(room, bytes, size);
    return room != NULL;
}

static bool append_number(struct block *block, int64_t number) {
    return append(block, &number, sizeof number);
}

static bool is_missing(PyObject *value) {
    return value == Py_None || (PyFloat_CheckExact(value) && isnan(PyFloat_AsDouble(value)));
}

/* A new reference to a value of a common kind, or NULL. */
static PyObject *simplified(const struct joined *joined, PyObject *value) {
    if (PyUnicode_Check(value) || PyBytes_Check(value) || is_missing(value) || PyList_Check(value))
        return Py_NewRef(value);
    return PyObject_CallFunctionObjArgs(joined->simplify, value, NULL);
}

/* A missing string is an empty one. */
static bool append_string(struct joined *joined, PyObject *value) {
    if (!is_missing(value)) {
        struct text text;
        if (!text_open(value, &text))
            return false;
        const bool appended = append(&joined->bytes, text.bytes, text.size);
        text_close(&text);
        *(text.is_str ? &joined->has_str : &joined->has_bytes) = true;
        if (!appended)
            return false;
    } else if (joined->first_missing < 0) {
        joined->first_missing = joined->string_count;
    }
    joined->string_count++;
    return append_number(&joined->offsets, (int64_t)joined->bytes.size);
}

static bool append_list(struct joined *joined, PyObject *list) {
    bool going = true;
    /* Each row before the first list has one string. */
    if (joined->starts.size == 0)
        for (int64_t row = 0; going && row <= joined->row_count; row++)
            going = append_number(&joined->starts, row);
    for (Py_ssize_t i = 0; going && i < PyList_Size(list); i++) {
        PyObject *given = Py_NewRef(PyList_GetItem(list, i)), *item = simplified(joined, given);
        going = item && append_string(joined, item);
        Py_DECREF(given);
        Py_XDECREF(item);
    }
    return going;
}

static bool append_row(struct joined *joined, PyObject *given) {
    PyObject *row = simplified(joined, given);
    const bool appended = row && (PyList_Check(row) ? append_list(joined, row) : append_string(joined, row));
    Py_XDECREF(row);
    joined->row_count++;
    return appended && (joined->starts.size == 0 || append_number(&joined->starts, joined->string_count));
}

static PyObject *export(struct joined *joined) {
    PyObject *bytes = block_export(&joined->bytes);
    PyObject *offsets = bytes ? block_export(&joined->offsets) : NULL;
    PyObject *starts = offsets ? block_export(&joined->starts) : NULL;
    PyObject *result =
        starts ? Py_BuildValue("OOOOOn", bytes, offsets, starts, joined->has_str ? Py_True : Py_False,
                               joined->has_bytes ? Py_True : Py_False, joined->first_missing)
               : NULL;
    Py_XDECREF(bytes);
    Py_XDECREF(offsets);
    Py_XDECREF(starts);
    return result;
}

PyObject *join_rows(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *rows;
    struct joined joined = {.first_missing = -1};
    if (!PyArg_ParseTuple(arguments, "OO", &rows, &joined.simplify))
        return NULL;
    PyObject *iterator = PyObject_GetIter(rows);
    bool going = iterator && append_number(&joined.offsets, 0);
    for (PyObject *row; going && (row = PyIter_Next(iterator)) != NULL;) {
        going = append_row(&joined, row) && PyErr_CheckSignals() == 0;
        Py_DECREF(row);
    }
    PyObject *result = PyErr_Occurred() ? NULL : export(&joined);
    Py_XDECREF(iterator);
    free(joined.bytes.bytes);
    free(joined.offsets.bytes);
    free(joined.starts.bytes);
    return result;
}
