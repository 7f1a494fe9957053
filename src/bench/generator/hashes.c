/* These workloads search a log of scanned files for a few thousand hashes, alone or with some very short
 * entries. Long entries let a matcher skip most of the text, and the short ones must not take that away.
 *
 * The short entries are codes of three capital consonants. Only planted lines have a code or a listed hash.
 */
#include "bench/generator/generator.h"

enum {
    HASHES = 8000,
    HASH_DIGITS = 64,
    CONSONANTS = 13,
    CODE_LETTERS = 3,
    HIT_PERIOD = 2000,
    CODE_PERIOD = 10000,
    USUAL_SCAN = 144,
    LONGEST_SCAN = 192
};

static char *put_listed_hash(const struct job *job, char *out, uint64_t index) {
    struct random random = random_for(job->seed, FOR_HASH, index);
    return put_hex(out, &random, HASH_DIGITS);
}

static char *put_code(const struct job *job, char *out, uint32_t index) {
    uint32_t code = shuffled(job->seed, FOR_CODE, CONSONANTS * CONSONANTS * CONSONANTS, index);
    for (int i = 0; i < CODE_LETTERS; i++, code /= CONSONANTS)
        *out++ = "BCDFGHJKQVWXZ"[code % CONSONANTS];
    return out;
}

static char *put_hash_entry(const struct job *job, const void *context, uint64_t index, char *out) {
    (void)context;
    out = index < HASHES ? put_listed_hash(job, out, index) : put_code(job, out, (uint32_t)(index - HASHES));
    return put_string(out, "\n");
}

manygrep_status write_hash_list(struct job *job, const char *path, uint32_t scale) {
    return write_items(job, path, HASHES + scale, HASH_DIGITS + 1, put_hash_entry, NULL);
}

/* Hashes are planted in even lines and codes in odd ones, so that their counts add up. */
static char *put_scan(const struct job *job, const void *context, uint64_t index, char *out) {
    (void)context;
    struct random random = random_for(job->seed, FOR_SCAN, index);
    const bool has_hash = index % 2 == 0 && is_planted(job->seed, FOR_HASH_HITS, HIT_PERIOD / 2, index / 2);
    const bool has_code = index % 2 == 1 && is_planted(job->seed, FOR_CODE_HITS, CODE_PERIOD / 2, index / 2);
    out = put_word(job, put_string(put_time(out, index), "scanned /srv/"), &random);
    out = put_word(job, put_string(out, "/"), &random);
    out = put_string(out, " sha256=");
    out = has_hash ? put_listed_hash(job, out, random_below(&random, HASHES))
                   : put_hex(out, &random, HASH_DIGITS);
    out = put_string(out, " verdict=");
    out = has_code ? put_code(job, out, random_below(&random, CODES)) : put_string(out, "clean");
    return put_string(out, "\n");
}

manygrep_status write_scans(struct job *job, const char *path) {
    TRY(load_words(job));
    return write_lines(job, path, USUAL_SCAN, LONGEST_SCAN, put_scan, NULL, &job->scans);
}

uint64_t hash_hits(const struct job *job) {
    return planted_before(job->seed, FOR_HASH_HITS, HIT_PERIOD / 2, (job->scans + 1) / 2);
}

uint64_t hash_and_code_hits(const struct job *job) {
    return hash_hits(job) + planted_before(job->seed, FOR_CODE_HITS, CODE_PERIOD / 2, job->scans / 2);
}
