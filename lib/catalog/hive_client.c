#include "catalog/hive_client.h"

#include "base/utf8.h"

#define NAME "the Hive metastore"
#define DEFAULT_PORT 9083

/* Of every exception. */
#define MESSAGE_ID 1

typedef struct exchange {
    const pmaint_hive_method *method;
    apr_pool_t *pool;
    int32_t sequence;
    pmaint_bytes request;
    const char *server;           /* The last that it was sent to. */
    const pmaint_thrift *outcome; /* Field 0 is a result, and any other an exception. */
} exchange;

static pmaint_error *prepare(exchange *out, pmaint_hive *hive, const pmaint_hive_method *method,
                             const pmaint_thrift_writer *arguments)
{
    *out = (exchange){method, arguments->pool, atomic_fetch_add(&hive->sequence, 1)};
    return pmaint__thrift_finish(
        &out->request, &(pmaint_thrift_message){PMAINT_THRIFT_CALL, method->name, out->sequence},
        arguments);
}

static pmaint_error *receive(void *connection, void *out, size_t size)
{
    return pmaint__socket_receive(connection, out, size);
}

static pmaint_error *failure(const exchange *call, pmaint_status status,
                             const pmaint_thrift *exception)
{
    pmaint_bytes said = pmaint__thrift_bytes(pmaint__thrift_field(exception, MESSAGE_ID));

    return pmaint__fail(status, "%s failed: %s", call->method->name,
                        said.size ? pmaint__excerpt(said).text : "it gives no reason");
}

static bool is_expected(const exchange *call)
{
    if (!call->outcome)
        return call->method->result == PMAINT_THRIFT_STOP;
    return call->outcome->type == (call->outcome->id ? PMAINT_THRIFT_STRUCT : call->method->result);
}

static pmaint_error *talk(pmaint_socket *connection, void *payload)
{
    exchange *call = payload;
    pmaint_thrift_message reply;

    call->server = connection->peer->label;
    PMAINT_TRY(pmaint__socket_send(connection, call->request));
    PMAINT_TRY(pmaint__thrift_read(&reply, receive, connection, call->pool));
    if (reply.kind == PMAINT_THRIFT_CALL || reply.sequence != call->sequence ||
        !pmaint__equal(reply.method, call->method->name))
        return pmaint__fail(PMAINT_ECORRUPT, "its reply is not to our call of %s",
                            call->method->name);
    /* This is no failure that the method declares, so another server may do better. */
    if (reply.kind == PMAINT_THRIFT_EXCEPTION)
        return failure(call, PMAINT_EIO, reply.body);
    call->outcome = reply.body->first;
    if (!is_expected(call))
        return pmaint__fail(PMAINT_ECORRUPT, "its reply to %s has no result of the right type",
                            call->method->name);
    return NULL;
}

static pmaint_error *conclude(const pmaint_thrift **result, const exchange *call)
{
    int id = call->outcome ? call->outcome->id : 0;
    pmaint_status status = id == call->method->absent_id   ? PMAINT_ENOTFOUND
                           : id == call->method->exists_id ? PMAINT_EEXIST
                                                           : PMAINT_EIO;

    if (id)
        return pmaint__wrap(failure(call, status, call->outcome), NAME " at %s", call->server);
    if (result)
        *result = call->outcome;
    return NULL;
}

pmaint_error *pmaint__hive_call(const pmaint_thrift **result, pmaint_hive *hive,
                                const pmaint_hive_method *method,
                                const pmaint_thrift_writer *arguments)
{
    exchange call;

    PMAINT_TRY(prepare(&call, hive, method, arguments));
    PMAINT_TRY(pmaint__service_ask(hive->service, talk, &call));
    return conclude(result, &call);
}

pmaint_error *pmaint__hive_call_once(const pmaint_thrift **result, bool *was_sent,
                                     pmaint_hive *hive, const pmaint_hive_method *method,
                                     const pmaint_thrift_writer *arguments)
{
    exchange call;

    *was_sent = false;
    PMAINT_TRY(prepare(&call, hive, method, arguments));

    pmaint_error *err = pmaint__service_ask_once(hive->service, talk, &call);
    *was_sent = call.server != NULL;
    return err ? err : conclude(result, &call);
}

/* The server then reaches storage as our user. As in Java, its refusal of that stops nothing. */
static pmaint_error *greet(pmaint_socket *connection, void *payload)
{
    static const pmaint_hive_method SET_UGI = {"set_ugi", PMAINT_THRIFT_LIST};
    pmaint_thrift_writer arguments = {connection->pool};
    pmaint_hive *hive = payload;
    exchange call;

    pmaint__thrift_put_text(&arguments, 1, hive->settings.user);
    pmaint__thrift_put_texts(&arguments, 2, NULL, 0);
    PMAINT_TRY(prepare(&call, hive, &SET_UGI, &arguments));
    return talk(connection, &call);
}

pmaint_error *pmaint__hive_create(pmaint_hive **out, pmaint_context *context,
                                  const pmaint_properties *options, apr_pool_t *pool)
{
    pmaint_hive *hive;

    PMAINT_ALLOC(hive, 1, pool);
    hive->pool = pool;
    hive->context = context;
    PMAINT_TRY(pmaint__hive_settings_read(&hive->settings, options, pool));

    const pmaint_service_options service = {
        .name = NAME,
        .addresses = hive->settings.addresses,
        .default_port = DEFAULT_PORT,
        .connect_timeout_ms = hive->settings.connect_timeout_ms,
        .reply_timeout_ms = hive->settings.reply_timeout_ms,
        .greet = hive->settings.sends_user ? greet : NULL,
        .greet_payload = hive,
    };
    *out = hive;
    return pmaint__service_create(&hive->service, &service, pool);
}

const char *pmaint__hive_label(pmaint_hive *hive)
{
    return pmaint__service_label(hive->service);
}

pmaint_error *pmaint__hive_fold(const char **out, const char *name, apr_pool_t *pool)
{
    char *folded;

    PMAINT_ALLOC(folded, strlen(name) + 1, pool);
    for (size_t i = 0; name[i]; i++)
        folded[i] = (char)(name[i] >= 'A' && name[i] <= 'Z' ? name[i] - 'A' + 'a' : name[i]);
    *out = folded;
    return NULL;
}
