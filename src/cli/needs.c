/* From the options to the least work that serves them. */
#include "cli/needs.h"

static enum line_ends line_ends_of(const struct options *options) {
    if (options->terminator == '\0')
        return LINES_NUL;
    return options->binary_files == BINARY_AS_TEXT ? LINES_LF : LINES_LF_OR_NUL;
}

static const struct printer *printer_for(const struct options *options) {
    if (options->show != SHOW_TEXT)
        return NULL;
    return options->only_matching && !options->invert ? &match_printer : &line_printer;
}

/* The least that the engines must tell. */
static unsigned outputs_needed(const struct options *options, const struct needs *needs, bool colored) {
    if (shows_tallies(options))
        return OUTPUT_TALLIES;
    if (options->overlap && needs->printer)
        return OUTPUT_LINES | OUTPUT_ALL;
    if (!needs->printer) {
        bool stops_at_line = options->max_count != UNLIMITED && !needs->one_enough;
        return stops_at_line || needs->heeds_nul ? OUTPUT_LINES : OUTPUT_COUNT;
    }
    bool prints_matched_lines =
        !options->invert || options->passthru || options->before > 0 || options->after > 0;
    bool shows_matches = prints_matched_lines && (options->only_matching || options->replaces || colored);
    return OUTPUT_LINES | (shows_matches ? OUTPUT_LONGEST : 0);
}

struct needs needs_of(const struct options *options, bool colored) {
    struct needs needs = {
        .printer = printer_for(options),
        .line_ends = line_ends_of(options),
        .one_enough = options->show != SHOW_TEXT && options->show != SHOW_COUNTS && !shows_tallies(options),
        .in_order = options->before > 0 || options->after > 0 || options->group_separator ||
                    options->max_count != UNLIMITED,
    };
    needs.heeds_nul =
        needs.line_ends == LINES_LF_OR_NUL && (needs.printer || options->binary_files == BINARY_SKIPPED);
    needs.whole_files = needs.in_order || options->line_numbers || options->show == SHOW_FILES_WITH ||
                        options->show == SHOW_FILES_WITHOUT;
    needs.outputs = outputs_needed(options, &needs, colored);
    return needs;
}
