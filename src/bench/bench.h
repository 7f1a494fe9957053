/* manygrep-bench measures one job, a list and a text, in several ways. Each way is a row of its table: an
 * engine with the text in a certain place, another library, or a ceiling that the hardware sets. A row is
 * timed over repeated runs, and then its answer is held against the CPU engine's. See
 * docs/internals/benchmark.md. */
#ifndef BENCH_BENCH_H
#define BENCH_BENCH_H

#include "base/portable.h"
#include "base/threads.h"

#include <manygrep.h>

#define PRINTF_LIKE(at) __attribute__((format(printf, at, (at) + 1)))

enum {
    EXIT_DIFFERENT = 1,
    EXIT_TROUBLE = 2
};

/* ---- Answers ---- */

enum result {
    RESULT_MATCHES, /* every occurrence, with its entry */
    RESULT_PLACES,  /* the same, without */
    RESULT_TALLIES,
    RESULT_LINES,
    RESULT_NONE
};

/* The digests are sums, so they do not depend on order. */
struct answer {
    uint64_t count;
    uint64_t places;
    uint64_t entries;
};

static inline uint64_t scramble(uint64_t value) {
    value = (value + 1) * 0x9e3779b97f4a7c15;
    value = (value ^ value >> 32) * 0x9e3779b97f4a7c15;
    return value ^ value >> 29;
}

static inline void digest_match(struct answer *answer, uint64_t offset, uint32_t length, uint32_t entry) {
    answer->places += scramble(offset ^ (uint64_t)length << 39);
    answer->entries += scramble(entry);
}

/* ---- Rows ---- */

enum row_id {
    GPU_DEVICE,
    GPU_PINNED,
    GPU_MEMORY,
    GPU_FILE,
    DEVICE_I,
    DEVICE_W,
    DEVICE_X,
    CPU_ONE,
    CPU_ALL,
    CPU_FILE,
    PCRE2_ONE,
    PCRE2_ALL,
    HYPERSCAN_ONE,
    HYPERSCAN_ALL,
    LINK,
    READER,
    DEVICE_MEMORY,
    ROW_COUNT
};

struct row_kind {
    const char *name;
    const char *group;
    const char *label;
    enum result result;
    enum row_id ceiling; /* ROW_COUNT for none */
    uint32_t more_flags; /* for its list */
    bool one_thread;
};

extern const struct row_kind row_kinds[ROW_COUNT];

enum state {
    STATE_UNWANTED,
    STATE_WANTED,
    STATE_MEASURED,
    STATE_CANNOT, /* a missing GPU, or a baseline that refuses the job */
    STATE_OVER,   /* a baseline past the time limit */
    STATE_FAILED  /* an error of manygrep's or CUDA's */
};

enum check {
    CHECK_NONE,
    CHECK_REFERENCE, /* the others are held against this row */
    CHECK_SAME,
    CHECK_DIFFERENT
};

/* Plain data, because the baselines fill theirs in from other processes. */
struct row {
    enum state state;
    enum result result;
    enum check check;
    size_t bytes; /* of text in one run */
    unsigned runs;
    double rate, low_rate, high_rate; /* GB/s: the median and the quartiles */
    double build_seconds;
    size_t memory;
    struct answer answer;
    char note[420]; /* why there is no figure, or what goes with it */
};

/* ---- The job ---- */

struct options {
    const char *list_path, *text_path, *lock_path;
    uint32_t flags;
    bool expressions; /* -P, which only the baselines take */
    unsigned threads;
    bool wanted[ROW_COUNT];
    size_t size;
    double budget, time_limit; /* seconds */
    size_t memory_limit;
    bool lines_known;
    uint64_t lines;
    bool json, progress;
};

struct list {
    manygrep_list *handle;
    uint32_t flags;
    double build_seconds;
};

struct job {
    struct options options;
    uint8_t *contents; /* of the list file */
    size_t contents_size;
    struct list list;
    int descriptor;
    size_t file_size;
    uint8_t *text; /* the start of the file */
    size_t size;
    struct row *rows; /* ROW_COUNT, shared with child processes */
    char gpu[256];
};

static inline bool is_wanted(const struct job *job, enum row_id id) {
    return job->rows[id].state == STATE_WANTED;
}

static inline unsigned threads_of(const struct job *job, enum row_id id) {
    return row_kinds[id].one_thread ? 1 : job->options.threads;
}

/* options.c. Exits after --help, or a mistake. */
void parse_options(int count, char **arguments, struct options *options);

/* system.c */
_Noreturn void die(const char *format, ...) PRINTF_LIKE(1);
void *allocate(size_t count, size_t size); /* zeroed; dies rather than fail */
uint8_t *allocate_pages(size_t size);
void free_pages(void *pages, size_t size);
bool read_at(int descriptor, void *bytes, size_t size, size_t offset);
void describe_processor(char *name, size_t size);
void show_progress(const struct job *job, const char *format, ...) PRINTF_LIKE(2);
void clear_progress(const struct job *job);

/* team.c. A team keeps its threads between runs, as a scanner does. The caller is thread 0. */
struct team *team_start(unsigned threads, void (*work)(void *context, unsigned thread), void *context);
void team_run(struct team *team); /* returns when every thread has done `work` once */
void team_stop(struct team *team);

/* load.c */
void load_job(struct job *job);
void build_list(const struct job *job, uint32_t more_flags, struct list *list);
void unload_job(struct job *job);

/* measure.c */

/* One run over `size` bytes. Only the run that is checked has to fill in the digests. */
struct pass {
    size_t size;
    bool digest;
    struct answer answer;
    double seconds;
};

/* Returns false after `give_up`. */
typedef bool pass_function(void *context, struct row *row, struct pass *pass);

/* Both return false. */
bool give_up(struct row *row, enum state state, const char *format, ...) PRINTF_LIKE(3);
bool library_failed(struct row *row);
void give_up_rows(struct job *job, enum row_id first, enum row_id last, enum state state, const char *why);

/* Times as much of `most` bytes as the budget allows. */
bool measure(const struct job *job, enum row_id id, size_t most, pass_function *run, void *context);

/* scanners.c */
void digest_matches(struct answer *answer, const manygrep_match *matches, size_t count);
void digest_tallies(struct answer *answer, const uint64_t *tallies, size_t count);
void measure_scanner(struct job *job, enum row_id id, manygrep_engine engine, const struct list *list);
bool run_reference(const struct job *job, const struct list *list, struct row *row, struct answer *answer);

/* check.c */
void check_row(struct job *job, enum row_id id, const struct list *list);

/* cuda/gpu.c, or no_cuda.c */
void measure_gpu(struct job *job);

/* table.c and json.c */
void print_table(const struct job *job);
void print_json(const struct job *job);

/* rows.c. A ratio or fraction that does not apply is 0. */
double ratio_to_baseline(const struct job *job, enum row_id id);
double fraction_of_ceiling(const struct job *job, enum row_id id);
void spell_flags(uint32_t flags, char spelled[32]);

#endif
