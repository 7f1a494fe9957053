/* Expressions are judged by their spelling alone. That is enough for a warning. */
#include "cli/report/anchors.h"

#include "search/selection_runs.h"

/* -x disregards the CR, and the strings of records have none. */
bool expressions_meet_cr(const struct options *options, const struct piece *first) {
    const struct recipe *recipe = &options->recipe;
    if (recipe->syntax == SYNTAX_FIXED || recipe->strict || recipe->matching.whole_lines ||
        has_fields(options))
        return false;
    const struct framed line = record_round(first, first->bytes, recipe->records.line_ends);
    return line.size >= 2 && memcmp(line.bytes + line.size - 2, "\r\n", 2) == 0;
}

/* At the end of the expression, of a group or of a branch. */
static bool has_end_anchor(const uint8_t *bytes, size_t length) {
    for (size_t at = 0; at < length; at += 1 + (bytes[at] == '\\')) {
        const size_t next = at + 1 + (at + 2 < length && bytes[at + 1] == '\\');
        if (bytes[at] == '$' && (next == length || bytes[next] == ')' || bytes[next] == '|'))
            return true;
    }
    return false;
}

static bool allows_for_cr(const uint8_t *bytes, size_t length) {
    static const char *const spellings[] = {"\r",           "\\r", "\\s*$", "\\s?$", "[:space:]]*$",
                                            "[:space:]]?$", ".*$", ".+$",   ".?$"};
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        if (memmem(bytes, length, spellings[i], strlen(spellings[i])))
            return true;
    return false;
}

size_t find_anchor_without_cr(const struct query *query) {
    for (size_t entry = 0; entry < query->entries->count; entry++) {
        size_t length;
        const uint8_t *bytes = list_entry(query->entries, entry, &length);
        if (has_end_anchor(bytes, length) && !allows_for_cr(bytes, length))
            return entry;
    }
    return SIZE_MAX;
}
