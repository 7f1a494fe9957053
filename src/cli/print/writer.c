/* Output is formatted straight into the room of a buffer. The hot functions are compiled twice, so that
 * output without colour pays nothing for it. */
#include "cli/print/writer.h"

#include "base/utf8.h"
#include "cli/print/output.h"

/* The digits of the largest offset: the width under -T where the size of the text is not known. */
enum {
    WIDEST_NUMBER = 19
};

/* Most matches and lines are no longer than these. Copying that many bytes, whatever the length, spares a
 * call and a branch that cannot be predicted. */
enum {
    SHORT_MATCH = 16,
    SHORT_LINE = 96
};

void style_start(struct style *style, const struct options *options, const struct loaded_list *loaded,
                 const struct json_keys *keys) {
    *style = (struct style){
        .options = options,
        .loaded = loaded,
        .keys = keys,
        .replacements = {(const uint8_t *)options->replacement,
                         options->replacement ? strlen(options->replacement) : 0, fields_replacement,
                         &loaded->fields, &loaded->query},
        .colored = options->color == WHEN_ALWAYS || (options->color == WHEN_AUTO && terminal_wants_color()),
        .prefix_room = 2 * DECIMAL_ROOM + 4, /* two numbers, three separators and a tab */
    };
    if (!style->colored)
        return;
    style->colors = colors_from_environment();
    for (enum color color = COLOR_NAME; color <= COLOR_BYTE_OFFSET; color++)
        style->prefix_room += paint_room(&style->colors, color) + paint_room(&style->colors, COLOR_SEPARATOR);
}

static unsigned number_width(const struct options *options, const struct input *input) {
    if (input->file_start < 0)
        return WIDEST_NUMBER;
    uint8_t digits[DECIMAL_ROOM];
    return (unsigned)(store_decimal(digits, input->file_size + options->line_numbers, &(struct decimal){0}) -
                      digits);
}

struct writer writer_make(const struct style *style, const struct input *input, const char *name,
                          struct buffer *out) {
    const struct options *options = style->options;
    return (struct writer){
        .style = style,
        .out = out,
        .prefixes =
            {
                .name = name,
                .name_length = name ? strlen(name) : 0,
                .first_offset = input->range_from,
                .number_width = options->initial_tab ? number_width(options, input) : 0,
                .null_after_name = options->null_after_name,
                .line_numbers = options->line_numbers,
                .byte_offsets = options->byte_offsets,
                .tab = options->initial_tab && (name || options->line_numbers || options->byte_offsets),
            },
        .checks_utf8 = options->utf8_locale && options->binary_files != BINARY_AS_TEXT,
    };
}

bool writes_verbatim(const struct writer *writer) {
    const struct prefixes *prefixes = &writer->prefixes;
    bool prefixed = prefixes->name || prefixes->line_numbers || prefixes->byte_offsets;
    const struct options *options = writer->style->options;
    return !prefixed && !writer->style->colored && !options->only_matching && !options->replaces;
}

/* `colors` is NULL, as a constant, for output without colour. */
PORTABLE uint8_t *store_painted(uint8_t *at, const void *bytes, size_t size, const struct colors *colors,
                                enum color color) {
    if (!colors)
        return store_bytes(at, bytes, size);
    return store_paint_end(store_bytes(store_paint_start(at, colors, color), bytes, size), colors, color);
}

PORTABLE uint8_t *store_number(uint8_t *at, uint64_t number, struct decimal *last, unsigned width,
                               const struct colors *colors, enum color color) {
    if (colors)
        at = store_paint_start(at, colors, color);
    uint8_t *end = store_decimal(at, number, last);
    size_t length = (size_t)(end - at);
    if (length < width) {
        end = at + width;
        memmove(end - length, at, length);
        memset(at, ' ', width - length);
    }
    return colors ? store_paint_end(end, colors, color) : end;
}

PORTABLE uint8_t *store_name(uint8_t *at, const struct prefixes *prefixes, char separator,
                             const struct colors *colors) {
    if (!prefixes->name)
        return at;
    at = store_painted(at, prefixes->name, prefixes->name_length, colors, COLOR_NAME);
    if (!prefixes->null_after_name)
        return store_painted(at, &separator, 1, colors, COLOR_SEPARATOR);
    *at = '\0';
    return at + 1;
}

/* What the prefixes tell of a line or a match. */
struct place {
    uint64_t line_number;
    uint64_t offset;
    char separator;
    bool has_text; /* the line is not empty */
};

PORTABLE uint8_t *store_prefixes(uint8_t *at, struct prefixes *prefixes, struct place place,
                                 const struct colors *colors) {
    at = store_name(at, prefixes, place.separator, colors);
    if (prefixes->line_numbers) {
        at = store_number(at, place.line_number, &prefixes->last_line_number, prefixes->number_width, colors,
                          COLOR_LINE_NUMBER);
        at = store_painted(at, &place.separator, 1, colors, COLOR_SEPARATOR);
    }
    if (prefixes->byte_offsets) {
        at = store_number(at, prefixes->first_offset + place.offset, &prefixes->last_offset,
                          prefixes->number_width, colors, COLOR_BYTE_OFFSET);
        at = store_painted(at, &place.separator, 1, colors, COLOR_SEPARATOR);
    }
    if (prefixes->tab && place.has_text)
        *at++ = '\t';
    return at;
}

PORTABLE size_t prefix_room(const struct writer *writer) {
    return writer->style->prefix_room + writer->prefixes.name_length;
}

static void put_paint_start(struct writer *writer, enum color color) {
    const struct colors *colors = &writer->style->colors;
    put_end(writer->out, store_paint_start(put_start(writer->out, paint_room(colors, color)), colors, color));
}

static void put_painted(struct writer *writer, const void *bytes, size_t size, enum color color) {
    const struct colors *colors = &writer->style->colors;
    put_paint_start(writer, color);
    put_bytes(writer->out, bytes, size);
    put_end(writer->out, store_paint_end(put_start(writer->out, paint_room(colors, color)), colors, color));
}

void put_group_separator(struct writer *writer) {
    const char *separator = writer->style->options->group_separator;
    put_painted(writer, separator, strlen(separator), COLOR_SEPARATOR);
    put_byte(writer->out, '\n');
}

void enter_group(struct writer *writer, uint64_t first, uint64_t end) {
    struct groups *groups = writer->groups;
    if (!groups)
        return;
    if (groups->begun ? first > groups->end : groups->after_others)
        put_group_separator(writer);
    groups->begun = true;
    groups->end = end;
}

/* Under -v, only lines of context hold matches. */
PORTABLE enum color match_color(const struct options *options) {
    return options->invert ? COLOR_CONTEXT_MATCH : COLOR_SELECTED_MATCH;
}

/* Takes SHORT_MATCH bytes. */
PORTABLE bool is_short_ascii(const uint8_t *bytes) {
    return !((load_word(bytes) | load_word(bytes + 8)) & EVERY_BYTE(0x80));
}

PORTABLE void put_matches_in(struct writer *writer, struct lines part, const struct colors *colors) {
    const struct options *options = writer->style->options;
    const uint8_t terminator = options->terminator;
    const bool checks_utf8 = writer->checks_utf8;
    const enum color color = match_color(options);
    const size_t room = prefix_room(writer) + (colors ? paint_room(colors, color) : SHORT_MATCH) + 1;
    struct buffer *out = writer->out;
    struct place place = {
        .line_number = part.first + 1, .separator = options->invert ? '-' : ':', .has_text = true};
    const manygrep_match *match = writer->ahead.next;
    size_t left = writer->ahead.count;
    for (; left > 0 && match->offset - part.offset < part.size; match++, left--) {
        place.offset = match->offset;
        size_t length = match->length;
        size_t start = place.offset - part.offset;
        const uint8_t *bytes = part.bytes + start;
        bool is_short = !colors && length <= SHORT_MATCH && start + SHORT_MATCH <= part.size;
        if (checks_utf8 && !(is_short && is_short_ascii(bytes)) && !utf8_is_valid(bytes, length)) {
            writer->withheld = true;
            continue;
        }
        uint8_t *at = store_prefixes(put_start(out, room + length), &writer->prefixes, place, colors);
        if (is_short)
            at = (uint8_t *)memcpy(at, bytes, SHORT_MATCH) + length;
        else
            at = store_painted(at, bytes, length, colors, color);
        *at++ = terminator;
        put_end(out, at);
    }
    writer->ahead.next = match;
    writer->ahead.count = left;
}

static void put_prefixes(struct writer *writer, struct place place) {
    uint8_t *at = put_start(writer->out, prefix_room(writer));
    put_end(writer->out, store_prefixes(at, &writer->prefixes, place,
                                        writer->style->colored ? &writer->style->colors : NULL));
}

/* A line of its own, as under -o. */
static void put_match_line(struct writer *writer, struct place place, const uint8_t *bytes, size_t size) {
    put_prefixes(writer, place);
    if (writer->style->colored)
        put_painted(writer, bytes, size, match_color(writer->style->options));
    else
        put_bytes(writer->out, bytes, size);
    put_byte(writer->out, writer->style->options->terminator);
}

static void put_replacements(struct writer *writer, const struct lines *part) {
    for (const manygrep_match *match; (match = take_stretch(&writer->ahead, part->offset + part->size));) {
        const struct change change = replacement_of(&writer->style->replacements, match);
        put_match_line(writer, (struct place){part->first + 1, match->offset, ':', true}, change.bytes,
                       change.size);
    }
}

static inline struct change replacement_in_line(struct writer *writer, const manygrep_match *match,
                                                struct buffer *scratch) {
    const struct replacements *replacements = &writer->style->replacements;
    if (!writer->piece || !writer->piece->records)
        return replacement_of(replacements, match);
    struct change change;
    if (replacement_in_record(replacements, writer->piece, &writer->ahead, match, scratch, &change) !=
        MANYGREP_OK)
        exit_without_memory();
    return change;
}

void put_replaced(struct writer *writer, struct lines text) {
    struct buffer scratch = {0};
    size_t at = 0;
    pass_matches(&writer->ahead, text.offset);
    for (const manygrep_match *match; (match = take_stretch(&writer->ahead, text.offset + text.size));) {
        const struct change change = replacement_in_line(writer, match, &scratch);
        put_bytes(writer->out, text.bytes + at, change.offset - text.offset - at);
        put_bytes(writer->out, change.bytes, change.size);
        at = writer->ahead.replaced_end - text.offset;
    }
    if (at < text.size)
        put_bytes(writer->out, text.bytes + at, text.size - at);
    if (scratch.bytes)
        buffer_free(&scratch);
}

struct shown_match show_match(const struct writer *writer, const struct lines *part,
                              const manygrep_match *match, struct buffer *scratch) {
    const uint8_t *bytes = part->bytes + (match->offset - part->offset);
    if (!has_fields(writer->style->options))
        return (struct shown_match){bytes, match->length, part->first + 1};
    const struct piece *piece = writer->piece;
    const struct origin *origin = piece ? origin_of(piece, match) : NULL;
    const enum spelling_kind spelling = origin ? origin->spelling : writer->spellings[match - writer->copies];
    scratch->size = 0;
    if (decode_match(spelling, bytes, match->length, scratch) != MANYGREP_OK)
        exit_without_memory();
    return (struct shown_match){scratch->bytes, scratch->size,
                                origin ? match_line(piece, match) : part->first + 1};
}

static void put_decoded_matches(struct writer *writer, const struct lines *part) {
    const char separator = writer->style->options->invert ? '-' : ':';
    const manygrep_match *match = writer->ahead.next;
    struct buffer scratch = {0};
    for (size_t left = pass_matches(&writer->ahead, part->offset + part->size); left > 0; left--, match++) {
        const struct shown_match shown = show_match(writer, part, match, &scratch);
        put_match_line(writer, (struct place){shown.line_number, match->offset, separator, true}, shown.bytes,
                       shown.size);
    }
    buffer_free(&scratch);
}

void put_matches(struct writer *writer, const struct lines *part) {
    if (writer->style->options->json)
        put_json_matches(writer, part);
    else if (writer->style->options->replaces)
        put_replacements(writer, part);
    else if (has_fields(writer->style->options))
        put_decoded_matches(writer, part);
    else if (writer->style->colored)
        put_matches_in(writer, *part, &writer->style->colors);
    else
        put_matches_in(writer, *part, NULL);
}

/* A line's own colour is set again before each match, and ended only after the last, before any CR. */
static void put_colored_text(struct writer *writer, const struct lines *line, bool selected) {
    const struct options *options = writer->style->options;
    const struct colors *colors = &writer->style->colors;
    bool swapped = options->invert && colors->reverse;
    enum color line_color = selected != swapped ? COLOR_SELECTED_LINE : COLOR_CONTEXT_LINE;
    size_t at = 0;
    if (options->replaces ||
        (selected != options->invert && colors->paints[match_color(options)].length > 0)) {
        struct buffer scratch = {0};
        pass_matches(&writer->ahead, line->offset);
        for (const manygrep_match *match;
             (match = take_stretch(&writer->ahead, line->offset + line->size));) {
            const struct change shown =
                options->replaces
                    ? replacement_in_line(writer, match, &scratch)
                    : (struct change){match->offset, line->bytes + (match->offset - line->offset),
                                      writer->ahead.replaced_end - match->offset};
            const size_t start = shown.offset - line->offset;
            if (start < at) /* a sequence's id is part of its name too */
                continue;
            put_paint_start(writer, line_color);
            put_bytes(writer->out, line->bytes + at, start - at);
            put_painted(writer, shown.bytes, shown.size, match_color(options));
            at = writer->ahead.replaced_end - line->offset;
        }
        buffer_free(&scratch);
    }
    size_t end = line->size - 1;
    end -= end > at && line->bytes[end - 1] == '\r';
    if (end > at)
        put_painted(writer, line->bytes + at, end - at, line_color);
    put_bytes(writer->out, line->bytes + end, line->size - end);
}

/* With its matches coloured or replaced. */
static void put_changed_line(struct writer *writer, const struct lines *line, bool selected) {
    put_prefixes(writer, (struct place){line->first + 1, line->offset, selected ? ':' : '-', line->size > 1});
    if (writer->style->colored)
        put_colored_text(writer, line, selected);
    else
        put_replaced(writer, *line);
}

static void put_prefixed_lines(struct writer *writer, struct lines lines, bool selected) {
    const uint8_t terminator = writer->style->options->terminator;
    const size_t room = prefix_room(writer) + SHORT_LINE;
    struct buffer *out = writer->out;
    for (size_t start = 0, number = lines.first + 1; start < lines.size; number++) {
        const uint8_t *bytes = lines.bytes + start;
        size_t size = lines.count == 1 ? lines.size
                                       : (size_t)((const uint8_t *)rawmemchr(bytes, terminator) - bytes) + 1;
        struct place place = {number, lines.offset + start, selected ? ':' : '-', size > 1};
        uint8_t *at = store_prefixes(put_start(out, room), &writer->prefixes, place, NULL);
        if (size <= SHORT_LINE && start + SHORT_LINE <= lines.size) {
            put_end(out, (uint8_t *)memcpy(at, bytes, SHORT_LINE) + size);
        } else {
            put_end(out, at);
            put_bytes(out, bytes, size);
        }
        start += size;
    }
}

/* None of them is withheld. */
static void put_shown_lines(struct writer *writer, struct lines lines, bool selected) {
    const struct options *options = writer->style->options;
    enter_group(writer, lines.first, lines.first + lines.count);
    if (writes_verbatim(writer)) {
        put_bytes(writer->out, lines.bytes, lines.size);
    } else if (options->only_matching) {
        while (lines.count > 0 && selected != options->invert) {
            struct lines line = take_first_lines(&lines, 1, options->terminator);
            pass_matches(&writer->ahead, line.offset);
            put_matches(writer, &line);
        }
    } else if (writer->style->colored || options->replaces) {
        while (lines.count > 0) {
            struct lines line = take_first_lines(&lines, 1, options->terminator);
            put_changed_line(writer, &line, selected);
        }
    } else {
        put_prefixed_lines(writer, lines, selected);
    }
}

void put_lines(struct writer *writer, struct lines lines, bool selected) {
    const struct options *options = writer->style->options;
    if (lines.count == 0)
        return;
    if (!writer->checks_utf8 || options->only_matching || utf8_is_valid(lines.bytes, lines.size)) {
        put_shown_lines(writer, lines, selected);
        return;
    }
    while (lines.count > 0) {
        struct lines line = take_first_lines(&lines, 1, options->terminator);
        if (utf8_is_valid(line.bytes, line.size))
            put_shown_lines(writer, line, selected);
        else
            writer->withheld = true;
    }
}

void put_block(struct writer *writer, const struct lines *block) {
    if (writes_verbatim(writer))
        put_bytes(writer->out, block->bytes, block->size);
    else if (writer->style->colored)
        put_changed_line(writer, block, true);
    else
        put_prefixed_lines(writer, *block, true);
}

void put_count(struct writer *writer, uint64_t count) {
    uint8_t *at = store_name(put_start(writer->out, prefix_room(writer)), &writer->prefixes, ':',
                             &writer->style->colors);
    at = store_decimal(at, count, &(struct decimal){0});
    *at++ = '\n';
    put_end(writer->out, at);
}

void put_name(struct writer *writer, const char *name) {
    put_painted(writer, name, strlen(name), COLOR_NAME);
    put_byte(writer->out, writer->style->options->null_after_name ? '\0' : '\n');
}
