/* Lists in JSON Lines and FASTA. The loader gets the input as it is, and must refuse it exactly where a
 * search of it would meet a fault. It also gets the input's parts written as a sound list, and must return
 * each of them, and their k-mers must then be the keys. An input is a setting, a width, and the list. */
#include "fuzz.h"

#include "load/load.h"
#include "record/view.h"

#include <stdio.h>

static struct loader loader_for(bool is_fasta) {
    return (struct loader){.options = {.format = is_fasta ? LIST_FASTA : LIST_JSONL,
                                       .threads = 1,
                                       .whole_lines = true,
                                       .entry_columns = {{{.name = "a"}}, !is_fasta}}};
}

static void loader_free(struct loader *loader) {
    draft_free(&loader->draft);
    passages_free(&loader->passages);
    fields_free(&loader->fields);
}

/* It starts with a blank line, so that it is never taken for compressed, and ends with one after any Ctrl-Z.
 */
static void load_as_it_is(struct string input, bool is_fasta) {
    struct buffer list = {0};
    append(&list, "\n", 1);
    append(&list, input.bytes, input.size);
    append(&list, "\n \n", 3);
    const struct record_options options = {is_fasta ? RECORDS_FASTA : RECORDS_JSONL,
                                           LINES_LF,
                                           {{"a"}, !is_fasta},
                                           .sequence_fields = 1 << FIELD_ID};
    uint8_t *copy = copy_with_slack(list.bytes, list.size, 0);
    struct view view = {0};
    CHECK_OK(
        view_project(&view, &options, (struct framed){copy, (uint32_t)list.size}, (struct view_room){0}));
    bool lacks_key = false;
    for (uint32_t i = 0; !is_fasta && i < view.record_count; i++)
        lacks_key |= !view.records[i].is_gap && !view.found_paths;

    struct loader loader = loader_for(is_fasta);
    const bool is_loaded = load_memory(&loader, list.bytes, list.size, NULL) == MANYGREP_OK;
    CHECK_EQUAL(is_loaded, !view.broken && !view.has_faults && !lacks_key);
    const size_t count = draft_count(&loader.draft), strings = (view.records + view.record_count)[-1].strings;
    CHECK(!is_loaded || (is_fasta ? count == strings : count <= strings));
    loader_free(&loader);
    view_free(&view);
    free(copy);
    buffer_free(&list);
}

static void write_json(struct buffer *list, struct string part, size_t number) {
    append(list, "{\"b\": \"no\", \"a\": [\"", 19);
    for (size_t i = 0; i < part.size; i++) {
        const uint8_t byte = part.bytes[i];
        char escape[8];
        if (byte < ' ' || byte == '"' || byte == '\\' || (byte < 0x80 && (i + number) % 3 == 0))
            append(list, escape, (size_t)snprintf(escape, sizeof escape, "\\u%04x", byte));
        else
            append(list, &byte, 1);
    }
    append(list, "\"]}\r\n", 5);
}

static void write_fasta(struct buffer *list, struct string part, size_t number, size_t width) {
    char header[40];
    append(list, header, (size_t)snprintf(header, sizeof header, ">%zu a name\n", number));
    for (size_t at = 0; at < part.size; at += width) {
        append(list, part.bytes + at, SMALLER(width, part.size - at));
        append(list, " \r\n", 3);
    }
}

/* Keys come entry by entry, and an entry that is a repetition has none. */
static void check_keys(struct loader *loader, const struct draft *written, uint32_t length) {
    const struct query_options options = {.matching.threads = 1, .kmer_length = length};
    struct query query;
    CHECK_OK(query_build(&loader->draft, &loader->passages, &options, &query));
    uint32_t key = 0;
    for (size_t entry = 0, size, key_size; entry < draft_count(written); entry++) {
        const uint8_t *text = draft_entry(written, entry, &size);
        for (size_t at = 0; !query.entries->repeated[entry] && at + length <= size; at++, key++) {
            CHECK(key < query.keys->count);
            const uint8_t *bytes = list_entry(query.keys, key, &key_size);
            CHECK_BYTES(bytes, key_size, text + at, length);
            CHECK_EQUAL(query_entry(&query, key), entry);
        }
    }
    CHECK_EQUAL(query.keys->count, key);
    query_free(&query);
}

/* Parts are cut at 0x01. For FASTA their bytes become letters. */
static void load_as_parts(struct string input, bool is_fasta, size_t width) {
    struct buffer list = {0};
    struct draft written = {0};
    for (size_t number = 0; input.size > 0; number++) {
        const struct string part = take_until(&input, 1);
        uint8_t *bytes = copy_with_slack(part.bytes, part.size, 0);
        for (size_t i = 0; is_fasta && i < part.size; i++)
            bytes[i] = (uint8_t) "ACGTNacg"[bytes[i] % 8];
        if (is_fasta)
            write_fasta(&list, (struct string){bytes, part.size}, number, width);
        else
            write_json(&list, part, number);
        CHECK_OK(draft_add(&written, bytes, part.size));
        free(bytes);
    }
    struct loader loader = loader_for(is_fasta);
    CHECK_OK(load_memory(&loader, list.bytes, list.size, NULL));
    const struct buffer *texts = is_fasta ? &loader.passages.bytes : &loader.draft.bytes;
    CHECK_EQUAL(draft_count(&loader.draft), draft_count(&written));
    CHECK_BYTES(texts->bytes, texts->size, written.bytes.bytes, written.bytes.size);
    check_keys(&loader, &written, (uint32_t)width);
    loader_free(&loader);
    draft_free(&written);
    buffer_free(&list);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    struct string input = {bytes, size};
    const uint8_t bits = take_byte(&input), width = take_byte(&input);
    if (bits & 2)
        load_as_parts(input, bits & 1, width % 40 + 1U);
    else
        load_as_it_is(input, bits & 1);
    return 0;
}
