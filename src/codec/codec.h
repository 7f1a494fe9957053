/* A format's decoding, from memory to memory. Encoded data is a run of units that are decoded
 * independently: gzip members, zstd frames, and the streams of other formats. */
#ifndef CODEC_CODEC_H
#define CODEC_CODEC_H

#include "base/portable.h"
#include "base/status.h"

/* What is left of the input and of the room for output. */
struct transfer {
    const uint8_t *input;
    size_t input_size;
    uint8_t *output;
    size_t room;
};

static inline void transfer_advance(struct transfer *transfer, size_t consumed, size_t produced) {
    transfer->input += consumed;
    transfer->input_size -= consumed;
    transfer->output += produced;
    transfer->room -= produced;
}

/* Starts as all zeros. */
struct codec_state {
    void *context; /* the codec's own, made by its first step */
    bool in_unit;
    unsigned bit; /* how many bits of the next byte of input have been used */

    /* Set by the caller. */
    bool has_all_input;   /* nothing will follow the input of this step */
    const char *encoding; /* for named_encoding_codec */
};

/* A larger unit, encoded and decoded together, is streamed and never held whole. This one admits the
 * 32 MiB frames of `pzstd -19`. */
#define LARGEST_UNIT (48 * MIB)

struct unit {
    enum {
        UNIT_WHOLE,   /* all there; only this has the sizes below */
        UNIT_PARTIAL, /* more input may tell */
        UNIT_UNKNOWN  /* too large, damaged, or its end is found only by decoding it */
    } extent;
    size_t size;
    size_t decoded_size; /* at most, if the data is sound */
};

/* Looks at the bytes of a unit, which need not be in memory. */
struct peeker {
    /* A few bytes from `at` on, valid until the next call, or NULL if they cannot be had now. */
    const uint8_t *(*peek)(struct peeker *peeker, size_t at, size_t size);
};

struct codec {
    const char *name;
    size_t least_room; /* that a step needs */

    /* Decodes some bytes, and no further than the end of a unit. It leaves `transfer`, `in_unit` and
     * `bit` all as they were only if it needs more input. What it produced before a failure counts. */
    manygrep_status (*step)(struct codec_state *state, struct transfer *transfer);

    /* Frees a context. NULL if there never is one. */
    void (*release)(void *context);

    /* Sizes up a unit without decoding it. NULL for a codec that cannot. */
    struct unit (*measure)(struct peeker *unit);

    /* Goes with `measure`. Decodes all of an input of whole units at once, and says whether they were sound.
     */
    bool (*decode_units)(struct codec_state *state, struct transfer *transfer);
};

extern const struct codec gzip_codec, zstd_codec, xz_codec, lzma_codec, lzip_codec, bzip2_codec, lz4_codec;
extern const struct codec utf16le_codec, utf16be_codec, named_encoding_codec;

/* This one has no step. libarchive decodes it, and reads the input by itself (input/decode/compress.c). */
extern const struct codec compress_codec;

/* One step, which also tells whether it got anywhere. */
static inline manygrep_status codec_step(const struct codec *codec, struct codec_state *state,
                                         struct transfer *transfer, bool *moved) {
    struct transfer before = *transfer;
    const struct codec_state was = *state;
    manygrep_status status = codec->step(state, transfer);
    *moved = transfer->input_size != before.input_size || transfer->room != before.room ||
             state->in_unit != was.in_unit || state->bit != was.bit;
    return status;
}

/* Leaves the state as new. */
static inline void codec_release(const struct codec *codec, struct codec_state *state) {
    if (state->context)
        codec->release(state->context);
    *state = (struct codec_state){0};
}

/* A little-endian number of up to 8 bytes. */
static inline uint64_t load_number(const uint8_t *bytes, size_t size) {
    uint64_t number = 0;
    memcpy(&number, bytes, size);
    return number;
}

#endif
