/* A baseline only finds strings in a block of bytes. This file adds what makes that manygrep's job: it drops
 * repeated entries, applies the rules of -w and -x, and deals overlapping blocks out to threads. */
#include "bench/baselines/baseline.h"

#include <ctype.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define SMALLEST_BLOCK KIB

enum {
    BLOCKS_PER_THREAD = 8, /* so that a short text is still divided evenly */
    ENTRIES_PER_BLOCK = 16 /* of the longest: bounds the fraction of text that is read twice */
};

static int compare_bytes(const struct literal *a, const struct literal *b) {
    const int order = memcmp(a->bytes, b->bytes, SMALLER(a->length, b->length));
    return order ? order : (a->length > b->length) - (a->length < b->length);
}

static int compare_literals(const void *first, const void *second) {
    const struct literal *a = first, *b = second;
    const int order = compare_bytes(a, b);
    return order ? order : (a->entry > b->entry) - (a->entry < b->entry);
}

void collect_literals(const struct list *list, bool are_expressions, struct literals *literals) {
    const size_t entries = manygrep_list_size(list->handle);
    struct literal *items = allocate(entries, sizeof *items);
    *literals = (struct literals){.items = items, .flags = list->flags};
    for (size_t entry = 0; entry < entries; entry++) {
        size_t length;
        const uint8_t *bytes = (const uint8_t *)manygrep_list_entry(list->handle, entry, &length);
        /* With a NUL after it, in case a library looks at it as a C string. */
        uint8_t *copy = allocate(length + 1, 1);
        for (size_t i = 0; i < length; i++)
            copy[i] = list->flags & MANYGREP_IGNORE_CASE ? (uint8_t)tolower(bytes[i]) : bytes[i];
        items[entry] = (struct literal){copy, (uint32_t)length, (uint32_t)entry};
        literals->longest = LARGER(literals->longest, length);
    }
    if (are_expressions) {
        literals->count = entries;
        literals->longest = 1; /* blocks of lines do not overlap */
        return;
    }
    qsort(items, entries, sizeof *items, compare_literals);
    for (size_t i = 0; i < entries; i++)
        if (i == 0 || compare_bytes(&items[literals->count - 1], &items[i]) != 0)
            items[literals->count++] = items[i];
}

static bool is_word_byte(uint8_t byte) {
    return isalnum(byte) || byte == '_';
}

static bool is_whole_line(const struct block *block, size_t start, size_t end) {
    const uint8_t *text = block->text;
    if (start >= 3 && memcmp(text + start - 3, "\xef\xbb\xbf", 3) == 0)
        start -= 3;
    if (end < block->size && text[end] == '\r')
        end++;
    return (start == 0 || text[start - 1] == '\n') && (end == block->size || text[end] == '\n');
}

bool has_wanted_edges(const struct block *block, size_t start, size_t end) {
    if (block->flags & MANYGREP_WHOLE_LINES)
        return is_whole_line(block, start, end);
    return (start == 0 || !is_word_byte(block->text[start - 1])) &&
           (end == block->size || !is_word_byte(block->text[end]));
}

struct crew {
    const struct job *job;
    const struct baseline *baseline;
    const void *tables;
    size_t longest;
    unsigned threads;
    struct team *team;
    void *scratches[MOST_THREADS];

    const struct pass *pass;
    size_t block_size;
    atomic_size_t next;
    atomic_int error;
    struct answer answers[MOST_THREADS];
};

static void search_blocks(void *context, unsigned thread) {
    struct crew *crew = context;
    struct block block = {.text = crew->job->text,
                          .size = crew->pass->size,
                          .flags = crew->job->list.flags,
                          .digest = crew->pass->digest};
    while (!crew->error && (block.from = atomic_fetch_add(&crew->next, crew->block_size)) < block.size) {
        block.to = SMALLER(block.from + crew->block_size, block.size);
        block.end = SMALLER(block.to + crew->longest - 1, block.size);
        const int error = crew->baseline->search(crew->tables, crew->scratches[thread], &block);
        if (error)
            crew->error = error;
    }
    crew->answers[thread] = block.answer;
}

static bool search_once(void *context, struct row *row, struct pass *pass) {
    struct crew *crew = context;
    const size_t even_size = pass->size / crew->threads / BLOCKS_PER_THREAD;
    const size_t least = LARGER(SMALLEST_BLOCK, crew->longest * ENTRIES_PER_BLOCK);
    crew->block_size = LARGER(least, SMALLER(LARGEST_BLOCK, even_size));
    crew->pass = pass;
    crew->next = 0;
    const double start = seconds_now();
    team_run(crew->team);
    pass->seconds = seconds_now() - start;
    for (unsigned i = 0; i < crew->threads; i++) {
        pass->answer.count += crew->answers[i].count;
        pass->answer.places += crew->answers[i].places;
        pass->answer.entries += crew->answers[i].entries;
    }
    return !crew->error || give_up(row, STATE_CANNOT, "its search fails with error %d", crew->error);
}

void measure_blocks(struct job *job, enum row_id id, const struct baseline *baseline, const void *tables,
                    size_t longest) {
    struct crew crew = {.job = job,
                        .baseline = baseline,
                        .tables = tables,
                        .longest = longest,
                        .threads = threads_of(job, id)};
    for (unsigned i = 0; i < crew.threads; i++) {
        crew.scratches[i] = baseline->make_scratch(tables);
        if (!crew.scratches[i]) {
            give_up(&job->rows[id], STATE_CANNOT, "out of memory");
            return;
        }
    }
    crew.team = team_start(crew.threads, search_blocks, &crew);
    measure(job, id, job->size, search_once, &crew);
    team_stop(crew.team);
}
