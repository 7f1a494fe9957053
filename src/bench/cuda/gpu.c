/* Starting the GPU, and putting the text and the list where each of its rows wants them. */
#include "bench/cuda/gpu.h"

#include <stdio.h>
#include <string.h>

bool cuda_did(struct row *row, cudaError_t error, const char *call) {
    if (error == cudaSuccess)
        return true;
    cudaGetLastError(); /* or the library's next launch would return it */
    return give_up(row, error == cudaErrorMemoryAllocation ? STATE_CANNOT : STATE_FAILED, "%.*s: %s",
                   (int)strcspn(call, "("), call, cudaGetErrorString(error));
}

static bool any_wanted(const struct job *job, enum row_id first, enum row_id last) {
    for (enum row_id id = first; id <= last; id++)
        if (is_wanted(job, id))
            return true;
    return false;
}

/* The first usable one, as a scanner chooses. */
static bool start_device(struct job *job, int *device, struct row *outcome) {
    int count;
    if (manygrep_device_count(&count) != MANYGREP_OK)
        return give_up(outcome, STATE_CANNOT, "%s", manygrep_last_error());
    manygrep_device_description description = {.struct_size = sizeof description};
    for (*device = 0; *device < count; ++*device) {
        if (manygrep_device_describe(*device, &description) != MANYGREP_OK)
            return library_failed(outcome);
        if (!*description.problem) {
            snprintf(job->gpu, sizeof job->gpu, "%s", description.name);
            return CUDA_DOES(outcome, cudaSetDevice(*device));
        }
    }
    return give_up(outcome, STATE_CANNOT, "%s", description.problem);
}

/* For a GPU, the build includes the copy of the tables. */
static bool upload_list(struct list *list, struct row *outcome) {
    const double start = seconds_now();
    if (manygrep_device_prepare(list->handle, -1) != MANYGREP_OK)
        return library_failed(outcome);
    list->build_seconds += seconds_now() - start;
    return true;
}

static void measure_variant(struct job *job, enum row_id id, const void *text) {
    struct list list;
    build_list(job, row_kinds[id].more_flags, &list);
    if (upload_list(&list, &job->rows[id]))
        measure_device_text(job, id, &list, text);
    manygrep_list_free(list.handle);
}

static void measure_on_device(struct job *job, const struct list *list) {
    if (!is_wanted(job, GPU_DEVICE) && !any_wanted(job, DEVICE_I, DEVICE_X))
        return;
    struct row outcome = {0};
    void *text = NULL;
    if (!CUDA_DOES(&outcome, cudaMalloc(&text, job->size)) ||
        !CUDA_DOES(&outcome, cudaMemcpy(text, job->text, job->size, cudaMemcpyHostToDevice))) {
        give_up_rows(job, GPU_DEVICE, GPU_DEVICE, outcome.state, outcome.note);
        give_up_rows(job, DEVICE_I, DEVICE_X, outcome.state, outcome.note);
    }
    if (is_wanted(job, GPU_DEVICE))
        measure_device_text(job, GPU_DEVICE, list, text);
    for (enum row_id id = DEVICE_I; id <= DEVICE_X; id++)
        if (is_wanted(job, id))
            measure_variant(job, id, text);
    cudaFree(text);
}

static void measure_pinned(struct job *job, const struct list *list) {
    if (is_wanted(job, GPU_PINNED) &&
        CUDA_DOES(&job->rows[GPU_PINNED], cudaHostRegister(job->text, job->size, cudaHostRegisterPortable))) {
        measure_scanner(job, GPU_PINNED, MANYGREP_ENGINE_GPU, list);
        cudaHostUnregister(job->text);
    }
}

void measure_gpu(struct job *job) {
    if (!any_wanted(job, GPU_DEVICE, DEVICE_X) && !any_wanted(job, LINK, DEVICE_MEMORY))
        return;
    show_progress(job, "starting the GPU");
    struct row outcome = {0};
    struct list list = job->list;
    int device = 0;
    if (!start_device(job, &device, &outcome) || !upload_list(&list, &outcome)) {
        give_up_rows(job, GPU_DEVICE, DEVICE_X, outcome.state, outcome.note);
        give_up_rows(job, LINK, DEVICE_MEMORY, outcome.state, outcome.note);
        return;
    }
    measure_on_device(job, &list);
    measure_scanner(job, GPU_MEMORY, MANYGREP_ENGINE_GPU, &list);
    measure_pinned(job, &list);
    measure_scanner(job, GPU_FILE, MANYGREP_ENGINE_GPU, &list);
    measure_ceilings(job, device);
}
