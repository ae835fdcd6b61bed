/** Expiry of old snapshots and changelogs. */
#ifndef PAIMONMAINT_EXPIRE_H
#define PAIMONMAINT_EXPIRE_H

#include "common.h"

#define PMAINT_EXPIRE_RETAIN_MIN 0x01u
#define PMAINT_EXPIRE_RETAIN_MAX 0x02u
#define PMAINT_EXPIRE_OLDER_THAN 0x04u
#define PMAINT_EXPIRE_MAX_DELETES 0x08u
#define PMAINT_EXPIRE_WRITER_GRACE 0x10u

typedef struct pmaint_expire_options {
    uint32_t struct_size;  /**< sizeof this struct, as the caller compiles it. */
    uint64_t set;          /**< A PMAINT_EXPIRE_* bit for each field below that is given. */
    int64_t retain_min;    /**< Default: the table's `snapshot.num-retained.min`. */
    int64_t retain_max;    /**< Default: `snapshot.num-retained.max`. */
    int64_t older_than_ms; /**< A time. Default: now minus `snapshot.time-retained`. */
    int64_t max_deletes;   /**< Most snapshots in one call. Default: `snapshot.expire.limit`. */
    /**
     * How long a streaming writer's last snapshot stays, so that the writer can restart.
     * 0 lifts this. Default: `maintenance.writer-grace`, or three days.
     */
    int64_t writer_grace_ms;
} pmaint_expire_options;

/* clang-format off */
#define PMAINT_EXPIRE_OPTIONS_INIT {sizeof(pmaint_expire_options), 0, 0, 0, 0, 0, 0}
/* clang-format on */

/**
 * Expires old snapshots and deletes the files that only they use.
 * Whatever a tag, branch, changelog or consumer needs stays. After a failure every listed snapshot
 * is readable, and a second call finishes the work.
 *
 * Beside the changes (see result.h), the totals are `snapshots` (expired), `earliest_snapshot`
 * (the oldest survivor), `remaining` (snapshots left), `overdue` (those of them that count and age
 * alone would expire), `cutoff`, `time_zone`, and `held_by`, which tells what keeps the oldest
 * survivor: `minimum`, `age`, `limit`, or `consumer`, `writer` or `catalog`, named by `holder`.
 * Fluss counts as the catalog of its lake tables, however they were opened.
 *
 * @param[out] out     Free with pmaint_result_free(); NULL if nothing was attempted.
 * @param      options Borrowed for the call; NULL selects the table's settings.
 * @param      call    Optional: dry run, progress, cancellation.
 */
PMAINT_API pmaint_status pmaint_expire_snapshots(pmaint_result **out, pmaint_table *table,
                                                 const pmaint_expire_options *options,
                                                 pmaint_call *call, pmaint_error **err);

/**
 * Expires the changelogs that have outlived their snapshots, and deletes the files that only they
 * use. The newest one stays, and so do those that a consumer has yet to read.
 *
 * Counts go back from the latest snapshot. What `options` leaves out comes from the table's
 * `changelog.*` options, and then from its `snapshot.*` ones; `writer_grace_ms` must not be set.
 * The rest is as for pmaint_expire_snapshots(), with the totals `changelogs` and
 * `earliest_changelog` in place of the first two.
 */
PMAINT_API pmaint_status pmaint_expire_changelogs(pmaint_result **out, pmaint_table *table,
                                                  const pmaint_expire_options *options,
                                                  pmaint_call *call, pmaint_error **err);

/** Deletes every such changelog, whatever consumers need. The total `changelogs` counts them. */
PMAINT_API pmaint_status pmaint_delete_all_changelogs(pmaint_result **out, pmaint_table *table,
                                                      pmaint_call *call, pmaint_error **err);

/**
 * Makes the hint EARLIEST name the first snapshot after the last gap in the ids, and changes
 * nothing else. Any other id is PMAINT_EINVAL, unless the hint names it already and no gap follows
 * it. The totals are `previous_earliest_snapshot_id` and `current_earliest_snapshot_id`.
 */
PMAINT_API pmaint_status pmaint_repair_earliest_snapshot(pmaint_result **out, pmaint_table *table,
                                                         int64_t snapshot_id, pmaint_call *call,
                                                         pmaint_error **err);

#endif
