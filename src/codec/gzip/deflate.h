/* The rules of DEFLATE (RFC 1951), for the inflaters on the CPU and on the GPU. What is valid here is exactly
 * what zlib accepts.
 *
 * A stream is a row of blocks, which start at any bit. A block is stored as it is, or written in two Huffman
 * codes: one for literal bytes, lengths and the block's end, and one for distances. A length and a distance
 * together copy earlier text. The codes are either fixed, or described in the header of a "dynamic" block by
 * the length of each symbol's code. Those lengths are written in a third, small code: the precode.
 *
 * A position counts bits from the lowest of the first byte. Every function that takes `bytes` may read up to
 * DEFLATE_SLACK bytes past their end, but its result never depends on them. */
#ifndef CODEC_GZIP_DEFLATE_H
#define CODEC_GZIP_DEFLATE_H

#include "base/portable.h"

enum {
    DEFLATE_SLACK = 32,

    BLOCK_HEADER_BITS = 3, /* one that marks the member's last block, and two for the type */
    BLOCK_STORED = 0,
    BLOCK_FIXED = 1,
    BLOCK_DYNAMIC = 2,

    END_OF_BLOCK = 256,
    FIRST_LENGTH_SYMBOL = 257,
    LITERAL_SYMBOLS = 286, /* with the end and the lengths */
    DISTANCE_SYMBOLS = 30,
    FIXED_LITERAL_SYMBOLS = 288, /* each fixed code has two more, which must not occur */
    FIXED_DISTANCE_SYMBOLS = 32,
    LONGEST_CODE = 15,
    LONGEST_COPY = 258,

    PRECODE_AT = 17, /* bits into a dynamic block */
    PRECODE_SYMBOLS = 19,
    LONGEST_PRECODE = 7,
    WEIGHED_BITS = 12,                       /* four of its lengths */
    COMPLETE_PRECODE = 1 << LONGEST_PRECODE, /* its weight */
    COMPLETE_CODE = 1 << LONGEST_CODE
};

/* The next 57 bits or more, the first of them lowest. */
PORTABLE uint64_t bits_at(const uint8_t *bytes, uint64_t bit) {
    return load_word(bytes + bit / 8) >> bit % 8;
}

/* Huffman codes are packed highest bit first, unlike all else. This reverses `count` bits, from 1 to 16. */
PORTABLE uint32_t reverse_bits(uint32_t bits, uint32_t count) {
#ifdef __CUDA_ARCH__
    return __brev(bits) >> (32 - count);
#else
    bits = (bits & 0x5555) << 1 | (bits >> 1 & 0x5555);
    bits = (bits & 0x3333) << 2 | (bits >> 2 & 0x3333);
    bits = (bits & 0x0f0f) << 4 | (bits >> 4 & 0x0f0f);
    return (uint32_t)__builtin_bswap16((uint16_t)bits) >> (16 - count);
#endif
}

/* A length is its symbol's base plus the extra bits after the code. `index` counts from
 * FIRST_LENGTH_SYMBOL. */
PORTABLE uint32_t length_extra_bits(uint32_t index) {
    return index < 8 || index == 28 ? 0 : index / 4 - 1;
}

PORTABLE uint32_t length_base(uint32_t index) {
    if (index == 28)
        return LONGEST_COPY;
    return 3 + (index < 8 ? index : (4 + index % 4) << length_extra_bits(index));
}

PORTABLE uint32_t distance_extra_bits(uint32_t symbol) {
    return symbol < 4 ? 0 : symbol / 2 - 1;
}

PORTABLE uint32_t distance_base(uint32_t symbol) {
    return 1 + (symbol < 4 ? symbol : (2 + symbol % 2) << distance_extra_bits(symbol));
}

/* Takes the position of a stored block. False unless its header is valid and all of it lies before the bit
 * `end`. Its text is `*size` bytes from the byte `*first`. */
PORTABLE bool read_stored_block(const uint8_t *bytes, uint64_t bit, uint64_t end, size_t *first,
                                uint32_t *size) {
    *first = divide_up(bit + BLOCK_HEADER_BITS, 8) + 4;
    uint32_t size_and_complement = (uint32_t)load_word(bytes + *first - 4);
    *size = size_and_complement & 0xffff;
    return *size == ~size_and_complement >> 16 && 8 * ((uint64_t)*first + *size) <= end;
}

/* The length of each symbol's code, 0 if it has none. The distances follow straight after the literals. */
struct code_lengths {
    uint32_t literal_count, distance_count;
    uint8_t lengths[FIXED_LITERAL_SYMBOLS + FIXED_DISTANCE_SYMBOLS];
};

/* `lengths[index]` of a fixed block. */
PORTABLE uint8_t fixed_code_length(uint32_t index) {
    if (index >= FIXED_LITERAL_SYMBOLS)
        return 5;
    return index < 144 || index >= 280 ? 8 : index < 256 ? 9 : 7;
}

/* The precode's lengths, three bits each, from a dynamic block's first bits and those at PRECODE_AT. */
PORTABLE uint32_t precode_count(uint32_t header) {
    return 4 + (header >> 13 & 15);
}

PORTABLE uint64_t precode_lengths(uint32_t header, uint64_t bits) {
    return bits & (((uint64_t)1 << 3 * precode_count(header)) - 1);
}

/* The part of all bit strings that codes of these lengths take up, in 128ths. A valid precode has exactly
 * COMPLETE_PRECODE. Weights add up, so a quick search looks up a few lengths at a time in a table of this. */
PORTABLE uint32_t precode_weight(uint64_t lengths) {
    uint32_t weight = 0;
    for (; lengths; lengths >>= 3)
        weight += (COMPLETE_PRECODE >> (lengths & 7)) % COMPLETE_PRECODE;
    return weight;
}

/* That table has an item for each value of WEIGHED_BITS bits. 255 stands for more. */
PORTABLE uint8_t weight_in_table(uint32_t lengths) {
    const uint32_t weight = precode_weight(lengths);
    return (uint8_t)SMALLER(weight, 255);
}

PORTABLE bool precode_is_complete(const uint8_t *table, uint64_t lengths) {
    uint32_t weight = 0;
#ifndef __CUDACC__
#pragma GCC unroll 5
#endif
    for (uint32_t shift = 0; shift < 3 * PRECODE_SYMBOLS; shift += WEIGHED_BITS)
        weight += table[(lengths >> shift) % (1 << WEIGHED_BITS)];
    return weight == COMPLETE_PRECODE;
}

/* A complete precode, packed so that a GPU keeps it in registers. Byte i of the first two is for the codes
 * of i + 1 bits. */
struct precode {
    uint64_t limits;     /* padded to 7 bits, the codes of this length or less are below it */
    uint64_t offsets;    /* added to a code, modulo 256, it gives the code's rank */
    uint64_t symbols[2]; /* five bits for each rank, twelve in a word */
};

PORTABLE struct precode precode_make(uint64_t lengths) {
    /* Where the header has the length of each symbol: 0 to 11, and 12 to 18. */
    const uint64_t early_places = 0x520c429d2b6be23, late_places = 0x820941cc;
    uint64_t counts = 0, ranks = 0;
    for (uint64_t rest = lengths; rest; rest >>= 3)
        counts += (uint64_t)1 << 8 * (rest & 7) >> 8;

    struct precode precode = {0, 0, {0, 0}};
    for (uint32_t i = 0, code = 0, rank = 0; i < LONGEST_PRECODE; i++) {
        uint32_t count = counts >> 8 * i & 255;
        ranks |= (uint64_t)rank << 8 * i;
        precode.offsets |= (uint64_t)((rank - code) & 255) << 8 * i;
        precode.limits |= (uint64_t)((code + count) << (LONGEST_PRECODE - 1 - i)) << 8 * i;
        rank += count;
        code = 2 * (code + count);
    }
    for (uint64_t symbol = 0; symbol < PRECODE_SYMBOLS; symbol++) {
        uint32_t place = (symbol < 12 ? early_places >> 5 * symbol : late_places >> 5 * (symbol - 12)) & 31;
        uint32_t length = lengths >> 3 * place & 7;
        if (length == 0)
            continue;
        uint32_t rank = ranks >> 8 * (length - 1) & 255;
        ranks += (uint64_t)1 << 8 * (length - 1);
        if (rank < 12)
            precode.symbols[0] |= symbol << 5 * rank;
        else
            precode.symbols[1] |= symbol << 5 * (rank - 12);
    }
    return precode;
}

/* The symbol that `bits` start with. One subtraction compares its code with all the limits. */
PORTABLE uint32_t precode_decode(const struct precode *precode, uint32_t bits, uint32_t *length) {
    uint32_t padded = reverse_bits(bits, LONGEST_PRECODE);
    uint32_t passed = count_bits((EVERY_BYTE(padded | 0x80) - precode->limits) & EVERY_BYTE(0x80) >> 8);
    *length = passed + 1;
    uint32_t rank =
        ((uint32_t)(precode->offsets >> 8 * passed) + (padded >> (LONGEST_PRECODE - *length))) & 255;
    return (rank < 12 ? precode->symbols[0] >> 5 * rank : precode->symbols[1] >> 5 * (rank - 12)) & 31;
}

/* How much of a code its symbols so far take up. */
struct code_use {
    uint32_t weight, symbols;
};

PORTABLE void code_use_add(struct code_use *use, uint32_t length, uint32_t symbols) {
    use->weight += symbols * (COMPLETE_CODE >> length);
    use->symbols += symbols;
}

/* A code must be complete, unless it is a single code of one bit, or empty. */
PORTABLE bool code_use_is_valid(struct code_use use) {
    return use.weight == COMPLETE_CODE || (use.symbols <= 1 && use.weight == use.symbols * COMPLETE_CODE / 2);
}

/* Takes the position of a dynamic block, whose type it does not check, and moves it to the first symbol.
 * False unless the header is valid and lies before the bit `end`. The position is then past `end` if more
 * input might have changed that. `codes` may be NULL. */
PORTABLE bool read_dynamic_header(const uint8_t *bytes, uint64_t *bit, uint64_t end,
                                  struct code_lengths *codes) {
    const uint32_t header = (uint32_t)bits_at(bytes, *bit);
    const uint32_t literal_count = FIRST_LENGTH_SYMBOL + (header >> 3 & 31);
    const uint32_t distance_count = 1 + (header >> 8 & 31), count = literal_count + distance_count;
    const uint64_t lengths = precode_lengths(header, bits_at(bytes, *bit + PRECODE_AT));
    *bit += PRECODE_AT + (uint64_t)3 * precode_count(header);
    if (literal_count > LITERAL_SYMBOLS || distance_count > DISTANCE_SYMBOLS ||
        precode_weight(lengths) != COMPLETE_PRECODE)
        return false;

    const struct precode precode = precode_make(lengths);
    struct code_use literals = {0, 0}, distances = {0, 0};
    bool can_end = false;
    uint64_t bits = 0;
    for (uint32_t index = 0, length = 0, loaded = 0; index < count;) {
        if (loaded < 2 * LONGEST_PRECODE) {
            if (*bit > end)
                return false;
            bits = bits_at(bytes, *bit);
            loaded = 57;
        }
        uint32_t used, repeats = 1;
        const uint32_t symbol = precode_decode(&precode, (uint32_t)bits, &used);
        if (symbol <= LONGEST_CODE) {
            length = symbol;
        } else { /* 16 repeats the last length; 17 and 18 give zeros. */
            const uint32_t extra_bits = symbol == 18 ? 7 : symbol - 14;
            repeats = (symbol == 18 ? 11 : 3) + ((uint32_t)bits >> used & ((1U << extra_bits) - 1));
            used += extra_bits;
            length = symbol == 16 ? length : 0;
        }
        *bit += used, bits >>= used, loaded -= used;
        if ((symbol == 16 && index == 0) || index + repeats > count)
            return false;

        if (length > 0) {
            const uint32_t of_literals = index < literal_count ? SMALLER(repeats, literal_count - index) : 0;
            code_use_add(&literals, length, of_literals);
            code_use_add(&distances, length, repeats - of_literals);
            if (literals.weight > COMPLETE_CODE || distances.weight > COMPLETE_CODE)
                return false;
            can_end |= END_OF_BLOCK - index < repeats;
        }
        for (uint32_t i = 0; codes && i < repeats; i++)
            codes->lengths[index + i] = (uint8_t)length;
        index += repeats;
    }
    if (codes)
        codes->literal_count = literal_count, codes->distance_count = distance_count;
    return *bit <= end && can_end && code_use_is_valid(literals) && code_use_is_valid(distances);
}

/* Which blocks can be found without decoding what comes before? Only a dynamic header has enough rules to
 * stand out from other bits. Two more conditions each halve the search and lose next to nothing: the block is
 * not its member's last, and its precode has at least 12 lengths, as it must for any distance to have a code.
 *
 * This is the quick test of 32 positions at once. It takes the 48 bits from the first of them, and sets bit i
 * if the first 17 bits at position i allow such a block. One position in 18 passes. */
PORTABLE uint32_t possible_block_starts(uint64_t bits) {
    const uint64_t four_ones = bits & bits >> 1 & bits >> 2 & bits >> 3;
    const uint64_t dynamic_and_not_last = ~bits & ~(bits >> 1) & bits >> 2;
    return (uint32_t)(dynamic_and_not_last & ~(four_ones >> 4) & ~(four_ones >> 9) & bits >> 16);
}

/* The whole test. Other bits pass it about once in a gigabyte, and stored blocks can hold anything. */
PORTABLE bool block_is_findable(const uint8_t *bytes, uint64_t bit, uint64_t end) {
    return (possible_block_starts(bits_at(bytes, bit)) & 1) && read_dynamic_header(bytes, &bit, end, NULL);
}

#endif
