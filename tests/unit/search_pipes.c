/* The searcher on pipes: lines come when they are whole, and nothing waits for a pipe in vain. */
#include "base/threads.h"
#include "support/check.h"
#include "support/recorder.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* Writes a record's text from a thread of its own, and closes the pipe. */
struct writer {
    struct recording *record;
    int descriptor; /* -1: the record's FIFO is opened after a while */
    size_t portion;
    pthread_t thread;
};

static void *write_portions(void *argument) {
    struct writer *writer = argument;
    const struct buffer *text = &writer->record->text;
    if (writer->descriptor < 0) {
        sleep_milliseconds(50);
        writer->descriptor = open(writer->record->path, O_WRONLY);
    }
    for (size_t at = 0; at < text->size; at += writer->portion) {
        write_all(writer->descriptor, text->bytes + at, SMALLER(writer->portion, text->size - at));
        if (at / writer->portion % 8 == 0)
            sleep_milliseconds(3);
    }
    close(writer->descriptor);
    return NULL;
}

static void start_writer(struct writer *writer, struct recording *record, int descriptor) {
    *writer = (struct writer){record, descriptor, random_between(1, 1 + record->text.size / 8), 0};
    CHECK(thread_start(&writer->thread, write_portions, writer));
}

ENGINE_TEST(pipes_among_files_arrive_whole_however_they_are_written) {
    for (unsigned round = check_rounds(check_engine() == MANYGREP_ENGINE_CPU ? 40 : 5); round > 0; round--) {
        struct recorder recorder;
        struct writer writers[2] = {0};
        recorder_open(&recorder, 5, random_sizes());
        recorder.search.line_ends = random_one_in(3) ? LINES_NONE : LINES_LF;
        recorder.search.outputs =
            output_sets[random_below(recorder.search.line_ends ? OUTPUT_SETS : LINELESS_OUTPUT_SETS)];
        recorder.search.on_caller = random_one_in(3);
        for (size_t i = 0; i < recorder.count; i++) {
            struct recording *record = &recorder.records[i];
            write_lines(record, random_below(1000));
            if (i % 2)
                start_writer(&writers[i / 2], record, give_pipe(record));
            else
                give_file(record);
            record->given.exclusive &= random_one_in(2);
        }
        CHECK_OK(recorder_run(&recorder));
        check_all_searched(&recorder);
        pthread_join(writers[0].thread, NULL);
        pthread_join(writers[1].thread, NULL);
        recorder_close(&recorder);
    }
}

TEST(a_long_line_passes_a_non_blocking_pipe) {
    struct recorder recorder;
    struct writer writer;
    recorder_open(&recorder, 1, (struct searcher_options){.threads = 3});
    struct recording *record = &recorder.records[0];
    write_lines(record, MIB);
    for (size_t at = 0; at < record->text.size; at++)
        record->text.bytes[at] |= record->text.bytes[at] == '\n' ? 0x40 : 0;
    start_writer(&writer, record, give_pipe(record));
    CHECK(fcntl(record->given.descriptor, F_SETFL, O_NONBLOCK) == 0);
    CHECK_OK(recorder_run(&recorder));
    check_all_searched(&recorder);
    CHECK_EQUAL(record->lines, 1);
    pthread_join(writer.thread, NULL);
    recorder_close(&recorder);
}

TEST(a_fifo_waits_for_its_writer) {
    for (int exclusive = 0; exclusive < 2; exclusive++) {
        struct recorder recorder;
        struct writer writer;
        recorder_open(&recorder, 1, random_sizes());
        struct recording *record = &recorder.records[0];
        write_lines(record, 500);
        give_new_path(record);
        record->given.exclusive = exclusive;
        CHECK(mkfifo(record->path, 0600) == 0);
        start_writer(&writer, record, -1);
        CHECK_OK(recorder_run(&recorder));
        check_all_searched(&recorder);
        pthread_join(writer.thread, NULL);
        recorder_close(&recorder);
    }
}

static int writing_end;
static size_t written;

/* Writes a little more each time that the searcher says it has delivered all it has. */
static void write_when_idle(struct recorder *recorder) {
    struct recording *record = &recorder->records[0];
    const uint8_t *last_end = memrchr(record->text.bytes, '\n', written);
    CHECK(record->size_seen >= (last_end ? (size_t)(last_end + 1 - record->text.bytes) : 0));
    const size_t size = SMALLER(record->text.size - written, 1 + written % 37);
    write_all(writing_end, record->text.bytes + written, size);
    written += size;
    if (size == 0)
        close(writing_end);
}

ENGINE_TEST(every_whole_line_is_delivered_before_the_searcher_waits) {
    for (unsigned round = check_rounds(10); round > 0; round--) {
        struct recorder recorder;
        recorder_open(&recorder, 1, random_sizes());
        write_lines(&recorder.records[0], 400);
        writing_end = give_pipe(&recorder.records[0]);
        written = 0;
        recorder.on_idle = write_when_idle;
        CHECK_OK(recorder_run(&recorder));
        check_all_searched(&recorder);
        recorder_close(&recorder);
    }
}

static enum verdict verdict_on_match;

static enum verdict judge_slowly(struct recorder *recorder, struct input *input, const struct piece *piece) {
    if (input->state != &recorder->records[0] || piece->matched_count == 0)
        return GO_ON;
    sleep_milliseconds(20); /* time for another worker to start a wait that it should not */
    return verdict_on_match;
}

ENGINE_TEST(a_verdict_does_not_wait_for_a_silent_pipe) {
    for (unsigned round = 0; round < 10; round++) {
        struct recorder recorder;
        recorder_open(&recorder, 2, random_sizes());
        int silent = give_pipe(&recorder.records[0]);
        write_all(silent, "x\na needle\n", 11);
        write_lines(&recorder.records[1], 100);
        give_file(&recorder.records[1]);
        verdict_on_match = round % 2 ? SKIP_INPUT : STOP_SEARCH;
        recorder.on_piece = judge_slowly;
        CHECK_STATUS(recorder_run(&recorder), round % 2 ? MANYGREP_OK : MANYGREP_STOPPED);
        CHECK_EQUAL(recorder.records[0].matched_count, 1);
        CHECK_EQUAL(recorder.idle_count, 1);
        CHECK_EQUAL(recorder.records[1].abandoned, verdict_on_match == STOP_SEARCH);
        close(silent);
        recorder_close(&recorder);
    }
}

TEST(a_pipe_is_not_touched_before_its_turn) {
    for (int exclusive = 0; exclusive < 2; exclusive++) {
        struct recorder recorder;
        recorder_open(&recorder, 3, (struct searcher_options){.threads = 4});
        CHECK_OK(buffer_append(&recorder.records[0].text, "needle\n", 7));
        give_file(&recorder.records[0]);
        int writing = give_pipe(&recorder.records[1]);
        write_all(writing, "kept\n", 5);
        give_new_path(&recorder.records[2]);
        CHECK(mkfifo(recorder.records[2].path, 0600) == 0);
        recorder.records[1].given.exclusive = recorder.records[2].given.exclusive = exclusive;
        verdict_on_match = STOP_SEARCH;
        recorder.on_piece = judge_slowly;
        CHECK_STATUS(recorder_run(&recorder), MANYGREP_STOPPED);
        close(writing);
        char left[10];
        CHECK_EQUAL(read(recorder.records[1].given.descriptor, left, sizeof left), 5);
        recorder_close(&recorder);
    }
}
