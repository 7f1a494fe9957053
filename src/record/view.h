/* A view is what an engine searches in place of some records: their strings, one behind the other, each ended
 * by a NUL. To the engine each string is a line, so no match leaves one, and the number of a matched line
 * tells its record.
 *
 *     records   {"a": ["x\ty", 7]}   {"b": 1}   {"a": "z"}
 *     view      x TAB y NUL 7 NUL               z NUL              for the field a
 *     table     2 strings so far     2          3 */
#ifndef RECORD_VIEW_H
#define RECORD_VIEW_H

#include "record/record.h"

/* A row of the table. Its numbers are sums over the framed text, up to the end of this record. */
struct record {
    uint32_t bytes;
    uint32_t lines;
    uint32_t strings : 30;
    uint32_t is_gap : 1;    /* a blank line, which is no record but takes a row */
    uint32_t is_faulty : 1; /* a line that is not JSON, and so is one string as it is */
};

/* Starts as all zeros, and keeps its memory from one use to the next. */
struct view {
    const uint8_t *bytes;
    size_t size;

    const struct record *records; /* records[-1] is all zeros */
    uint32_t record_count;
    bool has_gaps, has_faults;
    bool has_nul;         /* in the framed text */
    uint64_t found_paths; /* a bit for each that some record has */
    const char *broken; /* why the records end before the text does, in words that follow "line 7"; or NULL */

    struct buffer table, decoded, normalized;
};

/* Memory in which the view is best placed, if it fits. */
struct view_room {
    uint8_t *bytes;
    size_t size;
};

manygrep_status view_project(struct view *view, const struct record_options *options, struct framed text,
                             struct view_room room);

void view_free(struct view *view);

/* The first record from `from` on that ends after a string; past the last if there is none. */
static inline const struct record *view_record_of(const struct view *view, const struct record *from,
                                                  uint32_t string) {
    const struct record *end = view->records + view->record_count;
    size_t step = 1;
    for (; step < (size_t)(end - from) && from[step - 1].strings <= string; step *= 2)
        from += step;
    for (; step > 0; step /= 2)
        if (step <= (size_t)(end - from) && from[step - 1].strings <= string)
            from += step;
    return from;
}

/* The cause for a record that is past the limit. */
extern const char RECORD_TOO_LONG[];

/* What a line holds, without its BOM, its terminator and a CR before that. */
struct stretch line_contents(const uint8_t *line, uint32_t size);

#endif
