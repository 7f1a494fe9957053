/* A table's layout is found from its first lines. They may declare it. Otherwise columns that are given by
 * name lead to a hunt for the header, which shows the separator; and for columns that are given by number,
 * each separator is tried on a sample of rows. Where two readings are as good, it fails and says why. */
#include "load/layout.h"

#include "load/directives.h"
#include "load/header.h"

/* Higher is likelier; 0 splits no row. */
static unsigned rank_of(const struct sample *sample) {
    return (unsigned)(sample->split > 0) + splits_most(sample) + splits_evenly(sample);
}

static const char *separator_name(uint32_t separator) {
    if (separator == '\t')
        return "tabs";
    return separator == ',' ? "commas" : "semicolons";
}

static bool pipes_split_better(const struct layout *layout, const struct sample *best) {
    const struct sample pipes = sample_rows(layout->rows, '|', SAMPLE_ROWS);
    return splits_most(&pipes) &&
           (rank_of(&pipes) == rank_of(best) ? pipes.width > best->width : rank_of(&pipes) > rank_of(best));
}

static manygrep_status guess_separator(const struct layout *layout, struct sample *best) {
    struct sample rival = {0};
    *best = (struct sample){.separator = NO_SEPARATOR};
    for (const char *separator = USUAL_SEPARATORS; *separator; separator++) {
        struct sample sample = sample_rows(layout->rows, (uint8_t)*separator, SAMPLE_ROWS);
        if (rank_of(&sample) > rank_of(best))
            *best = sample;
        else if (rank_of(&sample) > rank_of(&rival))
            rival = sample;
    }
    if (best->split > 0 && rank_of(best) == rank_of(&rival) && best->separator != '\t')
        return REFUSE_TABLE("both commas and semicolons could separate the cells; give --list-separator, or "
                            "add a header or a first line such as sep=;");
    if (rank_of(best) == 1)
        return REFUSE_TABLE("only a few rows hold %s, which may or may not separate cells; give "
                            "--list-separator, or add a header and name the column",
                            separator_name(best->separator));
    return MANYGREP_OK;
}

static manygrep_status lay_out_by_sample(struct layout *layout) {
    struct sample best;
    if (layout->is_declared)
        best = sample_rows(layout->rows, layout->rows.separator, SAMPLE_ROWS);
    else
        TRY(guess_separator(layout, &best));
    layout->looks_piped = !layout->is_declared && pipes_split_better(layout, &best);
    layout->rows.separator = best.separator;
    layout->rows.spaced = best.split > 0 && best.tight == 0;
    layout->width = LARGER(best.width, 1);
    return MANYGREP_OK;
}

static void take_header(struct layout *layout, const struct shape *header) {
    layout->header = header->start;
    layout->rows = header->next;
    layout->width = header->width;
    layout->named_width = header->filled_width;
    layout->rows.spaced = header->filled_width > 1 && header->tight == 0;
}

static bool would_split_evenly(const struct layout *layout, uint32_t separator) {
    const struct sample sample = sample_rows(layout->rows, separator, SAMPLE_ROWS);
    return splits_evenly(&sample);
}

static manygrep_status lay_out_by_header(const uint8_t *table, const struct load_options *options,
                                         struct layout *layout) {
    const uint32_t declared = layout->rows.separator;
    struct header header;
    TRY(header_find(table, layout->rows, options, &header));
    take_header(layout, &header.shape);
    layout->header_is_late = header.is_late;
    if (layout->width > 1)
        return MANYGREP_OK;
    if (layout->is_declared) {
        layout->looks_wider = would_split_evenly(layout, declared);
        return MANYGREP_OK;
    }
    for (const char *separator = USUAL_SEPARATORS; *separator; separator++)
        layout->looks_wider |= would_split_evenly(layout, (uint8_t)*separator);
    layout->looks_piped = !layout->looks_wider && would_split_evenly(layout, '|');
    return MANYGREP_OK;
}

static void lay_out_as_zeek(const struct load_options *options, struct layout *layout) {
    const struct shape fields = shape_of(layout->zeek_fields, layout->zeek_fields.separator, NULL);
    take_header(layout, &fields);
    if (!columns_are_named(&options->entry_columns))
        layout->header.at = NULL;
}

/* Passes a sep= line. A separator that the user has given wins over it. */
static manygrep_status take_declared(struct layout *layout, struct row_cursor line, uint32_t separator) {
    if (!layout->is_declared && separator == NO_SEPARATOR)
        return REFUSE_TABLE(
            "the sep= line must name one character, other than a quote; mend it, or give --list-separator");
    line_skip(&line);
    layout->rows.at = line.at;
    if (!layout->is_declared)
        layout->rows.separator = separator;
    layout->is_declared = true;
    return MANYGREP_OK;
}

/* They stand above all rows, among comments and empty lines. */
static manygrep_status read_directives(struct layout *layout, bool strict) {
    for (struct row_cursor line = layout->rows; row_start(&line); line_skip(&line)) {
        const uint32_t separator = declared_separator(&line);
        const bool is_usual = separator == '\t' || separator == ',' || separator == ';';
        if (separator != 0 && (is_usual || !strict))
            return take_declared(layout, line, separator);
        if (!strict && enter_zeek_fields(&line)) {
            layout->zeek_fields = line;
            layout->is_declared = true;
            break;
        }
        if (*line.at != '#' && !is_line_break(*line.at))
            break;
    }
    return MANYGREP_OK;
}

manygrep_status layout_find(const uint8_t *bytes, size_t size, const struct load_options *options,
                            struct layout *layout) {
    *layout = (struct layout){
        .rows = {bytes, bytes + size, options->separator ? options->separator : NO_SEPARATOR,
                 .formulas = !options->strict},
        .is_declared = options->separator != 0,
    };
    TRY(read_directives(layout, options->strict));
    if (layout->zeek_fields.at)
        lay_out_as_zeek(options, layout);
    else if (columns_are_named(&options->entry_columns))
        TRY(lay_out_by_header(bytes, options, layout));
    else
        TRY(lay_out_by_sample(layout));
    if (layout->width > MOST_COLUMNS)
        return FAIL(MANYGREP_ERROR_LIMIT, "the table has more than %d columns", MOST_COLUMNS);
    return MANYGREP_OK;
}

/* `*place` stays as it is if no column has the name. */
static manygrep_status find_named(struct row_cursor header, const char *name, size_t *place) {
    size_t count = 0;
    struct cell cell;
    for (size_t column = 0; cell_next(&header, &cell); column++)
        if (cell_trimmed(cell).size > 0 && has_name(cell, column, name) && count++ == 0)
            *place = column;
    if (count > 1)
        return REFUSE_TABLE("%zu columns are named \"%.60s\"; rename all but one", count, name);
    return MANYGREP_OK;
}

static void add_place(struct places *places, size_t place) {
    size_t at = 0;
    while (at < places->count && places->each[at] < place)
        at++;
    if (at < places->count && places->each[at] == place)
        return;
    memmove(places->each + at + 1, places->each + at, (places->count++ - at) * sizeof place);
    places->each[at] = place;
}

manygrep_status layout_find_columns(const struct layout *layout, const struct column *wanted, size_t count,
                                    struct places *places, bool *found) {
    places->count = 0;
    for (size_t i = 0; i < count; i++) {
        size_t place = wanted[i].name ? SIZE_MAX : wanted[i].number - 1;
        if (wanted[i].name)
            TRY(find_named(layout->header, wanted[i].name, &place));
        found[i] |= place < layout->width;
        /* Without a header, later rows may be wider than the first. */
        if (place < layout->width || !layout->header.at)
            add_place(places, place);
    }
    if (places->count > 0)
        return MANYGREP_OK;
    return wanted[0].name ? refuse_missing(&layout->header, wanted, count)
                          : REFUSE_TABLE("no column %zu (it has %zu)", wanted[0].number, layout->width);
}
