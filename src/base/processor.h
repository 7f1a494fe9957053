/* Which vector instructions this processor has. Code that needs them is compiled for each level, and chooses
 * at run time. */
#ifndef BASE_PROCESSOR_H
#define BASE_PROCESSOR_H

enum processor_level {
    LEVEL_PORTABLE,
    LEVEL_AVX2,  /* with BMI, BMI2, POPCNT and PCLMUL */
    LEVEL_AVX512 /* BW, VL, VBMI and VBMI2 too */
};

/* MANYGREP_ISA in the environment caps it. */
enum processor_level processor_level(void);

/* Goes before a function that is called only from LEVEL_AVX2 up. */
#ifdef __x86_64__
#define FOR_AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt,pclmul")))
#else
#define FOR_AVX2
#endif

#endif
