/* Records are looked at one by one only in a piece that has a fault, or up to an input's first sound one. */
#include "search/audit.h"

#include "record/characters.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct json_remark describer(const uint8_t *line, size_t size);

static manygrep_status keep_remark(struct buffer *kept, describer *describe, const struct piece *piece,
                                   const struct record *record) {
    const uint8_t *line = after_bom(piece->records->text + record[-1].bytes);
    const struct json_remark remark = describe(line, (size_t)(piece->records->text + record->bytes - line));
    return buffer_append(kept, remark.text, strlen(remark.text) + 1);
}

static manygrep_status count_faults(struct input_audit *own, const struct piece *piece, bool invert,
                                    uint64_t wanted) {
    for (uint32_t index = 0, passed = 0; index < piece->line_count && wanted > 0; index++) {
        const struct record *record = &piece->records->each[index];
        const bool is_matched = passed < piece->matched_count && piece->matched[passed].index == index;
        passed += is_matched;
        wanted -= is_matched != invert;
        if (record->is_faulty && own->fault_count++ == 0) {
            own->first_fault = piece->lines_before + index + 1;
            TRY(keep_remark(&own->fault, json_describe_fault, piece, record));
        }
    }
    return MANYGREP_OK;
}

manygrep_status audit_take(struct audit *audit, struct input_audit *own, const struct piece *piece,
                           const struct selection *selection, const struct selection_options *selecting) {
    const struct piece_records *records = piece->records;
    if (records->found_paths & audit_absent_paths(audit))
        audit->found_paths |= records->found_paths;
    for (uint32_t i = 0; i < piece->line_count && own->first_paths.size == 0 && audit_absent_paths(audit);
         i++)
        if (!records->each[i].is_gap && !records->each[i].is_faulty)
            TRY(keep_remark(&own->first_paths, json_describe_paths, piece, &records->each[i]));
    if (!records->has_faults || selection->done)
        return MANYGREP_OK;
    return count_faults(own, piece, selecting->invert,
                        (selecting->one_enough ? 1 : selecting->max_count) - selection->count);
}

struct audit_message audit_describe_faults(const struct input_audit *own) {
    struct audit_message message;
    char count[64] = "it was searched as a plain line";
    if (own->fault_count > 1)
        snprintf(count, sizeof count, "%" PRIu64 " such lines were searched as plain lines",
                 own->fault_count);
    snprintf(message.text, sizeof message.text, "line %" PRIu64 " %s; %s", own->first_fault,
             (const char *)own->fault.bytes, count);
    return message;
}

struct audit_message audit_describe_absence(const struct audit *audit, unsigned path) {
    struct audit_message message;
    snprintf(message.text, sizeof message.text, "no record has the field \"%.110s\" (the first has: %s)",
             audit->options->paths.each[path], (const char *)audit->first_paths.bytes);
    return message;
}

void audit_end_input(struct audit *audit, struct input_audit *own) {
    buffer_free(&own->fault);
    if (audit->first_paths.size == 0 && own->first_paths.size > 0) {
        audit->first_paths = own->first_paths;
        own->first_paths = (struct buffer){0};
    }
    buffer_free(&own->first_paths);
}

void audit_free(struct audit *audit) {
    buffer_free(&audit->first_paths);
}
