/* One search, as its caller describes it: what the engines are to find, and the consumer that is to get it.
 * The consumer names the inputs one by one, and receives each as a row of pieces. A piece is a stretch of the
 * text with its results, already joined to what came before, so a consumer knows nothing of chunks, engines
 * or threads. */
#ifndef SEARCH_SEARCH_H
#define SEARCH_SEARCH_H

#include "engine/request.h"
#include "input/input.h"
#include "query/query.h"
#include "record/origins.h"

/* What a piece tells beside, in a search by records. The numbers in here count from the start of `text`. */
struct piece_records {
    const uint8_t *text;          /* the piece lies in it */
    const struct record *each;    /* one for each of the piece's lines; each[-1] is what comes before them */
    const struct origin *origins; /* one for each match */
    const uint8_t *field_names;   /* of the origins */
    uint64_t found_paths;         /* a bit for each that a record in or near the piece has */
    bool has_faults;              /* perhaps */
};

/* The results for a stretch of an input. Pieces follow each other without a gap, and may start or end
 * in the middle of a line. In a search by lines an input's last line always ends: a missing terminator
 * is added, also where reading failed. Everything here is valid during the call only. */
struct piece {
    const uint8_t *bytes; /* a match that starts here is readable to its end, even past `size` */
    uint32_t size;
    uint64_t offset;
    bool in_front; /* every earlier input is finished, so nothing else is writing */

    /* For paths and descriptors. */
    bool terminator_added; /* the last byte is not the input's own */
    uint64_t encoded_size; /* bytes read so far of a regular file, where it is decoded */

    /* OUTPUT_COUNT or OUTPUT_LINES. A line counts in the piece where it ends, wherever it matched. */
    uint64_t lines_before;
    uint32_t line_count;    /* terminators in this piece */
    uint32_t matched_count; /* lines among them that hold a match */
    uint32_t first_nul;     /* from `bytes`, or NOWHERE */
    bool open_line_matched; /* the line that this piece leaves unended holds a match already */

    /* OUTPUT_LINES: the matched lines. `end` counts from `bytes` and `index` from this piece's first line. */
    const struct line *matched;

    /* OUTPUT_ALL, or OUTPUT_LONGEST cut down to leftmost-longest: those that start in this piece, in
     * order, with offsets in the input. */
    const manygrep_match *matches;
    size_t match_count;

    /* In a search that has `records` but no view: whole lines, among which the piece lies. */
    struct framed whole_lines;

    /* NULL unless records are searched through a view. The piece then holds whole ones, and all above calls
     * each a line, but for `lines_before`. A match has its place in the input, and may hold line ends there.
     * Those of a sequence come field by field. */
    const struct piece_records *records;

    /* The consumer's own: empty at `prepare`, and as that left it at `consume`. It stays empty where
     * `prepare` was not called, which the searcher is free to decide for each piece. */
    struct buffer *prepared;
};

/* Only a piece of records is known to, or one at the start of its input. */
static inline bool piece_starts_line(const struct piece *piece) {
    return piece->offset == 0 || piece->records;
}

/* For one of the matches of a piece of records. */
static inline const struct origin *origin_of(const struct piece *piece, const manygrep_match *match) {
    return &piece->records->origins[match - piece->matches];
}

/* The line of the input that such a match starts in, from 1. */
static inline uint64_t match_line(const struct piece *piece, const manygrep_match *match) {
    return piece->lines_before + origin_of(piece, match)->line - piece->records->each[-1].lines + 1;
}

enum verdict {
    GO_ON,
    SKIP_INPUT, /* no more pieces of this input */
    STOP_SEARCH /* no more pieces at all; only from `finish`, or for a piece in front */
};

/* Calls come from any of the searcher's threads. Calls for different inputs may overlap. */
struct consumer {
    void *context;

    /* Describes the next input, or returns false. Never overlaps with itself. */
    bool (*next)(void *context, struct input *input);

    /* Unless this is NULL, archives are opened. It does for a member what `next` does, but for saying where
     * its bytes are, or returns false to leave it out. Members come before their archive, which has no
     * pieces. */
    bool (*member)(void *context, const struct input *archive, const struct member_names *names,
                   struct input *input);

    /* Work on a piece that needs no order, such as formatting. It runs for many pieces of one input at
     * once, beside `consume` for earlier ones, and may be in vain. May be NULL. */
    void (*prepare)(void *context, const struct input *input, const struct piece *piece);

    /* One call at a time for each input, in order. */
    enum verdict (*consume)(void *context, struct input *input, const struct piece *piece);

    /* Once for every input that `next` or `member` gave, in that order, with the input in front. `abandoned`
     * means that the search has stopped or failed before its turn. May be NULL. */
    enum verdict (*finish)(void *context, struct input *input, bool abandoned);

    /* The searcher is about to wait for the input in front, and has delivered all it has. May be NULL. */
    void (*idle)(void *context);

    /* MANYGREP_ENGINE_AUTO goes on without a GPU that the machine has. At most once. May be NULL. */
    void (*notice)(void *context, const char *message);
};

struct search {
    unsigned outputs;         /* enum output */
    enum line_ends line_ends; /* anything but LINES_NONE makes it a search by lines */
    bool decode;              /* compressed text and UTF-16, from paths and descriptors */
    const char *encoding;     /* with `decode`: that of their text, for iconv; or NULL */
    enum text_use use;        /* what the consumer reads of a piece's bytes; the others may hold anything */
    bool on_caller;           /* `consume` and `finish` run only on the calling thread */
    bool reads_on_caller;     /* so does all reading, which any INPUT_CALLBACK needs */
    bool in_order;            /* only the input in front is read; every path must then be `exclusive` */
    uint64_t *tallies;        /* OUTPUT_TALLIES: one for each entry, added to, perhaps past an early stop */

    /* Unless this is NULL, chunks hold whole records, and any view of them is searched in place of their
     * bytes. `line_ends` is the same as in there. */
    const struct record_options *records;
    const struct query *confirms; /* the searcher's list is its keys, whose hits need confirming; or NULL. It
                                     needs `records`. */
    bool gaps_match; /* blank lines between records count as matched, so that they are not among the others */

    /* A regular file that must not be read, because the output goes there; inode 0 for none. */
    uint64_t output_device, output_inode;

    struct consumer consumer;
};

#endif
