/* The GPUs of the machine, and searching text that is already on one. */
#include "gpu/devices.h"
#include "api/arguments.h"
#include "api/listing.h"
#include "gpu/resident.h"

#include <stdio.h>

manygrep_status manygrep_device_count(int *count) {
    REQUIRE(count);
    *count = 0;
    return device_count(count);
}

manygrep_status manygrep_device_describe(int device, manygrep_device_description *description) {
    REQUIRE(description);
    TRY(check_device_number(device));
    struct device_description found;
    TRY(device_describe(device, &found));
    manygrep_device_description known = {
        .memory = found.memory, .compute_major = found.major, .compute_minor = found.minor};
    snprintf(known.name, sizeof known.name, "%s", found.name);
    if (device_check(device) != MANYGREP_OK)
        snprintf(known.problem, sizeof known.problem, "%s", failure_message());
    return export_results(description, SIZE_THROUGH(manygrep_device_description, problem), &known,
                          sizeof known);
}

static manygrep_status check_list(const manygrep_list *list) {
    REQUIRE(list);
    return require_plain(listing_of(list), "a search of text on a GPU");
}

manygrep_status manygrep_device_prepare(const manygrep_list *list, int device) {
    TRY(check_list(list));
    if (device != -1)
        TRY(check_device_number(device));
    return resident_prepare(list, device);
}

/* On a GPU a misaligned store is an error that outlasts the call, and ruins the caller's own work too. */
static manygrep_status check_aligned(const char *name, const void *pointer) {
    if ((uintptr_t)pointer % sizeof(uint64_t) != 0)
        return FAIL(MANYGREP_ERROR_ARGUMENT, "`%s` is not aligned to 8 bytes", name);
    return MANYGREP_OK;
}

static manygrep_status check_finding(const manygrep_list *list, const void *text, size_t size,
                                     const manygrep_match *matches, size_t capacity, const uint64_t *count) {
    TRY(check_list(list));
    REQUIRE_ARRAY(text, size, 1);
    REQUIRE_ARRAY(matches, capacity, sizeof *matches);
    REQUIRE(count);
    TRY(check_aligned("matches", matches));
    return check_aligned("count", count);
}

manygrep_status manygrep_device_find(const manygrep_list *list, const void *text, size_t size,
                                     manygrep_match *matches, size_t capacity, uint64_t *count,
                                     struct CUstream_st *stream) {
    TRY(check_finding(list, text, size, matches, capacity, count));
    return resident_find(list, text, size, matches, capacity, count, stream);
}

manygrep_status manygrep_device_tally(const manygrep_list *list, const void *text, size_t size,
                                      uint64_t *tallies, struct CUstream_st *stream) {
    TRY(check_list(list));
    REQUIRE_ARRAY(text, size, 1);
    REQUIRE_ARRAY(tallies, list->count, sizeof *tallies);
    TRY(check_aligned("tallies", tallies));
    return resident_tally(list, text, size, tallies, stream);
}

manygrep_status manygrep_device_find_sorted(const manygrep_list *list, const void *text, size_t size,
                                            manygrep_kind kind, manygrep_match *matches, size_t capacity,
                                            uint64_t *count, struct CUstream_st *stream) {
    if (count)
        *count = 0;
    TRY(check_kind(kind));
    TRY(check_finding(list, text, size, matches, capacity, count));
    return resident_find_sorted(list, text, size, kind == MANYGREP_LEFTMOST_LONGEST, matches, capacity, count,
                                stream);
}
