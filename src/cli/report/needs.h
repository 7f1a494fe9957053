/* A search costs less the less it must tell. These are the least that the output asked for needs of one. */
#ifndef CLI_REPORT_NEEDS_H
#define CLI_REPORT_NEEDS_H

#include "cli/print/printer.h"
#include "input/shard.h"

/* NULL unless text is shown. */
const struct printer *printer_needed(const struct options *options);

/* With no callback to show text, which the caller adds where there is a printer. */
struct selection_options selection_needed(const struct options *options);

/* What the engines must tell: bits of enum output. */
unsigned outputs_needed(const struct style *style, const struct selection_options *selecting);
enum text_use text_needed(const struct options *options, const struct selection_options *selecting);

/* Whether the printing of a line depends on other lines, so that no piece can be prepared. */
bool order_is_needed(const struct options *options);

struct shard_options shard_needed(const struct options *options, const struct selection_options *selecting);

#endif
