/* Expressions are judged by their spelling alone. That is enough for a warning. */
#include "search/cautions.h"

#include "search/selection_runs.h"

#include <stdio.h>

bool cautions_meet_cr(const struct cautions *cautions, const struct piece *first) {
    if (!cautions->query)
        return false;
    const struct framed line = record_round(first, first->bytes, cautions->line_ends);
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

/* About the first expression that ends at a $ and seems to allow for no CR before it. */
static void warn_about_cr(const struct query *query, caution_callback *warn, void *context) {
    for (size_t entry = 0; entry < query->entries->count; entry++) {
        size_t length;
        const uint8_t *bytes = list_entry(query->entries, entry, &length);
        if (has_end_anchor(bytes, length) && !allows_for_cr(bytes, length)) {
            char text[200];
            snprintf(
                text, sizeof text,
                "its lines end with CRLF, and the $ of %s does not match before a CR; write \\s*$ for it",
                query_quote(query, entry).text);
            warn(context, "anchor-before-cr", text);
            return;
        }
    }
}

void cautions_tell(struct cautions *cautions, struct ended_input ended, caution_callback *warn,
                   void *context) {
    const struct input *input = ended.input;
    const bool is_searched = has_own_text(input) && !ended.is_skipped;
    if (is_searched && format_is_unsupported(input->format))
        warn(context, "not-decoded", format_warning(input->format, true).text);
    if (input->ends_like_zip)
        warn(context, "not-decoded", ZIP_END_WARNING);
    if (is_searched && input->has_other_mark)
        warn(
            context, "other-encoding",
            "it has the byte order mark of another encoding than --encoding names, so matches may be missed; "
            "search it by itself");
    /* Once in a search, for a tree may hold thousands of such files. */
    if (is_searched && ended.meets_cr && !cautions->has_met_cr) {
        cautions->has_met_cr = true;
        warn_about_cr(cautions->query, warn, context);
    }
    if (input->lacks_closing_block && (input->is_unpacked || has_own_text(input)))
        warn(context, "no-closing-block", BGZF_WARNING);
}
