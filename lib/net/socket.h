/*
 * A TCP connection on which no wait is endless. A fault is PMAINT_EIO, and leaves naming the
 * address to the caller. Cancellation ends only an exchange that has become slow: see base/wait.h.
 */
#ifndef PMAINT_NET_SOCKET_H
#define PMAINT_NET_SOCKET_H

#include "base/text.h"

typedef struct pmaint_endpoint {
    const char *host;
    const char *port;
    const char *label; /* Both, for messages. */
} pmaint_endpoint;

/* `host:port` or `[v6]:port`; without the port if there is a default, which is otherwise 0. */
pmaint_error *pmaint__endpoint_parse(pmaint_endpoint *out, const char *text, int default_port,
                                     apr_pool_t *pool);

typedef struct pmaint_socket {
    apr_pool_t *pool; /* Ends with the connection. */
    void *state;      /* For the protocol: what it has learnt of this server. */
    const pmaint_endpoint *peer;

    int descriptor;
    int64_t started_us, allowed_ms;
    size_t received; /* In this exchange. */
    char *buffer;
    size_t start, end;
} pmaint_socket;

/* `peer` must outlast the socket. */
pmaint_error *pmaint__socket_connect(pmaint_socket **out, const pmaint_endpoint *peer,
                                     int64_t timeout_ms);
void pmaint__socket_close(pmaint_socket *connection);

/* Starts an exchange. All its sends and receives together may take this long. */
void pmaint__socket_allow(pmaint_socket *connection, int64_t timeout_ms);

pmaint_error *pmaint__socket_send(pmaint_socket *connection, pmaint_bytes bytes);

/* Exactly `size` bytes. Reads are buffered, so small ones are cheap. */
pmaint_error *pmaint__socket_receive(pmaint_socket *connection, void *out, size_t size);

/* False if the server has closed the connection, or has sent what nobody asked for. */
bool pmaint__socket_is_idle(const pmaint_socket *connection);

#endif
