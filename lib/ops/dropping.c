#include "ops/dropping.h"

#include "commit/outside_state.h"
#include "format/options.h"
#include "table/lake.h"

pmaint_error *pmaint__need_partition_keys(const pmaint_run *run)
{
    return run->partitioning.keys.count
               ? NULL
               : pmaint__fail(PMAINT_EINVAL, "the table has no partition keys");
}

pmaint_error *pmaint__need_droppable_partitions(const pmaint_run *run)
{
    bool is_chain;

    PMAINT_TRY(pmaint__need_partition_keys(run));
    PMAINT_TRY(pmaint__option_flag(&is_chain, run->options, "chain-table.enabled"));
    return is_chain ? pmaint__fail(PMAINT_EUNSUPPORTED,
                                   "in a chain table (table option 'chain-table.enabled') later "
                                   "partitions build on earlier ones; use Java Paimon to drop them")
                    : NULL;
}

pmaint_error *pmaint__draft_noted_drops(pmaint_draft *draft)
{
    if (!draft->changed_partitions.all.count)
        return NULL;
    PMAINT_TRY(pmaint__refuse_outside_state(draft->run, "dropping a partition"));
    PMAINT_TRY(pmaint__warn_of_lake_change(draft->run, "dropping a partition"));
    draft->kind = "OVERWRITE";
    draft->reason = "it drops the partitions";
    return pmaint__draft_drop_partitions(draft, &draft->changed_partitions);
}

pmaint_error *pmaint__report_drops(pmaint_run *run)
{
    return pmaint__result_set_total(
        run->result, "partitions",
        pmaint__integer(pmaint__changes_count(run->result, "partition", PMAINT_DROP)));
}
