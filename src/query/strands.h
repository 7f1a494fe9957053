/* DNA has two strands, and a read may come from either. The other strand runs backwards, and has the
 * complement of each letter. */
#ifndef QUERY_STRANDS_H
#define QUERY_STRANDS_H

#include "base/portable.h"

/* It knows the letters of IUPAC, keeps their case, and leaves other bytes as they are. A pairs with U in a
 * sequence that has U and no T. */
void reverse_complement(const uint8_t *sequence, size_t size, uint8_t *out);

#endif
