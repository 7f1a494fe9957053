/* What the files of manygrep._native share. The module is private; manygrep/_native.pyi describes it. */
#ifndef PYTHON_NATIVE_H
#define PYTHON_NATIVE_H

/* The stable ABI, so that one wheel serves every later CPython. 3.11 is the first with buffers in it. */
#define Py_LIMITED_API 0x030b0000
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <manygrep.h>
#include <stdbool.h>

/* ---- errors.c ---- */

/* Raises the exception for an error that the library has just given this thread, and returns NULL. */
PyObject *raise_status(manygrep_status status);

/* Appends (message, code, name, line) to a list. Raises and returns false if it cannot. */
bool keep_warning(PyObject *warnings, const manygrep_warning *warning);

/* ---- block.c ---- */

/* Bytes that can grow without the GIL. */
struct block {
    char *bytes;
    size_t size, capacity;
};

bool block_start(void);

/* Adds `size` bytes to the end and returns them, or NULL if memory is short. Raises nothing. */
void *block_extend(struct block *block, size_t size);

bool block_append(struct block *block, const void *bytes, size_t size);

/* Moves the bytes into an object with the buffer protocol. The block is empty afterwards, whatever happens.
 */
PyObject *block_export(struct block *block);

/* ---- text.c ---- */

/* The bytes of a str or of a buffer, which stay in place until text_close. */
struct text {
    const char *bytes;
    size_t size;
    bool is_str;
    bool is_encoded; /* a str beyond ASCII, whose characters are not its bytes */
    Py_buffer buffer;
};

/* A place in UTF-8, counted both ways. */
struct cursor {
    uint64_t bytes, characters;
};

bool text_start(void);
bool text_open(PyObject *object, struct text *text);
void text_close(struct text *text);

/* Restates a match in characters, and moves the cursor up to it. */
void count_in_characters(const char *text, struct cursor *cursor, manygrep_match *match);

/* Points a column at its bytes and its offsets, which have 4 or 8 bytes each. */
bool column_from_buffers(const Py_buffer *bytes, const Py_buffer *offsets, int width,
                         manygrep_column *column);

/* ---- join.c ---- */

PyObject *join_rows(PyObject *module, PyObject *arguments);

/* ---- list.c ---- */

struct list {
    PyObject head;
    manygrep_list *handle;
    manygrep_scanner_options options;
    PyObject *devices;    /* the bytes that options.devices points to */
    struct scanner *idle; /* guarded by the GIL */
};

extern PyType_Spec list_spec;

/* ---- building.c ---- */

/* Sets the list's handle, or raises. Without `offsets`, `data` is a tuple of files. */
bool build_list(struct list *list, PyObject *data, const Py_buffer *offsets, int width, PyObject *recipe,
                manygrep_recipe *options, PyObject *warnings);

PyObject *list_paths(PyObject *module, PyObject *arguments);
PyObject *list_sources(PyObject *self, PyObject *arguments);

/* ---- scanners.c ---- */

struct scanner {
    manygrep_scanner *handle;
    struct scanner *next;
    unsigned forks;        /* as counted when it was made */
    bool decode;           /* of descriptors */
    PyThreadState *thread; /* while the GIL is released */
    bool has_raised;       /* a callback has, so the search must stop */
    int64_t next_check;    /* for signals, in milliseconds */
    int64_t asked_at;      /* about its GPU, the same */
};

bool scanners_start(void);

/* Lends a scanner to the calling thread, and unless the work is `brief`, releases the GIL. Or raises. */
struct scanner *scanner_borrow(struct list *list, bool decode, bool brief);

/* Takes the GIL and the scanner back. Raises and returns false unless `status` is MANYGREP_OK. */
bool scanner_return(struct list *list, struct scanner *scanner, manygrep_status status);

void scanners_free(struct scanner *first);

/* ---- search.c: methods of a list ---- */

PyObject *search_text(PyObject *self, PyObject *const *arguments, Py_ssize_t count);

PyObject *search_column(PyObject *self, PyObject *arguments);
PyObject *find_on_device(PyObject *self, PyObject *arguments);
PyObject *tally_on_device(PyObject *self, PyObject *arguments);

/* ---- inputs.c, replace.c: more of them ---- */

PyObject *search_inputs(PyObject *self, PyObject *arguments);
PyObject *replace_in_column(PyObject *self, PyObject *arguments);

/* A column of replacements, which stays in place until replacements_close. Starts as all zeros. */
struct replacements {
    Py_buffer bytes, offsets;
    manygrep_column column;
};

/* Takes None, or the bytes and their int64 offsets, and points the options at them. */
bool replacements_open(PyObject *given, struct replacements *replacements, manygrep_search_options *options);
void replacements_close(struct replacements *replacements);

/* ---- contains.c: more of them ---- */

PyObject *contains_by_offsets(PyObject *self, PyObject *arguments);
PyObject *contains_by_views(PyObject *self, PyObject *arguments);

#endif
