/* The selected lines of a piece are those that hold a match, or else the others. They come in runs of lines
 * that follow each other, and one who shows them can mostly treat a run as one block of bytes. These
 * functions find the runs and the gaps between them, in a search that has asked for OUTPUT_LINES. */
#ifndef SEARCH_SELECTION_RUNS_H
#define SEARCH_SELECTION_RUNS_H

#include "search/search.h"

/* Whole lines that follow each other, with their terminators. */
struct lines {
    const uint8_t *bytes;
    size_t size;
    uint64_t offset; /* in the input */
    uint64_t first;  /* the lines before them in the input */
    uint64_t count;
};

/* Each moves up to `count` lines out of `lines`, and scans only those. */
struct lines take_first_lines(struct lines *lines, uint64_t count, uint8_t terminator);
struct lines take_last_lines(struct lines *lines, uint64_t count, uint8_t terminator);

/* The size of a piece's first line, or of as much as the piece has of it. The piece has one kind of
 * terminator. */
size_t first_line_size(const struct piece *piece, uint8_t terminator);

/* Where the line that a piece leaves unended starts in it; 0 if that is earlier. */
size_t open_line_start(const struct piece *piece, uint8_t terminator);

/* The whole line or record that holds a byte of a piece, in a search that has `records`. It may reach out of
 * the piece. */
struct framed record_round(const struct piece *piece, const uint8_t *byte, enum line_ends line_ends);

/* Goes through the runs of selected lines in a piece. */
struct runs {
    struct lines rest; /* those not yet passed */
    const struct piece *piece;
    uint32_t next_matched;
    bool invert;
    uint8_t terminator;
};

/* Covers a piece's interior: the lines that it is known to hold whole. That leaves out the first line, unless
 * `starts_line` is true, and the unended one. */
struct runs runs_start(const struct piece *piece, bool starts_line, bool invert, uint8_t terminator);

/* Gives the next run, and the lines that it passed on the way. After false, `rest` holds no selected line. */
bool runs_next(struct runs *runs, struct lines *passed, struct lines *run);

#endif
