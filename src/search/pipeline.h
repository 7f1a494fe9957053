/* The state that the parts of the pipeline share. docs/pipeline.md tells how they work together.
 *
 * One lock guards all of it. A job starts and ends with the lock held, marks what it works on as its
 * own, and does all slow work between `step_out` and `step_in`. Functions here need the lock unless
 * they say otherwise. */
#ifndef SEARCH_PIPELINE_H
#define SEARCH_PIPELINE_H

#include "base/threads.h"
#include "engine/engine.h"
#include "input/source.h"
#include "search/seam.h"
#include "search/sums.h"
#include "search/tuning.h"

enum stage {
    STAGE_BUSY,     /* a job or a queue has the slot */
    STAGE_ANSWERED, /* waits for the pieces before it to be settled */
    STAGE_READY,    /* waits for them to be consumed */
    STAGE_REST      /* what its answer covered is consumed; the rest of the chunk is to be asked for */
};

/* A lane, and the chunk that is passing through it. */
struct slot {
    struct pool *pool;
    struct lane *lane; /* NULL until first used; a CPU lane once the GPU has failed */
    uint8_t *text;
    bool on_gpu;

    enum stage stage;
    struct track *track;
    struct slot *next;        /* of the same track */
    struct slot *next_queued; /* in a slot_queue */

    struct chunk chunk; /* may own nothing, and then has no answer and no piece */
    struct answer answer;
    uint32_t records;  /* of the answer's capacity that it took */
    uint32_t doubtful; /* see seam_thin_ahead */
    struct piece piece;
    uint64_t resume; /* after the piece */
    struct buffer prepared;
    size_t prepared_bytes; /* its part of the run's */
    bool overflowed;
    bool terminator_added; /* these two as in a piece, for the whole chunk */
    uint64_t encoded_size;

    bool last;              /* the input ends with this chunk */
    struct failure failure; /* and why, if that is too soon */
};

struct slot_queue {
    struct slot *first, *last;
    unsigned count;
};

/* The slots of the CPU, or those of all GPUs. */
struct pool {
    struct slot *slots;
    uint8_t *taken; /* for each slot */
    unsigned count;
    size_t text_size, capacity;
    size_t span; /* bytes that the next chunk owns; it follows the density of the output */
    size_t least_span, most_span;
};

/* What is read in sequence: a pipe, an encoded file, or the end of a plain one. */
struct sequence {
    struct source *source; /* NULL for the end of a plain file */
    struct buffer held;    /* from `held_from` on: bytes that were read and that the next chunk starts with */
    size_t held_from;
    size_t behind;   /* how many of those it only looks at */
    uint64_t offset; /* of the first of them */
    bool ended;      /* nothing more will be read */
    struct failure failure;
};

enum reading {
    READ_RANGES, /* any number of workers at once, from `position` on */
    READ_SEQUENCE,
    READ_BUSY,    /* a worker is reading the sequence */
    READ_STARVED, /* the sequence is a pipe that had nothing more: the next read will wait */
    READ_OVER
};

/* An input on its way from `next` to `finish`. */
struct track {
    struct input *input; /* `own_input`, or the one given to searcher_run_one */
    uint64_t number;
    struct track *next;        /* in the order of the inputs */
    struct track *next_listed; /* among the unopened or the open tracks */
    bool done;                 /* only `finish` is left */

    int descriptor;    /* or -1 */
    bool takes_room;   /* it counts among the run's `descriptors` */
    bool is_pipe;      /* a read may wait for ever */
    int64_t start;     /* the file position of offset 0 in a regular file, else -1 */
    uint64_t size;     /* bytes that are known to be there */
    uint64_t position; /* where the next chunk starts */
    enum reading reading;
    struct sequence sequence;

    struct slot *first, *last; /* in flight, in order */
    struct slot *unsettled;    /* the first of them that is not settled to its end */
    struct seam seam;
    uint64_t first_resume;
    bool settled_last;
    bool consuming;
    bool dropping;  /* the consumer gets no more pieces */
    size_t backlog; /* the part of the run's */

    struct input own_input;
    struct failure failure;
};

/* One search. */
struct run {
    const struct search *search;
    atomic_bool stopping;        /* no job starts any more; may be read and set without the lock */
    const struct track *stopper; /* whose piece the consumer answered with STOP_SEARCH */
    struct failure failure;
    unsigned busy; /* workers in a job */

    struct track *front, *back; /* listed and not finished */
    struct track *unopened, *last_unopened;
    struct track *open;
    struct track *finished;     /* these two are linked by `next` */
    struct track *spare_tracks; /* finished earlier; the worker that lists needs no lock for them */
    uint64_t listed_count;
    size_t unfinished_count, unopened_count;
    bool listing, listed_all, finishing;

    unsigned pack_files;    /* how many tracks the next job of opening takes */
    unsigned openers;       /* jobs that are opening files */
    double opening_seconds; /* that the last of them took for each */
    unsigned descriptors, most_descriptors;
    uint64_t opened_count, opened_bytes;
    uint64_t bytes_before; /* that the CPU searched in earlier runs */

    struct slot_queue submitted, unprepared;
    size_t prepared_bytes, backlog;
    struct sums *sums;
};

/* The track before which every input is finished, or NULL. */
static inline struct track *track_in_front(const struct run *run) {
    return run->finishing ? NULL : run->front;
}

/* Work done, as in search_statistics. */
struct effort {
    uint64_t cpu_bytes, gpu_bytes, matches, matched_lines, overflows;
    double read_seconds, cpu_seconds, gpu_seconds, consume_seconds;
};

struct worker {
    struct searcher *searcher;
    unsigned index; /* 0 is the caller */
    pthread_t thread;
    pthread_cond_t wake;
    bool asleep;
    struct worker *next_asleep;

    /* Noted without the lock, and handed in by `step_in`. */
    struct effort effort;
    struct failure failure;     /* of the search */
    struct failure gpu_failure; /* that the CPU made up for */
};

enum gpu_state {
    GPU_OFF,
    GPU_STARTING,
    GPU_READY,
    GPU_GIVEN_UP
};

struct gpus {
    enum gpu_state state;
    struct engine *engines[MOST_DEVICES];
    unsigned count;
    struct pool pool;
    unsigned turn; /* the slot to try first, so that all devices get chunks */

    pthread_t starter;
    bool has_starter;
    double start_seconds;
    double weighed_at; /* in the effort's `cpu_seconds` */
    struct failure failure;
    bool notice_due;
};

struct searcher {
    const manygrep_list *list;
    struct searcher_options options;
    size_t look_ahead;
    unsigned threads;
    atomic_int spare_threads;

    pthread_mutex_t lock;
    struct run *run; /* or NULL */
    bool closing;
    struct worker *workers;
    unsigned worker_count, most_workers;
    struct worker *sleepers; /* the caller is never among them */

    struct engine *cpu; /* NULL under MANYGREP_ENGINE_GPU */
    struct pool cpu_pool;
    struct gpus gpus;
    struct buffer spare_buffers; /* a stack of struct buffer, for `prepare` */

    struct effort effort;
    uint64_t inputs;
    double search_seconds;
};

/* Something that a worker can do now. */
struct job {
    void (*run)(struct worker *worker, struct job job); /* NULL: nothing */
    struct track *track;
    struct slot *slot; /* free until the job takes it */
};

/* schedule.c */

/* The most urgent job. It changes nothing, so it also tells whether another worker would find work. */
struct job next_job(const struct searcher *searcher, unsigned worker_index);

/* workers.c */

manygrep_status workers_create(struct searcher *searcher); /* makes the lock */
void workers_free(struct searcher *searcher);              /* without the lock */
void work_until_run_is_over(struct searcher *searcher);
void step_out(struct worker *worker);
void step_in(struct worker *worker);

/* inputs.c */

void track_add(struct searcher *searcher, struct track *track, struct input *input);
void track_count_backlog(struct run *run, struct track *track);
void track_close(struct track *track); /* without the lock */
void job_list(struct worker *worker, struct job job);
void job_close(struct worker *worker, struct job job);
void job_finish(struct worker *worker, struct job job);
void abandon_inputs(struct worker *worker);
void free_finished_tracks(struct run *run); /* without the lock, when the run is over */

/* open.c */

void job_open(struct worker *worker, struct job job);

/* ranges.c; only `range_claim` needs the lock */

/* Positions in the input's memory or, from offset 0, in its file. */
struct range {
    uint64_t from, to;
};

/* Fails where what is left of a file is to be read in sequence. */
bool range_claim(const struct searcher *searcher, struct track *track, size_t span, struct range *range);
void range_read(const struct searcher *searcher, const struct search *search, struct input *input,
                int descriptor, struct range range, struct slot *slot);
void input_note_head(struct input *input, const struct search *search, const uint8_t *bytes, size_t size);
manygrep_status fail_truncated(void);

/* sequence.c; without the lock */

/* Fills a slot, and returns how the track is to be read next. */
enum reading sequence_read(struct worker *worker, struct slot *slot, size_t span, bool may_wait);

/* chunks.c */

void job_read(struct worker *worker, struct job job);
void job_collect(struct worker *worker, struct job job);
void job_ask_for_rest(struct worker *worker, struct job job);

/* order.c */

void track_settle(struct run *run, struct track *track);
void job_prepare(struct worker *worker, struct job job);
void job_consume(struct worker *worker, struct job job);

/* Without the lock. Returns whether the track's input wants more pieces. */
bool track_deliver(struct worker *worker, struct track *track, struct piece *piece, struct buffer *prepared,
                   bool in_front);

/* slots.c; none needs the lock but for the pool or queue that it is given */

struct engine_sizes engine_sizes_for(const struct searcher *searcher, bool gpu);
manygrep_status pool_create(const struct searcher *searcher, struct pool *pool,
                            const struct engine_sizes *sizes);
void pool_free(struct pool *pool);
struct slot *pool_find_free(const struct pool *pool, unsigned from);
size_t span_for(const struct searcher *searcher, const struct pool *pool, const struct track *track);
void pool_follow_density(const struct slot *slot);
void slot_take(struct searcher *searcher, struct slot *slot);
void slot_release(struct slot *slot);
void queue_push(struct slot_queue *queue, struct slot *slot);
struct slot *queue_pop(struct slot_queue *queue);

/* requests.c; without the lock. Those that return false have noted the search's failure in the worker. */

manygrep_status slot_use_cpu(struct searcher *searcher, struct slot *slot);
bool slot_equip(struct worker *worker, struct slot *slot);
bool slot_submit(struct worker *worker, struct slot *slot, unsigned outputs);
bool slot_wait(struct worker *worker, struct slot *slot, unsigned outputs);
void chunk_skip_to(struct chunk *chunk, uint32_t from);
uint64_t count_tallied(const struct answer *answer);

/* engines.c */

manygrep_status engines_create(struct searcher *searcher); /* without the lock */
void engines_free(struct searcher *searcher);              /* without the lock */
void start_gpus_in_background(struct searcher *searcher);
void give_up_gpu(struct searcher *searcher, const struct failure *failure);
void job_notice(struct worker *worker, struct job job);

/* choice.c */

/* A free slot of the engine that should search a track, or small files if `track` is NULL. May be NULL. */
struct slot *choose_slot(const struct searcher *searcher, const struct track *track, unsigned worker_index);
void weigh_gpu(struct searcher *searcher);
void describe_choice(const struct searcher *searcher, char *reason, size_t size);

/* short.c; without the lock */

bool is_short_text(const struct searcher *searcher, const struct input *input);
manygrep_status search_short_text(struct searcher *searcher, const struct search *search,
                                  struct input *input);

#endif
