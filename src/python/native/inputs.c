/* manygrep_search for Python. Results are gathered without the GIL, as rows of numbers and one run of bytes
 * that they point into. The GIL is taken back only to read a file object, to write to one, or to keep a
 * warning. */
#include "native.h"

#include <stdlib.h>
#include <string.h>

enum {
    WRITE_SIZE = 1 << 20 /* bytes that are gathered for one write */
};

/* What the caller wants. manygrep/_files.py has the same numbers, and the layout of each kind of row. */
enum wanted {
    WANTS_MATCHES,
    WANTS_TALLIES,
    WANTS_COUNT,
    WANTS_RECORDS,
    WANTS_FINDINGS,
    WANTS_FINDINGS_WITH_RECORDS,
    WANTS_SELECTED_TEXT,
    WANTS_REPLACED_TEXT
};

/* Some of the gathered bytes. The start is -1 for none. */
struct slice {
    int64_t start, size;
};

struct search {
    struct scanner *scanner;
    int wanted;
    PyObject *write; /* or None */
    PyObject *warnings;
    bool forgives;           /* the failure of an input is only a warning */
    manygrep_status failure; /* the first of those */
    struct block rows, bytes;
    struct slice name, record; /* the last ones, which the next row is likely to have too */
};

/* An input, with what keeps it in place. */
struct opened {
    struct search *search;
    PyObject *read;
    struct text text;
};

/* Takes the GIL for a callback, unless an earlier one has raised. */
static bool enter_python(const struct search *search) {
    if (!search->scanner->has_raised)
        PyEval_RestoreThread(search->scanner->thread);
    return !search->scanner->has_raised;
}

static int leave_python(const struct search *search) {
    search->scanner->has_raised = PyErr_Occurred() != NULL;
    search->scanner->thread = PyEval_SaveThread();
    return search->scanner->has_raised;
}

static int read_object(void *context, void *bytes, size_t capacity, size_t *size) {
    const struct opened *opened = context;
    if (!enter_python(opened->search))
        return 1;
    PyObject *data = PyObject_CallFunction(opened->read, "n", (Py_ssize_t)capacity);
    Py_buffer buffer;
    if (data && PyObject_GetBuffer(data, &buffer, PyBUF_SIMPLE) == 0) {
        *size = (size_t)buffer.len;
        if (*size > 0 && *size <= capacity)
            memcpy(bytes, buffer.buf, *size);
        PyBuffer_Release(&buffer);
    }
    Py_XDECREF(data);
    return leave_python(opened->search);
}

static void hear(void *context, const manygrep_warning *warning) {
    const struct search *search = context;
    if (enter_python(search)) {
        keep_warning(search->warnings, warning);
        leave_python(search);
    }
}

static void warn_of_failure(struct search *search, const char *code, const char *name, const char *message) {
    hear(search, &(manygrep_warning){sizeof(manygrep_warning), code, name, .message = message});
}

static int forgive(void *context, const manygrep_outcome *outcome) {
    struct search *search = context;
    if (outcome->status == MANYGREP_ERROR_MEMORY)
        return 1;
    if (outcome->error)
        warn_of_failure(search, "failed-input", outcome->name, outcome->error);
    if (search->failure == MANYGREP_OK)
        search->failure = outcome->status;
    return search->scanner->has_raised;
}

static int write_gathered(struct search *search) {
    if (search->write == Py_None || search->bytes.size == 0)
        return 0;
    if (!enter_python(search))
        return 1;
    Py_XDECREF(
        PyObject_CallFunction(search->write, "y#", search->bytes.bytes, (Py_ssize_t)search->bytes.size));
    search->bytes.size = 0;
    return leave_python(search);
}

static int keep_text(void *context, uint64_t index, const void *bytes, size_t size) {
    struct search *search = context;
    (void)index;
    if (!block_append(&search->bytes, bytes, size))
        return 1;
    return search->bytes.size >= WRITE_SIZE && write_gathered(search);
}

static int keep_selected_text(void *context, const manygrep_record *record) {
    return keep_text(context, record->input, record->text.bytes, record->text.size);
}

static int keep_matches(void *context, const manygrep_match *matches, size_t count) {
    return !block_append(&((struct search *)context)->rows, matches, count * sizeof *matches);
}

/* Unless `slice` holds the same bytes already. */
static bool keep_bytes(struct search *search, manygrep_bytes bytes, struct slice *slice) {
    if (bytes.bytes && slice->start >= 0 && (size_t)slice->size == bytes.size &&
        memcmp(search->bytes.bytes + slice->start, bytes.bytes, bytes.size) == 0)
        return true;
    *slice = (struct slice){bytes.bytes ? (int64_t)search->bytes.size : -1, (int64_t)bytes.size};
    return block_append(&search->bytes, bytes.bytes, bytes.size);
}

static bool keep_name(struct search *search, const char *name) {
    return keep_bytes(search, (manygrep_bytes){name, name ? strlen(name) : 0}, &search->name);
}

static int keep_record(void *context, const manygrep_record *record) {
    struct search *search = context;
    if (!keep_name(search, record->name) || !keep_bytes(search, record->text, &search->record))
        return 1;
    const struct {
        struct slice name, text;
        uint64_t line, offset;
    } row = {search->name, search->record, record->line, record->offset};
    return !block_append(&search->rows, &row, sizeof row);
}

static int keep_finding(void *context, const manygrep_finding *finding) {
    struct search *search = context;
    struct {
        struct slice name, text, field, id, record;
        uint64_t line, offset, length, entry, position;
        int64_t strand;
    } row = {.text.start = -1,
             .field.start = -1,
             .id.start = -1,
             .line = finding->line,
             .offset = finding->match.offset,
             .length = finding->match.length,
             .entry = finding->match.entry,
             .position = finding->position,
             .strand = finding->strand};
    if (!keep_name(search, finding->record->name) || !keep_bytes(search, finding->text, &row.text) ||
        !keep_bytes(search, finding->field, &row.field) || !keep_bytes(search, finding->id, &row.id) ||
        (search->wanted == WANTS_FINDINGS_WITH_RECORDS &&
         !keep_bytes(search, finding->record->text, &search->record)))
        return 1;
    row.name = search->name;
    row.record = search->record;
    return !block_append(&search->rows, &row, sizeof row);
}

static void ask_for(int wanted, uint64_t *count, manygrep_search_options *options) {
    options->count = wanted == WANTS_COUNT || wanted == WANTS_SELECTED_TEXT ? count : NULL;
    options->on_matches = wanted == WANTS_MATCHES ? keep_matches : NULL;
    options->on_record = wanted == WANTS_RECORDS         ? keep_record
                         : wanted == WANTS_SELECTED_TEXT ? keep_selected_text
                                                         : NULL;
    options->on_finding =
        wanted == WANTS_FINDINGS || wanted == WANTS_FINDINGS_WITH_RECORDS ? keep_finding : NULL;
    options->on_text = wanted == WANTS_REPLACED_TEXT ? keep_text : NULL;
    options->on_warning = hear;
}

/* An input comes as its kind, its name or b"", and a descriptor, a text or a function that reads. */
static bool open_input(PyObject *given, manygrep_input *input, struct opened *opened) {
    int kind;
    const char *name;
    PyObject *value;
    if (!PyArg_ParseTuple(given, "iyO", &kind, &name, &value) ||
        (kind == MANYGREP_INPUT_MEMORY && !text_open(value, &opened->text)))
        return false;
    opened->read = value;
    *input =
        (manygrep_input){.struct_size = sizeof *input,
                         .kind = (manygrep_input_kind)kind,
                         .descriptor = kind == MANYGREP_INPUT_DESCRIPTOR ? (int)PyLong_AsLong(value) : -1,
                         .path = name,
                         .bytes = opened->text.bytes,
                         .size = opened->text.size,
                         .read = read_object,
                         .read_context = opened,
                         .name = *name ? name : NULL};
    return !PyErr_Occurred();
}

/* Without the GIL. What was found is written even after a failure, as the command does. Bad data that no
 * input has answered for is a field that no record has. */
static manygrep_status finish(struct search *search, manygrep_status status) {
    if (search->forgives && search->failure == MANYGREP_OK && status == MANYGREP_ERROR_DATA) {
        warn_of_failure(search, "absent-field", NULL, manygrep_last_error());
        search->failure = status;
    }
    if (status == MANYGREP_STOPPED || write_gathered(search))
        return MANYGREP_STOPPED;
    return status == search->failure && status != MANYGREP_ERROR_GPU ? MANYGREP_OK : status;
}

static bool run(struct list *list, PyObject *given, bool decode, const manygrep_search_options *options) {
    struct search *search = options->context;
    const size_t count = (size_t)PyTuple_Size(given);
    manygrep_input *inputs = calloc(count + 1, sizeof *inputs);
    struct opened *opened = calloc(count + 1, sizeof *opened);
    bool is_sound = inputs && opened;
    if (!is_sound)
        PyErr_NoMemory();
    for (size_t i = 0; is_sound && i < count; i++) {
        opened[i].search = search;
        is_sound = open_input(PyTuple_GetItem(given, (Py_ssize_t)i), &inputs[i], &opened[i]);
    }
    search->scanner = is_sound ? scanner_borrow(list, decode, false) : NULL;
    is_sound =
        search->scanner &&
        scanner_return(list, search->scanner,
                       finish(search, manygrep_search(search->scanner->handle, inputs, count, options)));
    for (size_t i = 0; opened && i < count; i++)
        text_close(&opened[i].text);
    free(opened);
    free(inputs);
    return is_sound;
}

PyObject *search_inputs(PyObject *self, PyObject *arguments) {
    struct list *list = (struct list *)self;
    struct search search = {.name.start = -1, .record.start = -1};
    manygrep_search_options options = {.struct_size = sizeof options, .context = &search};
    unsigned long long flags, max_count;
    int decode, forgives;
    Py_buffer tallies;
    PyObject *inputs, *given, *result = NULL;
    if (!PyArg_ParseTuple(arguments, "O!ippKKzw*OOO!", &PyTuple_Type, &inputs, &search.wanted, &decode,
                          &forgives, &flags, &max_count, &options.encoding, &tallies, &given, &search.write,
                          &PyList_Type, &search.warnings))
        return NULL;
    uint64_t count = 0;
    struct replacements replacements = {0};
    search.forgives = forgives;
    options.on_outcome = forgives ? forgive : NULL;
    options.flags = flags;
    options.max_count = max_count;
    options.tallies = search.wanted == WANTS_TALLIES ? tallies.buf : NULL;
    ask_for(search.wanted, &count, &options);
    if (options.tallies && (size_t)tallies.len != manygrep_list_size(list->handle) * sizeof(uint64_t))
        PyErr_SetString(PyExc_ValueError, "there must be one tally for each entry");
    else if (replacements_open(given, &replacements, &options) && run(list, inputs, decode, &options))
        result = Py_BuildValue("NNK", block_export(&search.rows), block_export(&search.bytes),
                               (unsigned long long)count);
    free(search.rows.bytes);
    free(search.bytes.bytes);
    replacements_close(&replacements);
    PyBuffer_Release(&tallies);
    return result;
}
