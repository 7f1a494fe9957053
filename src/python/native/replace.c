/* Replacements, and replacing in a column. Only the rows that change come back. */
#include "native.h"

#include <stdlib.h>

bool replacements_open(PyObject *given, struct replacements *replacements, manygrep_search_options *options) {
    if (given == Py_None)
        return true;
    options->replacements = &replacements->column;
    return PyArg_ParseTuple(given, "y*y*", &replacements->bytes, &replacements->offsets) &&
           column_from_buffers(&replacements->bytes, &replacements->offsets, sizeof(int64_t),
                               &replacements->column);
}

void replacements_close(struct replacements *replacements) {
    PyBuffer_Release(&replacements->bytes);
    PyBuffer_Release(&replacements->offsets);
}

struct changes {
    struct block rows; /* for each, its index and the end of its text */
    struct block texts;
};

static int keep_change(void *context, uint64_t row, const void *bytes, size_t size) {
    struct changes *changes = context;
    const uint64_t numbers[] = {row, changes->texts.size + size};
    return !block_append(&changes->rows, numbers, sizeof numbers) ||
           !block_append(&changes->texts, bytes, size);
}

static bool find_changes(struct list *list, const manygrep_column *column,
                         const manygrep_search_options *options) {
    struct scanner *scanner = scanner_borrow(list, true, false);
    return scanner &&
           scanner_return(list, scanner, manygrep_replace_column(scanner->handle, column, options));
}

PyObject *replace_in_column(PyObject *self, PyObject *arguments) {
    Py_buffer bytes, offsets;
    int width, overlap;
    PyObject *given, *result = NULL;
    if (!PyArg_ParseTuple(arguments, "y*y*iOp", &bytes, &offsets, &width, &given, &overlap))
        return NULL;
    struct changes changes = {0};
    struct replacements replacements = {0};
    manygrep_search_options options = {sizeof options, overlap ? MANYGREP_OVERLAP : 0, .context = &changes,
                                       .on_text = keep_change};
    manygrep_column column;
    if (column_from_buffers(&bytes, &offsets, width, &column) &&
        replacements_open(given, &replacements, &options) &&
        find_changes((struct list *)self, &column, &options))
        result = Py_BuildValue("NN", block_export(&changes.rows), block_export(&changes.texts));
    free(changes.rows.bytes);
    free(changes.texts.bytes);
    replacements_close(&replacements);
    PyBuffer_Release(&bytes);
    PyBuffer_Release(&offsets);
    return result;
}
