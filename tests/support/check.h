/* The harness of the C tests. Each C file in tests/unit is a program that defines tests and no `main`:
 *
 *     PROGRAM --list      prints the names of its cases
 *     PROGRAM [NAME...]   runs those cases, or all of them
 *
 * It exits with 0, with 1 at the first failed check, or with 77 after SKIP. */
#ifndef TESTS_CHECK_H
#define TESTS_CHECK_H

#include "base/portable.h"
#include "base/status.h"

#ifdef __cplusplus
extern "C" {
#endif

struct check_case {
    const char *name;
    void (*run)(void);
    manygrep_engine engine;
    struct check_case *next;
};

void check_register(struct check_case *test);

#define CHECK_DEFINE(label, symbol, function, engine)                                                        \
    __attribute__((constructor)) static void register_##symbol(void) {                                       \
        static struct check_case test = {label, function, engine, NULL};                                     \
        check_register(&test);                                                                               \
    }

/* One case, which needs no GPU. */
#define TEST(name)                                                                                           \
    static void test_##name(void);                                                                           \
    CHECK_DEFINE(#name, name, test_##name, MANYGREP_ENGINE_CPU)                                              \
    static void test_##name(void)

/* Two cases, NAME/cpu and NAME/gpu, that `check_engine` tells apart. The first is run under each
 * instruction set, the second on the stand-in or on a real GPU. */
#define ENGINE_TEST(name)                                                                                    \
    static void test_##name(void);                                                                           \
    CHECK_DEFINE(#name "/cpu", name##_cpu, test_##name, MANYGREP_ENGINE_CPU)                                 \
    CHECK_DEFINE(#name "/gpu", name##_gpu, test_##name, MANYGREP_ENGINE_GPU)                                 \
    static void test_##name(void)

/* Only NAME/gpu. */
#define GPU_TEST(name)                                                                                       \
    static void test_##name(void);                                                                           \
    CHECK_DEFINE(#name "/gpu", name, test_##name, MANYGREP_ENGINE_GPU)                                       \
    static void test_##name(void)

/* NAME/standin, which is never run on a real GPU: for faults that only the stand-in can make. */
#define STANDIN_TEST(name)                                                                                   \
    static void test_##name(void);                                                                           \
    CHECK_DEFINE(#name "/standin", name, test_##name, MANYGREP_ENGINE_GPU)                                   \
    static void test_##name(void)

/* The engine of the running case. */
manygrep_engine check_engine(void);

/* `usual`, scaled by MANYGREP_TEST_EFFORT (in percent), and at least 1. */
unsigned check_rounds(unsigned usual);

/* Says what is being tried. The last note is printed if a check fails. */
void check_note(const char *format, ...) __attribute__((format(printf, 1, 2)));

void check_fail(const char *file, int line, const char *format, ...)
    __attribute__((noreturn, format(printf, 3, 4)));
void check_skip(const char *reason) __attribute__((noreturn));
void check_equal(const char *file, int line, const char *what, uint64_t actual, uint64_t expected);
void check_status(const char *file, int line, const char *what, manygrep_status actual,
                  manygrep_status expected);
void check_bytes(const char *file, int line, const char *what, const void *actual, size_t actual_size,
                 const void *expected, size_t expected_size);
void check_contains(const char *file, int line, const char *text, const char *part);

#define CHECK(condition) ((condition) ? (void)0 : check_fail(__FILE__, __LINE__, "%s", #condition))
#define CHECK_THAT(condition, ...) ((condition) ? (void)0 : check_fail(__FILE__, __LINE__, __VA_ARGS__))
#define CHECK_EQUAL(actual, expected)                                                                        \
    check_equal(__FILE__, __LINE__, #actual, (uint64_t)(actual), (uint64_t)(expected))
#define CHECK_STATUS(call, expected) check_status(__FILE__, __LINE__, #call, (call), (expected))
#define CHECK_OK(call) check_status(__FILE__, __LINE__, #call, (call), MANYGREP_OK)
#define CHECK_BYTES(actual, actual_size, expected, expected_size)                                            \
    check_bytes(__FILE__, __LINE__, #actual, (actual), (actual_size), (expected), (expected_size))
#define CHECK_CONTAINS(text, part) check_contains(__FILE__, __LINE__, (text), (part))
#define SKIP(reason) check_skip(reason)

/* One sequence, for the test's own thread. Each case starts it from its name and MANYGREP_TEST_SEED. */
uint64_t random_word(void);
uint64_t random_below(uint64_t limit);                  /* `limit` is not 0 */
uint64_t random_between(uint64_t least, uint64_t most); /* both included */
bool random_one_in(uint64_t count);

#ifdef __cplusplus
}
#endif

#endif
