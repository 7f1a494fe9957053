// Streams and events. Work is put off for as long as CUDA allows, so a missing wait gives stale results.
#include "runtime.h"

#include <deque>
#include <map>
#include <memory>
#include <mutex>

using namespace standin;

struct CUstream_st {
    int device = 0;
    bool blocking = false; // ordered with the default stream

    std::mutex lock; // also held while the work runs
    std::deque<Work> queue;
    uint64_t finished = 0;
};

using Stream = std::shared_ptr<CUstream_st>;

struct CUevent_st {
    int device;
    Stream stream;
    uint64_t position; // reached when the stream has finished this much work
};

namespace {

constexpr uint64_t EVERYTHING = UINT64_MAX;

struct Streams {
    std::mutex lock;
    std::map<cudaStream_t, Stream> created;
    std::map<int, Stream> default_by_device;
};

Stream make_stream(bool blocking) {
    Stream stream = std::make_shared<CUstream_st>();
    stream->device = current_device();
    stream->blocking = blocking;
    return stream;
}

Stream find_stream(cudaStream_t handle) {
    auto &streams = lasting<Streams>();
    std::lock_guard hold(streams.lock);
    if (!handle) {
        Stream &stream = streams.default_by_device[current_device()];
        if (!stream)
            stream = make_stream(false);
        return stream;
    }
    auto found = streams.created.find(handle);
    if (found == streams.created.end())
        misuse("a stream was never created, or is destroyed");
    return found->second;
}

std::vector<Stream> created_streams(int device) {
    auto &streams = lasting<Streams>();
    std::lock_guard hold(streams.lock);
    std::vector<Stream> found;
    for (const auto &[handle, stream] : streams.created)
        if (stream->device == device)
            found.push_back(stream);
    return found;
}

// When the wait itself has failed, the work is dropped: its results must not be trusted.
cudaError_t advance(CUstream_st &stream, uint64_t position, cudaError_t wait_error = cudaSuccess) {
    std::lock_guard hold(stream.lock);
    for (; !stream.queue.empty() && stream.finished < position; stream.finished++) {
        if (wait_error == cudaSuccess && !device_lost())
            run_on_device(stream.device, stream.queue.front());
        stream.queue.pop_front();
    }
    return set_last_error(device_lost() ? cudaErrorLaunchFailure : wait_error);
}

// The default stream and the blocking streams wait for each other.
void finish_implied_work(cudaStream_t handle, const CUstream_st &stream) {
    if (stream.blocking)
        advance(*find_stream(nullptr), EVERYTHING);
    if (!handle)
        for (const Stream &other : created_streams(stream.device))
            if (other->blocking)
                advance(*other, EVERYTHING);
}

} // namespace

cudaError_t standin::enqueue(cudaStream_t handle, Work work) {
    Stream stream = find_stream(handle);
    if (stream->device != current_device())
        return set_last_error(cudaErrorInvalidResourceHandle);
    finish_implied_work(handle, *stream);
    std::lock_guard hold(stream->lock);
    stream->queue.push_back(std::move(work));
    return cudaSuccess;
}

void standin::finish_stream(cudaStream_t handle) {
    Stream stream = find_stream(handle);
    finish_implied_work(handle, *stream);
    advance(*stream, EVERYTHING);
}

void standin::finish_device(int device) {
    for (const Stream &stream : created_streams(device))
        advance(*stream, EVERYTHING);
    run_on_device(device, [] { finish_stream(nullptr); });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *handle, unsigned flags) {
    PASS_ERROR(enter(__func__, cudaErrorMemoryAllocation));
    Stream stream = make_stream(!(flags & cudaStreamNonBlocking));
    auto &streams = lasting<Streams>();
    std::lock_guard hold(streams.lock);
    *handle = stream.get();
    streams.created[*handle] = stream;
    return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t handle) {
    if (!handle)
        return set_last_error(cudaErrorInvalidResourceHandle);
    cudaError_t error = advance(*find_stream(handle), EVERYTHING, enter(__func__));
    auto &streams = lasting<Streams>();
    std::lock_guard hold(streams.lock);
    streams.created.erase(handle);
    return error;
}

cudaError_t cudaStreamSynchronize(cudaStream_t handle) {
    Stream stream = find_stream(handle);
    finish_implied_work(handle, *stream);
    return advance(*stream, EVERYTHING, enter(__func__));
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned) {
    PASS_ERROR(enter(__func__, cudaErrorMemoryAllocation));
    *event = new CUevent_st{current_device(), nullptr, 0};
    return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
    if (!event)
        return set_last_error(cudaErrorInvalidResourceHandle);
    delete event;
    return enter(__func__);
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t handle) {
    PASS_ERROR(enter(__func__));
    Stream stream = find_stream(handle);
    if (stream->device != event->device)
        return set_last_error(cudaErrorInvalidResourceHandle);
    std::lock_guard hold(stream->lock);
    event->stream = stream;
    event->position = stream->finished + stream->queue.size();
    return cudaSuccess;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t handle, cudaEvent_t event, unsigned) {
    PASS_ERROR(enter(__func__));
    if (!event->stream || event->stream == find_stream(handle))
        return cudaSuccess;
    return enqueue(handle, [awaited = *event] { advance(*awaited.stream, awaited.position); });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    cudaError_t error = enter(__func__);
    return event->stream ? advance(*event->stream, event->position, error) : error;
}
