/* Drives a codec over a feed, and between units lets other threads take over. */
#include "input/decoder.h"

#include "input/parallel.h"

#include <stdlib.h>

/* Decoded bytes before threads are considered. A small input, or one of a single unit, never pays for them.
 */
#define PARALLEL_FROM (256 * KIB)

struct decoder {
    struct stream stream;
    struct feed feed;
    const struct codec *codec;
    struct codec_state state;
    uint64_t produced;
    atomic_int *spare_threads;
    struct parallel *parallel;

    /* Bytes that were decoded for a caller with less room than a step needs, and how that read ended. */
    struct buffer staged;
    size_t staged_taken;
    bool ended;
    struct failure failure;
};

/* Between units, once it may pay. NULL otherwise. */
static struct parallel *parallel_now(struct decoder *decoder) {
    if (decoder->state.in_unit)
        return NULL;
    if (!decoder->parallel && decoder->produced >= PARALLEL_FROM && decoder->codec->measure &&
        decoder->spare_threads && atomic_load(decoder->spare_threads) > 0)
        decoder->parallel = parallel_create(decoder->codec, decoder->spare_threads);
    return decoder->parallel;
}

/* The feed has stopped, and the codec can do no more. */
static manygrep_status check_end(const struct decoder *decoder) {
    TRY(failure_raise(&decoder->feed.failure));
    if (decoder->state.in_unit || feed_size(&decoder->feed) > 0)
        return FAIL(MANYGREP_ERROR_DATA, "%s data is cut short", decoder->codec->name);
    return MANYGREP_OK;
}

static manygrep_status step(struct decoder *decoder, struct delivery *delivery, bool *moved) {
    struct feed *feed = &decoder->feed;
    struct transfer transfer = {feed_bytes(feed), feed_size(feed), delivery->bytes, delivery->capacity};
    manygrep_status status = codec_step(decoder->codec, &decoder->state, &transfer, moved);
    feed->taken = feed->held.size - transfer.input_size;
    delivery->size = delivery->capacity - transfer.room;
    decoder->produced += delivery->size;
    return status;
}

static manygrep_status decode(struct decoder *decoder, struct delivery *delivery, struct patience *patience) {
    for (;;) {
        struct parallel *parallel = parallel_now(decoder);
        if (parallel)
            TRY(parallel_read(parallel, &decoder->feed, delivery, patience));
        bool moved = false;
        if (delivery->size == 0)
            TRY(step(decoder, delivery, &moved));
        if (delivery->size > 0)
            return MANYGREP_OK;
        if (!moved && !feed_extend(&decoder->feed, patience))
            break;
    }
    delivery->ended = decoder->feed.stopped;
    return delivery->ended ? check_end(decoder) : MANYGREP_OK;
}

static manygrep_status read_decoded(struct stream *stream, struct delivery *delivery,
                                    struct patience *patience) {
    struct decoder *decoder = (struct decoder *)stream;
    struct buffer *staged = &decoder->staged;
    if (decoder->staged_taken == staged->size) {
        if (delivery->capacity >= decoder->codec->least_room)
            return decode(decoder, delivery, patience);
        staged->size = decoder->staged_taken = 0;
        TRY(buffer_reserve(staged, decoder->codec->least_room));
        struct delivery roomy = {.bytes = staged->bytes, .capacity = staged->capacity};
        failure_keep(&decoder->failure, decode(decoder, &roomy, patience));
        staged->size = roomy.size;
        decoder->ended = roomy.ended;
    }
    delivery->size = SMALLER(delivery->capacity, staged->size - decoder->staged_taken);
    memcpy(delivery->bytes, staged->bytes + decoder->staged_taken, delivery->size);
    decoder->staged_taken += delivery->size;
    if (decoder->staged_taken < staged->size)
        return MANYGREP_OK;
    delivery->ended = decoder->ended;
    return failure_raise(&decoder->failure);
}

static void close_decoder(struct stream *stream) {
    struct decoder *decoder = (struct decoder *)stream;
    parallel_free(decoder->parallel);
    codec_release(decoder->codec, &decoder->state);
    buffer_free(&decoder->staged);
    feed_close(&decoder->feed);
    free(decoder);
}

manygrep_status decoder_insert(struct feed *feed, const struct codec *codec, atomic_int *spare_threads) {
    struct decoder *decoder = malloc(sizeof *decoder);
    if (!decoder)
        return FAIL_MEMORY();
    *decoder = (struct decoder){.stream = {read_decoded, close_decoder, 0},
                                .feed = *feed,
                                .codec = codec,
                                .spare_threads = spare_threads};
    *feed = (struct feed){.stream = &decoder->stream};
    return MANYGREP_OK;
}
