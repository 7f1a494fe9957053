/* Holding each row's answer against that of the CPU engine on all threads, over the same bytes. */
#include "bench/bench.h"

#include <inttypes.h>

static bool is_reference(enum row_id id) {
    return id == CPU_ALL || id == CPU_FILE;
}

/* Whether the answer of `known` says all that `row` is to be checked for. */
static bool covers(const struct row *known, const struct row *row) {
    return known->result == row->result || (known->result == RESULT_MATCHES && row->result != RESULT_LINES);
}

/* A row that has passed has the reference's answer, which spares running that again. */
static const struct answer *known_answer(const struct job *job, enum row_id id) {
    const struct row *row = &job->rows[id];
    for (enum row_id other = 0; other < ROW_COUNT; other++) {
        const struct row *known = &job->rows[other];
        if ((known->check == CHECK_SAME || known->check == CHECK_REFERENCE) && known->bytes == row->bytes &&
            row_kinds[other].more_flags == row_kinds[id].more_flags && covers(known, row))
            return &known->answer;
    }
    return NULL;
}

static void compare(struct row *row, const struct answer *expected, const char *source) {
    const bool has_places = row->result == RESULT_MATCHES || row->result == RESULT_PLACES;
    const bool has_entries = row->result == RESULT_MATCHES || row->result == RESULT_TALLIES;
    row->check = CHECK_DIFFERENT;
    if (row->answer.count != expected->count)
        give_up(row, STATE_FAILED, "found %" PRIu64 " in %zu bytes, where %s has %" PRIu64, row->answer.count,
                row->bytes, source, expected->count);
    else if ((has_places && row->answer.places != expected->places) ||
             (has_entries && row->answer.entries != expected->entries))
        give_up(row, STATE_FAILED, "found as many in %zu bytes as %s, but not the same", row->bytes, source);
    else
        row->check = CHECK_SAME;
}

void check_row(struct job *job, enum row_id id, const struct list *list) {
    struct row *row = &job->rows[id];
    if (row->state != STATE_MEASURED)
        return;
    const struct answer *known = known_answer(job, id);
    struct answer expected = {.count = job->options.lines};
    if (row->result == RESULT_LINES && row->bytes == job->file_size && job->options.lines_known) {
        compare(row, &expected, "--lines");
    } else if (job->options.expressions) {
        row->check = CHECK_NONE;
    } else if (is_reference(id)) {
        row->check = CHECK_REFERENCE;
    } else {
        show_progress(job, "checking: %s", row_kinds[id].label);
        if (known || run_reference(job, list, row, &expected))
            compare(row, known ? known : &expected, "the CPU engine");
    }
}
