/* A command line is split into flags and operands by the GNU rules: letters may be bundled, long names may
 * be abbreviated, and flags may follow operands. */
#ifndef CLI_FLAGS_ARGUMENTS_H
#define CLI_FLAGS_ARGUMENTS_H

#include "base/status.h"
#include "cli/flags/flags.h"

struct arguments {
    char **words; /* those not yet read; ends with NULL */
    bool flags_ended;
    bool operand_ends_flags;
    const char *word;   /* the one being read */
    const char *bundle; /* its letters that are still to come */
    char digits[24];    /* the value of the last -NUM */
};

enum argument_kind {
    ARGUMENT_END,
    ARGUMENT_OPERAND,
    ARGUMENT_FLAG
};

struct argument {
    enum argument_kind kind;
    enum flag_id flag;
    char *operand;
    const char *value; /* of the flag, or NULL */
};

/* `words` follows the program's name. */
struct arguments arguments_start(char **words);

/* A failure names the flag, and the nearest one if it looks mistyped. */
manygrep_status arguments_next(struct arguments *arguments, struct argument *argument);

#endif
