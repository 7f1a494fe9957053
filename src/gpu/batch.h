/* The insides of the GPU's inflater: inflater.c makes its batches, and batch.c takes them through the
 * kernels. Each batch has a stream to itself, so that the kernels of several fill the card together. */
#ifndef GPU_BATCH_H
#define GPU_BATCH_H

#include "gpu/cuda.h"
#include "inflate/inflate.h"

#include <semaphore.h>

#define INFLATING "inflating" /* for messages */

/* The first and the last bytes of a batch's text, which a reader needs to join it to its neighbours. */
#define EDGE_SIZE (4 * KIB)

/* A batch's host memory, in this order. It is pinned only as far as it is used. */
struct batch_host {
    struct run *runs;
    struct member_end *member_ends;
    uint16_t *tail;
    uint8_t *window;
    uint8_t *edges;
    struct verdict *verdict;
    uint8_t *encoded;
    size_t size;
};

struct gpu_batch {
    struct batch base;
    struct batch_host host;
    sem_t *turns; /* at decoding on its device */

    /* From gpu_batch_equip on. */
    size_t pinned_size;
    uint8_t *device_memory;
    cudaStream_t stream;
    cudaEvent_t done;
    struct inflation inflation;
    uint32_t member_end_room;
};

/* Gets what the encoded bytes need and is slow to get, unless the batch has it. The device is current. */
manygrep_status gpu_batch_equip(struct gpu_batch *batch);

/* The calls of struct inflater. */
void gpu_batch_rehearse(struct batch *base);
manygrep_status gpu_batch_decode(struct batch *base);
manygrep_status gpu_batch_resolve(struct batch *base, const uint8_t window[WINDOW_SIZE], size_t known);
manygrep_status gpu_batch_copy(const struct batch *base, size_t from, size_t size, uint8_t *bytes);

#endif
