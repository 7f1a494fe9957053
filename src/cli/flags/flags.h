/* One table describes every flag. The parser, --help, the man page and the shell completions are all made
 * from it, so they cannot disagree. */
#ifndef CLI_FLAGS_FLAGS_H
#define CLI_FLAGS_FLAGS_H

#include "base/portable.h"

/* A topic is something that a user may want to do. --help and the man page have them in this order, and list
 * each flag under one. */
enum topic_id {
    TOPIC_BASICS,
    TOPIC_ENTRIES,
    TOPIC_LISTS,
    TOPIC_LOGS,
    TOPIC_CORPUS,
    TOPIC_READS,
    TOPIC_EXPRESSIONS,
    TOPIC_REDACTING,
    TOPIC_READING,
    TOPIC_CHOOSING,
    TOPIC_SCRIPTS,
    TOPIC_LAYOUT,
    TOPIC_SPEED,
    TOPIC_ABOUT,

    NUMBER_OF_TOPICS
};

/* The flags of one topic are listed in this order, and so are those that an abbreviation could mean. */
enum flag_id {
    FLAG_FILE,
    FLAG_REGEXP,
    FLAG_LISTS_IN,
    FLAG_LIST_COLUMN,
    FLAG_LIST_SEPARATOR,
    FLAG_LIST_FORMAT,
    FLAG_TRIM,
    FLAG_FIXED_STRINGS,
    FLAG_EXTENDED_REGEXP,
    FLAG_BASIC_REGEXP,
    FLAG_PERL_REGEXP,

    FLAG_IGNORE_CASE,
    FLAG_NO_IGNORE_CASE,
    FLAG_WORD_REGEXP,
    FLAG_WORD_CHARS,
    FLAG_LINE_REGEXP,
    FLAG_HOSTS,
    FLAG_INVERT_MATCH,
    FLAG_MAX_COUNT,

    FLAG_RECORDS,
    FLAG_FIELD,
    FLAG_NORMALIZE,
    FLAG_NGRAMS,
    FLAG_KMERS,
    FLAG_BOTH_STRANDS,

    FLAG_ONLY_MATCHING,
    FLAG_COUNT,
    FLAG_FILES_WITH_MATCHES,
    FLAG_FILES_WITHOUT_MATCH,
    FLAG_QUIET,
    FLAG_NO_MESSAGES,
    FLAG_COLOR,
    FLAG_LINE_BUFFERED,

    FLAG_JSON,
    FLAG_OVERLAP,
    FLAG_COUNT_ENTRIES,
    FLAG_UNMATCHED,

    FLAG_REPLACE,
    FLAG_REPLACE_COLUMN,
    FLAG_PASSTHRU,

    FLAG_LINE_NUMBER,
    FLAG_BYTE_OFFSET,
    FLAG_WITH_FILENAME,
    FLAG_NO_FILENAME,
    FLAG_LABEL,
    FLAG_INITIAL_TAB,
    FLAG_NULL,

    FLAG_AFTER_CONTEXT,
    FLAG_BEFORE_CONTEXT,
    FLAG_CONTEXT,
    FLAG_GROUP_SEPARATOR,
    FLAG_NO_GROUP_SEPARATOR,

    FLAG_RECURSIVE,
    FLAG_DEREFERENCE_RECURSIVE,
    FLAG_INCLUDE,
    FLAG_EXCLUDE,
    FLAG_EXCLUDE_FROM,
    FLAG_EXCLUDE_DIR,
    FLAG_DIRECTORIES,
    FLAG_DEVICES,

    FLAG_ARCHIVES,
    FLAG_ENCODING,
    FLAG_STRICT,
    FLAG_TEXT,
    FLAG_SKIP_BINARY,
    FLAG_BINARY_FILES,
    FLAG_NULL_DATA,
    FLAG_BINARY,

    FLAG_ENGINE,
    FLAG_DEVICE,
    FLAG_THREADS,
    FLAG_SHARD,
    FLAG_PROGRESS,
    FLAG_STATS,
    FLAG_LIST_DEVICES,

    FLAG_HELP,
    FLAG_VERSION,

    NUMBER_OF_FLAGS
};

enum flag_trait {
    OWN = 1,            /* grep lacks it, so it gives way where an abbreviation fits one of grep's too */
    OPTIONAL_VALUE = 2, /* which must then follow an equals sign */
    FILE_VALUE = 4,
    AFTER_0_1 = 8 /* it gives way to the flags of release 0.1 too, so their abbreviations keep working */
};

struct flag {
    const char *letters; /* the short form, then its undocumented synonyms; may be empty */
    const char *name;    /* the long form, or NULL */
    const char *value;   /* what the manual calls its value, or NULL if it takes none */
    const char *summary; /* for --help and completions: no brackets, backslashes or single quotes */
    enum topic_id topic; /* under which it is listed */
    unsigned traits;     /* enum flag_trait */
    const char *alias;   /* another long form, or NULL */
    const char *choices; /* the values, with spaces between them, or NULL if they are free */
    const char *details; /* sentences for the man page, or NULL */
};

static inline const char *how_many_choices(const struct flag *flag) {
    return strchr(flag->value, ',') ? "any" : "one";
}

struct topic {
    const char *heading;
    const char *example; /* the arguments of a command that works in data/sample, or NULL */
    const char *note;    /* a sentence that fits one line of --help, or NULL */
};

extern const struct flag flags[NUMBER_OF_FLAGS];
extern const struct topic topics[NUMBER_OF_TOPICS];

#endif
