/* Opening inputs. One job takes several in a row, and packs them for as long as they are small files. */
#include "search/pack.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum outcome {
    OPENED_DONE,    /* failed, or packed */
    OPENED_TO_READ, /* other jobs will read it */
    OPEN_LATER      /* no descriptor was to be had */
};

struct opening {
    struct searcher *searcher;
    const struct search *search;
    bool alone; /* the search holds no other descriptor, and will take none meanwhile */
    struct pack pack;
};

static manygrep_status open_sequence(const struct opening *opening, struct track *track, int64_t position) {
    const struct source_options options = {.decode = opening->search->decode,
                                           .position = position,
                                           .spare_threads = &opening->searcher->spare_threads};
    track->size = 0;
    track->reading = track->is_pipe ? READ_STARVED : READ_SEQUENCE;
    return source_open(track->descriptor, &options, &track->sequence.source);
}

static bool can_pack(const struct opening *opening, const struct track *track) {
    const struct search *search = opening->search;
    return search->line_ends != LINES_NONE && !search->on_caller &&
           track->size <= SMALLER(HEAD_SIZE, opening->pack.slot->pool->most_span);
}

/* Decides how a regular file is read. It leaves `reading` at READ_OVER if it has packed the file. */
static manygrep_status open_regular(struct opening *opening, struct track *track) {
    struct input *input = track->input;
    input->file_start = track->start;
    if (track->size == 0)
        return open_sequence(opening, track, -1); /* as files in /proc, which cannot all be read twice */

    /* One byte more than a small file's size shows whether that size is true. */
    uint8_t *head = opening->pack.slot->text + opening->pack.size;
    const bool small = track->size <= HEAD_SIZE;
    ssize_t got = pread(track->descriptor, head, small ? track->size + 1 : FORMAT_HEAD_SIZE, track->start);
    if (got < 0 || (size_t)got != (small ? track->size : FORMAT_HEAD_SIZE))
        return open_sequence(opening, track, -1);
    if (opening->search->decode)
        input->format = format_detect(head, (size_t)got);
    if (format_is_decoded(input->format))
        return open_sequence(opening, track, track->start);

    track->reading = can_pack(opening, track) ? READ_OVER : READ_RANGES;
    if (track->reading == READ_OVER) {
        input_note_head(input, opening->search, head, track->size);
        pack_add(&opening->pack, track, track->size, opening->search->line_ends);
    }
    return MANYGREP_OK;
}

static manygrep_status open_range(struct track *track) {
    struct input *input = track->input;
    const uint64_t end = input->range_to == UINT64_MAX ? input->file_size : input->range_to;
    if (input->range_from > end || end > input->file_size)
        return fail_truncated();
    input->file_start = track->start = (int64_t)input->range_from;
    track->size = end - input->range_from;
    track->reading = READ_RANGES;
    return MANYGREP_OK;
}

static manygrep_status examine(struct opening *opening, struct track *track) {
    struct input *input = track->input;
    const struct search *search = opening->search;
    struct stat file;
    if (fstat(track->descriptor, &file) != 0)
        return FAIL_ERRNO(errno);
    if (S_ISDIR(file.st_mode))
        return FAIL_ERRNO(EISDIR);
    if (!S_ISREG(file.st_mode)) {
        track->is_pipe = true;
        return open_sequence(opening, track, -1);
    }
    if (search->output_inode && file.st_ino == search->output_inode && file.st_dev == search->output_device)
        return FAIL(MANYGREP_ERROR_IO, "input file is also the output");
    input->file_size = (uint64_t)file.st_size;
    if (input->is_range)
        return open_range(track);
    track->start = input->kind == INPUT_PATH ? 0 : lseek(track->descriptor, 0, SEEK_CUR);
    track->size =
        track->start >= 0 && track->start < file.st_size ? (uint64_t)(file.st_size - track->start) : 0;
    return open_regular(opening, track);
}

/* Only an exclusive input is sure to be in front, so only that may wait for a FIFO's writer here.
 * Any other FIFO waits for one when it is read. */
static int open_path(const struct opening *opening, const struct input *input) {
    const struct consumer *consumer = &opening->search->consumer;
    if (input->exclusive && consumer->idle)
        consumer->idle(consumer->context);
    int descriptor;
    do
        descriptor = open(input->path, O_RDONLY | O_CLOEXEC | O_NOCTTY | (input->exclusive ? 0 : O_NONBLOCK));
    while (descriptor < 0 && errno == EINTR);
    return descriptor;
}

static enum outcome open_track(struct opening *opening, struct track *track) {
    struct input *input = track->input;
    if (input->kind == INPUT_MEMORY || input->kind == INPUT_RANGES) {
        track->size = input->size;
        track->position = input->behind;
        input->ended = input->behind + input->ahead >= input->size;
        track->reading = READ_RANGES;
        return input->ended ? OPENED_DONE : OPENED_TO_READ;
    }
    track->descriptor = input->kind == INPUT_PATH ? open_path(opening, input) : input->descriptor;
    const bool refused = input->kind == INPUT_PATH && track->descriptor < 0;
    if (refused && (errno == EMFILE || errno == ENFILE) && !opening->alone)
        return OPEN_LATER;
    manygrep_status status = refused ? FAIL_ERRNO(errno) : examine(opening, track);
    failure_keep(&track->failure, status);
    if (status == MANYGREP_OK && track->reading != READ_OVER)
        return OPENED_TO_READ;
    if (status == MANYGREP_OK && input->kind == INPUT_DESCRIPTOR)
        lseek(track->descriptor, track->start + (int64_t)track->size, SEEK_SET);
    track_close(track);
    return OPENED_DONE;
}

/* Moves the first unopened tracks to `tracks`. An exclusive one can only be the first of them. */
static unsigned take_unopened(struct run *run, struct track **tracks) {
    unsigned count = 0;
    do {
        tracks[count++] = run->unopened;
        run->unopened = run->unopened->next_listed;
    } while (count < run->pack_files && run->unopened && !run->unopened->input->exclusive);
    run->unopened_count -= count;
    return count;
}

/* Returns the track after it. */
static struct track *insert_in_order(struct track **list, struct track *track) {
    while (*list && (*list)->number < track->number)
        list = &(*list)->next_listed;
    track->next_listed = *list;
    *list = track;
    return track->next_listed;
}

/* One by one, because another job may have handed back tracks that belong between these. */
static void hand_back(struct run *run, struct track **tracks, unsigned count) {
    for (unsigned i = count; i-- > 0;)
        if (!insert_in_order(&run->unopened, tracks[i]))
            run->last_unopened = tracks[i];
    run->unopened_count += count;
}

static void start_reading(struct run *run, struct track *track) {
    insert_in_order(&run->open, track);
    /* A pipe is not read before its turn, so nothing may wait for its descriptor. */
    track->takes_room = track->input->kind == INPUT_PATH && !track->is_pipe;
    run->descriptors += track->takes_room;
    run->opened_count++;
    run->opened_bytes += track->input->is_range ? track->size : track->input->file_size;
}

static bool has_room(const struct pack *pack) {
    const struct pool *pool = pack->slot->pool;
    return pack->size < pool->most_span && pool->text_size - pack->size > HEAD_SIZE;
}

void job_open(struct worker *worker, struct job job) {
    struct searcher *searcher = worker->searcher;
    struct run *run = searcher->run;
    struct opening opening = {.searcher = searcher,
                              .search = run->search,
                              .alone = run->most_descriptors == 1,
                              .pack.slot = job.slot};
    struct track *tracks[MOST_PACK_FILES];
    const unsigned count = take_unopened(run, tracks);
    const struct track *front = track_in_front(run);
    slot_take(searcher, job.slot);
    run->descriptors++;
    run->openers++;

    step_out(worker);
    unsigned done = 0;
    enum outcome outcome = OPENED_DONE;
    double seconds = 0;
    if (slot_equip(worker, job.slot)) {
        double began = seconds_now();
        while (done < count && has_room(&opening.pack) && !run->stopping &&
               (outcome = open_track(&opening, tracks[done])) == OPENED_DONE)
            done++;
        seconds = seconds_now() - began;
        worker->effort.read_seconds += seconds;
    }
    step_in(worker);

    run->descriptors--;
    run->openers--;
    run->opening_seconds = seconds / LARGER(done, 1);
    if (outcome == OPEN_LATER)
        run->most_descriptors = LARGER(SMALLER(run->descriptors, run->most_descriptors - 1), 1);
    const unsigned opened = done + (outcome == OPENED_TO_READ);
    if (outcome == OPENED_TO_READ)
        start_reading(run, tracks[done]);
    hand_back(run, tracks + opened, count - opened);
    /* Among large files, long rows would send the other workers far ahead of the front. */
    run->pack_files = SMALLER((run->pack_files + 3 * opened) / 2 + 1, MOST_PACK_FILES);
    run->opened_count += done;
    run->opened_bytes += opening.pack.size;

    if (opening.pack.count > 0) {
        step_out(worker);
        bool whole = pack_search(worker, &opening.pack, front);
        step_in(worker);
        if (!whole)
            done = 0;
        weigh_gpu(searcher);
    }
    for (unsigned i = 0; i < done; i++) {
        track_count_backlog(run, tracks[i]);
        tracks[i]->done = true;
    }
    slot_release(job.slot);
}
