#include "net/service.h"

#include <pthread.h>
#include <stdatomic.h>

#include "base/wait.h"

#define MOST_IDLE 8

/* A firewall may drop an older connection in silence, and a request on it would only time out. */
#define LONGEST_IDLE_US ((int64_t)30 * 1000000)

typedef struct server {
    pmaint_endpoint endpoint;
    const char *label;
    pmaint_socket *idle[MOST_IDLE];
    size_t idle_count;
} server;

struct pmaint_service {
    pmaint_service_options options;
    PMAINT_VECTOR(server) servers;
    atomic_size_t preferred;
    pthread_mutex_t idling;
};

typedef struct request {
    pmaint_talk_fn talk;
    void *payload;
    bool is_repeatable;
    bool has_run;
} request;

static void close_service(void *resource)
{
    pmaint_service *service = resource;

    for (size_t i = 0; i < service->servers.count; i++)
        for (size_t j = 0; j < service->servers.items[i].idle_count; j++)
            pmaint__socket_close(service->servers.items[i].idle[j]);
    pthread_mutex_destroy(&service->idling);
}

pmaint_error *pmaint__service_create(pmaint_service **out, const pmaint_service_options *options,
                                     apr_pool_t *pool)
{
    pmaint_service *service;

    PMAINT_ALLOC(service, 1, pool);
    *service = (pmaint_service){*options, .idling = PTHREAD_MUTEX_INITIALIZER};
    for (size_t i = 0; i < options->addresses.count; i++) {
        server next = {0};

        if (!*options->addresses.items[i])
            continue;
        PMAINT_TRY(pmaint__endpoint_parse(&next.endpoint, options->addresses.items[i],
                                          options->default_port, pool));
        PMAINT_TRY(
            pmaint__format(&next.label, pool, "%s at %s", options->name, next.endpoint.label));
        PMAINT_PUSH(&service->servers, pool, next);
    }
    if (!service->servers.count)
        return pmaint__fail(PMAINT_EINVAL, "no address of %s is given", options->name);
    *out = service;
    return pmaint__pool_own(pool, service, close_service);
}

const char *pmaint__service_label(pmaint_service *service)
{
    return service->servers.items[atomic_load(&service->preferred)].label;
}

static pmaint_socket *take_idle(pmaint_service *service, server *at)
{
    pmaint_socket *found = NULL;

    pthread_mutex_lock(&service->idling);
    while (!found && at->idle_count) {
        pmaint_socket *next = at->idle[--at->idle_count];

        if (pmaint__steady_us() - next->started_us < LONGEST_IDLE_US &&
            pmaint__socket_is_idle(next))
            found = next;
        else
            pmaint__socket_close(next);
    }
    pthread_mutex_unlock(&service->idling);
    return found;
}

static void keep_idle(pmaint_service *service, server *at, pmaint_socket *connection)
{
    pthread_mutex_lock(&service->idling);
    if (at->idle_count < MOST_IDLE)
        at->idle[at->idle_count++] = connection;
    else
        pmaint__socket_close(connection);
    pthread_mutex_unlock(&service->idling);
}

/* `*out` can be set after a failure too. */
static pmaint_error *reach(pmaint_socket **out, pmaint_service *service, server *at)
{
    const pmaint_service_options *options = &service->options;

    *out = take_idle(service, at);
    if (*out)
        return NULL;
    PMAINT_TRY(pmaint__socket_connect(out, &at->endpoint, options->connect_timeout_ms));
    pmaint__socket_allow(*out, options->connect_timeout_ms);
    return options->greet ? options->greet(*out, options->greet_payload) : NULL;
}

static pmaint_error *ask_at(pmaint_service *service, server *at, request *asked)
{
    pmaint_socket *connection;
    pmaint_error *err = reach(&connection, service, at);

    if (!err) {
        asked->has_run = true;
        pmaint__socket_allow(connection, service->options.reply_timeout_ms);
        err = asked->talk(connection, asked->payload);
    }
    if (!err) {
        keep_idle(service, at, connection);
        return NULL;
    }
    pmaint__socket_close(connection);
    return pmaint__wrap(err, "%s", at->label);
}

/* Consumes both. `earlier` can be NULL. */
static pmaint_error *add_fault(pmaint_error *earlier, pmaint_error *fault)
{
    pmaint_error *all =
        pmaint__fail(PMAINT_EIO, "%s%s%s", earlier ? pmaint_error_message(earlier) : "",
                     earlier ? "; " : "", pmaint_error_message(fault));

    pmaint_error_free(earlier);
    pmaint_error_free(fault);
    return all;
}

static pmaint_error *ask_any(pmaint_service *service, request asked)
{
    size_t first = atomic_load(&service->preferred), count = service->servers.count;
    pmaint_error *faults = NULL;

    for (size_t i = 0; i < count && (asked.is_repeatable || !asked.has_run); i++) {
        size_t index = (first + i) % count;
        pmaint_error *err = ask_at(service, &service->servers.items[index], &asked);

        if (!pmaint__is(err, PMAINT_EIO) && !pmaint__is(err, PMAINT_ECORRUPT)) {
            atomic_store(&service->preferred, index);
            pmaint_error_free(faults);
            return err;
        }
        faults = add_fault(faults, err);
        atomic_store(&service->preferred, (index + 1) % count);
    }
    return faults;
}

pmaint_error *pmaint__service_ask(pmaint_service *service, pmaint_talk_fn talk, void *payload)
{
    return ask_any(service, (request){talk, payload, .is_repeatable = true});
}

pmaint_error *pmaint__service_ask_once(pmaint_service *service, pmaint_talk_fn talk, void *payload)
{
    return ask_any(service, (request){talk, payload, .is_repeatable = false});
}
