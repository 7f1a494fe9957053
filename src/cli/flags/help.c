/* The text of --help is laid out from the table of flags. */
#include "cli/flags/help.h"

#include "cli/flags/flags.h"
#include "cli/messages.h"
#include "cli/print/output.h"

#include <stdio.h>

enum {
    FORM_WIDTH = 27
};

static void print_flag(struct buffer *out, const struct flag *flag) {
    char short_form[5] = "";
    if (flag->letters[0])
        snprintf(short_form, sizeof short_form, "-%c%s", flag->letters[0], flag->name ? ", " : "");
    char form[80];
    bool optional = flag->traits & OPTIONAL_VALUE;
    const char *equals = optional ? "[=" : "=";
    snprintf(form, sizeof form, "%-4s%s%s%s%s%s", short_form, flag->name ? "--" : "",
             flag->name ? flag->name : "", flag->value ? equals : "", flag->value ? flag->value : "",
             optional ? "]" : "");
    put_formatted(out, "  %-*s  %s\n", FORM_WIDTH, form, flag->summary);
    if (flag->choices)
        put_formatted(out, "  %-*s  (%s of: %s)\n", FORM_WIDTH, "", how_many_choices(flag), flag->choices);
}

void print_help(void) {
    struct buffer *out = standard_output();
    put_formatted(out, "Usage: %s [FLAG]... -f LIST [FILE]...\n", program_name());
    put_formatted(out, "       %s [FLAG]... ENTRY [FILE]...\n", program_name());
    put_string(out, "Print the lines that hold any entry of a list, as grep -F does, on a GPU or on\n"
                    "the CPU. The list may have millions of strings, hosts or regular expressions.\n"
                    "\nExamples:\n");
    for (const struct example *example = examples; example->arguments; example++)
        put_formatted(out, "  manygrep %-*s  %s\n", FORM_WIDTH, example->arguments, example->purpose);
    put_string(out, "\nCommon flags:\n");
    for (size_t id = 0; id < NUMBER_OF_FLAGS; id++)
        if (flags[id].traits & COMMON)
            print_flag(out, &flags[id]);
    for (size_t id = 0; id < NUMBER_OF_FLAGS; id++) {
        if (flags[id].heading)
            put_formatted(out, "\n%s:\n", flags[id].heading);
        if (!(flags[id].traits & COMMON))
            print_flag(out, &flags[id]);
    }
    put_string(out, "\nWith no FILE, or for -, standard input is read; with -r and no FILE, the working\n"
                    "directory. The exit status is 0 if a line was selected, 1 if none was, and 2\n"
                    "after an error. 'man manygrep' has more.\n");
}

void print_version(void) {
    put_string(standard_output(), "manygrep " MANYGREP_VERSION "\n");
}

void print_usage_hint(void) {
    fprintf(stderr, "Usage: %s [FLAG]... -f LIST [FILE]...\nTry '%s --help' for the flags and examples.\n",
            program_name(), program_name());
}
