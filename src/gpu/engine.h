/* The GPU engine. Every build has these functions. */
#ifndef GPU_ENGINE_H
#define GPU_ENGINE_H

#include "engine/engine.h"

/* Starts CUDA on a device (-1: the first usable one), gives it the list's tables unless it has them, and
 * allocates every lane. That takes some tenths of a second, on any thread. The list must outlive the
 * engine. No call here or through the engine changes the calling thread's current device. */
manygrep_status gpu_engine_create(const manygrep_list *list, int device, const struct engine_sizes *sizes,
                                  struct engine **engine);

/* The name of the engine's card. */
const char *gpu_engine_name(const struct engine *engine);

/* Whether both ends of a stretch of host memory are pinned. */
bool gpu_memory_is_pinned(const struct engine *engine, const void *bytes, size_t size);

#endif
