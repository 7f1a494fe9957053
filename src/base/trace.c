/* NVTX ranges, where the toolkit's headers are there. */
#include "base/trace.h"

#if defined(WITH_CUDA) && __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>

void trace_begin(const char *stage) {
    nvtxRangePushA(stage);
}

void trace_end(void) {
    nvtxRangePop();
}
#else
void trace_begin(const char *stage) {
    (void)stage;
}

void trace_end(void) {
}
#endif
