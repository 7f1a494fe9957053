/* Inflating a batch of gzip on the GPU: the memory that the kernels work in, and their launchers.
 *
 * 1. finding.cu looks for places where a block or a member starts, and keeps the first in each cell of the
 *    encoded bytes. A few of them may be false.
 * 2. measuring.cu decodes from each start until it arrives exactly at another. That is a run. It writes no
 *    text, but counts it, and leaves jobs that say where each lane of a warp can take up the decoding.
 * 3. The host follows the runs from the first, each to the one that starts where it ended, which leaves
 *    out the false ones. It adds up their sizes, and so gives each its place in the text.
 * 4. tokens.cu does the jobs of those runs. It writes a token for each literal and each copy.
 * 5. copying.cu cuts the text into equal segments, whatever its blocks were, and carries out the copies
 *    in each. That gives symbols: bytes, and references into the unknown window before the segment.
 * 6. windows.cu works out those windows from each other, and when the batch's own window is known, the text.
 * 7. checksums.cu checks the members.
 *
 * A launcher only enqueues work on a stream of the current device, and returns what launching did. */
#ifndef KERNELS_INFLATE_INFLATE_H
#define KERNELS_INFLATE_INFLATE_H

#include "codec/gzip/inflater.h"
#include "kernels.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    CELL_SIZE = 2048,   /* encoded bytes */
    CELLS_AHEAD = 32,   /* how far a run looks for the next start, to guess the size of its block */
    STRIPE_SIZE = 512,  /* bytes of text that a warp copies at once */
    DEVICE_SLACK = 128, /* bytes after the encoded ones that a kernel may load, though it never uses them */
    SEGMENTS_IN_GROUP = 8,
    MOST_SEGMENTS = 512,
    MOST_BLOCKS_IN_RUN = 4096
};

/* A place is a boundary in one word: twice its bit, plus 1 if it is outside any member. */
PORTABLE uint32_t block_place(uint32_t bit) {
    return 2 * bit;
}

PORTABLE uint32_t member_place(uint32_t byte) {
    return 16 * byte + 1;
}

PORTABLE bool is_member_place(uint32_t place) {
    return place % 2;
}

PORTABLE uint32_t place_bit(uint32_t place) {
    return place / 2;
}

PORTABLE uint32_t place_byte(uint32_t place) {
    return place / 16;
}

PORTABLE uint32_t place_cell(uint32_t place) {
    return place_byte(place) / CELL_SIZE;
}

PORTABLE struct boundary place_boundary(uint32_t place) {
    const struct boundary known = {is_member_place(place) ? BOUNDARY_MEMBER : BOUNDARY_BLOCK,
                                   place_bit(place)};
    const struct boundary unknown = {BOUNDARY_UNKNOWN, 0};
    return place == NOWHERE ? unknown : known;
}

/* What some blocks decode to, or what lies before them. */
struct amounts {
    uint32_t text, tokens, member_ends;
    uint32_t member_start; /* the position in the text of the last, or NOWHERE if no member starts */
};

PORTABLE struct amounts add_amounts(struct amounts first, struct amounts then) {
    const struct amounts sum = {
        first.text + then.text, first.tokens + then.tokens, first.member_ends + then.member_ends,
        then.member_start == NOWHERE ? first.member_start : first.text + then.member_start};
    return sum;
}

/* The tokens lie where the text will be, so that memory must hold the larger of the two. */
PORTABLE size_t text_room(struct amounts amounts) {
    return LARGER(amounts.text, amounts.tokens * sizeof(int16_t));
}

/* The run from a cell's start. It ends after the last block that it can prove. */
struct run {
    uint32_t from, to;  /* places; `from` is NOWHERE if the cell has no run */
    uint32_t job_limit; /* all its jobs have lower indices */
    struct amounts size;
    struct amounts before; /* set by the host, which leaves `text` as NOWHERE unless the run counts */
};

enum job_kind {
    JOB_STRIPS,
    JOB_STORED,
    JOB_MEMBER_END
};

/* A part of a run for one warp. Its amounts count from the start of the run. */
struct job {
    enum job_kind kind;
    uint32_t cell;
    uint32_t at;    /* the bit of the block's header, the first stored byte, or the byte after the trailer */
    uint32_t first; /* of the strips */
    uint32_t count; /* of strips or stored bytes */
    struct amounts before;
};

/* Consecutive tokens for one lane. Its text and tokens count from the start of the job. */
struct strip {
    uint32_t bit, text, token, token_count;
};

struct inflate_counters {
    uint32_t jobs, strips; /* asked for, which may be more than there is room for */
    uint32_t reach;        /* how many bytes of the batch's window are needed; NOWHERE if none would help */
};

struct verdict {
    uint32_t sound, first_crc, last_crc;
};

/* One batch as the kernels see it. Every pointer is one that the device can reach, and aligned. */
struct inflation {
    uint32_t threads; /* the most in a block */

    /* For steps 1 and 2. Only the first `cell_count` cells are searched. */
    const uint8_t *encoded; /* with DEVICE_SLACK */
    uint32_t size, owned;
    uint32_t from; /* a place in the first cell that is known to be a start, or NOWHERE */
    uint32_t cell_count;
    uint32_t most_text_room; /* of one run */
    uint32_t *starts;        /* a place or NOWHERE for each cell */
    struct run *runs;        /* in host memory, one for each cell */
    struct inflate_counters *counters;
    struct job *jobs;
    struct strip *strips;
    uint32_t job_room, strip_room;

    /* For the later steps. There is room for the text in whole stripes, and for one stripe more. */
    struct amounts total;
    uint32_t job_count;
    uint32_t segment_shift, segment_count; /* a segment has 2^shift bytes, and no fewer than a window */
    int16_t *tokens;                       /* a byte, or minus a distance */
    uint32_t *token_starts;                /* a bit for each byte of text */
    uint32_t *tokens_before;               /* each stripe */
    int16_t *symbols;                      /* a byte, or a position before the segment, counted from there */
    int16_t *segment_tails, *group_tails;  /* WINDOW_SIZE symbols for each */
    uint8_t *windows;                      /* WINDOW_SIZE bytes for each segment */
    uint8_t *text;
    struct member_end *member_ends;
    uint32_t *crcs; /* for each member's end, and one more */

    /* In host memory. */
    struct member_end *host_member_ends;
    int16_t *tail;
    const uint8_t *window;
    struct verdict *verdict;
};

cudaError_t launch_finding(const struct inflation *inflation, cudaStream_t stream);
cudaError_t launch_measuring(const struct inflation *inflation, cudaStream_t stream);

/* Also lists the members' ends. It needs a job. */
cudaError_t launch_tokens(const struct inflation *inflation, cudaStream_t stream);

/* These three need some text. The second ends with `tail`, and the third begins with `window`. */
cudaError_t launch_copying(const struct inflation *inflation, cudaStream_t stream);
cudaError_t launch_tails(const struct inflation *inflation, cudaStream_t stream);
cudaError_t launch_text(const struct inflation *inflation, cudaStream_t stream);

/* Sets the verdict's checksums, and clears `sound` if a check fails. The window has `known` bytes. */
cudaError_t launch_checksums(const struct inflation *inflation, uint32_t known, cudaStream_t stream);

#ifdef __cplusplus
}
#endif

#endif
