/* Pointing EARLIEST past a gap in the snapshot ids, at which Java's readers and expiry stall. */
#include "ops/procedures.h"
#include "paimonmaint/expire.h"
#include "reclaim/plan.h"
#include "table/pins.h"

typedef struct repair {
    int64_t id;
    int64_t previous_id;
} repair;

/* As Java finds it: by the hint if that names a snapshot, and otherwise by the listing. */
static int64_t apparent_earliest(const pmaint_ids *ids, const pmaint_hint *hint)
{
    for (size_t i = 0; i < ids->count; i++)
        if (ids->items[i] == hint->id)
            return hint->id;
    return ids->items[0];
}

/* Java refuses to read a snapshot by its id if that is below the hint. */
static pmaint_error *refuse_hiding_pins(pmaint_run *run, int64_t first_id, int64_t last_id)
{
    pmaint_pins pins = {0};

    PMAINT_TRY(pmaint__add_catalog_pins(&pins, run, run->branch));
    for (size_t i = 0; i < pins.count; i++)
        if (pins.items[i].snapshot_id >= first_id && pins.items[i].snapshot_id <= last_id)
            return pmaint__fail(PMAINT_EREFUSED,
                                "'%s' needs snapshot %" PRId64
                                ", which lies before the gap, and could then no longer read it",
                                pins.items[i].holder, pins.items[i].snapshot_id);
    return NULL;
}

static pmaint_error *plan_repair(pmaint_plan *plan, void *payload)
{
    pmaint_run *run = plan->run;
    repair *job = payload;
    pmaint_hint hint;
    pmaint_ids ids;

    PMAINT_TRY(pmaint__read_hint(&hint, run, PMAINT_SNAPSHOT, run->branch, "EARLIEST"));
    PMAINT_TRY(pmaint__list_ids(&ids, run->table, run->branch, "snapshot", run->pool));
    if (!ids.count)
        return pmaint__fail(PMAINT_ENOTFOUND, "the table has no snapshot");

    size_t first = ids.count - 1;
    while (first > 0 && ids.items[first - 1] == ids.items[first] - 1)
        first--;
    job->previous_id = apparent_earliest(&ids, &hint);
    if (job->id < ids.items[first] || (job->id > ids.items[first] && job->id != job->previous_id))
        return pmaint__fail(PMAINT_EINVAL,
                            "snapshot %" PRId64 " cannot be the earliest: the snapshots run "
                            "without a gap from %" PRId64 " to the latest, %" PRId64,
                            job->id, ids.items[first], ids.items[ids.count - 1]);
    if (job->previous_id < job->id)
        PMAINT_TRY(refuse_hiding_pins(run, job->previous_id, ids.items[first - 1]));
    PMAINT_TRY(pmaint__find_snapshot(&plan->survivor, run, run->branch, job->id));
    if (!plan->survivor)
        return pmaint__fail(PMAINT_ECONFLICT, "snapshot %" PRId64 " has just vanished", job->id);
    return pmaint__plan_hint(plan, &hint, job->id);
}

static pmaint_error *repair_hint(pmaint_run *run, const void *id)
{
    repair job = {*(const int64_t *)id};

    PMAINT_TRY(pmaint__reclaim(run, plan_repair, &job));
    PMAINT_TRY(pmaint__result_set_total(run->result, "previous_earliest_snapshot_id",
                                        pmaint__integer(job.previous_id)));
    return pmaint__result_set_total(run->result, "current_earliest_snapshot_id",
                                    pmaint__integer(job.id));
}

pmaint_status pmaint_repair_earliest_snapshot(pmaint_result **out, pmaint_table *table,
                                              int64_t snapshot_id, pmaint_call *call,
                                              pmaint_error **err)
{
    static const pmaint_operation REPAIR = {"repair_earliest_snapshot", repair_hint};

    return pmaint__run(out, table, &REPAIR, &snapshot_id, call, err);
}

static pmaint_status run_procedure(pmaint_result **out, pmaint_table *table,
                                   const pmaint_arguments *arguments, pmaint_call *call,
                                   void *payload, pmaint_error **err)
{
    int64_t id = pmaint_value_integer(pmaint_arguments_get(arguments, "snapshot_id"));

    (void)payload;
    return pmaint_repair_earliest_snapshot(out, table, id, call, err);
}

static const pmaint_parameter PARAMETERS[] = {
    {"snapshot_id", NULL, PMAINT_TYPE_INTEGER, PMAINT_PARAMETER_REQUIRED,
     "The first snapshot after the last gap in the ids."},
    {NULL},
};

const pmaint_procedure pmaint__repair_earliest_snapshot_procedure = {
    .struct_size = sizeof(pmaint_procedure),
    .flags = PMAINT_PROCEDURE_CHANGES,
    .name = "repair_earliest_snapshot",
    .summary = "Point the EARLIEST hint past a gap in the snapshot ids",
    .description = "It writes only the hint. The snapshots before the gap stay until "
                   "expire_snapshots removes them.",
    .parameters = PARAMETERS,
    .run = run_procedure,
};
