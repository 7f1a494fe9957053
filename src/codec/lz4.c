/* lz4, through liblz4. The library reads ordinary frames, and frames that are to be skipped. A legacy frame,
 * as from `lz4 -l`, is a row of bare blocks that each follow their size. It has no end mark, so here each of
 * its blocks counts as a unit. */
#include "base/library.h"
#include "codec/units.h"

#ifdef HAVE_LZ4
#include "base/memory.h"

#include <lz4.h>
#include <lz4frame.h>
#include <stdlib.h>

#define FUNCTIONS(each)                                                                                      \
    each(LZ4F_createDecompressionContext) each(LZ4F_freeDecompressionContext) each(LZ4F_decompress)          \
        each(LZ4F_isError) each(LZ4F_getErrorName) each(LZ4_decompress_safe)

static struct { LIBRARY_POINTERS(FUNCTIONS) } calls;
static struct library liblz4 = {"liblz4.so.1", LIBRARY_NAMES(FUNCTIONS), &calls, false};

enum {
    WORD_SIZE = 4, /* of a magic, and of a block's size */
    LEGACY_MAGIC = 0x184c2102,
    SKIPPABLE_MAGIC = 0x184d2a50, /* and the next 15 */
    LEGACY_BLOCK_TEXT = 8 << 20
};

struct decompressor {
    LZ4F_dctx *frame;
    size_t wanted; /* bytes that the library has asked for */
    bool may_hold_output;

    bool is_legacy;
    struct buffer block; /* its text */
    size_t handed_over;
};

static void release_context(void *context) {
    struct decompressor *self = context;
    calls.LZ4F_freeDecompressionContext(self->frame);
    buffer_free(&self->block);
    free(self);
}

static manygrep_status make_context(struct codec_state *state) {
    TRY(library_load(&liblz4, "lz4"));
    struct decompressor *self = state->context = calloc(1, sizeof *self);
    return !self || calls.LZ4F_createDecompressionContext(&self->frame, LZ4F_VERSION) != 0 ? FAIL_MEMORY()
                                                                                           : MANYGREP_OK;
}

/* A call that fails does not say what it wrote before. So a call gets at most the rest of one block, without
 * the next one's size, and gets no input while text may be waiting. */
static manygrep_status step_frame(struct codec_state *state, struct transfer *transfer) {
    struct decompressor *self = state->context;
    const size_t wanted = self->wanted > WORD_SIZE ? self->wanted - WORD_SIZE : self->wanted;
    const bool hands_over = self->may_hold_output;
    size_t consumed = hands_over ? 0 : SMALLER(transfer->input_size, wanted), produced = transfer->room;
    self->wanted =
        calls.LZ4F_decompress(self->frame, transfer->output, &produced, transfer->input, &consumed, NULL);
    if (calls.LZ4F_isError(self->wanted)) {
        const char *error = calls.LZ4F_getErrorName(self->wanted);
        return strstr(error, "allocation") ? FAIL_MEMORY() : fail_damaged(FORMAT_LZ4, error);
    }
    self->may_hold_output = produced == transfer->room && self->wanted > 0;
    state->in_unit = self->wanted > 0;
    transfer_advance(transfer, consumed, produced);
    return MANYGREP_OK;
}

static manygrep_status begin_legacy_block(struct codec_state *state, struct transfer *transfer, size_t size) {
    struct decompressor *self = state->context;
    if (transfer->input_size < WORD_SIZE + size)
        return MANYGREP_OK;
    self->block.size = self->handed_over = 0;
    TRY(buffer_reserve(&self->block, LEGACY_BLOCK_TEXT));
    const int text = calls.LZ4_decompress_safe((const char *)transfer->input + WORD_SIZE,
                                               (char *)self->block.bytes, (int)size, LEGACY_BLOCK_TEXT);
    if (text < 0)
        return fail_damaged(FORMAT_LZ4, "a block cannot be decoded");
    self->block.size = (size_t)text;
    transfer_advance(transfer, WORD_SIZE + size, 0);
    state->in_unit = text > 0;
    return MANYGREP_OK;
}

static void hand_over_legacy_block(struct codec_state *state, struct transfer *transfer) {
    struct decompressor *self = state->context;
    const size_t size = SMALLER(self->block.size - self->handed_over, transfer->room);
    memcpy(transfer->output, self->block.bytes + self->handed_over, size);
    transfer_advance(transfer, 0, size);
    self->handed_over += size;
    state->in_unit = self->handed_over < self->block.size;
}

/* Every magic is larger than the size of a legacy block can be. */
static manygrep_status step_between_units(struct codec_state *state, struct transfer *transfer) {
    struct decompressor *self = state->context;
    if (transfer->input_size < WORD_SIZE &&
        (self->is_legacy || transfer->input_size == 0 || transfer->input[0] != 0))
        return MANYGREP_OK;
    const uint64_t word = load_number(transfer->input, SMALLER(transfer->input_size, WORD_SIZE));
    if (self->is_legacy && word > 0 && word <= LZ4_COMPRESSBOUND(LEGACY_BLOCK_TEXT))
        return begin_legacy_block(state, transfer, word);
    self->is_legacy = word == LEGACY_MAGIC;
    self->wanted = WORD_SIZE;
    if (self->is_legacy)
        transfer_advance(transfer, WORD_SIZE, 0);
    else if (word / 16 == SKIPPABLE_MAGIC / 16)
        state->in_unit = true;
    else if (word % 256 == 0)
        transfer_advance(transfer, 1, 0);
    else
        return step_to_unit(FORMAT_LZ4, state, transfer);
    return MANYGREP_OK;
}

static manygrep_status step(struct codec_state *state, struct transfer *transfer) {
    if (!state->context)
        TRY(make_context(state));
    const struct decompressor *self = state->context;
    if (!state->in_unit)
        return step_between_units(state, transfer);
    if (self->is_legacy) {
        hand_over_legacy_block(state, transfer);
        return MANYGREP_OK;
    }
    const size_t room = transfer->room;
    if (self->may_hold_output)
        TRY(step_frame(state, transfer));
    return state->in_unit && transfer->room == room ? step_frame(state, transfer) : MANYGREP_OK;
}

#else
#define release_context NULL

static manygrep_status step(struct codec_state *state, struct transfer *transfer) {
    (void)state, (void)transfer;
    return fail_without_library("lz4", "liblz4");
}
#endif

const struct codec lz4_codec = {.name = "lz4", .least_room = 1, .step = step, .release = release_context};
