/* A draft collects entries, from list files or one by one, until a list is built from it. */
#ifndef LIST_DRAFT_H
#define LIST_DRAFT_H

#include "base/invisible.h"
#include "base/memory.h"

#define MOST_ENTRIES ((size_t)1000 * 1000 * 1000)
#define MOST_LIST_BYTES (64 * GIB)
#define LONGEST_ENTRY (16 * MIB)

/* Starts as all zeros. */
struct draft {
    struct buffer bytes; /* what the entries point into, line ends and all */
    struct buffer spans; /* one uint64_t for each entry: see span_make */
};

struct split_options {
    bool strict;      /* split at LF and change nothing; otherwise CR ends a line too, and BOMs go */
    bool keep_blank;  /* when not strict: empty and blank-only lines are entries too */
    bool trim;        /* strip white space from both edges; when strict, only spaces and tabs */
    unsigned threads; /* 0: the usable cores */
};

struct edge_note {
    uint64_t line;
    uint32_t character;
};

/* What a user may want to hear about a list file. Lines count from 1, and 0 means none. */
struct split_notes {
    uint64_t first_padded_line;  /* an entry with a blank at an edge */
    uint64_t first_invalid_line; /* an entry that is not valid UTF-8 */

    /* Entries with an `invisible_edge`: white space that trimming would strip, and any other. */
    struct edge_note space, mark;
};

static inline struct edge_note *edge_note_for(struct split_notes *notes, uint32_t character) {
    return is_white_space(character) ? &notes->space : &notes->mark;
}

/* If an entry has the first invisible edge of its kind, this notes the character and returns the note, for
 * the caller to set its line. Otherwise it returns NULL. */
static inline struct edge_note *note_first_edge(struct split_notes *notes, const uint8_t *bytes,
                                                size_t size) {
    const uint32_t edge = size == 0 || has_plain_edges(bytes, size) ? 0 : invisible_edge(bytes, size);
    struct edge_note *note = edge ? edge_note_for(notes, edge) : NULL;
    if (!note || note->line > 0)
        return NULL;
    note->character = edge;
    return note;
}

/* Makes entries of the lines in `draft->bytes` from `start` on. The caller has appended one list
 * file's contents there, decoded; its last line need not be ended. */
manygrep_status draft_split(struct draft *draft, size_t start, const struct split_options *options,
                            struct split_notes *notes);

/* The arguments of a draft_split that is to come, while its file is still being read. */
struct draft_arrival {
    const struct draft *draft;
    size_t start;
    const struct split_options *options;
};

/* Takes a struct draft_arrival, and fails if what has come is past a limit already. It is cheap unless
 * that is likely. */
manygrep_status draft_check_arrival(void *arrival);

/* Adds a copy of one entry, which may hold any bytes or none. */
manygrep_status draft_add(struct draft *draft, const void *bytes, size_t length);

/* Fails if a list cannot have so many entries, or so many bytes. */
manygrep_status draft_check_limits(size_t count, size_t size);

size_t draft_count(const struct draft *draft);

/* `index` is below the draft's count. The result is never NULL. */
const uint8_t *draft_entry(const struct draft *draft, size_t index, size_t *length);

void draft_free(struct draft *draft);

#endif
