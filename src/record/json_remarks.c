/* A search keeps no details about its lines. For a message, the one line in question is walked again. */
#include "record/json.h"

#include "record/characters.h"
#include "record/vector.h"

#include <stdio.h>

static const struct paths everything;

/* Returns false for want of memory. */
static bool walk_again(struct json_walk *walk, const uint8_t *line, size_t size) {
    uint8_t *room = walk->out = block_allocate(size + VECTOR_SLACK);
    if (room)
        json_walk(walk, line);
    block_free(room, size + VECTOR_SLACK);
    return room;
}

struct json_remark json_describe_fault(const uint8_t *line, size_t size) {
    struct json_remark remark = {"is not JSON"};
    struct json_walk walk = {.paths = &everything};
    if (!walk_again(&walk, line, size))
        return remark;
    if (walk.is_too_deep)
        snprintf(remark.text, sizeof remark.text, "is nested more than %d deep", DEEPEST_JSON);
    else if (*walk.stop == '\n' || (*walk.stop == '\r' && walk.stop[1] == '\n'))
        snprintf(remark.text, sizeof remark.text,
                 "is not JSON: it ends inside a value (a record must be one line, as jq -c writes it)");
    else if (walk.stop > line && (*walk.stop == '\r' || walk.stop[-1] == '\r'))
        snprintf(remark.text, sizeof remark.text, "%s", "is not JSON: it " OLD_LINE_ENDS);
    else if (*walk.stop == '\0')
        snprintf(remark.text, sizeof remark.text,
                 "is not JSON: it holds a NUL (convert UTF-16 without a BOM with iconv, or for a text give "
                 "--encoding)");
    else
        snprintf(remark.text, sizeof remark.text, "is not JSON: it goes wrong at its byte %zu",
                 (size_t)(walk.stop - line) + 1);
    return remark;
}

struct listing {
    struct json_remark remark;
    struct buffer seen; /* a comma and a space, and then each path with the same after it */
    bool is_full;
};

static void list_path(void *context, const struct json_value *value) {
    struct listing *listing = context;
    struct buffer *seen = &listing->seen;
    const size_t before = seen->size;
    if (listing->is_full)
        return;
    listing->is_full = json_path(value, seen) != MANYGREP_OK || buffer_append(seen, ", ", 2) != MANYGREP_OK;
    for (size_t at = before; at < seen->size; at++)
        seen->bytes[at] = seen->bytes[at] ? seen->bytes[at] : '?'; /* a NUL would end the message */
    const size_t size = seen->size - before + 2;
    const bool is_new = size > 4 && !memmem(seen->bytes, before, seen->bytes + before - 2, size);
    listing->is_full |= is_new && seen->size > sizeof listing->remark.text - sizeof "...";
    if (!is_new || listing->is_full)
        seen->size = before;
}

struct json_remark json_describe_paths(const uint8_t *line, size_t size) {
    struct listing listing = {0};
    struct json_walk walk = {.paths = &everything, .visit = list_path, .context = &listing};
    listing.is_full = buffer_append(&listing.seen, ", ", 2) != MANYGREP_OK ||
                      !walk_again(&walk, line, size) || listing.is_full;
    const int length = (int)listing.seen.size - (listing.is_full ? 2 : 4);
    snprintf(listing.remark.text, sizeof listing.remark.text, "%.*s%s", LARGER(length, 0),
             length > 0 ? (const char *)listing.seen.bytes + 2 : "",
             listing.is_full ? "..."
             : length > 0    ? ""
                             : "no key with a value");
    buffer_free(&listing.seen);
    return listing.remark;
}
