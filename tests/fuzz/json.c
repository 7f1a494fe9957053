/* The walk through a line of JSON against a plain parser, which follows the grammar rule by rule. They must
 * agree on the verdict, on the chosen values with their paths, and on where each decoded byte is spelt. An
 * input is a bit for each path, and the line. */
#include "fuzz.h"

#include "base/utf8.h"
#include "record/json.h"

#include <ctype.h>

static const char *const some_paths[] = {"a", "a.b", "b", ".b", "a.", "."};

struct parser {
    const uint8_t *at;
    const struct paths *paths;
    unsigned depth;
    uint64_t found;
    struct buffer path;   /* with a dot after each key */
    struct buffer text;   /* the last string */
    struct buffer places; /* for each byte of that, a struct stretch of its spelling */
    struct buffer values, told_paths, told_places; /* of the chosen values */
};

static bool take(struct parser *parser, const char *word) {
    const bool is_there = strncmp((const char *)parser->at, word, strlen(word)) == 0;
    parser->at += is_there ? strlen(word) : 0;
    return is_there;
}

static size_t take_all(struct parser *parser, const char *set) {
    const size_t count = strspn((const char *)parser->at, set);
    parser->at += count;
    return count;
}

/* The value of \uXXXX, or -1. */
static long unit_at(const uint8_t *at) {
    char digits[5] = {0};
    for (int i = 0; i < 4; i++)
        if (at[0] != '\\' || at[1] != 'u' || !isxdigit(digits[i] = (char)at[2 + i]))
            return -1;
    return strtol(digits, NULL, 16);
}

static bool parse_character(struct parser *parser) {
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    long code = unit_at(parser->at);
    if (code < 0) {
        const bool is_escape = take(parser, "\\");
        const char *letter = memchr(letters, *parser->at, sizeof letters - 1);
        if (is_escape ? !letter : *parser->at < ' ')
            return false;
        append(&parser->text, is_escape ? (const uint8_t *)&meanings[letter - letters] : parser->at, 1);
        parser->at++;
        return true;
    }
    const long low = unit_at(parser->at += 6);
    if (code >= 0xd800 && code < 0xdc00 && low >= 0xdc00 && low < 0xe000) {
        code = 0x10000 + (code - 0xd800) * 0x400 + (low - 0xdc00);
        parser->at += 6;
    } else if (code >= 0xd800 && code < 0xe000) {
        code = 0xfffd;
    }
    const uint32_t bytes = utf8_encode((uint32_t)code);
    append(&parser->text, &bytes, utf8_length((uint32_t)code));
    return true;
}

static bool parse_string(struct parser *parser) {
    parser->text.size = parser->places.size = 0;
    if (!take(parser, "\""))
        return false;
    for (const uint8_t *start = parser->at; !take(parser, "\"");) {
        const uint32_t from = (uint32_t)(parser->at - start);
        if (!parse_character(parser))
            return false;
        const struct stretch place = {from, (uint32_t)(parser->at - start)};
        while (parser->places.size < parser->text.size * sizeof place)
            append(&parser->places, &place, sizeof place);
    }
    return true;
}

static bool parse_number(struct parser *parser) {
    static const char digits[] = "0123456789";
    take(parser, "-");
    if (take(parser, "Infinity"))
        return true;
    if ((!take(parser, "0") && !take_all(parser, digits)) || (take(parser, ".") && !take_all(parser, digits)))
        return false;
    if (!take(parser, "e") && !take(parser, "E"))
        return true;
    if (!take(parser, "+"))
        take(parser, "-");
    return take_all(parser, digits);
}

static bool parse_bare_value(struct parser *parser) {
    const uint8_t *start = parser->at;
    const bool is_sound = take(parser, "true") || take(parser, "false") || take(parser, "null") ||
                          take(parser, "NaN") || parse_number(parser);
    parser->text.size = parser->places.size = 0;
    append(&parser->text, start, (size_t)(parser->at - start));
    return is_sound;
}

static uint64_t fitting_paths(const struct parser *parser) {
    uint64_t fitting = 0;
    for (size_t i = 0; i < parser->paths->count; i++) {
        const char *path = parser->paths->each[i];
        const size_t size = strlen(path);
        if (strcmp(path, ".") == 0 ||
            (size < parser->path.size && memcmp(parser->path.bytes, path, size) == 0 &&
             parser->path.bytes[size] == '.'))
            fitting |= (uint64_t)1 << i;
    }
    return fitting;
}

static void keep_value(struct parser *parser) {
    append_with_inner_nuls(&parser->values, parser->text.bytes, parser->text.size);
    append(&parser->values, "", 1);
    append(&parser->told_paths, parser->path.bytes, parser->path.size - (parser->path.size > 0));
    append(&parser->told_paths, "\n", 1);
    append(&parser->told_places, parser->places.bytes, parser->places.size);
}

static bool parse_key(struct parser *parser) {
    take_all(parser, " \t\r");
    if (!parse_string(parser))
        return false;
    append(&parser->path, parser->text.bytes, parser->text.size);
    append(&parser->path, ".", 1);
    take_all(parser, " \t\r");
    return take(parser, ":");
}

/* NOLINTNEXTLINE(misc-no-recursion): the grammar recurses, and the depth is limited. */
static bool parse_value(struct parser *parser) {
    const uint64_t fitting = fitting_paths(parser);
    parser->found |= fitting;
    take_all(parser, " \t\r");
    const char *closer = take(parser, "{") ? "}" : take(parser, "[") ? "]" : NULL;
    if (!closer && !(*parser->at == '"' ? parse_string(parser) : parse_bare_value(parser)))
        return false;
    if (!closer && (fitting || parser->paths->count == 0))
        keep_value(parser);
    if (closer && parser->depth++ == 2000)
        return false;
    take_all(parser, " \t\r");
    for (size_t count = 0, outer = parser->path.size; closer && !take(parser, closer); count++) {
        if ((count > 0 && !take(parser, ",")) || (*closer == '}' && !parse_key(parser)) ||
            !parse_value(parser))
            return false;
        parser->path.size = outer;
    }
    parser->depth -= closer != NULL;
    take_all(parser, " \t\r");
    return true;
}

struct visits {
    struct buffer paths, places;
    uint32_t count;
};

static void visit(void *context, const struct json_value *value) {
    struct visits *visits = context;
    visits->count++;
    CHECK_OK(json_path(value, &visits->paths));
    append(&visits->paths, "\n", 1);
    struct map map = {0};
    uint8_t *decoded = copy_with_slack(value->bytes, value->size, 0);
    const size_t size =
        value->is_string ? (size_t)(json_decode(value->bytes, value->size, decoded, &map) - decoded) : 0;
    for (uint32_t at = 0; at < size; at++) {
        const struct stretch place = map_back(&map, (struct stretch){at, at + 1});
        append(&visits->places, &place, sizeof place);
    }
    free(decoded);
    buffer_free(&map.edits);
}

static void compare(const uint8_t *line, size_t size, const struct paths *paths) {
    struct parser parser = {.at = line, .paths = paths};
    const bool is_sound = parse_value(&parser) && *parser.at == '\n';
    struct visits visits = {0};
    uint8_t *out = copy_with_slack(line, size, 0);
    struct json_walk walk = {paths, out, .visit = visit, .context = &visits};
    CHECK_EQUAL(json_walk(&walk, line), is_sound);
    CHECK_EQUAL(walk.found, is_sound ? parser.found : 0);
    CHECK_EQUAL(walk.value_count, is_sound ? visits.count : 0);
    CHECK_BYTES(out, (size_t)(walk.out - out), parser.values.bytes, is_sound ? parser.values.size : 0);
    CHECK(walk.stop >= line + (is_sound ? size - 1 : 0) && walk.stop < line + size);
    if (is_sound) {
        CHECK_BYTES(visits.paths.bytes, visits.paths.size, parser.told_paths.bytes, parser.told_paths.size);
        CHECK_BYTES(visits.places.bytes, visits.places.size, parser.told_places.bytes,
                    parser.told_places.size);
    }
    CHECK((is_sound ? json_describe_paths : json_describe_fault)(line, size).text[0] != '\0');
    free(out);
    struct buffer *buffers[] = {&parser.path,       &parser.text,        &parser.places, &parser.values,
                                &parser.told_paths, &parser.told_places, &visits.paths,  &visits.places};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        buffer_free(buffers[i]);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    struct string input = {bytes, size};
    const uint8_t bits = take_byte(&input);
    struct paths paths = {0};
    for (size_t i = 0; i < COUNT_OF(some_paths); i++)
        if (bits >> i & 1)
            paths.each[paths.count++] = some_paths[i];
    const struct string text = take_until(&input, '\n');
    struct buffer ended = {0};
    append(&ended, text.bytes, text.size);
    append(&ended, "\n", 1);
    uint8_t *line = copy_with_slack(ended.bytes, ended.size, bits & 128 ? '"' : '0');
    compare(line, ended.size, &paths);
    free(line);
    buffer_free(&ended);
    return 0;
}
