#include "ops/repair_table.h"

#include "commit/gate.h"
#include "commit/listed_partitions.h"
#include "reclaim/journal.h"

static pmaint_error *register_table(int32_t *outcome, pmaint_run *run, uint32_t flags)
{
    const pmaint_catalog_link *catalog = &run->table->catalog;
    const pmaint_catalog_table table = pmaint__catalog_table(run, catalog);
    const char *schema;

    *outcome = PMAINT_ENTRY_UNCHANGED;
    PMAINT_TRY(pmaint__copy(&schema, run->schema->json, run->pool));
    return catalog->type->register_table(catalog->self, &table, schema, flags, outcome);
}

static pmaint_error *refuse_unfinished_copy(const pmaint_run *run)
{
    pmaint_file_info info;
    pmaint_error *absent = pmaint__table_stat(
        &info, run->table, PMAINT_STATE_FOLDER "/" PMAINT_UNFINISHED_COPY, run->pool);

    return absent ? pmaint__ignore(absent, PMAINT_ENOTFOUND)
                  : pmaint__fail(PMAINT_ECONFLICT, PMAINT_COPY_IS_UNFINISHED);
}

static pmaint_error *plan_partitions(pmaint_changes *changes, const pmaint_partition_list *list,
                                     pmaint_action action, const char *reason, apr_pool_t *pool)
{
    for (size_t i = 0; i < list->count; i++) {
        const char *path;

        PMAINT_TRY(pmaint__directory_of_values(&path, list->items[i], pool));
        PMAINT_TRY(pmaint__copy(&path, (pmaint_bytes){path, strlen(path) - 1}, pool));
        PMAINT_PUSH(changes, pool,
                    (pmaint_change){action, "partition", path, PMAINT_UNKNOWN, reason});
    }
    return NULL;
}

static pmaint_error *repair(pmaint_run *run, const void *nothing)
{
    pmaint_changes changes = {0};
    pmaint_partition_drift drift;
    int32_t outcome;

    (void)nothing;
    PMAINT_TRY(register_table(&outcome, run, PMAINT_REGISTER_DRY_RUN));

    bool is_new = outcome == PMAINT_ENTRY_CREATED;
    if (is_new)
        PMAINT_TRY(refuse_unfinished_copy(run));
    if (outcome != PMAINT_ENTRY_UNCHANGED)
        PMAINT_PUSH(&changes, run->pool,
                    (pmaint_change){is_new ? PMAINT_CREATE : PMAINT_UPDATE, "table",
                                    run->table->location, PMAINT_UNKNOWN,
                                    is_new ? "the catalog lacks it"
                                           : "the catalog's entry differs from its schema"});

    size_t entries = changes.count;
    PMAINT_TRY(pmaint__find_partition_drift(&drift, run, !is_new));
    PMAINT_TRY(plan_partitions(&changes, &drift.missing, PMAINT_CREATE, "the catalog lacks it",
                               run->pool));
    PMAINT_TRY(plan_partitions(&changes, &drift.stale, PMAINT_DROP,
                               "the catalog lists it, but no branch has it", run->pool));
    if (!changes.count)
        return NULL;
    PMAINT_TRY(pmaint__gate(run, changes.items, changes.count));
    if (entries && !run->call->dry_run)
        PMAINT_TRY(register_table(&outcome, run, 0));
    PMAINT_TRY(pmaint__changes_add(run->result, run->table, changes.items, entries));
    if (!run->call->dry_run)
        PMAINT_TRY(pmaint__mend_partition_drift(run, &drift));
    return pmaint__changes_add(run->result, run->table, changes.items + entries,
                               changes.count - entries);
}

static pmaint_error *take_over(pmaint_result *result, const pmaint_result *part,
                               const pmaint_table *table)
{
    for (size_t i = 0; i < pmaint_result_row_count(part); i++)
        PMAINT_TRY(
            pmaint__changes_add(result, table, (pmaint_change[]){pmaint__change_at(part, i)}, 1));
    for (size_t i = 0; i < pmaint_result_warning_count(part); i++)
        PMAINT_TRY(pmaint__result_add_warning(result, pmaint_result_warning(part, i)));
    return NULL;
}

pmaint_error *pmaint__repair_table(pmaint_result *result, pmaint_catalog *catalog,
                                   const char *database, const char *name, const char *path,
                                   const pmaint_call *call)
{
    static const pmaint_operation REPAIR = {"repair", repair};
    const pmaint_catalog_link link = {catalog->type, catalog->self, catalog->options, database,
                                      name};
    pmaint_result *part = NULL;
    pmaint_table *table;
    pmaint_error *err;

    PMAINT_TRY(pmaint__table_open(&table, catalog->context, path, NULL, &link));
    pmaint__run(&part, table, &REPAIR, NULL, call, &err);
    err = pmaint__first(err, take_over(result, part, table));
    pmaint_result_free(part);
    pmaint_table_free(table);
    return err;
}
