/* Only the text after a batch's last member's end matters to the next batch. If no member ends in it, the
 * history before it goes on. */
#include "codec/gzip/chain.h"

#include "codec/gzip/crc.h"
#include "codec/gzip/member.h"
#include "codec/headers.h"

void batch_pass_window(const struct batch *batch, const struct history *before, struct history *after) {
    const size_t ends = batch->member_end_count;
    after->size =
        ends > 0 ? batch->text_size - batch->member_ends[ends - 1].text : before->size + batch->text_size;
    if (batch->text_size == 0) {
        memcpy(after->window, before->window, WINDOW_SIZE);
        return;
    }
    for (size_t i = 0; i < WINDOW_SIZE; i++) {
        const uint16_t symbol = batch->tail[i];
        const uint8_t earlier = before->window[symbol % WINDOW_SIZE];
        after->window[i] = symbol >= IN_WINDOW ? earlier : (uint8_t)symbol;
    }
}

/* Of the member in which the batch ends, or else the last before its end. */
static bool ends_in_bgzf(const struct batch *batch, const struct history *before) {
    const size_t members = batch->member_end_count + (batch->to.kind == BOUNDARY_BLOCK);
    if (members == 0 || (members == 1 && batch->from.kind == BOUNDARY_BLOCK))
        return before->is_bgzf;
    const size_t start = members > 1 ? batch->member_ends[members - 2].encoded : batch->from.bit / 8;
    return starts_like_bgzf(batch->encoded + start, batch->size - start);
}

bool batch_pass_crc(const struct batch *batch, const struct history *before, struct history *after) {
    if (!batch->sound)
        return false;
    after->is_bgzf = ends_in_bgzf(batch, before);
    if (batch->member_end_count == 0) {
        after->crc = crc_join(before->crc, batch->first_crc, batch->text_size);
        after->ends_empty = before->ends_empty;
        return true;
    }
    after->crc = batch->last_crc;
    const struct member_end last = batch->member_ends[batch->member_end_count - 1];
    after->ends_empty = read_member_trailer(batch->encoded, last.encoded).size == 0;
    const struct member_end end = batch->member_ends[0];
    const struct member_trailer trailer = read_member_trailer(batch->encoded, end.encoded);
    return trailer.crc == crc_join(before->crc, batch->first_crc, end.text) &&
           trailer.size == (uint32_t)(before->size + end.text);
}

manygrep_status batch_inflate_again(const struct batch *batch, const struct history *before, uint8_t *text) {
    const size_t first = batch->from.bit / 8;
    struct transfer transfer = {batch->encoded + first, batch->size - first, text, batch->text_size};
    struct codec_state state = {0};
    manygrep_status status = gzip_resume(&state, batch->from, before);
    for (bool moved = true; status == MANYGREP_OK && transfer.room > 0;)
        status = moved ? codec_step(&gzip_codec, &state, &transfer, &moved)
                       : FAIL(MANYGREP_ERROR_GPU, "the GPU has inflated more text than there is");
    codec_release(&gzip_codec, &state);
    return status;
}
