#include "catalog/hive_settings.h"

#include <pwd.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "base/units.h"
#include "io/hadoop_conf.h"
#include "io/path.h"
#include "paimonmaint/sys/catalog.h"

#define SCHEME "thrift://"

typedef struct source {
    const pmaint_properties *conf;
    apr_pool_t *pool;
} source;

/* Since Hive 3, each `hive.metastore.x` is also called `metastore.x`. NULL if it is empty. */
static pmaint_error *get_text(const char **out, const source *from, const char *key)
{
    PMAINT_TRY(pmaint__hadoop_conf_get(out, from->conf, key, from->pool));
    if (!*out && pmaint__after_prefix(key, "hive.metastore."))
        PMAINT_TRY(pmaint__hadoop_conf_get(out, from->conf, key + strlen("hive."), from->pool));
    if (*out && !**out)
        *out = NULL;
    return NULL;
}

/* These two leave the default in `*value` if the key is not set. */
static pmaint_error *get_flag(bool *value, const source *from, const char *key)
{
    const char *text;

    PMAINT_TRY(get_text(&text, from, key));
    if (text)
        PMAINT_TRY_AS(pmaint__parse_boolean(value, text), "option '%s'", key);
    return NULL;
}

static pmaint_error *get_duration(int64_t *ms, const source *from, const char *key)
{
    const char *text;
    int64_t number;

    PMAINT_TRY(get_text(&text, from, key));
    if (!text)
        return NULL;
    /* For Hive a bare number counts seconds, and 0 means no limit, which we never go without. */
    bool is_hives = pmaint__after_prefix(key, "hive.");
    if (is_hives && pmaint__parse_integer(&number, pmaint__bytes(text)))
        PMAINT_TRY(pmaint__format(&text, from->pool, "%s s", text));
    PMAINT_TRY_AS(pmaint__parse_duration(&number, text), "option '%s'", key);
    if (number || !is_hives)
        *ms = number;
    return NULL;
}

static pmaint_error *refuse_unsupported(const source *from)
{
    static const struct {
        const char *key, *allowed, *what;
    } RULES[] = {
        {"hive.metastore.sasl.enabled", "false", "SASL and Kerberos are"},
        {"hive.metastore.client.auth.mode", "NOSASL", "logging in is"},
        {"hive.metastore.use.SSL", "false", "TLS is"},
        {"hive.metastore.thrift.framed.transport.enabled", "false", "the framed transport is"},
        {"hive.metastore.thrift.compact.protocol.enabled", "false", "the compact protocol is"},
        {"hive.metastore.client.transport.mode", "binary", "Thrift over HTTP is"},
        {"hive.metastore.service.discovery.mode", "", "service discovery is"},
        {"metastore.catalog.default", "hive", "another of Hive's catalogs than 'hive' is"},
        {"metastore.client.class", "org.apache.hadoop.hive.metastore.HiveMetaStoreClient",
         "another client than Hive's own is"},
    };
    const char *text;

    for (size_t i = 0; i < PMAINT_COUNT(RULES); i++) {
        PMAINT_TRY(get_text(&text, from, RULES[i].key));
        if (text && !pmaint__equal_ignoring_case(text, RULES[i].allowed))
            return pmaint__fail(PMAINT_EUNSUPPORTED, "%s is '%s', but %s not supported",
                                RULES[i].key, text, RULES[i].what);
    }
    return NULL;
}

static pmaint_error *read_addresses(pmaint_strings *out, const source *from)
{
    static const char *const KEYS[] = {"uri", "hive.metastore.uris", "metastore.thrift.uris"};
    const char *uris = NULL;

    for (size_t i = 0; !uris && i < PMAINT_COUNT(KEYS); i++)
        PMAINT_TRY(get_text(&uris, from, KEYS[i]));
    /* Java may still have one: on its class path, or embedded. */
    if (!uris)
        return pmaint__fail(PMAINT_EUNSUPPORTED,
                            "it needs the option 'uri', such as " SCHEME "host:9083, "
                            "or a hive-conf-dir that sets hive.metastore.uris");
    PMAINT_TRY(pmaint__split(out, uris, ',', from->pool));
    for (size_t i = 0; i < out->count; i++) {
        if (!*out->items[i])
            continue;
        /* It is not quoted, since the URI of another kind of catalog can hold a password. */
        if (strncasecmp(out->items[i], SCHEME, strlen(SCHEME)) != 0)
            return pmaint__fail(PMAINT_EINVAL,
                                "each address in 'uri' must have the form " SCHEME "host:9083");

        pmaint_bytes address = pmaint__bytes(out->items[i] + strlen(SCHEME));
        address.size -= pmaint__ends_with(address.data, "/");
        PMAINT_TRY(pmaint__copy(&out->items[i], address, from->pool));
    }
    return NULL;
}

static pmaint_error *read_identity(pmaint_hive_settings *out, apr_pool_t *pool)
{
    const char *user = getenv("HADOOP_USER_NAME");
    char strings[4096], host[256] = "";
    struct passwd entry, *found = NULL;

    if (!user || !*user) {
        getpwuid_r(geteuid(), &entry, strings, sizeof strings, &found);
        user = found ? found->pw_name : "paimonmaint";
    }
    PMAINT_TRY(pmaint__copy_text(&out->user, user, pool));
    return pmaint__copy_text(&out->host, gethostname(host, sizeof host - 1) ? "unknown" : host,
                             pool);
}

static bool is_object_store(const char *path)
{
    static const char *const STARTS[] = {"s3", "oss", "obs", "cosn", "gs", "abfs", "wasb", "emr"};

    for (size_t i = 0; path && pmaint__path_scheme_length(path) && i < PMAINT_COUNT(STARTS); i++)
        if (strncasecmp(path, STARTS[i], strlen(STARTS[i])) == 0)
            return true;
    return false;
}

uint32_t pmaint__hive_lock_flags(const pmaint_hive_settings *settings, const char *path)
{
    if (settings->locking == PMAINT_HIVE_LOCK_ALWAYS)
        return 0;
    if (settings->locking == PMAINT_HIVE_LOCK_NEVER || !is_object_store(path))
        return PMAINT_LOCATION_UNLOCKED;
    /* The warehouse is on no object store, so a Java writer with our options takes no lock. */
    return settings->knows_warehouse ? PMAINT_LOCATION_LOCK_UNSHARED : 0;
}

/* Java's default goes by the warehouse's storage, wherever the table lies. */
static pmaint_error *read_locking(pmaint_hive_settings *out, const source *from)
{
    const char *given, *type, *warehouse;

    PMAINT_TRY(get_text(&warehouse, from, "warehouse"));
    if (!warehouse)
        PMAINT_TRY(get_text(&warehouse, from, "hive.metastore.warehouse.dir"));
    out->knows_warehouse = warehouse != NULL;

    bool is_enabled = is_object_store(warehouse);
    PMAINT_TRY(get_flag(&is_enabled, from, "lock.enabled"));
    PMAINT_TRY(get_text(&given, from, "lock.enabled"));
    out->locking = is_enabled ? PMAINT_HIVE_LOCK_ALWAYS
                   : given    ? PMAINT_HIVE_LOCK_NEVER
                              : PMAINT_HIVE_LOCK_OBJECT_STORES;
    PMAINT_TRY(get_text(&type, from, "lock.type"));
    if (type && !pmaint__equal_ignoring_case(type, "hive") &&
        out->locking != PMAINT_HIVE_LOCK_NEVER)
        return pmaint__fail(PMAINT_EUNSUPPORTED,
                            "lock.type '%s' is not supported: it takes only the 'hive' lock", type);
    PMAINT_TRY(get_duration(&out->lock_timeout_ms, from, "lock-acquire-timeout"));
    return get_duration(&out->lock_longest_sleep_ms, from, "lock-check-max-sleep");
}

static pmaint_error *read_registering(pmaint_hive_settings *out, const source *from)
{
    const char *type;

    PMAINT_TRY(get_text(&type, from, "table.type"));
    out->registers_external = type && pmaint__equal_ignoring_case(type, "external");
    if (type && !out->registers_external && !pmaint__equal_ignoring_case(type, "managed"))
        return pmaint__fail(PMAINT_EINVAL, "table.type is '%s', not managed or external", type);
    PMAINT_TRY(get_flag(&out->location_in_properties, from, "location-in-properties"));
    PMAINT_TRY(get_flag(&out->syncs_all_options, from, "sync-all-properties"));
    return get_flag(&out->alter_cascades, from, "alter-table-cascade");
}

static pmaint_error *gather(source *out, const pmaint_properties *options, apr_pool_t *pool)
{
    const char *named = pmaint_properties_get(options, "hive-conf-dir");
    const char *folder = named && *named ? named : getenv("HIVE_CONF_DIR");
    pmaint_properties *conf;

    PMAINT_TRY(pmaint__properties_create(&conf, NULL, pool));
    if (folder && *folder) {
        const char *local = pmaint__after_prefix(folder, "file:");
        bool found = false;

        PMAINT_TRY(pmaint__read_site(&found, conf, local ? local : folder, "hive-site.xml", pool));
        if (!found && folder == named)
            return pmaint__fail(PMAINT_EINVAL,
                                "hive-conf-dir '%s' is not a local directory with a hive-site.xml",
                                folder);
    }
    *out = (source){conf, pool};
    return pmaint__hadoop_conf_add(conf, options);
}

pmaint_error *pmaint__hive_settings_read(pmaint_hive_settings *out,
                                         const pmaint_properties *options, apr_pool_t *pool)
{
    source from;

    *out = (pmaint_hive_settings){.connect_timeout_ms = 5000,
                                  .reply_timeout_ms = 30000,
                                  .sends_user = true,
                                  .lock_timeout_ms = 480000,
                                  .lock_longest_sleep_ms = 8000,
                                  .syncs_all_options = true,
                                  .alter_cascades = true};
    PMAINT_TRY(gather(&from, options, pool));
    PMAINT_TRY(refuse_unsupported(&from));
    PMAINT_TRY(read_addresses(&out->addresses, &from));
    PMAINT_TRY(get_duration(&out->reply_timeout_ms, &from, "hive.metastore.client.socket.timeout"));
    out->connect_timeout_ms = PMAINT_MIN(out->connect_timeout_ms, out->reply_timeout_ms);
    PMAINT_TRY(
        get_duration(&out->connect_timeout_ms, &from, "hive.metastore.client.connection.timeout"));
    PMAINT_TRY(get_flag(&out->sends_user, &from, "hive.metastore.execute.setugi"));
    PMAINT_TRY(read_identity(out, pool));
    PMAINT_TRY(read_locking(out, &from));
    return read_registering(out, &from);
}
