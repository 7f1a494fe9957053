/* The CPU engine and the searcher against the oracle. An input is five settings, the entries with 0x01 after
 * each, 0x02, and the text. */
#include "fuzz.h"

#include "support/explore.h"
#include "support/trial.h"

enum {
    MOST_FUZZED_ENTRIES = 300,
    MOST_MATCHES = 5000,
    MOST_CHUNKS = 50
};

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static const enum line_ends all_ends[] = {LINES_NONE, LINES_LF, LINES_NUL, LINES_LF_OR_NUL};
    struct string text = {bytes, size};
    struct list_options options = options_from(take_byte(&text) % OPTION_SETS);
    options.threads = 1;
    const enum line_ends ends = all_ends[take_byte(&text) % COUNT_OF(all_ends)];
    const unsigned outputs =
        output_sets[take_byte(&text) % (ends == LINES_NONE ? LINELESS_OUTPUT_SETS : OUTPUT_SETS)];
    const size_t chunk_size = take_byte(&text), capacity = take_byte(&text);

    struct string entries[MOST_FUZZED_ENTRIES];
    size_t count = 0;
    for (struct string list = take_until(&text, 2); list.size > 0 && count < COUNT_OF(entries);)
        entries[count++] = take_until(&list, 1);

    struct contest contest;
    struct expected expected;
    contest_open(&contest, entries, count, &options);
    contest_use_sizes(&contest, chunk_size ? chunk_size + text.size / MOST_CHUNKS : 0, capacity);
    if (oracle_search(contest.oracle, text, ends, MOST_MATCHES, &expected)) {
        run_trial(&contest, text, ends, outputs, &expected);
        expected_free(&expected);
    }
    contest_close(&contest);
    return 0;
}
