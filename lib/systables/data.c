/* The plain table, `$ro` and `$audit_log`, and the hints that ask them for a range of snapshots. */
#include "base/units.h"
#include "format/options.h"
#include "systables/systable.h"
#include "table/schemas.h"
#include "table/search.h"

#define SOME_ROWS "the rows of '%s.%s' cannot be read, since Paimon holds only some of them"
#define BETWEEN "incremental-between"
#define BETWEEN_TIMES "incremental-between-timestamp"
#define MODE "incremental-between-scan-mode"
#define TAGS_AS_IDS "incremental-between-tag-to-snapshot"

static const char *setting(const pmaint_run *run, const pmaint_properties *hints, const char *key)
{
    const char *hint = pmaint_properties_get(hints, key);

    return hint ? hint : pmaint_properties_get(run->schema->options, key);
}

static pmaint_error *read_mode(pmaint_extent *out, const pmaint_run *run, const char *mode)
{
    if (!mode || pmaint__equal_ignoring_case(mode, "auto"))
        mode = pmaint__option_is(run->schema->options, "changelog-producer", "none") ? "delta"
                                                                                     : "changelog";
    if (pmaint__equal_ignoring_case(mode, "delta"))
        *out = PMAINT_DELTAS;
    else if (pmaint__equal_ignoring_case(mode, "changelog"))
        *out = PMAINT_CHANGELOGS;
    else if (pmaint__equal_ignoring_case(mode, "diff"))
        *out = PMAINT_DIFFERENCE;
    else
        return pmaint__fail(PMAINT_EINVAL, "'" MODE "' is '%s', not auto, delta, changelog or diff",
                            mode);
    return NULL;
}

static pmaint_error *add_snapshot(pmaint_rows_request *request, pmaint_run *run, int64_t id)
{
    const pmaint_root *root;

    PMAINT_TRY(pmaint__find_snapshot(&root, run, run->branch, id));
    if (!root)
        return pmaint__fail(PMAINT_ENOTFOUND, "table '%s' has no snapshot %" PRId64,
                            run->table->name, id);
    PMAINT_PUSH(&request->roots, run->pool, root);
    return pmaint__root_check(root);
}

static pmaint_error *check_order(int64_t start, int64_t end)
{
    return start <= end ? NULL : pmaint__fail(PMAINT_EINVAL, "the range ends before it starts");
}

static pmaint_error *between_ids(pmaint_rows_request *request, pmaint_run *run, int64_t start,
                                 int64_t end)
{
    PMAINT_TRY(check_order(start, end));
    if (request->extent == PMAINT_DIFFERENCE && start < end) {
        PMAINT_TRY(add_snapshot(request, run, start));
        return add_snapshot(request, run, end);
    }
    while (start < end)
        PMAINT_TRY(add_snapshot(request, run, ++start));
    return NULL;
}

static pmaint_error *between_tags(pmaint_rows_request *request, pmaint_run *run,
                                  const pmaint_root *const tags[2], const char *as_ids)
{
    bool takes_ids = false;

    PMAINT_TRY(pmaint__root_check(tags[0]));
    PMAINT_TRY(pmaint__root_check(tags[1]));
    PMAINT_TRY(check_order(tags[0]->id, tags[1]->id));
    if (as_ids)
        PMAINT_TRY_AS(pmaint__parse_boolean(&takes_ids, as_ids), "'" TAGS_AS_IDS "'");
    if (takes_ids)
        return between_ids(request, run, tags[0]->id, tags[1]->id);
    request->extent = PMAINT_DIFFERENCE;
    PMAINT_PUSH(&request->roots, run->pool, tags[0]);
    PMAINT_PUSH(&request->roots, run->pool, tags[1]);
    return NULL;
}

static pmaint_error *between_names(pmaint_rows_request *request, pmaint_run *run,
                                   const char *const ends[2], const pmaint_properties *hints)
{
    const pmaint_root *tags[2];
    int64_t ids[2];

    for (size_t i = 0; i < 2; i++) {
        PMAINT_TRY(pmaint__check_name("tag", ends[i]));
        PMAINT_TRY(pmaint__find_root(&tags[i], run, PMAINT_TAG, run->branch, ends[i]));
    }
    if (tags[0] && tags[1])
        return between_tags(request, run, tags, setting(run, hints, TAGS_AS_IDS));
    for (size_t i = 0; i < 2; i++)
        if (!pmaint__parse_integer(&ids[i], pmaint__bytes(ends[i])))
            return pmaint__fail(PMAINT_ENOTFOUND,
                                "'%s' and '%s' are neither two tags nor two snapshot ids", ends[0],
                                ends[1]);
    return between_ids(request, run, ids[0], ids[1]);
}

static pmaint_error *between_times(pmaint_rows_request *request, pmaint_run *run,
                                   const char *const ends[2])
{
    const pmaint_root *roots[2];
    int64_t times[2];
    pmaint_ids ids;

    for (size_t i = 0; i < 2; i++) {
        if (!pmaint__parse_integer(&times[i], pmaint__bytes(ends[i])))
            PMAINT_TRY(pmaint__parse_time(&times[i], ends[i], run->context->zone));
        PMAINT_TRY(pmaint__snapshot_by_time(&roots[i], run, times[i], PMAINT_AT_OR_BEFORE));
    }
    PMAINT_TRY(check_order(times[0], times[1]));
    if (!roots[1])
        return NULL;
    if (roots[0])
        return between_ids(request, run, roots[0]->id, roots[1]->id);
    /* The range starts before every snapshot. A difference then starts at the earliest. */
    PMAINT_TRY(pmaint__list_ids(&ids, run->table, run->branch, "snapshot", run->pool));
    if (ids.count && ids.items[0] > 1)
        PMAINT_TRY(pmaint__warn(run,
                                "the range starts before snapshot %" PRId64
                                ", the earliest that is left: what came before it is missing",
                                ids.items[0]));
    return between_ids(request, run,
                       (ids.count ? ids.items[0] : roots[1]->id) -
                           (request->extent != PMAINT_DIFFERENCE),
                       roots[1]->id);
}

/* Keys move between buckets when their number changes, so the two sides would not line up. */
static pmaint_error *check_buckets(const pmaint_roots *ends, pmaint_run *run)
{
    int64_t buckets[2];

    for (size_t i = 0; i < 2; i++) {
        const pmaint_schema *schema;

        PMAINT_TRY(pmaint__read_schema(&schema, run->table, run->branch,
                                       ends->items[i]->snapshot->schema_id, run->pool));
        PMAINT_TRY(pmaint__option_number(&buckets[i], schema->options, "bucket"));
    }
    return buckets[0] == buckets[1]
               ? NULL
               : pmaint__fail(PMAINT_EUNSUPPORTED,
                              "the number of buckets differs between %s and %s",
                              ends->items[0]->label, ends->items[1]->label);
}

static pmaint_error *choose_range(pmaint_rows_request *request, pmaint_run *run,
                                  const pmaint_properties *hints, const char *key)
{
    pmaint_strings ends = {0};

    PMAINT_TRY(read_mode(&request->extent, run, setting(run, hints, MODE)));
    PMAINT_TRY(pmaint__split(&ends, pmaint_properties_get(hints, key), ',', run->pool));
    if (ends.count != 2)
        return pmaint__fail(PMAINT_EINVAL, "it takes a start and an end, with a comma between");
    PMAINT_TRY(pmaint__equal(key, BETWEEN) ? between_names(request, run, ends.items, hints)
                                           : between_times(request, run, ends.items));
    return request->extent == PMAINT_DIFFERENCE && request->roots.count
               ? check_buckets(&request->roots, run)
               : NULL;
}

static pmaint_error *check_range_hints(const pmaint_properties *hints, const char *range)
{
    for (size_t i = 0; i < pmaint_properties_count(hints); i++) {
        const char *key = pmaint_properties_key(hints, i);
        bool is_detail = pmaint__equal(key, MODE) || pmaint__equal(key, TAGS_AS_IDS);

        if (pmaint__equal(key, "incremental-to-auto-tag"))
            return pmaint__fail(PMAINT_EUNSUPPORTED,
                                "the hint '%s' is not supported: name both tags in '" BETWEEN "'",
                                key);
        if (!range && is_detail)
            return pmaint__fail(PMAINT_EINVAL, "the hint '%s' needs '" BETWEEN "'", key);
        if (range && !is_detail && !pmaint__equal(key, range))
            return pmaint__fail(PMAINT_EINVAL, "the hint '%s' does not go with '%s'", key, range);
    }
    return NULL;
}

static pmaint_error *refuse_some_rows(const pmaint_table *table)
{
    const pmaint_catalog_link *link = pmaint__named_in(table);
    const char *suffix = link->type->name_suffix;

    if (!suffix)
        return pmaint__fail(PMAINT_EUNSUPPORTED, SOME_ROWS, link->database, link->table);
    return pmaint__fail(PMAINT_EUNSUPPORTED, SOME_ROWS ": for those, read '%s$%s'", link->database,
                        link->table, link->table, suffix);
}

pmaint_error *pmaint__open_data_table(pmaint_cursor *cursor, pmaint_run *run,
                                      pmaint_rows_request request, const pmaint_properties *hints)
{
    const char *range = pmaint_properties_get(hints, BETWEEN)         ? BETWEEN
                        : pmaint_properties_get(hints, BETWEEN_TIMES) ? BETWEEN_TIMES
                                                                      : NULL;
    const pmaint_root *snapshot = NULL;

    if (run->table->catalog.flags & PMAINT_LOCATION_SOME_ROWS)
        return refuse_some_rows(run->table);
    PMAINT_TRY(check_range_hints(hints, range));
    if (range) {
        PMAINT_TRY_AS(choose_range(&request, run, hints, range), "hint '%s'", range);
    } else {
        PMAINT_TRY(pmaint__check_hints(hints));
        PMAINT_TRY(pmaint__travel(&snapshot, run, hints));
    }
    if (snapshot)
        PMAINT_PUSH(&request.roots, run->pool, snapshot);
    return pmaint__rows_open(cursor, run, &request);
}

static const pmaint_column OF_THE_TABLE[] = {{NULL}};

const pmaint_system_table pmaint__plain_table = {"read", OF_THE_TABLE,
                                                 .rendition = PMAINT_PLAIN_ROWS};
const pmaint_system_table pmaint__ro_table = {"ro", OF_THE_TABLE,
                                              .rendition = PMAINT_OPTIMIZED_ROWS};
const pmaint_system_table pmaint__audit_log_table = {"audit_log", OF_THE_TABLE,
                                                     .rendition = PMAINT_AUDITED_ROWS};
