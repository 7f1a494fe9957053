/* The searcher over many inputs: order, packing, early stops, and what holds the reader back. */
#include "search/schedule/tuning.h"
#include "support/check.h"
#include "support/recorder.h"

#include <unistd.h>

static void give_at_random(struct recording *record) {
    static void (*const ways[])(struct recording *) = {give_memory, give_generated, give_file,
                                                       give_file,   give_file,      give_gzip_file};
    ways[random_below(COUNT_OF(ways))](record);
}

static void choose_outputs(struct search *search) {
    search->line_ends = (enum line_ends)random_below(4);
    search->outputs = output_sets[random_below(search->line_ends ? OUTPUT_SETS : LINELESS_OUTPUT_SETS)];
}

static void write_lines_with_nuls(struct recording *record, size_t size) {
    write_lines(record, size);
    for (size_t count = size ? random_below(4) : 0; count > 0; count--)
        record->text.bytes[random_one_in(4) ? size - 1 : random_below(size)] = '\0';
}

static void open_with_inputs(struct recorder *recorder, size_t count, size_t most_size) {
    recorder_open(recorder, count, random_sizes());
    for (size_t i = 0; i < count; i++) {
        write_lines(&recorder->records[i], random_between(1, most_size));
        give_at_random(&recorder->records[i]);
    }
}

static unsigned rounds(unsigned on_cpu) {
    return check_rounds(check_engine() == MANYGREP_ENGINE_CPU ? on_cpu : on_cpu / 10);
}

ENGINE_TEST(inputs_of_every_kind_arrive_whole_and_finish_in_order) {
    for (unsigned round = rounds(100); round > 0; round--) {
        struct recorder recorder;
        recorder_open(&recorder, random_below(20), random_sizes());
        for (size_t i = 0; i < recorder.count; i++) {
            write_lines_with_nuls(&recorder.records[i], random_below(random_one_in(2) ? 12 : 600));
            give_at_random(&recorder.records[i]);
            if (recorder.records[i].text.size == 1)
                recorder.records[i].given.exclusive = true;
            if (recorder.records[i].text.size == 0 && random_one_in(2))
                recorder.records[i].given.kind = INPUT_NOTHING;
        }
        for (unsigned run = 0; run < 3; run++) {
            choose_outputs(&recorder.search);
            recorder.search.on_caller = random_one_in(4);
            CHECK_OK(recorder_run(&recorder));
            check_all_searched(&recorder);
        }
        recorder_close(&recorder);
    }
}

ENGINE_TEST(packed_files_are_answered_as_if_alone) {
    for (unsigned round = rounds(30); round > 0; round--) {
        struct recorder recorder;
        struct searcher_options options = random_sizes();
        options.chunk_size = 0;
        recorder_open(&recorder, 150, options);
        for (size_t i = 0; i < recorder.count; i++) {
            write_lines_with_nuls(&recorder.records[i], random_between(1, 30));
            give_file(&recorder.records[i]);
        }
        for (unsigned run = 0; run < 4; run++) {
            recorder.search.line_ends = (enum line_ends)random_between(LINES_LF, LINES_LF_OR_NUL);
            recorder.search.outputs = output_sets[random_below(OUTPUT_SETS)];
            CHECK_OK(recorder_run(&recorder));
            check_all_searched(&recorder);
        }
        recorder_close(&recorder);
    }
}

TEST(more_inputs_than_may_be_unfinished_are_all_searched) {
    struct recorder recorder;
    recorder_open(&recorder, 2 * MOST_UNFINISHED_INPUTS + 1, (struct searcher_options){.threads = 4});
    for (size_t i = 0; i < recorder.count; i++) {
        write_lines(&recorder.records[i], 20);
        give_memory(&recorder.records[i]);
    }
    CHECK_OK(recorder_run(&recorder));
    check_all_searched(&recorder);
    CHECK_EQUAL(recorder_statistics(&recorder).inputs, recorder.count);
    recorder_close(&recorder);
}

TEST(large_inputs_with_the_usual_sizes) {
    static const size_t sizes[] = {HEAD_SIZE, HEAD_SIZE + 1, CPU_CHUNK, CPU_CHUNK + 10, 3 * CPU_CHUNK};
    static void (*const ways[])(struct recording *) = {give_memory, give_file, give_gzip_file};
    struct recorder recorder;
    recorder_open(&recorder, COUNT_OF(sizes) * COUNT_OF(ways), (struct searcher_options){.threads = 4});
    for (size_t i = 0; i < recorder.count; i++) {
        write_lines(&recorder.records[i], sizes[i % COUNT_OF(sizes)]);
        ways[i / COUNT_OF(sizes)](&recorder.records[i]);
    }
    CHECK_OK(recorder_run(&recorder));
    check_all_searched(&recorder);
    recorder.search.outputs = OUTPUT_COUNT | OUTPUT_TALLIES;
    CHECK_OK(recorder_run(&recorder));
    check_all_searched(&recorder);
    recorder_close(&recorder);
}

static enum verdict wait_for_preparation(struct recorder *recorder, struct input *input,
                                         const struct piece *piece) {
    (void)input;
    if (piece->offset == 0)
        WAIT_UNTIL(recorder->prepared_count >= 3);
    return GO_ON;
}

TEST(later_pieces_are_prepared_while_one_is_consumed) {
    struct recorder recorder;
    recorder_open(&recorder, 1, (struct searcher_options){.threads = 2, .chunk_size = 100});
    write_lines(&recorder.records[0], 5000);
    give_memory(&recorder.records[0]);
    recorder.on_piece = wait_for_preparation;
    CHECK_OK(recorder_run(&recorder));
    check_all_searched(&recorder);
    recorder_close(&recorder);
}

static enum verdict skip_odd_inputs(struct recorder *recorder, struct input *input,
                                    const struct piece *piece) {
    CHECK(((struct recording *)input->state - recorder->records) % 2 == 0 || piece->offset == 0);
    return ((struct recording *)input->state - recorder->records) % 2 ? SKIP_INPUT : GO_ON;
}

ENGINE_TEST(a_skipped_input_gets_no_more_pieces_and_the_others_get_all) {
    for (unsigned round = rounds(60); round > 0; round--) {
        struct recorder recorder;
        open_with_inputs(&recorder, 10, 800);
        recorder.on_piece = skip_odd_inputs;
        CHECK_OK(recorder_run(&recorder));
        for (size_t i = 0; i < recorder.count; i++) {
            CHECK_EQUAL(recorder.records[i].at_finish.ended, i % 2 == 0);
            CHECK(!recorder.records[i].abandoned && recorder.records[i].size_seen > 0);
            if (i % 2 == 0)
                check_pieces(&recorder, &recorder.records[i]);
        }
        recorder_close(&recorder);
    }
}

enum {
    STOPPER = 3
};

static enum verdict stop_at_finish(struct recorder *recorder, struct input *input) {
    return input->state == &recorder->records[STOPPER] ? STOP_SEARCH : GO_ON;
}

static enum verdict stop_at_piece(struct recorder *recorder, struct input *input, const struct piece *piece) {
    return piece->in_front ? stop_at_finish(recorder, input) : GO_ON;
}

ENGINE_TEST(a_stop_abandons_the_later_inputs_and_leaves_the_searcher_usable) {
    for (unsigned round = rounds(60); round > 0; round--) {
        struct recorder recorder;
        open_with_inputs(&recorder, 12, 800);
        recorder.on_piece = round % 2 ? stop_at_piece : NULL;
        recorder.on_finish = stop_at_finish;
        CHECK_STATUS(recorder_run(&recorder), MANYGREP_STOPPED);
        for (size_t i = 0; i < recorder.listed; i++) {
            CHECK_EQUAL(recorder.records[i].abandoned, i > STOPPER);
            if (i < STOPPER)
                check_pieces(&recorder, &recorder.records[i]);
        }
        recorder.on_piece = NULL;
        recorder.on_finish = NULL;
        CHECK_OK(recorder_run(&recorder));
        check_all_searched(&recorder);
        recorder_close(&recorder);
    }
}

static atomic_size_t bytes_filled;

static void fill_with_blanks(void *state, uint64_t offset, uint8_t *bytes, size_t size) {
    (void)state;
    (void)offset;
    memset(bytes, ' ', size);
    bytes_filled += size;
}

static enum verdict stall_then_stop(struct recorder *recorder, struct input *input,
                                    const struct piece *piece) {
    (void)recorder;
    (void)input;
    (void)piece;
    sleep_milliseconds(200);
    return STOP_SEARCH;
}

TEST(a_slow_consumer_holds_the_reader_back) {
    struct recorder recorder;
    recorder_open(&recorder, 1, (struct searcher_options){.engine = MANYGREP_ENGINE_CPU, .threads = 3});
    recorder.records[0].given =
        (struct input){.kind = INPUT_GENERATED, .size = 1000 * GIB, .fill = fill_with_blanks};
    recorder.on_piece = stall_then_stop;
    bytes_filled = 0;
    CHECK_STATUS(recorder_run(&recorder), MANYGREP_STOPPED);
    CHECK(bytes_filled > 0 && bytes_filled <= (3 * CPU_LANES_PER_WORKER + 1) * CPU_CHUNK);
    recorder_close(&recorder);
}

static enum verdict hoard(struct recorder *recorder, struct input *input, const struct piece *piece) {
    if (input->state == &recorder->records[0]) {
        WAIT_UNTIL(recorder->records[1].size_seen > 0);
        sleep_milliseconds(200);
        CHECK(recorder->records[1].size_seen <= (size_t)100 * 3 * CPU_LANES_PER_WORKER);
    }
    input->backlog = piece->in_front ? 0 : BACKLOG_BUDGET;
    return GO_ON;
}

TEST(a_backlog_stops_all_reading_but_that_of_the_input_in_front) {
    struct recorder recorder;
    recorder_open(&recorder, 3, (struct searcher_options){.threads = 3, .chunk_size = 100});
    for (size_t i = 0; i < recorder.count; i++) {
        write_lines(&recorder.records[i], i == 0 ? 50 : 50000);
        give_memory(&recorder.records[i]);
    }
    recorder.on_piece = hoard;
    CHECK_OK(recorder_run(&recorder));
    check_all_searched(&recorder);
    recorder_close(&recorder);
}

TEST(a_small_job_starts_no_thread_and_no_gpu) {
    static void (*const ways[])(struct recording *) = {give_memory, give_file, give_gzip_file, NULL};
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        struct recorder recorder;
        recorder_open(&recorder, 1, (struct searcher_options){.threads = 8});
        struct recording *record = &recorder.records[0];
        write_lines(record, KIB);
        if (ways[i]) {
            ways[i](record);
        } else {
            int writing = give_pipe(record);
            write_all(writing, record->text.bytes, record->text.size);
            close(writing);
        }
        CHECK_OK(recorder_run(&recorder));
        check_all_searched(&recorder);
        CHECK_EQUAL(recorder_statistics(&recorder).threads, 1);
        CHECK_CONTAINS(recorder_statistics(&recorder).engine_reason, "would not have saved time");
        recorder_close(&recorder);
    }
}

TEST(where_no_thread_can_start_the_caller_does_it_all) {
    pthread_attr_t usual, impossible;
    CHECK(pthread_getattr_default_np(&usual) == 0 && pthread_attr_init(&impossible) == 0);
    CHECK(pthread_attr_setstacksize(&impossible, SIZE_MAX / 2) == 0);
    struct recorder recorder;
    recorder_open(&recorder, 5, (struct searcher_options){.threads = 4, .chunk_size = 50, .eager_gpu = true});
    for (size_t i = 0; i < recorder.count; i++) {
        write_lines(&recorder.records[i], 1000);
        give_at_random(&recorder.records[i]);
    }
    CHECK(pthread_setattr_default_np(&impossible) == 0);
    CHECK_OK(recorder_run(&recorder));
    CHECK(pthread_setattr_default_np(&usual) == 0);
    check_all_searched(&recorder);
    CHECK_EQUAL(recorder_statistics(&recorder).threads, 1);
    recorder_close(&recorder);
    pthread_attr_destroy(&usual);
    pthread_attr_destroy(&impossible);
}

TEST(dense_output_makes_later_chunks_small_enough) {
    struct recorder recorder;
    recorder_open(&recorder, 1, (struct searcher_options){.engine = MANYGREP_ENGINE_CPU, .threads = 1});
    struct recording *record = &recorder.records[0];
    CHECK_OK(buffer_reserve(&record->text, 2 * CPU_CHUNK));
    record->text.size = 2 * CPU_CHUNK;
    memset(record->text.bytes, 'c', record->text.size);
    give_memory(record);
    CHECK_OK(recorder_run(&recorder));
    check_all_searched(&recorder);
    CHECK_EQUAL(recorder_statistics(&recorder).overflows, 1);
    recorder_close(&recorder);
}

static enum verdict keep_matches(void *context, struct input *input, const struct piece *piece) {
    (void)input;
    CHECK_OK(buffer_append(context, piece->matches, piece->match_count * sizeof *piece->matches));
    return GO_ON;
}

ENGINE_TEST(windows_on_a_text_give_the_matches_of_the_whole) {
    for (unsigned round = rounds(40); round > 0; round--) {
        struct recorder recorder;
        open_with_inputs(&recorder, 1, 1500);
        CHECK_OK(recorder_run(&recorder));
        check_all_searched(&recorder);

        const struct buffer *text = &recorder.records[0].text;
        struct buffer found = {0};
        const struct search search = {.outputs = OUTPUT_LONGEST,
                                      .consumer = {.context = &found, .consume = keep_matches}};
        uint64_t resume = 0;
        for (size_t from = 0, to; from < text->size; from = to) {
            to = from + random_between(1, SMALLER(text->size - from, 100));
            size_t behind = SMALLER(from, LOOK_BEHIND);
            size_t ahead = SMALLER(text->size - to, look_ahead(list_longest(recorder.contest.list)));
            struct input input = {.kind = INPUT_MEMORY,
                                  .bytes = text->bytes + from - behind,
                                  .size = behind + to - from + ahead,
                                  .behind = behind,
                                  .ahead = ahead,
                                  .offset = from,
                                  .resume = resume};
            CHECK_OK(searcher_run_one(recorder.contest.searcher, &search, &input));
            resume = input.resume;
        }
        CHECK_BYTES(found.bytes, found.size, recorder.records[0].matches.bytes,
                    recorder.records[0].matches.size);
        buffer_free(&found);
        recorder_close(&recorder);
    }
}
