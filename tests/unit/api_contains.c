/* manygrep_contains: its rounds over the beginnings of texts, its batches, and its progress. api_search.c
 * compares it with the oracle. */
#include "support/api_trial.h"

#include <stdlib.h>

enum {
    LONG_TEXT = 1200 /* long enough for several rounds */
};

static manygrep_statistics statistics_of(manygrep_scanner *scanner) {
    manygrep_statistics statistics = {.struct_size = sizeof statistics};
    CHECK_OK(manygrep_scanner_statistics(scanner, &statistics));
    return statistics;
}

/* Puts `stretch` at each of the first places of a text of `filler`, so that some round cuts through it. */
static void check_at_every_place(manygrep_list *list, char filler, const char *stretch, uint8_t expected) {
    enum {
        PLACES = 70
    };
    static char bytes[PLACES][LONG_TEXT];
    const char *texts[PLACES];
    size_t lengths[PLACES];
    uint8_t found[PLACES];
    memset(bytes, filler, sizeof bytes);
    manygrep_scanner *scanner = scanner_for(list, 0);
    for (size_t place = 0; place < PLACES; place++) {
        mempcpy(bytes[place] + place, stretch, strlen(stretch));
        texts[place] = bytes[place];
        lengths[place] = LONG_TEXT;
        CHECK_OK(manygrep_contains(scanner, &texts[place], &lengths[place], 1, &found[place]));
        CHECK_EQUAL(found[place], expected);
    }
    CHECK_OK(manygrep_contains(scanner, texts, lengths, PLACES, found));
    CHECK(!memchr(found, !expected, PLACES));
    manygrep_scanner_free(scanner);
    manygrep_list_free(list);
}

TEST(the_end_of_a_beginning_neither_makes_a_match_nor_hides_one) {
    check_at_every_place(LIST_OF(0, "needle"), '.', "needle", 1);
    check_at_every_place(LIST_OF(0, "a\nb"), '.', "a\nb", 1);
    check_at_every_place(LIST_OF(0, "a\n"), '.', "a", 0);
    check_at_every_place(LIST_OF(MANYGREP_WHOLE_WORDS, "he"), ' ', "hers", 0);
    check_at_every_place(LIST_OF(MANYGREP_WHOLE_WORDS | MANYGREP_UTF8, "caf"), ' ', "caf\xc3\xa9", 0);
    check_at_every_place(LIST_OF(MANYGREP_WHOLE_LINES, "he"), '\n', "he is", 0);
    check_at_every_place(LIST_OF(MANYGREP_IGNORE_CASE | MANYGREP_UTF8, "\x82"), '.', "\xe2\x82\xac", 0);
}

ENGINE_TEST(little_is_searched_after_a_texts_first_match) {
    enum {
        TEXTS = 100,
        SIZE = 100 * 1000
    };
    static char text[SIZE];
    memset(text, '.', SIZE);
    mempcpy(text + TEXTS, "needle", strlen("needle"));
    const char *texts[TEXTS];
    size_t lengths[TEXTS];
    uint8_t found[TEXTS];
    for (size_t i = 0; i < TEXTS; i++) {
        texts[i] = text + i;
        lengths[i] = SIZE - i;
    }
    manygrep_list *list = LIST_OF(0, "needle");
    manygrep_scanner *scanner = scanner_for(list, 0);
    CHECK_OK(manygrep_contains(scanner, texts, lengths, TEXTS, found));
    CHECK(!memchr(found, 0, TEXTS));
    CHECK(statistics_of(scanner).cpu_bytes + statistics_of(scanner).gpu_bytes < TEXTS * SIZE / 100);
    manygrep_scanner_free(scanner);
    manygrep_list_free(list);
}

struct progress {
    uint64_t offset, stop_from;
};

static int note_progress(void *context, uint64_t offset) {
    struct progress *progress = context;
    CHECK(offset >= progress->offset);
    progress->offset = offset;
    return offset >= progress->stop_from;
}

TEST(texts_of_several_batches_keep_their_places_and_progress_can_stop_them) {
    enum {
        TEXTS = 300 * 1000
    };
    static const char *texts[TEXTS];
    static size_t lengths[TEXTS];
    static uint8_t found[TEXTS];
    static const char early[LONG_TEXT] = "ab";
    uint64_t size = 0;
    for (size_t i = 0; i < TEXTS; i++) {
        texts[i] = i % 3 ? early : NULL;
        size += lengths[i] = i % 3000 == 2 ? LONG_TEXT : i % 3;
    }
    manygrep_list *list = LIST_OF(0, "ab");
    struct progress progress = {0, UINT64_MAX};
    const manygrep_scanner_options options = {.struct_size = sizeof options,
                                              .engine = MANYGREP_ENGINE_CPU,
                                              .threads = 3,
                                              .progress = note_progress,
                                              .progress_context = &progress};
    manygrep_scanner *scanner;
    CHECK_OK(manygrep_scanner_create(list, &options, &scanner));
    CHECK_OK(manygrep_contains(scanner, texts, lengths, TEXTS, found));
    for (size_t i = 0; i < TEXTS; i++)
        CHECK_EQUAL(found[i], i % 3 == 2);
    CHECK_EQUAL(progress.offset, size);

    progress = (struct progress){0, 1};
    CHECK_STATUS(manygrep_contains(scanner, texts, lengths, TEXTS, found), MANYGREP_STOPPED);
    CHECK_EQUAL(found[TEXTS - 1], 0);
    manygrep_scanner_free(scanner);
    manygrep_list_free(list);
}
