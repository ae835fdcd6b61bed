/*
 * Tiering resumes from Fluss's latest snapshot, and union reads open its readable one. With
 * deletion vectors, tiering finds the next readable one by walking back over the snapshots that
 * Fluss has on record, and stalls if one is gone.
 */
#include "catalog/fluss_pins.h"

#include "format/options.h"
#include "paimonmaint/call.h"
#include "table/table.h"

#define FIRST_BATCH 4

typedef struct inquiry {
    pmaint_fluss_client *client;
    pmaint_fluss_name name;
    int64_t table_id; /* Of the first answer. */
    apr_pool_t *pool;
} inquiry;

static pmaint_error *ask(pmaint_lake_snapshot *out, inquiry *of, const int64_t *ids, size_t count)
{
    apr_pool_clear(of->pool);

    pmaint_error *err =
        pmaint__fluss_get_snapshots(out, of->client, of->name, ids, count, of->pool);
    /* A table that has been dropped must not pass for a file that is absent. */
    if (pmaint__is(err, PMAINT_ENOTFOUND))
        return pmaint__first(pmaint__fail(PMAINT_EIO, "%s", pmaint_error_message(err)), err);
    PMAINT_TRY(err);
    for (size_t i = 0; i < count; i++) {
        if (out[i].id == PMAINT_ABSENT)
            continue;
        if (of->table_id != PMAINT_ABSENT && of->table_id != out[i].table_id)
            return pmaint__fail(PMAINT_ECONFLICT, "%s: table '%s.%s' was dropped and made again",
                                pmaint__fluss_label(of->client), of->name.database, of->name.table);
        of->table_id = out[i].table_id;
    }
    return NULL;
}

/*
 * The first of the ascending `ids` that Fluss has on record, or PMAINT_ABSENT. The record has gaps,
 * as for a compaction by someone else, so no id can be skipped.
 */
static pmaint_error *find_oldest(int64_t *out, inquiry *of, const int64_t *ids, size_t count)
{
    pmaint_lake_snapshot found[PMAINT_FLUSS_MOST_AT_ONCE];
    size_t batch = FIRST_BATCH;

    *out = PMAINT_ABSENT;
    for (size_t done = 0; done < count;) {
        size_t asked = PMAINT_MIN(batch, count - done);

        PMAINT_TRY(pmaint_check_cancelled());
        PMAINT_TRY(ask(found, of, ids + done, asked));
        for (size_t i = 0; i < asked; i++) {
            if (found[i].id == PMAINT_ABSENT)
                continue;
            /* Another id is the latest, from a Fluss that keeps no record of others. */
            if (found[i].id == ids[done + i])
                *out = found[i].id;
            return NULL;
        }
        done += asked;
        batch = PMAINT_MIN(2 * batch, PMAINT_COUNT(found));
    }
    return NULL;
}

/* Such a pin would hold nothing, and shows that we cannot tell what Fluss reads. */
static pmaint_error *refuse_unknown(const inquiry *of, const pmaint_catalog_table *table,
                                    int64_t id)
{
    return pmaint__fail(PMAINT_EREFUSED,
                        "%s has tiered table '%s.%s' up to snapshot %" PRId64
                        ", which '%s' has not reached: it was rolled back, or is not that lake",
                        pmaint__fluss_label(of->client), of->name.database, of->name.table, id,
                        table->path);
}

pmaint_error *pmaint__fluss_pins(pmaint_fluss_client *client, const pmaint_catalog_table *table,
                                 pmaint_pin_fn visit, void *payload, apr_pool_t *scratch)
{
    static const int64_t WANTED[] = {PMAINT_FLUSS_LATEST, PMAINT_FLUSS_READABLE};
    static const char *const HOLDERS[] = {"Fluss tiering", "Fluss union reads"};
    inquiry of = {client, {table->database, table->name}, PMAINT_ABSENT};
    pmaint_lake_snapshot current[PMAINT_COUNT(WANTED)];
    int64_t lowest = INT64_MAX, oldest;
    size_t older = 0;
    bool has_vectors;
    pmaint_ids ids;

    /* Fluss writes and reads no branch. */
    if (!pmaint__is_main(table->branch))
        return NULL;
    PMAINT_TRY(pmaint__pool_create(&of.pool, scratch));
    PMAINT_TRY(ask(current, &of, WANTED, PMAINT_COUNT(WANTED)));
    if (of.table_id == PMAINT_ABSENT)
        return NULL;

    /* Only now, since a snapshot is written before Fluss hears of it. */
    PMAINT_TRY(pmaint__list_ids(&ids, table->table, PMAINT_MAIN, "snapshot", scratch));
    for (size_t i = 0; i < PMAINT_COUNT(WANTED); i++) {
        if (current[i].id == PMAINT_ABSENT)
            continue;
        if (!ids.count || current[i].id > ids.items[ids.count - 1])
            return refuse_unknown(&of, table, current[i].id);
        lowest = PMAINT_MIN(lowest, current[i].id);
        PMAINT_TRY(visit(current[i].id, HOLDERS[i], payload));
    }

    PMAINT_TRY(pmaint__option_flag(&has_vectors, table->options, "deletion-vectors.enabled"));
    while (has_vectors && older < ids.count && ids.items[older] < lowest)
        older++;
    PMAINT_TRY(find_oldest(&oldest, &of, ids.items, older));
    return oldest == PMAINT_ABSENT ? NULL : visit(oldest, "Fluss lake history", payload);
}
