#include "base/call.h"

#include "base/context.h"

#define KNOWN_CONSENTS                                                 \
    (PMAINT_CONSENT_DELETE_IMPORTED | PMAINT_CONSENT_DISCARD_DAMAGED | \
     PMAINT_CONSENT_SWEEP_EXTERNAL | PMAINT_CONSENT_OUTSIDE_STATE |    \
     PMAINT_CONSENT_EXPIRE_WITHOUT_FLUSS)

pmaint_error *pmaint__call_derive(pmaint_call **out, const pmaint_call *parent, apr_pool_t *pool)
{
    pmaint_call *call;

    PMAINT_ALLOC(call, 1, pool);
    if (parent) {
        *call = *parent;
        /* A full vector moves on its next push, and so leaves the parent's items alone. */
        call->allowed_fields.capacity = call->allowed_fields.count;
        call->flink.pairs.capacity = call->flink.pairs.count;
    } else {
        PMAINT_ALLOC(call->cancelled, 1, pool);
        call->deadline_ms = INT64_MAX;
    }
    call->pool = pool;
    PMAINT_TRY(pmaint__properties_create(&call->table_options, call->table_options, pool));
    *out = call;
    return NULL;
}

pmaint_error *pmaint__call_forecast(pmaint_call **out, const pmaint_call *parent, apr_pool_t *pool)
{
    PMAINT_TRY(pmaint__call_derive(out, parent, pool));
    (*out)->dry_run = (*out)->is_forecast = true;
    (*out)->approve = NULL;
    return NULL;
}

pmaint_error *pmaint__call_check(const pmaint_call *call, const pmaint_context *context)
{
    if (!call)
        return NULL;
    if (atomic_load(call->cancelled))
        return pmaint__fail(PMAINT_ECANCELLED, "cancelled");
    if (call->deadline_ms != INT64_MAX && pmaint__now(context) >= call->deadline_ms)
        return pmaint__fail(PMAINT_ECANCELLED, "the deadline has passed");
    return NULL;
}

static pmaint_error *create(pmaint_call **out)
{
    apr_pool_t *pool;

    PMAINT_NEED(out);
    *out = NULL;
    PMAINT_TRY(pmaint__pool_create(&pool, NULL));
    pmaint_error *err = pmaint__call_derive(out, NULL, pool);
    if (err)
        apr_pool_destroy(pool);
    return err;
}

pmaint_status pmaint_call_new(pmaint_call **out, pmaint_error **err)
{
    return pmaint__return(create(out), err);
}

void pmaint_call_free(pmaint_call *call)
{
    if (call)
        apr_pool_destroy(call->pool);
}

void pmaint_call_set_streams(pmaint_call *call, pmaint_read_fn read, pmaint_write_fn write,
                             void *payload)
{
    call->read = read;
    call->write = write;
    call->stream_payload = payload;
}

void pmaint_call_set_dry_run(pmaint_call *call, int dry_run)
{
    call->dry_run = dry_run != 0;
}

int pmaint_call_is_dry_run(const pmaint_call *call)
{
    return call && call->dry_run;
}

void pmaint_call_cancel(pmaint_call *call)
{
    atomic_store(call->cancelled, true);
}

void pmaint_call_set_deadline(pmaint_call *call, int64_t deadline_ms)
{
    call->deadline_ms = deadline_ms;
}

void pmaint_call_set_progress(pmaint_call *call, pmaint_progress_fn progress, void *payload)
{
    call->progress = progress;
    call->progress_payload = payload;
}

void pmaint_call_set_approver(pmaint_call *call, pmaint_approve_fn approve, void *payload)
{
    call->approve = approve;
    call->approve_payload = payload;
}

static pmaint_error *consent(pmaint_call *call, uint32_t consents)
{
    PMAINT_NEED(call);
    if (consents & ~KNOWN_CONSENTS)
        return pmaint__fail(PMAINT_EINVAL, "consent 0x%x is unknown to libpaimonmaint %s",
                            consents & ~KNOWN_CONSENTS, PMAINT_VERSION);
    call->consents |= consents;
    return NULL;
}

pmaint_status pmaint_call_consent(pmaint_call *call, uint32_t consents, pmaint_error **err)
{
    return pmaint__return(consent(call, consents), err);
}

static pmaint_error *allow_field(pmaint_call *call, const char *name)
{
    PMAINT_NEED(call);
    PMAINT_NEED(name);
    PMAINT_TRY(pmaint__copy_text(&name, name, call->pool));
    PMAINT_PUSH(&call->allowed_fields, call->pool, name);
    return NULL;
}

pmaint_status pmaint_call_allow_field(pmaint_call *call, const char *name, pmaint_error **err)
{
    return pmaint__return(allow_field(call, name), err);
}

pmaint_status pmaint_call_set_table_option(pmaint_call *call, const char *key, const char *value,
                                           pmaint_error **err)
{
    return pmaint_properties_set(call ? call->table_options : NULL, key, value, err);
}
