/* A text that is fed bit by bit is searched as windows on it. A large feed is searched where it lies; only
 * the bytes around a cut between two feeds are copied. */
#include "api/arguments.h"
#include "api/scanner.h"

#include <stdlib.h>

/* Copying a feed up to this size costs less than searching its two ends apart. */
#define SMALL_FEED (4 * KIB)

struct manygrep_stream {
    manygrep_scanner *scanner;
    struct task task;
    uint64_t searched; /* every match that starts before this offset has been delivered */
    uint64_t resume;
    struct buffer held; /* the bytes to look behind at, then all that were fed from `searched` on */
    struct failure failure;
};

static size_t behind(const manygrep_stream *stream) {
    return SMALLER(stream->searched, LOOK_BEHIND);
}

/* Searches a window that starts with the bytes to look behind at, for the matches that start before `to`. */
static manygrep_status search_window(manygrep_stream *stream, const uint8_t *bytes, size_t to, size_t size) {
    struct input input = {.kind = INPUT_MEMORY,
                          .bytes = bytes,
                          .size = size,
                          .behind = behind(stream),
                          .ahead = size - to,
                          .offset = stream->searched,
                          .resume = stream->resume};
    TRY(scanner_search(stream->scanner, &stream->task, &input));
    stream->searched += to - input.behind;
    stream->resume = input.resume;
    return MANYGREP_OK;
}

/* Searches as much of a window as later bytes cannot change, and says how much of its front is done with.
 * Its last `fresh` bytes are new. */
static manygrep_status search_certain_part(manygrep_stream *stream, const uint8_t *bytes, size_t size,
                                           size_t fresh, size_t *done) {
    const manygrep_list *list = stream->scanner->list;
    const size_t ahead = look_ahead(list_longest(list));
    const size_t recent = SMALLER(fresh, 2 * ahead);
    const uint8_t *line_end =
        list->tables.rules.holds_terminator ? NULL : memrchr(bytes + size - recent, '\n', recent);
    size_t to;
    *done = 0;
    if (line_end) {
        /* No match reaches over it, so the text might as well end there. */
        size = to = (size_t)(line_end + 1 - bytes);
    } else if (size - behind(stream) >= 2 * ahead) {
        /* Waiting for twice the look-ahead keeps the cost of tiny feeds linear. */
        to = size - ahead;
    } else {
        return MANYGREP_OK;
    }
    TRY(search_window(stream, bytes, to, size));
    *done = to - behind(stream);
    return MANYGREP_OK;
}

static manygrep_status feed(manygrep_stream *stream, const uint8_t *bytes, size_t size) {
    struct buffer *held = &stream->held;
    const size_t ahead = look_ahead(list_longest(stream->scanner->list));
    size_t done;
    if (size <= SMALL_FEED + 4 * ahead) {
        TRY(buffer_append(held, bytes, size));
        TRY(search_certain_part(stream, held->bytes, held->size, size, &done));
        if (done > 0)
            buffer_drop_front(held, done);
        return MANYGREP_OK;
    }
    /* The held bytes take the search just far enough into the new ones for it to look behind there. */
    TRY(buffer_append(held, bytes, LOOK_BEHIND + ahead));
    TRY(search_window(stream, held->bytes, held->size - ahead, held->size));
    TRY(search_certain_part(stream, bytes, size, size, &done));
    held->size = 0;
    return buffer_append(held, bytes + done, size - done);
}

manygrep_status manygrep_stream_begin(manygrep_scanner *scanner, manygrep_kind kind,
                                      manygrep_callback *callback, void *context, manygrep_stream **stream) {
    REQUIRE(stream);
    *stream = NULL;
    REQUIRE(callback);
    TRY(check_kind(kind));
    TRY(scanner_enter(scanner));
    scanner_leave(scanner);
    TRY(require_plain(scanner->listing, "a stream"));
    *stream = malloc(sizeof **stream);
    if (!*stream)
        return FAIL_MEMORY();
    **stream = (manygrep_stream){
        .scanner = scanner, .task = {.outputs = outputs_for(kind), .callback = callback, .context = context}};
    return MANYGREP_OK;
}

manygrep_status manygrep_stream_feed(manygrep_stream *stream, const void *bytes, size_t size) {
    REQUIRE(stream);
    REQUIRE_ARRAY(bytes, size, 1);
    TRY(scanner_enter(stream->scanner));
    if (stream->failure.status == MANYGREP_OK && size > 0)
        failure_keep(&stream->failure, feed(stream, bytes, size));
    const manygrep_status status = failure_raise(&stream->failure);
    scanner_leave(stream->scanner);
    return status;
}

manygrep_status manygrep_stream_end(manygrep_stream *stream) {
    REQUIRE(stream);
    manygrep_status status = scanner_enter(stream->scanner);
    if (status == MANYGREP_OK) {
        status = failure_raise(&stream->failure);
        if (status == MANYGREP_OK)
            status = search_window(stream, stream->held.bytes, stream->held.size, stream->held.size);
        scanner_leave(stream->scanner);
    }
    buffer_free(&stream->held);
    free(stream);
    return status;
}
