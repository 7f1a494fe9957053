/* Reads small gzip files into one batch, and finds each in its text. A file's text is trusted if the batch is
 * sound, and members end exactly where the file starts and ends. */
#include "input/bundle.h"

#include "codec/headers.h"
#include "input/decode/crew.h"
#include "input/stream.h"

enum {
    USUAL_EXPANSION = 4
};

/* The trailer knows only the last member, which in BGZF is empty. */
static size_t expected_size(const uint8_t *bytes, size_t size) {
    const size_t stated = read_member_trailer(bytes, size).size;
    return (stated < size ? USUAL_EXPANSION * size : stated) + 1;
}

/* Only a source warns of that. */
static bool lacks_closing_block(const uint8_t *bytes, size_t size) {
    return starts_like_bgzf(bytes, size) && read_member_trailer(bytes, size).size > 0;
}

static bool take_batch(struct bundle *bundle, struct crew *crew) {
    pthread_mutex_lock(&crew->lock);
    bundle->batch = store_take(&crew->gpu, false);
    pthread_mutex_unlock(&crew->lock);
    if (bundle->batch)
        bundle->batch->size = bundle->expected = bundle->count = 0;
    return bundle->batch;
}

static void give_batch_back(struct bundle *bundle, struct crew *crew) {
    pthread_mutex_lock(&crew->lock);
    store_give_back(&crew->gpu, bundle->batch);
    pthread_mutex_unlock(&crew->lock);
    bundle->batch = NULL;
    bundle->expected = 0;
}

/* One byte more shows whether the file has grown. */
static bool read_file(const struct reader *reader, const uint8_t *head, uint8_t *bytes) {
    size_t got = reader->stored_size;
    if (got <= HEAD_SIZE)
        memcpy(bytes, head, got);
    else if (read_fully_at(reader->descriptor, 0, bytes, reader->stored_size + 1, &got) != MANYGREP_OK)
        return false;
    return got == reader->stored_size;
}

const struct bundled *bundle_add(struct bundle *bundle, struct reader *reader, const uint8_t *head,
                                 size_t room) {
    struct crew *crew = reader->options->crew;
    const uint64_t size = reader->stored_size;
    if (reader->input->format != FORMAT_GZIP || !reader->holds_descriptor || !crew->has_gpu ||
        reader->options->encoding || reader->input->only_if_archive ||
        size < MEMBER_HEADER_SIZE + MEMBER_TRAILER_SIZE || bundle->expected + size > room ||
        (!bundle->batch && !take_batch(bundle, crew)))
        return NULL;
    struct batch *batch = bundle->batch;
    uint8_t *bytes = batch->encoded + batch->size;
    if (bundle->count == MOST_BUNDLED || batch->size + size > batch->inflater->sizes.owned ||
        !read_file(reader, head, bytes) || lacks_closing_block(bytes, size) ||
        bundle->expected + expected_size(bytes, size) > room) {
        if (bundle->count == 0)
            give_batch_back(bundle, crew);
        return NULL;
    }
    bundle->expected += expected_size(bytes, size);
    batch->size += size;
    bundle->files[bundle->count] = (struct bundled){reader->input, (uint32_t)batch->size, 0, 0, false};
    reader_close(reader);
    return &bundle->files[bundle->count++];
}

/* Returns how much of the text has been put at `bytes`. */
static size_t fetch_text(struct batch *batch, struct crew *crew, uint8_t *bytes, size_t room) {
    static const uint8_t no_window[WINDOW_SIZE];
    const struct inflater *inflater = batch->inflater;
    batch->owned = batch->size;
    batch->stands_alone = true;
    batch->from = (struct boundary){BOUNDARY_MEMBER, 0};
    if (!crew_check(crew, batch, inflater->decode(batch)) ||
        !crew_check(crew, batch, inflater->resolve(batch, no_window, 0)) || !batch->sound)
        return 0;
    const size_t size = SMALLER(batch->text_size, room);
    return crew_check(crew, batch, inflater->copy(batch, 0, size, bytes)) ? size : 0;
}

/* Text that is encoded again, or in a format that is refused, needs a source. */
static void find_files(struct bundle *bundle, const uint8_t *bytes, size_t size) {
    const struct member_end *end = bundle->batch->member_ends, *limit = end + bundle->batch->member_end_count;
    struct member_end before = {0, 0};
    uint32_t encoded_start = 0;
    for (struct bundled *file = bundle->files; file < bundle->files + bundle->count; file++) {
        const struct member_end start = before;
        while (end < limit && end->encoded <= file->encoded_end)
            before = *end++;
        if (start.encoded == encoded_start && before.encoded == file->encoded_end && before.text <= size &&
            format_detect(bytes + start.text, before.text - start.text) == FORMAT_PLAIN) {
            file->start = start.text;
            file->size = before.text - start.text;
        }
        encoded_start = file->encoded_end;
    }
}

/* Gaps are closed going forwards, and then room for terminators is made going backwards. Usually nothing
 * moves. */
static void arrange(struct bundle *bundle, enum line_ends line_ends, uint8_t *bytes) {
    uint32_t at = 0, added = 0;
    for (struct bundled *file = bundle->files; file < bundle->files + bundle->count; file++) {
        if (file->start > at)
            memmove(bytes + at, bytes + file->start, file->size);
        file->start = at;
        file->lacks_terminator = lacks_terminator(bytes + at, file->size, line_ends);
        at += file->size;
        added += file->lacks_terminator;
    }
    for (unsigned i = bundle->count; added > 0;) {
        struct bundled *file = &bundle->files[--i];
        added -= file->lacks_terminator;
        memmove(bytes + file->start + added, bytes + file->start, file->size);
        file->start += added;
    }
}

void bundle_inflate(struct bundle *bundle, const struct reader_options *options, uint8_t *bytes,
                    size_t room) {
    const size_t size = fetch_text(bundle->batch, options->crew, bytes, room - SMALLER(bundle->count, room));
    if (size > 0)
        find_files(bundle, bytes, size);
    give_batch_back(bundle, options->crew);
    arrange(bundle, options->line_ends, bytes);
    for (const struct bundled *file = bundle->files; file < bundle->files + bundle->count; file++)
        options->crew->gpu.inflated += file->size;
}

void bundle_note_heads(const struct bundle *bundle, const uint8_t *bytes) {
    for (const struct bundled *file = bundle->files; file < bundle->files + bundle->count; file++) {
        file->input->file_start = -1;
        file->input->nul_in_head = has_nul_in_head(bytes + file->start, file->size);
    }
}
