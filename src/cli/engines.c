/* Descriptions of the GPUs, and of the work that a search did. */
#include "cli/engines.h"

#include "cli/print/output.h"
#include "gpu/devices.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    MOST_NAMED = 10 /* expressions of a kind, in the statistics */
};

static bool print_device(struct buffer *out, int device) {
    struct device_description description;
    if (device_describe(device, &description) != MANYGREP_OK) {
        put_formatted(out, "%d: not usable: %s\n", device, failure_message());
        return false;
    }
    put_formatted(out, "%d: %s, %.1f GiB, compute capability %d.%d", device, description.name,
                  (double)description.memory / GIB, description.major, description.minor);
    bool usable = device_check(device) == MANYGREP_OK;
    if (!usable)
        put_formatted(out, "; not usable: %s", failure_message());
    put_byte(out, '\n');
    return usable;
}

bool print_devices(void) {
    struct buffer *out = standard_output();
    int count = 0;
    if (device_count(&count) != MANYGREP_OK) {
        put_formatted(out, "No usable GPU: %s\n", failure_message());
        return false;
    }
    bool any = false;
    for (int device = 0; device < count; device++)
        any |= print_device(out, device);
    return any;
}

static void print_expression(const struct loaded_list *loaded, const char *label, size_t entry) {
    const struct entry_name name = entry_name(loaded, entry);
    char escaped[ESCAPED_PER_BYTE * sizeof name.text];
    fprintf(stderr, "  %-13s%s\n", label, escape_invisible(escaped, name.text, strlen(name.text)));
}

static void print_costs(const struct loaded_list *loaded) {
    const struct query *query = &loaded->query;
    size_t count;
    const uint32_t *keyless = query_keyless_expressions(query, &count);
    fprintf(stderr, "no literal:    %zu\n", count);
    for (size_t i = 0; i < SMALLER(count, MOST_NAMED); i++)
        print_expression(loaded, "", keyless[i]);

    size_t costliest[MOST_NAMED + 1] = {0};
    count = 0;
    for (size_t entry = 0; entry < query->entries->count; entry++) {
        const double seconds = query_expression_seconds(query, entry);
        size_t at = count;
        for (; at > 0 && query_expression_seconds(query, costliest[at - 1]) < seconds; at--)
            costliest[at] = costliest[at - 1];
        costliest[at] = entry;
        count = SMALLER(count + (seconds > 0), MOST_NAMED);
    }
    fprintf(stderr, "costliest:%s\n", count > 0 ? "" : "     none was tried");
    for (size_t i = 0; i < count; i++) {
        char label[32];
        snprintf(label, sizeof label, "%.4f s", query_expression_seconds(query, costliest[i]));
        print_expression(loaded, label, costliest[i]);
    }
}

void print_statistics(const struct searcher *searcher, const struct loaded_list *loaded, double list_seconds,
                      double total_seconds) {
    const struct query *query = &loaded->query;
    struct search_statistics sums;
    searcher_statistics(searcher, &sums);
    uint64_t bytes = sums.cpu_bytes + sums.gpu_bytes;
    double rate = sums.search_seconds > 0 ? (double)bytes / sums.search_seconds / 1e9 : 0;
    fprintf(stderr, "engine:        %s\n", sums.engine_reason);
    fprintf(stderr, "threads:       %u\n", sums.threads);
    fprintf(stderr, "entries:       %zu\n", query->entries->count);
    if (query->keys != query->entries)
        fprintf(stderr, "keys:          %zu\n", query->keys->count);
    fprintf(stderr, "inputs:        %" PRIu64 "\n", sums.inputs);
    fprintf(stderr, "bytes:         %" PRIu64 " (CPU %" PRIu64 ", GPU %" PRIu64 ")\n", bytes, sums.cpu_bytes,
            sums.gpu_bytes);
    if (sums.gpu_inflated > 0)
        fprintf(stderr, "GPU inflated:  %" PRIu64 "\n", sums.gpu_inflated);
    fprintf(stderr, "matched lines: %" PRIu64 "\n", sums.matched_lines);
    if (sums.matches > 0 || sums.matched_lines == 0)
        fprintf(stderr, "matches:       %" PRIu64 "\n", sums.matches);
    else
        fprintf(stderr, "matches:       not counted, since only lines were asked for\n");
    fprintf(stderr, "overflows:     %" PRIu64 "\n", sums.overflows);
    fprintf(stderr, "list:          %.3f s\n", list_seconds);
    fprintf(stderr, "GPU start:     %.3f s\n", sums.gpu_start_seconds);
    fprintf(stderr, "search:        %.3f s, %.2f GB/s\n", sums.search_seconds, rate);
    fprintf(stderr, "  read:        %.3f s over all threads\n", sums.read_seconds);
    if (sums.view_seconds > 0)
        fprintf(stderr, "  views:       %.3f s over all threads\n", sums.view_seconds);
    fprintf(stderr, "  match:       %.3f s over all threads\n", sums.match_seconds);
    if (sums.confirm_seconds > 0)
        fprintf(stderr, "  confirm:     %.3f s over all threads\n", sums.confirm_seconds);
    fprintf(stderr, "  print:       %.3f s over all threads\n", sums.consume_seconds);
    fprintf(stderr, "total:         %.3f s\n", total_seconds);
    if (query->expressions)
        print_costs(loaded);
}
