#include "catalog/fluss_catalog.h"

#include "base/utf8.h"
#include "catalog/catalog.h"
#include "catalog/fluss_lake_options.h"
#include "catalog/fluss_pins.h"

#define SUFFIX "lake"
#define LAKE "table.datalake."

typedef struct cluster {
    apr_pool_t *pool;
    pmaint_fluss_client *client;
    const pmaint_properties *options;
} cluster;

static pmaint_error *visit_names(const cluster *fluss, const char *database, pmaint_name_fn visit,
                                 void *payload, apr_pool_t *pool)
{
    pmaint_strings names;

    PMAINT_TRY(pmaint__fluss_list(&names, fluss->client, database, pool));
    for (size_t i = 0; i < names.count; i++)
        PMAINT_TRY(visit(names.items[i], payload));
    return NULL;
}

static pmaint_error *fluss_list_tables(void *self, const char *database, pmaint_name_fn visit,
                                       void *payload)
{
    apr_pool_t *pool;

    PMAINT_TRY(pmaint__pool_create(&pool, NULL));
    pmaint_error *err = visit_names(self, database, visit, payload, pool);
    apr_pool_destroy(pool);
    return err;
}

static pmaint_error *fluss_list_databases(void *self, pmaint_name_fn visit, void *payload)
{
    return fluss_list_tables(self, NULL, visit, payload);
}

/* Fluss forgets where a disabled lake is, but not its last snapshot. */
static pmaint_error *refuse_lakeless(const cluster *fluss, pmaint_fluss_name name, apr_pool_t *pool)
{
    pmaint_lake_snapshot last;

    PMAINT_TRY(pmaint__fluss_get_snapshots(&last, fluss->client, name,
                                           &(int64_t){PMAINT_FLUSS_LATEST}, 1, pool));
    if (last.id == PMAINT_ABSENT)
        return pmaint__fail(PMAINT_EUNSUPPORTED,
                            "Fluss table '%s.%s' has no lake (" LAKE "enabled is not true)",
                            name.database, name.table);
    return pmaint__fail(PMAINT_EUNSUPPORTED,
                        "the lake of Fluss table '%s.%s' has been disabled after snapshot %" PRId64
                        ", and Fluss no longer tells where it is",
                        name.database, name.table, last.id);
}

static const char *option_or(const pmaint_fluss_table *table, const char *key, const char *fallback)
{
    const char *value = pmaint_properties_get(table->options, key);

    return value ? value : fallback;
}

static pmaint_error *refer(pmaint_location *out, const cluster *fluss, pmaint_fluss_name name,
                           apr_pool_t *pool)
{
    const char *label = pmaint__fluss_label(fluss->client);
    pmaint_fluss_table table;

    PMAINT_TRY_AS(pmaint__fluss_get_table(&table, fluss->client, name, pool),
                  "cannot find table '%s.%s'", name.database, name.table);
    if (!pmaint__equal_ignoring_case(option_or(&table, LAKE "enabled", ""), "true"))
        return refuse_lakeless(fluss, name, pool);

    const char *format = option_or(&table, LAKE "format", "");
    if (!pmaint__equal_ignoring_case(format, "paimon"))
        return pmaint__fail(PMAINT_EUNSUPPORTED,
                            "the lake of Fluss table '%s.%s' is of the format '%s'", name.database,
                            name.table, pmaint__excerpt(pmaint__bytes(format)).text);
    out->database = option_or(&table, LAKE "database-name", name.database);
    out->table = option_or(&table, LAKE "table-name", name.table);
    if (!pmaint__is_printable(pmaint__bytes(out->database)) ||
        !pmaint__is_printable(pmaint__bytes(out->table)))
        return pmaint__fail(PMAINT_EIO, "%s: the name of the lake holds a control character",
                            label);
    PMAINT_TRY_AS(pmaint__lake_options(&out->catalog_options, table.options, fluss->options, pool),
                  "%s", label);
    return NULL;
}

static pmaint_error *visit_location(const cluster *fluss, pmaint_fluss_name name,
                                    pmaint_location_fn found, void *payload, apr_pool_t *pool)
{
    pmaint_bytes stem = {name.table, strcspn(name.table, "$")};
    /* The plain name stands for the rows in Fluss's log as well. */
    pmaint_location location = {sizeof location,
                                name.table[stem.size] ? 0 : PMAINT_LOCATION_SOME_ROWS};

    PMAINT_TRY(pmaint__copy(&name.table, stem, pool));
    PMAINT_TRY(pmaint__refuse_blank_name(name.table, "table"));
    PMAINT_TRY(refer(&location, fluss, name, pool));
    return found(&location, payload);
}

static pmaint_error *fluss_locate(void *self, const char *database, const char *table,
                                  pmaint_location_fn found, void *payload)
{
    apr_pool_t *pool;

    PMAINT_TRY(pmaint__pool_create(&pool, NULL));
    pmaint_error *err =
        visit_location(self, (pmaint_fluss_name){database, table}, found, payload, pool);
    apr_pool_destroy(pool);
    return err;
}

static pmaint_error *fluss_pins(void *self, const pmaint_catalog_table *table, pmaint_pin_fn visit,
                                void *payload)
{
    const cluster *fluss = self;
    apr_pool_t *pool;

    PMAINT_TRY(pmaint__pool_create(&pool, NULL));
    pmaint_error *err = pmaint__fluss_pins(fluss->client, table, visit, payload, pool);
    apr_pool_destroy(pool);
    return err;
}

static pmaint_error *open_in(void **self, const pmaint_properties *options, apr_pool_t *pool)
{
    cluster *fluss;

    PMAINT_ALLOC(fluss, 1, pool);
    *fluss = (cluster){pool, NULL, options};
    PMAINT_TRY(pmaint__fluss_client_create(&fluss->client, options, pool));
    PMAINT_TRY(pmaint__refuse_misplaced_lake_options(options));
    *self = fluss;
    return NULL;
}

static pmaint_error *fluss_open(void **self, pmaint_context *context,
                                const pmaint_properties *options, void *payload)
{
    apr_pool_t *pool;

    (void)context, (void)payload;
    PMAINT_TRY(pmaint__pool_create(&pool, NULL));
    pmaint_error *err = open_in(self, options, pool);
    if (err)
        apr_pool_destroy(pool);
    return err;
}

static void fluss_close(void *self)
{
    const cluster *fluss = self;

    apr_pool_destroy(fluss->pool);
}

const pmaint_catalog_type pmaint__fluss_catalog = {
    .struct_size = sizeof(pmaint_catalog_type),
    .open = fluss_open,
    .close = fluss_close,
    .list_databases = fluss_list_databases,
    .list_tables = fluss_list_tables,
    .locate = fluss_locate,
    .pins = fluss_pins,
    .name_suffix = SUFFIX,
};
