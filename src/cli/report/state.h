/* The files of this folder are the searcher's consumer, one for each step in the life of an input: opening.c
 * describes it, pieces.c prints its text, and ending.c says what is left to say. This is the state that they
 * have in common. */
#ifndef CLI_REPORT_STATE_H
#define CLI_REPORT_STATE_H

#include "cli/print/printer.h"
#include "cli/progress.h"
#include "cli/streams.h"
#include "input/shard.h"
#include "search/audit.h"
#include "search/cautions.h"

/* The state of one search. It lives on the stack of search_and_report, and is the context of every callback.
 */
struct report {
    /* Fixed before the search starts. */
    const struct options *options;
    struct style style;
    const struct printer *printer; /* NULL unless text is shown */
    struct selection_options selecting;
    struct destination destination;

    /* For next_input, which never overlaps with itself. */
    struct walk walk;
    struct shard shard;

    struct progress progress;
    struct audit audit;
    struct cautions cautions;

    pthread_mutex_t lock; /* guards standard output, and the members below */
    bool grouped;         /* a finished input has printed a group */
    bool selected;
    bool troubled;
};

/* The state of one input, from next_input to finish_input. It lives in the input's room. */
struct visit {
    /* Fixed by next_input. */
    struct found found;
    const char *name;
    const char *prefix; /* the name, or NULL if lines go without it */
    bool among_several;

    /* How far it has come. */
    bool started;
    bool meets_cr;
    uint64_t file_bytes; /* that the progress has been told of */
    struct selection selection;
    struct input_audit audit;

    /* Its output. */
    struct printer_state printer;
    bool withheld; /* by the printer, because it was not valid UTF-8 */
    bool line_too_long;
    bool in_front;
    struct buffer backlog; /* what was printed before it came to the front */

    char path[];
};

/* The members of the consumer. */
bool next_input(void *context, struct input *input);
bool next_member(void *context, const struct input *archive, const struct member_names *names,
                 struct input *input);
void prepare_piece(void *context, const struct input *input, const struct piece *piece);
enum verdict consume_piece(void *context, struct input *input, const struct piece *piece);
enum verdict finish_input(void *context, struct input *input, bool abandoned);

/* The callback of the selection. */
enum showing print_text(void *context, struct input *input, const struct piece *text, uint64_t quota);

/* Writes what an input has kept back. The caller holds the lock. */
void come_to_front(struct report *report, struct input *input);

/* Adds `text_bytes` to the progress. `file_bytes` is how much of the input's file has been read in all. */
void count_progress(struct report *report, struct visit *visit, uint64_t text_bytes, uint64_t file_bytes);

#endif
