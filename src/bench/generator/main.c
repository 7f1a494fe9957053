/* A workload pairs a list with a text. This file has the table of them, and the command that writes those
 * that are named. A text that several workloads use is written once. */
#include "bench/generator/generator.h"

#include "base/threads.h"
#include "bench/numbers.h"

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum text {
    GCIDE,
    LOGS,
    READS,
    RUN,
    JSON_LINES,
    URL_LOGS,
    RUSSIAN,
    CHINESE,
    TREE,
    DOCUMENTS,
    TRAFFIC,
    HOST_NAMES,
    CODE,
    FLOWS,
    SCANS,
    DISK,
    TEXT_COUNT
};

static const struct {
    const char *name;
    write_text *write;
} texts[TEXT_COUNT] = {
    [GCIDE] = {"gcide.txt", write_gcide},
    [LOGS] = {"logs.txt", write_logs},
    [READS] = {"reads.fastq", write_reads},
    [RUN] = {"run.txt", write_run},
    [JSON_LINES] = {"gcide.jsonl", write_json_lines},
    [URL_LOGS] = {"urls.txt", write_url_logs},
    [RUSSIAN] = {"russian.txt", write_russian},
    [CHINESE] = {"chinese.txt", write_chinese},
    [TREE] = {"tree", write_tree},
    [DOCUMENTS] = {"documents.jsonl", write_documents},
    [TRAFFIC] = {"traffic.txt", write_traffic},
    [HOST_NAMES] = {"hostnames.txt", write_host_names},
    [CODE] = {"code.txt", write_code},
    [FLOWS] = {"flows.txt", write_flows},
    [SCANS] = {"scans.txt", write_scans},
    [DISK] = {"disk.txt", write_disk},
};

enum {
    STANDARD_COUNT = 12 /* the first rows of the table */
};

static const char leak_flags[] =
    "-i --field=text --normalize=punct --ngrams=13 --list-format=jsonl --list-column=question";
static const char genome_flags[] = "--records=fastq --list-format=fasta --kmers=31 --both-strands";
static const char feed_flags[] = "--hosts --list-format=feed";

static const struct workload {
    const char *name;
    write_list *write;
    uint32_t scale;
    enum text text;
    const char *flags;
    count_hits *hits; /* NULL where the hits are not planted */
} workloads[] = {
    {"w10", write_word_list, 10, GCIDE, "", NULL},
    {"w1k", write_word_list, 1000, GCIDE, "", NULL},
    {"w10k", write_word_list, 10000, GCIDE, "", NULL},
    {"w100k", write_word_list, 100000, GCIDE, "", NULL},
    {"dict", write_whole_dictionary, 0, GCIDE, "", NULL},
    {"ioc100k", write_indicator_list, 100000, LOGS, "", indicator_hits},
    {"ioc1m", write_indicator_list, 1000000, LOGS, "", indicator_hits},
    {"ioc10m", write_indicator_list, 10000000, LOGS, "", indicator_hits},
    {"ids1m", write_id_list, 0, READS, "", id_hits},
    {"runs", write_run_list, 1, RUN, "", run_hits},
    {"mixed1m", write_mixed_list, 1000000, LOGS, "", mixed_hits},
    {"ngrams1m", write_ngram_list, 1000000, JSON_LINES, "-i -w", NULL},
    {"runs10", write_run_list, 10, RUN, "", run_hits},
    {"nested", write_nested_list, 100, RUN, "", nested_hits},
    {"nested10", write_nested_list, 1000, RUN, "", nested_hits},
    {"urls1m", write_url_list, 0, URL_LOGS, "", url_hits},
    {"kmers1m", write_kmer_list, 0, READS, "", kmer_hits},
    {"russian10k", write_russian_list, 10000, RUSSIAN, "", NULL},
    {"chinese10k", write_chinese_list, 10000, CHINESE, "", NULL},
    {"tree10", write_word_list, 10, TREE, "-r", NULL},
    {"tree100k", write_word_list, 100000, TREE, "-r", NULL},
    {"field100k", write_word_list, 100000, DOCUMENTS, "--field=text -i -w", NULL},
    {"rare100k", write_rare_list, 0, DOCUMENTS, "--field=text -i -w", rare_hits},
    {"leaks100k", write_test_set, 2000, DOCUMENTS, leak_flags, leak_hits},
    {"leaks10m", write_test_set, 200000, DOCUMENTS, leak_flags, leak_hits},
    {"reads1m", write_id_list, 0, READS, "-x --records=fastq --field=id", id_hits},
    {"genome5m", write_genome, 0, READS, genome_flags, kmer_hits},
    {"names1m", write_host_list, 0, TRAFFIC, "-i -w", name_hits},
    {"hosts1m", write_host_list, RANGES, TRAFFIC, "--hosts", host_hits},
    {"feeds250k", write_feeds, 250000, TRAFFIC, feed_flags, host_hits},
    {"feeds1m", write_feeds, 1000000, TRAFFIC, feed_flags, host_hits},
    {"feeds4m", write_feeds, 4000000, TRAFFIC, feed_flags, host_hits},
    {"regex4k", write_expression_list, 4000, HOST_NAMES, "-E", expression_hits},
    {"regex100k", write_expression_list, 100000, HOST_NAMES, "-E", expression_hits},
    {"regex1m", write_expression_list, 1000000, HOST_NAMES, "-E", expression_hits},
    {"identifiers", write_identifier_list, 100000, CODE, "", NULL},
    {"lines", write_line_list, 200000, CODE, "", NULL},
    {"phrases", write_phrase_list, 1000000, GCIDE, "", NULL},
    {"addresses", write_address_list, 1000000, FLOWS, "", NULL},
    {"hashes", write_hash_list, 0, SCANS, "", hash_hits},
    {"hashes-short", write_hash_list, CODES, SCANS, "", hash_and_code_hits},
    {"padded", write_padded_list, SIGNATURES, DISK, "", signature_hits},
};

struct order {
    bool help;
    const char *folder;
    bool wanted[COUNT_OF(workloads)];
};

static void print_help(void) {
    fputs("Usage: manygrep-generate [OPTION]... FOLDER WORKLOAD...\n"
          "Writes each workload's list and text into FOLDER, and prints a line for it:\n"
          "name, list, text, grep's flags and the number of matching lines, separated by tabs.\n"
          "The last two may be '-', for none and unknown.\n\n"
          "  --size=BYTES        of each text; K, M and G are powers of 1024 (default 1G)\n"
          "  --seed=N            the same seed gives the same bytes (default 1)\n"
          "  --threads=N         default: the usable cores\n"
          "  --dictionaries=DIR  holds gcide.dict.dz, american-english and american-english-insane,\n"
          "                      perhaps as .gz (default: where Debian installs them)\n"
          "  --sources=DIR       source code for identifiers and lines (default /usr/include)\n\n"
          "Workloads ('standard' names the first line, 'all' both):\n ",
          stdout);
    for (size_t i = 0; i < COUNT_OF(workloads); i++)
        printf("%s %s", i == STANDARD_COUNT ? "\n " : "", workloads[i].name);
    putchar('\n');
}

static manygrep_status want(struct order *order, const char *name) {
    bool known = false;
    for (size_t i = 0; i < COUNT_OF(workloads); i++)
        if (strcmp(name, workloads[i].name) == 0 || strcmp(name, "all") == 0 ||
            (strcmp(name, "standard") == 0 && i < STANDARD_COUNT))
            known = order->wanted[i] = true;
    return known ? MANYGREP_OK : REFUSE("no workload \"%s\"; --help lists them", name);
}

static manygrep_status parse_arguments(int count, char **arguments, struct job *job, struct order *order) {
    static const struct option flags[] = {
        {"size", required_argument, NULL, 's'},
        {"seed", required_argument, NULL, 'r'},
        {"threads", required_argument, NULL, 'j'},
        {"dictionaries", required_argument, NULL, 'd'},
        {"sources", required_argument, NULL, 'c'},
        {"help", no_argument, NULL, 'h'},
        {NULL, 0, NULL, 0},
    };
    uint64_t threads = 0;
    for (int flag; (flag = getopt_long(count, arguments, "", flags, NULL)) != -1;) {
        if (flag == 's')
            TRY(parse_whole_number("--size", optarg, "KMG", INT64_MAX, &job->size));
        else if (flag == 'r')
            TRY(parse_whole_number("--seed", optarg, "", UINT64_MAX, &job->seed));
        else if (flag == 'j')
            TRY(parse_whole_number("--threads", optarg, "", MOST_THREADS, &threads));
        else if (flag == 'd')
            job->dictionaries = optarg;
        else if (flag == 'c')
            job->sources = optarg;
        else if (flag == 'h')
            order->help = true;
        else
            return REFUSE("--help lists the options");
    }
    job->threads = (unsigned)threads;
    if (order->help)
        return MANYGREP_OK;
    if (count - optind < 2)
        return REFUSE("name a folder and at least one workload; --help lists them");
    order->folder = arguments[optind];
    for (int i = optind + 1; i < count; i++)
        TRY(want(order, arguments[i]));
    return MANYGREP_OK;
}

static manygrep_status generate(struct job *job, const char *folder, const struct workload *workload,
                                bool written[TEXT_COUNT]) {
    char list[PATH_MAX];
    char text[PATH_MAX];
    if (snprintf(list, sizeof list, "%s/%s.list", folder, workload->name) >= PATH_MAX ||
        snprintf(text, sizeof text, "%s/%s", folder, texts[workload->text].name) >= PATH_MAX)
        return REFUSE("the folder's name is too long");
    TRY(workload->write(job, list, workload->scale));
    if (!written[workload->text])
        TRY(texts[workload->text].write(job, text));
    written[workload->text] = true;

    /* No field is empty, because a shell's `read` takes two tabs for one. */
    char hits[24] = "-";
    if (workload->hits)
        snprintf(hits, sizeof hits, "%" PRIu64, workload->hits(job));
    printf("%s\t%s\t%s\t%s\t%s\n", workload->name, list, text, *workload->flags ? workload->flags : "-",
           hits);
    return fflush(stdout) == 0 ? MANYGREP_OK : FAIL_ERRNO(errno);
}

static manygrep_status run(int count, char **arguments, struct job *job) {
    struct order order = {0};
    TRY(parse_arguments(count, arguments, job, &order));
    if (order.help) {
        print_help();
        return MANYGREP_OK;
    }
    TRY(make_folder(order.folder));
    bool written[TEXT_COUNT] = {false};
    for (size_t i = 0; i < COUNT_OF(workloads); i++)
        if (order.wanted[i])
            TRY(generate(job, order.folder, &workloads[i], written));
    return MANYGREP_OK;
}

int main(int count, char **arguments) {
    struct job job = {.seed = 1, .size = GIB, .sources = "/usr/include"};
    manygrep_status status = run(count, arguments, &job);
    if (status != MANYGREP_OK)
        fprintf(stderr, "%s: %s\n", program_invocation_short_name, failure_message());
    unload_all(&job);
    return status == MANYGREP_OK ? 0 : 2;
}
