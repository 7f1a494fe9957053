/* These workloads search the GCIDE dictionary for words. Its text comes as it is, in Cyrillic letters, in
 * ideographs, or cut into small files. */
#include "bench/generator/generator.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    TREE_FILES = 100000,
    FILES_PER_FOLDER = 100,
    TREE_FOLDERS = TREE_FILES / FILES_PER_FOLDER,
    LARGEST_CUT = 4096 /* bytes; a file then runs on to the end of its line */
};

static manygrep_status join_words(struct job *job, uint32_t count, struct buffer *list) {
    TRY(load_words(job));
    for (uint32_t i = 0; i < count; i++)
        TRY(buffer_append(list, job->words[i].bytes, job->words[i].size + 1));
    return MANYGREP_OK;
}

/* Writes a list that was made with this status, and frees it. */
static manygrep_status write_made_list(const char *path, struct buffer *list, manygrep_status status) {
    if (status == MANYGREP_OK)
        status = write_file(path, list->bytes, list->size);
    buffer_free(list);
    return status;
}

manygrep_status write_word_list(struct job *job, const char *path, uint32_t scale) {
    struct buffer list = {0};
    return write_made_list(path, &list, join_words(job, scale, &list));
}

manygrep_status write_whole_dictionary(struct job *job, const char *path, uint32_t scale) {
    (void)scale;
    struct buffer list = {0};
    return write_made_list(path, &list, read_dictionary(job, "american-english", &list));
}

manygrep_status write_gcide(struct job *job, const char *path) {
    TRY(load_gcide(job));
    return write_repeated(job, path, &job->gcide);
}

/* What stands for the 26 Latin letters. */
struct script {
    const char *small, *capital;
    size_t letter_size;
};

static const struct script cyrillic = {"абцдефгхийклмнопярстувшжыз", "АБЦДЕФГХИЙКЛМНОПЯРСТУВШЖЫЗ", 2};
static const struct script ideographs = {"的一是不了人我在有他这中大来上国个到说们为子和你地出",
                                         "道也时年得就那要下以生会自着去之过家学对可她里后小么", 3};

/* One letter for one, so that the same lines match as in English. gcide's few bytes above ASCII are
 * not UTF-8, and become '?'. */
static manygrep_status transliterate(const struct script *script, const struct buffer *english,
                                     struct buffer *other) {
    const size_t size = script->letter_size;
    TRY(buffer_reserve(other, size * english->size));
    char *out = (char *)other->bytes;
    for (size_t i = 0; i < english->size; i++) {
        uint8_t byte = english->bytes[i];
        if (byte >= 'a' && byte <= 'z')
            out = put_bytes(out, &script->small[size * (byte - 'a')], size);
        else if (byte >= 'A' && byte <= 'Z')
            out = put_bytes(out, &script->capital[size * (byte - 'A')], size);
        else
            *out++ = byte < 0x80 ? (char)byte : '?';
    }
    other->size = (size_t)(out - (char *)other->bytes);
    return MANYGREP_OK;
}

static manygrep_status write_list_in(const struct script *script, struct job *job, const char *path,
                                     uint32_t scale) {
    struct buffer english = {0};
    struct buffer other = {0};
    manygrep_status status = join_words(job, scale, &english);
    if (status == MANYGREP_OK)
        status = transliterate(script, &english, &other);
    buffer_free(&english);
    return write_made_list(path, &other, status);
}

static manygrep_status write_gcide_in(const struct script *script, struct job *job, const char *path) {
    TRY(load_gcide(job));
    struct buffer other = {0};
    manygrep_status status = transliterate(script, &job->gcide, &other);
    if (status == MANYGREP_OK)
        status = write_repeated(job, path, &other);
    buffer_free(&other);
    return status;
}

manygrep_status write_russian_list(struct job *job, const char *path, uint32_t scale) {
    return write_list_in(&cyrillic, job, path, scale);
}

manygrep_status write_chinese_list(struct job *job, const char *path, uint32_t scale) {
    return write_list_in(&ideographs, job, path, scale);
}

manygrep_status write_chinese(struct job *job, const char *path) {
    return write_gcide_in(&ideographs, job, path);
}

manygrep_status write_russian(struct job *job, const char *path) {
    return write_gcide_in(&cyrillic, job, path);
}

struct tree {
    const char *path;
    size_t count;
    struct span files[TREE_FILES];
};

static void cut_files(const struct job *job, struct tree *tree) {
    struct random random = random_for(job->seed, FOR_TREE, 0);
    const char *gcide = (const char *)job->gcide.bytes;
    for (uint64_t total = 0; tree->count < TREE_FILES;) {
        size_t start = total % job->gcide.size;
        size_t cut = start + random_below(&random, LARGEST_CUT);
        const char *end = (const char *)rawmemchr(gcide + SMALLER(cut, job->gcide.size - 1), '\n') + 1;
        struct span file = {gcide + start, (size_t)(end - gcide) - start};
        total += file.size;
        if (total > job->size)
            break;
        tree->files[tree->count++] = file;
    }
}

/* Also removes the files that a run with a larger size left there. */
static manygrep_status write_folder(const void *context, size_t folder) {
    const struct tree *tree = context;
    char path[PATH_MAX + 64];
    char *name = path + sprintf(path, "%s/%03zu", tree->path, folder);
    size_t first = folder * FILES_PER_FOLDER;
    if (first < tree->count)
        TRY(make_folder(path));
    for (size_t file = first; file < first + FILES_PER_FOLDER; file++) {
        sprintf(name, "/%05zu.txt", file);
        if (file < tree->count)
            TRY(write_file(path, tree->files[file].bytes, tree->files[file].size));
        else if (unlink(path) != 0)
            break;
    }
    return MANYGREP_OK;
}

manygrep_status write_tree(struct job *job, const char *path) {
    TRY(load_gcide(job));
    TRY(make_folder(path));
    struct tree *tree = calloc(1, sizeof *tree);
    if (!tree)
        return FAIL_MEMORY();
    tree->path = path;
    cut_files(job, tree);
    const manygrep_status status = write_each(job, TREE_FOLDERS, write_folder, tree);
    free(tree);
    return status;
}
