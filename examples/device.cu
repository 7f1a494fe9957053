// Searches a text that a kernel has written and that never leaves the GPU, and gets a vector of matches back.
#include <manygrep.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

static void check(manygrep_status status) {
    if (status != MANYGREP_OK) {
        std::fprintf(stderr, "%s\n", manygrep_last_error());
        std::exit(1);
    }
}

static void check(cudaError_t error) {
    if (error != cudaSuccess) {
        std::fprintf(stderr, "%s\n", cudaGetErrorString(error));
        std::exit(1);
    }
}

// Dots, with "ushers" at every multiple of 2^26.
__global__ void write_text(char *text) {
    size_t at = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
    size_t in_word = at % (1 << 26);
    text[at] = in_word < 6 ? "ushers"[in_word] : '.';
}

int main() {
    const char *words[] = {"he", "she", "hers"};
    manygrep_list *list;
    check(manygrep_list_create(words, nullptr, 3, nullptr, &list));
    check(manygrep_device_prepare(list, -1));

    const size_t size = 1 << 27;
    cudaStream_t stream;
    char *text;
    check(cudaStreamCreate(&stream));
    check(cudaMalloc(&text, size));
    write_text<<<size / 256, 256, 0, stream>>>(text);
    check(cudaGetLastError());

    // A count above the capacity says how much room is needed, so a wrong guess costs one more round.
    manygrep_match *found = nullptr;
    uint64_t capacity, count = 4;
    do {
        capacity = count;
        check(cudaFree(found));
        check(cudaMalloc(&found, capacity * sizeof *found));
        check(manygrep_device_find_sorted(list, text, size, MANYGREP_ALL, found, capacity, &count, stream));
    } while (count > capacity);

    std::vector<manygrep_match> matches(count);
    check(cudaMemcpy(matches.data(), found, count * sizeof *found, cudaMemcpyDeviceToHost));
    for (const manygrep_match &match : matches)
        std::printf("%s at %llu\n", words[match.entry], (unsigned long long)match.offset);

    check(cudaFree(found));
    check(cudaFree(text));
    check(cudaStreamDestroy(stream));
    manygrep_list_free(list);
}
