/* How a step gets its answer in a search that has records. The engine is then asked about a view, or about
 * whole lines, or about a pack. Any of those may take it several answers, which may need confirming. step.c
 * calls these functions, and nothing else does. */
#ifndef SEARCH_ASKING_H
#define SEARCH_ASKING_H

#include "search/step.h"

/* Sets the first chunk to ask about, once the records are framed. */
manygrep_status asking_begin(struct step *step, struct effort *effort);

/* STAGE_COLLECT. */
manygrep_status asking_collect(struct step *step, struct effort *effort);

/* Sets the chunk for the next round. */
void asking_go_on(struct step *step);

/* What the chunk is a part of. Only its text, size, offset and `is_view` are set. */
struct hits asking_whole_text(const struct step *step);

#endif
