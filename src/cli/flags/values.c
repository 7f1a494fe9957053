/* A value is a number, a list of numbers or a choice. Each reader has the message that
 * refuses it. */
#include "cli/flags/values.h"

#include "base/threads.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

/* A decimal number; one that is too large becomes the largest. */
static bool read_number(const char *text, intmax_t *number) {
    char *end;
    *number = strtoimax(text, &end, 10);
    return end != text && *end == '\0';
}

manygrep_status read_context(const char *text, uint64_t *lines) {
    intmax_t number;
    if (!read_number(text, &number) || number < 0)
        return REFUSE("%.100s: invalid context length argument", text);
    *lines = (uint64_t)number;
    return MANYGREP_OK;
}

manygrep_status read_max_count(const char *text, uint64_t *count) {
    intmax_t number;
    if (!read_number(text, &number))
        return REFUSE("invalid max count '%.100s'", text);
    *count = number < 0 ? UNLIMITED : (uint64_t)number;
    return MANYGREP_OK;
}

manygrep_status read_threads(const char *text, unsigned *threads) {
    intmax_t number;
    if (!read_number(text, &number) || number < 1 || number > MOST_THREADS)
        return REFUSE("--threads takes a number from 1 to %d, not '%.100s'", MOST_THREADS, text);
    *threads = (unsigned)number;
    return MANYGREP_OK;
}

manygrep_status read_gpus(const char *text, struct searcher_options *searching) {
    searching->device_count = 0;
    for (const char *at = text;;) {
        char *end;
        intmax_t number = strtoimax(at, &end, 10);
        if (end == at || number < 0 || number > INT_MAX || (*end != ',' && *end != '\0'))
            return REFUSE("--device takes numbers from --list-devices, such as 0 or 0,1, not '%.100s'", text);
        if (searching->device_count == MOST_DEVICES)
            return REFUSE("--device takes at most %d numbers", MOST_DEVICES);
        searching->devices[searching->device_count++] = (int)number;
        if (*end == '\0')
            return MANYGREP_OK;
        at = end + 1;
    }
}

manygrep_status read_shard(const char *text, uint64_t *shard_index, uint64_t *shard_count) {
    char *slash;
    intmax_t index = strtoimax(text, &slash, 10);
    intmax_t count = 0;
    if (slash == text || *slash != '/' || !read_number(slash + 1, &count) || index < 0 || index >= count)
        return REFUSE("--shard takes K/N with K from 0 to N - 1, such as 0/4, not '%.100s'", text);
    *shard_index = (uint64_t)index;
    *shard_count = (uint64_t)count;
    return MANYGREP_OK;
}

manygrep_status read_key_length(enum flag_id id, const char *text, uint32_t *length) {
    intmax_t number;
    if (!read_number(text, &number) || number < 1 || number > LONGEST_KEY_LENGTH)
        return REFUSE("--%s takes a number from 1 to %d, not '%.100s'", flags[id].name, LONGEST_KEY_LENGTH,
                      text);
    *length = (uint32_t)number;
    return MANYGREP_OK;
}

static const char *usual_color_word(const char *value) {
    static const char *const synonyms[][3] = {
        {"auto", "tty", "if-tty"}, {"always", "yes", "force"}, {"never", "no", "none"}};
    for (size_t row = 0; row < COUNT_OF(synonyms); row++)
        for (size_t i = 0; i < COUNT_OF(synonyms[row]); i++)
            if (!value || strcasecmp(value, synonyms[row][i]) == 0)
                return synonyms[row][0];
    return value;
}

manygrep_status read_choice(enum flag_id id, const char *value, size_t *choice) {
    if (id == FLAG_COLOR)
        value = usual_color_word(value);
    size_t length = strlen(value);
    size_t fitting = 0;
    const char *word = flags[id].choices;
    for (size_t place = 0; *word; place++) {
        size_t word_length = strcspn(word, " ");
        bool length_fits = length == word_length || (length < word_length && id == FLAG_DIRECTORIES);
        if (length_fits && strncmp(word, value, length) == 0) {
            *choice = place;
            fitting++;
        }
        word += word_length + (word[word_length] == ' ');
    }
    if (fitting != 1)
        return REFUSE("invalid argument '%.100s' for --%s (it takes: %s)", value, flags[id].name,
                      flags[id].choices);
    return MANYGREP_OK;
}

manygrep_status read_set(enum flag_id id, const char *text, unsigned *set) {
    for (const char *at = text;; at++) {
        char word[101];
        const size_t length = strcspn(at, ",");
        snprintf(word, sizeof word, "%.*s", (int)SMALLER(length, sizeof word), at);
        size_t choice = 0;
        TRY(read_choice(id, word, &choice));
        *set |= 1U << choice;
        at += length;
        if (*at == '\0')
            return MANYGREP_OK;
    }
}

manygrep_status read_size_variable(const char *name, size_t *size) {
    const char *text = getenv(name);
    intmax_t number = 0;
    if (text && *text && (!read_number(text, &number) || number < 0 || number > (intmax_t)GIB))
        return REFUSE("%s takes a number up to %zu, not '%.100s'", name, GIB, text);
    *size = (size_t)number;
    return MANYGREP_OK;
}
