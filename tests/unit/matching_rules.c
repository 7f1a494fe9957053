/* The rules of a match, one example at a time. The written answer pins the oracle and both engines. */
#include "support/check.h"
#include "support/explore.h"
#include "support/trial.h"

#include <inttypes.h>
#include <stdio.h>

#define BOM "\xef\xbb\xbf"

enum {
    MOST_ENTRIES_HERE = 8,
    ANSWER_SIZE = 200,
    DISTANCE = 131,
    REPEATS = 256,
    FOLD = WITH_UTF8 | WITH_IGNORE_CASE,
    WORDS = WITH_UTF8 | WITH_WHOLE_WORDS
};

struct example {
    unsigned options;
    enum line_ends line_ends;
    struct string entries; /* separated by | */
    struct string text;
    const char *matches; /* each as OFFSET+LENGTH=ENTRY */
    const char *lines;   /* y or n for each; NULL under LINES_NONE */
};

#define EXAMPLE(options, line_ends, entries, text, matches, lines)                                           \
    check_example(__LINE__,                                                                                  \
                  &(struct example){options, line_ends, STRING(entries), STRING(text), matches, lines})

static size_t split_entries(struct string joined, struct string *entries) {
    size_t count = 0;
    for (size_t start = 0, at = 0; at <= joined.size; at++) {
        if (at < joined.size && joined.bytes[at] != '|')
            continue;
        CHECK(count < MOST_ENTRIES_HERE);
        entries[count++] = (struct string){joined.bytes + start, at - start};
        start = at + 1;
    }
    return count;
}

static void check_oracle(const struct example *example, const struct expected *expected) {
    char matches[ANSWER_SIZE] = "";
    char lines[ANSWER_SIZE] = "";
    for (size_t i = 0; i < expected->all_count; i++) {
        manygrep_match match = expected->all[i];
        size_t used = strlen(matches);
        snprintf(matches + used, sizeof matches - used, "%s%" PRIu64 "+%u=%u", i ? " " : "", match.offset,
                 match.length, match.entry);
    }
    for (size_t i = 0; i < expected->line_count; i++)
        lines[i] = expected->lines[i].matched ? 'y' : 'n';
    CHECK_THAT(strcmp(matches, example->matches) == 0, "the oracle finds \"%s\"", matches);
    CHECK_THAT(!example->lines || strcmp(lines, example->lines) == 0, "the oracle's lines are %s", lines);
}

static void check_example(int source_line, const struct example *example) {
    check_note("the example on line %d", source_line);
    struct string entries[MOST_ENTRIES_HERE];
    struct list_options options = options_from(example->options);
    struct contest contest;
    struct expected expected;
    contest_open(&contest, entries, split_entries(example->entries, entries), &options);
    CHECK(oracle_search(contest.oracle, example->text, example->line_ends, SIZE_MAX, &expected));
    check_oracle(example, &expected);
    contest_use_sizes(&contest, 1, 1);
    run_all_trials(&contest, example->text, example->line_ends, &expected);
    expected_free(&expected);
    contest_close(&contest);
}

ENGINE_TEST(every_occurrence_is_found_within_its_line) {
    EXAMPLE(0, LINES_LF, "aba|a|ab|a", "ababa\nb\n", "0+1=1 0+2=2 0+3=0 2+1=1 2+2=2 2+3=0 4+1=1", "yn");
    EXAMPLE(0, LINES_NONE, "a\nb|a\0b", "a\nb a\0b", "0+3=0 4+3=1", NULL);
    EXAMPLE(0, LINES_LF, "a\nb|a\0b", "a\nb a\0b", "4+3=1", "ny");
    EXAMPLE(0, LINES_NUL, "a\nb|a\0b", "a\nb a\0b", "0+3=0", "yn");
    EXAMPLE(0, LINES_LF_OR_NUL, "a\nb|a\0b", "a\nb a\0b", "", "nnn");
    EXAMPLE(0, LINES_LF, "", "a\n\nb", "", "yyy");
    EXAMPLE(0, LINES_LF, "", "", "", "");
}

ENGINE_TEST(characters_are_equal_when_their_upper_cases_are) {
    EXAMPLE(WITH_IGNORE_CASE, LINES_LF, "aZ|AZ|é|@", "Az É `", "0+2=0", "y");
    EXAMPLE(FOLD, LINES_LF, "s|k|ſ", "ſ\n\u212a\nS", "0+2=0 7+1=0", "yny");
    EXAMPLE(FOLD, LINES_LF, "ıɐ|ⱥ", "IⱯ Ⱥ İɐ", "0+4=0 5+2=1", "y");
    EXAMPLE(FOLD, LINES_LF, "σ|\xc9", "ς\n\xe9\n\xc9", "0+2=0 5+1=1", "yny");
}

/* Far enough apart that each is found on its own, and at an odd distance, so that they meet every alignment.
 */
static void spread_aliases(struct buffer *text, const char *word, size_t length) {
    for (size_t repeat = 0; repeat < REPEATS; repeat++) {
        const int place = (int)((repeat / 32 + repeat % 32) % length);
        char line[DISTANCE + 1];
        snprintf(line, sizeof line, "%.*s%s%-*.*s", place, word, word[place] == 'i' ? "ı" : "ſ",
                 DISTANCE - place - 2, (int)length - place - 1, word + place + 1);
        CHECK_OK(buffer_append(text, line, DISTANCE));
    }
}

ENGINE_TEST(an_ascii_entry_is_found_through_dotless_i_and_long_s_at_any_alignment) {
    static const char word[] = "sisissiiisiissssisii";
    const uint8_t *bytes = (const uint8_t *)word;
    for (size_t round = 0; round < 6; round++) {
        const size_t length = (size_t[]){4, 9, 20}[round / 2];
        const struct string entries[] = {{bytes, length}, {bytes, length - 1}, STRING("яяяяяяяяяя")};
        const struct list_options options = options_from(FOLD);
        struct buffer spread = {0};
        spread_aliases(&spread, word, length);
        const struct string text = {spread.bytes, spread.size};
        struct contest contest;
        struct expected expected;
        contest_open(&contest, entries, 2 + round % 2, &options);
        CHECK(oracle_search(contest.oracle, text, LINES_NONE, SIZE_MAX, &expected));
        CHECK_EQUAL(expected.all_count, 2 * REPEATS);
        contest_use_sizes(&contest, 0, 0);
        run_all_trials(&contest, text, LINES_NONE, &expected);
        expected_free(&expected);
        contest_close(&contest);
        buffer_free(&spread);
    }
}

ENGINE_TEST(a_match_may_end_inside_a_character_but_not_start_there) {
    EXAMPLE(WITH_UTF8, LINES_LF, "\xa9", "é", "1+1=0", "y");
    EXAMPLE(FOLD, LINES_LF, "\xa9", "é\n\xa9", "3+1=0", "ny");
    EXAMPLE(WORDS, LINES_LF, "\xac", "€", "", "n");
    EXAMPLE(FOLD, LINES_LF, "caf\xc3", "CAFé", "0+4=0", "y");
    EXAMPLE(WORDS, LINES_LF, "caf\xc3", "café", "0+4=0", "y");
    EXAMPLE(FOLD, LINES_LF, "x\xd1|x\xd0|x\xc5", "xя xЯ xſ xs", "0+2=0 4+2=1 8+2=2", "y");
}

ENGINE_TEST(a_whole_word_has_no_word_character_beside_it) {
    EXAMPLE(WITH_WHOLE_WORDS, LINES_LF, "a|a-b|-b", "a-b a_ 1a", "0+1=0 0+3=1", "y");
    EXAMPLE(WITH_WHOLE_WORDS, LINES_LF, "a", "éa", "2+1=0", "y");
    EXAMPLE(WORDS, LINES_LF, "a",
            "éa\na中\na\u0301\n\xe9"
            "a€",
            "9+1=0 14+1=0", "nnyy");
    EXAMPLE(WORDS | WITH_WORD_CHARS, LINES_LF, "a", "a.\n·a\na,", "7+1=0", "nny");
    EXAMPLE(WORDS, LINES_LF, "", "a b\na  b\n\né\na-", "", "nyyny");
    EXAMPLE(WITH_WHOLE_WORDS, LINES_LF, "", "aéa", "", "y");
    EXAMPLE(WORDS, LINES_LF, "", "a€a", "", "n");
}

ENGINE_TEST(a_whole_line_disregards_a_bom_and_a_cr_unless_strict) {
    const unsigned strict = WITH_WHOLE_LINES | WITH_STRICT_LINES;
    EXAMPLE(WITH_WHOLE_LINES, LINES_LF, "a|a\r", "a\r\n" BOM "a\na \na\r", "0+1=0 0+2=1 6+1=0 11+1=0 11+2=1",
            "yyny");
    EXAMPLE(strict, LINES_LF, "a|a\r", "a\r\n" BOM "a\na", "0+2=1 8+1=0", "yny");
    EXAMPLE(WITH_WHOLE_LINES | WITH_WHOLE_WORDS, LINES_NONE, "a", "a a\na\0\na", "7+1=0", NULL);
    EXAMPLE(WITH_WHOLE_LINES, LINES_NUL, "a", "a\n\0a\r\0", "3+1=0", "ny");
    EXAMPLE(WITH_WHOLE_LINES, LINES_LF, "", "\n\r\n" BOM "\r\n \n\r\r\n", "", "yyynn");
    EXAMPLE(strict, LINES_LF, "", "\n\r\n" BOM "\n", "", "ynn");
}
