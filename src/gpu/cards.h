/* Whether the machine has a card, where CUDA cannot be asked. */
#ifndef GPU_CARDS_H
#define GPU_CARDS_H

#include <stdbool.h>

/* Whether NVIDIA's driver has a card that CUDA_VISIBLE_DEVICES does not hide. */
bool driver_has_card(void);

#endif
