/* Each colour is kept as the parameters of an escape sequence. GREP_COLORS replaces the usual ones. */
#include "cli/print/colors.h"

#include "cli/print/output.h"

#include <stdlib.h>
#include <unistd.h>

#define PARAMETER_CHARACTERS "0123456789;"
#define ESCAPE "\33["
#define ERASE ESCAPE "K"

static const struct {
    const char *name;
    const char *usual;
} capabilities[NUMBER_OF_COLORS] = {
    [COLOR_SELECTED_MATCH] = {"ms", "01;31"},
    [COLOR_CONTEXT_MATCH] = {"mc", "01;31"},
    [COLOR_SELECTED_LINE] = {"sl", ""},
    [COLOR_CONTEXT_LINE] = {"cx", ""},
    [COLOR_NAME] = {"fn", "35"},
    [COLOR_LINE_NUMBER] = {"ln", "32"},
    [COLOR_BYTE_OFFSET] = {"bn", "32"},
    [COLOR_SEPARATOR] = {"se", "36"},
};

bool terminal_wants_color(void) {
    const char *terminal = getenv("TERM");
    const char *refusal = getenv("NO_COLOR");
    return terminal && strcmp(terminal, "dumb") != 0 && !(refusal && *refusal) && isatty(STDOUT_FILENO);
}

/* `name` has two letters. `value.parameters` is NULL where no equals sign follows it. */
static void set_capability(struct colors *colors, const char *name, struct paint value) {
    bool both_matches = strncmp(name, "mt", 2) == 0;
    for (size_t color = 0; color < NUMBER_OF_COLORS && value.parameters; color++)
        if (strncmp(both_matches ? "ms" : name, capabilities[color].name, 2) == 0)
            colors->paints[color] = value;
    if (both_matches)
        colors->paints[COLOR_CONTEXT_MATCH] = colors->paints[COLOR_SELECTED_MATCH];
    colors->reverse |= strncmp(name, "rv", 2) == 0;
    colors->no_erase |= strncmp(name, "ne", 2) == 0;
}

/* Unknown names are passed over. A malformed item ends the reading, so that no stray byte reaches the
 * terminal. */
static void read_capabilities(struct colors *colors, const char *item) {
    while (*item) {
        size_t name_length = strcspn(item, ":=");
        const char *end = item + name_length;
        struct paint value = {0};
        if (*end == '=') {
            value = (struct paint){end + 1, strspn(end + 1, PARAMETER_CHARACTERS)};
            end += 1 + value.length;
            if (name_length == 0 || (*end != ':' && *end != '\0'))
                return;
        }
        if (name_length == 2)
            set_capability(colors, item, value);
        item = end + (*end == ':');
    }
}

struct colors colors_from_environment(void) {
    struct colors colors = {0};
    for (size_t color = 0; color < NUMBER_OF_COLORS; color++)
        colors.paints[color] = (struct paint){capabilities[color].usual, strlen(capabilities[color].usual)};
    const char *older = getenv("GREP_COLOR");
    if (older && *older && older[strspn(older, PARAMETER_CHARACTERS)] == '\0')
        set_capability(&colors, "mt", (struct paint){older, strlen(older)});
    const char *items = getenv("GREP_COLORS");
    read_capabilities(&colors, items ? items : "");
    return colors;
}

size_t paint_room(const struct colors *colors, enum color color) {
    return colors->paints[color].length + 2 * strlen(ESCAPE "m" ERASE);
}

static uint8_t *store_sequence(uint8_t *at, const struct colors *colors, const char *parameters,
                               size_t length) {
    at = store_bytes(at, ESCAPE, strlen(ESCAPE));
    at = store_bytes(at, parameters, length);
    *at++ = 'm';
    return colors->no_erase ? at : store_bytes(at, ERASE, strlen(ERASE));
}

uint8_t *store_paint_start(uint8_t *at, const struct colors *colors, enum color color) {
    struct paint paint = colors->paints[color];
    return paint.length > 0 ? store_sequence(at, colors, paint.parameters, paint.length) : at;
}

uint8_t *store_paint_end(uint8_t *at, const struct colors *colors, enum color color) {
    return colors->paints[color].length > 0 ? store_sequence(at, colors, "", 0) : at;
}
