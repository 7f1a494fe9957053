/* libarchive asks for its bytes, and reads ahead. A supply gives it those of an intake, and leaves in the
 * intake all that the library has not used yet. So others can look at a header, or go on where the library
 * stops. */
#ifndef INPUT_SUPPLY_H
#define INPUT_SUPPLY_H

#ifdef HAVE_ARCHIVE
#include "base/library.h"
#include "codec/format.h"
#include "input/decode/intake.h"

#include <archive.h>
#include <archive_entry.h>

/* Formats and filters are named singly, since some of the others run programs or decode plain text. */
/* clang-format off */
#define ARCHIVE_FUNCTIONS(each) \
    each(archive_read_new) \
    each(archive_read_free) \
    each(archive_read_open1) \
    each(archive_read_set_callback_data) \
    each(archive_read_set_read_callback) \
    each(archive_read_set_skip_callback) \
    each(archive_read_set_seek_callback) \
    each(archive_read_set_options) \
    each(archive_read_support_format_tar) \
    each(archive_read_support_format_cpio) \
    each(archive_read_support_format_zip_streamable) \
    each(archive_read_support_format_7zip) \
    each(archive_read_support_format_raw) \
    each(archive_read_support_format_empty) \
    each(archive_read_support_filter_compress) \
    each(archive_read_next_header) \
    each(archive_read_data_block) \
    each(archive_read_data_skip) \
    each(archive_filter_bytes) \
    each(archive_errno) \
    each(archive_error_string) \
    each(archive_entry_pathname) \
    each(archive_entry_filetype) \
    each(archive_entry_hardlink) \
    each(archive_entry_size) \
    each(archive_entry_size_is_set) \
    each(archive_entry_nlink) \
    each(archive_entry_sparse_count) \
    each(archive_entry_is_encrypted)
/* clang-format on */

extern struct libarchive { LIBRARY_POINTERS(ARCHIVE_FUNCTIONS) } libarchive;

/* Starts as zeros but for the members up to `own_size`. Positions count bytes of the intake. */
struct supply {
    struct intake *intake;
    enum format format;
    const atomic_bool *stopping; /* ends a wait for a pipe; may be NULL */

    /* Where the format does not show its end: how many of `size` bytes from `given` on are its own. May be
     * NULL. */
    size_t (*own_size)(struct supply *supply, size_t size);

    struct archive *library; /* while it is open */
    uint64_t start, given;
    uint64_t end;     /* of a 7z archive, in which the library seeks; the caller sets it before opening */
    bool has_run_out; /* the library has asked for more than there is */

    /* What the library has given of its present entry, and nobody has taken. A hole comes before the bytes.
     */
    const uint8_t *bytes;
    size_t size;
    uint64_t hole, offset;
    int result; /* that came with them */

    uint8_t block[64 * KIB];
};

/* Starts the library at the intake's position. */
manygrep_status supply_open(struct supply *supply);

/* Leaves the intake after what the library has used. Does nothing if it is not open. */
void supply_close(struct supply *supply);

/* Where the library stands, unless it seeks. */
uint64_t supply_position(const struct supply *supply);

/* The intake's bytes from a position that it has not passed, or NULL if it ends before `size` of them. They
 * stay until the next call of any function here. */
const uint8_t *supply_peek(struct supply *supply, uint64_t position, size_t size);

/* Returns the library's result. */
int supply_next_entry(struct supply *supply, struct archive_entry **entry);

/* Adds some of the present entry's contents to an empty delivery. */
manygrep_status supply_read(struct supply *supply, struct delivery *delivery);

/* These give the intake's own failure, if it has one. The first is for a call of the library that has failed.
 */
manygrep_status supply_failure(const struct supply *supply);
manygrep_status supply_cut_short(const struct supply *supply);

#endif
#endif
