/* Decoding ahead of the reader, on other threads or on a GPU. Whoever does it only looks at the bytes of the
 * intake, and takes them once their text is proven. So the serial decoder can go on from any place where it
 * gives nothing, and that includes all damage: text and messages never depend on who has decoded. */
#ifndef INPUT_AHEAD_H
#define INPUT_AHEAD_H

#include "codec/codec.h"
#include "input/decode/crew.h"
#include "input/decode/intake.h"

/* What all layers of a source may call on. */
struct help {
    struct crew *crew; /* or NULL */
    bool is_behind;    /* other inputs must be finished before this one */

    /* As in source_options. */
    bool may_stall;
    const atomic_bool *stopping;
    const char *encoding;

    bool lacks_closing_block; /* set by a layer of BGZF at its end */
};

/* Where many inputs are decoded at once, each has a core, and dividing one up would only add work. */
static inline bool help_has_threads(const struct help *help) {
    const unsigned threads = help->crew->most_threads;
    return threads > 0 && !(help->is_behind && 2 * help->crew->decoders > threads);
}

struct ahead {
    /* Lends the text that comes next, and moves the intake and the state past it. NULL: the caller must take
     * the next step itself. It waits for decoding, but for a pipe no longer than `patience` or a moment. */
    struct loan *(*next)(struct ahead *ahead, struct intake *intake, struct codec_state *state, int patience);

    /* Once its loans are back. */
    void (*close)(struct ahead *ahead);
};

/* Both return NULL when memory runs out. `expansion` is the text so far for each encoded byte. */
struct ahead *gzip_ahead(const struct help *help, double expansion);
struct ahead *frames_ahead(const struct help *help, const struct codec *codec);

#endif
