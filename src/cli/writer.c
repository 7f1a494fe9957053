/* Formatting. The hot functions are compiled twice, so that output without colour pays nothing for it. */
#include "cli/writer.h"

#include "base/utf8.h"
#include "cli/decimal.h"
#include "cli/output.h"

/* The digits of the largest offset: the width under -T where the size of the text is not known. */
enum {
    WIDEST_NUMBER = 19
};

void style_start(struct style *style, const struct options *options) {
    *style = (struct style){
        .options = options,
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
    return (unsigned)(store_decimal(digits, input->file_size + options->line_numbers) - digits);
}

struct writer writer_make(const struct style *style, const struct input *input, const char *name,
                          struct buffer *out) {
    const struct options *options = style->options;
    return (struct writer){
        .style = style,
        .out = out,
        .name = name,
        .name_length = name ? strlen(name) : 0,
        .number_width = options->initial_tab ? number_width(options, input) : 0,
        .checks_utf8 = options->matching.utf8 && options->binary_files != BINARY_AS_TEXT,
    };
}

PORTABLE bool has_prefix(const struct writer *writer) {
    return writer->name || writer->style->options->line_numbers || writer->style->options->byte_offsets;
}

bool writes_verbatim(const struct writer *writer) {
    return !has_prefix(writer) && !writer->style->colored && !writer->style->options->only_matching;
}

size_t pass_matches(struct writer *writer, uint64_t offset) {
    size_t passed = 0;
    for (; writer->match_count > 0 && writer->matches->offset < offset; passed++) {
        writer->matches++;
        writer->match_count--;
    }
    return passed;
}

/* `colors` is NULL, as a constant, for output without colour. */
PORTABLE uint8_t *store_painted(uint8_t *at, const void *bytes, size_t size, const struct colors *colors,
                                enum color color) {
    if (!colors)
        return mempcpy(at, bytes, size);
    return store_paint_end(mempcpy(store_paint_start(at, colors, color), bytes, size), colors, color);
}

PORTABLE uint8_t *store_number(uint8_t *at, uint64_t number, unsigned width, const struct colors *colors,
                               enum color color) {
    if (colors)
        at = store_paint_start(at, colors, color);
    uint8_t *end = store_decimal(at, number);
    size_t length = (size_t)(end - at);
    if (length < width) {
        end = at + width;
        memmove(end - length, at, length);
        memset(at, ' ', width - length);
    }
    return colors ? store_paint_end(end, colors, color) : end;
}

PORTABLE uint8_t *store_name(uint8_t *at, const struct writer *writer, char separator,
                             const struct colors *colors) {
    if (!writer->name)
        return at;
    at = store_painted(at, writer->name, writer->name_length, colors, COLOR_NAME);
    if (!writer->style->options->null_after_name)
        return store_painted(at, &separator, 1, colors, COLOR_SEPARATOR);
    *at = '\0';
    return at + 1;
}

/* What comes before a line or a match. */
struct prefix {
    uint64_t line_number;
    uint64_t offset;
    char separator;
    bool before_text; /* the line is not empty */
};

PORTABLE uint8_t *store_prefix(uint8_t *at, const struct writer *writer, struct prefix prefix,
                               const struct colors *colors) {
    const struct options *options = writer->style->options;
    at = store_name(at, writer, prefix.separator, colors);
    if (options->line_numbers) {
        at = store_number(at, prefix.line_number, writer->number_width, colors, COLOR_LINE_NUMBER);
        at = store_painted(at, &prefix.separator, 1, colors, COLOR_SEPARATOR);
    }
    if (options->byte_offsets) {
        at = store_number(at, prefix.offset, writer->number_width, colors, COLOR_BYTE_OFFSET);
        at = store_painted(at, &prefix.separator, 1, colors, COLOR_SEPARATOR);
    }
    if (options->initial_tab && prefix.before_text && has_prefix(writer))
        *at++ = '\t';
    return at;
}

PORTABLE size_t prefix_room(const struct writer *writer) {
    return writer->style->prefix_room + writer->name_length;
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

PORTABLE void put_matches_in(struct writer *writer, const struct lines *part, const struct colors *colors) {
    const struct options *options = writer->style->options;
    size_t room = prefix_room(writer) + (colors ? paint_room(colors, match_color(options)) : 0) + 1;
    struct prefix prefix = {
        .line_number = part->first + 1, .separator = options->invert ? '-' : ':', .before_text = true};
    size_t done = 0;
    for (; done < writer->match_count && writer->matches[done].offset < part->offset + part->size; done++) {
        manygrep_match match = writer->matches[done];
        const uint8_t *bytes = part->bytes + (match.offset - part->offset);
        if (writer->checks_utf8 && !utf8_is_valid(bytes, match.length)) {
            writer->withheld = true;
            continue;
        }
        prefix.offset = match.offset;
        uint8_t *at = store_prefix(put_start(writer->out, room + match.length), writer, prefix, colors);
        at = store_painted(at, bytes, match.length, colors, match_color(options));
        *at++ = options->terminator;
        put_end(writer->out, at);
    }
    if (done > 0) {
        writer->matches += done;
        writer->match_count -= done;
    }
}

void put_matches(struct writer *writer, const struct lines *part) {
    if (writer->style->colored)
        put_matches_in(writer, part, &writer->style->colors);
    else
        put_matches_in(writer, part, NULL);
}

/* A line's own colour is set again before each match, and ended only after the last, before any CR. */
static void put_colored_text(struct writer *writer, const struct lines *line, bool selected) {
    const struct options *options = writer->style->options;
    const struct colors *colors = &writer->style->colors;
    bool swapped = options->invert && colors->reverse;
    enum color line_color = selected != swapped ? COLOR_SELECTED_LINE : COLOR_CONTEXT_LINE;
    size_t at = 0;
    if (selected != options->invert && colors->paints[match_color(options)].length > 0) {
        pass_matches(writer, line->offset);
        const manygrep_match *match = writer->matches;
        for (size_t left = pass_matches(writer, line->offset + line->size); left > 0; left--, match++) {
            size_t start = match->offset - line->offset;
            put_paint_start(writer, line_color);
            put_bytes(writer->out, line->bytes + at, start - at);
            put_painted(writer, line->bytes + start, match->length, match_color(options));
            at = start + match->length;
        }
    }
    size_t end = line->size - 1;
    end -= end > at && line->bytes[end - 1] == '\r';
    if (end > at)
        put_painted(writer, line->bytes + at, end - at, line_color);
    put_bytes(writer->out, line->bytes + end, line->size - end);
}

static void put_line(struct writer *writer, const struct lines *line, bool selected) {
    const struct style *style = writer->style;
    if (style->options->only_matching) {
        pass_matches(writer, line->offset);
        put_matches(writer, line);
        return;
    }
    struct prefix prefix = {line->first + 1, line->offset, selected ? ':' : '-', line->size > 1};
    uint8_t *at = put_start(writer->out, prefix_room(writer));
    if (style->colored) {
        put_end(writer->out, store_prefix(at, writer, prefix, &style->colors));
        put_colored_text(writer, line, selected);
    } else {
        put_end(writer->out, store_prefix(at, writer, prefix, NULL));
        put_bytes(writer->out, line->bytes, line->size);
    }
}

void put_lines(struct writer *writer, struct lines lines, bool selected) {
    const struct options *options = writer->style->options;
    if (lines.count == 0)
        return;
    if (options->only_matching && selected == options->invert) {
        enter_group(writer, lines.first, lines.first + lines.count);
        return;
    }
    bool valid = !writer->checks_utf8 || options->only_matching || utf8_is_valid(lines.bytes, lines.size);
    if (valid && writes_verbatim(writer)) {
        enter_group(writer, lines.first, lines.first + lines.count);
        put_bytes(writer->out, lines.bytes, lines.size);
        return;
    }
    while (lines.count > 0) {
        struct lines line = take_first_lines(&lines, 1, options->terminator);
        if (!valid && !utf8_is_valid(line.bytes, line.size)) {
            writer->withheld = true;
            continue;
        }
        enter_group(writer, line.first, line.first + 1);
        put_line(writer, &line, selected);
    }
}

void put_count(struct writer *writer, uint64_t count) {
    uint8_t *at =
        store_name(put_start(writer->out, prefix_room(writer)), writer, ':', &writer->style->colors);
    at = store_decimal(at, count);
    *at++ = '\n';
    put_end(writer->out, at);
}

void put_name(struct writer *writer, const char *name) {
    put_painted(writer, name, strlen(name), COLOR_NAME);
    put_byte(writer->out, writer->style->options->null_after_name ? '\0' : '\n');
}
