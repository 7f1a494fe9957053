/* A searcher whose `auto` has tried the GPU before the first chunk, so that a short text can meet its faults.
 */
#include "search/schedule/choice.h"

#include <unistd.h>

manygrep_status eager_searcher_create(const manygrep_list *list, const struct searcher_options *options,
                                      struct searcher **searcher);

manygrep_status eager_searcher_create(const manygrep_list *list, const struct searcher_options *options,
                                      struct searcher **searcher) {
    struct searcher_options eager = *options;
    eager.eager_gpu = true;
    TRY(searcher_create(list, &eager, searcher));
    pthread_mutex_t *lock = &(*searcher)->lock;
    pthread_mutex_lock(lock);
    weigh_gpu(*searcher);
    while ((*searcher)->engines.gpus.state == GPU_STARTING) {
        pthread_mutex_unlock(lock);
        usleep(200);
        pthread_mutex_lock(lock);
    }
    pthread_mutex_unlock(lock);
    return MANYGREP_OK;
}
