// What the parts of the stand-in runtime share.
#ifndef STANDIN_RUNTIME_H
#define STANDIN_RUNTIME_H

#include <standin.h>

#include <string>
#include <vector>

namespace standin {

struct Settings {
    int driver;
    std::vector<int> capabilities; // of each device: 75 for 7.5
    size_t memory;
    int block_threads, shared_size;
    bool busy;
    uint64_t start_milliseconds;
    uint64_t seed;

    std::string fail_name; // count only calls of this name, or all if empty
    uint64_t fail_at;      // from 1; 0 for never
    bool fail_sticky;
    std::string fail_log;
};

const Settings &settings();

// State that is never destroyed, since a thread may still call the runtime while the process exits.
template <class State> State &lasting() {
    static State *state = new State();
    return *state;
}

// Opens every call: gives the error of a missing driver or device, or a failure that was asked for.
cudaError_t enter(const char *name, cudaError_t failure = cudaErrorUnknown);

// Keeps an error for cudaGetLastError, and returns it.
cudaError_t set_last_error(cudaError_t error);

// After a sticky failure no queued work runs.
bool device_lost();

int current_device();

// Work runs only when something waits for it, on the waiting thread, with the stream's device current.
cudaError_t enqueue(cudaStream_t handle, Work work);
void finish_stream(cudaStream_t handle);
void finish_device(int device);
void run_on_device(int device, const Work &work);

// Runs every thread of every block to its end.
void run_grid(const Grid &grid, const Work &thread);

} // namespace standin

// Returns from a runtime function if `call` fails.
#define PASS_ERROR(call)                                                                                     \
    do {                                                                                                     \
        if (cudaError_t passed = (call))                                                                     \
            return passed;                                                                                   \
    } while (0)

#endif
