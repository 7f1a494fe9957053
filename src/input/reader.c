/* A reader from its opening to its closing. Opening looks at the description of an input, then at the file,
 * then at its first bytes, and picks the reader that fits. */
#include "codec/headers.h"
#include "input/archive/unpacker.h"
#include "input/reader_kinds.h"
#include "input/source.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static enum archives archives_of(const struct input *input, const struct reader_options *options) {
    const enum archives opened = input->only_if_archive ? ARCHIVES_ONLY : ARCHIVES_OPENED;
    return options->member_bytes ? opened : ARCHIVES_AS_BYTES;
}

static struct source_options options_for_source(const struct reader *reader) {
    const struct reader_options *options = reader->options;
    return (struct source_options){.decode = options->decode,
                                   .crew = options->crew,
                                   .may_stall = options->use != USES_NO_TEXT,
                                   .stopping = options->stopping,
                                   .encoding = options->encoding,
                                   .archives = archives_of(reader->input, options)};
}

/* A `position` of -1 reads on from the descriptor's own. */
static manygrep_status open_sequence(struct reader *reader, int64_t position) {
    struct source_options options = options_for_source(reader);
    options.position = position;
    options.file_size = position >= 0 ? reader->size : 0;
    reader->kind = &source_reader;
    reader->state = reader->is_pipe ? READER_STARVED : READER_READY;
    reader->size = 0;
    return source_open(reader->descriptor, &options, &reader->sequence.source);
}

/* A zip behind a program, or the last part of a split one, would otherwise be missed without a word. */
static void look_for_end_of_zip(const struct reader *reader) {
    struct input *input = reader->input;
    if (!reader->options->member_bytes || input->format != FORMAT_PLAIN)
        return;
    uint8_t tail[KIB];
    size_t size = SMALLER(input->file_size, sizeof tail);
    if (read_fully_at(reader->descriptor, input->file_size - size, tail, size, &size) == MANYGREP_OK)
        input->ends_like_zip = ends_like_zip(tail, size);
}

static manygrep_status open_regular(struct reader *reader, uint8_t *head) {
    struct input *input = reader->input;
    input->file_start = reader->start;
    if (reader->size == 0)
        return open_sequence(reader, -1); /* as files in /proc, which cannot all be read twice */

    /* One byte more than a small file's size shows whether that size is true. */
    const bool small = reader->size <= HEAD_SIZE;
    ssize_t got = pread(reader->descriptor, head, small ? reader->size + 1 : FORMAT_HEAD_SIZE, reader->start);
    if (got < 0 || (size_t)got != (small ? reader->size : FORMAT_HEAD_SIZE))
        return open_sequence(reader, -1);
    if (reader->options->decode)
        input->format = input->outer_format = format_detect(head, (size_t)got);
    reader->is_gzip = input->format == FORMAT_GZIP;
    look_for_end_of_zip(reader);
    if (!passes_unchanged(archives_of(input, reader->options), reader->options->encoding, input->format))
        return open_sequence(reader, reader->start);
    reader->is_whole = small;
    return MANYGREP_OK;
}

static manygrep_status open_range(struct reader *reader) {
    struct input *input = reader->input;
    const uint64_t end = input->range_to == UINT64_MAX ? input->file_size : input->range_to;
    if (input->range_from > end || end > input->file_size)
        return fail_truncated();
    input->file_start = reader->start = (int64_t)input->range_from;
    reader->stored_size = reader->size = end - input->range_from;
    look_for_end_of_zip(reader);
    return MANYGREP_OK;
}

static manygrep_status open_descriptor(struct reader *reader, uint8_t *head) {
    struct input *input = reader->input;
    const struct reader_options *options = reader->options;
    struct stat file;
    if (fstat(reader->descriptor, &file) != 0)
        return FAIL_ERRNO(errno);
    if (S_ISDIR(file.st_mode))
        return FAIL_ERRNO(EISDIR);
    reader->is_pipe = !S_ISREG(file.st_mode);
    if (reader->is_pipe)
        return open_sequence(reader, -1);
    if (options->output_inode && file.st_ino == options->output_inode &&
        file.st_dev == options->output_device)
        return FAIL(MANYGREP_ERROR_IO, "input file is also the output");
    reader->stored_size = input->file_size = (uint64_t)file.st_size;
    if (input->is_range && !input->only_if_archive)
        return open_range(reader);
    reader->start = reader->holds_descriptor ? 0 : lseek(reader->descriptor, 0, SEEK_CUR);
    reader->size =
        reader->start >= 0 && reader->start < file.st_size ? (uint64_t)(file.st_size - reader->start) : 0;
    return open_regular(reader, head);
}

/* Only an exclusive input is sure to be in front, so only that may wait here: for a FIFO's writer, or for the
 * holder of a lease to let go. Any other FIFO waits for a writer when it is read. */
static manygrep_status open_path(struct reader *reader) {
    const struct input *input = reader->input;
    const int flags = O_RDONLY | O_CLOEXEC | O_NOCTTY | (input->exclusive ? 0 : O_NONBLOCK);
    if (input->exclusive && reader->options->idle)
        reader->options->idle(reader->options->context);
    do
        reader->descriptor = open(input->path, flags);
    while (reader->descriptor < 0 && errno == EINTR);
    reader->holds_descriptor = reader->descriptor >= 0;
    reader->lacks_descriptor = reader->descriptor < 0 && (errno == EMFILE || errno == ENFILE);
    reader->is_leased = reader->descriptor < 0 && errno == EWOULDBLOCK && !input->exclusive;
    return reader->holds_descriptor ? MANYGREP_OK : FAIL_ERRNO(errno);
}

static manygrep_status open_file(struct reader *reader, uint8_t *head) {
    reader->kind = &plain_file_reader;
    reader->state = READER_READY;
    reader->descriptor = reader->input->descriptor;
    reader->start = -1;
    if (reader->input->kind == INPUT_PATH)
        TRY(open_path(reader));
    return open_descriptor(reader, head);
}

static void open_memory(struct reader *reader) {
    const struct input *input = reader->input;
    reader->kind = &memory_reader;
    reader->state = input->behind + input->ahead < input->size ? READER_READY : READER_OVER;
    reader->size = input->size;
    reader->position = input->behind;
    reader->start = -1;
}

bool member_is_whole(const struct input *member, const struct reader_options *options) {
    size_t size = 0;
    const uint8_t *bytes = member_bytes(member->member, &size);
    return bytes && size > 0 && size <= HEAD_SIZE &&
           passes_unchanged(archives_of(member, options), options->encoding, FORMAT_PLAIN) &&
           format_detect(bytes, size) == FORMAT_PLAIN;
}

/* Owns the stream even if it fails. */
static manygrep_status open_stream(struct reader *reader, struct stream *stream) {
    const struct source_options options = options_for_source(reader);
    reader->kind = &source_reader;
    reader->state = READER_READY;
    reader->descriptor = -1;
    reader->start = -1;
    return source_open_stream(stream, &options, &reader->sequence.source);
}

static manygrep_status open_member(struct reader *reader, uint8_t *head) {
    struct input *input = reader->input;
    reader->stored_size = input->member->file_size;
    reader->is_whole = member_is_whole(input, reader->options);
    if (reader->is_whole) {
        size_t size = 0;
        const uint8_t *bytes = member_bytes(input->member, &size);
        memcpy(head, bytes, size);
        reader->size = size;
    }
    struct stream *stream = input->member;
    input->member = NULL;
    return open_stream(reader, stream);
}

manygrep_status reader_open(struct reader *reader, struct input *input, const struct reader_options *options,
                            uint8_t *head) {
    reader->input = input;
    reader->options = options;
    reader->device = ON_HOST;
    if (input->kind == INPUT_MEMORY || input->kind == INPUT_GENERATED) {
        open_memory(reader);
        return MANYGREP_OK;
    }
    const manygrep_status status =
        input->kind == INPUT_MEMBER ? open_member(reader, head)
        : input->kind == INPUT_CALLBACK
            ? open_stream(reader, stream_of_callback(input->read, input->read_context))
            : open_file(reader, head);
    if (status != MANYGREP_OK)
        reader_close(reader);
    return status;
}

void reader_take_whole(struct reader *reader, const uint8_t *head) {
    reader_note_head(reader, head, reader->size);
    if (!reader->holds_descriptor && reader->start >= 0)
        lseek(reader->descriptor, reader->start + (int64_t)reader->size, SEEK_SET);
    reader_close(reader);
}

struct claim reader_claim(struct reader *reader, size_t span) {
    return reader->kind->claim(reader, span);
}

manygrep_status reader_fill(struct reader *reader, const struct claim *claim, const struct space *space,
                            struct filling *filling) {
    filling_begin(filling);
    return reader->kind->fill(reader, claim, space, filling);
}

void reader_release(struct reader *reader, const struct filling *filling) {
    reader->state = filling->last ? READER_OVER : reader->sequence.starved ? READER_STARVED : READER_READY;
    reader->position = reader->sequence.offset;
    reader->stored_read = filling->encoded_size;
    reader->has_members = reader->input->is_unpacked;
    reader->is_gzip = reader->input->outer_format == FORMAT_GZIP;
    reader->device = reader->sequence.loan ? reader->sequence.loan->device : ON_HOST;
}

/* Reads by position leave a descriptor where it was, but its owner expects it to have moved. */
static void move_past_what_was_read(const struct reader *reader) {
    if (!reader->sequence.source)
        lseek(reader->descriptor, reader->start + (int64_t)reader->sequence.offset, SEEK_SET);
    else if (reader->input->file_start < 0)
        lseek(reader->descriptor, 0, SEEK_END);
}

void reader_close(struct reader *reader) {
    if (!reader->kind)
        return;
    if (!reader->holds_descriptor && reader->start >= 0 && reader->input->ended)
        move_past_what_was_read(reader);
    if (reader->unpacker)
        unpacker_close(reader->unpacker);
    reader->unpacker = NULL;
    loan_return(reader->sequence.loan);
    source_close(reader->sequence.source);
    buffer_free(&reader->sequence.held);
    if (reader->holds_descriptor)
        close(reader->descriptor);
    reader->sequence.source = NULL;
    reader->sequence.loan = NULL;
    reader->holds_descriptor = false;
    reader->kind = NULL;
}
