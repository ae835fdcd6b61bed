/*
 * A frame starts with the length of its rest. A request goes on with its key, version and id; a
 * reply with its kind and, unless the server is giving up, the id. Numbers are big-endian.
 */
#include "base/utf8.h"

#ifdef PMAINT_HAVE_PROTOBUF

#include "catalog/fluss_rpc.h"

#define REQUEST_HEAD 12
#define LONGEST_REPLY_MIB 16
#define FOREIGN "it does not speak Fluss's protocol"

enum { REPLY, FAILED_REQUEST, FAILED_CONNECTION };

typedef struct session {
    uint32_t next_id;
    const Pmaint__Fluss__Offers *offers; /* NULL before the first reply. */
} session;

typedef struct arena {
    apr_pool_t *pool;
    bool is_exhausted;
} arena;

static void *allocate(void *payload, size_t size)
{
    arena *from = payload;
    void *memory = pmaint__calloc(from->pool, size ? size : 1, 1);

    from->is_exhausted |= !memory;
    return memory;
}

static void leave_to_pool(void *payload, void *memory)
{
    (void)payload, (void)memory;
}

static pmaint_error *decode(const void **out, const ProtobufCMessageDescriptor *type,
                            const uint8_t *body, size_t size, apr_pool_t *pool)
{
    arena from = {pool};
    ProtobufCAllocator allocator = {allocate, leave_to_pool, &from};

    *out = protobuf_c_message_unpack(type, &allocator, size, body);
    if (from.is_exhausted)
        return pmaint__out_of_memory();
    return *out ? NULL : pmaint__fail(PMAINT_ECORRUPT, "its reply is garbled");
}

static void put_number(uint8_t *at, uint32_t number)
{
    for (int i = 0; i < 4; i++)
        at[i] = (uint8_t)(number >> (24 - 8 * i));
}

static uint32_t get_number(const uint8_t *at)
{
    return (uint32_t)at[0] << 24 | (uint32_t)at[1] << 16 | (uint32_t)at[2] << 8 | at[3];
}

static pmaint_error *send_requests(pmaint_socket *connection, const pmaint_fluss_batch *batch,
                                   uint32_t first_id)
{
    size_t size = 0;
    uint8_t *frames;

    for (size_t i = 0; i < batch->count; i++)
        size += REQUEST_HEAD + protobuf_c_message_get_packed_size(batch->exchanges[i].request);
    PMAINT_ALLOC(frames, size, batch->pool);

    uint8_t *at = frames;
    for (size_t i = 0; i < batch->count; i++) {
        size_t body = protobuf_c_message_pack(batch->exchanges[i].request, at + REQUEST_HEAD);

        put_number(at, (uint32_t)(REQUEST_HEAD - 4 + body));
        put_number(at + 4, (uint32_t)batch->api->key << 16); /* With version 0. */
        put_number(at + 8, first_id + (uint32_t)i);
        at += REQUEST_HEAD + body;
    }
    return pmaint__socket_send(connection, (pmaint_bytes){(const char *)frames, size});
}

static pmaint_error *refuse_length(const uint8_t head[4])
{
    int32_t length = (int32_t)get_number(head);

    if (memcmp(head, "HTTP", 4) == 0)
        return pmaint__fail(PMAINT_ECORRUPT, FOREIGN ", but HTTP");
    if ((head[0] == 0x15 || head[0] == 0x16) && head[1] == 3)
        return pmaint__fail(PMAINT_ECORRUPT, FOREIGN ", but TLS");
    if (head[0] == 0x80 && head[1] == 1)
        return pmaint__fail(PMAINT_ECORRUPT, FOREIGN ", but Thrift");
    if (length < 1)
        return pmaint__fail(PMAINT_ECORRUPT, FOREIGN ": its reply has a length of %" PRId32,
                            length);
    return pmaint__fail(PMAINT_ECORRUPT,
                        "its reply of %" PRId32 " bytes is over the limit of %d MiB, so it may "
                        "speak another protocol",
                        length, LONGEST_REPLY_MIB);
}

/* Reads up to the body. Each part is judged as it comes, since a stranger may send no more. */
static pmaint_error *receive_head(uint8_t *kind, uint32_t *id, size_t *body_size,
                                  pmaint_socket *connection)
{
    uint8_t number[4];

    PMAINT_TRY(pmaint__socket_receive(connection, number, sizeof number));
    *body_size = get_number(number);
    if (*body_size < 1 || *body_size > (size_t)LONGEST_REPLY_MIB << 20)
        return refuse_length(number);
    PMAINT_TRY(pmaint__socket_receive(connection, kind, 1));
    *body_size -= 1;
    if (*kind == FAILED_CONNECTION)
        return NULL;
    if (*kind > FAILED_CONNECTION || *body_size < sizeof number)
        return pmaint__fail(PMAINT_ECORRUPT, FOREIGN ": its reply is of no known kind");
    PMAINT_TRY(pmaint__socket_receive(connection, number, sizeof number));
    *id = get_number(number);
    *body_size -= sizeof number;
    return NULL;
}

static pmaint_error *receive_reply(pmaint_socket *connection, const pmaint_fluss_batch *batch,
                                   uint32_t first_id)
{
    pmaint_fluss_exchange farewell = {0}, *its = &farewell;
    uint8_t kind = REPLY, *body;
    const void *decoded;
    uint32_t id = 0;
    size_t size;

    PMAINT_TRY(receive_head(&kind, &id, &size, connection));
    if (kind != FAILED_CONNECTION) {
        its = id - first_id < batch->count ? &batch->exchanges[id - first_id] : NULL;
        if (!its || its->reply || its->text.data)
            return pmaint__fail(PMAINT_ECORRUPT,
                                "its reply is to request %" PRIu32 ", which is not waiting for one",
                                id);
    }
    PMAINT_ALLOC(body, size + 1, batch->pool);
    PMAINT_TRY(pmaint__socket_receive(connection, body, size));
    if (kind == REPLY)
        return decode(&its->reply, batch->api->reply, body, size, batch->pool);
    PMAINT_TRY(decode(&decoded, &pmaint__fluss__failure__descriptor, body, size, batch->pool));

    const Pmaint__Fluss__Failure *failure = decoded;
    its->code = failure->code;
    its->text = pmaint__fluss_bytes(failure->text);
    if (batch->secret &&
        memmem(its->text.data, its->text.size, batch->secret, strlen(batch->secret)))
        its->text.size = 0;
    return kind == FAILED_CONNECTION ? pmaint__fluss_failure(PMAINT_EIO, its) : NULL;
}

/* A server meets a request that it does not know with silence. */
static pmaint_error *require_offer(const Pmaint__Fluss__Offers *offers, const pmaint_fluss_api *api)
{
    for (size_t i = 0; i < offers->n_offers; i++)
        if (offers->offers[i]->key == api->key && offers->offers[i]->lowest_version <= 0)
            return NULL;
    return pmaint__fail(PMAINT_EIO, "it does not take version 0 of the request %s", api->name);
}

pmaint_error *pmaint__fluss_exchange(pmaint_socket *connection, const pmaint_fluss_batch *batch)
{
    session *state = connection->state;
    uint32_t first_id = state->next_id;

    if (state->offers)
        PMAINT_TRY(require_offer(state->offers, batch->api));
    /* Another server may have answered some before it failed. */
    for (size_t i = 0; i < batch->count; i++)
        batch->exchanges[i] = (pmaint_fluss_exchange){batch->exchanges[i].request};
    state->next_id += (uint32_t)batch->count;
    PMAINT_TRY(send_requests(connection, batch, first_id));
    for (size_t i = 0; i < batch->count; i++)
        PMAINT_TRY(receive_reply(connection, batch, first_id));
    return NULL;
}

pmaint_error *pmaint__fluss_hello(pmaint_socket *connection)
{
    static const pmaint_fluss_api API = {1000, "API_VERSIONS", &pmaint__fluss__offers__descriptor};
    Pmaint__Fluss__Hello hello = PMAINT__FLUSS__HELLO__INIT;
    pmaint_fluss_exchange exchange = {&hello.base};
    session *state;

    PMAINT_ALLOC(state, 1, connection->pool);
    connection->state = state;
    hello.name = "libpaimonmaint";
    hello.version = PMAINT_VERSION;
    PMAINT_TRY(pmaint__fluss_exchange(connection,
                                      &(pmaint_fluss_batch){&API, &exchange, 1, connection->pool}));
    state->offers = exchange.reply;
    return exchange.reply ? NULL : pmaint__fluss_failure(PMAINT_EIO, &exchange);
}

pmaint_error *pmaint__fluss_failure(pmaint_status status, const pmaint_fluss_exchange *failed)
{
    pmaint_excerpt said = pmaint__excerpt(failed->text);

    return pmaint__fail(status, "%s%s(error %" PRId32 ")", said.text, *said.text ? " " : "",
                        failed->code);
}

#endif
