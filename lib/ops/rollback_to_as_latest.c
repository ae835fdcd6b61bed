/* A rollback that keeps history: a new snapshot with the files of an earlier one. */
#include "commit/gate.h"
#include "commit/outside_state.h"
#include "format/options.h"
#include "ops/borrowing.h"
#include "ops/branch_folder.h"
#include "ops/procedures.h"
#include "ops/rollback_target.h"
#include "ops/tagging.h"
#include "paimonmaint/rollback.h"
#include "reclaim/whole.h"
#include "table/lake.h"
#include "table/search.h"

typedef struct request {
    pmaint_rollback_target wanted;
    const pmaint_rollback_options *options;
} request;

typedef struct restoration {
    pmaint_run *run;
    const pmaint_rollback_target *wanted;
    pmaint_rollback_options options;
    const pmaint_root *target;
    const char *name;       /* The target's, for messages. */
    const pmaint_root *tag; /* The one that this run makes, if any. */
    const char *tag_stem;   /* How its name starts. */
    pmaint_live_files then, now;
    pmaint_tally dropped, added;
    int64_t previous_id;
    bool may_be_committed;
} restoration;

static pmaint_error *find_target(restoration *job)
{
    pmaint_run *run = job->run;
    pmaint_manifests manifests;

    PMAINT_TRY(pmaint__find_rollback_target(&job->target, run, job->wanted));
    PMAINT_TRY(pmaint__refuse_undoing_tiering(run, job->target->id));
    PMAINT_TRY(pmaint__require_whole(run, job->target, PMAINT_ITS_FILES));

    const pmaint_strings *suspects = &job->target->snapshot->suspect_keys;
    for (size_t i = 0; i < suspects->count; i++)
        PMAINT_TRY(pmaint__refuse_unknown_field(run, suspects->items[i], job->target->path));
    PMAINT_TRY(pmaint__format(&job->name, run->pool, "snapshot %" PRId64, job->target->id));
    PMAINT_TRY(pmaint__manifests_of(&manifests, run, job->target));
    return pmaint__read_live_files(&job->then, run, &manifests);
}

/* The UUID's first group tells the latest snapshot, so that a rerun knows a dead run's tag. */
static pmaint_error *name_guard_tag(const char **out, restoration *job)
{
    pmaint_run *run = job->run;
    const pmaint_root *latest;

    PMAINT_TRY(pmaint__newest_snapshot(&latest, run));
    PMAINT_TRY(pmaint__format(&job->tag_stem, run->pool,
                              "rollback-to-as-latest-%" PRId64 "-%08" PRIx32, job->target->id,
                              latest ? (uint32_t)pmaint__hash(latest->json, 0) : 0));
    return pmaint__format(out, run->pool, "%s%s", job->tag_stem, strchr(run->id, '-'));
}

/* Java's expiry deletes what any expiring snapshot has dropped, unless a tag holds it. */
static pmaint_error *plan_guard_tag(pmaint_plan *plan, void *payload)
{
    restoration *job = payload;
    const char *name;

    PMAINT_TRY(find_target(job));
    PMAINT_TRY(name_guard_tag(&name, job));
    PMAINT_TRY(pmaint__plan_tag(plan, (pmaint_new_tag){name, job->target, PMAINT_ABSENT}));
    job->tag = plan->arrivals.items[0];
    return NULL;
}

/* Those of earlier tries at the same rollback. This run's tag holds all that they do. */
static pmaint_error *plan_twin_removal(pmaint_plan *plan, void *payload)
{
    const restoration *job = payload;
    pmaint_roots tags;

    PMAINT_TRY(pmaint__read_tags(&tags, job->run));
    for (size_t i = 0; i < tags.count; i++) {
        const pmaint_root *tag = tags.items[i];

        if (pmaint__after_prefix(tag->name, job->tag_stem) &&
            !pmaint__equal(tag->name, job->tag->name) && pmaint__is_same_commit(tag, job->tag))
            PMAINT_TRY(pmaint__plan_untag(plan, tag, "an unfinished rollback has left it"));
    }
    return NULL;
}

/* The commit is made, so a failure here must not make the caller commit again. */
static pmaint_error *remove_twins(restoration *job)
{
    pmaint_error *failure = job->tag ? pmaint__reclaim(job->run, plan_twin_removal, job) : NULL;
    const char *message;

    if (!failure)
        return NULL;
    PMAINT_TRY(pmaint__keep_message(&message, failure, job->run->pool));
    return pmaint__warn(job->run, "the tag of an earlier try may be left: %s", message);
}

static pmaint_error *plan_tag_removal(pmaint_plan *plan, void *payload)
{
    const restoration *job = payload;
    bool stands;

    PMAINT_TRY(pmaint__root_stands(&stands, job->run, job->tag));
    return stands ? pmaint__plan_untag(plan, job->tag, "the rollback was not committed") : NULL;
}

/* Whatever has stopped the commit, such as a deadline or the approver, must not stop this. */
static pmaint_error *remove_tag(restoration *job)
{
    pmaint_run *run = job->run;
    const pmaint_call *call = run->call;
    pmaint_call *unhindered;

    PMAINT_TRY(pmaint__call_derive(&unhindered, NULL, run->pool));
    unhindered->allowed_fields = call->allowed_fields;
    run->call = unhindered;

    pmaint_error *err = pmaint__reclaim(run, plan_tag_removal, job);
    run->call = call;
    return err;
}

static pmaint_error *take_back_tag(restoration *job)
{
    pmaint_error *failure = remove_tag(job);
    const char *message;

    if (!failure)
        return NULL;
    PMAINT_TRY(pmaint__keep_message(&message, failure, job->run->pool));
    return pmaint__warn(job->run, "%s may be left, and can be deleted: %s", job->tag->label,
                        message);
}

static pmaint_error *take_if_in(bool *taken, pmaint_entry *entry, void *set)
{
    *taken = pmaint__entry_set_has(set, entry);
    return NULL;
}

static pmaint_error *take_unless_in(bool *taken, pmaint_entry *entry, void *set)
{
    *taken = !pmaint__entry_set_has(set, entry);
    return NULL;
}

/*
 * A DELETE hides every ADD of its file, so the base holds live entries alone. Those that stay are
 * the target's, whose row ids agree with the files and indexes that return.
 */
static pmaint_error *rewrite_base(pmaint_draft *draft, restoration *job)
{
    draft->base = (pmaint_manifests){0};
    PMAINT_TRY(pmaint__draft_rewrite(
        &draft->base, NULL, draft,
        &(pmaint_rewrite){&job->then.scan, .edit = take_if_in, .payload = &job->now.entries}));
    return pmaint__draft_rewrite(
        &draft->base, NULL, draft,
        &(pmaint_rewrite){&job->now.scan, .edit = take_unless_in, .payload = &job->then.entries});
}

static pmaint_error *drop_if_later(bool *taken, pmaint_entry *entry, void *payload)
{
    restoration *job = payload;

    *taken = entry->is_delete = !pmaint__entry_set_has(&job->then.entries, entry);
    return *taken ? pmaint__tally_entry(&job->dropped, entry, job->run->pool) : NULL;
}

static pmaint_error *add_if_gone(bool *taken, pmaint_entry *entry, void *payload)
{
    restoration *job = payload;

    *taken = !pmaint__entry_set_has(&job->now.entries, entry);
    return *taken ? pmaint__tally_entry(&job->added, entry, job->run->pool) : NULL;
}

static pmaint_error *write_delta(pmaint_draft *draft, restoration *job)
{
    job->dropped = job->added = (pmaint_tally){0};
    PMAINT_TRY(pmaint__draft_rewrite(
        &draft->delta, &draft->delta_records, draft,
        &(pmaint_rewrite){&job->now.scan, NULL, drop_if_later, job, .is_serial = true}));
    return pmaint__draft_rewrite(
        &draft->delta, &draft->delta_records, draft,
        &(pmaint_rewrite){&job->then.scan, NULL, add_if_gone, job, .is_serial = true});
}

static pmaint_error *note_losses(pmaint_draft *draft, const restoration *job)
{
    apr_pool_t *pool = job->run->pool;
    bool empties_one = false;
    const char *reason;

    for (size_t i = 0; i < job->dropped.partitions.count; i++) {
        const pmaint_partition_sum *sum = job->dropped.partitions.items[i];

        PMAINT_TRY(pmaint__format(&reason, pool, "it loses %" PRId64 " file%s that %s lacks",
                                  sum->files, sum->files == 1 ? "" : "s", job->name));
        PMAINT_TRY(pmaint__draft_note_drop(draft, sum, reason));
        empties_one |= job->run->partitioning.keys.count &&
                       !pmaint__partition_set_has(&job->then.entries.partitions, sum->partition);
    }
    if (empties_one && pmaint__option_is(job->run->options, "chain-table.enabled", "true"))
        return pmaint__fail(PMAINT_EREFUSED,
                            "the rollback would drop a partition of a chain table, on which "
                            "others can be based; use Java Paimon");
    return NULL;
}

static pmaint_error *check_parent(const pmaint_root *parent, const restoration *job)
{
    if (!parent)
        return pmaint__fail(PMAINT_ENOTFOUND, "the table has no snapshot to commit on");
    if ((job->options.set & PMAINT_ROLLBACK_EXPECTED_LATEST) &&
        parent->id != job->options.expected_latest)
        return pmaint__fail(PMAINT_EREFUSED,
                            "the latest snapshot is %" PRId64 ", not the expected %" PRId64,
                            parent->id, job->options.expected_latest);
    return NULL;
}

static pmaint_error *draft_restoration(pmaint_draft *draft, void *payload)
{
    restoration *job = payload;
    const pmaint_snapshot *target = job->target->snapshot;

    PMAINT_TRY(check_parent(draft->parent, job));
    /* Fluss may have tiered since the target was found. */
    PMAINT_TRY(pmaint__refuse_undoing_tiering(job->run, job->target->id));
    job->previous_id = draft->parent->id;
    PMAINT_TRY(pmaint__read_live_files(&job->now, job->run, &draft->base));
    PMAINT_TRY(rewrite_base(draft, job));
    PMAINT_TRY(write_delta(draft, job));
    PMAINT_TRY(note_losses(draft, job));
    PMAINT_TRY(
        pmaint__draft_note_gains(draft, &job->added, &job->now.entries.partitions, job->name));
    draft->kind = "OVERWRITE";
    draft->restated = job->target;
    PMAINT_TRY(pmaint__draft_take_indexes(draft, target->index_manifest));
    draft->total_records = target->total_records;
    draft->next_row_id = PMAINT_MAX(draft->next_row_id, target->next_row_id);
    draft->may_be_published = &job->may_be_committed;
    return pmaint__format(&draft->reason, job->run->pool, "it has the rows of %s", job->name);
}

static pmaint_error *tag_and_commit(restoration *job)
{
    pmaint_run *run = job->run;

    if (job->wanted->by == PMAINT_TO_TAG)
        PMAINT_TRY(find_target(job));
    else
        PMAINT_TRY(pmaint__reclaim(run, plan_guard_tag, job));
    return pmaint__commit_holding(run, job->tag ? job->tag : job->target, draft_restoration, job);
}

static pmaint_error *report_totals(const restoration *job)
{
    const struct {
        const char *name;
        int64_t value;
    } totals[] = {
        {"previous_snapshot_id", job->previous_id},    {"rolled_back_snapshot_id", job->target->id},
        {"current_snapshot_id", job->previous_id + 1}, {"added_files", job->added.files},
        {"dropped_files", job->dropped.files},
    };

    for (size_t i = 0; i < PMAINT_COUNT(totals); i++)
        PMAINT_TRY(pmaint__result_set_total(job->run->result, totals[i].name,
                                            pmaint__integer(totals[i].value)));
    return NULL;
}

/* Java's expiry takes the last tag before a snapshot for all the earlier ones. */
static pmaint_error *warn_of_later_tag(const restoration *job)
{
    pmaint_run *run = job->run;
    const char *problem;
    pmaint_roots tags;
    pmaint_error *failure = pmaint__read_roots(&tags, NULL, run, PMAINT_TAG, run->branch);

    if (failure) {
        PMAINT_TRY(pmaint__keep_message(&problem, failure, run->pool));
        return pmaint__warn(run, "cannot tell whether a later tag misleads Java's expiry: %s",
                            problem);
    }
    for (size_t i = 0; i < tags.count; i++)
        if (tags.items[i]->id > job->target->id)
            return pmaint__warn(run,
                                "%s is later than %s, so Java's expiry can delete files of the "
                                "earlier tags. If Java expires this table's snapshots, tag the new "
                                "snapshot %" PRId64 ", and keep that tag as long as those",
                                tags.items[i]->label, job->name, job->previous_id + 1);
    return NULL;
}

static pmaint_error *restore(pmaint_run *run, const void *arguments)
{
    const request *asked = arguments;
    restoration job = {run, &asked->wanted};

    PMAINT_TRY(pmaint__copy_options(&job.options, sizeof job.options, asked->options,
                                    PMAINT_ROLLBACK_EXPECTED_LATEST));
    PMAINT_TRY(pmaint__refuse_outside_state(run, "a rollback"));
    PMAINT_TRY(pmaint__gate_whole(run, restore, arguments));

    pmaint_error *err = tag_and_commit(&job);
    if (!err) {
        PMAINT_TRY(remove_twins(&job));
        PMAINT_TRY(report_totals(&job));
        return warn_of_later_tag(&job);
    }
    if (!job.tag || job.may_be_committed || run->call->dry_run)
        return err;
    return pmaint__first(err, take_back_tag(&job));
}

static const pmaint_operation RESTORE = {"rollback_to_as_latest", restore};

pmaint_status pmaint_rollback_to_snapshot_as_latest(pmaint_result **out, pmaint_table *table,
                                                    int64_t snapshot_id,
                                                    const pmaint_rollback_options *options,
                                                    pmaint_call *call, pmaint_error **err)
{
    return pmaint__run(out, table, &RESTORE, &(request){{PMAINT_TO_ID, snapshot_id}, options}, call,
                       err);
}

pmaint_status pmaint_rollback_to_tag_as_latest(pmaint_result **out, pmaint_table *table,
                                               const char *tag,
                                               const pmaint_rollback_options *options,
                                               pmaint_call *call, pmaint_error **err)
{
    return pmaint__run(out, table, &RESTORE, &(request){{PMAINT_TO_TAG, 0, tag}, options}, call,
                       err);
}

static pmaint_status run_procedure(pmaint_result **out, pmaint_table *table,
                                   const pmaint_arguments *arguments, pmaint_call *call,
                                   void *payload, pmaint_error **err)
{
    pmaint_rollback_options options = PMAINT_ROLLBACK_OPTIONS_INIT;
    const char *tag = pmaint__argument_text(arguments, "tag");
    int64_t id = 0;
    bool has_id = pmaint__argument_integer(&id, arguments, "snapshot_id", 1);

    (void)payload;
    if (has_id == (tag != NULL))
        return pmaint__return(
            pmaint__fail(PMAINT_EINVAL,
                         "rollback_to_as_latest needs exactly one of 'tag' and 'snapshot_id'"),
            err);
    options.set = pmaint__argument_integer(&options.expected_latest, arguments, "expected_latest",
                                           PMAINT_ROLLBACK_EXPECTED_LATEST);
    return tag ? pmaint_rollback_to_tag_as_latest(out, table, tag, &options, call, err)
               : pmaint_rollback_to_snapshot_as_latest(out, table, id, &options, call, err);
}

static const pmaint_parameter PARAMETERS[] = {
    {"tag", NULL, PMAINT_TYPE_TEXT, 0, "The tag whose rows return."},
    {"snapshot_id", "snapshot", PMAINT_TYPE_INTEGER, 0, "The snapshot whose rows return."},
    {"expected_latest", NULL, PMAINT_TYPE_INTEGER, 0,
     "Refuse unless this snapshot is still the latest at the commit."},
    {NULL},
};

const pmaint_procedure pmaint__rollback_to_as_latest_procedure = {
    .struct_size = sizeof(pmaint_procedure),
    .flags = PMAINT_PROCEDURE_DELETES | PMAINT_PROCEDURE_REWRITES_STATE,
    .name = "rollback_to_as_latest",
    .summary = "Commit a snapshot that has the rows of an earlier one",
    .description = "History stays, so this can be undone. Given an id, it also tags that snapshot. "
                   "If Java expires this table's snapshots, keep the tag until all that are older "
                   "than the new one have expired.",
    .parameters = PARAMETERS,
    .run = run_procedure,
};
