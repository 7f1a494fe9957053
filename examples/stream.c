/* Prints the whole words of standard input that are among the arguments, in any case, as they arrive. */
#include <manygrep.h>
#include <stdio.h>
#include <unistd.h>

static int print_matches(void *list, const manygrep_match *matches, size_t count) {
    for (size_t i = 0; i < count; i++) {
        size_t length;
        const char *entry = manygrep_list_entry(list, matches[i].entry, &length);
        printf("%.*s at %llu\n", (int)length, entry, (unsigned long long)matches[i].offset);
    }
    return fflush(stdout) != 0; /* stops the search once nothing can be written */
}

static manygrep_status search_input(manygrep_scanner *scanner, manygrep_list *list) {
    manygrep_stream *stream;
    manygrep_status status =
        manygrep_stream_begin(scanner, MANYGREP_LEFTMOST_LONGEST, print_matches, list, &stream);
    if (status != MANYGREP_OK)
        return status;
    static char piece[1 << 20];
    ssize_t size = 0;
    while (status == MANYGREP_OK && (size = read(STDIN_FILENO, piece, sizeof piece)) > 0)
        status = manygrep_stream_feed(stream, piece, (size_t)size);
    if (size < 0)
        perror("standard input");
    status = manygrep_stream_end(stream);
    return size < 0 ? MANYGREP_ERROR_IO : status;
}

int main(int argc, char **argv) {
    const manygrep_list_options options = {
        .struct_size = sizeof options,
        .flags = MANYGREP_WHOLE_WORDS | MANYGREP_IGNORE_CASE | MANYGREP_UTF8,
    };
    manygrep_list *list = NULL;
    manygrep_scanner *scanner = NULL;
    manygrep_status status =
        manygrep_list_create((const char *const *)argv + 1, NULL, (size_t)argc - 1, &options, &list);
    if (status == MANYGREP_OK)
        status = manygrep_scanner_create(list, NULL, &scanner);
    if (status == MANYGREP_OK)
        status = search_input(scanner, list);
    if (status != MANYGREP_OK)
        fprintf(stderr, "%s. %s\n", manygrep_status_text(status), manygrep_last_error());
    manygrep_scanner_free(scanner);
    manygrep_list_free(list);
    return status != MANYGREP_OK;
}
