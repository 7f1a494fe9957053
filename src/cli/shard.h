/* --shard: which inputs, and which bytes of them, belong to one part. The parts never talk to each other:
 * each works the same division out from the sizes of the inputs. */
#ifndef CLI_SHARD_H
#define CLI_SHARD_H

#include "cli/needs.h"

struct shard {
    const struct options *options;
    const struct needs *needs;
    struct buffer inputs; /* struct surveyed, in the order of the walk */
    uint64_t total;       /* their bytes */
    uint64_t from, to;    /* this part's among them */

    /* The walk of the search. */
    size_t next;
    uint64_t position;
    bool changed; /* it has not met the same inputs */
};

struct share {
    enum {
        SHARE_NONE,
        SHARE_WHOLE,
        SHARE_RANGE /* whole lines, perhaps none, of a plain file with no NUL that matters in its head */
    } kind;
    uint64_t from, to; /* `to` may be UNLIMITED */
};

/* Sizes the inputs up, and refuses pipes. */
manygrep_status shard_start(struct shard *shard, const struct options *options, const struct needs *needs);

/* For each input of a new walk, in turn. A file that cannot be examined becomes FOUND_ERROR. */
struct share shard_share(struct shard *shard, struct found *found);

/* After the whole walk: fails if that met other inputs than `shard_start` did. */
manygrep_status shard_check(const struct shard *shard);

void shard_free(struct shard *shard);

#endif
