/* This workload is the check that a training set holds no test data. Its list has runs of 13 words, and its
 * text is prose as JSON Lines. */
#include "bench/generator/generator.h"

#include <ctype.h>
#include <stdio.h>

enum {
    NGRAM_WORDS = 13,
    NGRAMS_PER_PASSAGE = 20,
    PASSAGE_WORDS = NGRAMS_PER_PASSAGE + NGRAM_WORDS - 1,
    QUOTED_PERIOD = 100, /* one passage in this many is from the text */
    SPLICE_WORDS = 2,    /* the others join real pairs, so their entries start as the text's phrases do */
    MOST_TRIES = 100000  /* about one place in three will do for a quotation */
};

static const char text_key[] = "\"text\":\"";

static char *put_escaped(char *out, uint8_t byte) {
    if (byte == '"' || byte == '\\')
        *out++ = '\\';
    *out++ = byte < 0x7f ? (char)byte : '?';
    return out;
}

/* Single spaces between the words, and no control character. */
static manygrep_status append_paragraph(struct job *job, size_t id, const uint8_t *from, size_t size) {
    struct buffer *json = &job->json;
    TRY(buffer_reserve(json, 2 * size + 64));
    char *start = (char *)json->bytes + json->size;
    char *text = start + sprintf(start, "{\"id\":%zu,%s", id, text_key);
    char *out = text;
    for (size_t i = 0; i < size; i++) {
        if (from[i] <= ' ')
            continue;
        if (out > text && from[i - 1] <= ' ')
            *out++ = ' ';
        out = put_escaped(out, from[i]);
    }
    if (out > text)
        json->size += (size_t)(put_string(out, "\"}\n") - start);
    return MANYGREP_OK;
}

static manygrep_status load_json(struct job *job) {
    if (job->json.size > 0)
        return MANYGREP_OK;
    TRY(each_paragraph(job, append_paragraph));
    return job->json.size > 0 ? MANYGREP_OK : FAIL(MANYGREP_ERROR_IO, "gcide.dict.dz: holds no words");
}

manygrep_status write_json_lines(struct job *job, const char *path) {
    TRY(load_json(job));
    return write_repeated(job, path, &job->json);
}

/* Takes the `count` words after a random place. False if a paragraph's end or an overlong word is met. */
static bool try_words(const struct buffer *lines, struct random *random, struct span *words, size_t count) {
    const char *at = (const char *)lines->bytes + random_below(random, (uint32_t)lines->size);
    while (*at != ' ' && *at != '\n')
        at++;
    for (size_t i = 0; i < count && *at == ' '; i++) {
        words[i].bytes = ++at;
        while (*at != ' ' && *at != '\n')
            at++;
        words[i].size = (size_t)(at - words[i].bytes);
        if (words[i].size > LONGEST_WORD)
            return false;
    }
    return *at == ' ';
}

bool take_words(const struct buffer *lines, struct random *random, struct span *words, size_t count) {
    for (int tries = 0; tries < MOST_TRIES; tries++)
        if (try_words(lines, random, words, count))
            return true;
    return false;
}

static char *put_passage(const struct job *job, const void *context, uint64_t index, char *out) {
    (void)context;
    struct random random = random_for(job->seed, FOR_PASSAGE, index);
    struct span words[PASSAGE_WORDS];
    size_t step = index % QUOTED_PERIOD == 0 ? PASSAGE_WORDS : SPLICE_WORDS;
    for (size_t i = 0; i < PASSAGE_WORDS; i += step)
        if (!take_words(&job->json, &random, &words[i], step))
            return out;
    char passage[PASSAGE_WORDS * (LONGEST_WORD + 1)];
    size_t starts[PASSAGE_WORDS + 1] = {0};
    for (size_t i = 0; i < PASSAGE_WORDS; i++) {
        for (size_t j = 0; j <= words[i].size; j++)
            passage[starts[i] + j] = (char)tolower(words[i].bytes[j]);
        starts[i + 1] = starts[i] + words[i].size + 1;
    }
    for (size_t i = 0; i < NGRAMS_PER_PASSAGE; i++) {
        out = put_bytes(out, passage + starts[i], starts[i + NGRAM_WORDS] - starts[i]);
        out[-1] = '\n';
    }
    return out;
}

manygrep_status write_ngram_list(struct job *job, const char *path, uint32_t scale) {
    TRY(load_json(job));
    return write_items(job, path, scale / NGRAMS_PER_PASSAGE,
                       NGRAMS_PER_PASSAGE * NGRAM_WORDS * (LONGEST_WORD + 1), put_passage, NULL);
}
