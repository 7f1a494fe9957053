/* Decodes ahead where a codec can tell the sizes of its units without decoding them, as for zstd's frames.
 * The reader walks from header to header, and cuts runs of units into jobs. The crew reads and decodes them,
 * and the reader lends their text out in order. */
#include "input/decode/ahead.h"
#include "input/decode/tuning.h"

#include <stdlib.h>

struct frame_job {
    struct task task;
    struct loan loan;
    struct frames *owner;
    struct frame_job *next;
    struct excerpt input;
    size_t decoded_size; /* at most */
    bool sound;

    /* These serve job after job. */
    uint8_t *memory; /* the input, and then the text */
    size_t memory_size;
    struct codec_state state;
};

struct frames {
    struct ahead base;
    const struct help *help;
    const struct codec *codec;
    struct frame_job *spares; /* under the crew's lock */

    /* The reader's own. Positions count bytes of the intake. */
    struct frame_job *front, *back;
    unsigned count;
    uint64_t queued_to;
    bool is_blocked; /* by the unit at `queued_to`, which the serial decoder must take */
    bool has_failed;
};

static void work(struct task *task) {
    struct frame_job *job = (struct frame_job *)task;
    uint8_t *text = job->memory + job->input.size;
    struct transfer transfer = {job->memory, job->input.size, text, job->decoded_size};
    job->sound = excerpt_load(&job->input) && job->owner->codec->decode_units(&job->state, &transfer);
    job->loan.bytes = text;
    job->loan.size = job->decoded_size - transfer.room;
}

static void recycle(struct loan *loan) {
    struct frame_job *job = (struct frame_job *)((char *)loan - offsetof(struct frame_job, loan));
    struct frames *self = job->owner;
    struct crew *crew = self->help->crew;
    pthread_mutex_lock(&crew->lock);
    crew_withdraw(crew, &job->task);
    job->next = self->spares;
    self->spares = job;
    pthread_mutex_unlock(&crew->lock);
}

/* This and the next need the lock. */
static void free_spare(struct frames *self) {
    struct frame_job *job = self->spares;
    self->spares = job->next;
    self->help->crew->frame_bytes -= job->memory_size;
    block_free(job->memory, job->memory_size);
    codec_release(self->codec, &job->state);
    free(job);
}

/* A job with at least this much memory, or NULL. As in a store, a third is kept for the input in front. */
static struct frame_job *new_job(struct frames *self, size_t size) {
    struct crew *crew = self->help->crew;
    while (self->spares &&
           (self->spares->memory_size < size || self->spares->memory_size / 4 > size + FRAMES_JOB))
        free_spare(self);
    struct frame_job *job = self->spares;
    if (job) {
        self->spares = job->next;
        return job;
    }
    size += size / 8;
    if (crew->frame_bytes + size > (self->help->is_behind ? FRAMES_BUDGET / 3 * 2 : FRAMES_BUDGET))
        return NULL;
    job = malloc(sizeof *job);
    uint8_t *memory = job ? block_allocate(size) : NULL;
    if (!memory) {
        free(job);
        return NULL;
    }
    *job = (struct frame_job){.task.work = work, .owner = self, .memory = memory, .memory_size = size};
    crew->frame_bytes += size;
    return job;
}

/* Looks at the intake for a codec. Headers are small and often close together, so it reads a page at a time.
 */
struct intake_peeker {
    struct peeker base;
    struct intake *intake;
    int patience;
    uint64_t unit; /* where the present one starts */
    struct excerpt page;
    uint8_t bytes[4 * KIB];
};

static const uint8_t *peek(struct peeker *peeker, size_t at, size_t size) {
    struct intake_peeker *self = (struct intake_peeker *)peeker;
    const uint64_t position = self->unit + at;
    if (position < self->page.position || position + size > self->page.position + self->page.size) {
        const uint64_t end = intake_reach(self->intake, position + size, self->patience).position;
        if (position + size > end)
            return NULL;
        self->page =
            intake_excerpt(self->intake, position, self->bytes, SMALLER(end - position, sizeof self->bytes));
        if (!excerpt_load(&self->page)) {
            self->page.size = 0;
            return NULL;
        }
    }
    return self->bytes + (position - self->page.position);
}

/* The whole units that make the next job, as if they were one. None: size 0. */
static struct unit measure_job(struct frames *self, struct intake *intake, int patience) {
    struct intake_peeker peeker;
    peeker.base.peek = peek;
    peeker.intake = intake;
    peeker.patience = patience;
    peeker.page = (struct excerpt){0};
    struct unit run = {.extent = UNIT_WHOLE};
    while (run.extent == UNIT_WHOLE && run.size + run.decoded_size < FRAMES_JOB) {
        peeker.unit = self->queued_to + run.size;
        const struct unit unit = self->codec->measure(&peeker.base);
        run = (struct unit){unit.extent, run.size + unit.size, run.decoded_size + unit.decoded_size};
    }
    return run;
}

static bool queue_job(struct frames *self, struct intake *intake, int patience) {
    struct crew *crew = self->help->crew;
    const struct unit run = measure_job(self, intake, patience);
    self->is_blocked = run.size == 0 && run.extent == UNIT_UNKNOWN;
    if (run.size == 0)
        return false;
    pthread_mutex_lock(&crew->lock);
    struct frame_job *job = new_job(self, run.size + run.decoded_size);
    pthread_mutex_unlock(&crew->lock);
    /* Trying again at once would measure a whole job for each small unit. */
    if (!job) {
        self->queued_to += self->front ? 0 : run.size;
        return false;
    }
    job->input = intake_excerpt(intake, self->queued_to, job->memory, run.size);
    job->decoded_size = run.decoded_size;
    job->loan = (struct loan){.device = ON_HOST, .holders = 1, .recycle = recycle};
    job->next = NULL;
    *(self->front ? &self->back->next : &self->front) = job;
    self->back = job;
    self->count++;
    self->queued_to += run.size;
    pthread_mutex_lock(&crew->lock);
    crew_submit(crew, &job->task, false);
    pthread_mutex_unlock(&crew->lock);
    return true;
}

static struct frame_job *pop(struct frames *self) {
    struct frame_job *job = self->front;
    self->front = job->next;
    self->count--;
    return job;
}

static void fill_queue(struct frames *self, struct intake *intake, int patience) {
    if (!self->front) {
        if (intake_position(intake) < self->queued_to)
            return;
        self->queued_to = intake_position(intake);
        self->is_blocked = false;
    }
    while (!self->is_blocked && self->count < FRAME_JOBS_PER_THREAD * self->help->crew->most_threads &&
           help_has_threads(self->help) && queue_job(self, intake, patience))
        continue;
}

static struct loan *next_loan(struct ahead *ahead, struct intake *intake, struct codec_state *state,
                              int patience) {
    struct frames *self = (struct frames *)ahead;
    struct crew *crew = self->help->crew;
    if (state->in_unit || self->has_failed)
        return NULL;
    fill_queue(self, intake, patience);
    while (self->front) {
        struct frame_job *job = pop(self);
        pthread_mutex_lock(&crew->lock);
        crew_await(crew, &job->task);
        pthread_mutex_unlock(&crew->lock);
        self->has_failed |= !job->sound;
        if (!self->has_failed)
            intake_skip(intake, job->input.size);
        if (!self->has_failed && job->loan.size > 0)
            return &job->loan;
        recycle(&job->loan);
    }
    return NULL;
}

static void close_frames(struct ahead *ahead) {
    struct frames *self = (struct frames *)ahead;
    struct crew *crew = self->help->crew;
    while (self->front)
        recycle(&pop(self)->loan);
    pthread_mutex_lock(&crew->lock);
    while (self->spares)
        free_spare(self);
    pthread_mutex_unlock(&crew->lock);
    free(self);
}

struct ahead *frames_ahead(const struct help *help, const struct codec *codec) {
    struct frames *self = malloc(sizeof *self);
    if (self)
        *self = (struct frames){.base = {next_loan, close_frames}, .help = help, .codec = codec};
    return (struct ahead *)self;
}
