/* A line ends with an LF, which fits nowhere in JSON but at the end, so no loop here needs a limit. Strings
 * are most of the bytes. They are copied 32 at a time while their end is sought, and the copy of one that is
 * not chosen is simply written over. */
#include "record/json.h"

#include "record/characters.h"
#include "record/vector.h"

#define NOT_A_CHARACTER UINT32_MAX

/* Escapes. */

static const uint8_t escaped_bytes[256] = {['"'] = '"',  ['\\'] = '\\', ['/'] = '/',  ['b'] = '\b',
                                           ['f'] = '\f', ['n'] = '\n',  ['r'] = '\r', ['t'] = '\t'};

/* The value of four hexadecimal digits, or NOT_A_CHARACTER. */
static inline uint32_t read_hexadecimal(const uint8_t *digits) {
    const uint32_t ones = 0x01010101, tops = 0x80 * ones;
    uint32_t word;
    memcpy(&word, digits, sizeof word);
    const uint32_t small = word | 0x20 * ones;
    const uint32_t is_digit = (word + (0x80 - '0') * ones) & ~(word + (0x7f - '9') * ones);
    const uint32_t is_letter = (small + (0x80 - 'a') * ones) & ~(small + (0x7f - 'f') * ones) & tops;
    if (((is_digit | is_letter) & ~word & tops) != tops)
        return NOT_A_CHARACTER;
    const uint32_t values = (word & 0x0f * ones) + (is_letter >> 7) * 9;
    const uint32_t pairs = (values << 4 | values >> 8) & 0x00ff00ff;
    return (pairs << 8 | pairs >> 16) & 0xffff;
}

/* Moves past the escape at `*at`, unless the result is NOT_A_CHARACTER. */
PORTABLE uint32_t read_escape(const uint8_t **at) {
    const uint8_t *escape = *at;
    if (escape[1] != 'u') {
        const uint8_t byte = escaped_bytes[escape[1]];
        *at += byte ? 2 : 0;
        return byte ? byte : NOT_A_CHARACTER;
    }
    const uint32_t code = read_hexadecimal(escape + 2);
    *at += code != NOT_A_CHARACTER ? 6 : 0;
    if (code >> 11 != 0xd800 >> 11)
        return code;
    const uint32_t low = escape[6] == '\\' && escape[7] == 'u' ? read_hexadecimal(escape + 8) : 0;
    if (code >= 0xdc00 || low >> 10 != 0xdc00 >> 10)
        return 0xfffd;
    *at += 6;
    return 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff));
}

uint8_t *json_decode(const uint8_t *bytes, size_t size, uint8_t *out, struct map *map) {
    const uint8_t *at = bytes, *end = bytes + size, *first_out = out;
    for (const uint8_t *escape; (escape = memchr(at, '\\', (size_t)(end - at)));) {
        uint8_t *character = mempcpy(out, at, (size_t)(escape - at));
        at = escape;
        out = store_character(character, read_escape(&at));
        if (map)
            map_note(map, (struct stretch){(uint32_t)(escape - bytes), (uint32_t)(at - bytes)},
                     (struct stretch){(uint32_t)(character - first_out), (uint32_t)(out - first_out)});
    }
    return mempcpy(out, at, (size_t)(end - at));
}

/* Values. Each function moves the cursor past one, or as far as that is sound. */

struct cursor {
    const uint8_t *at;
    uint8_t *out;
};

static inline uint32_t stops_in_string(sixteen_bytes bytes) {
    return truth_bits((sixteen_truths)((bytes == '"') | (bytes == '\\') | (bytes < ' ')));
}

PORTABLE bool copy_string(struct cursor *cursor) {
    for (cursor->at++;;) {
        const sixteen_bytes low = load_sixteen(cursor->at), high = load_sixteen(cursor->at + 16);
        const uint32_t stops = stops_in_string(low) | stops_in_string(high) << 16;
        memcpy(cursor->out, &low, sizeof low);
        memcpy(cursor->out + 16, &high, sizeof high);
        if (!stops) {
            cursor->at += 32;
            cursor->out += 32;
            continue;
        }
        cursor->at += lowest_bit(stops);
        cursor->out += lowest_bit(stops);
        while (*cursor->at == '\\') {
            const uint32_t code = read_escape(&cursor->at);
            if (code == NOT_A_CHARACTER)
                return false;
            cursor->out = code ? store_character(cursor->out, code) : store_inner_nul(cursor->out);
        }
        if (*cursor->at < ' ')
            return false;
        if (*cursor->at == '"') {
            cursor->at++;
            return true;
        }
    }
}

static inline bool skip_digits(const uint8_t **at) {
    const uint8_t *first = *at;
    while (**at >= '0' && **at <= '9')
        ++*at;
    return *at > first;
}

PORTABLE bool skip_word(const uint8_t **at, const char *word) {
    const bool is_there = memcmp(*at, word, strlen(word)) == 0;
    *at += is_there ? strlen(word) : 0;
    return is_there;
}

PORTABLE bool skip_bare_value(const uint8_t **at) {
    if (**at > 'I')
        return skip_word(at, "true") || skip_word(at, "false") || skip_word(at, "null") ||
               skip_word(at, "NaN");
    *at += **at == '-';
    if (**at == 'I')
        return skip_word(at, "Infinity");
    if (!skip_word(at, "0") && !skip_digits(at))
        return false;
    if (skip_word(at, ".") && !skip_digits(at))
        return false;
    if (**at != 'e' && **at != 'E')
        return true;
    *at += (*at)[1] == '+' || (*at)[1] == '-' ? 2 : 1;
    return skip_digits(at);
}

static inline const uint8_t *skip_space(const uint8_t *at) {
    while (*at <= ' ' && (*at == ' ' || *at == '\t' || *at == '\r'))
        at++;
    return at;
}

bool json_is_blank(const uint8_t *line) {
    return *skip_space(line) == '\n';
}

/* Paths. */

/* What the keys so far mean for the values below them. */
struct scope {
    uint64_t open_paths; /* that start with those keys and go on */
    uint32_t length;     /* of that start, with its last dot */
    bool is_chosen;
};

struct json_level {
    struct scope scope;
    const uint8_t *key; /* in an object: of the present member, as it is spelt */
    uint32_t key_size;
    uint8_t closer;
};

static struct scope outermost_scope(const struct paths *paths, uint64_t *found) {
    struct scope scope = {.is_chosen = paths->count == 0};
    for (size_t i = 0; i < paths->count; i++) {
        const bool is_everything = paths->each[i][0] == '.' && paths->each[i][1] == '\0';
        scope.is_chosen |= is_everything;
        *(is_everything ? found : &scope.open_paths) |= (uint64_t)1 << i;
    }
    return scope;
}

/* The key is decoded, and so holds no NUL. */
static inline struct scope scope_below(struct scope outer, const struct paths *paths, const uint8_t *key,
                                       size_t size, uint64_t *found) {
    struct scope inner = {0, outer.length + (uint32_t)size + 1, outer.is_chosen};
    for (uint64_t left = outer.open_paths; left; left &= left - 1) {
        const uint8_t *rest = (const uint8_t *)paths->each[lowest_bit(left)] + outer.length;
        size_t same = 0;
        while (same < size && rest[same] == key[same])
            same++;
        if (rest[same] == '\0' && (same == size || key[same] == '.')) {
            inner.is_chosen = true;
            *found |= left & -left;
        } else if (same == size && rest[same] == '.') {
            inner.open_paths |= left & -left;
        }
    }
    return inner;
}

manygrep_status json_path(const struct json_value *value, struct buffer *path) {
    bool has_key = false;
    for (const struct json_level *level = value->levels; level < value->levels + value->depth; level++) {
        if (level->closer != '}')
            continue;
        TRY(buffer_reserve(path, level->key_size + VECTOR_SLACK));
        if (has_key)
            path->bytes[path->size++] = '.';
        has_key = true;
        path->size =
            (size_t)(json_decode(level->key, level->key_size, path->bytes + path->size, NULL) - path->bytes);
    }
    return MANYGREP_OK;
}

/* The walk. */

struct walker {
    struct json_walk *walk;
    struct cursor cursor;
    struct scope scope; /* of the next value */
    uint64_t found;
    uint32_t value_count;
    struct json_level *levels;
    size_t depth;
};

/* Moves to the next value of the innermost array or object. */
PORTABLE bool enter_member(struct walker *walker) {
    struct json_level *level = &walker->levels[walker->depth - 1];
    struct cursor *cursor = &walker->cursor;
    walker->scope = level->scope;
    if (level->closer == ']')
        return true;
    uint8_t *key = cursor->out;
    level->key = cursor->at + 1;
    if (*cursor->at != '"' || !copy_string(cursor))
        return false;
    level->key_size = (uint32_t)(cursor->at - 1 - level->key);
    walker->scope =
        scope_below(level->scope, walker->walk->paths, key, (size_t)(cursor->out - key), &walker->found);
    cursor->out = key;
    cursor->at = skip_space(cursor->at);
    if (*cursor->at != ':')
        return false;
    cursor->at = skip_space(cursor->at + 1);
    return true;
}

PORTABLE bool take_scalar(struct walker *walker) {
    struct cursor *cursor = &walker->cursor;
    const struct cursor start = *cursor;
    const bool is_string = *start.at == '"';
    if (!(is_string ? copy_string(cursor) : skip_bare_value(&cursor->at)))
        return false;
    if (!walker->scope.is_chosen) {
        cursor->out = start.out;
        return true;
    }
    const size_t size = (size_t)(cursor->at - start.at) - (is_string ? 2 : 0);
    if (!is_string)
        cursor->out = mempcpy(cursor->out, start.at, size);
    *cursor->out++ = '\0';
    walker->value_count++;
    if (walker->walk->visit)
        walker->walk->visit(walker->walk->context, &(struct json_value){start.at + is_string, size, is_string,
                                                                        walker->levels, walker->depth});
    return true;
}

PORTABLE bool walk_values(struct walker *walker) {
    struct cursor *cursor = &walker->cursor;
    for (;;) {
        const bool opens = *cursor->at == '{' || *cursor->at == '[';
        if (opens && walker->depth == DEEPEST_JSON) {
            walker->walk->is_too_deep = true;
            return false;
        }
        if (opens)
            walker->levels[walker->depth++] =
                (struct json_level){.scope = walker->scope, .closer = *cursor->at++ == '{' ? '}' : ']'};
        else if (!take_scalar(walker))
            return false;

        bool needs_comma = !opens;
        for (cursor->at = skip_space(cursor->at);
             walker->depth > 0 && *cursor->at == walker->levels[walker->depth - 1].closer; walker->depth--) {
            cursor->at = skip_space(cursor->at + 1);
            needs_comma = true;
        }
        if (walker->depth == 0)
            return *cursor->at == '\n';
        if (needs_comma && *cursor->at != ',')
            return false;
        cursor->at = skip_space(cursor->at + needs_comma);
        if (!enter_member(walker))
            return false;
    }
}

bool json_walk(struct json_walk *walk, const uint8_t *line) {
    struct json_level levels[DEEPEST_JSON];
    struct walker walker = {.walk = walk, .cursor = {skip_space(line), walk->out}, .levels = levels};
    walker.scope = outermost_scope(walk->paths, &walker.found);
    walk->is_too_deep = false;
    const bool is_sound = walk_values(&walker);
    walk->stop = walker.cursor.at;
    if (is_sound) {
        walk->out = walker.cursor.out;
        walk->value_count += walker.value_count;
        walk->found |= walker.found;
    }
    return is_sound;
}
