/* A text is normalised one character at a time, and a table says what becomes of the common ones. Where no
 * map is asked for, runs of ASCII take the quick way of normal_ascii.h. */
#include "record/normal.h"

#include "base/invisible.h"
#include "record/characters.h"
#include "record/normal_ascii.h"
#include "record/unicode.h"
#include "record/vector.h"

#include <stdlib.h>

enum fate {
    KEPT,
    DROPPED,
    SPACE,
    ACCENT,    /* dropped, but counted with the character before it */
    MARK,      /* kept, and sorted with the marks next to it */
    DECOMPOSED /* each of its parts has one of the other fates */
};

enum {
    TABULATED_CODES = 0x10000,
    MOST_GROWTH = 3 /* as of a Hangul syllable */
};

struct normal_form {
    unsigned parts;
    bool has_vectors;
    uint8_t gathers[256][8];
    uint8_t fates[TABULATED_CODES];
};

static enum fate judge(unsigned parts, uint32_t code) {
    if (parts & NORMAL_ACCENTS) {
        uint32_t codes[LONGEST_DECOMPOSITION];
        if (unicode_decompose(code, codes) > 1 || codes[0] != code)
            return DECOMPOSED;
        if (code >= 0x300 && code <= 0x36f)
            return ACCENT;
        if (unicode_combining_class(code) > 0)
            return MARK;
    }
    if ((parts & NORMAL_PUNCT) && unicode_is_punctuation_or_symbol(code))
        return DROPPED;
    return (parts & NORMAL_SPACE) && is_white_space(code) ? SPACE : KEPT;
}

static inline enum fate fate_of(const struct normal_form *form, uint32_t code) {
    return code < TABULATED_CODES ? (enum fate)form->fates[code] : judge(form->parts, code);
}

manygrep_status normal_form_create(unsigned parts, struct normal_form **form) {
    if ((parts & (NORMAL_ACCENTS | NORMAL_PUNCT)) && unicode_load() != MANYGREP_OK)
        return FAIL(MANYGREP_ERROR_DATA, "accents and punctuation cannot be normalised: %s",
                    failure_message());
    struct normal_form *made = *form = calloc(1, sizeof *made);
    if (!made)
        return FAIL_MEMORY();
    made->parts = parts;
    made->has_vectors = processor_level() >= LEVEL_AVX2;
    for (unsigned bits = 0; bits < COUNT_OF(made->gathers); bits++)
        for (unsigned left = bits, count = 0; left; left &= left - 1)
            made->gathers[bits][count++] = (uint8_t)lowest_bit(left);
    for (uint32_t code = 0; parts && code < TABULATED_CODES; code++)
        made->fates[code] = (uint8_t)judge(parts, code);
    return MANYGREP_OK;
}

size_t normal_room(const struct normal_form *form, size_t size) {
    return (form->parts & NORMAL_ACCENTS ? MOST_GROWTH : 1) * size + VECTOR_SLACK;
}

/* One call's state. A place is a cursor's position in the text and in the result. */
struct place {
    const uint8_t *at;
    uint8_t *out;
};

struct normalizing {
    const struct normal_form *form;
    struct map *map; /* or NULL */
    struct normal_cursor cursor;
    struct place start;     /* of the present string */
    struct place last_kept; /* where the character starts that an accent would count with; else NULLs */

    /* The run of marks that has not ended. */
    struct place marks; /* where the character with the first of them starts; NULLs if there is no run */
    uint8_t *first_mark;
    unsigned last_class;
    bool is_unsorted;
    bool lacks_memory;
};

static void note_edit(const struct normalizing *state, struct place from, struct place to) {
    const struct place start = state->start;
    if (state->map)
        map_note(state->map, (struct stretch){(uint32_t)(from.at - start.at), (uint32_t)(to.at - start.at)},
                 (struct stretch){(uint32_t)(from.out - start.out), (uint32_t)(to.out - start.out)});
}

/* A counting sort, since a run may be of any length. */
static bool sort_marks(uint8_t *marks, size_t size) {
    uint8_t *copy = malloc(size);
    if (!copy)
        return false;
    memcpy(copy, marks, size);
    size_t starts[257] = {0};
    uint32_t code;
    for (size_t at = 0, length; at < size; at += length) {
        length = utf8_decode(copy + at, size - at, &code);
        starts[unicode_combining_class(code) + 1] += length;
    }
    for (size_t i = 1; i < COUNT_OF(starts); i++)
        starts[i] += starts[i - 1];
    for (size_t at = 0, length; at < size; at += length) {
        length = utf8_decode(copy + at, size - at, &code);
        size_t *start = &starts[unicode_combining_class(code)];
        memcpy(marks + *start, copy + at, length);
        *start += length;
    }
    free(copy);
    return true;
}

/* `here` is where the character starts that ends the run. Marks that change places become one edit. */
static inline void end_marks(struct normalizing *state, struct place here) {
    if (state->is_unsorted) {
        state->lacks_memory |= !sort_marks(state->first_mark, (size_t)(here.out - state->first_mark));
        note_edit(state, state->marks, here);
        state->last_kept = state->marks;
    }
    state->marks.at = NULL;
    state->is_unsorted = false;
}

static void follow_marks(struct normalizing *state, struct place here, uint32_t code, enum fate fate) {
    const unsigned class = fate == MARK || fate == ACCENT ? unicode_combining_class(code) : 0;
    if (class == 0) {
        end_marks(state, here);
    } else if (fate == MARK) {
        state->is_unsorted |= state->marks.at && class < state->last_class;
        if (!state->marks.at) {
            state->marks = here;
            state->first_mark = state->cursor.out;
        }
        state->last_class = class;
    }
}

/* Takes a character that starts at `here`, or a part of one. */
PORTABLE void put_code(struct normalizing *state, struct place here, uint32_t code, enum fate fate) {
    struct normal_cursor *cursor = &state->cursor;
    if (fate == MARK || state->marks.at)
        follow_marks(state, here, code, fate);
    if (fate == KEPT || fate == MARK) {
        cursor->out = code ? store_character(cursor->out, code) : store_inner_nul(cursor->out);
        cursor->after_space = false;
        state->last_kept = here;
    } else if (fate != ACCENT) {
        if (fate == SPACE && !cursor->after_space)
            *cursor->out++ = ' ';
        cursor->after_space |= fate == SPACE;
        state->last_kept.at = NULL;
    }
}

PORTABLE void take_character(struct normalizing *state, const uint8_t *end) {
    struct normal_cursor *cursor = &state->cursor;
    const struct place here = {cursor->at, cursor->out};
    uint32_t code;
    const uint32_t length = utf8_decode(here.at, (size_t)(end - here.at), &code);
    if (length == 0) {
        end_marks(state, here);
        *cursor = (struct normal_cursor){here.at + 1, mempcpy(here.out, here.at, 1), false};
        state->last_kept = here;
        return;
    }
    const enum fate fate = fate_of(state->form, code);
    if (fate == DECOMPOSED) {
        uint32_t codes[LONGEST_DECOMPOSITION];
        for (size_t i = 0, count = unicode_decompose(code, codes); i < count; i++)
            put_code(state, here, codes[i], fate_of(state->form, codes[i]));
    } else {
        put_code(state, here, code, fate);
    }
    cursor->at += length;
    if (state->map && (fate == DECOMPOSED || (size_t)(cursor->out - here.out) != length))
        note_edit(state, state->last_kept.at ? state->last_kept : here,
                  (struct place){cursor->at, cursor->out});
}

static void begin_string(struct normalizing *state, const uint8_t *at, uint8_t *out) {
    state->cursor = (struct normal_cursor){at, out, state->form->parts & NORMAL_SPACE};
    state->start = (struct place){at, out};
}

/* Takes characters up to `end`, or up to a NUL if that ends the string. */
PORTABLE void take_string(struct normalizing *state, const uint8_t *end, bool nul_ends) {
    const struct normal_form *form = state->form;
    struct normal_cursor *cursor = &state->cursor;
    while (cursor->at < end && !(nul_ends && *cursor->at == '\0')) {
        /* A lone space between words of another script is not worth a vector. */
        const bool is_ascii_run =
            end - cursor->at > 1 && *cursor->at && (cursor->at[0] | cursor->at[1]) < 0x80;
        if (is_ascii_run && form->has_vectors && !state->map && !state->marks.at)
            normalize_ascii(form->parts, form->gathers, cursor, end);
        else
            take_character(state, end);
    }
    end_marks(state, (struct place){cursor->at, cursor->out});
    cursor->out -= cursor->after_space && cursor->out > state->start.out;
}

manygrep_status normalize_view(const struct normal_form *form, const uint8_t *bytes, size_t size,
                               uint8_t *out, size_t *out_size) {
    struct normalizing state = {.form = form};
    for (begin_string(&state, bytes, out); state.cursor.at < bytes + size;
         begin_string(&state, state.cursor.at + 1, state.cursor.out + 1)) {
        take_string(&state, bytes + size, true);
        *state.cursor.out = '\0';
    }
    *out_size = (size_t)(state.cursor.out - out);
    return state.lacks_memory ? FAIL_MEMORY() : MANYGREP_OK;
}

manygrep_status normalize_string(const struct normal_form *form, const uint8_t *bytes, size_t size,
                                 struct buffer *out, struct map *map) {
    out->size = 0;
    TRY(buffer_reserve(out, normal_room(form, size) + (memchr(bytes, '\0', size) ? size : 0)));
    struct normalizing state = {.form = form, .map = map};
    begin_string(&state, bytes, out->bytes);
    take_string(&state, bytes + size, false);
    out->size = (size_t)(state.cursor.out - out->bytes);
    return state.lacks_memory ? FAIL_MEMORY() : MANYGREP_OK;
}
