#include "commit/listed_partitions.h"

#include "format/options.h"
#include "table/partitions.h"

#define OUT_OF_STEP \
    "the table is changed, but the catalog's partitions are not; `repair` mends them"
#define MAY_BE_STALE                                                                             \
    "the table's former partitions cannot be read, so the catalog may list some that are gone; " \
    "`repair` takes them off"

/* A marker is listed like its partition, with this after the last value. It has no files. */
#define DONE ".done"

/* Partitions as a catalog lists them, where a null and a blank value are one. */
typedef struct listing {
    const pmaint_run *run;
    pmaint_partition_list all;
    pmaint_strings names;
    pmaint_map by_name;
} listing;

static bool is_listed(const pmaint_run *run)
{
    const pmaint_catalog_type *catalog = run->table->catalog.type;

    return catalog && catalog->partitions_changed && run->partitioning.keys.count &&
           pmaint__option_is(run->options, PMAINT_PARTITIONS_ARE_LISTED, "true");
}

static bool must_tell(const pmaint_run *run)
{
    return is_listed(run) && !run->call->dry_run;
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

static pmaint_error *add_live_of(pmaint_partition_set *live, pmaint_run *run,
                                 const char *const *branches, size_t count)
{
    for (size_t i = 0; i < count; i++)
        PMAINT_TRY(add_live(live, run, branches[i]));
    return NULL;
}

static pmaint_error *live_anywhere(pmaint_partition_set *out, pmaint_run *run)
{
    pmaint_strings branches;

    *out = (pmaint_partition_set){0};
    PMAINT_TRY(pmaint__list_branches(&branches, run));
    PMAINT_PUSH(&branches, run->pool, PMAINT_MAIN);
    return add_live_of(out, run, branches.items, branches.count);
}

static pmaint_error *enlist(listing *list, pmaint_properties *values)
{
    apr_pool_t *pool = list->run->pool;
    const char *name;

    PMAINT_TRY(pmaint__directory_of_values(&name, values, pool));
    if (pmaint__map_get(&list->by_name, pmaint__bytes(name)))
        return NULL;
    PMAINT_PUSH(&list->all, pool, values);
    PMAINT_PUSH(&list->names, pool, name);
    return pmaint__map_put(&list->by_name, pmaint__bytes(name), values, pool);
}

static pmaint_error *describe(listing *out, const pmaint_run *run, const pmaint_partition_set *set)
{
    pmaint_properties *values;

    *out = (listing){run};
    for (size_t i = 0; i < set->all.count; i++) {
        PMAINT_TRY(pmaint__partition_listed_values(&values, &run->partitioning, set->all.items[i],
                                                   run->pool));
        PMAINT_TRY(enlist(out, values));
    }
    return NULL;
}

static pmaint_error *list_live(listing *out, pmaint_run *run)
{
    pmaint_partition_set live;

    PMAINT_TRY(live_anywhere(&live, run));
    return describe(out, run, &live);
}

/* Those of `some` that `others` has, or those that it lacks. */
static pmaint_error *pick(pmaint_partition_list *out, const listing *some, const listing *others,
                          bool is_shared)
{
    *out = (pmaint_partition_list){0};
    for (size_t i = 0; i < some->all.count; i++)
        if (!!pmaint__map_get(&others->by_name, pmaint__bytes(some->names.items[i])) == is_shared)
            PMAINT_PUSH(out, some->run->pool, some->all.items[i]);
    return NULL;
}

static pmaint_error *tell(pmaint_run *run, const pmaint_partition_drift *drift)
{
    const pmaint_catalog_link *catalog = &run->table->catalog;
    const pmaint_catalog_table table = pmaint__catalog_table(run, catalog);

    if (!drift->missing.count && !drift->stale.count)
        return NULL;
    return catalog->type->partitions_changed(catalog->self, &table, drift->missing.items,
                                             drift->missing.count, drift->stale.items,
                                             drift->stale.count);
}

/* A catalog may spell the keys in another case. */
static pmaint_error *enlist_copy(const pmaint_properties *partition, void *payload)
{
    listing *list = payload;
    const pmaint_fields *keys = &list->run->partitioning.keys;
    pmaint_properties *values;

    if (pmaint_properties_count(partition) != keys->count)
        return pmaint__fail(PMAINT_EIO, "the catalog lists a partition with other keys");
    PMAINT_TRY(pmaint__properties_create(&values, NULL, list->run->pool));
    for (size_t i = 0; i < keys->count; i++)
        PMAINT_TRY(pmaint__properties_set(values, keys->items[i].name,
                                          pmaint_properties_value(partition, i)));
    return enlist(list, values);
}

pmaint_error *pmaint__mend_partition_drift(pmaint_run *run, const pmaint_partition_drift *drift)
{
    pmaint_partition_drift refilled = {0};
    listing dropped = {run}, live;

    PMAINT_TRY(tell(run, drift));
    if (!drift->stale.count)
        return NULL;
    /* A writer may have filled one again just before it came off the list. */
    for (size_t i = 0; i < drift->stale.count; i++)
        PMAINT_TRY(enlist_copy(drift->stale.items[i], &dropped));
    PMAINT_TRY(list_live(&live, run));
    PMAINT_TRY(pick(&refilled.missing, &dropped, &live, true));
    return tell(run, &refilled);
}

static const char *last_value(const pmaint_properties *partition)
{
    return pmaint_properties_value(partition, pmaint_properties_count(partition) - 1);
}

static void spare_markers(pmaint_partition_list *stale)
{
    size_t kept = 0;

    for (size_t i = 0; i < stale->count; i++)
        if (!pmaint__ends_with(last_value(stale->items[i]), DONE))
            stale->items[kept++] = stale->items[i];
    stale->count = kept;
}

/* A live partition that only looks like a marker stays. */
static pmaint_error *add_markers(pmaint_partition_list *stale, const listing *live)
{
    const pmaint_run *run = live->run;
    const pmaint_fields *keys = &run->partitioning.keys;
    pmaint_partition_list unused;
    listing markers = {run};

    for (size_t i = 0; i < stale->count; i++) {
        pmaint_properties *marker;
        const char *value;

        PMAINT_TRY(pmaint__format(&value, run->pool, "%s" DONE, last_value(stale->items[i])));
        PMAINT_TRY(pmaint__properties_create(&marker, stale->items[i], run->pool));
        PMAINT_TRY(pmaint__properties_set(marker, keys->items[keys->count - 1].name, value));
        PMAINT_TRY(enlist(&markers, marker));
    }
    PMAINT_TRY(pick(&unused, &markers, live, false));
    for (size_t i = 0; i < unused.count; i++)
        PMAINT_PUSH(stale, run->pool, unused.items[i]);
    return NULL;
}

/* The list is read first, so that a partition which a writer adds meanwhile does not look stale. */
pmaint_error *pmaint__find_partition_drift(pmaint_partition_drift *out, pmaint_run *run,
                                           bool is_registered)
{
    const pmaint_catalog_link *catalog = &run->table->catalog;
    const pmaint_catalog_table table = pmaint__catalog_table(run, catalog);
    listing listed = {run}, live;

    *out = (pmaint_partition_drift){0};
    if (!is_listed(run) || !catalog->type->list_partitions)
        return NULL;
    if (is_registered)
        PMAINT_TRY(catalog->type->list_partitions(catalog->self, &table, enlist_copy, &listed));
    PMAINT_TRY(list_live(&live, run));
    PMAINT_TRY(pick(&out->missing, &live, &listed, false));
    PMAINT_TRY(pick(&out->stale, &listed, &live, false));
    spare_markers(&out->stale);
    return NULL;
}

static pmaint_error *relist(pmaint_run *run, const pmaint_partition_set *changed, bool have_expired)
{
    pmaint_partition_drift drift;
    listing touched, live;

    PMAINT_TRY(describe(&touched, run, changed));
    PMAINT_TRY(list_live(&live, run));
    PMAINT_TRY(pick(&drift.missing, &touched, &live, true));
    PMAINT_TRY(pick(&drift.stale, &touched, &live, false));
    if (have_expired)
        PMAINT_TRY(add_markers(&drift.stale, &live));
    return pmaint__mend_partition_drift(run, &drift);
}

pmaint_error *pmaint__relist_partitions(pmaint_run *run, const pmaint_partition_set *changed,
                                        bool have_expired)
{
    if (must_tell(run) && changed->all.count)
        PMAINT_TRY_AS(relist(run, changed, have_expired), OUT_OF_STEP);
    return NULL;
}

/* All that are live afterwards are listed, so a rerun makes up for a run that died. */
pmaint_error *pmaint__with_partitions_relisted(pmaint_run *run, const char *const *branches,
                                               size_t count,
                                               pmaint_error *(*change)(pmaint_run *, void *),
                                               void *payload)
{
    pmaint_partition_set changed = {0};

    if (!must_tell(run))
        return change(run, payload);

    /* Damage may be the very reason for the change. */
    pmaint_error *err = add_live_of(&changed, run, branches, count);
    bool is_damaged = pmaint__is(err, PMAINT_ENOTFOUND) || pmaint__is(err, PMAINT_ECORRUPT);
    if (err && !is_damaged)
        return err;
    pmaint_error_free(err);

    size_t rows = pmaint_result_row_count(run->result);
    err = change(run, payload);
    /* After a failure halfway, a rerun could not tell which partitions there were. */
    if (err && pmaint_result_row_count(run->result) == rows)
        return err;
    if (is_damaged)
        err = pmaint__first(err, pmaint__warn(run, MAY_BE_STALE));

    pmaint_error *unlisted = add_live_of(&changed, run, branches, count);
    if (!unlisted && changed.all.count)
        unlisted = relist(run, &changed, false);
    if (unlisted && err)
        pmaint_error_free(pmaint__warn(run, OUT_OF_STEP));
    return pmaint__first(err, unlisted ? pmaint__wrap(unlisted, OUT_OF_STEP) : NULL);
}
