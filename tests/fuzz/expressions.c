/* The translation of expressions, their trees and their filters. An expression must be refused, or else its
 * filter must be sound: confirming the hits of its keys gives the lines and the matches that the judge finds
 * when it tries every start. An input is a setting, the expressions with 0x01 between them, 0x02, and the
 * text. */
#include "fuzz.h"

#include "query/expression/expressions.h"

enum {
    MOST_EXPRESSIONS = 3,
    LONGEST_INPUT = 400, /* PCRE2 may take very long over more */
    MOST_HITS = 1 << 16
};

struct findings {
    struct buffer line_ends, matches;
};

static manygrep_status build_query(uint8_t bits, struct string entries, struct query *query) {
    struct draft draft = {0};
    while (entries.size > 0 && draft_count(&draft) < MOST_EXPRESSIONS) {
        const struct string entry = take_until(&entries, 1);
        CHECK_OK(draft_add(&draft, entry.bytes, entry.size));
    }
    const struct query_options options = {.matching = {.utf8 = bits & 4,
                                                       .ignore_case = bits & 8,
                                                       .whole_words = bits & 16,
                                                       .whole_lines = bits & 32,
                                                       .strict_lines = true,
                                                       .threads = 1},
                                          .syntax = SMALLER(SYNTAX_BASIC + (bits & 3), SYNTAX_PERL)};
    return query_build(&draft, &(struct passages){0}, &options, query);
}

/* Every occurrence of a key, by the oracle. False if there are too many. */
static bool find_hits(const manygrep_list *keys, bool utf8, struct string text, struct expected *hits) {
    struct string *each = calloc(keys->count + 1, sizeof *each);
    CHECK(each);
    for (size_t i = 0; i < keys->count; i++)
        each[i].bytes = list_entry(keys, i, &each[i].size);
    const struct list_options options = {utf8, .ignore_case = keys->tables.rules.fold != FOLD_NONE};
    struct oracle *oracle = oracle_create(each, keys->count, &options);
    const bool has_all = oracle_search(oracle, text, LINES_LF, MOST_HITS, hits);
    oracle_free(oracle);
    free(each);
    return has_all;
}

/* `fragments` has room for one more than the line has bytes. */
static struct subject subject_of(struct string line, bool utf8, struct stretch *fragments) {
    struct subject subject = {line.bytes, (uint32_t)line.size, .fragments = fragments};
    uint32_t from = 0;
    for (uint32_t at = 0, code; utf8 && at < line.size;) {
        const size_t length = oracle_decode(line.bytes + at, line.size - at, &code);
        subject.is_wide |= length != 1;
        if (length == 0 && (at > from || from == 0))
            fragments[subject.fragment_count++] = (struct stretch){from, at};
        at += LARGER(length, 1);
        from = length == 0 ? at : from;
    }
    if (from > 0)
        fragments[subject.fragment_count++] = (struct stretch){from, subject.size};
    return subject;
}

/* Adds the matches of each expression in a line. False if PCRE2 gives up. */
static bool judge_line(const struct query *query, struct judge *judge, const struct subject *subject,
                       size_t offset, struct findings *findings) {
    bool is_matched = false;
    for (uint32_t entry = 0; entry < query->entries->count; entry++) {
        for (uint32_t from = 0; from <= subject->size && !query->entries->repeated[entry];) {
            struct attempt attempt = {from, subject->size, .wants_longest = true};
            if (judge_find(judge, &query->expressions->each[entry].program, text_of_expression(query, entry),
                           subject, &attempt) != MANYGREP_OK)
                return false;
            if (!attempt.is_found)
                break;
            is_matched = true;
            CHECK(attempt.match.from >= from && attempt.match.to <= subject->size);
            const manygrep_match match = {.offset = offset + attempt.match.from,
                                          .length = attempt.match.to - attempt.match.from,
                                          .entry = entry};
            if (match.length > 0)
                append(&findings->matches, &match, sizeof match);
            from = attempt.match.to + (match.length == 0);
        }
    }
    const size_t end = offset + subject->size;
    if (is_matched)
        append(&findings->line_ends, &end, sizeof end);
    return true;
}

static int compare_matches(const void *one, const void *other) {
    const manygrep_match *a = one, *b = other;
    if (a->offset != b->offset)
        return a->offset < b->offset ? -1 : 1;
    return a->length != b->length ? (int)a->length - (int)b->length : (int)a->entry - (int)b->entry;
}

static bool judge_text(const struct query *query, struct string text, struct findings *findings) {
    struct judge *judge;
    struct stretch fragments[LONGEST_INPUT + 1];
    bool is_judged = true;
    CHECK_OK(judge_create(&judge));
    for (struct string rest = text; rest.size > 0 && is_judged;) {
        const struct string line = take_until(&rest, '\n');
        const struct subject subject = subject_of(line, query->expressions->dialect.matching.utf8, fragments);
        is_judged = judge_line(query, judge, &subject, (size_t)(line.bytes - text.bytes), findings);
    }
    judge_free(judge);
    if (findings->matches.size > 0)
        qsort(findings->matches.bytes, findings->matches.size / sizeof(manygrep_match),
              sizeof(manygrep_match), compare_matches);
    return is_judged;
}

static void check_confirming(const struct query *query, const struct hits *hits,
                             const struct findings *right) {
    struct confirmed got = {0};
    CHECK_OK(query_confirm(query, hits, &got));
    if (got.failure.status == MANYGREP_OK) {
        CHECK_BYTES(got.line_ends.bytes, got.line_ends.size, right->line_ends.bytes, right->line_ends.size);
        if (hits->wanted == WANTS_ALL_MATCHES)
            CHECK_BYTES(got.matches.bytes, got.matches.size, right->matches.bytes, right->matches.size);
    }
    confirmed_free(&got);
}

static void check_filters(const struct query *query, struct string text) {
    struct findings right = {0};
    struct expected found;
    if (judge_text(query, text, &right) &&
        find_hits(query->keys, query->expressions->dialect.matching.utf8, text, &found)) {
        struct hits hits = {text.bytes,        text.size,
                            .to = text.size,   .line_ends = LINES_LF,
                            .each = found.all, .count = found.all_count};
        check_confirming(query, &hits, &right);
        hits.wanted = WANTS_ALL_MATCHES;
        check_confirming(query, &hits, &right);
        expected_free(&found);
    }
    buffer_free(&right.line_ends);
    buffer_free(&right.matches);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    if (size > LONGEST_INPUT || load_pcre2() != MANYGREP_OK)
        return -1;
    struct string input = {bytes, size};
    const uint8_t bits = take_byte(&input);
    struct query query;
    const manygrep_status status = build_query(bits, take_until(&input, 2), &query);
    if (status == MANYGREP_OK) {
        /* Its slack gives the last line a newline. */
        uint8_t *text = copy_with_slack(input.bytes, input.size, '\n');
        check_filters(&query, (struct string){text, input.size + 1});
        free(text);
    } else {
        CHECK(query.bad_entry < MOST_EXPRESSIONS && failure_message()[0]);
    }
    query_free(&query);
    return 0;
}
