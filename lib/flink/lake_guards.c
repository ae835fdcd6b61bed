/* Java knows nothing of the snapshots that Fluss reads, nor of the rows and buckets that it has. */
#include "flink/flink.h"
#include "flink/job.h"
#include "flink/procedures.h"
#include "format/options.h"
#include "table/lake.h"

static pmaint_error *refuse(const pmaint_job *job, const char *harm, const char *way_out)
{
    return pmaint__fail(PMAINT_EREFUSED, "this is a lake table of Fluss, and on Flink %s %s; %s",
                        job->action->procedure->name, harm, way_out);
}

pmaint_error *pmaint__guard_lake(pmaint_job *job, const pmaint_run *run)
{
    const pmaint_procedure *procedure = job->action->procedure;
    unsigned traits = job->action->traits;

    if (!pmaint__is_lake(run))
        return NULL;
    if (procedure->run != pmaint__run_on_flink)
        return (traits & PMAINT_ACTION_EXPIRES) ||
                       (procedure->flags & PMAINT_PROCEDURE_REWRITES_STATE)
                   ? refuse(job, "would not keep what Fluss needs",
                            "leave force_start_flink_job out")
                   : NULL;
    if (!(traits & PMAINT_ACTION_EXPIRES))
        return NULL;
    if (procedure == &pmaint__rescale_procedure)
        return refuse(job, "would give it other buckets than Fluss has", "only Fluss can set them");
    if (traits & PMAINT_ACTION_DELETES)
        return refuse(job, "would change rows behind Fluss's back", "write through Fluss");
    if (!(traits & PMAINT_ACTION_TABLE_CONF))
        return pmaint__option_is(run->schema->options, PMAINT_EXPIRY_LIMIT, "0")
                   ? NULL
                   : refuse(job, "could expire the snapshots that Fluss reads",
                            "set the table option " PMAINT_EXPIRY_LIMIT "=0 for that time");
    job->spares_snapshots = true;
    return pmaint__job_warn(job,
                            "Java expires no snapshot in this job, since it could remove those "
                            "that Fluss reads of a lake table; run expire_snapshots after it");
}

pmaint_error *pmaint__guard_lake_target(pmaint_job *job, const pmaint_run *run)
{
    return pmaint__is_lake(run) ? refuse(job, "could write into it", "choose another target")
                                : NULL;
}
