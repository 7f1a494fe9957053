/* These workloads filter a training corpus: JSON Lines as Python's json.dumps writes them, a document a line.
 * The lists are words, and test sets of which a few questions have leaked into the documents.
 *
 * Documents and questions are cut from the prose: gcide without its markup, already escaped, with a paragraph
 * a line. */
#include "bench/generator/generator.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    ACCENT_PERIOD = 100, /* one e in this many is accented */
    SHORTEST_PASSAGE = 48,
    MOST_DOUBLINGS = 10,
    LONGEST_PASSAGE = 2 * SHORTEST_PASSAGE << MOST_DOUBLINGS,
    USUAL_DOCUMENT = 4096,
    SPLICE_WORDS = 4, /* a question joins real phrases, yet no 13 of its words are in the prose */
    FEWEST_SPLICES = 6,
    MOST_SPLICES = 26,
    LONGEST_QUESTION = MOST_SPLICES * SPLICE_WORDS * (LONGEST_WORD + 2),
    LONGEST_WRAPPING = 512, /* the keys and the other values of a line, and a rare word */
    RARE_WORDS = 100000,
    RARE_PERIOD = 50,
    WORD_HASHES = 1 << 22,
    LEAK_PERIOD = 500,
    LEAKING_QUESTIONS = 2000 /* the first ones, which every test set has */
};

/* Puts what stands for the byte at `at`. A paragraph has straight quotes or curly ones. */
static char *put_typeset(char *out, const uint8_t *at, bool starts_word, bool curly, struct random *random) {
    if (*at == '"')
        return put_string(out, !curly ? "\\\"" : starts_word ? "\\u201c" : "\\u201d");
    if (*at == '\'' && curly)
        return put_string(out, "\\u2019");
    if (*at == '-' && at[1] == '-')
        return put_string(out, "\\u2014");
    if (*at == 'e' && random_below(random, ACCENT_PERIOD) == 0)
        return put_string(out, "\\u00e9");
    *out = (char)*at;
    return out + 1;
}

/* gcide has pronunciations between backslashes, sources and origins in brackets, and links in braces. */
static manygrep_status append_prose(struct job *job, size_t id, const uint8_t *from, size_t size) {
    TRY(buffer_reserve(&job->prose, strlen("\\u201c") * size + 1));
    struct random random = random_for(job->seed, FOR_TYPESETTING, id);
    const bool curly = random_below(&random, 4) > 0;
    char *start = (char *)job->prose.bytes + job->prose.size;
    char *out = start;
    int brackets = 0;
    bool pronunciation = false, gap = false;
    for (const uint8_t *at = from; at < from + size; at++) {
        brackets += (*at == '[') - (*at == ']' && brackets > 0);
        pronunciation ^= *at == '\\';
        gap |= *at <= ' ';
        if (brackets > 0 || pronunciation || *at <= ' ' || *at > '~' || strchr("]\\{}", *at))
            continue;
        if (gap && out > start && !strchr(",.;:", *at))
            *out++ = ' ';
        out = put_typeset(out, at, gap, curly, &random);
        at += *at == '-' && at[1] == '-';
        gap = false;
    }
    if (out > start)
        job->prose.size += (size_t)(put_string(out, "\n") - start);
    return MANYGREP_OK;
}

/* Of the letters at `*at`, in either case. Moves past them. */
static uint32_t hash_word(const char **at) {
    uint64_t hash = 0;
    for (; isalpha(**at); ++*at)
        hash = 31 * hash + (uint64_t)(**at | ' ');
    return (uint32_t)(scramble(hash) % WORD_HASHES);
}

/* The rare words are the first of the job's words that the prose lacks. */
static manygrep_status choose_rare_words(struct job *job, bool *in_prose) {
    const char *end = (const char *)job->prose.bytes + job->prose.size;
    for (const char *at = (const char *)job->prose.bytes; at < end;) {
        in_prose[hash_word(&at)] = true;
        at += at[0] == '\\' && at[1] == 'u' ? strlen("\\u201c") : 1;
    }
    uint32_t count = 0;
    for (uint32_t i = 0; i < job->short_word_count && count < RARE_WORDS; i++) {
        char word[sizeof *job->short_words] = {0};
        const char *at = memcpy(word, job->short_words[i].letters, job->short_words[i].size);
        if (!in_prose[hash_word(&at)])
            job->rare_words[count++] = job->short_words[i];
    }
    return count == RARE_WORDS
               ? MANYGREP_OK
               : FAIL(MANYGREP_ERROR_IO, "american-english-insane: only %u words that gcide lacks", count);
}

static manygrep_status load_prose(struct job *job) {
    if (job->prose.size > 0)
        return MANYGREP_OK;
    TRY(load_words(job));
    TRY(each_paragraph(job, append_prose));
    if (job->prose.size <= LONGEST_PASSAGE)
        return FAIL(MANYGREP_ERROR_IO, "gcide.dict.dz: holds too few words");
    job->rare_words = calloc(RARE_WORDS, sizeof *job->rare_words);
    bool *in_prose = calloc(WORD_HASHES, sizeof *in_prose);
    manygrep_status status = job->rare_words && in_prose ? choose_rare_words(job, in_prose) : FAIL_MEMORY();
    free(in_prose);
    return status;
}

static char *put_rare_word(const struct job *job, char *out, uint64_t index) {
    return put_bytes(out, job->rare_words[index].letters, job->rare_words[index].size);
}

static char *put_rare_entry(const struct job *job, const void *context, uint64_t index, char *out) {
    (void)context;
    return put_string(put_rare_word(job, out, index), "\n");
}

manygrep_status write_rare_list(struct job *job, const char *path, uint32_t scale) {
    (void)scale;
    TRY(load_prose(job));
    return write_items(job, path, RARE_WORDS, sizeof *job->rare_words, put_rare_entry, NULL);
}

/* From a paragraph's start to a word's end. Coin tosses double its length, which is so about log-normal. */
static char *put_passage(const struct job *job, char *out, struct random *random) {
    size_t size = SHORTEST_PASSAGE + random_below(random, SHORTEST_PASSAGE);
    size <<= __builtin_popcount(random_below(random, 1 << MOST_DOUBLINGS));
    const char *prose = (const char *)job->prose.bytes;
    const char *at = prose + random_below(random, (uint32_t)job->prose.size - LONGEST_PASSAGE);
    while (at > prose && at[-1] != '\n')
        at--;
    const char *end = at + size;
    while (end > at && *end != ' ' && *end != '\n')
        end--;
    for (const char *stop; (stop = memchr(at, '\n', (size_t)(end - at))); at = stop + 1)
        out = put_string(put_bytes(out, at, (size_t)(stop - at)), "\\n");
    return put_bytes(out, at, (size_t)(end - at));
}

/* `joint` follows each phrase but the last. */
static char *put_question(const struct job *job, char *out, uint64_t index, const char *joint) {
    struct random random = random_for(job->seed, FOR_QUESTION, index);
    uint32_t splices = FEWEST_SPLICES + random_below(&random, MOST_SPLICES - FEWEST_SPLICES + 1);
    struct span words[SPLICE_WORDS];
    for (uint32_t i = 0; i < splices && take_words(&job->prose, &random, words, SPLICE_WORDS); i++) {
        const struct span *last = &words[SPLICE_WORDS - 1];
        out = put_string(out, i > 0 ? joint : "");
        out = put_bytes(out, words[0].bytes, (size_t)(last->bytes + last->size - words[0].bytes));
    }
    return out;
}

static char *put_test_item(const struct job *job, const void *context, uint64_t index, char *out) {
    (void)context;
    struct random random = random_for(job->seed, FOR_ANSWER, index);
    out += sprintf(out, "{\"id\": %" PRIu64 ", \"question\": \"", index);
    out = put_string(put_question(job, out, index, " "), "?\", \"answer\": \"");
    return put_string(put_word(job, out, &random), "\"}\n");
}

manygrep_status write_test_set(struct job *job, const char *path, uint32_t scale) {
    TRY(load_prose(job));
    return write_items(job, path, scale, LONGEST_QUESTION + LONGEST_WRAPPING, put_test_item, NULL);
}

/* What is planted matches only in the decoded text: a rare word has a capital and follows an escape, and a
 * leaked question is wrapped and punctuated anew. */
static char *put_document(const struct job *job, const void *context, uint64_t index, char *out) {
    (void)context;
    struct random random = random_for(job->seed, FOR_DOCUMENT, index);
    out = put_hex(put_string(out, "{\"id\": \""), &random, 32);
    out = put_passage(job, put_string(out, "\", \"text\": \""), &random);
    if (is_planted(job->seed, FOR_RARE_HITS, RARE_PERIOD, index)) {
        char *word = put_string(out, "\\n");
        out = put_rare_word(job, word, random_below(&random, RARE_WORDS));
        *word = (char)toupper(*word);
        out = put_passage(job, put_string(out, ". "), &random);
    }
    if (is_planted(job->seed, FOR_LEAKS, LEAK_PERIOD, index)) {
        out = put_question(job, put_string(out, "\\n"), random_below(&random, LEAKING_QUESTIONS), ",\\n");
        out = put_passage(job, put_string(out, "\\n"), &random);
    }
    out = put_host(job, put_string(out, "\", \"meta\": {\"url\": \"https://"), &random, false);
    out = put_word(job, put_string(out, "/"), &random);
    out = put_string(out, "\", \"language\": \"en\", \"perplexity\": ");
    return put_string(put_digits(out, 100 + random_below(&random, 900), 3), ".5}}\n");
}

manygrep_status write_documents(struct job *job, const char *path) {
    TRY(load_prose(job));
    /* Three passages, in which an escaped line break takes two bytes. */
    const size_t longest = 6 * LONGEST_PASSAGE + LONGEST_QUESTION + LONGEST_WRAPPING;
    return write_lines(job, path, USUAL_DOCUMENT, longest, put_document, NULL, &job->documents);
}

uint64_t rare_hits(const struct job *job) {
    return planted_before(job->seed, FOR_RARE_HITS, RARE_PERIOD, job->documents);
}

uint64_t leak_hits(const struct job *job) {
    return planted_before(job->seed, FOR_LEAKS, LEAK_PERIOD, job->documents);
}
