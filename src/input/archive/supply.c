/* The callbacks of libarchive. It gets copies, so the intake is free to move its bytes meanwhile. */
#include "input/archive/supply.h"

#ifdef HAVE_ARCHIVE
#include <errno.h>
#include <locale.h>
#include <pthread.h>

struct libarchive libarchive;
static struct library library = {"libarchive.so.13", LIBRARY_NAMES(ARCHIVE_FUNCTIONS), &libarchive, false};

uint64_t supply_position(const struct supply *supply) {
    const int64_t used = libarchive.archive_filter_bytes(supply->library, -1);
    return supply->start + (uint64_t)LARGER(used, 0);
}

static void drop_used_bytes(struct supply *supply) {
    const uint64_t used = supply_position(supply), position = intake_position(supply->intake);
    if (supply->format != FORMAT_7Z && used > position)
        intake_skip(supply->intake, used - position);
}

static bool is_stopping(const struct supply *supply) {
    return supply->stopping && *supply->stopping;
}

const uint8_t *supply_peek(struct supply *supply, uint64_t position, size_t size) {
    struct intake *intake = supply->intake;
    while (intake->pulled < position + size && !intake->stopped && !is_stopping(supply))
        intake_extend(intake, &(struct patience){.milliseconds = WATCH_MILLISECONDS});
    return intake->pulled < position + size ? NULL
                                            : intake_bytes(intake) + (position - intake_position(intake));
}

static la_ssize_t read_on(struct archive *archive, void *context, const void **block) {
    (void)archive;
    struct supply *supply = context;
    drop_used_bytes(supply);
    supply->has_run_out = !supply_peek(supply, supply->given, 1);
    if (supply->has_run_out)
        return 0;
    size_t size = SMALLER(supply->intake->pulled - supply->given, sizeof supply->block);
    if (supply->own_size)
        size = supply->own_size(supply, size);
    *block = memcpy(supply->block, supply_peek(supply, supply->given, size), size);
    supply->given += size;
    return (la_ssize_t)size;
}

static la_int64_t skip(struct archive *archive, void *context, la_int64_t wanted) {
    (void)archive;
    struct supply *supply = context;
    const uint64_t file_size = supply->intake->stream->file_size;
    if (file_size <= supply->given)
        return 0;
    const uint64_t size = SMALLER((uint64_t)wanted, file_size - supply->given);
    supply->given += size;
    intake_skip(supply->intake, supply->given - intake_position(supply->intake));
    return (la_int64_t)size;
}

static la_ssize_t read_anywhere(struct archive *archive, void *context, const void **block) {
    (void)archive;
    struct supply *supply = context;
    if (supply->given < supply->start || supply->given >= supply->end)
        return 0;
    const struct excerpt excerpt = intake_excerpt(supply->intake, supply->given, supply->block,
                                                  SMALLER(supply->end - supply->given, sizeof supply->block));
    supply->has_run_out = !excerpt_load(&excerpt);
    supply->given += excerpt.size;
    *block = supply->block;
    return supply->has_run_out ? ARCHIVE_FATAL : (la_ssize_t)excerpt.size;
}

static la_int64_t seek(struct archive *archive, void *context, la_int64_t offset, int whence) {
    (void)archive;
    struct supply *supply = context;
    const uint64_t base = whence == SEEK_SET   ? supply->start
                          : whence == SEEK_CUR ? supply->given
                                               : supply->end;
    supply->given = base + (uint64_t)offset;
    return (la_int64_t)(supply->given - supply->start);
}

static int choose_format(struct archive *archive, enum format format) {
    switch (format) {
    case FORMAT_TAR:
        return libarchive.archive_read_support_format_tar(archive) ||
               libarchive.archive_read_set_options(archive, "tar:read_concatenated_archives");
    case FORMAT_CPIO:
        return libarchive.archive_read_support_format_cpio(archive);
    case FORMAT_ZIP:
        return libarchive.archive_read_support_format_zip_streamable(archive);
    case FORMAT_7Z:
        return libarchive.archive_read_support_format_7zip(archive) ||
               libarchive.archive_read_set_seek_callback(archive, seek);
    default:
        return libarchive.archive_read_support_filter_compress(archive) ||
               libarchive.archive_read_support_format_raw(archive) ||
               libarchive.archive_read_support_format_empty(archive);
    }
}

manygrep_status supply_open(struct supply *supply) {
    TRY(library_load(&library, format_name(supply->format)));
    struct archive *archive = supply->library = libarchive.archive_read_new();
    supply->start = supply->given = intake_position(supply->intake);
    supply->has_run_out = false;
    const bool seeks = supply->format == FORMAT_7Z;
    if (!archive || choose_format(archive, supply->format) ||
        libarchive.archive_read_set_callback_data(archive, supply) ||
        libarchive.archive_read_set_read_callback(archive, seeks ? read_anywhere : read_on) ||
        libarchive.archive_read_set_skip_callback(archive, seeks ? NULL : skip))
        return FAIL_MEMORY();
    return libarchive.archive_read_open1(archive) == ARCHIVE_OK ? MANYGREP_OK : supply_failure(supply);
}

void supply_close(struct supply *supply) {
    if (!supply->library)
        return;
    drop_used_bytes(supply);
    libarchive.archive_read_free(supply->library);
    supply->library = NULL;
}

static locale_t utf8_locale;

static void make_utf8_locale(void) {
    utf8_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
}

/* The library converts names to the thread's locale, and loses those that it cannot. */
int supply_next_entry(struct supply *supply, struct archive_entry **entry) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_utf8_locale);
    locale_t before = uselocale(utf8_locale);
    const int result = libarchive.archive_read_next_header(supply->library, entry);
    if (result == ARCHIVE_OK || result == ARCHIVE_WARN) {
        /* It keeps what these give. */
        libarchive.archive_entry_pathname(*entry);
        libarchive.archive_entry_hardlink(*entry);
    }
    uselocale(before);
    supply->size = supply->hole = supply->offset = 0;
    supply->result = ARCHIVE_OK;
    return result;
}

/* Bytes may come with a failure, as the last ones do before a wrong checksum. */
static void get_block(struct supply *supply) {
    const void *bytes = NULL;
    la_int64_t offset = 0;
    supply->result = libarchive.archive_read_data_block(supply->library, &bytes, &supply->size, &offset);
    supply->bytes = bytes;
    if (!bytes || supply->result == ARCHIVE_FATAL)
        supply->size = 0;
    supply->hole = supply->result >= ARCHIVE_OK && offset > 0
                       ? (uint64_t)offset - SMALLER(supply->offset, (uint64_t)offset)
                       : 0;
    supply->offset += supply->hole + supply->size;
}

manygrep_status supply_read(struct supply *supply, struct delivery *delivery) {
    while (supply->hole == 0 && supply->size == 0 && supply->result == ARCHIVE_OK)
        get_block(supply);
    if (supply->hole > 0) {
        delivery->size = SMALLER(supply->hole, delivery->capacity);
        memset(delivery->bytes, 0, delivery->size);
        supply->hole -= delivery->size;
    } else if (supply->size > 0) {
        delivery->size = SMALLER(supply->size, delivery->capacity);
        memcpy(delivery->bytes, supply->bytes, delivery->size);
        supply->bytes += delivery->size;
        supply->size -= delivery->size;
    } else if (supply->result != ARCHIVE_EOF) {
        return supply_failure(supply);
    }
    delivery->ended = delivery->size == 0;
    return MANYGREP_OK;
}

manygrep_status supply_cut_short(const struct supply *supply) {
    TRY(failure_raise(&supply->intake->failure));
    return FAIL(MANYGREP_ERROR_DATA, "%s data is cut short", format_name(supply->format));
}

manygrep_status supply_failure(const struct supply *supply) {
    const char *cause = libarchive.archive_error_string(supply->library);
    if (supply->has_run_out)
        return supply_cut_short(supply);
    if (libarchive.archive_errno(supply->library) == ENOMEM)
        return FAIL_MEMORY();
    cause = cause ? cause : "it is damaged";
    return FAIL(MANYGREP_ERROR_DATA, "%s data cannot be read (%.*s)", format_name(supply->format),
                (int)strcspn(cause, "\n"), cause);
}
#endif
