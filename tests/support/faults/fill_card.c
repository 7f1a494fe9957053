/* Holds a GPU's memory until its input ends. Each line of input is a number of MiB to leave free, and is
 * answered with the number that are. A number above what the card has only asks. */
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>

#define MIB ((size_t)1 << 20)

enum {
    MOST_BLOCKS = 4096
};

static void *blocks[MOST_BLOCKS];
static size_t block_count;

static size_t free_memory(void) {
    size_t available, total;
    const cudaError_t error = cudaMemGetInfo(&available, &total);
    if (error != cudaSuccess) {
        fprintf(stderr, "fill-card: %s\n", cudaGetErrorString(error));
        exit(EXIT_FAILURE);
    }
    return available;
}

/* Free memory need not be contiguous, so a block that is refused is tried at half its size. */
static void leave_free(size_t wanted) {
    while (block_count > 0)
        cudaFree(blocks[--block_count]);
    for (size_t size = (size_t)1 << 36; size >= 2 * MIB && block_count < MOST_BLOCKS;) {
        if (free_memory() >= wanted + size && cudaMalloc(&blocks[block_count], size) == cudaSuccess)
            block_count++;
        else
            size /= 2;
    }
}

int main(void) {
    for (char line[32]; fgets(line, sizeof line, stdin); fflush(stdout)) {
        leave_free(strtoul(line, NULL, 10) * MIB);
        printf("%zu\n", free_memory() / MIB);
    }
    return EXIT_SUCCESS;
}
