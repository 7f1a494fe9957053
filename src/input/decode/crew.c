/* The queue of tasks, and the threads that take from it. */
#include "input/decode/crew.h"

#include "base/threads.h"
#include "codec/gzip/cpu_inflater.h"
#include "input/decode/tuning.h"

void crew_begin(struct crew *crew, unsigned threads, size_t batch_size) {
    threads = SMALLER(threads, MOST_CREW);
    const struct inflater_sizes sizes = {CPU_LEAST_BATCH, CPU_BATCH, CPU_OVERLAP, CPU_BATCH_TEXT,
                                         SMALLER(CPU_BATCHES_PER_THREAD * threads + 2, MOST_BATCHES)};
    *crew = (struct crew){.most_threads = threads,
                          .serial_text = batch_size ? 0 : SERIAL_TEXT,
                          .lock = PTHREAD_MUTEX_INITIALIZER,
                          .task_queued = PTHREAD_COND_INITIALIZER,
                          .task_ended = PTHREAD_COND_INITIALIZER,
                          .cpu_inflater = cpu_inflater(inflater_sizes_within(sizes, batch_size))};
    sem_init(&crew->reading, false, LARGER(threads / 2, LEAST_READERS));
    crew->cpu.inflater = &crew->cpu_inflater;
}

void crew_end(struct crew *crew) {
    pthread_mutex_lock(&crew->lock);
    crew->closing = true;
    pthread_cond_broadcast(&crew->task_queued);
    pthread_mutex_unlock(&crew->lock);
    for (unsigned i = 0; i < crew->thread_count; i++)
        pthread_join(crew->threads[i], NULL);
    store_free(&crew->cpu);
    store_free(&crew->gpu);
    sem_destroy(&crew->reading);
    pthread_cond_destroy(&crew->task_ended);
    pthread_cond_destroy(&crew->task_queued);
    pthread_mutex_destroy(&crew->lock);
}

void crew_use_gpu(struct crew *crew, const struct inflater *inflater) {
    pthread_mutex_lock(&crew->lock);
    crew->gpu.inflater = inflater;
    crew->has_gpu = true;
    pthread_mutex_unlock(&crew->lock);
}

void crew_leave_gpu(struct crew *crew) {
    crew->has_gpu = false;
}

bool crew_check(struct crew *crew, const struct batch *batch, manygrep_status status) {
    if (status == MANYGREP_OK)
        return true;
    pthread_mutex_lock(&crew->lock);
    struct store *store = crew_store_of(crew, batch);
    failure_keep(&store->failure, status);
    if (store == &crew->gpu)
        crew_leave_gpu(crew);
    pthread_mutex_unlock(&crew->lock);
    return false;
}

static void dequeue(struct crew *crew, struct task *task) {
    struct task **link = &crew->queue;
    while (*link != task)
        link = &(*link)->next;
    *link = task->next;
    crew->queued_count--;
    task->state = TASK_IDLE;
}

/* Drops the lock meanwhile. */
static void run(struct crew *crew, struct task *task) {
    dequeue(crew, task);
    task->state = TASK_RUNNING;
    pthread_mutex_unlock(&crew->lock);
    task->work(task);
    pthread_mutex_lock(&crew->lock);
    task->state = TASK_IDLE;
    if (task->end)
        task->end(task);
    pthread_cond_broadcast(&crew->task_ended);
}

static void *serve(void *argument) {
    struct crew *crew = argument;
    pthread_mutex_lock(&crew->lock);
    while (!crew->closing) {
        if (!crew->queue) {
            pthread_cond_wait(&crew->task_queued, &crew->lock);
            continue;
        }
        crew->idle_count--;
        run(crew, crew->queue);
        crew->idle_count++;
    }
    pthread_mutex_unlock(&crew->lock);
    return NULL;
}

/* Those that serve a GPU sleep for half of their time. */
static unsigned threads_allowed(const struct crew *crew) {
    return SMALLER(crew->most_threads * (crew->has_gpu ? 2 : 1), MOST_CREW);
}

void crew_submit(struct crew *crew, struct task *task, bool urgent) {
    struct task **link = &crew->queue;
    while (!urgent && *link)
        link = &(*link)->next;
    task->next = *link;
    *link = task;
    task->state = TASK_QUEUED;
    if (++crew->queued_count <= crew->idle_count) {
        pthread_cond_signal(&crew->task_queued);
    } else if (crew->thread_count < threads_allowed(crew) &&
               thread_start(&crew->threads[crew->thread_count], serve, crew)) {
        crew->thread_count++;
        crew->idle_count++;
    }
}

void crew_await(struct crew *crew, struct task *task) {
    while (task->state != TASK_IDLE) {
        if (task->state == TASK_QUEUED)
            run(crew, task);
        else
            pthread_cond_wait(&crew->task_ended, &crew->lock);
    }
}

void crew_withdraw(struct crew *crew, struct task *task) {
    while (task->state == TASK_RUNNING)
        pthread_cond_wait(&crew->task_ended, &crew->lock);
    if (task->state == TASK_QUEUED)
        dequeue(crew, task);
}
