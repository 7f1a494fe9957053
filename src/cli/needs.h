/* What the output that was asked for needs of a search. */
#ifndef CLI_NEEDS_H
#define CLI_NEEDS_H

#include "cli/printer.h"

struct needs {
    const struct printer *printer; /* NULL unless text is shown */
    unsigned outputs;              /* enum output */
    enum line_ends line_ends;
    bool heeds_nul;   /* a NUL changes more than where lines end */
    bool one_enough;  /* all that matters is whether an input has a selected line */
    bool in_order;    /* whether a line is printed depends on other lines, so no piece can be prepared */
    bool whole_files; /* the output for the parts of a file would not add up to that for the whole */
};

struct needs needs_of(const struct options *options, bool colored);

#endif
