#include "catalog/hive_partitions.h"

#include <stdlib.h>

#include "base/map.h"
#include "catalog/hive_objects.h"
#include "format/options.h"
#include "format/partition.h"

/* The server looks at each new partition's directory before it replies. */
#define PARTITIONS_A_CALL 100

typedef struct listing {
    pmaint_hive *hive;
    const pmaint_catalog_table *table;
    apr_pool_t *pool;
    const pmaint_thrift *entry; /* The metastore's table. */
} listing;

typedef struct partition {
    const char *name;
    const pmaint_properties *values;
} partition;

typedef pmaint_error *(*batch_fn)(const listing *list, const partition *batch, size_t count,
                                  apr_pool_t *scratch);

static pmaint_error *append_escaped(pmaint_buffer *name, const char *text, apr_pool_t *pool)
{
    for (; *text; text++) {
        unsigned char c = (unsigned char)*text;

        PMAINT_TRY(c < ' ' || strchr("\"#%'*/:=?\\\x7f{[]^", c)
                       ? pmaint__append_format(name, pool, "%%%02X", c)
                       : pmaint__append(name, (pmaint_bytes){text, 1}, pool));
    }
    return NULL;
}

pmaint_error *pmaint__hive_partition_name(const char **out, const pmaint_properties *values,
                                          apr_pool_t *pool)
{
    pmaint_buffer name = {0};
    const char *key;

    for (size_t i = 0; i < pmaint_properties_count(values); i++) {
        PMAINT_TRY(pmaint__hive_fold(&key, pmaint_properties_key(values, i), pool));
        PMAINT_TRY(pmaint__append(&name, pmaint__bytes(i ? "/" : ""), pool));
        PMAINT_TRY(append_escaped(&name, key, pool));
        PMAINT_TRY(pmaint__append(&name, pmaint__bytes("="), pool));
        PMAINT_TRY(append_escaped(&name, pmaint_properties_value(values, i), pool));
    }
    *out = pmaint__buffer_text(&name);
    return NULL;
}

/* Takes the text up to one of `ends`, and that character. */
static pmaint_error *take_unescaped(const char **out, const char **at, const char *ends,
                                    apr_pool_t *pool)
{
    pmaint_buffer text = {0};

    for (; **at && !strchr(ends, **at); ++*at) {
        char c = **at;

        if (c == '%' && strspn(*at + 1, "0123456789ABCDEFabcdef") >= 2) {
            c = (char)strtol((char[]){(*at)[1], (*at)[2], 0}, NULL, 16);
            *at += 2;
        }
        if (!c)
            return pmaint__fail(PMAINT_ECORRUPT, "a partition's name holds a NUL");
        PMAINT_TRY(pmaint__append(&text, (pmaint_bytes){&c, 1}, pool));
    }
    *at += **at != 0;
    *out = pmaint__buffer_text(&text);
    return NULL;
}

pmaint_error *pmaint__hive_partition_parse(pmaint_properties **out, const char *name,
                                           apr_pool_t *pool)
{
    const char *key, *value;

    PMAINT_TRY(pmaint__properties_create(out, NULL, pool));
    do {
        PMAINT_TRY(take_unescaped(&key, &name, "=", pool));
        PMAINT_TRY(take_unescaped(&value, &name, "/", pool));
        if (!*key || !*value || pmaint_properties_get(*out, key))
            return pmaint__fail(PMAINT_ECORRUPT, "a partition's name is not of the form k=v/k=v");
        PMAINT_TRY(pmaint__properties_set(*out, key, value));
    } while (*name);
    return NULL;
}

static const pmaint_thrift *first_key(const listing *list)
{
    return pmaint__thrift_items(
        pmaint__thrift_field(list->entry, PMAINT_HIVE_TABLE_PARTITION_KEYS));
}

static pmaint_error *check_keys(const listing *list, const pmaint_properties *values)
{
    const pmaint_thrift *key = first_key(list);
    size_t matched = 0;

    for (; key && matched < pmaint_properties_count(values); key = key->next, matched++) {
        const char *name = pmaint__thrift_text_at(key, PMAINT_HIVE_COLUMN_NAME);

        if (!name || !pmaint__equal_ignoring_case(name, pmaint_properties_key(values, matched)))
            break;
    }
    if (key || matched < pmaint_properties_count(values))
        return pmaint__fail(
            PMAINT_EREFUSED, "%s has other partition keys for '%s.%s' than its schema",
            pmaint__hive_label(list->hive), list->table->database, list->table->name);
    return NULL;
}

/* The database and the table, as the metastore spells them, in two fields from `id` on. */
static void put_table(pmaint_thrift_writer *to, int id, const listing *list)
{
    pmaint__thrift_put_text(to, id,
                            pmaint__thrift_text_at(list->entry, PMAINT_HIVE_TABLE_DATABASE));
    pmaint__thrift_put_text(to, id + 1,
                            pmaint__thrift_text_at(list->entry, PMAINT_HIVE_TABLE_NAME));
}

static pmaint_error *locate(const char **out, const listing *list, const pmaint_properties *values,
                            apr_pool_t *pool)
{
    const char *folder = pmaint__option_text(list->table->options, "data-file.path-directory");
    const char *table, *directory;

    PMAINT_TRY(pmaint__hive_table_location(&table, list->entry));
    PMAINT_TRY(pmaint__directory_of_values(&directory, values, pool));
    return pmaint__format(out, pool, "%s/%s%s%s", table, folder ? folder : "", folder ? "/" : "",
                          directory);
}

static bool has_location_parameter(const listing *list)
{
    return list->hive->settings.location_in_properties ||
           pmaint__thrift_lookup(pmaint__thrift_field(list->entry, PMAINT_HIVE_TABLE_PARAMETERS),
                                 PMAINT_HIVE_LOCATION);
}

static pmaint_error *put_partition(pmaint_thrift_writer *to, const listing *list,
                                   const pmaint_properties *values)
{
    enum { VALUES = 1, DATABASE = 2, CREATED = 4, ACCESSED = 5, STORAGE = 6, PARAMETERS = 7 };
    int64_t now_s = pmaint__now(list->hive->context) / 1000;
    bool in_parameter = has_location_parameter(list);
    pmaint_properties *parameters;
    const char *location;

    PMAINT_TRY(locate(&location, list, values, to->pool));
    PMAINT_TRY(pmaint__properties_create(&parameters, NULL, to->pool));
    pmaint__thrift_begin_list(to, VALUES, PMAINT_THRIFT_STRING, pmaint_properties_count(values));
    for (size_t i = 0; i < pmaint_properties_count(values); i++)
        pmaint__thrift_put_text(to, PMAINT_THRIFT_ITEM, pmaint_properties_value(values, i));
    put_table(to, DATABASE, list);
    pmaint__thrift_put_integer(to, CREATED, PMAINT_THRIFT_I32, now_s);
    pmaint__thrift_put_integer(to, ACCESSED, PMAINT_THRIFT_I32, now_s);
    pmaint__thrift_begin_struct(to, STORAGE);
    pmaint__thrift_put_fields(to, pmaint__thrift_field(list->entry, PMAINT_HIVE_TABLE_STORAGE),
                              in_parameter ? 0 : PMAINT_THRIFT_BIT(PMAINT_HIVE_STORAGE_LOCATION));
    if (in_parameter)
        PMAINT_TRY(pmaint__properties_set(parameters, PMAINT_HIVE_LOCATION, location));
    else
        pmaint__thrift_put_text(to, PMAINT_HIVE_STORAGE_LOCATION, location);
    pmaint__thrift_end_struct(to);
    pmaint__thrift_put_properties(to, PARAMETERS, parameters);
    pmaint__thrift_end_struct(to);
    return NULL;
}

static pmaint_error *add_batch(const listing *list, const partition *batch, size_t count,
                               apr_pool_t *scratch)
{
    static const pmaint_hive_method ADD = {"add_partitions_req", PMAINT_THRIFT_STRUCT,
                                           .exists_id = 2};
    enum { PARTITIONS = 3, IF_NOT_EXISTS = 4, NEED_RESULT = 5 };
    pmaint_thrift_writer arguments = {scratch};

    pmaint__thrift_begin_struct(&arguments, 1);
    put_table(&arguments, 1, list);
    pmaint__thrift_begin_list(&arguments, PARTITIONS, PMAINT_THRIFT_STRUCT, count);
    for (size_t i = 0; i < count; i++)
        PMAINT_TRY(put_partition(&arguments, list, batch[i].values));
    pmaint__thrift_put_integer(&arguments, IF_NOT_EXISTS, PMAINT_THRIFT_BOOL, true);
    pmaint__thrift_put_integer(&arguments, NEED_RESULT, PMAINT_THRIFT_BOOL, false);
    pmaint__thrift_end_struct(&arguments);
    return pmaint__hive_call(NULL, list->hive, &ADD, &arguments);
}

static pmaint_error *drop_batch(const listing *list, const partition *batch, size_t count,
                                apr_pool_t *scratch)
{
    static const pmaint_hive_method DROP = {"drop_partitions_req", PMAINT_THRIFT_STRUCT};
    enum { SELECTION = 3, DELETE_DATA = 4, IF_EXISTS = 5, NEED_RESULT = 8 };
    pmaint_thrift_writer arguments = {scratch};

    pmaint__thrift_begin_struct(&arguments, 1);
    put_table(&arguments, 1, list);
    pmaint__thrift_begin_struct(&arguments, SELECTION);
    pmaint__thrift_begin_list(&arguments, 1, PMAINT_THRIFT_STRING, count);
    for (size_t i = 0; i < count; i++)
        pmaint__thrift_put_text(&arguments, PMAINT_THRIFT_ITEM, batch[i].name);
    pmaint__thrift_end_struct(&arguments);
    /* Older snapshots and tags still use the files, which the server would delete. */
    pmaint__thrift_put_integer(&arguments, DELETE_DATA, PMAINT_THRIFT_BOOL, false);
    pmaint__thrift_put_integer(&arguments, IF_EXISTS, PMAINT_THRIFT_BOOL, true);
    pmaint__thrift_put_integer(&arguments, NEED_RESULT, PMAINT_THRIFT_BOOL, false);
    pmaint__thrift_end_struct(&arguments);
    return pmaint__hive_call(NULL, list->hive, &DROP, &arguments);
}

/* Null and blank values share a name, and the server refuses a batch that has one twice. */
static pmaint_error *send_all(const listing *list, batch_fn send,
                              const pmaint_properties *const *all, size_t count)
{
    PMAINT_VECTOR(partition) distinct = {0};
    pmaint_map seen = {0};
    apr_pool_t *iter;

    for (size_t i = 0; i < count; i++) {
        partition next = {.values = all[i]};

        PMAINT_TRY(check_keys(list, next.values));
        PMAINT_TRY(pmaint__hive_partition_name(&next.name, next.values, list->pool));
        if (pmaint__map_get(&seen, pmaint__bytes(next.name)))
            continue;
        PMAINT_TRY(pmaint__map_put(&seen, pmaint__bytes(next.name), &seen, list->pool));
        PMAINT_PUSH(&distinct, list->pool, next);
    }
    PMAINT_TRY(pmaint__pool_create(&iter, list->pool));
    for (size_t done = 0; done < distinct.count; done += PARTITIONS_A_CALL) {
        apr_pool_clear(iter);
        PMAINT_TRY(send(list, distinct.items + done,
                        PMAINT_MIN(distinct.count - done, PARTITIONS_A_CALL), iter));
    }
    return NULL;
}

static pmaint_error *fetch_entry(listing *list)
{
    return pmaint__hive_get_table_at(&list->entry, list->hive, list->table->database,
                                     list->table->name, list->table->path, list->pool);
}

pmaint_error *pmaint__hive_partitions_changed(void *self, const pmaint_catalog_table *table,
                                              const pmaint_properties *const *added,
                                              size_t added_count,
                                              const pmaint_properties *const *dropped,
                                              size_t dropped_count)
{
    listing list = {self, table};

    PMAINT_TRY(pmaint__pool_create(&list.pool, NULL));

    pmaint_error *err = fetch_entry(&list);
    if (!err)
        err = send_all(&list, drop_batch, dropped, dropped_count);
    if (!err)
        err = send_all(&list, add_batch, added, added_count);
    apr_pool_destroy(list.pool);
    return err;
}

static pmaint_error *visit_partitions(listing *list, pmaint_partition_fn visit, void *payload)
{
    static const pmaint_hive_method GET = {"get_partition_names", PMAINT_THRIFT_LIST};
    enum { LIMIT = 3, NO_LIMIT = -1 };
    pmaint_thrift_writer arguments = {list->pool};
    const pmaint_thrift *names;
    apr_pool_t *iter;

    PMAINT_TRY(fetch_entry(list));
    put_table(&arguments, 1, list);
    pmaint__thrift_put_integer(&arguments, LIMIT, PMAINT_THRIFT_I16, NO_LIMIT);
    PMAINT_TRY(pmaint__hive_call(&names, list->hive, &GET, &arguments));
    PMAINT_TRY(pmaint__pool_create(&iter, list->pool));
    for (const pmaint_thrift *at = pmaint__thrift_items(names); at; at = at->next) {
        const char *name = pmaint__thrift_text(at);
        pmaint_properties *values;

        apr_pool_clear(iter);
        PMAINT_TRY_AS(pmaint__hive_partition_parse(&values, name ? name : "", iter), "%s",
                      pmaint__hive_label(list->hive));
        PMAINT_TRY(check_keys(list, values));
        PMAINT_TRY(visit(values, payload));
    }
    return NULL;
}

pmaint_error *pmaint__hive_list_partitions(void *self, const pmaint_catalog_table *table,
                                           pmaint_partition_fn visit, void *payload)
{
    listing list = {self, table};

    PMAINT_TRY(pmaint__pool_create(&list.pool, NULL));
    pmaint_error *err = visit_partitions(&list, visit, payload);
    apr_pool_destroy(list.pool);
    return err;
}
