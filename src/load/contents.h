/* A list file is read into memory whole, and decoded on the way, before any of it becomes an entry. */
#ifndef LOAD_CONTENTS_H
#define LOAD_CONTENTS_H

#include "codec/format.h"
#include "list/draft.h"

/* A list file, and how it is to be read. */
struct list_file {
    const uint8_t *bytes; /* where it is in memory already; otherwise NULL, and it has a descriptor */
    size_t size;
    int descriptor;
    const char *path; /* that the descriptor has just been opened from, or that names the bytes; or NULL */
    bool decode;
    unsigned threads; /* 0: the usable cores */
};

/* What decoding has shown of a file. */
struct packing {
    enum format format;
    bool lacks_closing_block; /* of BGZF */
};

/* Appends the contents to `bytes`. `arrival` lets it refuse a list past a limit early; it is NULL
 * for a table, whose lines are not entries. */
manygrep_status read_contents(const struct list_file *file, struct buffer *bytes,
                              struct draft_arrival *arrival, struct packing *packing);

#endif
