/* A printer decides what is shown, and a writer how it looks: the prefixes, colours and separators of
 * lines, matches, names and counts. */
#ifndef CLI_PRINT_WRITER_H
#define CLI_PRINT_WRITER_H

#include "cli/options.h"
#include "cli/print/colors.h"
#include "cli/print/decimal.h"
#include "cli/print/json_fields.h"
#include "load/loading.h"
#include "search/replacing.h"
#include "search/selection_runs.h"

/* The same for all inputs. */
struct style {
    const struct options *options;
    const struct loaded_list *loaded;
    const struct json_keys *keys;
    struct replacements replacements;
    bool colored;
    struct colors colors;
    size_t prefix_room; /* the most that the prefixes of a line take, without the name itself */
};

void style_start(struct style *style, const struct options *options, const struct loaded_list *loaded,
                 const struct json_keys *keys);

/* What decides on the group separators of one input. */
struct groups {
    bool after_others; /* an earlier input is known to have printed a group */
    bool begun;
    uint64_t end; /* the index of the line that would continue the last group */
};

/* The prefixes of one input's lines. */
struct prefixes {
    const char *name; /* NULL if lines go without it */
    size_t name_length;
    uint64_t first_offset; /* of the input in its file, under --shard */
    unsigned number_width; /* under -T */
    bool null_after_name;
    bool line_numbers;
    bool byte_offsets;
    bool tab;
    struct decimal last_line_number, last_offset;
};

/* Writes for one input, on one thread. */
struct writer {
    const struct style *style;
    struct buffer *out;
    struct prefixes prefixes;
    bool checks_utf8;        /* what is not valid UTF-8 is withheld */
    bool withheld;           /* something was */
    bool keeps_unended_line; /* under --passthru, a last line without a terminator gets none */
    struct groups *groups;   /* NULL where no separator can be due */

    /* The matches that lie ahead, if they are shown. */
    const struct piece *piece;    /* whose they are; NULL if they are copies */
    const manygrep_match *copies; /* the first of those */
    const uint8_t *spellings;     /* of the copies, if they are from fields */
    struct matches_ahead ahead;
};

struct writer writer_make(const struct style *style, const struct input *input, const char *name,
                          struct buffer *out);

/* Whether lines come out just as they went in. */
bool writes_verbatim(const struct writer *writer);

/* Notes that the lines [first, end) belong to the output, after a separator if they start a group. */
void enter_group(struct writer *writer, uint64_t first, uint64_t end);

void put_group_separator(struct writer *writer);

/* Selected lines, or lines of context. Under -o, only the matches in them. */
void put_lines(struct writer *writer, struct lines lines, bool selected);

/* Selected text that gets one prefix, however many lines it has. */
void put_block(struct writer *writer, const struct lines *block);

/* A match as -o and --json tell it: in a field its characters are decoded. */
struct shown_match {
    const uint8_t *bytes;
    size_t size;
    uint64_t line_number;
};

/* For a match in `part`. The result may lie in `scratch`. */
struct shown_match show_match(const struct writer *writer, const struct lines *part,
                              const manygrep_match *match, struct buffer *scratch);

/* As -o or --json shows them, the matches ahead that start in `part`. Under -n, that is all or part of one
 * line. */
void put_matches(struct writer *writer, const struct lines *part);
void put_json_matches(struct writer *writer, const struct lines *part);

/* Passes on output that a writer has put into another buffer earlier. Each piece of a long line brings that
 * line's text along, and `*last_text_end`, which starts as 0 for an input, lets a backlog keep it once. */
void put_held(struct writer *writer, const uint8_t *bytes, size_t size, uint64_t *last_text_end);

/* Text with no prefix or colour, and with the matches that start in it replaced. The last may end beyond it.
 * Matches that overlap are replaced as one. */
void put_replaced(struct writer *writer, struct lines text);

void put_count(struct writer *writer, uint64_t count);

/* As -l and -L show it. */
void put_name(struct writer *writer, const char *name);

#endif
