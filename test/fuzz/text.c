/* The small parsers. Where one takes several texts, NULs separate them. */
#include "base/calendar.h"
#include "base/json_read.h"
#include "base/pattern.h"
#include "base/tzif.h"
#include "base/units.h"
#include "base/zone.h"
#include "format/option_rules.h"
#include "format/options.h"
#include "format/partition_time.h"
#include "format/tag_period.h"
#include "format/value_parse.h"
#include "format/value_text.h"
#include "fuzz/fuzz.h"
#include "io/path.h"
#include "net/url.h"
#include "sql/parser.h"
#include "systables/row_text.h"
#include "table/table.h"

static const pmaint_zone *zone;

static bool succeeds(pmaint_error *err)
{
    pmaint_error_free(err);
    return !err;
}

static pmaint_error *quantity(pmaint_bytes input, apr_pool_t *pool)
{
    const char *text = fuzz_text(&input, pool), *written;
    int64_t value, again;
    bool flag;

    if (succeeds(pmaint__parse_duration(&value, text))) {
        MUST(pmaint__format_duration(&written, value, pool));
        MUST(pmaint__parse_duration(&again, written));
        EXPECT(value >= 0 && again == value);
    }
    if (succeeds(pmaint__parse_share(&value, text))) {
        MUST(pmaint__format_share(&written, value, pool));
        MUST(pmaint__parse_share(&again, written));
        EXPECT(again == value);
    }
    if (succeeds(pmaint__parse_size(&value, text)))
        EXPECT(value >= 0);
    return pmaint__parse_boolean(&flag, text);
}

static pmaint_error *instant(pmaint_bytes input, apr_pool_t *pool)
{
    const char *written;
    int64_t ms, again;

    PMAINT_TRY(pmaint__parse_time(&ms, fuzz_text(&input, pool), zone));
    MUST(pmaint__format_time(&written, ms, zone, pool));
    /* An offset can carry a time into a year that does not have four digits. */
    if (strspn(written, "0123456789") == 4) {
        MUST(pmaint__parse_time(&again, written, zone));
        EXPECT(again == ms);
    }
    return NULL;
}

static pmaint_error *formatted_time(pmaint_bytes input, apr_pool_t *pool)
{
    const char *letters = fuzz_text(&input, pool);
    const pmaint_time_format *format;
    int64_t wall_ms, again;

    PMAINT_TRY(pmaint__time_format_compile(&format, *letters ? letters : NULL, pool));
    if (pmaint__time_format_read(&wall_ms, format, input))
        return NULL;

    pmaint_civil civil = pmaint__civil_of(wall_ms);
    EXPECT(pmaint__wall_of(&again, &civil) && again == wall_ms);
    return NULL;
}

/* jansson's own reader takes the same texts, and gives the same values. */
static pmaint_error *json(pmaint_bytes input, apr_pool_t *pool)
{
    json_t *theirs = json_loadb(input.data, input.size,
                                JSON_DECODE_ANY | JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL, NULL);
    json_t *ours;
    pmaint_error *refusal = pmaint__json_read(&ours, input);

    (void)pool;
    /* It overlooks a NUL after a number or a word. */
    EXPECT(refusal ? !theirs || memchr(input.data, 0, input.size) : json_equal(ours, theirs));
    json_decref(ours);
    json_decref(theirs);
    return refusal;
}

static pmaint_error *regular_expression(pmaint_bytes input, apr_pool_t *pool)
{
    const pmaint_pattern *pattern;
    const char *expression = fuzz_text(&input, pool), *text = fuzz_text(&input, pool);
    bool matches, again;

    PMAINT_TRY(pmaint__pattern_compile(&pattern, expression, pool));
    MUST(pmaint__pattern_matches(&matches, pattern, text));
    /* A group, a repeat and an alternative that add nothing change nothing. */
    MUST(pmaint__format(&expression, pool, "(%s){1}|a^", expression));
    PMAINT_TRY(pmaint__pattern_compile(&pattern, expression, pool));
    MUST(pmaint__pattern_matches(&again, pattern, text));
    EXPECT(again == matches);
    return NULL;
}

static void probe_zone(const pmaint_tzif *offsets)
{
    static const int64_t INSTANTS[] = {INT64_MIN, -1, 1719792000000, 4102444800000, INT64_MAX};

    for (size_t i = 0; i < PMAINT_COUNT(INSTANTS); i++) {
        int32_t seconds = pmaint__tzif_offset(offsets, INSTANTS[i]);

        EXPECT(seconds > -2 * 86400 && seconds < 2 * 86400);
    }
}

static pmaint_error *zone_file(pmaint_bytes input, apr_pool_t *pool)
{
    pmaint_tzif offsets;

    PMAINT_TRY(pmaint__tzif_parse(&offsets, input, pool));
    probe_zone(&offsets);
    return NULL;
}

static pmaint_error *zone_text(pmaint_bytes input, apr_pool_t *pool)
{
    const char *text = fuzz_text(&input, pool);
    pmaint_tzif offsets = {.has_rule = true};
    const pmaint_zone *named;

    if (pmaint__zone_rule_parse(&offsets.rule, text))
        probe_zone(&offsets);
    return pmaint__zone_load(&named, text, pool);
}

static void expect_normal(const char *path, apr_pool_t *pool)
{
    const char *again;

    MUST(pmaint__path_normalize(&again, path, pool));
    EXPECT(pmaint__equal(again, path));
}

static pmaint_error *path_or_uri(pmaint_bytes input, apr_pool_t *pool)
{
    const char *path;

    if (succeeds(pmaint__path_from_table(&path, input, pool)))
        expect_normal(path, pool);
    PMAINT_TRY(pmaint__path_normalize(&path, fuzz_text(&input, pool), pool));
    expect_normal(path, pool);
    fuzz_touch(pmaint__path_parent(pmaint__bytes(path)));
    fuzz_touch(pmaint__checksum_owner(pmaint__path_name(pmaint__bytes(path)).data));
    fuzz_touch(pmaint__bytes(pmaint__path_below(path, fuzz_text(&input, pool))));
    return NULL;
}

static pmaint_error *url(pmaint_bytes input, apr_pool_t *pool)
{
    pmaint_bytes rest = input;
    const char *text = fuzz_text(&rest, pool), *decoded;
    pmaint_buffer encoded = {0};

    fuzz_touch(pmaint__url_host(text));
    MUST(pmaint__url_append_path(&encoded, pmaint__bytes(text), pool));
    MUST(pmaint__url_decode(&decoded, pmaint__bytes(pmaint__buffer_text(&encoded)), true, pool));
    EXPECT(pmaint__equal(decoded, text));
    return pmaint__url_decode(&decoded, input, true, pool);
}

static pmaint_error *table_name(pmaint_bytes input, apr_pool_t *pool)
{
    const char *text = fuzz_text(&input, pool), *table, *branch;
    pmaint_sql_name name;
    int64_t id;

    if (pmaint__parse_id(&id, text))
        EXPECT(id >= 0);
    if (succeeds(pmaint__check_name("tag", text)))
        EXPECT(pmaint__path_is_segment(pmaint__bytes(text)));
    pmaint__looks_like_file_name(fuzz_exact(pmaint__bytes(text), pool));
    succeeds(pmaint__split_branch(&table, &branch, text, "lake", pool));
    return pmaint__split_table_name(&name, text, pool);
}

/* Options as `k=v,k=v`, and the name of a tag that they may have made. */
static pmaint_error *options_and_tag(pmaint_bytes input, apr_pool_t *pool)
{
    pmaint_properties *options;
    pmaint_tag_period period;
    const char *name;

    MUST(pmaint__properties_create(&options, NULL, pool));
    PMAINT_TRY(pmaint__properties_parse(options, fuzz_text(&input, pool)));
    for (size_t i = 0; i < pmaint_properties_count(options); i++) {
        const char *key = pmaint_properties_key(options, i);

        succeeds(pmaint__check_option_value(key, pmaint_properties_value(options, i), pool));
    }
    PMAINT_TRY(pmaint__tag_period(&period, options));

    int64_t start_ms = pmaint__period_start(&period, fuzz_text(&input, pool));
    if (start_ms == PMAINT_ABSENT)
        return NULL;
    MUST(pmaint__period_name(&name, &period, start_ms, pool));
    EXPECT(pmaint__period_start(&period, name) == start_ms);
    return NULL;
}

/* A type and a value, as in a partition's spec. The text that we make of it is the same value. */
static pmaint_error *typed_value(pmaint_bytes input, apr_pool_t *pool)
{
    pmaint_data_type type = pmaint__data_type_parse(fuzz_text(&input, pool));
    pmaint_datum value, again;
    pmaint_bytes text;

    PMAINT_TRY(pmaint__value_parse(&value, fuzz_text(&input, pool), type, zone));
    PMAINT_TRY(pmaint__value_text(&text, &value, type, false, zone, pool));
    if (type.root >= PMAINT_BOOLEAN && type.root <= PMAINT_DECIMAL) {
        MUST(pmaint__value_parse(&again, fuzz_text(&text, pool), type, zone));
        EXPECT(pmaint__datum_order(&value, &again, type) == 0);
    }
    return NULL;
}

/* A row that is built from another has the same values. */
static void rebuild_row(const pmaint_fields *keys, pmaint_bytes bytes, const pmaint_datum *values,
                        apr_pool_t *pool)
{
    pmaint_binary_row *sources = pmaint__calloc(pool, keys->count, sizeof *sources);
    pmaint_data_type *types = pmaint__calloc(pool, keys->count, sizeof *types);
    const pmaint_datum *again;

    for (size_t i = 0; i < keys->count; i++) {
        EXPECT(pmaint__binary_row_open(&sources[i], bytes));
        types[i] = keys->items[i].type;
    }
    MUST(pmaint__binary_row_pick(&bytes, sources, types, keys->count, pool));
    MUST(pmaint__partition_read(&again, keys, bytes, pool));
    for (size_t i = 0; i < keys->count; i++)
        EXPECT(pmaint__datum_order(&values[i], &again[i], types[i]) == 0);
}

/* Types separated by semicolons, a time's pattern and formatter, and a partition's BinaryRow. */
static pmaint_error *partition(pmaint_bytes input, apr_pool_t *pool)
{
    static const char *const NAMES[] = {"a", "b", "ab", "c/"};
    pmaint_partitioning scheme = {.default_name = "__DEFAULT_PARTITION__", .zone = zone};
    const char *list = fuzz_text(&input, pool), *pattern = fuzz_text(&input, pool);
    const char *formatter = fuzz_text(&input, pool), *text;
    const pmaint_datum *values;
    pmaint_strings types;
    pmaint_time_rule rule;
    int64_t wall_ms;

    MUST(pmaint__split(&types, list, ';', pool));
    for (size_t i = 0; i < types.count; i++)
        PMAINT_PUSH(&scheme.keys, pool,
                    (pmaint_field){(int64_t)i, NAMES[i % PMAINT_COUNT(NAMES)],
                                   pmaint__data_type_parse(types.items[i])});
    PMAINT_TRY(pmaint__partition_read(&values, &scheme.keys, input, pool));
    rebuild_row(&scheme.keys, input, values, pool);
    EXPECT(pmaint__partition_may_lie_in(&scheme.keys, input, &(pmaint_stats){input, input}));
    succeeds(pmaint__key_text(&text, &scheme.keys, input, pool));
    for (int is_legacy = 0; is_legacy < 2; is_legacy++) {
        scheme.legacy_names = is_legacy;
        succeeds(pmaint__partition_text(&text, &scheme, input, pool));
        if (succeeds(pmaint__partition_directory(&text, &scheme, input, pool)))
            EXPECT(*text != '/' && !strstr(text, "/../") && !strstr(text, "//"));
    }
    PMAINT_TRY(pmaint__time_rule_make(&rule, &scheme, pattern, formatter, pool));
    return pmaint__partition_time(&wall_ms, &text, &rule, input, pool);
}

const fuzz_parser fuzz_parsers[] = {{'q', quantity},
                                    {'j', json},
                                    {'i', instant},
                                    {'f', formatted_time},
                                    {'r', regular_expression},
                                    {'Z', zone_file},
                                    {'z', zone_text},
                                    {'p', path_or_uri},
                                    {'u', url},
                                    {'n', table_name},
                                    {'o', options_and_tag},
                                    {'v', typed_value},
                                    {'P', partition},
                                    {0}};

void fuzz_prepare(apr_pool_t *pool)
{
    pmaint_strings files =
        fuzz_glob("/usr/share/zoneinfo/{UTC,Asia/Shanghai,Asia/Kolkata,Australia/Lord_Howe}", pool);

    MUST(pmaint__zone_load(&zone, "America/New_York", pool));
    for (size_t i = 0; i < files.count; i++)
        fuzz_add_seed("Z", fuzz_read(files.items[i], pool));
    for (size_t i = 0; pmaint__option_at(i); i++) {
        const pmaint_option *option = pmaint__option_at(i);
        const char *pair;

        MUST(pmaint__format(&pair, pool, "%s=%s", option->key,
                            option->fallback ? option->fallback : "1"));
        fuzz_add_seed("o", pmaint__bytes(pair));
    }
}
