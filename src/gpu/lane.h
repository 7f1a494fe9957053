/* The insides of the GPU engine, which engine.c makes and lane.c runs requests on. A lane carries one
 * request at a time, and has a stream and a slice of each arena to itself. So one lane's kernels run while
 * the next one's text is being copied. */
#ifndef GPU_LANE_H
#define GPU_LANE_H

#include "engine/engine.h"
#include "gpu/arena.h"
#include "gpu/device_list.h"
#include "gpu/devices.h"

#include <stdatomic.h>

/* The counts of a request, which kernels write straight into host memory. */
struct outcome {
    struct line_summary lines;
    unsigned long long result_count;
    unsigned long long kept_count;
    uint32_t lacks_text; /* the host needs text that is only on the device */
};

/* A lane's device memory besides its text and its hits. */
struct workspace {
    struct line_summary summaries[MOST_SUMMARIES];
    unsigned long long result_count;
};

/* Only the first is made with the engine, and the others when a request needs them. */
enum purpose {
    FOR_TEXT,    /* host: the outcome, the text; device: see `device_part` */
    FOR_LINES,   /* host: a spare line, the lines */
    FOR_MATCHES, /* host: the matches in order; device: scratch for sorting, the matches */
    FOR_TALLIES, /* host: the tallies; device: the counters */
    PURPOSE_COUNT
};

/* Where the text starts in a lane's host memory, and how both texts are aligned. */
#define TEXT_ALIGNMENT (4 * KIB)

struct gpu_lane {
    struct lane base;
    unsigned index;
    cudaStream_t stream;
    cudaEvent_t copied;
    unsigned outputs;
    struct chunk asked;        /* of the request in flight */
    struct device_chunk chunk; /* the same with its text on the device, and cut down until the results fit */
};

struct gpu_engine {
    struct engine base;
    const struct device_list *list;
    struct device_description description;
    size_t room; /* results that a lane holds: the capacity, or one position's if that is more */
    uint32_t counter_count;
    atomic_bool broken;

    /* All text goes through one stream. Copies that take turns with kernels leave gaps on the link. */
    cudaStream_t copies;

    pthread_mutex_t lock; /* for making arenas */
    struct arena arenas[PURPOSE_COUNT];
    size_t scratch_size;

    struct gpu_lane lanes[];
};

/* Makes the arenas that these outputs need. The device is current. */
manygrep_status gpu_engine_provide(struct gpu_engine *engine, unsigned outputs);

manygrep_status gpu_lane_submit(struct lane *base, const struct chunk *chunk, unsigned outputs);
manygrep_status gpu_lane_wait(struct lane *base, struct answer *answer);
void gpu_lane_cancel(struct lane *base);

#endif
