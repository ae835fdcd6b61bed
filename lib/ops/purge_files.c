#include "base/wait.h"
#include "commit/commit.h"
#include "commit/outside_state.h"
#include "ops/dropping.h"
#include "ops/procedures.h"
#include "ops/script.h"
#include "paimonmaint.h"
#include "reclaim/journal.h"
#include "table/lake.h"
#include "table/partitions.h"

#define MILLISECOND_US 1000

/* The base sheds its cancelled entries, since a sweep keeps any file that an entry still names. */
static pmaint_error *draft_truncation(pmaint_draft *draft, void *unused)
{
    pmaint_run *run = draft->run;
    pmaint_partition_sums partitions;
    pmaint_manifests live = {0};
    pmaint_scan scan;

    (void)unused;
    if (!draft->parent)
        return NULL;
    draft->kind = "OVERWRITE";
    draft->reason = "it is empty";
    draft->sheds_statistics = true;
    draft->total_records = 0;
    PMAINT_TRY(pmaint__sum_partitions(&partitions, run, &draft->base, PMAINT_BY_PARTITION));
    for (size_t i = 0; i < partitions.count; i++)
        PMAINT_TRY(pmaint__draft_note_drop(draft, &partitions.items[i], "the table is purged"));
    PMAINT_TRY(pmaint__draft_drop_partitions(draft, NULL));
    PMAINT_TRY(pmaint__scan_open(&scan, run, &draft->base, NULL));
    PMAINT_TRY(pmaint__draft_rewrite(&live, NULL, draft, &(pmaint_rewrite){.scan = &scan}));
    draft->base = live;
    return NULL;
}

static pmaint_error *commit_truncation(pmaint_run *run, const void *unused)
{
    (void)unused;
    PMAINT_TRY(pmaint__commit(run, draft_truncation, NULL));
    return pmaint__report_drops(run);
}

static pmaint_status truncate_table(pmaint_result **out, pmaint_table *table, pmaint_call *call,
                                    pmaint_error **err)
{
    static const pmaint_operation TRUNCATE = {"purge_files", commit_truncation};

    return pmaint__run(out, table, &TRUNCATE, NULL, call, err);
}

/* An interrupted deletion of branches leaves a note, for a rerun that will now never come. */
static pmaint_error *forget_deletions(const pmaint_table *table, apr_pool_t *pool)
{
    pmaint_strings notes;
    const char *path;

    PMAINT_TRY(pmaint__list_files(&notes, table, PMAINT_STATE_FOLDER, "deleting-", pool));
    for (size_t i = 0; i < notes.count; i++) {
        PMAINT_TRY(pmaint__format(&path, pool, PMAINT_STATE_FOLDER "/deleting-%s", notes.items[i]));
        PMAINT_TRY(pmaint__resolve(&path, table, path, pool));
        PMAINT_TRY(pmaint__remove_file(table->context, path, 0));
    }
    return NULL;
}

static pmaint_error *delete_holders(pmaint_script *script)
{
    pmaint_strings branches, tags = {0};
    pmaint_run *run = script->run;
    pmaint_roots roots;

    /* Nothing has changed yet, so the run's own table will do. */
    PMAINT_TRY(pmaint__list_branches(&branches, run));
    PMAINT_TRY(pmaint__read_roots(&roots, NULL, run, PMAINT_TAG, PMAINT_MAIN));
    for (size_t i = 0; i < roots.count; i++)
        PMAINT_PUSH(&tags, run->pool, roots.items[i]->name);
    if (branches.count)
        PMAINT_TRY(PMAINT_STEP(script, pmaint_delete_branches, branches.items, branches.count,
                               script->call));
    PMAINT_TRY(pmaint__result_count(script->result, "branches", PMAINT_TYPE_INTEGER,
                                    (int64_t)branches.count));
    PMAINT_TRY(forget_deletions(script->table, run->pool));
    if (tags.count)
        PMAINT_TRY(PMAINT_STEP(script, pmaint_delete_tags, tags.items, tags.count, script->call));
    PMAINT_TRY(PMAINT_STEP(script, pmaint_clear_consumers, NULL, script->call));
    return PMAINT_STEP(script, pmaint_delete_all_changelogs, script->call);
}

/* A catalog's pin is not ours to lift. */
static pmaint_error *refuse_held_history(const pmaint_script *script)
{
    const char *holder = pmaint_value_text(pmaint_result_total(script->last, "holder"));

    if (!holder)
        return NULL;
    return pmaint__fail(PMAINT_EREFUSED,
                        "the table is empty, but '%s' holds %" PRId64
                        " older snapshot(s); run purge_files again once it has moved on",
                        holder, pmaint__step_total(script, "overdue"));
}

static pmaint_error *steps(pmaint_script *script, const void *unused)
{
    const pmaint_expire_options all_but_one = {
        .struct_size = sizeof all_but_one,
        .set = PMAINT_EXPIRE_RETAIN_MIN | PMAINT_EXPIRE_RETAIN_MAX | PMAINT_EXPIRE_MAX_DELETES |
               PMAINT_EXPIRE_WRITER_GRACE,
        .retain_min = 1,
        .retain_max = 1,
        .max_deletes = INT64_MAX,
    };
    pmaint_orphan_options any_age = {.struct_size = sizeof any_age,
                                     .set = PMAINT_ORPHAN_OLDER_THAN};

    (void)unused;
    script->call->writers_are_stopped = true;
    /* No snapshot may live on as a changelog. */
    PMAINT_TRY(pmaint__properties_parse(
        script->call->table_options,
        "changelog.num-retained.min=1,changelog.num-retained.max=1,changelog.time-retained=0"));
    PMAINT_TRY(delete_holders(script));
    PMAINT_TRY(PMAINT_STEP(script, truncate_table, script->call));
    PMAINT_TRY(PMAINT_STEP(script, pmaint_expire_snapshots, &all_but_one, script->call));
    PMAINT_TRY(refuse_held_history(script));
    /* A folder that has just been emptied must be older than the cut-off, as in a dry run. */
    PMAINT_TRY(pmaint__wait(MILLISECOND_US));
    any_age.older_than_ms = pmaint__now(script->table->context);
    PMAINT_TRY(PMAINT_STEP(script, pmaint_remove_orphan_blobs, &any_age, script->call));
    return PMAINT_STEP(script, pmaint_remove_orphan_files, &any_age, script->call);
}

static pmaint_error *purge(pmaint_run *run, const void *unused)
{
    (void)unused;
    if (!pmaint__is_main(run->branch))
        return pmaint__fail(
            PMAINT_EINVAL,
            "purge_files empties a whole table, with all its branches; delete_branch removes one");
    if (pmaint__is_lake(run))
        return pmaint__fail(PMAINT_EREFUSED,
                            "Fluss still reads this lake table, and would not tier its rows again. "
                            "Drop it in Fluss first, and reset its option '" PMAINT_LAKE_MARK "'");
    PMAINT_TRY(pmaint__refuse_outside_state(run, "a purge"));
    return pmaint__run_script(run, steps, NULL);
}

pmaint_status pmaint_purge_files(pmaint_result **out, pmaint_table *table, pmaint_call *call,
                                 pmaint_error **err)
{
    static const pmaint_operation PURGE = {"purge_files", purge};

    return pmaint__run(out, table, &PURGE, NULL, call, err);
}

static pmaint_status run_procedure(pmaint_result **out, pmaint_table *table,
                                   const pmaint_arguments *arguments, pmaint_call *call,
                                   void *payload, pmaint_error **err)
{
    (void)arguments, (void)payload;
    return pmaint_purge_files(out, table, call, err);
}

const pmaint_procedure pmaint__purge_files_procedure = {
    .struct_size = sizeof(pmaint_procedure),
    .flags = PMAINT_PROCEDURE_DELETES | PMAINT_PROCEDURE_SWEEPS | PMAINT_PROCEDURE_REWRITES_STATE,
    .name = "purge_files",
    .summary = "Delete all of a table's data, with its branches, tags and history",
    .description = "The schemas and one empty snapshot remain. Stop the table's writers first: "
                   "their uncommitted files go too.",
    .run = run_procedure,
};
