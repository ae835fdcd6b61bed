#include "base/wait.h"
#include "catalog/catalog.h"
#include "copy/unpacking.h"
#include "io/configured.h"
#include "io/path.h"
#include "ops/copying.h"
#include "ops/procedures.h"
#include "table/change.h"
#include "table/lake.h"

/* In a catalog, at a path, or with neither only verified. */
typedef struct request {
    pmaint_context *context;
    pmaint_catalog *catalog;
    const char *database, *table, *path;
    const char *archive;
} request;

typedef struct restore {
    pmaint_run run;
    pmaint_table table; /* As far as a run needs one. It does not exist yet. */
    pmaint_copy_options options;
    const char *archive; /* NULL for the call's stream. */
    pmaint_unpacking first, second;
    pmaint_landing landing;
    pmaint_result *summary;
} restore;

static pmaint_error *summarize(const restore *job, const char *status,
                               const pmaint_contents *contents)
{
    const pmaint_label *label = &job->first.label;

    PMAINT_TRY(pmaint__result_set_total(job->summary, "backup_time",
                                        pmaint__number(PMAINT_TYPE_TIME, label->created_ms)));
    return pmaint__summarize(job->summary, label->table, job->table.name, status, contents);
}

/* A file is verified before anything is written. A stream, before anything is published. */
static bool has_lake_schema(const pmaint_controls *controls)
{
    static const char MARK[] = "\"" PMAINT_LAKE_MARK "\"";

    for (size_t i = 0; i < controls->count; i++) {
        pmaint_control file = controls->items[i];

        if (pmaint__after_prefix(file.path, "schema/") &&
            memmem(file.content.data, file.content.size, MARK, sizeof MARK - 1))
            return true;
    }
    return false;
}

static pmaint_error *unpack_and_publish(restore *job)
{
    pmaint_unpacking *pass = &job->first;

    if (job->archive) {
        PMAINT_TRY(pmaint__unpacking_finish(pass, NULL));
        pass = &job->second;
        PMAINT_TRY(pmaint__unpacking_open(pass, &job->run, job->archive));
        if (!pmaint__equal(pass->label.id, job->first.label.id))
            return pmaint__fail(PMAINT_ECONFLICT, "'%s' has been replaced meanwhile", job->archive);
    }
    PMAINT_TRY(pmaint__landing_claim(&job->landing));
    PMAINT_TRY(pmaint__landing_remove(&job->landing, &job->landing.leftovers));
    PMAINT_TRY(pmaint__unpacking_finish(pass, &job->landing));
    if (has_lake_schema(&pass->controls))
        PMAINT_TRY(pmaint__warn_of_lake_copy(&job->run));
    return pmaint__landing_publish(&job->landing, &pass->controls);
}

static pmaint_error *give_up(restore *job, pmaint_error *cause)
{
    pmaint_error *problem = pmaint__landing_abandon(&job->landing);

    if (problem)
        pmaint_error_free(pmaint__warn(&job->run, "what was written to '%s' is left there: %s",
                                       job->table.location, pmaint_error_message(problem)));
    pmaint_error_free(problem);
    return cause;
}

static pmaint_error *make_table(restore *job)
{
    const pmaint_label *label = &job->first.label;
    pmaint_landing *landing = &job->landing;
    pmaint_run *run = &job->run;

    *landing = (pmaint_landing){run, run->context, job->table.location};
    PMAINT_TRY(pmaint__format(&landing->origin, run->pool, "the backup %s", label->id));
    PMAINT_TRY(pmaint__landing_inspect(landing));
    PMAINT_TRY(pmaint__check_packs_move(run, &job->options, label->blob_home, landing->location));
    PMAINT_TRY(pmaint__gate_creation(run, "table", landing->location));

    pmaint_error *err = run->call->dry_run || landing->is_finished
                            ? pmaint__unpacking_finish(&job->first, NULL)
                            : unpack_and_publish(job);
    if (err)
        return give_up(job, err);
    if (!run->call->dry_run)
        PMAINT_TRY_AS(pmaint__landing_release(landing), "the table is whole, but still marked");
    return pmaint__report_creation(run, "table", landing->location);
}

static pmaint_error *name_table(pmaint_table *out, const request *wanted, apr_pool_t *pool)
{
    *out = (pmaint_table){.context = wanted->context, .branch = PMAINT_MAIN};
    if (wanted->catalog) {
        PMAINT_TRY(pmaint__catalog_place(&out->location, wanted->catalog, wanted->database,
                                         wanted->table, pool));
        return pmaint__format(&out->name, pool, "%s.%s", wanted->database, wanted->table);
    }
    if (!wanted->path)
        return NULL;
    PMAINT_TRY(pmaint__path_normalize(&out->location, wanted->path, pool));
    out->name = out->location;
    if (strstr(pmaint__path_name(pmaint__bytes(out->location)).data, "$branch_"))
        return pmaint__fail(PMAINT_EINVAL, "an archive becomes a table, and not a branch");
    return NULL;
}

/* pmaint__run_open() would read the table's schema. */
static pmaint_error *open_run(restore *job, const request *wanted, const pmaint_call *callers)
{
    pmaint_run *run = &job->run;
    pmaint_call *call;

    *run = (pmaint_run){.context = wanted->context,
                        .table = &job->table,
                        .branch = PMAINT_MAIN,
                        .operation = "restore_table",
                        .now_ms = pmaint__now(wanted->context)};
    PMAINT_TRY(pmaint__pool_create(&run->pool, NULL));
    PMAINT_TRY(pmaint__call_derive(&call, callers, run->pool));
    run->call = call;
    PMAINT_TRY(pmaint__uuid(run->id));
    PMAINT_TRY(pmaint__changes_create(&run->result, call->dry_run));
    return name_table(&job->table, wanted, run->pool);
}

static pmaint_error *carry_out(restore *job, const request *wanted, const pmaint_call *call)
{
    PMAINT_TRY(open_run(job, wanted, call));
    if (!pmaint__equal(wanted->archive, PMAINT_STREAM))
        PMAINT_TRY_AS(pmaint__path_normalize(&job->archive, wanted->archive, job->run.pool),
                      "archive");
    PMAINT_TRY(pmaint__unpacking_open(&job->first, &job->run, job->archive));
    PMAINT_TRY(job->table.location ? make_table(job) : pmaint__unpacking_finish(&job->first, NULL));
    return summarize(job, job->table.location ? "restored" : "verified", &job->first.contents);
}

static pmaint_error *start(restore *job, const request *wanted, const pmaint_copy_options *options,
                           const pmaint_call *call)
{
    const pmaint_context *context = wanted->context;
    const char *archive = wanted->archive;

    PMAINT_NEED(context);
    PMAINT_NEED(archive);
    PMAINT_TRY(pmaint__require_archives());
    PMAINT_TRY(pmaint__read_copy_options(&job->options, options, PMAINT_COPY_SHARE_BLOBS));
    PMAINT_TRY(pmaint__summary_create(&job->summary, call));

    pmaint_watch before = pmaint__watch((pmaint_watch){call, wanted->context});
    pmaint_error *outcome = carry_out(job, wanted, call);
    pmaint__watch(before);
    return pmaint__close_into(job->summary, &job->run, outcome);
}

static pmaint_status serve(pmaint_result **out, const request *wanted,
                           const pmaint_copy_options *options, const pmaint_call *call,
                           pmaint_error **err)
{
    restore job = {0};
    pmaint_error *outcome = start(&job, wanted, options, call);

    return pmaint__return_summary(out, job.summary, outcome, err);
}

static pmaint_status refuse_null(pmaint_result **out, const char *name, pmaint_error **err)
{
    return pmaint__return_summary(out, NULL,
                                  pmaint__fail(PMAINT_EINVAL, "%s must not be NULL", name), err);
}

pmaint_status pmaint_verify_backup(pmaint_result **out, pmaint_context *context,
                                   const char *archive, pmaint_call *call, pmaint_error **err)
{
    return serve(out, &(request){context, .archive = archive}, NULL, call, err);
}

pmaint_status pmaint_restore_table(pmaint_result **out, pmaint_catalog *catalog,
                                   const char *database, const char *table, const char *archive,
                                   const pmaint_copy_options *options, pmaint_call *call,
                                   pmaint_error **err)
{
    if (!catalog)
        return refuse_null(out, "catalog", err);
    return serve(out, &(request){catalog->context, catalog, database, table, .archive = archive},
                 options, call, err);
}

pmaint_status pmaint_restore_table_path(pmaint_result **out, pmaint_context *context,
                                        const char *path, const char *archive,
                                        const pmaint_copy_options *options, pmaint_call *call,
                                        pmaint_error **err)
{
    if (!path)
        return refuse_null(out, "path", err);
    return serve(out, &(request){context, .path = path, .archive = archive}, options, call, err);
}

static pmaint_error *read_target(request *out, const pmaint_arguments *arguments,
                                 const pmaint_properties *options, apr_pool_t *pool)
{
    out->path = pmaint__argument_text(arguments, "path");
    out->database = pmaint__argument_text(arguments, "database");
    out->table = pmaint__argument_text(arguments, "table");
    if (out->path && (out->database || out->table || pmaint_properties_get(options, "warehouse")))
        return pmaint__fail(PMAINT_EINVAL, "path cannot go with warehouse, database or table");
    if (out->path)
        return NULL;
    PMAINT_TRY(pmaint__split_identifier(&out->database, &out->table, pool));
    PMAINT_TRY(pmaint__catalog_of(&out->catalog, arguments, options, pool));
    if (!out->catalog || !out->database || !out->table)
        return pmaint__fail(PMAINT_EINVAL, "name the new table with warehouse, database and table, "
                                           "or with path; or only verify the archive");
    out->context = out->catalog->context;
    return NULL;
}

static pmaint_error *read_request(request *out, const pmaint_arguments *arguments, apr_pool_t *pool)
{
    pmaint_properties *options;

    *out = (request){arguments->catalog ? arguments->catalog->context : arguments->context,
                     .archive = pmaint__argument_text(arguments, "archive")};
    PMAINT_TRY(pmaint__catalog_options_of(&options, arguments, "", pool));
    PMAINT_TRY(pmaint__configured_context(&out->context, out->context, options, pool));
    return pmaint__argument_is_true(arguments, "verify")
               ? NULL
               : read_target(out, arguments, options, pool);
}

static pmaint_status run_procedure(pmaint_result **out, pmaint_table *none,
                                   const pmaint_arguments *arguments, pmaint_call *call,
                                   void *payload, pmaint_error **err)
{
    const pmaint_copy_options options = pmaint__copy_options_of(arguments);
    request wanted;
    apr_pool_t *pool;
    pmaint_error *problem = pmaint__pool_create(&pool, NULL);

    (void)none, (void)payload;
    if (problem)
        return pmaint__return(problem, err);
    problem = read_request(&wanted, arguments, pool);

    pmaint_status status =
        problem ? pmaint__return(problem, err) : serve(out, &wanted, &options, call, err);
    apr_pool_destroy(pool);
    return status;
}

static const pmaint_parameter PARAMETERS[] = {
    {"table", "identifier", PMAINT_TYPE_TEXT, PMAINT_PARAMETER_NOT_EMPTY,
     "The new table; or database.table."},
    {"archive", NULL, PMAINT_TYPE_TEXT, PMAINT_PARAMETER_REQUIRED,
     "The file that backup_table wrote, on any storage; or - for a pipe."},
    {"verify", NULL, PMAINT_TYPE_BOOLEAN, 0, "Only check the archive. This needs no table."},
    PMAINT_SHARE_BLOBS_PARAMETER,
    {"database", NULL, PMAINT_TYPE_TEXT, PMAINT_PARAMETER_NOT_EMPTY,
     "The new table's database, which need not exist."},
    {"warehouse", NULL, PMAINT_TYPE_TEXT, PMAINT_PARAMETER_NOT_EMPTY, "The warehouse's directory."},
    {"catalog_conf", NULL, PMAINT_TYPE_TEXT, PMAINT_PARAMETER_REPEATED | PMAINT_PARAMETER_NOT_EMPTY,
     "Catalog options, as key=value. Those of a storage hold for the archive too."},
    {"path", NULL, PMAINT_TYPE_TEXT, PMAINT_PARAMETER_NOT_EMPTY,
     "The new table's directory, instead of a warehouse and names."},
    {NULL},
};

const pmaint_procedure pmaint__restore_table_procedure = {
    .struct_size = sizeof(pmaint_procedure),
    .flags = PMAINT_PROCEDURE_CHANGES | PMAINT_PROCEDURE_NO_TABLE,
    .name = "restore_table",
    .summary = "Make a new table from an archive, or verify one",
    .description = "It never overwrites a table. An archive that is cut off or altered is refused, "
                   "and leaves no table. If the process dies, run it again.",
    .parameters = PARAMETERS,
    .run = run_procedure,
};
