/* An unpacker goes through an archive once, from its start, and gives each regular member as a stream.
 * Nothing is written to disk. How a member's bytes travel depends on its size:
 *
 * - A small one is copied to memory, so the unpacker can go on, and many are searched at once.
 * - A large one that lies as it is in a file is read from there, like a file of its own.
 * - Any other is read through the unpacker, which is busy until that stream has been closed.
 *
 * One thread at a time uses an unpacker. Its streams may be read and closed on any. */
#ifndef INPUT_UNPACKER_H
#define INPUT_UNPACKER_H

#include "codec/format.h"
#include "input/decode/intake.h"
#include "input/input.h"

struct unpacker;

/* `intake` stands at the archive's start. `held` counts the bytes of members in memory, for any number of
 * unpackers. `stopping` ends a wait for a pipe. All three must outlive the unpacker. */
manygrep_status unpacker_open(struct intake *intake, enum format format, const atomic_bool *stopping,
                              atomic_size_t *held, struct unpacker **opened);

/* Moves to the next member. At the end, its name is NULL. */
struct member_names unpacker_next(struct unpacker *unpacker);

/* The contents of that member, at most once. A fault of the member is the stream's. NULL when memory runs
 * out. */
struct stream *unpacker_take(struct unpacker *unpacker);

/* Whether some stream must be closed first: before the next member, or else before the unpacker's end. */
bool unpacker_is_busy(const struct unpacker *unpacker);

/* Whether it has no more members, and may be closed. */
bool unpacker_has_ended(const struct unpacker *unpacker);

/* The first fault of the archive itself. Where the format allows, the members after it have still been given.
 */
manygrep_status unpacker_status(const struct unpacker *unpacker);

/* Once its streams are closed, but for those in memory. */
void unpacker_close(struct unpacker *unpacker);

/* For a stream of a member that has not been read: all its bytes if they are sound and in memory, else NULL.
 */
const uint8_t *member_bytes(const struct stream *member, size_t *size);

#endif
