#include "format/options.h"

#include "base/units.h"

#define MOST_EDITS_IN_A_SLIP 2

static const pmaint_option OPTIONS[] = {
    {"branch", "main", PMAINT_OPTION_TEXT, PMAINT_OPTION_STRUCTURAL},
    {"chain-table.enabled", "false", PMAINT_OPTION_BOOLEAN, PMAINT_OPTION_STRUCTURAL},
    {"bucket", "-1", PMAINT_OPTION_INTEGER, PMAINT_OPTION_STRUCTURAL},
    {"changelog-producer", "none", PMAINT_OPTION_TEXT, PMAINT_OPTION_STRUCTURAL},
    {"changelog.num-retained.max", NULL, PMAINT_OPTION_INTEGER},
    {"changelog.num-retained.min", NULL, PMAINT_OPTION_INTEGER},
    {"changelog.time-retained", NULL, PMAINT_OPTION_DURATION},
    {"consumer.changelog-only", "false", PMAINT_OPTION_BOOLEAN},
    {"consumer.expiration-time", NULL, PMAINT_OPTION_DURATION},
    {"data-evolution.enabled", "false", PMAINT_OPTION_BOOLEAN, PMAINT_OPTION_STRUCTURAL},
    {"data-file.external-paths", NULL, PMAINT_OPTION_TEXT,
     PMAINT_OPTION_STRUCTURAL | PMAINT_OPTION_PRIVATE},
    {"data-file.path-directory", NULL, PMAINT_OPTION_TEXT, PMAINT_OPTION_STRUCTURAL},
    {"index-file-in-data-file-dir", "false", PMAINT_OPTION_BOOLEAN, PMAINT_OPTION_STRUCTURAL},
    {"maintenance.freeze", NULL, PMAINT_OPTION_TEXT, PMAINT_OPTION_STRUCTURAL},
    {"maintenance.max-bytes", PMAINT_NO_CAP, PMAINT_OPTION_SIZE, PMAINT_OPTION_CAP},
    {"maintenance.max-files", PMAINT_NO_CAP, PMAINT_OPTION_INTEGER, PMAINT_OPTION_CAP},
    {"maintenance.max-share", PMAINT_NO_CAP, PMAINT_OPTION_SHARE, PMAINT_OPTION_CAP},
    {"maintenance.writer-grace", "3 d", PMAINT_OPTION_DURATION},
    {"merge-engine", "deduplicate", PMAINT_OPTION_TEXT},
    {"metadata.iceberg.storage", "disabled", PMAINT_OPTION_TEXT, PMAINT_OPTION_STRUCTURAL},
    {"metastore.partitioned-table", "false", PMAINT_OPTION_BOOLEAN, PMAINT_OPTION_STRUCTURAL},
    {"metastore.tag-to-partition", NULL, PMAINT_OPTION_TEXT},
    {"manifest.compression", "zstd", PMAINT_OPTION_TEXT},
    {"manifest.format", "avro", PMAINT_OPTION_TEXT},
    {"manifest.target-file-size", "8 mb", PMAINT_OPTION_SIZE},
    {"num-levels", NULL, PMAINT_OPTION_INTEGER},
    {"num-sorted-run.compaction-trigger", "5", PMAINT_OPTION_INTEGER},
    {"num-sorted-run.stop-trigger", NULL, PMAINT_OPTION_INTEGER},
    {"orc.timestamp-ltz.legacy.type", "true", PMAINT_OPTION_BOOLEAN},
    {"partition.default-name", "__DEFAULT_PARTITION__", PMAINT_OPTION_TEXT,
     PMAINT_OPTION_STRUCTURAL},
    {"partition.expiration-batch-size", NULL, PMAINT_OPTION_INTEGER},
    {"partition.expiration-check-interval", "1 h", PMAINT_OPTION_DURATION},
    {"partition.expiration-max-num", "100", PMAINT_OPTION_INTEGER},
    {"partition.expiration-strategy", "values-time", PMAINT_OPTION_TEXT},
    {"partition.expiration-time", NULL, PMAINT_OPTION_DURATION},
    {"partition.legacy-name", "true", PMAINT_OPTION_BOOLEAN, PMAINT_OPTION_STRUCTURAL},
    {"partition.mark-done-action", "success-file", PMAINT_OPTION_TEXT},
    {"partition.timestamp-formatter", NULL, PMAINT_OPTION_TEXT},
    {"partition.timestamp-pattern", NULL, PMAINT_OPTION_TEXT},
    {"path", NULL, PMAINT_OPTION_TEXT, PMAINT_OPTION_STRUCTURAL | PMAINT_OPTION_PRIVATE},
    {"row-tracking.enabled", "false", PMAINT_OPTION_BOOLEAN, PMAINT_OPTION_STRUCTURAL},
    {"scan.fallback-branch", NULL, PMAINT_OPTION_TEXT, PMAINT_OPTION_STRUCTURAL},
    {"scan.fallback-delta-branch", NULL, PMAINT_OPTION_TEXT, PMAINT_OPTION_STRUCTURAL},
    {"scan.fallback-snapshot-branch", NULL, PMAINT_OPTION_TEXT, PMAINT_OPTION_STRUCTURAL},
    {"scan.primary-branch", NULL, PMAINT_OPTION_TEXT, PMAINT_OPTION_STRUCTURAL},
    {"sink.process-time-zone", NULL, PMAINT_OPTION_TEXT},
    {"sink.watermark-time-zone", "UTC", PMAINT_OPTION_TEXT},
    {"snapshot.clean-empty-directories", "false", PMAINT_OPTION_BOOLEAN, 0,
     "snapshot.expire.clean-empty-directories"},
    {"snapshot.expire.limit", "50", PMAINT_OPTION_INTEGER},
    {"snapshot.num-retained.max", "2147483647", PMAINT_OPTION_INTEGER},
    {"snapshot.num-retained.min", "10", PMAINT_OPTION_INTEGER},
    {"snapshot.time-retained", "1 h", PMAINT_OPTION_DURATION},
    {"tag.automatic-completion", "false", PMAINT_OPTION_BOOLEAN},
    {"tag.automatic-creation", "none", PMAINT_OPTION_TEXT},
    {"tag.batch.customized-name", NULL, PMAINT_OPTION_TEXT},
    {"tag.callbacks", NULL, PMAINT_OPTION_TEXT},
    {"tag.create-success-file", "false", PMAINT_OPTION_BOOLEAN},
    {"tag.creation-delay", "0", PMAINT_OPTION_DURATION},
    {"tag.creation-period", "daily", PMAINT_OPTION_TEXT},
    {"tag.creation-period-duration", NULL, PMAINT_OPTION_DURATION},
    {"tag.default-time-retained", NULL, PMAINT_OPTION_DURATION},
    {"tag.num-retained-max", NULL, PMAINT_OPTION_INTEGER},
    {"tag.period-formatter", "with_dashes", PMAINT_OPTION_TEXT},
    {"tag.time-expire-enabled", "true", PMAINT_OPTION_BOOLEAN},
    {"target-file-size", NULL, PMAINT_OPTION_SIZE},
    {"type", "table", PMAINT_OPTION_TEXT, PMAINT_OPTION_STRUCTURAL},
};

const pmaint_option *pmaint__option_at(size_t index)
{
    return index < PMAINT_COUNT(OPTIONS) ? &OPTIONS[index] : NULL;
}

const pmaint_option *pmaint__option_find(const char *key)
{
    for (size_t i = 0; i < PMAINT_COUNT(OPTIONS); i++)
        if (pmaint__equal(OPTIONS[i].key, key) || pmaint__equal(OPTIONS[i].old_key, key))
            return &OPTIONS[i];
    return NULL;
}

const char *pmaint__option_meant(const char *key)
{
    const char *best = NULL;
    size_t fewest = MOST_EDITS_IN_A_SLIP + 1;

    for (size_t i = 0; i < PMAINT_COUNT(OPTIONS); i++) {
        size_t edits = pmaint__edit_distance(OPTIONS[i].key, key);

        if (edits < fewest)
            best = OPTIONS[i].key, fewest = edits;
    }
    return best;
}

bool pmaint__option_is_misnamed(const char *key)
{
    return pmaint__after_prefix(key, "maintenance.") && !pmaint__option_find(key);
}

const char *pmaint__option_text(const pmaint_properties *options, const char *key)
{
    const pmaint_option *option = pmaint__option_find(key);
    const char *text = pmaint_properties_get(options, key);

    if (!text && option && option->old_key)
        text = pmaint_properties_get(options, option->old_key);
    return text || !option ? text : option->fallback;
}

pmaint_error *pmaint__option_flag(bool *out, const pmaint_properties *options, const char *key)
{
    const char *text = pmaint__option_text(options, key);

    *out = false;
    if (text)
        PMAINT_TRY_AS(pmaint__parse_boolean(out, text), "table option '%s'", key);
    return NULL;
}

pmaint_error *pmaint__option_parse(int64_t *out, const pmaint_option *option, const char *text)
{
    bool is_cap = option && (option->flags & PMAINT_OPTION_CAP);

    *out = PMAINT_ABSENT;
    if (is_cap && pmaint__equal_ignoring_case(text, PMAINT_NO_CAP))
        return NULL;
    if (is_cap && strchr(text, '-'))
        return pmaint__fail(PMAINT_EINVAL,
                            "a cap must not be negative; '" PMAINT_NO_CAP "' lifts it");
    if (option && option->type == PMAINT_OPTION_SHARE)
        return pmaint__parse_share(out, text);
    if (option && option->type == PMAINT_OPTION_DURATION)
        return pmaint__parse_duration(out, text);
    if (option && option->type == PMAINT_OPTION_SIZE)
        return pmaint__parse_size(out, text);
    if (!pmaint__parse_integer(out, pmaint__trim(pmaint__bytes(text))) || *out == PMAINT_ABSENT)
        return pmaint__fail(PMAINT_EINVAL, "'%s' is not an integer", text);
    return NULL;
}

pmaint_error *pmaint__option_number(int64_t *out, const pmaint_properties *options, const char *key)
{
    const char *text = pmaint__option_text(options, key);

    *out = PMAINT_ABSENT;
    if (text)
        PMAINT_TRY_AS(pmaint__option_parse(out, pmaint__option_find(key), text),
                      "table option '%s'", key);
    return NULL;
}

bool pmaint__option_is(const pmaint_properties *options, const char *key, const char *value)
{
    const char *text = pmaint__option_text(options, key);

    return text && pmaint__equal_ignoring_case(text, value);
}
