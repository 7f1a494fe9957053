/* The choice between the engines. Starting CUDA takes some tenths of a second, so MANYGREP_ENGINE_AUTO begins
 * on the CPU, measures what reading and matching cost there, and starts the GPU only if the work that is left
 * would repay that. */
#ifndef SCHEDULE_CHOICE_H
#define SCHEDULE_CHOICE_H

#include "search/schedule/state.h"

bool wants_wide_slot(const struct searcher *searcher, const struct reader *reader);

/* A free slot of the engine that should search a track, or small files if `track` is NULL. May be NULL. */
struct slot *choose_slot(const struct searcher *searcher, const struct track *track, unsigned worker_index);

/* After an answer: now and then estimates the time that is left, and starts the GPUs if they would pay. */
void weigh_gpu(struct searcher *searcher);

/* Says which engines ran, and why. */
void describe_choice(const struct searcher *searcher, char *reason, size_t size);

#endif
