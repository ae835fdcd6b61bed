#include "ops/borrowing.h"

#include "reclaim/journal.h"

static pmaint_error *hold(const char **record, pmaint_run *run, const pmaint_root *source)
{
    pmaint_departure held = {source};
    bool stands;

    PMAINT_TRY(pmaint__record_write(record, run, PMAINT_HOLD, &(pmaint_departures){&held, 1, 1}));
    PMAINT_TRY(pmaint__root_stands(&stands, run, source));
    return stands ? NULL
                  : pmaint__fail(PMAINT_ECONFLICT, "another process has removed or changed %s",
                                 source->label);
}

/* A failure here must not make the caller commit again. */
static pmaint_error *release(pmaint_run *run, const char *record)
{
    pmaint_error *failure = pmaint__record_remove(run, record);
    const char *message;

    if (!failure)
        failure = pmaint__records_tidy(run);
    if (!failure)
        return NULL;
    PMAINT_TRY(pmaint__keep_message(&message, failure, run->pool));
    return pmaint__warn(run, "a hold may be left, and lapses after a day: %s", message);
}

pmaint_error *pmaint__commit_holding(pmaint_run *run, const pmaint_root *source,
                                     pmaint_drafter drafter, void *payload)
{
    const char *record = NULL;

    if (run->call->dry_run)
        return pmaint__commit(run, drafter, payload);

    pmaint_error *err = hold(&record, run, source);
    if (!err)
        err = pmaint__commit(run, drafter, payload);
    return pmaint__first(err, release(run, record));
}

pmaint_error *pmaint__read_live_files(pmaint_live_files *out, pmaint_run *run,
                                      const pmaint_manifests *manifests)
{
    PMAINT_TRY(pmaint__scan_open(&out->scan, run, manifests, NULL));
    return pmaint__scan_collect(&out->entries, &out->scan, NULL, NULL);
}

pmaint_error *pmaint__tally_entry(pmaint_tally *tally, const pmaint_entry *entry, apr_pool_t *pool)
{
    pmaint_partition_sum *sum = pmaint__map_get(&tally->by_partition, entry->partition);

    if (!sum) {
        PMAINT_ALLOC(sum, 1, pool);
        *sum = (pmaint_partition_sum){.bucket = PMAINT_ABSENT,
                                      .total_buckets = entry->total_buckets,
                                      .last_created_wall_ms = PMAINT_ABSENT};
        PMAINT_TRY(pmaint__copy_bytes(&sum->partition, entry->partition, pool));
        PMAINT_TRY(pmaint__map_put(&tally->by_partition, sum->partition, sum, pool));
        PMAINT_PUSH(&tally->partitions, pool, sum);
    }
    tally->files++;
    sum->files++;
    sum->records = pmaint__time_add(sum->records, entry->rows);
    sum->bytes = pmaint__time_add(sum->bytes, entry->size);
    return NULL;
}

pmaint_error *pmaint__draft_note_gains(pmaint_draft *draft, const pmaint_tally *gains,
                                       const pmaint_partition_set *before, const char *source)
{
    const pmaint_run *run = draft->run;

    for (size_t i = 0; i < gains->partitions.count; i++) {
        const pmaint_partition_sum *sum = gains->partitions.items[i];
        bool is_new =
            run->partitioning.keys.count && !pmaint__partition_set_has(before, sum->partition);
        pmaint_change change = {is_new ? PMAINT_CREATE : PMAINT_UPDATE, "partition", NULL,
                                sum->bytes};

        PMAINT_TRY(
            pmaint__partition_label(&change.path, &run->partitioning, sum->partition, run->pool));
        PMAINT_TRY(pmaint__format(&change.reason, run->pool, "it gains %" PRId64 " file%s of %s",
                                  sum->files, sum->files == 1 ? "" : "s", source));
        PMAINT_PUSH(&draft->changes, run->pool, change);
        if (is_new)
            PMAINT_TRY(
                pmaint__partition_set_add(&draft->changed_partitions, sum->partition, run->pool));
    }
    return NULL;
}
