/* Messages on standard error. */
#include "cli/messages.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

const char *program_name(void) {
    return *program_invocation_short_name ? program_invocation_short_name : "manygrep";
}

void complain(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    flockfile(stderr);
    fprintf(stderr, "%s: ", program_name());
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    funlockfile(stderr);
    va_end(arguments);
}
