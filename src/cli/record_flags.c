/* conflicts.c has the rules that hold whatever the values are. Those that depend on a value are here. */
#include "cli/record_flags.h"

#include "cli/flags/arguments.h"
#include "cli/flags/conflicts.h"

/* Until now the fields were kept as paths. */
static manygrep_status choose_sequence_fields(struct record_options *records) {
    for (size_t i = 0; i < records->paths.count; i++) {
        unsigned field = 0;
        while (field < NUMBER_OF_SEQUENCE_FIELDS &&
               strcmp(records->paths.each[i], sequence_field_names[field]) != 0)
            field++;
        if (field == NUMBER_OF_SEQUENCE_FIELDS)
            return REFUSE("FASTA and FASTQ records have no field '%.100s' (they have: seq, id, name)",
                          records->paths.each[i]);
        records->sequence_fields |= 1U << field;
    }
    if (records->paths.count == 0)
        records->sequence_fields = 1U << FIELD_SEQ;
    records->paths.count = 0;
    return MANYGREP_OK;
}

static manygrep_status derive_list_format(struct options *options, const bool *given) {
    if (options->list_format == LIST_FASTA)
        return check_fasta_list(given);
    if (options->list_format == LIST_FEED)
        return check_feed_list(given);
    if (options->list_format != LIST_JSONL)
        return MANYGREP_OK;
    if (options->list_columns.count == 0)
        return REFUSE("--list-format=jsonl needs --list-column, with the key of the entries");
    if (options->list_columns.count > MOST_PATHS)
        return REFUSE("with --list-format=jsonl, --list-column can be given at most %d times", MOST_PATHS);
    return check_jsonl_list(given);
}

manygrep_status derive_records(struct options *options, const bool *given) {
    struct record_options *records = &options->records;
    TRY(derive_list_format(options, given));
    if (given[FLAG_FIELD] && !given[FLAG_RECORDS])
        records->kind = RECORDS_JSONL;
    if (given[FLAG_NGRAMS])
        records->normal_parts |= NORMAL_SPACE;
    options->by_records = records_have_view(records) || options->hosts || options->syntax != SYNTAX_FIXED ||
                          (options->json_extras & JSON_TEXT);
    if (is_sequence_kind(records->kind)) {
        TRY(check_sequences(given));
        TRY(choose_sequence_fields(records));
    }
    /* A record is printed whole or not at all, and a NUL in it ends nothing. */
    if (records->kind != RECORDS_LINES && options->binary_files == BINARY_WITHHELD)
        options->binary_files = BINARY_AS_TEXT;
    records->line_ends =
        records->kind != RECORDS_LINES ? LINES_LF : line_ends_for(options->terminator, options->binary_files);
    if (!records_have_view(records))
        return MANYGREP_OK;
    options->matching.strict_lines = true;
    options->matching.utf8 |= records->kind == RECORDS_JSONL || records->normal_parts;
    return normal_form_create(records->normal_parts, &records->form);
}
