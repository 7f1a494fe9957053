/* The files of this folder are the searcher's consumer for manygrep_search, as cli/report is for the command:
 * opening.c describes an input, pieces.c gives its results to the callbacks, and ending.c tells how it has
 * ended. This is the state that they have in common. */
#ifndef API_SEARCH_STATE_H
#define API_SEARCH_STATE_H

#include "api/search/options.h"
#include "input/walk.h"
#include "search/audit.h"
#include "search/cautions.h"

/* The state of one search. It lives on the stack of manygrep_search, and is the context of the consumer. */
struct inquiry {
    /* Fixed before the search starts. */
    const manygrep_scanner *scanner;
    manygrep_search_options options;
    const manygrep_input *inputs;
    size_t input_count;
    struct selection_options selecting;
    struct replacements replacements;
    bool selects;  /* lines are counted or told, so the selection is needed */
    bool in_order; /* there is a callback, so the inputs take turns and all results come on the caller's
                      thread */

    /* For open_next_input, which never overlaps with itself. */
    size_t next_input;
    struct walk walk; /* of the input before that one, while it has an operand */
    char *operand;

    /* For any thread. */
    struct audit audit;
    struct cautions cautions;
    atomic_bool lacks_memory; /* so an input was left out */

    /* For the input in front. */
    bool stopped;            /* by a callback */
    uint64_t count;          /* of the inputs that have ended */
    struct failure failure;  /* the first of those */
    manygrep_status reading; /* what the searcher has said of the last of them */
    struct buffer text, scratch;
};

/* The state of one input, file or member. It lives in the input's room. */
struct visit {
    size_t index;     /* among the caller's inputs */
    const char *name; /* or NULL */
    int error;        /* the errno value that keeps it from being opened, or 0 */
    bool owns_descriptor;
    bool started, meets_cr;
    struct selection selection;
    struct input_audit audit;
    uint64_t replaced_end;
    struct failure failure; /* in handling its pieces */
    char path[];
};

/* The members of the consumer. */
bool open_next_input(void *context, struct input *input);
bool open_next_member(void *context, const struct input *archive, const struct member_names *names,
                      struct input *input);
enum verdict take_next_piece(void *context, struct input *input, const struct piece *piece);
enum verdict end_visit(void *context, struct input *input, bool abandoned);

/* The callback of the selection. */
enum showing tell_results(void *context, struct input *input, const struct piece *piece, uint64_t quota);

#endif
