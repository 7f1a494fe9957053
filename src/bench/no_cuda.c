/* Takes the place of cuda/ in a build without nvcc. */
#include "bench/bench.h"

void measure_gpu(struct job *job) {
    const char *why = "built without CUDA; install its toolkit and run make again";
    give_up_rows(job, GPU_DEVICE, DEVICE_X, STATE_CANNOT, why);
    give_up_rows(job, LINK, DEVICE_MEMORY, STATE_CANNOT, why);
}
