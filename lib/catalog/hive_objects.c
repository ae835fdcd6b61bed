#include "catalog/hive_objects.h"

#include "base/utf8.h"
#include "base/wait.h"
#include "io/path.h"

#define TABLES_A_CALL 100
#define LONGEST_TEXT 4096

/* A name or a location goes into messages and paths as it is. NULL if it is not fit for that. */
static const char *sound_text(const pmaint_thrift *value)
{
    pmaint_bytes text = pmaint__thrift_bytes(value);

    return text.size && text.size <= LONGEST_TEXT && pmaint__is_printable(text) ? text.data : NULL;
}

bool pmaint__hive_is_paimon(const pmaint_thrift *table)
{
    const pmaint_thrift *storage = pmaint__thrift_field(table, PMAINT_HIVE_TABLE_STORAGE);

    return pmaint__equal(pmaint__thrift_text_at(storage, PMAINT_HIVE_STORAGE_INPUT),
                         PMAINT_HIVE_INPUT) &&
           pmaint__equal(pmaint__thrift_text_at(storage, PMAINT_HIVE_STORAGE_OUTPUT),
                         PMAINT_HIVE_OUTPUT);
}

/* Where the parameter is set, the field names some other directory. */
static pmaint_error *choose_location(const char **out, const pmaint_thrift *parameters,
                                     const pmaint_thrift *field)
{
    const pmaint_thrift *parameter = pmaint__thrift_lookup(parameters, PMAINT_HIVE_LOCATION);

    *out = sound_text(parameter ? parameter : field);
    return *out ? NULL : pmaint__fail(PMAINT_ECORRUPT, "its location is missing, or is no text");
}

pmaint_error *pmaint__hive_table_location(const char **out, const pmaint_thrift *table)
{
    const pmaint_thrift *storage = pmaint__thrift_field(table, PMAINT_HIVE_TABLE_STORAGE);

    return choose_location(out, pmaint__thrift_field(table, PMAINT_HIVE_TABLE_PARAMETERS),
                           pmaint__thrift_field(storage, PMAINT_HIVE_STORAGE_LOCATION));
}

pmaint_error *pmaint__hive_database_location(const char **out, const pmaint_thrift *database)
{
    return choose_location(out, pmaint__thrift_field(database, PMAINT_HIVE_DATABASE_PARAMETERS),
                           pmaint__thrift_field(database, PMAINT_HIVE_DATABASE_LOCATION));
}

/* The metastore reads `@c#d` as a database of another catalog, and `!` as no name. */
static pmaint_error *put_database(pmaint_thrift_writer *to, int id, const char *name)
{
    if (*name == '@' || *name == '!')
        return pmaint__fail(PMAINT_EINVAL, "'%s' cannot be the name of a Hive database", name);
    PMAINT_TRY(pmaint__hive_fold(&name, name, to->pool));
    pmaint__thrift_put_text(to, id, name);
    return NULL;
}

pmaint_error *pmaint__hive_get_database(const pmaint_thrift **out, pmaint_hive *hive,
                                        const char *name, apr_pool_t *pool)
{
    static const pmaint_hive_method GET = {"get_database", PMAINT_THRIFT_STRUCT, .absent_id = 1};
    pmaint_thrift_writer arguments = {pool};

    PMAINT_TRY(put_database(&arguments, 1, name));

    pmaint_error *err = pmaint__hive_call(out, hive, &GET, &arguments);
    if (!pmaint__is(err, PMAINT_ENOTFOUND))
        return err;
    pmaint_error_free(err);
    return pmaint__fail(PMAINT_ENOTFOUND, "database '%s' does not exist in %s", name,
                        pmaint__hive_label(hive));
}

/* Unless a client claims to know insert-only tables, Hive 3 fails any call that meets one. */
static void put_capabilities(pmaint_thrift_writer *to, int id)
{
    enum { INSERT_ONLY_TABLES = 2 };

    pmaint__thrift_begin_struct(to, id);
    pmaint__thrift_begin_list(to, 1, PMAINT_THRIFT_I32, 1);
    pmaint__thrift_put_integer(to, PMAINT_THRIFT_ITEM, PMAINT_THRIFT_I32, INSERT_ONLY_TABLES);
    pmaint__thrift_end_struct(to);
}

pmaint_error *pmaint__hive_get_any_table(const pmaint_thrift **out, pmaint_hive *hive,
                                         const char *database, const char *name, apr_pool_t *pool)
{
    static const pmaint_hive_method GET = {"get_table_req", PMAINT_THRIFT_STRUCT, .absent_id = 2};
    pmaint_thrift_writer arguments = {pool};
    const pmaint_thrift *result;
    const char *folded;

    PMAINT_TRY(pmaint__hive_fold(&folded, name, pool));
    pmaint__thrift_begin_struct(&arguments, 1);
    PMAINT_TRY(put_database(&arguments, 1, database));
    pmaint__thrift_put_text(&arguments, 2, folded);
    put_capabilities(&arguments, 3);
    pmaint__thrift_end_struct(&arguments);

    pmaint_error *err = pmaint__hive_call(&result, hive, &GET, &arguments);
    if (pmaint__is(err, PMAINT_ENOTFOUND)) {
        pmaint_error_free(err);
        PMAINT_TRY(pmaint__hive_get_database(&result, hive, database, pool));
        return pmaint__fail(PMAINT_ENOTFOUND, "table '%s.%s' does not exist in %s", database, name,
                            pmaint__hive_label(hive));
    }
    PMAINT_TRY(err);
    *out = pmaint__thrift_field(result, 1);
    if (!sound_text(pmaint__thrift_field(*out, PMAINT_HIVE_TABLE_NAME)) ||
        !sound_text(pmaint__thrift_field(*out, PMAINT_HIVE_TABLE_DATABASE)))
        return pmaint__fail(PMAINT_EIO, "%s: its reply holds no table", pmaint__hive_label(hive));
    return NULL;
}

pmaint_error *pmaint__hive_get_table(const pmaint_thrift **out, pmaint_hive *hive,
                                     const char *database, const char *name, apr_pool_t *pool)
{
    PMAINT_TRY(pmaint__hive_get_any_table(out, hive, database, name, pool));
    if (!pmaint__hive_is_paimon(*out))
        return pmaint__fail(PMAINT_EUNSUPPORTED, "'%s.%s' in %s is not a Paimon table", database,
                            name, pmaint__hive_label(hive));
    return NULL;
}

pmaint_error *pmaint__hive_get_table_at(const pmaint_thrift **out, pmaint_hive *hive,
                                        const char *database, const char *name, const char *path,
                                        apr_pool_t *pool)
{
    const char *location;

    PMAINT_TRY(pmaint__hive_get_table(out, hive, database, name, pool));
    PMAINT_TRY(pmaint__hive_table_location(&location, *out));
    PMAINT_TRY(pmaint__path_from_table(&location, pmaint__bytes(location), pool));
    if (!pmaint__same_place(location, path))
        return pmaint__fail(PMAINT_EREFUSED, "'%s.%s' in %s is the table at '%s', not at '%s'",
                            database, name, pmaint__hive_label(hive), location, path);
    return NULL;
}

static pmaint_error *add_name(pmaint_strings *names, pmaint_hive *hive, const pmaint_thrift *value,
                              apr_pool_t *pool)
{
    const char *name = sound_text(value);

    if (!name)
        return pmaint__fail(PMAINT_EIO, "%s: it lists a name that is no text",
                            pmaint__hive_label(hive));
    PMAINT_TRY(pmaint__copy_text(&name, name, pool));
    PMAINT_PUSH(names, pool, name);
    return NULL;
}

pmaint_error *pmaint__hive_get_names(pmaint_strings *out, pmaint_hive *hive, const char *method,
                                     const pmaint_thrift_writer *arguments)
{
    const pmaint_thrift *list;

    *out = (pmaint_strings){0};
    PMAINT_TRY(pmaint__hive_call(&list, hive, &(pmaint_hive_method){method, PMAINT_THRIFT_LIST},
                                 arguments));
    for (const pmaint_thrift *item = pmaint__thrift_items(list); item; item = item->next)
        PMAINT_TRY(add_name(out, hive, item, arguments->pool));
    return NULL;
}

pmaint_error *pmaint__hive_database_names(pmaint_strings *out, pmaint_hive *hive, apr_pool_t *pool)
{
    return pmaint__hive_get_names(out, hive, "get_all_databases", &(pmaint_thrift_writer){pool});
}

static pmaint_error *get_tables(const pmaint_thrift **first, pmaint_hive *hive,
                                const char *database, const char *const *names, size_t count,
                                apr_pool_t *pool)
{
    static const pmaint_hive_method GET = {"get_table_objects_by_name_req", PMAINT_THRIFT_STRUCT,
                                           .absent_id = 3};
    pmaint_thrift_writer arguments = {pool};
    const pmaint_thrift *result;

    pmaint__thrift_begin_struct(&arguments, 1);
    PMAINT_TRY(put_database(&arguments, 1, database));
    pmaint__thrift_put_texts(&arguments, 2, names, count);
    put_capabilities(&arguments, 3);
    pmaint__thrift_end_struct(&arguments);
    PMAINT_TRY(pmaint__hive_call(&result, hive, &GET, &arguments));
    *first = pmaint__thrift_items(pmaint__thrift_field(result, 1));
    return NULL;
}

pmaint_error *pmaint__hive_all_table_names(pmaint_strings *out, pmaint_hive *hive,
                                           const char *database, apr_pool_t *pool)
{
    pmaint_thrift_writer arguments = {pool};
    const pmaint_thrift *found;

    PMAINT_TRY(put_database(&arguments, 1, database));
    PMAINT_TRY(pmaint__hive_get_names(out, hive, "get_all_tables", &arguments));
    return out->count ? NULL : pmaint__hive_get_database(&found, hive, database, pool);
}

pmaint_error *pmaint__hive_table_names(pmaint_strings *out, pmaint_hive *hive, const char *database,
                                       apr_pool_t *pool)
{
    const pmaint_thrift *found;
    pmaint_strings all;
    apr_pool_t *iter;

    *out = (pmaint_strings){0};
    PMAINT_TRY(pmaint__hive_all_table_names(&all, hive, database, pool));
    PMAINT_TRY(pmaint__pool_create(&iter, pool));
    for (size_t done = 0; done < all.count; done += TABLES_A_CALL) {
        apr_pool_clear(iter);
        PMAINT_TRY(pmaint_check_cancelled());
        PMAINT_TRY(get_tables(&found, hive, database, all.items + done,
                              PMAINT_MIN(all.count - done, TABLES_A_CALL), iter));
        for (; found; found = found->next)
            if (pmaint__hive_is_paimon(found))
                PMAINT_TRY(
                    add_name(out, hive, pmaint__thrift_field(found, PMAINT_HIVE_TABLE_NAME), pool));
    }
    apr_pool_destroy(iter);
    return NULL;
}
