/* These workloads search host names, one a line, for expressions like (^|\.)name[0-9]*\.(com|net)$, as a
 * resolver's block list has them.
 *
 * Only planted lines match. A match covers all letters of the last label but one, so a hash of those splits
 * the names in two classes. Other lines are made of the same words, and so often hold a part of a listed
 * name. */
#include "bench/generator/generator.h"

enum {
    HIT_PERIOD = 2000,    /* also of the lines that have a listed name with another ending */
    PLANTED_NAMES = 4000, /* the first ones, which every list has */
    LISTED_ENDINGS = 2,
    TAIL_LETTERS = 3,
    USUAL_LINE = 20,
    LONGEST_LINE = 64
};

static const char *const endings[] = {".com\n", ".net\n", ".org\n", ".info\n", ".io\n", ".ru\n"};

/* A word and the first letters of another, drawn until they are of the wanted class. */
static char *put_name(const struct job *job, char *out, struct random *random, bool listed) {
    for (;;) {
        char *tail = put_word(job, out, random);
        put_word(job, tail, random);
        uint64_t hash = 0;
        for (const char *at = out; at < tail + TAIL_LETTERS; at++)
            hash = hash * 31 + (uint8_t)*at;
        if (scramble(hash) % 2 == listed)
            return tail + TAIL_LETTERS;
    }
}

static char *put_name_of_expression(const struct job *job, char *out, uint64_t index) {
    struct random random = random_for(job->seed, FOR_EXPRESSION, index);
    return put_name(job, out, &random, true);
}

static char *put_expression(const struct job *job, const void *context, uint64_t index, char *out) {
    (void)context;
    out = put_name_of_expression(job, put_string(out, "(^|\\.)"), index);
    return put_string(out, "[0-9]*\\.(com|net)$\n");
}

manygrep_status write_expression_list(struct job *job, const char *path, uint32_t scale) {
    TRY(load_words(job));
    return write_items(job, path, scale, LONGEST_LINE, put_expression, NULL);
}

static char *put_line(const struct job *job, const void *context, uint64_t index, char *out) {
    static const char *const labels[] = {"", "", "", "www.", "www.", "mail.", "api.", "cdn."};
    (void)context;
    struct random random = random_for(job->seed, FOR_HOST_NAME, index);
    const bool hit = is_planted(job->seed, FOR_EXPRESSION_HITS, HIT_PERIOD, index);
    const bool near_miss = !hit && random_below(&random, HIT_PERIOD) == 0;
    out = put_string(out, labels[random_below(&random, COUNT_OF(labels))]);
    out = hit || near_miss ? put_name_of_expression(job, out, random_below(&random, PLANTED_NAMES))
                           : put_name(job, out, &random, false);
    if (random_below(&random, 4) == 0) {
        const int digits = 1 + (int)random_below(&random, 3);
        out = put_digits(out, random_next(&random), digits);
    }
    const bool listed_ending = hit || (!near_miss && random_below(&random, 3) > 0);
    const uint32_t first = listed_ending ? 0 : LISTED_ENDINGS;
    const uint32_t end = listed_ending ? LISTED_ENDINGS : COUNT_OF(endings);
    return put_string(out, endings[first + random_below(&random, end - first)]);
}

manygrep_status write_host_names(struct job *job, const char *path) {
    TRY(load_words(job));
    return write_lines(job, path, USUAL_LINE, LONGEST_LINE, put_line, NULL, &job->host_names);
}

uint64_t expression_hits(const struct job *job) {
    return planted_before(job->seed, FOR_EXPRESSION_HITS, HIT_PERIOD, job->host_names);
}
