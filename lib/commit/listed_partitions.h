/*
 * A catalog's list of the partitions of a table with `metastore.partitioned-table`. As in Java, a
 * partition is listed as long as any branch has it. For other tables these do nothing.
 */
#ifndef PMAINT_COMMIT_LISTED_PARTITIONS_H
#define PMAINT_COMMIT_LISTED_PARTITIONS_H

#include "table/scan.h"

#define PMAINT_PARTITIONS_ARE_LISTED "metastore.partitioned-table"

/*
 * After a change: lists those of `changed` that some branch has, and takes the others off. If they
 * have expired, the markers that Java's action `done-partition` lists beside them go too.
 */
pmaint_error *pmaint__relist_partitions(pmaint_run *run, const pmaint_partition_set *changed,
                                        bool have_expired);

/* Runs a change that can add or drop any partition of these branches, and then relists them. */
pmaint_error *pmaint__with_partitions_relisted(pmaint_run *run, const char *const *branches,
                                               size_t count,
                                               pmaint_error *(*change)(pmaint_run *, void *),
                                               void *payload);

typedef PMAINT_VECTOR(const pmaint_properties *) pmaint_partition_list;

/* How the catalog's list differs from the files. */
typedef struct pmaint_partition_drift {
    pmaint_partition_list missing, stale;
} pmaint_partition_drift;

/* Without `is_registered` the catalog is not asked, and lists nothing. */
pmaint_error *pmaint__find_partition_drift(pmaint_partition_drift *out, pmaint_run *run,
                                           bool is_registered);
pmaint_error *pmaint__mend_partition_drift(pmaint_run *run, const pmaint_partition_drift *drift);

#endif
