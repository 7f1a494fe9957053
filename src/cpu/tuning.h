/* The CPU engine's tuned constants, each with what it trades. They change its speed, and never its
 * matches. */
#ifndef CPU_TUNING_H
#define CPU_TUNING_H

#include "base/portable.h"

/* Up to this size a filter is probed at once. For a larger one it pays to store the hashes and prefetch. */
#define NEAR_FILTER_BYTES (512 * KIB)

enum {
    /* Positions in a block. More spread the cost of each stage; fewer stay in the first-level cache. */
    BLOCK_SIZE = 8192,

    /* Bytes that can be read past a block. Entries up to about this length are looked up together; the bytes
     * are folded twice, and cleared after a short text. */
    BLOCK_OVERRUN = 128,

    /* Probes of a large filter under way at once. More hide a longer wait, until they evict each other. */
    PROBES_AHEAD = 64,

    /* Candidates whose memory is fetched together, with the same trade. */
    CANDIDATES_AT_ONCE = 256,

    /* When only lines are wanted and matches are denser than this, it pays to test candidates one by one and
     * leave each line at its first match. */
    BYTES_PER_MATCH_TO_CLIMB_SINGLY = 16,

    /* The byte-shuffle filter takes another test while more than one in this many vectors gives a false
     * candidate, which is about where they cost as much as the test. */
    VECTORS_PER_FALSE_CANDIDATE = 8,
    /* With no test left, it yields to the Bloom filter at one false candidate for this many of its probes. */
    PROBES_PER_FALSE_CANDIDATE = 48,
    FIRST_TEDDY_DEPTH = 3,

    /* Tests of pairs are about this many times as quick as a Bloom filter that is probed in vectors. */
    PAIRS_SPEEDUP = 8,

    /* A lone probe of a near filter costs about as much as VECTOR_SIZE / this many in a vector. */
    LONE_PROBE_DIVISOR = 16,

    /* The bands' alphabets are worth finding once a lane has filtered so many bytes for each entry. Fewer
     * make a short search wait for them. */
    BYTES_PER_ENTRY_FOR_ALPHABET = 16,

    /* Walks of the automaton at once. More overlap more cache misses, but run out of registers. */
    WALKS = 8,

    /* Findings fetched ahead of the one being written: enough to hide a miss of the second-level cache. */
    FINDINGS_AHEAD = 16,

    /* Leaving each line at its first match takes one walk, whose steps cost about this many times as much. */
    LONE_STEP_COST = 4,

    /* Blocks after which a method that has lost is tried again. Fewer follow a changing text sooner. */
    RETRY_BLOCKS = 32
};

#endif
