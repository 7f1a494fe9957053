/* A tool of the build: prints the man page or a completion script. */
#include "cli/manual/manual.h"

#include "base/portable.h"

#include <stdio.h>

static const struct {
    const char *name;
    void (*print)(void);
} products[] = {
    {"man", print_man_page},
    {"bash", print_bash_completion},
    {"zsh", print_zsh_completion},
    {"fish", print_fish_completion},
};

int main(int count, char **words) {
    for (size_t i = 0; i < COUNT_OF(products) && count == 2; i++) {
        if (strcmp(words[1], products[i].name) == 0) {
            products[i].print();
            return fflush(stdout) != 0 || ferror(stdout);
        }
    }
    fputs("Usage: write-manual man|bash|zsh|fish\n", stderr);
    return 2;
}
