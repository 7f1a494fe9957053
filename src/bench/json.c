/* The results as one JSON object. A row that was not measured has no figures. */
#include "bench/bench.h"

#include <inttypes.h>
#include <stdio.h>

static void print_string(const char *before, const char *name, const char *value) {
    printf("%s\"%s\": \"", before, name);
    for (const unsigned char *at = (const unsigned char *)value; *at; at++)
        printf(*at < ' ' || *at > '~' || *at == '"' || *at == '\\' ? "\\u%04x" : "%c", *at);
    putchar('"');
}

static void print_if_known(const char *name, double value) {
    if (value > 0)
        printf(", \"%s\": %.6g", name, value);
}

static void print_figures(const struct job *job, enum row_id id) {
    static const char *const results[] = {"matches", "matches", "tallies", "lines", "nothing"};
    static const char *const checks[] = {"none", "reference", "same", "different"};
    const struct row *row = &job->rows[id];
    print_string(", ", "returns", results[row->result]);
    printf(", \"bytes\": %zu, \"runs\": %u", row->bytes, row->runs);
    print_if_known("rate", row->rate);
    print_if_known("low_rate", row->low_rate);
    print_if_known("high_rate", row->high_rate);
    print_if_known("ratio", ratio_to_baseline(job, id));
    print_if_known("share", fraction_of_ceiling(job, id));
    if (row->result == RESULT_NONE)
        return;
    print_if_known("build_seconds", row->build_seconds);
    printf(", \"memory\": %zu, \"count\": %" PRIu64, row->memory, row->answer.count);
    if (row->result == RESULT_MATCHES || row->result == RESULT_PLACES)
        printf(", \"digest\": \"%016" PRIx64 "\"", row->answer.places);
    print_string(", ", "check", checks[row->check]);
}

void print_json(const struct job *job) {
    static const char *const states[] = {[STATE_MEASURED] = "measured",
                                         [STATE_CANNOT] = "cannot",
                                         [STATE_OVER] = "over",
                                         [STATE_FAILED] = "failed"};
    char processor[128], flags[32];
    describe_processor(processor, sizeof processor);
    spell_flags(job->options.flags, flags);
    print_string("{", "version", manygrep_version());
    print_string(", ", "cpu", processor);
    print_string(", ", "gpu", job->gpu);
    print_string(", ", "flags", flags);
    printf(", \"threads\": %u, \"entries\": %zu, \"list_bytes\": %zu, \"text_bytes\": %zu, \"rows\": [",
           job->options.threads, manygrep_list_size(job->list.handle), job->contents_size, job->file_size);
    const char *opening = "\n  {";
    for (enum row_id id = 0; id < ROW_COUNT; id++) {
        const struct row *row = &job->rows[id];
        if (row->state == STATE_UNWANTED)
            continue;
        print_string(opening, "name", row_kinds[id].name);
        print_string(", ", "state", states[row->state]);
        print_string(", ", "note", row->note);
        if (row->state == STATE_MEASURED)
            print_figures(job, id);
        putchar('}');
        opening = ",\n  {";
    }
    puts("\n]}");
}
