/* Entries are printed in the order of the list, either those that occurred or those that did not. One that
 * is empty, or equal to an earlier one, is left out. */
#include "cli/print/tallies.h"

#include "cli/print/decimal.h"
#include "cli/print/output.h"

bool print_tallies(const struct options *options, const manygrep_list *list, const uint64_t *tallies) {
    const bool counts = options->show == SHOW_ENTRY_COUNTS;
    struct buffer *out = standard_output();
    struct decimal last = {0};
    bool printed = false;
    for (size_t entry = 0; entry < list->count; entry++) {
        if ((tallies[entry] > 0) != counts || list->repeated[entry])
            continue;
        size_t length;
        const uint8_t *bytes = list_entry(list, entry, &length);
        if (length == 0)
            continue;
        if (counts) {
            put_end(out, store_decimal(put_start(out, DECIMAL_ROOM), tallies[entry], &last));
            put_byte(out, '\t');
        }
        put_bytes(out, bytes, length);
        put_byte(out, options->terminator);
        printed = true;
    }
    return printed;
}
