/* Decoding whole units on other threads, ahead of the reader. */
#ifndef INPUT_PARALLEL_H
#define INPUT_PARALLEL_H

#include "codec/codec.h"
#include "input/feed.h"

#include <stdatomic.h>

struct parallel;

/* Starts no thread yet. NULL when memory runs out. */
struct parallel *parallel_create(const struct codec *codec, atomic_int *spare_threads);

/* Takes units from `feed`, which stands between two, and delivers their bytes in order. Where it delivers
 * none, it holds nothing either, and the caller must decode the next unit of `feed` itself. That includes
 * every damaged unit, so the bytes and the message are those of serial decoding. */
manygrep_status parallel_read(struct parallel *parallel, struct feed *feed, struct delivery *delivery,
                              struct patience *patience);

/* Gives the threads back. Takes NULL. */
void parallel_free(struct parallel *parallel);

#endif
