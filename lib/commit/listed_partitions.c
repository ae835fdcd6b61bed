#include "commit/listed_partitions.h"

#include "format/options.h"
#include "table/partitions.h"

#define OUT_OF_STEP \
    "the table is changed, but the catalog's partitions are not; `repair` mends them"

typedef PMAINT_VECTOR(const pmaint_properties *) partition_list;

static bool must_tell(const pmaint_run *run)
{
    const pmaint_catalog_type *catalog = run->table->catalog.type;

    return catalog && catalog->partitions_changed && !run->call->dry_run &&
           run->partitioning.keys.count &&
           pmaint__option_is(run->options, PMAINT_PARTITIONS_ARE_LISTED, "true");
}

static pmaint_error *add_live_once(pmaint_partition_set *live, pmaint_run *run, const char *branch)
{
    pmaint_partition_sums sums;
    pmaint_manifests manifests;
    const pmaint_root *latest;
    pmaint_ids ids;

    PMAINT_TRY(pmaint__list_ids(&ids, run->table, branch, "snapshot", run->pool));
    if (!ids.count)
        return NULL;
    PMAINT_TRY(pmaint__find_snapshot(&latest, run, branch, ids.items[ids.count - 1]));
    if (!latest)
        return pmaint__fail(PMAINT_ENOTFOUND, "the latest snapshot of '%s' has vanished", branch);
    PMAINT_TRY(pmaint__root_check(latest));
    PMAINT_TRY(pmaint__manifests_of(&manifests, run, latest));
    PMAINT_TRY(pmaint__sum_partitions(&sums, run, &manifests, PMAINT_BY_PARTITION));
    for (size_t i = 0; i < sums.count; i++)
        PMAINT_TRY(pmaint__partition_set_add(live, sums.items[i].partition, run->pool));
    return NULL;
}

/* The snapshot can be superseded, and expire, while it is read. */
static pmaint_error *add_live(pmaint_partition_set *live, pmaint_run *run, const char *branch)
{
    pmaint_error *err = add_live_once(live, run, branch);

    if (!pmaint__is(err, PMAINT_ENOTFOUND))
        return err;
    pmaint_error_free(err);
    return add_live_once(live, run, branch);
}

static pmaint_error *live_anywhere(pmaint_partition_set *out, pmaint_run *run)
{
    pmaint_strings branches;

    *out = (pmaint_partition_set){0};
    PMAINT_TRY(pmaint__list_branches(&branches, run));
    PMAINT_PUSH(&branches, run->pool, PMAINT_MAIN);
    for (size_t i = 0; i < branches.count; i++)
        PMAINT_TRY(add_live(out, run, branches.items[i]));
    return NULL;
}

static pmaint_error *describe(partition_list *list, const pmaint_run *run, pmaint_bytes partition)
{
    pmaint_properties *values;

    PMAINT_TRY(pmaint__partition_listed_values(&values, &run->partitioning, partition, run->pool));
    PMAINT_PUSH(list, run->pool, values);
    return NULL;
}

/* With `dropped`, which notes them, those that no branch has are taken off the list. */
static pmaint_error *tell(pmaint_partition_set *dropped, pmaint_run *run,
                          const pmaint_partition_set *changed)
{
    const pmaint_catalog_link *catalog = &run->table->catalog;
    const pmaint_catalog_table table = pmaint__catalog_table(run, catalog);
    partition_list to_add = {0}, to_drop = {0};
    pmaint_partition_set live;

    if (!changed->all.count)
        return NULL;
    PMAINT_TRY(live_anywhere(&live, run));
    for (size_t i = 0; i < changed->all.count; i++) {
        pmaint_bytes partition = changed->all.items[i];

        if (pmaint__partition_set_has(&live, partition)) {
            PMAINT_TRY(describe(&to_add, run, partition));
        } else if (dropped) {
            PMAINT_TRY(describe(&to_drop, run, partition));
            PMAINT_TRY(pmaint__partition_set_add(dropped, partition, run->pool));
        }
    }
    if (!to_add.count && !to_drop.count)
        return NULL;
    return catalog->type->partitions_changed(catalog->self, &table, to_add.items, to_add.count,
                                             to_drop.items, to_drop.count);
}

pmaint_error *pmaint__relist_partitions(pmaint_run *run, const pmaint_partition_set *changed)
{
    pmaint_partition_set dropped = {0};

    if (!must_tell(run))
        return NULL;
    PMAINT_TRY_AS(tell(&dropped, run, changed), OUT_OF_STEP);
    /* A writer may have filled one again just before it came off the list. */
    PMAINT_TRY_AS(tell(NULL, run, &dropped), OUT_OF_STEP);
    return NULL;
}

/* All that are live afterwards are listed, so a rerun makes up for a run that died. */
pmaint_error *pmaint__with_partitions_relisted(pmaint_run *run,
                                               pmaint_error *(*change)(pmaint_run *, void *),
                                               void *payload)
{
    pmaint_partition_set changed = {0};

    if (!must_tell(run))
        return change(run, payload);

    /* Damage may be the very reason for the change. */
    pmaint_error *err = add_live(&changed, run, run->branch);
    bool is_damaged = pmaint__is(err, PMAINT_ENOTFOUND) || pmaint__is(err, PMAINT_ECORRUPT);
    if (err && !is_damaged)
        return err;
    pmaint_error_free(err);
    PMAINT_TRY(change(run, payload));
    if (is_damaged)
        PMAINT_TRY(pmaint__warn(run, "the table's former partitions cannot be read, so the catalog "
                                     "may list some that are gone; `repair` takes them off"));
    PMAINT_TRY_AS(add_live(&changed, run, run->branch), OUT_OF_STEP);
    return pmaint__relist_partitions(run, &changed);
}
