#include "catalog/fluss_settings.h"

#include "base/units.h"
#include "base/utf8.h"

#define PROTOCOL "client.security.protocol"
#define SASL "client.security.sasl."
#define CONNECT_TIMEOUT_MS 5000
#define REQUEST_TIMEOUT_MS 10000
#define LONGEST_TIMEOUT_MS ((int64_t)24 * 3600 * 1000)

/* Flink writes a list with semicolons, and most people with commas. */
static pmaint_error *read_servers(pmaint_strings *out, const pmaint_properties *options,
                                  apr_pool_t *pool)
{
    const char *list = pmaint_properties_get(options, PMAINT_FLUSS_SERVERS);
    pmaint_strings groups = {0};

    if (!list)
        return pmaint__fail(PMAINT_EINVAL,
                            "it needs the option '" PMAINT_FLUSS_SERVERS "', as host:port");
    PMAINT_TRY(pmaint__split(&groups, list, ';', pool));
    PMAINT_TRY(pmaint__join(&list, &groups, ",", pool));
    return pmaint__split(out, list, ',', pool);
}

static pmaint_error *read_timeout(int64_t *ms, const pmaint_properties *options, const char *key)
{
    const char *text = pmaint_properties_get(options, key);

    if (text)
        PMAINT_TRY_AS(pmaint__parse_duration(ms, text), "option '%s'", key);
    if (*ms < 1 || *ms > LONGEST_TIMEOUT_MS)
        return pmaint__fail(PMAINT_EINVAL, "option '%s' must be from 1 ms to 1 d", key);
    return NULL;
}

static pmaint_error *read_credential(const char **out, const pmaint_properties *options,
                                     const char *key, apr_pool_t *pool)
{
    const char *text = pmaint_properties_get(options, key);

    if (!text || !*text)
        return pmaint__fail(PMAINT_EINVAL, "SASL needs the option '%s'", key);
    return pmaint__copy_text(out, text, pool);
}

static pmaint_error *read_login(pmaint_fluss_settings *out, const pmaint_properties *options,
                                apr_pool_t *pool)
{
    const char *protocol = pmaint_properties_get(options, PROTOCOL);
    const char *mechanism = pmaint_properties_get(options, SASL "mechanism");

    if (!protocol || pmaint__equal_ignoring_case(protocol, "PLAINTEXT"))
        return NULL;
    if (!pmaint__equal_ignoring_case(protocol, "SASL"))
        return pmaint__fail(PMAINT_EUNSUPPORTED,
                            PROTOCOL " '%s' is not supported; choose from: PLAINTEXT, SASL",
                            pmaint__excerpt(pmaint__bytes(protocol)).text);
    if (mechanism && !pmaint__equal_ignoring_case(mechanism, "PLAIN"))
        return pmaint__fail(PMAINT_EUNSUPPORTED,
                            SASL "mechanism '%s' is not supported; only PLAIN is",
                            pmaint__excerpt(pmaint__bytes(mechanism)).text);
    if (pmaint_properties_get(options, SASL "jaas.config"))
        return pmaint__fail(PMAINT_EUNSUPPORTED, SASL "jaas.config is not supported; give " SASL
                                                      "username and " SASL "password");
    PMAINT_TRY(read_credential(&out->user, options, SASL "username", pool));
    return read_credential(&out->password, options, SASL "password", pool);
}

pmaint_error *pmaint__fluss_read_settings(pmaint_fluss_settings *out,
                                          const pmaint_properties *options, apr_pool_t *pool)
{
    *out = (pmaint_fluss_settings){.connect_timeout_ms = CONNECT_TIMEOUT_MS,
                                   .request_timeout_ms = REQUEST_TIMEOUT_MS};
    PMAINT_TRY(read_servers(&out->servers, options, pool));
    PMAINT_TRY(read_timeout(&out->connect_timeout_ms, options, "client.connect-timeout"));
    PMAINT_TRY(read_timeout(&out->request_timeout_ms, options, "client.request-timeout"));
    return read_login(out, options, pool);
}
