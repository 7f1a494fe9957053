/* From one member to the next, through libarchive. A fault is noted, and then the way goes on where the
 * format lets the next header be found. */
#include "base/library.h"
#include "codec/headers.h"
#include "input/archive/state.h"

#ifdef HAVE_ARCHIVE
#include <stdlib.h>

/* Returns whether there is a fault. */
static bool note(struct unpacker *self, manygrep_status status) {
    failure_keep(&self->failure, status);
    return status != MANYGREP_OK;
}

static void begin_archive(struct unpacker *self) {
    struct supply *supply = &self->supply;
    self->entry = NULL;
    self->has_ended =
        (supply->format == FORMAT_7Z && note(self, reach_7z_end(supply))) || note(self, supply_open(supply));
}

/* After a fault the library is of no more use, and is started again at the next entry. */
static void recover(struct unpacker *self, manygrep_status fault) {
    const bool loses_rest = self->supply.format == FORMAT_7Z;
    note(self, loses_rest ? FAIL(fault, "%s, so no later member is searched", failure_message()) : fault);
    supply_close(&self->supply);
    self->has_ended = !find_entry(&self->supply);
    if (!self->has_ended)
        begin_archive(self);
}

/* `used`: how much the library has read since the last entry. */
static void end_archive(struct unpacker *self, uint64_t used) {
    struct supply *supply = &self->supply;
    supply_close(supply);
    if (supply->format == FORMAT_TAR && used < TAR_HEADER_SIZE)
        note(self, supply_cut_short(supply));
    const manygrep_status status =
        supply->format == FORMAT_ZIP ? pass_zip_directory(supply, self->found, self->before) : MANYGREP_OK;
    if (status != MANYGREP_OK) {
        recover(self, status);
        return;
    }
    if (supply->format == FORMAT_7Z)
        feed_skip(supply->feed, supply->end - feed_position(supply->feed));
    self->before = self->found;
    enum format next;
    note(self, find_next_archive(supply, &next));
    supply->format = next;
    self->has_ended = next == FORMAT_PLAIN;
    if (!self->has_ended)
        begin_archive(self);
}

/* The library may pass over a damaged header of cpio, and sound ones after it, without a word. And it does
 * not give the sum of a member's bytes, with which one kind of header ends. */
static manygrep_status examine_cpio_header(struct unpacker *self) {
    const uint8_t *header = supply_peek(&self->supply, supply_position(&self->supply), CPIO_HEADER_SIZE);
    if (header && format_detect(header, CPIO_HEADER_SIZE) != FORMAT_CPIO)
        return FAIL(MANYGREP_ERROR_DATA, "cpio data is damaged (a header cannot be read)");
    self->has_sum = header && memcmp(header, "070702", 6) == 0;
    char digits[9] = "";
    if (self->has_sum)
        memcpy(digits, header + CPIO_HEADER_SIZE - 8, 8);
    self->stated_sum = (uint32_t)strtoul(digits, NULL, 16);
    return MANYGREP_OK;
}

/* Sets `entry`, or leaves it NULL if it has only dealt with a fault or an archive's end. */
static void read_header(struct unpacker *self) {
    struct supply *supply = &self->supply;
    const bool has_entry = self->entry;
    self->entry = NULL;
    if (has_entry && (supply->result == ARCHIVE_FATAL ||
                      libarchive.archive_read_data_skip(supply->library) == ARCHIVE_FATAL)) {
        recover(self, supply_failure(supply));
        return;
    }
    self->has_sum = false;
    const manygrep_status status = supply->format == FORMAT_CPIO ? examine_cpio_header(self) : MANYGREP_OK;
    if (status != MANYGREP_OK) {
        recover(self, status);
        return;
    }
    const uint64_t position = supply_position(supply);
    struct archive_entry *entry;
    const int result = supply_next_entry(supply, &entry);
    /* A tar's damaged header is passed over. A mere warning is about a name or an attribute. */
    if (result == ARCHIVE_RETRY)
        note(self, supply_failure(supply));
    if (result == ARCHIVE_OK || result == ARCHIVE_WARN) {
        self->entry = entry;
        self->found.all++;
        self->found.filled +=
            !libarchive.archive_entry_size_is_set(entry) || libarchive.archive_entry_size(entry) > 0;
    } else if (result == ARCHIVE_EOF) {
        end_archive(self, supply_position(supply) - position);
    } else if (result != ARCHIVE_RETRY || supply_position(supply) == position) {
        recover(self, supply_failure(supply));
    }
}

/* What was packed from a pipe or a device has contents too. cpio keeps those of a file with several names
 * under the last. */
static bool is_member(const struct unpacker *self) {
    const mode_t type = libarchive.archive_entry_filetype(self->entry);
    if (libarchive.archive_entry_size(self->entry) > 0)
        return type != AE_IFLNK && type != AE_IFDIR;
    if (self->supply.format == FORMAT_CPIO)
        return type == AE_IFREG && libarchive.archive_entry_nlink(self->entry) < 2;
    return type == AE_IFREG || libarchive.archive_entry_hardlink(self->entry);
}

struct member_names unpacker_next(struct unpacker *self) {
    while (!self->has_ended) {
        read_header(self);
        if (self->entry && is_member(self)) {
            const char *own = libarchive.archive_entry_pathname(self->entry);
            const char *earlier = libarchive.archive_entry_hardlink(self->entry);
            return (struct member_names){own ? own : "", earlier,
                                         earlier && libarchive.archive_entry_size(self->entry) == 0};
        }
    }
    return (struct member_names){0};
}

manygrep_status unpacker_open(struct feed *feed, enum format format, const atomic_bool *stopping,
                              atomic_size_t *held, struct unpacker **unpacker) {
    struct unpacker *self = *unpacker = calloc(1, sizeof *self);
    if (!self)
        return FAIL_MEMORY();
    self->held = held;
    self->supply.feed = feed;
    self->supply.format = format;
    self->supply.stopping = stopping;
    begin_archive(self);
    return MANYGREP_OK;
}

bool unpacker_is_busy(const struct unpacker *self) {
    return self->is_lent || (self->has_ended && self->windows > 0);
}

bool unpacker_has_ended(const struct unpacker *self) {
    return self->has_ended && self->windows == 0;
}

manygrep_status unpacker_status(const struct unpacker *self) {
    return failure_raise(&self->failure);
}

void unpacker_close(struct unpacker *self) {
    supply_close(&self->supply);
    free(self);
}
#endif
