/* Each search here stops at the first place that will do, so it usually looks at one record. */
#include "record/framing.h"

#include "record/sequences.h"

enum {
    MOST_UNSURE_LINES = 1000
};

/* The end of the record at `line`, if it surely is one, and else NULL. Whole lines reach to `end`. */
static const uint8_t *sure_fastq_end(const uint8_t *line, const uint8_t *end) {
    struct sequence_record record;
    const bool is_sure =
        !fastq_parse(line, end, &record) && *after_bom(record.body) != '@' && *record.body != '+';
    return is_sure ? record.end : NULL;
}

static size_t last_fastq_end(const uint8_t *bytes, size_t size) {
    const size_t whole = after_last_terminator(bytes, size, LINES_LF);
    for (size_t line = whole; line > 0 && (line = after_last_terminator(bytes, line - 1, LINES_LF)) > 0;) {
        const uint8_t *end = sure_fastq_end(bytes + line, bytes + whole);
        if (end)
            return (size_t)(end - bytes);
    }
    return 0;
}

/* Of those whose > lies from `fresh` on. */
static size_t last_fasta_start(const uint8_t *bytes, size_t size, size_t fresh) {
    for (const uint8_t *mark; (mark = memrchr(bytes + fresh, '>', size - fresh));
         size = (size_t)(mark - bytes)) {
        const uint8_t *start = fasta_next_start(bytes, mark, mark + 1);
        if (start)
            return (size_t)(start - bytes);
    }
    return 0;
}

size_t framing_last_end(const struct record_options *options, const uint8_t *bytes, size_t size) {
    if (options->kind == RECORDS_FASTQ)
        return last_fastq_end(bytes, size);
    return options->kind == RECORDS_FASTA ? last_fasta_start(bytes, size, 0)
                                          : after_last_terminator(bytes, size, options->line_ends);
}

/* These two take whole lines. */
static size_t known_fastq_end(const uint8_t *bytes, size_t size) {
    for (const uint8_t *at = bytes; at < bytes + size;) {
        struct sequence_record record = {.end = skip_blank_line(at)};
        const char *fault = record.end ? NULL : fastq_parse(at, bytes + size, &record);
        if (fault)
            return fault == FASTQ_CUT_SHORT ? (size_t)(at - bytes) : size;
        at = record.end;
    }
    return size;
}

/* Only the next header ends a record, so there is an end here only if no record has begun. */
static size_t known_fasta_end(const uint8_t *bytes, size_t size) {
    const uint8_t *at = bytes;
    for (const uint8_t *next; at < bytes + size && (next = skip_blank_line(at));)
        at = next;
    return at < bytes + size && starts_fasta_record(at) ? (size_t)(at - bytes) : size;
}

size_t framing_known_end(const struct record_options *options, const uint8_t *bytes, size_t size,
                         size_t fresh) {
    const size_t start = options->kind == RECORDS_FASTA ? last_fasta_start(bytes, size, fresh) : 0;
    const size_t whole = fresh + after_last_terminator(bytes + fresh, size - fresh, options->line_ends);
    if (start > 0 || whole == fresh)
        return start;
    if (options->kind == RECORDS_FASTA)
        return known_fasta_end(bytes, whole);
    return options->kind == RECORDS_FASTQ ? known_fastq_end(bytes, whole) : whole;
}

enum framing_outcome framing_first_end(enum record_kind kind, const uint8_t *bytes, size_t size,
                                       size_t *end) {
    const uint8_t *found = kind == RECORDS_FASTA ? fasta_next_start(bytes, bytes, bytes + size) : NULL;
    const size_t whole = kind == RECORDS_FASTQ ? after_last_terminator(bytes, size, LINES_LF) : 0;
    size_t line = 0;
    for (unsigned count = 0;
         !found && (line += first_terminator(bytes + line, whole - line, LINES_LF) + 1) < whole; count++) {
        if (count == MOST_UNSURE_LINES)
            return FRAMING_UNSURE;
        found = sure_fastq_end(bytes + line, bytes + whole);
    }
    *end = found ? (size_t)(found - bytes) : size;
    return found ? FRAMING_FOUND : FRAMING_NEEDS_MORE;
}
