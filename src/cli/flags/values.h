/* These functions read the values of flags and of environment variables, and refuse wrong ones. */
#ifndef CLI_FLAGS_VALUES_H
#define CLI_FLAGS_VALUES_H

#include "cli/flags/flags.h"
#include "load/load.h"
#include "search/searcher.h"

manygrep_status read_context(const char *text, uint64_t *lines);

/* A negative count is UNLIMITED. */
manygrep_status read_max_count(const char *text, uint64_t *count);

manygrep_status read_threads(const char *text, unsigned *threads);
manygrep_status read_gpus(const char *text, struct searcher_options *searching);
manygrep_status read_shard(const char *text, uint64_t *shard_index, uint64_t *shard_count);

/* For --ngrams and --kmers. */
manygrep_status read_key_length(enum flag_id id, const char *text, uint32_t *length);

/* The place of a value among its flag's choices. As in grep, only -d takes an abbreviated one, and only
 * --color takes synonyms or NULL. */
manygrep_status read_choice(enum flag_id id, const char *value, size_t *choice);

/* Several choices with commas between them. Each adds the bit of its place to the set. */
manygrep_status read_set(enum flag_id id, const char *text, unsigned *set);

/* 0 if the variable is unset or empty. */
manygrep_status read_size_variable(const char *name, size_t *size);

#endif
