/* As in grep, the CR of a CRLF is part of the line, so an expression such as "done$" finds nothing in a file
 * from Windows. That is easily overlooked, and so it gets a warning. */
#ifndef CLI_REPORT_ANCHORS_H
#define CLI_REPORT_ANCHORS_H

#include "cli/options.h"
#include "query/query.h"

/* Whether the first line of an input's first piece ends with a CR that expressions get to see. */
bool expressions_meet_cr(const struct options *options, const struct piece *first);

/* The first expression that ends at a $ and seems to allow for no CR before it, or SIZE_MAX. */
size_t find_anchor_without_cr(const struct query *query);

#endif
