/* The rules on options together are kept as a table. */
#include "api/search/options.h"

#include "api/arguments.h"
#include "codec/encoding.h"

enum option {
    INVERT,
    OVERLAP,
    ARCHIVES,
    RECURSIVE,
    MAX_COUNT,
    ENCODING,
    COUNT,
    TALLIES,
    ON_RECORD,
    ON_FINDING,
    ON_MATCHES,
    ON_TEXT,
    ON_OUTCOME,
    REPLACEMENT,
    REPLACEMENTS,
    NO_DECODING,
    NUMBER_OF_OPTIONS
};

static const char *const names[NUMBER_OF_OPTIONS] = {
    "MANYGREP_INVERT", "MANYGREP_OVERLAP", "MANYGREP_ARCHIVES", "MANYGREP_RECURSIVE",
    "`max_count`",     "`encoding`",       "`count`",           "`tallies`",
    "`on_record`",     "`on_finding`",     "`on_matches`",      "`on_text`",
    "`on_outcome`",    "`replacement`",    "`replacements`",    "MANYGREP_NO_DECODING"};

#define BIT(option) (1U << (option))
#define MATCHES (BIT(ON_FINDING) | BIT(ON_MATCHES) | BIT(ON_TEXT))

/* None of these goes with any of those. */
static const struct exclusion {
    unsigned these, those;
    const char *reason;
} exclusions[] = {
    {MATCHES | BIT(TALLIES) | BIT(OVERLAP), BIT(INVERT), "the records that the second selects hold no match"},
    {BIT(TALLIES), MATCHES | BIT(ON_RECORD) | BIT(COUNT), "each asks for another kind of search"},
    {BIT(TALLIES) | BIT(ON_TEXT), BIT(MAX_COUNT), "the first takes all of every input"},
    {BIT(REPLACEMENT), BIT(REPLACEMENTS), "a match has one replacement"},
    {BIT(ARCHIVES) | BIT(ENCODING), BIT(NO_DECODING), "the second takes every file byte for byte"},
};

static unsigned given_in(const manygrep_search_options *options) {
    const bool is_given[NUMBER_OF_OPTIONS] = {
        [INVERT] = options->flags & MANYGREP_INVERT,
        [OVERLAP] = options->flags & MANYGREP_OVERLAP,
        [ARCHIVES] = options->flags & MANYGREP_ARCHIVES,
        [RECURSIVE] = options->flags & MANYGREP_RECURSIVE,
        [MAX_COUNT] = options->max_count,
        [ENCODING] = options->encoding,
        [COUNT] = options->count,
        [TALLIES] = options->tallies,
        [ON_RECORD] = options->on_record,
        [ON_FINDING] = options->on_finding,
        [ON_MATCHES] = options->on_matches,
        [ON_TEXT] = options->on_text,
        [ON_OUTCOME] = options->on_outcome,
        [REPLACEMENT] = options->replacement,
        [REPLACEMENTS] = options->replacements,
    };
    unsigned given = 0;
    for (unsigned option = 0; option < NUMBER_OF_OPTIONS; option++)
        given |= is_given[option] ? BIT(option) : 0;
    return given;
}

static const char *first_of(unsigned set) {
    return set ? names[lowest_bit(set)] : NULL;
}

static manygrep_status check_replacing(const manygrep_scanner *scanner,
                                       const manygrep_search_options *options) {
    const struct recipe *recipe = &scanner->listing->recipe;
    const char *replacement = first_of(given_in(options) & (BIT(REPLACEMENT) | BIT(REPLACEMENTS)));
    if (!options->on_text)
        return replacement ? REFUSE("%s needs `on_text`", replacement) : MANYGREP_OK;
    if (is_sequence_kind(recipe->records.kind))
        return REFUSE("replacing cannot be used with FASTA or FASTQ `records`: they would not stay sound");
    if (!replacement && !column_is_given(recipe->replacement_column))
        return REFUSE("replacing needs a `replacement`, or a list with a `replacement_column`");
    if (!options->replacements)
        return MANYGREP_OK;
    TRY(check_column(options->replacements));
    const size_t rows = options->replacements->rows;
    if (rows != 1 && rows != scanner->list->count)
        return REFUSE("there are %zu replacements for %zu entries; give one for all, or one for each", rows,
                      scanner->list->count);
    return MANYGREP_OK;
}

manygrep_status import_search_options(const manygrep_scanner *scanner, const manygrep_search_options *options,
                                      manygrep_search_options *known) {
    TRY(import_options(known, sizeof *known, options,
                       offsetof(manygrep_search_options, replacements) + sizeof(void *)));
    if (known->count)
        *known->count = 0;
    REQUIRE(scanner);
    TRY(check_flags(known->flags,
                    MANYGREP_INVERT | MANYGREP_OVERLAP | MANYGREP_ARCHIVES | MANYGREP_RECURSIVE));
    const unsigned given = given_in(known) | (scanner->decode ? 0 : BIT(NO_DECODING));
    for (const struct exclusion *rule = exclusions; rule < exclusions + COUNT_OF(exclusions); rule++)
        if ((given & rule->these) && (given & rule->those))
            return REFUSE("%s cannot be used with %s: %s", first_of(given & rule->these),
                          first_of(given & rule->those), rule->reason);
    if (given & BIT(OVERLAP))
        TRY(require_overlap(scanner->listing, names[OVERLAP]));
    const manygrep_status status = known->encoding ? encoding_check(known->encoding) : MANYGREP_OK;
    TRY(status == MANYGREP_ERROR_DATA ? MANYGREP_ERROR_ARGUMENT : status);
    return check_replacing(scanner, known);
}

const char *option_for_inputs(const manygrep_search_options *options) {
    return first_of(given_in(options) &
                    ~(BIT(OVERLAP) | BIT(ON_TEXT) | BIT(REPLACEMENT) | BIT(REPLACEMENTS)));
}

static const uint8_t *replacement_in_column(const void *context, size_t entry, size_t *size) {
    const manygrep_column *column = context;
    const size_t row = column->rows == 1 ? 0 : entry, start = column_offset(column, row);
    *size = column_offset(column, row + 1) - start;
    return *size > 0 ? (const uint8_t *)column->bytes + start : NULL;
}

struct replacements replacements_of(const struct listing *listing, const manygrep_search_options *options) {
    return (struct replacements){
        .bytes = (const uint8_t *)options->replacement,
        .size = options->replacement ? strlen(options->replacement) : 0,
        .of_entry = options->replacements ? replacement_in_column : fields_replacement,
        .context = options->replacements ? (const void *)options->replacements : &listing->loaded.fields,
        .query = &listing->loaded.query,
    };
}
