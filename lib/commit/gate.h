/*
 * Every change passes here first, and meets the freeze, Fluss, the limits, the approver and the
 * audit trail. An error stops the changes.
 */
#ifndef PMAINT_COMMIT_GATE_H
#define PMAINT_COMMIT_GATE_H

#include "table/change.h"

/* For changes that are made next. */
pmaint_error *pmaint__gate(pmaint_run *run, const pmaint_change *changes, size_t count);

/* For a whole plan, of which the `first` are made next. The others pass again, a batch at a time.
 */
pmaint_error *pmaint__gate_plan(pmaint_run *run, const pmaint_change *changes, size_t count,
                                size_t first);

/* For the removal of folders that turn out to be empty. Only the trail cares, and it must begin. */
pmaint_error *pmaint__gate_tidying(pmaint_run *run);

/*
 * An operation of several plans or commits must not be stopped halfway by what could be known. So
 * if the gate wants a forecast, it shows this the result of a dry run of them all.
 */
bool pmaint__gate_wants_forecast(const pmaint_run *run);
pmaint_error *pmaint__gate_forecast(pmaint_run *run, const pmaint_result *forecast);

/* Checks the freeze, and the limits against a dry run of `body`, which can be the caller itself. */
pmaint_error *pmaint__gate_whole(pmaint_run *run, pmaint_error *(*body)(pmaint_run *, const void *),
                                 const void *arguments);

/* PMAINT_EREFUSED, unless the call allows this unknown field of `file`, which holds a file's name.
 */
pmaint_error *pmaint__refuse_unknown_field(const pmaint_run *run, const char *field,
                                           const char *file);

#endif
