/* Asks the processor once. */
#include "base/processor.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static enum processor_level level = LEVEL_PORTABLE;

static void find_level(void) {
#ifdef __x86_64__
    const char *cap = getenv("MANYGREP_ISA");
    __builtin_cpu_init();
    if ((cap && strcmp(cap, "portable") == 0) || !__builtin_cpu_supports("avx2") ||
        !__builtin_cpu_supports("bmi") || !__builtin_cpu_supports("bmi2") ||
        !__builtin_cpu_supports("popcnt") || !__builtin_cpu_supports("pclmul"))
        return;
    level = LEVEL_AVX2;
    if ((cap && strcmp(cap, "avx2") == 0) || !__builtin_cpu_supports("avx512bw") ||
        !__builtin_cpu_supports("avx512vl") || !__builtin_cpu_supports("avx512vbmi") ||
        !__builtin_cpu_supports("avx512vbmi2"))
        return;
    level = LEVEL_AVX512;
#endif
}

enum processor_level processor_level(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_level);
    return level;
}
