/* Entries are expanded on all threads, in two passes. The first counts the bytes and the keys of each, which
 * tells where they go, and the second writes them.
 *
 * Under `both_strands` an entry's text is followed by its reverse complement, and the second half of its keys
 * lies there. */
#include "query/expansion.h"

#include "base/threads.h"
#include "query/hosts.h"
#include "query/strands.h"
#include "record/vector.h"

#include <stdatomic.h>

enum {
    ENTRIES_AT_ONCE = 256
};

/* An entry's amounts in the first pass, and the sums before it in the second. */
struct amounts_of_entry {
    uint64_t bytes, keys;
};

struct expansion {
    struct query *query;
    const struct passages *passages;
    const struct query_options *options;
    struct amounts_of_entry *amounts;
    struct draft *keys; /* NULL in the first pass */
    atomic_bool lacks_memory, has_long_key;
};

const uint8_t *passage_of(const struct query *query, const struct passages *passages, size_t entry,
                          size_t *size) {
    if (!query->has_passages)
        return list_entry(query->entries, entry, size);
    const uint64_t *ends = (const uint64_t *)passages->ends.bytes;
    const uint64_t start = entry > 0 ? ends[entry - 1] : 0;
    *size = ends[entry] - start;
    return passages->bytes.bytes + start;
}

static bool is_address_range(const struct query *query, size_t entry) {
    return query->hosts && query->hosts->kinds[entry] == HOST_ADDRESSES;
}

/* One thread's memory. */
struct workbench {
    struct buffer given, text;
};

/* Sets `bench->text` to one strand of an entry. */
static manygrep_status make_text(const struct expansion *expansion, size_t entry, struct workbench *bench) {
    size_t size;
    const uint8_t *bytes = passage_of(expansion->query, expansion->passages, entry, &size);
    const struct hosts *hosts = expansion->query->hosts;
    if (is_address_range(expansion->query, entry)) {
        TRY(hosts_spell_starts(hosts, bytes, size, &bench->text));
        bench->text.size = list_fold(expansion->query->entries, bench->text.bytes, bench->text.size);
        return MANYGREP_OK;
    }
    if (hosts)
        hosts_narrow_to_key(hosts->kinds[entry], &bytes, &size);
    struct buffer *copy = expansion->options->form ? &bench->given : &bench->text;
    copy->size = 0;
    TRY(buffer_reserve(copy, size + VECTOR_SLACK));
    TRY(buffer_append(copy, bytes, size));
    if (expansion->options->form)
        TRY(normalize_string(expansion->options->form, copy->bytes, size, &bench->text, NULL));
    bench->text.size = list_fold(expansion->query->entries, bench->text.bytes, bench->text.size);
    return MANYGREP_OK;
}

/* Where the next key goes. */
struct key_writer {
    struct expansion *expansion;
    uint32_t words;  /* in a key, or 0 */
    uint64_t *spans; /* NULL while counting */
    uint64_t count;
};

static struct key_writer key_writer_for(struct expansion *expansion, size_t entry) {
    return (struct key_writer){
        expansion, .words = is_address_range(expansion->query, entry) ? 1 : expansion->options->ngram_words};
}

static inline void add_key(struct key_writer *writer, uint64_t start, size_t length) {
    if (length > LONGEST_ENTRY)
        writer->expansion->has_long_key = true;
    if (writer->spans)
        writer->spans[writer->count] = span_make(start, (uint32_t)length, 0);
    writer->count++;
}

static size_t end_of_word(const uint8_t *text, size_t size, size_t from) {
    const uint8_t *space = memchr(text + from, ' ', size - from);
    return space ? (size_t)(space - text) : size;
}

/* Single spaces lie between the words. */
static void add_ngrams(struct key_writer *writer, const uint8_t *text, size_t size, uint64_t start) {
    size_t first = 0;
    for (size_t next = 0, words = 1; next < size; words++) {
        const size_t end = end_of_word(text, size, next);
        next = end + 1;
        if (words >= writer->words) {
            add_key(writer, start + first, end - first);
            first = end_of_word(text, size, first) + 1;
        }
    }
}

/* The keys of a text that lies at `start` among those of all entries. */
static void add_keys(struct key_writer *writer, const uint8_t *text, size_t size, uint64_t start) {
    const struct query_options *options = writer->expansion->options;
    if (writer->words > 0)
        add_ngrams(writer, text, size, start);
    else if (options->kmer_length == 0)
        add_key(writer, start, size);
    else if (!writer->spans)
        writer->count += size - SMALLER(size, options->kmer_length - 1);
    else
        for (size_t at = 0; at + options->kmer_length <= size; at++)
            add_key(writer, start + at, options->kmer_length);
}

/* An entry that is given empty matches everywhere, as in grep. One that has only become empty must not. */
static bool is_emptied(const struct query *query, size_t entry, size_t size) {
    size_t given;
    list_entry(query->entries, entry, &given);
    return size == 0 && (given > 0 || query->has_passages || query->hosts);
}

static void count_entry(struct expansion *expansion, size_t entry, const struct buffer *text) {
    const unsigned strands = 1 + expansion->options->both_strands;
    struct key_writer writer = key_writer_for(expansion, entry);
    if (!is_emptied(expansion->query, entry, text->size))
        add_keys(&writer, text->bytes, text->size, 0);
    expansion->amounts[entry] = (struct amounts_of_entry){strands * text->size, strands * writer.count};
}

static void write_entry(struct expansion *expansion, size_t entry, const struct buffer *text) {
    const struct amounts_of_entry before = expansion->amounts[entry];
    struct key_writer writer = key_writer_for(expansion, entry);
    writer.spans = (uint64_t *)expansion->keys->spans.bytes;
    writer.count = before.keys;
    uint8_t *bytes = memcpy(expansion->keys->bytes.bytes + before.bytes, text->bytes, text->size);
    add_keys(&writer, bytes, text->size, before.bytes);
    if (expansion->options->both_strands) {
        reverse_complement(bytes, text->size, bytes + text->size);
        add_keys(&writer, bytes + text->size, text->size, before.bytes + text->size);
    }
}

static void expand_some(void *context, size_t from, size_t to) {
    struct expansion *expansion = context;
    const struct amounts_of_entry *amounts = expansion->amounts;
    struct workbench bench = {0};
    for (size_t entry = from; entry < to && !expansion->lacks_memory; entry++) {
        if (expansion->keys ? amounts[entry].keys == amounts[entry + 1].keys
                            : expansion->query->entries->repeated[entry])
            continue;
        if (make_text(expansion, entry, &bench) != MANYGREP_OK)
            expansion->lacks_memory = true;
        else
            (expansion->keys ? write_entry : count_entry)(expansion, entry, &bench.text);
    }
    buffer_free(&bench.given);
    buffer_free(&bench.text);
}

static manygrep_status run_pass(struct expansion *expansion) {
    const size_t count = expansion->query->entries->count;
    parallel_for(expansion->options->matching.threads, count,
                 expansion->passages->bytes.size > count * KIB ? 1 : ENTRIES_AT_ONCE, expand_some, expansion);
    if (expansion->has_long_key)
        return FAIL(MANYGREP_ERROR_LIMIT,
                    "an entry is longer than the %zu MiB that can be matched whole; search for "
                    "its parts with --kmers or --ngrams",
                    LONGEST_ENTRY / MIB);
    return expansion->lacks_memory ? FAIL_MEMORY() : MANYGREP_OK;
}

/* Turns the amounts into sums, and notes the entries that have no key. */
static void place_entries(struct expansion *expansion) {
    struct query *query = expansion->query;
    const bool is_cut = expansion->options->ngram_words > 0 || expansion->options->kmer_length > 0;
    struct skipped *skipped = is_cut ? &query->too_short : &query->emptied;
    struct amounts_of_entry sum = {0};
    for (size_t entry = 0; entry <= query->entries->count; entry++) {
        const struct amounts_of_entry own = expansion->amounts[entry];
        expansion->amounts[entry] = sum;
        query->first_keys[entry] = (uint32_t)sum.keys;
        sum = (struct amounts_of_entry){sum.bytes + (own.keys > 0 ? own.bytes : 0), sum.keys + own.keys};
        if (own.keys == 0 && entry < query->entries->count && !query->entries->repeated[entry] &&
            skipped->count++ == 0)
            skipped->first = entry;
    }
}

static manygrep_status run_passes(struct expansion *expansion, struct draft *keys) {
    TRY(run_pass(expansion));
    place_entries(expansion);
    const struct amounts_of_entry total = expansion->amounts[expansion->query->entries->count];
    if (total.keys > MOST_ENTRIES)
        return FAIL(MANYGREP_ERROR_LIMIT, "the entries expand into more than %zu keys; split the list",
                    MOST_ENTRIES);
    TRY(draft_check_limits(total.keys, total.bytes));
    TRY(buffer_reserve(&keys->bytes, total.bytes + ENTRY_PADDING));
    TRY(buffer_reserve(&keys->spans, total.keys * sizeof(uint64_t)));
    keys->bytes.size = total.bytes;
    keys->spans.size = total.keys * sizeof(uint64_t);
    expansion->keys = keys;
    return run_pass(expansion);
}

manygrep_status expand_entries(struct query *query, const struct passages *passages,
                               const struct query_options *options, struct draft *keys) {
    const size_t count = query->entries->count + 1;
    struct expansion expansion = {query, passages, options,
                                  .amounts = block_allocate(count * sizeof *expansion.amounts)};
    query->first_keys = block_allocate(count * sizeof *query->first_keys);
    const manygrep_status status =
        expansion.amounts && query->first_keys ? run_passes(&expansion, keys) : FAIL_MEMORY();
    block_free(expansion.amounts, count * sizeof *expansion.amounts);
    return status;
}
