#include "commit/catalog_entry.h"

#include "table/schemas.h"

static pmaint_error *update(pmaint_run *run, const pmaint_schema *former)
{
    const pmaint_catalog_link *catalog = &run->table->catalog;
    pmaint_catalog_table table = pmaint__catalog_table(run, catalog);
    const pmaint_schema *newest;
    const char *json;
    int32_t outcome;

    PMAINT_TRY(pmaint__current_schema(&newest, run->table, run->branch, run->pool));
    if (pmaint__bytes_equal(newest->json, former->json))
        return NULL;
    PMAINT_TRY(pmaint__copy(&json, newest->json, run->pool));
    table.options = former->options;
    return catalog->type->register_table(catalog->self, &table, json, PMAINT_REGISTER_ALTERED,
                                         &outcome);
}

pmaint_error *pmaint__update_catalog_entry(pmaint_run *run, const pmaint_schema *former)
{
    const pmaint_catalog_link *catalog = &run->table->catalog;
    const char *cause;

    if (!catalog->type || !catalog->type->register_table || run->call->dry_run ||
        !pmaint__is_main(run->branch))
        return NULL;

    pmaint_error *err = update(run, former);
    if (!err)
        return NULL;
    PMAINT_TRY(pmaint__keep_message(&cause, err, run->pool));
    return pmaint__warn(run,
                        "the schema is changed, but not the catalog's copy, which `repair "
                        "--identifier %s.%s` updates: %s",
                        catalog->database, catalog->table, cause);
}
