/* The flags are translated here into the terms of the parts that do the work, none of which knows a flag. */
#include "cli/report/needs.h"

const struct printer *printer_needed(const struct options *options) {
    if (options->show != SHOW_TEXT)
        return NULL;
    if (options->only_matching && !options->invert)
        return &match_printer;
    return is_sequence_kind(options->recipe.records.kind) ? &sequence_printer : &line_printer;
}

struct selection_options selection_needed(const struct options *options) {
    return (struct selection_options){
        .invert = options->invert,
        .terminator = options->terminator,
        .binary_files = options->binary_files,
        .max_count = options->max_count,
        .one_enough = one_line_is_enough(options),
    };
}

static bool prints_context(const struct options *options) {
    return options->passthru || options->before > 0 || options->after > 0;
}

/* The matches that a printer shows or replaces. */
static unsigned matches_needed(const struct style *style) {
    const struct options *options = style->options;
    if (options->overlap)
        return OUTPUT_ALL;
    const bool prints_matched_lines = !options->invert || prints_context(options);
    return prints_matched_lines && (options->only_matching || options->replaces || style->colored)
               ? OUTPUT_LONGEST
               : 0;
}

unsigned outputs_needed(const struct style *style, const struct selection_options *selecting) {
    if (shows_tallies(style->options))
        return OUTPUT_TALLIES;
    return selection_outputs(selecting) | (selecting->show ? matches_needed(style) : 0);
}

enum text_use text_needed(const struct options *options, const struct selection_options *selecting) {
    if (options->by_records)
        return USES_ALL_TEXT;
    if (shows_tallies(options) || selection_outputs(selecting) == OUTPUT_COUNT)
        return USES_NO_TEXT;
    return options->invert || prints_context(options) ? USES_ALL_TEXT : USES_MATCHED_LINES;
}

bool order_is_needed(const struct options *options) {
    return options->before > 0 || options->after > 0 || options->group_separator ||
           options->max_count != UNLIMITED;
}

struct shard_options shard_needed(const struct options *options, const struct selection_options *selecting) {
    return (struct shard_options){
        .index = options->shard_index,
        .count = options->shard_count,
        .terminator = options->terminator,
        .records = options->recipe.records.kind,
        .whole_files = order_is_needed(options) || options->line_numbers || options->encoding ||
                       options->show == SHOW_FILES_WITH || options->show == SHOW_FILES_WITHOUT,
        .decode = !options->recipe.strict,
        .binary_head = selection_heeds_nul(selecting) ? HEAD_SIZE : 0,
        .standard_input_name = options->label,
    };
}
