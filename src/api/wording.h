/* The parts below the library word their messages for the command, and so name its flags. A program's author
 * needs the names of manygrep.h instead. */
#ifndef API_WORDING_H
#define API_WORDING_H

#include "load/loading.h"

/* Yields `status`. If that is an error, this thread's message is put in the library's terms. */
manygrep_status reworded(manygrep_status status);

/* Gives a remark to a callback, which may be NULL. */
void pass_on_warning(manygrep_warning_callback *callback, void *context, const struct remark *remark);

#endif
