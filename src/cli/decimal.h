/* Numbers to decimal digits, eight at a time in one register. */
#ifndef CLI_DECIMAL_H
#define CLI_DECIMAL_H

#include "base/portable.h"

enum {
    DECIMAL_ROOM = 20,
    EIGHT_DIGITS = 100000000
};

/* The digits of a number below EIGHT_DIGITS as byte values, the first one lowest. Each step halves every
 * lane, with a multiplication that is an exact division in that lane's range. */
PORTABLE uint64_t spread_digits(uint32_t number) {
    uint64_t lanes = number / 10000 | (uint64_t)(number % 10000) << 32;
    uint64_t high = (lanes * 10486 >> 20) & 0x0000007f0000007f;
    lanes = high | (lanes - high * 100) << 16;
    high = (lanes * 103 >> 10) & 0x000f000f000f000f;
    return high | (lanes - high * 10) << 8;
}

PORTABLE uint8_t *store_digits(uint8_t *at, uint32_t number, bool leading) {
    uint64_t digits = spread_digits(number);
    uint32_t zeros = leading ? lowest_bit(digits | (uint64_t)1 << 56) / 8 : 0;
    digits = (digits | EVERY_BYTE('0')) >> 8 * zeros;
    memcpy(at, &digits, sizeof digits);
    return at + 8 - zeros;
}

/* Returns the end of the digits. It may change all of DECIMAL_ROOM bytes. */
PORTABLE uint8_t *store_decimal(uint8_t *at, uint64_t number) {
    if (number < EIGHT_DIGITS)
        return store_digits(at, (uint32_t)number, true);
    uint64_t high = number / EIGHT_DIGITS;
    bool huge = high >= EIGHT_DIGITS;
    if (huge)
        at = store_digits(at, (uint32_t)(high / EIGHT_DIGITS), true);
    at = store_digits(at, (uint32_t)(huge ? high % EIGHT_DIGITS : high), !huge);
    return store_digits(at, (uint32_t)(number % EIGHT_DIGITS), false);
}

#endif
