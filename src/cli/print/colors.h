/* The colours of --color are those of grep, and GREP_COLORS changes them in the same way. */
#ifndef CLI_PRINT_COLORS_H
#define CLI_PRINT_COLORS_H

#include "base/portable.h"

enum color {
    COLOR_SELECTED_MATCH,
    COLOR_CONTEXT_MATCH,
    COLOR_SELECTED_LINE,
    COLOR_CONTEXT_LINE,
    COLOR_NAME,
    COLOR_LINE_NUMBER,
    COLOR_BYTE_OFFSET,
    COLOR_SEPARATOR,
    NUMBER_OF_COLORS
};

/* The parameters of an SGR sequence, such as 01;31. Empty for no colour. */
struct paint {
    const char *parameters;
    size_t length;
};

/* All zeros paint nothing. */
struct colors {
    struct paint paints[NUMBER_OF_COLORS];
    bool reverse;  /* under -v, selected and context lines swap colours */
    bool no_erase; /* the terminal is not told to clear the rest of the line */
};

/* Whether --color=auto means yes. */
bool terminal_wants_color(void);

struct colors colors_from_environment(void);

/* The bytes that the two functions below store together, at most. */
size_t paint_room(const struct colors *colors, enum color color);

/* Each returns the end of what it stored. */
uint8_t *store_paint_start(uint8_t *at, const struct colors *colors, enum color color);
uint8_t *store_paint_end(uint8_t *at, const struct colors *colors, enum color color);

#endif
