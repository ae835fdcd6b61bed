/* `repair`: which databases and tables it covers, and where their files lie. */
#include "base/arguments.h"
#include "base/wait.h"
#include "catalog/filesystem.h"
#include "io/path.h"
#include "ops/procedures.h"
#include "ops/repair_entries.h"
#include "ops/repair_table.h"
#include "table/change.h"
#include "table/schemas.h"

typedef struct request {
    pmaint_catalog *catalog;
    pmaint_call *call;
    const char *warehouse; /* Or NULL. */
    pmaint_result *result;
    int64_t tables, failures;
    pmaint_error *first_failure;
    pmaint_strings planned; /* The databases that are reported as new. */
    pmaint_catalog_entries
        owners; /* All of the catalog's tables, once a folder is to be registered. */
    bool has_owners;
    apr_pool_t *pool;
} request;

typedef struct place {
    const char *name, *path;
} place;

typedef PMAINT_VECTOR(place) places;

typedef struct database {
    request *all;
    const char *name;
    const char *only; /* The one table that is asked for, or NULL. */
    apr_pool_t *pool;
    const char *home;         /* Its directory in the catalog; NULL if that lacks it. */
    const char *in_warehouse; /* Or NULL. */
    places folders;           /* Those with a schema, in either directory. */
} database;

static pmaint_error *add_row(pmaint_result *result, const char *name, pmaint_change change)
{
    change.bytes = PMAINT_UNKNOWN;
    return pmaint__changes_add(result, &(pmaint_table){.name = name}, &change, 1);
}

/* Reports an outcome, which it consumes. Only cancellation stops the rest. */
static pmaint_error *note(request *all, const char *name, const char *kind, const char *path,
                          pmaint_error *outcome)
{
    if (!outcome || pmaint__is(outcome, PMAINT_ECANCELLED))
        return outcome;

    pmaint_error *err = add_row(
        all->result, name,
        (pmaint_change){PMAINT_FAILED, kind, path, .reason = pmaint_error_message(outcome)});
    if (all->failures++)
        pmaint_error_free(outcome);
    else
        all->first_failure = pmaint__wrap(outcome, "cannot repair %s", name);
    return err;
}

static pmaint_error *note_table(const database *db, const place *table, pmaint_error *outcome)
{
    const char *name, *warning;
    pmaint_error *err = pmaint__format(&name, db->pool, "%s.%s", db->name, table->name);

    if (err)
        return pmaint__first(err, outcome);
    if (db->only || !(pmaint__is_type_refusal(outcome) || pmaint__is(outcome, PMAINT_EFROZEN))) {
        db->all->tables++;
        return note(db->all, name, "table", table->path ? table->path : ".", outcome);
    }
    PMAINT_TRY(pmaint__keep_message(&warning, outcome, db->pool));
    PMAINT_TRY(pmaint__format(&warning, db->pool, "%s: skipped: %s", name, warning));
    return pmaint__result_add_warning(db->all->result, warning);
}

static pmaint_error *keep_home(const char *path, void *payload)
{
    database *db = payload;

    PMAINT_NEED(path);
    return pmaint__path_from_table(&db->home, pmaint__bytes(path), db->pool);
}

static pmaint_error *find_home(database *db)
{
    const pmaint_catalog *catalog = db->all->catalog;

    return catalog->type->locate_database(catalog->self, db->name, keep_home, db);
}

/* The first directory that has a table of a name gives its folder. */
static pmaint_error *add_folders(database *db, const char *directory, pmaint_map *seen)
{
    pmaint_strings names;

    if (!directory)
        return NULL;
    PMAINT_TRY(pmaint__tables_in(&names, db->all->catalog->context, directory, db->only, db->pool));
    for (size_t i = 0; i < names.count; i++) {
        place folder = {names.items[i]};

        if (pmaint__map_get(seen, pmaint__bytes(folder.name)))
            continue;
        PMAINT_TRY(pmaint__map_put(seen, pmaint__bytes(folder.name), db, db->pool));
        PMAINT_TRY(pmaint__path_join(&folder.path, directory, folder.name, db->pool));
        PMAINT_PUSH(&db->folders, db->pool, folder);
    }
    return NULL;
}

static pmaint_error *find_folders(database *db)
{
    pmaint_map seen = {0};

    PMAINT_TRY(add_folders(db, db->home, &seen));
    return pmaint__equal(db->home, db->in_warehouse) ? NULL
                                                     : add_folders(db, db->in_warehouse, &seen);
}

/* The catalog's tables may lie on other storage than their database, and can still be repaired. */
static pmaint_error *find_folders_if_readable(database *db)
{
    pmaint_error *err = find_folders(db), *unknown;
    const char *path;

    if (!err)
        return NULL;
    db->folders = (places){0};
    if (!db->only)
        return note(db->all, db->name, "database", ".", err);
    unknown = pmaint__catalog_locate(&path, db->all->catalog, db->name, db->only, db->pool);
    if (unknown || pmaint__is(err, PMAINT_ECANCELLED))
        return pmaint__first(err, unknown);
    pmaint_error_free(err);
    return NULL;
}

static pmaint_error *ask_approver(const database *db, pmaint_change change)
{
    const pmaint_call *call = db->all->call;
    pmaint_result *shown;

    if (!call->approve)
        return NULL;
    PMAINT_TRY(pmaint__changes_create(&shown, call->dry_run));

    pmaint_error *err = add_row(shown, db->name, change);
    if (!err)
        err = call->approve(shown, call->approve_payload);
    pmaint_result_free(shown);
    return err;
}

static pmaint_error *create_database(database *db)
{
    const pmaint_change change = {PMAINT_CREATE, "database", db->in_warehouse,
                                  .reason = "the catalog lacks it"};
    request *all = db->all;
    const char *name;

    if (pmaint__strings_contain(&all->planned, db->name))
        return NULL;
    PMAINT_TRY(ask_approver(db, change));
    if (!all->call->dry_run)
        PMAINT_TRY(
            all->catalog->type->register_database(all->catalog->self, db->name, db->in_warehouse));
    PMAINT_TRY(pmaint__copy_text(&name, db->name, all->pool));
    PMAINT_PUSH(&all->planned, all->pool, name);
    PMAINT_TRY(add_row(all->result, db->name, change));
    return all->call->dry_run ? NULL : find_home(db);
}

/* A misspelt name must not make a database, so its files have to be there. */
static pmaint_error *survey(database *db)
{
    request *all = db->all;
    const char *absence;
    bool exists;

    if (all->warehouse)
        PMAINT_TRY(pmaint__database_in(&db->in_warehouse, all->warehouse, db->name, db->pool));

    pmaint_error *err = find_home(db);
    if (!pmaint__is(err, PMAINT_ENOTFOUND))
        return err ? err : find_folders_if_readable(db);
    PMAINT_TRY(pmaint__keep_message(&absence, err, db->pool));
    if (!all->warehouse)
        return pmaint__fail(PMAINT_ENOTFOUND, "%s; give the warehouse that has its files", absence);
    PMAINT_TRY(find_folders(db));
    exists = db->folders.count;
    if (!exists && !db->only)
        PMAINT_TRY(pmaint__directory_exists(&exists, all->catalog->context, db->in_warehouse));
    if (!exists)
        return pmaint__fail(PMAINT_ENOTFOUND, "%s, and there is no %s at '%s%s%s'", absence,
                            db->only ? "table" : "directory", db->in_warehouse, db->only ? "/" : "",
                            db->only ? db->only : "");
    return create_database(db);
}

static pmaint_error *locate(const char **out, const database *db, const char *name)
{
    return pmaint__catalog_locate(out, db->all->catalog, db->name, name, db->pool);
}

static pmaint_error *repair_at(const database *db, const char *name, const char *path)
{
    return pmaint__repair_table(db->all->result, db->all->catalog, db->name, name, path,
                                db->all->call);
}

static pmaint_error *repair_entry(const database *db, place entry)
{
    const char *path = entry.path;
    pmaint_error *err = path ? NULL : locate(&path, db, entry.name);

    return note_table(db, &entry, err ? err : repair_at(db, entry.name, path));
}

/*
 * A table can keep its folder when it moves to another name or database, and databases can share a
 * directory. Dropping a second entry for the folder would delete the files of the first.
 */
static pmaint_error *repair_unlisted(const database *db, const place *folder)
{
    request *all = db->all;
    pmaint_catalog_entry entry;

    if (!all->has_owners)
        PMAINT_TRY(pmaint__entries_of_catalog(&all->owners, all->catalog, all->result, all->pool));
    all->has_owners = true;

    const pmaint_catalog_entry *owner = pmaint__entry_at(&all->owners, folder->path);
    if (owner && pmaint__equal(owner->database, db->name) &&
        pmaint__equal(owner->name, folder->name))
        return NULL; /* A dry run meets it again. */
    if (owner)
        return pmaint__fail(PMAINT_EEXIST, "the catalog has '%s' as the table '%s.%s' already",
                            folder->path, owner->database, owner->name);
    PMAINT_TRY(pmaint__copy_text(&entry.database, db->name, all->pool));
    PMAINT_TRY(pmaint__copy_text(&entry.name, folder->name, all->pool));
    PMAINT_TRY(pmaint__copy_text(&entry.path, folder->path, all->pool));
    PMAINT_PUSH(&all->owners, all->pool, entry);
    return repair_at(db, folder->name, folder->path);
}

static pmaint_error *repair_folder(const database *db, const place *folder)
{
    const char *listed;
    pmaint_error *err = locate(&listed, db, folder->name);

    if (pmaint__is(err, PMAINT_ENOTFOUND)) {
        pmaint_error_free(err);
        return repair_unlisted(db, folder);
    }
    if (pmaint__is_type_refusal(err)) {
        pmaint_error_free(err);
        return pmaint__fail(PMAINT_EEXIST,
                            "the catalog has a table of that name that is not Paimon's");
    }
    PMAINT_TRY(err);
    if (!pmaint__same_place(listed, folder->path))
        return pmaint__fail(PMAINT_EEXIST, "the catalog has that name for the table at '%s'",
                            listed);
    return repair_at(db, folder->name, listed);
}

/* The catalog's own tables can lie anywhere. */
static pmaint_error *repair_tables(database *db)
{
    pmaint_catalog_entries entries = {0};

    PMAINT_TRY(survey(db));
    if (db->only && !db->folders.count)
        return repair_entry(db, (place){db->only});
    if (!db->only && db->home)
        PMAINT_TRY(pmaint__entries_of_database(&entries, db->all->catalog, db->name, db->pool));
    for (size_t i = 0; i < entries.count; i++)
        PMAINT_TRY(repair_entry(db, (place){entries.items[i].name, entries.items[i].path}));
    for (size_t i = 0; i < db->folders.count; i++) {
        const place *folder = &db->folders.items[i];

        if (!pmaint__entry_at(&entries, folder->path))
            PMAINT_TRY(note_table(db, folder, repair_folder(db, folder)));
    }
    return NULL;
}

static pmaint_error *repair_database(request *all, const char *name, const char *only)
{
    database db = {all, name, only};

    PMAINT_TRY(pmaint__call_check(all->call, all->catalog->context));
    PMAINT_TRY(pmaint__pool_create(&db.pool, all->pool));

    pmaint_error *err = repair_tables(&db);
    apr_pool_destroy(db.pool);
    return note(all, name, "database", ".", err);
}

/* As in Java, those of the warehouse. Without one, those that the catalog has. */
static pmaint_error *repair_everything(request *all)
{
    pmaint_result *listed = NULL;
    pmaint_error *err = NULL;
    pmaint_strings names;

    if (all->warehouse) {
        PMAINT_TRY(pmaint__databases_in(&names, all->catalog->context, all->warehouse, all->pool));
        for (size_t i = 0; i < names.count; i++)
            PMAINT_TRY(repair_database(all, names.items[i], NULL));
        return NULL;
    }
    pmaint_catalog_list_databases(&listed, all->catalog, NULL, &err);
    for (size_t i = 0; !err && i < pmaint_result_row_count(listed); i++)
        err = repair_database(all, pmaint_result_get(listed, i, "database")->text, NULL);
    pmaint_result_free(listed);
    return err;
}

typedef struct target {
    const char *database, *table;
} target;

static pmaint_error *check_target(target named)
{
    PMAINT_TRY(pmaint__refuse_blank_name(named.database, "database"));
    if (named.table)
        PMAINT_TRY(pmaint__refuse_blank_name(named.table, "table"));
    if (strpbrk(named.database, "*/") || (named.table && strpbrk(named.table, "$*/")))
        return pmaint__fail(PMAINT_EINVAL,
                            "repair takes plain names, with no pattern, branch or system table");
    return NULL;
}

static pmaint_error *repair_targets(request *all, const target *targets, size_t count,
                                    const pmaint_call *call)
{
    const char *warehouse = pmaint_properties_get(all->catalog->options, "warehouse");

    for (size_t i = 0; i < count; i++)
        PMAINT_TRY(check_target(targets[i]));
    if (!all->catalog->type->register_table)
        return pmaint__fail(PMAINT_EUNSUPPORTED,
                            "this catalog registers no tables, so there is nothing to repair: "
                            "repair is for a metastore, such as metastore=hive");
    if (warehouse && *warehouse)
        PMAINT_TRY_AS(pmaint__path_normalize(&all->warehouse, warehouse, all->pool),
                      "bad warehouse");
    PMAINT_TRY(pmaint__call_derive(&all->call, call, all->pool));
    PMAINT_TRY(pmaint__changes_create(&all->result, all->call->dry_run));

    pmaint_error *err = count ? NULL : repair_everything(all);
    for (size_t i = 0; !err && i < count; i++)
        err = repair_database(all, targets[i].database, targets[i].table);
    err = pmaint__first(
        err, pmaint__result_set_total(all->result, "tables", pmaint__integer(all->tables)));
    return pmaint__first(err, pmaint__result_set_total(all->result, "failed_tables",
                                                       pmaint__integer(all->failures)));
}

/* No targets stand for everything. */
static pmaint_error *repair(pmaint_result **out, pmaint_catalog *catalog, const target *targets,
                            size_t count, const pmaint_call *call)
{
    request all = {catalog};

    if (!catalog)
        return pmaint__fail(PMAINT_EINVAL, "repair needs a catalog");
    PMAINT_TRY(pmaint__pool_create(&all.pool, NULL));

    pmaint_watch before = pmaint__watch((pmaint_watch){call, catalog->context});
    pmaint_error *err = repair_targets(&all, targets, count, call);
    pmaint__watch(before);
    apr_pool_destroy(all.pool);
    if (out)
        *out = all.result;
    else
        pmaint_result_free(all.result);
    if (all.failures > 1)
        all.first_failure =
            pmaint__wrap(all.first_failure, "the first of %" PRId64 " failures", all.failures);
    return pmaint__first(err, all.first_failure);
}

pmaint_status pmaint_catalog_repair(pmaint_result **out, pmaint_catalog *catalog,
                                    const char *database_name, const char *table, pmaint_call *call,
                                    pmaint_error **err)
{
    if (out)
        *out = NULL;
    return pmaint__return(
        repair(out, catalog, &(target){database_name, table}, database_name || table, call), err);
}

static pmaint_error *repair_list(pmaint_result **out, pmaint_catalog *catalog, const char *within,
                                 const char *list, const pmaint_call *call, apr_pool_t *pool)
{
    PMAINT_VECTOR(target) targets = {0};
    pmaint_strings names = {0}, parts;

    if (list)
        PMAINT_TRY(pmaint__split(&names, list, ',', pool));
    for (size_t i = 0; i < names.count; i++) {
        if (within) {
            PMAINT_PUSH(&targets, pool, (target){within, names.items[i]});
            continue;
        }
        PMAINT_TRY(pmaint__split(&parts, names.items[i], '.', pool));
        if (parts.count > 2)
            return pmaint__fail(PMAINT_EINVAL, "'%s' is neither a database nor database.table",
                                names.items[i]);
        PMAINT_PUSH(&targets, pool,
                    (target){parts.items[0], parts.count > 1 ? parts.items[1] : NULL});
    }
    if (within && !list)
        PMAINT_PUSH(&targets, pool, (target){within});
    return repair(out, catalog, targets.items, targets.count, call);
}

static pmaint_status run_procedure(pmaint_result **out, pmaint_table *none,
                                   const pmaint_arguments *arguments, pmaint_call *call,
                                   void *payload, pmaint_error **err)
{
    apr_pool_t *pool;
    pmaint_error *outcome = pmaint__pool_create(&pool, NULL);

    (void)none, (void)payload;
    if (outcome)
        return pmaint__return(outcome, err);
    outcome = repair_list(out, pmaint_arguments_catalog(arguments),
                          pmaint__argument_text(arguments, "database"),
                          pmaint__argument_text(arguments, "identifier"), call, pool);
    apr_pool_destroy(pool);
    return pmaint__return(outcome, err);
}

static const pmaint_parameter PARAMETERS[] = {
    {"identifier", "table,database_or_table", PMAINT_TYPE_TEXT, PMAINT_PARAMETER_NOT_EMPTY,
     "Databases and tables, as db or db.table, separated by commas. Default: all."},
    {"database", NULL, PMAINT_TYPE_TEXT, PMAINT_PARAMETER_NOT_EMPTY,
     "One database. Any names in the identifier are then those of its tables."},
    {NULL},
};

const pmaint_procedure pmaint__repair_procedure = {
    .struct_size = sizeof(pmaint_procedure),
    .flags = PMAINT_PROCEDURE_CHANGES | PMAINT_PROCEDURE_NO_TABLE,
    .name = "repair",
    .summary = "Register tables and partitions in a metastore, from their files",
    .description = "It adds what the metastore lacks, updates columns and options, and takes "
                   "partitions that are gone off its list. It changes no file, and never gives a "
                   "name that is taken to another table.",
    .parameters = PARAMETERS,
    .run = run_procedure,
};
