#include "ops/expire_snapshots.h"

#include "commit/hint.h"
#include "format/options.h"
#include "ops/procedures.h"
#include "reclaim/plan.h"
#include "table/lake.h"
#include "table/manifests.h"

#define KNOWN_OPTIONS (PMAINT_RETENTION_OPTIONS | PMAINT_EXPIRE_WRITER_GRACE)

typedef struct request {
    const pmaint_expire_options *options;
    const pmaint_pin *lifted;
} request;

typedef struct expiry {
    const pmaint_pin *lifted;
    pmaint_retention retention;
    int64_t writer_grace_ms;
    bool keeps_changelogs;
    bool ignores_consumers;
    pmaint_roots snapshots;
    pmaint_selection selection;
} expiry;

static pmaint_error *configure(expiry *job, const pmaint_run *run,
                               const pmaint_expire_options *theirs)
{
    pmaint_expire_options given;

    PMAINT_TRY(pmaint__copy_options(&given, sizeof given, theirs, KNOWN_OPTIONS));
    PMAINT_TRY(pmaint__snapshot_retention(&job->retention, run, &given));
    PMAINT_TRY(pmaint__changelogs_outlive(&job->keeps_changelogs, run, &job->retention));
    /* Only where the table itself keeps changelogs can its consumers be known to read them. */
    PMAINT_TRY(pmaint__changelogs_outlive(&job->ignores_consumers, run, NULL));
    if (job->ignores_consumers)
        PMAINT_TRY(
            pmaint__option_flag(&job->ignores_consumers, run->options, "consumer.changelog-only"));
    if (!(given.set & PMAINT_EXPIRE_WRITER_GRACE))
        return pmaint__option_number(&job->writer_grace_ms, run->options,
                                     "maintenance.writer-grace");
    job->writer_grace_ms = given.writer_grace_ms;
    return job->writer_grace_ms < 0
               ? pmaint__fail(PMAINT_EINVAL, "writer_grace must not be negative")
               : NULL;
}

static pmaint_error *add_reader_pins(pmaint_pins *pins, pmaint_run *run, const expiry *job)
{
    if (!job->ignores_consumers)
        PMAINT_TRY(pmaint__add_consumer_pins(pins, run, run->branch));
    return pmaint__add_catalog_pins(pins, run, run->branch);
}

/* A writer that overwrites the script's commit builds on the snapshot before it. */
static pmaint_error *add_commit_pin(pmaint_pins *pins, const pmaint_run *run)
{
    int64_t id = run->call->unguarded_id ? *run->call->unguarded_id : 0;
    const char *name;

    if (!id)
        return NULL;
    PMAINT_TRY(pmaint__format(&name, run->pool, "snapshot-%" PRId64, id));
    PMAINT_PUSH(pins, run->pool, (pmaint_pin){"unlocked commit", name, id - 1});
    return NULL;
}

static void lift(pmaint_pins *pins, const pmaint_pin *lifted)
{
    size_t kept = 0;

    for (size_t i = 0; i < pins->count; i++)
        if (!pmaint__equal(pins->items[i].kind, lifted->kind) ||
            !pmaint__equal(pins->items[i].holder, lifted->holder))
            pins->items[kept++] = pins->items[i];
    pins->count = kept;
}

/* A commit that has gone since the plan was made would be a changelog without its files. */
static pmaint_error *require_present(pmaint_run *run, const pmaint_root *changelog)
{
    const pmaint_root *now;

    PMAINT_TRY(pmaint__find_snapshot(&now, run, run->branch, changelog->id));
    if (!now)
        PMAINT_TRY(pmaint__find_root(&now, run, PMAINT_CHANGELOG, run->branch, changelog->name));
    return pmaint__is_same_commit(now, changelog)
               ? NULL
               : pmaint__fail(PMAINT_ECONFLICT, "another process has removed %s", changelog->label);
}

static pmaint_error *recheck(pmaint_plan *plan, void *payload)
{
    const pmaint_root *newest = plan->departures.items[plan->departures.count - 1].root;
    pmaint_pins pins = {0};

    /* Expiry takes the oldest first, and a rollback the newest, so the two ends stand for all. */
    if (plan->arrivals.count) {
        PMAINT_TRY(require_present(plan->run, plan->arrivals.items[0]));
        PMAINT_TRY(require_present(plan->run, plan->arrivals.items[plan->arrivals.count - 1]));
    }
    PMAINT_TRY(add_reader_pins(&pins, plan->run, payload));

    const pmaint_pin *pin = pmaint__lowest_pin(&pins);
    if (pin && pin->snapshot_id <= newest->id)
        return pmaint__fail(PMAINT_ECONFLICT, "%s '%s' has come to need snapshot %" PRId64,
                            pin->kind, pin->holder, pin->snapshot_id);
    return NULL;
}

/* One that is damaged, or that an expiry by Java has half deleted, would be a broken changelog. */
static pmaint_error *can_become_changelog(bool *out, const pmaint_run *run, const pmaint_root *root)
{
    pmaint_file_info info;
    const char *list;

    *out = root->snapshot;
    if (!root->snapshot || !root->snapshot->changes.name)
        return NULL;
    PMAINT_TRY(pmaint__format(&list, run->pool, PMAINT_MANIFEST_FOLDER "%s",
                              root->snapshot->changes.name));

    pmaint_error *err = pmaint__table_stat(&info, run->table, list, run->pool);
    *out = !err;
    return pmaint__ignore(err, PMAINT_ENOTFOUND);
}

static pmaint_error *plan_changelogs(pmaint_plan *plan, const expiry *job)
{
    pmaint_run *run = plan->run;
    pmaint_root *changelog = NULL;
    pmaint_hint latest;

    for (size_t i = 0; i < job->selection.expiring; i++) {
        const pmaint_root *snapshot = job->snapshots.items[i];
        bool is_whole;

        PMAINT_TRY(can_become_changelog(&is_whole, run, snapshot));
        if (!is_whole) {
            PMAINT_TRY(pmaint__warn(run, "%s has lost its changelog, and is not kept as one",
                                    snapshot->label));
            continue;
        }
        PMAINT_TRY(pmaint__root_make(&changelog, PMAINT_CHANGELOG, run->branch, snapshot->name,
                                     snapshot->json, run->pool));
        PMAINT_TRY(pmaint__plan_publish(plan, changelog, 0,
                                        "the table keeps changelogs longer than snapshots"));
    }
    if (!changelog)
        return NULL;
    PMAINT_TRY(pmaint__read_hint(&latest, run, PMAINT_CHANGELOG, run->branch, "LATEST"));
    return pmaint__plan_hint(plan, &latest, changelog->id);
}

static pmaint_error *plan_departures(pmaint_plan *plan, const expiry *job, int64_t latest_id)
{
    bool leaves_appends = job->keeps_changelogs &&
                          pmaint__option_is(plan->run->options, "changelog-producer", "none");

    if (job->keeps_changelogs)
        PMAINT_TRY(plan_changelogs(plan, job));
    for (size_t i = 0; i < job->selection.expiring; i++) {
        const pmaint_root *root = job->snapshots.items[i], *next = job->snapshots.items[i + 1];
        pmaint_departure departure = {.root = root, .leaves_appends = leaves_appends};

        if (next->id - 1 == root->id && next->snapshot)
            departure.next_delta = next->snapshot->delta;
        PMAINT_TRY(pmaint__plan_retire(plan, departure,
                                       pmaint__expiry_reason(root, latest_id, &job->retention)));
    }
    plan->survivor = job->snapshots.items[job->selection.expiring];
    plan->recheck = recheck;
    return NULL;
}

static pmaint_error *plan_expiry(pmaint_plan *plan, void *payload)
{
    pmaint_run *run = plan->run;
    expiry *job = payload;
    const pmaint_roots *snapshots = &job->snapshots;
    pmaint_pins pins = {0};
    pmaint_hint earliest, latest;
    bool complete;

    plan->adopts = plan->minds_damage = true;
    PMAINT_TRY(pmaint__read_hint(&latest, run, PMAINT_SNAPSHOT, run->branch, "LATEST"));
    PMAINT_TRY(pmaint__read_roots(&job->snapshots, &complete, run, PMAINT_SNAPSHOT, run->branch));
    if (!complete)
        return pmaint__fail(PMAINT_ECONFLICT,
                            "the latest snapshot vanished while it was being read");
    job->selection = (pmaint_selection){0};
    if (!snapshots->count)
        return NULL;

    int64_t latest_id = snapshots->items[snapshots->count - 1]->id;
    PMAINT_TRY(add_reader_pins(&pins, run, job));
    PMAINT_TRY(pmaint__add_writer_pins(&pins, run, snapshots, job->writer_grace_ms));
    PMAINT_TRY(add_commit_pin(&pins, run));
    if (job->lifted)
        lift(&pins, job->lifted);
    job->selection = pmaint__select_expiring(snapshots, latest_id, &job->retention, &pins);
    if (job->selection.due && !run->call->is_forecast)
        PMAINT_TRY(pmaint__refuse_blind_expiry(run));

    /* Java trusts a LATEST whose successor is absent, as that of a lagging one is about to be. */
    int64_t survivor_id = snapshots->items[job->selection.expiring]->id;
    if (latest.id != PMAINT_ABSENT && (latest.id < survivor_id || latest.id > latest_id))
        PMAINT_TRY(pmaint__plan_hint(plan, &latest, latest_id));
    if (job->selection.expiring)
        PMAINT_TRY(plan_departures(plan, job, latest_id));
    /* "Nothing is due" must not be the answer only because a snapshot's time cannot be read. */
    for (size_t i = 0; !job->selection.expiring && i < snapshots->count; i++)
        PMAINT_TRY(pmaint__root_check(snapshots->items[i]));
    PMAINT_TRY(pmaint__read_hint(&earliest, run, PMAINT_SNAPSHOT, run->branch, "EARLIEST"));
    return pmaint__plan_hint(plan, &earliest, survivor_id);
}

static pmaint_error *report(pmaint_run *run, expiry *job)
{
    int64_t expired = pmaint__changes_count(run->result, "snapshot", PMAINT_DELETE);
    int64_t earliest = job->snapshots.count ? job->snapshots.items[expired]->id : PMAINT_ABSENT;

    if ((size_t)expired < job->selection.expiring)
        job->selection = (pmaint_selection){.due = job->selection.due, .expiring = (size_t)expired};
    PMAINT_TRY(pmaint__result_set_total(run->result, "snapshots", pmaint__integer(expired)));
    PMAINT_TRY(
        pmaint__result_set_total(run->result, "earliest_snapshot", pmaint__integer(earliest)));
    return pmaint__report_selection(run, &job->snapshots, &job->selection, &job->retention);
}

static pmaint_error *expire(pmaint_run *run, const void *arguments)
{
    const request *given = arguments;
    expiry job = {.lifted = given->lifted};

    PMAINT_TRY(configure(&job, run, given->options));

    pmaint_error *err = pmaint__reclaim(run, plan_expiry, &job);
    if (err && !pmaint_result_row_count(run->result))
        return err;
    if (!err && pmaint_result_row_count(run->result))
        err = pmaint__mend_latest(run);
    return pmaint__first(err, report(run, &job));
}

static const pmaint_operation EXPIRE = {"expire_snapshots", expire};

pmaint_status pmaint_expire_snapshots(pmaint_result **out, pmaint_table *table,
                                      const pmaint_expire_options *options, pmaint_call *call,
                                      pmaint_error **err)
{
    return pmaint__run(out, table, &EXPIRE, &(request){options}, call, err);
}

pmaint_error *pmaint__forecast_expiry(pmaint_result **out, const pmaint_run *run,
                                      const pmaint_expire_options *options,
                                      const pmaint_pin *lifted)
{
    pmaint_error *err;
    pmaint_call *call;

    *out = NULL;
    PMAINT_TRY(pmaint__call_forecast(&call, run->call, run->pool));
    pmaint__run(out, run->table, &EXPIRE, &(request){options, lifted}, call, &err);
    return err;
}

static pmaint_status run_procedure(pmaint_result **out, pmaint_table *table,
                                   const pmaint_arguments *arguments, pmaint_call *call,
                                   void *payload, pmaint_error **err)
{
    pmaint_expire_options options = pmaint__retention_arguments(arguments);

    (void)payload;
    options.set |= pmaint__argument_integer(&options.writer_grace_ms, arguments, "writer_grace",
                                            PMAINT_EXPIRE_WRITER_GRACE);
    return pmaint_expire_snapshots(out, table, &options, call, err);
}

static const pmaint_parameter PARAMETERS[] = {
    {"retain_max", NULL, PMAINT_TYPE_INTEGER, 0,
     "Keep at most this many snapshots, whatever their age. Default: snapshot.num-retained.max."},
    {"retain_min", NULL, PMAINT_TYPE_INTEGER, 0,
     "Keep at least this many. Default: snapshot.num-retained.min, or 10."},
    {"older_than", NULL, PMAINT_TYPE_TIME, 0,
     "Expire the snapshots that were superseded before this time. Default: now minus "
     "snapshot.time-retained, or an hour ago."},
    {"max_deletes", NULL, PMAINT_TYPE_INTEGER, 0,
     "Expire at most this many in one run. Default: snapshot.expire.limit, or 50."},
    {"options", NULL, PMAINT_TYPE_TEXT, 0, PMAINT_OPTIONS_HELP},
    {"writer_grace", NULL, PMAINT_TYPE_DURATION, 0,
     "Keep each streaming writer's last snapshot this long, so that it can restart; 0 lifts this. "
     "Default: maintenance.writer-grace, or 3 d."},
    {NULL},
};

const pmaint_procedure pmaint__expire_snapshots_procedure = {
    .struct_size = sizeof(pmaint_procedure),
    .flags = PMAINT_PROCEDURE_DELETES,
    .name = "expire_snapshots",
    .summary = "Expire old snapshots, and delete the files that only they use",
    .description = "Whatever a tag, branch, changelog or consumer needs stays. The result says "
                   "what keeps the oldest snapshot that is left.",
    .parameters = PARAMETERS,
    .run = run_procedure,
};
