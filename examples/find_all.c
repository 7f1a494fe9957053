/* The matches of a few words in a text, as an array. */
#include <manygrep.h>
#include <stdio.h>
#include <string.h>

int main(void) {
    const char *words[] = {"he", "she", "hers"}, *text = "ushers";
    manygrep_list *list;
    manygrep_match *matches;
    size_t count;
    if (manygrep_list_create(words, NULL, 3, NULL, &list) != MANYGREP_OK ||
        manygrep_find_all(list, text, strlen(text), MANYGREP_ALL, &matches, &count) != MANYGREP_OK) {
        fprintf(stderr, "%s\n", manygrep_last_error());
        return 1;
    }
    for (size_t i = 0; i < count; i++)
        printf("%s at %llu\n", words[matches[i].entry], (unsigned long long)matches[i].offset);
    manygrep_matches_free(matches);
    manygrep_list_free(list);
}
