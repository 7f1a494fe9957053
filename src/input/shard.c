/* A first walk notes the size of each input, and a hash of its path by which the second walk can tell that it
 * meets the same ones. Most inputs then lie wholly inside or outside the part. Only the two files at its
 * edges are opened here, to find the line ends at which they are cut. */
#include "input/shard.h"

#include "codec/format.h"
#include "input/stream.h"
#include "input/survey.h"
#include "record/framing.h"
#include "record/vector.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

/* Read at a time in search of a line's end. Most lines are shorter. */
#define PROBE_SIZE (8 * KIB)

struct surveyed {
    uint64_t size;
    uint64_t path_hash;
};

static uint64_t hash_path(const char *path) {
    uint64_t hash = 0;
    for (; *path; path++)
        hash = multiply_and_fold(hash ^ (uint8_t)*path, 0x9e3779b97f4a7c15ULL);
    return hash;
}

static uint64_t part_start(const struct shard *shard, uint64_t index) {
    return (uint64_t)((__uint128_t)shard->total * index / shard->options.count);
}

manygrep_status shard_start(struct shard *shard, const struct shard_options *options, struct walk walk) {
    *shard = (struct shard){.options = *options};
    manygrep_status status = MANYGREP_OK;
    for (struct found found; status == MANYGREP_OK && walk_next(&walk, &found);) {
        struct surveyed input = {survey_size(&found), hash_path(found.path)};
        shard->total += input.size;
        if (found.kind == FOUND_STANDARD_INPUT || found.kind == FOUND_DEVICE)
            status =
                FAIL(MANYGREP_ERROR_ARGUMENT,
                     "%.200s: --shard cannot divide standard input, a pipe or a device; name regular files",
                     found.kind == FOUND_DEVICE ? found.path : options->standard_input_name);
        else
            status = buffer_append(&shard->inputs, &input, sizeof input);
    }
    walk_free(&walk);
    shard->from = part_start(shard, options->index);
    shard->to = part_start(shard, options->index + 1);
    return status;
}

/* The position of the first `byte` in [from, to), or UNLIMITED. */
static manygrep_status find_byte(int descriptor, uint8_t byte, uint64_t from, uint64_t to,
                                 uint64_t *position) {
    uint8_t bytes[PROBE_SIZE];
    *position = UNLIMITED;
    for (size_t size = 1; from < to && size > 0 && *position == UNLIMITED; from += size) {
        TRY(read_fully_at(descriptor, from, bytes, SMALLER(to - from, sizeof bytes), &size));
        const uint8_t *found = memchr(bytes, byte, size);
        if (found)
            *position = from + (uint64_t)(found - bytes);
    }
    return MANYGREP_OK;
}

/* The first start of a line in [from, to), or UNLIMITED. */
static manygrep_status find_line_start(const struct shard *shard, int descriptor, uint64_t from, uint64_t to,
                                       uint64_t *start) {
    *start = 0;
    if (from == 0)
        return MANYGREP_OK;
    TRY(find_byte(descriptor, shard->options.terminator, from - 1, to - 1, start));
    *start += *start != UNLIMITED;
    return MANYGREP_OK;
}

/* The first sure place between sequences from `from` on, or UNLIMITED at the end of the file. Every part
 * finds the same one. `probe` grows to hold what lies before it. */
static manygrep_status probe_sequences(const struct shard *shard, int descriptor, uint64_t from,
                                       struct buffer *probe, uint64_t *start) {
    for (size_t more = PROBE_SIZE, got = more; got == more && probe->size <= 2 * LONGEST_RECORD;) {
        more = LARGER(probe->size, PROBE_SIZE);
        TRY(buffer_reserve(probe, more + VECTOR_SLACK));
        TRY(read_fully_at(descriptor, from - 1 + probe->size, probe->bytes + probe->size, more, &got));
        probe->size += got;
        size_t end;
        const enum framing_outcome outcome =
            framing_first_end(shard->options.records, probe->bytes, probe->size, &end);
        *start = outcome == FRAMING_FOUND ? from - 1 + end : UNLIMITED;
        if (outcome == FRAMING_UNSURE)
            break;
        if (outcome == FRAMING_FOUND || got < more)
            return MANYGREP_OK;
    }
    return FAIL(MANYGREP_ERROR_DATA,
                "--shard finds no sure start of a record after byte %" PRIu64 "; search this file without it",
                from);
}

static manygrep_status find_sequence_start(const struct shard *shard, int descriptor, uint64_t from,
                                           uint64_t *start) {
    struct buffer probe = {0};
    *start = 0;
    const manygrep_status status =
        from > 0 ? probe_sequences(shard, descriptor, from, &probe, start) : MANYGREP_OK;
    buffer_free(&probe);
    return status;
}

static manygrep_status split_sequences(const struct shard *shard, int descriptor, uint64_t from, uint64_t to,
                                       struct assignment *assignment) {
    TRY(find_sequence_start(shard, descriptor, from, &from));
    if (from == UNLIMITED)
        return MANYGREP_OK;
    assignment->from = from;
    return find_sequence_start(shard, descriptor, to, &assignment->to);
}

static manygrep_status can_split(const struct shard *shard, int descriptor, bool *can) {
    uint8_t head[FORMAT_HEAD_SIZE];
    size_t size = 0;
    uint64_t nul = UNLIMITED;
    TRY(read_fully_at(descriptor, 0, head, sizeof head, &size));
    TRY(find_byte(descriptor, '\0', 0, shard->options.binary_head, &nul));
    *can = nul == UNLIMITED && (!shard->options.decode || format_detect(head, size) == FORMAT_PLAIN);
    return MANYGREP_OK;
}

/* Narrows an assignment to the lines that start in [from, to), unless the file cannot be split. */
static manygrep_status split(const struct shard *shard, int descriptor, uint64_t size, uint64_t from,
                             uint64_t to, struct assignment *assignment) {
    bool can = false;
    TRY(can_split(shard, descriptor, &can));
    if (!can)
        return MANYGREP_OK;
    *assignment = (struct assignment){.kind = ASSIGNED_RANGE};
    if (is_sequence_kind(shard->options.records))
        return split_sequences(shard, descriptor, from, to, assignment);
    TRY(find_line_start(shard, descriptor, from, to, &from));
    if (from == UNLIMITED)
        return MANYGREP_OK;
    assignment->from = from;
    return find_line_start(shard, descriptor, to, size, &assignment->to);
}

static struct assignment assign(struct shard *shard, struct found *found) {
    const struct shard_options *options = &shard->options;
    const struct surveyed *inputs = (const struct surveyed *)shard->inputs.bytes;
    shard->changed |= shard->next == shard->inputs.size / sizeof *inputs ||
                      inputs[shard->next].path_hash != hash_path(found->path);
    if (shard->changed)
        return (struct assignment){.kind = ASSIGNED_NOTHING};
    const uint64_t start = shard->position;
    const uint64_t end = shard->position += inputs[shard->next++].size;
    const bool is_last_part = options->index + 1 == options->count;
    const bool starts_here = start >= shard->from && (start < shard->to || is_last_part);
    struct assignment assignment = {.kind = starts_here ? ASSIGNED_WHOLE : ASSIGNED_NOTHING};
    const uint64_t from = LARGER(start, shard->from);
    const uint64_t to = SMALLER(end, shard->to);
    if (from >= to || to - from == end - start || options->whole_files)
        return assignment;

    int descriptor = found->descriptor;
    if (descriptor < 0)
        descriptor = open(found->path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (descriptor < 0 && errno == EWOULDBLOCK) /* under a lease, whose holder is waited for */
        descriptor = open(found->path, O_RDONLY | O_NOCTTY | O_CLOEXEC);
    /* Each part that touches the file reports a failure, since the others may not meet it. */
    const manygrep_status status =
        descriptor < 0 ? MANYGREP_ERROR_IO
                       : split(shard, descriptor, end - start, from - start, to - start, &assignment);
    if (status == MANYGREP_ERROR_DATA) {
        failure_keep(&shard->refusal, FAIL(status, "%.200s: %s", found->path, failure_message()));
        assignment.kind = ASSIGNED_NOTHING;
    } else if (status != MANYGREP_OK) {
        found->kind = FOUND_ERROR;
        found->error = errno;
        assignment.kind = ASSIGNED_WHOLE;
    }
    if (descriptor >= 0 && descriptor != found->descriptor)
        close(descriptor);
    return assignment;
}

bool shard_next(struct shard *shard, struct walk *walk, struct found *found, struct assignment *assignment) {
    while (shard->refusal.status == MANYGREP_OK && walk_next(walk, found)) {
        *assignment = assign(shard, found);
        if (assignment->kind != ASSIGNED_NOTHING)
            return true;
        if (found->descriptor >= 0)
            close(found->descriptor);
    }
    return false;
}

manygrep_status shard_check(const struct shard *shard) {
    TRY(failure_raise(&shard->refusal));
    if (shard->changed || shard->next < shard->inputs.size / sizeof(struct surveyed))
        return FAIL(MANYGREP_ERROR_IO,
                    "files came or went during the search, so the parts of --shard may not "
                    "add up; keep the output out of the directories that are searched");
    return MANYGREP_OK;
}

void shard_free(struct shard *shard) {
    buffer_free(&shard->inputs);
}
