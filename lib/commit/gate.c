#include "commit/gate.h"

#include "commit/limits.h"
#include "commit/trail.h"
#include "table/freeze.h"
#include "table/pins.h"

static pmaint_error *ask_approver(pmaint_result **shown, pmaint_run *run,
                                  const pmaint_change *changes, size_t count)
{
    PMAINT_TRY(pmaint__changes_create(shown, run->call->dry_run));
    PMAINT_TRY(pmaint__changes_add(*shown, run->table, changes, count));
    return run->call->approve(*shown, run->call->approve_payload);
}

static bool takes_away(const pmaint_change *changes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (changes[i].action == PMAINT_DELETE || changes[i].action == PMAINT_DROP)
            return true;
    return false;
}

pmaint_error *pmaint__gate_plan(pmaint_run *run, const pmaint_change *changes, size_t count,
                                size_t first)
{
    pmaint_result *shown = NULL;

    PMAINT_TRY(pmaint__call_check(run->call, run->context));
    if (takes_away(changes, count)) {
        PMAINT_TRY(pmaint__refuse_if_frozen(run));
        PMAINT_TRY(pmaint__require_answer_of_fluss(run));
        PMAINT_TRY(pmaint__check_limits(run, pmaint__toll_of(run->result, changes, count)));
    }

    pmaint_error *err =
        count && run->call->approve ? ask_approver(&shown, run, changes, count) : NULL;
    pmaint_result_free(shown);
    return err || !count ? err : pmaint__trail_announce(run, changes, first);
}

pmaint_error *pmaint__gate(pmaint_run *run, const pmaint_change *changes, size_t count)
{
    return pmaint__gate_plan(run, changes, count, count);
}

pmaint_error *pmaint__gate_tidying(pmaint_run *run)
{
    return run->trail ? NULL : pmaint__trail_announce(run, NULL, 0);
}

bool pmaint__gate_wants_forecast(const pmaint_run *run)
{
    return run->call->approve || pmaint__has_limits(run);
}

pmaint_error *pmaint__gate_forecast(pmaint_run *run, const pmaint_result *forecast)
{
    PMAINT_TRY(pmaint__check_limits(run, pmaint__toll_of(forecast, NULL, 0)));
    if (!pmaint_result_row_count(forecast) || !run->call->approve)
        return NULL;
    return run->call->approve(forecast, run->call->approve_payload);
}

pmaint_error *pmaint__gate_whole(pmaint_run *run, pmaint_error *(*body)(pmaint_run *, const void *),
                                 const void *arguments)
{
    pmaint_result *forecast;
    pmaint_error *err;
    pmaint_call *call;

    PMAINT_TRY(pmaint__refuse_if_frozen(run));
    if (!pmaint__has_limits(run))
        return NULL;
    PMAINT_TRY(pmaint__call_forecast(&call, run->call, run->pool));
    if (pmaint__run(&forecast, run->table, &(pmaint_operation){run->operation, body}, arguments,
                    call, &err) == PMAINT_OK)
        err = pmaint__check_limits(run, pmaint__toll_of(forecast, NULL, 0));
    pmaint_result_free(forecast);
    return err;
}

pmaint_error *pmaint__refuse_unknown_field(const pmaint_run *run, const char *field,
                                           const char *file)
{
    if (pmaint__strings_contain(&run->call->allowed_fields, field))
        return NULL;
    return pmaint__fail(PMAINT_EREFUSED,
                        "%s has the field '%s', which this release does not know and which seems "
                        "to name a file: upgrade, or pass --allow_unknown_fields %s",
                        file, field, field);
}
