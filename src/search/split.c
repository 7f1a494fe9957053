/* The results are in order, so each file takes a run of them from the front. Only the number of lines and the
 * first NUL of a file cannot be told from the answer, and are found in its text. */
#include "search/split.h"

static void take_lines(struct remainder *rest, const struct chunk *file, bool is_last,
                       struct answer *answer) {
    const uint8_t *bytes = file->bytes + file->from;
    const uint32_t size = file->to - file->from;
    const uint8_t *nul = rest->answer.first_nul == NOWHERE ? NULL : memchr(bytes, '\0', size);
    struct line *lines = rest->answer.matched;
    uint32_t count = 0;
    for (; count < rest->answer.matched_count && lines[count].end - rest->bytes_taken < size; count++) {
        lines[count].end -= rest->bytes_taken;
        lines[count].index -= rest->lines_taken;
    }
    answer->line_count = is_last ? rest->answer.line_count - rest->lines_taken
                                 : (uint32_t)count_terminators(bytes, size, file->line_ends);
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

struct answer split_off(struct remainder *rest, unsigned outputs, const struct chunk *file, uint32_t start,
                        bool is_last) {
    struct answer answer = {.to = file->to};
    if (outputs & OUTPUT_ANY_LINES)
        take_lines(rest, file, is_last, &answer);
    if (outputs & OUTPUT_ANY_MATCHES)
        take_matches(rest, start, start + file->to, &answer);
    return answer;
}
