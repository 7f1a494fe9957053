/* A pack is a chunk with a part for each file, in the order of their texts. */
#include "search/schedule/pack.h"

manygrep_status pack_begin(struct slot *slot, struct run *run) {
    struct step *step = &slot->step;
    struct space space = {0};
    const manygrep_status status = matcher_space(&step->matcher, &space);
    step_begin(step, &run->steps, NULL, true);
    step->filling.chunk = (struct chunk){.bytes = space.bytes, .line_ends = run->reading.line_ends};
    filling_begin(&step->filling);
    slot->next_part = &step->parts;
    return status;
}

uint8_t *pack_end(const struct slot *slot) {
    return slot->step.matcher.text + slot->step.filling.chunk.size;
}

static size_t most_span(const struct slot *slot) {
    return slot->width * slot->pool->most_span;
}

static size_t room_left(const struct slot *slot) {
    return slot->width * slot->pool->text_size - slot->step.filling.chunk.size;
}

/* A file that a bundle has no room for is left to the CPU, which is slow. So a bundle ends unless it has room
 * for one and a half times its average file. */
bool pack_has_room(const struct slot *slot) {
    const struct bundle *bundle = &slot->bundle;
    const size_t coming = bundle->batch ? bundle->expected + 3 * bundle->expected / (2 * bundle->count) : 0;
    return slot->step.filling.chunk.size + coming < most_span(slot) && room_left(slot) - coming > HEAD_SIZE;
}

/* The file's text is at the end of the pack. */
static void add_part(struct slot *slot, struct track *track, size_t size) {
    struct chunk *chunk = &slot->step.filling.chunk;
    struct part *part = &track->packed;
    const uint32_t ended_size = (uint32_t)end_last_line(pack_end(slot), size, chunk->line_ends);
    part->course = &track->course;
    part->start = chunk->size;
    part->end = chunk->to = chunk->size += ended_size;
    part->terminator_added = ended_size > size;
    *slot->next_part = part;
    slot->next_part = &part->next;
}

bool pack_add(struct slot *slot, struct run *run, struct track *track) {
    const struct search *search = run->steps.search;
    struct reader *reader = &track->reader;
    if (search->line_ends == LINES_NONE || search->on_caller ||
        (search->records && records_have_view(search->records)) || track->goes_alone)
        return false;
    if (!reader->is_whole) {
        const size_t room = SMALLER(room_left(slot), most_span(slot));
        track->bundled = bundle_add(&slot->bundle, reader, pack_end(slot), room);
        return track->bundled;
    }
    if (reader->size > slot->pool->most_span)
        return false;
    reader_take_whole(reader, pack_end(slot));
    add_part(slot, track, reader->size);
    return true;
}

void pack_inflate(struct slot *slot, struct run *run, struct track *track, unsigned count) {
    bundle_inflate(&slot->bundle, &run->reading, pack_end(slot), room_left(slot));
    for (; count > 0; count--, track = track->next_listed) {
        if (track->bundled && track->bundled->size > 0)
            add_part(slot, track, track->bundled->size);
        else if (track->bundled)
            track->goes_alone = true;
    }
}
