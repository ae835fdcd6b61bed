/* Rolling a branch back to a snapshot, a tag, a time or a watermark. */
#include "paimonmaint/rollback.h"

#include "commit/hint.h"
#include "commit/listed_partitions.h"
#include "commit/outside_state.h"
#include "format/tag.h"
#include "ops/rollback_target.h"
#include "reclaim/plan.h"
#include "reclaim/whole.h"
#include "table/manifests.h"
#include "table/pins.h"

#define UNDONE "it is later than the target of the rollback"

typedef struct request {
    pmaint_rollback_target target;
    const pmaint_rollback_options *options;
} request;

typedef struct rollback {
    const pmaint_rollback_target *wanted;
    pmaint_rollback_options options;
    pmaint_roots snapshots;
    pmaint_hint latest;
    int64_t target_id;
    int64_t previous_id;
    int64_t current_id;
    bool is_overtaken; /* A writer has committed on top of a snapshot that was undone. */
} rollback;

/* Each commit writes LATEST, so fewer snapshots without it are what an interrupted run left. */
static pmaint_error *require_expected_latest(const rollback *job)
{
    int64_t expected = job->options.expected_latest;
    bool is_resumed =
        job->previous_id < expected && (!job->latest.exists || job->previous_id == job->target_id);

    if (!(job->options.set & PMAINT_ROLLBACK_EXPECTED_LATEST) || job->previous_id == expected ||
        is_resumed)
        return NULL;
    return pmaint__fail(PMAINT_EREFUSED,
                        "the latest snapshot is %" PRId64 ", not the expected %" PRId64,
                        job->previous_id, expected);
}

static pmaint_error *recheck(pmaint_plan *plan, void *payload)
{
    pmaint_run *run = plan->run;
    const rollback *job = payload;
    pmaint_ids ids;

    PMAINT_TRY(pmaint__refuse_catalog_pins_above(run, job->target_id));
    PMAINT_TRY(pmaint__list_ids(&ids, run->table, run->branch, "snapshot", run->pool));
    if (!ids.count || ids.items[ids.count - 1] != job->previous_id)
        return pmaint__fail(PMAINT_ECONFLICT, "the table keeps changing: stop its writers first");
    return NULL;
}

static const pmaint_root *with_id(const pmaint_roots *roots, int64_t id)
{
    for (size_t i = 0; i < roots->count; i++)
        if (roots->items[i]->id == id)
            return roots->items[i];
    return NULL;
}

/* The target's snapshot is in place before anything goes, so that the branch always has one. */
static pmaint_error *plan_survivor(pmaint_plan *plan, const rollback *job,
                                   const pmaint_root *target)
{
    static const char REASON[] = "it is restored from its tag";
    pmaint_run *run = plan->run;
    const pmaint_root *present = with_id(&job->snapshots, target->id);
    pmaint_root *restored;
    pmaint_bytes json;
    const char *name;

    plan->survivor = present && present->snapshot ? present : target;
    if (!pmaint__equal(plan->survivor->snapshot->delta.name, target->snapshot->delta.name))
        return pmaint__fail(PMAINT_EREFUSED,
                            "%s is on another commit than %s, which has reused its id; create a "
                            "branch from the tag instead",
                            target->label, plan->survivor->label);
    if (plan->survivor->kind == PMAINT_SNAPSHOT)
        return NULL;
    PMAINT_TRY(pmaint__untagged_json(&json, target->json, run->pool));
    PMAINT_TRY(pmaint__format(&name, run->pool, "%" PRId64, target->id));
    PMAINT_TRY(pmaint__root_make(&restored, PMAINT_SNAPSHOT, run->branch, name, json, run->pool));
    PMAINT_TRY(pmaint__plan_hold(plan, target));
    if (target->id < job->snapshots.items[0]->id)
        plan->last_to_go = job->snapshots.items[0];
    return present ? pmaint__plan_replace(plan, present, restored, REASON)
                   : pmaint__plan_publish(plan, restored, 0, REASON);
}

static pmaint_error *retire_later(pmaint_plan *plan, const pmaint_roots *roots, int64_t target_id)
{
    for (size_t i = roots->count; i-- > 0;)
        if (roots->items[i]->id > target_id)
            PMAINT_TRY(pmaint__plan_retire(plan, (pmaint_departure){roots->items[i]}, UNDONE));
    return NULL;
}

static pmaint_error *plan_changelogs(pmaint_plan *plan, const rollback *job)
{
    pmaint_run *run = plan->run;
    pmaint_roots changelogs;
    pmaint_hint hint;
    size_t kept = 0;

    PMAINT_TRY(pmaint__read_roots(&changelogs, NULL, run, PMAINT_CHANGELOG, run->branch));
    while (kept < changelogs.count && changelogs.items[kept]->id <= job->target_id)
        kept++;
    if (kept == changelogs.count)
        return NULL;
    PMAINT_TRY(pmaint__read_hint(&hint, run, PMAINT_CHANGELOG, run->branch, "LATEST"));
    PMAINT_TRY(pmaint__plan_hint(plan, &hint, kept ? changelogs.items[kept - 1]->id : -1));
    PMAINT_TRY(pmaint__read_hint(&hint, run, PMAINT_CHANGELOG, run->branch, "EARLIEST"));
    if (hint.id > job->target_id)
        PMAINT_TRY(pmaint__plan_hint(plan, &hint, PMAINT_ABSENT));
    for (size_t i = changelogs.count; i-- > kept;)
        PMAINT_TRY(
            pmaint__plan_discard_changelog(plan, changelogs.items[i], &job->snapshots, UNDONE));
    return NULL;
}

/* Tags go first: an interrupted run must not leave one on an id that a writer can use again. */
static pmaint_error *plan_departures(pmaint_plan *plan, const rollback *job)
{
    pmaint_run *run = plan->run;
    pmaint_roots tags;

    PMAINT_TRY(pmaint__read_roots(&tags, NULL, run, PMAINT_TAG, run->branch));
    PMAINT_TRY(retire_later(plan, &tags, job->target_id));
    PMAINT_TRY(plan_changelogs(plan, job));
    return retire_later(plan, &job->snapshots, job->target_id);
}

static pmaint_error *read_history(rollback *job, pmaint_run *run)
{
    bool complete;

    PMAINT_TRY(pmaint__read_hint(&job->latest, run, PMAINT_SNAPSHOT, run->branch, "LATEST"));
    PMAINT_TRY(pmaint__read_roots(&job->snapshots, &complete, run, PMAINT_SNAPSHOT, run->branch));
    if (!complete)
        return pmaint__fail(PMAINT_ECONFLICT,
                            "the latest snapshot vanished while it was being read");
    job->previous_id =
        job->snapshots.count ? job->snapshots.items[job->snapshots.count - 1]->id : PMAINT_ABSENT;
    return job->snapshots.count ? NULL
                                : pmaint__fail(PMAINT_ENOTFOUND, "the table has no snapshot");
}

/* A conversion to Avro leaves the option stored, and a rollback leaves the schemas. */
static pmaint_error *warn_of_format(pmaint_run *run, const pmaint_root *target)
{
    const char *format = "avro";

    if (pmaint__is_avro(pmaint_properties_get(run->schema->options, "manifest.format")))
        PMAINT_TRY(
            pmaint__peek_format(&format, run->table, target->snapshot->delta.name, run->pool));
    if (pmaint__is_avro(format))
        return NULL;
    return pmaint__warn(run,
                        "the manifests of %s are %s, so after the rollback Java cannot read the "
                        "table until compact_manifest --to avro has run",
                        target->label, format);
}

static pmaint_error *plan_rollback(pmaint_plan *plan, void *payload)
{
    pmaint_run *run = plan->run;
    rollback *job = payload;
    const pmaint_root *target;
    pmaint_hint earliest;

    PMAINT_TRY(read_history(job, run));
    PMAINT_TRY(pmaint__find_rollback_target(&target, run, job->wanted));
    job->target_id = target->id;
    PMAINT_TRY(require_expected_latest(job));
    PMAINT_TRY(pmaint__refuse_catalog_pins_above(run, target->id));
    PMAINT_TRY(pmaint__require_whole(run, target, PMAINT_ITS_FILES));
    PMAINT_TRY(warn_of_format(run, target));

    plan->adopts = true;
    plan->recheck = recheck;
    /* Without the hint a writer lists the snapshots, and cannot commit beneath those yet to go. */
    if (job->previous_id != target->id)
        PMAINT_TRY(pmaint__plan_hint(plan, &job->latest, PMAINT_ABSENT));
    PMAINT_TRY(plan_survivor(plan, job, target));
    PMAINT_TRY(plan_departures(plan, job));
    PMAINT_TRY(pmaint__read_hint(&earliest, run, PMAINT_SNAPSHOT, run->branch, "EARLIEST"));
    if (job->snapshots.items[0]->id < target->id && earliest.id <= target->id)
        return NULL;
    return pmaint__plan_hint(plan, &earliest, PMAINT_MIN(job->snapshots.items[0]->id, target->id));
}

/* A commit on top of the target follows it directly. One on top of what was undone leaves a gap. */
static pmaint_error *plan_latest(pmaint_plan *plan, void *payload)
{
    pmaint_run *run = plan->run;
    rollback *job = payload;
    pmaint_ids ids = {0};

    job->current_id = job->target_id;
    if (!run->call->dry_run) {
        PMAINT_TRY(pmaint__read_hint(&job->latest, run, PMAINT_SNAPSHOT, run->branch, "LATEST"));
        PMAINT_TRY(pmaint__list_ids(&ids, run->table, run->branch, "snapshot", run->pool));
    }
    for (size_t i = 0; i < ids.count; i++) {
        job->is_overtaken |= ids.items[i] - 1 > job->current_id;
        job->current_id = PMAINT_MAX(job->current_id, ids.items[i]);
    }
    /* Another rollback can have undone the target too. */
    if (ids.count)
        job->current_id = ids.items[ids.count - 1];
    return pmaint__plan_hint(plan, &job->latest, job->current_id);
}

static pmaint_error *name_if_ahead(pmaint_run *run, const char *id, int64_t target_id)
{
    const char *path, *reason;
    int64_t next;

    PMAINT_TRY(pmaint__consumer_path(&path, run->branch, id, run->pool));

    pmaint_error *err = pmaint__read_consumer(&next, run, path);
    if (pmaint__is(err, PMAINT_ECORRUPT)) {
        pmaint_error_free(err);
        return pmaint__warn(run, "consumer '%s' is damaged, and may be ahead of the table", id);
    }
    if (err || next <= pmaint__time_add(target_id, 1))
        return pmaint__ignore(err, PMAINT_ENOTFOUND);
    PMAINT_TRY(pmaint__format(
        &reason, run->pool,
        "it waits for snapshot %" PRId64 ", and would skip the new commits before that", next));
    PMAINT_TRY(pmaint__warn(run, "consumer '%s' needs reset_consumer: %s", id, reason));
    return pmaint__report(run,
                          (pmaint_change){PMAINT_KEEP, "consumer", path, PMAINT_UNKNOWN, reason});
}

static pmaint_error *conclude(pmaint_run *run, rollback *job)
{
    pmaint_strings consumers;

    /* The second round corrects the hint if a commit has slipped in just before it was written. */
    for (int round = 0; round < 2; round++)
        PMAINT_TRY(pmaint__reclaim(run, plan_latest, job));
    PMAINT_TRY(pmaint__mend_latest(run));
    if (job->is_overtaken)
        return pmaint__fail(PMAINT_ECONFLICT,
                            "a writer committed during the rollback, and its snapshot %" PRId64
                            " still has what was to be undone. Stop the writers, and roll back to "
                            "snapshot %" PRId64 " again",
                            job->current_id, job->target_id);
    PMAINT_TRY(pmaint__list_consumers(&consumers, run, run->branch));
    for (size_t i = 0; i < consumers.count; i++)
        PMAINT_TRY(name_if_ahead(run, consumers.items[i], job->target_id));
    return NULL;
}

static pmaint_error *undo_history(pmaint_run *run, void *job)
{
    PMAINT_TRY(pmaint__reclaim(run, plan_rollback, job));
    return conclude(run, job);
}

static pmaint_error *report(pmaint_run *run, const rollback *job)
{
    PMAINT_TRY(pmaint__result_set_total(run->result, "previous_snapshot_id",
                                        pmaint__integer(job->previous_id)));
    return pmaint__result_set_total(run->result, "current_snapshot_id",
                                    pmaint__integer(job->current_id));
}

static pmaint_error *roll_back(pmaint_run *run, const void *arguments)
{
    const request *given = arguments;
    rollback job = {
        .wanted = &given->target, .previous_id = PMAINT_ABSENT, .current_id = PMAINT_ABSENT};

    PMAINT_TRY(pmaint__copy_options(&job.options, sizeof job.options, given->options,
                                    PMAINT_ROLLBACK_EXPECTED_LATEST));
    PMAINT_TRY(pmaint__refuse_outside_state(run, "a rollback"));

    pmaint_error *err = pmaint__with_partitions_relisted(run, &run->branch, 1, undo_history, &job);
    return pmaint__first(err, report(run, &job));
}

static pmaint_status start(pmaint_result **out, pmaint_table *table, const char *name,
                           request given, pmaint_call *call, pmaint_error **err)
{
    return pmaint__run(out, table, &(pmaint_operation){name, roll_back}, &given, call, err);
}

pmaint_status pmaint_rollback_to_snapshot(pmaint_result **out, pmaint_table *table,
                                          int64_t snapshot_id,
                                          const pmaint_rollback_options *options, pmaint_call *call,
                                          pmaint_error **err)
{
    return start(out, table, "rollback_to", (request){{PMAINT_TO_ID, snapshot_id}, options}, call,
                 err);
}

pmaint_status pmaint_rollback_to_tag(pmaint_result **out, pmaint_table *table, const char *tag,
                                     const pmaint_rollback_options *options, pmaint_call *call,
                                     pmaint_error **err)
{
    return start(out, table, "rollback_to", (request){{PMAINT_TO_TAG, 0, tag}, options}, call, err);
}

pmaint_status pmaint_rollback_to_timestamp(pmaint_result **out, pmaint_table *table,
                                           int64_t time_ms, const pmaint_rollback_options *options,
                                           pmaint_call *call, pmaint_error **err)
{
    return start(out, table, "rollback_to_timestamp", (request){{PMAINT_TO_TIME, time_ms}, options},
                 call, err);
}

pmaint_status pmaint_rollback_to_watermark(pmaint_result **out, pmaint_table *table,
                                           int64_t watermark,
                                           const pmaint_rollback_options *options,
                                           pmaint_call *call, pmaint_error **err)
{
    return start(out, table, "rollback_to_watermark",
                 (request){{PMAINT_TO_WATERMARK, watermark}, options}, call, err);
}
