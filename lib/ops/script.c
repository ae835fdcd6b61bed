#include "ops/script.h"

#include "commit/gate.h"
#include "io/overlay.h"
#include "table/freeze.h"

/* The steps' totals that make sense as sums. */
static const char *const COUNTS[] = {"created_tags", "tags",       "partitions",   "consumers",
                                     "snapshots",    "changelogs", "dropped_files"};

pmaint_result **pmaint__script_begin(pmaint_script *script)
{
    pmaint_result_free(script->last);
    script->last = NULL;
    return &script->last;
}

int64_t pmaint__step_total(const pmaint_script *script, const char *name)
{
    return pmaint_value_integer(pmaint_result_total(script->last, name));
}

static pmaint_error *absorb(pmaint_script *script)
{
    const pmaint_result *step = script->last;

    for (size_t i = 0; i < pmaint_result_row_count(step); i++)
        PMAINT_TRY(pmaint__changes_add(script->result, script->table,
                                       (pmaint_change[]){pmaint__change_at(step, i)}, 1));
    for (size_t i = 0; i < PMAINT_COUNT(COUNTS); i++)
        if (pmaint_result_total(step, COUNTS[i]))
            PMAINT_TRY(pmaint__result_count(script->result, COUNTS[i], PMAINT_TYPE_INTEGER,
                                            pmaint__step_total(script, COUNTS[i])));
    for (size_t i = 0; i < pmaint_result_warning_count(step); i++)
        PMAINT_TRY(pmaint__result_add_warning(script->result, pmaint_result_warning(step, i)));
    return NULL;
}

pmaint_error *pmaint__script_end(pmaint_script *script, const char *function)
{
    const char *step = pmaint__after_prefix(function, "pmaint_");
    pmaint_error *failure = script->error;

    if (failure)
        failure = pmaint__wrap(failure, "%s stopped at its step %s", script->run->operation,
                               step ? step : function);

    return pmaint__first(failure, absorb(script));
}

static pmaint_error *play(pmaint_script *script, pmaint_script_fn body, const void *arguments)
{
    script->call->script = script->run->operation;
    script->call->part_of = script->run->id;
    PMAINT_ALLOC(script->call->unguarded_id, 1, script->run->pool);

    pmaint_error *err = body(script, arguments);

    pmaint_result_free(script->last);
    return err;
}

static pmaint_error *ignore_partitions(void *self, const pmaint_catalog_table *table,
                                       const pmaint_properties *const *added, size_t added_count,
                                       const pmaint_properties *const *dropped,
                                       size_t dropped_count)
{
    (void)self, (void)table, (void)added, (void)added_count, (void)dropped, (void)dropped_count;
    return NULL;
}

static pmaint_error *feign_lock(void *self, const pmaint_catalog_table *table, void **lock)
{
    (void)self, (void)table;
    *lock = NULL;
    return NULL;
}

static pmaint_error *feign_unlock(void *self, void *lock)
{
    (void)self, (void)lock;
    return NULL;
}

/* The same table, but nothing done to it reaches its storage or its catalog. */
static pmaint_error *make_stand_in(pmaint_table **out, const pmaint_run *run, apr_pool_t *pool)
{
    pmaint_catalog_type *catalog;
    pmaint_table *table;

    PMAINT_ALLOC(table, 1, pool);
    *table = *run->table;
    PMAINT_TRY(pmaint__overlay_context(&table->context, run->context, pool));
    if (!run->call->dry_run)
        table->context->log = NULL;
    *out = table;
    if (table->catalog.type) {
        PMAINT_ALLOC(catalog, 1, pool);
        *catalog = *table->catalog.type;
        catalog->lock = catalog->lock ? feign_lock : NULL;
        catalog->unlock = feign_unlock;
        catalog->confirm_lock = NULL;
        catalog->register_table = NULL;
        catalog->partitions_changed = catalog->partitions_changed ? ignore_partitions : NULL;
        table->catalog.type = catalog;
    }
    return pmaint__fileio_of(&table->fileio, table->context, table->location);
}

static pmaint_error *rehearse(pmaint_result *result, pmaint_run *run, pmaint_script_fn body,
                              const void *arguments, apr_pool_t *pool)
{
    pmaint_script script = {.run = run, .result = result};

    PMAINT_TRY(make_stand_in(&script.table, run, pool));
    PMAINT_TRY(pmaint__call_forecast(&script.call, run->call, pool));
    script.call->dry_run = false;
    PMAINT_TRY(play(&script, body, arguments));
    return pmaint__gate_forecast(run, result);
}

static pmaint_error *show_plan(pmaint_run *run, pmaint_script_fn body, const void *arguments)
{
    pmaint_result *unseen = NULL;
    apr_pool_t *pool;

    PMAINT_TRY(pmaint__pool_create(&pool, run->pool));

    pmaint_error *err = run->call->dry_run ? NULL : pmaint__changes_create(&unseen, true);
    if (!err)
        err = rehearse(unseen ? unseen : run->result, run, body, arguments, pool);
    pmaint_result_free(unseen);
    apr_pool_destroy(pool);
    return err;
}

pmaint_error *pmaint__run_script(pmaint_run *run, pmaint_script_fn body, const void *arguments)
{
    pmaint_script script = {.run = run, .table = run->table, .result = run->result};

    PMAINT_TRY(pmaint__refuse_if_frozen(run));
    if (run->call->dry_run || pmaint__gate_wants_forecast(run))
        PMAINT_TRY(show_plan(run, body, arguments));
    if (run->call->dry_run)
        return NULL;
    PMAINT_TRY(pmaint__call_derive(&script.call, run->call, run->pool));
    return play(&script, body, arguments);
}
