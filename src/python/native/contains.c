/* Which rows of a column hold a match. The library takes a pointer and a length for each, so the rows are
 * read where they lie, in either of Arrow's layouts: end to end with offsets, or scattered with views. */
#include "native.h"

#include <stdlib.h>

enum {
    ROWS_AT_ONCE = 256 * 1024, /* more take more memory, and fewer cannot keep many threads busy */
    LONGEST_INLINE = 12        /* bytes that a view holds itself, after its length */
};

struct view {
    uint32_t length;
    char prefix[4];
    uint32_t buffer, offset;
};

struct rows {
    size_t count;
    const bool *is_null; /* for each row; NULL if none is */

    /* With offsets, or else with views into the buffers. */
    manygrep_column column;
    const struct view *views;
    const Py_buffer *buffers; /* an empty one follows the last */
    size_t buffer_count;
};

static bool is_null(const struct rows *rows, size_t row) {
    return rows->is_null && rows->is_null[row];
}

/* Each of the next two finds `count` rows from `first` on, and returns whether all lie within their buffers.
 */
static bool locate_by_offsets(struct rows rows, size_t first, size_t count, const char **texts,
                              size_t *lengths) {
    const manygrep_column *column = &rows.column;
    for (size_t i = 0, row = first; i < count; i++, row++) {
        const size_t start = (size_t)(column->offsets32 ? column->offsets32[row] : column->offsets64[row]);
        const size_t end =
            (size_t)(column->offsets32 ? column->offsets32[row + 1] : column->offsets64[row + 1]);
        if (start > end || end > column->size)
            return false;
        texts[i] = (const char *)column->bytes + start;
        lengths[i] = is_null(&rows, row) ? 0 : end - start;
    }
    return true;
}

/* Short and long rows come in no order, so masks choose between them where a branch would be mispredicted. A
 * short row is given buffer 0, which is there even in a column that has none. */
static bool locate_by_views(struct rows rows, size_t first, size_t count, const char **texts,
                            size_t *lengths) {
    for (size_t i = 0, row = first; i < count; i++, row++) {
        const struct view *view = &rows.views[row];
        const size_t length = is_null(&rows, row) ? 0 : view->length;
        const size_t if_long = -(size_t)(length > LONGEST_INLINE);
        const size_t buffer = view->buffer & if_long, offset = view->offset & if_long;
        if (buffer > rows.buffer_count || offset + (length & if_long) > (size_t)rows.buffers[buffer].len)
            return false;
        const char *const places[] = {(const char *)view + sizeof view->length, rows.buffers[buffer].buf};
        texts[i] = places[if_long & 1] + offset;
        lengths[i] = length;
    }
    return true;
}

static bool search_rows(struct list *list, const struct rows *rows, const char **texts, size_t *lengths,
                        uint8_t *found) {
    struct scanner *scanner = scanner_borrow(list, true, false);
    if (!scanner)
        return false;
    manygrep_status status = MANYGREP_OK;
    bool is_sound = true;
    for (size_t first = 0; first < rows->count && is_sound && status == MANYGREP_OK; first += ROWS_AT_ONCE) {
        const size_t count = rows->count - first < ROWS_AT_ONCE ? rows->count - first : ROWS_AT_ONCE;
        const bool has_offsets = rows->column.offsets32 || rows->column.offsets64;
        is_sound = (has_offsets ? locate_by_offsets : locate_by_views)(*rows, first, count, texts, lengths);
        if (is_sound)
            status = manygrep_contains(scanner->handle, texts, lengths, count, found + first);
    }
    if (scanner_return(list, scanner, status) && !is_sound)
        PyErr_SetString(PyExc_ValueError, "the column is damaged: a row lies outside its buffer");
    return !PyErr_Occurred();
}

/* A buffer with a bool for each row, or NULL after a failure. */
static PyObject *mask_of(PyObject *self, struct rows *rows, const Py_buffer *null_flags) {
    rows->is_null = null_flags->buf;
    if (rows->is_null && (size_t)null_flags->len != rows->count)
        return PyErr_Format(PyExc_ValueError, "there must be one null flag for each row");
    const size_t room = (rows->count < ROWS_AT_ONCE ? rows->count : ROWS_AT_ONCE) + 1;
    const char **texts = malloc(room * sizeof *texts);
    size_t *lengths = malloc(room * sizeof *lengths);
    struct block found = {0};
    PyObject *mask = NULL;
    if (!texts || !lengths || !block_extend(&found, rows->count))
        PyErr_NoMemory();
    else if (search_rows((struct list *)self, rows, texts, lengths, (uint8_t *)found.bytes))
        mask = block_export(&found);
    free(found.bytes);
    free(texts);
    free(lengths);
    return mask;
}

PyObject *contains_by_offsets(PyObject *self, PyObject *arguments) {
    Py_buffer bytes, offsets, null_flags;
    int width;
    if (!PyArg_ParseTuple(arguments, "y*y*iz*", &bytes, &offsets, &width, &null_flags))
        return NULL;
    struct rows rows = {0};
    PyObject *mask = NULL;
    if (column_from_buffers(&bytes, &offsets, width, &rows.column)) {
        rows.count = rows.column.rows;
        mask = mask_of(self, &rows, &null_flags);
    }
    PyBuffer_Release(&bytes);
    PyBuffer_Release(&offsets);
    PyBuffer_Release(&null_flags);
    return mask;
}

PyObject *contains_by_views(PyObject *self, PyObject *arguments) {
    Py_buffer views, null_flags;
    PyObject *objects, *mask = NULL;
    if (!PyArg_ParseTuple(arguments, "y*O!z*", &views, &PyTuple_Type, &objects, &null_flags))
        return NULL;
    const Py_ssize_t count = PyTuple_Size(objects);
    Py_buffer *buffers = calloc((size_t)count + 1, sizeof *buffers);
    Py_ssize_t held = 0;
    while (buffers && held < count &&
           PyObject_GetBuffer(PyTuple_GetItem(objects, held), &buffers[held], PyBUF_SIMPLE) == 0)
        held++;
    struct rows rows = {.count = (size_t)views.len / sizeof(struct view),
                        .views = views.buf,
                        .buffers = buffers,
                        .buffer_count = (size_t)count};
    if (!buffers)
        PyErr_NoMemory();
    else if (held == count)
        mask = mask_of(self, &rows, &null_flags);
    while (held > 0)
        PyBuffer_Release(&buffers[--held]);
    free(buffers);
    PyBuffer_Release(&views);
    PyBuffer_Release(&null_flags);
    return mask;
}
