/* Which method an entry gets. Results never depend on it, but a wrong choice costs several times the time. */
#include "list/filter.h"
#include "list/list.h"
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
