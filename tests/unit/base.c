/* The base layer, where a slip would be quiet: UTF-8, word tricks, growing memory, threads, failures. */
#include "base/memory.h"
#include "base/threads.h"
#include "base/utf8.h"
#include "support/check.h"
#include "support/oracle.h"

#include <sched.h>
#include <signal.h>
#include <stdatomic.h>

static void decode_both_ways(const uint8_t *bytes, size_t size) {
    uint32_t code;
    uint32_t expected_code;
    size_t expected = oracle_decode(bytes, size, &expected_code);
    CHECK_THAT(utf8_decode(bytes, size, &code) == expected && (expected == 0 || code == expected_code),
               "%zu bytes of %02x %02x %02x %02x", size, bytes[0], bytes[1], bytes[2], bytes[3]);
}

TEST(utf8_is_decoded_as_the_c_library_does) {
    static const uint8_t edges[] = {0x7f, 0x80, 0xbf, 0xc0};
    for (unsigned pair = 0; pair <= UINT16_MAX; pair++) {
        for (size_t tail = 0; tail < COUNT_OF(edges) * COUNT_OF(edges); tail++) {
            uint8_t bytes[] = {pair >> 8, pair & 0xff, edges[tail / COUNT_OF(edges)],
                               edges[tail % COUNT_OF(edges)]};
            for (size_t size = 1; size <= sizeof bytes; size++)
                decode_both_ways(bytes, size);
        }
    }
}

TEST(every_character_is_encoded_as_the_c_library_reads_it) {
    for (uint32_t code = 0; code <= 0x10ffff; code = code == 0xd7ff ? 0xe000 : code + 1) {
        uint32_t bytes = utf8_encode(code);
        uint32_t decoded;
        CHECK_EQUAL(utf8_length(code), oracle_decode((const uint8_t *)&bytes, sizeof bytes, &decoded));
        CHECK_EQUAL(decoded, code);
    }
}

TEST(an_invalid_byte_is_seen_at_every_place_among_ascii) {
    uint8_t text[27];
    for (size_t place = 0; place < sizeof text; place++) {
        memset(text, 'a', sizeof text);
        text[place] = 0xc3;
        CHECK(!utf8_is_valid(text, sizeof text));
        CHECK(utf8_is_valid(text, place));
        if (place + 1 < sizeof text) {
            text[place + 1] = 0xa9;
            CHECK(utf8_is_valid(text, sizeof text));
        }
    }
}

TEST(equal_bytes_are_marked_and_their_neighbours_are_not) {
    static const uint8_t differences[] = {0, 0, 1, 0x7f, 0x80, 0xff};
    for (int round = 0; round < 100000; round++) {
        uint8_t value = (uint8_t)random_word();
        uint8_t bytes[8];
        uint32_t expected = 0;
        for (size_t i = 0; i < sizeof bytes; i++) {
            bytes[i] = value ^ differences[random_below(COUNT_OF(differences))];
            expected |= (uint32_t)(bytes[i] == value) << i;
        }
        CHECK_EQUAL(bytes_equal(load_word(bytes), value), expected);
    }
}

TEST(a_buffer_keeps_its_bytes_as_it_grows_from_the_heap_to_huge_pages) {
    struct buffer buffer = {0};
    const uint32_t count = MIB;
    for (uint32_t i = 0; i < count; i++)
        CHECK_OK(buffer_append(&buffer, &i, sizeof i));
    buffer_drop_front(&buffer, sizeof count);
    CHECK_EQUAL(buffer.size, (count - 1) * sizeof count);
    CHECK_STATUS(buffer_reserve(&buffer, SIZE_MAX - 8), MANYGREP_ERROR_MEMORY);
    for (uint32_t i = 1; i < count; i++)
        CHECK(memcmp(buffer.bytes + (i - 1) * sizeof i, &i, sizeof i) == 0);
    buffer_free(&buffer);
}

static void count_visits(void *context, size_t from, size_t to) {
    atomic_int *visits = context;
    while (from < to)
        visits[from++]++;
}

TEST(a_parallel_loop_visits_each_index_once) {
    for (int round = 0; round < 200; round++) {
        atomic_int visits[100] = {0};
        size_t count = random_below(COUNT_OF(visits));
        parallel_for((unsigned)random_below(5), count, random_between(1, 40), count_visits, visits);
        for (size_t i = 0; i < COUNT_OF(visits); i++)
            CHECK_EQUAL(visits[i], i < count);
    }
}

TEST(usable_cores_follow_the_affinity) {
    cpu_set_t before;
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    CHECK(sched_getaffinity(0, sizeof before, &before) == 0 && sched_setaffinity(0, sizeof one, &one) == 0);
    CHECK_EQUAL(usable_cores(), 1);
    CHECK(sched_setaffinity(0, sizeof before, &before) == 0);
}

static void *read_signal_mask(void *mask) {
    pthread_sigmask(SIG_BLOCK, NULL, mask);
    return NULL;
}

TEST(a_thread_leaves_ctrl_c_to_the_program_but_takes_its_own_broken_pipe) {
    sigset_t mask;
    sigemptyset(&mask);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    pthread_t thread;
    CHECK(thread_start(&thread, read_signal_mask, &mask) && pthread_join(thread, NULL) == 0);
    CHECK(sigismember(&mask, SIGINT) && !sigismember(&mask, SIGPIPE));
    read_signal_mask(&mask);
    CHECK(!sigismember(&mask, SIGINT));
}

static void *fail_twice(void *failure) {
    failure_keep(failure, FAIL(MANYGREP_ERROR_DATA, "cut short"));
    failure_keep(failure, FAIL_MEMORY());
    return NULL;
}

TEST(the_first_failure_reaches_another_thread_with_its_message) {
    struct failure failure = {0};
    failure_describe("this thread's own");
    pthread_t thread;
    CHECK(thread_start(&thread, fail_twice, &failure) && pthread_join(thread, NULL) == 0);
    CHECK_CONTAINS(failure_message(), "this thread's own");
    CHECK_STATUS(failure_raise(&failure), MANYGREP_ERROR_DATA);
    failure_describe("a.gz: %s", failure_message());
    CHECK_CONTAINS(failure_message(), "a.gz: cut short");
}

TEST(a_failure_after_that_of_a_line_is_not_of_a_line) {
    struct failure first = {0}, passed_on = {0}, second = {0};
    failure_keep_of_line(&first, 7, "is too long");
    failure_keep(&passed_on, failure_raise(&first));
    failure_keep(&second, FAIL_MEMORY());
    CHECK(passed_on.is_of_line && !second.is_of_line);
}
