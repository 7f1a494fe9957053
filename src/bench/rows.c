/* The table of rows, and the figures that compare one row with another. */
#include "bench/bench.h"

#include <stdio.h>
#include <string.h>

#define NONE ROW_COUNT

const struct row_kind row_kinds[ROW_COUNT] = {
    [GPU_DEVICE] = {"gpu-device", "gpu", "GPU, text on the device", RESULT_MATCHES, DEVICE_MEMORY, 0, false},
    [GPU_PINNED] = {"gpu-pinned", "gpu", "GPU, pinned host memory", RESULT_MATCHES, LINK, 0, false},
    [GPU_MEMORY] = {"gpu-memory", "gpu", "GPU, host memory", RESULT_MATCHES, LINK, 0, false},
    [GPU_FILE] = {"gpu-file", "gpu", "GPU, from the file", RESULT_LINES, READER, 0, false},
    [DEVICE_I] = {"device-i", "variants", "GPU, device, -i in UTF-8", RESULT_MATCHES, DEVICE_MEMORY,
                  MANYGREP_UTF8 | MANYGREP_IGNORE_CASE, false},
    [DEVICE_W] = {"device-w", "variants", "GPU, device, -w in UTF-8", RESULT_MATCHES, DEVICE_MEMORY,
                  MANYGREP_UTF8 | MANYGREP_WHOLE_WORDS, false},
    [DEVICE_X] = {"device-x", "variants", "GPU, device, -x in UTF-8", RESULT_MATCHES, DEVICE_MEMORY,
                  MANYGREP_UTF8 | MANYGREP_WHOLE_LINES, false},
    [CPU_ONE] = {"cpu-one", "cpu", "CPU, one thread", RESULT_MATCHES, NONE, 0, true},
    [CPU_ALL] = {"cpu-all", "cpu", "CPU, all threads", RESULT_MATCHES, NONE, 0, false},
    [CPU_FILE] = {"cpu-file", "cpu", "CPU, from the file", RESULT_LINES, NONE, 0, false},
    [PCRE2_ONE] = {"pcre2-one", "pcre2", "PCRE2 JIT, one thread", RESULT_PLACES, NONE, 0, true},
    [PCRE2_ALL] = {"pcre2-all", "pcre2", "PCRE2 JIT, all threads", RESULT_PLACES, NONE, 0, false},
    [HYPERSCAN_ONE] = {"hyperscan-one", "hyperscan", "Hyperscan, one thread", RESULT_MATCHES, NONE, 0, true},
    [HYPERSCAN_ALL] = {"hyperscan-all", "hyperscan", "Hyperscan, all threads", RESULT_MATCHES, NONE, 0,
                       false},
    [LINK] = {"link", "ceilings", "Pinned link", RESULT_NONE, NONE, 0, false},
    [READER] = {"reader", "ceilings", "Reader alone", RESULT_NONE, LINK, 0, false},
    [DEVICE_MEMORY] = {"device-memory", "ceilings", "Device memory", RESULT_NONE, NONE, 0, false},
};

/* A row on one thread is held against baselines on one thread. Rows that do another job have no ratio. */
double ratio_to_baseline(const struct job *job, enum row_id id) {
    const struct row *row = &job->rows[id];
    if (row->result == RESULT_LINES || row->result == RESULT_NONE || row_kinds[id].more_flags)
        return 0;
    double best = 0;
    for (enum row_id other = PCRE2_ONE; other <= HYPERSCAN_ALL; other++) {
        const struct row *baseline = &job->rows[other];
        const bool comparable = row_kinds[other].one_thread || !row_kinds[id].one_thread;
        if (comparable && baseline->state == STATE_MEASURED && baseline->rate > best)
            best = baseline->rate;
    }
    return best > 0 ? row->rate / best : 0;
}

double fraction_of_ceiling(const struct job *job, enum row_id id) {
    const enum row_id ceiling = row_kinds[id].ceiling;
    if (ceiling == NONE || job->rows[ceiling].state != STATE_MEASURED)
        return 0;
    return job->rows[id].rate / job->rows[ceiling].rate;
}

void spell_flags(uint32_t flags, char spelled[32]) {
    snprintf(spelled, 32, "%s%s%s%s", flags & MANYGREP_IGNORE_CASE ? "-i " : "",
             flags & MANYGREP_WHOLE_WORDS ? "-w " : "", flags & MANYGREP_WHOLE_LINES ? "-x " : "",
             flags & MANYGREP_UTF8 ? "--utf8 " : "");
    if (*spelled)
        spelled[strlen(spelled) - 1] = '\0';
}
