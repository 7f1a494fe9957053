/* An input is one text to be searched: a file, a pipe, or memory. Whoever wants it searched describes it
 * here, and later finds here what was learned about it. Only the readers look at which kind it is. */
#ifndef INPUT_INPUT_H
#define INPUT_INPUT_H

#include "base/memory.h"
#include "codec/format.h"

/* A NUL this early makes a whole input binary. */
#define HEAD_SIZE (96 * KIB)

static inline bool has_nul_in_head(const uint8_t *bytes, size_t size) {
    return memchr(bytes, '\0', SMALLER(size, HEAD_SIZE)) != NULL;
}

enum input_kind {
    INPUT_PATH,
    INPUT_DESCRIPTOR, /* read from its position on, and left open */
    INPUT_MEMORY,
    INPUT_GENERATED, /* `size` bytes that `fill` makes on demand, on any thread */
    INPUT_CALLBACK,  /* `read` gives its bytes, which are decoded as those of a file are */
    INPUT_MEMBER,    /* of an archive; the searcher describes these itself */
    INPUT_NOTHING    /* only takes its turn at `finish`, for a message that must come in order */
};

/* What an archive calls a member. Both stay until the next member. */
struct member_names {
    const char *own;     /* empty if it cannot be read */
    const char *earlier; /* of the same file, if it has hard links; else NULL */
    bool is_link;        /* the contents have come under the earlier name */
};

struct input {
    /* Empty at `next`, for the consumer to keep things in. The searcher reuses and frees it. */
    struct buffer room;

    /* Set by the consumer's `next`, and zero before that. Pointers stay valid until `finish`. */
    enum input_kind kind;
    void *state; /* the consumer's own */
    const char *path;
    int descriptor;
    bool exclusive;       /* a pipe, device or leased file: opened once every earlier input is finished */
    bool only_if_archive; /* its own text is not to be searched, but its members are, if it has any */
    const uint8_t *bytes;
    uint64_t size;
    void (*fill)(void *state, uint64_t offset, uint8_t *bytes, size_t size);
    manygrep_read_callback *read;
    void *read_context;

    /* For memory that is a window on a longer text: its first `behind` and last `ahead` bytes are only
     * looked at, and `offset` is that of the first byte between them. */
    uint64_t behind, ahead, offset;

    /* For a regular file: its bytes [range_from, range_to) are the whole text, and are not decoded. With a
     * `range_to` of UINT64_MAX it is read to its end. */
    bool is_range;
    uint64_t range_from, range_to;

    /* No leftmost-longest match starts before this offset. The searcher moves it on. */
    uint64_t resume;

    /* For a member. */
    struct stream *member; /* its bytes, until a reader has them */
    unsigned depth;        /* how many archives it lies in */

    /* Set by the searcher before the first piece. */
    enum format format; /* one that was met and not decoded, or else the outermost */
    enum format outer_format;
    bool is_unpacked;    /* it is an archive with members in place of a text */
    bool has_other_mark; /* a byte order mark that the search's encoding contradicts */
    bool ends_like_zip;  /* archives are opened, but this is a zip behind a program, or the end of a split one
                          */
    bool nul_in_head;    /* by lines only: among the first HEAD_SIZE bytes, or those a pipe had ready */
    int64_t file_start;  /* the file position of offset 0 in a regular file that is not decoded, else -1 */
    uint64_t file_size;  /* of a regular file, when it was opened */

    /* Set by the searcher before `finish`. */
    bool ended;               /* every byte was searched and consumed */
    bool lacks_closing_block; /* of BGZF, so it may have been cut */
    struct failure *failure;  /* why the input could not be opened or read to its end, or NULL */

    /* Kept up by the consumer: bytes that it holds until this input is in front. While the sum is
     * large, only the input in front is read. */
    size_t backlog;
};

static inline bool has_own_text(const struct input *input) {
    return !input->is_unpacked && !input->only_if_archive;
}

#endif
