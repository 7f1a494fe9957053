// Runs a grid: one block at a time, one fibre for each of its threads. A fibre runs until it must wait
// for others, and then a random one goes on, so that a missing barrier shows as a wrong result.
#include "fibre.h"
#include "runtime.h"

#include <cstdlib>
#include <cstring>
#include <memory>
#include <mutex>
#include <utility>

__thread standin::Index threadIdx, blockIdx, blockDim, gridDim;

namespace standin {
namespace {

constexpr unsigned MOST_THREADS = 1024;

struct Warp {
    // Two, because the first lane may fill in the next one before the last lane has read this one.
    Exchange exchanges[2];
    unsigned turn, waiting, exited;
    Collective kind;
};

struct Block {
    Fibre host;
    Fibre fibres[MOST_THREADS];
    Warp warps[MOST_THREADS / WARP_SIZE];
    unsigned ready[MOST_THREADS];
    unsigned ready_count, waiting, exited;
    unsigned true_so_far = 0, true_count = 0; // predicates at the present barrier, and at the last
    const Work *thread;
    void *shared;
};

// Blocks are reused, because mapping their stacks costs more than a small grid.
struct SpareBlocks {
    std::mutex lock;
    std::vector<Block *> blocks;
};

__thread Block *block;

Block *take_block() {
    auto &spare = lasting<SpareBlocks>();
    std::lock_guard hold(spare.lock);
    if (spare.blocks.empty())
        return new Block;
    Block *taken = spare.blocks.back();
    spare.blocks.pop_back();
    return taken;
}

void give_back(Block *taken) {
    auto &spare = lasting<SpareBlocks>();
    std::lock_guard hold(spare.lock);
    spare.blocks.push_back(taken);
}

void make_ready(unsigned first, unsigned count) {
    for (unsigned thread = first; thread < first + count; thread++)
        block->ready[block->ready_count++] = thread;
}

// The host's turn comes when no thread can run.
Fibre &choose_next() {
    if (block->ready_count == 0)
        return block->host;
    unsigned &chosen = block->ready[random_below(block->ready_count)];
    threadIdx.x = chosen;
    chosen = block->ready[--block->ready_count];
    return block->fibres[threadIdx.x];
}

UNSANITIZED void pass_turn() {
    Fibre &own = block->fibres[threadIdx.x];
    Fibre &next = choose_next();
    if (&next != &own)
        own.switch_to(next);
}

UNSANITIZED void run_thread() {
    block->fibres[threadIdx.x].arrive();
    (*block->thread)();
    block->exited++;
    block->warps[threadIdx.x / WARP_SIZE].exited++;
    pass_turn();
}

[[noreturn]] void abort_on_deadlock() {
    for (unsigned index = 0; index * WARP_SIZE < blockDim.x; index++) {
        const Warp &warp = block->warps[index];
        if (warp.waiting > 0)
            misuse("block %u, warp %u: %u lanes wait at a collective for the rest, of which %u have exited",
                   blockIdx.x, index, warp.waiting, warp.exited);
    }
    misuse("block %u: %u threads wait at __syncthreads for %u that have exited", blockIdx.x, block->waiting,
           block->exited);
}

void run_block() {
    block->ready_count = block->waiting = block->exited = 0;
    for (unsigned thread = 0; thread < blockDim.x; thread++)
        block->fibres[thread].restart(run_thread);
    for (unsigned index = 0; index * WARP_SIZE < blockDim.x; index++)
        block->warps[index] = {};
    make_ready(0, blockDim.x);
    block->host.switch_to(choose_next());
    if (block->exited < blockDim.x)
        abort_on_deadlock();
}

std::vector<unsigned> random_order(unsigned count) {
    std::vector<unsigned> order(count);
    for (unsigned i = 0; i < count; i++) {
        unsigned other = random_below(i + 1);
        order[i] = order[other];
        order[other] = i;
    }
    return order;
}

} // namespace

const Exchange &meet_warp(Collective kind, unsigned mask, uint64_t value) {
    unsigned lane = threadIdx.x % WARP_SIZE;
    Warp &warp = block->warps[threadIdx.x / WARP_SIZE];
    Exchange &exchange = warp.exchanges[warp.turn];
    if (mask != ~0U)
        misuse("a collective with the partial mask %#x", mask);
    if (warp.waiting == 0) {
        warp.kind = kind;
        exchange.nonzero = 0;
    } else if (warp.kind != kind) {
        misuse("block %u, thread %u: the lanes of a warp are at different collectives", blockIdx.x,
               threadIdx.x);
    }
    exchange.values[lane] = value;
    exchange.nonzero |= static_cast<uint32_t>(value != 0) << lane;
    if (++warp.waiting == WARP_SIZE) {
        warp.waiting = 0;
        warp.turn ^= 1;
        make_ready(threadIdx.x - lane, WARP_SIZE);
    }
    pass_turn();
    return exchange;
}

unsigned meet_block(bool predicate) {
    block->true_so_far += predicate;
    if (++block->waiting == blockDim.x) {
        block->waiting = 0;
        block->true_count = std::exchange(block->true_so_far, 0);
        make_ready(0, blockDim.x);
    }
    pass_turn();
    return block->true_count;
}

void *shared_memory() {
    return block->shared;
}

void run_grid(const Grid &grid, const Work &thread) {
    block = take_block();
    block->thread = &thread;
    if (grid.threads > MOST_THREADS || posix_memalign(&block->shared, 16, grid.shared_size) != 0)
        misuse("no room for %zu threads with %zu shared bytes", grid.threads, grid.shared_size);
    gridDim.x = static_cast<unsigned>(grid.blocks);
    blockDim.x = static_cast<unsigned>(grid.threads);
    for (unsigned index : random_order(gridDim.x)) {
        blockIdx.x = index;
        std::memset(block->shared, POISON, grid.shared_size);
        run_block();
    }
    std::free(block->shared);
    give_back(block);
    block = nullptr;
}

} // namespace standin
