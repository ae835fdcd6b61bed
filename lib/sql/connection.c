#include "sql/connection.h"
#include "base/wait.h"

#include "catalog/catalog.h"
#include "catalog/fluss_catalog.h"
#include "paimonmaint/catalog.h"
#include "paimonmaint/properties.h"
#include "procedure/names.h"

#define DEFAULT_DATABASE "default"

static pmaint_error *create(pmaint_connection **out, pmaint_context *context)
{
    apr_pool_t *pool;

    PMAINT_NEED(out);
    *out = NULL;
    PMAINT_NEED(context);
    PMAINT_TRY(pmaint__pool_create(&pool, NULL));
    *out = pmaint__calloc(pool, 1, sizeof **out);
    if (!*out) {
        apr_pool_destroy(pool);
        return pmaint__out_of_memory();
    }
    **out = (pmaint_connection){pool, context, .database = DEFAULT_DATABASE};
    return NULL;
}

pmaint_status pmaint_connection_new(pmaint_connection **out, pmaint_context *context,
                                    pmaint_error **err)
{
    return pmaint__return(create(out, context), err);
}

void pmaint_connection_free(pmaint_connection *connection)
{
    if (connection)
        apr_pool_destroy(connection->pool);
}

const pmaint_named_catalog *pmaint__catalog_named(const pmaint_connection *connection,
                                                  const char *name)
{
    for (size_t i = 0; i < connection->catalogs.count; i++)
        if (pmaint__equal(connection->catalogs.items[i]->name, name))
            return connection->catalogs.items[i];
    return NULL;
}

pmaint_error *pmaint__connection_catalog(const pmaint_named_catalog **out,
                                         const pmaint_connection *connection, const char *name)
{
    pmaint_suggestion suggestion = {name};

    if (!connection->current)
        return pmaint__fail(PMAINT_EINVAL, "there is no catalog yet; name a warehouse, or run "
                                           "CREATE CATALOG c WITH ('warehouse' = '...')");
    *out = !name || connection->catalogs.count == 1 ? connection->current
                                                    : pmaint__catalog_named(connection, name);
    if (*out)
        return NULL;
    for (size_t i = 0; i < connection->catalogs.count; i++)
        pmaint__suggestion_consider(&suggestion, connection->catalogs.items[i]->name);
    return pmaint__fail_unknown("catalog", &suggestion);
}

pmaint_error *pmaint__connection_resolve(pmaint_catalog **out, pmaint_sql_name *name,
                                         const pmaint_connection *connection)
{
    const pmaint_named_catalog *found;

    PMAINT_TRY(pmaint__connection_catalog(&found, connection, name->catalog));
    if (!name->database)
        name->database =
            found == connection->current ? connection->database : found->default_database;
    *out = found->catalog;
    return NULL;
}

static bool is_secret(const char *key)
{
    static const char *const MARKS[] = {"secret", "password", "token", "key", "credential"};

    for (; *key; key++) {
        for (size_t i = 0; i < PMAINT_COUNT(MARKS); i++) {
            size_t same = 0;

            while (MARKS[i][same] && (key[same] | 0x20) == MARKS[i][same])
                same++;
            if (!MARKS[i][same])
                return true;
        }
    }
    return false;
}

/* A host's catalog type may quote its options. */
static pmaint_error *without_secrets(pmaint_error *err, const pmaint_properties *options)
{
    for (size_t i = 0; i < pmaint_properties_count(options); i++) {
        const char *key = pmaint_properties_key(options, i);
        const char *value = pmaint_properties_value(options, i);

        if (*value && is_secret(key) && strstr(pmaint_error_message(err), value))
            return pmaint__first(pmaint__fail(pmaint_error_status(err),
                                              "the cause is withheld, since it quotes the value "
                                              "of '%s'",
                                              key),
                                 err);
    }
    return err;
}

static void free_catalog(void *catalog)
{
    pmaint_catalog_free(catalog);
}

pmaint_error *pmaint__connection_add(pmaint_connection *connection, const char *name,
                                     const pmaint_properties *options)
{
    const char *database = pmaint_properties_get(options, "default-database");
    pmaint_named_catalog *added;
    pmaint_error *err;

    PMAINT_NEED(connection);
    PMAINT_NEED(name);
    if (pmaint__catalog_named(connection, name))
        return pmaint__fail(PMAINT_EEXIST, "catalog '%s' exists already", name);
    PMAINT_ALLOC(added, 1, connection->pool);
    PMAINT_TRY(pmaint__copy_text(&added->name, name, connection->pool));
    if (pmaint_catalog_open(&added->catalog, connection->context, options, &err) != PMAINT_OK)
        return pmaint__wrap(without_secrets(err, options), "catalog '%s'", name);
    PMAINT_TRY(pmaint__pool_own(connection->pool, added->catalog, free_catalog));
    if (!database)
        database = pmaint__is_fluss(added->catalog->type) ? PMAINT_FLUSS_DEFAULT_DATABASE
                                                          : DEFAULT_DATABASE;
    PMAINT_TRY(pmaint__copy_text(&added->default_database, database, connection->pool));
    PMAINT_PUSH(&connection->catalogs, connection->pool, added);
    if (!connection->current) {
        connection->current = added;
        connection->database = added->default_database;
    }
    return NULL;
}

pmaint_status pmaint_connection_add_catalog(pmaint_connection *connection, const char *name,
                                            const pmaint_properties *options, pmaint_error **err)
{
    return pmaint__return(pmaint__connection_add(connection, name, options), err);
}

bool pmaint__is_system_database(const char *name)
{
    return pmaint__is_named(name, "sys,system");
}

static pmaint_error *need_database(const pmaint_named_catalog *in, const char *database)
{
    pmaint_suggestion suggestion = {database};
    pmaint_result *names;
    pmaint_error *err;
    bool exists = false;

    if (pmaint__is_system_database(database) || pmaint__equal(database, in->default_database))
        return NULL;
    if (pmaint_catalog_list_databases(&names, in->catalog, NULL, &err) != PMAINT_OK)
        return err;
    for (size_t i = 0; i < pmaint_result_row_count(names); i++) {
        const char *name = pmaint_value_text(pmaint_result_cell(names, i, 0));

        exists |= pmaint__equal(name, database);
        pmaint__suggestion_consider(&suggestion, name);
    }
    if (!exists && suggestion.name)
        err = pmaint__fail(PMAINT_ENOTFOUND, "database '%s' does not exist; did you mean '%s'?",
                           database, suggestion.name);
    else if (!exists)
        err = pmaint__fail(PMAINT_ENOTFOUND, "database '%s' does not exist", database);
    pmaint_result_free(names);
    return err;
}

pmaint_error *pmaint__connection_use(pmaint_connection *connection, pmaint_sql_name name)
{
    const pmaint_named_catalog *found;

    PMAINT_TRY(pmaint__connection_catalog(&found, connection, name.catalog));

    const char *database = name.database ? name.database : found->default_database;
    PMAINT_TRY(need_database(found, database));
    PMAINT_TRY(pmaint__copy_text(&database, database, connection->pool));
    connection->current = found;
    connection->database = database;
    return NULL;
}

static pmaint_error *use(pmaint_connection *connection, const char *database)
{
    PMAINT_NEED(connection);
    PMAINT_NEED(database);
    return pmaint__connection_use(connection, (pmaint_sql_name){.database = database});
}

pmaint_status pmaint_connection_use(pmaint_connection *connection, const char *database,
                                    pmaint_call *call, pmaint_error **err)
{
    pmaint_watch before = pmaint__watch_if_given(call, connection ? connection->context : NULL);
    pmaint_error *failure = use(connection, database);

    pmaint__watch(before);
    return pmaint__return(failure, err);
}
