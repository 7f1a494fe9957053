/* Each engine against the oracle, on lists shaped to reach every method of matching. */
#include "support/check.h"
#include "support/explore.h"
#include "support/trial.h"

#include <stdlib.h>

static void add_random(struct sample *sample, size_t count, size_t shortest, size_t longest) {
    while (count-- > 0) {
        spell_random(sample, random_between(shortest, longest));
        sample_end_entry(sample);
    }
}

static void add_part(struct sample *sample, struct string whole, size_t from, size_t to) {
    spell_bytes(sample, whole.bytes + from, to - from);
    sample_end_entry(sample);
}

static struct string add_stem(struct sample *sample, size_t size) {
    spell_random(sample, size);
    return sample_end_entry(sample);
}

static void add_variant(struct sample *sample, struct string stem, size_t place, size_t changed) {
    spell_bytes(sample, stem.bytes, place);
    spell_random(sample, changed);
    add_part(sample, stem, place + changed, stem.size);
}

static void write_few(struct sample *sample) {
    size_t shortest = random_between(1, 8);
    add_random(sample, random_between(1, 8), shortest, shortest + 8);
}

ENGINE_TEST(a_few_entries) {
    explore((struct shape){.write_list = write_few, .rounds = 22});
}

static void write_dozens(struct sample *sample) {
    size_t shortest = random_between(1, 6);
    add_random(sample, random_between(9, 80), shortest, shortest + 10);
}

ENGINE_TEST(dozens_of_entries) {
    explore((struct shape){.write_list = write_dozens, .rounds = 12});
}

static void write_hundreds(struct sample *sample) {
    size_t shortest = random_between(3, 18);
    size_t count = random_between(100, 1500);
    add_random(sample, count, shortest, shortest + (random_one_in(4) ? 0 : 20));
}

ENGINE_TEST(hundreds_of_entries) {
    explore((struct shape){.write_list = write_hundreds, .rounds = 12});
}

static void write_tens_of_thousands(struct sample *sample) {
    size_t shortest = random_between(4, 20);
    add_random(sample, random_between(10000, 70000), shortest, shortest + 10);
}

ENGINE_TEST(tens_of_thousands_of_entries) {
    explore((struct shape){.write_list = write_tens_of_thousands, .rounds = 5});
}

static void write_300_000(struct sample *sample) {
    add_random(sample, 300000, 5, 16);
}

ENGINE_TEST(more_entries_than_a_filter_in_shared_memory_serves) {
    explore((struct shape){.write_list = write_300_000, .rounds = 1, .alphabet = ALPHABET_WORDS});
}

static void write_many_short(struct sample *sample) {
    size_t shortest = random_between(1, 3);
    add_random(sample, random_between(50, random_one_in(3) ? 5000 : 200), shortest, 3);
    if (random_one_in(2))
        add_random(sample, random_between(1, 500), 4, 20);
}

ENGINE_TEST(many_entries_of_up_to_three_bytes) {
    explore((struct shape){.write_list = write_many_short, .rounds = 12});
}

static void write_short_beside_long(struct sample *sample) {
    add_random(sample, random_between(200, 3000), 8, 40);
    for (size_t count = random_between(1, 6); count > 0; count--) {
        struct string entry = sample_any_entry(sample);
        size_t length = random_between(1, 5);
        add_part(sample, entry, 0, SMALLER(length, entry.size));
        add_random(sample, random_below(2), 1, 5);
    }
}

ENGINE_TEST(a_few_short_entries_beside_many_long_ones) {
    explore((struct shape){.write_list = write_short_beside_long, .rounds = 12});
}

/* Repeats of one unit, with `before` and `after` random bytes that all entries share around them. */
static void add_periodic(struct sample *sample, size_t before, size_t after) {
    struct string letters = add_stem(sample, 16);
    struct string unit = {letters.bytes + 8, random_one_in(2) ? 1 : random_between(2, 5)};
    size_t most = (random_one_in(3) ? 300 : random_between(4, 70)) / unit.size + 1;
    size_t stride = random_one_in(3) ? random_between(2, 40) : 1;
    for (size_t repeats = random_one_in(2) ? 1 : random_between(1, most); repeats <= most;
         repeats += stride) {
        spell_bytes(sample, letters.bytes, before);
        for (size_t i = 0; i < repeats; i++)
            spell_bytes(sample, unit.bytes, unit.size);
        add_part(sample, letters, letters.size - after, letters.size);
    }
}

static void write_runs_with_an_end(struct sample *sample) {
    bool at_front = random_one_in(4);
    add_periodic(sample, at_front, !at_front);
}

ENGINE_TEST(runs_that_end_in_another_letter) {
    explore((struct shape){.write_list = write_runs_with_an_end, .rounds = 12});
}

/* Runs of a few patterns, each followed by one of some rests, among entries that start otherwise. */
static void write_runs_with_rests(struct sample *sample) {
    const size_t patterns = random_between(1, 3), rests = random_between(1, random_one_in(2) ? 5 : 300);
    const size_t shortest_rest = random_between(1, 8), most_repeats = random_one_in(4) ? 600 : 30;
    const size_t count = random_between(1, random_one_in(2) ? 20 : 1500);
    struct sample parts = {.alphabet = sample->alphabet, .options = sample->options};
    for (size_t i = 0; i < patterns + rests; i++) {
        spell_letters(&parts, i < patterns ? random_between(1, i + 1)
                                           : random_between(shortest_rest, 3 * shortest_rest));
        sample_end_entry(&parts);
    }
    for (size_t i = 0; i < count; i++) {
        const struct string pattern = parts.entries[random_below(patterns)];
        const struct string rest = parts.entries[patterns + random_below(rests)];
        for (size_t repeats = random_between(0, most_repeats); repeats > 0; repeats--)
            spell_bytes(sample, pattern.bytes, pattern.size);
        add_part(sample, rest, 0, rest.size);
    }
    sample_free(&parts);
}

ENGINE_TEST(entries_that_go_on_after_a_run) {
    struct shape shape = {.write_list = write_runs_with_rests, .rounds = 12};
    explore(shape);
    shape.options = WITH_UTF8 | WITH_IGNORE_CASE;
    shape.rounds = 4;
    shape.alphabet = ALPHABET_RESIZING;
    explore(shape);
    shape.alphabet = ALPHABET_INVALID;
    explore(shape);
}

static void write_nested_runs(struct sample *sample) {
    add_periodic(sample, 0, 0);
    if (random_one_in(2))
        add_random(sample, random_between(1, random_one_in(2) ? 300 : 5000), 4, 20);
}

ENGINE_TEST(runs_that_hold_each_other) {
    explore((struct shape){.write_list = write_nested_runs, .rounds = 12});
}

static void write_too_much_for_an_automaton(struct sample *sample) {
    const size_t short_count = 120000;
    add_random(sample, short_count, 3, 3);
    for (size_t length = 64; length < 100; length += 5) {
        for (size_t i = 0; i < length; i++)
            spell_bytes(sample, "a", 1);
        add_random(sample, 1, 0, 1);
    }
    /* Texts draw on all entries alike, so the runs are repeated to be met. */
    for (size_t i = 0, runs = sample->count - short_count; i < short_count / 8; i++) {
        struct string run = sample->entries[short_count + i % runs];
        add_part(sample, run, 0, run.size);
    }
}

ENGINE_TEST(runs_beside_more_short_entries_than_an_automaton_holds) {
    explore((struct shape){
        .write_list = write_too_much_for_an_automaton, .rounds = 1, .alphabet = ALPHABET_BYTES});
}

/* Apart from `explore`, because each of its many steps would go over a million counters. */
ENGINE_TEST(entries_past_those_that_are_tallied_in_an_array) {
    struct sample sample = {.alphabet = ALPHABET_WORDS};
    add_random(&sample, 200, 1, 8);
    struct buffer bytes = {0};
    for (int textures = 0; textures < 4; textures++)
        sample_write_text(&sample, KIB, &bytes);
    struct string text = {bytes.bytes, bytes.size};

    const size_t padding = COUNTED_SUBJECTS - sample.count / 2;
    struct string *entries = calloc(padding + sample.count, sizeof *entries);
    CHECK(entries);
    for (size_t i = 0; i < padding + sample.count; i++)
        entries[i] = i < padding ? (struct string)STRING("<##>") : sample.entries[i - padding];

    struct contest contest;
    struct expected expected;
    contest_open(&contest, entries, padding + sample.count, &sample.options);
    CHECK(oracle_search(contest.oracle, text, LINES_NONE, SIZE_MAX, &expected));
    contest_use_sizes(&contest, text.size / 2 + 1, expected.all_count / 8 + 1);
    run_all_trials(&contest, text, LINES_NONE, &expected);
    contest_close(&contest);
    expected_free(&expected);
    free(entries);
    buffer_free(&bytes);
    sample_free(&sample);
}

static void write_parts_of_a_string(struct sample *sample) {
    struct string stem = add_stem(sample, random_between(10, 200));
    bool prefixes = random_one_in(2);
    for (size_t count = random_between(2, 200); count > 0; count--) {
        size_t from = prefixes ? 0 : random_below(stem.size);
        add_part(sample, stem, from, random_between(from + 1, stem.size));
    }
}

ENGINE_TEST(entries_that_are_parts_of_one_string) {
    explore((struct shape){.write_list = write_parts_of_a_string, .rounds = 12});
}

static void write_shared_prefixes(struct sample *sample) {
    for (size_t stems = random_between(1, 3); stems > 0; stems--) {
        struct string stem = add_stem(sample, random_between(8, 150));
        for (size_t count = random_between(2, random_one_in(2) ? 20 : 1500); count > 0; count--) {
            spell_bytes(sample, stem.bytes, stem.size - 1);
            add_random(sample, 1, 1, 12);
        }
    }
}

ENGINE_TEST(entries_with_long_shared_prefixes) {
    explore((struct shape){.write_list = write_shared_prefixes, .rounds = 12});
}

static void write_close_variants(struct sample *sample) {
    struct string stem = add_stem(sample, random_between(5, 260));
    size_t changed = random_between(1, 2);
    size_t place = random_one_in(2) ? stem.size / 2 : stem.size - changed;
    bool anywhere = random_one_in(3);
    for (size_t count = random_between(2, 400); count > 0; count--)
        add_variant(sample, stem, anywhere ? random_between(0, stem.size - changed) : place, changed);
}

ENGINE_TEST(entries_that_differ_only_in_the_middle_or_at_the_end) {
    explore((struct shape){.write_list = write_close_variants, .rounds = 12});
}

static void write_lengths_around_rungs(struct sample *sample) {
    static const size_t rungs[] = {4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512};
    struct string stem = add_stem(sample, 520);
    size_t unrelated = random_below(4);
    for (size_t i = random_below(8); i < COUNT_OF(rungs); i++) {
        for (size_t length = rungs[i] - 1; length <= rungs[i] + 1; length++) {
            if (random_one_in(2))
                add_part(sample, stem, 0, length);
            add_random(sample, unrelated, length, length);
        }
    }
}

ENGINE_TEST(lengths_around_each_rung_of_the_ladder) {
    explore((struct shape){.write_list = write_lengths_around_rungs, .rounds = 12});
}

static void write_very_long(struct sample *sample) {
    struct string stem = add_stem(sample, (100 * KIB >> random_below(6)) + random_below(3) - 1);
    add_variant(sample, stem, stem.size - 1, 1);
    add_variant(sample, stem, random_below(stem.size), 1);
    add_part(sample, stem, 0, random_between(1, stem.size));
    add_part(sample, stem, random_below(stem.size), stem.size);
    if (random_one_in(2))
        add_random(sample, random_between(1, 40), 2, 12);
}

ENGINE_TEST(entries_of_up_to_100_kib) {
    explore((struct shape){.write_list = write_very_long, .rounds = 6, .alphabet = ALPHABET_WORDS});
    explore((struct shape){.write_list = write_very_long,
                           .rounds = 2,
                           .alphabet = ALPHABET_RESIZING,
                           .options = WITH_UTF8 | WITH_IGNORE_CASE});
}

/* Whole letters, from a few entries to some hundreds. */
static void write_words(struct sample *sample) {
    size_t shortest = random_between(1, 5);
    for (size_t count = random_between(1, random_one_in(2) ? 8 : 300); count > 0; count--) {
        spell_letters(sample, random_between(shortest, shortest + 6));
        sample_end_entry(sample);
    }
}

static void write_duplicates(struct sample *sample) {
    write_words(sample);
    for (size_t count = random_one_in(4) ? 5000 : 2 * sample->count; count > 0; count--) {
        struct string entry = sample_any_entry(sample);
        if (random_one_in(2))
            spell_in_any_case(sample, entry);
        else
            spell_bytes(sample, entry.bytes, entry.size);
        sample_end_entry(sample);
    }
}

ENGINE_TEST(equal_entries_are_the_first_of_them) {
    explore((struct shape){.write_list = write_duplicates, .rounds = 12});
}

static void write_empty_among_others(struct sample *sample) {
    add_random(sample, random_between(1, 2), 0, 0);
    if (!random_one_in(3))
        write_words(sample);
}

static void write_nothing(struct sample *sample) {
    (void)sample;
}

ENGINE_TEST(the_empty_entry_and_the_empty_list) {
    explore((struct shape){.write_list = write_empty_among_others, .rounds = 12});
    explore((struct shape){.write_list = write_nothing, .rounds = 2});
}

ENGINE_TEST(entries_that_hold_terminators) {
    explore((struct shape){.write_list = write_words, .rounds = 12, .alphabet = ALPHABET_SEPARATORS});
}

ENGINE_TEST(an_alphabet_of_two_letters) {
    explore((struct shape){.write_list = write_words, .rounds = 6, .alphabet = ALPHABET_TWO});
    explore((struct shape){.write_list = write_hundreds, .rounds = 6, .alphabet = ALPHABET_TWO});
}

ENGINE_TEST(words_and_case_beyond_ascii) {
    struct shape shape = {.write_list = write_words, .rounds = 8, .alphabet = ALPHABET_UNICODE};
    shape.options = WITH_UTF8 | WITH_IGNORE_CASE;
    explore(shape);
    shape.options = WITH_UTF8 | WITH_WHOLE_WORDS;
    explore(shape);
}

ENGINE_TEST(case_that_changes_the_length_of_a_character) {
    struct shape shape = {
        .write_list = write_duplicates, .rounds = 8, .options = WITH_UTF8 | WITH_IGNORE_CASE};
    shape.alphabet = ALPHABET_RESIZING;
    explore(shape);
    shape.alphabet = ALPHABET_WORDS;
    explore(shape);
}

ENGINE_TEST(invalid_utf8_in_entries_and_text) {
    struct shape shape = {.write_list = write_words, .rounds = 8, .alphabet = ALPHABET_INVALID};
    shape.options = WITH_UTF8 | WITH_IGNORE_CASE;
    explore(shape);
    shape.options = WITH_UTF8 | WITH_WHOLE_WORDS;
    explore(shape);
}

static void try_every_output(struct sample *sample) {
    struct contest contest;
    struct buffer bytes = {0};
    for (int textures = 0; textures < 4; textures++)
        sample_write_text(sample, 300, &bytes);
    struct string text = {bytes.bytes, bytes.size};
    contest_open(&contest, sample->entries, sample->count, &sample->options);
    contest_use_sizes(&contest, KIB, 4 * KIB);
    for (enum line_ends line_ends = LINES_NONE; line_ends <= LINES_LF_OR_NUL; line_ends++) {
        struct expected expected;
        CHECK(oracle_search(contest.oracle, text, line_ends, SIZE_MAX, &expected));
        run_all_trials(&contest, text, line_ends, &expected);
        expected_free(&expected);
    }
    contest_close(&contest);
    buffer_free(&bytes);
}

ENGINE_TEST(every_output_under_every_option) {
    /* An odd stride visits every set, and spreads the few of a run with less effort. */
    for (unsigned round = 0; round < check_rounds(OPTION_SETS); round++) {
        struct sample sample = {.options = options_from(round * 23 % OPTION_SETS)};
        sample.alphabet = random_between(ALPHABET_TWO, ALPHABET_INVALID);
        check_note("round %u", round);
        write_words(&sample);
        try_every_output(&sample);
        sample_free(&sample);
    }
}
