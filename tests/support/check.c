/* The `main` of every C test program, and what its checks print. */
#include "support/check.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    EXIT_USAGE = 2,
    EXIT_SKIPPED = 77
};

static struct check_case *first_case;
static struct check_case **end_of_cases = &first_case;
static const struct check_case fuzzing = {.name = "a fuzzer's input", .engine = MANYGREP_ENGINE_CPU};
static const struct check_case *running = &fuzzing;
static char note[1000];
static uint64_t random_state;

static uint64_t setting(const char *name, uint64_t usual) {
    const char *value = getenv(name);
    return value && *value ? strtoull(value, NULL, 10) : usual;
}

void check_register(struct check_case *test) {
    *end_of_cases = test;
    end_of_cases = &test->next;
}

manygrep_engine check_engine(void) {
    return running->engine;
}

unsigned check_rounds(unsigned usual) {
    uint64_t rounds = usual * setting("MANYGREP_TEST_EFFORT", 100) / 100;
    return (unsigned)LARGER(rounds, 1);
}

void check_note(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note, sizeof note, format, arguments);
    va_end(arguments);
}

/* Other threads may still run, so neither this nor check_skip runs the exit handlers. */
void check_fail(const char *file, int line, const char *format, ...) {
    fflush(stdout);
    fprintf(stderr, "%s:%d: %s failed: ", file, line, running->name);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fprintf(stderr, "\n  with MANYGREP_TEST_SEED=%" PRIu64 "\n", setting("MANYGREP_TEST_SEED", 0));
    if (*note)
        fprintf(stderr, "  in %s\n", note);
    if (running == &fuzzing)
        abort(); /* which makes libFuzzer save the input */
    _Exit(EXIT_FAILURE);
}

void check_skip(const char *reason) {
    printf("%s\n", reason);
    fflush(stdout);
    _Exit(EXIT_SKIPPED);
}

void check_equal(const char *file, int line, const char *what, uint64_t actual, uint64_t expected) {
    if (actual != expected)
        check_fail(file, line, "%s is %" PRId64 ", not %" PRId64, what, (int64_t)actual, (int64_t)expected);
}

void check_status(const char *file, int line, const char *what, manygrep_status actual,
                  manygrep_status expected) {
    if (actual != expected)
        check_fail(file, line, "%s gave status %d, not %d (%s)", what, (int)actual, (int)expected,
                   actual == MANYGREP_OK ? "no message" : failure_message());
}

void check_bytes(const char *file, int line, const char *what, const void *actual, size_t actual_size,
                 const void *expected, size_t expected_size) {
    const uint8_t *left = actual, *right = expected;
    size_t same = 0;
    while (same < actual_size && same < expected_size && left[same] == right[same])
        same++;
    if (same != actual_size || same != expected_size)
        check_fail(file, line, "%s (%zu bytes, %zu expected) differs at byte %zu", what, actual_size,
                   expected_size, same);
}

void check_contains(const char *file, int line, const char *text, const char *part) {
    if (!strstr(text, part))
        check_fail(file, line, "\"%s\" does not hold \"%s\"", text, part);
}

/* SplitMix64. */
uint64_t random_word(void) {
    uint64_t word = random_state += 0x9e3779b97f4a7c15ULL;
    word = (word ^ word >> 30) * 0xbf58476d1ce4e5b9ULL;
    word = (word ^ word >> 27) * 0x94d049bb133111ebULL;
    return word ^ word >> 31;
}

uint64_t random_below(uint64_t limit) {
    return random_word() % limit;
}

uint64_t random_between(uint64_t least, uint64_t most) {
    return least + random_below(most - least + 1);
}

bool random_one_in(uint64_t count) {
    return random_below(count) == 0;
}

static void run_case(const struct check_case *test) {
    running = test;
    note[0] = '\0';
    random_state = setting("MANYGREP_TEST_SEED", 0);
    for (const char *letter = test->name; *letter; letter++)
        random_state = random_word() ^ (uint8_t)*letter;
    test->run();
}

/* A fuzzer brings its own. */
__attribute__((weak)) int main(int count, char **arguments) {
    bool list = count == 2 && strcmp(arguments[1], "--list") == 0;
    if (list || count == 1) {
        for (const struct check_case *test = first_case; test; test = test->next) {
            puts(test->name);
            if (!list)
                run_case(test);
        }
        return EXIT_SUCCESS;
    }
    for (int i = 1; i < count; i++) {
        const struct check_case *test = first_case;
        while (test && strcmp(test->name, arguments[i]) != 0)
            test = test->next;
        if (!test) {
            fprintf(stderr, "%s: no case %s (--list prints them)\n", arguments[0], arguments[i]);
            return EXIT_USAGE;
        }
        run_case(test);
    }
    return EXIT_SUCCESS;
}
