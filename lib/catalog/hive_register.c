/*
 * No call here lets the server touch data. After a failed creation it removes only a directory that
 * it has just made, and ours exist. It moves a managed table only when the name changes, and a
 * table goes back under the name and with the location that it came with.
 */
#include "catalog/hive_register.h"

#include "catalog/hive_columns.h"
#include "catalog/hive_objects.h"

#define SERDE "org.apache.paimon.hive.PaimonSerDe"
#define HANDLER "org.apache.paimon.hive.PaimonStorageHandler"
#define EXTERNAL "EXTERNAL"

typedef struct entry {
    pmaint_hive *hive;
    const pmaint_catalog_table *table;
    apr_pool_t *pool;
    pmaint_schema *schema;
    pmaint_hive_columns columns, keys;
    pmaint_properties *parameters;
    pmaint_properties *former; /* The parameters that the options before an alteration gave. */
} entry;

/* Without a scheme, the server would take a local path for one of its own default storage. */
static pmaint_error *put_location(pmaint_thrift_writer *to, int id, pmaint_properties *parameters,
                                  const pmaint_hive *hive, const char *path)
{
    PMAINT_TRY(pmaint__format(&path, to->pool, "%s%s", *path == '/' ? "file:" : "", path));
    if (hive->settings.location_in_properties)
        return pmaint__properties_set(parameters, PMAINT_HIVE_LOCATION, path);
    pmaint__thrift_put_text(to, id, path);
    return NULL;
}

static pmaint_error *with_advice(pmaint_error *err)
{
    if (!err || !strstr(pmaint_error_message(err), "FileSystem"))
        return err;
    return pmaint__first(pmaint__fail(pmaint_error_status(err),
                                      "%s; with location-in-properties=true, the server need not "
                                      "reach the storage",
                                      pmaint_error_message(err)),
                         err);
}

pmaint_error *pmaint__hive_register_database(pmaint_hive *hive, const char *name, const char *path,
                                             apr_pool_t *pool)
{
    static const pmaint_hive_method CREATE = {"create_database", .exists_id = 1};
    pmaint_thrift_writer arguments = {pool};
    pmaint_properties *parameters;

    PMAINT_TRY(pmaint__properties_create(&parameters, NULL, pool));
    pmaint__thrift_begin_struct(&arguments, 1);
    pmaint__thrift_put_text(&arguments, PMAINT_HIVE_DATABASE_NAME, name);
    PMAINT_TRY(put_location(&arguments, PMAINT_HIVE_DATABASE_LOCATION, parameters, hive, path));
    pmaint__thrift_put_properties(&arguments, PMAINT_HIVE_DATABASE_PARAMETERS, parameters);
    pmaint__thrift_end_struct(&arguments);
    return with_advice(
        pmaint__ignore(pmaint__hive_call(NULL, hive, &CREATE, &arguments), PMAINT_EEXIST));
}

/* An option must not point the entry elsewhere, or make an external table a managed one. */
static pmaint_error *copy_options(pmaint_properties **out, const entry *wanted,
                                  const pmaint_properties *options)
{
    PMAINT_TRY(pmaint__properties_create(out, NULL, wanted->pool));
    for (size_t i = 0; i < pmaint_properties_count(options); i++) {
        const char *key = pmaint_properties_key(options, i);

        if (!wanted->hive->settings.syncs_all_options &&
            !pmaint__equal(key, "partition.expiration-time") &&
            !pmaint__equal(key, "data-file.path-directory"))
            key = pmaint__after_prefix(key, "hive.");
        if (key && *key && !pmaint__equal(key, PMAINT_HIVE_LOCATION) &&
            !pmaint__equal(key, EXTERNAL))
            PMAINT_TRY(pmaint__properties_set(*out, key, pmaint_properties_value(options, i)));
    }
    return NULL;
}

static pmaint_error *set_names(const entry *wanted, const char *key, const pmaint_strings *names)
{
    const char *joined;

    PMAINT_TRY(pmaint__join(&joined, names, ",", wanted->pool));
    return names->count ? pmaint__properties_set(wanted->parameters, key, joined) : NULL;
}

static pmaint_error *set_keys(const entry *wanted)
{
    const pmaint_schema *schema = wanted->schema;
    const char *given = pmaint_properties_get(schema->options, "bucket-key");
    pmaint_strings partition = {0}, bucket = {0};

    for (size_t i = 0; i < schema->partition_keys.count; i++)
        PMAINT_PUSH(&partition, wanted->pool, schema->partition_keys.items[i].name);
    for (size_t i = 0; !(given && *given) && i < schema->primary_keys.count; i++)
        if (!pmaint__strings_contain(&partition, schema->primary_keys.items[i]))
            PMAINT_PUSH(&bucket, wanted->pool, schema->primary_keys.items[i]);
    PMAINT_TRY(set_names(wanted, "primary-key", &schema->primary_keys));
    PMAINT_TRY(set_names(wanted, "partition", &partition));
    return set_names(wanted, "bucket-key", &bucket);
}

static pmaint_error *describe(entry *wanted, const char *json)
{
    PMAINT_TRY(pmaint__schema_parse(&wanted->schema, pmaint__bytes(json), wanted->pool));
    PMAINT_TRY(pmaint__hive_columns(&wanted->columns, &wanted->keys, wanted->schema, wanted->pool));
    PMAINT_TRY(copy_options(&wanted->parameters, wanted, wanted->schema->options));
    if (wanted->hive->settings.syncs_all_options)
        PMAINT_TRY(set_keys(wanted));
    if (wanted->schema->comment)
        PMAINT_TRY(pmaint__properties_set(wanted->parameters, "comment", wanted->schema->comment));
    PMAINT_TRY(pmaint__properties_set(wanted->parameters, "table_type", "PAIMON"));
    return pmaint__properties_set(wanted->parameters, "storage_handler", HANDLER);
}

static bool is_external(const entry *wanted)
{
    const char *option = pmaint_properties_get(wanted->schema->options, "external");

    if (!option)
        option = pmaint_properties_get(wanted->schema->options, EXTERNAL);
    return wanted->hive->settings.registers_external ||
           (option && pmaint__equal_ignoring_case(option, "true"));
}

static pmaint_error *put_new_storage(pmaint_thrift_writer *to, const entry *wanted,
                                     pmaint_properties *parameters)
{
    enum { LIBRARY = 2, SERDE_PARAMETERS = 3 };

    pmaint__thrift_begin_struct(to, PMAINT_HIVE_TABLE_STORAGE);
    pmaint__hive_put_columns(to, PMAINT_HIVE_STORAGE_COLUMNS, &wanted->columns);
    PMAINT_TRY(put_location(to, PMAINT_HIVE_STORAGE_LOCATION, parameters, wanted->hive,
                            wanted->table->path));
    pmaint__thrift_put_text(to, PMAINT_HIVE_STORAGE_INPUT, PMAINT_HIVE_INPUT);
    pmaint__thrift_put_text(to, PMAINT_HIVE_STORAGE_OUTPUT, PMAINT_HIVE_OUTPUT);
    pmaint__thrift_begin_struct(to, PMAINT_HIVE_STORAGE_SERDE);
    pmaint__thrift_put_text(to, LIBRARY, SERDE);
    pmaint__thrift_put_properties(to, SERDE_PARAMETERS, NULL);
    pmaint__thrift_end_struct(to);
    pmaint__thrift_end_struct(to);
    return NULL;
}

static pmaint_error *create(const entry *wanted)
{
    static const pmaint_hive_method CREATE = {"create_table", .exists_id = 1};
    int64_t now_s = pmaint__now(wanted->hive->context) / 1000;
    pmaint_thrift_writer arguments = {wanted->pool}, *to = &arguments;
    pmaint_properties *parameters;

    PMAINT_TRY(pmaint__properties_create(&parameters, wanted->parameters, wanted->pool));
    if (is_external(wanted))
        PMAINT_TRY(pmaint__properties_set(parameters, EXTERNAL, "TRUE"));
    pmaint__thrift_begin_struct(to, 1);
    pmaint__thrift_put_text(to, PMAINT_HIVE_TABLE_NAME, wanted->table->name);
    pmaint__thrift_put_text(to, PMAINT_HIVE_TABLE_DATABASE, wanted->table->database);
    pmaint__thrift_put_text(to, PMAINT_HIVE_TABLE_OWNER, wanted->hive->settings.user);
    pmaint__thrift_put_integer(to, PMAINT_HIVE_TABLE_CREATED, PMAINT_THRIFT_I32, now_s);
    pmaint__thrift_put_integer(to, PMAINT_HIVE_TABLE_ACCESSED, PMAINT_THRIFT_I32, now_s);
    pmaint__thrift_put_integer(to, PMAINT_HIVE_TABLE_RETENTION, PMAINT_THRIFT_I32, INT32_MAX);
    PMAINT_TRY(put_new_storage(to, wanted, parameters));
    pmaint__hive_put_columns(to, PMAINT_HIVE_TABLE_PARTITION_KEYS, &wanted->keys);
    pmaint__thrift_put_properties(to, PMAINT_HIVE_TABLE_PARAMETERS, parameters);
    pmaint__thrift_put_text(to, PMAINT_HIVE_TABLE_TYPE,
                            is_external(wanted) ? "EXTERNAL_TABLE" : "MANAGED_TABLE");
    pmaint__thrift_end_struct(to);
    return with_advice(pmaint__hive_call(NULL, wanted->hive, &CREATE, to));
}

static pmaint_error *alter(const entry *wanted, const pmaint_thrift *found)
{
    static const pmaint_hive_method ALTER = {"alter_table_with_environment_context"};
    pmaint_thrift_writer arguments = {wanted->pool}, *to = &arguments;
    pmaint_properties *environment;

    PMAINT_TRY(pmaint__properties_create(&environment, NULL, wanted->pool));
    PMAINT_TRY(pmaint__properties_set(environment, "DO_NOT_UPDATE_STATS", "true"));
    if (wanted->hive->settings.alter_cascades)
        PMAINT_TRY(pmaint__properties_set(environment, "CASCADE", "true"));
    pmaint__thrift_put_text(to, 1, pmaint__thrift_text_at(found, PMAINT_HIVE_TABLE_DATABASE));
    pmaint__thrift_put_text(to, 2, pmaint__thrift_text_at(found, PMAINT_HIVE_TABLE_NAME));
    pmaint__thrift_begin_struct(to, 3);
    pmaint__thrift_put_fields(to, found,
                              PMAINT_THRIFT_BIT(PMAINT_HIVE_TABLE_STORAGE) |
                                  PMAINT_THRIFT_BIT(PMAINT_HIVE_TABLE_PARAMETERS));
    pmaint__thrift_begin_struct(to, PMAINT_HIVE_TABLE_STORAGE);
    pmaint__thrift_put_fields(to, pmaint__thrift_field(found, PMAINT_HIVE_TABLE_STORAGE),
                              PMAINT_THRIFT_BIT(PMAINT_HIVE_STORAGE_COLUMNS));
    pmaint__hive_put_columns(to, PMAINT_HIVE_STORAGE_COLUMNS, &wanted->columns);
    pmaint__thrift_end_struct(to);
    pmaint__thrift_put_merged(to, PMAINT_HIVE_TABLE_PARAMETERS,
                              pmaint__thrift_field(found, PMAINT_HIVE_TABLE_PARAMETERS),
                              wanted->parameters, wanted->former);
    pmaint__thrift_end_struct(to);
    pmaint__thrift_begin_struct(to, 4);
    pmaint__thrift_put_properties(to, 1, environment);
    pmaint__thrift_end_struct(to);
    return pmaint__hive_call(NULL, wanted->hive, &ALTER, to);
}

/* Other parameters are the server's, or a person's. A server on Oracle loses an empty value. */
static bool is_current(const entry *wanted, const pmaint_thrift *found)
{
    const pmaint_thrift *stored = pmaint__thrift_field(found, PMAINT_HIVE_TABLE_PARAMETERS);
    const pmaint_thrift *storage = pmaint__thrift_field(found, PMAINT_HIVE_TABLE_STORAGE);

    for (size_t i = 0; i < pmaint_properties_count(wanted->parameters); i++) {
        const pmaint_thrift *value =
            pmaint__thrift_lookup(stored, pmaint_properties_key(wanted->parameters, i));

        if (!pmaint__bytes_equal(pmaint__thrift_bytes(value),
                                 pmaint__bytes(pmaint_properties_value(wanted->parameters, i))))
            return false;
    }
    for (size_t i = 0; i < pmaint_properties_count(wanted->former); i++) {
        const char *key = pmaint_properties_key(wanted->former, i);

        if (!pmaint_properties_get(wanted->parameters, key) && pmaint__thrift_lookup(stored, key))
            return false;
    }
    return pmaint__hive_has_columns(pmaint__thrift_field(storage, PMAINT_HIVE_STORAGE_COLUMNS),
                                    &wanted->columns);
}

static pmaint_error *fetch(const pmaint_thrift **out, const entry *wanted)
{
    return pmaint__hive_get_table_at(out, wanted->hive, wanted->table->database,
                                     wanted->table->name, wanted->table->path, wanted->pool);
}

static pmaint_error *enter(int32_t *outcome, entry *wanted, const char *json, uint32_t flags)
{
    bool is_dry_run = flags & PMAINT_REGISTER_DRY_RUN, is_altered = flags & PMAINT_REGISTER_ALTERED;
    const pmaint_thrift *found;

    PMAINT_TRY(describe(wanted, json));
    PMAINT_TRY(copy_options(&wanted->former, wanted, is_altered ? wanted->table->options : NULL));

    pmaint_error *err = fetch(&found, wanted);
    if (pmaint__is(err, PMAINT_ENOTFOUND) && !is_altered) {
        pmaint_error_free(err);
        *outcome = PMAINT_ENTRY_CREATED;
        err = is_dry_run ? NULL : create(wanted);
        if (!pmaint__is(err, PMAINT_EEXIST))
            return err;
        /* By another process, or by our own request whose reply was lost. */
        pmaint_error_free(err);
        return fetch(&found, wanted);
    }
    PMAINT_TRY(err);
    if (!pmaint__hive_has_names(pmaint__thrift_field(found, PMAINT_HIVE_TABLE_PARTITION_KEYS),
                                &wanted->keys))
        return pmaint__fail(PMAINT_EREFUSED,
                            "%s has other partition keys for it than its schema and "
                            "metastore.partitioned-table call for, and Hive cannot change them",
                            pmaint__hive_label(wanted->hive));
    *outcome = is_current(wanted, found) ? PMAINT_ENTRY_UNCHANGED : PMAINT_ENTRY_UPDATED;
    return is_dry_run || *outcome == PMAINT_ENTRY_UNCHANGED ? NULL : alter(wanted, found);
}

pmaint_error *pmaint__hive_register_table(void *self, const pmaint_catalog_table *table,
                                          const char *schema, uint32_t flags, int32_t *outcome)
{
    entry wanted = {self, table};

    PMAINT_TRY(pmaint__pool_create(&wanted.pool, NULL));
    pmaint_error *err = enter(outcome, &wanted, schema, flags);
    apr_pool_destroy(wanted.pool);
    return err;
}
