/* The command line of manygrep-bench becomes a `struct options`. A mistake in it ends the program with a
 * message. */
#include "bench/bench.h"

#include "bench/numbers.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DEFAULT_ROWS "gpu,cpu,pcre2,hyperscan,ceilings"

static void print_help(void) {
    fputs("Usage: manygrep-bench [OPTION]... LIST TEXT\n"
          "Times manygrep's engines, PCRE2 and Hyperscan on a list and a text file,\n"
          "and checks that they find the same matches.\n\n"
          "  -i, -w, -x            as in grep, by ASCII's rules\n"
          "  --utf8                by Unicode's rules\n"
          "  -P                    count the lines that match expressions; only for the baselines\n"
          "  -j, --threads=N       for the rows on all threads (default: the usable cores)\n"
          "  --rows=NAME,...       rows and groups (default: " DEFAULT_ROWS ")\n"
          "  --size=BYTES          of the text, for the rows that hold it in memory (default 1G)\n"
          "  --budget=SECONDS      of timed runs for each row (default 1)\n"
          "  --time-limit=SECONDS  for a baseline's build (default 90)\n"
          "  --memory-limit=BYTES  for a baseline (default: a quarter of the machine's)\n"
          "  --lines=N             the number of matching lines that the file must give\n"
          "  --lock=FILE           runs that share FILE build together and measure in turn\n"
          "  --progress            show each step, also where standard error is no terminal\n"
          "  --json                print JSON, not a table\n\n"
          "BYTES may end in K, M or G. The status is 1 if the matches differ, and 2 after an error.\n\n"
          "Groups and their rows ('all' names every one):",
          stdout);
    for (enum row_id id = 0; id < ROW_COUNT; id++) {
        if (id == 0 || strcmp(row_kinds[id].group, row_kinds[id - 1].group) != 0)
            printf("\n  %-10s", row_kinds[id].group);
        printf(" %s", row_kinds[id].name);
    }
    putchar('\n');
}

static uint64_t parse_whole(const char *flag, const char *text, const char *units, uint64_t least,
                            uint64_t most) {
    uint64_t number;
    const manygrep_status status = parse_whole_number(flag, text, units, most, &number);
    if (status == MANYGREP_ERROR_ARGUMENT)
        die("%s", failure_message());
    if (status != MANYGREP_OK || number < least)
        die("%s=%s: expected from %zu to %zu", flag, text, (size_t)least, (size_t)most);
    return number;
}

static double parse_seconds(const char *flag, const char *text) {
    char *end;
    const double seconds = strtod(text, &end);
    if (*end || !(seconds >= 1e-6 && seconds <= 1e6))
        die("%s=%s: expected seconds, from 0.000001 to 1000000", flag, text);
    return seconds;
}

static bool is_named(const char *name, const char *given, size_t length) {
    return strlen(name) == length && memcmp(name, given, length) == 0;
}

static void parse_rows(const char *names, bool wanted[ROW_COUNT]) {
    do {
        const size_t length = strcspn(names, ",");
        bool known = false;
        for (enum row_id id = 0; id < ROW_COUNT; id++)
            if (is_named(row_kinds[id].name, names, length) || is_named(row_kinds[id].group, names, length) ||
                is_named("all", names, length))
                known = wanted[id] = true;
        if (!known)
            die("--rows: no row or group \"%.*s\"; --help lists them", (int)length, names);
        names += length;
    } while (*names++);
}

static void check_expressions(const struct options *options) {
    if (options->flags)
        die("-P does not go with -i, -w, -x or --utf8; write them into the expressions");
    for (enum row_id id = 0; id < ROW_COUNT; id++)
        if (options->wanted[id] && (id < PCRE2_ONE || id > HYPERSCAN_ALL))
            die("-P: no row %s, only those of pcre2 and hyperscan; time manygrep with its --stats",
                row_kinds[id].name);
}

void parse_options(int count, char **arguments, struct options *options) {
    static const struct option flags[] = {
        {"utf8", no_argument, NULL, 'u'},
        {"threads", required_argument, NULL, 'j'},
        {"rows", required_argument, NULL, 'r'},
        {"size", required_argument, NULL, 's'},
        {"budget", required_argument, NULL, 'b'},
        {"time-limit", required_argument, NULL, 't'},
        {"memory-limit", required_argument, NULL, 'm'},
        {"lines", required_argument, NULL, 'n'},
        {"lock", required_argument, NULL, 'l'},
        {"progress", no_argument, NULL, 'p'},
        {"json", no_argument, NULL, 'J'},
        {"help", no_argument, NULL, 'h'},
        {NULL, 0, NULL, 0},
    };
    *options = (struct options){.threads = usable_cores(),
                                .size = GIB,
                                .budget = 1,
                                .time_limit = 90,
                                .memory_limit = (size_t)(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)) / 4,
                                .progress = isatty(STDERR_FILENO)};
    const char *rows = NULL;
    for (int flag; (flag = getopt_long(count, arguments, "iwxPj:", flags, NULL)) != -1;) {
        switch (flag) {
        case 'i':
            options->flags |= MANYGREP_IGNORE_CASE;
            break;
        case 'w':
            options->flags |= MANYGREP_WHOLE_WORDS;
            break;
        case 'x':
            options->flags |= MANYGREP_WHOLE_LINES;
            break;
        case 'P':
            options->expressions = true;
            break;
        case 'u':
            options->flags |= MANYGREP_UTF8;
            break;
        case 'j':
            options->threads = (unsigned)parse_whole("--threads", optarg, "", 1, MOST_THREADS);
            break;
        case 'r':
            rows = optarg;
            break;
        case 's':
            options->size = parse_whole("--size", optarg, "KMG", 1, INT64_MAX);
            break;
        case 'b':
            options->budget = parse_seconds("--budget", optarg);
            break;
        case 't':
            options->time_limit = parse_seconds("--time-limit", optarg);
            break;
        case 'm':
            options->memory_limit = parse_whole("--memory-limit", optarg, "KMG", 1, INT64_MAX);
            break;
        case 'n':
            options->lines = parse_whole("--lines", optarg, "", 0, INT64_MAX);
            options->lines_known = true;
            break;
        case 'l':
            options->lock_path = optarg;
            break;
        case 'p':
            options->progress = true;
            break;
        case 'J':
            options->json = true;
            break;
        case 'h':
            print_help();
            exit(EXIT_SUCCESS);
        default:
            die("--help lists the options");
        }
    }
    if (count - optind != 2)
        die("name a list and a text; --help says more");
    options->list_path = arguments[optind];
    options->text_path = arguments[optind + 1];
    const char *usual_rows = options->expressions ? "pcre2,hyperscan" : DEFAULT_ROWS;
    parse_rows(rows ? rows : usual_rows, options->wanted);
    if (options->expressions)
        check_expressions(options);
}
