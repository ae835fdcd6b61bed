#include "table/lake.h"

#include "format/options.h"

/* Later releases of Fluss append an id to it. */
#define TIERING_USER "__fluss_lake_tiering"
#define HOLDER "Fluss tiering"
#define VECTORS "deletion-vectors.enabled"
#define ASK_FLUSS \
    "open it as 't$lake' with the catalog options type=fluss and bootstrap.servers=<host>:<port>"

static bool asks_fluss(const pmaint_run *run)
{
    return pmaint__named_in(run->table)->is_fluss;
}

static bool is_marked(const pmaint_properties *options)
{
    return pmaint_properties_get(options, PMAINT_LAKE_MARK) != NULL;
}

bool pmaint__is_lake(const pmaint_run *run)
{
    return pmaint__is_main(run->branch) && (is_marked(run->schema->options) || asks_fluss(run));
}

/* With deletion vectors Fluss reads a compaction, which can be any number of commits behind. */
static bool must_guess(const pmaint_run *run)
{
    return !asks_fluss(run) && pmaint__option_is(run->schema->options, VECTORS, "true");
}

static bool lacks_consent(const pmaint_run *run)
{
    return must_guess(run) && !(run->call->consents & PMAINT_CONSENT_EXPIRE_WITHOUT_FLUSS);
}

static bool is_tiering(const pmaint_root *root)
{
    return root->snapshot && pmaint__after_prefix(root->snapshot->commit_user, TIERING_USER);
}

static bool is_compaction(const pmaint_root *root)
{
    return root->snapshot && pmaint__equal(root->snapshot->commit_kind, "COMPACT");
}

/* A round of tiering can end in a compaction of its own, which is no further round. */
static bool starts_round(const pmaint_root *root)
{
    return is_tiering(root) && !is_compaction(root);
}

/* Moves `*at` back to the previous snapshot of which `matches` holds, if there is one. */
static bool step_back(size_t *at, const pmaint_roots *snapshots,
                      bool (*matches)(const pmaint_root *))
{
    for (size_t i = *at; i-- > 0;)
        if (matches(snapshots->items[i])) {
            *at = i;
            return true;
        }
    return false;
}

static void step_back_a_round(size_t *at, const pmaint_roots *snapshots)
{
    if (!step_back(at, snapshots, starts_round))
        step_back(at, snapshots, is_tiering);
}

/* The index of the oldest snapshot to keep, or the count if tiering has left none. */
static size_t oldest_needed(const pmaint_run *run, const pmaint_roots *snapshots)
{
    size_t at = snapshots->count;

    if (lacks_consent(run))
        return 0;
    /* Tiering that recovers looks for its newest commit. */
    step_back_a_round(&at, snapshots);
    if (at == snapshots->count || asks_fluss(run))
        return at;
    /* Fluss may not have heard of that one yet. */
    step_back_a_round(&at, snapshots);
    /* It normally reads the last compaction before that, with the offsets of the round before. */
    if (must_guess(run) && step_back(&at, snapshots, is_compaction))
        step_back_a_round(&at, snapshots);
    return at;
}

/* Fluss itself usually names the same. */
static bool has_tiering_pin(const pmaint_pins *pins, int64_t id)
{
    for (size_t i = 0; i < pins->count; i++)
        if (pins->items[i].snapshot_id == id && pmaint__equal(pins->items[i].kind, "catalog") &&
            pmaint__equal(pins->items[i].holder, HOLDER))
            return true;
    return false;
}

pmaint_error *pmaint__add_lake_pin(pmaint_pins *pins, pmaint_run *run)
{
    pmaint_roots snapshots;

    if (!pmaint__is_lake(run))
        return NULL;
    if (!asks_fluss(run))
        PMAINT_TRY(pmaint__warn(run, "this is a lake table of Fluss, so the snapshots that Fluss "
                                     "may read are kept. To ask it which they are, " ASK_FLUSS));
    PMAINT_TRY(pmaint__read_roots(&snapshots, NULL, run, PMAINT_SNAPSHOT, run->branch));

    size_t oldest = oldest_needed(run, &snapshots);
    if (oldest < snapshots.count && !has_tiering_pin(pins, snapshots.items[oldest]->id))
        PMAINT_PUSH(pins, run->pool, (pmaint_pin){"catalog", HOLDER, snapshots.items[oldest]->id});
    return NULL;
}

pmaint_error *pmaint__refuse_blind_expiry(const pmaint_run *run)
{
    if (!pmaint__is_lake(run) || !lacks_consent(run))
        return NULL;
    return pmaint__fail(PMAINT_EREFUSED,
                        "this is a lake table with deletion vectors, so only Fluss knows which "
                        "snapshots it reads: " ASK_FLUSS ", or give expire_without_fluss");
}

static pmaint_error *refuse_undoing(const pmaint_run *run, const char *verb, int64_t id)
{
    return pmaint__fail(PMAINT_EREFUSED,
                        "Fluss %s rows into snapshot %" PRId64 ", which %s would undo: Fluss would "
                        "not tier them again, and its readers would miss them",
                        verb, id, run->operation);
}

pmaint_error *pmaint__refuse_undoing_tiering(pmaint_run *run, int64_t last_kept_id)
{
    pmaint_roots snapshots;

    if (!pmaint__is_lake(run))
        return NULL;
    PMAINT_TRY(pmaint__read_roots(&snapshots, NULL, run, PMAINT_SNAPSHOT, run->branch));
    for (size_t i = snapshots.count; i-- > 0 && snapshots.items[i]->id > last_kept_id;) {
        const pmaint_root *root = snapshots.items[i];

        if (is_tiering(root))
            return refuse_undoing(run, "has tiered", root->id);
        /* The user of a damaged snapshot is unknown, and so is that of an expired one. */
        if (!root->snapshot && !asks_fluss(run))
            return refuse_undoing(run, "may have tiered", root->id);
        if (i == 0 && root->id - 1 > last_kept_id && !asks_fluss(run))
            return refuse_undoing(run, "may have tiered", root->id - 1);
    }
    return NULL;
}

pmaint_error *pmaint__warn_of_lake_change(pmaint_run *run, const char *what)
{
    if (!pmaint__is_lake(run))
        return NULL;
    return pmaint__warn(
        run,
        "%s changes only the lake: Fluss keeps its own rows, so union reads can differ from it",
        what);
}

pmaint_error *pmaint__refuse_lake_change(pmaint_run *run, const char *what)
{
    if (!pmaint__is_lake(run) || (run->call->consents & PMAINT_CONSENT_OUTSIDE_STATE))
        return pmaint__warn_of_lake_change(run, what);
    return pmaint__fail(PMAINT_EREFUSED,
                        "%s would give this lake table other rows than Fluss has tiered; write "
                        "through Fluss, or give ignore_outside_state",
                        what);
}

pmaint_error *pmaint__warn_of_lake_copy(pmaint_run *run)
{
    return pmaint__warn(run, "a copy of a lake table lacks the rows that Fluss had yet to tier, so "
                             "it cannot take the place of one that Fluss has tiered into since. To "
                             "use it without Fluss, reset its option '" PMAINT_LAKE_MARK "'");
}

/* Refuses the first option of `these` that Fluss relies on, and in which `others` differ. */
static pmaint_error *refuse_difference(const pmaint_properties *these,
                                       const pmaint_properties *others)
{
    for (size_t i = 0; i < pmaint_properties_count(these); i++) {
        const char *key = pmaint_properties_key(these, i);

        if ((pmaint__after_prefix(key, "fluss.") || pmaint__equal(key, "bucket") ||
             pmaint__equal(key, "bucket-key") || pmaint__equal(key, VECTORS) ||
             pmaint__equal(key, "partition.legacy-name")) &&
            !pmaint__equal(pmaint_properties_value(these, i), pmaint_properties_get(others, key)))
            return pmaint__fail(PMAINT_EREFUSED,
                                "the table option '%s' cannot change in a lake table, since Fluss "
                                "would not follow; alter the table in Fluss",
                                key);
    }
    return NULL;
}

/* A branch counts too, since a fast-forward brings its options to main. */
pmaint_error *pmaint__check_lake_options(pmaint_run *run, const pmaint_properties *before,
                                         const pmaint_properties *after)
{
    if (!is_marked(before) && !asks_fluss(run))
        return NULL;
    if (!is_marked(after) && !asks_fluss(run))
        return pmaint__warn(run, "without '" PMAINT_LAKE_MARK "' this is no lake table, and "
                                 "nothing is kept for Fluss any more");
    PMAINT_TRY(refuse_difference(before, after));
    return refuse_difference(after, before);
}
