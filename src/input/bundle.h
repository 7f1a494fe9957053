/* A small gzip file is not worth a batch on the GPU. So a bundle joins several into one batch, as if they
 * were the members of one file, and then tells their texts apart again. A file that it cannot prove to be
 * sound, plain text is left for an ordinary reader. One thread at a time uses a bundle. */
#ifndef INPUT_BUNDLE_H
#define INPUT_BUNDLE_H

#include "input/reader.h"

enum {
    MOST_BUNDLED = 128
};

struct bundled {
    struct input *input;
    uint32_t encoded_end;

    /* From bundle_inflate on. */
    uint32_t start, size; /* of its text, without an added terminator; size 0 if it is not proven */
    bool lacks_terminator;
};

/* Starts as all zeros. */
struct bundle {
    struct batch *batch; /* NULL while it is empty */
    size_t expected;     /* bytes of text, by the files' own word */
    unsigned count;
    struct bundled files[MOST_BUNDLED];
};

/* Takes a reader that has just been opened with `head`. If that is a gzip file whose text should fit in
 * `room` with the others, it reads the file and closes the reader. Otherwise the result is NULL. */
const struct bundled *bundle_add(struct bundle *bundle, struct reader *reader, const uint8_t *head,
                                 size_t room);

/* Puts the texts one behind the other, each with a byte after it if it lacks a terminator. That leaves the
 * bundle empty, but its files can still be read. */
void bundle_inflate(struct bundle *bundle, const struct reader_options *options, uint8_t *bytes, size_t room);

/* Notes in each file's input what its text at `bytes` has shown. That takes a while, and nothing needs it
 * before the consumer. */
void bundle_note_heads(const struct bundle *bundle, const uint8_t *bytes);

#endif
