/* Checking what callers pass in. A check that fails has set its message. */
#ifndef API_ARGUMENTS_H
#define API_ARGUMENTS_H

#include "base/status.h"
#include "codec/format.h"

/* These return from the calling function, and name the argument as its declaration does. */
#define REQUIRE(pointer)                                                                                     \
    TRY((pointer) ? MANYGREP_OK : FAIL(MANYGREP_ERROR_ARGUMENT, "`%s` is NULL", #pointer))
#define REQUIRE_ARRAY(items, count, item_size)                                                               \
    TRY((count) == 0 || ((items) && (count) <= PTRDIFF_MAX / (item_size))                                    \
            ? MANYGREP_OK                                                                                    \
            : (describe_bad_array(#items, items, count), MANYGREP_ERROR_ARGUMENT))

void describe_bad_array(const char *name, const void *items, size_t count);

manygrep_status check_kind(manygrep_kind kind);
manygrep_status check_flags(uint64_t flags, uint64_t known);
manygrep_status check_device_number(int device);

/* Refuses a format that is known but not decoded, and names the flag that takes its bytes as they are. */
manygrep_status check_format(enum format format, const char *flag);

/* Where a member ends. The last member of a struct's first release gives its least size. */
#define SIZE_THROUGH(type, member) (offsetof(type, member) + sizeof(((type *)0)->member))

/* Copies the caller's options, which may be NULL, older or newer, to a struct of this version. */
manygrep_status import_options(void *ours, size_t our_size, const void *theirs, size_t least_size);

/* The other way round, for results. The caller's `struct_size` stays, and what we do not know is zero. */
manygrep_status export_results(void *theirs, size_t least_size, const void *ours, size_t our_size);

/* After this, input_at gives each of them as a struct of this version, with its name filled in. */
manygrep_status check_inputs(const manygrep_input *inputs, size_t count);
manygrep_input input_at(const manygrep_input *inputs, size_t index);

/* Yields `status`. If that is an error, its message now starts with the name, unless that is NULL. */
manygrep_status with_name(manygrep_status status, const char *name);

static inline manygrep_status fail_empty(size_t index) {
    return REFUSE("entry %zu is empty, and would match everywhere", index);
}

/* After this, every offset of the column can be trusted. */
manygrep_status check_column(const manygrep_column *column);

static inline size_t column_offset(const manygrep_column *column, size_t row) {
    return column->offsets32 ? (size_t)column->offsets32[row] : (size_t)column->offsets64[row];
}

#endif
