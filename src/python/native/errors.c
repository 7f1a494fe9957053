/* The library's statuses as Python's own exceptions. */
#include "native.h"

static PyObject *exception_for(manygrep_status status) {
    switch (status) {
    case MANYGREP_ERROR_ARGUMENT:
    case MANYGREP_ERROR_LIMIT:
        return PyExc_ValueError;
    case MANYGREP_ERROR_MEMORY:
        return PyExc_MemoryError;
    case MANYGREP_ERROR_IO:
    case MANYGREP_ERROR_DATA:
        return PyExc_OSError;
    default:
        return PyExc_RuntimeError;
    }
}

PyObject *raise_status(manygrep_status status) {
    return PyErr_Format(exception_for(status), "%s", manygrep_last_error());
}
