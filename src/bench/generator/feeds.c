/* These lists are folders of feeds as they are published, for the logs of hosts.c. Each file has comments,
 * and spells its names in one of four ways. A row's indicator depends only on its number, so every folder
 * has the entries that are planted in the logs. */
#include "bench/generator/generator.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    FEEDS = 3000,
    COMMENT_PERIOD = 20,
    LONGEST_ROW = 512 /* with its comments */
};

/* Each cycle of rows starts with a range. The other kinds start at these places in it. */
enum {
    FIRST_ADDRESS = 1,
    FIRST_HASH = 5,
    FIRST_URL = 7,
    FIRST_NAME = 9,
    CYCLE = 40 /* so 4 million rows use up the RANGES */
};

static const struct style {
    const char *before_name, *after_name, *comment;
    bool defanged;
} styles[] = {
    {"", "", "# ", false}, {"", "", "# ", true}, {"0.0.0.0 ", "", "# ", false}, {"||", "^", "! ", false}};

static char *put_styled(char *out, const struct style *style, const char *from, const char *end) {
    for (; from < end; from++)
        out = *from == '.' && style->defanged ? put_string(out, "[.]") : put_bytes(out, from, 1);
    return out;
}

static char *put_indicator(const struct job *job, char *out, uint64_t row, const struct style *style,
                           struct random *random) {
    const uint64_t cycle = row / CYCLE, place = row % CYCLE;
    char host[LONGEST_ROW];
    if (place < FIRST_ADDRESS)
        return put_string(put_listed_range(job, out, cycle), " ; netblock");
    if (place < FIRST_HASH)
        return put_styled(out, style, host, put_address_in_range(job, host, cycle, random));
    if (place < FIRST_URL)
        return put_hex(out, random, 64);
    if (place < FIRST_NAME) {
        out = put_string(out, style->defanged ? "hxxps://" : "https://");
        out = put_styled(out, style, host, put_host(job, host, random, true));
        return put_word(job, put_string(out, "/"), random);
    }
    const char *end = put_listed_name(job, host, cycle * (CYCLE - FIRST_NAME) + place - FIRST_NAME);
    return put_string(put_styled(put_string(out, style->before_name), style, host, end), style->after_name);
}

struct folder {
    const struct job *job;
    const char *path;
    uint64_t rows;
};

/* The files grow from a row or so to three times the mean. */
static uint64_t first_row(const struct folder *folder, uint64_t feed) {
    return feed + (folder->rows - FEEDS) * feed * feed * feed / FEEDS / FEEDS / FEEDS;
}

static manygrep_status write_feed(const void *context, size_t feed) {
    const struct folder *folder = context;
    const struct job *job = folder->job;
    const struct style *style = &styles[feed % COUNT_OF(styles)];
    const char *line_end = feed % 5 == 0 ? "\r\n" : "\n";
    const uint64_t first = first_row(folder, feed), end = first_row(folder, feed + 1);
    char *contents = malloc((end - first) * LONGEST_ROW);
    if (!contents)
        return FAIL_MEMORY();
    char *out = contents;
    for (uint64_t row = first; row < end; row++) {
        struct random random = random_for(job->seed, FOR_FEED_ROW, row);
        struct random remark = {random_next(&random)};
        if (row == first || random_below(&remark, COMMENT_PERIOD) == 0) {
            out = put_string(put_string(out, row == first ? "" : line_end), style->comment);
            out = put_hex(put_string(out, "Reference: https://reports.example.com/"), &remark, 32);
            out = put_string(out, line_end);
        }
        out = put_string(put_indicator(job, out, row, style, &random), line_end);
    }
    char path[PATH_MAX + 64];
    sprintf(path, "%s/%04zu.txt", folder->path, feed);
    const manygrep_status status = write_file(path, contents, (size_t)(out - contents));
    free(contents);
    return status;
}

manygrep_status write_feeds(struct job *job, const char *path, uint32_t scale) {
    TRY(load_words(job));
    TRY(make_folder(path));
    return write_each(job, FEEDS, write_feed, &(struct folder){job, path, scale});
}
