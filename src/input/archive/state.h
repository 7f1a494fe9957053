/* The insides of an unpacker. unpacker.c goes from member to member, members.c makes their streams, and
 * ends.c reads what lies after the last. */
#ifndef INPUT_ARCHIVE_STATE_H
#define INPUT_ARCHIVE_STATE_H

#include "input/archive/supply.h"
#include "input/archive/unpacker.h"

#ifdef HAVE_ARCHIVE
struct entry_counts {
    uint64_t all, filled; /* the second leaves out those that are known to be empty */
};

struct unpacker {
    atomic_size_t *held;
    atomic_uint windows; /* open streams that read the archive's file */
    atomic_bool is_lent; /* to a stream that reads through the library */
    bool has_ended;
    struct failure failure;

    /* An intake may hold several archives in a row. */
    struct entry_counts found;  /* in all of them so far */
    struct entry_counts before; /* the present one */

    /* The present member. */
    struct archive_entry *entry;
    bool has_sum; /* cpio's, which the library does not check */
    uint32_t stated_sum;

    struct supply supply;
};

/* ends.c, all while the library is closed. The first moves the intake past a zip's directory, and fails
 * unless that lists no more entries than were found. */
manygrep_status pass_zip_directory(struct supply *supply, struct entry_counts found,
                                   struct entry_counts before);

/* After damage: moves the intake to the next entry of a zip or a cpio, and says whether there is one. */
bool find_entry(struct supply *supply);

/* Sets the supply's `end`, and has the intake hold a 7z that it could not read again. */
manygrep_status reach_7z_end(struct supply *supply);

/* Moves the intake past padding. Then `*format` is that of another archive, or FORMAT_PLAIN at the intake's
 * end.
 */
manygrep_status find_next_archive(struct supply *supply, enum format *format);
#endif

#endif
