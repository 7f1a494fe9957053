/* S, W and N are their own complements. */
#include "query/strands.h"

#define PAIRS(one, other) [one] = (other), [(one) | 0x20] = (other) | 0x20

static const uint8_t complements[256] = {PAIRS('A', 'T'), PAIRS('T', 'A'), PAIRS('U', 'A'), PAIRS('C', 'G'),
                                         PAIRS('G', 'C'), PAIRS('R', 'Y'), PAIRS('Y', 'R'), PAIRS('K', 'M'),
                                         PAIRS('M', 'K'), PAIRS('B', 'V'), PAIRS('V', 'B'), PAIRS('D', 'H'),
                                         PAIRS('H', 'D')};

static bool has_letter(const uint8_t *sequence, size_t size, uint8_t capital) {
    return memchr(sequence, capital, size) || memchr(sequence, capital | 0x20, size);
}

void reverse_complement(const uint8_t *sequence, size_t size, uint8_t *out) {
    const bool is_rna = !has_letter(sequence, size, 'T') && has_letter(sequence, size, 'U');
    for (size_t at = 0; at < size; at++) {
        const uint8_t letter = sequence[size - 1 - at];
        const uint8_t complement = complements[letter] ? complements[letter] : letter;
        out[at] = is_rna && (letter | 0x20) == 'a' ? letter - 'A' + 'U' : complement;
    }
}
