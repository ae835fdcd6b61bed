/* A host's metastore with no state, so that `repair` meets the faults that other operations do. */
#include <stdlib.h>

#include "fault/scenarios.h"
#include "paimonmaint/sys/catalog.h"

static pmaint_error *open_catalog(void **self, pmaint_context *context,
                                  const pmaint_properties *options, void *payload)
{
    (void)context, (void)payload;
    *self = (void *)pmaint_properties_get(options, "warehouse");
    return NULL;
}

static void close_catalog(void *self)
{
    (void)self;
}

static pmaint_error *list_databases(void *self, pmaint_name_fn visit, void *payload)
{
    (void)self;
    return visit("db", payload);
}

static pmaint_error *list_tables(void *self, const char *database, pmaint_name_fn visit,
                                 void *payload)
{
    (void)self, (void)database, (void)visit, (void)payload;
    return NULL;
}

static pmaint_error *locate(void *self, const char *database, const char *table,
                            pmaint_location_fn found, void *payload)
{
    (void)self, (void)database, (void)table, (void)found, (void)payload;
    return pmaint_error_new(PMAINT_ENOTFOUND, "it is forgotten");
}

static pmaint_error *locate_database(void *self, const char *database, pmaint_name_fn found,
                                     void *payload)
{
    (void)database;
    return found(self, payload);
}

static pmaint_error *register_database(void *self, const char *database, const char *path)
{
    (void)self, (void)database, (void)path;
    return NULL;
}

static pmaint_error *register_table(void *self, const pmaint_catalog_table *table,
                                    const char *schema, uint32_t flags, int32_t *outcome)
{
    (void)self, (void)table, (void)schema, (void)flags;
    *outcome = PMAINT_ENTRY_UPDATED;
    return NULL;
}

static pmaint_error *list_partitions(void *self, const pmaint_catalog_table *table,
                                     pmaint_partition_fn visit, void *payload)
{
    pmaint_properties *stale;
    pmaint_error *err;

    (void)self, (void)table;
    if (!pmaint_properties_new(&stale, &err) && !pmaint_properties_set(stale, "dt", "gone", &err))
        err = visit(stale, payload);
    pmaint_properties_free(stale);
    return err;
}

static pmaint_error *partitions_changed(void *self, const pmaint_catalog_table *table,
                                        const pmaint_properties *const *added, size_t added_count,
                                        const pmaint_properties *const *dropped,
                                        size_t dropped_count)
{
    (void)self, (void)table, (void)added, (void)added_count;
    for (size_t i = 0; i < dropped_count; i++)
        if (!pmaint__equal(pmaint_properties_get(dropped[i], "dt"), "gone"))
            abort();
    return NULL;
}

pmaint_error *register_forgetful_catalog(pmaint_context *context)
{
    static const pmaint_catalog_type TYPE = {
        .struct_size = sizeof TYPE,
        .open = open_catalog,
        .close = close_catalog,
        .list_databases = list_databases,
        .list_tables = list_tables,
        .locate = locate,
        .partitions_changed = partitions_changed,
        .locate_database = locate_database,
        .register_database = register_database,
        .register_table = register_table,
        .list_partitions = list_partitions,
    };
    pmaint_error *err;

    pmaint_context_register_catalog(context, FORGETFUL_CATALOG, &TYPE, NULL, &err);
    return err;
}
