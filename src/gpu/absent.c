/* Takes the place of the GPU engine in a build without nvcc. */
#include "gpu/cards.h"
#include "gpu/devices.h"
#include "gpu/engine.h"
#include "gpu/inflater.h"
#include "gpu/resident.h"

static manygrep_status no_gpu(void) {
    return FAIL(MANYGREP_ERROR_NO_GPU,
                "this build has no GPU support; run setup.sh, which can fetch the CUDA compiler, "
                "and install again, or use the CPU engine");
}

manygrep_status device_count(int *count) {
    *count = 0;
    return no_gpu();
}

manygrep_status device_describe(int device, struct device_description *description) {
    (void)device, (void)description;
    return no_gpu();
}

manygrep_status device_check(int device) {
    (void)device;
    return no_gpu();
}

bool device_is_present(void) {
    return driver_has_card();
}

void device_warm_up(int device) {
    (void)device;
}

manygrep_status gpu_engine_create(const manygrep_list *list, int device, const struct engine_sizes *sizes,
                                  struct engine **engine) {
    (void)list, (void)device, (void)sizes;
    *engine = NULL;
    return no_gpu();
}

const char *gpu_engine_name(const struct engine *engine) {
    (void)engine;
    return "";
}

bool gpu_memory_is_pinned(const struct engine *engine, const void *bytes, size_t size) {
    (void)engine, (void)bytes, (void)size;
    return false;
}

manygrep_status gpu_inflater_create(const int *devices, unsigned count, size_t limit,
                                    struct inflater **inflater) {
    (void)devices, (void)count, (void)limit;
    *inflater = NULL;
    return no_gpu();
}

manygrep_status resident_prepare(const manygrep_list *list, int device) {
    (void)list, (void)device;
    return no_gpu();
}

manygrep_status resident_find(const manygrep_list *list, const void *text, uint64_t size,
                              manygrep_match *matches, uint64_t capacity, uint64_t *count,
                              struct CUstream_st *stream) {
    (void)list, (void)text, (void)size, (void)matches, (void)capacity, (void)count, (void)stream;
    return no_gpu();
}

manygrep_status resident_tally(const manygrep_list *list, const void *text, uint64_t size, uint64_t *tallies,
                               struct CUstream_st *stream) {
    (void)list, (void)text, (void)size, (void)tallies, (void)stream;
    return no_gpu();
}

manygrep_status resident_find_sorted(const manygrep_list *list, const void *text, uint64_t size,
                                     bool leftmost_longest, manygrep_match *matches, uint64_t capacity,
                                     uint64_t *count, struct CUstream_st *stream) {
    (void)list, (void)text, (void)size, (void)leftmost_longest, (void)matches, (void)capacity, (void)count,
        (void)stream;
    return no_gpu();
}
