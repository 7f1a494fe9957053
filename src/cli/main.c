/* The manygrep command reads top to bottom here: the words of the command line become options (options.c,
 * with flags/), the -e and -f among them become a list (lists.c), and the search of the operands is
 * reported (report/, with print/). The work itself is done by the folders that the library uses too. */
#include "base/threads.h"
#include "cli/engines.h"
#include "cli/flags/help.h"
#include "cli/head_start.h"
#include "cli/lists.h"
#include "cli/print/output.h"
#include "cli/report/report.h"
#include "cli/streams.h"

#include <locale.h>
#include <stdio.h>
#include <unistd.h>

/* The kernel frees gigabytes of tables, and CUDA's state, faster than the program can. Only a sanitizer wants
 * to see it done properly. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define TEARS_DOWN true
#elif defined(__has_feature)
#define TEARS_DOWN (__has_feature(address_sanitizer) || __has_feature(thread_sanitizer))
#else
#define TEARS_DOWN false
#endif

struct command {
    struct options options;
    struct loaded_list loaded;
    struct json_keys keys;
    struct searcher *searcher;
    pthread_t warm_up;
    bool warming_up;
};

static bool has_only_empty_entries(const manygrep_list *list) {
    size_t length = 0;
    for (size_t i = 0; i < list->count && length == 0; i++)
        list_entry(list, i, &length);
    return length == 0;
}

/* Where no line can be selected, grep opens no file, and so prints no count. Scripts see that. */
static bool selects_nothing(const struct options *options, const struct query *query) {
    const manygrep_list *list = query->entries;
    if (options->max_count == 0)
        return true;
    if (records_have_view(&options->recipe.records) || (query->keys != list && !query->expressions))
        return false;
    if (list->count == 0)
        return !options->invert;
    return options->invert && !options->recipe.matching.whole_words &&
           !options->recipe.matching.whole_lines && has_only_empty_entries(list);
}

static enum exit_status trouble(void) {
    complain("%s", failure_message());
    return EXIT_TROUBLE;
}

static enum exit_status search(struct command *command) {
    struct options *options = &command->options;
    double start = seconds_now();
    command->warming_up = head_start(options, &command->warm_up);
    if (load_list(options, &command->loaded, &command->keys) != MANYGREP_OK)
        return trouble();
    const struct query *query = &command->loaded.query;
    double list_seconds = seconds_now() - start;
    if (searcher_create(query->keys, &options->searching, &command->searcher) != MANYGREP_OK)
        return trouble();
    enum exit_status status = EXIT_NONE_SELECTED;
    if (options->show == SHOW_FILES_WITHOUT || options->passthru || !selects_nothing(options, query))
        status = search_and_report(options, &command->loaded, &command->keys, command->searcher);
    if (options->statistics)
        print_statistics(command->searcher, &command->loaded, list_seconds, seconds_now() - start);
    return status;
}

static enum exit_status run(struct command *command, char **words) {
    manygrep_status status = options_parse(&command->options, words);
    if (command->options.recipe.strict)
        leave_messages_unescaped();
    if (status != MANYGREP_OK) {
        complain("%s", failure_message());
        if (status == MANYGREP_ERROR_ARGUMENT)
            print_usage_hint();
        return EXIT_TROUBLE;
    }
    switch (command->options.task) {
    case TASK_HELP:
        print_help();
        return EXIT_SELECTED;
    case TASK_VERSION:
        print_version();
        return EXIT_SELECTED;
    case TASK_LIST_DEVICES:
        return print_devices() ? EXIT_SELECTED : EXIT_NONE_SELECTED;
    default:
        return search(command);
    }
}

int main(int count, char **words) {
    /* A message goes out in one write, so that those of parallel jobs do not mix. */
    static char message_buffer[BUFSIZ];
    setvbuf(stderr, message_buffer, _IOLBF, sizeof message_buffer);
    setlocale(LC_CTYPE, "");
    reserve_standard_descriptors();

    struct command command = {0};
    enum exit_status status = run(&command, count > 0 ? words + 1 : words);
    output_close();
    if (!TEARS_DOWN)
        _exit((int)status);
    if (command.warming_up)
        pthread_join(command.warm_up, NULL);
    searcher_free(command.searcher);
    loaded_list_free(&command.loaded);
    json_keys_free(&command.keys);
    options_free(&command.options);
    return (int)status;
}
