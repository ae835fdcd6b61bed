#include "commit/outside_state.h"
#include "format/options.h"
#include "ops/borrowing.h"
#include "ops/mergeable.h"
#include "ops/procedures.h"
#include "paimonmaint/branch.h"
#include "reclaim/whole.h"
#include "table/lake.h"

typedef struct merger {
    pmaint_run *run;
    const pmaint_root *source;
    pmaint_scan theirs;
    bool tracks_rows;

    /* Of one attempt. */
    pmaint_draft *draft;
    pmaint_live_files ours;
    pmaint_tally added;
    pmaint_ids schema_ids;
} merger;

static pmaint_error *note_schema(merger *job, int64_t id)
{
    for (size_t i = 0; i < job->schema_ids.count; i++)
        if (job->schema_ids.items[i] == id)
            return NULL;
    PMAINT_PUSH(&job->schema_ids, job->run->pool, id);
    return NULL;
}

static pmaint_error *add_if_new(bool *taken, pmaint_entry *entry, void *payload)
{
    merger *job = payload;
    int64_t *next_row_id = &job->draft->next_row_id;

    *taken = !pmaint__entry_set_has(&job->ours.entries, entry);
    if (!*taken)
        return NULL;
    /* Both branches have counted on from the same row id. */
    if (job->tracks_rows) {
        entry->first_row_id = PMAINT_MAX(*next_row_id, 0);
        *next_row_id = pmaint__time_add(entry->first_row_id, entry->rows);
    }
    PMAINT_TRY(note_schema(job, entry->schema_id));
    return pmaint__tally_entry(&job->added, entry, job->run->pool);
}

/* A query that prunes by bucket would miss the rows that were hashed to another count. */
static pmaint_error *require_same_buckets(const merger *job)
{
    pmaint_run *run = job->run;
    pmaint_partition_sums ours;
    const char *label;

    PMAINT_TRY(pmaint__sum_partitions(&ours, run, &job->draft->base, PMAINT_BY_PARTITION));
    for (size_t i = 0; i < ours.count; i++) {
        const pmaint_partition_sum *had = &ours.items[i];
        const pmaint_partition_sum *gain =
            pmaint__map_get(&job->added.by_partition, had->partition);

        if (!gain || gain->total_buckets == had->total_buckets)
            continue;
        PMAINT_TRY(pmaint__partition_label(&label, &run->partitioning, had->partition, run->pool));
        return pmaint__fail(PMAINT_EREFUSED,
                            "partition '%s' has %" PRId64 " buckets in the source, and %" PRId64
                            " in the target",
                            label, gain->total_buckets, had->total_buckets);
    }
    return NULL;
}

/* A writer can have compacted or altered the target since the last attempt. */
static pmaint_error *read_target(merger *job)
{
    const pmaint_root *latest;

    PMAINT_TRY(pmaint__require_mergeable_schemas(job->run, job->source->branch));
    PMAINT_TRY(pmaint__require_append_history(&latest, job->run, job->run->branch));
    if (!job->draft->parent || !pmaint__root_equal(latest, job->draft->parent))
        return pmaint__fail(PMAINT_ECONFLICT, "another writer has committed %s", latest->label);
    PMAINT_TRY(pmaint__read_live_files(&job->ours, job->run, &job->draft->base));
    return pmaint__require_no_deletions(&job->ours.scan, latest);
}

static pmaint_error *draft_merge(pmaint_draft *draft, void *payload)
{
    merger *job = payload;
    const char *source;

    *job = (merger){job->run, job->source, job->theirs, job->tracks_rows, draft};
    PMAINT_TRY(read_target(job));
    PMAINT_TRY(pmaint__draft_rewrite(
        &draft->delta, &draft->delta_records, draft,
        &(pmaint_rewrite){&job->theirs, NULL, add_if_new, job, .is_serial = true}));
    if (!job->added.files)
        return NULL;
    for (size_t i = 0; i < job->schema_ids.count; i++)
        PMAINT_TRY(
            pmaint__require_shared_schema(job->run, job->source->branch, job->schema_ids.items[i]));
    PMAINT_TRY(require_same_buckets(job));
    PMAINT_TRY(pmaint__format(&source, job->run->pool, "branch '%s'", job->source->branch));
    PMAINT_TRY(pmaint__draft_note_gains(draft, &job->added, &job->ours.entries.partitions, source));
    draft->kind = "APPEND";
    return pmaint__format(&draft->reason, job->run->pool, "it merges %s", source);
}

static pmaint_error *merge(pmaint_run *run, const void *source)
{
    merger job = {run};
    pmaint_manifests manifests;

    PMAINT_TRY(pmaint__require_mergeable_schemas(run, source));
    PMAINT_TRY(pmaint__refuse_outside_state(run, "a merge"));
    PMAINT_TRY(pmaint__refuse_lake_change(run, "a merge"));
    PMAINT_TRY(pmaint__option_flag(&job.tracks_rows, run->schema->options, "row-tracking.enabled"));
    PMAINT_TRY(pmaint__require_append_history(&job.source, run, source));
    PMAINT_TRY(pmaint__require_whole(run, job.source, PMAINT_ITS_FILES));
    PMAINT_TRY(pmaint__manifests_of(&manifests, run, job.source));
    PMAINT_TRY(pmaint__scan_open(&job.theirs, run, &manifests, NULL));
    PMAINT_TRY(pmaint__require_no_deletions(&job.theirs, job.source));
    PMAINT_TRY(pmaint__commit_holding(run, job.source, draft_merge, &job));
    return pmaint__result_set_total(run->result, "added_files", pmaint__integer(job.added.files));
}

static pmaint_error *aim_at_target(pmaint_table *out, const pmaint_table *table, const char *source,
                                   const char *target)
{
    PMAINT_NEED(table);
    PMAINT_NEED(source);
    *out = *table;
    out->branch = target ? target : PMAINT_MAIN;
    PMAINT_TRY(pmaint__check_name("branch", source));
    PMAINT_TRY(pmaint__check_name("branch", out->branch));
    return pmaint__equal(source, out->branch)
               ? pmaint__fail(PMAINT_EINVAL, "branch '%s' cannot be merged into itself", source)
               : NULL;
}

pmaint_status pmaint_merge_branch(pmaint_result **out, pmaint_table *table, const char *source,
                                  const char *target, pmaint_call *call, pmaint_error **err)
{
    static const pmaint_operation MERGE = {"merge_branch", merge};
    pmaint_table on_target;
    pmaint_error *problem = aim_at_target(&on_target, table, source, target);

    if (out)
        *out = NULL;
    return problem ? pmaint__return(problem, err)
                   : pmaint__run(out, &on_target, &MERGE, source, call, err);
}

static pmaint_status run_procedure(pmaint_result **out, pmaint_table *table,
                                   const pmaint_arguments *arguments, pmaint_call *call,
                                   void *payload, pmaint_error **err)
{
    (void)payload;
    return pmaint_merge_branch(out, table, pmaint__argument_text(arguments, "source_branch"),
                               pmaint__argument_text(arguments, "target_branch"), call, err);
}

static const pmaint_parameter PARAMETERS[] = {
    {"source_branch", NULL, PMAINT_TYPE_TEXT, PMAINT_PARAMETER_REQUIRED,
     "The branch whose files are added."},
    {"target_branch", NULL, PMAINT_TYPE_TEXT, PMAINT_PARAMETER_NOT_EMPTY,
     "The branch that gains them. Default: main."},
    {NULL},
};

const pmaint_procedure pmaint__merge_branch_procedure = {
    .struct_size = sizeof(pmaint_procedure),
    .flags = PMAINT_PROCEDURE_CHANGES | PMAINT_PROCEDURE_REWRITES_STATE,
    .name = "merge_branch",
    .summary = "Add one branch's appended files to another",
    .description = "Both must be append tables with the same columns, and must still have all "
                   "their snapshots, none of which compacts or overwrites. No data is copied.",
    .parameters = PARAMETERS,
    .run = run_procedure,
};
