#include "support/fluss_server.h"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/properties.h"
#include "support/builder.h"

#define LIST_TABLES 1008
#define MOST_TOGETHER 64
#define LAKE "\"table.datalake."

typedef struct message {
    unsigned char bytes[1024];
    size_t size;
} message;

typedef struct request {
    int key;
    uint32_t id;
    message body;
} request;

typedef struct peer {
    fluss_server *server;
    int socket;
    bool has_logged_in;
} peer;

static void put_varint(message *out, uint64_t number)
{
    for (; number > 127; number >>= 7)
        out->bytes[out->size++] = (unsigned char)(number | 128);
    out->bytes[out->size++] = (unsigned char)number;
}

static void put_number(message *out, unsigned field, int64_t number)
{
    put_varint(out, field << 3);
    put_varint(out, (uint64_t)number);
}

static void put_raw(message *out, const void *bytes, size_t size)
{
    if (size)
        memcpy(out->bytes + out->size, bytes, size);
    out->size += size;
}

static void put_bytes(message *out, unsigned field, const void *bytes, size_t size)
{
    put_varint(out, field << 3 | 2);
    put_varint(out, size);
    put_raw(out, bytes, size);
}

static void put_text(message *out, unsigned field, const char *text)
{
    put_bytes(out, field, text, strlen(text));
}

static uint64_t take_varint(const message *in, size_t *at)
{
    uint64_t number = 0;

    for (int shift = 0;; shift += 7) {
        number |= (uint64_t)(in->bytes[*at] & 127) << shift;
        if (in->bytes[(*at)++] < 128)
            return number;
    }
}

/* A number, or the size of the bytes that it copies to `inner`. -1 if the field is absent. */
static int64_t find(message *inner, const message *in, unsigned field)
{
    *inner = (message){0};
    for (size_t at = 0; at < in->size;) {
        uint64_t tag = take_varint(in, &at), value = take_varint(in, &at);
        size_t size = tag & 2 ? value : 0;

        if (tag >> 3 == field) {
            put_raw(inner, in->bytes + at, size);
            return (int64_t)value;
        }
        at += size;
    }
    return -1;
}

static bool is(const message *text, const char *word)
{
    return pmaint__equal((const char *)text->bytes, word);
}

/* Each of these answers gives an error's code, or fills the reply and gives 0. */
static int offer(message *out, const fluss_script *script)
{
    for (int key = FLUSS_HELLO; key <= FLUSS_LOGIN; key++) {
        message one = {0};

        put_number(&one, 1, key);
        put_number(&one, 2, 0);
        put_number(&one, 3, 0);
        if (key != script->unoffered)
            put_bytes(out, 1, one.bytes, one.size);
    }
    return 0;
}

static int log_in(peer *from, const message *body)
{
    const char *password = from->server->script.password;
    message mechanism, token;

    find(&mechanism, body, 1);
    find(&token, body, 2);
    from->has_logged_in = password && is(&mechanism, "PLAIN") &&
                          token.size == 7 + strlen(password) &&
                          memcmp(token.bytes, "\0admin", 7) == 0 &&
                          pmaint__equal((const char *)token.bytes + 7, password);
    return from->has_logged_in ? 0 : 46;
}

static int list_tables(message *out, const message *body)
{
    static const char *const NAMES[] = {"t", "plain", "off", "ice"};
    message database;

    find(&database, body, 1);
    for (size_t i = 0; is(&database, "db") && i < PMAINT_COUNT(NAMES); i++)
        put_text(out, 1, NAMES[i]);
    return is(&database, "db") || is(&database, "empty") ? 0 : 4;
}

static int describe(message *out, const fluss_script *script, const message *table)
{
    char json[800];

    snprintf(json, sizeof json,
             "{\"version\":1,\"schema\":{\"columns\":[{\"name\":\"id\"}],\"primary_key\":[\"id\"]},"
             "\"bucket_key\":[\"id\"],\"bucket_count\":2,\"comment\":\"é\",\"properties\":{" LAKE
             "format\":\"%s\"," LAKE "enabled\":\"%s\"," LAKE "paimon.warehouse\":\"%s\"%s}}",
             is(table, "ice") ? "iceberg" : "paimon",
             is(table, "plain") || is(table, "off") ? "false" : "true", TEST_WAREHOUSE,
             script->properties ? script->properties : "");
    put_number(out, 1, 7);
    put_number(out, 2, 1);
    put_text(out, 3, json);
    put_number(out, 4, 1000);
    put_number(out, 5, 2000);
    return 0;
}

static int64_t pick_snapshot(const fluss_script *script, const message *body)
{
    message unused;
    int64_t id = find(&unused, body, 2);

    if (script->is_version_0_8)
        return script->latest;
    if (id < 0)
        return find(&unused, body, 3) > 0 ? script->readable : script->latest;
    return id == script->also_on_record || (id < 64 && script->on_record >> id & 1) ? id : 0;
}

static int tell_snapshot(message *out, fluss_server *server, const message *body)
{
    int64_t id = pick_snapshot(&server->script, body);

    if (!id)
        return 53;
    put_number(out, 1, server->script.is_remade ? server->snapshot_rounds : 0);
    put_number(out, 2, id);
    for (int bucket = 1; bucket >= 0; bucket--) {
        message end = {0};

        put_number(&end, 1, 0);
        put_number(&end, 2, bucket);
        if (bucket)
            put_number(&end, 3, 100 * id);
        put_bytes(out, 3, end.bytes, end.size);
    }
    return 0;
}

static int answer(message *out, peer *from, const request *asked)
{
    message path, table;

    if (asked->key == FLUSS_HELLO)
        return offer(out, &from->server->script);
    if (asked->key == FLUSS_LOGIN)
        return log_in(from, &asked->body);
    if (from->server->script.password && !from->has_logged_in)
        return 46;
    if (asked->key == LIST_TABLES)
        return list_tables(out, &asked->body);
    if (asked->key == FLUSS_LIST_DATABASES) {
        put_text(out, 1, "empty");
        put_text(out, 1, "db");
        return 0;
    }
    find(&path, &asked->body, 1);
    find(&table, &path, 2);
    if (is(&table, "missing"))
        return 7;
    if (asked->key == FLUSS_GET_TABLE)
        return describe(out, &from->server->script, &table);
    return is(&table, "plain") ? 53 : tell_snapshot(out, from->server, &asked->body);
}

static fluss_fault fault_for(fluss_server *server, const request *asked)
{
    const fluss_script *script = &server->script;

    if ((script->at && script->at != asked->key) || server->candidates++ < script->after)
        return FLUSS_HEALTHY;
    return script->fault;
}

static message make_frame(peer *from, const request *asked, fluss_fault fault)
{
    const fluss_script *script = &from->server->script;
    message body = {0}, frame = {0};
    int code = fault == FLUSS_FAILS ? script->code : 0;

    if (fault == FLUSS_SENDS_BODY)
        put_raw(&body, script->bytes.data, script->bytes.size);
    else if (!code)
        code = answer(&body, from, asked);
    if (code) {
        pmaint_bytes text = fault == FLUSS_FAILS ? script->bytes : pmaint__bytes("No.");

        put_number(&body, 1, code);
        put_bytes(&body, 2, text.data, text.size);
    }
    put_raw(&frame, &(uint32_t){htonl((uint32_t)body.size + 5)}, 4);
    put_raw(&frame, &(char){code ? 1 : 0}, 1);
    put_raw(&frame, &(uint32_t){htonl(asked->id + (fault == FLUSS_WRONG_ID ? 1000 : 0))}, 4);
    put_raw(&frame, body.bytes, body.size);
    return frame;
}

/* False to hang up. */
static bool reply(peer *from, const request *asked)
{
    const pmaint_bytes *raw = &from->server->script.bytes;
    fluss_fault fault = fault_for(from->server, asked);
    message frame = make_frame(from, asked, fault);

    switch (fault) {
    case FLUSS_SILENT:
        return true;
    case FLUSS_HANGS_UP:
        return false;
    case FLUSS_CUTS_OFF:
        send(from->socket, frame.bytes, frame.size - 1, MSG_NOSIGNAL);
        return false;
    case FLUSS_SENDS_RAW:
        return send(from->socket, raw->data, raw->size, MSG_NOSIGNAL) > 0;
    case FLUSS_TRICKLES:
        for (size_t i = 0; i < frame.size; i++, usleep(20000))
            if (send(from->socket, frame.bytes + i, 1, MSG_NOSIGNAL) < 0)
                return false;
        return true;
    default:
        return send(from->socket, frame.bytes, frame.size, MSG_NOSIGNAL) > 0;
    }
}

static bool receive(request *out, int socket)
{
    uint32_t head[3];

    if (recv(socket, head, sizeof head, MSG_WAITALL) != sizeof head)
        return false;
    *out = (request){(int)(ntohl(head[1]) >> 16), ntohl(head[2]), {.size = ntohl(head[0]) - 8}};
    return !out->body.size ||
           (out->body.size < sizeof out->body.bytes &&
            recv(socket, out->body.bytes, out->body.size, MSG_WAITALL) == (ssize_t)out->body.size);
}

static bool serve_round(peer *from)
{
    request waiting[MOST_TOGETHER];
    size_t count = 0;

    do {
        if (!receive(&waiting[count++], from->socket))
            return false;
    } while (count < MOST_TOGETHER && poll(&(struct pollfd){from->socket, POLLIN}, 1, 0) > 0);
    from->server->snapshot_rounds += waiting[0].key == FLUSS_GET_SNAPSHOT;
    while (count)
        if (!reply(from, &waiting[--count]))
            return false;
    return true;
}

static void *serve(void *payload);

static void await_a_connection(fluss_server *server)
{
    pthread_t thread;

    if (pthread_create(&thread, NULL, serve, server) != 0)
        abort();
    pthread_detach(thread);
}

static void *serve(void *payload)
{
    peer from = {payload};

    from.socket = accept(from.server->socket, NULL, NULL);
    setsockopt(from.socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    from.server->connections++;
    await_a_connection(from.server);
    while (serve_round(&from))
        continue;
    close(from.socket);
    return NULL;
}

fluss_server *fluss_serve(fluss_script script)
{
    static fluss_server servers[16];
    static size_t count;
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;

    ck_assert_uint_lt(count, PMAINT_COUNT(servers));

    fluss_server *server = &servers[count++];
    server->script = script;
    server->socket = socket(AF_INET, SOCK_STREAM, 0);
    if (server->socket < 0 || bind(server->socket, (struct sockaddr *)&address, size) != 0 ||
        getsockname(server->socket, (struct sockaddr *)&address, &size) != 0)
        test_fail(__FILE__, __LINE__, "cannot get a port");
    snprintf(server->address, sizeof server->address, "127.0.0.1:%d", ntohs(address.sin_port));
    if (script.fault != FLUSS_DOWN) {
        ck_assert_int_eq(listen(server->socket, SOMAXCONN), 0);
        await_a_connection(server);
    }
    return server;
}

const pmaint_properties *fluss_options(const char *servers, const char *more)
{
    pmaint_properties *options;

    ASSERT_OK(pmaint__properties_create(&options, NULL, test_pool));
    ASSERT_OK(pmaint__properties_set(options, "type", "fluss"));
    ASSERT_OK(pmaint__properties_set(options, "bootstrap.servers", servers));
    ASSERT_OK(pmaint__properties_parse(options, more));
    return options;
}
