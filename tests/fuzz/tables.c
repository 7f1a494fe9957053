/* The reader of CSV and TSV tables. It gets the input as it is, and must refuse it or stay within it; and it
 * gets the input's lines written as the cells of a sound table, and must return each of them.
 * An input is a setting and the table. */
#include "fuzz.h"

#include "load/table.h"

struct result {
    struct draft entries, replacements;
    struct buffer places;
};

static manygrep_status read_table(struct string table, const struct load_options *options,
                                  struct result *result) {
    bool has_column[MOST_ENTRY_COLUMNS] = {0};
    const struct table_output output = {&result->entries, &result->replacements, &result->places, has_column};
    struct layout layout;
    struct table_notes notes;
    return table_read(table.bytes, table.size, options, &output, &layout, &notes);
}

static void result_free(struct result *result) {
    draft_free(&result->entries);
    draft_free(&result->replacements);
    buffer_free(&result->places);
}

static void read_as_it_is(struct string table, uint8_t bits) {
    struct load_options options = {.trim = bits & 16, .replacement_column.number = bits >> 2 & 3};
    const struct columns numbers = {{{.number = bits & 3}, {.number = 2}}, bits & 64 ? 2 : 1};
    const struct columns names = {{{.name = "entry"}, {.name = "other"}}, numbers.count};
    options.entry_columns = bits & 3 ? numbers : names;
    struct result result = {0};
    if (read_table(table, &options, &result) == MANYGREP_OK) {
        const size_t count = draft_count(&result.entries);
        const struct cell_place *places = (const struct cell_place *)result.places.bytes;
        CHECK_EQUAL(result.places.size / sizeof *places, count);
        CHECK_EQUAL(draft_count(&result.replacements), options.replacement_column.number ? count : 0);
        for (size_t i = 0; i < count; i++) {
            CHECK(places[i].row < table.size);
            CHECK(i == 0 || places[i].row > places[i - 1].row ||
                  (places[i].row == places[i - 1].row && places[i].column > places[i - 1].column));
            size_t length;
            draft_entry(&result.entries, i, &length);
            CHECK(length > 0);
        }
    }
    result_free(&result);
}

static void write_quoted(struct buffer *table, struct string cell) {
    append(table, "\"", 1);
    for (size_t i = 0; i < cell.size; i++)
        for (int copies = cell.bytes[i] == '"' ? 2 : 1; copies > 0; copies--)
            append(table, cell.bytes + i, 1);
    append(table, "\"", 1);
}

static bool has_text(struct string cell) {
    while (cell.size > 0 && ascii_is_blank(cell.bytes[0]))
        take_byte(&cell);
    return cell.size > 0;
}

/* Cells are cut at 0x01, so that they may hold line ends. */
static void read_as_cells(struct string cells, uint8_t bits) {
    const char *separator = &",;\t"[bits % 3], *line_end = bits & 32 ? "\r\n" : "\n";
    struct buffer table = {0};
    struct draft written = {0};
    const struct cell name = {(const uint8_t *)"entry", 5, 0};
    bool repeats_header = false; /* such a row may be skipped */
    append(&table, "other", 5);
    append(&table, separator, 1);
    append(&table, "entry", 5);
    while (cells.size > 0) {
        append(&table, line_end, strlen(line_end));
        write_quoted(&table, take_until(&cells, 1));
        append(&table, separator, 1);
        const struct string entry = take_until(&cells, 1);
        write_quoted(&table, entry);
        repeats_header |= names_are_equal((struct cell){entry.bytes, entry.size, 0}, name);
        if (has_text(entry))
            CHECK_OK(draft_add(&written, entry.bytes, entry.size));
    }
    struct result result = {0};
    /* Strict, so that a cell is never taken for a formula. */
    const struct load_options options = {.strict = true, .entry_columns = {{{.name = "entry"}}, 1}};
    CHECK_OK(read_table((struct string){table.bytes, table.size}, &options, &result));
    const struct draft *found = &result.entries;
    if (!repeats_header) {
        CHECK_BYTES(found->spans.bytes, found->spans.size, written.spans.bytes, written.spans.size);
        CHECK_BYTES(found->bytes.bytes, found->bytes.size, written.bytes.bytes, written.bytes.size);
    }
    result_free(&result);
    draft_free(&written);
    buffer_free(&table);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    struct string table = {bytes, size};
    const uint8_t bits = take_byte(&table);
    read_as_it_is(table, bits);
    read_as_cells(table, bits);
    return 0;
}
