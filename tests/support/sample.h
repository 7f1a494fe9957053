/* Random lists, and random texts that hold their entries and near misses of them. */
#ifndef TESTS_SAMPLE_H
#define TESTS_SAMPLE_H

#include "support/oracle.h"

enum alphabet {
    ALPHABET_ANY, /* one of the others, at random */
    ALPHABET_TWO,
    ALPHABET_DNA,
    ALPHABET_WORDS,
    ALPHABET_CASE_EDGES, /* the ends of A-Z and a-z, and the bytes that are 32 apart like them */
    ALPHABET_SEPARATORS, /* LF, NUL, CR, the BOM, blanks */
    ALPHABET_BYTES,
    ALPHABET_UNICODE,
    ALPHABET_RESIZING, /* characters whose case changes their length */
    ALPHABET_INVALID
};

/* Starts as all zeros, but for `options` and `alphabet`. */
struct sample {
    struct list_options options;
    enum alphabet alphabet;
    struct string *entries;
    size_t count, room;
    struct buffer spelling; /* the entry being written */
};

/* These add to the entry being written. */
void spell_bytes(struct sample *sample, const void *bytes, size_t size);
void spell_random(struct sample *sample, size_t size); /* letters, the last one cut to fit */
void spell_letters(struct sample *sample, size_t count);
void spell_in_any_case(struct sample *sample, struct string string);

/* Puts what has been written on the list, and returns it. */
struct string sample_end_entry(struct sample *sample);

struct string sample_any_entry(const struct sample *sample);
void sample_shuffle(struct sample *sample);
void sample_free(struct sample *sample);

/* Appends at least `size` bytes. */
void sample_write_text(const struct sample *sample, size_t size, struct buffer *text);

#endif
