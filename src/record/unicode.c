/* Only single characters are handed to utf8proc, since its functions for strings refuse invalid bytes. */
#include "record/unicode.h"

#include "base/library.h"

#ifdef HAVE_UTF8PROC
#include <utf8proc.h>

#define FUNCTIONS(each) each(utf8proc_decompose_char) each(utf8proc_get_property)

#if UTF8PROC_VERSION_MAJOR == 2 && UTF8PROC_VERSION_MINOR < 9
#define LIBRARY_FILE "libutf8proc.so.2"
#else
#define LIBRARY_FILE "libutf8proc.so.3"
#endif

static struct { LIBRARY_POINTERS(FUNCTIONS) } calls;
static struct library libutf8proc = {LIBRARY_FILE, LIBRARY_NAMES(FUNCTIONS), &calls, false};

manygrep_status unicode_load(void) {
    return library_load(&libutf8proc, "Unicode");
}

size_t unicode_decompose(uint32_t code, uint32_t codes[LONGEST_DECOMPOSITION]) {
    const utf8proc_ssize_t count = calls.utf8proc_decompose_char(
        (utf8proc_int32_t)code, (utf8proc_int32_t *)codes, LONGEST_DECOMPOSITION, UTF8PROC_DECOMPOSE, NULL);
    return (size_t)SMALLER(count, LONGEST_DECOMPOSITION);
}

unsigned unicode_combining_class(uint32_t code) {
    return (unsigned)calls.utf8proc_get_property((utf8proc_int32_t)code)->combining_class;
}

bool unicode_is_punctuation_or_symbol(uint32_t code) {
    const int category = calls.utf8proc_get_property((utf8proc_int32_t)code)->category;
    return category >= UTF8PROC_CATEGORY_PC && category <= UTF8PROC_CATEGORY_SO;
}

#else
manygrep_status unicode_load(void) {
    return fail_without_library("Unicode", "libutf8proc");
}

size_t unicode_decompose(uint32_t code, uint32_t codes[LONGEST_DECOMPOSITION]) {
    (void)code, (void)codes;
    __builtin_trap();
}

unsigned unicode_combining_class(uint32_t code) {
    (void)code;
    __builtin_trap();
}

bool unicode_is_punctuation_or_symbol(uint32_t code) {
    (void)code;
    __builtin_trap();
}
#endif
