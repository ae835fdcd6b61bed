#include "table/pins.h"

#include "table/lake.h"

typedef struct pin_sink {
    pmaint_pins *pins;
    apr_pool_t *pool;
} pin_sink;

static pmaint_error *add_catalog_pin(int64_t snapshot_id, const char *holder, void *payload)
{
    const pin_sink *sink = payload;

    PMAINT_TRY(pmaint__copy_text(&holder, holder ? holder : "", sink->pool));
    PMAINT_PUSH(sink->pins, sink->pool, (pmaint_pin){"catalog", holder, snapshot_id});
    return NULL;
}

static pmaint_error *ask_catalogs(pmaint_pins *pins, pmaint_run *run, const char *branch)
{
    pin_sink sink = {pins, run->pool};

    for (const pmaint_catalog_link *link = &run->table->catalog; link; link = link->referrer) {
        pmaint_catalog_table table = pmaint__catalog_table(run, link);

        table.branch = branch;
        if (link->type && link->type->pins)
            PMAINT_TRY_AS(link->type->pins(link->self, &table, add_catalog_pin, &sink),
                          "cannot ask the catalog which snapshots are in use");
    }
    run->has_asked_pins |= pmaint__is_main(branch);
    return NULL;
}

pmaint_error *pmaint__require_answer_of_fluss(pmaint_run *run)
{
    pmaint_pins pins = {0};

    if (!pmaint__named_in(run->table)->is_fluss || run->has_asked_pins || run->call->is_forecast)
        return NULL;
    return ask_catalogs(&pins, run, PMAINT_MAIN);
}

pmaint_error *pmaint__add_catalog_pins(pmaint_pins *pins, pmaint_run *run, const char *branch)
{
    PMAINT_TRY(ask_catalogs(pins, run, branch));
    return pmaint__is_main(branch) ? pmaint__add_lake_pin(pins, run) : NULL;
}

pmaint_error *pmaint__add_writer_pins(pmaint_pins *pins, pmaint_run *run,
                                      const pmaint_roots *snapshots, int64_t grace_ms)
{
    int64_t lapsed_ms = pmaint__time_subtract(run->now_ms, grace_ms);
    pmaint_map seen = {0};

    for (size_t i = snapshots->count; grace_ms > 0 && i-- > 0;) {
        const pmaint_snapshot *last = snapshots->items[i]->snapshot;

        if (!last || pmaint__map_get(&seen, pmaint__bytes(last->commit_user)))
            continue;
        PMAINT_TRY(pmaint__map_put(&seen, pmaint__bytes(last->commit_user), run, run->pool));
        if (last->commit_identifier != PMAINT_BATCH_IDENTIFIER && last->time_ms > lapsed_ms)
            PMAINT_PUSH(pins, run->pool,
                        (pmaint_pin){"writer", last->commit_user, last->id, last->time_ms});
    }
    return NULL;
}

pmaint_error *pmaint__refuse_catalog_pins_above(pmaint_run *run, int64_t last_kept_id)
{
    pmaint_pins pins = {0};

    PMAINT_TRY(ask_catalogs(&pins, run, run->branch));
    for (size_t i = 0; i < pins.count; i++)
        if (pins.items[i].snapshot_id > last_kept_id)
            return pmaint__fail(PMAINT_EREFUSED,
                                "the catalog says that '%s' needs snapshot %" PRId64
                                ", but %s would undo all after snapshot %" PRId64,
                                pins.items[i].holder, pins.items[i].snapshot_id, run->operation,
                                last_kept_id);
    return pmaint__refuse_undoing_tiering(run, last_kept_id);
}

const pmaint_pin *pmaint__lowest_pin(const pmaint_pins *pins)
{
    const pmaint_pin *lowest = NULL;

    for (size_t i = 0; i < pins->count; i++)
        if (!lowest || pins->items[i].snapshot_id < lowest->snapshot_id)
            lowest = &pins->items[i];
    return lowest;
}
