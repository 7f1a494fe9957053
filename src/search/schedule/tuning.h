/* The scheduler's tuned constants, each with what it trades. */
#ifndef SCHEDULE_TUNING_H
#define SCHEDULE_TUNING_H

#include "base/portable.h"

/* Larger chunks take the lock less often; smaller ones are still in L2 when they are searched. */
#define CPU_CHUNK (384 * KIB)

/* Larger chunks spread the cost of a launch; smaller ones need less memory pinned at start-up. */
#define GPU_CHUNK (4 * MIB)

/* Dense output shrinks chunks down to this, and so does a GPU that is short of memory. */
#define LEAST_CHUNK (4 * KIB)

/* The text of all lanes of one engine. It only limits lists with very long entries, or many cores. */
#define CPU_TEXT_BUDGET (48 * MIB)
#define GPU_TEXT_BUDGET (132 * MIB)

/* No piece is prepared while this much that was prepared waits to be consumed. */
#define PREPARED_BUDGET (32 * MIB)

/* Only the input in front is read while the consumer holds this much for later ones. */
#define BACKLOG_BUDGET (32 * MIB)

/* Nothing is read while records that are too long for a lane take this much. */
#define FRAMED_BUDGET (512 * MIB)

/* Only the archive in front is unpacked while members that wait in memory take this much. */
#define MEMBERS_BUDGET (64 * MIB)

/* A job hands its members on after so long, so that they are searched while the next are unpacked. */
#define UNPACKING_SECONDS 0.002

/* Gzip that has given this much text without a GPU's help is taken to need none of its batches. */
#define UNHELPED_TEXT (4 * MIB)

/* Text in memory up to this size is searched before a second thread could help. */
#define SHORT_TEXT (32 * KIB)

enum {
    LOOK_AHEADS_PER_CHUNK = 4, /* bounds the part of the text that is read twice */
    FIRST_CHUNK_DIVISOR = 4,   /* chunks start small, because dense text overflows a full one many times */

    /* A chunk's answer has room for one result in so many bytes. The GPU's is pinned, so it is scarcer. */
    CPU_BYTES_PER_RESULT = 24,
    GPU_BYTES_PER_RESULT = 32,
    LEAST_CAPACITY = 256,

    /* More lanes let workers run further past a slow chunk, and take memory. */
    CPU_LANES_PER_WORKER = 4,
    GPU_LANES_PER_WORKER = 2,
    MOST_GPU_LANES = 32, /* for each device */

    /* Times as many for counting in several gzip files, each of which holds lanes while it is inflated. Where
     * text is printed, more lanes would let too much of it pile up. */
    LANES_FOR_GZIP = 2,

    /* Lanes that a chunk takes whose text a GPU has inflated. Every launch of a search interrupts the
     * inflating, but wider chunks leave fewer in flight. */
    WIDEST_CHUNK = 16,

    /* Pieces delivered for one taking of the lock. Their lanes are free only after the last. */
    MOST_DELIVERED_AT_ONCE = 6,

    /* Small files in a chunk. More cost less each, but delay the first of them. */
    FIRST_PACK_FILES = 8,
    MOST_PACK_FILES = 64,

    /* More open files keep the workers busy while some decode; the rest of the limit is the program's. */
    DESCRIPTORS_PER_WORKER = 2,
    RESERVED_DESCRIPTORS = 16,

    /* Cached files open no faster on more workers, which only fight over the process's table of descriptors.
     * Where opening waits for a disk, more are let in, as many as it takes to reach this rate. */
    LEAST_OPENERS = 6,
    FILES_PER_SECOND = 600000,

    INPUTS_AT_ONCE = 64,           /* listed or finished for one taking of the lock */
    MOST_UNFINISHED_INPUTS = 4096, /* how far the search may run ahead of a slow input */

    /* The same for archives, so that several with many members are unpacked at once. */
    MOST_UNFINISHED_MEMBERS = 32768,
    OPEN_MEMBERS_PER_WORKER = 4
};

/* What MANYGREP_ENGINE_AUTO assumes of a GPU that it has not started. */
#define GPU_START_SECONDS 0.25     /* during which the CPU goes on */
#define GPU_SECONDS_PER_ENTRY 2e-8 /* the same, for copying the tables */
#define GPU_EXIT_SECONDS 0.11      /* during which nothing does */
#define LINK_BYTES_PER_SECOND 45e9
#define DECODED_PER_BYTE 3 /* of an encoded file, until this much of it has been read: */
#define EXPANSION_SHOWS_FROM (2 * MIB)

/* Matching and inflating on the CPU, summed over threads, between two looks at whether the GPU would pay. */
#define WEIGHING_SECONDS 0.02

/* A reader's first chunks are slow, because its memory is new. So much time is taken not to recur. */
#define WARM_UP_SECONDS 0.01

/* A list of this size takes a noticeable time to build, and holds a core to well under a GB/s. With such a
 * list, a core needs longer for this much text than CUDA does to start and to end. */
#define LARGE_LIST (512 * KIB)
#define TEXT_FOR_A_CORE (400 * MIB)

/* A smaller input that is in no pack stays on the CPU even when the GPU is up: the round trip would take
 * longer. */
#define LEAST_GPU_INPUT (128 * KIB)

#endif
