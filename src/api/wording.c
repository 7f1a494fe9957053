/* One table holds every phrase of a message that names a flag. */
#include "api/wording.h"

#include <stdio.h>

/* A phrase comes before any that it starts with. */
static const struct phrase {
    const char *command, *library;
} phrases[] = {
    {"add --list-format=jsonl --list-column=KEY", "set MANYGREP_LIST_JSONL and `columns`"},
    {"--list-format=jsonl", "MANYGREP_LIST_JSONL"},
    {"--list-format=fasta", "MANYGREP_LIST_FASTA"},
    {"--list-format=feed", "MANYGREP_LIST_FEED"},
    {"--list-column=NAME", "`columns`"},
    {"--list-column", "`columns`"},
    {"--list-separator", "`separator`"},
    {"--replace-column", "`replacement_column`"},
    {"--trim", "MANYGREP_TRIM"},
    {"--normalize=space", "MANYGREP_NORMALIZE_SPACE"},
    {"--normalize", "`normalize`"},
    {"under -z, in a --field", "under MANYGREP_NULL_DATA, in a field"},
    {"--ngrams", "`ngrams`"},
    {"--kmers", "`kmers`"},
    {"--archives", "MANYGREP_ARCHIVES"},
    {"--encoding", "`encoding`"},
    {"a file and a -f of", "a file of"},
    {"--lists-in finds no file there", "the folder holds no file"},
    {"--lists-in reads only regular files", "only regular files are read from a folder"},
    {"--lists-in takes a directory; give one list with -f", "it is not a folder"},
    {"-f takes a file", "a list is a file"},
    {"-P may be meant", "MANYGREP_SYNTAX_PERL may be meant"},
    {"-E, -G and -P", "expressions"},
    {"where -w puts", "where MANYGREP_WHOLE_WORDS puts"},
};

struct message {
    char text[2000];
};

static const struct phrase *phrase_at(const char *text) {
    for (const struct phrase *phrase = phrases; phrase < phrases + COUNT_OF(phrases); phrase++)
        if (strncmp(text, phrase->command, strlen(phrase->command)) == 0)
            return phrase;
    return NULL;
}

/* Appends the text, as far as it fits. A phrase starts after a space. What lies between the first and the
 * last quote is the user's own, and may hold quotes itself. */
static void append_reworded(struct message *message, const char *text) {
    size_t size = strlen(message->text);
    const char *first_quote = strchr(text, '"'), *last_quote = strrchr(text, '"');
    for (const char *at = text; *at;) {
        const bool is_quoted = first_quote && at > first_quote && at < last_quote;
        const struct phrase *phrase = !is_quoted && (at == text || at[-1] == ' ') ? phrase_at(at) : NULL;
        const size_t length = SMALLER(phrase ? strlen(phrase->library) : 1, sizeof message->text - 1 - size);
        memcpy(message->text + size, phrase ? phrase->library : at, length);
        size += length;
        at += phrase ? strlen(phrase->command) : 1;
    }
    message->text[size] = '\0';
}

manygrep_status reworded(manygrep_status status) {
    if (status == MANYGREP_OK || status == MANYGREP_STOPPED)
        return status;
    struct message message = {""};
    append_reworded(&message, failure_message());
    return FAIL(status, "%s", message.text);
}

void pass_on_warning(manygrep_warning_callback *callback, void *context, const struct remark *remark) {
    if (!callback)
        return;
    struct message message = {""};
    if (remark->place)
        snprintf(message.text, sizeof message.text, "%.1000s: ", remark->place);
    append_reworded(&message, remark->text);
    const manygrep_warning warning = {sizeof warning, remark->code, remark->file, remark->line, message.text};
    callback(context, &warning);
}
