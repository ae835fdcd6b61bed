#include "table/run.h"

#include <apr_time.h>

#include "base/wait.h"
#include "format/options.h"
#include "table/change.h"
#include "table/hidden.h"
#include "table/schemas.h"

#define PAUSE_MS 100
#define USUAL_RUN_BYTES ((size_t)4 << 20)

/* A mistyped retention would quietly leave the table's own in force, so it is an error. */
static pmaint_error *check_override(pmaint_run *run, const char *key, const char *value)
{
    const pmaint_option *option = pmaint__option_find(key);
    const char *meant = option ? NULL : pmaint__option_meant(key);

    if (meant)
        return pmaint__fail(PMAINT_EINVAL, "unknown table option '%s': did you mean '%s'?", key,
                            meant);
    if (pmaint__option_is_misnamed(key))
        return pmaint__fail(PMAINT_EINVAL, "unknown table option '%s'", key);
    if (!option)
        return pmaint__warn(run, "the table option '%s' has no effect on maintenance", key);
    if (pmaint__equal(key, "branch") && !pmaint__equal(value, run->branch))
        return pmaint__fail(PMAINT_EINVAL,
                            "name the branch with the table, as in 't$branch_%s', not as an option",
                            value);

    /* Some name a directory, in which case counts. */
    bool is_stored = option->type == PMAINT_OPTION_TEXT
                         ? pmaint__equal(pmaint__option_text(run->schema->options, key), value)
                         : pmaint__option_is(run->schema->options, key, value);
    if (!pmaint__equal(key, "branch") && (option->flags & PMAINT_OPTION_STRUCTURAL) && !is_stored)
        return pmaint__fail(
            PMAINT_EINVAL,
            "the table option '%s' holds only as it is stored, and cannot be overridden", key);
    return NULL;
}

/* An engine's ALTER TABLE stores any key. So can a newer release, which must not stop this one. */
static pmaint_error *warn_of_misnamed_options(pmaint_run *run)
{
    for (size_t i = 0; i < pmaint_properties_count(run->schema->options); i++) {
        const char *key = pmaint_properties_key(run->schema->options, i);

        if (pmaint__option_is_misnamed(key))
            PMAINT_TRY(pmaint__warn(
                run, "the stored table option '%s' is unknown, and has no effect", key));
    }
    return NULL;
}

static pmaint_error *load_options(pmaint_run *run)
{
    const pmaint_properties *overrides = run->call->table_options;
    pmaint_properties *options;

    PMAINT_TRY(warn_of_misnamed_options(run));
    PMAINT_TRY(pmaint__properties_create(&options, run->schema->options, run->pool));
    for (size_t i = 0; i < pmaint_properties_count(overrides); i++) {
        const char *key = pmaint_properties_key(overrides, i);
        const char *value = pmaint_properties_value(overrides, i);
        const pmaint_option *option = pmaint__option_find(key);

        PMAINT_TRY(check_override(run, key, value));
        PMAINT_TRY(pmaint__properties_set(options, option ? option->key : key, value));
    }
    run->options = options;
    run->partitioning = (pmaint_partitioning){
        .keys = run->schema->partition_keys,
        .default_name = pmaint__option_text(options, "partition.default-name"),
        .zone = run->context->zone,
    };
    return pmaint__option_flag(&run->partitioning.legacy_names, options, "partition.legacy-name");
}

pmaint_error *pmaint__run_open(pmaint_run *run, pmaint_table *table, const char *operation,
                               const pmaint_column *columns, const pmaint_call *call)
{
    pmaint_call *own_call;
    apr_pool_t *pool;

    *run = (pmaint_run){0};
    PMAINT_NEED(table);
    PMAINT_TRY(pmaint__pool_create(&pool, NULL));
    pmaint__pool_expect(pool, USUAL_RUN_BYTES);
    *run = (pmaint_run){.pool = pool,
                        .context = table->context,
                        .table = table,
                        .branch = table->branch,
                        .operation = operation,
                        .now_ms = pmaint__now(table->context)};
    PMAINT_TRY(pmaint__call_derive(&own_call, call, run->pool));
    run->call = own_call;
    PMAINT_TRY(pmaint__call_check(run->call, run->context));
    PMAINT_TRY(pmaint__uuid(run->id));
    PMAINT_TRY(pmaint__properties_create(&run->settings, NULL, run->pool));
    PMAINT_TRY(columns ? pmaint__result_create(&run->result, columns)
                       : pmaint__changes_create(&run->result, own_call->dry_run));
    PMAINT_TRY(pmaint__current_schema(&run->schema, run->table, run->branch, run->pool));
    return load_options(run);
}

pmaint_result *pmaint__run_close(pmaint_run *run)
{
    if (run->pool)
        apr_pool_destroy(run->pool);
    return run->result;
}

/* A script says it once for all its steps. */
static pmaint_error *report_unfreed(pmaint_run *run)
{
    const pmaint_value *bytes = pmaint_result_total(run->result, "bytes");
    bool keeps;

    if (run->call->script || run->call->is_forecast ||
        !pmaint_value_integer(pmaint_result_total(run->result, "files")))
        return NULL;
    PMAINT_TRY(pmaint__warn_of_versioning(&keeps, run));
    return keeps ? pmaint__result_set_total(run->result, "unfreed_bytes", *bytes) : NULL;
}

static pmaint_error *start(pmaint_result **out, pmaint_table *table,
                           const pmaint_operation *operation, const void *arguments,
                           const pmaint_call *call)
{
    const char *name = call && call->script ? call->script : operation->name;
    pmaint_watch before = pmaint__watch((pmaint_watch){call, table ? table->context : NULL});
    pmaint_run run;
    pmaint_error *err = pmaint__run_open(&run, table, name, operation->columns, call);

    if (!err)
        err = operation->body(&run, arguments);
    if (run.result && !operation->columns && !pmaint__is(err, PMAINT_ECANCELLED))
        err = pmaint__first(err, report_unfreed(&run));
    if (run.epilogue)
        err = pmaint__first(err, run.epilogue(&run, err));
    pmaint__watch(before);

    pmaint_result *result = pmaint__run_close(&run);
    if (!out || (err && !pmaint_result_row_count(result))) {
        pmaint_result_free(result);
        result = NULL;
    }
    if (out)
        *out = result;
    return err;
}

pmaint_status pmaint__run(pmaint_result **out, pmaint_table *table,
                          const pmaint_operation *operation, const void *arguments,
                          const pmaint_call *call, pmaint_error **err)
{
    return pmaint__return(start(out, table, operation, arguments, call), err);
}

pmaint_error *pmaint__run_parallel(pmaint_run *run, pmaint_loop loop)
{
    loop.concurrency = run->table->fileio->concurrency;
    return pmaint__parallel(run->context, run->call, &loop);
}

pmaint_error *pmaint__warn(pmaint_run *run, const char *format, ...)
{
    size_t before = pmaint_result_warning_count(run->result);
    const char *message = NULL;
    va_list arguments;

    va_start(arguments, format);
    pmaint_error *err = pmaint__vformat(&message, run->pool, format, arguments);
    va_end(arguments);
    PMAINT_TRY(err);
    PMAINT_TRY(pmaint__result_add_warning(run->result, message));
    if (pmaint_result_warning_count(run->result) > before)
        pmaint__log(run->context, PMAINT_LOG_WARNING, message);
    return NULL;
}

pmaint_error *pmaint__note_setting(const pmaint_run *run, const char *name, int64_t value)
{
    const char *text;

    PMAINT_TRY(pmaint__format(&text, run->pool, "%" PRId64, value));
    return pmaint__properties_set(run->settings, name, text);
}

pmaint_error *pmaint__pause(const pmaint_run *run)
{
    apr_sleep(apr_time_from_msec(PAUSE_MS));
    return pmaint__call_check(run->call, run->context);
}
