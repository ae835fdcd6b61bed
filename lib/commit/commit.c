#include "commit/compose.h"
#include "commit/gate.h"
#include "commit/hint.h"
#include "commit/listed_partitions.h"
#include "commit/publish.h"
#include "commit/staging.h"

typedef struct attempt {
    pmaint_draft draft;
    const pmaint_root *snapshot;
    pmaint_publication file;
    pmaint_changes changes;
    bool mends_hint;
} attempt;

/* A listing can miss every snapshot while they come and go, but not time after time. */
#define MOST_EMPTY_LISTINGS 3

static pmaint_error *find_latest(const pmaint_root **out, pmaint_run *run)
{
    pmaint_hint latest;
    pmaint_ids ids = {0};

    *out = NULL;
    PMAINT_TRY(pmaint__read_hint(&latest, run, PMAINT_SNAPSHOT, run->branch, "LATEST"));
    for (int i = 0; !ids.count && i < MOST_EMPTY_LISTINGS; i++)
        PMAINT_TRY(pmaint__list_ids(&ids, run->table, run->branch, "snapshot", run->pool));
    if (!ids.count)
        return latest.exists
                   ? pmaint__fail(PMAINT_ECORRUPT, "the table has a LATEST hint, but no snapshot")
                   : NULL;
    PMAINT_TRY(pmaint__find_snapshot(out, run, run->branch, ids.items[ids.count - 1]));
    return *out ? pmaint__root_check(*out)
                : pmaint__fail(PMAINT_ECONFLICT, "the table's latest snapshot cannot be found");
}

/* A new snapshot cannot carry a key of unknown meaning, and would lose the file that it names. */
static pmaint_error *refuse_suspect_keys(const pmaint_run *run, const pmaint_root *parent)
{
    const pmaint_strings *keys = &parent->snapshot->suspect_keys;

    for (size_t i = 0; i < keys->count; i++)
        PMAINT_TRY(pmaint__refuse_unknown_field(run, keys->items[i], parent->path));
    return NULL;
}

static pmaint_error *start_draft(pmaint_draft *draft)
{
    pmaint_run *run = draft->run;

    draft->total_records = draft->next_row_id = PMAINT_ABSENT;
    PMAINT_TRY(pmaint__staging_create(&draft->staging, run));
    PMAINT_TRY(find_latest(&draft->parent, run));
    if (!draft->parent)
        return NULL;
    draft->index_manifest = draft->parent->snapshot->index_manifest;
    draft->next_row_id = draft->parent->snapshot->next_row_id;
    return pmaint__manifests_of(&draft->base, run, draft->parent);
}

/* A run that died just after its commit has left LATEST behind. Other writers see to their own. */
static pmaint_error *list_forgotten_hint(attempt *now)
{
    const pmaint_root *latest = now->draft.parent;
    const char *writer = latest ? latest->snapshot->writer_version : NULL;
    pmaint_run *run = now->draft.run;
    pmaint_hint hint;

    if (!writer || !pmaint__after_prefix(writer, PMAINT_WRITER))
        return NULL;
    PMAINT_TRY(pmaint__read_hint(&hint, run, PMAINT_SNAPSHOT, run->branch, "LATEST"));
    now->mends_hint = hint.exists && hint.id < latest->id;
    if (now->mends_hint)
        PMAINT_PUSH(&now->changes, run->pool,
                    (pmaint_change){PMAINT_UPDATE, "hint", hint.path, (int64_t)strlen(latest->name),
                                    "an earlier run has left it behind"});
    return NULL;
}

static pmaint_error *list_changes(attempt *now)
{
    const pmaint_draft *draft = &now->draft;
    const pmaint_root *snapshot = now->snapshot;
    apr_pool_t *pool = draft->run->pool;
    const char *reason;

    for (size_t i = 0; i < draft->changes.count; i++)
        PMAINT_PUSH(&now->changes, pool, draft->changes.items[i]);
    if (!snapshot)
        return list_forgotten_hint(now);
    PMAINT_TRY(pmaint__format(&reason, pool, "%s uses it", snapshot->label));
    PMAINT_TRY(pmaint__staging_changes(&now->changes, draft->staging, reason));
    PMAINT_PUSH(&now->changes, pool,
                (pmaint_change){PMAINT_CREATE, "snapshot", snapshot->path,
                                (int64_t)snapshot->json.size, draft->reason});
    return NULL;
}

static pmaint_error *try_commit(attempt *now, pmaint_drafter drafter, void *payload)
{
    pmaint_draft *draft = &now->draft;
    pmaint_run *run = draft->run;

    PMAINT_TRY(start_draft(draft));
    PMAINT_TRY(drafter(draft, payload));
    if (draft->kind && draft->parent)
        PMAINT_TRY(refuse_suspect_keys(run, draft->parent));
    if (draft->kind) {
        PMAINT_TRY(pmaint__staging_prepare(draft));
        PMAINT_TRY(pmaint__compose(&now->snapshot, draft));
    }
    PMAINT_TRY(list_changes(now));
    PMAINT_TRY(pmaint__gate(run, now->changes.items, now->changes.count));
    if (!now->snapshot || run->call->dry_run)
        return NULL;
    now->file =
        (pmaint_publication){now->snapshot->path, now->snapshot->json, draft->parent, false};
    return pmaint__publish(run, &now->file);
}

/* A file of the parent can be missing because the parent has been superseded and has expired. */
static pmaint_error *explain_missing_file(pmaint_error *missing, const pmaint_draft *draft)
{
    const pmaint_root *latest = NULL;
    pmaint_error *err = find_latest(&latest, draft->run);

    if (err || latest == draft->parent)
        return pmaint__first(missing, err);
    pmaint_error_free(missing);
    return pmaint__fail(PMAINT_ECONFLICT, "%s has been superseded meanwhile", draft->parent->label);
}

/* A hint that lags does no harm, so the commit has succeeded even if this fails. */
static pmaint_error *write_hint(pmaint_run *run, const pmaint_root *snapshot)
{
    pmaint_error *failure = pmaint__write_latest(run, snapshot->id);

    if (!failure)
        failure = pmaint__mend_latest(run);

    pmaint_error *err = failure
                            ? pmaint__warn(run, "the commit is made, but its hint may not be: %s",
                                           pmaint_error_message(failure))
                            : NULL;
    pmaint_error_free(failure);
    return err;
}

static pmaint_error *conclude(attempt *done)
{
    pmaint_run *run = done->draft.run;
    const pmaint_root *snapshot = done->snapshot;

    PMAINT_TRY(
        pmaint__changes_add(run->result, run->table, done->changes.items, done->changes.count));
    if (snapshot || !pmaint_result_total(run->result, "snapshot_id"))
        PMAINT_TRY(pmaint__result_set_total(
            run->result, "snapshot_id", pmaint__integer(snapshot ? snapshot->id : PMAINT_ABSENT)));
    if (done->mends_hint && !run->call->dry_run)
        PMAINT_TRY(write_hint(run, done->draft.parent));
    if (!snapshot)
        return pmaint__staging_discard(done->draft.staging);
    if (pmaint__is_unguarded(run) && run->call->unguarded_id && !*run->call->unguarded_id)
        *run->call->unguarded_id = snapshot->id;
    PMAINT_TRY(pmaint__warn_if_unguarded(run));
    if (run->call->dry_run)
        return NULL;
    PMAINT_TRY(write_hint(run, snapshot));
    return pmaint__relist_partitions(run, &done->draft.changed_partitions,
                                     done->draft.expires_partitions);
}

pmaint_error *pmaint__commit(pmaint_run *run, pmaint_drafter drafter, void *payload)
{
    for (int round = 0;; round++) {
        attempt now = {.draft.run = run};
        pmaint_error *err = try_commit(&now, drafter, payload);

        if (now.file.may_exist && now.draft.may_be_published)
            *now.draft.may_be_published = true;
        if (!err)
            return conclude(&now);
        if (pmaint__is(err, PMAINT_ENOTFOUND) && now.draft.parent && !now.file.may_exist)
            err = explain_missing_file(err, &now.draft);
        /* What cannot be removed is an orphan, and no reason to give up. */
        if (now.draft.staging && !now.file.may_exist)
            pmaint_error_free(pmaint__staging_discard(now.draft.staging));
        if (!pmaint__is(err, PMAINT_ECONFLICT) || round + 1 == PMAINT_MOST_ATTEMPTS)
            return err;
        pmaint_error_free(err);
        PMAINT_TRY(pmaint__back_off(run, round));
    }
}
