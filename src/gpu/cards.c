/* A build without CUDA, or with a CUDA that is too new for the driver, can still ask the driver's management
 * library, NVML. That does not start CUDA, which would keep the process's later children from using it. */
#include "gpu/cards.h"

#include "base/library.h"

#include <stdlib.h>

/* Each returns 0 for success. */
static struct {
    int (*start)(void);
    int (*count_cards)(unsigned *count);
    int (*end)(void);
} nvml;

static struct library library = {.file = "libnvidia-ml.so.1",
                                 .names = "nvmlInit_v2\0nvmlDeviceGetCount_v2\0nvmlShutdown\0",
                                 .functions = &nvml};

/* People hide them all with an empty value, or with -1. */
static bool are_all_hidden(void) {
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    return visible && (visible[0] == '\0' || visible[0] == '-');
}

bool driver_has_card(void) {
    if (are_all_hidden() || library_load(&library, "NVML") != MANYGREP_OK || nvml.start() != 0)
        return false;
    unsigned count = 0;
    const bool has_card = nvml.count_cards(&count) == 0 && count > 0;
    nvml.end();
    return has_card;
}
