/* Two loops decode the tokens of a block. The quick one keeps its bits in a register, runs only while the end
 * of the input and the limit of the text are far away, and leaves at anything unusual. The careful one then
 * takes a single token, and is the only judge of ends and damage. Both are written once, and compiled for
 * each width of item and each level of processor. */
#include "codec/gzip/block.h"

#include "base/processor.h"

enum {
    STRIDE = 32,     /* bytes that a copy moves at once */
    QUICK_INPUT = 32 /* more bytes than one turn of the quick loop takes or loads */
};

typedef uint8_t stride __attribute__((vector_size(STRIDE), aligned(1), may_alias));
typedef uint16_t stride_of_symbols __attribute__((vector_size(STRIDE), aligned(1), may_alias));

PORTABLE void put_item(uint8_t *out, size_t width, uint32_t value) {
    const uint16_t symbol = (uint16_t)value;
    memcpy(out, &symbol, width);
}

/* `size` and `distance` count bytes. It writes up to STRIDE bytes too many. */
PORTABLE void copy_back(uint8_t *out, size_t width, size_t size, size_t distance) {
    const uint8_t *const end = out + size;
    if (__builtin_expect(distance >= STRIDE, true)) {
        do
            *(stride *)out = *(const stride *)(out - distance);
        while ((out += STRIDE) < end);
        return;
    }
    /* The copy repeats a short pattern, so the same bytes are stored again and again. */
    stride pattern = *(const stride *)(out - distance);
    if (distance == width) {
        const uint16_t twice = (uint16_t)(pattern[0] | pattern[width - 1] << 8);
        pattern = (stride)((stride_of_symbols){0} + twice);
        distance = STRIDE;
    }
    do
        *(stride *)out = pattern;
    while ((out += distance) < end);
}

/* Bits that are loaded ahead, the next of them lowest. */
struct bit_buffer {
    const uint8_t *next;
    uint64_t bits;
    uint32_t count; /* only its lowest six bits mean anything */
};

/* Leaves at least 56 bits. */
PORTABLE void refill(struct bit_buffer *buffer) {
    buffer->bits |= load_word(buffer->next) << buffer->count % 64;
    buffer->next += 7 - buffer->count / 8 % 8;
    buffer->count |= 56;
}

PORTABLE void drop(struct bit_buffer *buffer, uint32_t entry) {
    buffer->bits >>= entry_bits(entry);
    buffer->count -= entry;
}

PORTABLE uint32_t take_value(struct bit_buffer *buffer, uint32_t entry) {
    const uint32_t value = entry_value(entry, (uint32_t)buffer->bits);
    drop(buffer, entry);
    return value;
}

/* Returns the next entry. */
PORTABLE uint32_t take_literal(const struct codes *codes, struct bit_buffer *buffer, uint32_t entry,
                               uint8_t **out, size_t width) {
    drop(buffer, entry);
    put_item(*out, width, entry >> 16);
    *out += width;
    return peek_literal(codes, buffer->bits);
}

PORTABLE uint64_t position_of(const struct bit_buffer *buffer, const uint8_t *bytes) {
    return 8 * (uint64_t)(buffer->next - bytes) - buffer->count % 64;
}

/* Each entry is looked up before the token in front of it is written, so that the two overlap. */
PORTABLE void decode_quickly(const struct codes *codes, struct passage *passage, size_t width) {
    if (passage->bit / 8 + QUICK_INPUT + 8 > passage->end / 8)
        return;
    const uint8_t *const last_input = passage->bytes + passage->end / 8 - QUICK_INPUT;
    uint8_t *const text = passage->text, *out = text + passage->size * width;
    const uint8_t *const floor = text + passage->floor * width, *const limit = text + passage->limit * width;
    struct bit_buffer buffer = {passage->bytes + passage->bit / 8, 0, 0};
    refill(&buffer);
    drop(&buffer, passage->bit % 8);
    uint32_t entry = peek_literal(codes, buffer.bits), unused_bits = 0;
    while (buffer.next <= last_input && out < limit) {
        refill(&buffer);
        if (entry & IS_LITERAL) {
            entry = take_literal(codes, &buffer, entry, &out, width);
            if (entry & IS_LITERAL) {
                entry = take_literal(codes, &buffer, entry, &out, width);
                if (entry & IS_LITERAL) {
                    entry = take_literal(codes, &buffer, entry, &out, width);
                    continue;
                }
            }
            refill(&buffer);
        }
        if (__builtin_expect(!(entry & IS_COPY), false)) {
            entry = find_literal(codes, buffer.bits);
            if (entry & IS_LITERAL) {
                entry = take_literal(codes, &buffer, entry, &out, width);
                continue;
            }
            if (!(entry & IS_COPY))
                break;
        }
        const size_t size = take_value(&buffer, entry) * width;
        uint32_t far = peek_distance(codes, buffer.bits);
        if (__builtin_expect(far == IS_LONGER, false))
            far = find_distance(codes, buffer.bits);
        /* An invalid code gives the distance 0. */
        const size_t distance = take_value(&buffer, far) * width;
        if (__builtin_expect(distance - 1 >= (size_t)(out - floor), false)) {
            unused_bits = entry_bits(entry) + entry_bits(far);
            break;
        }
        /* A refill loads 64 bits though it counts fewer, and a copy takes at most 48. */
        entry = peek_literal(codes, buffer.bits);
        copy_back(out, width, size, distance);
        out += size;
    }
    passage->bit = position_of(&buffer, passage->bytes) - unused_bits;
    passage->size = (size_t)(out - text) / width;
}

PORTABLE enum block_result decode_carefully(const struct codes *codes, struct passage *passage,
                                            size_t width) {
    const uint64_t bits = bits_at(passage->bytes, passage->bit);
    const uint32_t entry = find_literal(codes, bits), value = entry_value(entry, (uint32_t)bits);
    const uint32_t far = entry & IS_COPY ? find_distance(codes, bits >> entry_bits(entry)) : 0;
    const uint32_t distance = entry_value(far, (uint32_t)(bits >> entry_bits(entry)));
    const uint64_t after = passage->bit + entry_bits(entry) + entry_bits(far);
    if (after > passage->end)
        return BLOCK_NEEDS_INPUT;
    if ((entry | far) & IS_INVALID)
        return entry & IS_INVALID ? BAD_LITERAL : BAD_DISTANCE;
    if (distance > passage->size - passage->floor)
        return DISTANCE_TOO_FAR;
    if (!(entry & IS_END) && passage->size >= passage->limit)
        return BLOCK_GOES_ON;
    passage->bit = after;
    if (entry & IS_END)
        return BLOCK_ENDED;
    uint8_t *out = (uint8_t *)passage->text + passage->size * width;
    if (entry & IS_COPY)
        copy_back(out, width, value * width, distance * width);
    else
        put_item(out, width, value);
    passage->size += entry & IS_COPY ? value : 1;
    return BLOCK_GOES_ON;
}

PORTABLE enum block_result decode_tokens(const struct codes *codes, struct passage *passage, size_t width) {
    for (;;) {
        decode_quickly(codes, passage, width);
        const uint64_t before = passage->bit;
        const enum block_result result = decode_carefully(codes, passage, width);
        if (result != BLOCK_GOES_ON || passage->bit == before)
            return result;
    }
}

static enum block_result decode_portably(const struct codes *codes, struct passage *passage) {
    return passage->width == 1 ? decode_tokens(codes, passage, 1) : decode_tokens(codes, passage, 2);
}

FOR_AVX2 static enum block_result decode_with_avx2(const struct codes *codes, struct passage *passage) {
    return passage->width == 1 ? decode_tokens(codes, passage, 1) : decode_tokens(codes, passage, 2);
}

static void widen(uint16_t *restrict symbols, const uint8_t *restrict bytes, size_t count) {
    size_t at = 0;
    for (; at + STRIDE <= count; at += STRIDE)
        for (size_t i = 0; i < STRIDE; i++) /* a fixed count, which the compiler turns into vector code */
            symbols[at + i] = bytes[at + i];
    for (; at < count; at++)
        symbols[at] = bytes[at];
}

static enum block_result decode_stored(struct block *block, struct passage *passage) {
    const size_t room = passage->limit - SMALLER(passage->size, passage->limit);
    const size_t count = SMALLER(SMALLER(block->stored_left, room), (passage->end - passage->bit) / 8);
    const uint8_t *bytes = passage->bytes + passage->bit / 8;
    if (passage->width == 1)
        memcpy((uint8_t *)passage->text + passage->size, bytes, count);
    else
        widen((uint16_t *)passage->text + passage->size, bytes, count);
    passage->bit += 8 * count;
    passage->size += count;
    block->stored_left -= (uint32_t)count;
    return block->stored_left == 0 ? BLOCK_ENDED : count == room ? BLOCK_GOES_ON : BLOCK_NEEDS_INPUT;
}

enum block_result block_decode(struct block *block, struct passage *passage) {
    if (!block->codes)
        return decode_stored(block, passage);
    return (processor_level() >= LEVEL_AVX2 ? decode_with_avx2 : decode_portably)(block->codes, passage);
}

static enum block_result begin_stored(struct block *block, struct passage *passage) {
    size_t first;
    const bool is_valid =
        read_stored_block(passage->bytes, passage->bit, UINT64_MAX, &first, &block->stored_left);
    if (8 * (uint64_t)first > passage->end)
        return BLOCK_NEEDS_INPUT;
    if (!is_valid)
        return BAD_STORED_SIZE;
    block->codes = NULL;
    passage->bit = 8 * (uint64_t)first;
    return BLOCK_GOES_ON;
}

static enum block_result begin_dynamic(struct block *block, struct passage *passage) {
    struct code_lengths lengths;
    uint64_t bit = passage->bit;
    if (!read_dynamic_header(passage->bytes, &bit, passage->end, &lengths))
        return bit > passage->end ? BLOCK_NEEDS_INPUT : BAD_CODE_LENGTHS;
    codes_build(&block->own_codes, &lengths);
    block->codes = &block->own_codes;
    passage->bit = bit;
    return BLOCK_GOES_ON;
}

enum block_result block_begin(struct block *block, struct passage *passage) {
    if (passage->bit + BLOCK_HEADER_BITS > passage->end)
        return BLOCK_NEEDS_INPUT;
    const uint64_t header = bits_at(passage->bytes, passage->bit);
    block->is_last = header & 1;
    switch (header >> 1 & 3) {
    case BLOCK_STORED:
        return begin_stored(block, passage);
    case BLOCK_DYNAMIC:
        return begin_dynamic(block, passage);
    case BLOCK_FIXED:
        block->codes = fixed_codes();
        passage->bit += BLOCK_HEADER_BITS;
        return BLOCK_GOES_ON;
    default:
        return BAD_BLOCK_TYPE;
    }
}
