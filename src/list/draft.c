/* A draft is two growing buffers: the bytes of its entries, and a span for each that says where it lies in
 * them. This file adds entries one by one and reads them. draft_split.c makes them from a list file. */
#include "list/draft.h"

#include "list/tables.h"

manygrep_status draft_check_limits(size_t count, size_t size) {
    if (count > MOST_ENTRIES)
        return FAIL(MANYGREP_ERROR_LIMIT, "the list has more than %zu entries; split it", MOST_ENTRIES);
    if (size > MOST_LIST_BYTES)
        return FAIL(MANYGREP_ERROR_LIMIT, "the list is larger than %zu GiB; split it", MOST_LIST_BYTES / GIB);
    return MANYGREP_OK;
}

manygrep_status draft_add(struct draft *draft, const void *bytes, size_t length) {
    if (length > LONGEST_ENTRY)
        return FAIL(MANYGREP_ERROR_LIMIT, "an entry of %zu bytes is longer than the %zu MiB that one may be",
                    length, LONGEST_ENTRY / MIB);
    TRY(draft_check_limits(draft_count(draft) + 1, draft->bytes.size + length));
    uint64_t span = span_make(draft->bytes.size, (uint32_t)length, 0);
    TRY(buffer_append(&draft->bytes, bytes, length));
    return buffer_append(&draft->spans, &span, sizeof span);
}

size_t draft_count(const struct draft *draft) {
    return draft->spans.size / sizeof(uint64_t);
}

const uint8_t *draft_entry(const struct draft *draft, size_t index, size_t *length) {
    const uint64_t span = ((const uint64_t *)draft->spans.bytes)[index];
    *length = span_length(span);
    return *length > 0 ? draft->bytes.bytes + span_start(span) : (const uint8_t *)"";
}

void draft_free(struct draft *draft) {
    buffer_free(&draft->bytes);
    buffer_free(&draft->spans);
}
