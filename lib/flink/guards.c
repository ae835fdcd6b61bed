/* Java knows nothing of a freeze, a cap, an approver or an audit trail, so they are met here. */
#include "base/pattern.h"
#include "catalog/selection.h"
#include "commit/limits.h"
#include "flink/job.h"
#include "ops/copying.h"
#include "table/freeze.h"
#include "table/schemas.h"

static bool call_has_cap(const pmaint_call *call)
{
    for (size_t i = 0; i < pmaint_properties_count(call->table_options); i++)
        if (pmaint__after_prefix(pmaint_properties_key(call->table_options, i),
                                 "maintenance.max-") &&
            !pmaint__equal(pmaint_properties_value(call->table_options, i), "none"))
            return true;
    return false;
}

static pmaint_error *meet_unhonoured(pmaint_job *job, const char *guard, const char *way_out)
{
    const char *name = job->action->procedure->name;

    if (job->action->traits & PMAINT_ACTION_DELETES)
        return pmaint__fail(PMAINT_EREFUSED,
                            "%s deletes, and on Flink it would not honour %s. To run it there, %s",
                            name, guard, way_out);
    return pmaint__job_warn(job, "on Flink, %s does not honour %s", name, guard);
}

pmaint_error *pmaint__guard_job(pmaint_job *job)
{
    const pmaint_call *call = job->call;

    PMAINT_TRY(job->run ? pmaint__refuse_if_frozen(job->run) : job->action->guard(job));
    if (job->run)
        PMAINT_TRY(pmaint__guard_lake(job, job->run));
    if (job->run ? pmaint__has_limits(job->run) : call_has_cap(call))
        PMAINT_TRY(meet_unhonoured(job, "the cap on what a run deletes",
                                   "lift that with --max_files, --max_bytes or --max_share none"));
    if (call->audit_log || call->audit)
        PMAINT_TRY(meet_unhonoured(job, "the audit trail", "leave that out"));
    if (call->approve)
        return pmaint__fail(PMAINT_EREFUSED, "a job on Flink has no plan to show to the approver");
    if (call->consents || call->allowed_fields.count)
        PMAINT_TRY(pmaint__job_warn(
            job, "consents, such as delete_imported, are not sent: Java never asks for them"));
    if ((job->action->traits & PMAINT_ACTION_EXPIRES) && !job->spares_snapshots)
        return pmaint__job_warn(job, "Java expires snapshots in this job without our safeguards, "
                                     "such as the grace for streaming writers");
    if (job->action->traits & PMAINT_ACTION_DELETES)
        return pmaint__job_warn(job, "Java deletes in this job without our safeguards");
    return NULL;
}

/* What does not exist, or is no Paimon table, is neither frozen nor a lake. */
static pmaint_error *guard_table(pmaint_job *job, bool is_target, pmaint_catalog *catalog,
                                 const char *database, const char *name)
{
    pmaint_run run = {0};
    pmaint_table *table;
    pmaint_error *err;

    if (pmaint_table_open(&table, catalog, database, name, NULL, &err) == PMAINT_OK)
        err = pmaint__run_open(&run, table, "flink", NULL, NULL);
    if (pmaint__is(err, PMAINT_ENOTFOUND) || pmaint__is_type_refusal(err)) {
        pmaint_error_free(err);
        err = NULL;
    } else if (!err) {
        err = pmaint__refuse_if_frozen(&run);
        if (!err)
            err = is_target ? pmaint__guard_lake_target(job, &run) : pmaint__guard_lake(job, &run);
    }
    pmaint_result_free(pmaint__run_close(&run));
    pmaint_table_free(table);
    return err ? pmaint__wrap(err, "table '%s.%s'", database, name) : NULL;
}

/* The tables that an action would touch. NULL is all. */
typedef struct scope {
    const char *database, *table;
    const pmaint_pattern *databases;
    const pmaint_table_filter *filter;
    pmaint_strings included, excluded; /* Each as database.table. */
    bool is_target;                    /* Of a copy. */
} scope;

static pmaint_error *guard_tables(pmaint_job *job, pmaint_catalog *catalog, scope touched)
{
    pmaint_selection tables = {0};

    PMAINT_TRY(pmaint__split_identifier(&touched.database, &touched.table, job->pool));
    if (touched.database && touched.table)
        return guard_table(job, touched.is_target, catalog, touched.database, touched.table);
    PMAINT_TRY(pmaint__ignore(
        pmaint__select_tables(&tables, catalog, touched.database, touched.filter, job->pool),
        PMAINT_ENOTFOUND));
    for (size_t i = 0; i < tables.count; i++) {
        const pmaint_selected *next = &tables.items[i];
        bool is_touched = true;

        PMAINT_TRY(pmaint__call_check(job->call, catalog->context));
        if (touched.databases)
            PMAINT_TRY(pmaint__pattern_matches(&is_touched, touched.databases, next->database));
        if (is_touched && next->unlisted)
            return pmaint__wrap(pmaint__error_copy(next->unlisted),
                                "cannot tell whether a table of '%s' is frozen", next->database);
        if (is_touched && !pmaint__strings_contain(&touched.excluded, next->name) &&
            (!touched.included.count || pmaint__strings_contain(&touched.included, next->name)))
            PMAINT_TRY(guard_table(job, touched.is_target, catalog, next->database, next->table));
    }
    return NULL;
}

pmaint_error *pmaint__guard_compact_database(pmaint_job *job)
{
    const char *databases = pmaint__argument_text(job->arguments, "including_databases");
    const pmaint_table_filter filter = pmaint__filter_of(job->arguments);
    scope touched = {.filter = &filter};

    if (!job->arguments->catalog)
        return pmaint__fail(PMAINT_EINVAL, "compact_database needs a catalog: give --warehouse");
    if (databases)
        PMAINT_TRY_AS(pmaint__pattern_compile(&touched.databases, databases, job->pool),
                      "including_databases");
    return guard_tables(job, job->arguments->catalog, touched);
}

/* Of a catalog that only Java can open, the tables in its warehouse are checked. */
static pmaint_error *guard_catalog(pmaint_job *job, const pmaint_properties *options, scope touched)
{
    pmaint_properties *files_only;
    pmaint_catalog *catalog;
    pmaint_error *err = pmaint__catalog_of(&catalog, job->arguments, options, job->pool);

    if (pmaint__is(err, PMAINT_EUNSUPPORTED)) {
        pmaint_error_free(err);
        if (!pmaint_properties_get(options, "warehouse"))
            return pmaint__fail(PMAINT_EINVAL, "cannot tell whether a table is frozen: give the "
                                               "catalog's warehouse too");
        PMAINT_TRY(pmaint__properties_create(&files_only, options, job->pool));
        PMAINT_TRY(pmaint__properties_set(files_only, "metastore", "filesystem"));
        PMAINT_TRY(pmaint__properties_set(files_only, "lock.enabled", "false"));
        PMAINT_TRY(pmaint__job_warn(job, "only Java can open the catalog, so a freeze was looked "
                                         "for only in the tables below its warehouse"));
        err = pmaint__catalog_of(&catalog, job->arguments, files_only, job->pool);
    }
    if (err)
        return pmaint__ignore(err, PMAINT_ENOTFOUND);
    if (!catalog)
        return pmaint__fail(PMAINT_EINVAL, "%s needs a catalog: give --warehouse or --catalog_conf",
                            job->action->procedure->name);
    return guard_tables(job, catalog, touched);
}

static pmaint_error *guard_source(pmaint_job *job)
{
    const char *included = pmaint__argument_text(job->arguments, "included_tables");
    const char *excluded = pmaint__argument_text(job->arguments, "excluded_tables");
    scope touched = {pmaint__argument_text(job->arguments, "database"),
                     pmaint__argument_text(job->arguments, "table")};

    if (included)
        PMAINT_TRY(pmaint__split(&touched.included, included, ',', job->pool));
    if (excluded)
        PMAINT_TRY(pmaint__split(&touched.excluded, excluded, ',', job->pool));
    return guard_catalog(job, job->catalog, touched);
}

static pmaint_error *guard_target(pmaint_job *job)
{
    pmaint_properties *options;

    PMAINT_TRY(pmaint__catalog_options_of(&options, job->arguments, "target_", job->pool));
    return guard_catalog(job, pmaint_properties_count(options) ? options : job->catalog,
                         (scope){pmaint__argument_text(job->arguments, "target_database"),
                                 pmaint__argument_text(job->arguments, "target_table"),
                                 .is_target = true});
}

pmaint_error *pmaint__guard_copy_files(pmaint_job *job)
{
    PMAINT_TRY(guard_source(job));
    return guard_target(job);
}

pmaint_error *pmaint__guard_clone(pmaint_job *job)
{
    const char *from = pmaint__argument_text(job->arguments, "clone_from");

    return !from || pmaint__equal_ignoring_case(from, "hive") ? guard_target(job)
                                                              : pmaint__guard_copy_files(job);
}

pmaint_error *pmaint__guard_migration(pmaint_job *job)
{
    PMAINT_TRY(guard_source(job));
    return pmaint__check_migration(job);
}

/* Java's takes nothing away, so a freeze does not matter. */
pmaint_error *pmaint__guard_repair(pmaint_job *job)
{
    return job->arguments->catalog ? NULL : pmaint__fail(PMAINT_EINVAL, "repair needs a catalog");
}
