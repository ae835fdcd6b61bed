#include "catalog/filesystem.h"

#include "catalog/catalog.h"
#include "io/path.h"
#include "io/storage.h"
#include "paimonmaint/properties.h"

#define DATABASE_SUFFIX ".db"

typedef struct warehouse {
    apr_pool_t *pool;
    pmaint_context *context;
    const char *path;
} warehouse;

/* One call on the catalog. Each has a pool of its own, since any thread may make one. */
typedef struct request {
    const warehouse *home;
    const char *database;
    const char *table;
    pmaint_name_fn visit;
    void *payload;
    pmaint_location_fn found;
    apr_pool_t *pool;
} request;

typedef struct folder_list {
    const char *suffix;
    pmaint_strings *names;
    apr_pool_t *pool;
} folder_list;

static pmaint_error *collect_folder(const char *name, const pmaint_file_info *info, void *payload)
{
    const folder_list *list = payload;
    const char *stem;

    if (!(info->flags & PMAINT_FILE_DIRECTORY) || !pmaint__ends_with(name, list->suffix))
        return NULL;
    pmaint_bytes bytes = {name, strlen(name) - strlen(list->suffix)};
    if (!pmaint__path_is_segment(bytes))
        return NULL;
    PMAINT_TRY(pmaint__copy(&stem, bytes, list->pool));
    PMAINT_PUSH(list->names, list->pool, stem);
    return NULL;
}

/* The folders in `directory` that end in `suffix`, without it, sorted. */
static pmaint_error *list_folders(pmaint_strings *out, const request *call, const char *directory,
                                  const char *suffix)
{
    folder_list list = {suffix, out, call->pool};

    *out = (pmaint_strings){0};
    PMAINT_TRY(pmaint__list(call->home->context, directory, collect_folder, &list));
    pmaint__strings_sort(out);
    return NULL;
}

static const char *nearest(const pmaint_strings *names, const char *wanted)
{
    size_t least = PMAINT_MIN(strlen(wanted) / 2, 2) + 1;
    const char *best = NULL;

    for (size_t i = 0; i < names->count; i++) {
        size_t distance = pmaint__edit_distance(names->items[i], wanted);

        if (distance < least) {
            least = distance;
            best = names->items[i];
        }
    }
    return best;
}

static pmaint_error *not_found(const char *what, const char *name, const char *directory,
                               const char *near)
{
    if (near)
        return pmaint__fail(PMAINT_ENOTFOUND, "%s '%s' does not exist in '%s'; did you mean '%s'?",
                            what, name, directory, near);
    return pmaint__fail(PMAINT_ENOTFOUND, "%s '%s' does not exist in '%s'", what, name, directory);
}

static pmaint_error *folder_of(const char **out, const char *directory, const char *what,
                               const char *name, const char *suffix, apr_pool_t *pool)
{
    const char *folder;

    if (!pmaint__path_is_segment(pmaint__bytes(name)))
        return pmaint__fail(PMAINT_EINVAL, "the %s name '%s' must not hold a '/' or be '.' or '..'",
                            what, name);
    PMAINT_TRY(pmaint__format(&folder, pool, "%s%s", name, suffix));
    return pmaint__path_join(out, directory, folder, pool);
}

pmaint_error *pmaint__database_in(const char **out, const char *root, const char *database,
                                  apr_pool_t *pool)
{
    return folder_of(out, root, "database", database, DATABASE_SUFFIX, pool);
}

static pmaint_error *database_path(const char **out, const request *call)
{
    return pmaint__database_in(out, call->home->path, call->database, call->pool);
}

static pmaint_error *database_names(pmaint_strings *out, const request *call)
{
    bool exists = true;

    PMAINT_TRY(list_folders(out, call, call->home->path, DATABASE_SUFFIX));
    if (out->count == 0)
        PMAINT_TRY(pmaint__directory_exists(&exists, call->home->context, call->home->path));
    if (!exists)
        return pmaint__fail(PMAINT_ENOTFOUND, "warehouse '%s' does not exist", call->home->path);
    return NULL;
}

pmaint_error *pmaint__databases_in(pmaint_strings *out, pmaint_context *context, const char *root,
                                   apr_pool_t *pool)
{
    return database_names(out, &(request){&(warehouse){pool, context, root}, .pool = pool});
}

static pmaint_error *missing_database(const request *call)
{
    const char *name = call->database;
    const char *stem = name;
    pmaint_strings names;

    PMAINT_TRY(database_names(&names, call));
    if (pmaint__ends_with(name, DATABASE_SUFFIX))
        PMAINT_TRY(pmaint__copy(&stem, (pmaint_bytes){name, strlen(name) - strlen(DATABASE_SUFFIX)},
                                call->pool));
    return not_found("database", name, call->home->path, nearest(&names, stem));
}

/* Every folder of the database at `path`, whether or not it is a table. */
static pmaint_error *table_folders(pmaint_strings *out, const request *call, const char *path)
{
    bool exists = true;

    PMAINT_TRY(list_folders(out, call, path, ""));
    if (out->count == 0)
        PMAINT_TRY(pmaint__directory_exists(&exists, call->home->context, path));
    return exists ? NULL : missing_database(call);
}

static pmaint_error *note_schema(const char *name, const pmaint_file_info *info, void *payload)
{
    const char *digits = pmaint__after_prefix(name, "schema-");
    int64_t id;

    if (digits && pmaint__parse_integer(&id, pmaint__bytes(digits)) && id >= 0 &&
        !(info->flags & PMAINT_FILE_DIRECTORY))
        *(bool *)payload = true;
    return NULL;
}

static pmaint_error *keep_tables(pmaint_strings *folders, const request *call, const char *database)
{
    size_t kept = 0;

    for (size_t i = 0; i < folders->count; i++) {
        const char *schemas;
        bool has_schema = false;

        PMAINT_TRY(
            pmaint__format(&schemas, call->pool, "%s/%s/schema", database, folders->items[i]));
        PMAINT_TRY(pmaint__list(call->home->context, schemas, note_schema, &has_schema));
        if (has_schema)
            folders->items[kept++] = folders->items[i];
    }
    folders->count = kept;
    return NULL;
}

pmaint_error *pmaint__tables_in(pmaint_strings *out, pmaint_context *context, const char *directory,
                                const char *only, apr_pool_t *pool)
{
    const request call = {&(warehouse){pool, context}, .pool = pool};

    *out = (pmaint_strings){0};
    if (!only)
        PMAINT_TRY(list_folders(out, &call, directory, ""));
    else if (pmaint__path_is_segment(pmaint__bytes(only)))
        PMAINT_PUSH(out, pool, only);
    return keep_tables(out, &call, directory);
}

static pmaint_error *visit_databases(const request *call)
{
    pmaint_strings names;

    PMAINT_TRY(database_names(&names, call));
    for (size_t i = 0; i < names.count; i++)
        PMAINT_TRY(call->visit(names.items[i], call->payload));
    return NULL;
}

static pmaint_error *visit_tables(const request *call)
{
    pmaint_strings names;
    const char *database;

    PMAINT_TRY(database_path(&database, call));
    PMAINT_TRY(table_folders(&names, call, database));
    PMAINT_TRY(keep_tables(&names, call, database));
    for (size_t i = 0; i < names.count; i++)
        PMAINT_TRY(call->visit(names.items[i], call->payload));
    return NULL;
}

/* A folder with no schema is located too: whoever opens it can say better what is wrong. */
static pmaint_error *visit_location(const request *call)
{
    const char *database, *table;
    pmaint_strings names;
    bool exists;

    PMAINT_TRY(database_path(&database, call));
    PMAINT_TRY(folder_of(&table, database, "table", call->table, "", call->pool));
    PMAINT_TRY(pmaint__directory_exists(&exists, call->home->context, table));
    if (exists)
        return call->found(&(pmaint_location){sizeof(pmaint_location), .path = table},
                           call->payload);
    PMAINT_TRY(table_folders(&names, call, database));
    return not_found("table", call->table, database, nearest(&names, call->table));
}

static pmaint_error *serve(pmaint_error *(*answer)(const request *), request call)
{
    PMAINT_TRY(pmaint__pool_create(&call.pool, NULL));
    pmaint_error *err = answer(&call);
    apr_pool_destroy(call.pool);
    return err;
}

static pmaint_error *filesystem_list_databases(void *self, pmaint_name_fn visit, void *payload)
{
    return serve(visit_databases, (request){self, NULL, NULL, visit, payload});
}

static pmaint_error *filesystem_list_tables(void *self, const char *database, pmaint_name_fn visit,
                                            void *payload)
{
    return serve(visit_tables, (request){self, database, NULL, visit, payload});
}

static pmaint_error *filesystem_locate(void *self, const char *database, const char *table,
                                       pmaint_location_fn found, void *payload)
{
    return serve(visit_location, (request){self, database, table, NULL, payload, found});
}

static pmaint_error *open_in(void **self, pmaint_context *context, const char *path,
                             apr_pool_t *pool)
{
    warehouse *home;

    PMAINT_ALLOC(home, 1, pool);
    *home = (warehouse){pool, context, NULL};
    PMAINT_TRY_AS(pmaint__path_normalize(&home->path, path, pool), "bad warehouse");
    *self = home;
    return NULL;
}

static pmaint_error *filesystem_open(void **self, pmaint_context *context,
                                     const pmaint_properties *options, void *payload)
{
    const char *path = pmaint_properties_get(options, "warehouse");
    apr_pool_t *pool;

    (void)payload;
    if (pmaint__is_blank(path))
        return pmaint__fail(PMAINT_EINVAL, "it needs the option 'warehouse'");
    PMAINT_TRY(pmaint__pool_create(&pool, NULL));
    pmaint_error *err = open_in(self, context, path, pool);
    if (err)
        apr_pool_destroy(pool);
    return err;
}

static void filesystem_close(void *self)
{
    const warehouse *home = self;

    apr_pool_destroy(home->pool);
}

const pmaint_catalog_type pmaint__filesystem_catalog = {
    .struct_size = sizeof(pmaint_catalog_type),
    .open = filesystem_open,
    .close = filesystem_close,
    .list_databases = filesystem_list_databases,
    .list_tables = filesystem_list_tables,
    .locate = filesystem_locate,
};

pmaint_error *pmaint__catalog_can_place(const pmaint_catalog *catalog, const char *database,
                                        const char *table)
{
    if (catalog->type->locate == filesystem_locate)
        return NULL;
    if (catalog->type->register_table)
        return pmaint__fail(PMAINT_EUNSUPPORTED,
                            "only a file-system catalog can take a new table: write it to the same "
                            "warehouse with metastore=filesystem, and then register it with "
                            "`repair%s%s%s%s` and the present options",
                            database ? " --identifier " : "", database ? database : "",
                            table ? "." : "", table ? table : "");
    return pmaint__fail(PMAINT_EUNSUPPORTED,
                        "only a file-system catalog can take a new table: write it to the "
                        "warehouse's directory, and then register it in the metastore");
}

pmaint_error *pmaint__catalog_place(const char **out, const pmaint_catalog *catalog,
                                    const char *database, const char *table, apr_pool_t *pool)
{
    PMAINT_NEED(database);
    PMAINT_NEED(table);
    PMAINT_TRY(pmaint__catalog_can_place(catalog, database, table));
    if (strpbrk(table, "$*") || strchr(database, '*'))
        return pmaint__fail(PMAINT_EINVAL, "'%s.%s' cannot be the name of a new table", database,
                            table);
    PMAINT_TRY(database_path(out, &(request){catalog->self, database, .pool = pool}));
    return folder_of(out, *out, "table", table, "", pool);
}
