/* The library's statuses as Python's own exceptions, and its warnings as tuples. */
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
    PyObject *cause = PyBytes_FromString(manygrep_last_error());
    PyObject *module = cause ? PyImport_ImportModule("manygrep._wording") : NULL;
    PyObject *message = module ? PyObject_CallMethod(module, "reword", "O", cause) : NULL;
    if (message)
        PyErr_SetObject(exception_for(status), message);
    Py_XDECREF(message);
    Py_XDECREF(module);
    Py_XDECREF(cause);
    return NULL;
}

bool keep_warning(PyObject *warnings, const manygrep_warning *warning) {
    PyObject *kept = Py_BuildValue("ysyK", warning->message, warning->code, warning->name,
                                   (unsigned long long)warning->line);
    const bool is_kept = kept && PyList_Append(warnings, kept) == 0;
    Py_XDECREF(kept);
    return is_kept;
}
