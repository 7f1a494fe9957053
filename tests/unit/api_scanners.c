/* How a scanner behaves around its searches: stops, progress, failures, threads and fork. */
#include "support/api_trial.h"
#include "support/input_trial.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    TEXT_SIZE = 256 * 1024,
    CHUNK_SIZE = 8 * 1024
};

/* "needle" starts every 64 bytes, and each is on a line of its own. */
static const char *haystack(void) {
    static char text[TEXT_SIZE];
    for (size_t at = 0; at < sizeof text; at++)
        text[at] = "needle\n."[SMALLER(at % 64, 7)];
    return text;
}

static manygrep_scanner *scanner_with(const manygrep_list *list, manygrep_scanner_options options) {
    options.struct_size = sizeof options;
    options.engine = check_engine();
    manygrep_scanner *scanner;
    CHECK_OK(manygrep_scanner_create(list, &options, &scanner));
    return scanner;
}

static manygrep_statistics statistics_of(manygrep_scanner *scanner) {
    manygrep_statistics statistics = {.struct_size = sizeof statistics};
    CHECK_OK(manygrep_scanner_statistics(scanner, &statistics));
    return statistics;
}

static void check_finds_needles(manygrep_scanner *scanner) {
    uint64_t lines;
    CHECK_OK(manygrep_count_lines(scanner, haystack(), TEXT_SIZE, &lines));
    CHECK_EQUAL(lines, TEXT_SIZE / 64);
}

ENGINE_TEST(a_stop_ends_the_calls_and_leaves_the_scanner_usable) {
    manygrep_list *list = LIST_OF(0, "needle");
    manygrep_scanner *scanner = scanner_for(list, CHUNK_SIZE);
    struct kept kept = {.thread = pthread_self(), .stop_at = 3};
    CHECK_STATUS(manygrep_scan(scanner, haystack(), TEXT_SIZE, MANYGREP_ALL, keep_matches, &kept),
                 MANYGREP_STOPPED);
    CHECK_EQUAL(kept.calls, 3);
    buffer_free(&kept.matches);
    check_finds_needles(scanner);
    manygrep_scanner_free(scanner);
    manygrep_list_free(list);
}

struct progress {
    pthread_t thread;
    uint64_t offset, stop_from;
};

static int note_progress(void *context, uint64_t offset) {
    struct progress *progress = context;
    CHECK(pthread_equal(pthread_self(), progress->thread));
    CHECK(offset >= progress->offset && progress->offset < progress->stop_from);
    progress->offset = offset;
    return offset >= progress->stop_from;
}

static int count_in_rows(void *context, const uint64_t *rows, const manygrep_match *matches, size_t count) {
    (void)rows, (void)matches;
    *(size_t *)context += count;
    return 0;
}

ENGINE_TEST(progress_reaches_the_end_and_can_stop_a_search_without_matches) {
    manygrep_list *list = LIST_OF(0, "absent");
    struct progress progress = {pthread_self(), 0, UINT64_MAX};
    manygrep_scanner *scanner = scanner_with(list, (manygrep_scanner_options){.threads = 3,
                                                                              .chunk_size = CHUNK_SIZE,
                                                                              .progress = note_progress,
                                                                              .progress_context = &progress});
    const manygrep_column column = {haystack(), TEXT_SIZE, (int32_t[]){10, 10, 99, TEXT_SIZE}, NULL, 3};
    size_t count = 0;
    CHECK_OK(manygrep_scan_column(scanner, &column, MANYGREP_ALL, count_in_rows, &count));
    CHECK_EQUAL(count, 0);
    CHECK_EQUAL(progress.offset, TEXT_SIZE - 10);

    progress = (struct progress){pthread_self(), 0, TEXT_SIZE / 2};
    uint64_t tally = 0;
    CHECK_STATUS(manygrep_tally(scanner, haystack(), TEXT_SIZE, &tally), MANYGREP_STOPPED);
    CHECK_EQUAL(progress.offset, TEXT_SIZE / 2);
    manygrep_scanner_free(scanner);
    manygrep_list_free(list);
}

ENGINE_TEST(statistics_say_which_engine_searched) {
    manygrep_list *list = LIST_OF(0, "needle");
    manygrep_scanner *scanner = scanner_for(list, 0);
    uint64_t tally = 0;
    CHECK_OK(manygrep_tally(scanner, haystack(), TEXT_SIZE, &tally));
    const manygrep_statistics statistics = statistics_of(scanner);
    const bool on_cpu = check_engine() == MANYGREP_ENGINE_CPU;
    CHECK_EQUAL(statistics.cpu_bytes, on_cpu ? TEXT_SIZE : 0);
    CHECK_EQUAL(statistics.gpu_bytes, on_cpu ? 0 : TEXT_SIZE);
    CHECK_CONTAINS(statistics.engines, on_cpu ? "cpu" : "gpu");
    CHECK(statistics.search_seconds > 0);
    manygrep_scanner_free(scanner);
    manygrep_list_free(list);
}

TEST(short_texts_start_no_thread_and_no_gpu) {
    manygrep_list *list = LIST_OF(0, "needle");
    const manygrep_scanner_options options = {.struct_size = sizeof options, .threads = 4};
    manygrep_scanner *scanner;
    CHECK_OK(manygrep_scanner_create(list, &options, &scanner));
    const char *text = haystack();
    for (int i = 0; i < 1000; i++) {
        struct kept kept = {.thread = pthread_self()};
        CHECK_OK(manygrep_scan(scanner, text, 100, MANYGREP_ALL, keep_matches, &kept));
        check_kept_are(&kept, "0+6:0 64+6:0");
    }
    CHECK_EQUAL(statistics_of(scanner).threads, 1);
    CHECK_EQUAL(statistics_of(scanner).cpu_bytes, 100 * 1000);
    manygrep_scanner_free(scanner);
    manygrep_list_free(list);
}

TEST(a_stream_delivers_a_line_as_soon_as_it_ends) {
    manygrep_list *list = LIST_OF(MANYGREP_WHOLE_WORDS, "a rather long entry that is not in the text", "up");
    manygrep_scanner *scanner = scanner_for(list, 0);
    struct kept kept = {.thread = pthread_self()};
    manygrep_stream *stream;
    CHECK_OK(manygrep_stream_begin(scanner, MANYGREP_ALL, keep_matches, &kept, &stream));
    CHECK_OK(manygrep_stream_feed(stream, "up\nup", 5));
    check_kept_are(&kept, "0+2:1");
    CHECK_OK(manygrep_stream_feed(stream, "per up\nup", 9));
    check_kept_are(&kept, "9+2:1");
    CHECK_OK(manygrep_stream_end(stream));
    check_kept_are(&kept, "12+2:1");
    manygrep_scanner_free(scanner);
    manygrep_list_free(list);
}

TEST(a_stopped_stream_stays_stopped) {
    manygrep_list *list = LIST_OF(0, "a");
    manygrep_scanner *scanner = scanner_for(list, 0);
    struct kept kept = {.thread = pthread_self(), .stop_at = 1};
    manygrep_stream *stream;
    CHECK_OK(manygrep_stream_begin(scanner, MANYGREP_ALL, keep_matches, &kept, &stream));
    CHECK_STATUS(manygrep_stream_feed(stream, "a\na", 3), MANYGREP_STOPPED);
    CHECK_STATUS(manygrep_stream_feed(stream, "a\n", 2), MANYGREP_STOPPED);
    CHECK_STATUS(manygrep_stream_end(stream), MANYGREP_STOPPED);
    check_kept_are(&kept, "0+1:0");
    manygrep_scanner_free(scanner);
    manygrep_list_free(list);
}

TEST(a_stream_counts_offsets_past_4_gib) {
    manygrep_list *list = LIST_OF(MANYGREP_WHOLE_LINES, "needle");
    manygrep_scanner *scanner = scanner_for(list, 0);
    struct kept kept = {.thread = pthread_self()};
    manygrep_stream *stream;
    static char zeros[16 * MIB];
    if (check_rounds(100) < 100)
        SKIP("4 GiB are too much at a reduced effort");
    CHECK_OK(manygrep_stream_begin(scanner, MANYGREP_ALL, keep_matches, &kept, &stream));
    for (size_t fed = 0; fed < 4 * GIB; fed += sizeof zeros)
        CHECK_OK(manygrep_stream_feed(stream, zeros, sizeof zeros));
    CHECK_OK(manygrep_stream_feed(stream, "\nneedle", 7));
    CHECK_OK(manygrep_stream_end(stream));
    check_kept_are(&kept, "4294967297+6:0");
    manygrep_scanner_free(scanner);
    manygrep_list_free(list);
}

TEST(a_line_from_a_pipe_does_not_wait_for_the_next) {
    manygrep_list *list = LIST_OF(0, "a rather long entry that is not in the text", "up");
    manygrep_scanner *scanner = scanner_for(list, 0);
    int ends[2];
    CHECK(pipe(ends) == 0 && write(ends[1], "get up\n", 7) == 7);
    struct kept kept = {.thread = pthread_self(), .stop_at = 1};
    alarm(60);
    CHECK_STATUS(manygrep_scan_fd(scanner, ends[0], MANYGREP_ALL, keep_matches, &kept), MANYGREP_STOPPED);
    alarm(0);
    check_kept_are(&kept, "4+2:1");
    CHECK(close(ends[0]) == 0 && close(ends[1]) == 0);
    manygrep_scanner_free(scanner);
    manygrep_list_free(list);
}

static manygrep_status scan_file(manygrep_scanner *scanner, const struct buffer *file, struct kept *kept) {
    const int descriptor = file_holding(file->bytes, file->size);
    const manygrep_status status = manygrep_scan_fd(scanner, descriptor, MANYGREP_ALL, keep_matches, kept);
    CHECK(close(descriptor) == 0);
    return status;
}

TEST(what_cannot_be_read_or_decoded_is_an_error) {
    manygrep_list *list = LIST_OF(0, "needle");
    manygrep_scanner *scanner = scanner_for(list, 0);
    struct kept kept = {.thread = pthread_self()};
    CHECK_STATUS(manygrep_scan_fd(scanner, -1, MANYGREP_ALL, keep_matches, &kept), MANYGREP_ERROR_IO);
    CHECK_STATUS(manygrep_scan_fd(scanner, 999, MANYGREP_ALL, keep_matches, &kept), MANYGREP_ERROR_IO);

    struct buffer file = {0};
    put_gzip(&file, (const uint8_t *)haystack(), 100);
    file.size -= 2;
    CHECK_STATUS(scan_file(scanner, &file, &kept), MANYGREP_ERROR_DATA);
    check_kept_are(&kept, "0+6:0 64+6:0");

    file.size = 0;
    PUT_LITERAL(&file, "PK\x03\x04 needle");
    CHECK_STATUS(scan_file(scanner, &file, &kept), MANYGREP_ERROR_DATA);
    CHECK_CONTAINS(manygrep_last_error(), "zip");
    struct writer writer = {.bytes = file.bytes, .size = file.size, .portion = 1};
    uint64_t tally = 0;
    CHECK_STATUS(manygrep_tally_fd(scanner, writer_start(&writer), &tally), MANYGREP_ERROR_DATA);
    writer_finish(&writer);
    manygrep_scanner_free(scanner);

    scanner = scanner_with(list, (manygrep_scanner_options){.flags = MANYGREP_NO_DECODING});
    CHECK_OK(scan_file(scanner, &file, &kept));
    check_kept_are(&kept, "5+6:0");
    buffer_free(&file);
    manygrep_scanner_free(scanner);
    manygrep_list_free(list);
}

static int scan_again(void *scanner, const manygrep_match *matches, size_t count) {
    (void)matches, (void)count;
    uint64_t lines;
    CHECK_STATUS(manygrep_count_lines(scanner, "a", 1, &lines), MANYGREP_ERROR_ARGUMENT);
    CHECK_CONTAINS(manygrep_last_error(), "in use");
    return 1;
}

TEST(a_scanner_in_use_refuses_a_second_call) {
    manygrep_list *list = LIST_OF(0, "needle");
    manygrep_scanner *scanner = scanner_for(list, 0);
    CHECK_STATUS(manygrep_scan(scanner, "needle", 6, MANYGREP_ALL, scan_again, scanner), MANYGREP_STOPPED);
    check_finds_needles(scanner);
    manygrep_scanner_free(scanner);
    manygrep_list_free(list);
}

static void *solve_alone(void *context) {
    const struct riddle *riddle = context;
    manygrep_scanner *scanner = scanner_for(riddle->list, CHUNK_SIZE);
    struct kept kept = {.thread = pthread_self()};
    CHECK_OK(
        manygrep_scan(scanner, riddle->text.bytes, riddle->text.size, MANYGREP_ALL, keep_matches, &kept));
    check_kept(&kept, &riddle->expected, MANYGREP_ALL);
    manygrep_scanner_free(scanner);
    return NULL;
}

ENGINE_TEST(one_list_serves_scanners_on_many_threads) {
    struct riddle riddle;
    riddle_make(&riddle, 1, 50 * KIB);
    pthread_t threads[4];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        CHECK(pthread_create(&threads[i], NULL, solve_alone, &riddle) == 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
    riddle_free(&riddle);
}

static void act_as_child(manygrep_list *list, manygrep_scanner *scanner, manygrep_stream *stream) {
    alarm(60);
    uint64_t lines;
    CHECK_STATUS(manygrep_count_lines(scanner, "needle", 6, &lines), MANYGREP_ERROR_ARGUMENT);
    CHECK_CONTAINS(manygrep_last_error(), "fork");
    CHECK_STATUS(manygrep_stream_feed(stream, "needle", 6), MANYGREP_ERROR_ARGUMENT);
    CHECK_STATUS(manygrep_stream_end(stream), MANYGREP_ERROR_ARGUMENT);
    manygrep_scanner_free(scanner);
    /* One thread, because ThreadSanitizer allows no other after such a fork. */
    const manygrep_scanner_options options = {.struct_size = sizeof options, .threads = 1};
    CHECK_OK(manygrep_scanner_create(list, &options, &scanner));
    check_finds_needles(scanner);
    manygrep_scanner_free(scanner);
    manygrep_list_free(list);
    _exit(0);
}

ENGINE_TEST(a_child_is_refused_the_old_scanner_and_can_make_a_new_one) {
    manygrep_list *list = LIST_OF(0, "needle");
    manygrep_scanner *scanner = scanner_for(list, CHUNK_SIZE);
    check_finds_needles(scanner);
    manygrep_stream *stream;
    CHECK_OK(manygrep_stream_begin(scanner, MANYGREP_ALL, keep_matches, NULL, &stream));
    pthread_mutex_lock(&list->lock); /* as a thread does that copies the tables to a GPU */
    const pid_t child = fork();
    if (child == 0)
        act_as_child(list, scanner, stream);
    pthread_mutex_unlock(&list->lock);
    int status;
    CHECK(child > 0 && waitpid(child, &status, 0) == child);
    CHECK_EQUAL(status, 0);
    check_finds_needles(scanner);
    CHECK_OK(manygrep_stream_end(stream));
    manygrep_scanner_free(scanner);
    manygrep_list_free(list);
}

GPU_TEST(one_card_named_twice_gives_the_same_answer) {
    manygrep_list *list = LIST_OF(0, "needle");
    manygrep_scanner *scanner = scanner_with(
        list,
        (manygrep_scanner_options){.device_count = 2, .devices = (int[]){0, 0}, .chunk_size = CHUNK_SIZE});
    check_finds_needles(scanner);
    CHECK_CONTAINS(statistics_of(scanner).engines, "and 1 more");
    manygrep_scanner_free(scanner);
    manygrep_list_free(list);
}
