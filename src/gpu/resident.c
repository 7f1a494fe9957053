/* Text that is already on the device needs no lanes and no copies: the kernels run on the caller's stream,
 * and write into the caller's memory. They count positions in 32 bits, so a longer text is searched in
 * chunks, each with the bytes before and after it that a match may need. */
#include "gpu/resident.h"

#include "engine/longest.h"
#include "gpu/device_list.h"
#include "gpu/devices.h"

#define LARGEST_CHUNK GIB

static manygrep_status current_device(int *device) {
    int count;
    TRY(cuda_begin());
    if (cudaGetDevice(device) == cudaSuccess)
        return MANYGREP_OK;
    TRY(device_count(&count));
    return cuda_status(cudaGetDevice(device), "starting");
}

manygrep_status resident_prepare(const manygrep_list *list, int device) {
    const struct device_list *copy;
    if (device < 0)
        TRY(current_device(&device));
    if (device_list_find(list, device))
        return MANYGREP_OK;
    TRY(device_check(device));
    return device_list_get(list, device, &copy);
}

static manygrep_status find_copy(const manygrep_list *list, const struct device_list **copy) {
    int device;
    TRY(current_device(&device));
    *copy = device_list_find(list, device);
    if (!*copy)
        return REFUSE("GPU %d does not have the list; prepare it first", device);
    return MANYGREP_OK;
}

static manygrep_status enqueue(const manygrep_list *list, const uint8_t *text, uint64_t size,
                               const struct sink *sink, cudaStream_t stream) {
    const struct device_list *copy;
    TRY(find_copy(list, &copy));
    if (sink->count)
        TRY_CUDA(cudaMemsetAsync(sink->count, 0, sizeof *sink->count, stream), "the search");
    for (uint64_t from = 0; from < size; from += LARGEST_CHUNK) {
        uint64_t first = from - SMALLER(from, LOOK_BEHIND);
        uint64_t to = SMALLER(from + LARGEST_CHUNK, size);
        uint64_t end = SMALLER(to + look_ahead(list_longest(list)), size);
        struct chunk part = {.bytes = text + first, .size = (uint32_t)(end - first), .line_ends = LINES_NONE};
        struct device_chunk chunk = {chunk_text(&part), (uint32_t)(from - first), (uint32_t)(to - first),
                                     first};
        TRY_CUDA(launch_matching(&copy->limits, &copy->tables, &chunk, sink, stream), "the search");
    }
    return MANYGREP_OK;
}

manygrep_status resident_find(const manygrep_list *list, const void *text, uint64_t size,
                              manygrep_match *matches, uint64_t capacity, uint64_t *count,
                              struct CUstream_st *stream) {
    struct sink sink = {.outputs = OUTPUT_ALL,
                        .count = (unsigned long long *)count,
                        .capacity = capacity,
                        .matches = matches};
    return enqueue(list, text, size, &sink, stream);
}

manygrep_status resident_tally(const manygrep_list *list, const void *text, uint64_t size, uint64_t *tallies,
                               struct CUstream_st *stream) {
    struct sink sink = {.outputs = OUTPUT_TALLIES, .totals = (unsigned long long *)tallies};
    return enqueue(list, text, size, &sink, stream);
}

static manygrep_status copy_and_wait(void *to, const void *from, size_t size, cudaStream_t stream) {
    TRY_CUDA(cudaMemcpyAsync(to, from, size, cudaMemcpyDefault, stream), "the search");
    return cuda_status(cudaStreamSynchronize(stream), "the search");
}

static void free_on_device(void *memory) {
    if (cudaFree(memory) != cudaSuccess)
        cudaGetLastError();
}

static manygrep_status sort(const manygrep_list *list, struct ordering ordering, cudaStream_t stream) {
    const struct device_list *copy;
    TRY(find_copy(list, &copy));
    TRY_CUDA(ordering_scratch_size(ordering.count, &ordering.scratch_size), "sorting");
    TRY_CUDA(cudaMalloc(&ordering.scratch, ordering.scratch_size), "sorting");
    manygrep_status status = cuda_status(launch_ordering(&copy->limits, &ordering, stream), "sorting");
    if (status == MANYGREP_OK)
        status = cuda_status(cudaStreamSynchronize(stream), "sorting");
    free_on_device(ordering.scratch);
    return status;
}

/* Each choice depends on the one before, so the host makes them. The matches are sorted, and the
 * longest at each start is among them. */
static manygrep_status choose_on_host(manygrep_match *matches, uint64_t *count, cudaStream_t stream) {
    size_t size = *count * sizeof *matches;
    manygrep_match *copy = block_allocate(size);
    if (!copy)
        return FAIL_MEMORY();
    manygrep_status status = copy_and_wait(copy, matches, size, stream);
    const uint64_t kept = status == MANYGREP_OK ? keep_leftmost_longest(copy, *count, 0) : 0;
    if (status == MANYGREP_OK)
        status = copy_and_wait(matches, copy, kept * sizeof *matches, stream);
    *count = kept;
    block_free(copy, size);
    return status;
}

static manygrep_status find_and_sort(const manygrep_list *list, const void *text, uint64_t size,
                                     bool leftmost_longest, manygrep_match *matches, uint64_t capacity,
                                     uint64_t *count, cudaStream_t stream) {
    TRY(resident_prepare(list, -1));
    struct sink sink = {
        .outputs = leftmost_longest ? OUTPUT_LONGEST : OUTPUT_ALL, .capacity = capacity, .matches = matches};
    TRY_CUDA(cudaMalloc((void **)&sink.count, sizeof *sink.count), "the search");
    manygrep_status status = enqueue(list, text, size, &sink, stream);
    if (status == MANYGREP_OK)
        status = copy_and_wait(count, sink.count, sizeof *count, stream);
    free_on_device(sink.count);
    if (status != MANYGREP_OK || *count == 0 || capacity == 0)
        return status;
    struct ordering ordering = {.matches = matches,
                                .count = SMALLER(*count, capacity),
                                .offset_span = size,
                                .longest = list_longest(list)};
    TRY(sort(list, ordering, stream));
    return leftmost_longest && *count <= capacity ? choose_on_host(matches, count, stream) : MANYGREP_OK;
}

manygrep_status resident_find_sorted(const manygrep_list *list, const void *text, uint64_t size,
                                     bool leftmost_longest, manygrep_match *matches, uint64_t capacity,
                                     uint64_t *count, struct CUstream_st *stream) {
    uint64_t found = 0;
    TRY(find_and_sort(list, text, size, leftmost_longest, matches, capacity, &found, stream));
    *count = found;
    return MANYGREP_OK;
}
