/* Makes riddles through the public API, and compares what callbacks were given. */
#include "support/api_trial.h"

#include "support/explore.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_ENTRIES_IN_RIDDLE = 12
};

static uint32_t flags_for(const struct list_options *options) {
    return (options->utf8 ? MANYGREP_UTF8 : 0) | (options->ignore_case ? MANYGREP_IGNORE_CASE : 0) |
           (options->whole_words ? MANYGREP_WHOLE_WORDS : 0) |
           (options->whole_lines ? MANYGREP_WHOLE_LINES : 0) | (options->strict_lines ? MANYGREP_STRICT : 0);
}

void riddle_make(struct riddle *riddle, unsigned round, size_t size) {
    static const unsigned rotation[] = {0, WITH_UTF8 | WITH_IGNORE_CASE, WITH_WHOLE_WORDS, WITH_WHOLE_LINES,
                                        0, WITH_UTF8 | WITH_WHOLE_WORDS, WITH_IGNORE_CASE};
    const unsigned bits =
        rotation[round % COUNT_OF(rotation)] | (random_word() & (WITH_STRICT_LINES | WITH_WORD_CHARS));
    *riddle = (struct riddle){.sample.options = options_from(bits)};
    struct sample *sample = &riddle->sample;
    /* Entries that hold an LF take other ways through columns, streams and descriptors. */
    sample->alphabet = round % 4 == 0 ? ALPHABET_SEPARATORS : random_between(ALPHABET_TWO, ALPHABET_INVALID);
    check_note("round %u, with options %u and alphabet %d", round, bits, (int)sample->alphabet);

    const char *entries[MOST_ENTRIES_IN_RIDDLE];
    size_t lengths[MOST_ENTRIES_IN_RIDDLE];
    for (size_t i = 0, count = random_between(1, MOST_ENTRIES_IN_RIDDLE); i < count; i++) {
        spell_random(sample, random_between(1, random_one_in(8) ? 60 : 6));
        const struct string entry = sample_end_entry(sample);
        entries[i] = (const char *)entry.bytes;
        lengths[i] = entry.size;
    }
    const manygrep_list_options options = {.struct_size = sizeof options,
                                           .flags = flags_for(&sample->options),
                                           .word_chars =
                                               bits & WITH_WHOLE_WORDS ? sample->options.word_chars : NULL};
    CHECK_OK(manygrep_list_create(entries, lengths, sample->count, &options, &riddle->list));
    riddle->oracle = oracle_create(sample->entries, sample->count, &sample->options);
    sample_write_text(sample, size, &riddle->text);
    CHECK(oracle_search(riddle->oracle, (struct string){riddle->text.bytes, riddle->text.size}, LINES_NONE,
                        SIZE_MAX, &riddle->expected));
}

void riddle_free(struct riddle *riddle) {
    expected_free(&riddle->expected);
    buffer_free(&riddle->text);
    oracle_free(riddle->oracle);
    manygrep_list_free(riddle->list);
    sample_free(&riddle->sample);
}

manygrep_list *list_of_strings(uint32_t flags, const char *const *entries) {
    size_t count = 0;
    while (entries[count])
        count++;
    const manygrep_list_options options = {.struct_size = sizeof options, .flags = flags};
    manygrep_list *list;
    CHECK_OK(manygrep_list_create(entries, NULL, count, &options, &list));
    return list;
}

manygrep_scanner *scanner_for(const manygrep_list *list, size_t chunk_size) {
    const manygrep_scanner_options options = {
        .struct_size = sizeof options, .engine = check_engine(), .threads = 3, .chunk_size = chunk_size};
    manygrep_scanner *scanner;
    CHECK_OK(manygrep_scanner_create(list, &options, &scanner));
    return scanner;
}

int keep_matches(void *context, const manygrep_match *matches, size_t count) {
    struct kept *kept = context;
    CHECK(count > 0);
    CHECK(pthread_equal(pthread_self(), kept->thread));
    CHECK_OK(buffer_append(&kept->matches, matches, count * sizeof *matches));
    return ++kept->calls == kept->stop_at;
}

void check_matches(const manygrep_match *actual, size_t count, const manygrep_match *expected,
                   size_t expected_count) {
    for (size_t i = 0; i < SMALLER(count, expected_count); i++)
        CHECK_THAT(memcmp(&actual[i], &expected[i], sizeof *actual) == 0,
                   "match %zu is %" PRIu64 "+%u:%u, not %" PRIu64 "+%u:%u", i, actual[i].offset,
                   actual[i].length, actual[i].entry, expected[i].offset, expected[i].length,
                   expected[i].entry);
    CHECK_EQUAL(count, expected_count);
}

void check_kind_of_matches(const manygrep_match *actual, size_t count, const struct expected *expected,
                           manygrep_kind kind) {
    if (kind == MANYGREP_ALL)
        check_matches(actual, count, expected->all, expected->all_count);
    else
        check_matches(actual, count, expected->longest, expected->longest_count);
}

void check_kept(struct kept *kept, const struct expected *expected, manygrep_kind kind) {
    check_kind_of_matches((const manygrep_match *)kept->matches.bytes,
                          kept->matches.size / sizeof(manygrep_match), expected, kind);
    buffer_free(&kept->matches);
}

void check_kept_are(struct kept *kept, const char *expected) {
    const manygrep_match *matches = (const manygrep_match *)kept->matches.bytes;
    char actual[400] = "";
    for (size_t i = 0, used = 0; i < kept->matches.size / sizeof *matches && used < sizeof actual; i++)
        used += (size_t)snprintf(actual + used, sizeof actual - used, "%s%" PRIu64 "+%u:%u", i ? " " : "",
                                 matches[i].offset, matches[i].length, matches[i].entry);
    CHECK_THAT(strcmp(actual, expected) == 0, "the matches are \"%s\", not \"%s\"", actual, expected);
    buffer_free(&kept->matches);
}

void check_tallies(const uint64_t *tallies, const struct riddle *riddle, uint64_t times) {
    for (size_t entry = 0; entry < riddle->sample.count; entry++) {
        uint64_t occurrences = 0;
        for (size_t i = 0; i < riddle->expected.all_count; i++)
            occurrences += riddle->expected.all[i].entry == entry;
        CHECK_EQUAL(tallies[entry], times * occurrences);
    }
}
