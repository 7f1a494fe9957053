// The stand-in for CUDA itself: it must compute what a GPU would, and expose what a GPU might hide.
#include "support/check.h"

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_select.cuh>
#include <cuda_runtime.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>
#include <vector>

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define CUDA_OK(call) CHECK_EQUAL(call, cudaSuccess)

namespace {

using Variables = std::vector<std::pair<std::string, std::string>>;
using Words = std::vector<unsigned>;

constexpr unsigned THREADS = 64;
constexpr unsigned WARP = 32;

// The stand-in reads its settings once, and aborts on misuse, so each trial gets a process.
int run_in_child(const Variables &variables, const std::function<void()> &body, std::string &errors) {
    int ends[2];
    CHECK(pipe(ends) == 0 && std::fflush(stdout) == 0);
    pid_t child = fork();
    CHECK(child >= 0);
    if (child == 0) {
        rlimit no_core{};
        setrlimit(RLIMIT_CORE, &no_core);
        dup2(ends[1], STDERR_FILENO);
        for (const auto &[name, value] : variables)
            setenv(("MANYGREP_STANDIN_" + name).c_str(), value.c_str(), 1);
        body();
        _exit(EXIT_SUCCESS);
    }
    close(ends[1]);
    for (char letter; read(ends[0], &letter, 1) == 1;)
        errors += letter;
    close(ends[0]);
    int status;
    CHECK(waitpid(child, &status, 0) == child);
    return status;
}

void passes(const Variables &variables, const std::function<void()> &body) {
    std::string errors;
    int status = run_in_child(variables, body, errors);
    CHECK_THAT(status == 0 && errors.find("Sanitizer") == std::string::npos, "%s", errors.c_str());
}

void aborts(const char *message, const std::function<void()> &body) {
    std::string errors;
    int status = run_in_child({{"DEVICES", "2"}}, body, errors);
    CHECK_CONTAINS(errors.c_str(), message);
    CHECK(WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT);
}

cudaStream_t new_stream() {
    cudaStream_t stream;
    CUDA_OK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return stream;
}

unsigned *to_device(const Words &words, cudaStream_t stream) {
    void *copy;
    CUDA_OK(cudaMalloc(&copy, words.size() * sizeof words[0]));
    CUDA_OK(cudaMemcpyAsync(copy, words.data(), words.size() * sizeof words[0], cudaMemcpyDefault, stream));
    return static_cast<unsigned *>(copy);
}

Words to_host(const unsigned *words, size_t count, cudaStream_t stream) {
    Words copy(count);
    CUDA_OK(cudaMemcpyAsync(copy.data(), words, count * sizeof *words, cudaMemcpyDeviceToHost, stream));
    CUDA_OK(cudaStreamSynchronize(stream));
    return copy;
}

// Runs a kernel on a word for each thread, which starts as the thread's index in the grid.
Words transform(void (*kernel)(unsigned *), size_t blocks) {
    Words words(blocks * THREADS);
    for (unsigned i = 0; i < words.size(); i++)
        words[i] = i;
    cudaStream_t stream = new_stream();
    unsigned *on_device = to_device(words, stream);
    LAUNCH(kernel, blocks, THREADS, THREADS * sizeof(unsigned), stream, on_device);
    CUDA_OK(cudaGetLastError());
    words = to_host(on_device, words.size(), stream);
    CUDA_OK(cudaFree(on_device));
    CUDA_OK(cudaStreamDestroy(stream));
    return words;
}

__global__ void sum_up_to_each_lane(unsigned *words) {
    unsigned &word = words[blockIdx.x * blockDim.x + threadIdx.x];
    for (unsigned distance = 1; distance < WARP; distance *= 2) {
        unsigned before = __shfl_up_sync(~0U, word, distance);
        word += threadIdx.x % WARP >= distance ? before : 0;
    }
}

__global__ void vote_for_odd_successors(unsigned *words) {
    unsigned &word = words[threadIdx.x];
    word = __ballot_sync(~0U, __shfl_down_sync(~0U, word, 1) % 2 != 0);
}

template <bool barrier> __global__ void reverse_block(unsigned *words) {
    DYNAMIC_SHARED(memory);
    auto *shared = reinterpret_cast<unsigned *>(memory);
    unsigned &word = words[blockIdx.x * blockDim.x + threadIdx.x];
    shared[threadIdx.x] = word;
    if (barrier)
        __syncthreads();
    word = shared[blockDim.x - 1 - threadIdx.x];
}

__global__ void count_threads(unsigned *counter) {
    atomicAdd(counter, 1);
}

__global__ void leave_a_lane_out(unsigned *) {
    if (threadIdx.x != 5)
        __syncwarp();
}

__global__ void leave_a_warp_out(unsigned *) {
    if (threadIdx.x < WARP)
        __syncthreads();
}

bool is_reversed_by_block(const Words &words) {
    for (unsigned i = 0; i < words.size(); i++)
        if (words[i] != (i ^ (THREADS - 1)))
            return false;
    return true;
}

} // namespace

STANDIN_TEST(lanes_of_a_warp_exchange_values) {
    passes({}, [] {
        Words sums = transform(sum_up_to_each_lane, 3);
        for (unsigned i = 0; i < sums.size(); i++)
            CHECK_EQUAL(sums[i], (i - i % WARP + i) * (i % WARP + 1) / 2);
        // The last lane has no successor, and keeps its own odd value.
        CHECK(transform(vote_for_odd_successors, 1) == Words(THREADS, 0xd5555555));
    });
}

STANDIN_TEST(a_missing_barrier_gives_a_wrong_result) {
    passes({}, [] {
        CHECK(is_reversed_by_block(transform(reverse_block<true>, 5)));
        CHECK(!is_reversed_by_block(transform(reverse_block<false>, 5)));
    });
}

STANDIN_TEST(host_threads_run_many_grids_at_once) {
    passes({}, [] {
        std::vector<std::thread> threads(3);
        for (std::thread &thread : threads)
            thread = std::thread([] {
                for (int i = 0; i < 2000; i++)
                    CHECK(is_reversed_by_block(transform(reverse_block<true>, 2)));
            });
        for (std::thread &thread : threads)
            thread.join();
    });
}

STANDIN_TEST(work_is_done_only_as_far_as_it_is_waited_for) {
    passes({}, [] {
        static unsigned counter;
        cudaStream_t stream = new_stream();
        cudaEvent_t event;
        CUDA_OK(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
        CUDA_OK(cudaHostRegister(&counter, sizeof counter, cudaHostRegisterMapped));
        LAUNCH(count_threads, 2, 10, 0, stream, &counter);
        CUDA_OK(cudaEventRecord(event, stream));
        LAUNCH(count_threads, 1, 7, 0, stream, &counter);
        CUDA_OK(cudaStreamSynchronize(new_stream()));
        CHECK_EQUAL(counter, 0);
        CUDA_OK(cudaEventSynchronize(event));
        CHECK_EQUAL(counter, 20);
        CUDA_OK(cudaStreamSynchronize(stream));
        CHECK_EQUAL(counter, 27);
    });
}

STANDIN_TEST(cub_sorts_and_compacts_in_the_storage_that_it_asks_for) {
    passes({}, [] {
        cudaStream_t stream = new_stream();
        cub::DoubleBuffer<unsigned> pairs(to_device({7, 3, 7, 1, 3}, stream), to_device(Words(5), stream));
        cub::DoubleBuffer<unsigned> values(to_device({0, 1, 2, 3, 4}, stream), to_device(Words(5), stream));
        unsigned *kept = to_device(Words(6), stream);
        unsigned *storage = to_device(Words(KIB), stream);
        size_t size = 1;
        auto sort = [&](void *room) {
            return cub::DeviceRadixSort::SortPairs(room, size, pairs, values, 5, 0, 3, stream);
        };
        auto unsorted = std::make_pair(pairs, values);
        CHECK_EQUAL(sort(storage), cudaErrorInvalidValue);
        std::tie(pairs, values) = unsorted;
        CUDA_OK(sort(nullptr));
        CUDA_OK(sort(storage));
        CHECK(to_host(values.Current(), 5, stream) == Words({3, 1, 4, 0, 2}));
        unsigned *keys = pairs.Current();
        CUDA_OK(cub::DeviceSelect::Unique(nullptr, size, keys, kept + 1, kept, 5, stream));
        CUDA_OK(cub::DeviceSelect::Unique(storage, size, keys, kept + 1, kept, 5, stream));
        CHECK(to_host(kept, 4, stream) == Words({3, 1, 3, 7}));
    });
}

STANDIN_TEST(what_cuda_leaves_undefined_aborts) {
    aborts("31 lanes wait at a collective", [] { transform(leave_a_lane_out, 1); });
    aborts("32 threads wait at __syncthreads", [] { transform(leave_a_warp_out, 1); });
    aborts("takes 12 bytes where 8 are left", [] { to_host(to_device({1, 2}, nullptr), 3, nullptr); });
    aborts("is on device 0, not 1", [] {
        unsigned *words = to_device({1}, nullptr);
        CUDA_OK(cudaSetDevice(1));
        to_host(words, 1, nullptr);
    });
}

STANDIN_TEST(shared_memory_past_48_kib_must_be_asked_for_and_ends_at_64) {
    passes({}, [] {
        unsigned *counter = to_device({0}, nullptr);
        const auto limit = cudaFuncAttributeMaxDynamicSharedMemorySize;
        LAUNCH(count_threads, 1, 1, 64 * KIB, nullptr, counter);
        CHECK_EQUAL(cudaGetLastError(), cudaErrorInvalidValue);
        CUDA_OK(cudaFuncSetAttribute(count_threads, limit, 64 * KIB));
        LAUNCH(count_threads, 1, 1, 64 * KIB, nullptr, counter);
        CUDA_OK(cudaGetLastError());
        CHECK_EQUAL(cudaFuncSetAttribute(count_threads, limit, 64 * KIB + 1), cudaErrorInvalidValue);
        CHECK_EQUAL(to_host(counter, 1, nullptr)[0], 1);
    });
}

STANDIN_TEST(drivers_and_cards_can_be_missing_or_old) {
    int count;
    for (const char *driver : {"0", "12080"})
        passes({{"DRIVER", driver}},
               [&] { CHECK_EQUAL(cudaGetDeviceCount(&count), cudaErrorInsufficientDriver); });
    passes({{"DEVICES", "0"}}, [&] { CHECK_EQUAL(cudaGetDeviceCount(&count), cudaErrorNoDevice); });
    passes({{"DEVICES", "3"}, {"CAPABILITY", "61,90"}}, [] {
        LAUNCH(count_threads, 1, 1, 0, nullptr, nullptr);
        CHECK_EQUAL(cudaGetLastError(), cudaErrorNoKernelImageForDevice);
        CHECK_EQUAL(cudaSetDevice(3), cudaErrorInvalidDevice);
        cudaDeviceProp properties;
        CUDA_OK(cudaGetDeviceProperties(&properties, 2));
        CHECK_EQUAL(properties.major, 9);
    });
}

STANDIN_TEST(device_memory_runs_out_and_comes_back) {
    passes({{"MEMORY", "1000"}}, [] {
        void *first, *second;
        CUDA_OK(cudaMalloc(&first, 600));
        CHECK_EQUAL(cudaMalloc(&second, 600), cudaErrorMemoryAllocation);
        CUDA_OK(cudaFree(first));
        CUDA_OK(cudaMalloc(&second, 1000));
    });
}

STANDIN_TEST(a_planned_call_fails_once_or_for_good) {
    void *memory;
    passes({{"FAIL", "cudaMalloc:2"}}, [&] {
        CUDA_OK(cudaSetDevice(0));
        CUDA_OK(cudaMalloc(&memory, 1));
        CHECK_EQUAL(cudaMalloc(&memory, 1), cudaErrorMemoryAllocation);
        CUDA_OK(cudaMalloc(&memory, 1));
        CHECK_EQUAL(cudaGetLastError(), cudaErrorMemoryAllocation);
        CUDA_OK(cudaGetLastError());
    });
    passes({{"FAIL", "2+"}}, [&] {
        CUDA_OK(cudaSetDevice(0));
        CHECK_EQUAL(cudaMalloc(&memory, 1), cudaErrorLaunchFailure);
        CHECK_EQUAL(cudaGetLastError(), cudaErrorLaunchFailure);
        CHECK_EQUAL(cudaStreamSynchronize(nullptr), cudaErrorLaunchFailure);
    });
}
