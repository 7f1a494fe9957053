/* The reader of feeds. It gets the input as it is, and must give clean entries, the same as from each line
 * alone or under its adblock heading; and it gets the input's lines made into hosts and published in every
 * form, and must return each. An input is the feed. */
#include "fuzz.h"

#include "load/feed.h"

/* What feeds have given. */
struct result {
    struct buffer entries; /* with a newline after each */
    uint64_t skipped_rules;
};

static void append_text(struct buffer *buffer, const char *text) {
    append(buffer, text, strlen(text));
}

static void read_feed(struct string feed, const char *padding, struct result *result) {
    struct draft draft = {0};
    struct table_notes notes = {0};
    const uint64_t skipped_before = result->skipped_rules;
    append_text(&draft.bytes, "hxxp");
    const size_t start = draft.bytes.size;
    append(&draft.bytes, feed.bytes, feed.size);
    append_text(&draft.bytes, padding);
    CHECK_OK(feed_split(&draft, start, &notes, &result->skipped_rules));
    CHECK(memcmp(draft.bytes.bytes, "hxxp", start) == 0);
    CHECK((notes.lines[WARNING_SKIPPED_RULE] > 0) == (result->skipped_rules > skipped_before));
    const uint8_t *passed = draft.bytes.bytes + start;
    for (size_t i = 0; i < draft_count(&draft); i++) {
        size_t size;
        const uint8_t *entry = draft_entry(&draft, i, &size);
        CHECK(size > 0 && entry >= passed && entry + size < draft.bytes.bytes + draft.bytes.size);
        CHECK(!memchr(entry, '\n', size) && !memchr(entry, '\r', size));
        CHECK(!ascii_is_blank(entry[0]) && !ascii_is_blank(entry[size - 1]));
        CHECK(!memmem(entry, size, " #", 2) && !memmem(entry, size, "\t;", 2));
        CHECK(!memmem(entry, size, "hxxp:", 5) && !memmem(entry, size, "hxxps:", 6));
        append(&result->entries, entry, size);
        append_text(&result->entries, "\n");
        passed = entry + size;
    }
    draft_free(&draft);
}

static bool is_adblock_heading(struct string line) {
    struct result result = {0};
    read_feed(line, "\n/ads/", &result);
    const bool is_heading = result.skipped_rules == 1 && result.entries.size == 0;
    buffer_free(&result.entries);
    return is_heading;
}

/* The padding keeps a line from the short way that bare indicators take. */
static void read_as_it_is(struct string feed) {
    struct result whole = {0}, by_lines = {0};
    struct buffer alone = {0};
    size_t heading_size = 0;
    read_feed(feed, "", &whole);
    while (feed.size > 0) {
        for (struct string lines = take_until(&feed, '\n'); lines.size > 0;) {
            const struct string line = take_until(&lines, '\r');
            alone.size = heading_size;
            append(&alone, line.bytes, line.size);
            read_feed((struct string){alone.bytes, alone.size}, " ", &by_lines);
            if (heading_size == 0 && is_adblock_heading(line)) {
                append_text(&alone, "\n");
                heading_size = alone.size;
            }
        }
    }
    buffer_free(&alone);
    CHECK_BYTES(whole.entries.bytes, whole.entries.size, by_lines.entries.bytes, by_lines.entries.size);
    CHECK_EQUAL(whole.skipped_rules, by_lines.skipped_rules);
    buffer_free(&whole.entries);
    buffer_free(&by_lines.entries);
}

/* The first byte of a line chooses the form, and the others spell the host. */
static void publish(struct string line, struct buffer *feed, struct buffer *expected) {
    static const struct {
        const char *before, *after, *entry_start;
    } forms[] = {{"", "\n", ""},
                 {" \t", "\u00a0\r\n", ""},
                 {"", " # note\r", ""},
                 {"0.0.0.0 localhost ", "#note\n", ""},
                 {"127.0.0.1\t", " 192.0.2.7 ; note\n", ""},
                 {"! note\n||", "^\n", ""},
                 {"hxxps[://]", "\n", "https://"},
                 {"@@||a.example^\n\ufeffme[@]", "\n", "me@"}};
    static const char *const dots[] = {".", "[.]", "(.)", "[dot]"};
    const size_t form = take_byte(&line) % COUNT_OF(forms);
    append_text(feed, forms[form].before);
    append_text(expected, forms[form].entry_start);
    for (uint8_t byte = 0; line.size > 0; byte = take_byte(&line)) {
        const char letter = "abhxpsd0179-_XP."[byte % 16];
        append(expected, &letter, 1);
        if (letter == '.')
            append_text(feed, dots[byte / 16 % COUNT_OF(dots)]);
        else
            append(feed, &letter, 1);
    }
    append_text(feed, "a[.]example");
    append_text(feed, forms[form].after);
    append_text(expected, "a.example\n");
}

static void read_as_hosts(struct string lines) {
    struct buffer feed = {0}, expected = {0};
    struct result result = {0};
    do
        publish(take_until(&lines, '\n'), &feed, &expected);
    while (lines.size > 0);
    CHECK(looks_like_feed(feed.bytes, feed.size));
    read_feed((struct string){feed.bytes, feed.size}, "", &result);
    CHECK_BYTES(result.entries.bytes, result.entries.size, expected.bytes, expected.size);
    buffer_free(&result.entries);
    buffer_free(&expected);
    buffer_free(&feed);
}

/* Every sign of a feed has one of these. */
static bool has_mark(struct string list) {
    size_t at = 0;
    while (at < list.size && (list.bytes[at] == '\0' || !strchr(".:[^", list.bytes[at])))
        at++;
    return at < list.size;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    const struct string feed = {bytes, size};
    CHECK(!looks_like_feed(bytes, size) || has_mark(feed));
    read_as_it_is(feed);
    read_as_hosts(feed);
    return 0;
}
