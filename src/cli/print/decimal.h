/* Numbers are turned into decimal digits here, without printf. Offsets and line numbers rise slowly, so
 * all digits but the last four are kept from one number to the next. */
#ifndef CLI_PRINT_DECIMAL_H
#define CLI_PRINT_DECIMAL_H

#include "base/portable.h"

enum {
    DECIMAL_ROOM = 20,
    LAST_DIGITS = 4,
    LAST_DIGITS_RANGE = 10000
};

/* The leading digits of the last number. Starts as all zeros. */
struct decimal {
    uint64_t base; /* that number with its last digits zeroed */
    size_t length;
    uint8_t digits[DECIMAL_ROOM - LAST_DIGITS];
};

PORTABLE_COLD void decimal_rebase(struct decimal *decimal, uint64_t number) {
    uint64_t leading = number / LAST_DIGITS_RANGE;
    decimal->base = leading * LAST_DIGITS_RANGE;
    decimal->length = 0;
    for (uint64_t rest = leading; rest > 0; rest /= 10)
        decimal->length++;
    for (size_t i = decimal->length; i-- > 0; leading /= 10)
        decimal->digits[i] = (uint8_t)('0' + leading % 10);
}

/* Returns the end of the digits. It may change all of DECIMAL_ROOM bytes. */
PORTABLE uint8_t *store_decimal(uint8_t *at, uint64_t number, struct decimal *decimal) {
    if (number < decimal->base || number - decimal->base >= LAST_DIGITS_RANGE)
        decimal_rebase(decimal, number);
    /* Two pairs of digits in 16-bit lanes, then four digits in bytes. Below 100, * 103 >> 10 is / 10. */
    uint32_t last = (uint32_t)(number - decimal->base);
    uint32_t pairs = last / 100 | last % 100 << 16;
    uint32_t tens = (pairs * 103 >> 10) & 0x000f000f;
    uint32_t digits = tens | (pairs - tens * 10) << 8;
    size_t length = decimal->length;
    uint32_t zeros = length > 0 ? 0 : lowest_bit(digits | 1 << 24) / 8;
    digits = (digits | 0x30303030) >> 8 * zeros;
    memcpy(at, decimal->digits, sizeof decimal->digits);
    memcpy(at + length, &digits, sizeof digits);
    return at + length + LAST_DIGITS - zeros;
}

#endif
