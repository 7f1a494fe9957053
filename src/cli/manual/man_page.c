/* The man page: the flags, and the prose around them. */
#include "cli/flags/flags.h"
#include "cli/manual/manual.h"
#include "manygrep.h"

#include <stdio.h>

/* Lines that start with a dot are requests to roff. */
static const char opening[] =
    ".SH NAME\n"
    "manygrep - print the lines that hold any entry of a list of any size\n"
    ".SH SYNOPSIS\n"
    ".B manygrep\n"
    "[\\fIFLAG\\fR]... \\fB-f\\fR \\fILIST\\fR [\\fIFILE\\fR]...\n"
    ".br\n"
    ".B manygrep\n"
    "[\\fIFLAG\\fR]... \\fIENTRY\\fR [\\fIFILE\\fR]...\n"
    ".SH DESCRIPTION\n"
    "manygrep does the work of \\fBgrep -F\\fR, with the same flags, for lists of any size, on a GPU or on "
    "the CPU.\n"
    "The output never depends on the engine or on the number of threads.\n"
    ".PP\n"
    "With no \\fIFILE\\fR, or for -, it reads standard input; with -r and no \\fIFILE\\fR, the working "
    "directory.\n"
    "Flags may be bundled, abbreviated and put after operands; -- ends them.\n"
    "Entries are fixed strings, unless -E, -G or -P makes them regular expressions.\n"
    ".PP\n"
    "Unless --strict is given, lists and texts are decoded from gzip, zstd, xz, lzma, lzip, bzip2, lz4,\n"
    "compress, and UTF-16 with a BOM.\n"
    "The lines of a list may end with LF, CRLF or CR, and may start with a BOM.\n"
    "Its blank lines are skipped, except under -x.\n"
    ".SH OPTIONS\n"
    "The flags are grouped by task, and those of different tasks can be combined.\n"
    "Two that make no sense together are refused with a message that names both.\n";

static const char closing[] =
    ".SH EXIT STATUS\n"
    "0 if a line was selected, 1 if none was, and 2 after an error.\n"
    "Under --count-entries and --unmatched, 0 means that an entry was printed.\n"
    "Under -q, a selected line gives 0 even after an error.\n"
    ".SH ENVIRONMENT\n"
    ".TP\n"
    ".BR LC_ALL \", \" LC_CTYPE \", \" LANG\n"
    "In a UTF-8 locale, -i and -w know all letters, and lines that are not valid UTF-8 are withheld unless "
    "-a is given.\n"
    "In any other, text is bytes.\n"
    ".TP\n"
    ".B GREP_COLORS\n"
    "The colours, as in \\fBgrep\\fR(1).\n"
    ".TP\n"
    ".B NO_COLOR\n"
    "Unless empty, turns --color=auto off.\n"
    ".TP\n"
    ".B POSIXLY_CORRECT\n"
    "If set, the first operand ends the flags.\n"
    ".SH LIMITS\n"
    "A list may have 1,000 million entries and 64 GiB, and an entry 16 MiB.\n"
    "A line that must be held for printing may have 1 GiB; under -c, -l, -q, -o and --json a line has no "
    "limit,\n"
    "except in a search by records, normal forms, hosts or regular expressions.\n"
    "Input past a limit gives a message and status 2.\n"
    ".SH SEE ALSO\n"
    ".BR grep (1).\n"
    "The folder docs in manygrep's source has a guide with worked examples, and the exact rules.\n";

/* A hyphen that is to be typed must be roff's minus sign. */
static void print_roff(const char *text) {
    for (const char *at = text; *at; at++) {
        if (*at == '-')
            putchar('\\');
        putchar(*at);
    }
}

static void print_bold(const char *before, const char *text) {
    print_roff(before);
    print_roff(text);
    print_roff("\\fR");
}

static void print_forms(const struct flag *flag) {
    if (flag->letters[0])
        print_bold("\\fB-", (char[]){flag->letters[0], '\0'});
    if (flag->name)
        print_bold(flag->letters[0] ? ", \\fB--" : "\\fB--", flag->name);
    if (flag->alias)
        print_bold(", \\fB--", flag->alias);
    if (flag->value)
        printf(flag->traits & OPTIONAL_VALUE ? "[=\\fI%s\\fR]" : "=\\fI%s\\fR", flag->value);
}

static void print_sentence(const char *words) {
    putchar(words[0] >= 'a' && words[0] <= 'z' ? words[0] - 'a' + 'A' : words[0]);
    print_roff(words + 1);
    puts(".");
}

static void print_flag(const struct flag *flag) {
    puts(".TP");
    print_forms(flag);
    putchar('\n');
    print_sentence(flag->summary);
    if (flag->choices) {
        printf("\\fI%s\\fR is %s of: ", flag->value, how_many_choices(flag));
        print_bold("\\fB", flag->choices);
        puts(".");
    }
    if (flag->details) {
        print_roff(flag->details);
        putchar('\n');
    }
}

static void print_topic(enum topic_id id) {
    const struct topic *topic = &topics[id];
    print_roff(".SS ");
    print_roff(topic->heading);
    putchar('\n');
    if (topic->example) {
        print_bold("$ \\fBmanygrep ", topic->example);
        putchar('\n');
    }
    if (topic->note) {
        puts(".PP");
        print_roff(topic->note);
        putchar('\n');
    }
    for (const struct flag *flag = flags; flag < flags + NUMBER_OF_FLAGS; flag++)
        if (flag->topic == id)
            print_flag(flag);
}

void print_man_page(void) {
    puts(".TH MANYGREP 1 \"\" \"manygrep " MANYGREP_VERSION "\" \"User Commands\"\n.nh\n.ad l");
    print_roff(opening);
    for (enum topic_id id = 0; id < NUMBER_OF_TOPICS; id++)
        print_topic(id);
    print_roff(closing);
}
