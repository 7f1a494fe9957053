/* Several small files may be searched as one chunk, a pack. Each ends with a terminator, so no match crosses
 * from one to the next. This splits the answer about a pack into the answers that its files would have got
 * alone. */
#ifndef SEARCH_SPLIT_H
#define SEARCH_SPLIT_H

#include "engine/request.h"

/* The results that no file has taken yet. Starts as the pack's answer and zeros. */
struct remainder {
    struct answer answer;
    uint32_t bytes_taken, lines_taken;
};

/* Takes the results of the next file, and rewrites them to count from that file. `file` is what the answer
 * covers of it, as a chunk of its own, and `start` is where the file starts in the pack. */
struct answer split_off(struct remainder *rest, unsigned outputs, const struct chunk *file, uint32_t start,
                        bool is_last);

#endif
