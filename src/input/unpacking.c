/* The reader of an archive gives one empty chunk, and after that the members, through an unpacker. */
#include "input/archive/unpacker.h"
#include "input/reader.h"
#include "input/source.h"

enum {
    MOST_DEPTH = 8 /* an archive can be made to hold itself */
};

static manygrep_status begin_unpacking(struct reader *reader) {
    struct source *source = reader->sequence.source;
    if (reader->input->depth == MOST_DEPTH)
        return FAIL(MANYGREP_ERROR_LIMIT, "is nested too deep: archives are opened to %d levels", MOST_DEPTH);
    return unpacker_open(source_archive(source), source_format(source), reader->options->stopping,
                         reader->options->member_bytes, &reader->unpacker);
}

struct member_names reader_next_member(struct reader *reader, struct failure *failure) {
    const struct member_names none = {0};
    if (!reader->unpacker)
        failure_keep(failure, begin_unpacking(reader));
    if (reader->unpacker) {
        const struct member_names names =
            unpacker_is_busy(reader->unpacker) ? none : unpacker_next(reader->unpacker);
        if (names.own || !unpacker_has_ended(reader->unpacker))
            return names;
        failure_keep(failure, unpacker_status(reader->unpacker));
    }
    reader->has_members = false;
    reader->input->ended = failure->status == MANYGREP_OK;
    reader->input->lacks_closing_block = source_lacks_closing_block(reader->sequence.source);
    return none;
}

manygrep_status reader_take_member(struct reader *reader, struct input *member) {
    member->kind = INPUT_MEMBER;
    member->depth = reader->input->depth + 1;
    member->member = unpacker_take(reader->unpacker);
    return member->member ? MANYGREP_OK : FAIL_MEMORY();
}

bool reader_awaits_member(const struct reader *reader) {
    return reader->unpacker && unpacker_is_busy(reader->unpacker);
}

void member_drop(struct input *member) {
    if (member->member)
        member->member->close(member->member);
    member->member = NULL;
}
