/* The results as a table for people. */
#include "bench/bench.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#define COLUMNS "%-24s  %-11s  %8s  %8s  %8s  %8s  %6s  %8s  %11s  %-9s  %s"

struct cell {
    char text[48];
};

/* Three significant digits, and never an exponent. */
static struct cell figure(double value, const char *unit) {
    struct cell cell = {"-"};
    if (value > 0)
        snprintf(cell.text, sizeof cell.text, "%.*f%s", (int)fmax(0, 2 - floor(log10(value))), value, unit);
    return cell;
}

static struct cell duration(double seconds) {
    return seconds < 1 ? figure(seconds * 1e3, " ms") : figure(seconds, " s");
}

static struct cell amount(size_t bytes) {
    static const char *const units[] = {" KiB", " MiB", " GiB", " TiB"};
    const int power = (bytes >= MIB) + (bytes >= GIB) + (bytes >= KIB * GIB);
    return figure(ldexp((double)bytes, -10 * (power + 1)), units[power]);
}

static void print_heading(const struct job *job) {
    char processor[128], flags[32];
    describe_processor(processor, sizeof processor);
    spell_flags(job->options.flags, flags);
    printf("List:     %s, %zu entries%s%s\n", job->options.list_path, manygrep_list_size(job->list.handle),
           *flags ? ", with " : "", flags);
    printf("Text:     %s, %s\n", job->options.text_path, amount(job->file_size).text);
    printf("Hardware: %s, %u thread%s%s%s\n\n", processor, job->options.threads,
           job->options.threads == 1 ? "" : "s", *job->gpu ? "; " : "", job->gpu);
    printf(COLUMNS "\n", "", "Returns", "Build", "Memory", "Text", "GB/s", "Spread", "Ratio", "Found",
           "Check", "Notes");
}

static void print_figures(const struct job *job, enum row_id id) {
    static const char *const results[] = {"all matches", "all matches", "tallies", "line count", "-"};
    static const char *const checks[] = {"-", "reference", "same", "DIFFERENT"};
    const struct row *row = &job->rows[id];
    struct cell spread, found = {"-"};
    snprintf(spread.text, sizeof spread.text, "%.0f%%", 100 * (row->high_rate - row->low_rate) / row->rate);
    if (row->result != RESULT_NONE)
        snprintf(found.text, sizeof found.text, "%" PRIu64, row->answer.count);
    printf(COLUMNS, row_kinds[id].label, results[row->result], duration(row->build_seconds).text,
           amount(row->memory).text, amount(row->bytes).text, figure(row->rate, "").text, spread.text,
           figure(ratio_to_baseline(job, id), "x").text, found.text, checks[row->check], row->note);
    const double fraction = fraction_of_ceiling(job, id);
    if (fraction > 0)
        printf("%s%.0f%% of %s", *row->note ? "; " : "", 100 * fraction,
               row_kinds[row_kinds[id].ceiling].name);
    putchar('\n');
}

void print_table(const struct job *job) {
    print_heading(job);
    for (enum row_id id = 0; id < ROW_COUNT; id++) {
        const struct row *row = &job->rows[id];
        const char *verdict = row->state == STATE_CANNOT ? "cannot run: " : "";
        if (row->state == STATE_FAILED)
            verdict = "FAILED: ";
        if (row->state == STATE_MEASURED)
            print_figures(job, id);
        else if (row->state != STATE_UNWANTED)
            printf("%-24s  %s%s\n", row_kinds[id].label, verdict, row->note);
    }
    puts("\nText: what one run searched; a slow row gets a part. GB/s: the median. Spread: between the "
         "quartiles.\n"
         "Ratio: to the fastest baseline, one thread against one. Check: against the CPU engine, on the same "
         "bytes.");
}
