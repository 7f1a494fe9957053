/* These workloads search sequencing reads in FASTQ. One list has read ids, which all start alike, and the
 * others have a random genome, as 31-mers or as FASTA. */
#include "bench/generator/generator.h"

#include <stdlib.h>

enum {
    BASES = 150,
    READ_SIZE = 352, /* its four lines */
    LISTED_IDS = 1000000,
    ID_PERIOD = 3,
    ALL_IDS = LISTED_IDS * ID_PERIOD, /* then they repeat, so that a third is listed at any size */
    KMERS = 1000000,
    KMER_SIZE = 31,
    GENOME_SIZE = KMERS + KMER_SIZE - 1,
    GENOME_PERIOD = 2000, /* one read in this many is cut from the genome */
    FASTA_BASES = 5000000,
    FASTA_WIDTH = 80
};

static const char complements[256] = {['A'] = 'T', ['C'] = 'G', ['G'] = 'C', ['T'] = 'A'};

/* Instrument, run and flow cell, then lane, tile, x and y. All have one length, so none is in another. */
static char *put_id(const struct job *job, char *out, uint64_t id) {
    struct random random = random_for(job->seed, FOR_READ_ID, id);
    out = put_digits(put_string(out, "A00917:41:HV7KJDSX3:"), 1 + id / 750000, 1);
    out = put_digits(put_string(out, ":"), 1101 + id % 750000 / 10000, 4);
    out = put_digits(put_string(out, ":"), 10000 + random_below(&random, 22000), 5);
    return put_digits(put_string(out, ":"), 10000 + id % 10000 * 3 + random_below(&random, 3), 5);
}

static char *put_id_entry(const struct job *job, const void *context, uint64_t index, char *out) {
    (void)context;
    return put_string(put_id(job, out, planted_in_stretch(job->seed, FOR_ID_HITS, ID_PERIOD, index)), "\n");
}

manygrep_status write_id_list(struct job *job, const char *path, uint32_t scale) {
    (void)scale;
    return write_items(job, path, LISTED_IDS, READ_SIZE, put_id_entry, NULL);
}

/* Four symbols for each value of a random byte. */
struct alphabet {
    char quads[256][4];
};

struct sequencer {
    struct alphabet bases;
    struct alphabet qualities;
    char genome[GENOME_SIZE + ITEM_SLACK];
};

static char *put_symbols(char *out, const struct alphabet *alphabet, struct random *random, size_t count) {
    for (size_t i = 0; i < count; i += 32) {
        uint64_t bits = random_next(random);
        for (size_t j = 0; j < 32; j += 4, bits >>= 8)
            memcpy(out + i + j, alphabet->quads[bits & 255], 4);
    }
    return out + count;
}

/* Free it with free(). */
static struct sequencer *make_sequencer(const struct job *job) {
    struct sequencer *sequencer = malloc(sizeof *sequencer);
    if (!sequencer)
        return NULL;
    struct random random = random_for(job->seed, FOR_GENOME, 0);
    for (int byte = 0; byte < 256; byte++)
        for (int i = 0; i < 4; i++) {
            sequencer->bases.quads[byte][i] = "ACGT"[byte >> 2 * i & 3];
            sequencer->qualities.quads[byte][i] = "FFFFFFFFFFFFF::,"[random_below(&random, 16)];
        }
    put_symbols(sequencer->genome, &sequencer->bases, &random, GENOME_SIZE);
    return sequencer;
}

static manygrep_status write_sequenced(const struct job *job, const char *path, uint64_t count, size_t size,
                                       put_item *put) {
    struct sequencer *sequencer = make_sequencer(job);
    manygrep_status status = sequencer ? write_items(job, path, count, size, put, sequencer) : FAIL_MEMORY();
    free(sequencer);
    return status;
}

static char *put_kmer(const struct job *job, const void *context, uint64_t index, char *out) {
    (void)job;
    const struct sequencer *sequencer = context;
    return put_string(put_bytes(out, sequencer->genome + index, KMER_SIZE), "\n");
}

manygrep_status write_kmer_list(struct job *job, const char *path, uint32_t scale) {
    (void)scale;
    return write_sequenced(job, path, KMERS, KMER_SIZE + 1, put_kmer);
}

/* The first million bases are those that reads are cut from, half of them on the other strand. */
static char *put_fasta_line(const struct job *job, const void *context, uint64_t index, char *out) {
    const struct sequencer *sequencer = context;
    struct random random = random_for(job->seed, FOR_GENOME_LINE, index);
    const uint64_t start = index * FASTA_WIDTH;
    out = put_string(out, index == 0 ? ">chromosome random\n" : "");
    if (start < KMERS / 2)
        out = put_bytes(out, sequencer->genome + start, FASTA_WIDTH);
    else if (start < KMERS)
        for (uint64_t at = start; at < start + FASTA_WIDTH; at++)
            *out++ = complements[(uint8_t)sequencer->genome[KMERS - 1 - (at - KMERS / 2)]];
    else
        out = put_symbols(out, &sequencer->bases, &random, FASTA_WIDTH);
    return put_string(out, "\n");
}

manygrep_status write_genome(struct job *job, const char *path, uint32_t scale) {
    (void)scale;
    return write_sequenced(job, path, FASTA_BASES / FASTA_WIDTH, READ_SIZE, put_fasta_line);
}

static char *put_read(const struct job *job, const void *context, uint64_t index, char *out) {
    const struct sequencer *sequencer = context;
    struct random random = random_for(job->seed, FOR_READ, index);
    out = put_string(put_id(job, put_string(out, "@"), index % ALL_IDS), " 1:N:0:1\n");
    if (is_planted(job->seed, FOR_GENOME_HITS, GENOME_PERIOD, index))
        out = put_bytes(out, sequencer->genome + random_below(&random, GENOME_SIZE - BASES + 1), BASES);
    else
        out = put_symbols(out, &sequencer->bases, &random, BASES);
    out = put_symbols(put_string(out, "\n+\n"), &sequencer->qualities, &random, BASES);
    return put_string(out, "\n");
}

manygrep_status write_reads(struct job *job, const char *path) {
    return write_sequenced(job, path, job->size / READ_SIZE, READ_SIZE, put_read);
}

uint64_t id_hits(const struct job *job) {
    uint64_t reads = job->size / READ_SIZE;
    return reads / ALL_IDS * LISTED_IDS + planted_before(job->seed, FOR_ID_HITS, ID_PERIOD, reads % ALL_IDS);
}

uint64_t kmer_hits(const struct job *job) {
    return planted_before(job->seed, FOR_GENOME_HITS, GENOME_PERIOD, job->size / READ_SIZE);
}
