/* The warnings of a loading, put into words for its listener. */
#ifndef LOAD_REMARKS_H
#define LOAD_REMARKS_H

#include "load/loading.h"

/* About the file that was just loaded. `name` lasts as long as the list. */
void remark_on_file(struct loading *loading, const char *name);

/* About all files together, and then about the query that was built from them. */
void remark_on_list(const struct loading *loading);
void remark_on_query(const struct loading *loading);

#endif
