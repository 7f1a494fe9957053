/* decontaminate TESTS KEY <corpus.jsonl: copies the documents whose "text" shares no run of 13 words with a
 * test. TESTS is JSON Lines with a test at KEY. Case, punctuation and line breaks do not matter. */
#include <manygrep.h>

#include <stdio.h>

static int copy_record(void *output, const manygrep_record *record) {
    return fwrite(record->text.bytes, 1, record->text.size, output) != record->text.size;
}

int main(int count, char **words) {
    if (count != 3) {
        fprintf(stderr, "usage: decontaminate TESTS KEY <corpus.jsonl\n");
        return 2;
    }
    const manygrep_input tests = {.struct_size = sizeof tests, .path = words[1]};
    const manygrep_recipe recipe = {.struct_size = sizeof recipe,
                                    .format = MANYGREP_LIST_JSONL,
                                    .columns = (const char *[]){words[2], NULL},
                                    .flags = MANYGREP_IGNORE_CASE,
                                    .normalize = MANYGREP_NORMALIZE_PUNCT,
                                    .ngrams = 13,
                                    .fields = (const char *[]){"text", NULL}};
    const manygrep_input corpus = {
        .struct_size = sizeof corpus, .kind = MANYGREP_INPUT_DESCRIPTOR, .descriptor = 0};
    const manygrep_search_options options = {
        .struct_size = sizeof options, .flags = MANYGREP_INVERT, .context = stdout, .on_record = copy_record};

    manygrep_list *list = NULL;
    manygrep_scanner *scanner = NULL;
    manygrep_status status = manygrep_list_load(&tests, 1, &recipe, &list);
    if (status == MANYGREP_OK)
        status = manygrep_scanner_create(list, NULL, &scanner);
    if (status == MANYGREP_OK)
        status = manygrep_search(scanner, &corpus, 1, &options);
    if (status == MANYGREP_OK && fflush(stdout) != 0)
        status = MANYGREP_STOPPED;
    if (status != MANYGREP_OK)
        fprintf(stderr, "%s\n", status == MANYGREP_STOPPED ? "cannot write" : manygrep_last_error());
    manygrep_scanner_free(scanner);
    manygrep_list_free(list);
    return status != MANYGREP_OK;
}
