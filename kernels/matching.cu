// A list is cut into parts, and each is a pass over the text with a kernel of its own. This file launches
// them one after another on one stream. They all write to the same sink, so the caller need not know how
// many there were.
#include "parts.cuh"

static cudaError_t each_part(const device_limits &limits, const tables &tables, const Job *job,
                             cudaStream_t stream) {
    enum fold fold = tables.rules.fold;
    cudaError_t error = cudaSuccess;
    if (tables.rules.whole_lines)
        error = launch_whole_lines(limits, fold, job, stream);
    if (tables.automaton.state_count > 0)
        error = launch_automaton(limits, fold, job, stream);
    for (uint32_t i = 0; i < tables.band_count && error == cudaSuccess; i++)
        error = launch_band(limits, tables.rules, tables.bands[i], job, stream);
    for (uint32_t i = 0; i < tables.anchored_count && error == cudaSuccess; i++)
        error = launch_band(limits, tables.rules, tables.anchored[i], job, stream);
    return error;
}

cudaError_t prepare_matching(const device_limits *limits, const tables *tables) {
    return each_part(*limits, *tables, nullptr, nullptr);
}

cudaError_t launch_matching(const device_limits *limits, const tables *tables, const device_chunk *chunk,
                            const sink *sink, cudaStream_t stream) {
    const Job job = {tables->rules, tables->entries, *chunk, *sink, tables->automaton};
    return each_part(*limits, *tables, &job, stream);
}
