/* A list file may have a billion lines, so it is split into entries on all threads, and an entry is only a
 * span of the file's bytes. The file is cut into sections of equal size, each of which takes the lines
 * that start in it. A first pass counts each section's entries, which tells where its spans go, and a
 * second one writes them. */
#include "list/draft.h"

#include "base/ascii.h"
#include "base/threads.h"
#include "base/utf8.h"
#include "list/tables.h"

#include <inttypes.h>
#include <stdlib.h>

#define SECTION_SIZE (256 * KIB)

/* The lines that start in one stretch. Line numbers count from 1 within the section. */
struct section {
    size_t lines;
    size_t entries;
    size_t first_entry;
    size_t long_line;
    bool needs_cleaning; /* some line has no plain edges; if none, the second pass need not look */
    struct split_notes notes;
};

struct split {
    const struct split_options *options;
    const uint8_t *bytes;
    size_t start, end;
    struct section *sections;
    uint64_t *spans; /* NULL while counting */
};

/* The first line end in [at, limit), or `limit`. */
static size_t find_line_end(const uint8_t *bytes, size_t at, size_t limit, bool cr_ends) {
    if (!cr_ends) {
        const uint8_t *found = memchr(bytes + at, '\n', limit - at);
        return found ? (size_t)(found - bytes) : limit;
    }
    for (; at + 8 <= limit; at += 8) {
        uint64_t word = load_word(bytes + at);
        uint32_t found = bytes_equal(word, '\n') | bytes_equal(word, '\r');
        if (found)
            return at + lowest_bit(found);
    }
    while (at < limit && bytes[at] != '\n' && bytes[at] != '\r')
        at++;
    return at;
}

static size_t after_line_end(const struct split *split, size_t at) {
    bool pair = at + 1 < split->end && split->bytes[at] == '\r' && split->bytes[at + 1] == '\n';
    return SMALLER(at + 1 + pair, split->end);
}

/* The first line start from `at` on, or some position from `limit` on if there is none before it. */
static size_t first_line_start(const struct split *split, size_t at, size_t limit) {
    if (at == split->start || at == split->end)
        return at;
    return after_line_end(split, find_line_end(split->bytes, at - 1, limit, !split->options->strict));
}

static void note_invisible_edge(struct split_notes *notes, uint64_t line, uint32_t character) {
    struct edge_note *first = edge_note_for(notes, character);
    if (first->line == 0)
        *first = (struct edge_note){line, character};
}

/* Narrows a line to its entry, and says whether it has one. Only for a line without plain edges. */
static bool clean_line(const struct split *split, size_t *from, size_t *to, struct section *section) {
    const struct split_options *options = split->options;
    const uint8_t *bytes = split->bytes;
    while (!options->strict && utf8_starts_with_bom(bytes + *from, *to - *from))
        *from += UTF8_BOM_SIZE;
    if (*from == split->end)
        return false;
    const uint8_t *core = bytes + *from;
    size_t size = *to - *from;
    if (options->trim && !options->strict)
        strip_white_space(&core, &size);
    for (; size > 0 && ascii_is_blank(core[0]); size--)
        core++;
    while (size > 0 && ascii_is_blank(core[size - 1]))
        size--;
    if (options->trim) {
        *from = (size_t)(core - bytes);
        *to = *from + size;
    }
    if (size > 0 && size < *to - *from && !section->notes.first_padded_line)
        section->notes.first_padded_line = section->lines;
    const uint32_t edge = split->spans ? 0 : invisible_edge(core, size);
    if (edge)
        note_invisible_edge(&section->notes, section->lines, edge);
    return size > 0 || options->strict || options->keep_blank;
}

static void split_section(const struct split *split, size_t index) {
    const uint8_t *bytes = split->bytes;
    size_t from = split->start + index * SECTION_SIZE;
    size_t limit = SMALLER(from + SECTION_SIZE, split->end);
    size_t at = first_line_start(split, from, limit);
    if (at >= limit)
        return;
    size_t end = first_line_start(split, limit, split->end);
    bool cr_ends = !split->options->strict && memchr(bytes + at, '\r', end - at);
    bool seek_invalid = !split->spans && !utf8_is_valid(bytes + at, end - at);
    const bool all_plain = split->spans && !split->sections[index].needs_cleaning;
    struct section section = {.first_entry = split->sections[index].first_entry};
    while (at < end) {
        size_t first = at;
        size_t last = find_line_end(bytes, at, end, cr_ends);
        at = after_line_end(split, last);
        section.lines++;
        const bool is_plain = all_plain || (first < last && has_plain_edges(bytes + first, last - first));
        section.needs_cleaning |= !is_plain;
        if (!is_plain && !clean_line(split, &first, &last, &section))
            continue;
        if (split->spans)
            split->spans[section.first_entry + section.entries] =
                span_make(first, (uint32_t)(last - first), 0);
        section.entries++;
        if (last - first > LONGEST_ENTRY && !section.long_line)
            section.long_line = section.lines;
        if (seek_invalid && !section.notes.first_invalid_line && !utf8_is_valid(bytes + first, last - first))
            section.notes.first_invalid_line = section.lines;
    }
    split->sections[index] = section;
}

static size_t section_count(const struct split *split) {
    return divide_up(split->end - split->start, SECTION_SIZE);
}

static void split_sections(void *context, size_t from, size_t to) {
    for (size_t index = from; index < to; index++)
        split_section(context, index);
}

/* Adds the notes of a section that follows so many lines. */
static void add_notes(struct split_notes *notes, const struct split_notes *more, uint64_t lines) {
    if (more->first_padded_line && !notes->first_padded_line)
        notes->first_padded_line = lines + more->first_padded_line;
    if (more->first_invalid_line && !notes->first_invalid_line)
        notes->first_invalid_line = lines + more->first_invalid_line;
    if (more->space.line)
        note_invisible_edge(notes, lines + more->space.line, more->space.character);
    if (more->mark.line)
        note_invisible_edge(notes, lines + more->mark.line, more->mark.character);
}

/* Gives each counted section its place among the entries. */
static manygrep_status place_sections(const struct split *split, size_t *count, struct split_notes *notes) {
    uint64_t lines = 0;
    for (struct section *section = split->sections; section < split->sections + section_count(split);
         section++) {
        if (section->long_line)
            return FAIL(MANYGREP_ERROR_LIMIT,
                        "line %" PRIu64 " is longer than the %zu MiB that an entry may be",
                        lines + section->long_line, LONGEST_ENTRY / MIB);
        add_notes(notes, &section->notes, lines);
        section->first_entry = *count;
        *count += section->entries;
        lines += section->lines;
    }
    return MANYGREP_OK;
}

/* The first pass. `*count` becomes that of the draft with these entries. The caller frees the sections. */
static manygrep_status count_entries(const struct draft *draft, struct split *split, size_t *count,
                                     struct split_notes *notes) {
    *notes = (struct split_notes){0};
    *count = draft_count(draft);
    TRY(draft_check_limits(*count, split->end));
    if (section_count(split) == 0)
        return MANYGREP_OK;
    split->sections = calloc(section_count(split), sizeof *split->sections);
    if (!split->sections)
        return FAIL_MEMORY();
    parallel_for(split->options->threads, section_count(split), 1, split_sections, split);
    TRY(place_sections(split, count, notes));
    return draft_check_limits(*count, split->end);
}

manygrep_status draft_split(struct draft *draft, size_t start, const struct split_options *options,
                            struct split_notes *notes) {
    struct split split = {options, draft->bytes.bytes, start, draft->bytes.size, NULL, NULL};
    size_t count;
    manygrep_status status = count_entries(draft, &split, &count, notes);
    if (status == MANYGREP_OK && split.sections)
        status = buffer_reserve(&draft->spans, count * sizeof(uint64_t) - draft->spans.size);
    if (status == MANYGREP_OK && split.sections) {
        split.spans = (uint64_t *)draft->spans.bytes;
        parallel_for(options->threads, section_count(&split), 1, split_sections, &split);
        draft->spans.size = count * sizeof(uint64_t);
    }
    free(split.sections);
    return status;
}

/* A line that is too long holds a whole stretch of half that length, counted from the start. */
static bool may_hold_long_line(const struct split *split) {
    const size_t stretch = LONGEST_ENTRY / 2;
    for (size_t at = split->start; at + stretch <= split->end; at += stretch)
        if (find_line_end(split->bytes, at, at + stretch, !split->options->strict) == at + stretch)
            return true;
    return false;
}

manygrep_status draft_check_arrival(void *arrival) {
    const struct draft_arrival *so_far = arrival;
    const struct draft *draft = so_far->draft;
    struct split split = {so_far->options, draft->bytes.bytes, so_far->start, draft->bytes.size, NULL, NULL};
    if (draft_count(draft) + (split.end - split.start) / 2 <= MOST_ENTRIES && !may_hold_long_line(&split))
        return MANYGREP_OK;
    size_t count;
    struct split_notes notes;
    manygrep_status status = count_entries(draft, &split, &count, &notes);
    free(split.sections);
    return status;
}
