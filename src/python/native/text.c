/* Python's strings and buffers as bytes and columns, and the way back from bytes to characters. */
#include "native.h"

#include <string.h>

static PyObject *str_isascii;

bool text_start(void) {
    str_isascii = PyObject_GetAttrString((PyObject *)&PyUnicode_Type, "isascii");
    return str_isascii != NULL;
}

/* ASCII is read in place. Other text is encoded here, because Python would keep its own UTF-8 for as long as
 * the str lives, and refuses lone surrogates. */
static bool open_str(PyObject *object, struct text *text) {
    PyObject *is_ascii = PyObject_CallFunctionObjArgs(str_isascii, object, NULL);
    if (!is_ascii)
        return false;
    text->is_encoded = is_ascii == Py_False;
    Py_DECREF(is_ascii);
    if (!text->is_encoded) {
        text->buffer.buf = (void *)PyUnicode_AsUTF8AndSize(object, &text->buffer.len);
        return text->buffer.buf != NULL;
    }
    PyObject *encoded = PyUnicode_AsEncodedString(object, "utf-8", "surrogatepass");
    const bool opened = encoded && PyObject_GetBuffer(encoded, &text->buffer, PyBUF_SIMPLE) == 0;
    Py_XDECREF(encoded);
    return opened;
}

static bool refuse_type(const char *format, PyObject *object) {
    PyObject *name = PyType_GetName(Py_TYPE(object));
    if (name)
        PyErr_Format(PyExc_TypeError, format, name);
    Py_XDECREF(name);
    return false;
}

/* One of NumPy's numbers has a buffer too. `code` is the last character of its format. */
static bool is_number(const Py_buffer *buffer, char code) {
    return buffer->ndim == 0 && (strchr("?bhHiIlLqQefdg", code) || (code == 'B' && buffer->len == 1));
}

static bool open_buffer(PyObject *object, struct text *text) {
    if (!PyObject_CheckBuffer(object))
        return refuse_type("expected str, bytes or a buffer, not %U", object);
    if (PyObject_GetBuffer(object, &text->buffer, PyBUF_C_CONTIGUOUS | PyBUF_FORMAT) < 0)
        return false;
    const char *format = text->buffer.format && *text->buffer.format ? text->buffer.format : "B";
    const char code = format[strlen(format) - 1];
    /* The bytes of such an array are pointers or UTF-32, in which every match would be missed. */
    const bool holds_strings = strchr("Ouw", code);
    if (!holds_strings && !is_number(&text->buffer, code))
        return true;
    PyBuffer_Release(&text->buffer);
    return refuse_type(holds_strings ? "this %U holds strings or objects, not bytes; search it as a column"
                                     : "this %U is a number, not a text",
                       object);
}

bool text_open(PyObject *object, struct text *text) {
    text->is_str = PyUnicode_Check(object);
    text->is_encoded = false;
    text->buffer.obj = NULL;
    if (!(text->is_str ? open_str(object, text) : open_buffer(object, text)))
        return false;
    text->bytes = text->buffer.buf;
    text->size = (size_t)text->buffer.len;
    return true;
}

void text_close(struct text *text) {
    if (text->buffer.obj)
        PyBuffer_Release(&text->buffer);
}

bool column_from_buffers(const Py_buffer *bytes, const Py_buffer *offsets, int width,
                         manygrep_column *column) {
    if ((width != sizeof(int32_t) && width != sizeof(int64_t)) || offsets->len < width) {
        PyErr_SetString(PyExc_ValueError, "the column has no offsets");
        return false;
    }
    *column = (manygrep_column){.bytes = bytes->buf,
                                .size = (size_t)bytes->len,
                                .offsets32 = width == sizeof(int32_t) ? offsets->buf : NULL,
                                .offsets64 = width == sizeof(int64_t) ? offsets->buf : NULL,
                                .rows = (size_t)(offsets->len / width) - 1};
    return true;
}

static bool continues_character(char byte) {
    return (byte & 0xc0) == 0x80;
}

/* The inner loop has a fixed length and a narrow sum, so that compilers vectorise it. */
static uint64_t count_characters(const char *bytes, uint64_t size) {
    enum {
        STEP = 64
    };
    uint64_t count = 0;
    for (; size >= STEP; size -= STEP, bytes += STEP) {
        uint8_t starts = 0;
        for (int i = 0; i < STEP; i++)
            starts += !continues_character(bytes[i]);
        count += starts;
    }
    for (uint64_t i = 0; i < size; i++)
        count += !continues_character(bytes[i]);
    return count;
}

/* An entry of bytes may start or end inside a character. Its match then takes in all of that character. */
void count_in_characters(const char *text, struct cursor *cursor, manygrep_match *match) {
    if (match->offset < cursor->bytes) /* the fields of a sequence overlap */
        *cursor = (struct cursor){0};
    cursor->characters += count_characters(text + cursor->bytes, match->offset - cursor->bytes);
    cursor->bytes = match->offset;
    const bool starts_inside = continues_character(text[match->offset]) && cursor->characters > 0;
    match->length = (uint32_t)count_characters(text + match->offset, match->length) + starts_inside;
    match->offset = cursor->characters - starts_inside;
}
