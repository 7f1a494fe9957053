/* The writing side of RFC 1951 and RFC 1952, as plainly as it can be done, and streams made with it. */
#include "support/deflate_builder.h"

#define ZLIB_CONST
#include <zlib.h>

enum {
    END_SYMBOL = 256,
    LONGEST_LENGTH_SYMBOL = 285,
    MOST_BITS = 15,
    FARTHEST = 32768
};

/* The values of one symbol for a length or a distance. */
struct span {
    unsigned first, extra_bits;
};

/* After the first two groups of symbols, each group takes one more extra bit. */
static struct span span_of(unsigned index, unsigned first, unsigned group) {
    struct span span = {first, 0};
    for (unsigned i = 1; i <= index; i++) {
        span.first += 1U << span.extra_bits;
        span.extra_bits += i >= 2 * group && i % group == 0;
    }
    return span;
}

static struct span length_span(unsigned symbol) {
    return symbol == LONGEST_LENGTH_SYMBOL ? (struct span){258, 0} : span_of(symbol - END_SYMBOL - 1, 3, 4);
}

static struct span distance_span(unsigned symbol) {
    return span_of(symbol, 1, 2);
}

void builder_free(struct builder *builder) {
    buffer_free(&builder->encoded);
    buffer_free(&builder->text);
    *builder = (struct builder){0};
}

void build_bits(struct builder *builder, uint64_t bits, unsigned count) {
    for (unsigned i = 0; i < count; i++, builder->bit_count++) {
        if (builder->bit_count % 8 == 0)
            CHECK_OK(buffer_append(&builder->encoded, "", 1));
        builder->encoded.bytes[builder->encoded.size - 1] |= (bits >> i & 1) << builder->bit_count % 8;
    }
}

/* The bits up to the next byte mean nothing, so they are random. */
static void build_alignment(struct builder *builder) {
    build_bits(builder, random_word(), -builder->bit_count % 8);
}

void build_member_header(struct builder *builder) {
    build_bits(builder, 0x088b1f, 64);
    build_bits(builder, 0x0300, 16);
    builder->member_start = builder->text.size;
}

void build_member_trailer(struct builder *builder) {
    const size_t size = builder->text.size - builder->member_start;
    build_alignment(builder);
    build_bits(builder, size ? crc32_z(0, builder->text.bytes + builder->member_start, size) : 0, 32);
    build_bits(builder, size, 32);
}

void build_stored_block(struct builder *builder, bool last, const uint8_t *bytes, size_t size) {
    CHECK(size <= UINT16_MAX);
    build_bits(builder, last, 3);
    build_alignment(builder);
    build_bits(builder, size | ~size << 16, 32);
    CHECK_OK(buffer_append(&builder->encoded, bytes, size));
    CHECK_OK(buffer_append(&builder->text, bytes, size));
    builder->bit_count += 8 * size;
}

/* Shorter codes come first, and codes of one length in the order of their symbols. */
static void assign_bits(const struct built_code *code, uint16_t bits[]) {
    for (unsigned length = 1, next = 0; length <= MOST_BITS; length++, next *= 2)
        for (unsigned symbol = 0; symbol < code->count; symbol++)
            if (code->lengths[symbol] == length)
                bits[symbol] = (uint16_t)next++;
}

static void build_symbol(struct builder *builder, const struct built_code *code, const uint16_t bits[],
                         unsigned symbol) {
    CHECK(symbol < code->count && code->lengths[symbol] > 0);
    for (unsigned i = code->lengths[symbol]; i-- > 0;)
        build_bits(builder, bits[symbol] >> i, 1);
}

static void use_codes(struct builder *builder, const struct built_code *literals,
                      const struct built_code *distances) {
    builder->literals = *literals;
    builder->distances = *distances;
    assign_bits(literals, builder->literal_bits);
    assign_bits(distances, builder->distance_bits);
}

void build_fixed_header(struct builder *builder, bool last) {
    struct built_code literals = {.count = 288}, distances = {.count = 30};
    memset(literals.lengths, 8, 288);
    memset(literals.lengths + 144, 9, 112);
    memset(literals.lengths + 256, 7, 24);
    memset(distances.lengths, 5, 30);
    build_bits(builder, last | 1 << 1, 3);
    use_codes(builder, &literals, &distances);
}

/* Most runs are written as such, also where they cross from the literals to the distances. */
static void build_lengths(struct builder *builder, const uint8_t *lengths, unsigned count,
                          const struct built_code *precode) {
    uint16_t bits[19];
    assign_bits(precode, bits);
    for (unsigned at = 0, run; at < count; at += run) {
        for (run = 1; at + run < count && lengths[at + run] == lengths[at] && run < 138;)
            run++;
        const bool repeats = at > 0 && lengths[at - 1] == lengths[at];
        if (run < 3 || (lengths[at] > 0 && !repeats) || random_one_in(8)) {
            build_symbol(builder, precode, bits, lengths[at]);
            run = 1;
        } else if (lengths[at] > 0 || (repeats && random_one_in(4))) {
            run = SMALLER(run, 6);
            build_symbol(builder, precode, bits, 16);
            build_bits(builder, run - 3, 2);
        } else {
            build_symbol(builder, precode, bits, run < 11 ? 17 : 18);
            build_bits(builder, run - (run < 11 ? 3 : 11), run < 11 ? 3 : 7);
        }
    }
}

/* Splits leaves of a tree until it has `used`, and deals them out to random symbols. */
static struct built_code grow_code(unsigned count, unsigned used, unsigned needed, bool deep, unsigned most) {
    uint8_t leaves[288] = {1, 1};
    for (unsigned size = 2; size < used;) {
        const unsigned leaf = deep && size <= most ? size - 1 : (unsigned)random_below(size);
        if (leaves[leaf] < most)
            leaves[size++] = ++leaves[leaf];
    }
    struct built_code code = {.count = count};
    for (unsigned dealt = 0, symbol = needed; dealt < used; symbol = (unsigned)random_below(count))
        if (code.lengths[symbol] == 0)
            code.lengths[symbol] = leaves[used - ++dealt];
    return code;
}

struct built_code random_code(unsigned count, unsigned used, unsigned needed, bool deep) {
    return grow_code(count, used, needed, deep, MOST_BITS);
}

void build_dynamic_header(struct builder *builder, bool last, const struct built_code *literals,
                          const struct built_code *distances) {
    static const uint8_t order[] = {16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15};
    const struct built_code precode = grow_code(19, 19, 0, false, 7);
    build_bits(builder, last | 2 << 1, 3);
    build_bits(builder, literals->count - 257, 5);
    build_bits(builder, distances->count - 1, 5);
    build_bits(builder, 19 - 4, 4);
    for (size_t i = 0; i < COUNT_OF(order); i++)
        build_bits(builder, precode.lengths[order[i]], 3);
    uint8_t lengths[2 * 288];
    memcpy(mempcpy(lengths, literals->lengths, literals->count), distances->lengths, distances->count);
    build_lengths(builder, lengths, literals->count + distances->count, &precode);
    use_codes(builder, literals, distances);
}

void build_literal(struct builder *builder, uint8_t byte) {
    build_symbol(builder, &builder->literals, builder->literal_bits, byte);
    CHECK_OK(buffer_append(&builder->text, &byte, 1));
}

static void build_copy_with(struct builder *builder, unsigned length_symbol, unsigned length,
                            unsigned distance) {
    unsigned symbol = 0;
    while (symbol < 29 && distance_span(symbol + 1).first <= distance)
        symbol++;
    const struct span lengths = length_span(length_symbol), distances = distance_span(symbol);
    build_symbol(builder, &builder->literals, builder->literal_bits, length_symbol);
    build_bits(builder, length - lengths.first, lengths.extra_bits);
    build_symbol(builder, &builder->distances, builder->distance_bits, symbol);
    build_bits(builder, distance - distances.first, distances.extra_bits);

    struct buffer *text = &builder->text;
    if (distance > text->size - builder->member_start)
        return;
    CHECK_OK(buffer_reserve(text, length));
    for (unsigned i = 0; i < length; i++, text->size++)
        text->bytes[text->size] = text->bytes[text->size - distance];
}

void build_copy(struct builder *builder, unsigned length, unsigned distance) {
    unsigned symbol = END_SYMBOL + 1;
    while (symbol < LONGEST_LENGTH_SYMBOL && length_span(symbol + 1).first <= length)
        symbol++;
    build_copy_with(builder, symbol, length, distance);
}

/* One that has a code, or `count` if none has. */
static unsigned random_symbol(const struct built_code *code) {
    const unsigned first = (unsigned)random_below(code->count);
    for (unsigned i = 0; i < code->count; i++)
        if (code->lengths[(first + i) % code->count] > 0)
            return (first + i) % code->count;
    return code->count;
}

static unsigned random_value(struct span span) {
    return span.first + (unsigned)random_below(1U << span.extra_bits);
}

void build_random_symbols(struct builder *builder, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const unsigned symbol = random_symbol(&builder->literals), far = random_symbol(&builder->distances);
        if (symbol < END_SYMBOL) {
            build_literal(builder, (uint8_t)symbol);
        } else if (symbol > END_SYMBOL && symbol <= LONGEST_LENGTH_SYMBOL && far < builder->distances.count) {
            const unsigned distance = random_value(distance_span(far));
            if (distance <= builder->text.size - builder->member_start)
                build_copy_with(builder, symbol, random_value(length_span(symbol)), distance);
        }
    }
}

void build_block_end(struct builder *builder) {
    build_symbol(builder, &builder->literals, builder->literal_bits, END_SYMBOL);
}

static void build_coded_corner(struct builder *builder, enum corner corner, size_t symbols, bool last) {
    const bool deep = corner == CORNER_LONGEST_CODES;
    const unsigned literal_count = (unsigned)random_between(257, 286);
    const unsigned distance_count = (unsigned)random_between(deep ? 16 : 2, 30);
    const struct built_code literals =
        random_code(literal_count, (unsigned)random_between(deep ? 16 : 2, literal_count), END_SYMBOL, deep);
    struct built_code distances = {.count = (unsigned)random_between(1, 30)};
    if (corner == CORNER_ONE_DISTANCE_CODE)
        distances.lengths[random_below(distances.count)] = 1;
    else if (corner != CORNER_NO_DISTANCE_CODE)
        distances =
            random_code(distance_count, deep ? distance_count : random_between(2, distance_count), 0, deep);
    if (corner == CORNER_FIXED_BLOCK)
        build_fixed_header(builder, last);
    else
        build_dynamic_header(builder, last, &literals, &distances);
    build_random_symbols(builder, random_below(symbols + 1));
    build_block_end(builder);
}

/* Copies from the far end of the window, or copies that overlap themselves. */
static void build_copies(struct builder *builder, bool far, size_t symbols) {
    const struct built_code literals = random_code(286, 286, 0, false),
                            distances = random_code(30, 30, 0, false);
    build_dynamic_header(builder, false, &literals, &distances);
    for (size_t left = symbols / 8 + 1; left > 0;) {
        const size_t size = builder->text.size - builder->member_start;
        const unsigned length = random_one_in(2) ? 258 : (unsigned)random_between(3, 258);
        if (size < 40 || random_one_in(2)) {
            build_literal(builder, (uint8_t)random_word());
        } else if (far && size <= FARTHEST) {
            build_copy(builder, length, (unsigned)random_between(1, size));
        } else {
            build_copy(builder, length, (unsigned)(far ? FARTHEST - random_below(2) : random_between(1, 40)));
            left--;
        }
    }
    build_block_end(builder);
}

static void build_empty_blocks(struct builder *builder) {
    const struct built_code only_end = {257, {[END_SYMBOL] = 1}}, none = {.count = 1};
    for (uint64_t left = random_between(1, 20); left > 0; left--) {
        if (random_one_in(3)) {
            build_stored_block(builder, false, NULL, 0);
            continue;
        }
        if (random_one_in(2))
            build_fixed_header(builder, false);
        else
            build_dynamic_header(builder, false, &only_end, &none);
        build_block_end(builder);
    }
}

static void build_false_headers(struct builder *builder, size_t symbols) {
    struct builder inner = {0};
    for (int i = 0; i < 2; i++) {
        build_member_header(&inner);
        for (int block = 0; block < 3; block++)
            build_coded_corner(&inner, CORNER_ANY_CODES, symbols / 6, block == 2);
        build_member_trailer(&inner);
    }
    const size_t size = random_between(inner.encoded.size / 2, inner.encoded.size);
    build_stored_block(builder, false, inner.encoded.bytes, SMALLER(size, UINT16_MAX));
    builder_free(&inner);
}

void build_corner(struct builder *builder, enum corner corner, size_t symbols) {
    if (corner == CORNER_FARTHEST_COPIES || corner == CORNER_NEAREST_COPIES)
        build_copies(builder, corner == CORNER_FARTHEST_COPIES, symbols);
    else if (corner == CORNER_EMPTY_BLOCKS)
        build_empty_blocks(builder);
    else if (corner == CORNER_FALSE_HEADERS)
        build_false_headers(builder, symbols);
    else
        build_coded_corner(builder, corner, symbols, false);
}

void build_member(struct builder *builder, enum corner corner, unsigned count, size_t symbols) {
    build_member_header(builder);
    for (unsigned i = 0; i < count; i++)
        build_corner(builder, corner == CORNER_COUNT ? (enum corner)random_below(CORNER_COUNT) : corner,
                     symbols);
    if (random_one_in(3))
        build_stored_block(builder, true, (const uint8_t *)"end\n", random_below(5));
    else
        build_coded_corner(builder, random_one_in(2) ? CORNER_FIXED_BLOCK : CORNER_ANY_CODES, symbols, true);
    build_member_trailer(builder);
}

bool inflate_with_zlib(const uint8_t *bytes, size_t size, struct buffer *text) {
    z_stream zlib = {.next_in = bytes, .avail_in = (uInt)size};
    CHECK_EQUAL(inflateInit2(&zlib, MAX_WBITS + 16), Z_OK);
    int result = Z_OK;
    while (result == Z_OK) {
        CHECK_OK(buffer_reserve(text, 64 * KIB));
        zlib.next_out = text->bytes + text->size;
        zlib.avail_out = 64 * KIB;
        result = inflate(&zlib, Z_NO_FLUSH);
        text->size = (size_t)(zlib.next_out - text->bytes);
        for (; result == Z_STREAM_END && zlib.avail_in > 0 && *zlib.next_in == 0; zlib.avail_in--)
            zlib.next_in++;
        if (result == Z_STREAM_END && zlib.avail_in > 0)
            result = inflateReset(&zlib);
    }
    inflateEnd(&zlib);
    return result == Z_STREAM_END;
}
