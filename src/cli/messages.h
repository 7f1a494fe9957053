/* Messages on standard error, and the exit statuses. */
#ifndef CLI_MESSAGES_H
#define CLI_MESSAGES_H

enum exit_status {
    EXIT_SELECTED = 0,
    EXIT_NONE_SELECTED = 1,
    EXIT_TROUBLE = 2
};

/* The name that the program was called by, without its directory. */
const char *program_name(void);

/* Writes one line that starts with the program's name. Flush standard output first where order matters. */
void complain(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* As grep does. Call it before any thread is started. */
void leave_messages_unescaped(void);

#endif
