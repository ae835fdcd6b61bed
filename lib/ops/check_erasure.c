#include "format/options.h"
#include "ops/erasure.h"
#include "ops/procedures.h"
#include "paimonmaint/erasure.h"
#include "reclaim/look.h"
#include "reclaim/trace.h"
#include "table/freeze.h"
#include "table/lake.h"

static const pmaint_column COLUMNS[] = {
    {"step", PMAINT_TYPE_INTEGER},
    {"holder", PMAINT_TYPE_TEXT},
    {"path", PMAINT_TYPE_TEXT},
    {"reason", PMAINT_TYPE_TEXT},
    {"command", PMAINT_TYPE_TEXT},
    {"cost", PMAINT_TYPE_TEXT},
    {NULL},
};

typedef struct request {
    int64_t snapshot_id;
    const pmaint_erasure_options *options;
} request;

static pmaint_error *configure(pmaint_erasure *job, const request *given)
{
    pmaint_erasure_options options;

    PMAINT_TRY(
        pmaint__copy_options(&options, sizeof options, given->options, PMAINT_ERASURE_DELETED_AT));
    if (given->snapshot_id < 1)
        return pmaint__fail(PMAINT_EINVAL, "snapshot must be at least 1, but is %" PRId64,
                            given->snapshot_id);
    job->snapshot_id = given->snapshot_id;
    job->deleted_at_ms =
        options.set & PMAINT_ERASURE_DELETED_AT ? options.deleted_at_ms : PMAINT_ABSENT;
    return NULL;
}

static pmaint_error *gather(const pmaint_root_views *views, void *reached)
{
    return pmaint__gather_reached(reached, views);
}

static pmaint_error *find_freeze(pmaint_erasure *job, const char *branch)
{
    pmaint_finding found = {PMAINT_STAGE_THAW, "freeze",
                            .cost = "the freeze, which only whoever ordered it should lift"};
    pmaint_freeze freeze;

    PMAINT_TRY(pmaint__freeze_of(&freeze, job->run, branch));
    if (!freeze.reason)
        return NULL;
    PMAINT_TRY(pmaint__format(&found.reason, job->run->pool, "nothing may be deleted: \"%s\"",
                              freeze.reason));
    PMAINT_TRY(pmaint__command_line(&found.command, job->run, freeze.branch, "set_options",
                                    "--reset " PMAINT_FREEZE_OPTION));
    PMAINT_PUSH(&job->findings, job->run->pool, found);
    return NULL;
}

static pmaint_error *warn_of_blind_spots(pmaint_run *run)
{
    PMAINT_TRY(pmaint__warn(run,
                            "not seen: backups, %sa trash folder, the "
                            "originals of imported files, and copies in other systems",
                            run->table->fileio->list_hidden ? "" : "old object versions, "));
    if (run->table->fileio->list_hidden)
        PMAINT_TRY(pmaint__warn(run, "not seen: unfinished uploads that the store does not list, "
                                     "such as MinIO's from before its last start"));
    if (run->partitioning.keys.count)
        PMAINT_TRY(pmaint__warn(run, "not seen: partition values in the paths of an audit trail"));
    if (pmaint__option_is(run->options, "data-evolution.enabled", "true"))
        PMAINT_TRY(pmaint__warn(
            run, "not seen: old values of a column in a file that a newer one overlays"));
    if (pmaint__is_lake(run))
        PMAINT_TRY(pmaint__warn(run, "not seen: the rows that Fluss keeps in its own logs, "
                                     "snapshots and remote storage"));
    return pmaint__warn(run, "not seen: rows that a query still returns, because the delete "
                             "missed them or they were written or restored again");
}

static pmaint_error *check_erasure(pmaint_run *run, const void *arguments)
{
    pmaint_erasure job = {.run = run, .graph = {.run = run, .distrusts_bounds = true}};
    const pmaint_look look = {.rigour = PMAINT_AGREEING_PASSES,
                              .scope = PMAINT_KEPT_ALIVE,
                              .examine = gather,
                              .payload = &job.reached};

    job.reached.graph = &job.graph;
    PMAINT_TRY(configure(&job, arguments));
    PMAINT_TRY(pmaint__look(&job.survey, &job.graph, &look));
    PMAINT_TRY(pmaint__find_unerased_roots(&job));
    PMAINT_TRY(pmaint__find_unerased_files(&job));
    if (job.findings.count) {
        PMAINT_TRY(find_freeze(&job, PMAINT_MAIN));
        for (size_t i = 0; i < job.survey.branches.count; i++)
            PMAINT_TRY(find_freeze(&job, job.survey.branches.items[i]));
        PMAINT_FIND(&job, PMAINT_STAGE_CHECK, NULL, NULL, "only a new check proves the erasure");
    }
    PMAINT_TRY(warn_of_blind_spots(run));
    return pmaint__report_erasure(&job);
}

pmaint_status pmaint_check_erasure(pmaint_result **out, pmaint_table *table, int64_t snapshot_id,
                                   const pmaint_erasure_options *options, pmaint_call *call,
                                   pmaint_error **err)
{
    static const pmaint_operation CHECK = {"check_erasure", check_erasure, COLUMNS};

    return pmaint__run(out, table, &CHECK, &(request){snapshot_id, options}, call, err);
}

static pmaint_status run_procedure(pmaint_result **out, pmaint_table *table,
                                   const pmaint_arguments *arguments, pmaint_call *call,
                                   void *payload, pmaint_error **err)
{
    pmaint_erasure_options options = PMAINT_ERASURE_OPTIONS_INIT;
    int64_t snapshot_id = 0;

    (void)payload;
    pmaint__argument_integer(&snapshot_id, arguments, "snapshot", 0);
    options.set = pmaint__argument_integer(&options.deleted_at_ms, arguments, "deleted_at",
                                           PMAINT_ERASURE_DELETED_AT);
    return pmaint_check_erasure(out, table, snapshot_id, &options, call, err);
}

static const pmaint_parameter PARAMETERS[] = {
    {"snapshot", "snapshot_id", PMAINT_TYPE_INTEGER, PMAINT_PARAMETER_REQUIRED,
     "The snapshot of the delete. It may have expired."},
    {"deleted_at", NULL, PMAINT_TYPE_TIME, 0,
     "When that snapshot was committed, or any later time, for use once it has expired. Files "
     "appended over a day after it need no compaction."},
    {NULL},
};

const pmaint_procedure pmaint__check_erasure_procedure = {
    .struct_size = sizeof(pmaint_procedure),
    .flags = PMAINT_PROCEDURE_SWEEPS,
    .name = "check_erasure",
    .summary = "List what may still hold deleted rows, and the steps that remove it",
    .description = "It reads metadata and a listing, and changes nothing. It exits with 3 unless "
                   "it can prove that the rows deleted up to the snapshot are gone.",
    .parameters = PARAMETERS,
    .run = run_procedure,
};
