/* libarchive stops after the last entry of the first archive, and does not mind what follows. But that may be
 * another archive, and a zip's directory shows whether an entry was passed over for a damaged header. */
#include "codec/codec.h"
#include "codec/headers.h"
#include "input/archive/state.h"

#ifdef HAVE_ARCHIVE
#define MOST_HELD_7Z (512 * MIB)

static const uint8_t *peek(struct supply *supply, size_t size) {
    return supply_peek(supply, intake_position(supply->intake), size);
}

/* In steps, so that a false size holds no memory. */
static manygrep_status pass(struct supply *supply, uint64_t size) {
    for (size_t step; size > 0; size -= step) {
        if (!peek(supply, 1))
            return supply_cut_short(supply);
        step = SMALLER(size, intake_size(supply->intake));
        intake_skip(supply->intake, step);
    }
    return MANYGREP_OK;
}

enum zip_part {
    ZIP_LISTING = 0x0201, /* each is the half of a signature that follows "PK" */
    ZIP_ENTRY = 0x0403,
    ZIP_SIGNATURE = 0x0505,
    ZIP_END = 0x0605,
    ZIP64_END = 0x0606,
    ZIP64_LOCATOR = 0x0706
};

enum {
    ZIP_LISTING_SIZE = 46
};

static unsigned zip_part_at(const uint8_t *bytes) {
    return bytes[0] == 'P' && bytes[1] == 'K' ? (unsigned)load_number(bytes + 2, 2) : 0;
}

/* 0 if it is none. */
static uint64_t size_of_zip_part(const uint8_t *bytes) {
    switch (zip_part_at(bytes)) {
    case ZIP_LISTING:
        return ZIP_LISTING_SIZE + load_number(bytes + 28, 2) + load_number(bytes + 30, 2) +
               load_number(bytes + 32, 2);
    case ZIP_SIGNATURE:
        return 6 + load_number(bytes + 4, 2);
    case ZIP64_END:
        return 12 + load_number(bytes + 4, 4);
    case ZIP64_LOCATOR:
        return 20;
    case ZIP_END:
        return ZIP_END_SIZE + load_number(bytes + 20, 2);
    default:
        return 0;
    }
}

/* The library has seen the directory, and may have stopped before bytes that belong to no entry. At the start
 * of any part of a directory, at least the size of its end is left. */
manygrep_status pass_zip_directory(struct supply *supply, struct entry_counts found,
                                   struct entry_counts before) {
    for (const uint8_t *bytes; (bytes = peek(supply, ZIP_END_SIZE)); intake_skip(supply->intake, 1))
        if (zip_part_at(bytes) == ZIP_LISTING || zip_part_at(bytes) == ZIP_END ||
            zip_part_at(bytes) == ZIP64_END)
            break;
    const uint64_t offset = intake_position(supply->intake) - supply->start;
    struct entry_counts listed = {0};
    for (unsigned part = 0; part != ZIP_END;) {
        const uint8_t *bytes = peek(supply, ZIP_END_SIZE);
        part = bytes ? zip_part_at(bytes) : 0;
        if (!bytes || (part == ZIP_LISTING && !(bytes = peek(supply, ZIP_LISTING_SIZE))))
            return supply_cut_short(supply);
        if (size_of_zip_part(bytes) == 0)
            return FAIL(MANYGREP_ERROR_DATA, "zip data is damaged (its directory cannot be read)");
        listed.all += part == ZIP_LISTING;
        listed.filled += part == ZIP_LISTING && load_number(bytes + 16, 4) != 0; /* its checksum */
        /* A zip that was updated by appending lists the earlier entries too. Its offsets count from before
         * them. */
        if (part == ZIP_END && load_number(bytes + 16, 4) == offset)
            found = (struct entry_counts){found.all - before.all, found.filled - before.filled};
        TRY(pass(supply, size_of_zip_part(bytes)));
    }
    if (listed.all > found.all || listed.filled > found.filled)
        return FAIL(MANYGREP_ERROR_DATA,
                    "zip data is damaged (its directory lists a member that was not found)");
    return MANYGREP_OK;
}

bool find_entry(struct supply *supply) {
    const bool is_zip = supply->format == FORMAT_ZIP;
    if (!is_zip && supply->format != FORMAT_CPIO)
        return false;
    /* The library has been started here already. */
    if (intake_position(supply->intake) == supply->start && peek(supply, 1))
        intake_skip(supply->intake, 1);
    for (const uint8_t *bytes; (bytes = peek(supply, is_zip ? 4 : CPIO_HEADER_SIZE));
         intake_skip(supply->intake, 1))
        if (is_zip ? zip_part_at(bytes) == ZIP_ENTRY : format_detect(bytes, CPIO_HEADER_SIZE) == FORMAT_CPIO)
            return true;
    return false;
}

/* A 7z starts with the offset and the size of its directory, which comes last. */
manygrep_status reach_7z_end(struct supply *supply) {
    enum {
        HEADER_SIZE = 32
    };
    const uint64_t start = intake_position(supply->intake), file_size = supply->intake->stream->file_size;
    const uint8_t *header = peek(supply, HEADER_SIZE);
    if (!header)
        return supply_cut_short(supply);
    const uint64_t most = UINT64_MAX / 4;
    const uint64_t size =
        HEADER_SIZE + SMALLER(load_number(header + 12, 8), most) + SMALLER(load_number(header + 20, 8), most);
    supply->end = start + size;
    if (file_size == 0 && size > MOST_HELD_7Z)
        return FAIL(
            MANYGREP_ERROR_LIMIT,
            "a 7z archive that is piped, compressed or nested may have at most %zu MiB; save it as a file",
            MOST_HELD_7Z / MIB);
    return (file_size > 0 ? supply->end <= file_size : peek(supply, size) != NULL) ? MANYGREP_OK
                                                                                   : supply_cut_short(supply);
}

manygrep_status find_next_archive(struct supply *supply, enum format *format) {
    struct intake *intake = supply->intake;
    *format = FORMAT_PLAIN;
    for (const uint8_t *byte; (byte = peek(supply, 1)) && *byte == 0;)
        intake_skip(intake, 1);
    if (!peek(supply, 1))
        return failure_raise(&intake->failure);
    peek(supply, FORMAT_HEAD_SIZE);
    const enum format found = format_detect(intake_bytes(intake), intake_size(intake));
    if (!format_decoding(found)->is_archive)
        return FAIL(MANYGREP_ERROR_DATA, "%s data is followed by bytes that are not an archive",
                    format_name(supply->format));
    *format = found;
    return MANYGREP_OK;
}
#endif
