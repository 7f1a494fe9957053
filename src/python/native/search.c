/* Searching texts, columns and device memory. The callbacks here run without the GIL. */
#include "native.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* Up to so many bytes the GIL is kept, because winning it back may take far longer than the search. */
    BRIEF_TEXT = 2048
};

/* Where the results of one search go: into the caller's tallies if there are any, or else into `matches`. */
struct results {
    struct block matches;
    uint64_t *tallies;
    Py_buffer buffer; /* of the tallies */
};

static bool results_open(const struct list *list, PyObject *tallies, struct results *results) {
    if (tallies == Py_None)
        return true;
    if (PyObject_GetBuffer(tallies, &results->buffer, PyBUF_WRITABLE) < 0)
        return false;
    results->tallies = results->buffer.buf;
    if ((size_t)results->buffer.len == manygrep_list_size(list->handle) * sizeof(uint64_t))
        return true;
    PyErr_SetString(PyExc_ValueError, "there must be one tally for each entry");
    return false;
}

/* The matches, None if there are none, or NULL after a failure. */
static PyObject *results_close(struct results *results, bool succeeded) {
    if (results->buffer.obj)
        PyBuffer_Release(&results->buffer);
    if (succeeded && results->matches.size > 0)
        return block_export(&results->matches);
    free(results->matches.bytes);
    return succeeded ? Py_NewRef(Py_None) : NULL;
}

struct text_search {
    struct results results;
    const char *encoded; /* the text, if matches are to count its characters */
    struct cursor cursor;
};

static int keep_matches(void *context, const manygrep_match *matches, size_t count) {
    struct text_search *search = context;
    manygrep_match *kept = block_extend(&search->results.matches, count * sizeof *matches);
    if (!kept)
        return 1;
    memcpy(kept, matches, count * sizeof *matches);
    for (size_t i = 0; search->encoded && i < count; i++)
        count_in_characters(search->encoded, &search->cursor, &kept[i]);
    return 0;
}

static bool scan_text(struct list *list, const struct text *text, manygrep_kind kind,
                      struct text_search *search) {
    struct scanner *scanner = scanner_borrow(list, true, text->size <= BRIEF_TEXT);
    if (!scanner)
        return false;
    uint64_t *tallies = search->results.tallies;
    const manygrep_status status =
        tallies ? manygrep_tally(scanner->handle, text->bytes, text->size, tallies)
                : manygrep_scan(scanner->handle, text->bytes, text->size, kind, keep_matches, search);
    return scanner_return(list, scanner, status);
}

/* The arguments are unpacked by hand: on a short text, parsing a tuple would be much of the cost. */
PyObject *search_text(PyObject *self, PyObject *const *arguments, Py_ssize_t count) {
    if (count != 3)
        return PyErr_Format(PyExc_TypeError, "expected a text, a kind and tallies");
    struct list *list = (struct list *)self;
    const long kind = PyLong_AsLong(arguments[1]);
    struct text text;
    if ((kind == -1 && PyErr_Occurred()) || !text_open(arguments[0], &text))
        return NULL;
    struct text_search search = {.encoded = text.is_encoded ? text.bytes : NULL};
    const bool succeeded = results_open(list, arguments[2], &search.results) &&
                           scan_text(list, &text, (manygrep_kind)kind, &search);
    text_close(&text);
    return results_close(&search.results, succeeded);
}

struct row_match {
    uint64_t row;
    manygrep_match match;
};

struct column_search {
    struct results results;
    manygrep_column column;
    const bool *is_null; /* for each row; NULL if none is */
    int in_characters;
    Py_ssize_t first_row; /* the number that the column's first row has for the caller */
    uint64_t row;         /* that the cursor is in */
    struct cursor cursor;
};

static void count_in_row(struct column_search *search, uint64_t row, manygrep_match *match) {
    const manygrep_column *column = &search->column;
    const int64_t start = column->offsets32 ? column->offsets32[row] : column->offsets64[row];
    if (row != search->row)
        search->cursor = (struct cursor){0};
    search->row = row;
    count_in_characters((const char *)column->bytes + start, &search->cursor, match);
}

static int keep_row_matches(void *context, const uint64_t *rows, const manygrep_match *matches,
                            size_t count) {
    struct column_search *search = context;
    for (size_t i = 0; i < count; i++) {
        if (search->is_null && search->is_null[rows[i]])
            continue;
        if (search->results.tallies) {
            search->results.tallies[matches[i].entry]++;
            continue;
        }
        struct row_match *kept = block_extend(&search->results.matches, sizeof *kept);
        if (!kept)
            return 1;
        *kept = (struct row_match){search->first_row + rows[i], matches[i]};
        if (search->in_characters)
            count_in_row(search, rows[i], &kept->match);
    }
    return 0;
}

static bool scan_column(struct list *list, const Py_buffer *is_null, manygrep_kind kind,
                        struct column_search *search) {
    search->is_null = is_null->buf;
    if (search->is_null && (size_t)is_null->len != search->column.rows) {
        PyErr_SetString(PyExc_ValueError, "there must be one null flag for each row");
        return false;
    }
    struct scanner *scanner = scanner_borrow(list, true, false);
    if (!scanner)
        return false;
    const manygrep_status status =
        manygrep_scan_column(scanner->handle, &search->column, kind, keep_row_matches, search);
    return scanner_return(list, scanner, status);
}

PyObject *search_column(PyObject *self, PyObject *arguments) {
    struct list *list = (struct list *)self;
    struct column_search search = {0};
    Py_buffer bytes, offsets, is_null;
    int width, kind;
    PyObject *tallies;
    if (!PyArg_ParseTuple(arguments, "y*y*iz*pniO", &bytes, &offsets, &width, &is_null, &search.in_characters,
                          &search.first_row, &kind, &tallies))
        return NULL;
    const bool succeeded = column_from_buffers(&bytes, &offsets, width, &search.column) &&
                           results_open(list, tallies, &search.results) &&
                           scan_column(list, &is_null, (manygrep_kind)kind, &search);
    PyBuffer_Release(&bytes);
    PyBuffer_Release(&offsets);
    PyBuffer_Release(&is_null);
    return results_close(&search.results, succeeded);
}

static int to_pointer(PyObject *number, void *pointer) {
    *(void **)pointer = PyLong_AsVoidPtr(number);
    return !PyErr_Occurred();
}

PyObject *find_on_device(PyObject *self, PyObject *arguments) {
    void *text, *matches, *stream;
    Py_ssize_t size, capacity;
    int kind;
    if (!PyArg_ParseTuple(arguments, "O&niO&nO&", to_pointer, &text, &size, &kind, to_pointer, &matches,
                          &capacity, to_pointer, &stream))
        return NULL;
    uint64_t count;
    PyThreadState *thread = PyEval_SaveThread();
    const manygrep_status status = manygrep_device_find_sorted(
        ((struct list *)self)->handle, text, size, (manygrep_kind)kind, matches, capacity, &count, stream);
    PyEval_RestoreThread(thread);
    return status == MANYGREP_OK ? PyLong_FromUnsignedLongLong(count) : raise_status(status);
}

PyObject *tally_on_device(PyObject *self, PyObject *arguments) {
    const manygrep_list *list = ((struct list *)self)->handle;
    void *text, *tallies, *stream;
    Py_ssize_t size;
    if (!PyArg_ParseTuple(arguments, "O&nO&O&", to_pointer, &text, &size, to_pointer, &tallies, to_pointer,
                          &stream))
        return NULL;
    PyThreadState *thread = PyEval_SaveThread();
    manygrep_status status = manygrep_device_prepare(list, -1);
    if (status == MANYGREP_OK)
        status = manygrep_device_tally(list, text, size, tallies, stream);
    PyEval_RestoreThread(thread);
    return status == MANYGREP_OK ? Py_NewRef(Py_None) : raise_status(status);
}
