/* A format's decoding, from memory to memory. Encoded data is a run of units that are decoded
 * independently: gzip members or zstd frames. */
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
};

/* A larger unit, encoded and decoded together, is streamed and never held whole. This one admits the
 * 32 MiB frames of `pzstd -19`. */
#define LARGEST_UNIT (48 * MIB)

struct unit {
    enum {
        UNIT_WHOLE,   /* all there, with the sizes below */
        UNIT_PARTIAL, /* more input may tell */
        UNIT_UNKNOWN  /* too large, damaged, or its end is found only by decoding it */
    } extent;
    size_t size;
    size_t decoded_size; /* at most, if the data is sound */
};

struct codec {
    const char *name;
    size_t least_room; /* that a step needs */

    /* Decodes some bytes, and no further than the end of a unit. It changes neither `transfer` nor
     * `in_unit` only if it needs more input. What it produced before a failure counts. */
    manygrep_status (*step)(struct codec_state *state, struct transfer *transfer);

    /* Frees a context. NULL if there never is one. */
    void (*release)(void *context);

    /* Sizes up the unit that starts at `bytes`, without decoding it. NULL if there are no units. */
    struct unit (*measure)(const uint8_t *bytes, size_t size);
};

extern const struct codec gzip_codec, zstd_codec, utf16le_codec, utf16be_codec;

/* One step, which also tells whether it got anywhere. */
static inline manygrep_status codec_step(const struct codec *codec, struct codec_state *state,
                                         struct transfer *transfer, bool *moved) {
    struct transfer before = *transfer;
    bool was_in_unit = state->in_unit;
    manygrep_status status = codec->step(state, transfer);
    *moved = transfer->input_size != before.input_size || transfer->room != before.room ||
             state->in_unit != was_in_unit;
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
