/* A list is a set of entries together with the tables that find them in a text. It is built once from a
 * draft, and its tables never change after that, so any number of searches can read it without a lock.
 * What an engine derives from the tables, such as a GPU's copy, is attached to the list and freed with it. */
#ifndef LIST_LIST_H
#define LIST_LIST_H

#include "list/draft.h"
#include "list/tables.h"

#include <pthread.h>

struct list_options {
    bool utf8; /* case, words and the edges of a match know UTF-8; otherwise bytes and ASCII */
    bool ignore_case;
    bool whole_words;
    bool whole_lines;         /* wins over whole_words */
    bool strict_lines;        /* under whole_lines, a CR before the LF and a BOM are part of the line */
    const char *word_chars;   /* more characters that belong to words, or NULL */
    bool words_end_at_spaces; /* all but the space and NUL belongs to words */

    bool knows_words;     /* its rules tell word characters even without whole_words */
    bool entries_overlap; /* in the draft's bytes; list_fold must then have folded those */
    bool notes_equals;    /* the list gets `first_equal` */
    unsigned threads;     /* 0: the usable cores */

    /* An engine may leave out a match that follows an ASCII letter or digit, unless that ends an escape
     * (\n, %2F), or the match starts with a dot or beyond ASCII. */
    bool for_hosts;
};

/* Something made from a list that lives as long as it does, such as a device's copy of the tables. */
struct attachment {
    struct attachment *next;
    void (*release)(struct attachment *attachment);
};

/* Memory from block_allocate that the list owns. */
struct allocation {
    void *memory;
    size_t size;
};

struct manygrep_list {
    struct tables tables;
    size_t count;          /* entries, equal and empty ones included */
    struct draft spelled;  /* the entries as given */
    struct draft folded;   /* the entries with their case folded; empty if that changes none */
    uint8_t *repeated;     /* per entry: an earlier one is equal to it */
    uint32_t *first_equal; /* per entry that is repeated: the first such; NULL unless it was asked for */

    struct buffer allocations; /* a struct allocation for all else that the tables point into */

    pthread_mutex_t lock; /* guards `attachments`, the only thing that changes */
    struct attachment *attachments;
};

/* The bytes of text that one match can take. */
static inline uint32_t list_longest(const manygrep_list *list) {
    return list->tables.entries.longest;
}

/* Takes the draft's memory and leaves it empty, also on failure. An empty entry marks lines, and is
 * never among matches or tallies. */
manygrep_status list_build(struct draft *draft, const struct list_options *options, manygrep_list **list);

/* Takes NULL. */
void list_free(manygrep_list *list);

/* An entry as it was given; `index` is below `list->count`. */
const uint8_t *list_entry(const manygrep_list *list, size_t index, size_t *length);

/* Only while a list, or what it is part of, is being built. `earlier` may be repeated itself. */
static inline void list_note_repeated(manygrep_list *list, uint32_t entry, uint32_t earlier) {
    list->repeated[entry] = true;
    if (list->first_equal)
        list->first_equal[entry] = earlier;
}

/* After that, makes `first_equal` true to its name. */
void list_find_first_equals(manygrep_list *list);

/* Folds the case of some bytes as the list does, if it does, and returns their new size, which is no larger.
 */
size_t list_fold(const manygrep_list *list, uint8_t *bytes, size_t size);

/* The one character that stands for all cases of this one, by Unicode. It needs no list, but is slow beyond
 * ASCII. */
uint32_t fold_code(uint32_t code);

#endif
