/* A baseline is another library that is given manygrep's job, so that the two can be compared. It provides
 * three functions: one builds its tables, one makes a thread's scratch, and one searches a block of text. The
 * rest is the same for every baseline, and is in blocks.c and child.c. */
#ifndef BENCH_BASELINES_BASELINE_H
#define BENCH_BASELINES_BASELINE_H

#include "bench/bench.h"

#include <sys/types.h>

/* Larger blocks cost fewer calls. Smaller ones stay in L2 for a baseline that reads each many times. */
#define LARGEST_BLOCK (256 * KIB)

struct literal {
    const uint8_t *bytes; /* in lower case under -i */
    uint32_t length;
    uint32_t entry;
};

/* The distinct entries of the list, in the order of their bytes. Expressions keep the list's order. */
struct literals {
    struct literal *items;
    size_t count;
    size_t longest;
    uint32_t flags;
};

/* The part of the text that a thread takes at a time. It owns the matches that start in [from, to), and they
 * end by `end`. */
struct block {
    const uint8_t *text;
    size_t size;
    size_t from, to, end;
    uint32_t flags;
    bool digest;
    struct answer answer;
};

/* A baseline lives until its process ends, so nothing is freed. */
struct baseline {
    const char *name;
    enum row_id one, all;
    const char *package;
    /* NULL in a build without it. Sets the row's memory and note, or gives up and returns NULL. */
    void *(*build)(const struct literals *literals, struct row *row);
    void *(*make_scratch)(const void *tables);
    /* Offers every occurrence in [from, end), and returns 0 or the library's number for an error. */
    int (*search)(const void *tables, void *scratch, struct block *block);
};

extern const struct baseline pcre2_baseline, hyperscan_baseline;
extern const struct baseline pcre2_expressions, hyperscan_expressions; /* see lines.h */

/* blocks.c */
bool has_wanted_edges(const struct block *block, size_t start, size_t end);
void collect_literals(const struct list *list, bool are_expressions, struct literals *literals);
void measure_blocks(struct job *job, enum row_id id, const struct baseline *baseline, const void *tables,
                    size_t longest);

static inline void offer_match(struct block *block, size_t start, uint32_t length, uint32_t entry) {
    const bool edges_matter = block->flags & (MANYGREP_WHOLE_WORDS | MANYGREP_WHOLE_LINES);
    if (start >= block->to || (edges_matter && !has_wanted_edges(block, start, start + length)))
        return;
    block->answer.count++;
    if (block->digest)
        digest_match(&block->answer, start, length, entry);
}

/* child.c */
struct child {
    const struct baseline *baseline;
    pid_t process; /* 0 if there is none */
    int channel;
    double start;
};

void start_build(struct job *job, struct child *child);
void await_build(struct job *job, struct child *child);
void measure_child(struct job *job, struct child *child);

#endif
