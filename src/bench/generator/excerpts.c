/* These workloads search real text for excerpts of itself: source code for its identifiers and its lines, and
 * prose for its phrases. Many entries start alike, and the text is full of those starts. */
#include "bench/generator/generator.h"

#include <ctype.h>

enum {
    SHORTEST_IDENTIFIER = 4,
    SHORTEST_LINE = 8, /* after the indentation */
    PHRASE_WORDS = 3
};

/* A run of letters, digits and underscores that starts with no digit. */
static const char *cut_identifier(const char *at, struct span *piece) {
    const char *end = at;
    while (isalnum((uint8_t)*end) || *end == '_')
        end++;
    if (end - at >= SHORTEST_IDENTIFIER && !isdigit((uint8_t)*at))
        *piece = (struct span){at, (size_t)(end - at)};
    return end + 1;
}

/* A list's entry cannot end in a CR, so that is left off. */
static const char *cut_line(const char *at, struct span *piece) {
    const char *newline = rawmemchr(at, '\n');
    const char *start = at, *end = newline;
    while (*start == ' ' || *start == '\t')
        start++;
    while (end > start && end[-1] == '\r')
        end--;
    if (end - start >= SHORTEST_LINE)
        *piece = (struct span){at, (size_t)(end - at)};
    return newline + 1;
}

static const char *end_of_word(const char *at) {
    while (isalpha((uint8_t)*at))
        at++;
    return at;
}

/* Words with one space between them. Phrases overlap, so the next may start at this one's second word. */
static const char *cut_phrase(const char *at, struct span *piece) {
    const char *first_end = end_of_word(at), *end = first_end;
    int words = end > at;
    for (; words > 0 && words < PHRASE_WORDS && *end == ' ' && isalpha((uint8_t)end[1]); words++)
        end = end_of_word(end + 1);
    if (words == PHRASE_WORDS)
        *piece = (struct span){at, (size_t)(end - at)};
    return first_end + 1;
}

manygrep_status write_identifier_list(struct job *job, const char *path, uint32_t scale) {
    TRY(load_code(job));
    const struct sampling sampling = {&job->code, job->sources, cut_identifier,
                                      "identifier of 4 bytes or more"};
    return write_sample(job, path, scale, &sampling);
}

manygrep_status write_line_list(struct job *job, const char *path, uint32_t scale) {
    TRY(load_code(job));
    const struct sampling sampling = {&job->code, job->sources, cut_line,
                                      "line with 8 bytes or more after its indentation"};
    return write_sample(job, path, scale, &sampling);
}

manygrep_status write_phrase_list(struct job *job, const char *path, uint32_t scale) {
    TRY(load_gcide(job));
    const struct sampling sampling = {&job->gcide, "gcide.dict.dz", cut_phrase, "three words in a row"};
    return write_sample(job, path, scale, &sampling);
}

manygrep_status write_code(struct job *job, const char *path) {
    TRY(load_code(job));
    return write_repeated(job, path, &job->code);
}
