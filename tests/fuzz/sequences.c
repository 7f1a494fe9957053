/* FASTA and FASTQ against a plain reading, line by line. The text goes through the framer in chunks of one
 * size, and must give the same strings, records and broken line. A shard must start between two of those
 * records, wherever it is cut. An input is a setting, the size of a chunk, and the text. */
#include "fuzz.h"

#include "record/framing.h"
#include "search/framer.h"

/* What is learnt of a text. */
struct reading {
    struct buffer strings;
    struct buffer records; /* the start and the end of each, as a struct stretch */
    size_t lines;          /* before any broken record */
    bool is_broken;
};

static void reading_free(struct reading *reading) {
    buffer_free(&reading->strings);
    buffer_free(&reading->records);
}

static struct string trimmed(struct string line) {
    static const uint8_t blanks[] = {' ', '\t', '\r', 0x1a};
    while (line.size > 0 && memchr(blanks, line.bytes[line.size - 1], sizeof blanks))
        line.size--;
    return line;
}

static struct string without_bom(struct string line) {
    const size_t size = line.size >= 3 && memcmp(line.bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    return (struct string){line.bytes + size, line.size - size};
}

static bool starts_with(struct string line, uint8_t mark) {
    return line.size > 0 && line.bytes[0] == mark;
}

/* Each of these two takes what follows a header. It returns the number of lines, or -1 for a broken record.
 */

static int read_fasta_body(struct string *text, struct buffer *sequence) {
    int lines = 0;
    struct string rest = *text;
    for (int passed = 1; rest.size > 0 && !starts_with(without_bom(rest), '>'); passed++) {
        const struct string line = trimmed(take_until(&rest, '\n'));
        if (starts_with(line, '@') || starts_with(line, ';') || memchr(line.bytes, '>', line.size) ||
            memchr(line.bytes, '\r', line.size))
            return -1;
        append(sequence, line.bytes, line.size);
        lines = line.size > 0 ? passed : lines;
        *text = line.size > 0 ? rest : *text;
    }
    return lines;
}

static int read_fastq_body(struct string *text, struct buffer *sequence) {
    const struct string bases = trimmed(take_until(text, '\n'));
    append(sequence, bases.bytes, bases.size);
    const bool has_four_lines = starts_with(take_until(text, '\n'), '+') && text->size > 0;
    return has_four_lines && trimmed(take_until(text, '\n')).size == bases.size ? 3 : -1;
}

static void add_strings(struct reading *reading, unsigned fields, struct string name,
                        const struct buffer *sequence) {
    struct string rest = name, id = take_until(&rest, ' ');
    const struct string strings[] = {take_until(&id, '\t'), name, {sequence->bytes, sequence->size}};
    for (size_t i = 0; i < COUNT_OF(strings); i++) {
        if (fields >> i & 1) {
            append_with_inner_nuls(&reading->strings, strings[i].bytes, strings[i].size);
            append(&reading->strings, "", 1);
        }
    }
}

static struct reading read_plainly(const struct record_options *options, struct string text) {
    const bool is_fastq = options->kind == RECORDS_FASTQ;
    struct reading reading = {0};
    struct buffer sequence = {0};
    for (const size_t size = text.size; text.size > 0; reading.lines++) {
        const uint32_t start = (uint32_t)(size - text.size);
        struct string header = trimmed(without_bom(take_until(&text, '\n')));
        if (header.size == 0)
            continue;
        sequence.size = 0;
        const int lines = (is_fastq ? read_fastq_body : read_fasta_body)(&text, &sequence);
        reading.is_broken = lines < 0 || take_byte(&header) != (is_fastq ? '@' : '>') ||
                            memchr(header.bytes, '\r', header.size);
        if (reading.is_broken)
            break;
        add_strings(&reading, options->sequence_fields, header, &sequence);
        append(&reading.records, &(struct stretch){start, (uint32_t)(size - text.size)},
               sizeof(struct stretch));
        reading.lines += (size_t)lines;
    }
    buffer_free(&sequence);
    return reading;
}

static void take_view(struct reading *reading, const struct view *view, uint32_t offset) {
    const struct record *ends = view->records - 1;
    append(&reading->strings, view->bytes, view->size);
    for (uint32_t i = 0; i < view->record_count; i++)
        if (!ends[i + 1].is_gap)
            append(&reading->records, &(struct stretch){offset + ends[i].bytes, offset + ends[i + 1].bytes},
                   sizeof(struct stretch));
    reading->lines += ends[view->record_count].lines;
    reading->is_broken = view->broken;
}

/* A chunk lies at the end of its lane, after room for a short open record. */
static struct reading read_in_chunks(const struct record_options *options, struct string text, size_t span) {
    const size_t room = 24, lane_size = room + span + VECTOR_SLACK;
    uint8_t *lane = calloc(1, lane_size);
    struct reading reading = {0};
    struct framer framer = {0};
    struct framing framing = {.lane = {lane, lane_size}};
    struct view view = {0};
    for (size_t at = 0; !framer.is_over && !reading.is_broken; at += span) {
        const size_t size = SMALLER(span, text.size - at);
        struct filling filling = {.chunk = {.bytes = text.bytes + at, .to = (uint32_t)size},
                                  .last = size < span};
        framing.owned = lane + room;
        framing_cut(&framing, options, &filling);
        framing_take_turn(&framing, &framer, options, &filling);
        CHECK_OK(filling.failure.status);
        CHECK_OK(view_project(&view, options, framing.text, framing.room));
        take_view(&reading, &view, (uint32_t)framing.offset);
    }
    view_free(&view);
    buffer_free(&framing.joined);
    buffer_free(&framer.open);
    free(lane);
    return reading;
}

/* Only for a text that is not broken. The starts must also keep the order of the cuts. */
static void check_shards(enum record_kind kind, struct string text, const struct buffer *records) {
    const struct stretch *record = (const struct stretch *)records->bytes;
    uint8_t *copy = copy_with_slack(text.bytes, text.size, '\n');
    for (size_t cut = 0, last = 0, passed = 0, start; cut < text.size; cut++) {
        if (framing_first_end(kind, copy + cut, text.size - cut, &start) != FRAMING_FOUND)
            continue;
        start += cut;
        while (passed < records->size / sizeof *record && record[passed].to <= start)
            passed++;
        CHECK(start >= last && copy[start - 1] == '\n');
        CHECK(passed == records->size / sizeof *record || start <= record[passed].from);
        last = start;
    }
    free(copy);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    struct string text = {bytes, size};
    const uint8_t bits = take_byte(&text), span = take_byte(&text);
    const struct record_options options = {bits & 1 ? RECORDS_FASTQ : RECORDS_FASTA, LINES_LF,
                                           .sequence_fields = bits / 2 % 7 + 1};
    struct buffer ended = {0};
    append(&ended, text.bytes, text.size);
    append(&ended, "\n", text.size > 0 && text.bytes[text.size - 1] != '\n');
    struct reading wanted = read_plainly(&options, (struct string){ended.bytes, ended.size});
    struct reading got = read_in_chunks(&options, text, span + 1U);
    CHECK_EQUAL(got.is_broken, wanted.is_broken);
    CHECK_EQUAL(got.lines, wanted.lines);
    CHECK_BYTES(got.strings.bytes, got.strings.size, wanted.strings.bytes, wanted.strings.size);
    CHECK_BYTES(got.records.bytes, got.records.size, wanted.records.bytes, wanted.records.size);
    if (!wanted.is_broken)
        check_shards(options.kind, text, &wanted.records);
    reading_free(&got);
    reading_free(&wanted);
    buffer_free(&ended);
    return 0;
}
