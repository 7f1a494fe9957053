/* A file descriptor as a stream of decoded bytes. One thread at a time uses a source, but it need not
 * always be the same one. */
#ifndef INPUT_SOURCE_H
#define INPUT_SOURCE_H

#include "base/memory.h"
#include "codec/format.h"
#include "input/stream.h"

struct crew;

enum archives {
    ARCHIVES_AS_BYTES,
    ARCHIVES_OPENED, /* a source that holds one gives no bytes; see source_archive */
    ARCHIVES_ONLY    /* and neither does any other */
};

/* Whether a source gives out none of its innermost bytes, if they are in this format. */
static inline bool is_withheld(enum archives archives, enum format format) {
    return archives == ARCHIVES_ONLY || (archives == ARCHIVES_OPENED && format_decoding(format)->is_archive);
}

/* Whether bytes in this format are the text. */
static inline bool passes_unchanged(enum archives archives, const char *encoding, enum format format) {
    return !format_is_decoded(format) && !encoding && !is_withheld(archives, format);
}

struct source_options {
    bool decode;        /* false: the bytes as they are */
    int64_t position;   /* where to start, with pread; -1 reads on from the descriptor's own position */
    struct crew *crew;  /* NULL: the reading thread decodes everything */
    uint64_t file_size; /* from `position` on, if that is given and the size is known; else 0 */
    bool may_stall;     /* while it is behind other inputs it may be left unread, since its output piles up */
    const atomic_bool *stopping; /* ends those waits for a pipe that patience cannot; may be NULL */
    const char *encoding;        /* of the text, for iconv; or NULL */
    enum archives archives;
};

struct source;

/* Reads nothing yet. The descriptor stays the caller's. */
manygrep_status source_open(int descriptor, const struct source_options *options, struct source **source);

/* The same over any stream, which it owns even if it fails. `position` and `file_size` do not count. */
manygrep_status source_open_stream(struct stream *stream, const struct source_options *options,
                                   struct source **source);

/* Gives some of the next bytes, up to `capacity` (at least 1). It waits for a pipe or terminal only
 * while it has nothing to give, and for at most `patience` milliseconds: then `*size` is 0 and `*ended`
 * false. All that can be decoded before a fault is given first; the call after that fails, and so
 * does every later one. A long stretch that decodes to nothing counts as waiting, unless it is read
 * by position. `*ended` comes with no bytes. All of `capacity` may be written to. */
manygrep_status source_read(struct source *source, uint8_t *bytes, size_t capacity, int patience,
                            size_t *size, bool *ended);

/* The same, but it may answer with a loan. All loans must be back before the source is closed. */
manygrep_status source_deliver(struct source *source, struct delivery *delivery, int patience);

/* Says whether other inputs must be finished before this one, which is not so at first. */
void source_set_behind(struct source *source, bool is_behind);

/* Once a read has given bytes or the end: the format met that was not decoded, else the outermost. */
enum format source_format(const struct source *source);

/* From then on too: the outermost format, and whether the bytes that come out differ from those that go in.
 */
enum format source_outer_format(const struct source *source);
bool source_is_decoded(const struct source *source);

/* From then on too: whether the text has the byte order mark of another encoding than the one named. */
bool source_has_other_mark(const struct source *source);

/* From then on too: the intake that stands at the start of an archive that is to be opened, or NULL. */
struct intake *source_archive(struct source *source);

/* After the end: whether it was BGZF without its closing block, and so may have been cut. */
bool source_lacks_closing_block(const struct source *source);

/* What has been read of the descriptor or memory, before any decoding. */
uint64_t source_bytes_read(const struct source *source);

/* Never waits for input. Takes NULL. */
void source_close(struct source *source);

/* Appends all that is left of a source; MANYGREP_ERROR_LIMIT once `buffer` would pass `limit` bytes. It calls
 * `check`, unless that is NULL, now and then as `buffer` grows, and gives up if that fails. So endless input
 * that is wrong early does not first fill the memory. */
manygrep_status source_read_checked(struct source *source, struct buffer *buffer, size_t limit,
                                    manygrep_status (*check)(void *context), void *context);

/* A source that decodes bytes in memory, which must outlive it. */
manygrep_status source_open_memory(const uint8_t *bytes, size_t size, struct source **source);

#endif
