/* The tables of the database `sys`, which describe a whole catalog. */
#include "base/cursor.h"
#include "base/zone.h"
#include "catalog/catalog.h"
#include "format/options.h"
#include "paimonmaint/system_table.h"
#include "systables/row_text.h"
#include "systables/systable.h"
#include "table/partitions.h"
#include "table/schemas.h"

#define MASK "******"

typedef struct survey survey;

typedef struct sys_table {
    const char *name;
    const pmaint_column *columns;
    pmaint_error *(*add_table)(survey *at); /* NULL for the catalog's own options. */
} sys_table;

struct survey {
    const sys_table *system;
    pmaint_catalog *catalog;
    const pmaint_call *call;
    pmaint_result *result;
    apr_pool_t *scratch; /* Cleared for each table, which the rest describes. */
    const char *database;
    const char *name;
    pmaint_table *table;
    const pmaint_schema *schema;
};

static bool sounds_secret(const char *key)
{
    return pmaint_key_sounds_secret(key, strlen(key));
}

/* `scheme://user:password@host`, or a parameter such as `?password=`. */
static bool is_uri_with_secret(const char *value)
{
    const char *authority = strstr(value, "://");

    if (!authority)
        return false;
    authority += strlen("://");

    const char *at = memchr(authority, '@', strcspn(authority, "/"));
    return (at && memchr(authority, ':', (size_t)(at - authority))) ||
           sounds_secret(authority + strcspn(authority, "?;"));
}

/* A row an option, whose last two cells this fills. */
static pmaint_error *add_options(pmaint_result *result, pmaint_value *row,
                                 const pmaint_properties *options)
{
    pmaint_value *cells = row + pmaint_result_column_count(result) - 2;

    for (size_t i = 0; i < pmaint_properties_count(options); i++) {
        const char *key = pmaint_properties_key(options, i);
        const char *value = pmaint_properties_value(options, i);

        cells[0] = pmaint__text(key);
        cells[1] = pmaint__text(sounds_secret(key) || is_uri_with_secret(value) ? MASK : value);
        PMAINT_TRY(pmaint__result_add_row(result, row));
    }
    return NULL;
}

static const pmaint_column CATALOG_OPTION_COLUMNS[] = {
    {"key", PMAINT_TYPE_TEXT}, {"value", PMAINT_TYPE_TEXT}, {NULL}};

static const pmaint_column TABLE_OPTION_COLUMNS[] = {
    {"database_name", PMAINT_TYPE_TEXT},
    {"table_name", PMAINT_TYPE_TEXT},
    {"key", PMAINT_TYPE_TEXT},
    {"value", PMAINT_TYPE_TEXT},
    {NULL},
};

static pmaint_error *add_table_options(survey *at)
{
    pmaint_value row[4] = {pmaint__text(at->database), pmaint__text(at->name)};
    pmaint_properties *options;

    PMAINT_TRY(pmaint__properties_create(&options, at->schema->options, at->scratch));
    PMAINT_TRY(pmaint__properties_set(options, "path", at->table->location));
    return add_options(at->result, row, options);
}

static const pmaint_column TABLE_COLUMNS[] = {
    {"database_name", PMAINT_TYPE_TEXT},
    {"table_name", PMAINT_TYPE_TEXT},
    {"table_type", PMAINT_TYPE_TEXT},
    {"partitioned", PMAINT_TYPE_BOOLEAN},
    {"primary_key", PMAINT_TYPE_BOOLEAN},
    {"owner", PMAINT_TYPE_TEXT},
    {"created_at", PMAINT_TYPE_INTEGER},
    {"created_by", PMAINT_TYPE_TEXT},
    {"updated_at", PMAINT_TYPE_INTEGER},
    {"updated_by", PMAINT_TYPE_TEXT},
    {"record_count", PMAINT_TYPE_INTEGER},
    {"file_size_in_bytes", PMAINT_TYPE_BYTES},
    {"file_count", PMAINT_TYPE_INTEGER},
    {"last_file_creation_time", PMAINT_TYPE_INTEGER},
    {NULL},
};

/* Only a REST catalog knows the other columns. */
static pmaint_error *add_table(survey *at)
{
    const pmaint_value row[PMAINT_COUNT(TABLE_COLUMNS)] = {
        pmaint__text(at->database),
        pmaint__text(at->name),
        pmaint__text(pmaint__option_text(at->schema->options, "type")),
        pmaint__boolean(at->schema->partition_keys.count),
        pmaint__boolean(at->schema->primary_keys.count),
    };

    return pmaint__result_add_row(at->result, row);
}

static const pmaint_column PARTITION_COLUMNS[] = {
    {"database_name", PMAINT_TYPE_TEXT},
    {"table_name", PMAINT_TYPE_TEXT},
    {"partition_name", PMAINT_TYPE_TEXT},
    {"record_count", PMAINT_TYPE_INTEGER},
    {"file_size_in_bytes", PMAINT_TYPE_BYTES},
    {"file_count", PMAINT_TYPE_INTEGER},
    {"last_file_creation_time", PMAINT_TYPE_INTEGER},
    {"done", PMAINT_TYPE_BOOLEAN},
    {NULL},
};

static pmaint_error *add_partition(survey *at, pmaint_run *run, const pmaint_partition_sum *sum)
{
    int64_t created = sum->last_created_wall_ms;
    const char *name;

    PMAINT_TRY(pmaint__partition_name(&name, &run->partitioning, sum->partition, run->pool));
    if (created != PMAINT_ABSENT)
        created = pmaint__zone_to_instant(run->context->zone, created);

    const pmaint_value row[] = {
        pmaint__text(at->database),    pmaint__text(at->name),      pmaint__text(name),
        pmaint__integer(sum->records), pmaint__integer(sum->bytes), pmaint__integer(sum->files),
        pmaint__integer(created),      pmaint__boolean(false),
    };
    return pmaint__result_add_row(at->result, row);
}

static pmaint_error *add_partitions_in(survey *at, pmaint_run *run)
{
    pmaint_partition_sums sums;
    pmaint_manifests manifests;
    const pmaint_root *latest;

    PMAINT_TRY(pmaint__travel(&latest, run, NULL));
    if (!latest)
        return NULL;
    PMAINT_TRY(pmaint__manifests_of(&manifests, run, latest));
    PMAINT_TRY(pmaint__sum_partitions(&sums, run, &manifests, PMAINT_BY_VISIBLE_PARTITION));
    for (size_t i = 0; i < sums.count; i++)
        PMAINT_TRY(add_partition(at, run, &sums.items[i]));
    return NULL;
}

static pmaint_error *add_partitions(survey *at)
{
    pmaint_run run;

    if (!at->schema->partition_keys.count)
        return NULL;

    pmaint_error *err =
        pmaint__run_open(&run, at->table, "partitions", PARTITION_COLUMNS, at->call);
    if (!err)
        err = add_partitions_in(at, &run);
    pmaint_result_free(pmaint__run_close(&run));
    return err;
}

static const sys_table TABLES[] = {
    {"all_table_options", TABLE_OPTION_COLUMNS, add_table_options},
    {"catalog_options", CATALOG_OPTION_COLUMNS},
    {"partitions", PARTITION_COLUMNS, add_partitions},
    {"tables", TABLE_COLUMNS, add_table},
};

const char *pmaint__sys_table_name(size_t index)
{
    return index < PMAINT_COUNT(TABLES) ? TABLES[index].name : NULL;
}

/* Unlike an operation, a listing takes a table of any type. */
static pmaint_error *read_table(survey *at)
{
    pmaint_ids ids;

    PMAINT_TRY(pmaint__list_ids(&ids, at->table, PMAINT_MAIN, "schema", at->scratch));
    if (!ids.count)
        return pmaint__fail(PMAINT_ENOTFOUND, "it has no schema file");
    PMAINT_TRY(pmaint__read_schema(&at->schema, at->table, PMAINT_MAIN, ids.items[ids.count - 1],
                                   at->scratch));
    return at->system->add_table(at);
}

static pmaint_error *visit_table(survey *at, const char *name)
{
    const char *warning;
    pmaint_error *err;

    PMAINT_TRY(pmaint__call_check(at->call, at->catalog->context));
    apr_pool_clear(at->scratch);
    at->name = name;
    if (pmaint_table_open(&at->table, at->catalog, at->database, name, NULL, &err) == PMAINT_OK) {
        err = read_table(at);
        pmaint_table_free(at->table);
    }
    if (!err || pmaint__is(err, PMAINT_ECANCELLED) || pmaint__is(err, PMAINT_ENOMEM))
        return err;
    PMAINT_TRY(pmaint__keep_message(
        &warning, pmaint__wrap(err, "table '%s.%s' is left out", at->database, name), at->scratch));
    pmaint__log(at->catalog->context, PMAINT_LOG_WARNING, warning);
    return pmaint__result_add_warning(at->result, warning);
}

/* Visits the names of a listing, which it frees. */
static pmaint_error *visit_each(survey *at, pmaint_result *names,
                                pmaint_error *(*visit)(survey *, const char *))
{
    pmaint_error *err = NULL;

    for (size_t i = 0; !err && i < pmaint_result_row_count(names); i++)
        err = visit(at, pmaint_value_text(pmaint_result_cell(names, i, 0)));
    pmaint_result_free(names);
    return err;
}

static pmaint_error *visit_database(survey *at, const char *database)
{
    pmaint_result *tables;
    pmaint_error *err;

    at->database = database;
    if (pmaint_catalog_list_tables(&tables, at->catalog, database, NULL, &err) != PMAINT_OK)
        return pmaint__ignore(err, PMAINT_ENOTFOUND);
    return visit_each(at, tables, visit_table);
}

static pmaint_error *fill(survey *at)
{
    pmaint_result *databases;
    pmaint_value pair[2];
    pmaint_error *err;

    if (!at->system->add_table)
        return add_options(at->result, pair, at->catalog->options);
    PMAINT_TRY(pmaint__pool_create(&at->scratch, NULL));
    if (pmaint_catalog_list_databases(&databases, at->catalog, NULL, &err) == PMAINT_OK)
        err = visit_each(at, databases, visit_database);
    apr_pool_destroy(at->scratch);
    return err;
}

static pmaint_error *open_sys(pmaint_cursor **out, pmaint_catalog *catalog, const char *name,
                              const pmaint_call *call)
{
    survey at = {.catalog = catalog, .call = call};

    PMAINT_NEED(out);
    *out = NULL;
    PMAINT_NEED(catalog);
    PMAINT_NEED(name);
    for (size_t i = 0; i < PMAINT_COUNT(TABLES); i++)
        if (pmaint__equal_ignoring_case(TABLES[i].name, name))
            at.system = &TABLES[i];
    if (!at.system)
        return pmaint__fail(PMAINT_ENOTFOUND,
                            "there is no system table sys.%s; there are all_table_options, "
                            "catalog_options, partitions, tables",
                            name);
    PMAINT_TRY(pmaint__result_create(&at.result, at.system->columns));

    pmaint_error *err = fill(&at);
    if (err)
        pmaint_result_free(at.result);
    else
        pmaint_cursor_from_result(out, at.result, &err);
    if (*out)
        (*out)->watch = (pmaint_watch){call, catalog->context};
    return err;
}

pmaint_status pmaint_catalog_system_table_open(pmaint_cursor **out, pmaint_catalog *catalog,
                                               const char *name, pmaint_call *call,
                                               pmaint_error **err)
{
    return pmaint__return(open_sys(out, catalog, name, call), err);
}
