/* This is what the command says about itself: its help, its version, and the hint after a wrong flag. */
#ifndef CLI_FLAGS_HELP_H
#define CLI_FLAGS_HELP_H

void print_help(void);
void print_version(void);

/* On standard error, after a command line that was refused. */
void print_usage_hint(void);

#endif
