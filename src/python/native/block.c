/* Memory that grows while the GIL is released, and that NumPy then uses where it lies. */
#include "native.h"

#include <stdlib.h>
#include <string.h>

struct exported {
    PyObject head;
    char *bytes;
    size_t size;
};

static PyTypeObject *exported_type;

static int get_buffer(PyObject *self, Py_buffer *buffer, int flags) {
    const struct exported *exported = (struct exported *)self;
    return PyBuffer_FillInfo(buffer, self, exported->bytes, (Py_ssize_t)exported->size, false, flags);
}

static void deallocate(PyObject *self) {
    free(((struct exported *)self)->bytes);
    PyObject_Free(self);
    Py_DECREF(exported_type);
}

bool block_start(void) {
    static PyType_Slot slots[] = {{Py_bf_getbuffer, get_buffer}, {Py_tp_dealloc, deallocate}, {0}};
    static PyType_Spec spec = {"manygrep._native.Block", sizeof(struct exported), 0,
                               Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};
    exported_type = (PyTypeObject *)PyType_FromSpec(&spec);
    return exported_type != NULL;
}

void *block_extend(struct block *block, size_t size) {
    if (!block->bytes || size > block->capacity - block->size) {
        const size_t capacity = 2 * block->size + size + 1;
        char *bytes = realloc(block->bytes, capacity);
        if (!bytes)
            return NULL;
        block->bytes = bytes;
        block->capacity = capacity;
    }
    block->size += size;
    return block->bytes + block->size - size;
}

bool block_append(struct block *block, const void *bytes, size_t size) {
    void *end = block_extend(block, size);
    if (end && size > 0)
        memcpy(end, bytes, size);
    return end != NULL;
}

PyObject *block_export(struct block *block) {
    const size_t size = block->size;
    char *bytes = block->capacity == size + 1 ? block->bytes : realloc(block->bytes, size + 1);
    struct exported *exported = bytes ? PyObject_New(struct exported, exported_type) : NULL;
    if (exported) {
        exported->bytes = bytes;
        exported->size = size;
    } else {
        free(bytes ? bytes : block->bytes);
    }
    *block = (struct block){0};
    return exported ? &exported->head : PyErr_NoMemory();
}
