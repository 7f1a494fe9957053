/* What the parts that call CUDA share. */
#ifndef BENCH_CUDA_GPU_H
#define BENCH_CUDA_GPU_H

#include "bench/bench.h"

#include <cuda_runtime_api.h>

/* Gives the row up unless the call succeeds. */
#define CUDA_DOES(row, call) cuda_did(row, call, #call)
bool cuda_did(struct row *row, cudaError_t error, const char *call);

/* device_text.c. `text` is the job's, on the device. */
void measure_device_text(struct job *job, enum row_id id, const struct list *list, const void *text);

/* ceilings.c */
void measure_ceilings(struct job *job, int device);

#endif
