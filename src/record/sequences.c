/* Parsing looks only for line ends, for the marks at the starts of lines, and for signs that a FASTA sequence
 * has run on into something else. Any other byte may be in a sequence. */
#include "record/sequences.h"

#include "base/lines.h"
#include "record/vector.h"

const char FASTQ_CUT_SHORT[] = "starts a FASTQ record that is cut short";

/* Ctrl-Z ends a file from DOS. */
static inline bool is_space(uint8_t byte) {
    return byte <= ' ' && (byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n' || byte == 0x1a);
}

static inline size_t trimmed_size(const uint8_t *from, const uint8_t *to) {
    while (to > from && is_space(to[-1]))
        to--;
    return (size_t)(to - from);
}

static inline const uint8_t *next_line(const uint8_t *at) {
    return find_either(at, '\n', '\n') + 1;
}

const uint8_t *skip_blank_line(const uint8_t *at) {
    for (at = after_bom(at); is_space(*at); at++)
        if (*at == '\n')
            return at + 1;
    return NULL;
}

/* Sets the name and the start of the body. False if the line has a CR inside. */
static inline bool read_header(const uint8_t *mark, struct sequence_record *record) {
    const uint8_t *stop = find_either(mark, '\n', '\r');
    record->name = mark + 1;
    record->name_size = trimmed_size(record->name, stop);
    record->body = *stop == '\n' ? stop + 1 : skip_blank_line(stop);
    return record->body;
}

const char *fastq_parse(const uint8_t *at, const uint8_t *end, struct sequence_record *record) {
    at = after_bom(at);
    if (*at != '@')
        return *at == '>' ? "starts with >, as FASTA does, but a FASTQ record starts with @"
                          : "should start a FASTQ record, but lacks the @";
    if (!read_header(at, record))
        return OLD_LINE_ENDS;
    const uint8_t *plus = record->body < end ? next_line(record->body) : end;
    if (plus < end && *plus != '+')
        return "starts a FASTQ record whose third line lacks the +; a record must have four lines";
    const uint8_t *qualities = plus < end ? next_line(plus) : end;
    if (qualities == end)
        return FASTQ_CUT_SHORT;
    record->end = next_line(qualities);
    record->body_size = trimmed_size(record->body, plus);
    record->line_count = 4;
    return trimmed_size(qualities, record->end) == record->body_size
               ? NULL
               : "starts a FASTQ record whose sequence and qualities differ in length";
}

/* The start of the FASTA record that has this > as its mark, or NULL if the > is inside a line. */
static inline const uint8_t *start_of_mark(const uint8_t *first, const uint8_t *mark) {
    const bool has_bom = mark - first >= UTF8_BOM_SIZE && after_bom(mark - UTF8_BOM_SIZE) == mark;
    const uint8_t *line = has_bom ? mark - UTF8_BOM_SIZE : mark;
    return line > first && line[-1] == '\n' ? line : NULL;
}

const uint8_t *fasta_next_start(const uint8_t *first, const uint8_t *at, const uint8_t *end) {
    for (; (at = memchr(at, '>', (size_t)(end - at))); at++) {
        const uint8_t *start = start_of_mark(first, at);
        if (start)
            return start;
    }
    return NULL;
}

/* The first byte that may end a body or break it, or else `end`: a >, a CR with no LF after it, or a @ or ;
 * that starts a line. */
static const uint8_t *next_odd_byte(const uint8_t *at, const uint8_t *end) {
    for (; at < end; at += sizeof(sixteen_bytes)) {
        const sixteen_bytes before = load_sixteen(at - 1), own = load_sixteen(at),
                            after = load_sixteen(at + 1);
        const uint32_t bits = truth_bits((own == '>') | ((own == '\r') & (after != '\n')) |
                                         ((before == '\n') & ((own == '@') | (own == ';'))));
        if (bits)
            return SMALLER(at + lowest_bit(bits), end);
    }
    return end;
}

/* What is wrong with a body that has such a byte here. */
static const char *fault_at(const uint8_t *at) {
    if (*at == '>')
        return "starts a FASTA record with a > inside its sequence; if files were joined, end each with a "
               "newline";
    if (*at == '\r')
        return "starts a FASTA record that " OLD_LINE_ENDS;
    return *at == '@'
               ? "starts a FASTA record with a line that starts with @, as FASTQ does"
               : "starts a FASTA record with a comment in its sequence; remove such lines with grep -v '^;'";
}

const char *fasta_parse(const uint8_t *at, const uint8_t *end, struct sequence_record *record) {
    const uint8_t *mark = after_bom(at);
    if (*mark != '>')
        return *mark == '@' ? "starts with @, as FASTQ does, but a FASTA record starts with >"
                            : "should start a FASTA record, but lacks the >";
    if (!read_header(mark, record))
        return OLD_LINE_ENDS;
    const uint8_t *odd = next_odd_byte(record->body, end);
    for (const uint8_t *line; odd < end && *odd == '\r' && (line = skip_blank_line(odd));)
        odd = next_odd_byte(line, end); /* that CR was among the blanks at a line's end */
    const uint8_t *next = end;
    if (odd < end && (*odd != '>' || !(next = start_of_mark(at, odd))))
        return fault_at(odd);
    record->body_size = trimmed_size(record->body, next);
    record->end = record->body_size > 0 ? next_line(record->body + record->body_size) : record->body;
    record->line_count = (uint32_t)count_terminators(at, (size_t)(record->end - at), LINES_LF);
    return NULL;
}

void fasta_recall(const uint8_t *at, const uint8_t *end, struct sequence_record *record) {
    read_header(after_bom(at), record);
    record->body_size = trimmed_size(record->body, end);
}

uint8_t *unwrap_sequence(const uint8_t *bytes, size_t size, uint8_t *out, struct map *map) {
    const uint8_t *at = bytes, *end = bytes + size, *first_out = out;
    for (const uint8_t *stop; (stop = memchr(at, '\n', (size_t)(end - at))); at = stop + 1) {
        const size_t kept = trimmed_size(at, stop);
        out = mempcpy(out, at, kept);
        if (map)
            map_note(map, (struct stretch){(uint32_t)(at + kept - bytes), (uint32_t)(stop + 1 - bytes)},
                     (struct stretch){(uint32_t)(out - first_out), (uint32_t)(out - first_out)});
    }
    return mempcpy(out, at, (size_t)(end - at));
}
