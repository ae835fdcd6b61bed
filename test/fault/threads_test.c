/* Many tables and contexts at once. It is meant for ThreadSanitizer: see `make tsan`. */
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

#include "fault/scenarios.h"
#include "support/by_name.h"

#define TIMEOUT_SECONDS 900
#define CONTEXTS 4
#define CALLERS 8
#define EXECUTOR_THREADS 3
#define QUEUE_SIZE 64
#define THREADS_A_STEP 4
#define TABLES_IN_A_WAREHOUSE 12

typedef struct task {
    void (*run)(void *);
    void *argument;
} task;

/* A host's pool of threads, which declines tasks while its queue is full. */
typedef struct executor {
    pthread_mutex_t lock;
    pthread_cond_t wake;
    task queue[QUEUE_SIZE];
    size_t waiting, accepted;
    bool is_closing;
    pthread_t threads[EXECUTOR_THREADS];
} executor;

static executor host = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};
static pmaint_context *contexts[CONTEXTS];

static void *serve(void *unused)
{
    pthread_mutex_lock(&host.lock);
    while (host.waiting || !host.is_closing) {
        if (!host.waiting) {
            pthread_cond_wait(&host.wake, &host.lock);
            continue;
        }

        task next = host.queue[--host.waiting];
        pthread_mutex_unlock(&host.lock);
        next.run(next.argument);
        pthread_mutex_lock(&host.lock);
    }
    pthread_mutex_unlock(&host.lock);
    return unused;
}

static pmaint_status submit(void (*run)(void *), void *argument, void *unused)
{
    (void)unused;
    pthread_mutex_lock(&host.lock);

    bool has_room = host.waiting < QUEUE_SIZE;
    if (has_room) {
        host.queue[host.waiting++] = (task){run, argument};
        host.accepted++;
        pthread_cond_signal(&host.wake);
    }
    pthread_mutex_unlock(&host.lock);
    return has_room ? PMAINT_OK : PMAINT_EREFUSED;
}

static void run_together(size_t count, void *(*body)(void *), void *items, size_t item_size)
{
    pthread_t *threads = test_alloc(count * sizeof *threads);

    for (size_t i = 0; i < count; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, body, (char *)items + i * item_size), 0);
    for (size_t i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

/* Every other context borrows the host's threads. */
static void *make_context(void *slot)
{
    pmaint_context **context = slot;

    if (pmaint_context_new(context, NULL) != PMAINT_OK || register_forgetful_catalog(*context))
        abort();
    pmaint_context_set_threads(*context, THREADS_A_STEP);
    if ((context - contexts) % 2)
        pmaint_context_set_executor(*context, submit, NULL);
    return NULL;
}

static void open_contexts(void)
{
    test_now = (int64_t)time(NULL) * 1000;
    for (size_t i = 0; i < EXECUTOR_THREADS; i++)
        ck_assert_int_eq(pthread_create(&host.threads[i], NULL, serve, NULL), 0);
    run_together(CONTEXTS, make_context, (void *)contexts, sizeof *contexts);
}

/* The contexts go first, so that late tasks outlive them. */
static void close_contexts(void)
{
    for (size_t i = 0; i < CONTEXTS; i++)
        pmaint_context_free(contexts[i]);
    pthread_mutex_lock(&host.lock);
    host.is_closing = true;
    pthread_cond_broadcast(&host.wake);
    pthread_mutex_unlock(&host.lock);
    for (size_t i = 0; i < EXECUTOR_THREADS; i++)
        pthread_join(host.threads[i], NULL);
    ck_assert_uint_gt(host.accepted, 0);
}

typedef struct errand {
    const scenario *scenario;
    const test_table *table;
    job job;
    pmaint_context *context;
    pmaint_call *call;
    answer answer;
    pmaint_error *error;
} errand;

static void *run_errand(void *item)
{
    errand *own = item;

    own->error = job_run(&own->answer, &own->job, own->context, own->call);
    return NULL;
}

static errand errand_on(const test_table *table, const scenario *chosen, size_t number)
{
    return (errand){chosen, table, job_of(chosen, table), contexts[number % CONTEXTS]};
}

static test_table *build(const scenario *chosen)
{
    int64_t now = test_now;
    test_table *table = chosen->build(true);

    table->history->has_foreign_commits = true;
    test_now = now;
    return table;
}

static void assert_done(const errand *own)
{
    if (own->error)
        test_fail(own->scenario->name, 0, pmaint_error_message(own->error));
}

/* Each runs twice at once, on two tables: with a context's own threads, and with the host's. */
START_TEST(every_scenario_runs_beside_others)
{
    open_contexts();
    for (int first = 0; first < SCENARIO_COUNT; first += CALLERS / 2) {
        size_t count = PMAINT_MIN(CALLERS, 2 * (size_t)(SCENARIO_COUNT - first));
        errand errands[CALLERS];

        for (size_t i = 0; i < count; i++) {
            const scenario *chosen = &SCENARIOS[(size_t)first + i / 2];

            errands[i] = errand_on(build(chosen), chosen, i);
        }
        run_together(count, run_errand, errands, sizeof *errands);
        for (size_t i = 0; i < count; i++) {
            assert_done(&errands[i]);
            ck_assert_uint_eq(errands[i].answer.rows, errands[i ^ 1].answer.rows);
        }
    }
    close_contexts();
}
END_TEST

static const scenario *scenario_named(const char *name)
{
    for (int i = 0; i < SCENARIO_COUNT; i++)
        if (pmaint__equal(SCENARIOS[i].name, name))
            return &SCENARIOS[i];
    test_fail(__FILE__, __LINE__, name);
}

static void *cancel_or_run(void *item)
{
    errand *own = item;

    if (own->scenario)
        return run_errand(own);
    pmaint_call_cancel(own->call);
    return NULL;
}

/* Any of them can lose a race, and one is cancelled from another thread. */
START_TEST(operations_on_one_table_leave_its_roots_whole)
{
    static const char *const NAMES[] = {
        "expire_snapshots on rich", "expire_snapshots on rich", "create_tag on rich",
        "create_branch from a tag", "compact_manifest on rich", "remove_orphan_files on rich",
        "delete_branch on rich",    "health on rich",           "sql files",
        "check_table on rich",
    };
    enum { COUNT = PMAINT_COUNT(NAMES) };
    errand errands[COUNT + 1];

    open_contexts();

    test_table *table = build(scenario_named(NAMES[0]));
    for (size_t i = 0; i < COUNT; i++)
        errands[i] = errand_on(table, scenario_named(NAMES[i]), i + (size_t)_i);
    errands[COUNT] = (errand){.call = errands[_i].call = test_call()};
    run_together(COUNT + 1, cancel_or_run, errands, sizeof *errands);
    for (size_t i = 0; i < COUNT; i++)
        pmaint_error_free(errands[i].error);
    ASSERT_WHOLE(table);
    close_contexts();
}
END_TEST

/* Tables run in parallel, and so do the steps within each. */
START_TEST(a_run_over_a_warehouse_nests_its_loops)
{
    static const scenario SCRIPT = {
        "warehouse",
        NULL,
        {"sql", "CALL sys.health('db.*'); CALL sys.check_table('db.*'); CALL sys.maintain('db.*'); "
                "CALL sys.remove_orphan_files('db.*'); SELECT * FROM sys.partitions"}};
    errand errands[2];

    open_contexts();
    for (size_t i = 0; i < PMAINT_COUNT(errands); i++) {
        test_table *table = build(scenario_named("maintain"));

        /* The copies must not share a file outside their directories. */
        ACT(table, "expire_snapshots", "retain_min=1", "retain_max=1");
        for (int copy = 1; copy < TABLES_IN_A_WAREHOUSE; copy++)
            files_copy(table->directory, test_format("%s%d", table->directory, copy));
        errands[i] = errand_on(table, &SCRIPT, i);
    }
    run_together(PMAINT_COUNT(errands), run_errand, errands, sizeof *errands);
    for (size_t i = 0; i < PMAINT_COUNT(errands); i++) {
        assert_done(&errands[i]);
        ASSERT_WHOLE(errands[i].table);
    }
    close_contexts();
}
END_TEST

void test_suite(TCase *tests)
{
    tcase_set_timeout(tests, TIMEOUT_SECONDS);
    tcase_add_test(tests, every_scenario_runs_beside_others);
    tcase_add_loop_test(tests, operations_on_one_table_leave_its_roots_whole, 0, 10);
    tcase_add_test(tests, a_run_over_a_warehouse_nests_its_loops);
}
