/* A batch on one core. It finds the first start, and decodes block after block from there into symbols. These
 * follow a window of references, each to its own place, so a copy from before the start needs no special
 * case. Resolving then turns the symbols into bytes in the same memory.
 *
 *     symbols:  | references: WINDOW_SIZE | the text, 16 bits a byte            |
 *     resolved: | the text             | */
#include "codec/gzip/cpu_inflater.h"

#include "base/memory.h"
#include "codec/gzip/block.h"
#include "codec/gzip/crc.h"
#include "codec/gzip/member.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    STRIP = 16 * 1024, /* symbols that are resolved before their CRC is taken, while they are in the cache */
    MOST_FALSE_STARTS = 4
};

struct cpu_batch {
    struct batch base;
    uint16_t *symbols;
    struct buffer member_ends;
    struct block block;
    uint8_t meanings[IN_WINDOW + WINDOW_SIZE]; /* the byte for each symbol */
};

/* Finding. */

static uint8_t weights[1 << WEIGHED_BITS];

static void weigh_lengths(void) {
    for (uint32_t lengths = 0; lengths < COUNT_OF(weights); lengths++)
        weights[lengths] = weight_in_table(lengths);
}

static bool has_complete_precode(const uint8_t *bytes, uint64_t bit) {
    const uint64_t lengths = precode_lengths((uint32_t)bits_at(bytes, bit), bits_at(bytes, bit + PRECODE_AT));
    return precode_is_complete(weights, lengths);
}

/* The first from the byte `at` on. */
static struct boundary find_start(const struct batch *batch, size_t at) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, weigh_lengths);
    const uint8_t *bytes = batch->encoded;
    for (; at < batch->owned; at += 4) {
        const uint64_t word = load_word(bytes + at);
        uint32_t possible = possible_block_starts(word);
        for (uint32_t byte = 0; byte < 4; byte++)
            possible |= (uint32_t)starts_like_member((uint32_t)(word >> 8 * byte)) << 8 * byte;
        for (; possible; possible &= possible - 1) {
            const uint64_t bit = 8 * (uint64_t)at + lowest_bit(possible);
            if (bit / 8 >= batch->owned)
                break;
            if (bit % 8 == 0 && member_is_findable(bytes, bit / 8, batch->size))
                return (struct boundary){BOUNDARY_MEMBER, bit};
            if (has_complete_precode(bytes, bit) && block_is_findable(bytes, bit, 8 * (uint64_t)batch->size))
                return (struct boundary){BOUNDARY_BLOCK, bit};
        }
    }
    return (struct boundary){BOUNDARY_UNKNOWN, 0};
}

/* Decoding. Each of the next two moves the batch's end on if it can, and says whether it has. */

static bool pass_between_members(struct batch *batch, struct passage *passage) {
    const size_t from = batch->to.bit / 8;
    size_t at = from;
    while (at < batch->size && batch->encoded[at] == 0)
        at++;
    if (at == from && !read_member_header(batch->encoded, &at, batch->size))
        return false;
    batch->to =
        (struct boundary){batch->encoded[from] == 0 ? BOUNDARY_MEMBER : BOUNDARY_BLOCK, 8 * (uint64_t)at};
    passage->floor = passage->size;
    return true;
}

/* With the trailer, if the block is its member's last. */
static bool pass_block(struct cpu_batch *self, struct passage *passage) {
    struct batch *batch = &self->base;
    passage->bit = batch->to.bit;
    if (block_begin(&self->block, passage) != BLOCK_GOES_ON)
        return false;
    const enum block_result result = block_decode(&self->block, passage);
    batch->is_full = result == BLOCK_GOES_ON;
    if (result != BLOCK_ENDED)
        return false;
    struct boundary to = {BOUNDARY_BLOCK, passage->bit};
    const struct member_end end = {(uint32_t)(divide_up(to.bit, 8) + MEMBER_TRAILER_SIZE),
                                   (uint32_t)(passage->size - WINDOW_SIZE)};
    if (self->block.is_last) {
        if (end.encoded > batch->size || buffer_append(&self->member_ends, &end, sizeof end) != MANYGREP_OK)
            return false;
        to = (struct boundary){BOUNDARY_MEMBER, 8 * (uint64_t)end.encoded};
    }
    batch->to = to;
    batch->text_size = end.text;
    return true;
}

static bool is_taken_over(const struct batch *batch) {
    return batch->to.bit / 8 >= batch->owned && boundary_is_findable(batch->encoded, batch->to, batch->size);
}

static void decode_from(struct cpu_batch *self, struct boundary from) {
    struct batch *batch = &self->base;
    struct passage passage = {.bytes = batch->encoded,
                              .end = 8 * (uint64_t)batch->size,
                              .text = self->symbols,
                              .width = sizeof *self->symbols,
                              .size = WINDOW_SIZE,
                              .limit = WINDOW_SIZE + batch->inflater->sizes.text};
    batch->from = batch->to = from;
    batch->text_size = self->member_ends.size = 0;
    batch->is_full = false;
    while (from.kind != BOUNDARY_UNKNOWN && !is_taken_over(batch) &&
           (batch->to.kind == BOUNDARY_MEMBER ? pass_between_members(batch, &passage)
                                              : pass_block(self, &passage)))
        continue;
}

static manygrep_status decode(struct batch *batch) {
    struct cpu_batch *self = (struct cpu_batch *)batch;
    for (size_t i = 0; i < WINDOW_SIZE; i++)
        self->symbols[i] = (uint16_t)(IN_WINDOW + i);
    const bool searches = batch->from.kind == BOUNDARY_UNKNOWN;
    decode_from(self, searches ? find_start(batch, 0) : batch->from);

    /* A start that gives nothing is most likely false. */
    for (int tries = searches ? MOST_FALSE_STARTS : 0; tries > 0; tries--) {
        if (batch->from.kind == BOUNDARY_UNKNOWN || batch->text_size > 0 || batch->is_full ||
            is_taken_over(batch))
            break;
        decode_from(self, find_start(batch, batch->from.bit / 8 + 1));
    }
    batch->tail = self->symbols + batch->text_size;
    batch->member_ends = (const struct member_end *)self->member_ends.bytes;
    batch->member_end_count = self->member_ends.size / sizeof *batch->member_ends;
    return MANYGREP_OK;
}

/* Resolving. */

/* Whether any symbol refers to the first `unknown` places of the window. That can only be near a member's
 * start. */
static bool refers_to_unknown(const uint16_t *symbols, size_t count, size_t unknown) {
    for (size_t i = 0; i < SMALLER(count, unknown); i++)
        if ((size_t)symbols[i] - IN_WINDOW < unknown)
            return true;
    return false;
}

/* Real text keeps references throughout, so testing for them would gain nothing. */
static void narrow(uint8_t *bytes, const uint16_t *symbols, size_t count, const uint8_t *meanings) {
    size_t at = 0;
    for (; at + 8 <= count; at += 8) {
        uint64_t word = 0;
#pragma GCC unroll 8
        for (size_t i = 0; i < 8; i++)
            word |= (uint64_t)meanings[symbols[at + i]] << 8 * i;
        memcpy(bytes + at, &word, sizeof word);
    }
    for (; at < count; at++)
        bytes[at] = meanings[symbols[at]];
}

/* Returns the CRC of that part of the text. */
static uint32_t resolve_part(struct cpu_batch *self, size_t from, size_t to) {
    uint8_t *text = (uint8_t *)self->symbols;
    uint32_t crc = 0;
    for (size_t at = from; at < to; at += STRIP) {
        narrow(text + at, self->symbols + WINDOW_SIZE + at, SMALLER(to - at, STRIP), self->meanings);
        crc = crc_extend(crc, text + at, SMALLER(to - at, STRIP));
    }
    return crc;
}

static manygrep_status resolve(struct batch *batch, const uint8_t window[WINDOW_SIZE], size_t known) {
    struct cpu_batch *self = (struct cpu_batch *)batch;
    memcpy(self->meanings + IN_WINDOW, window, WINDOW_SIZE);
    batch->text = (const uint8_t *)self->symbols;
    batch->sound = !refers_to_unknown(self->symbols + WINDOW_SIZE, batch->text_size, WINDOW_SIZE - known);
    for (size_t member = 0, from = 0; member <= batch->member_end_count; member++) {
        const bool ends = member < batch->member_end_count;
        const size_t to = ends ? batch->member_ends[member].text : batch->text_size;
        batch->last_crc = resolve_part(self, from, to);
        if (member == 0)
            batch->first_crc = batch->last_crc;
        if (ends && (member > 0 || batch->from.kind == BOUNDARY_MEMBER)) {
            const struct member_trailer trailer =
                read_member_trailer(batch->encoded, batch->member_ends[member].encoded);
            batch->sound &= trailer.crc == batch->last_crc && trailer.size == to - from;
        }
        from = to;
    }
    return MANYGREP_OK;
}

static manygrep_status copy(const struct batch *batch, size_t from, size_t size, uint8_t *bytes) {
    memcpy(bytes, batch->text + from, size);
    return MANYGREP_OK;
}

/* Memory. */

static size_t symbols_size(const struct inflater *inflater) {
    return (WINDOW_SIZE + inflater->sizes.text + TEXT_SLACK) * sizeof(uint16_t);
}

static size_t encoded_size(const struct inflater *inflater) {
    return inflater->sizes.owned + inflater->sizes.overlap + DEFLATE_SLACK;
}

static void free_batch(struct batch *batch) {
    struct cpu_batch *self = (struct cpu_batch *)batch;
    block_free(batch->encoded, encoded_size(batch->inflater));
    block_free(self->symbols, symbols_size(batch->inflater));
    buffer_free(&self->member_ends);
    free(self);
}

static struct batch *make_batch(const struct inflater *inflater, unsigned index) {
    (void)index;
    struct cpu_batch *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    self->base = (struct batch){inflater, block_allocate(encoded_size(inflater)), .device = ON_HOST};
    self->symbols = block_allocate(symbols_size(inflater));
    for (size_t byte = 0; byte <= UINT8_MAX; byte++)
        self->meanings[byte] = (uint8_t)byte;
    if (self->base.encoded && self->symbols)
        return &self->base;
    free_batch(&self->base);
    return NULL;
}

struct inflater cpu_inflater(struct inflater_sizes sizes) {
    return (struct inflater){sizes, make_batch, free_batch, NULL, decode, resolve, copy};
}
