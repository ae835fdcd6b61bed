#include "net/socket.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/units.h"
#include "base/wait.h"

#define BUFFER_SIZE 4096
#define POLL_MS 50

/* A cancelled operation must still get a healthy answer, to release a lock for one. */
#define SLOW_MS 1000

#define HOST_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_."

pmaint_error *pmaint__endpoint_parse(pmaint_endpoint *out, const char *text, int default_port,
                                     apr_pool_t *pool)
{
    bool is_v6 = *text == '[';
    pmaint_bytes host = {text + is_v6,
                         strspn(text + is_v6, is_v6 ? HOST_CHARACTERS ":%" : HOST_CHARACTERS)};
    const char *rest = pmaint__after_prefix(host.data + host.size, is_v6 ? "]" : "");
    int64_t port = default_port;

    if (rest && *rest && (*rest != ':' || !pmaint__parse_integer(&port, pmaint__bytes(rest + 1))))
        port = 0;
    if (strchr(text, '@'))
        return pmaint__fail(PMAINT_EINVAL, "an address must not hold a user or a password");
    if (!rest || !host.size || port < 1 || port > UINT16_MAX)
        return pmaint__fail(PMAINT_EINVAL, "'%s' is not an address: write host:port", text);
    PMAINT_TRY(pmaint__copy(&out->host, host, pool));
    PMAINT_TRY(pmaint__format(&out->port, pool, "%" PRId64, port));
    return pmaint__format(&out->label, pool, "%.*s:%s", (int)(rest - text), text, out->port);
}

void pmaint__socket_allow(pmaint_socket *connection, int64_t timeout_ms)
{
    connection->started_us = pmaint__steady_us();
    connection->allowed_ms = timeout_ms;
    connection->received = 0;
}

/* `lack` completes "... within 5 s". */
static pmaint_error *wait_for(const pmaint_socket *connection, short event, const char *lack)
{
    for (;;) {
        int64_t spent_ms = (pmaint__steady_us() - connection->started_us) / 1000;
        struct pollfd wanted = {connection->descriptor, event};
        const char *limit;

        if (spent_ms >= connection->allowed_ms) {
            PMAINT_TRY(pmaint__format_duration(&limit, connection->allowed_ms, connection->pool));
            return pmaint__fail(PMAINT_EIO, "%s within %s", lack, limit);
        }
        if (spent_ms >= SLOW_MS)
            PMAINT_TRY(pmaint_check_cancelled());

        int ready = poll(&wanted, 1, (int)PMAINT_MIN(connection->allowed_ms - spent_ms, POLL_MS));
        if (ready > 0)
            return NULL;
        if (ready < 0 && errno != EINTR)
            return pmaint__fail_errno(errno, "cannot wait for it");
    }
}

static void hang_up(pmaint_socket *connection)
{
    if (connection->descriptor >= 0)
        close(connection->descriptor);
    connection->descriptor = -1;
}

static pmaint_error *dial(pmaint_socket *connection, const struct addrinfo *address)
{
    int failure = 0, on = 1;
    socklen_t size = sizeof failure;

    hang_up(connection);
    connection->descriptor =
        socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (connection->descriptor < 0 ||
        (connect(connection->descriptor, address->ai_addr, address->ai_addrlen) != 0 &&
         errno != EINPROGRESS))
        return pmaint__fail_errno(errno, "cannot connect");
    PMAINT_TRY(wait_for(connection, POLLOUT, "cannot connect"));
    if (getsockopt(connection->descriptor, SOL_SOCKET, SO_ERROR, &failure, &size) != 0 || failure)
        return pmaint__fail_errno(failure ? failure : errno, "cannot connect");
    setsockopt(connection->descriptor, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    return NULL;
}

static pmaint_error *dial_any(pmaint_socket *connection, int64_t timeout_ms)
{
    const struct addrinfo hints = {.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
    struct addrinfo *addresses;
    pmaint_error *err = NULL;

    PMAINT_ALLOC(connection->buffer, BUFFER_SIZE, connection->pool);

    int failure = getaddrinfo(connection->peer->host, connection->peer->port, &hints, &addresses);
    if (failure)
        return failure == EAI_MEMORY
                   ? pmaint__out_of_memory()
                   : pmaint__fail(PMAINT_EIO, "cannot find the host: %s", gai_strerror(failure));
    for (const struct addrinfo *next = addresses; next; next = next->ai_next) {
        pmaint_error_free(err);
        pmaint__socket_allow(connection, timeout_ms);
        err = dial(connection, next);
        if (!pmaint__is(err, PMAINT_EIO))
            break;
    }
    freeaddrinfo(addresses);
    return err;
}

pmaint_error *pmaint__socket_connect(pmaint_socket **out, const pmaint_endpoint *peer,
                                     int64_t timeout_ms)
{
    apr_pool_t *pool;

    *out = NULL;
    PMAINT_TRY(pmaint__pool_create(&pool, NULL));

    pmaint_socket *connection = pmaint__calloc(pool, 1, sizeof *connection);
    if (!connection) {
        apr_pool_destroy(pool);
        return pmaint__out_of_memory();
    }
    *connection = (pmaint_socket){.pool = pool, .peer = peer, .descriptor = -1};

    pmaint_error *err = dial_any(connection, timeout_ms);
    if (err)
        pmaint__socket_close(connection);
    else
        *out = connection;
    return err;
}

void pmaint__socket_close(pmaint_socket *connection)
{
    if (!connection)
        return;
    hang_up(connection);
    apr_pool_destroy(connection->pool);
}

static bool has_failed(ssize_t outcome)
{
    return outcome < 0 && errno != EAGAIN && errno != EINTR;
}

pmaint_error *pmaint__socket_send(pmaint_socket *connection, pmaint_bytes bytes)
{
    for (size_t done = 0; done < bytes.size;) {
        PMAINT_TRY(wait_for(connection, POLLOUT, "it did not take the request"));

        ssize_t sent =
            send(connection->descriptor, bytes.data + done, bytes.size - done, MSG_NOSIGNAL);
        if (has_failed(sent))
            return pmaint__fail_errno(errno, "cannot send the request");
        done += (size_t)PMAINT_MAX(sent, 0);
    }
    return NULL;
}

static pmaint_error *refill(pmaint_socket *connection)
{
    bool has_begun = connection->received > 0;

    PMAINT_TRY(wait_for(connection, POLLIN, has_begun ? "no whole reply came" : "no reply came"));

    ssize_t got = recv(connection->descriptor, connection->buffer, BUFFER_SIZE, 0);
    if (got == 0 || (got < 0 && errno == ECONNRESET))
        return has_begun ? pmaint__fail(PMAINT_EIO, "its reply is cut off after %zu bytes",
                                        connection->received)
                         : pmaint__fail(PMAINT_EIO, "it closed the connection without a reply, "
                                                    "so it may speak another protocol");
    if (has_failed(got))
        return pmaint__fail_errno(errno, "cannot read the reply");
    connection->start = 0;
    connection->end = (size_t)PMAINT_MAX(got, 0);
    connection->received += connection->end;
    return NULL;
}

pmaint_error *pmaint__socket_receive(pmaint_socket *connection, void *out, size_t size)
{
    for (size_t done = 0; done < size;) {
        if (connection->start == connection->end)
            PMAINT_TRY(refill(connection));

        size_t part = PMAINT_MIN(size - done, connection->end - connection->start);
        memcpy((char *)out + done, connection->buffer + connection->start, part);
        connection->start += part;
        done += part;
    }
    return NULL;
}

bool pmaint__socket_is_idle(const pmaint_socket *connection)
{
    struct pollfd wanted = {connection->descriptor, POLLIN};

    return connection->start == connection->end && poll(&wanted, 1, 0) == 0;
}
