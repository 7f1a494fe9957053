/* Expressions are tried a line at a time. Hosts are tried a hit at a time, and their lines follow from that.
 */
#include "query/confirm.h"

#include "query/expression/expressions.h"
#include "query/hosts.h"

static manygrep_status find_line_ends(const struct hits *hits, struct confirmed *confirmed) {
    const manygrep_match *matches = (const manygrep_match *)confirmed->matches.bytes;
    for (size_t i = 0, next_line = 0; i < confirmed->matches.size / sizeof *matches; i++) {
        const size_t at = matches[i].offset - hits->offset;
        if (at < next_line)
            continue;
        const size_t end = at + first_terminator(hits->text + at, hits->to - at, hits->line_ends);
        TRY(buffer_append(&confirmed->line_ends, &end, sizeof end));
        next_line = end + 1;
    }
    return MANYGREP_OK;
}

/* Of matches that are equal but for their entries, the best comes first. */
static void keep_best_entries(struct buffer *buffer) {
    manygrep_match *matches = (manygrep_match *)buffer->bytes;
    size_t kept = 0;
    for (size_t i = 0; i < buffer->size / sizeof *matches; i++)
        if (kept == 0 || matches[i].offset != matches[kept - 1].offset ||
            matches[i].length != matches[kept - 1].length)
            matches[kept++] = matches[i];
    buffer->size = kept * sizeof *matches;
}

manygrep_status query_confirm(const struct query *query, const struct hits *hits,
                              struct confirmed *confirmed) {
    confirmed->matches.size = confirmed->line_ends.size = 0;
    confirmed->to = hits->to;
    confirmed->failure.status = MANYGREP_OK;
    if (query->expressions)
        return expressions_confirm(query, hits, confirmed);
    TRY(hosts_confirm(query, hits, &confirmed->matches));
    if (hits->wanted == WANTS_BEST_MATCHES)
        keep_best_entries(&confirmed->matches);
    return find_line_ends(hits, confirmed);
}

void confirmed_free(struct confirmed *confirmed) {
    buffer_free(&confirmed->matches);
    buffer_free(&confirmed->line_ends);
    expressions_free_scratch(confirmed);
    confirmed->scratch = NULL;
}
