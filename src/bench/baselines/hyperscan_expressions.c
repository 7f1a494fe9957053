/* The Hyperscan baseline for expressions: one block-mode database, multiline, that reports only where matches
 * end. An expression that Hyperscan refuses, such as one with a back-reference, is compiled as a prefilter,
 * which may match more, and PCRE2 confirms it on the line. One that it refuses even so is left to PCRE2. */
#include "bench/baselines/lines.h"

#if defined(HAVE_HYPERSCAN) && defined(HAVE_PCRE2)

#include <hs/hs.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct tables {
    hs_database_t *database;
    struct expression **confirmers; /* by Hyperscan's id; NULL but for a prefilter */
    size_t prefilters;
    struct expressions left_out;
};

struct scratch {
    struct counter counter;
    struct tables tables;
    hs_scratch_t *space;
    const struct matcher *matcher;

    uint32_t *suspects; /* the prefilters that have matched in this line, each once */
    size_t suspect_count;
};

static bool is_understood(const char *text, unsigned flags) {
    hs_expr_info_t *facts = NULL;
    hs_compile_error_t *error = NULL;
    const bool understood = hs_expression_info(text, flags, &facts, &error) == HS_SUCCESS;
    free(facts);
    hs_free_compile_error(error);
    return understood;
}

/* What Hyperscan is given. An id is a place in the list. */
struct request {
    const char **texts;
    unsigned *flags, *ids;
    unsigned count;
};

/* Returns the place of an expression that is refused, or -1 after success or giving up. */
static int try_request(const struct request *request, struct tables *tables, struct row *row) {
    hs_compile_error_t *error = NULL;
    if (hs_compile_multi(request->texts, request->flags, request->ids, request->count, HS_MODE_BLOCK, NULL,
                         &tables->database, &error) == HS_SUCCESS)
        return -1;
    const int refused = error ? error->expression : -1;
    if (refused < 0)
        give_up(row, STATE_CANNOT, "it refuses the list: %s", error ? error->message : "no reason given");
    hs_free_compile_error(error);
    return refused;
}

/* A refusal names one expression, and costs a new start. So after the first, each is asked about alone. */
static void compile(const struct literals *literals, struct request *request, struct tables *tables,
                    struct row *row) {
    bool is_first = true;
    for (int at; row->state == STATE_WANTED && (at = try_request(request, tables, row)) >= 0;
         is_first = false) {
        if (request->flags[at] & HS_FLAG_PREFILTER) {
            tables->left_out.items[tables->left_out.count++] =
                compile_expression(&literals->items[request->ids[at]], row);
            const unsigned last = --request->count;
            request->texts[at] = request->texts[last];
            request->flags[at] = request->flags[last];
            request->ids[at] = request->ids[last];
            continue;
        }
        request->flags[at] |= HS_FLAG_PREFILTER;
        for (unsigned i = 0; i < request->count && is_first; i++)
            request->flags[i] |= is_understood(request->texts[i], request->flags[i]) ? 0 : HS_FLAG_PREFILTER;
    }
    for (unsigned i = 0; i < request->count && row->state == STATE_WANTED; i++) {
        if (request->flags[i] & HS_FLAG_PREFILTER) {
            tables->confirmers[request->ids[i]] = compile_expression(&literals->items[request->ids[i]], row);
            tables->prefilters++;
        }
    }
}

static void *build(const struct literals *literals, struct row *row) {
    static struct tables tables;
    static struct request request;
    const unsigned count = (unsigned)literals->count;
    request = (struct request){allocate(count, sizeof(char *)), allocate(count, sizeof(unsigned)),
                               allocate(count, sizeof(unsigned)), count};
    for (unsigned i = 0; i < count; i++) {
        request.texts[i] = with_line_anchors(&literals->items[i]);
        request.flags[i] = HS_FLAG_MULTILINE | HS_FLAG_ALLOWEMPTY;
        request.ids[i] = i;
    }
    tables.confirmers = allocate(count, sizeof(struct expression *));
    tables.left_out.items = allocate(count, sizeof(struct expression *));
    compile(literals, &request, &tables, row);
    if (row->state != STATE_WANTED)
        return NULL;
    size_t size = 0;
    hs_database_size(tables.database, &size);
    row->memory += size;
    snprintf(row->note, sizeof row->note, "version %.*s, %zu confirmed by PCRE2, %zu left to it",
             (int)strcspn(hs_version(), " "), hs_version(), tables.prefilters, tables.left_out.count);
    return &tables;
}

static int mark_end(unsigned id, unsigned long long start, unsigned long long end, unsigned flags,
                    void *counter) {
    (void)id, (void)start, (void)flags;
    mark_line(counter, end);
    return 0;
}

static int mark_lines(struct counter *counter, const uint8_t *lines, size_t size) {
    const struct scratch *scratch = (const struct scratch *)counter;
    const int error = hs_scan(scratch->tables.database, (const char *)lines, (unsigned)size, 0,
                              scratch->space, mark_end, counter);
    return error ? error : mark_for_each(&scratch->tables.left_out, scratch->matcher, counter, lines, size);
}

/* Any result but 0 ends the scan. Prefilters wait, since an exact match later in the line spares PCRE2. */
static int take_match(unsigned id, unsigned long long start, unsigned long long end, unsigned flags,
                      void *context) {
    (void)start, (void)end, (void)flags;
    struct scratch *scratch = context;
    if (!scratch->tables.confirmers[id])
        return 1;
    for (size_t i = 0; i < scratch->suspect_count; i++)
        if (scratch->suspects[i] == id)
            return 0;
    scratch->suspects[scratch->suspect_count++] = id;
    return 0;
}

static int line_matches(struct counter *counter, const uint8_t *line, size_t size) {
    struct scratch *scratch = (struct scratch *)counter;
    const struct tables *tables = &scratch->tables;
    scratch->suspect_count = 0;
    int found =
        hs_scan(tables->database, (const char *)line, (unsigned)size, 0, scratch->space, take_match, scratch);
    if (found == HS_SCAN_TERMINATED)
        return 1;
    for (size_t i = 0; i < scratch->suspect_count && !found; i++)
        found = expression_matches(tables->confirmers[scratch->suspects[i]], scratch->matcher, line, size);
    return found ? found : any_matches(&tables->left_out, scratch->matcher, line, size);
}

static void *make_scratch(const void *built) {
    const struct tables *tables = built;
    hs_scratch_t *space = NULL;
    const struct matcher *matcher = make_matcher();
    if (!matcher || hs_alloc_scratch(tables->database, &space) != HS_SUCCESS)
        return NULL;
    struct scratch *scratch = allocate(1, sizeof *scratch);
    *scratch = (struct scratch){.counter = {.mark_lines = mark_lines, .line_matches = line_matches},
                                .tables = *tables,
                                .space = space,
                                .matcher = matcher,
                                .suspects = allocate(tables->prefilters + 1, sizeof(uint32_t))};
    return scratch;
}

#define FUNCTIONS build, make_scratch, count_matching_lines
#else
#define FUNCTIONS NULL, NULL, NULL
#endif

const struct baseline hyperscan_expressions = {"Hyperscan", HYPERSCAN_ONE, HYPERSCAN_ALL,
                                               "libhyperscan-dev and libpcre2-dev", FUNCTIONS};
