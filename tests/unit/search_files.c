/* The searcher on files that are odd, change while they are read, or cannot be read. */
#include "search/schedule/tuning.h"
#include "support/check.h"
#include "support/recorder.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static struct recording *open_with_file(struct recorder *recorder, size_t size,
                                        struct searcher_options options) {
    recorder_open(recorder, 1, options);
    write_lines(&recorder->records[0], size);
    give_file(&recorder->records[0]);
    return &recorder->records[0];
}

static void check_failed(const struct recording *record, manygrep_status status, const char *message) {
    CHECK_EQUAL(record->failure.status, status);
    CHECK_CONTAINS(record->failure.message, message);
    CHECK(!record->at_finish.ended && !record->abandoned);
}

TEST(an_input_that_cannot_be_read_fails_alone) {
    struct recorder recorder;
    recorder_open(&recorder, 5, random_sizes());
    struct recording *records = recorder.records;
    give_new_path(&records[0]);
    give_new_path(&records[1]);
    CHECK(mkdir(records[1].path, 0700) == 0);
    for (size_t i = 2; i < recorder.count; i++) {
        write_lines(&records[i], 50);
        give_file(&records[i]);
    }
    struct stat output;
    CHECK(stat(records[3].path, &output) == 0);
    recorder.search.output_device = output.st_dev;
    recorder.search.output_inode = output.st_ino;

    CHECK_OK(recorder_run(&recorder));
    check_failed(&records[0], MANYGREP_ERROR_IO, "No such file or directory");
    check_failed(&records[1], MANYGREP_ERROR_IO, "Is a directory");
    check_failed(&records[3], MANYGREP_ERROR_IO, "input file is also the output");
    CHECK_EQUAL(records[3].size_seen, 0);
    check_pieces(&recorder, &records[2]);
    check_pieces(&recorder, &records[4]);

    struct search search = {.outputs = OUTPUT_ALL};
    struct input closed = {.kind = INPUT_DESCRIPTOR, .descriptor = -1};
    CHECK_STATUS(searcher_run_one(recorder.contest.searcher, &search, &closed), MANYGREP_ERROR_IO);
    CHECK_CONTAINS(failure_message(), "Bad file descriptor");
    recorder_close(&recorder);
}

static enum verdict grow(struct recorder *recorder, struct input *input, const struct piece *piece) {
    struct recording *record = &recorder->records[0];
    if (piece->offset == 0) {
        int descriptor = open(record->path, O_WRONLY | O_APPEND);
        write_all(descriptor, record->text.bytes + input->file_size, record->text.size - input->file_size);
        close(descriptor);
    }
    return GO_ON;
}

TEST(what_is_appended_during_the_search_is_searched) {
    for (unsigned round = check_rounds(20); round > 0; round--) {
        struct recorder recorder;
        struct recording *record = open_with_file(&recorder, random_between(3000, 3100),
                                                  (struct searcher_options){.threads = 3, .chunk_size = 50});
        write_lines(record, random_between(1, 1000));
        recorder.on_piece = grow;
        CHECK_OK(recorder_run(&recorder));
        check_all_searched(&recorder);
        recorder_close(&recorder);
    }
}

static off_t truncated_size;

static enum verdict shrink(struct recorder *recorder, struct input *input, const struct piece *piece) {
    (void)input;
    if (piece->offset == 0)
        CHECK(truncate(recorder->records[0].path, truncated_size) == 0);
    return GO_ON;
}

/* The pieces were those of a start of the text, ended like any text. */
static void check_start_was_searched(const struct recorder *recorder, struct recording *record) {
    size_t size = record->bytes.size;
    if (size > record->text.size || record->bytes.bytes[size - 1] != record->text.bytes[size - 1])
        size--;
    record->text.size = size;
    check_pieces(recorder, record);
}

TEST(a_file_that_shrinks_fails_and_its_open_line_is_ended) {
    for (unsigned round = check_rounds(60); round > 0; round--) {
        struct recorder recorder;
        struct recording *record =
            open_with_file(&recorder, 3000, (struct searcher_options){.threads = 3, .chunk_size = 50});
        /* No match lies across a seam, where a search that breaks off may or may not see it. */
        for (size_t at = 49; at < record->text.size; at += 50)
            record->text.bytes[at] = 'x';
        unlink(record->path);
        give_file(record);
        truncated_size = (off_t)(round % 2 ? random_below(3000) : random_between(2930, 2999));
        recorder.on_piece = shrink;
        CHECK_OK(recorder_run(&recorder));
        check_failed(record, MANYGREP_ERROR_IO, "truncated");
        check_start_was_searched(&recorder, record);
        recorder_close(&recorder);
    }
}

TEST(damaged_gzip_gives_the_lines_so_far_and_then_fails) {
    for (unsigned round = check_rounds(10); round > 0; round--) {
        struct recorder recorder;
        recorder_open(&recorder, 1, random_sizes());
        struct recording *record = &recorder.records[0];
        write_lines(record, 4000);
        give_gzip_file(record);
        CHECK(truncate(record->path, (off_t)random_between(500, 1500)) == 0);
        CHECK_OK(recorder_run(&recorder));
        check_failed(record, MANYGREP_ERROR_DATA, "gzip");
        CHECK(record->size_seen > 500);
        check_start_was_searched(&recorder, record);
        recorder_close(&recorder);
    }
}

TEST(the_format_is_reported_and_decoding_can_be_off) {
    struct recorder recorder;
    recorder_open(&recorder, 2, random_sizes());
    struct recording *gzip = &recorder.records[0], *zip = &recorder.records[1];
    write_lines(gzip, 100);
    give_gzip_file(gzip);
    CHECK_OK(buffer_append(&zip->text, "PK\x03\x04 and so on, in a zip", 24));
    give_file(zip);
    CHECK_OK(recorder_run(&recorder));
    check_all_searched(&recorder);
    CHECK(gzip->at_finish.format == FORMAT_GZIP && gzip->at_finish.file_start == -1);
    CHECK(zip->at_finish.format == FORMAT_ZIP && zip->at_finish.file_start == 0);

    recorder.search.decode = false;
    CHECK_OK(recorder_run(&recorder));
    CHECK(gzip->at_finish.format == FORMAT_PLAIN && gzip->at_finish.file_start == 0);
    CHECK_BYTES(gzip->bytes.bytes, 2, "\x1f\x8b", 2);
    recorder_close(&recorder);
}

TEST(files_that_misreport_their_size_are_read_to_their_end) {
    static const char *const paths[] = {"/proc/version", "/sys/devices/system/cpu/online"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        int descriptor = open(paths[i], O_RDONLY);
        if (descriptor < 0)
            SKIP("/proc or /sys is not mounted");
        struct recorder recorder;
        recorder_open(&recorder, 1, random_sizes());
        struct recording *record = &recorder.records[0];
        CHECK_OK(buffer_reserve(&record->text, 4 * KIB));
        record->text.size = (size_t)read(descriptor, record->text.bytes, 4 * KIB);
        close(descriptor);
        record->given = (struct input){.kind = INPUT_PATH, .path = paths[i]};
        CHECK_OK(recorder_run(&recorder));
        check_all_searched(&recorder);
        CHECK(record->size_seen > 0);
        recorder_close(&recorder);
    }
}

TEST(a_descriptor_is_read_from_its_position_and_left_at_the_end) {
    for (unsigned round = check_rounds(40); round > 0; round--) {
        struct recorder recorder;
        const size_t size = random_below(300), start = random_between(0, size);
        struct recording *record = open_with_file(&recorder, size, random_sizes());
        int descriptor = open(record->path, O_RDONLY);
        CHECK_EQUAL(lseek(descriptor, (off_t)start, SEEK_SET), start);
        buffer_drop_front(&record->text, start);
        record->given = (struct input){.kind = INPUT_DESCRIPTOR, .descriptor = descriptor};
        CHECK_OK(recorder_run(&recorder));
        check_all_searched(&recorder);
        CHECK_EQUAL(record->at_finish.file_start, start);
        CHECK_EQUAL(record->at_finish.file_size, size);
        CHECK_EQUAL(lseek(descriptor, 0, SEEK_CUR), size);
        recorder_close(&recorder);
    }
}

static enum verdict check_head(struct recorder *recorder, struct input *input, const struct piece *piece) {
    (void)recorder;
    (void)piece;
    CHECK_EQUAL(input->nul_in_head, ((struct recording *)input->state)->text.bytes[HEAD_SIZE - 1] == '\0');
    return SKIP_INPUT;
}

TEST(a_nul_in_the_head_is_known_at_the_first_piece) {
    static void (*const ways[])(struct recording *) = {give_memory, give_generated, give_file,
                                                       give_gzip_file};
    static const size_t chunk_sizes[] = {0, 10, HEAD_SIZE, 2 * HEAD_SIZE};
    for (size_t round = 0; round < COUNT_OF(chunk_sizes); round++) {
        struct recorder recorder;
        recorder_open(&recorder, 2 * COUNT_OF(ways),
                      (struct searcher_options){.chunk_size = chunk_sizes[round]});
        for (size_t i = 0; i < recorder.count; i++) {
            write_lines(&recorder.records[i], HEAD_SIZE + 1000);
            recorder.records[i].text.bytes[HEAD_SIZE - i % 2] = '\0';
            ways[i / 2](&recorder.records[i]);
        }
        recorder.on_piece = check_head;
        CHECK_OK(recorder_run(&recorder));
        for (size_t i = 0; i < recorder.count; i++)
            CHECK(recorder.records[i].size_seen > 0);
        recorder_close(&recorder);
    }
}

TEST(file_positions_and_offsets_pass_4_gib) {
    const uint64_t start = 4 * GIB - 1000;
    struct recorder recorder;
    recorder_open(&recorder, 2, (struct searcher_options){.threads = 3, .chunk_size = 64});
    struct recording *file = &recorder.records[0], *window = &recorder.records[1];
    write_lines(file, 2000);
    give_new_path(file);
    int descriptor = open(file->path, O_RDWR | O_CREAT | O_EXCL, 0600);
    CHECK_EQUAL(pwrite(descriptor, file->text.bytes, file->text.size, (off_t)start), file->text.size);
    CHECK_EQUAL(lseek(descriptor, (off_t)start, SEEK_SET), start);
    file->given = (struct input){.kind = INPUT_DESCRIPTOR, .descriptor = descriptor};
    CHECK_OK(buffer_append(&window->text, file->text.bytes, file->text.size));
    give_memory(window);
    window->given.offset = start;

    recorder.search.outputs = OUTPUT_COUNT | OUTPUT_LONGEST;
    CHECK_OK(recorder_run(&recorder));
    manygrep_match *matches = (manygrep_match *)window->matches.bytes;
    for (size_t i = 0; i < window->matches.size / sizeof *matches; i++)
        matches[i].offset -= start;
    check_all_searched(&recorder);
    recorder_close(&recorder);
}

static enum verdict hoard(struct recorder *recorder, struct input *input, const struct piece *piece) {
    (void)recorder;
    input->backlog = piece->in_front ? 0 : BACKLOG_BUDGET;
    return GO_ON;
}

TEST(a_single_free_descriptor_is_enough_and_none_is_an_error) {
    struct recorder recorder;
    recorder_open(&recorder, 60,
                  (struct searcher_options){.engine = MANYGREP_ENGINE_CPU, .threads = 5, .chunk_size = 64});
    for (size_t i = 0; i < recorder.count; i++) {
        write_lines(&recorder.records[i], random_between(1, i % 3 ? 2000 : 60));
        (i % 5 ? give_file : give_gzip_file)(&recorder.records[i]);
    }
    recorder.on_piece = hoard;

    /* The limit looks ample, but the program has used it up. */
    struct rlimit usual;
    CHECK(getrlimit(RLIMIT_NOFILE, &usual) == 0);
    CHECK_OK(recorder_run(&recorder));
    int taken[100] = {0};
    size_t count = 0;
    CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){COUNT_OF(taken), usual.rlim_max}) == 0);
    while ((taken[count] = dup(STDERR_FILENO)) >= 0)
        count++;
    CHECK(count >= 4);
    CHECK_OK(recorder_run(&recorder));
    for (size_t i = 0; i < recorder.count; i++)
        check_failed(&recorder.records[i], MANYGREP_ERROR_IO, "Too many open files");
    for (unsigned round = 0; round < 100; round++) {
        if (round % 25 == 0)
            close(taken[--count]);
        CHECK_OK(recorder_run(&recorder));
        check_all_searched(&recorder);
    }
    while (count > 0)
        close(taken[--count]);
    CHECK(setrlimit(RLIMIT_NOFILE, &usual) == 0);
    recorder_close(&recorder);
}
