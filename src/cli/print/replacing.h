/* Which bytes of a text are replaced, and by what. Matches that overlap are replaced as one stretch. Inside
 * JSON the replacement is written so that the line stays JSON. */
#ifndef CLI_PRINT_REPLACING_H
#define CLI_PRINT_REPLACING_H

#include "cli/print/writer.h"

/* What is printed in place of the bytes from `offset` up to the writer's `replaced_end`. */
struct change {
    uint64_t offset;
    const uint8_t *bytes;
    size_t size;
};

/* Under --overlap: moves past the matches that start inside the last replaced stretch, which grows to their
 * ends. */
static inline void extend_replaced(struct writer *writer) {
    for (; writer->match_count > 0 && writer->matches->offset < writer->replaced_end;
         writer->matches++, writer->match_count--)
        writer->replaced_end =
            LARGER(writer->replaced_end, writer->matches->offset + writer->matches->length);
}

/* Takes the next match that starts before `end`, with all that overlap it in a chain, up to `replaced_end`.
 * The longest of those that start first stands for the stretch. NULL if there is none. */
static inline const manygrep_match *take_stretch(struct writer *writer, uint64_t end) {
    const manygrep_match *first = writer->matches;
    if (writer->match_count == 0 || first->offset >= end)
        return NULL;
    const manygrep_match *match = first + pass_matches(writer, first->offset + 1) - 1;
    /* The last need not be the longest, since matches may start at different parts of one character. Of equal
     * ones the first is the best. */
    for (const manygrep_match *other = match; other > first; other--)
        if (other[-1].offset == match->offset && other[-1].length >= match->length)
            match = other - 1;
    writer->replaced_end = match->offset + match->length;
    extend_replaced(writer);
    return match;
}

/* As the user gave it. */
static inline struct change replacement_of(const struct style *style, const manygrep_match *match) {
    struct change change = {match->offset, (const uint8_t *)style->options->replacement,
                            style->replacement_size};
    if (!change.bytes)
        change.bytes = fields_replacement(&style->loaded->fields,
                                          query_entry(&style->loaded->query, match->entry), &change.size);
    return change;
}

/* For a stretch that has just been taken, in a search by records. It may take more stretches, and keep the
 * result in `scratch`. */
struct change replacement_in_record(struct writer *writer, const manygrep_match *match,
                                    struct buffer *scratch);

static inline struct change replacement_in_line(struct writer *writer, const manygrep_match *match,
                                                struct buffer *scratch) {
    return writer->piece && writer->piece->records ? replacement_in_record(writer, match, scratch)
                                                   : replacement_of(writer->style, match);
}

#endif
