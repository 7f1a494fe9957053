/* From one member to the next, through libarchive. A fault is noted, and then the way goes on where the
 * format lets the next header be found. */
#include "base/library.h"
#include "codec/headers.h"
#include "input/archive/state.h"

#ifdef HAVE_ARCHIVE
#include <stdlib.h>

/* Returns whether there is a fault. */
static bool note(struct unpacker *unpacker, manygrep_status status) {
    failure_keep(&unpacker->failure, status);
    return status != MANYGREP_OK;
}

static void begin_archive(struct unpacker *unpacker) {
    struct supply *supply = &unpacker->supply;
    unpacker->entry = NULL;
    unpacker->has_ended = (supply->format == FORMAT_7Z && note(unpacker, reach_7z_end(supply))) ||
                          note(unpacker, supply_open(supply));
}

/* After a fault the library is of no more use, and is started again at the next entry. */
static void recover(struct unpacker *unpacker, manygrep_status fault) {
    const bool loses_rest = unpacker->supply.format == FORMAT_7Z;
    note(unpacker, loses_rest ? FAIL(fault, "%s, so no later member is searched", failure_message()) : fault);
    supply_close(&unpacker->supply);
    unpacker->has_ended = !find_entry(&unpacker->supply);
    if (!unpacker->has_ended)
        begin_archive(unpacker);
}

/* `used`: how much the library has read since the last entry. */
static void end_archive(struct unpacker *unpacker, uint64_t used) {
    struct supply *supply = &unpacker->supply;
    supply_close(supply);
    if (supply->format == FORMAT_TAR && used < TAR_HEADER_SIZE)
        note(unpacker, supply_cut_short(supply));
    const manygrep_status status = supply->format == FORMAT_ZIP
                                       ? pass_zip_directory(supply, unpacker->found, unpacker->before)
                                       : MANYGREP_OK;
    if (status != MANYGREP_OK) {
        recover(unpacker, status);
        return;
    }
    if (supply->format == FORMAT_7Z)
        intake_skip(supply->intake, supply->end - intake_position(supply->intake));
    unpacker->before = unpacker->found;
    enum format next;
    note(unpacker, find_next_archive(supply, &next));
    supply->format = next;
    unpacker->has_ended = next == FORMAT_PLAIN;
    if (!unpacker->has_ended)
        begin_archive(unpacker);
}

/* The library may pass over a damaged header of cpio, and sound ones after it, without a word. And it does
 * not give the sum of a member's bytes, with which one kind of header ends. */
static manygrep_status examine_cpio_header(struct unpacker *unpacker) {
    const uint8_t *header =
        supply_peek(&unpacker->supply, supply_position(&unpacker->supply), CPIO_HEADER_SIZE);
    if (header && format_detect(header, CPIO_HEADER_SIZE) != FORMAT_CPIO)
        return FAIL(MANYGREP_ERROR_DATA, "cpio data is damaged (a header cannot be read)");
    unpacker->has_sum = header && memcmp(header, "070702", 6) == 0;
    char digits[9] = "";
    if (unpacker->has_sum)
        memcpy(digits, header + CPIO_HEADER_SIZE - 8, 8);
    unpacker->stated_sum = (uint32_t)strtoul(digits, NULL, 16);
    return MANYGREP_OK;
}

/* Sets `entry`, or leaves it NULL if it has only dealt with a fault or an archive's end. */
static void read_header(struct unpacker *unpacker) {
    struct supply *supply = &unpacker->supply;
    const bool has_entry = unpacker->entry;
    unpacker->entry = NULL;
    if (has_entry && (supply->result == ARCHIVE_FATAL ||
                      libarchive.archive_read_data_skip(supply->library) == ARCHIVE_FATAL)) {
        recover(unpacker, supply_failure(supply));
        return;
    }
    unpacker->has_sum = false;
    const manygrep_status status =
        supply->format == FORMAT_CPIO ? examine_cpio_header(unpacker) : MANYGREP_OK;
    if (status != MANYGREP_OK) {
        recover(unpacker, status);
        return;
    }
    const uint64_t position = supply_position(supply);
    struct archive_entry *entry;
    const int result = supply_next_entry(supply, &entry);
    /* A tar's damaged header is passed over. A mere warning is about a name or an attribute. */
    if (result == ARCHIVE_RETRY)
        note(unpacker, supply_failure(supply));
    if (result == ARCHIVE_OK || result == ARCHIVE_WARN) {
        unpacker->entry = entry;
        unpacker->found.all++;
        unpacker->found.filled +=
            !libarchive.archive_entry_size_is_set(entry) || libarchive.archive_entry_size(entry) > 0;
    } else if (result == ARCHIVE_EOF) {
        end_archive(unpacker, supply_position(supply) - position);
    } else if (result != ARCHIVE_RETRY || supply_position(supply) == position) {
        recover(unpacker, supply_failure(supply));
    }
}

/* What was packed from a pipe or a device has contents too. cpio keeps those of a file with several names
 * under the last. */
static bool is_member(const struct unpacker *unpacker) {
    const mode_t type = libarchive.archive_entry_filetype(unpacker->entry);
    if (libarchive.archive_entry_size(unpacker->entry) > 0)
        return type != AE_IFLNK && type != AE_IFDIR;
    if (unpacker->supply.format == FORMAT_CPIO)
        return type == AE_IFREG && libarchive.archive_entry_nlink(unpacker->entry) < 2;
    return type == AE_IFREG || libarchive.archive_entry_hardlink(unpacker->entry);
}

struct member_names unpacker_next(struct unpacker *unpacker) {
    while (!unpacker->has_ended) {
        read_header(unpacker);
        if (unpacker->entry && is_member(unpacker)) {
            const char *own = libarchive.archive_entry_pathname(unpacker->entry);
            const char *earlier = libarchive.archive_entry_hardlink(unpacker->entry);
            return (struct member_names){own ? own : "", earlier,
                                         earlier && libarchive.archive_entry_size(unpacker->entry) == 0};
        }
    }
    return (struct member_names){0};
}

manygrep_status unpacker_open(struct intake *intake, enum format format, const atomic_bool *stopping,
                              atomic_size_t *held, struct unpacker **opened) {
    struct unpacker *unpacker = *opened = calloc(1, sizeof *unpacker);
    if (!unpacker)
        return FAIL_MEMORY();
    unpacker->held = held;
    unpacker->supply.intake = intake;
    unpacker->supply.format = format;
    unpacker->supply.stopping = stopping;
    begin_archive(unpacker);
    return MANYGREP_OK;
}

bool unpacker_is_busy(const struct unpacker *unpacker) {
    return unpacker->is_lent || (unpacker->has_ended && unpacker->windows > 0);
}

bool unpacker_has_ended(const struct unpacker *unpacker) {
    return unpacker->has_ended && unpacker->windows == 0;
}

manygrep_status unpacker_status(const struct unpacker *unpacker) {
    return failure_raise(&unpacker->failure);
}

void unpacker_close(struct unpacker *unpacker) {
    supply_close(&unpacker->supply);
    free(unpacker);
}
#endif
