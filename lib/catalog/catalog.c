#include "catalog/catalog.h"

#include "base/properties.h"
#include "base/result.h"
#include "base/wait.h"
#include "catalog/filesystem.h"
#include "catalog/fluss_catalog.h"
#include "catalog/fluss_settings.h"
#include "catalog/hive_catalog.h"
#include "io/configured.h"

#define DEFAULT_METASTORE "filesystem"

pmaint_error *pmaint__refuse_blank_name(const char *name, const char *what)
{
    if (pmaint__is_blank(name))
        return pmaint__fail(PMAINT_EINVAL, "the %s name is blank", what);
    return NULL;
}

static pmaint_error *check_members(const pmaint_catalog_type *type)
{
    if (type->struct_size < offsetof(pmaint_catalog_type, lock))
        return pmaint__fail(PMAINT_EINVAL, "struct_size of the catalog type is too small");
    PMAINT_NEED(type->open);
    PMAINT_NEED(type->close);
    PMAINT_NEED(type->list_databases);
    PMAINT_NEED(type->list_tables);
    PMAINT_NEED(type->locate);
    if (!type->lock != !type->unlock)
        return pmaint__fail(PMAINT_EINVAL, "a catalog type has both lock and unlock, or neither");
    if (!type->locate_database != !type->register_table ||
        !type->register_database != !type->register_table)
        return pmaint__fail(PMAINT_EINVAL, "a catalog type has all of locate_database, "
                                           "register_database and register_table, or none");
    return NULL;
}

static pmaint_error *register_type(pmaint_context *context, const char *name,
                                   const pmaint_catalog_type *type, void *payload)
{
    pmaint_catalog_type *copy;

    PMAINT_NEED(context);
    PMAINT_TRY(pmaint__refuse_blank_name(name, "metastore"));
    PMAINT_ALLOC(copy, 1, context->pool);
    PMAINT_TRY(pmaint__copy_vtable(copy, sizeof *copy, type, "the catalog type"));
    PMAINT_TRY(check_members(copy));
    copy->struct_size = sizeof *copy;
    return pmaint__register(context, &context->catalogs, (pmaint_registered){name, copy, payload});
}

pmaint_status pmaint_context_register_catalog(pmaint_context *context, const char *name,
                                              const pmaint_catalog_type *type, void *payload,
                                              pmaint_error **err)
{
    return pmaint__return(register_type(context, name, type, payload), err);
}

pmaint_error *pmaint__register_builtin_catalogs(pmaint_context *context)
{
    PMAINT_TRY(register_type(context, DEFAULT_METASTORE, &pmaint__filesystem_catalog, NULL));
    PMAINT_TRY(register_type(context, "hive", &pmaint__hive_catalog, NULL));
    return register_type(context, PMAINT_FLUSS_TYPE, &pmaint__fluss_catalog, NULL);
}

static pmaint_error *refuse_metastore(const pmaint_registry *registry, const char *metastore,
                                      apr_pool_t *pool)
{
    pmaint_strings names = {0};
    const char *known;

    for (size_t i = 0; i < registry->count; i++)
        if (!pmaint__strings_contain(&names, registry->items[i]->name))
            PMAINT_PUSH(&names, pool, registry->items[i]->name);
    PMAINT_TRY(pmaint__join(&known, &names, ", ", pool));
    return pmaint__fail(PMAINT_EUNSUPPORTED, "metastore '%s' is not supported; choose from: %s",
                        metastore, known);
}

/* Going without a lock that the writers take could lose their commits or ours. */
static pmaint_error *check_lock(const pmaint_catalog *catalog, const char *metastore)
{
    const char *lock = pmaint_properties_get(catalog->options, "lock.type");
    const char *enabled = pmaint_properties_get(catalog->options, "lock.enabled");

    if (!lock || catalog->type->lock || (enabled && pmaint__equal_ignoring_case(enabled, "false")))
        return NULL;
    return pmaint__fail(PMAINT_EUNSUPPORTED,
                        "lock.type '%s' is not supported: the '%s' catalog cannot take that lock",
                        lock, metastore);
}

/* Java ignores it, but the caller counts on the metastore's lock. */
static pmaint_error *refuse_unused_uri(const pmaint_properties *options)
{
    const char *uri = pmaint_properties_get(options, "uri");

    if (uri && pmaint__after_prefix(uri, "thrift://"))
        return pmaint__fail(PMAINT_EINVAL, "a thrift:// 'uri' needs the option metastore=hive; to "
                                           "go without that metastore, give metastore=filesystem");
    return NULL;
}

pmaint_error *pmaint__catalog_kind(const char **out, const pmaint_properties *options)
{
    const char *type = pmaint_properties_get(options, "type");
    const char *metastore = pmaint_properties_get(options, "metastore");

    *out = metastore ? metastore : DEFAULT_METASTORE;
    if (!type && !metastore && !pmaint_properties_get(options, "warehouse") &&
        pmaint_properties_get(options, PMAINT_FLUSS_SERVERS))
        return pmaint__fail(PMAINT_EINVAL,
                            "'" PMAINT_FLUSS_SERVERS "' needs the option type=fluss");
    if (!type || pmaint__equal_ignoring_case(type, "paimon"))
        return metastore ? NULL : refuse_unused_uri(options);
    *out = PMAINT_FLUSS_TYPE;
    if (pmaint__equal_ignoring_case(type, PMAINT_FLUSS_TYPE))
        return NULL;
    return pmaint__fail(PMAINT_EUNSUPPORTED, "a catalog's 'type' must be 'paimon' or 'fluss'");
}

static pmaint_error *open_in(pmaint_catalog **out, pmaint_context *context,
                             const pmaint_properties *options, apr_pool_t *pool)
{
    const char *metastore;
    pmaint_properties *copy;
    pmaint_catalog *catalog;

    PMAINT_TRY(pmaint__catalog_kind(&metastore, options));
    const pmaint_registered *entry = pmaint__registry_find(&context->catalogs, metastore);
    if (!entry)
        return refuse_metastore(&context->catalogs, metastore, pool);

    PMAINT_TRY(pmaint__properties_create(&copy, options, pool));
    PMAINT_TRY(pmaint__configured_context(&context, context, copy, pool));
    PMAINT_ALLOC(catalog, 1, pool);
    *catalog = (pmaint_catalog){pool, context, entry->vtable,
                                NULL, copy,    .referring = PTHREAD_MUTEX_INITIALIZER};
    PMAINT_TRY(check_lock(catalog, metastore));
    PMAINT_TRY_AS(catalog->type->open(&catalog->self, context, copy, entry->payload),
                  "cannot open the '%s' catalog", entry->name);
    *out = catalog;
    return NULL;
}

static pmaint_error *open_catalog(pmaint_catalog **out, pmaint_context *context,
                                  const pmaint_properties *options)
{
    apr_pool_t *pool;

    PMAINT_NEED(out);
    *out = NULL;
    PMAINT_NEED(context);
    PMAINT_TRY(pmaint__pool_create(&pool, NULL));
    pmaint_error *err = open_in(out, context, options, pool);
    if (err)
        apr_pool_destroy(pool);
    return err;
}

pmaint_status pmaint_catalog_open(pmaint_catalog **out, pmaint_context *context,
                                  const pmaint_properties *options, pmaint_error **err)
{
    return pmaint__return(open_catalog(out, context, options), err);
}

static void close_catalog(pmaint_catalog *catalog)
{
    catalog->type->close(catalog->self);
    pthread_mutex_destroy(&catalog->referring);
    apr_pool_destroy(catalog->pool);
}

void pmaint_catalog_free(pmaint_catalog *catalog)
{
    if (!catalog)
        return;
    while (catalog->referred) {
        pmaint_catalog *first = catalog->referred;

        catalog->referred = first->next_referred;
        close_catalog(first);
    }
    close_catalog(catalog);
}

typedef struct name_list {
    pmaint_strings names;
    apr_pool_t *pool;
} name_list;

static pmaint_error *collect_name(const char *name, void *payload)
{
    name_list *list = payload;
    const char *copy;

    PMAINT_NEED(name);
    PMAINT_TRY(pmaint__copy_text(&copy, name, list->pool));
    PMAINT_PUSH(&list->names, list->pool, copy);
    return NULL;
}

pmaint_error *pmaint__listing_create(pmaint_result **out, const char *database,
                                     const pmaint_strings *names)
{
    const pmaint_column columns[] = {{database ? "table" : "database", PMAINT_TYPE_TEXT}, {0}};

    PMAINT_TRY(pmaint__result_create(out, columns));
    for (size_t i = 0; i < names->count; i++) {
        pmaint_value name = pmaint__text(names->items[i]);

        PMAINT_TRY(pmaint__result_add_row(*out, &name));
    }
    return NULL;
}

/* Lists the tables of `database`, or the databases if it is NULL. */
static pmaint_error *list_in(pmaint_result **out, pmaint_catalog *catalog, const char *database,
                             apr_pool_t *pool)
{
    name_list list = {.pool = pool};

    if (database)
        PMAINT_TRY(catalog->type->list_tables(catalog->self, database, collect_name, &list));
    else
        PMAINT_TRY(catalog->type->list_databases(catalog->self, collect_name, &list));
    pmaint__strings_sort(&list.names);
    return pmaint__listing_create(out, database, &list.names);
}

static pmaint_error *list_names(pmaint_result **out, pmaint_catalog *catalog, const char *database,
                                const pmaint_call *call)
{
    apr_pool_t *pool;

    PMAINT_NEED(out);
    *out = NULL;
    PMAINT_NEED(catalog);
    if (database)
        PMAINT_TRY(pmaint__refuse_blank_name(database, "database"));
    PMAINT_TRY(pmaint__pool_create(&pool, NULL));

    pmaint_watch before = pmaint__watch_if_given(call, catalog->context);
    pmaint_error *err = list_in(out, catalog, database, pool);
    pmaint__watch(before);
    apr_pool_destroy(pool);
    if (err) {
        pmaint_result_free(*out);
        *out = NULL;
    }
    return err;
}

pmaint_status pmaint_catalog_list_databases(pmaint_result **out, pmaint_catalog *catalog,
                                            pmaint_call *call, pmaint_error **err)
{
    return pmaint__return(list_names(out, catalog, NULL, call), err);
}

pmaint_status pmaint_catalog_list_tables(pmaint_result **out, pmaint_catalog *catalog,
                                         const char *database, pmaint_call *call,
                                         pmaint_error **err)
{
    return pmaint__return(list_names(out, catalog, database ? database : "", call), err);
}
