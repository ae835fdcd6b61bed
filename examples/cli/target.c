#include "target.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* None can be empty: an unset variable in `--table "$TABLE"` must not mean every table. */
#define WAREHOUSE_FLAG                                                   \
    {                                                                    \
        "warehouse", NULL, PMAINT_TYPE_TEXT, PMAINT_PARAMETER_NOT_EMPTY, \
            "The warehouse's directory."                                 \
    }
#define CATALOG_CONF_FLAG                                           \
    {                                                               \
        "catalog_conf", NULL, PMAINT_TYPE_TEXT,                     \
            PMAINT_PARAMETER_REPEATED | PMAINT_PARAMETER_NOT_EMPTY, \
            "One catalog option, as key=value."                     \
    }

static const pmaint_parameter CATALOG_FLAGS[] = {WAREHOUSE_FLAG, CATALOG_CONF_FLAG, {NULL}};

const pmaint_parameter TARGET_FLAGS[] = {
    WAREHOUSE_FLAG,
    {"database", NULL, PMAINT_TYPE_TEXT, PMAINT_PARAMETER_NOT_EMPTY, "The database."},
    {"table", NULL, PMAINT_TYPE_TEXT, PMAINT_PARAMETER_NOT_EMPTY,
     "The table; t$branch_b is branch b of table t."},
    {"identifier", NULL, PMAINT_TYPE_TEXT, PMAINT_PARAMETER_NOT_EMPTY,
     "database.table, instead of those two flags."},
    CATALOG_CONF_FLAG,
    {"path", NULL, PMAINT_TYPE_TEXT, PMAINT_PARAMETER_NOT_EMPTY,
     "The table's directory, instead of a warehouse and names."},
    {NULL},
};

/* One that makes a table has these flags as its own, and opens its catalogs itself. */
static bool takes_its_own_warehouse(const pmaint_procedure *procedure)
{
    for (const pmaint_parameter *own = procedure->parameters; own && own->name; own++)
        if (strcmp(own->name, "warehouse") == 0)
            return procedure->flags & PMAINT_PROCEDURE_NO_TABLE;
    return false;
}

const pmaint_parameter *target_flags_of(const pmaint_procedure *procedure)
{
    static const pmaint_parameter NONE[] = {{NULL}};

    if (takes_its_own_warehouse(procedure))
        return NONE;
    return procedure->flags & PMAINT_PROCEDURE_NO_TABLE ? CATALOG_FLAGS : TARGET_FLAGS;
}

bool target_defaults_to_all(const pmaint_procedure *procedure)
{
    return (procedure->flags & PMAINT_PROCEDURE_MANY_TABLES) &&
           !(procedure->flags & PMAINT_PROCEDURE_CHANGES);
}

static const char *text_of(const pmaint_arguments *arguments, const char *name)
{
    return pmaint_value_text(pmaint_arguments_get(arguments, name));
}

static char *trimmed_copy(const char *start, const char *end)
{
    while (start < end && isspace((unsigned char)*start))
        start++;
    while (start < end && isspace((unsigned char)end[-1]))
        end--;
    return strndup(start, (size_t)(end - start));
}

/* Its errors never quote the pair, which may hold a secret. */
static pmaint_error *set_pair(pmaint_properties *options, const char *pair)
{
    const char *end = pair + strlen(pair), *equals = pair + strcspn(pair, "=");
    char *key = trimmed_copy(pair, equals), *value = trimmed_copy(*equals ? equals + 1 : end, end);
    pmaint_error *err;

    if (!key || !value)
        err = out_of_memory();
    else if (!*equals || !*key)
        err = fail(PMAINT_EINVAL, "argument 'catalog_conf': it must have the form key=value");
    else
        pmaint_properties_set(options, key, value, &err);
    free(key);
    free(value);
    return err;
}

static bool names_a_catalog(const pmaint_arguments *arguments)
{
    return text_of(arguments, "warehouse") || text_of(arguments, "catalog_conf");
}

static pmaint_error *read_catalog_options(target *out, const pmaint_arguments *arguments)
{
    const char *warehouse = text_of(arguments, "warehouse");
    const pmaint_value *pair;
    pmaint_error *err;

    if (pmaint_properties_new(&out->catalog_options, &err) ||
        (warehouse && pmaint_properties_set(out->catalog_options, "warehouse", warehouse, &err)))
        return err;
    for (size_t i = 0; (pair = pmaint_arguments_at(arguments, "catalog_conf", i)); i++)
        TRY(set_pair(out->catalog_options, pmaint_value_text(pair)));
    if (!pmaint_properties_count(out->catalog_options))
        return fail(PMAINT_EINVAL, "--warehouse is missing");
    return NULL;
}

static pmaint_error *read_identifier(target *out, const char *identifier)
{
    const char *dot = strchr(identifier, '.');

    if (!dot || dot == identifier || !dot[1])
        return fail(PMAINT_EINVAL, "'%s' is not of the form database.table", identifier);
    out->database = strndup(identifier, (size_t)(dot - identifier));
    out->table = dot + 1;
    return out->database ? NULL : out_of_memory();
}

static pmaint_error *read_name(target *out, const pmaint_arguments *arguments,
                               const pmaint_procedure *procedure)
{
    bool takes_many = procedure->flags & PMAINT_PROCEDURE_MANY_TABLES;
    const char *identifier = text_of(arguments, "identifier");
    const char *database = text_of(arguments, "database"), *table = text_of(arguments, "table");

    if (identifier && (database || table))
        return fail(PMAINT_EINVAL, "--identifier cannot go with --database or --table");
    if (identifier)
        return read_identifier(out, identifier);
    if (!table && !database && names_a_catalog(arguments) && target_defaults_to_all(procedure))
        database = "*";
    if (!table && database && takes_many)
        table = "*";
    if (!table)
        return fail(PMAINT_EINVAL, "--table is missing: name a table with --warehouse, --database "
                                   "and --table, or with --path");
    if (!database && strchr(table, '.'))
        return read_identifier(out, table);
    if (!database)
        return fail(PMAINT_EINVAL, "--database is missing");
    out->database = strdup(database);
    out->table = table;
    return out->database ? NULL : out_of_memory();
}

/* A path has no catalog, so an option that asks for one, or for its lock, would be ignored. */
static pmaint_error *read_storage_options(target *out, const pmaint_arguments *arguments)
{
    static const char *const NAMING_FLAGS[] = {"warehouse", "database", "table", "identifier",
                                               NULL};
    static const char *const CATALOG_KEYS[] = {
        "warehouse", "type", "bootstrap.servers", "metastore", "uri", "lock.type", NULL};

    for (const char *const *flag = NAMING_FLAGS; *flag; flag++)
        if (text_of(arguments, *flag))
            return fail(PMAINT_EINVAL, "--path cannot go with --%s", *flag);
    if (!text_of(arguments, "catalog_conf"))
        return NULL;
    TRY(read_catalog_options(out, arguments));
    for (const char *const *key = CATALOG_KEYS; *key; key++)
        if (pmaint_properties_get(out->catalog_options, *key))
            return fail(
                PMAINT_EINVAL,
                "--path cannot go with --catalog_conf %s: it takes only the options of a storage",
                *key);
    return NULL;
}

pmaint_error *target_read(target *out, const pmaint_procedure *procedure,
                          const pmaint_arguments *arguments)
{
    if (takes_its_own_warehouse(procedure))
        return NULL;
    if (procedure->flags & PMAINT_PROCEDURE_NO_TABLE)
        return names_a_catalog(arguments) ? read_catalog_options(out, arguments) : NULL;
    out->path = text_of(arguments, "path");
    if (out->path)
        return read_storage_options(out, arguments);
    TRY(read_name(out, arguments, procedure));
    return read_catalog_options(out, arguments);
}

void target_free(target *where)
{
    pmaint_properties_free(where->catalog_options);
    free(where->database);
}

pmaint_error *target_run(pmaint_result **out, const target *where, pmaint_context *context,
                         const pmaint_arguments *arguments, pmaint_call *call)
{
    pmaint_catalog *catalog = NULL;
    pmaint_error *err;

    if (where->catalog_options &&
        (where->path ? pmaint_context_configure_storage(context, where->catalog_options, &err)
                     : pmaint_catalog_open(&catalog, context, where->catalog_options, &err)))
        return err;
    if (where->path)
        pmaint_procedure_run_path(out, arguments, where->path, call, &err);
    else if (where->table)
        pmaint_procedure_run(out, arguments, catalog, where->database, where->table, call, &err);
    else
        pmaint_procedure_run_no_table(out, arguments, catalog, call, &err);
    pmaint_catalog_free(catalog);
    return err;
}
