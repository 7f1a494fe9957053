/* The list files of the library's calls, on their way into a loading. */
#ifndef API_LIST_FILES_H
#define API_LIST_FILES_H

#include "load/loading.h"

manygrep_status add_list_files(struct loading *loading, const manygrep_input *inputs, size_t count);

#endif
