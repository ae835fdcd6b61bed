#include "base/wait.h"
#include "catalog/catalog.h"
#include "copy/landing.h"
#include "copy/reading.h"
#include "io/path.h"
#include "io/stream.h"
#include "ops/copying.h"
#include "ops/procedures.h"
#include "table/schemas.h"

#define RESUMED "resumed_files"

typedef struct table_name {
    pmaint_catalog *catalog;
    const char *database, *table;
} table_name;

/* One table. */

typedef struct copy {
    const pmaint_copy_options *options;
    pmaint_result *summary;
    const char *target_name;
    pmaint_landing landing;
    pmaint_image *image;
    bool *was_there; /* For each item: an earlier run has left a file of its name. */
    atomic_int_fast64_t resumed;
} copy;

/* A file appears only once it is whole, and a shared file never changes, so its size tells. */
static pmaint_error *is_in_place(bool *out, const copy *job, pmaint_item *item, const char *path,
                                 apr_pool_t *scratch)
{
    pmaint_file_info info;

    if (item->size < 0)
        PMAINT_TRY(pmaint__item_measure(job->image, item, scratch));

    pmaint_error *err = pmaint__stat(&info, job->landing.context, path);
    *out = !err && !item->is_missing && info.size == item->size;
    return pmaint__ignore(err, PMAINT_ENOTFOUND);
}

static pmaint_error *transfer(const copy *job, pmaint_item *item, const char *path,
                              apr_pool_t *scratch)
{
    pmaint_open_item from;
    pmaint_upload to;

    PMAINT_TRY(pmaint__item_open(&from, job->image, item, scratch));
    if (item->is_missing)
        return NULL;
    PMAINT_TRY(pmaint__upload_start(&to, job->landing.context, path, 0));

    pmaint_error *err = pmaint__item_pour(&from, job->image, pmaint__upload_write, &to);
    if (err || !item->is_missing)
        return pmaint__upload_end(&to, err);
    pmaint_error_free(pmaint__upload_end(&to, pmaint__fail(PMAINT_ENOTFOUND, "it has vanished")));
    return NULL;
}

static pmaint_error *copy_item(pmaint_turn *turn, void *payload)
{
    copy *job = payload;
    pmaint_item *item = &job->image->items.items[turn->index];
    bool is_done = false;
    const char *path;

    PMAINT_TRY(pmaint__landing_path(&path, &job->landing, item->path, turn->scratch));
    if (job->was_there[turn->index] && !item->is_rewritten)
        PMAINT_TRY(is_in_place(&is_done, job, item, path, turn->scratch));
    job->resumed += is_done;
    if (is_done)
        return NULL;
    return job->image->run->call->dry_run ? pmaint__item_measure(job->image, item, turn->scratch)
                                          : transfer(job, item, path, turn->scratch);
}

/* Both lists are sorted. `*stale` are the leftovers that the source no longer has. */
static pmaint_error *match_leftovers(pmaint_strings *stale, copy *job)
{
    const pmaint_image *image = job->image;
    size_t at = 0;

    *stale = (pmaint_strings){0};
    PMAINT_ALLOC(job->was_there, image->items.count, image->run->pool);
    for (size_t i = 0; i < job->landing.leftovers.count; i++) {
        const char *path = job->landing.leftovers.items[i];

        while (at < image->items.count && strcmp(image->items.items[at].path, path) < 0)
            at++;
        if (at < image->items.count && pmaint__equal(image->items.items[at].path, path))
            job->was_there[at] = true;
        else
            PMAINT_PUSH(stale, image->run->pool, path);
    }
    return NULL;
}

static pmaint_error *copy_items(copy *job)
{
    pmaint_run *run = job->image->run;
    pmaint_loop loop = {.step = "copying files",
                        .count = job->image->items.count,
                        .work = copy_item,
                        .payload = job};
    const pmaint_fileio *target;
    pmaint_strings stale;

    PMAINT_TRY(match_leftovers(&stale, job));
    if (!run->call->dry_run)
        PMAINT_TRY(pmaint__landing_remove(&job->landing, &stale));
    PMAINT_TRY(pmaint__fileio_of(&target, job->landing.context, job->landing.location));
    loop.concurrency = PMAINT_MAX(target->concurrency, run->table->fileio->concurrency);
    return pmaint__parallel(run->context, run->call, &loop);
}

static pmaint_error *conclude(copy *job, const pmaint_contents *contents)
{
    pmaint_run *run = job->landing.run;

    if (!run->call->dry_run)
        PMAINT_TRY_AS(pmaint__landing_release(&job->landing),
                      "the copy is whole, but still marked");
    PMAINT_TRY(pmaint__report_creation(run, "table", job->landing.location));
    PMAINT_TRY(pmaint__result_count(job->summary, RESUMED, PMAINT_TYPE_INTEGER, job->resumed));
    return pmaint__summarize(job->summary, run->table->name, job->target_name, "copied", contents);
}

static pmaint_error *use_image(pmaint_image *image, void *payload)
{
    pmaint_run *run = image->run;
    copy *job = payload;

    job->image = image;
    PMAINT_TRY(
        pmaint__check_packs_move(run, job->options, image->blob_home, job->landing.location));
    if (!run->call->dry_run)
        PMAINT_TRY(pmaint__landing_claim(&job->landing));
    PMAINT_TRY(copy_items(job));
    PMAINT_TRY(pmaint__image_settle(image));
    if (!run->call->dry_run)
        PMAINT_TRY(pmaint__landing_publish(&job->landing, &image->controls));
    return conclude(job, (pmaint_contents[]){pmaint__image_contents(image)});
}

static pmaint_error *describe_origin(const char **out, const pmaint_run *run, pmaint_choice choice)
{
    const char *where = run->table->location;

    if (pmaint__is_whole_table(&choice))
        return pmaint__format(out, run->pool, "the table %s", where);
    if (!pmaint__is_main(run->branch))
        PMAINT_TRY(pmaint__format(&where, run->pool, "%s$branch_%s", where, run->branch));
    if (choice.tag)
        return pmaint__format(out, run->pool, "tag '%s' of %s", choice.tag, where);
    if (choice.latest_only)
        return pmaint__format(out, run->pool, "the latest snapshot of %s", where);
    return pmaint__format(out, run->pool, "snapshot %" PRId64 " of %s", choice.snapshot_id, where);
}

static pmaint_error *copy_table(copy *job, pmaint_run *run, table_name to)
{
    pmaint_landing *landing = &job->landing;

    *landing = (pmaint_landing){run, to.catalog->context};
    PMAINT_TRY(
        pmaint__catalog_place(&landing->location, to.catalog, to.database, to.table, run->pool));
    if (pmaint__path_below(landing->location, run->table->location))
        return pmaint__fail(PMAINT_EINVAL, "'%s' lies inside the source", landing->location);
    PMAINT_TRY(pmaint__format(&job->target_name, run->pool, "%s.%s", to.database, to.table));
    PMAINT_TRY(describe_origin(&landing->origin, run, pmaint__choice_of(job->options)));
    PMAINT_TRY(pmaint__landing_inspect(landing));
    PMAINT_TRY(pmaint__gate_creation(run, "table", landing->location));
    if (!landing->is_finished)
        return pmaint__with_image(run, job->options, use_image, job);
    PMAINT_TRY(pmaint__warn(run, "an earlier run has copied all of %s", run->table->name));
    return conclude(job, NULL);
}

/* Any number of tables. */

typedef struct request {
    table_name from, to;
    pmaint_copy_options options;
    const pmaint_call *call;
    pmaint_result *summary;
    apr_pool_t *pool;
    pmaint_error *failure; /* The first, of many tables. */
} request;

static pmaint_error *copy_one(const request *all, const char *database, const char *name)
{
    table_name to = {all->to.catalog, all->to.database ? all->to.database : database,
                     all->to.table};
    copy job = {&all->options, all->summary};
    pmaint_table *table;
    pmaint_error *err;
    pmaint_run run;

    if (pmaint_table_open(&table, all->from.catalog, database, name, NULL, &err) != PMAINT_OK)
        return err;
    to.table = to.table ? to.table : pmaint__named_in(table)->table;
    if (!(err = pmaint__run_open(&run, table, "copy_files", NULL, all->call)))
        err = copy_table(&job, &run, to);
    err = pmaint__close_into(all->summary, &run, err);
    pmaint_table_free(table);
    return err;
}

/* So that a second run gets past the tables that the first has finished. */
static pmaint_error *copy_one_of_many(request *all, const char *database, const char *table)
{
    pmaint_error *err = copy_one(all, database, table);
    bool is_skipped = pmaint__is(err, PMAINT_EEXIST) || pmaint__is_type_refusal(err);
    const char *name, *why;

    if (!err || pmaint__is(err, PMAINT_ECANCELLED))
        return err;
    if (!is_skipped && !all->failure)
        all->failure = pmaint__wrap(pmaint__error_copy(err), "cannot copy %s.%s", database, table);
    PMAINT_TRY(pmaint__keep_message(&why, err, all->pool));
    PMAINT_TRY(pmaint__format(&name, all->pool, "%s.%s", database, table));
    PMAINT_TRY(pmaint__format(&why, all->pool, "%s is not copied: %s", name, why));
    pmaint__log(all->from.catalog->context, PMAINT_LOG_WARNING, why);
    PMAINT_TRY(pmaint__result_add_warning(all->summary, why));
    return pmaint__summarize(all->summary, name, NULL, is_skipped ? "skipped" : "failed", NULL);
}

static pmaint_error *copy_database(request *all, const char *database)
{
    pmaint_result *tables = NULL;
    pmaint_error *err;

    pmaint_catalog_list_tables(&tables, all->from.catalog, database, NULL, &err);
    for (size_t i = 0; !err && i < pmaint_result_row_count(tables); i++)
        err = copy_one_of_many(all, database, pmaint_result_get(tables, i, "table")->text);
    pmaint_result_free(tables);
    return err;
}

static pmaint_error *copy_warehouse(request *all)
{
    pmaint_result *databases = NULL;
    pmaint_error *err;

    pmaint_catalog_list_databases(&databases, all->from.catalog, NULL, &err);
    for (size_t i = 0; !err && i < pmaint_result_row_count(databases); i++)
        err = copy_database(all, pmaint_result_get(databases, i, "database")->text);
    pmaint_result_free(databases);
    return err;
}

static pmaint_error *check_names(const request *all)
{
    const pmaint_catalog *source = all->from.catalog, *target = all->to.catalog;

    PMAINT_NEED(source);
    PMAINT_NEED(target);
    if (!all->from.database && (all->from.table || all->to.database))
        return pmaint__fail(PMAINT_EINVAL, "table and target_database need a database");
    if (!all->from.table && (all->to.table || (all->options.set & PMAINT_COPY_SNAPSHOT_ID)))
        return pmaint__fail(PMAINT_EINVAL, "target_table and snapshot need a table");
    return pmaint__catalog_can_place(target,
                                     all->to.database ? all->to.database : all->from.database,
                                     all->to.table ? all->to.table : all->from.table);
}

static pmaint_error *start(request *all, const pmaint_copy_options *options)
{
    PMAINT_TRY(pmaint__read_copy_options(&all->options, options,
                                         PMAINT_COPY_SOURCE_BITS | PMAINT_COPY_SHARE_BLOBS));
    PMAINT_TRY(check_names(all));
    PMAINT_TRY(pmaint__summary_create(&all->summary, all->call));
    PMAINT_TRY(pmaint__result_count(all->summary, RESUMED, PMAINT_TYPE_INTEGER, 0));
    if (all->from.table)
        return copy_one(all, all->from.database, all->from.table);
    PMAINT_TRY(pmaint__pool_create(&all->pool, NULL));

    pmaint_error *err =
        all->from.database ? copy_database(all, all->from.database) : copy_warehouse(all);
    apr_pool_destroy(all->pool);
    return pmaint__first(err, all->failure);
}

pmaint_status pmaint_copy_files(pmaint_result **out, pmaint_catalog *source, const char *database,
                                const char *table, pmaint_catalog *target,
                                const char *target_database, const char *target_table,
                                const pmaint_copy_options *options, pmaint_call *call,
                                pmaint_error **err)
{
    request all = {
        {source, database, table}, {target, target_database, target_table}, .call = call};
    pmaint_watch before = pmaint__watch((pmaint_watch){call, source ? source->context : NULL});
    pmaint_error *outcome = start(&all, options);

    pmaint__watch(before);
    return pmaint__return_summary(out, all.summary, outcome, err);
}

/* `prefix` is that of the arguments' names. */
static pmaint_error *read_name(table_name *out, const pmaint_arguments *arguments,
                               const char *prefix, apr_pool_t *pool)
{
    const char *database, *table;
    pmaint_properties *options;

    PMAINT_TRY(pmaint__catalog_options_of(&options, arguments, prefix, pool));
    PMAINT_TRY(pmaint__catalog_of(&out->catalog, arguments, options, pool));
    if (!out->catalog)
        return pmaint__fail(PMAINT_EINVAL, "argument '%swarehouse' is missing", prefix);
    PMAINT_TRY(pmaint__format(&database, pool, "%sdatabase", prefix));
    PMAINT_TRY(pmaint__format(&table, pool, "%stable", prefix));
    out->database = pmaint__argument_text(arguments, database);
    out->table = pmaint__argument_text(arguments, table);
    return pmaint__split_identifier(&out->database, &out->table, pool);
}

static pmaint_status run_procedure(pmaint_result **out, pmaint_table *none,
                                   const pmaint_arguments *arguments, pmaint_call *call,
                                   void *payload, pmaint_error **err)
{
    const pmaint_copy_options options = pmaint__copy_options_of(arguments);
    table_name from = {0}, to = {0};
    apr_pool_t *pool;
    pmaint_error *problem = pmaint__pool_create(&pool, NULL);

    (void)none, (void)payload;
    if (problem)
        return pmaint__return(problem, err);
    if (!(problem = read_name(&from, arguments, "", pool)))
        problem = read_name(&to, arguments, "target_", pool);

    pmaint_status status =
        problem ? pmaint__return(problem, err)
                : pmaint_copy_files(out, from.catalog, from.database, from.table, to.catalog,
                                    to.database, to.table, &options, call, err);
    apr_pool_destroy(pool);
    return status;
}

static const pmaint_parameter PARAMETERS[] = {
    {"warehouse", NULL, PMAINT_TYPE_TEXT, PMAINT_PARAMETER_NOT_EMPTY, "The source warehouse."},
    {"database", NULL, PMAINT_TYPE_TEXT, PMAINT_PARAMETER_NOT_EMPTY,
     "The source database. Default: every one."},
    {"table", NULL, PMAINT_TYPE_TEXT, PMAINT_PARAMETER_NOT_EMPTY,
     "The source table. Default: every one."},
    {"catalog_conf", NULL, PMAINT_TYPE_TEXT, PMAINT_PARAMETER_REPEATED | PMAINT_PARAMETER_NOT_EMPTY,
     "Options of the source catalog, as key=value."},
    {"target_warehouse", NULL, PMAINT_TYPE_TEXT, PMAINT_PARAMETER_NOT_EMPTY,
     "The target warehouse, which need not exist."},
    {"target_database", NULL, PMAINT_TYPE_TEXT, PMAINT_PARAMETER_NOT_EMPTY,
     "Default: the source's name."},
    {"target_table", NULL, PMAINT_TYPE_TEXT, PMAINT_PARAMETER_NOT_EMPTY,
     "A name, or database.table. Default: the source's name."},
    {"target_catalog_conf", NULL, PMAINT_TYPE_TEXT,
     PMAINT_PARAMETER_REPEATED | PMAINT_PARAMETER_NOT_EMPTY,
     "Options of the target catalog, as key=value."},
    {"parallelism", NULL, PMAINT_TYPE_INTEGER, 0,
     "The most files to copy at once. Default: what suits the storage."},
    PMAINT_COPY_SOURCE_PARAMETERS,
    PMAINT_SHARE_BLOBS_PARAMETER,
    {NULL},
};

const pmaint_procedure pmaint__copy_files_procedure = {
    .struct_size = sizeof(pmaint_procedure),
    .flags = PMAINT_PROCEDURE_CHANGES | PMAINT_PROCEDURE_NO_TABLE,
    .name = "copy_files",
    .summary = "Copy tables to another warehouse, on any storage",
    .description = "It never overwrites a table. After an interruption, the same command goes on "
                   "where it stopped. External files are brought into the copy.",
    .parameters = PARAMETERS,
    .run = run_procedure,
};
