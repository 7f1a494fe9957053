/* Real words and prose come from three of Debian's dictionaries. Each is read when a workload first needs it,
 * from where Debian installs it or from the folder that --dictionaries names. */
#include "bench/generator/generator.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <zlib.h>

enum {
    SHORTEST_WORD = 6,
    FEWEST_WORDS = 100000,    /* the longest word list */
    SMALLEST_GCIDE = 1 << 20, /* room for any cut that is taken from it */
    READ_SIZE = 1 << 20
};

static const struct dictionary {
    const char *name;
    const char *debian_folder;
    const char *package;
} dictionaries[] = {
    {"gcide.dict.dz", "/usr/share/dictd", "dict-gcide"},
    {"american-english", "/usr/share/dict", "wamerican"},
    {"american-english-insane", "/usr/share/dict", "wamerican-insane"},
};

static manygrep_status read_to_end(gzFile file, const char *path, struct buffer *contents) {
    int size;
    do {
        TRY(buffer_reserve(contents, READ_SIZE));
        size = gzread(file, contents->bytes + contents->size, READ_SIZE);
        contents->size += (size_t)LARGER(size, 0);
    } while (size > 0);
    int error;
    const char *message = gzerror(file, &error);
    if (error != Z_OK)
        return FAIL(MANYGREP_ERROR_IO, "%s", message); /* zlib's message names the file */
    if (contents->size == 0)
        return FAIL(MANYGREP_ERROR_IO, "%s: is empty", path);
    return contents->bytes[contents->size - 1] == '\n' ? MANYGREP_OK : buffer_append(contents, "\n", 1);
}

manygrep_status read_dictionary(const struct job *job, const char *name, struct buffer *contents) {
    const struct dictionary *dictionary = dictionaries;
    while (strcmp(dictionary->name, name) != 0)
        dictionary++;
    const char *folder = job->dictionaries ? job->dictionaries : dictionary->debian_folder;
    static const char *const endings[] = {"", ".gz"};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s%s", folder, name, endings[i]);
        gzFile file = gzopen(path, "rb");
        if (file) {
            manygrep_status status = read_to_end(file, path, contents);
            gzclose(file);
            return status;
        }
    }
    return FAIL(
        MANYGREP_ERROR_IO,
        "cannot open %s/%s: install Debian's %s, or name a folder that has it with --dictionaries=DIR",
        folder, name, dictionary->package);
}

manygrep_status load_gcide(struct job *job) {
    if (job->gcide.size == 0)
        TRY(read_dictionary(job, "gcide.dict.dz", &job->gcide));
    if (job->gcide.size < SMALLEST_GCIDE)
        return FAIL(MANYGREP_ERROR_IO, "gcide.dict.dz: only %zu bytes; use the one from Debian's dict-gcide",
                    job->gcide.size);
    return MANYGREP_OK;
}

manygrep_status each_paragraph(struct job *job, manygrep_status (*take)(struct job *job, size_t id,
                                                                        const uint8_t *from, size_t size)) {
    TRY(load_gcide(job));
    const uint8_t *end = job->gcide.bytes + job->gcide.size;
    const uint8_t *from = job->gcide.bytes;
    for (size_t id = 0; from < end; id++) {
        const uint8_t *gap = memmem(from, (size_t)(end - from), "\n\n", 2);
        const uint8_t *next = gap ? gap + 2 : end;
        TRY(take(job, id, from, (size_t)(next - from)));
        from = next;
    }
    return MANYGREP_OK;
}

static void collect_words(struct job *job) {
    const char *end = (const char *)job->insane.bytes + job->insane.size;
    job->word_count = 0;
    for (const char *line = (const char *)job->insane.bytes; line < end;) {
        const char *stop = line;
        while (*stop >= 'a' && *stop <= 'z')
            stop++;
        if (*stop == '\n' && stop - line >= SHORTEST_WORD)
            job->words[job->word_count++] = (struct span){line, (size_t)(stop - line)};
        line = (const char *)rawmemchr(stop, '\n') + 1;
    }
}

static void shuffle_words(struct job *job) {
    struct random random = random_for(job->seed, FOR_WORDS, 0);
    for (uint32_t left = job->word_count; left > 1; left--) {
        struct span *chosen = &job->words[random_below(&random, left)];
        struct span word = *chosen;
        *chosen = job->words[left - 1];
        job->words[left - 1] = word;
    }
}

static void collect_short_words(struct job *job) {
    for (uint32_t i = 0; i < job->word_count; i++) {
        const struct span *word = &job->words[i];
        struct short_word *next = &job->short_words[job->short_word_count];
        if (word->size <= sizeof next->letters) {
            memcpy(next->letters, word->bytes, word->size);
            next->size = (uint8_t)word->size;
            job->short_word_count++;
        }
    }
}

manygrep_status load_words(struct job *job) {
    if (job->words)
        return MANYGREP_OK;
    TRY(read_dictionary(job, "american-english-insane", &job->insane));
    size_t most = job->insane.size / (SHORTEST_WORD + 1) + 1;
    job->words = calloc(most, sizeof *job->words);
    job->short_words = calloc(most, sizeof *job->short_words);
    if (!job->words || !job->short_words)
        return FAIL_MEMORY();
    collect_words(job);
    shuffle_words(job);
    collect_short_words(job);
    if (job->short_word_count < FEWEST_WORDS)
        return FAIL(
            MANYGREP_ERROR_IO,
            "american-english-insane: only %u usable words; use the one from Debian's wamerican-insane",
            job->short_word_count);
    return MANYGREP_OK;
}

void unload_all(struct job *job) {
    buffer_free(&job->gcide);
    buffer_free(&job->insane);
    buffer_free(&job->json);
    buffer_free(&job->prose);
    buffer_free(&job->code);
    free(job->words);
    free(job->short_words);
    free(job->rare_words);
}
