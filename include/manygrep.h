/* manygrep: find the entries of a list in a text, on a GPU or on the CPU. */
#ifndef MANYGREP_H
#define MANYGREP_H

#include <stddef.h>
#include <stdint.h>

#define MANYGREP_VERSION "0.1.0"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum manygrep_status {
    MANYGREP_OK = 0,
    MANYGREP_STOPPED = 1,        /* a callback ended the scan */
    MANYGREP_ERROR_ARGUMENT = 2, /* a null pointer, an unknown option, an empty entry */
    MANYGREP_ERROR_MEMORY = 3,   /* host memory ran out */
    MANYGREP_ERROR_LIMIT = 4,    /* the input is past a documented limit */
    MANYGREP_ERROR_IO = 5,       /* a file could not be read or written */
    MANYGREP_ERROR_DATA = 6,     /* encoded input is damaged or cut short */
    MANYGREP_ERROR_NO_GPU = 7,   /* a GPU was asked for and none is usable */
    MANYGREP_ERROR_GPU = 8       /* the GPU failed, or is short of memory */
} manygrep_status;

typedef enum manygrep_engine {
    MANYGREP_ENGINE_AUTO = 0,
    MANYGREP_ENGINE_CPU = 1,
    MANYGREP_ENGINE_GPU = 2
} manygrep_engine;

/* One occurrence of an entry. Offset and length count bytes of the text. */
typedef struct manygrep_match {
    uint64_t offset;
    uint32_t length;
    uint32_t entry;
} manygrep_match;

typedef struct manygrep_list manygrep_list;

#ifdef __cplusplus
}
#endif

#endif
