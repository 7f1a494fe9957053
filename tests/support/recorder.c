/* The recording consumer, the inputs that it offers, and the comparison with the oracle. */
#include "support/recorder.h"

#include "support/check.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
#include <zlib.h>

static const struct string entries[] = {STRING("ab"), STRING("abc"), STRING("bca"), STRING("cc"),
                                        STRING("needle")};

static bool next_input(void *context, struct input *input) {
    struct recorder *recorder = context;
    if (recorder->listed == recorder->count)
        return false;
    *input = recorder->records[recorder->listed].given;
    input->state = &recorder->records[recorder->listed++];
    return true;
}

static bool is_in_front(const struct recorder *recorder, const struct recording *record) {
    return (size_t)(record - recorder->records) == recorder->finished_count;
}

struct summary {
    uint64_t offset, size, lines_before, matched_count, match_count;
};

static struct summary summarise(const struct piece *piece) {
    return (struct summary){piece->offset, piece->size, piece->lines_before, piece->matched_count,
                            piece->match_count};
}

static void prepare(void *context, const struct input *input, const struct piece *piece) {
    struct recorder *recorder = context;
    struct summary summary = summarise(piece);
    CHECK(!piece->in_front || is_in_front(recorder, input->state));
    CHECK_EQUAL(piece->prepared->size, 0);
    CHECK_OK(buffer_append(piece->prepared, &summary, sizeof summary));
    recorder->prepared_count++;
}

static void keep_piece(const struct recorder *recorder, struct recording *record, const struct piece *piece) {

    CHECK_OK(buffer_append(&record->bytes, piece->bytes, piece->size));
    CHECK_OK(buffer_append(&record->matches, piece->matches, piece->match_count * sizeof *piece->matches));
    if (!(recorder->search.outputs & OUTPUT_ANY_LINES))
        return;
    CHECK_EQUAL(piece->lines_before, record->lines);
    for (uint32_t i = 0; (recorder->search.outputs & OUTPUT_LINES) && i < piece->matched_count; i++) {
        uint64_t place[2] = {piece->offset + piece->matched[i].end, record->lines + piece->matched[i].index};
        CHECK_OK(buffer_append(&record->matched_ends, place, sizeof place));
    }
    if (piece->first_nul != NOWHERE)
        record->first_nul = SMALLER(record->first_nul, piece->offset + piece->first_nul);
    record->lines += piece->line_count;
    record->matched_count += piece->matched_count;
}

static enum verdict consume(void *context, struct input *input, const struct piece *piece) {
    struct recorder *recorder = context;
    struct recording *record = input->state;
    struct summary summary = summarise(piece);
    CHECK(!atomic_exchange(&record->consuming, true) && !record->finished);
    CHECK(!piece->in_front || is_in_front(recorder, record));
    CHECK(!recorder->search.on_caller || pthread_equal(pthread_self(), recorder->caller));
    CHECK(piece->size > 0);
    CHECK_EQUAL(piece->offset, input->offset + record->size_seen);
    if (piece->prepared->size > 0)
        CHECK_BYTES(piece->prepared->bytes, piece->prepared->size, &summary, sizeof summary);
    keep_piece(recorder, record, piece);
    record->size_seen += piece->size;
    enum verdict verdict = recorder->on_piece ? recorder->on_piece(recorder, input, piece) : GO_ON;
    record->consuming = false;
    return verdict;
}

static enum verdict finish(void *context, struct input *input, bool abandoned) {
    struct recorder *recorder = context;
    struct recording *record = input->state;
    CHECK(is_in_front(recorder, record) && !record->consuming);
    record->at_finish = *input;
    record->abandoned = abandoned;
    if (input->failure)
        record->failure = *input->failure;
    enum verdict verdict = recorder->on_finish ? recorder->on_finish(recorder, input) : GO_ON;
    record->finished = true;
    recorder->finished_count++;
    return verdict;
}

static void idle(void *context) {
    struct recorder *recorder = context;
    if (recorder->on_idle)
        recorder->on_idle(recorder);
    recorder->idle_count++;
}

static void notice(void *context, const char *message) {
    CHECK_CONTAINS(message, "GPU");
    ((struct recorder *)context)->notice_count++;
}

void recorder_open(struct recorder *recorder, size_t input_count, struct searcher_options options) {
    *recorder = (struct recorder){
        .search = {.outputs = OUTPUT_LINES | OUTPUT_LONGEST,
                   .line_ends = LINES_LF,
                   .decode = true,
                   .tallies = calloc(COUNT_OF(entries), sizeof(uint64_t)),
                   .consumer = {recorder, next_input, NULL, prepare, consume, finish, idle, notice}},
        .records = calloc(input_count + 1, sizeof *recorder->records),
        .count = input_count};
    CHECK(recorder->records && recorder->search.tallies);
    contest_open(&recorder->contest, entries, COUNT_OF(entries), &(struct list_options){0});
    check_note("threads %u, chunk_size %zu, capacity %zu", options.threads, options.chunk_size,
               options.capacity);
    CHECK_OK(searcher_create(recorder->contest.list, &options, &recorder->contest.searcher));
}

static void forget(struct recording *record) {
    buffer_free(&record->bytes);
    buffer_free(&record->matches);
    buffer_free(&record->matched_ends);
    record->lines = record->matched_count = 0;
    record->size_seen = 0;
    record->first_nul = UINT64_MAX;
    record->finished = false;
    record->failure = (struct failure){0};
}

void recorder_close(struct recorder *recorder) {
    searcher_free(recorder->contest.searcher);
    recorder->contest.searcher = NULL;
    contest_close(&recorder->contest);
    for (struct recording *record = recorder->records; record < recorder->records + recorder->count;
         record++) {
        forget(record);
        buffer_free(&record->text);
        if (record->path[0])
            remove(record->path);
        if (record->given.kind == INPUT_DESCRIPTOR)
            CHECK(close(record->given.descriptor) == 0);
    }
    free(recorder->records);
    free(recorder->search.tallies);
}

struct searcher_options random_sizes(void) {
    static const size_t chunks[] = {1, 7, 64, 64, 1000, 0};
    static const size_t capacities[] = {1, 5, 0, 0};
    /* The stand-in is too slow for a launch at every byte. */
    const size_t least = check_engine() == MANYGREP_ENGINE_GPU ? 2 : 0;
    return (struct searcher_options){.engine = check_engine(),
                                     .threads = (unsigned)random_between(1, 5),
                                     .chunk_size = chunks[random_between(least, COUNT_OF(chunks) - 1)],
                                     .capacity =
                                         capacities[random_between(least / 2, COUNT_OF(capacities) - 1)]};
}

void write_lines(struct recording *record, size_t size) {
    static const char letters[] = "aabbccxyz \n";
    CHECK_OK(buffer_reserve(&record->text, size));
    while (size-- > 0)
        record->text.bytes[record->text.size++] = (uint8_t)letters[random_below(sizeof letters - 1)];
}

void write_all(int descriptor, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t written = write(descriptor, (const uint8_t *)bytes + done, size - done);
        CHECK(written > 0);
        done += (size_t)written;
    }
}

void give_memory(struct recording *record) {
    record->given =
        (struct input){.kind = INPUT_MEMORY, .bytes = record->text.bytes, .size = record->text.size};
}

static void fill(void *state, uint64_t offset, uint8_t *bytes, size_t size) {
    const struct recording *record = state;
    CHECK(offset + size <= record->text.size);
    memcpy(bytes, record->text.bytes + offset, size);
}

void give_generated(struct recording *record) {
    record->given = (struct input){.kind = INPUT_GENERATED, .fill = fill, .size = record->text.size};
}

static int create_file(struct recording *record) {
    const char *folder = getenv("TMPDIR");
    snprintf(record->path, sizeof record->path, "%s/manygrep-XXXXXX", folder ? folder : "/tmp");
    int descriptor = mkstemp(record->path);
    CHECK(descriptor >= 0);
    record->given = (struct input){.kind = INPUT_PATH, .path = record->path};
    return descriptor;
}

void give_file(struct recording *record) {
    int descriptor = create_file(record);
    write_all(descriptor, record->text.bytes, record->text.size);
    close(descriptor);
}

void give_gzip_file(struct recording *record) {
    gzFile file = gzdopen(create_file(record), "wb1");
    CHECK(file);
    CHECK_EQUAL(gzwrite(file, record->text.bytes, (unsigned)record->text.size), record->text.size);
    CHECK_EQUAL(gzclose(file), Z_OK);
}

void give_new_path(struct recording *record) {
    close(create_file(record));
    CHECK(unlink(record->path) == 0);
}

int give_pipe(struct recording *record) {
    int ends[2];
    CHECK(pipe(ends) == 0);
    record->given = (struct input){.kind = INPUT_DESCRIPTOR, .descriptor = ends[0], .exclusive = true};
    return ends[1];
}

manygrep_status recorder_run(struct recorder *recorder) {
    for (size_t i = 0; i < recorder->count; i++)
        forget(&recorder->records[i]);
    memset(recorder->search.tallies, 0, COUNT_OF(entries) * sizeof(uint64_t));
    recorder->listed = 0;
    recorder->finished_count = 0;
    recorder->caller = pthread_self();
    manygrep_status status = searcher_run(recorder->contest.searcher, &recorder->search);
    CHECK_EQUAL(recorder->finished_count, recorder->listed);
    return status;
}

static void check_lines(const struct recording *record, unsigned outputs, const struct expected *expected) {
    struct buffer places = {0};
    for (size_t i = 0; i < expected->line_count; i++) {
        uint64_t place[2] = {expected->lines[i].end, i};
        if (expected->lines[i].matched)
            CHECK_OK(buffer_append(&places, place, sizeof place));
    }
    const uint8_t *nul = record->bytes.size ? memchr(record->bytes.bytes, '\0', record->bytes.size) : NULL;
    CHECK_EQUAL(record->first_nul, nul ? (uint64_t)(nul - record->bytes.bytes) : UINT64_MAX);
    CHECK_EQUAL(record->lines, expected->line_count);
    CHECK_EQUAL(record->matched_count, places.size / (2 * sizeof(uint64_t)));
    if (outputs & OUTPUT_LINES)
        CHECK_BYTES(record->matched_ends.bytes, record->matched_ends.size, places.bytes, places.size);
    buffer_free(&places);
}

static void check_and_tally(const struct recorder *recorder, const struct recording *record,
                            uint64_t *tallies) {
    const struct search *search = &recorder->search;
    const struct string text = {record->text.size ? record->text.bytes : (const uint8_t *)"",
                                record->text.size};
    const bool unended = search->line_ends != LINES_NONE && text.size > 0 &&
                         !oracle_is_terminator(search->line_ends, text.bytes[text.size - 1]);
    CHECK_EQUAL(record->bytes.size, text.size + unended);
    CHECK_BYTES(record->bytes.bytes, text.size, text.bytes, text.size);
    CHECK(!unended || oracle_is_terminator(search->line_ends, record->bytes.bytes[text.size]));

    struct expected expected;
    CHECK(oracle_search(recorder->contest.oracle, text, search->line_ends, SIZE_MAX, &expected));
    if (search->outputs & OUTPUT_ALL)
        CHECK_BYTES(record->matches.bytes, record->matches.size, expected.all,
                    expected.all_count * sizeof *expected.all);
    if (search->outputs & OUTPUT_LONGEST)
        CHECK_BYTES(record->matches.bytes, record->matches.size, expected.longest,
                    expected.longest_count * sizeof *expected.longest);
    if (search->outputs & OUTPUT_ANY_LINES)
        check_lines(record, search->outputs, &expected);
    for (size_t i = 0; i < expected.all_count; i++)
        tallies[expected.all[i].entry]++;
    expected_free(&expected);
}

void check_pieces(const struct recorder *recorder, const struct recording *record) {
    uint64_t tallies[COUNT_OF(entries)] = {0};
    check_and_tally(recorder, record, tallies);
}

void check_all_searched(const struct recorder *recorder) {
    uint64_t tallies[COUNT_OF(entries)] = {0};
    for (const struct recording *record = recorder->records; record < recorder->records + recorder->count;
         record++) {
        CHECK_THAT(record->failure.status == MANYGREP_OK, "%s", record->failure.message);
        CHECK(record->finished && record->at_finish.ended && !record->abandoned);
        check_and_tally(recorder, record, tallies);
    }
    if (recorder->search.outputs & OUTPUT_TALLIES)
        CHECK_BYTES(recorder->search.tallies, sizeof tallies, tallies, sizeof tallies);
}

struct search_statistics recorder_statistics(const struct recorder *recorder) {
    struct search_statistics statistics;
    searcher_statistics(recorder->contest.searcher, &statistics);
    return statistics;
}

void sleep_milliseconds(unsigned count) {
    nanosleep(&(struct timespec){count / 1000, count % 1000 * 1000000L}, NULL);
}
