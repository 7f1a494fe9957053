/* Replacing in a column. A row's matches may come in several batches, so they are gathered until the next
 * row's begin. */
#include "api/arguments.h"
#include "api/search/options.h"

struct rewriting {
    const manygrep_column *column;
    manygrep_search_options options;
    struct replacements replacements;
    uint64_t row;
    struct buffer matches, text; /* of that row */
    manygrep_status status;
};

static manygrep_status rewrite_row(struct rewriting *rewriting) {
    struct matches_ahead ahead = {(const manygrep_match *)rewriting->matches.bytes,
                                  .count = rewriting->matches.size / sizeof(manygrep_match)};
    if (ahead.count == 0)
        return MANYGREP_OK;
    const size_t start = column_offset(rewriting->column, rewriting->row);
    const size_t size = column_offset(rewriting->column, rewriting->row + 1) - start;
    const uint8_t *bytes = (const uint8_t *)rewriting->column->bytes + start;
    struct buffer *text = &rewriting->text;
    text->size = rewriting->matches.size = 0;
    uint64_t at = 0;
    for (const manygrep_match *match; (match = take_stretch(&ahead, size)); at = ahead.replaced_end) {
        const struct change change = replacement_of(&rewriting->replacements, match);
        TRY(buffer_append(text, bytes + at, change.offset - at));
        TRY(buffer_append(text, change.bytes, change.size));
    }
    TRY(buffer_append(text, bytes + at, size - at));
    const manygrep_search_options *options = &rewriting->options;
    const int answer =
        options->on_text(options->context, rewriting->row, text->size > 0 ? text->bytes : bytes, text->size);
    return answer != 0 ? MANYGREP_STOPPED : MANYGREP_OK;
}

static int gather(void *context, const uint64_t *rows, const manygrep_match *matches, size_t count) {
    struct rewriting *rewriting = context;
    for (size_t i = 0; i < count && rewriting->status == MANYGREP_OK; i++) {
        if (rows[i] != rewriting->row)
            rewriting->status = rewrite_row(rewriting);
        rewriting->row = rows[i];
        if (rewriting->status == MANYGREP_OK)
            rewriting->status = buffer_append(&rewriting->matches, &matches[i], sizeof *matches);
    }
    return rewriting->status != MANYGREP_OK;
}

manygrep_status manygrep_replace_column(manygrep_scanner *scanner, const manygrep_column *column,
                                        const manygrep_search_options *options) {
    struct rewriting rewriting = {.column = column};
    TRY(import_search_options(scanner, options, &rewriting.options));
    const char *other = option_for_inputs(&rewriting.options);
    if (other || !rewriting.options.on_text)
        return other ? REFUSE("%s cannot be used with a column", other) : REFUSE("`on_text` is NULL");
    const struct query own_keys = {0}; /* the matches of a column have their entries already */
    rewriting.replacements = replacements_of(scanner->listing, &rewriting.options);
    rewriting.replacements.query = &own_keys;
    const manygrep_kind kind =
        rewriting.options.flags & MANYGREP_OVERLAP ? MANYGREP_ALL : MANYGREP_LEFTMOST_LONGEST;
    manygrep_status status = manygrep_scan_column(scanner, column, kind, gather, &rewriting);
    if (status == MANYGREP_OK)
        status = rewrite_row(&rewriting);
    buffer_free(&rewriting.matches);
    buffer_free(&rewriting.text);
    return rewriting.status != MANYGREP_OK ? rewriting.status : status;
}
