/* The start of manygrep._native. */
#include "native.h"

static PyMethodDef functions[] = {
    {"join", join_rows, METH_VARARGS, NULL}, {"list_paths", list_paths, METH_VARARGS, NULL}, {0}};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "manygrep._native", .m_size = -1,
                                 .m_methods = functions};

PyMODINIT_FUNC PyInit__native(void);
PyMODINIT_FUNC PyInit__native(void) {
    if (!block_start() || !text_start() || !scanners_start())
        return NULL;
    PyObject *module = PyModule_Create(&definition);
    PyObject *type = module ? PyType_FromSpec(&list_spec) : NULL;
    if (!type || PyModule_AddObjectRef(module, "NativeList", type) < 0 ||
        PyModule_AddStringConstant(module, "VERSION", manygrep_version()) < 0)
        Py_CLEAR(module);
    Py_XDECREF(type);
    return module;
}
