/* Deleting consumers by their ids or by their age. Their files are not parsed, and can be torn. */
#include "base/calendar.h"
#include "base/pattern.h"
#include "format/options.h"
#include "ops/procedures.h"
#include "paimonmaint/consumer.h"
#include "reclaim/plan.h"
#include "table/pins.h"

#define EXPIRATION_TIME "consumer.expiration-time"

typedef struct clearance {
    const pmaint_pattern *including; /* NULL for all. */
    const pmaint_pattern *excluding;
    int64_t cutoff_ms; /* PMAINT_ABSENT for any age. */
    const char *reason;
} clearance;

static pmaint_error *is_named(bool *out, const clearance *job, const char *id)
{
    bool included = true, excluded = false;

    if (job->including)
        PMAINT_TRY(pmaint__pattern_matches(&included, job->including, id));
    if (job->excluding)
        PMAINT_TRY(pmaint__pattern_matches(&excluded, job->excluding, id));
    *out = included && !excluded;
    return NULL;
}

static pmaint_error *plan_one(pmaint_plan *plan, const clearance *job, const char *id)
{
    pmaint_run *run = plan->run;
    pmaint_file_info info;
    const char *path;
    bool named;

    PMAINT_TRY(is_named(&named, job, id));
    if (!named)
        return NULL;
    PMAINT_TRY(pmaint__consumer_path(&path, run->branch, id, run->pool));
    PMAINT_TRY(pmaint__table_stat(&info, run->table, path, run->pool));
    if (job->cutoff_ms != PMAINT_ABSENT && info.modified_ms <= 0)
        return pmaint__warn(run, "consumer '%s' stays, since the storage does not tell its age",
                            id);
    if (job->cutoff_ms != PMAINT_ABSENT && info.modified_ms >= job->cutoff_ms)
        return NULL;
    return pmaint__plan_step(
        plan, (pmaint_step){{PMAINT_DELETE, "consumer", path, info.size, job->reason}});
}

/* The gate can take its time, and a consumer can wake up meanwhile. */
static pmaint_error *recheck_ages(pmaint_plan *plan, void *payload)
{
    const clearance *job = payload;

    for (size_t i = 0; i < plan->steps.count; i++) {
        const char *path = plan->steps.items[i].change.path;
        pmaint_file_info info;
        pmaint_error *err = pmaint__table_stat(&info, plan->run->table, path, plan->run->pool);

        if (!err && info.modified_ms >= job->cutoff_ms)
            return pmaint__fail(PMAINT_ECONFLICT, "%s has just been written", path);
        PMAINT_TRY(pmaint__ignore(err, PMAINT_ENOTFOUND));
    }
    return NULL;
}

static pmaint_error *plan_clearance(pmaint_plan *plan, void *payload)
{
    const clearance *job = payload;
    pmaint_strings ids;

    PMAINT_TRY(pmaint__list_consumers(&ids, plan->run, plan->run->branch));
    for (size_t i = 0; i < ids.count; i++)
        PMAINT_TRY(pmaint__ignore(plan_one(plan, job, ids.items[i]), PMAINT_ENOTFOUND));
    plan->recheck = job->cutoff_ms == PMAINT_ABSENT ? NULL : recheck_ages;
    return NULL;
}

static pmaint_error *report_count(pmaint_run *run)
{
    int64_t count = pmaint__changes_count(run->result, "consumer", PMAINT_DELETE);

    return pmaint__result_set_total(run->result, "consumers", pmaint__integer(count));
}

static pmaint_error *carry_out(pmaint_run *run, clearance *job)
{
    pmaint_error *err = pmaint__reclaim(run, plan_clearance, job);

    return pmaint__first(err, report_count(run));
}

static pmaint_error *clear(pmaint_run *run, const void *options)
{
    clearance job = {.cutoff_ms = PMAINT_ABSENT, .reason = "its id is among those to clear"};
    pmaint_clear_consumers_options given;

    PMAINT_TRY(
        pmaint__copy_options(&given, sizeof given, options,
                             PMAINT_CLEAR_CONSUMERS_INCLUDING | PMAINT_CLEAR_CONSUMERS_EXCLUDING));
    if ((given.set & PMAINT_CLEAR_CONSUMERS_INCLUDING) && pmaint__is_blank(given.including))
        return pmaint__fail(PMAINT_EINVAL,
                            "including is blank: leave it out to delete every consumer");
    if (given.set & PMAINT_CLEAR_CONSUMERS_INCLUDING)
        PMAINT_TRY(pmaint__pattern_compile(&job.including, given.including, run->pool));
    if ((given.set & PMAINT_CLEAR_CONSUMERS_EXCLUDING) && !pmaint__is_blank(given.excluding))
        PMAINT_TRY(pmaint__pattern_compile(&job.excluding, given.excluding, run->pool));
    return carry_out(run, &job);
}

pmaint_status pmaint_clear_consumers(pmaint_result **out, pmaint_table *table,
                                     const pmaint_clear_consumers_options *options,
                                     pmaint_call *call, pmaint_error **err)
{
    static const pmaint_operation CLEAR = {"clear_consumers", clear};

    return pmaint__run(out, table, &CLEAR, options, call, err);
}

static pmaint_error *expire(pmaint_run *run, const void *options)
{
    clearance job = {.reason = "it was last written before the cut-off"};
    pmaint_expire_consumers_options given;

    PMAINT_TRY(
        pmaint__copy_options(&given, sizeof given, options, PMAINT_EXPIRE_CONSUMERS_EXPIRATION));
    if (!given.set)
        PMAINT_TRY(pmaint__option_number(&given.expiration_ms, run->options, EXPIRATION_TIME));
    if (!given.set && given.expiration_ms == PMAINT_ABSENT) {
        PMAINT_TRY(pmaint__warn(run, "no consumer expires, since neither expiration_time nor the "
                                     "table option '" EXPIRATION_TIME "' is set"));
        return report_count(run);
    }
    if (given.expiration_ms < 0)
        return pmaint__fail(PMAINT_EINVAL, "expiration_time must not be negative");
    job.cutoff_ms = pmaint__time_subtract(run->now_ms, given.expiration_ms);
    PMAINT_TRY(pmaint__report_cutoff(run, job.cutoff_ms));
    return carry_out(run, &job);
}

pmaint_status pmaint_expire_consumers(pmaint_result **out, pmaint_table *table,
                                      const pmaint_expire_consumers_options *options,
                                      pmaint_call *call, pmaint_error **err)
{
    static const pmaint_operation EXPIRE = {"expire_consumers", expire};

    return pmaint__run(out, table, &EXPIRE, options, call, err);
}

static pmaint_status run_clear(pmaint_result **out, pmaint_table *table,
                               const pmaint_arguments *arguments, pmaint_call *call, void *payload,
                               pmaint_error **err)
{
    pmaint_clear_consumers_options options = PMAINT_CLEAR_CONSUMERS_OPTIONS_INIT;

    (void)payload;
    options.set = PMAINT_CLEAR_CONSUMERS_EXCLUDING;
    options.including = pmaint__argument_text(arguments, "including_consumers");
    options.excluding = pmaint__argument_text(arguments, "excluding_consumers");
    /* Java's procedure takes a blank one as a placeholder. */
    if (!pmaint__is_blank(options.including))
        options.set |= PMAINT_CLEAR_CONSUMERS_INCLUDING;
    return pmaint_clear_consumers(out, table, &options, call, err);
}

static const pmaint_parameter CLEAR_PARAMETERS[] = {
    {"including_consumers", "includingConsumers", PMAINT_TYPE_TEXT, PMAINT_PARAMETER_NOT_EMPTY,
     "A regular expression that the whole id must match. Default: every consumer."},
    {"excluding_consumers", "excludingConsumers", PMAINT_TYPE_TEXT, PMAINT_PARAMETER_NOT_EMPTY,
     "A regular expression for the ids that stay all the same."},
    {NULL},
};

const pmaint_procedure pmaint__clear_consumers_procedure = {
    .struct_size = sizeof(pmaint_procedure),
    .flags = PMAINT_PROCEDURE_CHANGES,
    .name = "clear_consumers",
    .summary = "Delete all consumers, or those whose ids match",
    .description = "The snapshots that they held can then expire.",
    .parameters = CLEAR_PARAMETERS,
    .run = run_clear,
};

static pmaint_status run_expire(pmaint_result **out, pmaint_table *table,
                                const pmaint_arguments *arguments, pmaint_call *call, void *payload,
                                pmaint_error **err)
{
    pmaint_expire_consumers_options options = PMAINT_EXPIRE_CONSUMERS_OPTIONS_INIT;

    (void)payload;
    options.set = pmaint__argument_integer(&options.expiration_ms, arguments, "expiration_time",
                                           PMAINT_EXPIRE_CONSUMERS_EXPIRATION);
    return pmaint_expire_consumers(out, table, &options, call, err);
}

static const pmaint_parameter EXPIRE_PARAMETERS[] = {
    {"expiration_time", NULL, PMAINT_TYPE_DURATION, 0,
     "Delete the consumers that have not been written for this long. Default: " EXPIRATION_TIME
     "; without that, none expires."},
    {NULL},
};

const pmaint_procedure pmaint__expire_consumers_procedure = {
    .struct_size = sizeof(pmaint_procedure),
    .flags = PMAINT_PROCEDURE_CHANGES,
    .name = "expire_consumers",
    .summary = "Delete the consumers that have been idle for too long",
    .description = "The snapshots that they held can then expire.",
    .parameters = EXPIRE_PARAMETERS,
    .run = run_expire,
};
