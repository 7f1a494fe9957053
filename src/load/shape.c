/* Rows are split with a copy of the cursor, so a trial changes nothing. */
#include "load/shape.h"

#include "base/utf8.h"
#include "list/list.h"

/* A byte that is not UTF-8 equals only itself. */
static uint32_t next_folded(struct cell *cell) {
    uint32_t code;
    uint32_t length = utf8_decode(cell->bytes, cell->size, &code);
    uint32_t folded = length > 0 ? fold_code(code) : ~code;
    length = code == '"' && cell->doubled ? 1U << cell->doubled : LARGER(length, 1);
    cell->bytes += length;
    cell->size -= length;
    return folded;
}

bool names_are_equal(struct cell one, struct cell other) {
    one = cell_stripped(one, false);
    other = cell_stripped(other, false);
    while (one.size > 0 && other.size > 0)
        if (next_folded(&one) != next_folded(&other))
            return false;
    return one.size == 0 && other.size == 0;
}

/* A header's leading # is not read as part of its first name, but may be typed. */
bool has_name(struct cell cell, size_t place, const char *name) {
    name += place == 0 && name[0] == '#';
    return names_are_equal(cell, (struct cell){.bytes = (const uint8_t *)name, .size = strlen(name)});
}

static bool is_wanted(struct cell cell, size_t place, const struct columns *wanted) {
    for (size_t i = 0; wanted && columns_are_named(wanted) && i < wanted->count; i++)
        if (has_name(cell, place, wanted->each[i].name))
            return true;
    return false;
}

struct shape shape_of(struct row_cursor row, uint32_t separator, const struct columns *wanted) {
    row.separator = separator;
    row.row_ended = false;
    struct shape shape = {.start = row, .next = row};
    struct cell cell;
    for (const uint8_t *at = row.at; cell_next(&shape.next, &cell); at = shape.next.at, shape.width++) {
        if (cell_trimmed(cell).size == 0)
            continue;
        shape.filled++;
        shape.filled_width = shape.width + 1;
        shape.tight += shape.width > 0 && *at != ' ';
        if (is_wanted(cell, shape.width, wanted) && shape.named++ == 0)
            shape.column = shape.width;
    }
    if (shape.next.fault != QUOTES_SOUND) {
        shape = (struct shape){.start = row, .next = row};
        line_skip(&shape.next);
    }
    return shape;
}

static bool is_better(const struct shape *shape, const struct shape *best) {
    if ((shape->named > 0) != (best->named > 0))
        return shape->named > 0;
    const bool gives_way = shape->start.separator == '|' && best->named > 0 && best->width > 1;
    return shape->width > best->width && !gives_way;
}

struct shape best_shape(struct row_cursor row, const char *guesses, const struct columns *wanted) {
    bool commented = *row.at == '#';
    struct row_cursor line = row;
    line_skip(&line);
    while (row.at < row.end && *row.at == '#')
        row.at++;
    if (commented)
        row.end = line.at;
    struct shape best = shape_of(row, NO_SEPARATOR, wanted);
    const bool is_declared = row.separator != NO_SEPARATOR;
    for (size_t i = 0; is_declared ? i == 0 : guesses[i] != '\0'; i++) {
        struct shape shape = shape_of(row, is_declared ? row.separator : (uint8_t)guesses[i], wanted);
        if (is_better(&shape, &best))
            best = shape;
    }
    best.commented = commented;
    best.next.end = line.end;
    return best;
}

struct sample sample_rows(struct row_cursor cursor, uint32_t separator, size_t most_rows) {
    struct sample sample = {.separator = separator};
    while (sample.rows < most_rows && row_start(&cursor)) {
        if (cursor.end - cursor.at >= 2 && cursor.at[0] == '#' && cursor.at[1] == ' ') {
            line_skip(&cursor);
            continue;
        }
        struct shape row = shape_of(cursor, separator, NULL);
        bool may_be_comment = *cursor.at == '#' && row.width < 2;
        cursor.at = row.next.at;
        if (may_be_comment || (row.width > 0 && row.filled == 0))
            continue;
        sample.rows++;
        sample.tight += row.tight;
        if (row.width > 1 && sample.split++ == 0)
            sample.width = row.width;
        sample.even += row.width > 1 && row.width == sample.width;
    }
    return sample;
}
