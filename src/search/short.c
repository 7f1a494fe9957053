/* Short text in memory, searched on the calling thread with no lock, clock or allocation. Between runs
 * no worker touches a slot or the sums of effort. */
#include "search/pipeline.h"

bool is_short_text(const struct searcher *searcher, const struct input *input) {
    return input->kind == INPUT_MEMORY && searcher->cpu && !searcher->options.eager_gpu &&
           input->size <= SMALLER(SHORT_TEXT, searcher->cpu_pool.most_span);
}

static manygrep_status answer_once(struct searcher *searcher, const struct search *search,
                                   struct slot *slot) {
    struct answer *answer = &slot->answer;
    TRY(searcher->cpu->submit(slot->lane, &slot->chunk, search->outputs));
    TRY(searcher->cpu->wait(slot->lane, answer));
    searcher->effort.cpu_bytes += answer->to - slot->chunk.from;
    if (search->outputs & OUTPUT_TALLIES) {
        tallies_add(searcher->list, answer->tallies, answer->result_count, search->tallies, NULL);
        searcher->effort.matches += count_tallied(answer);
    }
    return MANYGREP_OK;
}

static manygrep_status consume_all(struct searcher *searcher, const struct search *search,
                                   struct input *input, enum verdict *verdict) {
    struct slot *slot = &searcher->cpu_pool.slots[0];
    if (!slot->lane)
        TRY(slot_use_cpu(searcher, slot));
    range_read(searcher, search, input, -1, (struct range){input->behind, input->size - input->ahead}, slot);
    struct seam seam = {.resume = input->resume};
    for (unsigned round = 0;; round++) {
        struct piece piece;
        TRY(answer_once(searcher, search, slot));
        seam_join(&seam, search->outputs, &slot->chunk, &slot->answer, slot->answer.result_count, &piece);
        piece.in_front = true;
        piece.prepared = &slot->prepared;
        input->resume = seam.resume;
        searcher->effort.matches += piece.match_count;
        searcher->effort.matched_lines += piece.matched_count;
        searcher->effort.overflows += round == 1;
        *verdict = search->consumer.consume(search->consumer.context, input, &piece);
        slot->prepared.size = 0;
        if (*verdict != GO_ON || slot->answer.to == slot->chunk.to)
            return MANYGREP_OK;
        chunk_skip_to(&slot->chunk, slot->answer.to);
    }
}

manygrep_status search_short_text(struct searcher *searcher, const struct search *search,
                                  struct input *input) {
    const struct consumer *consumer = &search->consumer;
    enum verdict verdict = GO_ON;
    manygrep_status status = MANYGREP_OK;
    searcher->inputs++;
    input->file_start = -1;
    if (input->behind + input->ahead < input->size)
        status = consume_all(searcher, search, input, &verdict);
    input->ended = status == MANYGREP_OK && verdict == GO_ON;
    input->failure = NULL;
    if (consumer->finish && consumer->finish(consumer->context, input, status != MANYGREP_OK) == STOP_SEARCH)
        verdict = STOP_SEARCH;
    return status == MANYGREP_OK && verdict == STOP_SEARCH ? MANYGREP_STOPPED : status;
}
