/* The edits are sorted by where their results start. */
#include "record/map.h"

struct edit {
    struct stretch before, after;
};

void map_note(struct map *map, struct stretch before, struct stretch after) {
    const struct edit *edits = (const struct edit *)map->edits.bytes;
    size_t count = map->edits.size / sizeof *edits;
    while (count > 0 && edits[count - 1].before.from >= before.from)
        count--;
    map->edits.size = count * sizeof *edits;
    const struct edit edit = {before, after};
    map->lacks_memory |= buffer_append(&map->edits, &edit, sizeof edit) != MANYGREP_OK;
}

static struct stretch source_of_byte(const struct map *map, uint32_t position) {
    const struct edit *edits = (const struct edit *)map->edits.bytes;
    size_t passed = 0;
    for (size_t limit = map->edits.size / sizeof *edits; passed < limit;) {
        const size_t middle = (passed + limit) / 2;
        if (edits[middle].after.from <= position)
            passed = middle + 1;
        else
            limit = middle;
    }
    if (passed > 0) {
        const struct edit *last = &edits[passed - 1];
        if (position < last->after.to)
            return last->before;
        position = last->before.to + (position - last->after.to);
    }
    return (struct stretch){position, position + 1};
}

struct stretch map_back(const struct map *map, struct stretch after) {
    return (struct stretch){source_of_byte(map, after.from).from, source_of_byte(map, after.to - 1).to};
}
