#include "flink/job.h"

#include "base/calendar.h"
#include "base/utf8.h"
#include "base/zone.h"
#include "catalog/catalog.h"
#include "catalog/fluss_catalog.h"
#include "flink/secrets.h"
#include "io/path.h"
#include "net/url.h"

pmaint_error *pmaint__job_warn(pmaint_job *job, const char *format, ...)
{
    size_t before = pmaint_result_warning_count(job->result);
    const char *message = NULL;
    va_list arguments;

    va_start(arguments, format);
    pmaint_error *err = pmaint__vformat(&message, job->pool, format, arguments);
    va_end(arguments);
    PMAINT_TRY(err);
    PMAINT_TRY(pmaint__result_add_warning(job->result, message));
    if (pmaint_result_warning_count(job->result) > before)
        pmaint__log(job->arguments->context, PMAINT_LOG_WARNING, message);
    return NULL;
}

pmaint_error *pmaint__job_show(pmaint_job *job, const char *kind, const char *name,
                               const char *value)
{
    PMAINT_TRY(pmaint__mask_secrets(&value, &job->secrets, value, job->pool));

    const pmaint_value row[] = {pmaint__text(kind), pmaint__text(name), pmaint__text(value)};
    return pmaint__result_add_row(job->result, row);
}

pmaint_error *pmaint__job_add(pmaint_job *job, const char *flag, const char *value)
{
    size_t secrets = job->secrets.count;
    const char *word;
    int64_t number;

    if (!value)
        return NULL;
    if (!pmaint__trim(pmaint__bytes(value)).size)
        return pmaint__fail(
            PMAINT_EINVAL, "the value of --%s is blank, which Paimon could take to mean all", flag);
    /* Among Java's flags is --help, which would end the JobManager's process. */
    if (*value == '-' && !pmaint__parse_integer(&number, pmaint__bytes(value)))
        return pmaint__fail(PMAINT_EINVAL,
                            "the value of --%s starts with '-', so Paimon would read it as a flag; "
                            "put an expression in parentheses",
                            flag);
    if (!pmaint__is_utf8(pmaint__bytes(value)))
        return pmaint__fail(PMAINT_EINVAL, "the value of --%s is not UTF-8", flag);
    PMAINT_TRY(pmaint__format(&word, job->pool, "--%s", flag));
    PMAINT_PUSH(&job->words, job->pool, word);
    PMAINT_PUSH(&job->words, job->pool, value);
    PMAINT_TRY(pmaint__job_show(job, "argument", word, value));
    if (job->secrets.count == secrets)
        return NULL;
    return pmaint__job_warn(job,
                            "--%s seems to hold a secret, and Paimon writes all its arguments to "
                            "the JobManager's log; keep credentials in the cluster's configuration",
                            flag);
}

pmaint_error *pmaint__job_add_pair(pmaint_job *job, const char *flag, const char *key,
                                   const char *value)
{
    const char *pair;

    PMAINT_TRY(pmaint__format(&pair, job->pool, "%s=%s", key, value));
    return pmaint__job_add(job, flag, pair);
}

static bool is_on_this_machine(const char *address)
{
    pmaint_bytes host = pmaint__url_host(address);

    return pmaint__after_prefix(host.data, "localhost:") ||
           pmaint__after_prefix(host.data, "127.0.0.1:") ||
           pmaint__after_prefix(host.data, "[::1]:");
}

/* The JobManager has another working directory, and may have another default file system. */
static pmaint_error *as_uri(const char **out, pmaint_job *job, const char *warehouse)
{
    PMAINT_TRY(pmaint__path_normalize(out, warehouse, job->pool));
    if (pmaint__path_scheme_length(*out))
        return NULL;
    if (job->address && !is_on_this_machine(job->address))
        PMAINT_TRY(pmaint__job_warn(
            job, "%s is a local path, which every machine of the cluster must have mounted there",
            *out));
    return pmaint__format(out, job->pool, "file://%s", *out);
}

pmaint_error *pmaint__job_add_catalog(pmaint_job *job, const char *flag,
                                      const pmaint_properties *options)
{
    const char *metastore = pmaint_properties_get(options, "metastore");
    /* The warehouse of a REST catalog is a name. */
    bool has_paths = !metastore || !pmaint__equal_ignoring_case(metastore, "rest");
    const char *kind;

    PMAINT_TRY(pmaint__catalog_kind(&kind, options));
    if (pmaint__equal(kind, PMAINT_FLUSS_TYPE))
        return pmaint__fail(
            PMAINT_EINVAL,
            "on Flink, %s cannot open a catalog of Fluss: give the warehouse of its lake instead",
            job->action->procedure->name);
    for (size_t i = 0; i < pmaint_properties_count(options); i++) {
        const char *key = pmaint_properties_key(options, i);
        const char *value = pmaint_properties_value(options, i);

        if (has_paths && pmaint__equal(key, "warehouse"))
            PMAINT_TRY(as_uri(&value, job, value));
        if (!pmaint__after_prefix(key, "flink."))
            PMAINT_TRY(pmaint__job_add_pair(job, flag, key, value));
    }
    return NULL;
}

pmaint_error *pmaint__job_take(pmaint_job *job, const char *name)
{
    PMAINT_PUSH(&job->taken, job->pool, name);
    return NULL;
}

/* Java takes no offset. */
static pmaint_error *as_wall_time(const char **out, pmaint_job *job, int64_t instant_ms)
{
    int64_t wall_ms = pmaint__zone_to_wall(job->arguments->context->zone, instant_ms);
    pmaint_civil at = pmaint__civil_of(wall_ms);

    job->has_wall_time = true;
    return pmaint__format(out, job->pool, "%04d-%02d-%02d %02d:%02d:%02d.%03d", at.year, at.month,
                          at.day, at.hour, at.minute, at.second,
                          (int)pmaint__floor_remainder(wall_ms, PMAINT_SECOND_MS));
}

static pmaint_error *as_text(const char **out, pmaint_job *job, const pmaint_value *value)
{
    switch (value->type) {
    case PMAINT_TYPE_TEXT:
        *out = value->text;
        return NULL;
    case PMAINT_TYPE_BOOLEAN:
        *out = value->integer ? "true" : "false";
        return NULL;
    case PMAINT_TYPE_TIME:
        return as_wall_time(out, job, value->integer);
    default:
        return pmaint__format(out, job->pool, "%" PRId64 "%s", value->integer,
                              value->type == PMAINT_TYPE_DURATION ? " ms" : "");
    }
}

pmaint_error *pmaint__job_pass(pmaint_job *job, const char *name, const char *flag)
{
    const pmaint_value *value;
    const char *text;

    for (size_t i = 0; (value = pmaint_arguments_at(job->arguments, name, i)); i++) {
        PMAINT_TRY(as_text(&text, job, value));
        PMAINT_TRY(pmaint__job_add(job, flag, text));
    }
    return pmaint__job_take(job, name);
}
