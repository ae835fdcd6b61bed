/* Where a job goes. An argument beats a catalog option, which beats the environment. */
#include <stdlib.h>

#include "base/calendar.h"
#include "base/units.h"
#include "base/utf8.h"
#include "catalog/catalog.h"
#include "flink/job.h"
#include "flink/secrets.h"
#include "net/url.h"

#define DEFAULT_TIMEOUT_MS (5 * PMAINT_MINUTE_MS)
#define ADDRESS_VARIABLE "PAIMONMAINT_FLINK_ADDRESS"
#define JAR_VARIABLE "PAIMONMAINT_FLINK_JAR"

pmaint_error *pmaint__fail_without_cluster(const pmaint_job *job)
{
    return pmaint__fail(PMAINT_EINVAL,
                        "%s runs on Flink, but no cluster is set: give the JobManager's REST "
                        "address, such as http://jobmanager:8081, as --flink_address, as the "
                        "catalog option flink.address, or in " ADDRESS_VARIABLE,
                        job->action->procedure->name);
}

static void prefer(const char **setting, const char *value)
{
    if (value && *value)
        *setting = value;
}

static pmaint_error *read_option(pmaint_job *job, const char *key, const char *value)
{
    const char *of_flink = pmaint__after_prefix(key, "flink.conf.");

    if (of_flink)
        return pmaint__properties_set(job->configuration, of_flink, value);
    if (pmaint__equal(key, "flink.timeout"))
        return pmaint__parse_duration(&job->timeout_ms, value);
    if (pmaint__equal(key, "flink.address"))
        job->address = value;
    else if (pmaint__equal(key, "flink.jar"))
        job->jar = value;
    else if (pmaint__after_prefix(key, "flink."))
        return pmaint__fail(PMAINT_EINVAL, "it is none of flink.address, flink.jar, flink.timeout "
                                           "and flink.conf.<key>");
    return NULL;
}

static pmaint_error *read_options(pmaint_job *job, const pmaint_properties *options)
{
    for (size_t i = 0; i < pmaint_properties_count(options); i++) {
        const char *key = pmaint_properties_key(options, i);

        PMAINT_TRY_AS(read_option(job, key, pmaint_properties_value(options, i)),
                      "catalog option '%s'", key);
    }
    return NULL;
}

/* Its error never quotes the address, which can hold a password. */
static pmaint_error *normalize_address(pmaint_job *job)
{
    const char *given = job->address, *masked;
    size_t length = strlen(given);

    while (length && given[length - 1] == '/')
        length--;
    PMAINT_TRY(pmaint__format(&job->address, job->pool, "%s%.*s",
                              strstr(given, "://") ? "" : "http://", (int)length, given));

    pmaint_bytes host = pmaint__url_host(job->address);
    bool is_http = pmaint__after_prefix(job->address, "http://") ||
                   pmaint__after_prefix(job->address, "https://");
    if (!is_http || !host.size || strchr(host.data, '@') || strpbrk(job->address, "?# \t\r\n"))
        return pmaint__fail(PMAINT_EINVAL, "the Flink address must have the form "
                                           "http[s]://[user:password@]host[:port][/path]");
    return pmaint__mask_secrets(&masked, &job->secrets, job->address, job->pool);
}

static pmaint_error *check_configuration(const pmaint_properties *configuration)
{
    for (size_t i = 0; i < pmaint_properties_count(configuration); i++) {
        const char *key = pmaint_properties_key(configuration, i);

        if (!pmaint__is_utf8(pmaint__bytes(key)) ||
            !pmaint__is_utf8(pmaint__bytes(pmaint_properties_value(configuration, i))))
            return pmaint__fail(PMAINT_EINVAL, "the Flink configuration is not UTF-8");
        /* The job's id is one of these. */
        if (pmaint__after_prefix(key, "$internal"))
            return pmaint__fail(PMAINT_EINVAL, "Flink's option '%s' is not for users", key);
    }
    return NULL;
}

pmaint_error *pmaint__job_read_settings(pmaint_job *job)
{
    const pmaint_flink_settings *given = &job->call->flink;
    const pmaint_catalog *current = job->arguments->catalog;

    job->timeout_ms = DEFAULT_TIMEOUT_MS;
    prefer(&job->address, getenv(ADDRESS_VARIABLE));
    prefer(&job->jar, getenv(JAR_VARIABLE));
    PMAINT_TRY(pmaint__properties_create(&job->configuration, NULL, job->pool));
    /* Flink's default is streaming, in which a compaction never ends. */
    PMAINT_TRY(pmaint__properties_set(job->configuration, "execution.runtime-mode", "BATCH"));
    PMAINT_TRY(read_options(job, current ? current->options : NULL));
    /* A referral's options come from a server, which must not choose the cluster or the jar. */
    if (!job->run || !job->run->table->catalog.referrer)
        PMAINT_TRY(read_options(job, job->catalog));

    prefer(&job->address, given->address);
    prefer(&job->jar, given->jar);
    if (given->timeout_ms)
        job->timeout_ms = given->timeout_ms;
    if (job->timeout_ms <= 0)
        return pmaint__fail(PMAINT_EINVAL, "flink.timeout must be more than 0");
    for (size_t i = 0; i < given->pairs.count; i++)
        PMAINT_TRY(pmaint__properties_parse_pair(job->configuration, given->pairs.items[i]));
    PMAINT_TRY(check_configuration(job->configuration));
    return job->address ? normalize_address(job) : NULL;
}
