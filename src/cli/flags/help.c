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

static void print_topic(struct buffer *out, enum topic_id id) {
    const struct topic *topic = &topics[id];
    put_formatted(out, "\n%s:\n", topic->heading);
    if (topic->example)
        put_formatted(out, "  $ manygrep %s\n", topic->example);
    if (topic->note)
        put_formatted(out, "  %s\n", topic->note);
    for (const struct flag *flag = flags; flag < flags + NUMBER_OF_FLAGS; flag++)
        if (flag->topic == id)
            print_flag(out, flag);
}

void print_help(void) {
    struct buffer *out = standard_output();
    put_formatted(out, "Usage: %s [FLAG]... -f LIST [FILE]...\n", program_name());
    put_formatted(out, "       %s [FLAG]... ENTRY [FILE]...\n", program_name());
    put_string(out, "Print the lines that hold any entry of a list, on a GPU or on the CPU. The list\n"
                    "may have millions of strings, hosts or regular expressions. The flags are\n"
                    "grouped by task, and those of different tasks can be combined.\n");
    for (enum topic_id id = 0; id < NUMBER_OF_TOPICS; id++)
        print_topic(out, id);
    put_string(out, "\nWith no FILE, or for -, standard input is read; with -r and no FILE, the working\n"
                    "directory. The exit status is 0 if a line was selected, 1 if none was, and 2\n"
                    "after an error. 'man manygrep' says more about each flag.\n");
}

void print_version(void) {
    put_string(standard_output(), "manygrep " MANYGREP_VERSION "\n");
}

void print_usage_hint(void) {
    fprintf(stderr, "Usage: %s [FLAG]... -f LIST [FILE]...\nTry '%s --help' for the flags and examples.\n",
            program_name(), program_name());
}
