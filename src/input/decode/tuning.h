/* The tuned constants of decoding ahead, each with what it trades. */
#ifndef INPUT_TUNING_H
#define INPUT_TUNING_H

#include "base/portable.h"

/* A source decodes this much text by itself. It shows how the data expands, and is often all that is needed.
 */
#define SERIAL_TEXT (128 * KIB)

/* Encoded bytes. A larger batch spends less of its time on finding its start; a smaller one stays in the
 * cache. The overlap holds a block of any common compressor. */
#define CPU_BATCH MIB
#define CPU_LEAST_BATCH (256 * KIB)
#define CPU_OVERLAP (256 * KIB)

/* Twice what a batch aims for. Each byte takes two while it is decoded. */
#define CPU_BATCH_TEXT (6 * MIB)

/* After batches have been in vain, this many encoded bytes are decoded serially, and each time four times as
 * many. So data that cannot be entered in the middle costs only a few tries. */
#define FIRST_PAUSE (64 * KIB)
#define LONGEST_PAUSE (256 * MIB)

/* How far ahead a pipe is read. Its bytes are held twice, since it cannot be read again. */
#define MOST_HELD_AHEAD (32 * MIB)
#define MOST_PIPE_BATCH (MOST_HELD_AHEAD / 8) /* so that several are in flight */

/* Of a batch that several threads read. Smaller parts have it ready sooner, and wake more threads. */
#define LEAST_PART (4 * MIB)

/* Encoded bytes of small files that are enough to need one more batch. */
#define SMALL_BUNDLE MIB

/* Frames are joined until a job has this many bytes, encoded and decoded together. Larger jobs take fewer
 * locks; smaller ones stay in the cache. */
#define FRAMES_JOB MIB

/* For the buffers of all such jobs: enough to keep 16 threads on the 8 MiB frames of pzstd. */
#define FRAMES_BUDGET (320 * MIB)

enum {
    /* One is being decoded, while another waits for its window or is searched. */
    CPU_BATCHES_PER_THREAD = 2,
    FRAME_JOBS_PER_THREAD = 2,

    MOST_PARTS = 8, /* of a batch */

    /* Parts that are read at once, or one for two threads. More leave no core for those that drive a GPU. */
    LEAST_READERS = 8,

    /* A pipe is read ahead until it is silent for the first time, or for at most the second. What a slower
     * one brings is decoded serially, as it arrives. */
    SILENCE_MILLISECONDS = 1,
    GRACE_MILLISECONDS = 10
};

#endif
