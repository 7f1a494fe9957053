/* What the command says about itself. */
#ifndef CLI_HELP_H
#define CLI_HELP_H

void print_help(void);
void print_version(void);

/* On standard error, after a command line that was refused. */
void print_usage_hint(void);

#endif
