/* Named ranges of a thread's time, for Nsight's timeline. They cost a few nanoseconds unless a profiler is
 * attached, and nothing in a build without the CUDA toolkit. */
#ifndef BASE_TRACE_H
#define BASE_TRACE_H

void trace_begin(const char *stage);

/* Ends the thread's innermost range. */
void trace_end(void);

#endif
