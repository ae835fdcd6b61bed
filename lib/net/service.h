/*
 * A service at any of several addresses, reached over connections that are kept for reuse. Any
 * number of threads may share one. Its errors name the service and each address that was tried.
 */
#ifndef PMAINT_NET_SERVICE_H
#define PMAINT_NET_SERVICE_H

#include "net/socket.h"

typedef struct pmaint_service pmaint_service;

/*
 * Sends requests and reads their replies, within the service's time-out. After any error the
 * connection is closed. PMAINT_EIO or PMAINT_ECORRUPT says that this server is no use, so the next
 * address is tried, and the caller gets PMAINT_EIO. Any other error ends the request.
 */
typedef pmaint_error *(*pmaint_talk_fn)(pmaint_socket *connection, void *payload);

typedef struct pmaint_service_options {
    const char *name;         /* As in "Fluss at host:9123". */
    pmaint_strings addresses; /* As pmaint__endpoint_parse() takes them. Blank ones are skipped. */
    int default_port;
    int64_t connect_timeout_ms; /* For connecting, and again for the greeting. */
    int64_t reply_timeout_ms;
    pmaint_talk_fn greet; /* Optional. Runs first on each new connection. */
    void *greet_payload;
} pmaint_service_options;

/* Contacts nothing. Lasts as long as `pool`, which requests never touch; so must `name`. */
pmaint_error *pmaint__service_create(pmaint_service **out, const pmaint_service_options *options,
                                     apr_pool_t *pool);

/* Runs `talk`, perhaps several times: first where it last worked, and then at the others. */
pmaint_error *pmaint__service_ask(pmaint_service *service, pmaint_talk_fn talk, void *payload);

/* For a request that must not be repeated: the next address is tried only until `talk` has run. */
pmaint_error *pmaint__service_ask_once(pmaint_service *service, pmaint_talk_fn talk, void *payload);

/* "Fluss at host:9123", of the address that is tried first. */
const char *pmaint__service_label(pmaint_service *service);

#endif
