/* manygrep-generate writes the benchmark's lists and texts. Each file is a row of items, such as log lines or
 * entries, and an item depends only on the seed and its index. So any thread can make any item, and the bytes
 * never depend on the threads. See docs/internals/benchmark.md. */
#ifndef BENCH_GENERATOR_GENERATOR_H
#define BENCH_GENERATOR_GENERATOR_H

#include "base/memory.h"
#include "bench/generator/random.h"

struct span {
    const char *bytes;
    size_t size;
};

/* Padded, so that a copy is one load and one store. */
struct short_word {
    char letters[15];
    uint8_t size;
};

struct job {
    uint64_t seed;
    uint64_t size;            /* the most bytes in a text */
    unsigned threads;         /* 0: the usable cores */
    const char *dictionaries; /* NULL: where Debian keeps them */
    const char *sources;      /* a folder of source code */

    /* Each is empty until its load_ function has run. */
    struct buffer gcide;
    struct buffer insane;
    struct span *words; /* lower case, 6 letters or more, shuffled */
    uint32_t word_count;
    struct short_word *short_words; /* those of the words that fit */
    uint32_t short_word_count;
    struct buffer json;            /* gcide as JSON Lines */
    struct buffer prose;           /* see documents.c */
    struct short_word *rare_words; /* some that the prose lacks */
    struct buffer code;            /* the sources, joined */

    /* The lines of the texts whose lines vary in size, once those are written. */
    uint64_t documents, events, host_names, scans;
};

/* dictionaries.c */
manygrep_status read_dictionary(const struct job *job, const char *name, struct buffer *contents);
manygrep_status load_gcide(struct job *job);
manygrep_status load_words(struct job *job);
manygrep_status each_paragraph(struct job *job, manygrep_status (*take)(struct job *job, size_t id,
                                                                        const uint8_t *from, size_t size));
void unload_all(struct job *job);

/* sources.c */
manygrep_status load_code(struct job *job);

/* output.c */

/* Puts item `index` at `out` and returns its end. It may scribble on ITEM_SLACK bytes more. */
typedef char *put_item(const struct job *job, const void *context, uint64_t index, char *out);
enum {
    ITEM_SLACK = 64
};

/* Writes items 0 to count - 1, none longer than `longest`, in order, from many threads. */
manygrep_status write_items(const struct job *job, const char *path, uint64_t count, size_t longest,
                            put_item *put, const void *context);

/* Writes as many items as fit in the job's size, and counts them. Each is one line, of about `usual` bytes.
 */
manygrep_status write_lines(const struct job *job, const char *path, size_t usual, size_t longest,
                            put_item *put, const void *context, uint64_t *count);

/* Repeats `unit`, which is whole lines, for as many lines as fit in the job's size. */
manygrep_status write_repeated(const struct job *job, const char *path, const struct buffer *unit);
manygrep_status write_file(const char *path, const void *bytes, size_t size);
manygrep_status make_folder(const char *path);

/* Calls `write` for each index below `count`, on the job's threads. Returns the failure of the lowest. */
manygrep_status write_each(const struct job *job, size_t count,
                           manygrep_status (*write)(const void *context, size_t index), const void *context);

/* samples.c */

/* Sets `piece` if one starts at `at`, in a text of whole lines. Returns the next place where one may start.
 */
typedef const char *cut_piece(const char *at, struct span *piece);

struct sampling {
    const struct buffer *text;
    const char *text_name; /* the two names are for the error where the text has no piece */
    cut_piece *cut;
    const char *piece_name;
};

/* Writes up to `most` of the distinct pieces, in a random order. */
manygrep_status write_sample(const struct job *job, const char *path, uint32_t most,
                             const struct sampling *sampling);

/* The parts of a workload. `scale` is the number of entries, unless a comment says otherwise. */
typedef manygrep_status write_list(struct job *job, const char *path, uint32_t scale);
typedef manygrep_status write_text(struct job *job, const char *path);
typedef uint64_t count_hits(const struct job *job);

/* prose.c */
write_list write_word_list, write_russian_list, write_chinese_list;
write_list write_whole_dictionary; /* has no scale */
write_text write_gcide, write_russian, write_chinese, write_tree;

/* ngrams.c */
write_list write_ngram_list;
write_text write_json_lines;

/* Takes `count` words in a row, none over LONGEST_WORD, from a random line. False if it finds none. */
bool take_words(const struct buffer *lines, struct random *random, struct span *words, size_t count);
enum {
    LONGEST_WORD = 40
};

/* documents.c */
write_list write_test_set;
write_list write_rare_list; /* has no scale */
write_text write_documents;
count_hits rare_hits, leak_hits;

/* logs.c */
write_list write_indicator_list;
write_list write_url_list;   /* has no scale */
write_list write_mixed_list; /* scale: the indicators among its entries */
write_text write_logs, write_url_logs;
count_hits indicator_hits, mixed_hits, url_hits;
char *put_hex(char *out, struct random *random, size_t count); /* `count` is a multiple of 8 */
char *put_word(const struct job *job, char *out, struct random *random);
char *put_host(const struct job *job, char *out, struct random *random, bool listed);
char *put_ipv4(char *out, uint32_t address);
char *put_time(char *out, uint64_t line);

/* hosts.c */
write_list write_host_list; /* scale: the ranges after its million names */
write_text write_traffic;
count_hits name_hits, host_hits;
char *put_listed_name(const struct job *job, char *out, uint64_t index);
char *put_listed_range(const struct job *job, char *out, uint64_t index);
char *put_address_in_range(const struct job *job, char *out, uint64_t index, struct random *random);
enum {
    RANGES = 100000 /* the logs avoid this many */
};

/* feeds.c */
write_list write_feeds; /* makes a folder */

/* expressions.c */
write_list write_expression_list;
write_text write_host_names;
count_hits expression_hits;

/* reads.c */
write_list write_id_list, write_kmer_list, write_genome; /* have no scale */
write_text write_reads;
count_hits id_hits, kmer_hits;

/* runs.c */
write_list write_run_list; /* scale: a factor on the lengths */
write_list write_nested_list;
write_text write_run;
count_hits run_hits, nested_hits;

/* excerpts.c */
write_list write_identifier_list, write_line_list, write_phrase_list; /* scale: the most entries */
write_text write_code;

/* addresses.c */
write_list write_address_list;
write_text write_flows;

/* hashes.c */
write_list write_hash_list; /* scale: the codes after its hashes */
write_text write_scans;
count_hits hash_hits, hash_and_code_hits;
enum {
    CODES = 200 /* the log draws from this many */
};

/* padded.c */
write_list write_padded_list;
write_text write_disk;
count_hits signature_hits;
enum {
    SIGNATURES = 3000 /* the text draws from this many */
};

static inline char *put_bytes(char *out, const void *bytes, size_t size) {
    memcpy(out, bytes, size);
    return out + size;
}

static inline char *put_string(char *out, const char *string) {
    return put_bytes(out, string, strlen(string));
}

/* The last `width` decimal digits of the value. */
static inline char *put_digits(char *out, uint64_t value, int width) {
    for (int i = width - 1; i >= 0; i--, value /= 10)
        out[i] = (char)('0' + value % 10);
    return out + width;
}

#endif
