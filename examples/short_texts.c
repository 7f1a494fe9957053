/* Keeps one scanner for many short texts, and times a call. The texts are TEXT cut into 100 bytes each. */
#include <manygrep.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    SHORT = 100,
    MOST_READ = 1 << 24
};

static size_t read_file(const char *path, char *bytes) {
    FILE *file = fopen(path, "rb");
    const size_t size = file ? fread(bytes, 1, MOST_READ, file) : 0;
    if (!file || ferror(file) || size == MOST_READ) {
        fprintf(stderr, "%s: cannot be read, or is not under 16 MiB\n", path);
        exit(1);
    }
    fclose(file);
    return size;
}

static void check(manygrep_status status) {
    if (status != MANYGREP_OK) {
        fprintf(stderr, "%s\n", manygrep_last_error());
        exit(1);
    }
}

static int count_matches(void *sum, const manygrep_match *matches, size_t count) {
    (void)matches;
    *(size_t *)sum += count;
    return 0;
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fprintf(stderr, "usage: short_texts LIST TEXT\n");
        return 1;
    }
    static char bytes[MOST_READ];
    manygrep_list *list;
    manygrep_scanner *scanner;
    check(manygrep_list_parse(bytes, read_file(argv[1], bytes), NULL, &list));
    check(manygrep_scanner_create(list, NULL, &scanner));

    const size_t texts = read_file(argv[2], bytes) / SHORT;
    size_t matches = 0;
    const clock_t start = clock();
    for (size_t i = 0; i < texts; i++)
        check(manygrep_scan(scanner, bytes + i * SHORT, SHORT, MANYGREP_ALL, count_matches, &matches));
    const double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
    printf("%zu matches in %zu texts, %.0f ns a call\n", matches, texts, texts ? seconds * 1e9 / texts : 0);

    manygrep_scanner_free(scanner);
    manygrep_list_free(list);
}
