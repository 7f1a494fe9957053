/* The searcher is what the command and the library search with. It reads inputs in parallel, cuts them into
 * chunks, has an engine search each chunk, and gives the results to a consumer in order. It keeps its threads
 * and its engines from one search to the next. docs/internals/architecture.md follows a chunk on its way. */
#ifndef SEARCH_SEARCHER_H
#define SEARCH_SEARCHER_H

#include "list/list.h"
#include "search/search.h"

enum {
    MOST_DEVICES = 16
};

/* Zero is the default everywhere. */
struct searcher_options {
    manygrep_engine engine;
    unsigned threads;
    unsigned device_count; /* 0: the first usable GPU */
    int devices[MOST_DEVICES];
    size_t chunk_size; /* bytes of text that a chunk owns */
    size_t capacity;   /* matches, lines or tallies that a chunk returns at a time */
    bool eager_gpu;    /* MANYGREP_ENGINE_AUTO starts the GPU with the first chunk, however little is left */
    bool quiet_about_card; /* no notice of a card that this build cannot use, only of one that fails */

    /* Inputs that seem to be gzip. A GPU gets ready for them as part of its start. Only speed depends on
     * this. */
    uint64_t gzip_files, gzip_size;
    bool only_counts; /* in them, so that no output takes memory */
};

/* Sums over all searches so far. Seconds of reading, matching and consuming add up over threads. */
struct search_statistics {
    uint64_t inputs;
    uint64_t cpu_bytes, gpu_bytes;
    uint64_t gpu_inflated; /* text */
    uint64_t matches;      /* returned or tallied */
    uint64_t matched_lines;
    uint64_t overflows; /* chunks that took more than one round */
    unsigned threads;   /* that took part */
    double gpu_start_seconds;
    double search_seconds; /* on the clock, without the wait for MANYGREP_ENGINE_GPU to start */
    double read_seconds, view_seconds, match_seconds, confirm_seconds, consume_seconds;
    char engine_reason[400]; /* which engines ran, and why */
    char gpu_notice[400];    /* the cause that a consumer's `notice` is given, or empty */
};

struct searcher;

/* The list must outlive the searcher. MANYGREP_ENGINE_GPU starts the GPU here, or fails. */
manygrep_status searcher_create(const manygrep_list *list, const struct searcher_options *options,
                                struct searcher **searcher);

/* Takes NULL. It waits for a GPU that is starting, which a program that is about to end can skip. */
void searcher_free(struct searcher *searcher);

/* Searches every input. An input's own failure goes to `finish`. The result is MANYGREP_STOPPED after
 * STOP_SEARCH, and an error where the search itself could not go on. */
manygrep_status searcher_run(struct searcher *searcher, const struct search *search);

/* The same for one input that the caller describes, without `next`. Its failure is the result. Short
 * text in memory is searched on the calling thread alone, with no lock or allocation. */
manygrep_status searcher_run_one(struct searcher *searcher, const struct search *search, struct input *input);

/* A search may end while MANYGREP_ENGINE_AUTO is still starting a GPU. This waits until that is over. */
void searcher_await_gpu(struct searcher *searcher);

/* A searcher judges the GPU by the CPU's measured speed, which it can know only once the list is built. With
 * these two, a program can start CUDA while it builds a large list.
 *
 * The size of text from which the GPU is sure to pay, given the size of the list's files, or UNLIMITED. */
uint64_t searcher_gpu_pays_from(const struct searcher_options *options, uint64_t list_size);

/* A byte of gzip keeps the CPU about as busy as this many bytes of plain text. */
enum {
    GZIP_WEIGHT = 16
};

/* Starts CUDA on a new thread, for the caller to join, and returns whether it could. The options must outlive
 * the thread. */
bool searcher_warm_up(const struct searcher_options *options, pthread_t *thread);

/* From any thread, also during searcher_run. */
void searcher_statistics(const struct searcher *searcher, struct search_statistics *statistics);

#endif
