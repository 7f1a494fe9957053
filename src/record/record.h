/* A record is what a search selects: a line, a line of JSON, or a FASTA or FASTQ sequence. What is searched
 * is not its bytes but its strings: the chosen fields, decoded and perhaps normalised.
 *
 *     {"id": 7, "text": "Caf\u00e9, please"}      the record
 *     Cafe please                                 its one string, without accents and punctuation
 *
 * framing.h cuts a text into whole records, view.h lines their strings up for an engine, and origins.h leads
 * from a match in a string back to the record. Nothing here reads files or knows of engines. */
#ifndef RECORD_RECORD_H
#define RECORD_RECORD_H

#include "base/lines.h"
#include "record/json.h"
#include "record/normal.h"

/* Without its last line end. */
#define LONGEST_RECORD GIB

enum record_kind {
    RECORDS_LINES,
    RECORDS_JSONL,
    RECORDS_FASTA,
    RECORDS_FASTQ
};

static inline bool is_sequence_kind(enum record_kind kind) {
    return kind == RECORDS_FASTA || kind == RECORDS_FASTQ;
}

/* A record's strings come in this order. */
enum sequence_field {
    FIELD_ID,
    FIELD_NAME,
    FIELD_SEQ,
    NUMBER_OF_SEQUENCE_FIELDS
};

extern const char *const sequence_field_names[NUMBER_OF_SEQUENCE_FIELDS];

struct record_options {
    enum record_kind kind;
    enum line_ends line_ends; /* LINES_LF unless the records are plain lines */
    struct paths paths;       /* for JSON */
    unsigned sequence_fields; /* a bit for each enum sequence_field */
    unsigned normal_parts;    /* enum normal_part */
    struct normal_form *form; /* of those, even if there is none; needed only for a view */
};

/* If not, the records are plain lines that are searched as they are, and only need to be whole. */
static inline bool records_have_view(const struct record_options *options) {
    return options->kind != RECORDS_LINES || options->normal_parts;
}

/* Whole records in memory, with VECTOR_SLACK after them. The last byte is a terminator. */
struct framed {
    const uint8_t *bytes;
    uint32_t size;
};

#endif
