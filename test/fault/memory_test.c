/* Every scenario, from opening its catalog to the last free, with each allocation failing in turn.
 */
#include <execinfo.h>

#include "fault/allocator.h"
#include "fault/trial.h"
#include "support/fluss_server.h"

#define DEEPEST_STACK 64

typedef struct series {
    shortage plan;
    size_t allocations;
    pmaint_map stacks;
    pmaint_ids firsts; /* The first allocation of each call stack. */
    apr_pool_t *pool;
} series;

static void starve(trial *self, void *payload)
{
    series *all = payload;
    answer given = {0};

    all->plan.nth = (size_t)self->number;
    allocator_start(all->plan);

    pmaint_error *error = job_run(&given, &self->job, test_context(), NULL);
    all->allocations = allocator_stop();
    if (all->allocations < all->plan.nth)
        TRIAL_FAIL(self, "the run ended after %zu allocations", all->allocations);
    trial_judge(self, trial_check_reply(self, error, &given, PMAINT_ENOMEM));
}

static pmaint_error *note_if_new(series *all, pmaint_bytes stack, size_t number)
{
    if (pmaint__map_get(&all->stacks, stack))
        return NULL;
    PMAINT_TRY(pmaint__copy_bytes(&stack, stack, all->pool));
    PMAINT_PUSH(&all->firsts, all->pool, (int64_t)number);
    return pmaint__map_put(&all->stacks, stack, all, all->pool);
}

static void note_stack(size_t number, void *all)
{
    void *frames[DEEPEST_STACK];
    size_t size = (size_t)backtrace(frames, DEEPEST_STACK) * sizeof *frames;

    ASSERT_OK(note_if_new(all, (pmaint_bytes){(const char *)frames, size}, number));
}

/* Walking the stacks would take longer than all the rest of a slice. */
static void note_any(size_t number, void *all)
{
    ASSERT_OK(note_if_new(all, (pmaint_bytes){(const char *)&number, sizeof number}, number));
}

START_TEST(a_lack_of_memory_is_an_error_that_leaks_nothing_and_breaks_no_root)
{
    static const char ONCE[] = "short at allocation", FOR_GOOD[] = "short from allocation";
    trial *self = trial_open(&SCENARIOS[_i], false);
    series all = {.pool = test_pool};

    trial_case(self, "warming up", 0, starve, &all);
    all.plan = (shortage){.observe = trial_is_slice() ? note_any : note_stack, .payload = &all};
    trial_case(self, "counting", 0, starve, &all);
    all.plan = (shortage){0};
    for (size_t nth = 1, count = all.allocations; nth <= count; nth++)
        if (trial_includes(self, ONCE, nth, count))
            trial_case(self, ONCE, nth, starve, &all);

    /* This tries the way out, which depends only on the call stack. */
    all.plan.for_good = true;
    for (size_t i = 0; i < all.firsts.count; i++)
        if (trial_includes(self, FOR_GOOD, i, all.firsts.count))
            trial_case(self, FOR_GOOD, (size_t)all.firsts.items[i], starve, &all);
}
END_TEST

static pmaint_error *make_a_context(void)
{
    pmaint_context *context = NULL;
    pmaint_error *err = NULL;

    if (!pmaint_context_new(&context, &err))
        pmaint_context_set_time_zone(context, "Europe/Berlin", &err);
    pmaint_context_free(context);
    return err;
}

START_TEST(so_it_is_for_a_new_context)
{
    ASSERT_OK(make_a_context());
    for (size_t nth = 1;; nth++) {
        long before = allocator_blocks();

        allocator_start((shortage){nth, .for_good = _i});

        pmaint_error *error = make_a_context();
        if (allocator_stop() < nth)
            break;
        ASSERT_OK(pmaint__ignore(error, PMAINT_ENOMEM));
        ck_assert_int_eq(allocator_blocks(), before);
    }
}
END_TEST

#ifdef PMAINT_HAVE_PROTOBUF
static pmaint_error *ask_fluss(const pmaint_properties *options)
{
    pmaint_result *tables = NULL, *schema = NULL, *snapshot = NULL;
    pmaint_fluss *fluss = NULL;
    pmaint_error *err = NULL;

    if (!pmaint_fluss_open(&fluss, test_context(), options, &err) &&
        !pmaint_fluss_list_tables(&tables, fluss, "db", NULL, &err) &&
        !pmaint_fluss_get_schema(&schema, fluss, "db", "t", NULL, &err))
        pmaint_fluss_get_lake_snapshot(&snapshot, fluss, "db", "t", PMAINT_FLUSS_LATEST, NULL,
                                       &err);
    pmaint_result_free(tables);
    pmaint_result_free(schema);
    pmaint_result_free(snapshot);
    pmaint_fluss_free(fluss);
    return err;
}

static pmaint_error *open_a_lake(const pmaint_properties *options)
{
    pmaint_catalog *catalog = NULL;
    pmaint_table *table = NULL;
    pmaint_error *err = NULL;

    if (!pmaint_catalog_open(&catalog, test_context(), options, &err))
        pmaint_table_open(&table, catalog, "db", "t$lake", NULL, &err);
    pmaint_table_free(table);
    pmaint_catalog_free(catalog);
    return err;
}

/* In a child, which leaves the server's threads and their allocations behind. */
START_TEST(so_it_is_for_the_client_of_fluss)
{
    pmaint_error *(*const use)(const pmaint_properties *) = _i / 2 ? open_a_lake : ask_fluss;
    const pmaint_properties *options =
        fluss_options(FLUSS(.latest = 3, .password = "p")->address,
                      "client.security.protocol=SASL,client.security.sasl.username=admin,"
                      "client.security.sasl.password=p,paimon.cache-enabled=false");

    TABLE(.name = "t");

    pid_t child = check_fork();
    if (child)
        check_waitpid_and_exit(child);
    ASSERT_OK(use(options));

    size_t nth = 1;
    for (;; nth++) {
        long before = allocator_blocks();

        allocator_start((shortage){nth, .for_good = _i % 2});

        pmaint_error *error = use(options);
        if (allocator_stop() < nth)
            break;
        ASSERT_OK(pmaint__ignore(error, PMAINT_ENOMEM));
        ck_assert_int_eq(allocator_blocks(), before);
    }
    ck_assert_uint_gt(nth, 50);
    check_waitpid_and_exit(child);
}
END_TEST
#endif

void test_suite(TCase *tests)
{
#ifdef PMAINT_HAVE_PROTOBUF
    tcase_add_loop_test(tests, so_it_is_for_the_client_of_fluss, 0, 4);
#endif
    tcase_add_loop_test(tests, so_it_is_for_a_new_context, 0, 2);
    trial_add(tests, a_lack_of_memory_is_an_error_that_leaks_nothing_and_breaks_no_root, true);
}
