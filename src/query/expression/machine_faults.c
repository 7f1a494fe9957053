/* Machine code remembers how far a repeat has read in vain, and fails at once when it comes to that repeat
 * again before there. That is wrong after a choice of different lengths, and inside a group that gives
 * nothing back: PCRE2 10.42 does not find (ab|a)c*b in "ab", nor (?>a+?)b in "aab". The shortcut is among the
 * optimizations of the start. */
#include "query/expression/machine_faults.h"

#include "base/ascii.h"

#include <string.h>

/* Just past the first such text from `at` on, or NULL. `at` may be NULL too. */
static const uint8_t *past(const uint8_t *at, const uint8_t *end, const char *text) {
    const uint8_t *found = at ? memmem(at, (size_t)(end - at), text, strlen(text)) : NULL;
    return found ? found + strlen(text) : NULL;
}

static bool is_among(uint8_t byte, const char *bytes) {
    return byte != '\0' && strchr(bytes, byte);
}

static bool has_open_repeat(const uint8_t *at, const uint8_t *end) {
    return past(at, end, "*") || past(at, end, "+") || past(at, end, ",}");
}

/* It is an option, a verb, or a group with a name in words. */
static bool has_starred_item(const uint8_t *pattern, const uint8_t *end) {
    return past(pattern, end, "(*");
}

/* As in (a|ab){2}+ or (a+)?+. What may stand between a group and its repeat ends in one of these bytes. */
static bool has_possessive_group(const uint8_t *pattern, const uint8_t *end) {
    for (const uint8_t *plus = pattern; (plus = past(plus, end, "+"));) {
        size_t repeat = (size_t)(plus - pattern) - 1;
        if (repeat == 0 || !is_among(pattern[--repeat], "*+?}"))
            continue;
        if (pattern[repeat] == '}')
            while (repeat > 0 && (ascii_is_digit(pattern[--repeat]) || pattern[repeat] == ','))
                continue;
        if (repeat > 0 && is_among(pattern[repeat - 1], ")E \t"))
            return true;
    }
    return false;
}

static bool may_fail_early(const uint8_t *pattern, const uint8_t *end) {
    return has_open_repeat(past(past(pattern, end, "|"), end, ")"), end) ||
           has_open_repeat(past(pattern, end, "(?>"), end) || past(pattern, end, "(*atomic");
}

/* Another of those optimizations counts a character twice that is also in a look-ahead, so that (?=c)b?c is
 * not found in "c". Verbs mean something else without them. */
bool needs_plain_starts(const uint8_t *pattern, size_t size) {
    const uint8_t *end = pattern + size;
    return (may_fail_early(pattern, end) || past(pattern, end, "(?=")) && !has_starred_item(pattern, end);
}

/* A possessive group has a fault of its own: \w([ A]|\w8){2,}+ is not found in "ZA8 ". And a direct call of
 * machine code disregards (*NOTEMPTY). */
bool needs_interpreter(const uint8_t *pattern, size_t size) {
    const uint8_t *end = pattern + size;
    return has_possessive_group(pattern, end) || past(pattern, end, "(*NOTEMPTY") ||
           (may_fail_early(pattern, end) && has_starred_item(pattern, end));
}
