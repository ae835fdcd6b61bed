/*
 * Java moves the files that lie directly in a Hive table's partitions, and then drops the table
 * with all the rest. Over a database it also goes on after a failure, and tells only its log.
 */
#include "base/map.h"
#include "base/wait.h"
#include "catalog/catalog.h"
#include "catalog/hive_catalog.h"
#include "catalog/hive_native.h"
#include "catalog/hive_objects.h"
#include "flink/job.h"
#include "io/path.h"
#include "io/storage.h"
#include "ops/copying.h"

/* Java asks the metastore for no more than these. */
#define MOST_PARTITIONS 32767

typedef struct search {
    const char *folder;
    pmaint_map moved; /* The folders whose files Java moves. */
    apr_pool_t *iter;
} search;

/* Hive reads no file that has such a name, or lies below one. */
static bool is_hidden(const char *name)
{
    return *name == '_' || *name == '.' || strstr(name, "/_") || strstr(name, "/.");
}

static pmaint_error *refuse_if_left(const char *name, const pmaint_file_info *info, void *payload)
{
    search *self = payload;
    const char *path;

    if (is_hidden(name) || info->size == 0)
        return NULL;
    apr_pool_clear(self->iter);
    PMAINT_TRY(pmaint__path_join(&path, self->folder, name, self->iter));
    if (pmaint__map_get(&self->moved, pmaint__path_parent(pmaint__bytes(path))))
        return NULL;
    return pmaint__fail(
        PMAINT_EREFUSED,
        "Java would lose %s, since it moves only the files that lie directly in the "
        "folder of the table or of a partition. Rewrite the table in Hive first, as "
        "one that is not transactional and has no other folders",
        path);
}

static pmaint_error *search_folder(pmaint_job *job, search *self, pmaint_context *context,
                                   const char *folder)
{
    const pmaint_fileio *fileio;
    pmaint_error *unknown = pmaint__fileio_of(&fileio, context, folder);

    if (unknown) {
        pmaint_error_free(unknown);
        return pmaint__job_warn(job,
                                "only Java can reach %.*s:, so no one has looked there for files "
                                "that a migration would lose",
                                (int)pmaint__path_scheme_length(folder), folder);
    }
    self->folder = folder;
    PMAINT_TRY(pmaint__call_check(job->call, context));
    return pmaint__ignore(pmaint__list_flat(context, folder, refuse_if_left, self),
                          PMAINT_ENOTFOUND);
}

static pmaint_error *refuse_loss(pmaint_job *job, pmaint_catalog *catalog,
                                 const pmaint_hive_native *table, apr_pool_t *pool)
{
    pmaint_strings partitions = {0};
    search self = {0};

    PMAINT_TRY(pmaint__pool_create(&self.iter, pool));
    if (table->partitions.count > MOST_PARTITIONS)
        return pmaint__fail(PMAINT_EREFUSED,
                            "Java would move %d of its %zu partitions, and lose the others",
                            MOST_PARTITIONS, table->partitions.count);
    PMAINT_TRY(pmaint__hive_partition_folders(&partitions, catalog->self, table, pool));
    if (!table->is_partitioned)
        PMAINT_TRY(pmaint__map_put(&self.moved, pmaint__bytes(table->folder), &self, pool));
    for (size_t i = 0; i < partitions.count; i++)
        PMAINT_TRY(pmaint__map_put(&self.moved, pmaint__bytes(partitions.items[i]), &self, pool));
    PMAINT_TRY(search_folder(job, &self, catalog->context, table->folder));
    for (size_t i = 0; i < partitions.count; i++)
        if (!pmaint__path_below(partitions.items[i], table->folder))
            PMAINT_TRY(search_folder(job, &self, catalog->context, partitions.items[i]));
    return NULL;
}

static pmaint_error *check_source(pmaint_job *job, const char *database, const char *name,
                                  bool is_named, apr_pool_t *pool)
{
    pmaint_hive_native table;

    PMAINT_TRY(pmaint__hive_describe(&table, job->hive->self, database, name, pool));
    if (is_named && (table.is_paimon || !table.folder))
        return pmaint__fail(PMAINT_EREFUSED, "it is %s",
                            table.is_paimon ? "a Paimon table already" : "a view, or has no files");
    /* Java finds out that it cannot move a Paimon table's files only by meeting some. */
    if (table.is_paimon && table.is_partitioned && !table.partitions.count)
        return pmaint__fail(PMAINT_EREFUSED,
                            "Java would replace this Paimon table with an empty one, since the "
                            "metastore has no partition of it; use migrate_table for the others");
    if (table.is_paimon || !table.folder)
        return NULL;
    PMAINT_PUSH(&job->sources, job->pool, name);
    return refuse_loss(job, job->hive, &table, pool);
}

static pmaint_error *check_sources(pmaint_job *job)
{
    const char *database = pmaint__argument_text(job->arguments, "database");
    const char *table = pmaint__argument_text(job->arguments, "table");
    pmaint_strings names = {&table, 1};
    apr_pool_t *iter;

    PMAINT_TRY(pmaint__split_identifier(&database, &table, job->pool));
    if (!database)
        return pmaint__fail(PMAINT_EINVAL, "'%s' is not of the form database.table", table);
    if (!table)
        PMAINT_TRY(pmaint__hive_all_table_names(&names, job->hive->self, database, job->pool));
    PMAINT_TRY(pmaint__pool_create(&iter, job->pool));
    for (size_t i = 0; i < names.count; i++) {
        apr_pool_clear(iter);
        PMAINT_TRY_AS(check_source(job, database, names.items[i], table != NULL, iter),
                      "cannot migrate '%s.%s'", database, names.items[i]);
    }
    return NULL;
}

pmaint_error *pmaint__check_migration(pmaint_job *job)
{
    pmaint_catalog *catalog;
    pmaint_error *err = pmaint__catalog_of(&catalog, job->arguments, job->catalog, job->pool);

    if (pmaint__is(err, PMAINT_EUNSUPPORTED)) {
        pmaint_error_free(err);
        return pmaint__job_warn(job, "only Java can open the catalog, so no one has looked for "
                                     "files that a migration would lose, nor will at its outcome");
    }
    PMAINT_TRY(err);
    if (catalog->type->open != pmaint__hive_catalog.open)
        return NULL; /* Java refuses it. */
    job->hive = catalog;

    pmaint_watch before = pmaint__watch((pmaint_watch){job->call, catalog->context});
    err = check_sources(job);
    pmaint__watch(before);
    return err;
}

pmaint_error *pmaint__confirm_migration(pmaint_job *job)
{
    const char *database = pmaint__argument_text(job->arguments, "database"), *list;
    pmaint_strings migrated, left = {0};

    if (!job->hive)
        return NULL;
    PMAINT_TRY_AS(pmaint__hive_table_names(&migrated, job->hive->self, database, job->pool),
                  "the job has finished, but it is not known which tables it migrated");
    for (size_t i = 0; i < job->sources.count; i++) {
        const char *name = job->sources.items[i], *interim;

        if (pmaint__strings_contain(&migrated, name))
            continue;
        PMAINT_TRY(pmaint__format(&interim, job->pool, "%s_paimon_", name));
        if (pmaint__strings_contain(&migrated, interim))
            PMAINT_TRY(pmaint__format(&name, job->pool, "%s (left as %s)", name, interim));
        PMAINT_PUSH(&left, job->pool, name);
    }
    if (!left.count)
        return NULL;
    PMAINT_TRY(pmaint__join(&list, &left, ", ", job->pool));
    return pmaint__fail(PMAINT_EIO,
                        "Java failed on %zu of the %zu Hive tables of '%s', and tells why only in "
                        "the TaskManager's log: %s",
                        left.count, job->sources.count, database, list);
}
