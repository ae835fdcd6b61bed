#include "catalog/fluss_table.h"

#include "base/utf8.h"
#include "format/json.h"

/* `empty` is `[]` or `{}`: what the key must hold, and what stands for it if it is left out. */
static pmaint_error *copy_json(const char **out, const json_t *object, const char *key,
                               const char *empty, apr_pool_t *pool)
{
    const json_t *value = json_object_get(object, key);
    bool is_list = *empty == '[';
    pmaint_bytes text;

    *out = empty;
    if (!value || json_is_null(value))
        return NULL;
    if (is_list ? !json_is_array(value) : !json_is_object(value))
        return pmaint__fail(PMAINT_ECORRUPT, "'%s' is not %s", key,
                            is_list ? "a list" : "an object");
    PMAINT_TRY(pmaint__json_dump(&text, value, JSON_COMPACT, pool));
    return pmaint__copy(out, text, pool);
}

static pmaint_error *read_options(pmaint_properties **out, json_t *properties, apr_pool_t *pool)
{
    const char *key;
    json_t *value;

    PMAINT_TRY(pmaint__properties_create(out, NULL, pool));
    json_object_foreach (properties, key, value) {
        const char *text = json_string_value(value);

        if (!text || strlen(text) != json_string_length(value))
            return pmaint__fail(PMAINT_ECORRUPT, "the property '%s' is not text",
                                pmaint__excerpt(pmaint__bytes(key)).text);
        PMAINT_TRY(pmaint__properties_set(*out, key, text));
    }
    return NULL;
}

static pmaint_error *read_table(pmaint_fluss_table *out, const json_t *table, apr_pool_t *pool)
{
    const json_t *schema = json_object_get(table, "schema");

    if (!json_is_array(json_object_get(schema, "columns")))
        return pmaint__fail(PMAINT_ECORRUPT, "it has no columns");
    PMAINT_TRY(copy_json(&out->json.fields, schema, "columns", "[]", pool));
    PMAINT_TRY(copy_json(&out->json.primary_keys, schema, "primary_key", "[]", pool));
    PMAINT_TRY(copy_json(&out->json.partition_keys, table, "partition_key", "[]", pool));
    PMAINT_TRY(copy_json(&out->json.bucket_keys, table, "bucket_key", "[]", pool));
    PMAINT_TRY(copy_json(&out->json.options, table, "properties", "{}", pool));
    PMAINT_TRY(copy_json(&out->json.custom_options, table, "custom_properties", "{}", pool));
    PMAINT_TRY(pmaint__json_integer(&out->bucket_count, table, "bucket_count", PMAINT_OPTIONAL));
    PMAINT_TRY(pmaint__json_string(&out->comment, table, "comment", PMAINT_OPTIONAL, pool));
    return read_options(&out->options, json_object_get(table, "properties"), pool);
}

pmaint_error *pmaint__fluss_parse_table(pmaint_fluss_table *out, pmaint_bytes json,
                                        apr_pool_t *pool)
{
    json_t *table;
    pmaint_error *err = pmaint__json_parse(&table, json);

    *out = (pmaint_fluss_table){0};
    /* The parser's message can quote the text. */
    if (err)
        return pmaint__first(
            pmaint__fail(pmaint_error_status(err), "%s",
                         pmaint__excerpt(pmaint__bytes(pmaint_error_message(err))).text),
            err);
    err = read_table(out, table, pool);
    json_decref(table);
    return err;
}
