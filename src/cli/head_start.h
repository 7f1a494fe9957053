/* Starting CUDA while the list is read and built, where it is plain that a GPU will be wanted. */
#ifndef CLI_HEAD_START_H
#define CLI_HEAD_START_H

#include "cli/options.h"

#include <pthread.h>

/* Returns whether it has started the thread. Under MANYGREP_ENGINE_AUTO it then also asks for the GPU from
 * the first chunk on. The options must outlive the thread. */
bool head_start(struct options *options, pthread_t *thread);

#endif
