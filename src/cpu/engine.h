/* The CPU engine. It searches a chunk on the thread that submits it. */
#ifndef CPU_ENGINE_H
#define CPU_ENGINE_H

#include "engine/engine.h"

/* Cheap: a lane's memory is taken when it is first touched, and a list's first engine derives a few small
 * tables for all that follow. The sizes are granted as asked, and a chunk
 * outside a lane's `text` may be larger. The list must outlive the engine. */
manygrep_status cpu_engine_create(const manygrep_list *list, const struct engine_sizes *sizes,
                                  struct engine **engine);

/* The instruction set in use: "portable", "avx2" or "avx512". MANYGREP_ISA in the environment caps it. */
const char *cpu_instruction_set(void);

#endif
