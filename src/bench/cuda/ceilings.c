/* What the machine can do with no search: the link from pinned memory, the reader alone, device memory. */
#include "bench/cuda/gpu.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Larger hides the cost of a call better; smaller is pinned sooner. */
#define LINK_COPY (128 * MIB)
#define LARGEST_READ (4 * MIB)

enum {
    LANES_PER_THREAD = 2 /* one is read into while the other is copied */
};

/* Pinned memory, and as much on the device. */
struct buffers {
    uint8_t *host;
    uint8_t *device;
    size_t size;
    bool pinned;
};

static bool open_buffers(struct buffers *buffers, size_t size, struct row *row) {
    *buffers = (struct buffers){.host = allocate_pages(size), .size = size};
    memset(buffers->host, 1, size);
    buffers->pinned = CUDA_DOES(row, cudaHostRegister(buffers->host, size, cudaHostRegisterPortable));
    return buffers->pinned && CUDA_DOES(row, cudaMalloc((void **)&buffers->device, size));
}

static void close_buffers(const struct buffers *buffers) {
    cudaFree(buffers->device);
    if (buffers->pinned)
        cudaHostUnregister(buffers->host);
    free_pages(buffers->host, buffers->size);
}

static bool time_copy(void *to, const void *from, size_t size, enum cudaMemcpyKind kind, struct row *row,
                      double *seconds) {
    const double start = seconds_now();
    const bool done = CUDA_DOES(row, cudaMemcpyAsync(to, from, size, kind, NULL)) &&
                      CUDA_DOES(row, cudaStreamSynchronize(NULL));
    *seconds = seconds_now() - start;
    return done;
}

static bool cross_link(void *context, struct row *row, struct pass *pass) {
    const struct buffers *buffers = context;
    return time_copy(buffers->device, buffers->host, pass->size, cudaMemcpyHostToDevice, row, &pass->seconds);
}

static void measure_link(struct job *job) {
    struct buffers buffers;
    if (open_buffers(&buffers, SMALLER(LINK_COPY, job->size), &job->rows[LINK]))
        measure(job, LINK, buffers.size, cross_link, &buffers);
    close_buffers(&buffers);
}

/* Copies one half to the other, so that the bytes read and written add up to the size. */
static bool copy_on_device(void *memory, struct row *row, struct pass *pass) {
    const size_t half = pass->size / 2;
    return time_copy((uint8_t *)memory + half, memory, half, cudaMemcpyDeviceToDevice, row, &pass->seconds);
}

static void measure_device_memory(struct job *job) {
    void *memory = NULL;
    if (CUDA_DOES(&job->rows[DEVICE_MEMORY], cudaMalloc(&memory, 2 * job->size)))
        measure(job, DEVICE_MEMORY, 2 * job->size, copy_on_device, memory);
    cudaFree(memory);
}

struct reader {
    const struct job *job;
    int device;
    struct team *team;
    struct buffers buffers;
    cudaStream_t *streams; /* one for each lane */
    size_t read_size;
    size_t size;
    atomic_size_t next;
    atomic_int error;
};

static cudaError_t read_and_copy(struct reader *reader, size_t lane, size_t at) {
    const size_t size = SMALLER(reader->read_size, reader->size - at);
    const size_t place = lane * reader->read_size;
    const cudaError_t error = cudaStreamSynchronize(reader->streams[lane]);
    if (error != cudaSuccess)
        return error;
    if (!read_at(reader->job->descriptor, reader->buffers.host + place, size, at))
        die("%s: %s", reader->job->options.text_path, strerror(errno));
    return cudaMemcpyAsync(reader->buffers.device + place, reader->buffers.host + place, size,
                           cudaMemcpyHostToDevice, reader->streams[lane]);
}

static void feed_lanes(void *context, unsigned thread) {
    struct reader *reader = context;
    const size_t first_lane = (size_t)thread * LANES_PER_THREAD;
    cudaError_t error = cudaSetDevice(reader->device);
    for (size_t turn = 0, at;
         error == cudaSuccess && (at = atomic_fetch_add(&reader->next, reader->read_size)) < reader->size;
         turn++)
        error = read_and_copy(reader, first_lane + turn % LANES_PER_THREAD, at);
    for (size_t i = 0; error == cudaSuccess && i < LANES_PER_THREAD; i++)
        error = cudaStreamSynchronize(reader->streams[first_lane + i]);
    if (error != cudaSuccess)
        reader->error = (int)error;
}

static bool read_file(void *context, struct row *row, struct pass *pass) {
    struct reader *reader = context;
    reader->size = pass->size;
    reader->next = 0;
    const double start = seconds_now();
    team_run(reader->team);
    pass->seconds = seconds_now() - start;
    return cuda_did(row, (cudaError_t)reader->error, "copying");
}

static void keep_best_read_size(struct job *job, struct reader *reader) {
    struct row *row = &job->rows[READER];
    struct row best = *row;
    for (reader->read_size = MIB; reader->read_size <= LARGEST_READ; reader->read_size *= 2) {
        if (!measure(job, READER, job->file_size, read_file, reader))
            return;
        snprintf(row->note, sizeof row->note, "reads of %zu MiB", reader->read_size / MIB);
        if (row->rate > best.rate)
            best = *row;
    }
    *row = best;
}

static void measure_reader(struct job *job, int device) {
    struct row *row = &job->rows[READER];
    const size_t lanes = (size_t)job->options.threads * LANES_PER_THREAD;
    struct reader reader = {.job = job, .device = device, .streams = allocate(lanes, sizeof(cudaStream_t))};
    size_t made = 0;
    if (open_buffers(&reader.buffers, lanes * LARGEST_READ, row))
        while (made < lanes &&
               CUDA_DOES(row, cudaStreamCreateWithFlags(&reader.streams[made], cudaStreamNonBlocking)))
            made++;
    if (made == lanes) {
        reader.team = team_start(job->options.threads, feed_lanes, &reader);
        keep_best_read_size(job, &reader);
        team_stop(reader.team);
    }
    for (size_t i = 0; i < made; i++)
        cudaStreamDestroy(reader.streams[i]);
    close_buffers(&reader.buffers);
    free(reader.streams);
}

void measure_ceilings(struct job *job, int device) {
    if (is_wanted(job, READER))
        measure_reader(job, device);
    if (is_wanted(job, LINK))
        measure_link(job);
    if (is_wanted(job, DEVICE_MEMORY))
        measure_device_memory(job);
}
