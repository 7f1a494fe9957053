/* Entries are printed in the order of the list, either those that occurred or those that did not. One that
 * is empty, or equal to an earlier one, is left out. */
#include "cli/print/tallies.h"

#include "cli/print/decimal.h"
#include "cli/print/output.h"

/* An entry from JSON may be a whole passage, which must still take one line. */
static void put_on_one_line(struct buffer *out, const uint8_t *bytes, size_t length) {
    for (const uint8_t *at = bytes; at < bytes + length; at++) {
        if (*at == '\n' || *at == '\r' || *at == '\t')
            put_string(out, *at == '\n' ? "\\n" : *at == '\r' ? "\\r" : "\\t");
        else
            put_byte(out, *at);
    }
}

static bool print_entries(const struct options *options, const struct query *query, const uint64_t *tallies) {
    const manygrep_list *list = query->entries;
    const bool counts = options->show == SHOW_ENTRY_COUNTS;
    struct buffer *out = standard_output();
    struct decimal last = {0};
    bool printed = false;
    for (size_t entry = 0; entry < list->count; entry++) {
        if ((tallies[entry] > 0) != counts || list->repeated[entry])
            continue;
        size_t length;
        const uint8_t *bytes = list_entry(list, entry, &length);
        if (length == 0 && !query->has_passages)
            continue;
        if (counts) {
            put_end(out, store_decimal(put_start(out, DECIMAL_ROOM), tallies[entry], &last));
            put_byte(out, '\t');
        }
        if (options->recipe.format == LIST_JSONL)
            put_on_one_line(out, bytes, length);
        else
            put_bytes(out, bytes, length);
        put_byte(out, options->terminator);
        printed = true;
    }
    return printed;
}

bool print_tallies(const struct options *options, const struct query *query, const uint64_t *tallies) {
    if (query_tallied(query) == query->entries)
        return print_entries(options, query, tallies);
    const size_t size = query->entries->count * sizeof *tallies;
    uint64_t *of_entries = block_allocate(size);
    if (!of_entries)
        exit_without_memory();
    query_tally(query, tallies, of_entries);
    const bool printed = print_entries(options, query, of_entries);
    block_free(of_entries, size);
    return printed;
}
