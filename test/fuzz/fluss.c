/* What a Fluss server sends: frames, their bodies and a table's JSON. The socket is ours. */
#include <arpa/inet.h>

#include "base/utf8.h"
#include "catalog/fluss_client.h"
#include "fuzz/fuzz.h"
#include "net/socket.h"

#define ADDRESS "127.0.0.1:1"

/* Version 0 of each request that the client makes. */
#define OFFERS                                                                              \
    "\12\5\10\353\7\20\0\12\5\10\357\7\20\0\12\5\10\360\7\20\0\12\5\10\210\10\20\0\12\5\10" \
    "\216\10\20\0"

static pmaint_bytes unread;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
pmaint_error *__wrap_pmaint__socket_connect(pmaint_socket **out, const pmaint_endpoint *peer,
                                            int64_t timeout_ms);
pmaint_error *__wrap_pmaint__socket_send(pmaint_socket *connection, pmaint_bytes bytes);
pmaint_error *__wrap_pmaint__socket_receive(pmaint_socket *connection, void *out, size_t size);

pmaint_error *__wrap_pmaint__socket_connect(pmaint_socket **out, const pmaint_endpoint *peer,
                                            int64_t timeout_ms)
{
    apr_pool_t *pool;

    (void)timeout_ms;
    MUST(pmaint__pool_create(&pool, NULL));
    PMAINT_ALLOC(*out, 1, pool);
    **out = (pmaint_socket){.pool = pool, .peer = peer, .descriptor = -1};
    return NULL;
}

pmaint_error *__wrap_pmaint__socket_send(pmaint_socket *connection, pmaint_bytes bytes)
{
    (void)connection;
    fuzz_touch(bytes);
    return NULL;
}

pmaint_error *__wrap_pmaint__socket_receive(pmaint_socket *connection, void *out, size_t size)
{
    (void)connection;
    if (size > unread.size)
        return pmaint__fail(PMAINT_EIO, "its reply is cut off");
    memcpy(out, unread.data, size);
    unread = (pmaint_bytes){unread.data + size, unread.size - size};
    return NULL;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static void expect_printable(const char *text)
{
    EXPECT(pmaint__is_printable(pmaint__bytes(text)));
}

static void check_table(const pmaint_fluss_table *table)
{
    EXPECT(*table->json.fields == '[' && *table->json.options == '{');
    EXPECT(pmaint__is_utf8(pmaint__bytes(table->json.fields)));
    EXPECT(pmaint__is_utf8(pmaint__bytes(table->comment)));
    for (size_t i = 0; i < pmaint_properties_count(table->options); i++)
        EXPECT(pmaint__is_utf8(pmaint__bytes(pmaint_properties_value(table->options, i))));
}

static pmaint_error *list(pmaint_fluss_client *client, apr_pool_t *pool)
{
    pmaint_strings names;

    PMAINT_TRY(pmaint__fluss_list(&names, client, "db", pool));
    for (size_t i = 0; i < names.count; i++)
        expect_printable(names.items[i]);
    return NULL;
}

static pmaint_error *get_table(pmaint_fluss_client *client, apr_pool_t *pool)
{
    pmaint_fluss_table table;

    PMAINT_TRY(pmaint__fluss_get_table(&table, client, (pmaint_fluss_name){"db", "t"}, pool));
    check_table(&table);
    return NULL;
}

static pmaint_error *get_snapshots(pmaint_fluss_client *client, size_t count, apr_pool_t *pool)
{
    static const int64_t IDS[] = {PMAINT_FLUSS_LATEST, PMAINT_FLUSS_READABLE};
    pmaint_lake_snapshot found[PMAINT_COUNT(IDS)];

    PMAINT_TRY(pmaint__fluss_get_snapshots(found, client, (pmaint_fluss_name){"db", "t"}, IDS,
                                           count, pool));
    for (size_t i = 0; i < count; i++) {
        EXPECT(found[i].id >= 0 || (found[i].id == PMAINT_ABSENT && !found[i].buckets.count));
        for (size_t j = 0; j < found[i].buckets.count; j++)
            expect_printable(found[i].buckets.items[j].partition_name);
    }
    return NULL;
}

/* `request` is `t` for a table, `1` or `2` for snapshots, or else a listing: `p` after a login. */
static pmaint_error *converse(unsigned request, pmaint_bytes replies, apr_pool_t *pool)
{
    pmaint_fluss_client *client;
    pmaint_properties *options;

    MUST(pmaint__properties_create(&options, NULL, pool));
    MUST(pmaint__properties_set(options, "bootstrap.servers", ADDRESS));
    if (request == 'p')
        MUST(pmaint__properties_parse(options, "client.security.protocol=SASL,"
                                               "client.security.sasl.username=admin,"
                                               "client.security.sasl.password=hunter2"));
    MUST(pmaint__fluss_client_create(&client, options, pool));
    unread = replies;

    pmaint_error *err = request == 't' ? get_table(client, pool)
                        : request == '1' || request == '2'
                            ? get_snapshots(client, request - '0', pool)
                            : list(client, pool);
    if (err) {
        expect_printable(pmaint_error_message(err));
        EXPECT(strstr(pmaint_error_message(err), "Fluss at " ADDRESS));
        EXPECT(strlen(pmaint_error_message(err)) < 512 && !pmaint__is(err, PMAINT_ECORRUPT));
    }
    return err;
}

static pmaint_error *stream(pmaint_bytes input, apr_pool_t *pool)
{
    unsigned request = fuzz_byte(&input);

    return converse(request, input, pool);
}

static void add_frame(pmaint_buffer *out, char kind, char id, pmaint_bytes body, apr_pool_t *pool)
{
    const uint32_t length = htonl((uint32_t)body.size + 5);

    MUST(pmaint__append(out, (pmaint_bytes){(const char *)&length, sizeof length}, pool));
    MUST(pmaint__append(out, (pmaint_bytes){(char[]){kind, 0, 0, 0, id}, 5}, pool));
    MUST(pmaint__append(out, body, pool));
}

/* In a sound frame, which a mutation of a whole stream would seldom leave it. */
static pmaint_error *body(pmaint_bytes input, apr_pool_t *pool)
{
    unsigned request = fuzz_byte(&input);
    bool is_error = fuzz_byte(&input) == 'e';
    pmaint_buffer replies = {0};

    add_frame(&replies, 0, 0, (pmaint_bytes){OFFERS, sizeof OFFERS - 1}, pool);
    add_frame(&replies, is_error ? 1 : 0, 1, input, pool);
    return converse(request, (pmaint_bytes){replies.items, replies.count}, pool);
}

static pmaint_error *table_json(pmaint_bytes input, apr_pool_t *pool)
{
    pmaint_fluss_table table;

    PMAINT_TRY(pmaint__fluss_parse_table(&table, fuzz_exact(input, pool), pool));
    check_table(&table);
    return NULL;
}

static pmaint_error *client_options(pmaint_bytes input, apr_pool_t *pool)
{
    pmaint_fluss_client *client;
    pmaint_properties *options;

    MUST(pmaint__properties_create(&options, NULL, pool));
    while (input.size)
        PMAINT_TRY(pmaint__properties_parse_pair(options, fuzz_text(&input, pool)));
    return pmaint__fluss_client_create(&client, options, pool);
}

const fuzz_parser fuzz_parsers[] = {
    {'s', stream}, {'b', body}, {'j', table_json}, {'o', client_options}, {0}};

void fuzz_prepare(apr_pool_t *pool)
{
    (void)pool;
}
