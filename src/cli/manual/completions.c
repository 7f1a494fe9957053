/* Completion scripts for bash, zsh and fish. */
#include "cli/flags/flags.h"
#include "cli/manual/manual.h"

#include <stdio.h>

/* Bash splits --flag=value into three words, so the flag is found by looking back past an equals sign. */
static const char bash_opening[] =
    "# shellcheck shell=bash\n"
    "# Completion of manygrep for bash.\n"
    "_manygrep() {\n"
    "    local word=${COMP_WORDS[COMP_CWORD]} flag=${COMP_WORDS[COMP_CWORD - 1]} choices=\n"
    "    COMPREPLY=()\n"
    "    if [[ $word == = ]]; then\n"
    "        word='' flag+='='\n"
    "    elif [[ $flag == = ]]; then\n"
    "        flag=${COMP_WORDS[COMP_CWORD - 2]}=\n"
    "    fi\n"
    "    case $flag in\n";

static const char bash_closing[] =
    "    esac\n"
    "    [[ -n $choices ]] || return 0\n"
    "    compopt +o default 2>/dev/null\n"
    "    mapfile -t COMPREPLY < <(compgen -W \"$choices\" -- \"$word\")\n"
    "    if [[ ${COMPREPLY[0]-} == *= ]]; then compopt -o nospace 2>/dev/null; fi\n"
    "    return 0\n"
    "}\n"
    "complete -o default -F _manygrep manygrep\n";

static bool needs_value(const struct flag *flag) {
    return flag->value && !(flag->traits & OPTIONAL_VALUE);
}

static void print_bash_case(const struct flag *flag) {
    printf("    --%s=", flag->name);
    if (flag->alias)
        printf(" | --%s=", flag->alias);
    if (needs_value(flag))
        printf(" | --%s", flag->name);
    if (flag->letters[0])
        printf(" | -%c", flag->letters[0]);
    if (flag->choices)
        printf(") choices='%s' ;;\n", flag->choices);
    else
        puts(flag->traits & FILE_VALUE ? ") ;;" : ") compopt +o default 2>/dev/null ;;");
}

void print_bash_completion(void) {
    fputs(bash_opening, stdout);
    for (size_t id = 0; id < NUMBER_OF_FLAGS; id++)
        if (flags[id].value)
            print_bash_case(&flags[id]);
    fputs("    *) [[ $word == -* ]] && choices='", stdout);
    for (size_t id = 0; id < NUMBER_OF_FLAGS; id++)
        if (flags[id].name)
            printf("\n        --%s%s", flags[id].name, needs_value(&flags[id]) ? "=" : "");
    puts("' ;;");
    fputs(bash_closing, stdout);
}

/* Finishes a specification for _arguments, whose name has been printed. */
static void print_zsh_meaning(const struct flag *flag) {
    printf("[%s]", flag->summary);
    if (flag->value)
        printf("%s%s:", flag->traits & OPTIONAL_VALUE ? "::" : ":", flag->value);
    if (flag->choices)
        printf("(%s)", flag->choices);
    else if (flag->value)
        fputs(flag->traits & FILE_VALUE ? "_files" : " ", stdout);
    puts("' \\");
}

void print_zsh_completion(void) {
    puts("#compdef manygrep\n_arguments -s -S \\");
    for (size_t id = 0; id < NUMBER_OF_FLAGS; id++) {
        const struct flag *flag = &flags[id];
        if (flag->letters[0]) {
            printf("    '*-%c%s", flag->letters[0], flag->value ? "+" : "");
            print_zsh_meaning(flag);
        }
        if (flag->name) {
            printf("    '*--%s%s%s", flag->name, flag->value ? "=" : "",
                   flag->traits & OPTIONAL_VALUE ? "-" : "");
            print_zsh_meaning(flag);
        }
    }
    puts("    '*:file:_files'");
}

void print_fish_completion(void) {
    puts("# Completion of manygrep for fish.");
    for (size_t id = 0; id < NUMBER_OF_FLAGS; id++) {
        const struct flag *flag = &flags[id];
        fputs("complete -c manygrep", stdout);
        if (flag->letters[0])
            printf(" -s %c", flag->letters[0]);
        if (flag->name)
            printf(" -l %s", flag->name);
        if (needs_value(flag))
            fputs(flag->traits & FILE_VALUE ? " -r -F" : " -x", stdout);
        if (flag->choices)
            printf(" -a '%s'", flag->choices);
        printf(" -d '%s'\n", flag->summary);
    }
}
