/* The context's own executor. It starts threads only when work arrives. */
#ifndef PMAINT_BASE_THREADS_H
#define PMAINT_BASE_THREADS_H

#include <pthread.h>

#include "base/pool.h"

#define PMAINT_MAX_THREADS 256

/* A thread that blocks every signal, so that the host's handlers run on the host's threads. */
bool pmaint__thread_start(pthread_t *out, void *(*run)(void *), void *argument);

typedef struct pmaint_threads pmaint_threads;

/* The threads are joined when `pool` ends. */
pmaint_error *pmaint__threads_create(pmaint_threads **out, apr_pool_t *pool);

/* Starts up to `limit` threads. Declines, with false, once each of them has a task waiting. */
bool pmaint__threads_submit(pmaint_threads *threads, size_t limit, void (*run)(void *),
                            void *argument);

#endif
