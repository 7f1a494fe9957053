/* Takes one gzip stream through an inflater's batches (codec/gzip/inflater.h).
 *
 * The reader cuts the bytes ahead of it into jobs, and the crew decodes them in any order. A job is linked
 * when it is known to start where the text before it ends, and is then resolved. Whoever finishes a job links
 * as many as it can, so resolving runs ahead of the reader too. The reader takes a job only if the serial
 * decoder stands exactly at its start and its checksums hold. It then puts that decoder at the job's end.
 *
 *     reader -> [ resolved ][ resolving ][ decoded ][ decoding ][ decoding ] ...
 *                 '----- linked -----'
 *
 * Where the jobs leave a gap, the serial decoder fills it. Where they go wrong, all are dropped. */
#include "codec/gzip/chain.h"
#include "input/decode/ahead.h"
#include "input/decode/tuning.h"

#include <errno.h>
#include <stdlib.h>

enum stage {
    DECODING,
    DECODED,
    LINKED /* and resolved, once its task is idle */
};

/* A stretch of a job's bytes that is read on a thread of its own. */
struct part {
    struct task task;
    struct excerpt input;
    sem_t *turns;
    bool is_read;
};

struct batch_job {
    struct task task;
    struct loan loan;
    struct gzip_ahead *owner;
    struct batch_job *next;
    enum stage stage;
    bool failed; /* to be read, or by the inflater's fault */
    struct excerpt input;
    struct part parts[MOST_PARTS];
    unsigned part_count;
    struct batch *batch;
    pthread_mutex_t rescuing;
    uint8_t *rescued;             /* the text in host memory, if its device is lost */
    struct history before, after; /* from LINKED on, but for their CRCs */
};

struct gzip_ahead {
    struct ahead base;
    const struct help *help;
    struct batch_job *front; /* changed only by the reader, and under the lock */

    /* The reader's own. Positions count bytes of the intake. */
    unsigned count, most; /* of queued jobs */
    uint64_t queued_to;
    uint64_t paused_until, pause;
    double expansion;
};

static uint64_t bit_in_intake(const struct batch_job *job, struct boundary boundary) {
    return 8 * job->input.position + boundary.bit;
}

static bool starts_at(const struct batch_job *job, enum boundary_kind kind, uint64_t bit) {
    return !job->failed && job->batch->from.kind == kind && bit_in_intake(job, job->batch->from) == bit;
}

/* The crew's part. */

static void read_part(struct task *task) {
    struct part *part = (struct part *)task;
    while (sem_wait(part->turns) != 0 && errno == EINTR)
        continue;
    part->is_read = excerpt_load(&part->input);
    sem_post(part->turns);
}

/* Returns whether the batch has all its bytes. */
static bool read_input(struct crew *crew, struct batch_job *job) {
    if (job->part_count == 0)
        return excerpt_load(&job->input);
    bool is_read = true;
    pthread_mutex_lock(&crew->lock);
    for (struct part *part = job->parts; part < job->parts + job->part_count; part++) {
        crew_await(crew, &part->task);
        is_read &= part->is_read;
    }
    pthread_mutex_unlock(&crew->lock);
    return is_read;
}

static void work(struct task *task) {
    struct batch_job *job = (struct batch_job *)task;
    struct batch *batch = job->batch;
    struct crew *crew = job->owner->help->crew;
    if (job->stage == DECODING)
        job->failed = !read_input(crew, job) || !crew_check(crew, batch, batch->inflater->decode(batch));
    else if (!crew_check(
                 crew, batch,
                 batch->inflater->resolve(batch, job->before.window, SMALLER(job->before.size, WINDOW_SIZE))))
        batch->sound = false;
}

/* The job's `before` is set. */
static void link_job(struct batch_job *job) {
    batch_pass_window(job->batch, &job->before, &job->after);
    job->stage = LINKED;
    crew_submit(job->owner->help->crew, &job->task, true);
}

static void link_onwards(struct gzip_ahead *self) {
    for (struct batch_job *job = self->front; job && job->stage == LINKED && job->next; job = job->next) {
        struct batch_job *next = job->next;
        if (next->stage == DECODED &&
            starts_at(next, job->batch->to.kind, bit_in_intake(job, job->batch->to))) {
            next->before = job->after;
            link_job(next);
        }
    }
}

static void end_work(struct task *task) {
    struct batch_job *job = (struct batch_job *)task;
    if (job->stage == DECODING) {
        job->stage = DECODED;
        link_onwards(job->owner);
    }
}

/* The loan. */

static struct batch_job *job_of(struct loan *loan) {
    return (struct batch_job *)((char *)loan - offsetof(struct batch_job, loan));
}

/* All of the text is made at once, since the other chunks of the loan will need theirs too. */
static manygrep_status rescue(struct batch_job *job) {
    if (job->rescued)
        return MANYGREP_OK;
    uint8_t *text = block_allocate(job->batch->text_size);
    const manygrep_status status = text ? batch_inflate_again(job->batch, &job->before, text) : FAIL_MEMORY();
    if (status == MANYGREP_OK)
        job->rescued = text;
    else
        block_free(text, job->batch->text_size);
    return status;
}

static manygrep_status fetch(struct loan *loan, size_t from, size_t size, uint8_t *bytes) {
    struct batch_job *job = job_of(loan);
    const struct batch *batch = job->batch;
    if (crew_check(job->owner->help->crew, batch, batch->inflater->copy(batch, from, size, bytes)))
        return MANYGREP_OK;
    pthread_mutex_lock(&job->rescuing);
    const manygrep_status status = rescue(job);
    pthread_mutex_unlock(&job->rescuing);
    if (status == MANYGREP_OK)
        memcpy(bytes, job->rescued + from, size);
    return status;
}

static void recycle(struct loan *loan) {
    struct batch_job *job = job_of(loan);
    struct crew *crew = job->owner->help->crew;
    block_free(job->rescued, job->batch->text_size);
    pthread_mutex_destroy(&job->rescuing);
    pthread_mutex_lock(&crew->lock);
    for (unsigned i = 0; i < job->part_count; i++)
        crew_withdraw(crew, &job->parts[i].task);
    store_give_back(crew_store_of(crew, job->batch), job->batch);
    pthread_cond_broadcast(&crew->task_ended);
    pthread_mutex_unlock(&crew->lock);
    free(job);
}

/* Queueing. */

static struct batch_job *pop(struct gzip_ahead *self) {
    pthread_mutex_lock(&self->help->crew->lock);
    struct batch_job *job = self->front;
    self->front = job->next;
    self->count--;
    crew_withdraw(self->help->crew, &job->task);
    pthread_mutex_unlock(&self->help->crew->lock);
    return job;
}

/* None is started while the others are waited for. */
static void drop_jobs(struct gzip_ahead *self) {
    pthread_mutex_lock(&self->help->crew->lock);
    for (struct batch_job *job = self->front; job; job = job->next) {
        if (job->task.state == TASK_QUEUED)
            crew_withdraw(self->help->crew, &job->task);
    }
    struct batch_job *job = self->front;
    self->front = NULL;
    self->count = 0;
    for (struct batch_job *each = job; each; each = each->next)
        crew_withdraw(self->help->crew, &each->task);
    pthread_mutex_unlock(&self->help->crew->lock);
    for (struct batch_job *next; job; job = next) {
        next = job->next;
        recycle(&job->loan);
    }
}

/* Leaves the bytes up to `position`, and some more, to the serial decoder. */
static void give_up(struct gzip_ahead *self, uint64_t position) {
    drop_jobs(self);
    self->most = 1;
    self->paused_until = position + self->pause;
    self->pause = SMALLER(4 * self->pause, LONGEST_PAUSE);
}

/* If each thread read a batch of its own, all would end together, and a GPU would have nothing to do until
 * then. So the threads share the reading of one large batch after the other. */
static void submit_parts(struct crew *crew, struct batch_job *job) {
    const struct excerpt *whole = &job->input;
    const size_t count = SMALLER(whole->size / LEAST_PART, MOST_PARTS);
    job->part_count = whole->file && count > 1 ? (unsigned)count : 0;
    for (unsigned i = 0; i < job->part_count; i++) {
        const size_t from = i * whole->size / count, to = (i + 1) * whole->size / count;
        job->parts[i] =
            (struct part){.task.work = read_part,
                          .turns = &crew->reading,
                          .input = {whole->file, whole->position + from, whole->bytes + from, to - from}};
        crew_submit(crew, &job->parts[i].task, false);
    }
}

static bool queue_job(struct gzip_ahead *self, struct store *store, const struct intake *intake, size_t owned,
                      size_t size, struct boundary from) {
    struct crew *crew = self->help->crew;
    pthread_mutex_lock(&crew->lock);
    struct batch *batch = store_take(store, self->help->is_behind && self->help->may_stall);
    struct batch_job *job = batch ? malloc(sizeof *job) : NULL;
    if (batch && !job)
        store_give_back(store, batch);
    pthread_mutex_unlock(&crew->lock);
    if (!job)
        return false;

    memset(job, 0, offsetof(struct batch_job, before));
    job->task = (struct task){.work = work, .end = end_work};
    pthread_mutex_init(&job->rescuing, NULL);
    job->owner = self;
    job->batch = batch;
    job->input = intake_excerpt(intake, self->queued_to, batch->encoded, size);
    batch->size = size;
    batch->owned = owned;
    batch->from = from;
    batch->stands_alone = false;
    self->queued_to += owned;
    self->count++;

    pthread_mutex_lock(&crew->lock);
    struct batch_job **link = &self->front;
    while (*link)
        link = &(*link)->next;
    *link = job;
    submit_parts(crew, job);
    crew_submit(crew, &job->task, false);
    pthread_mutex_unlock(&crew->lock);
    return true;
}

/* A batch aims to fill half its room, which leaves a margin for data that begins to expand more. */
static size_t size_to_own(const struct gzip_ahead *self, const struct intake *intake,
                          const struct inflater_sizes *sizes) {
    const double fitting = (double)sizes->text / 2 / LARGER(self->expansion, 1);
    const size_t most = intake->stream->file_size > 0 ? sizes->owned : SMALLER(sizes->owned, MOST_PIPE_BATCH);
    return SMALLER((size_t)fitting + 1, most);
}

/* Returns whether there was enough for a job, and a batch for it. */
static bool extend_queue(struct gzip_ahead *self, struct intake *intake, struct boundary from, int patience) {
    struct store *store = self->help->crew->has_gpu ? &self->help->crew->gpu : &self->help->crew->cpu;
    if (store == &self->help->crew->cpu && !help_has_threads(self->help))
        return false;
    const struct inflater_sizes *sizes = &store->inflater->sizes;
    size_t owned = size_to_own(self, intake, sizes);
    const struct reach reach = intake_reach(intake, self->queued_to + owned + sizes->overlap, patience);
    const size_t size =
        SMALLER(reach.position - SMALLER(self->queued_to, reach.position), owned + sizes->overlap);
    const bool is_short = size < owned + sizes->overlap;
    if (size == 0 || (is_short && (self->front ? !reach.is_end : size < sizes->least))) {
        self->paused_until = reach.position;
        return false;
    }
    owned = SMALLER(owned, is_short && !reach.is_end ? size - size / 4 : size);
    return queue_job(self, store, intake, owned, size, from);
}

static void fill_queue(struct gzip_ahead *self, struct intake *intake, struct boundary here, int patience) {
    const uint64_t position = intake_position(intake);
    if (!self->front) {
        if (position < self->paused_until)
            return;
        self->queued_to = position;
        self->paused_until = position + SMALLER(self->pause, FIRST_PAUSE);
        if (!extend_queue(self, intake, here, patience))
            return;
    }
    while (self->count < self->most &&
           extend_queue(self, intake, (struct boundary){BOUNDARY_UNKNOWN, 0}, patience))
        continue;
    self->paused_until = 0;
}

/* Taking. */

static void await(struct gzip_ahead *self, struct batch_job *job) {
    pthread_mutex_lock(&self->help->crew->lock);
    crew_await(self->help->crew, &job->task);
    pthread_mutex_unlock(&self->help->crew->lock);
}

/* Waits while the job in front is being worked on. Returns early, and true, if a batch comes back meanwhile:
 * one that lay idle for so long would leave a gap in the work. */
static bool await_front_or_batch(struct gzip_ahead *self) {
    struct crew *crew = self->help->crew;
    if (!self->front || !self->front->input.file)
        return false;
    const struct task *task = &self->front->task;
    pthread_mutex_lock(&crew->lock);
    const struct store *store = crew_store_of(crew, self->front->batch);
    const unsigned free_count = store->free_count;
    while (task->state == TASK_RUNNING && store->free_count <= free_count)
        pthread_cond_wait(&crew->task_ended, &crew->lock);
    const bool is_running = task->state == TASK_RUNNING;
    pthread_mutex_unlock(&crew->lock);
    return is_running;
}

/* For the job in front, at whose start the serial decoder stands. Returns whether its text is proven. */
static bool prove(struct gzip_ahead *self, struct batch_job *job, const struct codec_state *state) {
    gzip_get_history(state, &job->before);
    pthread_mutex_lock(&self->help->crew->lock);
    if (job->stage == DECODED) {
        link_job(job);
        link_onwards(self);
    }
    crew_await(self->help->crew, &job->task);
    const bool is_proven = batch_pass_crc(job->batch, &job->before, &job->after);
    crew_store_of(self->help->crew, job->batch)->inflated += is_proven ? job->batch->text_size : 0;
    pthread_mutex_unlock(&self->help->crew->lock);
    return is_proven;
}

/* What a batch that has been taken means for the next ones. */
static void learn_from(struct gzip_ahead *self, const struct batch_job *job) {
    const struct batch *batch = job->batch;
    const size_t end = batch->to.bit / 8, encoded = end - batch->from.bit / 8 + 1;
    const double expansion = (double)batch->text_size / (double)encoded;
    self->expansion = LARGER(expansion, self->expansion * (batch->is_full ? 2 : 0.75));
    if (end + batch->inflater->sizes.overlap / 2 >= batch->owned) {
        self->most = SMALLER(2 * self->most, MOST_BATCHES);
        self->pause /= self->pause > FIRST_PAUSE ? 2 : 1;
    } else if (batch->is_full) {
        drop_jobs(self);
    } else {
        give_up(self, job->input.position + end);
    }
}

/* Returns the job in front if its text comes next, and then has moved past it. */
static struct batch_job *take_front(struct gzip_ahead *self, struct intake *intake,
                                    struct codec_state *state) {
    const struct boundary here = gzip_boundary(state);
    const uint64_t position = intake_position(intake), bit = 8 * position + here.bit;
    struct batch_job *job = self->front;
    if (!job || position < job->input.position)
        return NULL;
    await(self, job);
    const struct batch *batch = job->batch;
    if (!job->failed && batch->from.kind != BOUNDARY_UNKNOWN && bit_in_intake(job, batch->from) > bit)
        return NULL;
    if (!starts_at(job, here.kind, bit) || batch->to.bit == batch->from.bit) {
        give_up(self, position);
        return NULL;
    }
    const uint64_t end = bit_in_intake(job, batch->to) / 8;
    if (!prove(self, job, state) || gzip_resume(state, batch->to, &job->after) != MANYGREP_OK) {
        give_up(self, end);
        return NULL;
    }
    intake_skip(intake, end - position);
    learn_from(self, pop(self));
    return job;
}

static struct loan *next_loan(struct ahead *ahead, struct intake *intake, struct codec_state *state,
                              int patience) {
    struct gzip_ahead *self = (struct gzip_ahead *)ahead;
    for (struct boundary here; (here = gzip_boundary(state)).kind != BOUNDARY_UNKNOWN;) {
        while (self->front &&
               self->front->input.position + self->front->batch->owned <= intake_position(intake))
            recycle(&pop(self)->loan);
        if (self->front && self->front->batch->device != ON_HOST && !self->help->crew->has_gpu)
            drop_jobs(self);
        do
            fill_queue(self, intake, here, patience);
        while (await_front_or_batch(self));
        struct batch_job *job = take_front(self, intake, state);
        if (!job)
            break;
        const struct batch *batch = job->batch;
        job->loan = (struct loan){batch->text, batch->text_size, batch->device, 1, fetch, recycle};
        if (batch->text_size > 0)
            return &job->loan;
        recycle(&job->loan);
        if (patience != WAIT_FOREVER)
            break;
    }
    return NULL;
}

static void close_ahead(struct ahead *ahead) {
    drop_jobs((struct gzip_ahead *)ahead);
    free(ahead);
}

struct ahead *gzip_ahead(const struct help *help, double expansion) {
    struct gzip_ahead *self = malloc(sizeof *self);
    if (self)
        *self = (struct gzip_ahead){.base = {next_loan, close_ahead},
                                    .help = help,
                                    .most = MOST_BATCHES,
                                    .pause = SMALLER(FIRST_PAUSE, help->crew->cpu_inflater.sizes.owned),
                                    .expansion = expansion};
    return (struct ahead *)self;
}
