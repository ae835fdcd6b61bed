/*
 * Committing a snapshot. An operation only fills a draft; see docs/architecture.md.
 * A commit deletes nothing: the files that it drops go when the snapshots that reach them expire.
 */
#ifndef PMAINT_COMMIT_COMMIT_H
#define PMAINT_COMMIT_COMMIT_H

#include "table/change.h"
#include "table/partitions.h"

/* The next snapshot. It starts as one that changes nothing. */
typedef struct pmaint_draft {
    pmaint_run *run;
    const pmaint_root *parent; /* The latest snapshot; NULL if there is none. */

    /* Nothing is committed unless this is set: APPEND, COMPACT or OVERWRITE. */
    const char *kind;
    const char *reason;
    pmaint_changes changes; /* What the commit means, such as each partition that it drops. */

    pmaint_manifests base; /* At first the parent's base and delta. */
    pmaint_manifests delta;
    int64_t delta_records;
    int64_t total_records; /* PMAINT_ABSENT for the parent's, plus the delta. */
    const char *index_manifest;
    int64_t next_row_id;
    bool sheds_statistics;

    /*
     * If set, the schema id, watermark, statistics and properties are copied from this root, as
     * when a commit only restates or restores its rows. Otherwise they follow the rules of an
     * ordinary commit.
     */
    const pmaint_root *restated;

    /*
     * Of the new files, of which Java expects all to have one format. Unless it is set before the
     * first is written, it is the parent's: so whoever reads the parent can read this snapshot.
     */
    const char *format;
    pmaint_encoding list_encoding; /* The parent's too. */

    /* Those that the commit may add or drop, of which the catalog must hear. */
    pmaint_partition_set changed_partitions;
    bool expires_partitions;

    /* Optional. Set to true once the snapshot may exist, even if the commit then fails. */
    bool *may_be_published;

    struct pmaint_staging *staging;
} pmaint_draft;

/* Fills a draft. It is called again, on the new latest snapshot, after a lost race. */
typedef pmaint_error *(*pmaint_drafter)(pmaint_draft *draft, void *payload);

/*
 * Commits to the run's branch, and reports the snapshot, the draft's changes and the total
 * `snapshot_id`, which is null if nothing is committed.
 */
pmaint_error *pmaint__commit(pmaint_run *run, pmaint_drafter drafter, void *payload);

/*
 * Decides, on any thread, whether a live entry is written. It may change the entry's `is_delete`,
 * `level` and `first_row_id`; all else is copied as it is stored.
 */
typedef pmaint_error *(*pmaint_entry_editor)(bool *taken, pmaint_entry *entry, void *payload);

typedef struct pmaint_rewrite {
    const pmaint_scan *scan;
    const pmaint_manifests *inputs; /* Some of the scan's manifests; NULL for all. */
    pmaint_entry_editor edit;       /* NULL takes each as it is. */
    void *payload;
    bool is_serial; /* `edit` sees the entries one at a time, and in order. */
} pmaint_rewrite;

/*
 * Writes live entries, in their order, to new manifests of the table's target size, and appends
 * their rows to `out`. `*records`, if given, grows by the rows that they add and shrinks by those
 * they delete.
 */
pmaint_error *pmaint__draft_rewrite(pmaint_manifests *out, int64_t *records, pmaint_draft *draft,
                                    const pmaint_rewrite *rewrite);

/* Removes a manifest that a rewrite has made, and that the draft will not use. */
pmaint_error *pmaint__draft_withdraw(pmaint_draft *draft, const pmaint_manifest_meta *manifest);

/* Deletes, in the delta, the live files and indexes of these partitions; for NULL, of all. */
pmaint_error *pmaint__draft_drop_partitions(pmaint_draft *draft,
                                            const pmaint_partition_set *partitions);

/* Notes a dropped partition, among the changes and in `changed_partitions`. */
pmaint_error *pmaint__draft_note_drop(pmaint_draft *draft, const pmaint_partition_sum *partition,
                                      const char *reason);

/* Gives the draft this index manifest, or none, or a copy of it in the draft's format. */
pmaint_error *pmaint__draft_take_indexes(pmaint_draft *draft, const char *name);

/* Gives the draft an index manifest of the entries that `keep` accepts, unless that is all. */
pmaint_error *pmaint__draft_filter_indexes(pmaint_draft *draft,
                                           bool (*keep)(const pmaint_index_entry *, const void *),
                                           const void *payload);

#endif
