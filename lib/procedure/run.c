/* Running a procedure with bound arguments. */
#include "base/wait.h"
#include "catalog/selection.h"
#include "flink/flink.h"
#include "paimonmaint/procedure.h"
#include "paimonmaint/table.h"
#include "procedure/shared.h"

#define EVERY "*"

/* A table of a catalog or, without one, a path. */
typedef struct target {
    pmaint_catalog *catalog;
    const char *database;
    const char *name;
    bool is_no_table;
    bool is_selected;
} target;

static pmaint_error *open_table(pmaint_table **out, pmaint_context *context, const target *where)
{
    pmaint_error *err;

    if (where->catalog)
        pmaint_table_open(out, where->catalog, where->database, where->name, NULL, &err);
    else
        pmaint_table_open_path(out, context, where->name, NULL, &err);
    return err;
}

/* A host's procedure may fail by its status alone, or by its error alone. */
static pmaint_error *invoke(pmaint_result **out, const pmaint_arguments *arguments,
                            pmaint_table *table, pmaint_call *call)
{
    const pmaint_procedure *procedure = arguments->procedure;
    pmaint_error *err = NULL;

    if (call->flink.is_forced) {
        pmaint__run_on_flink(out, table, arguments, call, NULL, &err);
        return err;
    }

    pmaint_status status = procedure->run(out, table, arguments, call, arguments->payload, &err);

    if (status != PMAINT_OK && !err)
        return pmaint__fail(status, "%s failed: %s", procedure->name, pmaint_status_name(status));
    return err;
}

static pmaint_status invoke_for_each(pmaint_result **out, pmaint_table *table, pmaint_call *call,
                                     void *arguments, pmaint_error **err)
{
    return pmaint__return(invoke(out, arguments, table, call), err);
}

static bool takes_many(const pmaint_arguments *arguments)
{
    return arguments->procedure->flags & PMAINT_PROCEDURE_MANY_TABLES;
}

static bool names_many(const target *where, const pmaint_arguments *arguments)
{
    return where->catalog &&
           (pmaint__equal(where->database, EVERY) || pmaint__equal(where->name, EVERY) ||
            (!where->name && takes_many(arguments)));
}

static pmaint_error *run_on_many(pmaint_result **out, const pmaint_arguments *arguments,
                                 const target *where, pmaint_call *call)
{
    const pmaint_table_filter filter = pmaint__filter_of(arguments);
    const char *database = where->database;
    pmaint_error *err;

    if (!takes_many(arguments))
        return pmaint__fail(PMAINT_EINVAL, "%s works on one table, so name one instead of '*'",
                            arguments->procedure->name);
    PMAINT_NEED(database);
    if (where->name && !pmaint__equal(where->name, EVERY))
        return pmaint__fail(PMAINT_EINVAL, "the database '*' cannot go with the table '%s'",
                            where->name);
    pmaint_for_each_table(out, where->catalog, pmaint__equal(database, EVERY) ? NULL : database,
                          &filter, invoke_for_each, (void *)arguments, call, &err);
    return err;
}

static pmaint_error *apply_shared(const pmaint_arguments *arguments, pmaint_call *call)
{
    PMAINT_NEED(arguments);
    PMAINT_NEED(call);
    for (size_t i = 0; i < arguments->given.count; i++)
        PMAINT_TRY(pmaint__shared_apply(call, arguments->given.items[i]));
    return NULL;
}

static pmaint_error *check_target(const pmaint_procedure *procedure, const target *where)
{
    if (!procedure->run)
        return pmaint__fail(PMAINT_EINVAL, "%s is not a registered procedure", procedure->name);
    if (where->is_no_table == ((procedure->flags & PMAINT_PROCEDURE_NO_TABLE) != 0))
        return NULL;
    return pmaint__fail(PMAINT_EINVAL, "%s %s", procedure->name,
                        where->is_no_table ? "needs a table" : "takes no table");
}

static pmaint_error *run_on_target(pmaint_result **out, const pmaint_arguments *arguments,
                                   const target *where, pmaint_call *call)
{
    pmaint_table *table;

    if (where->is_no_table)
        return invoke(out, arguments, NULL, call);
    if (!where->is_selected && names_many(where, arguments))
        return run_on_many(out, arguments, where, call);
    if (takes_many(arguments) && pmaint__filter_of(arguments).set)
        return pmaint__fail(PMAINT_EINVAL, "including_tables and excluding_tables choose among "
                                           "many tables, so they need the table '*'");
    if (where->is_selected)
        return pmaint__for_one_table(out, where->catalog, where->database, where->name,
                                     invoke_for_each, (void *)arguments, call);
    PMAINT_TRY(open_table(&table, arguments->context, where));

    pmaint_error *err = invoke(out, arguments, table, call);
    pmaint_table_free(table);
    return err;
}

static pmaint_error *run_in(pmaint_result **out, const pmaint_arguments *arguments,
                            const target *where, const pmaint_call *callers, apr_pool_t *pool)
{
    pmaint_call *call;

    PMAINT_TRY(check_target(arguments->procedure, where));
    PMAINT_TRY(pmaint__call_derive(&call, callers, pool));
    PMAINT_TRY(apply_shared(arguments, call));
    PMAINT_TRY(pmaint__shared_check_guards(call, callers));
    PMAINT_TRY(pmaint__shared_record(call, arguments));
    PMAINT_TRY(pmaint__call_check(call, arguments->context));
    if (!call->flink.is_forced || pmaint__runs_on_flink(arguments->procedure))
        return run_on_target(out, arguments, where, call);

    call->flink.is_forced = false;
    pmaint_error *err = run_on_target(out, arguments, where, call);
    return *out ? pmaint__first(err, pmaint__warn_of_local_run(*out, arguments)) : err;
}

static pmaint_error *run(pmaint_result **out, const pmaint_arguments *arguments,
                         const target *where, const pmaint_call *call)
{
    pmaint_error *err;
    apr_pool_t *pool;

    PMAINT_NEED(out);
    *out = NULL;
    if (pmaint_arguments_check(arguments, &err) != PMAINT_OK)
        return err;
    PMAINT_TRY(pmaint__pool_create(&pool, NULL));

    /* A copy, since one set can serve several runs at once. */
    pmaint_arguments in_catalog = *arguments;
    in_catalog.catalog = where->catalog;
    pmaint_watch before = pmaint__watch((pmaint_watch){call, arguments->context});
    err = run_in(out, &in_catalog, where, call, pool);
    pmaint__watch(before);
    apr_pool_destroy(pool);
    return err;
}

static pmaint_error *run_in_catalog(pmaint_result **out, const pmaint_arguments *arguments,
                                    const target *where, const pmaint_call *call)
{
    const pmaint_catalog *catalog = where->catalog;

    PMAINT_NEED(out);
    *out = NULL;
    PMAINT_NEED(catalog);
    return run(out, arguments, where, call);
}

pmaint_status pmaint_procedure_run(pmaint_result **out, const pmaint_arguments *arguments,
                                   pmaint_catalog *catalog, const char *database, const char *table,
                                   pmaint_call *call, pmaint_error **err)
{
    const target where = {catalog, database, table};

    return pmaint__return(run_in_catalog(out, arguments, &where, call), err);
}

pmaint_status pmaint_procedure_run_selected(pmaint_result **out, const pmaint_arguments *arguments,
                                            pmaint_catalog *catalog, const char *database,
                                            const char *table, pmaint_call *call,
                                            pmaint_error **err)
{
    const target where = {catalog, database, table, .is_selected = true};

    return pmaint__return(run_in_catalog(out, arguments, &where, call), err);
}

pmaint_status pmaint_procedure_run_path(pmaint_result **out, const pmaint_arguments *arguments,
                                        const char *path, pmaint_call *call, pmaint_error **err)
{
    return pmaint__return(run(out, arguments, &(target){.name = path}, call), err);
}

pmaint_status pmaint_procedure_run_no_table(pmaint_result **out, const pmaint_arguments *arguments,
                                            pmaint_catalog *catalog, pmaint_call *call,
                                            pmaint_error **err)
{
    return pmaint__return(run(out, arguments, &(target){catalog, .is_no_table = true}, call), err);
}

pmaint_status pmaint_arguments_apply(const pmaint_arguments *arguments, pmaint_call *call,
                                     pmaint_error **err)
{
    return pmaint__return(apply_shared(arguments, call), err);
}

pmaint_context *pmaint_arguments_context(const pmaint_arguments *arguments)
{
    return arguments ? arguments->context : NULL;
}

pmaint_catalog *pmaint_arguments_catalog(const pmaint_arguments *arguments)
{
    return arguments ? arguments->catalog : NULL;
}
