/* gzip's checksum on the CPU. */
#ifndef CODEC_GZIP_CRC_H
#define CODEC_GZIP_CRC_H

#include "base/portable.h"

/* The CRC-32 of a text, given that of all but its last `size` bytes. That of no text is 0. */
uint32_t crc_extend(uint32_t crc, const uint8_t *bytes, size_t size);

/* The CRC-32 of two texts in a row. */
uint32_t crc_join(uint32_t first, uint32_t second, size_t second_size);

#endif
