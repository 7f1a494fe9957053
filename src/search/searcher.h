/* The pipeline: inputs are read in parallel and cut into chunks, engines search the chunks, and the
 * results reach a consumer in order. */
#ifndef SEARCH_SEARCHER_H
#define SEARCH_SEARCHER_H

#include "codec/format.h"
#include "engine/request.h"
#include "list/list.h"

enum {
    MOST_DEVICES = 16
};

/* A NUL this early makes a whole input binary. */
#define HEAD_SIZE (96 * KIB)

/* Zero is the default everywhere. */
struct searcher_options {
    manygrep_engine engine;
    unsigned threads;
    unsigned device_count; /* 0: the first usable GPU */
    int devices[MOST_DEVICES];
    size_t chunk_size; /* bytes of text that a chunk owns */
    size_t capacity;   /* matches, lines or tallies that a chunk returns at a time */
    bool eager_gpu;    /* MANYGREP_ENGINE_AUTO starts the GPU with the first chunk, however little is left */
};

enum input_kind {
    INPUT_PATH,
    INPUT_DESCRIPTOR, /* read from its position on, and left open */
    INPUT_MEMORY,
    INPUT_RANGES, /* `size` bytes that `fill` makes on demand, on any thread */
    INPUT_NOTHING /* only takes its turn at `finish`, for a message that must come in order */
};

struct input {
    /* Empty at `next`, for the consumer to keep things in. The searcher reuses and frees it. */
    struct buffer room;

    /* Set by the consumer's `next`, and zero before that. Pointers stay valid until `finish`. */
    enum input_kind kind;
    void *state; /* the consumer's own */
    const char *path;
    int descriptor;
    bool exclusive; /* a pipe or device: not opened until every earlier input is finished */
    const uint8_t *bytes;
    uint64_t size;
    void (*fill)(void *state, uint64_t offset, uint8_t *bytes, size_t size);

    /* For memory that is a window on a longer text: its first `behind` and last `ahead` bytes are only
     * looked at, and `offset` is that of the first byte between them. */
    uint64_t behind, ahead, offset;

    /* For a regular file: its bytes [range_from, range_to) are the whole text, and are not decoded. With a
     * `range_to` of UINT64_MAX it is read to its end. */
    bool is_range;
    uint64_t range_from, range_to;

    /* No leftmost-longest match starts before this offset. The searcher moves it on. */
    uint64_t resume;

    /* Set by the searcher before the first piece. */
    enum format format;
    bool nul_in_head;   /* by lines only: among the first HEAD_SIZE bytes, or those a pipe had ready */
    int64_t file_start; /* the file position of offset 0 in a regular file that is not decoded, else -1 */
    uint64_t file_size; /* of a regular file, when it was opened */

    /* Set by the searcher before `finish`. */
    bool ended;              /* every byte was searched and consumed */
    struct failure *failure; /* why the input could not be opened or read to its end, or NULL */

    /* Kept up by the consumer: bytes that it holds until this input is in front. While the sum is
     * large, only the input in front is read. */
    size_t backlog;
};

/* The results for a stretch of an input. Pieces follow each other without a gap, and may start or end
 * in the middle of a line. In a search by lines an input's last line always ends: a missing terminator
 * is added, also where reading failed. Everything here is valid during the call only. */
struct piece {
    const uint8_t *bytes; /* a match that starts here is readable to its end, even past `size` */
    uint32_t size;
    uint64_t offset;
    bool in_front; /* every earlier input is finished, so nothing else is writing */

    /* For paths and descriptors. */
    bool terminator_added; /* the last byte is not the input's own */
    uint64_t encoded_size; /* bytes read so far of a regular file, where it is decoded */

    /* OUTPUT_COUNT or OUTPUT_LINES. A line counts in the piece where it ends, wherever it matched. */
    uint64_t lines_before;
    uint32_t line_count;    /* terminators in this piece */
    uint32_t matched_count; /* lines among them that hold a match */
    uint32_t first_nul;     /* from `bytes`, or NOWHERE */
    bool open_line_matched; /* the line that this piece leaves unended holds a match already */

    /* OUTPUT_LINES: the matched lines. `end` counts from `bytes` and `index` from this piece's first line. */
    const struct line *matched;

    /* OUTPUT_ALL, or OUTPUT_LONGEST cut down to leftmost-longest: those that start in this piece, in
     * order, with offsets in the input. */
    const manygrep_match *matches;
    size_t match_count;

    /* The consumer's own: empty at `prepare`, and as that left it at `consume`. It stays empty where
     * `prepare` was not called, which the searcher is free to decide for each piece. */
    struct buffer *prepared;
};

enum verdict {
    GO_ON,
    SKIP_INPUT, /* no more pieces of this input */
    STOP_SEARCH /* no more pieces at all; only from `finish`, or for a piece in front */
};

/* Calls come from any of the searcher's threads. Calls for different inputs may overlap. */
struct consumer {
    void *context;

    /* Describes the next input, or returns false. Never overlaps with itself. */
    bool (*next)(void *context, struct input *input);

    /* Work on a piece that needs no order, such as formatting. It runs for many pieces of one input at
     * once, beside `consume` for earlier ones, and may be in vain. May be NULL. */
    void (*prepare)(void *context, const struct input *input, const struct piece *piece);

    /* One call at a time for each input, in order. */
    enum verdict (*consume)(void *context, struct input *input, const struct piece *piece);

    /* Once for every input that `next` gave, in that order, with the input in front. `abandoned` means
     * that the search has stopped or failed before its turn. May be NULL. */
    enum verdict (*finish)(void *context, struct input *input, bool abandoned);

    /* The searcher is about to wait for the input in front, and has delivered all it has. May be NULL. */
    void (*idle)(void *context);

    /* MANYGREP_ENGINE_AUTO has given the GPU up and goes on without it. At most once. May be NULL. */
    void (*notice)(void *context, const char *message);
};

struct search {
    unsigned outputs;         /* enum output */
    enum line_ends line_ends; /* anything but LINES_NONE makes it a search by lines */
    bool decode;              /* gzip, zstd and UTF-16 from paths and descriptors */
    bool on_caller;           /* `consume` runs only on the calling thread */
    uint64_t *tallies;        /* OUTPUT_TALLIES: one for each entry, added to, perhaps past an early stop */

    /* A regular file that must not be read, because the output goes there; inode 0 for none. */
    uint64_t output_device, output_inode;

    struct consumer consumer;
};

/* Sums over all searches so far. Seconds of reading, matching and consuming add up over threads. */
struct search_statistics {
    uint64_t inputs;
    uint64_t cpu_bytes, gpu_bytes;
    uint64_t matches; /* returned or tallied */
    uint64_t matched_lines;
    uint64_t overflows; /* chunks that took more than one round */
    unsigned threads;   /* that took part */
    double gpu_start_seconds;
    double search_seconds; /* on the clock, without the wait for MANYGREP_ENGINE_GPU to start */
    double read_seconds, match_seconds, consume_seconds;
    char engine_reason[400]; /* which engines ran, and why */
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

/* From any thread, also during searcher_run. */
void searcher_statistics(const struct searcher *searcher, struct search_statistics *statistics);

#endif
