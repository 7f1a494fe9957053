"""What -P must find, by PCRE2's interpreter with no filter before it. It sees every line whole."""

import ctypes
import functools
from ctypes import POINTER, byref, c_char_p, c_int, c_size_t, c_uint32, c_void_p

CASELESS, DOLLAR_ENDONLY, NO_START_OPTIMIZE, UCP, UTF = 0x8, 0x10, 0x10000, 0x20000, 0x80000
EXTRA_MATCH_LINE, EXTRA_ASCII_BSD = 0x8, 0x100
CONFIG_VERSION, NO_MATCH = 11, -1
MOST_STEPS = 20_000

SIGNATURES = {
    "config": (c_int, c_uint32, c_char_p),
    "compile_context_create": (c_void_p, c_void_p),
    "compile_context_free": (None, c_void_p),
    "set_compile_extra_options": (c_int, c_void_p, c_uint32),
    "compile": (c_void_p, c_char_p, c_size_t, c_uint32, POINTER(c_int), POINTER(c_size_t), c_void_p),
    "code_free": (None, c_void_p),
    "match_data_create": (c_void_p, c_uint32, c_void_p),
    "get_ovector_pointer": (POINTER(c_size_t), c_void_p),
    "match_context_create": (c_void_p, c_void_p),
    "set_match_limit": (c_int, c_void_p, c_uint32),
    "match": (c_int, c_void_p, c_char_p, c_size_t, c_size_t, c_uint32, c_void_p, c_void_p),
}


class Library:
    def __init__(self):
        library = ctypes.CDLL("libpcre2-8.so.0")
        for name, (result, *arguments) in SIGNATURES.items():
            function = getattr(library, f"pcre2_{name}_8")
            function.restype, function.argtypes = result, arguments
            setattr(self, name, function)
        banner = ctypes.create_string_buffer(64)
        self.config(CONFIG_VERSION, banner)
        self.version = tuple(int(part) for part in banner.value.split()[0].split(b"-")[0].split(b"."))
        self.context = self.match_context_create(None)
        self.set_match_limit(self.context, MOST_STEPS)
        self.data = self.match_data_create(1, None)
        self.found = self.get_ovector_pointer(self.data)


pcre2 = functools.cache(Library)


def has_wide_classes():
    """grep lets \\w reach beyond ASCII only where \\d can be kept from it."""
    return pcre2().version >= (10, 43)


class RefusedError(Exception):
    """PCRE2 does not take the expression, or takes too many steps over a line."""


class Expression:
    def __init__(self, pattern, utf8, flags=""):
        """`flags` has the letters of -i, -w and -x."""
        self.library, self.utf8, self.code = pcre2(), utf8, None
        is_unicode = utf8 and has_wide_classes()
        options = DOLLAR_ENDONLY | UTF * utf8 | UCP * is_unicode | CASELESS * ("i" in flags)
        # Those optimizations have faults, but verbs depend on them.
        options |= NO_START_OPTIMIZE * (b"(*" not in pattern)
        if "w" in flags and "x" not in flags:
            Expression(pattern, utf8)
            pattern = rb"(?<!\w)(?:" + pattern + rb"\E)(?!\w)"
        context = self.library.compile_context_create(None)
        extra = EXTRA_MATCH_LINE * ("x" in flags) | EXTRA_ASCII_BSD * is_unicode
        self.library.set_compile_extra_options(context, extra)
        self.code = self.library.compile(pattern, len(pattern), options, c_int(), byref(c_size_t()), context)
        self.library.compile_context_free(context)
        if not self.code:
            raise RefusedError(pattern)

    def __del__(self):
        self.library.code_free(self.code)

    def first_match(self, line, start=0):
        result = self.library.match(
            self.code, line, len(line), start, 0, self.library.data, self.library.context
        )
        if result < NO_MATCH:
            raise RefusedError(line)
        return None if result == NO_MATCH else (self.library.found[0], self.library.found[1])

    def first_full_match(self, line, start):
        """As under -o, an empty match is passed."""
        while start < len(line):
            if self.utf8 and line[start] & 0xC0 == 0x80:
                start += 1
                continue
            match = self.first_match(line, start)
            if not match or match[0] < match[1]:
                return match
            start = match[1] + 1
        return None


def printed_matches(expressions, line):
    """The start, end and expression of each match of -o: the leftmost, the longest, and then the earliest."""
    matches, offers = [], {index: each.first_full_match(line, 0) for index, each in enumerate(expressions)}
    while offers := {index: match for index, match in offers.items() if match}:
        best = min(offers, key=lambda index: (offers[index][0], -offers[index][1]))
        matches.append((*offers[best], best))
        end = offers[best][1]
        for index, (start, _) in offers.items():
            if start < end:
                offers[index] = expressions[index].first_full_match(line, end)
    return matches
