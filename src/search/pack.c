/* Splitting the answer about a pack into one for each file. */
#include "search/pack.h"

#include "search/lines.h"

void pack_add(struct pack *pack, struct track *track, size_t size, enum line_ends ends) {
    pack->size += (uint32_t)end_last_line(pack->slot->text + pack->size, size, ends);
    pack->tracks[pack->count] = track;
    pack->ends[pack->count++] = pack->size;
}

/* The records of an answer that no file has taken yet. */
struct remainder {
    struct answer answer;
    uint32_t bytes_taken, lines_taken;
};

static void take_lines(struct remainder *rest, const struct chunk *part, bool is_last,
                       struct answer *answer) {
    const uint8_t *bytes = part->bytes + part->from;
    const uint32_t size = part->to - part->from;
    const uint8_t *nul = rest->answer.first_nul == NOWHERE ? NULL : memchr(bytes, '\0', size);
    struct line *lines = rest->answer.matched;
    uint32_t count = 0;
    for (; count < rest->answer.matched_count && lines[count].end - rest->bytes_taken < size; count++) {
        lines[count].end -= rest->bytes_taken;
        lines[count].index -= rest->lines_taken;
    }
    answer->line_count = is_last ? rest->answer.line_count - rest->lines_taken
                                 : (uint32_t)count_terminators(bytes, size, part->line_ends);
    answer->matched = lines;
    answer->matched_count = count;
    answer->first_nul = nul ? (uint32_t)(nul - bytes) : NOWHERE;
    answer->first_line_matched = count > 0 && lines[0].index == 0;
    answer->open_line_matched = is_last && rest->answer.open_line_matched;
    rest->answer.matched += count;
    rest->answer.matched_count -= count;
    rest->bytes_taken += size;
    rest->lines_taken += answer->line_count;
}

static void take_matches(struct remainder *rest, uint32_t file_start, uint32_t end, struct answer *answer) {
    manygrep_match *matches = rest->answer.matches;
    uint32_t count = 0;
    for (; count < rest->answer.result_count && matches[count].offset < end; count++)
        matches[count].offset -= file_start;
    answer->matches = matches;
    answer->result_count = count;
    if (count > 0)
        rest->answer.matches += count;
    rest->answer.result_count -= count;
}

/* Delivers the slot's answer, which may start and end inside files. */
static void split(struct worker *worker, const struct pack *pack, const struct track *front) {
    const unsigned outputs = worker->searcher->run->search->outputs;
    struct slot *slot = pack->slot;
    const uint32_t from = (uint32_t)slot->chunk.offset + slot->chunk.from;
    const uint32_t to = (uint32_t)slot->chunk.offset + slot->answer.to;
    struct remainder rest = {.answer = slot->answer};
    for (uint32_t i = 0, start = 0; start < to; start = pack->ends[i++]) {
        if (pack->ends[i] <= from)
            continue;
        struct track *track = pack->tracks[i];
        const struct chunk part = {.bytes = slot->text + start,
                                   .from = LARGER(from, start) - start,
                                   .to = SMALLER(to, pack->ends[i]) - start,
                                   .line_ends = slot->chunk.line_ends};
        struct answer answer = {.to = part.to};
        if (outputs & OUTPUT_ANY_LINES)
            take_lines(&rest, &part, pack->ends[i] >= to, &answer);
        if (outputs & OUTPUT_ANY_MATCHES)
            take_matches(&rest, start, start + part.to, &answer);
        if (track->dropping)
            continue;
        seam_join(&track->seam, outputs, &part, &answer, answer.result_count, &slot->piece);
        slot->piece.terminator_added = part.to > track->size;
        track->input->resume = track->seam.resume;
        track->dropping = !track_deliver(worker, track, &slot->piece, &slot->prepared, track == front);
        track->input->ended = !track->dropping && pack->ends[i] <= to;
    }
}

bool pack_search(struct worker *worker, struct pack *pack, const struct track *front) {
    struct run *run = worker->searcher->run;
    struct slot *slot = pack->slot;
    /* A count alone could not be shared out among the files. */
    const unsigned outputs = run->search->outputs | (run->search->outputs & OUTPUT_COUNT ? OUTPUT_LINES : 0);
    slot->chunk = (struct chunk){
        .bytes = slot->text, .size = pack->size, .to = pack->size, .line_ends = run->search->line_ends};
    for (bool first = true; !run->stopping; first = false) {
        if (!slot_submit(worker, slot, outputs) || !slot_wait(worker, slot, outputs))
            return false;
        double began = seconds_now();
        split(worker, pack, front);
        worker->effort.consume_seconds += seconds_now() - began;
        if (slot->answer.to == slot->chunk.to)
            return true;
        worker->effort.overflows += first;
        chunk_skip_to(&slot->chunk, slot->answer.to);
    }
    return false;
}
