/* The choice of engine, several GPUs, and a GPU that fails. The stand-in reads its settings once in a
 * process, so every search here runs in a child. */
#include "support/check.h"
#include "support/recorder.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    EXIT_NO_FAULT = 3 /* the planned failure lay past the last call */
};

/* Memory on a device that is lost cannot be freed. The name is LeakSanitizer's. */
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
const char *__lsan_default_suppressions(void);
const char *__lsan_default_suppressions(void) {
    return "leak:cudaMalloc\n";
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static int in_child(const char *setting, const char *value, int (*scenario)(void)) {
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        setenv(setting, value, 1);
        exit(scenario());
    }
    int status;
    CHECK_EQUAL(waitpid(child, &status, 0), child);
    status = WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE;
    CHECK_THAT(status == EXIT_SUCCESS || status == EXIT_NO_FAULT, "failed with %s=%s", setting, value);
    return status;
}

static void open_with_inputs(struct recorder *recorder, struct searcher_options options) {
    static void (*const ways[])(struct recording *) = {give_memory, give_file, give_gzip_file, give_file};
    options.threads = 2;
    options.chunk_size = 200;
    options.capacity = 30;
    recorder_open(recorder, COUNT_OF(ways), options);
    for (size_t i = 0; i < recorder->count; i++) {
        write_lines(&recorder->records[i], i == 0 ? 2500 : i == 3 ? 50 : 500);
        ways[i](&recorder->records[i]);
    }
}

static enum verdict wait_for_start(struct recorder *recorder, struct input *input,
                                   const struct piece *piece) {
    (void)input;
    (void)piece;
    WAIT_UNTIL(recorder_statistics(recorder).gpu_start_seconds > 0);
    return GO_ON;
}

/* Searches under auto, with the GPU coming up, or failing to, after the first few chunks. */
static void search_eagerly(struct recorder *recorder) {
    open_with_inputs(recorder, (struct searcher_options){.eager_gpu = true});
    recorder->on_piece = wait_for_start;
    CHECK_OK(recorder_run(recorder));
    check_all_searched(recorder);
}

static int hand_over(void) {
    struct recorder recorder;
    search_eagerly(&recorder);
    struct search_statistics first = recorder_statistics(&recorder);
    CHECK(first.cpu_bytes > 0 && first.gpu_bytes > 0);
    CHECK_CONTAINS(first.engine_reason, "then gpu");

    CHECK_OK(recorder_run(&recorder));
    check_all_searched(&recorder);
    CHECK_EQUAL(recorder_statistics(&recorder).cpu_bytes, first.cpu_bytes);
    CHECK_EQUAL(recorder.notice_count, 0);
    recorder_close(&recorder);
    return EXIT_SUCCESS;
}

GPU_TEST(auto_hands_over_in_mid_search_and_keeps_its_gpu) {
    in_child("MANYGREP_STANDIN_DEVICES", "1", hand_over);
}

static void fill_with_blanks(void *state, uint64_t offset, uint8_t *bytes, size_t size) {
    (void)state;
    (void)offset;
    memset(bytes, ' ', size);
}

static enum verdict stop_on_gpu(void *context, struct input *input, const struct piece *piece) {
    (void)input;
    (void)piece;
    return recorder_statistics(context).gpu_bytes > 0 ? STOP_SEARCH : GO_ON;
}

static int search_vast_text(void) {
    struct recorder recorder;
    recorder_open(&recorder, 0, (struct searcher_options){.threads = 1, .chunk_size = 4 * KIB});
    const struct search search = {.outputs = OUTPUT_ALL,
                                  .consumer = {.context = &recorder, .consume = stop_on_gpu}};
    struct input input = {.kind = INPUT_GENERATED, .size = 1000 * GIB, .fill = fill_with_blanks};
    CHECK_STATUS(searcher_run_one(recorder.contest.searcher, &search, &input), MANYGREP_STOPPED);
    CHECK(recorder_statistics(&recorder).cpu_bytes > 0);
    recorder_close(&recorder);
    return EXIT_SUCCESS;
}

GPU_TEST(auto_starts_the_gpu_when_much_is_left) {
    in_child("MANYGREP_STANDIN_DEVICES", "1", search_vast_text);
}

static int search_without_gpu(void) {
    struct recorder recorder;
    search_eagerly(&recorder);
    CHECK_EQUAL(recorder.notice_count, 0);
    CHECK_EQUAL(recorder_statistics(&recorder).gpu_bytes, 0);

    struct searcher *searcher;
    const struct searcher_options gpu = {.engine = MANYGREP_ENGINE_GPU};
    CHECK_STATUS(searcher_create(recorder.contest.list, &gpu, &searcher), MANYGREP_ERROR_NO_GPU);
    CHECK_CONTAINS(recorder_statistics(&recorder).engine_reason, failure_message());
    recorder_close(&recorder);
    return EXIT_SUCCESS;
}

STANDIN_TEST(without_a_gpu_auto_is_silent_and_gpu_fails) {
    in_child("MANYGREP_STANDIN_DEVICES", "0", search_without_gpu);
}

static int search_on(struct searcher_options options) {
    struct recorder recorder;
    options.engine = MANYGREP_ENGINE_GPU;
    open_with_inputs(&recorder, options);
    CHECK_OK(recorder_run(&recorder));
    check_all_searched(&recorder);
    CHECK_EQUAL(recorder_statistics(&recorder).cpu_bytes, 0);
    CHECK_CONTAINS(recorder_statistics(&recorder).engine_reason, "more");
    recorder_close(&recorder);
    return EXIT_SUCCESS;
}

static int search_on_three_devices(void) {
    return search_on((struct searcher_options){.device_count = 3, .devices = {2, 0, 1}});
}

static int search_on_one_device_twice(void) {
    return search_on((struct searcher_options){.device_count = 2, .devices = {0, 0}});
}

STANDIN_TEST(several_devices_give_the_same_answer) {
    in_child("MANYGREP_STANDIN_DEVICES", "3", search_on_three_devices);
}

GPU_TEST(a_device_may_be_named_twice) {
    in_child("MANYGREP_STANDIN_DEVICES", "1", search_on_one_device_twice);
}

static struct recording fault_log;

static int exit_status(void) {
    return unlink(fault_log.path) == 0 ? EXIT_SUCCESS : EXIT_NO_FAULT;
}

/* Fails one call to CUDA after another, more sparsely as it goes, alone and with all that follow it. */
static void fail_calls_in_turn(int (*scenario)(void)) {
    give_new_path(&fault_log);
    setenv("MANYGREP_STANDIN_FAIL_LOG", fault_log.path, 1);
    unsigned faults = 0;
    for (unsigned call = 1;; call += 1 + call / check_rounds(16), faults++) {
        char plan[20];
        snprintf(plan, sizeof plan, "%u%s", call, faults % 2 ? "+" : "");
        if (in_child("MANYGREP_STANDIN_FAIL", plan, scenario) == EXIT_NO_FAULT)
            break;
    }
    CHECK(faults > 3);
}

static int survive_fault(void) {
    struct recorder recorder;
    search_eagerly(&recorder);
    CHECK_OK(recorder_run(&recorder));
    check_all_searched(&recorder);
    CHECK(recorder.notice_count <= 1);
    if (strstr(recorder_statistics(&recorder).engine_reason, "gpu, then cpu"))
        CHECK_EQUAL(recorder.notice_count, 1);
    recorder_close(&recorder);
    return exit_status();
}

STANDIN_TEST(auto_gives_the_same_answer_and_one_notice_whenever_the_gpu_fails) {
    fail_calls_in_turn(survive_fault);
}

static int report_fault(void) {
    struct recorder recorder;
    open_with_inputs(&recorder, (struct searcher_options){.engine = MANYGREP_ENGINE_CPU});
    searcher_free(recorder.contest.searcher);
    const struct searcher_options gpu = {.engine = MANYGREP_ENGINE_GPU, .threads = 2, .chunk_size = 200};
    manygrep_status status = searcher_create(recorder.contest.list, &gpu, &recorder.contest.searcher);
    if (status == MANYGREP_OK)
        status = recorder_run(&recorder);
    if (status == MANYGREP_OK)
        check_all_searched(&recorder);
    else
        CHECK(status != MANYGREP_STOPPED && failure_message()[0] != '\0');
    for (size_t i = 0; i < recorder.listed; i++)
        if (!recorder.records[i].abandoned)
            check_pieces(&recorder, &recorder.records[i]);
    recorder_close(&recorder);
    return exit_status();
}

STANDIN_TEST(gpu_gives_the_answer_or_an_error_whenever_it_fails) {
    fail_calls_in_turn(report_fault);
}
