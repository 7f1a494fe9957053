/* The line of standard error that --progress draws on, and keeping it apart from all other output. */
#ifndef CLI_BAR_H
#define CLI_BAR_H

#include "base/portable.h"

/* Before any thread that draws or prints is started. `polite`: it gives way for good once results go down a
 * pipe, whose reader may show them on the same terminal. */
void bar_enable(bool polite);

/* Shows `text`, cut to the width of the terminal, unless that would disturb other output. */
void bar_draw(const char *text);

/* Erases the bar, and keeps it away until `bar_release`. */
void bar_hold(void);
void bar_release(void);

/* The same around a write of results that ends with `last`, but only if the two could meet. */
void bar_hold_for_results(void);
void bar_release_after_results(uint8_t last);

#endif
