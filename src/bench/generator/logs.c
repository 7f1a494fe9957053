/* These workloads search logs for indicators of compromise, and for URLs.
 *
 * Only planted lines match. Host names and addresses are too few to leave that to chance, so each is
 * split in two classes by bytes that any match must cover: listed ones, and those of other lines. */
#include "bench/generator/generator.h"

enum {
    LINE_SIZE = 180,
    HIT_PERIOD = 2000,
    MIXED_HIT_PERIOD = 10000, /* for the addresses and short entries together */
    ALL_INDICATORS = 10000000,
    COMMON_STEP = 100, /* every list has the indicators whose index is a multiple of this */
    LONGEST_INDICATOR = 64,
    ADDRESSES = 100000,
    URLS = 1000000
};

/* None is the start of another, and none occurs elsewhere in a line. */
static const char *const endings[6] = {".com", ".net", ".org", ".info", ".io", ".ru"};

/* None occurs in a line unless it is planted. */
static const char *const short_entries[20] = {"$",   "^",   "|",   "`",   "~",   "<?",  "&&",
                                              "MZ",  "0x",  "#!",  "{{",  "';",  "*/",  "@@",
                                              "%00", "../", "%2e", "-->", "=()", "\\x9"};

static const char url_prefix[] = "https://downloads.example.com/archive/releases/stable/files/";
_Static_assert(sizeof url_prefix - 1 == 60, "the URLs share 60 bytes");

/* As much of this as fits fills a line to its size. */
static const char filler[LINE_SIZE] =
    " status=200 method=GET proto=HTTP/2 cache=miss tls=yes zone=west pool=edge retry=no";

char *put_hex(char *out, struct random *random, size_t count) {
    for (size_t i = 0; i < count; i += 8) {
        const uint64_t ones = 0x0101010101010101;
        uint64_t values = random_next(random) & 15 * ones;
        uint64_t letters = (values + 6 * ones) >> 4 & ones;
        uint64_t digits = values + '0' * ones + letters * ('a' - '0' - 10);
        out = put_bytes(out, &digits, sizeof digits);
    }
    return out;
}

char *put_word(const struct job *job, char *out, struct random *random) {
    const struct short_word *word = &job->short_words[random_below(random, job->short_word_count)];
    memcpy(out, word, sizeof *word);
    return out + word->size;
}

/* The last four letters decide which three endings are the listed ones. */
char *put_host(const struct job *job, char *out, struct random *random, bool listed) {
    out = put_word(job, out, random);
    if (random_below(random, 2))
        *out++ = '-';
    out = put_word(job, out, random);
    uint32_t tail;
    memcpy(&tail, out - sizeof tail, sizeof tail);
    return put_string(out, endings[2 * random_below(random, 3) + (scramble(tail) + listed) % 2]);
}

char *put_ipv4(char *out, uint32_t address) {
    for (int shift = 24; shift >= 0; shift -= 8) {
        uint32_t number = address >> shift & 255;
        out = put_digits(out, number, 1 + (number >= 10) + (number >= 100));
        *out++ = '.';
    }
    return out - 1;
}

/* The sum of the two middle numbers is odd in the listed ones. */
static char *put_address(char *out, uint32_t address, bool listed) {
    return put_ipv4(out, address ^ ((address >> 8 ^ address >> 16 ^ listed) & 1) << 8);
}

static char *put_listed_address(const struct job *job, char *out, uint64_t index) {
    struct random random = random_for(job->seed, FOR_ADDRESS, index);
    return put_address(out, (uint32_t)random_next(&random), true);
}

static bool is_host(struct random *indicator) {
    return random_below(indicator, 2);
}

static char *put_indicator(const struct job *job, char *out, struct random indicator) {
    if (is_host(&indicator))
        return put_host(job, out, &indicator, true);
    return put_hex(out, &indicator, random_below(&indicator, 2) ? 32 : 64);
}

/* A shorter list takes every tenth entry of the next, so that its hits are spread through the longest. */
static char *put_mixed_entry(const struct job *job, const void *context, uint64_t index, char *out) {
    uint32_t indicators = *(const uint32_t *)context;
    if (index < indicators)
        out = put_indicator(job, out,
                            random_for(job->seed, FOR_INDICATOR, index * (ALL_INDICATORS / indicators)));
    else if (index < indicators + ADDRESSES)
        out = put_listed_address(job, out, index - indicators);
    else
        out = put_string(out, short_entries[index - indicators - ADDRESSES]);
    return put_string(out, "\n");
}

manygrep_status write_indicator_list(struct job *job, const char *path, uint32_t scale) {
    TRY(load_words(job));
    return write_items(job, path, scale, LONGEST_INDICATOR + 1, put_mixed_entry, &scale);
}

manygrep_status write_mixed_list(struct job *job, const char *path, uint32_t scale) {
    TRY(load_words(job));
    return write_items(job, path, scale + ADDRESSES + COUNT_OF(short_entries), LONGEST_INDICATOR + 1,
                       put_mixed_entry, &scale);
}

/* A thousand lines a second. */
char *put_time(char *out, uint64_t line) {
    uint64_t second = line / 1000;
    out = put_digits(put_string(out, "2026-03-"), 1 + second / 86400 % 31, 2);
    out = put_digits(put_string(out, "T"), second / 3600 % 24, 2);
    out = put_digits(put_string(out, ":"), second / 60 % 60, 2);
    out = put_digits(put_string(out, ":"), second % 60, 2);
    return put_string(out, "Z ");
}

static char *end_line(char *line, char *out) {
    return put_string(put_bytes(out, filler, (size_t)(line + LINE_SIZE - 1 - out)), "\n");
}

/* Indicators are planted in even lines and the other entries in odd ones, so that their counts add up. */
static char *put_log_line(const struct job *job, const void *context, uint64_t index, char *line) {
    (void)context;
    struct random random = random_for(job->seed, FOR_LOG_LINE, index);
    bool hit = index % 2 == 0 && is_planted(job->seed, FOR_INDICATOR_HITS, HIT_PERIOD / 2, index / 2);
    bool mixed_hit = index % 2 == 1 && is_planted(job->seed, FOR_MIXED_HITS, MIXED_HIT_PERIOD / 2, index / 2);
    bool address_hit = mixed_hit && random_below(&random, 2);
    bool host_hit = false;
    struct random indicator = {0};
    if (hit) {
        uint64_t chosen = (uint64_t)random_below(&random, ALL_INDICATORS / COMMON_STEP) * COMMON_STEP;
        struct random peek = indicator = random_for(job->seed, FOR_INDICATOR, chosen);
        host_hit = is_host(&peek);
    }

    char *out = put_time(line, index);
    out = address_hit ? put_listed_address(job, out, random_below(&random, ADDRESSES))
                      : put_address(out, (uint32_t)random_next(&random), false);
    out = put_string(out, " ");
    out = host_hit ? put_indicator(job, out, indicator) : put_host(job, out, &random, false);
    out = put_word(job, put_string(out, " /"), &random);
    out = put_word(job, put_string(out, "/"), &random);
    if (mixed_hit && !address_hit)
        out = put_string(out, short_entries[random_below(&random, COUNT_OF(short_entries))]);
    char *hash = put_string(out, " ");
    out = put_hex(hash, &random, 64);
    if (hit && !host_hit)
        put_indicator(job, hash, indicator);
    return end_line(line, out);
}

manygrep_status write_logs(struct job *job, const char *path) {
    TRY(load_words(job));
    return write_items(job, path, job->size / LINE_SIZE, LINE_SIZE, put_log_line, NULL);
}

uint64_t indicator_hits(const struct job *job) {
    return planted_before(job->seed, FOR_INDICATOR_HITS, HIT_PERIOD / 2, (job->size / LINE_SIZE + 1) / 2);
}

uint64_t mixed_hits(const struct job *job) {
    return indicator_hits(job) +
           planted_before(job->seed, FOR_MIXED_HITS, MIXED_HIT_PERIOD / 2, job->size / LINE_SIZE / 2);
}

static char *put_url(const struct job *job, char *out, struct random random) {
    out = put_word(job, put_string(out, url_prefix), &random);
    return put_hex(put_string(out, "/"), &random, 16);
}

static char *put_url_entry(const struct job *job, const void *context, uint64_t index, char *out) {
    (void)context;
    return put_string(put_url(job, out, random_for(job->seed, FOR_URL, index)), "\n");
}

manygrep_status write_url_list(struct job *job, const char *path, uint32_t scale) {
    (void)scale;
    TRY(load_words(job));
    return write_items(job, path, URLS, LINE_SIZE, put_url_entry, NULL);
}

static char *put_url_line(const struct job *job, const void *context, uint64_t index, char *line) {
    (void)context;
    struct random random = random_for(job->seed, FOR_URL_LINE, index);
    char *out = put_address(put_time(line, index), (uint32_t)random_next(&random), false);
    if (is_planted(job->seed, FOR_URL_HITS, HIT_PERIOD, index))
        random = random_for(job->seed, FOR_URL, random_below(&random, URLS));
    return end_line(line, put_url(job, put_string(out, " "), random));
}

manygrep_status write_url_logs(struct job *job, const char *path) {
    TRY(load_words(job));
    return write_items(job, path, job->size / LINE_SIZE, LINE_SIZE, put_url_line, NULL);
}

uint64_t url_hits(const struct job *job) {
    return planted_before(job->seed, FOR_URL_HITS, HIT_PERIOD, job->size / LINE_SIZE);
}
