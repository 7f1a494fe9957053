/* Which method an entry gets. Results never depend on it, but a wrong choice costs several times the time. */
#include "list/density.h"
#include "list/filter.h"
#include "list/list.h"
#include "query/expression/program.h"
#include "query/query.h"
#include "support/check.h"

#include <stdio.h>

static void add_run(struct draft *draft, char letter, size_t length) {
    static char run[4096];
    memset(run, letter, length);
    CHECK_OK(draft_add(draft, run, length));
}

static void add_random_hex(struct draft *draft, size_t count, size_t length) {
    static char digits[4096];
    while (count-- > 0) {
        for (size_t i = 0; i < length; i++)
            digits[i] = "0123456789abcdef"[random_below(16)];
        CHECK_OK(draft_add(draft, digits, length));
    }
}

static manygrep_list *built(struct draft *draft) {
    manygrep_list *list;
    CHECK_OK(list_build(draft, &(struct list_options){0}, &list));
    return list;
}

TEST(a_hash_of_zeros_among_hashes_needs_no_automaton) {
    struct draft draft = {0};
    add_random_hex(&draft, 100, 64);
    add_run(&draft, '0', 64);
    manygrep_list *list = built(&draft);
    CHECK_EQUAL(list->tables.automaton.state_count, 0);
    list_free(list);
}

TEST(many_runs_or_a_long_one_leave_no_ladder) {
    struct draft many = {0};
    struct draft long_one = {0};
    for (size_t length = 8; length < 100; length++)
        add_run(&many, 'a', length);
    add_run(&long_one, 'a', 1000);
    manygrep_list *lists[] = {built(&many), built(&long_one)};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        CHECK_EQUAL(lists[i]->tables.band_count, 0);
        list_free(lists[i]);
    }
}

TEST(a_long_entry_does_not_follow_short_ones_into_the_automaton) {
    struct draft draft = {0};
    add_random_hex(&draft, 100, 3);
    add_random_hex(&draft, 100, 10);
    add_random_hex(&draft, 1, 4000);
    manygrep_list *list = built(&draft);
    CHECK_EQUAL(list->tables.automaton.reach, 10);
    CHECK_EQUAL(list->tables.automaton.replaces_below, 0);
    CHECK_EQUAL(list->tables.band_count, 1);
    list_free(list);
}

TEST(many_short_entries_need_the_automaton_only_if_their_bytes_are_common_in_the_list) {
    static const char *const alphabets[] = {"0123456789", "BCDFGHJKQV"};
    for (size_t is_rare = 0; is_rare < COUNT_OF(alphabets); is_rare++) {
        const char *letters = alphabets[is_rare];
        struct draft draft = {0};
        add_random_hex(&draft, 1000, 64);
        for (size_t i = 0; i < 200; i++)
            CHECK_OK(draft_add(&draft, (char[]){letters[i / 100], letters[i / 10 % 10], letters[i % 10]}, 3));
        manygrep_list *list = built(&draft);
        CHECK_EQUAL(list->tables.automaton.state_count == 0, is_rare);
        list_free(list);
    }
}

TEST(entries_with_one_prefix_get_a_small_filter) {
    struct draft draft = {0};
    for (unsigned number = 0; number < 200000; number++) {
        char id[64];
        CHECK_OK(
            draft_add(&draft, id, (size_t)snprintf(id, sizeof id, "@instrument:run:flowcell:%08u", number)));
    }
    manygrep_list *list = built(&draft);
    CHECK_EQUAL(list->tables.band_count, 1);
    CHECK(filter_word_count(&list->tables.bands[0].filter) <= KIB);
    list_free(list);
}

TEST(only_a_filter_past_shared_memory_has_a_gate) {
    static const size_t counts[] = {1000, 200000};
    for (size_t is_large = 0; is_large < COUNT_OF(counts); is_large++) {
        struct draft draft = {0};
        add_random_hex(&draft, counts[is_large], 32);
        manygrep_list *list = built(&draft);
        CHECK_EQUAL(list->tables.bands[0].filter.gate != NULL, is_large);
        list_free(list);
    }
}

static bool filter_passes(const struct filter *filter, const char *text) {
    const uint32_t hash =
        filter_hash((const uint8_t *)text, filter_snippet_words(filter), filter_last_scale(filter));
    return filter_test(filter->words[hash >> filter->shift], hash);
}

TEST(entries_that_go_on_after_a_run_are_not_found_by_it) {
    static const char *const patterns[] = {" ", "\t ", "─", "0123456"};
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        const size_t period = strlen(patterns[i]);
        char run[1024], entry[sizeof run + 32];
        for (size_t at = 0; at < sizeof run; at++)
            run[at] = patterns[i][at % period];
        struct draft draft = {0};
        for (int number = 0; number < 50; number++)
            CHECK_OK(draft_add(&draft, entry,
                               (size_t)snprintf(entry, sizeof entry, "%.*sreturn %d;",
                                                (16 + number) * (int)period, run, number)));
        manygrep_list *list = built(&draft);
        CHECK_EQUAL(list->tables.automaton.state_count + list->tables.band_count, 0);
        CHECK_EQUAL(list->tables.anchored_count, 1);
        for (size_t at = 0; at < period; at++)
            CHECK(!filter_passes(&list->tables.anchored[0].filter, run + at));
        list_free(list);
    }
}

TEST(runs_that_all_end_alike_never_climb_a_ladder) {
    for (int count = 1; count < 60; count++) {
        struct draft draft = {0};
        char entry[100];
        for (int number = 0; number < count; number++)
            CHECK_OK(
                draft_add(&draft, entry, (size_t)snprintf(entry, sizeof entry, "%*s", 20 + number, "}")));
        manygrep_list *list = built(&draft);
        CHECK_EQUAL(list->tables.band_count, 0);
        list_free(list);
    }
}

TEST(a_few_zeros_before_a_hash_cost_no_pass_of_their_own) {
    struct draft draft = {0};
    add_random_hex(&draft, 1000, 32);
    CHECK_OK(draft_add(&draft, "000000017f3a9c4be2d85061a7c39f4d", 32));
    manygrep_list *list = built(&draft);
    CHECK_EQUAL(list->tables.anchored_count, 0);
    list_free(list);
}

static bool seems_dense(const manygrep_list *list, const char *unit) {
    static uint8_t bytes[64 * KIB];
    for (size_t at = 0; at < sizeof bytes; at++)
        bytes[at] = (uint8_t)unit[at % strlen(unit)];
    const struct text text = {bytes, sizeof bytes, {0, 0}, false};
    uint32_t matching = 0;
    for (uint32_t sample = 0; sample < density_sample_count(0, text.size); sample++)
        matching += density_sample_matches(&list->tables.automaton, &text, 0, text.size, sample);
    return is_dense(matching, 0, text.size);
}

TEST(the_text_decides_between_the_automaton_and_bands_for_short_entries) {
    struct draft draft = {0};
    for (size_t i = 0; i < 100; i++)
        CHECK_OK(draft_add(&draft, (char[]){(char)('0' + i / 10), (char)('0' + i % 10)}, 2));
    manygrep_list *list = built(&draft);
    CHECK_EQUAL(list->tables.band_count, 1);
    CHECK(is_replaceable(&list->tables.automaton, &list->tables.bands[0]));
    CHECK(seems_dense(list, "name:123"));
    CHECK(!seems_dense(list, "This line has a single number, 42, in its sixty-four characters\n"));
    list_free(list);
}

TEST(a_sample_of_the_text_decides_which_literal_filters_an_expression) {
    if (load_pcre2() != MANYGREP_OK)
        SKIP("this build has no PCRE2");
    static const char expression[] = "alphabet [0-9]* omelette";
    static const char *const words[] = {"alphabet ", " omelette"};
    for (size_t common = 0; common < COUNT_OF(words); common++) {
        uint8_t sample[9 * KIB];
        for (size_t at = 0; at < sizeof sample; at++)
            sample[at] = (uint8_t)words[common][at % strlen(words[common])];
        struct draft draft = {0};
        CHECK_OK(draft_add(&draft, expression, strlen(expression)));
        struct query query = {0};
        const struct query_options options = {
            .syntax = SYNTAX_EXTENDED, .sample = sample, .sample_size = sizeof sample};
        CHECK_OK(query_build(&draft, &(struct passages){0}, &options, &query));
        size_t length;
        CHECK_EQUAL(query.keys->count, 1);
        const uint8_t *key = list_entry(query.keys, 0, &length);
        CHECK(length >= 4 && memmem(words[!common], strlen(words[!common]), key, length));
        query_free(&query);
    }
}

TEST(entries_whose_windows_are_all_common_get_no_anchor) {
    static const char *const values[] = {"true, ", "false, "};
    struct draft draft = {0};
    for (unsigned number = 0; number < 1 << 14; number++) {
        char entry[256];
        int length = snprintf(entry, sizeof entry, "%24s", "[");
        for (unsigned bit = 0; bit < 14; bit++)
            length +=
                snprintf(entry + length, sizeof entry - (size_t)length, "%s", values[number >> bit & 1]);
        CHECK_OK(draft_add(&draft, entry, (size_t)length));
    }
    manygrep_list *list = built(&draft);
    CHECK_EQUAL(list->tables.anchored_count, 0);
    CHECK_EQUAL(list->tables.band_count, 1);
    list_free(list);
}
