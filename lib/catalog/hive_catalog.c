#include "catalog/hive_catalog.h"

#include "catalog/hive_lock.h"
#include "catalog/hive_objects.h"
#include "catalog/hive_partitions.h"
#include "catalog/hive_register.h"

/* One call on the catalog. Each has a pool of its own, since any thread may make one. */
typedef struct request {
    pmaint_hive *hive;
    const char *database;
    const char *table;
    pmaint_name_fn visit;
    void *payload;
    pmaint_location_fn found;
    const char *path;
    apr_pool_t *pool;
} request;

static pmaint_error *serve(pmaint_error *(*answer)(const request *), request call)
{
    PMAINT_TRY(pmaint__pool_create(&call.pool, NULL));
    pmaint_error *err = answer(&call);
    apr_pool_destroy(call.pool);
    return err;
}

static pmaint_error *visit_names(const request *call)
{
    pmaint_strings names;

    PMAINT_TRY(call->database
                   ? pmaint__hive_table_names(&names, call->hive, call->database, call->pool)
                   : pmaint__hive_database_names(&names, call->hive, call->pool));
    for (size_t i = 0; i < names.count; i++)
        PMAINT_TRY(call->visit(names.items[i], call->payload));
    return NULL;
}

static pmaint_error *visit_location(const request *call)
{
    pmaint_location location = {sizeof location};
    const pmaint_thrift *table;

    PMAINT_TRY(pmaint__hive_get_table(&table, call->hive, call->database, call->table, call->pool));
    PMAINT_TRY_AS(pmaint__hive_table_location(&location.path, table), "table '%s.%s' in %s",
                  call->database, call->table, pmaint__hive_label(call->hive));
    location.flags = pmaint__hive_lock_flags(&call->hive->settings, location.path);
    return call->found(&location, call->payload);
}

static pmaint_error *visit_directory(const request *call)
{
    const pmaint_thrift *database;
    const char *path;

    PMAINT_TRY(pmaint__hive_get_database(&database, call->hive, call->database, call->pool));
    PMAINT_TRY_AS(pmaint__hive_database_location(&path, database), "database '%s' in %s",
                  call->database, pmaint__hive_label(call->hive));
    return call->visit(path, call->payload);
}

static pmaint_error *create_database(const request *call)
{
    return pmaint__hive_register_database(call->hive, call->database, call->path, call->pool);
}

static pmaint_error *hive_list_databases(void *self, pmaint_name_fn visit, void *payload)
{
    return serve(visit_names, (request){self, NULL, NULL, visit, payload});
}

static pmaint_error *hive_list_tables(void *self, const char *database, pmaint_name_fn visit,
                                      void *payload)
{
    return serve(visit_names, (request){self, database, NULL, visit, payload});
}

static pmaint_error *hive_locate(void *self, const char *database, const char *table,
                                 pmaint_location_fn found, void *payload)
{
    return serve(visit_location, (request){self, database, table, NULL, payload, found});
}

static pmaint_error *hive_locate_database(void *self, const char *database, pmaint_name_fn found,
                                          void *payload)
{
    return serve(visit_directory, (request){self, database, NULL, found, payload});
}

static pmaint_error *hive_register_database(void *self, const char *database, const char *path)
{
    return serve(create_database, (request){self, database, .path = path});
}

static pmaint_error *hive_open(void **self, pmaint_context *context,
                               const pmaint_properties *options, void *payload)
{
    pmaint_hive *hive;
    apr_pool_t *pool;

    (void)payload;
    PMAINT_TRY(pmaint__pool_create(&pool, NULL));
    pmaint_error *err = pmaint__hive_create(&hive, context, options, pool);
    if (err)
        apr_pool_destroy(pool);
    else
        *self = hive;
    return err;
}

static void hive_close(void *self)
{
    const pmaint_hive *hive = self;

    apr_pool_destroy(hive->pool);
}

const pmaint_catalog_type pmaint__hive_catalog = {
    .struct_size = sizeof(pmaint_catalog_type),
    .open = hive_open,
    .close = hive_close,
    .list_databases = hive_list_databases,
    .list_tables = hive_list_tables,
    .locate = hive_locate,
    .lock = pmaint__hive_lock,
    .unlock = pmaint__hive_unlock,
    .confirm_lock = pmaint__hive_confirm_lock,
    .partitions_changed = pmaint__hive_partitions_changed,
    .locate_database = hive_locate_database,
    .register_database = hive_register_database,
    .register_table = pmaint__hive_register_table,
    .list_partitions = pmaint__hive_list_partitions,
};
