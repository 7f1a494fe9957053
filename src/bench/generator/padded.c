/* This workload searches the base64 of a nearly empty disk for signatures that start with zero bytes. Base64
 * spells those as `A`, so at almost every byte of the text, the start of every entry matches. */
#include "bench/generator/generator.h"

enum {
    FEWEST_ZEROS = 64, /* all of these sizes are in letters, of which four stand for three bytes */
    MOST_ZEROS = 265,
    SIGNATURE_SIZE = 40,
    BLOCK_ZEROS = 5332,
    BLOCK_DATA = 128,
    LINE_SIZE = BLOCK_ZEROS + BLOCK_DATA + 1,
    HIT_PERIOD = 100
};

static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

static char *put_zeros(char *out, size_t count) {
    return (char *)memset(out, 'A', count) + count;
}

static char *put_data(char *out, struct random *random, size_t count) {
    for (size_t i = 0; i < count; i++)
        *out++ = letters[random_below(random, 64)];
    return out;
}

/* What follows an entry's zeros. Its first letter is no `A`, which would be one more of them. */
static char *put_signature(const struct job *job, char *out, uint64_t index) {
    struct random random = random_for(job->seed, FOR_SIGNATURE, index);
    *out++ = letters[1 + random_below(&random, 63)];
    return put_data(out, &random, SIGNATURE_SIZE - 1);
}

static char *put_padded_entry(const struct job *job, const void *context, uint64_t index, char *out) {
    (void)context;
    struct random random = random_for(job->seed, FOR_PADDING, index);
    out = put_zeros(out, FEWEST_ZEROS + random_below(&random, MOST_ZEROS - FEWEST_ZEROS + 1));
    return put_string(put_signature(job, out, index), "\n");
}

manygrep_status write_padded_list(struct job *job, const char *path, uint32_t scale) {
    return write_items(job, path, scale, MOST_ZEROS + SIGNATURE_SIZE + 1, put_padded_entry, NULL);
}

static char *put_block(const struct job *job, const void *context, uint64_t index, char *out) {
    (void)context;
    struct random random = random_for(job->seed, FOR_BLOCK, index);
    char *data = put_zeros(out, BLOCK_ZEROS);
    out = put_data(data, &random, BLOCK_DATA);
    if (is_planted(job->seed, FOR_SIGNATURE_HITS, HIT_PERIOD, index))
        put_signature(job, data, random_below(&random, SIGNATURES));
    return put_string(out, "\n");
}

manygrep_status write_disk(struct job *job, const char *path) {
    return write_items(job, path, job->size / LINE_SIZE, LINE_SIZE, put_block, NULL);
}

uint64_t signature_hits(const struct job *job) {
    return planted_before(job->seed, FOR_SIGNATURE_HITS, HIT_PERIOD, job->size / LINE_SIZE);
}
