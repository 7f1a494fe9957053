/* A report is the command's printing of a search. It leads from the operands to output and an exit status. */
#ifndef CLI_REPORT_REPORT_H
#define CLI_REPORT_REPORT_H

#include "cli/lists.h"
#include "cli/messages.h"
#include "cli/options.h"

enum exit_status search_and_report(const struct options *options, const struct loaded_list *loaded,
                                   const struct json_keys *keys, struct searcher *searcher);

#endif
