#include "base/threads.h"

#include <signal.h>

typedef struct task {
    void (*run)(void *);
    void *argument;
} task;

struct pmaint_threads {
    pthread_mutex_t mutex;
    pthread_cond_t wake;
    pthread_t started[PMAINT_MAX_THREADS];
    size_t started_count;
    task waiting[PMAINT_MAX_THREADS];
    size_t waiting_count;
    size_t running_count;
    bool stopping;
};

static void *serve(void *argument)
{
    pmaint_threads *threads = argument;

    pthread_mutex_lock(&threads->mutex);
    while (threads->waiting_count || !threads->stopping) {
        if (!threads->waiting_count) {
            pthread_cond_wait(&threads->wake, &threads->mutex);
            continue;
        }
        task next = threads->waiting[--threads->waiting_count];
        threads->running_count++;
        pthread_mutex_unlock(&threads->mutex);
        next.run(next.argument);
        pthread_mutex_lock(&threads->mutex);
        threads->running_count--;
    }
    pthread_mutex_unlock(&threads->mutex);
    return NULL;
}

bool pmaint__thread_start(pthread_t *out, void *(*run)(void *), void *argument)
{
    sigset_t all, before;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool has_started = pthread_create(out, NULL, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return has_started;
}

static void start_thread(pmaint_threads *threads)
{
    if (pmaint__thread_start(&threads->started[threads->started_count], serve, threads))
        threads->started_count++;
}

bool pmaint__threads_submit(pmaint_threads *threads, size_t limit, void (*run)(void *),
                            void *argument)
{
    pthread_mutex_lock(&threads->mutex);
    size_t busy = threads->running_count + threads->waiting_count;
    if (busy >= threads->started_count && threads->started_count < limit)
        start_thread(threads);

    /* A thread that has just done its share may still count as running, so one may wait for it. */
    bool accepted = threads->waiting_count < threads->started_count;
    if (accepted) {
        threads->waiting[threads->waiting_count++] = (task){run, argument};
        pthread_cond_signal(&threads->wake);
    }
    pthread_mutex_unlock(&threads->mutex);
    return accepted;
}

static void stop(void *argument)
{
    pmaint_threads *threads = argument;

    pthread_mutex_lock(&threads->mutex);
    threads->stopping = true;
    pthread_cond_broadcast(&threads->wake);
    pthread_mutex_unlock(&threads->mutex);
    for (size_t i = 0; i < threads->started_count; i++)
        pthread_join(threads->started[i], NULL);
    pthread_cond_destroy(&threads->wake);
    pthread_mutex_destroy(&threads->mutex);
}

pmaint_error *pmaint__threads_create(pmaint_threads **out, apr_pool_t *pool)
{
    PMAINT_ALLOC(*out, 1, pool);
    (*out)->mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    (*out)->wake = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    return pmaint__pool_own(pool, *out, stop);
}
