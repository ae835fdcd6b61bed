#include "ops/repair_entries.h"

#include "base/result.h"
#include "base/wait.h"
#include "io/path.h"

static pmaint_error *add_entry(pmaint_catalog_entries *entries, pmaint_catalog *catalog,
                               const char *database, const char *name, apr_pool_t *pool)
{
    pmaint_catalog_entry entry = {0};

    PMAINT_TRY(pmaint_check_cancelled());
    PMAINT_TRY(pmaint__copy_text(&entry.database, database, pool));
    PMAINT_TRY(pmaint__copy_text(&entry.name, name, pool));

    pmaint_error *err = pmaint__catalog_locate(&entry.path, catalog, database, entry.name, pool);
    PMAINT_TRY(pmaint__ignore(pmaint__ignore(err, PMAINT_ENOTFOUND), PMAINT_ECORRUPT));
    PMAINT_PUSH(entries, pool, entry);
    return NULL;
}

pmaint_error *pmaint__entries_of_database(pmaint_catalog_entries *entries, pmaint_catalog *catalog,
                                          const char *database, apr_pool_t *pool)
{
    pmaint_result *tables;
    pmaint_error *err;

    pmaint_catalog_list_tables(&tables, catalog, database, NULL, &err);
    for (size_t i = 0; !err && i < pmaint_result_row_count(tables); i++)
        err = add_entry(entries, catalog, database, pmaint_result_get(tables, i, "table")->text,
                        pool);
    pmaint_result_free(tables);
    return err;
}

/* A user may well be barred from the databases of others. Consumes `failure`. */
static pmaint_error *excuse(pmaint_result *result, const char *database, pmaint_error *failure,
                            apr_pool_t *pool)
{
    const char *warning;

    if (!failure || pmaint__is(failure, PMAINT_ECANCELLED) || pmaint__is(failure, PMAINT_ENOMEM))
        return failure;
    PMAINT_TRY(pmaint__keep_message(&warning, failure, pool));
    PMAINT_TRY(pmaint__format(&warning, pool,
                              "database '%s' may have a new table's folder under another name: %s",
                              database, warning));
    return pmaint__result_add_warning(result, warning);
}

pmaint_error *pmaint__entries_of_catalog(pmaint_catalog_entries *entries, pmaint_catalog *catalog,
                                         pmaint_result *result, apr_pool_t *pool)
{
    pmaint_result *databases;
    pmaint_error *err;

    pmaint_catalog_list_databases(&databases, catalog, NULL, &err);
    for (size_t i = 0; !err && i < pmaint_result_row_count(databases); i++) {
        const char *name = pmaint_result_get(databases, i, "database")->text;

        err = excuse(result, name, pmaint__entries_of_database(entries, catalog, name, pool), pool);
    }
    pmaint_result_free(databases);
    return err;
}

const pmaint_catalog_entry *pmaint__entry_at(const pmaint_catalog_entries *entries,
                                             const char *path)
{
    for (size_t i = 0; i < entries->count; i++)
        if (entries->items[i].path && pmaint__same_place(entries->items[i].path, path))
            return &entries->items[i];
    return NULL;
}
