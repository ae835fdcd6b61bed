#include "table/schemas.h"

#include "format/options.h"
#include "paimonmaint/schema.h"
#include "table/run.h"

#define TYPE_REFUSAL ", so it cannot be maintained"

pmaint_error *pmaint__read_schema(const pmaint_schema **out, const pmaint_table *table,
                                  const char *branch, int64_t id, apr_pool_t *pool)
{
    pmaint_schema *schema;
    pmaint_bytes json;
    const char *path;

    PMAINT_TRY(pmaint__in_branch(&path, branch, pool, "schema/schema-%" PRId64, id));
    PMAINT_TRY(pmaint__table_read(&json, table, path, PMAINT_UNKNOWN, pool));
    PMAINT_TRY_AS(pmaint__schema_parse(&schema, json, pool), "%s is damaged", path);
    *out = schema;
    return NULL;
}

static pmaint_error *note_anything(const char *name, const pmaint_file_info *info, void *found)
{
    (void)name, (void)info;
    *(bool *)found = true;
    return NULL;
}

static pmaint_error *explain_absence(const pmaint_table *table, const char *branch)
{
    bool has_files = false;

    PMAINT_TRY(pmaint__list(table->context, table->location, note_anything, &has_files));
    if (!has_files)
        return pmaint__fail(PMAINT_ENOTFOUND, "table not found: there is nothing at %s",
                            table->location);
    if (!pmaint__is_main(branch))
        return pmaint__fail(PMAINT_ENOTFOUND, "branch '%s' does not exist, or has no schema",
                            branch);
    return pmaint__fail(PMAINT_ENOTFOUND,
                        "%s has no schema file, so it is no Paimon table, or a format or object "
                        "table, which has no snapshots to maintain",
                        table->location);
}

pmaint_error *pmaint__current_schema(const pmaint_schema **out, const pmaint_table *table,
                                     const char *branch, apr_pool_t *pool)
{
    pmaint_ids ids;

    PMAINT_TRY(pmaint__list_ids(&ids, table, branch, "schema", pool));
    if (!ids.count)
        return explain_absence(table, branch);
    PMAINT_TRY(pmaint__read_schema(out, table, branch, ids.items[ids.count - 1], pool));

    const pmaint_properties *options = (*out)->options;
    if (pmaint__option_is(options, "type", "table") ||
        pmaint__option_is(options, "type", "materialized-table"))
        return NULL;
    return pmaint__type_refusal(pmaint__fail(
        PMAINT_EUNSUPPORTED, "its type is '%s': no snapshot names the files of such a table",
        pmaint__option_text(options, "type")));
}

pmaint_error *pmaint__type_refusal(pmaint_error *cause)
{
    if (!pmaint__is(cause, PMAINT_EUNSUPPORTED))
        return cause;

    pmaint_error *refusal =
        pmaint__fail(PMAINT_EUNSUPPORTED, "%s" TYPE_REFUSAL, pmaint_error_message(cause));
    pmaint_error_free(cause);
    return refusal;
}

bool pmaint__is_type_refusal(const pmaint_error *error)
{
    return pmaint__is(error, PMAINT_EUNSUPPORTED) &&
           pmaint__ends_with(pmaint_error_message(error), TYPE_REFUSAL);
}

static const pmaint_column COLUMNS[] = {
    {"schema_id", PMAINT_TYPE_INTEGER},   {"fields", PMAINT_TYPE_TEXT},
    {"partition_keys", PMAINT_TYPE_TEXT}, {"primary_keys", PMAINT_TYPE_TEXT},
    {"options", PMAINT_TYPE_TEXT},        {"comment", PMAINT_TYPE_TEXT},
    {"update_time", PMAINT_TYPE_TIME},    {NULL},
};

static pmaint_error *add_schema(pmaint_run *run, const void *id)
{
    static const char *const KEYS[] = {"fields", "partitionKeys", "primaryKeys", "options"};
    const char *json[PMAINT_COUNT(KEYS)];
    const pmaint_schema *schema;

    PMAINT_TRY(
        pmaint__read_schema(&schema, run->table, run->branch, *(const int64_t *)id, run->pool));
    for (size_t i = 0; i < PMAINT_COUNT(KEYS); i++)
        PMAINT_TRY(pmaint__schema_key_json(&json[i], schema, KEYS[i], run->pool));

    const pmaint_value row[] = {pmaint__integer(schema->id),     pmaint__text(json[0]),
                                pmaint__text(json[1]),           pmaint__text(json[2]),
                                pmaint__text(json[3]),           pmaint__text(schema->comment),
                                pmaint__integer(schema->time_ms)};
    return pmaint__result_add_row(run->result, row);
}

static pmaint_error *add_schemas(pmaint_run *run, const void *unused)
{
    pmaint_ids ids;

    (void)unused;
    PMAINT_TRY(pmaint__list_ids(&ids, run->table, run->branch, "schema", run->pool));
    for (size_t i = 0; i < ids.count; i++)
        PMAINT_TRY(add_schema(run, &ids.items[i]));
    return NULL;
}

pmaint_status pmaint_schema_list(pmaint_result **out, pmaint_table *table, pmaint_call *call,
                                 pmaint_error **err)
{
    static const pmaint_operation LIST = {"list schemas", add_schemas, COLUMNS};

    return pmaint__run(out, table, &LIST, NULL, call, err);
}

pmaint_status pmaint_schema_get(pmaint_result **out, pmaint_table *table, int64_t id,
                                pmaint_call *call, pmaint_error **err)
{
    static const pmaint_operation GET = {"get a schema", add_schema, COLUMNS};

    return pmaint__run(out, table, &GET, &id, call, err);
}

static pmaint_error *copy_options(pmaint_run *run, const void *payload)
{
    pmaint_properties **out = *(pmaint_properties * *const *)payload;
    pmaint_error *err;

    PMAINT_NEED(out);
    if (pmaint_properties_new(out, &err) != PMAINT_OK)
        return err;
    err = pmaint__properties_set_all(*out, run->schema->options);
    if (err) {
        pmaint_properties_free(*out);
        *out = NULL;
    }
    return err;
}

pmaint_status pmaint_schema_options(pmaint_properties **out, pmaint_table *table, pmaint_call *call,
                                    pmaint_error **err)
{
    static const pmaint_operation OPTIONS = {"read the options", copy_options, COLUMNS};

    if (out)
        *out = NULL;
    return pmaint__run(NULL, table, &OPTIONS, &out, call, err);
}
