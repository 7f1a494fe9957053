/* Most of what is asked about is a name, which its last byte gives away before anything is copied. */
#include "base/address.h"

#include "base/ascii.h"

#include <arpa/inet.h>
#include <endian.h>

bool address_parse(const uint8_t *bytes, size_t size, struct address_range *range) {
    if (size < 2 || size > LONGEST_ADDRESS ||
        !(ascii_is_hex_digit(bytes[size - 1]) || bytes[size - 1] == ':'))
        return false;
    char text[LONGEST_ADDRESS + 1];
    *(char *)mempcpy(text, bytes, size) = '\0';
    const bool is_ipv6 = strchr(text, ':');
    uint64_t words[2] = {0};
    if (strlen(text) < size || inet_pton(is_ipv6 ? AF_INET6 : AF_INET, text, words) != 1)
        return false;
    *range = (struct address_range){be64toh(words[0]), be64toh(words[1]), is_ipv6 ? 128 : 32, is_ipv6};
    return true;
}

bool address_parse_range(const uint8_t *bytes, size_t size, struct address_range *range) {
    size_t digits = 0;
    unsigned length = 0;
    for (unsigned weight = 1; digits < SMALLER(size, 3) && ascii_is_digit(bytes[size - 1 - digits]);
         weight *= 10)
        length += weight * (bytes[size - 1 - digits++] - '0');
    if (digits == 0 || digits == size || bytes[size - 1 - digits] != '/')
        return address_parse(bytes, size, range);
    if (!address_parse(bytes, size - 1 - digits, range) || length > range->length)
        return false;
    *range = address_widen(*range, length);
    return true;
}
