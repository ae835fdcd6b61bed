#include "catalog/fluss_lake_options.h"

#include <apr_lib.h>

#include "base/utf8.h"
#include "catalog/fluss_catalog.h"
#include "catalog/fluss_settings.h"

#define OVERRIDE "paimon."
#define SERVED "table.datalake." OVERRIDE

static bool is_for_fluss(const char *key)
{
    return pmaint__equal(key, "type") || pmaint__equal(key, "metastore") ||
           pmaint__equal(key, "default-database") || pmaint__equal(key, PMAINT_FLUSS_SERVERS) ||
           pmaint__after_prefix(key, "client.") || pmaint__after_prefix(key, "netty.");
}

/* Options of storage count without the prefix too, as in any catalog. With it they win. */
static pmaint_error *take_given(pmaint_properties *lake, const pmaint_properties *given)
{
    size_t count = pmaint_properties_count(given);

    for (size_t i = 0; i < count; i++) {
        const char *key = pmaint_properties_key(given, i);

        if (!is_for_fluss(key) && !pmaint__after_prefix(key, OVERRIDE))
            PMAINT_TRY(pmaint__properties_set(lake, key, pmaint_properties_value(given, i)));
    }
    for (size_t i = 0; i < count; i++) {
        const char *key = pmaint__after_prefix(pmaint_properties_key(given, i), OVERRIDE);

        if (key)
            PMAINT_TRY(pmaint__properties_set(lake, key, pmaint_properties_value(given, i)));
    }
    return NULL;
}

/* One spelling for the many of an option: `fs.s3a.path-style-access` is `s3.path.style.access`. */
static pmaint_error *respell(const char **out, const char *key, apr_pool_t *pool)
{
    static const char *const PREFIXES[][2] = {{"hadoop.", ""}, {"fs.", ""}, {"s3a.", "s3."}};
    const char *head = "";
    pmaint_buffer text = {0};

    for (size_t i = 0; i < PMAINT_COUNT(PREFIXES); i++)
        if (pmaint__after_prefix(key, PREFIXES[i][0])) {
            key += strlen(PREFIXES[i][0]);
            head = PREFIXES[i][1];
        }
    PMAINT_TRY(pmaint__append_format(&text, pool, "%s%s", head, key));
    for (size_t i = 0; i < text.count; i++)
        text.items[i] = (char)(text.items[i] == '-' ? '.' : apr_tolower(text.items[i]));
    *out = pmaint__buffer_text(&text);
    return NULL;
}

/* Both are respelled. `s3.bucket.b.endpoint` would win over the caller's `s3.endpoint`. */
static bool is_overridden(const char *served, const char *given)
{
    size_t head = strcspn(given, ".");

    return pmaint__equal(served, given) ||
           (given[head] && strncmp(served, given, head) == 0 &&
            pmaint__after_prefix(served + head, ".bucket.") &&
            pmaint__ends_with(served + head + strlen(".bucket."), given + head));
}

/*
 * Fluss tells where the lake is, and the caller alone who we are there. Else a server could have a
 * token of this machine fetched, and sent to an address of its choice.
 */
static bool is_identity(const char *respelled)
{
    return pmaint_key_sounds_secret(respelled, strlen(respelled)) ||
           strstr(respelled, ".assumed.role.") || pmaint__equal(respelled, "hdfs.user");
}

static pmaint_error *check_served(const char *key, const char *value)
{
    /* Paths and addresses get into messages. */
    if (!pmaint__is_printable(pmaint__bytes(key)) || !pmaint__is_printable(pmaint__bytes(value)))
        return pmaint__fail(PMAINT_EIO, "its lake option '%s' holds a control character",
                            pmaint__excerpt(pmaint__bytes(key)).text);
    /* Hadoop's options would have it filled in from our environment or our secrets. */
    if (strstr(value, "${"))
        return pmaint__fail(PMAINT_EREFUSED,
                            "its lake option '%s' refers to a variable, which only you may do: "
                            "give the option '" OVERRIDE "%s'",
                            key, key);
    return NULL;
}

static pmaint_error *take_served(pmaint_properties *lake, const char *key, const char *value,
                                 const pmaint_strings *given, apr_pool_t *pool)
{
    const char *respelled;

    PMAINT_TRY(respell(&respelled, key, pool));
    if (is_identity(respelled))
        return NULL;
    for (size_t i = 0; i < given->count; i++)
        if (is_overridden(respelled, given->items[i]))
            return NULL;
    PMAINT_TRY(check_served(key, value));
    return pmaint__properties_set(lake, key, value);
}

pmaint_error *pmaint__lake_options(const pmaint_properties **out, const pmaint_properties *served,
                                   const pmaint_properties *given, apr_pool_t *pool)
{
    pmaint_strings given_keys = {0};
    pmaint_properties *lake;
    const char *key;

    PMAINT_TRY(pmaint__properties_create(&lake, NULL, pool));
    PMAINT_TRY(take_given(lake, given));
    for (size_t i = 0; i < pmaint_properties_count(lake); i++) {
        PMAINT_TRY(respell(&key, pmaint_properties_key(lake, i), pool));
        PMAINT_PUSH(&given_keys, pool, key);
    }
    for (size_t i = 0; i < pmaint_properties_count(served); i++) {
        key = pmaint__after_prefix(pmaint_properties_key(served, i), SERVED);
        if (key && *key)
            PMAINT_TRY(
                take_served(lake, key, pmaint_properties_value(served, i), &given_keys, pool));
    }
    *out = lake;
    return NULL;
}

pmaint_error *pmaint__refuse_misplaced_lake_options(const pmaint_properties *given)
{
    static const char *const KEYS[] = {"warehouse", "metastore", "uri"};

    for (size_t i = 0; i < PMAINT_COUNT(KEYS); i++) {
        const char *value = pmaint_properties_get(given, KEYS[i]);

        if (value && !pmaint__equal_ignoring_case(value, PMAINT_FLUSS_TYPE))
            return pmaint__fail(PMAINT_EINVAL,
                                "Fluss tells the '%s' of its lake: leave that out, or override it "
                                "with the option '" OVERRIDE "%s'",
                                KEYS[i], KEYS[i]);
    }
    return NULL;
}
