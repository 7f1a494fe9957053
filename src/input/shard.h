/* Shards let several processes divide a search among them. The inputs are thought of as one long run of
 * bytes, in the order of the walk, which is cut into equal parts. A line belongs to the part in which it
 * starts, and so does a file that cannot be split. The parts never talk to each other: each works the same
 * division out from the sizes of the inputs. */
#ifndef INPUT_SHARD_H
#define INPUT_SHARD_H

#include "input/walk.h"
#include "record/record.h"

struct shard_options {
    uint64_t index, count; /* this part, from 0, of so many */
    uint8_t terminator;
    enum record_kind records; /* a file of sequences is cut only between them */

    /* What keeps a file from being split. */
    bool whole_files;   /* anything: the results for its parts would not add up to those for the whole */
    bool decode;        /* a format other than plain */
    size_t binary_head; /* a NUL among so many first bytes */

    const char *standard_input_name; /* for a message */
};

struct shard {
    struct shard_options options;
    struct buffer inputs; /* struct surveyed, in the order of the walk */
    uint64_t total;       /* their bytes */
    uint64_t from, to;    /* this part's among them */

    /* The walk of the search. */
    size_t next;
    uint64_t position;
    bool changed;           /* it has not met the same inputs */
    struct failure refusal; /* to cut a file where no record is sure to start; it ends the walk */
};

/* What a part is to search of one input. */
struct assignment {
    enum {
        ASSIGNED_NOTHING,
        ASSIGNED_WHOLE,
        ASSIGNED_RANGE /* whole lines, perhaps none, of a file that can be split */
    } kind;
    uint64_t from, to; /* of the range; `to` may be UNLIMITED */
};

/* Sizes the inputs up on a walk of its own, which has not begun, and refuses pipes. */
manygrep_status shard_start(struct shard *shard, const struct shard_options *options, struct walk walk);

/* Takes a second walk over the same operands to the next input of which something is assigned to this part.
 * False at the end. A file that cannot be examined becomes FOUND_ERROR. */
bool shard_next(struct shard *shard, struct walk *walk, struct found *found, struct assignment *assignment);

/* After the whole walk: fails if that met other inputs than `shard_start` did, or a file could not be cut. */
manygrep_status shard_check(const struct shard *shard);

void shard_free(struct shard *shard);

#endif
