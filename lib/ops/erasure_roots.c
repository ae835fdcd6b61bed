/* check_erasure: which roots may hold deleted rows, and what pins them. */
#include "format/options.h"
#include "ops/erasure.h"
#include "table/lake.h"

typedef struct trial {
    pmaint_erasure *job;
    pmaint_run *run;
    pmaint_map proven; /* The clean roots by their base lists, which copies of them share. */
} trial;

static pmaint_error *vouch_for(trial *all, const pmaint_root *root)
{
    return pmaint__map_put(&all->proven, pmaint__bytes(root->snapshot->base.name), (void *)root,
                           all->run->pool);
}

static bool is_proven(const trial *all, const pmaint_root *root)
{
    const pmaint_root *twin =
        root->snapshot ? pmaint__map_get(&all->proven, pmaint__bytes(root->snapshot->base.name))
                       : NULL;

    return twin && twin->id == root->id &&
           pmaint__equal(twin->snapshot->delta.name, root->snapshot->delta.name);
}

static bool is_of(const pmaint_root *root, pmaint_root_kind kind, const char *branch)
{
    return !root->is_held && root->kind == kind && pmaint__equal(root->branch, branch);
}

/* Whether a snapshot is as clean as its parent. An overwrite can bring old files back. */
static pmaint_error *inherits(bool *out, const trial *all, const pmaint_root *parent,
                              const pmaint_root *root)
{
    const char *kind = root->snapshot->commit_kind;
    bool is_old = false;

    if (!pmaint__equal(root->snapshot->statistics, parent->snapshot->statistics))
        PMAINT_TRY(pmaint__doubt_statistics(&is_old, all->job, root));
    *out = !is_old && root->id - 1 == parent->id &&
           (pmaint__equal(kind, "APPEND") || pmaint__equal(kind, "COMPACT") ||
            pmaint__equal(kind, "ANALYZE"));
    return NULL;
}

static pmaint_error *proves_itself(bool *out, const trial *all, const pmaint_root *root)
{
    pmaint_findings doubts;

    *out = false;
    if (root->id < all->job->snapshot_id)
        return NULL;
    PMAINT_TRY(pmaint__doubt_root(&doubts, all->job, root, false));
    *out = !doubts.count;
    return NULL;
}

static pmaint_error *find_witness(trial *all)
{
    pmaint_erasure *job = all->job;
    const pmaint_roots *snapshots = &job->snapshots;
    size_t first = 0;

    for (size_t i = 0; i < snapshots->count; i++) {
        bool is_clean = false;

        if (first < i)
            PMAINT_TRY(inherits(&is_clean, all, snapshots->items[i - 1], snapshots->items[i]));
        if (!is_clean)
            PMAINT_TRY(proves_itself(&is_clean, all, snapshots->items[i]));
        if (!is_clean)
            first = i + 1;
    }
    job->witness = first < snapshots->count ? snapshots->items[first] : NULL;
    for (size_t i = first; i < snapshots->count; i++)
        PMAINT_TRY(vouch_for(all, snapshots->items[i]));
    return NULL;
}

/* What it takes to make a witness. */
static pmaint_error *find_in_latest(pmaint_erasure *job)
{
    const pmaint_root *latest = job->snapshots.items[job->snapshots.count - 1];
    bool rewrites = false, has_manifests = false;
    pmaint_findings doubts;

    PMAINT_TRY(pmaint__doubt_root(&doubts, job, latest, true));
    PMAINT_TRY(pmaint__doubt_statistics(&job->drops_statistics, job, latest));
    for (size_t i = 0; i < doubts.count; i++) {
        has_manifests |= doubts.items[i].stage == PMAINT_STAGE_MANIFESTS;
        rewrites |= doubts.items[i].stage < PMAINT_STAGE_MANIFESTS;
        PMAINT_PUSH(&job->findings, job->run->pool, doubts.items[i]);
    }
    if (rewrites && !has_manifests)
        PMAINT_FIND(job, PMAINT_STAGE_MANIFESTS, "manifest", "manifest/",
                    "the entries of the rewritten files will keep their minima and maxima");
    return NULL;
}

static pmaint_error *find_consumer(pmaint_erasure *job, const pmaint_pin *pin)
{
    apr_pool_t *pool = job->run->pool;
    pmaint_finding found = {PMAINT_STAGE_PINS, "consumer"};
    const char *flags;

    PMAINT_TRY(pmaint__consumer_path(&found.path, job->run->branch, pin->holder, pool));
    PMAINT_TRY(pmaint__format(&found.reason, pool, "consumer '%s' pins snapshot %" PRId64,
                              pin->holder, pin->snapshot_id));
    PMAINT_TRY(pmaint__with_shell_word(&flags, "--consumer_id", pin->holder, pool));
    found.cost = "the consumer's position, with all that it has not read. To keep it, let it "
                 "catch up after the steps above, and check again";
    if (job->witness) {
        PMAINT_TRY(
            pmaint__format(&flags, pool, "%s --next_snapshot %" PRId64, flags, job->witness->id));
        found.cost = "the changes that the consumer skips. Stop its job first, or let it catch up";
    }
    PMAINT_TRY(
        pmaint__command_line(&found.command, job->run, job->run->branch, "reset_consumer", flags));
    PMAINT_PUSH(&job->findings, pool, found);
    return NULL;
}

static pmaint_error *find_pin(pmaint_erasure *job, const pmaint_pin *pin)
{
    const char *reason;

    if (pmaint__equal(pin->kind, "consumer"))
        return find_consumer(job, pin);
    PMAINT_TRY(pmaint__format(&reason, job->run->pool, "%s '%s' pins snapshot %" PRId64, pin->kind,
                              pin->holder, pin->snapshot_id));
    if (pmaint__equal(pin->kind, "writer"))
        PMAINT_FIND(job, PMAINT_STAGE_SNAPSHOTS, "writer", NULL, reason);
    else
        PMAINT_FIND(
            job, PMAINT_STAGE_PINS, "catalog", NULL, reason,
            pmaint__is_lake(job->run)
                ? "write to the table through Fluss, until it has tiered past the steps above"
                : "have its holder release the snapshot");
    return NULL;
}

static pmaint_error *find_history(pmaint_erasure *job)
{
    pmaint_run *run = job->run;
    const pmaint_root *first = job->snapshots.items[0];
    int64_t end = job->witness ? job->witness->id : INT64_MAX, grace_ms;
    int64_t last = PMAINT_MIN(end - 1, job->snapshots.items[job->snapshots.count - 1]->id);
    pmaint_pins pins = {0};
    const char *reason;

    if (job->witness == first)
        return NULL;
    PMAINT_TRY(pmaint__format(&reason, run->pool,
                              "snapshots %" PRId64 " to %" PRId64
                              " keep old data files, changelogs, indexes and manifests",
                              first->id, last));
    PMAINT_FIND(job, PMAINT_STAGE_SNAPSHOTS, "snapshots", first->path, reason);
    PMAINT_TRY(pmaint__option_number(&grace_ms, run->options, "maintenance.writer-grace"));
    PMAINT_TRY(pmaint__add_consumer_pins(&pins, run, run->branch));
    PMAINT_TRY(pmaint__add_catalog_pins(&pins, run, run->branch));
    PMAINT_TRY(pmaint__add_writer_pins(&pins, run, &job->snapshots, grace_ms));
    for (size_t i = 0; i < pins.count; i++)
        if (pins.items[i].snapshot_id < end)
            PMAINT_TRY(find_pin(job, &pins.items[i]));
    return NULL;
}

/* Changelogs are older than every snapshot, so no witness vouches for them. */
static pmaint_error *find_changelogs(pmaint_erasure *job)
{
    const pmaint_run *run = job->run;
    const char *reason = NULL, *path;

    if (job->witness != job->snapshots.items[0] &&
        (pmaint__option_text(run->options, "changelog.num-retained.min") ||
         pmaint__option_text(run->options, "changelog.num-retained.max") ||
         pmaint__option_text(run->options, "changelog.time-retained")))
        reason = "expired snapshots live on as changelogs, with the rows that they changed";
    for (size_t i = 0; i < job->survey.roots.count; i++)
        if (is_of(job->survey.roots.items[i], PMAINT_CHANGELOG, run->branch))
            reason = "long-lived changelogs keep the rows that were written and retracted";
    PMAINT_TRY(pmaint__in_branch(&path, run->branch, run->pool, "changelog/"));
    if (reason)
        PMAINT_FIND(job, PMAINT_STAGE_CHANGELOGS, "changelog", path, reason);
    return NULL;
}

static pmaint_error *find_named(pmaint_erasure *job, pmaint_finding found, const char *action,
                                const char *flag, const char *name)
{
    if (strchr(name, ',')) {
        found.cost = "a comma separates names on the command line, so rename it and check again";
    } else {
        PMAINT_TRY(pmaint__with_shell_word(&flag, flag, name, job->run->pool));
        PMAINT_TRY(pmaint__erasing_command(&found.command, job, action, flag));
    }
    PMAINT_PUSH(&job->findings, job->run->pool, found);
    return NULL;
}

static pmaint_error *judge_tag(trial *all, const pmaint_root *tag)
{
    pmaint_finding found = {PMAINT_STAGE_NAMED_ROOTS, "tag", tag->path,
                            .cost = "the tag, and the state of the table that it keeps"};
    bool is_clean = is_proven(all, tag);

    if (!is_clean)
        PMAINT_TRY(proves_itself(&is_clean, all, tag));
    if (is_clean)
        return vouch_for(all, tag);
    PMAINT_TRY(pmaint__format(&found.reason, all->run->pool, "it keeps snapshot %" PRId64 ", %s",
                              tag->id,
                              tag->id < all->job->snapshot_id ? "from before the delete"
                                                              : "which is not provably clean"));
    return find_named(all->job, found, "delete_tag", "--tag_name", tag->name);
}

/* The delete did not happen there, so only descent from a clean snapshot of ours counts. */
static pmaint_error *descends_cleanly(bool *out, trial *all, const char *branch)
{
    const pmaint_roots *roots = &all->job->survey.roots;
    const pmaint_root *parent = NULL;

    *out = true;
    for (size_t i = 0; *out && i < roots->count; i++) {
        if (!is_of(roots->items[i], PMAINT_SNAPSHOT, branch))
            continue;
        *out = is_proven(all, roots->items[i]);
        if (!*out && parent)
            PMAINT_TRY(inherits(out, all, parent, roots->items[i]));
        parent = roots->items[i];
        if (*out)
            PMAINT_TRY(vouch_for(all, parent));
    }
    for (size_t i = 0; *out && i < roots->count; i++)
        if (!roots->items[i]->is_held && pmaint__equal(roots->items[i]->branch, branch))
            *out = is_proven(all, roots->items[i]);
    return NULL;
}

static pmaint_error *judge_branch(trial *all, const char *branch)
{
    pmaint_finding found = {PMAINT_STAGE_NAMED_ROOTS, "branch", NULL,
                            "the delete did not reach this branch, and it does not stem from a "
                            "clean snapshot",
                            "the whole branch, with its own commits and tags. It is refused while "
                            "an option such as scan.fallback-branch names the branch"};
    bool is_clean = pmaint__equal(branch, all->run->branch);

    if (!is_clean)
        PMAINT_TRY(descends_cleanly(&is_clean, all, branch));
    if (is_clean)
        return NULL;
    if (pmaint__is_main(branch)) {
        PMAINT_FIND(all->job, PMAINT_STAGE_LEFTOVERS, "branch", ".", found.reason,
                    "delete the rows on main too, and check there");
        return NULL;
    }
    PMAINT_TRY(pmaint__in_branch(&found.path, branch, all->run->pool, "%s", ""));
    return find_named(all->job, found, "delete_branch", "--branch_name", branch);
}

static pmaint_error *judge_other_roots(trial *all)
{
    const pmaint_survey *survey = &all->job->survey;

    for (size_t i = 0; i < survey->roots.count; i++)
        if (is_of(survey->roots.items[i], PMAINT_TAG, all->run->branch))
            PMAINT_TRY(judge_tag(all, survey->roots.items[i]));
    PMAINT_TRY(judge_branch(all, PMAINT_MAIN));
    for (size_t i = 0; i < survey->branches.count; i++)
        PMAINT_TRY(judge_branch(all, survey->branches.items[i]));
    for (size_t i = 0; i < survey->roots.count; i++)
        if (survey->roots.items[i]->is_held && !is_proven(all, survey->roots.items[i]))
            PMAINT_FIND(all->job, PMAINT_STAGE_BY_HAND, "hold", survey->roots.items[i]->path,
                        "a tag or a branch is being made from it, and a hold keeps its files",
                        "wait for that run to end; the hold of one that died lapses after a day");
    return NULL;
}

static pmaint_error *locate_delete(pmaint_erasure *job)
{
    const pmaint_roots *roots = &job->survey.roots;
    int64_t latest = 0;

    for (size_t i = 0; i < roots->count; i++) {
        const pmaint_root *root = roots->items[i];

        if (!is_of(root, PMAINT_SNAPSHOT, job->run->branch))
            continue;
        PMAINT_PUSH(&job->snapshots, job->run->pool, root);
        latest = root->id;
        if (root->id == job->snapshot_id)
            job->deleted_at_ms = PMAINT_MAX(job->deleted_at_ms, root->snapshot->time_ms);
    }
    if (!job->snapshots.count)
        return pmaint__fail(PMAINT_EINVAL, "there is no snapshot yet, so nothing has been deleted");
    if (job->snapshot_id > latest)
        return pmaint__fail(PMAINT_EINVAL,
                            "there is no snapshot %" PRId64 " yet: the latest is %" PRId64,
                            job->snapshot_id, latest);
    return NULL;
}

pmaint_error *pmaint__find_unerased_roots(pmaint_erasure *job)
{
    trial all = {.job = job, .run = job->run};

    PMAINT_TRY(locate_delete(job));
    PMAINT_TRY(find_witness(&all));
    if (!job->witness)
        PMAINT_TRY(find_in_latest(job));
    PMAINT_TRY(find_history(job));
    PMAINT_TRY(find_changelogs(job));
    return judge_other_roots(&all);
}
