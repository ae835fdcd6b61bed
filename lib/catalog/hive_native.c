#include "catalog/hive_native.h"

#include "catalog/hive_objects.h"
#include "io/path.h"

#define PARTITIONS_A_CALL 100

enum { PARTITION_STORAGE = 6 };

/* NULL if there is none. */
static pmaint_error *folder_of(const char **out, const pmaint_thrift *storage, apr_pool_t *pool)
{
    const char *location = pmaint__thrift_text_at(storage, PMAINT_HIVE_STORAGE_LOCATION);

    *out = NULL;
    return location && *location ? pmaint__path_from_table(out, pmaint__bytes(location), pool)
                                 : NULL;
}

static pmaint_thrift_writer naming(const pmaint_hive_native *table, apr_pool_t *pool)
{
    pmaint_thrift_writer arguments = {pool};

    pmaint__thrift_put_text(&arguments, 1, table->database);
    pmaint__thrift_put_text(&arguments, 2, table->name);
    return arguments;
}

static pmaint_error *name_partitions(pmaint_hive_native *table, pmaint_hive *hive, apr_pool_t *pool)
{
    pmaint_thrift_writer arguments = naming(table, pool);

    pmaint__thrift_put_integer(&arguments, 3, PMAINT_THRIFT_I16, -1);
    return pmaint__hive_get_names(&table->partitions, hive, "get_partition_names", &arguments);
}

pmaint_error *pmaint__hive_describe(pmaint_hive_native *out, pmaint_hive *hive,
                                    const char *database, const char *name, apr_pool_t *pool)
{
    const pmaint_thrift *entry;

    PMAINT_TRY(pmaint__hive_get_any_table(&entry, hive, database, name, pool));
    *out = (pmaint_hive_native){
        .database = pmaint__thrift_text_at(entry, PMAINT_HIVE_TABLE_DATABASE),
        .name = pmaint__thrift_text_at(entry, PMAINT_HIVE_TABLE_NAME),
        .is_paimon = pmaint__hive_is_paimon(entry),
        .is_partitioned =
            pmaint__thrift_items(pmaint__thrift_field(entry, PMAINT_HIVE_TABLE_PARTITION_KEYS)),
    };
    PMAINT_TRY(
        folder_of(&out->folder, pmaint__thrift_field(entry, PMAINT_HIVE_TABLE_STORAGE), pool));
    return out->is_partitioned ? name_partitions(out, hive, pool) : NULL;
}

pmaint_error *pmaint__hive_partition_folders(pmaint_strings *out, pmaint_hive *hive,
                                             const pmaint_hive_native *table, apr_pool_t *pool)
{
    static const pmaint_hive_method GET = {"get_partitions_by_names", PMAINT_THRIFT_LIST};
    const pmaint_strings *names = &table->partitions;
    apr_pool_t *iter;

    *out = (pmaint_strings){0};
    PMAINT_TRY(pmaint__pool_create(&iter, pool));
    for (size_t done = 0; done < names->count; done += PARTITIONS_A_CALL) {
        const pmaint_thrift *list;
        const char *folder;

        apr_pool_clear(iter);

        pmaint_thrift_writer arguments = naming(table, iter);
        pmaint__thrift_put_texts(&arguments, 3, names->items + done,
                                 PMAINT_MIN(names->count - done, PARTITIONS_A_CALL));
        PMAINT_TRY(pmaint__hive_call(&list, hive, &GET, &arguments));
        for (const pmaint_thrift *item = pmaint__thrift_items(list); item; item = item->next) {
            PMAINT_TRY(folder_of(&folder, pmaint__thrift_field(item, PARTITION_STORAGE), pool));
            if (folder)
                PMAINT_PUSH(out, pool, folder);
        }
    }
    apr_pool_destroy(iter);
    return NULL;
}
