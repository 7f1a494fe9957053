/* GPUs through the public API: describing them, and searching text that they can already reach. */
#include "support/api_trial.h"

/* One object serves every build. The stand-in's declarations fit the real runtime too, and weak ones link
 * in a build that has neither, where no case of this file is run. */
#include "../support/standin/include/cuda_runtime_api.h"
#pragma weak cudaMalloc
#pragma weak cudaFree
#pragma weak cudaMemcpy
#pragma weak cudaMemsetAsync
#pragma weak cudaGetDevice
#pragma weak cudaSetDevice
#pragma weak cudaHostRegister
#pragma weak cudaHostUnregister
#pragma weak cudaHostGetDevicePointer
#pragma weak cudaStreamCreateWithFlags
#pragma weak cudaStreamSynchronize
#pragma weak cudaStreamDestroy

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* Only the real runtime has these. */
__attribute__((weak)) cudaError_t cudaStreamBeginCapture(cudaStream_t stream, int mode);
__attribute__((weak)) cudaError_t cudaStreamEndCapture(cudaStream_t stream, void **graph);
__attribute__((weak)) cudaError_t cudaGraphInstantiate(void **instance, void *graph,
                                                       unsigned long long flags);
__attribute__((weak)) cudaError_t cudaGraphLaunch(void *instance, cudaStream_t stream);
__attribute__((weak)) cudaError_t cudaGraphExecDestroy(void *instance);
__attribute__((weak)) cudaError_t cudaGraphDestroy(void *graph);

enum {
    CAPTURE_GLOBALLY = 0 /* the strictest mode: any allocation or synchronisation is then an error */
};

#define CHECK_CUDA(call) CHECK_EQUAL(call, cudaSuccess)

static void *to_device(const void *bytes, size_t size) {
    void *copy;
    CHECK_CUDA(cudaMalloc(&copy, LARGER(size, 1)));
    CHECK_CUDA(cudaMemcpy(copy, bytes, size, cudaMemcpyHostToDevice));
    CHECK_CUDA(cudaStreamSynchronize(NULL));
    return copy;
}

/* Frees the device's copy. */
static void from_device(void *bytes, void *copy, size_t size) {
    CHECK_CUDA(cudaMemcpy(bytes, copy, size, cudaMemcpyDeviceToHost));
    CHECK_CUDA(cudaFree(copy));
}

static int compare_matches(const void *left, const void *right) {
    const manygrep_match *a = left, *b = right;
    if (a->offset != b->offset)
        return a->offset < b->offset ? -1 : 1;
    return (a->length > b->length) - (a->length < b->length);
}

/* The stored matches are different ones among the expected, and the slots on both sides stay as they were.
 * The array starts 8 bytes into its allocation, which is all the alignment that its type promises. */
static void check_find(const struct riddle *riddle, const void *text, size_t capacity, cudaStream_t stream) {
    const struct expected *expected = &riddle->expected;
    const size_t words = 2 * capacity + 3;
    uint64_t *room = malloc(words * sizeof *room);
    CHECK(room);
    memset(room, 0xff, words * sizeof *room);
    uint64_t count = 77;
    uint64_t *room_there = to_device(room, words * sizeof *room);
    uint64_t *count_there = to_device(&count, sizeof count);
    CHECK_OK(manygrep_device_find(riddle->list, text, riddle->text.size,
                                  capacity ? (manygrep_match *)(room_there + 1) : NULL, capacity, count_there,
                                  stream));
    CHECK_CUDA(cudaStreamSynchronize(stream));
    from_device(room, room_there, words * sizeof *room);
    from_device(&count, count_there, sizeof count);

    CHECK_EQUAL(count, expected->all_count);
    const size_t stored = SMALLER(count, capacity);
    CHECK(room[0] == UINT64_MAX && room[2 * stored + 1] == UINT64_MAX);
    manygrep_match *matches = (manygrep_match *)(room + 1);
    qsort(matches, stored, sizeof *matches, compare_matches);
    for (size_t i = 0, next = 0; i < stored; i++, next++) {
        while (next < count && memcmp(&expected->all[next], &matches[i], sizeof *matches) != 0)
            next++;
        CHECK_THAT(next < count, "stored match %zu is no occurrence, or comes twice", i);
    }
    free(room);
}

static void check_tally(const struct riddle *riddle, const void *text, cudaStream_t stream) {
    const size_t size = riddle->sample.count * sizeof(uint64_t);
    uint64_t *tallies = calloc(1, size);
    uint64_t *tallies_there = to_device(tallies, size);
    for (int time = 0; time < 2; time++)
        CHECK_OK(manygrep_device_tally(riddle->list, text, riddle->text.size, tallies_there, stream));
    CHECK_CUDA(cudaStreamSynchronize(stream));
    from_device(tallies, tallies_there, size);
    check_tallies(tallies, riddle, 2);
    free(tallies);
}

/* Starts with too little room, and takes the count as the next capacity. */
static void check_sorted(const struct riddle *riddle, const void *text, manygrep_kind kind,
                         cudaStream_t stream) {
    const size_t size = riddle->expected.all_count * sizeof(manygrep_match) + 8;
    uint8_t *room = calloc(1, size);
    uint8_t *room_there = to_device(room, size);
    manygrep_match *matches = (manygrep_match *)(room_there + 8);
    uint64_t capacity = riddle->expected.longest_count / 2, count;
    CHECK_OK(manygrep_device_find_sorted(riddle->list, text, riddle->text.size, kind, matches, capacity,
                                         &count, stream));
    CHECK(riddle->expected.all_count == 0 || (count > capacity && count <= riddle->expected.all_count));
    capacity = count;
    CHECK_OK(manygrep_device_find_sorted(riddle->list, text, riddle->text.size, kind, matches, capacity,
                                         &count, stream));
    from_device(room, room_there, size);
    check_kind_of_matches((const manygrep_match *)(room + 8), count, &riddle->expected, kind);
    free(room);
}

GPU_TEST(text_at_any_alignment_gives_matches_counts_and_tallies) {
    cudaStream_t stream;
    CHECK_CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    for (unsigned round = 0; round < LARGER(check_rounds(34), 17); round++) {
        struct riddle riddle;
        riddle_make(&riddle, round, round == 0 ? 0 : random_below(round % 6 == 5 ? 60 * KIB : 900));
        /* Letters on both sides would change the answer for words and lines, if they were looked at. */
        const size_t skew = round % 17, size = riddle.text.size;
        uint8_t *framed = malloc(skew + size + 1);
        CHECK(framed);
        memset(framed, 'a', skew + size + 1);
        if (size > 0)
            memcpy(framed + skew, riddle.text.bytes, size);
        uint8_t *there = to_device(framed, skew + size + 1);
        CHECK_OK(manygrep_device_prepare(riddle.list, -1));
        check_find(&riddle, there + skew, riddle.expected.all_count + 1, stream);
        check_find(&riddle, there + skew, riddle.expected.all_count / 3, stream);
        check_find(&riddle, there + skew, 0, stream);
        check_tally(&riddle, there + skew, stream);
        check_sorted(&riddle, there + skew, MANYGREP_ALL, stream);
        check_sorted(&riddle, there + skew, MANYGREP_LEFTMOST_LONGEST, stream);
        CHECK_CUDA(cudaFree(there));
        free(framed);
        riddle_free(&riddle);
    }
    CHECK_CUDA(cudaStreamDestroy(stream));
}

static void need_real_gpu(void) {
    if (!cudaGraphLaunch)
        SKIP("needs a real GPU");
}

GPU_TEST(a_graph_captures_the_search_and_repeats_it_on_new_text) {
    need_real_gpu();
    manygrep_list *list = LIST_OF(0, "a", "a longer entry");
    CHECK_OK(manygrep_device_prepare(list, -1));
    struct results {
        uint64_t count, tallies[2];
        manygrep_match matches[4];
    } results = {0};
    const char *texts[] = {"a longer entry.", ".............a."};
    const size_t size = strlen(texts[0]);
    char *text = to_device(texts[0], size);
    struct results *there = to_device(&results, sizeof results);

    cudaStream_t stream;
    void *graph, *instance;
    CHECK_CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    CHECK_CUDA(cudaStreamBeginCapture(stream, CAPTURE_GLOBALLY));
    CHECK_OK(manygrep_device_find(list, text, size, there->matches, 4, &there->count, stream));
    CHECK_OK(manygrep_device_tally(list, text, size, there->tallies, stream));
    CHECK_CUDA(cudaStreamEndCapture(stream, &graph));
    CHECK_CUDA(cudaGraphInstantiate(&instance, graph, 0));

    const struct results expected[] = {{2, {1, 1}, {{0, 1, 0}, {0, 14, 1}}}, {1, {2, 1}, {{13, 1, 0}}}};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        CHECK_CUDA(cudaMemcpy(text, texts[i], size, cudaMemcpyHostToDevice));
        CHECK_CUDA(cudaStreamSynchronize(NULL));
        CHECK_CUDA(cudaGraphLaunch(instance, stream));
        CHECK_CUDA(cudaStreamSynchronize(stream));
        CHECK_CUDA(cudaMemcpy(&results, there, sizeof results, cudaMemcpyDeviceToHost));
        CHECK_EQUAL(results.count, expected[i].count);
        qsort(results.matches, results.count, sizeof *results.matches, compare_matches);
        check_matches(results.matches, results.count, expected[i].matches, expected[i].count);
        CHECK_BYTES(results.tallies, sizeof results.tallies, expected[i].tallies, sizeof results.tallies);
    }
    CHECK_CUDA(cudaGraphExecDestroy(instance));
    CHECK_CUDA(cudaGraphDestroy(graph));
    CHECK_CUDA(cudaStreamDestroy(stream));
    CHECK_CUDA(cudaFree(there));
    CHECK_CUDA(cudaFree(text));
    manygrep_list_free(list);
}

GPU_TEST(offsets_and_counts_pass_32_bits) {
    need_real_gpu();
    const size_t size = 4 * GIB + 100;
    const manygrep_match planted[] = {{0, 6, 0}, {GIB - 1, 6, 0}, {4 * GIB - 3, 6, 0}, {size - 6, 6, 0}};
    char *text;
    CHECK_CUDA(cudaMalloc((void **)&text, size));
    CHECK_CUDA(cudaMemsetAsync(text, '.', size, NULL));
    for (size_t i = 0; i < COUNT_OF(planted); i++)
        CHECK_CUDA(cudaMemcpy(text + planted[i].offset, "needle", 6, cudaMemcpyHostToDevice));

    manygrep_list *list = LIST_OF(0, "needle");
    manygrep_match found[COUNT_OF(planted)] = {0};
    manygrep_match *found_there = to_device(found, sizeof found);
    uint64_t count;
    CHECK_OK(manygrep_device_find_sorted(list, text, size, MANYGREP_ALL, found_there, COUNT_OF(found), &count,
                                         NULL));
    from_device(found, found_there, sizeof found);
    check_matches(found, count, planted, COUNT_OF(planted));
    manygrep_list_free(list);

    list = LIST_OF(0, ".");
    CHECK_OK(manygrep_device_find_sorted(list, text, size, MANYGREP_ALL, NULL, 0, &count, NULL));
    CHECK_EQUAL(count, size - 6 * COUNT_OF(planted));
    CHECK_CUDA(cudaFree(text));
    manygrep_list_free(list);
}

/* Pinned pages between two that neither the host nor a GPU may touch. */
struct fenced {
    uint8_t *bytes, *on_device;
    size_t size;
};

static struct fenced fenced_create(size_t least_size) {
    const size_t page = (size_t)getpagesize();
    struct fenced fenced = {.size = round_up(least_size, page)};
    uint8_t *mapping = mmap(NULL, fenced.size + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(mapping != MAP_FAILED);
    fenced.bytes = mapping + page;
    CHECK(mprotect(fenced.bytes, fenced.size, PROT_READ | PROT_WRITE) == 0);
    CHECK_CUDA(cudaHostRegister(fenced.bytes, fenced.size, cudaHostRegisterMapped));
    CHECK_CUDA(cudaHostGetDevicePointer((void **)&fenced.on_device, fenced.bytes, 0));
    return fenced;
}

static void fenced_free(struct fenced fenced) {
    const size_t page = (size_t)getpagesize();
    CHECK_CUDA(cudaHostUnregister(fenced.bytes));
    CHECK(munmap(fenced.bytes - page, fenced.size + 2 * page) == 0);
}

GPU_TEST(nothing_outside_the_text_is_read) {
    const struct fenced fenced = fenced_create(64 * KIB);
    for (unsigned round = 0; round < check_rounds(28); round++) {
        struct riddle riddle;
        riddle_make(&riddle, round, random_between(1, round % 3 ? 3000 : 20));
        CHECK(riddle.text.size <= fenced.size);
        CHECK_OK(manygrep_device_prepare(riddle.list, -1));
        const size_t places[] = {0, fenced.size - riddle.text.size};
        for (size_t i = 0; i < COUNT_OF(places); i++) {
            memcpy(fenced.bytes + places[i], riddle.text.bytes, riddle.text.size);
            check_find(&riddle, fenced.on_device + places[i], riddle.expected.all_count, NULL);
        }
        riddle_free(&riddle);
    }
    fenced_free(fenced);
}

GPU_TEST(a_scanner_searches_pinned_memory_to_its_edges) {
    struct riddle riddle;
    riddle_make(&riddle, 1, 200 * KIB);
    const struct fenced fenced = fenced_create(riddle.text.size);
    manygrep_scanner *scanner = scanner_for(riddle.list, 30 * KIB);
    uint8_t *places[] = {fenced.bytes, fenced.bytes + fenced.size - riddle.text.size};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        memcpy(places[i], riddle.text.bytes, riddle.text.size);
        struct kept kept = {.thread = pthread_self()};
        CHECK_OK(manygrep_scan(scanner, places[i], riddle.text.size, MANYGREP_ALL, keep_matches, &kept));
        check_kept(&kept, &riddle.expected, MANYGREP_ALL);
    }
    manygrep_scanner_free(scanner);
    fenced_free(fenced);
    riddle_free(&riddle);
}

GPU_TEST(a_text_that_is_pinned_in_pieces_is_searched_whole) {
    struct riddle riddle;
    riddle_make(&riddle, 1, 200 * KIB);
    const size_t piece = 64 * KIB;
    const size_t size = round_up(riddle.text.size, piece);
    uint8_t *text = aligned_alloc(piece, size);
    CHECK(text && size > piece);
    memcpy(text, riddle.text.bytes, riddle.text.size);
    for (size_t at = 0; at < size; at += piece)
        CHECK_CUDA(cudaHostRegister(text + at, piece, cudaHostRegisterDefault));
    manygrep_scanner *scanner = scanner_for(riddle.list, 30 * KIB);
    struct kept kept = {.thread = pthread_self()};
    CHECK_OK(manygrep_scan(scanner, text, riddle.text.size, MANYGREP_ALL, keep_matches, &kept));
    check_kept(&kept, &riddle.expected, MANYGREP_ALL);
    manygrep_scanner_free(scanner);
    for (size_t at = 0; at < size; at += piece)
        CHECK_CUDA(cudaHostUnregister(text + at));
    free(text);
    riddle_free(&riddle);
}

GPU_TEST(a_list_that_is_not_prepared_is_refused) {
    manygrep_list *list = LIST_OF(0, "a");
    uint64_t count = 0;
    uint64_t *there = to_device(&count, sizeof count);
    CHECK_STATUS(manygrep_device_find(list, NULL, 0, NULL, 0, there, NULL), MANYGREP_ERROR_ARGUMENT);
    CHECK_CONTAINS(manygrep_last_error(), "prepare");
    CHECK_STATUS(manygrep_device_tally(list, NULL, 0, there, NULL), MANYGREP_ERROR_ARGUMENT);
    CHECK_CUDA(cudaFree(there));
    manygrep_list_free(list);
}

GPU_TEST(devices_are_counted_and_described) {
    int count;
    CHECK_OK(manygrep_device_count(&count));
    manygrep_device_description description = {.struct_size = sizeof description};
    CHECK_OK(manygrep_device_describe(0, &description));
    CHECK(description.name[0] && description.memory > GIB && description.compute_major >= 7);
    CHECK(!description.problem[0]);
    CHECK_STATUS(manygrep_device_describe(count, &description), MANYGREP_ERROR_NO_GPU);
}

/* The stand-in reads its settings once, so each of the remaining cases needs a process of its own. */

STANDIN_TEST(an_old_card_is_described_with_its_problem) {
    setenv("MANYGREP_STANDIN_CAPABILITY", "61", 1);
    manygrep_device_description description = {.struct_size = sizeof description};
    CHECK_OK(manygrep_device_describe(0, &description));
    CHECK(description.compute_major == 6 && description.compute_minor == 1);
    CHECK_CONTAINS(description.problem, "too old");
}

STANDIN_TEST(without_a_driver_the_gpu_is_refused_with_the_cause) {
    setenv("MANYGREP_STANDIN_DRIVER", "0", 1);
    manygrep_list *list = LIST_OF(0, "a");
    const manygrep_scanner_options options = {.struct_size = sizeof options, .engine = MANYGREP_ENGINE_GPU};
    manygrep_scanner *scanner;
    CHECK_STATUS(manygrep_scanner_create(list, &options, &scanner), MANYGREP_ERROR_NO_GPU);
    CHECK_CONTAINS(manygrep_last_error(), "driver");
    CHECK_STATUS(manygrep_device_prepare(list, -1), MANYGREP_ERROR_NO_GPU);
    CHECK_CONTAINS(manygrep_last_error(), "driver");
    manygrep_list_free(list);
}

STANDIN_TEST(a_search_whose_sorting_fails_counts_no_match) {
    setenv("MANYGREP_STANDIN_FAIL", "SortPairs:1", 1);
    manygrep_list *list = LIST_OF(0, "a");
    manygrep_match room[3] = {0};
    manygrep_match *matches = to_device(room, sizeof room);
    char *text = to_device("aaa", 3);
    uint64_t count = 1;
    CHECK(manygrep_device_find_sorted(list, text, 3, MANYGREP_ALL, matches, 3, &count, NULL) != MANYGREP_OK);
    CHECK_CONTAINS(manygrep_last_error(), "sorting");
    CHECK_EQUAL(count, 0);
    CHECK_CUDA(cudaFree(matches));
    CHECK_CUDA(cudaFree(text));
    manygrep_list_free(list);
}

STANDIN_TEST(the_current_device_stays_the_callers) {
    setenv("MANYGREP_STANDIN_DEVICES", "3", 1);
    CHECK_CUDA(cudaSetDevice(2));
    manygrep_list *list = LIST_OF(0, "a");
    CHECK_OK(manygrep_device_prepare(list, 1));
    const manygrep_scanner_options options = {.struct_size = sizeof options,
                                              .engine = MANYGREP_ENGINE_GPU,
                                              .device_count = 2,
                                              .devices = (int[]){0, 1}};
    manygrep_scanner *scanner;
    CHECK_OK(manygrep_scanner_create(list, &options, &scanner));
    uint64_t lines;
    CHECK_OK(manygrep_count_lines(scanner, "a\nb\na", 5, &lines));
    CHECK_EQUAL(lines, 2);
    manygrep_scanner_free(scanner);
    manygrep_list_free(list);
    int device;
    CHECK_CUDA(cudaGetDevice(&device));
    CHECK_EQUAL(device, 2);
}
