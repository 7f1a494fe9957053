/* sweep_logs FEED LOG...: says where the logs name a host or address of the feed, and which of its lines that
 * is. FEED may be a folder of feeds. The logs may be compressed, archives or folders. */
#include <manygrep.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static void print_warning(void *context, const manygrep_warning *warning) {
    (void)context;
    fprintf(stderr, "warning: %s\n", warning->message);
}

static int print_source(void *context, const manygrep_source *source) {
    (void)context;
    return printf(" %s:%" PRIu64, source->name, source->line) < 0;
}

static int print_finding(void *list, const manygrep_finding *finding) {
    printf("%s:%" PRIu64 ": %.*s, listed at", finding->record->name, finding->line, (int)finding->text.size,
           finding->text.bytes);
    return manygrep_list_sources(list, finding->match.entry, print_source, NULL) != MANYGREP_OK ||
           puts("") < 0;
}

int main(int count, char **words) {
    manygrep_input *files = count > 2 ? calloc((size_t)count, sizeof *files) : NULL;
    if (!files) {
        fprintf(stderr, "usage: sweep_logs FEED LOG...\n");
        return 2;
    }
    for (int i = 1; i < count; i++)
        files[i - 1] = (manygrep_input){.struct_size = sizeof *files, .path = words[i]};

    const manygrep_recipe recipe = {.struct_size = sizeof recipe,
                                    .flags = MANYGREP_HOSTS | MANYGREP_KEEP_SOURCES,
                                    .format = MANYGREP_LIST_FEED,
                                    .on_warning = print_warning};
    manygrep_list *list = NULL;
    manygrep_scanner *scanner = NULL;
    manygrep_status status = manygrep_list_load(files, 1, &recipe, &list);
    if (status == MANYGREP_OK)
        status = manygrep_scanner_create(list, NULL, &scanner);

    const manygrep_search_options options = {.struct_size = sizeof options,
                                             .flags = MANYGREP_ARCHIVES | MANYGREP_RECURSIVE,
                                             .context = list,
                                             .on_finding = print_finding,
                                             .on_warning = print_warning};
    if (status == MANYGREP_OK)
        status = manygrep_search(scanner, files + 1, (size_t)count - 2, &options);
    if (status != MANYGREP_OK)
        fprintf(stderr, "%s\n", status == MANYGREP_STOPPED ? "cannot print a match" : manygrep_last_error());
    manygrep_scanner_free(scanner);
    manygrep_list_free(list);
    free(files);
    return status != MANYGREP_OK;
}
