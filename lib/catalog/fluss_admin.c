/* The public calls to a Fluss cluster. */
#include "base/wait.h"
#include "catalog/catalog.h"
#include "catalog/fluss_client.h"

struct pmaint_fluss {
    apr_pool_t *pool; /* Only for opening: threads share the connection. */
    pmaint_context *context;
    pmaint_fluss_client *client;
};

typedef struct request {
    pmaint_fluss_name name;
    int64_t snapshot_id;
    pmaint_fluss_client *client;
    apr_pool_t *pool;
} request;

typedef pmaint_error *(*answer_fn)(pmaint_result **out, const request *asked);

static pmaint_error *open_in(pmaint_fluss **out, pmaint_context *context,
                             const pmaint_properties *options, apr_pool_t *pool)
{
    pmaint_fluss *fluss;

    PMAINT_ALLOC(fluss, 1, pool);
    *fluss = (pmaint_fluss){pool, context};
    PMAINT_TRY_AS(pmaint__fluss_client_create(&fluss->client, options, pool),
                  "cannot open a connection to Fluss");
    *out = fluss;
    return NULL;
}

static pmaint_error *open_fluss(pmaint_fluss **out, pmaint_context *context,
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

pmaint_status pmaint_fluss_open(pmaint_fluss **out, pmaint_context *context,
                                const pmaint_properties *options, pmaint_error **err)
{
    return pmaint__return(open_fluss(out, context, options), err);
}

void pmaint_fluss_free(pmaint_fluss *fluss)
{
    if (fluss)
        apr_pool_destroy(fluss->pool);
}

static pmaint_error *serve(pmaint_result **out, pmaint_fluss *fluss, answer_fn answer,
                           request asked, const pmaint_call *call)
{
    PMAINT_NEED(out);
    *out = NULL;
    PMAINT_NEED(fluss);
    PMAINT_TRY(pmaint__call_check(call, fluss->context));
    PMAINT_TRY(pmaint__pool_create(&asked.pool, NULL));
    asked.client = fluss->client;

    pmaint_watch before = pmaint__watch_if_given(call, fluss->context);
    pmaint_error *err = answer(out, &asked);
    pmaint__watch(before);
    apr_pool_destroy(asked.pool);
    if (err) {
        pmaint_result_free(*out);
        *out = NULL;
    }
    return err;
}

static pmaint_error *list_names(pmaint_result **out, const request *asked)
{
    pmaint_strings names;

    PMAINT_TRY(pmaint__fluss_list(&names, asked->client, asked->name.database, asked->pool));
    return pmaint__listing_create(out, asked->name.database, &names);
}

pmaint_status pmaint_fluss_list_databases(pmaint_result **out, pmaint_fluss *fluss,
                                          pmaint_call *call, pmaint_error **err)
{
    return pmaint__return(serve(out, fluss, list_names, (request){0}, call), err);
}

static pmaint_error *list_tables(pmaint_result **out, const request *asked)
{
    PMAINT_TRY(pmaint__refuse_blank_name(asked->name.database, "database"));
    return list_names(out, asked);
}

pmaint_status pmaint_fluss_list_tables(pmaint_result **out, pmaint_fluss *fluss,
                                       const char *database, pmaint_call *call, pmaint_error **err)
{
    return pmaint__return(serve(out, fluss, list_tables, (request){{database}}, call), err);
}

static pmaint_error *check_name(pmaint_fluss_name name)
{
    PMAINT_TRY(pmaint__refuse_blank_name(name.database, "database"));
    PMAINT_TRY(pmaint__refuse_blank_name(name.table, "table"));
    if (strchr(name.table, '$'))
        return pmaint__fail(PMAINT_EINVAL, "Fluss knows '%s' only by the name before the '$'",
                            name.table);
    return NULL;
}

static pmaint_error *get_schema(pmaint_result **out, const request *asked)
{
    static const pmaint_column COLUMNS[] = {
        {"table_id", PMAINT_TYPE_INTEGER},
        {"schema_id", PMAINT_TYPE_INTEGER},
        {"fields", PMAINT_TYPE_TEXT},
        {"partition_keys", PMAINT_TYPE_TEXT},
        {"primary_keys", PMAINT_TYPE_TEXT},
        {"bucket_keys", PMAINT_TYPE_TEXT},
        {"options", PMAINT_TYPE_TEXT},
        {"custom_options", PMAINT_TYPE_TEXT},
        {"bucket_count", PMAINT_TYPE_INTEGER},
        {"comment", PMAINT_TYPE_TEXT},
        {"create_time", PMAINT_TYPE_TIME},
        {"update_time", PMAINT_TYPE_TIME},
        {NULL},
    };
    pmaint_fluss_table table;

    PMAINT_TRY(check_name(asked->name));
    PMAINT_TRY(pmaint__fluss_get_table(&table, asked->client, asked->name, asked->pool));

    const pmaint_value row[] = {
        pmaint__integer(table.id),
        pmaint__integer(table.schema_id),
        pmaint__text(table.json.fields),
        pmaint__text(table.json.partition_keys),
        pmaint__text(table.json.primary_keys),
        pmaint__text(table.json.bucket_keys),
        pmaint__text(table.json.options),
        pmaint__text(table.json.custom_options),
        pmaint__integer(table.bucket_count),
        pmaint__text(table.comment),
        pmaint__integer(table.created_ms),
        pmaint__integer(table.modified_ms),
    };
    PMAINT_TRY(pmaint__result_create(out, COLUMNS));
    return pmaint__result_add_row(*out, row);
}

pmaint_status pmaint_fluss_get_schema(pmaint_result **out, pmaint_fluss *fluss,
                                      const char *database, const char *table, pmaint_call *call,
                                      pmaint_error **err)
{
    return pmaint__return(serve(out, fluss, get_schema, (request){{database, table}}, call), err);
}

static int order_buckets(const void *left, const void *right)
{
    const pmaint_fluss_bucket *a = left, *b = right;

    return a->partition_id != b->partition_id ? PMAINT_ORDER(a->partition_id, b->partition_id)
                                              : PMAINT_ORDER(a->bucket, b->bucket);
}

static pmaint_error *missing_snapshot(const request *asked)
{
    const char *which =
        asked->snapshot_id == PMAINT_FLUSS_READABLE ? "readable lake snapshot" : "lake snapshot";

    if (asked->snapshot_id >= 0)
        PMAINT_TRY(pmaint__format(&which, asked->pool, "%s %" PRId64, which, asked->snapshot_id));
    return pmaint__fail(PMAINT_ENOTFOUND, "%s has no %s of table '%s.%s'",
                        pmaint__fluss_label(asked->client), which, asked->name.database,
                        asked->name.table);
}

static pmaint_error *get_lake_snapshot(pmaint_result **out, const request *asked)
{
    static const pmaint_column COLUMNS[] = {{"partition_id", PMAINT_TYPE_INTEGER},
                                            {"partition_name", PMAINT_TYPE_TEXT},
                                            {"bucket", PMAINT_TYPE_INTEGER},
                                            {"log_offset", PMAINT_TYPE_INTEGER},
                                            {NULL}};
    int64_t id = asked->snapshot_id;
    pmaint_lake_snapshot found;

    PMAINT_TRY(check_name(asked->name));
    if (id < 0 && id != PMAINT_FLUSS_LATEST && id != PMAINT_FLUSS_READABLE)
        return pmaint__fail(PMAINT_EINVAL, "%" PRId64 " is not the id of a snapshot", id);
    PMAINT_TRY(
        pmaint__fluss_get_snapshots(&found, asked->client, asked->name, &id, 1, asked->pool));
    /* Fluss 0.8 knows the latest alone, and answers with that. */
    if (found.id == PMAINT_ABSENT || (id >= 0 && found.id != id))
        return missing_snapshot(asked);

    PMAINT_TRY(pmaint__result_create(out, COLUMNS));
    PMAINT_SORT(&found.buckets, order_buckets);
    for (size_t i = 0; i < found.buckets.count; i++) {
        const pmaint_fluss_bucket *each = &found.buckets.items[i];
        const pmaint_value row[] = {
            pmaint__integer(each->partition_id), pmaint__text(each->partition_name),
            pmaint__integer(each->bucket), pmaint__integer(each->log_offset)};

        PMAINT_TRY(pmaint__result_add_row(*out, row));
    }
    PMAINT_TRY(pmaint__result_set_total(*out, "snapshot_id", pmaint__integer(found.id)));
    return pmaint__result_set_total(*out, "table_id", pmaint__integer(found.table_id));
}

pmaint_status pmaint_fluss_get_lake_snapshot(pmaint_result **out, pmaint_fluss *fluss,
                                             const char *database, const char *table, int64_t id,
                                             pmaint_call *call, pmaint_error **err)
{
    return pmaint__return(
        serve(out, fluss, get_lake_snapshot, (request){{database, table}, id}, call), err);
}
