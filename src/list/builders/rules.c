/* The first step of a build turns the options into rules, which say what counts as a match, and makes the
 * tables of case and of word characters that they need. It then surveys the entries for facts that let the
 * engines take short cuts, such as that none holds a line end. Where case is ignored, it folds the entries
 * once, so that a search has to fold only the text. */
#include "list/builders/build.h"

#include "base/threads.h"
#include "list/builders/unicode_data.h"
#include "list/text.h"

#include <stdatomic.h>

uint32_t fold_code(uint32_t code) {
    const int32_t given = (int32_t)code;
    for (size_t i = 0; i < COUNT_OF(fold_intervals) && fold_intervals[i].first <= given; i++)
        if (given <= fold_intervals[i].last &&
            (given - fold_intervals[i].first) % fold_intervals[i].step == 0)
            return (uint32_t)(given + fold_intervals[i].distance);
    return code;
}

static manygrep_status make_case_flips(manygrep_list *list) {
    size_t size = CASE_FLIP_COUNT * sizeof(uint16_t);
    uint16_t *flips = block_allocate(size);
    TRY(list_keep(list, flips, size));
    for (size_t i = 0; i < COUNT_OF(fold_intervals); i++)
        for (int32_t code = fold_intervals[i].first; code <= fold_intervals[i].last;
             code += fold_intervals[i].step)
            flips[code] = (uint16_t)(code ^ (code + fold_intervals[i].distance));
    for (uint32_t code = 0x80; code < PAIR_CODES; code++) {
        uint32_t folded = code ^ flips[code];
        flips[CASED_CODES + code] =
            (uint16_t)(folded < 0x80 ? UNEVEN_PAIR : utf8_encode(code) ^ utf8_encode(folded));
    }
    list->tables.rules.case_flips = flips;
    return MANYGREP_OK;
}

static void set_bits(uint32_t *bits, uint32_t first, uint32_t last) {
    for (uint32_t code = first; code <= last; code = (code | 31) + 1)
        bits[code / 32] |= (uint32_t)(low_bits(last - code + 1) << code % 32);
}

static manygrep_status make_word_bits(manygrep_list *list, const struct list_options *options) {
    const char *more = options->word_chars;
    bool utf8 = list->tables.rules.utf8;
    size_t size = word_code_count(&list->tables.rules) / 8;
    uint32_t *bits = block_allocate(size);
    TRY(list_keep(list, bits, size));
    for (size_t i = 0; i < COUNT_OF(word_intervals) && (utf8 || word_intervals[i].last < 0x80); i++)
        set_bits(bits, (uint32_t)word_intervals[i].first, (uint32_t)word_intervals[i].last);
    set_bits(bits, '_', '_');
    for (size_t left = more ? strlen(more) : 0, length; left > 0; left -= length, more += length) {
        uint32_t code = (uint8_t)*more;
        length = utf8 ? utf8_decode((const uint8_t *)more, left, &code) : 1;
        if (length == 0)
            return REFUSE("the word characters are not valid UTF-8");
        if (code == '\n')
            return REFUSE("a newline cannot be a word character");
        set_bits(bits, code, code);
    }
    if (options->words_end_at_spaces) {
        set_bits(bits, 1, ' ' - 1);
        set_bits(bits, ' ' + 1, (uint32_t)(8 * size - 1));
    }
    list->tables.rules.word_bits = bits;
    return MANYGREP_OK;
}

/* The length of the cut-off character that ends an entry, or 0. */
static uint32_t tail_length(const uint8_t *bytes, uint32_t length) {
    for (uint32_t tail = 1; tail < UTF8_LONGEST && tail <= length; tail++) {
        uint8_t lead = bytes[length - tail];
        if (!utf8_is_continuation(lead))
            return lead >= (tail == 1 ? 0xc2 : tail == 2 ? 0xe0 : 0xf0) && lead <= 0xf4 ? tail : 0;
    }
    return 0;
}

/* Folds an entry into the same place in `out`, or only looks if that is NULL. Returns its new span. */
static uint64_t fold_entry(const struct rules *rules, const uint8_t *in, uint64_t span, uint8_t *out,
                           bool *changed) {
    uint64_t start = span_start(span);
    const uint8_t *bytes = in + start;
    bool utf8 = rules->fold == FOLD_UTF8;
    uint32_t tail = utf8 && !rules->whole_lines ? tail_length(bytes, span_length(span)) : 0;
    uint32_t size = span_length(span) - tail;
    uint32_t length = 0;
    for (uint32_t at = 0; at < size;) {
        uint32_t taken = SMALLER(8, size - at);
        uint32_t given = taken;
        uint64_t word = load_word(bytes + at) & low_bits(8 * taken);
        uint64_t folded = fold_ascii(word);
        if (utf8 && (word & EVERY_BYTE(0x80))) {
            struct folded character = fold_character(rules->case_flips, bytes + at, size - at);
            taken = character.text_length;
            given = character.length;
            word &= low_bits(8 * taken);
            folded = character.bytes;
        }
        *changed |= folded != word;
        if (out)
            memcpy(out + start + length, &folded, given);
        at += taken;
        length += given;
    }
    *changed |= tail > 0;
    if (out)
        memcpy(out + start + length, bytes + size, tail);
    return span_make(start, length, tail);
}

struct survey {
    manygrep_list *list;
    uint32_t cased[CASED_CODES / 32]; /* FOLD_UTF8: a bit for each character beyond ASCII that has a case */
    atomic_bool cased_beyond_ascii;
    atomic_bool changes, holds_terminator, has_tails, starts_inside;
    atomic_uint shortest, longest;
};

static bool holds_terminator(const uint8_t *bytes, uint32_t length) {
    for (uint32_t at = 0; at < length; at += 8) {
        /* Most words have no byte as low as LF, which is quicker to see. */
        uint64_t word = load_word(bytes + at) | ~low_bits(8 * SMALLER(8, length - at));
        if (((word - EVERY_BYTE('\n' + 1)) & ~word & EVERY_BYTE(0x80)) &&
            (bytes_equal(word, '\n') || bytes_equal(word, 0)))
            return true;
    }
    return false;
}

static void mark_cased(uint32_t *cased) {
    for (size_t i = 0; i < COUNT_OF(fold_intervals); i++) {
        for (int32_t code = fold_intervals[i].first; code <= fold_intervals[i].last;
             code += fold_intervals[i].step) {
            uint32_t folded = (uint32_t)(code + fold_intervals[i].distance);
            set_bits(cased, (uint32_t)code, (uint32_t)code);
            set_bits(cased, folded, folded);
        }
    }
}

/* An invalid byte counts too, since it might be part of such a character in the text. */
static bool is_cased_beyond_ascii(const uint32_t *cased, const uint8_t *bytes, uint32_t size) {
    for (uint32_t at = 0, length; at < size; at += length) {
        uint32_t code;
        length = 8;
        if (!(load_word(bytes + at) & low_bits(8 * SMALLER(8, size - at)) & EVERY_BYTE(0x80)))
            continue;
        length = utf8_decode(bytes + at, size - at, &code);
        if (length == 0 || (length > 1 && code < CASED_CODES && (cased[code / 32] >> code % 32 & 1)))
            return true;
    }
    return false;
}

static bool starts_character(const uint8_t *bytes, uint32_t length) {
    return length > 0 && !utf8_is_continuation(bytes[0]);
}

static void survey_entries(void *context, size_t from, size_t to) {
    struct survey *survey = context;
    const struct rules *rules = &survey->list->tables.rules;
    const struct entries *entries = &survey->list->tables.entries;
    bool changes = survey->changes;
    bool terminator = false;
    unsigned shortest = UINT32_MAX;
    unsigned longest = 0;
    for (size_t entry = from; entry < to; entry++) {
        uint64_t span = entries->spans[entry];
        shortest = SMALLER(shortest, span_length(span));
        longest = LARGER(longest, span_length(span));
        terminator = terminator || holds_terminator(entry_bytes(entries, entry), span_length(span));
        if (rules->fold == FOLD_UTF8 && !survey->cased_beyond_ascii &&
            is_cased_beyond_ascii(survey->cased, entry_bytes(entries, entry), span_length(span)))
            survey->cased_beyond_ascii = true;
        if (rules->utf8 && !survey->starts_inside &&
            !starts_character(entry_bytes(entries, entry), span_length(span)))
            survey->starts_inside = true;
        if (rules->fold != FOLD_NONE && !changes)
            fold_entry(rules, entries->bytes, span, NULL, &changes);
    }
    if (changes)
        survey->changes = true;
    if (terminator)
        survey->holds_terminator = true;
    lower_to(&survey->shortest, shortest);
    raise_to(&survey->longest, longest);
}

static void fold_entries(void *context, size_t from, size_t to) {
    struct survey *survey = context;
    manygrep_list *list = survey->list;
    const struct entries *entries = &list->tables.entries;
    uint64_t *spans = (uint64_t *)list->folded.spans.bytes;
    bool changed = false;
    unsigned shortest = UINT32_MAX;
    for (size_t entry = from; entry < to; entry++) {
        spans[entry] = fold_entry(&list->tables.rules, entries->bytes, entries->spans[entry],
                                  list->folded.bytes.bytes, &changed);
        if (span_tail(spans[entry]) && !survey->has_tails)
            survey->has_tails = true;
        shortest = SMALLER(shortest, span_length(spans[entry]));
    }
    lower_to(&survey->shortest, shortest);
}

static manygrep_status prepare_entries(struct build *build, const struct list_options *options) {
    manygrep_list *list = build->list;
    struct rules *rules = &list->tables.rules;
    struct entries *entries = &list->tables.entries;
    entries->bytes = list->spelled.bytes.bytes;
    entries->spans = (const uint64_t *)list->spelled.spans.bytes;
    entries->size = list->spelled.bytes.size;
    entries->count = (uint32_t)list->count;
    struct survey survey = {.list = list, .shortest = UINT32_MAX};
    if (rules->fold == FOLD_UTF8)
        mark_cased(survey.cased);
    parallel_for(build->threads, list->count, (size_t)4 * BUILD_GRAIN, survey_entries, &survey);
    if (survey.changes) {
        TRY(buffer_reserve(&list->folded.bytes, entries->size + ENTRY_PADDING));
        TRY(buffer_reserve(&list->folded.spans, list->spelled.spans.size));
        /* Entries that overlap would be written by several threads at once. */
        parallel_for(options->entries_overlap ? 1 : build->threads, list->count, BUILD_GRAIN, fold_entries,
                     &survey);
        entries->bytes = list->folded.bytes.bytes;
        entries->spans = (const uint64_t *)list->folded.spans.bytes;
    }
    rules->holds_terminator = survey.holds_terminator;
    rules->only_ascii_cased = !survey.cased_beyond_ascii;
    rules->starts_characters = rules->utf8 && !survey.starts_inside;
    rules->has_tails = survey.has_tails;
    entries->shortest = survey.shortest;
    entries->longest = longest_match(rules, survey.longest);
    return MANYGREP_OK;
}

manygrep_status build_rules(struct build *build, const struct list_options *options) {
    struct rules *rules = &build->tables->rules;
    rules->fold = !options->ignore_case ? FOLD_NONE : options->utf8 ? FOLD_UTF8 : FOLD_ASCII;
    rules->whole_lines = options->whole_lines;
    rules->strict_lines = options->strict_lines;
    rules->whole_words = options->whole_words && !options->whole_lines;
    rules->utf8 =
        options->utf8 && (options->ignore_case || (rules->whole_words && !options->words_end_at_spaces));
    if (rules->fold == FOLD_UTF8)
        TRY(make_case_flips(build->list));
    rules->for_hosts = options->for_hosts;
    if (rules->whole_words || options->knows_words)
        TRY(make_word_bits(build->list, options));
    return prepare_entries(build, options);
}
