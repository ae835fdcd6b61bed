/*
 * The target is first wound back to what it keeps, then gets the source's schemas, and then its
 * snapshots in order. So each state on the way is a table whose roots have their own schemas.
 */
#include "commit/catalog_entry.h"
#include "commit/hint.h"
#include "commit/listed_partitions.h"
#include "commit/outside_state.h"
#include "format/options.h"
#include "ops/new_branch.h"
#include "ops/procedures.h"
#include "paimonmaint/branch.h"
#include "reclaim/whole.h"
#include "table/lake.h"
#include "table/pins.h"
#include "table/schemas.h"

#define NONE INT64_MAX

typedef struct history {
    pmaint_roots snapshots;
    pmaint_roots tags;
    pmaint_map by_name[PMAINT_TAG + 1];
    PMAINT_VECTOR(const pmaint_schema *) schemas;
} history;

typedef struct forwarding {
    const char *from;
    const char *arrives; /* The reasons in the result. */
    const char *departs;
    history source, target;
    const pmaint_root *first; /* Of the source's snapshots. */
    const pmaint_root *latest;
    int64_t changed_schema;  /* The target's lowest one that is replaced or removed, or NONE. */
    int64_t reshaped_schema; /* The lowest that is replaced by one with other columns, or NONE. */
    pmaint_roots kept;       /* The target's snapshots, in two parts. */
    pmaint_roots lost;
} forwarding;

static pmaint_error *read_kind(pmaint_roots *out, history *line, pmaint_run *run,
                               pmaint_root_kind kind, const char *branch)
{
    bool complete;

    PMAINT_TRY(pmaint__read_roots(out, &complete, run, kind, branch));
    if (!complete)
        return pmaint__fail(PMAINT_ECONFLICT, "another process is changing branch '%s'", branch);
    for (size_t i = 0; i < out->count; i++)
        PMAINT_TRY(pmaint__map_put(&line->by_name[kind], pmaint__bytes(out->items[i]->name),
                                   (void *)out->items[i], run->pool));
    return NULL;
}

static pmaint_error *read_history(history *out, pmaint_run *run, const char *branch)
{
    const pmaint_schema *schema;
    pmaint_ids ids;

    PMAINT_TRY(read_kind(&out->snapshots, out, run, PMAINT_SNAPSHOT, branch));
    PMAINT_TRY(read_kind(&out->tags, out, run, PMAINT_TAG, branch));
    PMAINT_TRY(pmaint__list_ids(&ids, run->table, branch, "schema", run->pool));
    for (size_t i = 0; i < ids.count; i++) {
        PMAINT_TRY(pmaint__read_schema(&schema, run->table, branch, ids.items[i], run->pool));
        PMAINT_PUSH(&out->schemas, run->pool, schema);
    }
    return NULL;
}

static const pmaint_root *namesake(const history *line, const pmaint_root *root)
{
    return pmaint__map_get(&line->by_name[root->kind], pmaint__bytes(root->name));
}

static bool has_copy(const history *line, const pmaint_root *root)
{
    const pmaint_root *other = namesake(line, root);

    return other && pmaint__bytes_equal(other->json, root->json);
}

static const pmaint_schema *find_schema(const history *line, int64_t id)
{
    for (size_t i = 0; i < line->schemas.count; i++)
        if (line->schemas.items[i]->id == id)
            return line->schemas.items[i];
    return NULL;
}

static bool may_use_schema(const pmaint_root *root, int64_t id)
{
    return root->snapshot && root->snapshot->schema_id >= id;
}

static pmaint_error *check_source_roots(pmaint_run *run, const forwarding *job,
                                        const pmaint_roots *roots)
{
    for (size_t i = 0; i < roots->count; i++) {
        const pmaint_root *root = roots->items[i];

        PMAINT_TRY(pmaint__require_whole(
            run, root, root == job->latest ? PMAINT_ITS_FILES : PMAINT_ITS_LISTS));
        if (!find_schema(&job->source, root->snapshot->schema_id))
            return pmaint__fail(PMAINT_ECORRUPT, "%s needs schema %" PRId64 ", which is missing",
                                root->label, root->snapshot->schema_id);
    }
    return NULL;
}

static pmaint_error *read_source(forwarding *job, pmaint_run *run)
{
    const pmaint_roots *snapshots = &job->source.snapshots;

    PMAINT_TRY(pmaint__refuse_unfinished_branch(run, job->from));
    PMAINT_TRY(read_history(&job->source, run, job->from));
    if (!job->source.schemas.count)
        return pmaint__fail(PMAINT_ENOTFOUND, "branch '%s' does not exist, or has no schema",
                            job->from);
    if (!snapshots->count)
        return pmaint__fail(PMAINT_EINVAL, "branch '%s' has no snapshot to fast-forward to",
                            job->from);
    job->first = snapshots->items[0];
    job->latest = snapshots->items[snapshots->count - 1];
    PMAINT_TRY(check_source_roots(run, job, snapshots));
    return check_source_roots(run, job, &job->source.tags);
}

static bool is_surplus(const forwarding *job, const pmaint_schema *schema)
{
    return schema->id >= job->first->snapshot->schema_id && !find_schema(&job->source, schema->id);
}

static pmaint_error *compare_schemas(forwarding *job, apr_pool_t *pool)
{
    job->changed_schema = job->reshaped_schema = NONE;
    for (size_t i = job->target.schemas.count; i-- > 0;) {
        const pmaint_schema *ours = job->target.schemas.items[i];
        const pmaint_schema *theirs = find_schema(&job->source, ours->id);
        const char *our_fields, *their_fields;

        if (theirs ? pmaint__bytes_equal(ours->json, theirs->json) : !is_surplus(job, ours))
            continue;
        job->changed_schema = ours->id;
        if (!theirs)
            continue;
        PMAINT_TRY(pmaint__schema_key_json(&our_fields, ours, "fields", pool));
        PMAINT_TRY(pmaint__schema_key_json(&their_fields, theirs, "fields", pool));
        if (!pmaint__equal(our_fields, their_fields))
            job->reshaped_schema = ours->id;
    }
    return NULL;
}

/* One that is older than the source's history goes too, if it would lose its schema. */
static bool is_superseded(const forwarding *job, const pmaint_root *root)
{
    return root->id >= job->first->id || may_use_schema(root, job->changed_schema);
}

static pmaint_error *divide_snapshots(forwarding *job, apr_pool_t *pool)
{
    for (size_t i = 0; i < job->target.snapshots.count; i++) {
        const pmaint_root *root = job->target.snapshots.items[i];

        if (is_superseded(job, root) && !has_copy(&job->source, root))
            PMAINT_PUSH(&job->lost, pool, root);
        else
            PMAINT_PUSH(&job->kept, pool, root);
    }
    return NULL;
}

static pmaint_error *plan_lost_tags(pmaint_plan *plan, const forwarding *job)
{
    for (size_t i = 0; i < job->target.tags.count; i++) {
        const pmaint_root *tag = job->target.tags.items[i];

        if (has_copy(&job->source, tag))
            continue;
        if (tag->id >= job->first->id || namesake(&job->source, tag))
            PMAINT_TRY(pmaint__plan_retire(plan, (pmaint_departure){tag}, job->departs));
        else if (may_use_schema(tag, job->changed_schema))
            return pmaint__fail(PMAINT_EREFUSED,
                                "%s needs schema %" PRId64 ", which branch '%s' does not share. "
                                "Delete the tag first; a branch made from it keeps its data",
                                tag->label, job->changed_schema, job->from);
    }
    return NULL;
}

static pmaint_error *plan_lost_changelogs(pmaint_plan *plan, const forwarding *job)
{
    pmaint_run *run = plan->run;
    pmaint_hint earliest, latest;
    pmaint_roots all;
    size_t kept = 0;

    PMAINT_TRY(pmaint__read_roots(&all, NULL, run, PMAINT_CHANGELOG, run->branch));
    while (kept < all.count && !is_superseded(job, all.items[kept]))
        kept++;
    if (kept == all.count)
        return NULL;
    PMAINT_TRY(pmaint__read_hint(&earliest, run, PMAINT_CHANGELOG, run->branch, "EARLIEST"));
    PMAINT_TRY(pmaint__read_hint(&latest, run, PMAINT_CHANGELOG, run->branch, "LATEST"));
    PMAINT_TRY(pmaint__plan_hint(plan, &latest, kept ? all.items[kept - 1]->id : PMAINT_ABSENT));
    if (!kept)
        PMAINT_TRY(pmaint__plan_hint(plan, &earliest, PMAINT_ABSENT));
    for (size_t i = all.count; i-- > kept;)
        PMAINT_TRY(pmaint__plan_discard_changelog(plan, all.items[i], &job->target.snapshots,
                                                  job->departs));
    return NULL;
}

static pmaint_error *plan_schema(pmaint_plan *plan, pmaint_action action,
                                 const pmaint_schema *schema, const char *reason)
{
    pmaint_step step = {{action, "schema", NULL, (int64_t)schema->json.size, reason},
                        .write_flags = action == PMAINT_CREATE ? PMAINT_WRITE_IF_ABSENT : 0};

    if (action != PMAINT_DELETE)
        step.content = schema->json;
    PMAINT_TRY(pmaint__in_branch(&step.change.path, plan->run->branch, plan->run->pool,
                                 "schema/schema-%" PRId64, schema->id));
    return pmaint__plan_step(plan, step);
}

/* Copies the source's schemas from the id `low`, and below `end`. */
static pmaint_error *plan_schemas(pmaint_plan *plan, const forwarding *job, int64_t low,
                                  int64_t end)
{
    for (size_t i = 0; i < job->source.schemas.count; i++) {
        const pmaint_schema *theirs = job->source.schemas.items[i];
        const pmaint_schema *ours = find_schema(&job->target, theirs->id);

        if (theirs->id >= low && theirs->id < end &&
            !(ours && pmaint__bytes_equal(ours->json, theirs->json)))
            PMAINT_TRY(
                plan_schema(plan, ours ? PMAINT_UPDATE : PMAINT_CREATE, theirs, job->arrives));
    }
    return NULL;
}

/* Copies a root of the source. `successor_of`, if given, departs only once the copy is there. */
static pmaint_error *plan_arrival(pmaint_plan *plan, const forwarding *job, const pmaint_root *root,
                                  const pmaint_root *successor_of)
{
    pmaint_root *copy;

    PMAINT_TRY(pmaint__root_make(&copy, root->kind, plan->run->branch, root->name, root->json,
                                 plan->run->pool));
    PMAINT_TRY(pmaint__plan_hold(plan, root));
    if (successor_of && successor_of->id == root->id)
        return pmaint__plan_replace(plan, successor_of, copy, job->arrives);
    PMAINT_TRY(pmaint__plan_publish(plan, copy, PMAINT_WRITE_IF_ABSENT, job->arrives));
    return successor_of ? pmaint__plan_retire(plan, (pmaint_departure){successor_of}, job->departs)
                        : NULL;
}

/* The target keeps no snapshot, so its last one stays until the source's first can be read there.
 */
static pmaint_error *plan_handover(pmaint_plan *plan, const forwarding *job)
{
    const pmaint_root *last = job->lost.items[0];
    int64_t turn = may_use_schema(job->first, job->reshaped_schema) ? NONE : job->reshaped_schema;

    if (turn == NONE && may_use_schema(last, job->reshaped_schema))
        return pmaint__fail(PMAINT_EREFUSED,
                            "branches '%s' and '%s' have different columns in schema %" PRId64
                            ", and every snapshot of both needs it, so there is no safe way from "
                            "one to the other. Roll one back to a tag from before that schema",
                            plan->run->branch, job->from, job->reshaped_schema);
    plan->last_to_go = last;
    PMAINT_TRY(plan_schemas(plan, job, 0, turn));
    PMAINT_TRY(plan_arrival(plan, job, job->first, last));
    return plan_schemas(plan, job, turn, NONE);
}

static pmaint_error *plan_history(pmaint_plan *plan, const forwarding *job)
{
    const history *source = &job->source, *target = &job->target;
    size_t handed_over = job->lost.count && !job->kept.count ? 1 : 0;

    for (size_t i = job->lost.count; i-- > handed_over;)
        PMAINT_TRY(pmaint__plan_retire(plan, (pmaint_departure){job->lost.items[i]}, job->departs));
    PMAINT_TRY(handed_over ? plan_handover(plan, job) : plan_schemas(plan, job, 0, NONE));
    for (size_t i = target->schemas.count; i-- > 0;)
        if (is_surplus(job, target->schemas.items[i]))
            PMAINT_TRY(plan_schema(plan, PMAINT_DELETE, target->schemas.items[i], job->departs));
    for (size_t i = handed_over; i < source->snapshots.count; i++)
        if (!has_copy(target, source->snapshots.items[i]))
            PMAINT_TRY(plan_arrival(plan, job, source->snapshots.items[i], NULL));
    for (size_t i = 0; i < source->tags.count; i++)
        if (!has_copy(target, source->tags.items[i]))
            PMAINT_TRY(plan_arrival(plan, job, source->tags.items[i], NULL));
    return NULL;
}

/* The lowest id of `roots` under which `other` does not have the same commit, or NONE. */
static int64_t first_difference(const pmaint_roots *roots, const history *other)
{
    for (size_t i = 0; i < roots->count; i++)
        if (!pmaint__is_same_commit(roots->items[i], namesake(other, roots->items[i])))
            return roots->items[i]->id;
    return NONE;
}

static pmaint_error *refuse_pins(pmaint_plan *plan, void *payload)
{
    const forwarding *job = payload;
    int64_t first_lost = first_difference(&job->lost, &job->source);

    return first_lost == NONE ? NULL : pmaint__refuse_catalog_pins_above(plan->run, first_lost - 1);
}

static pmaint_error *warn_of_readers(pmaint_run *run, const forwarding *job)
{
    int64_t first_lost = first_difference(&job->lost, &job->source);
    int64_t first_new = first_difference(&job->source.snapshots, &job->target);
    int64_t fork = PMAINT_MIN(first_lost, first_new);
    pmaint_pins pins = {0};

    PMAINT_TRY(pmaint__add_consumer_pins(&pins, run, run->branch));
    for (size_t i = 0; i < pins.count; i++)
        if (pins.items[i].snapshot_id > fork)
            PMAINT_TRY(pmaint__warn(run,
                                    "consumer '%s' reads snapshot %" PRId64
                                    " next, but the history changes from %" PRId64
                                    " on, so it would skip data: use reset_consumer",
                                    pins.items[i].holder, pins.items[i].snapshot_id, fork));
    return NULL;
}

static pmaint_error *warn_of_gap(pmaint_run *run, const forwarding *job)
{
    int64_t before = PMAINT_ABSENT;

    for (size_t i = 0; i < job->kept.count && job->kept.items[i]->id < job->first->id; i++)
        before = job->kept.items[i]->id;
    if (before == PMAINT_ABSENT || before + 1 == job->first->id)
        return NULL;
    return pmaint__warn(run,
                        "snapshot %" PRId64 " is followed by %" PRId64
                        ". Java's expiry stalls at such a gap: pass it with expire_snapshots",
                        before, job->first->id);
}

static pmaint_error *warn_of_lost_caps(pmaint_run *run, const forwarding *job)
{
    const pmaint_schema *theirs = job->source.schemas.items[job->source.schemas.count - 1];
    const pmaint_option *option;

    for (size_t i = 0; (option = pmaint__option_at(i)); i++) {
        const char *before = pmaint__option_text(run->schema->options, option->key);
        const char *after = pmaint__option_text(theirs->options, option->key);

        if ((option->flags & PMAINT_OPTION_CAP) && !pmaint__equal(before, after))
            PMAINT_TRY(pmaint__warn(run, "%s changes from %s to %s, as branch '%s' has it",
                                    option->key, before, after, job->from));
    }
    return NULL;
}

static pmaint_error *plan_forwarding(pmaint_plan *plan, void *payload)
{
    pmaint_run *run = plan->run;
    forwarding *job = payload;
    pmaint_hint earliest, latest;

    *job = (forwarding){job->from, job->arrives, job->departs};
    PMAINT_TRY(read_source(job, run));
    PMAINT_TRY(read_history(&job->target, run, run->branch));
    PMAINT_TRY(compare_schemas(job, run->pool));
    PMAINT_TRY(divide_snapshots(job, run->pool));
    PMAINT_TRY(pmaint__read_hint(&earliest, run, PMAINT_SNAPSHOT, run->branch, "EARLIEST"));
    PMAINT_TRY(pmaint__read_hint(&latest, run, PMAINT_SNAPSHOT, run->branch, "LATEST"));
    PMAINT_TRY(refuse_pins(plan, job));

    plan->adopts = true;
    plan->recheck = refuse_pins;
    if (job->lost.count && job->kept.count)
        plan->survivor = job->kept.items[job->kept.count - 1];
    if (job->lost.count || first_difference(&job->source.snapshots, &job->target) != NONE)
        PMAINT_TRY(pmaint__plan_hint(plan, &latest, PMAINT_ABSENT));
    PMAINT_TRY(plan_lost_tags(plan, job));
    PMAINT_TRY(plan_lost_changelogs(plan, job));
    PMAINT_TRY(plan_history(plan, job));

    int64_t oldest_kept = job->kept.count ? job->kept.items[0]->id : NONE;
    PMAINT_TRY(pmaint__plan_hint(plan, &earliest, PMAINT_MIN(oldest_kept, job->first->id)));
    PMAINT_TRY(pmaint__plan_hint(plan, &latest, job->latest->id));
    PMAINT_TRY(warn_of_gap(run, job));
    PMAINT_TRY(warn_of_lost_caps(run, job));
    return warn_of_readers(run, job);
}

/* No lock keeps a writer out, and its commit can build on the history that has just been undone. */
static pmaint_error *refuse_late_commit(pmaint_run *run, const forwarding *job)
{
    pmaint_roots now;

    PMAINT_TRY(pmaint__read_roots(&now, NULL, run, PMAINT_SNAPSHOT, run->branch));
    for (size_t i = 0; i < now.count; i++)
        if (!has_copy(&job->source, now.items[i]) && !has_copy(&job->target, now.items[i]))
            return pmaint__fail(PMAINT_ECONFLICT,
                                "%s was committed during the fast-forward, perhaps on top of the "
                                "old history. Stop the writers; a second fast_forward discards it",
                                now.items[i]->label);
    return NULL;
}

static pmaint_error *replace_history(pmaint_run *run, void *job)
{
    pmaint_error *err = pmaint__reclaim(run, plan_forwarding, job);

    if (!run->call->dry_run && (!err || pmaint__is(err, PMAINT_EEXIST))) {
        err = pmaint__first(err, pmaint__mend_latest(run));
        err = pmaint__first(refuse_late_commit(run, job), err);
    }
    return err;
}

static pmaint_error *fast_forward(pmaint_run *run, const void *source)
{
    forwarding job = {.from = source};

    PMAINT_TRY(pmaint__check_branch_name(job.from));
    if (pmaint__equal(job.from, run->branch))
        return pmaint__fail(PMAINT_EINVAL, "cannot fast-forward branch '%s' to itself", job.from);
    PMAINT_TRY(pmaint__refuse_outside_state(run, "a fast-forward"));
    PMAINT_TRY(pmaint__refuse_lake_change(run, "a fast-forward"));
    PMAINT_TRY(pmaint__format(&job.arrives, run->pool, "copied from branch '%s'", job.from));
    PMAINT_TRY(pmaint__format(&job.departs, run->pool, "the history of branch '%s' replaces it",
                              job.from));
    PMAINT_TRY(pmaint__with_partitions_relisted(run, &run->branch, 1, replace_history, &job));
    PMAINT_TRY(pmaint__update_catalog_entry(run, run->schema));
    return pmaint__result_set_total(run->result, "latest_snapshot",
                                    pmaint__integer(job.latest->id));
}

pmaint_status pmaint_fast_forward(pmaint_result **out, pmaint_table *table, const char *source,
                                  pmaint_call *call, pmaint_error **err)
{
    static const pmaint_operation FORWARD = {"fast_forward", fast_forward};

    return pmaint__run(out, table, &FORWARD, source, call, err);
}

static pmaint_status run_procedure(pmaint_result **out, pmaint_table *table,
                                   const pmaint_arguments *arguments, pmaint_call *call,
                                   void *payload, pmaint_error **err)
{
    (void)payload;
    return pmaint_fast_forward(out, table, pmaint__argument_text(arguments, "branch_name"), call,
                               err);
}

static const pmaint_parameter PARAMETERS[] = {
    {"branch_name", "branch", PMAINT_TYPE_TEXT, PMAINT_PARAMETER_REQUIRED,
     "The branch whose history the table takes over."},
    {NULL},
};

const pmaint_procedure pmaint__fast_forward_procedure = {
    .struct_size = sizeof(pmaint_procedure),
    .flags = PMAINT_PROCEDURE_DELETES | PMAINT_PROCEDURE_REWRITES_STATE,
    .name = "fast_forward",
    .summary = "Replace the table's history with that of a branch",
    .description = "From the branch's earliest snapshot on, the table loses its own snapshots, "
                   "tags and schemas, and the files that only they use. A dry run lists them. "
                   "Stop the table's writers first.",
    .parameters = PARAMETERS,
    .run = run_procedure,
};
