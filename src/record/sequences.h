/* FASTA and FASTQ, the formats of DNA and protein sequences.
 *
 *     >id the rest of the name          @id the rest of the name
 *     ACGTACGT                          ACGTACGTAC
 *     ACGT                              +
 *                                       IIII@IIIII
 *
 * A FASTA sequence has any number of lines, and a FASTQ record has four. Blank lines may stand between
 * records. A BOM before a record and blanks at the end of a line are disregarded. */
#ifndef RECORD_SEQUENCES_H
#define RECORD_SEQUENCES_H

#include "record/characters.h"
#include "record/map.h"

struct sequence_record {
    const uint8_t *name; /* the header without its mark */
    size_t name_size;
    const uint8_t *body; /* the sequence, with its line breaks */
    size_t body_size;
    const uint8_t *end; /* of the record's last line */
    uint32_t line_count;
};

static inline size_t id_size(const struct sequence_record *record) {
    size_t size = 0;
    while (size < record->name_size && record->name[size] != ' ' && record->name[size] != '\t')
        size++;
    return size;
}

static inline bool starts_fasta_record(const uint8_t *line) {
    return *after_bom(line) == '>';
}

/* The next three functions take whole lines, [at, end), of which there is at least one. */

/* The end of the first line if that is blank, and else NULL. */
const uint8_t *skip_blank_line(const uint8_t *at);

/* Each reads the record that starts at `at`. The result is NULL, or why it is broken. */
const char *fasta_parse(const uint8_t *at, const uint8_t *end, struct sequence_record *record);
const char *fastq_parse(const uint8_t *at, const uint8_t *end, struct sequence_record *record);

/* Sets the name and the body of a record, [at, end), that fasta_parse has passed. It does not read the body.
 */
void fasta_recall(const uint8_t *at, const uint8_t *end, struct sequence_record *record);

/* The cause that more lines may mend. */
extern const char FASTQ_CUT_SHORT[];

/* The first start of a FASTA record after `at`, or NULL. `first` is the start of a line at or before it. */
const uint8_t *fasta_next_start(const uint8_t *first, const uint8_t *at, const uint8_t *end);

/* Copies part of a body without its line breaks, and returns the end of the copy. `map` may be NULL. */
uint8_t *unwrap_sequence(const uint8_t *bytes, size_t size, uint8_t *out, struct map *map);

#endif
