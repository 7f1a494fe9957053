/* What the readers have in common. reader.c chooses a kind for an input, and positional.c and
 * sequence.c define the kinds. */
#ifndef INPUT_READER_KINDS_H
#define INPUT_READER_KINDS_H

#include "input/reader.h"
#include "input/stream.h"

struct reader_kind {
    struct claim (*claim)(struct reader *reader, size_t span);
    manygrep_status (*fill)(struct reader *reader, const struct claim *claim, const struct space *space,
                            struct filling *filling);
};

extern const struct reader_kind memory_reader, plain_file_reader; /* positional.c */
extern const struct reader_kind source_reader;                    /* sequence.c */

/* The end of a plain file is read in sequence, because only reading on finds the end of a file that grows. */
struct claim sequence_claim(struct reader *reader, size_t span);
manygrep_status sequence_fill_end_of_file(struct reader *reader, const struct claim *claim,
                                          const struct space *space, struct filling *filling);

/* lent.c: the chunks of a sequence that lie wholly in a loan. The first is false if the next one does not. */
bool lent_claim(struct reader *reader, size_t span, struct claim *claim);
manygrep_status lent_fill(const struct reader *reader, const struct claim *claim, const struct space *space,
                          struct filling *filling);

/* Takes the first bytes of the text. */
static inline void reader_note_head(const struct reader *reader, const uint8_t *bytes, size_t size) {
    if (reader->options->line_ends != LINES_NONE)
        reader->input->nul_in_head = has_nul_in_head(bytes, size);
}

#endif
