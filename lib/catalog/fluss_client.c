#include "catalog/fluss_client.h"

#ifdef PMAINT_HAVE_PROTOBUF

#include "base/utf8.h"
#include "catalog/fluss_rpc.h"
#include "catalog/fluss_settings.h"
#include "net/service.h"

#define DEFAULT_PORT 9123

/* Codes with which a healthy server answers, as any other of its cluster would. */
enum {
    NO_DATABASE = 4,
    NO_TABLE = 7,
    BAD_NAME = 15,
    NOT_LOGGED_IN = 46,
    NOT_ALLOWED = 48,
    NO_LAKE_SNAPSHOT = 53,
};

static const pmaint_fluss_api LIST_DATABASES = {1003, "LIST_DATABASES",
                                                &pmaint__fluss__names__descriptor};
static const pmaint_fluss_api GET_TABLE_INFO = {1007, "GET_TABLE_INFO",
                                                &pmaint__fluss__table_reply__descriptor};
static const pmaint_fluss_api LIST_TABLES = {1008, "LIST_TABLES",
                                             &pmaint__fluss__names__descriptor};
static const pmaint_fluss_api GET_LAKE_SNAPSHOT = {1032, "GET_LAKE_SNAPSHOT",
                                                   &pmaint__fluss__snapshot_reply__descriptor};
static const pmaint_fluss_api AUTHENTICATE = {1038, "AUTHENTICATE",
                                              &pmaint__fluss__challenge__descriptor};

struct pmaint_fluss_client {
    pmaint_fluss_settings settings;
    pmaint_service *service;
};

typedef struct question {
    pmaint_fluss_batch batch;
    const char *server; /* The address that answered. */
} question;

static pmaint_error *log_in(pmaint_socket *connection, const pmaint_fluss_settings *settings)
{
    Pmaint__Fluss__Login login = PMAINT__FLUSS__LOGIN__INIT;
    pmaint_fluss_exchange exchange = {&login.base};
    size_t user_size = strlen(settings->user), password_size = strlen(settings->password);

    login.mechanism = "PLAIN";
    login.token.len = 1 + user_size + 1 + password_size;
    PMAINT_ALLOC(login.token.data, login.token.len, connection->pool);
    memcpy(login.token.data + 1, settings->user, user_size);
    memcpy(login.token.data + 1 + user_size + 1, settings->password, password_size);
    PMAINT_TRY(pmaint__fluss_exchange(
        connection, &(pmaint_fluss_batch){&AUTHENTICATE, &exchange, 1, connection->pool,
                                          .secret = settings->password}));
    return exchange.reply ? NULL : pmaint__fluss_failure(PMAINT_EIO, &exchange);
}

static pmaint_error *greet(pmaint_socket *connection, void *payload)
{
    const pmaint_fluss_settings *settings = payload;

    PMAINT_TRY(pmaint__fluss_hello(connection));
    if (settings->user)
        PMAINT_TRY_AS(log_in(connection, settings), "cannot log in as '%s'", settings->user);
    return NULL;
}

pmaint_error *pmaint__fluss_client_create(pmaint_fluss_client **out,
                                          const pmaint_properties *options, apr_pool_t *pool)
{
    pmaint_fluss_client *client;

    PMAINT_ALLOC(client, 1, pool);
    PMAINT_TRY(pmaint__fluss_read_settings(&client->settings, options, pool));

    const pmaint_service_options service = {
        .name = "Fluss",
        .addresses = client->settings.servers,
        .default_port = DEFAULT_PORT,
        .connect_timeout_ms = client->settings.connect_timeout_ms,
        .reply_timeout_ms = client->settings.request_timeout_ms,
        .greet = greet,
        .greet_payload = &client->settings,
    };
    PMAINT_TRY_AS(pmaint__service_create(&client->service, &service, pool),
                  "option '" PMAINT_FLUSS_SERVERS "'");
    *out = client;
    return NULL;
}

const char *pmaint__fluss_label(const pmaint_fluss_client *client)
{
    return pmaint__service_label(client->service);
}

/* PMAINT_OK for a code that tells of the server's own trouble. */
static pmaint_status status_of(int32_t code)
{
    switch (code) {
    case NO_DATABASE:
    case NO_TABLE:
        return PMAINT_ENOTFOUND;
    case BAD_NAME:
        return PMAINT_EINVAL;
    case NOT_ALLOWED:
    case NO_LAKE_SNAPSHOT:
        return PMAINT_EIO;
    default:
        return PMAINT_OK;
    }
}

static pmaint_error *talk(pmaint_socket *connection, void *payload)
{
    question *asked = payload;

    asked->server = connection->peer->label;
    PMAINT_TRY(pmaint__fluss_exchange(connection, &asked->batch));
    for (size_t i = 0; i < asked->batch.count; i++) {
        const pmaint_fluss_exchange *each = &asked->batch.exchanges[i];

        if (!each->reply && each->code == NOT_LOGGED_IN)
            return pmaint__wrap(pmaint__fluss_failure(PMAINT_EIO, each),
                                "it wants a login, so set client.security.protocol to SASL");
        if (!each->reply && status_of(each->code) == PMAINT_OK)
            return pmaint__fluss_failure(PMAINT_EIO, each);
    }
    return NULL;
}

/* Names the server in an outcome. What is garbled there is no damage of a table. */
static pmaint_error *from_server(const question *asked, pmaint_error *err)
{
    if (!err)
        return NULL;
    return pmaint__first(
        pmaint__fail(pmaint__is(err, PMAINT_ECORRUPT) ? PMAINT_EIO : pmaint_error_status(err),
                     "Fluss at %s: %s", asked->server, pmaint_error_message(err)),
        err);
}

/* On success each exchange has a reply, unless it asked for a snapshot that Fluss lacks. */
static pmaint_error *ask(pmaint_fluss_client *client, question *asked)
{
    PMAINT_TRY(pmaint__service_ask(client->service, talk, asked));
    for (size_t i = 0; i < asked->batch.count; i++) {
        const pmaint_fluss_exchange *each = &asked->batch.exchanges[i];
        bool is_lacking = each->code == NO_LAKE_SNAPSHOT && asked->batch.api == &GET_LAKE_SNAPSHOT;

        if (!each->reply && !is_lacking)
            return from_server(asked, pmaint__fluss_failure(status_of(each->code), each));
    }
    return NULL;
}

static pmaint_error *read_name(const char **out, ProtobufCBinaryData field, apr_pool_t *pool)
{
    pmaint_bytes name = pmaint__fluss_bytes(field);

    if (!name.size || !pmaint__is_printable(name))
        return pmaint__fail(PMAINT_ECORRUPT, "its reply has the bad name '%s'",
                            pmaint__excerpt(name).text);
    return pmaint__copy(out, name, pool);
}

static pmaint_error *read_names(pmaint_strings *out, const Pmaint__Fluss__Names *reply,
                                apr_pool_t *pool)
{
    for (size_t i = 0; i < reply->n_names; i++) {
        const char *name;

        PMAINT_TRY(read_name(&name, reply->names[i], pool));
        PMAINT_PUSH(out, pool, name);
    }
    pmaint__strings_sort(out);
    return NULL;
}

pmaint_error *pmaint__fluss_list(pmaint_strings *out, pmaint_fluss_client *client,
                                 const char *database, apr_pool_t *pool)
{
    Pmaint__Fluss__DatabaseQuery query = PMAINT__FLUSS__DATABASE_QUERY__INIT;
    Pmaint__Fluss__Nothing nothing = PMAINT__FLUSS__NOTHING__INIT;
    pmaint_fluss_exchange exchange = {database ? &query.base : &nothing.base};
    question asked = {{database ? &LIST_TABLES : &LIST_DATABASES, &exchange, 1, pool}};

    *out = (pmaint_strings){0};
    query.database = (char *)database;
    PMAINT_TRY(ask(client, &asked));
    return from_server(&asked, read_names(out, exchange.reply, pool));
}

static Pmaint__Fluss__Path path_of(pmaint_fluss_name name)
{
    Pmaint__Fluss__Path path = PMAINT__FLUSS__PATH__INIT;

    path.database = (char *)name.database;
    path.table = (char *)name.table;
    return path;
}

static pmaint_error *read_table(pmaint_fluss_table *out, const Pmaint__Fluss__TableReply *reply,
                                apr_pool_t *pool)
{
    PMAINT_TRY_AS(pmaint__fluss_parse_table(out, pmaint__fluss_bytes(reply->json), pool),
                  "its description of the table is garbled");
    out->id = reply->table_id;
    out->schema_id = reply->schema_id;
    out->created_ms = reply->created_ms;
    out->modified_ms = reply->modified_ms;
    return NULL;
}

pmaint_error *pmaint__fluss_get_table(pmaint_fluss_table *out, pmaint_fluss_client *client,
                                      pmaint_fluss_name name, apr_pool_t *pool)
{
    Pmaint__Fluss__TableQuery query = PMAINT__FLUSS__TABLE_QUERY__INIT;
    Pmaint__Fluss__Path path = path_of(name);
    pmaint_fluss_exchange exchange = {&query.base};
    question asked = {{&GET_TABLE_INFO, &exchange, 1, pool}};

    query.path = &path;
    PMAINT_TRY(ask(client, &asked));
    return from_server(&asked, read_table(out, exchange.reply, pool));
}

static pmaint_error *read_snapshot(pmaint_lake_snapshot *out,
                                   const Pmaint__Fluss__SnapshotReply *reply, apr_pool_t *pool)
{
    *out = (pmaint_lake_snapshot){PMAINT_ABSENT, PMAINT_ABSENT};
    if (!reply)
        return NULL;
    if (reply->snapshot_id < 0)
        return pmaint__fail(PMAINT_ECORRUPT, "its reply names snapshot %" PRId64,
                            reply->snapshot_id);
    *out = (pmaint_lake_snapshot){reply->snapshot_id, reply->table_id};
    for (size_t i = 0; i < reply->n_buckets; i++) {
        const Pmaint__Fluss__BucketEnd *end = reply->buckets[i];
        pmaint_fluss_bucket bucket = {end->has_partition_id ? end->partition_id : PMAINT_ABSENT,
                                      NULL, end->bucket,
                                      end->has_log_offset ? end->log_offset : PMAINT_ABSENT};

        if (end->partition_name.len)
            PMAINT_TRY(read_name(&bucket.partition_name, end->partition_name, pool));
        PMAINT_PUSH(&out->buckets, pool, bucket);
    }
    return NULL;
}

pmaint_error *pmaint__fluss_get_snapshots(pmaint_lake_snapshot *out, pmaint_fluss_client *client,
                                          pmaint_fluss_name name, const int64_t *ids, size_t count,
                                          apr_pool_t *pool)
{
    Pmaint__Fluss__Path path = path_of(name);
    Pmaint__Fluss__SnapshotQuery *queries;
    question asked = {{&GET_LAKE_SNAPSHOT, NULL, count, pool}};

    PMAINT_ALLOC(queries, count, pool);
    PMAINT_ALLOC(asked.batch.exchanges, count, pool);
    for (size_t i = 0; i < count; i++) {
        pmaint__fluss__snapshot_query__init(&queries[i]);
        queries[i].path = &path;
        queries[i].has_snapshot_id = ids[i] >= 0;
        queries[i].snapshot_id = ids[i];
        queries[i].has_readable = queries[i].readable = ids[i] == PMAINT_FLUSS_READABLE;
        asked.batch.exchanges[i].request = &queries[i].base;
    }
    PMAINT_TRY(ask(client, &asked));
    for (size_t i = 0; i < count; i++)
        PMAINT_TRY(
            from_server(&asked, read_snapshot(&out[i], asked.batch.exchanges[i].reply, pool)));
    return NULL;
}

#endif
