/* Checks of arguments, and the structs that carry their size. */
#include "api/arguments.h"

#include <inttypes.h>

/* No version's struct will be larger, so a larger `struct_size` was never set. */
#define LARGEST_STRUCT (4 * KIB)

void describe_bad_array(const char *name, const void *items, size_t count) {
    if (items)
        failure_describe("`%s` cannot have a size of %zu", name, count);
    else
        failure_describe("`%s` is NULL", name);
}

manygrep_status check_kind(manygrep_kind kind) {
    if (kind != MANYGREP_ALL && kind != MANYGREP_LEFTMOST_LONGEST)
        return FAIL(MANYGREP_ERROR_ARGUMENT, "unknown kind of match %d", (int)kind);
    return MANYGREP_OK;
}

manygrep_status check_flags(uint64_t flags, uint64_t known) {
    if (flags & ~known)
        return FAIL(MANYGREP_ERROR_ARGUMENT, "flags 0x%" PRIx64 " are unknown to manygrep " MANYGREP_VERSION,
                    flags & ~known);
    return MANYGREP_OK;
}

manygrep_status check_device_number(int device) {
    if (device < 0)
        return FAIL(MANYGREP_ERROR_ARGUMENT, "devices count from 0, so %d is none", device);
    return MANYGREP_OK;
}

manygrep_status check_format(enum format format, const char *flag) {
    if (format_hides_text(format))
        return FAIL(MANYGREP_ERROR_DATA, "%s is not decoded; decode it first, or set %s to take it as it is",
                    format_name(format), flag);
    return MANYGREP_OK;
}

static manygrep_status read_struct_size(const void *theirs, size_t least_size, size_t *size) {
    memcpy(size, theirs, sizeof *size);
    if (*size < least_size || *size > LARGEST_STRUCT)
        return FAIL(MANYGREP_ERROR_ARGUMENT, "`struct_size` is %zu; set it to the sizeof its struct", *size);
    return MANYGREP_OK;
}

manygrep_status import_options(void *ours, size_t our_size, const void *theirs, size_t least_size) {
    memset(ours, 0, our_size);
    if (!theirs)
        return MANYGREP_OK;
    size_t size;
    TRY(read_struct_size(theirs, least_size, &size));
    for (size_t at = our_size; at < size; at++)
        if (((const uint8_t *)theirs)[at] != 0)
            return FAIL(MANYGREP_ERROR_ARGUMENT,
                        "the option at byte %zu is unknown to manygrep " MANYGREP_VERSION, at);
    memcpy(ours, theirs, SMALLER(size, our_size));
    return MANYGREP_OK;
}

manygrep_status export_results(void *theirs, size_t least_size, const void *ours, size_t our_size) {
    size_t size;
    TRY(read_struct_size(theirs, least_size, &size));
    memset(theirs, 0, size);
    memcpy(theirs, ours, SMALLER(size, our_size));
    memcpy(theirs, &size, sizeof size);
    return MANYGREP_OK;
}

static const void *place_of(const manygrep_input *inputs, size_t index) {
    return (const char *)inputs + index * inputs->struct_size;
}

static manygrep_status check_input(const manygrep_input *input) {
    if ((unsigned)input->kind > MANYGREP_INPUT_CALLBACK)
        return REFUSE("unknown kind of input %d", (int)input->kind);
    if (input->kind == MANYGREP_INPUT_PATH)
        REQUIRE(input->path);
    if (input->kind == MANYGREP_INPUT_MEMORY)
        REQUIRE_ARRAY(input->bytes, input->size, 1);
    if (input->kind == MANYGREP_INPUT_CALLBACK)
        REQUIRE(input->read);
    return MANYGREP_OK;
}

manygrep_status check_inputs(const manygrep_input *inputs, size_t count) {
    REQUIRE_ARRAY(inputs, count, sizeof *inputs);
    for (size_t i = 0; i < count; i++) {
        manygrep_input input;
        TRY(import_options(&input, sizeof input, place_of(inputs, i), SIZE_THROUGH(manygrep_input, name)));
        if (input.struct_size != inputs->struct_size)
            return REFUSE("input %zu has another `struct_size` than the first", i);
        TRY(check_input(&input));
    }
    return MANYGREP_OK;
}

manygrep_input input_at(const manygrep_input *inputs, size_t index) {
    manygrep_input input = {0};
    memcpy(&input, place_of(inputs, index), SMALLER(inputs->struct_size, sizeof input));
    if (!input.name && input.kind == MANYGREP_INPUT_PATH)
        input.name = input.path;
    return input;
}

manygrep_status with_name(manygrep_status status, const char *name) {
    return status != MANYGREP_OK && name ? FAIL(status, "%.280s: %s", name, failure_message()) : status;
}

manygrep_status check_column(const manygrep_column *column) {
    REQUIRE(column);
    if (column->rows == 0)
        return MANYGREP_OK; /* Arrow lets an empty column go without offsets */
    REQUIRE_ARRAY(column->bytes, column->size, 1);
    if (!column->offsets32 == !column->offsets64)
        return FAIL(MANYGREP_ERROR_ARGUMENT, "a column needs exactly one of `offsets32` and `offsets64`");
    if (column->rows >= PTRDIFF_MAX / sizeof(int64_t))
        return FAIL(MANYGREP_ERROR_ARGUMENT, "a column cannot have %zu rows", column->rows);
    /* A negative offset becomes larger than any size. */
    for (size_t i = 0, previous = 0; i <= column->rows; i++) {
        const size_t offset = column_offset(column, i);
        if (offset < previous || offset > column->size)
            return FAIL(MANYGREP_ERROR_ARGUMENT, "offset %zu of the column is %td, not between %zu and %zu",
                        i, (ptrdiff_t)offset, previous, column->size);
        previous = offset;
    }
    return MANYGREP_OK;
}
