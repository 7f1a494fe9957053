/* What the serial decoder of gzip offers beyond a codec's step: it stops at every boundary, and there another
 * decoder can take over from it, or hand back to it. */
#ifndef CODEC_GZIP_SERIAL_H
#define CODEC_GZIP_SERIAL_H

#include "codec/codec.h"
#include "codec/gzip/inflater.h"

/* All that a decoder must know of a member's text so far. Outside a member, the size and the CRC are 0. */
struct history {
    uint64_t size;
    uint32_t crc;
    bool is_bgzf;                /* this member is a block of BGZF; outside one, the last was */
    bool ends_empty;             /* the last member that has ended had no text */
    uint8_t window[WINDOW_SIZE]; /* it ends with the last bytes of that text */
};

/* Where the decoder stands, in bits from the start of its next byte of input. The kind is BOUNDARY_UNKNOWN
 * between boundaries, and while it has text left to hand over. */
struct boundary gzip_boundary(const struct codec_state *state);

/* Outside a member: whether the last one was a block of BGZF, and not the empty one that closes such a file.
 */
bool gzip_lacks_closing_block(const struct codec_state *state);

/* At a boundary. */
void gzip_get_history(const struct codec_state *state, struct history *history);

/* Puts the decoder at a boundary. Its next byte of input must be the one that holds that bit. */
manygrep_status gzip_resume(struct codec_state *state, struct boundary boundary,
                            const struct history *history);

#endif
