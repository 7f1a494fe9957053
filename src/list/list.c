/* A list's life, from the build to its end. The build runs the steps in builders/ in order: the rules, a
 * sample of the entries, anchored bands and the automaton for the entries that need them, the other bands,
 * and last the table of whole entries. Each step hands its memory to the list, so one function frees a
 * finished list and a half-built one alike. */
#include "base/trace.h"
#include "list/builders/build.h"
#include "list/text.h"

#include <stdlib.h>
#include <sys/random.h>
#include <time.h>

manygrep_status list_keep(manygrep_list *list, void *memory, size_t size) {
    struct allocation kept = {memory, size};
    manygrep_status status = memory ? buffer_append(&list->allocations, &kept, sizeof kept) : FAIL_MEMORY();
    if (status != MANYGREP_OK)
        block_free(memory, size);
    return status;
}

static uint64_t random_seed(void) {
    uint64_t seed;
    if (getrandom(&seed, sizeof seed, GRND_NONBLOCK) == sizeof seed)
        return seed;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return ((uint64_t)now.tv_nsec ^ (uintptr_t)&now) * 0x9e3779b97f4a7c15ULL;
}

static manygrep_status build_tables(struct build *build, const struct list_options *options) {
    manygrep_list *list = build->list;
    memset(build->places, PLACE_OPEN, list->count);
    list->repeated = block_allocate(list->count);
    TRY(list_keep(list, list->repeated, list->count));
    if (options->notes_equals) {
        list->first_equal = block_allocate(list->count * sizeof *list->first_equal);
        TRY(list_keep(list, list->first_equal, list->count * sizeof *list->first_equal));
    }
    TRY(buffer_reserve(&list->spelled.bytes, ENTRY_PADDING));
    list->tables.entries.seed = random_seed();
    TRY(build_rules(build, options));
    if (list->tables.rules.whole_lines)
        return build_ends(build, PLACE_OPEN);
    if (!(build->run_lengths = block_allocate(2 * list->count * sizeof *build->run_lengths)))
        return FAIL_MEMORY();
    build->leads = build->run_lengths + list->count;
    TRY(sample_entries(build));
    TRY(choose_methods(build));
    TRY(build_bands(build));
    return build_ends(build, PLACE_END);
}

void list_find_first_equals(manygrep_list *list) {
    for (size_t entry = 0; entry < list->count; entry++)
        if (list->repeated[entry] && list->repeated[list->first_equal[entry]])
            list->first_equal[entry] = list->first_equal[list->first_equal[entry]];
}

manygrep_status list_build(struct draft *draft, const struct list_options *options, manygrep_list **list) {
    *list = NULL;
    manygrep_list *made = calloc(1, sizeof *made);
    if (!made) {
        draft_free(draft);
        return FAIL_MEMORY();
    }
    pthread_mutex_init(&made->lock, NULL);
    made->count = draft_count(draft);
    made->spelled = *draft;
    *draft = (struct draft){0};
    struct build build = {.list = made,
                          .tables = &made->tables,
                          .threads = options->threads,
                          .places = block_allocate(made->count)};
    trace_begin("build");
    manygrep_status status = build.places ? build_tables(&build, options) : FAIL_MEMORY();
    if (status == MANYGREP_OK && made->first_equal)
        list_find_first_equals(made);
    trace_end();
    block_free(build.places, made->count);
    block_free(build.run_lengths, 2 * made->count * sizeof *build.run_lengths);
    subset_free(&build.runs);
    if (status == MANYGREP_OK)
        *list = made;
    else
        list_free(made);
    return status;
}

void list_free(manygrep_list *list) {
    if (!list)
        return;
    while (list->attachments) {
        struct attachment *attachment = list->attachments;
        list->attachments = attachment->next;
        attachment->release(attachment);
    }
    const struct allocation *allocations = (const struct allocation *)list->allocations.bytes;
    for (size_t i = 0; i < list->allocations.size / sizeof *allocations; i++)
        block_free(allocations[i].memory, allocations[i].size);
    buffer_free(&list->allocations);
    draft_free(&list->spelled);
    draft_free(&list->folded);
    pthread_mutex_destroy(&list->lock);
    free(list);
}

const uint8_t *list_entry(const manygrep_list *list, size_t index, size_t *length) {
    uint64_t span = ((const uint64_t *)list->spelled.spans.bytes)[index];
    *length = span_length(span);
    return list->spelled.bytes.bytes + span_start(span);
}

size_t list_fold(const manygrep_list *list, uint8_t *bytes, size_t size) {
    const struct rules *rules = &list->tables.rules;
    if (rules->fold == FOLD_NONE)
        return size;
    size_t length = 0;
    for (size_t at = 0; at < size;) {
        if (bytes[at] < 0x80 || rules->fold == FOLD_ASCII) {
            bytes[length++] = (uint8_t)fold_ascii(bytes[at++]);
            continue;
        }
        const struct folded character = fold_character(rules->case_flips, bytes + at, size - at);
        memcpy(bytes + length, &character.bytes, character.length);
        at += character.text_length;
        length += character.length;
    }
    return length;
}
