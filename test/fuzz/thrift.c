/* What a Hive metastore sends, through the decoder and through each use of it. The socket is ours.
 */
#include "base/threads.h"
#include "base/utf8.h"
#include "catalog/hive_catalog.h"
#include "catalog/hive_columns.h"
#include "catalog/hive_objects.h"
#include "catalog/hive_partitions.h"
#include "fuzz/fuzz.h"

#define SCHEMA                                                                                    \
    "{\"id\":0,\"fields\":[{\"id\":0,\"name\":\"a\",\"type\":\"INT\"},{\"id\":1,\"name\":\"dt\"," \
    "\"type\":\"STRING\"}],\"partitionKeys\":[\"dt\"],\"primaryKeys\":[],"                        \
    "\"options\":{\"metastore.partitioned-table\":\"true\"}}"

static pmaint_context *context;

/* The input holds only the bodies of replies, since a mutation would seldom leave a sound header.
 */
static pmaint_bytes header, bodies;

static pmaint_error *take(void *payload, void *out, size_t size)
{
    pmaint_bytes *unread = payload;

    if (size > unread->size)
        return pmaint__fail(PMAINT_EIO, "its reply is cut off");
    memcpy(out, unread->data, size);
    *unread = (pmaint_bytes){unread->data + size, unread->size - size};
    return NULL;
}

static void *do_nothing(void *argument)
{
    return argument;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
__typeof__(pmaint__socket_connect) __wrap_pmaint__socket_connect;
__typeof__(pmaint__socket_send) __wrap_pmaint__socket_send;
__typeof__(pmaint__socket_receive) __wrap_pmaint__socket_receive;
__typeof__(pmaint__thread_start) __wrap_pmaint__thread_start;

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

/* Whatever came before, each request must be one whole message. */
pmaint_error *__wrap_pmaint__socket_send(pmaint_socket *connection, pmaint_bytes bytes)
{
    pmaint_thrift_message call;

    MUST(pmaint__thrift_read(&call, take, &bytes, connection->pool));
    EXPECT(!bytes.size && call.kind == PMAINT_THRIFT_CALL);
    call.kind = PMAINT_THRIFT_REPLY;
    MUST(pmaint__thrift_finish(&header, &call, &(pmaint_thrift_writer){connection->pool}));
    header.size--;
    return NULL;
}

pmaint_error *__wrap_pmaint__socket_receive(pmaint_socket *connection, void *out, size_t size)
{
    (void)connection;
    return take(header.size ? &header : &bodies, out, size);
}

/* Heartbeats would race for the input. */
bool __wrap_pmaint__thread_start(pthread_t *out, void *(*run)(void *), void *argument)
{
    (void)run;
    return pthread_create(out, NULL, do_nothing, argument) == 0;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

/* What is read can be written back as it was. */
static pmaint_error *message(pmaint_bytes input, apr_pool_t *pool)
{
    pmaint_bytes unread = fuzz_exact(input, pool), written;
    pmaint_thrift_writer fields = {pool};
    pmaint_thrift_message read;

    PMAINT_TRY(pmaint__thrift_read(&read, take, &unread, pool));
    pmaint__thrift_put_fields(&fields, read.body, 0);
    MUST(pmaint__thrift_finish(&written, &read, &fields));
    EXPECT(pmaint__bytes_equal(written, (pmaint_bytes){input.data, input.size - unread.size}));
    return NULL;
}

static pmaint_error *check_text(const char *text, void *payload)
{
    (void)payload;
    EXPECT(*text && pmaint__is_printable(pmaint__bytes(text)));
    return NULL;
}

static pmaint_error *check_location(const pmaint_location *location, void *payload)
{
    return check_text(location->path, payload);
}

static pmaint_error *check_partition(const pmaint_properties *partition, void *payload)
{
    (void)payload;
    EXPECT(pmaint_properties_count(partition) == 1);
    return NULL;
}

static pmaint_error *hold_lock(void *self, const pmaint_catalog_table *table)
{
    void *lock;

    PMAINT_TRY(pmaint__hive_catalog.lock(self, table, &lock));

    pmaint_error *err = pmaint__hive_catalog.confirm_lock(self, lock);
    return pmaint__first(err, pmaint__hive_catalog.unlock(self, lock));
}

static pmaint_error *ask(void *self, unsigned request, apr_pool_t *pool)
{
    const pmaint_catalog_table table = {sizeof table, "db", "t", "/w/t", "main"};
    const pmaint_catalog_type *hive = &pmaint__hive_catalog;
    pmaint_properties *partition;
    int32_t outcome;

    MUST(pmaint__hive_partition_parse(&partition, "dt=1", pool));

    const pmaint_properties *const one[] = {partition};
    switch (request) {
    case 'd':
        return hive->locate_database(self, "db", check_text, NULL);
    case 'l':
        return hive->list_tables(self, "db", check_text, NULL);
    case 'r':
        return hive->register_table(self, &table, SCHEMA, 0, &outcome);
    case 'p':
        return hive->list_partitions(self, &table, check_partition, NULL);
    case 'c':
        return hive->partitions_changed(self, &table, one, 1, one, 1);
    case 'k':
        return hold_lock(self, &table);
    default:
        return hive->locate(self, "db", "t", check_location, NULL);
    }
}

static pmaint_error *conversation(pmaint_bytes input, apr_pool_t *pool)
{
    unsigned request = fuzz_byte(&input);
    pmaint_properties *options;
    void *self;

    MUST(pmaint__properties_create(&options, NULL, pool));
    MUST(pmaint__properties_parse(options, "uri=thrift://127.0.0.1:1,lock-acquire-timeout=0,"
                                           "hive.metastore.execute.setugi=false"));
    MUST(pmaint__hive_catalog.open(&self, context, options, NULL));
    bodies = input;

    pmaint_error *err = ask(self, request, pool);
    pmaint__hive_catalog.close(self);
    return err ? pmaint__first(check_text(pmaint_error_message(err), NULL), err) : NULL;
}

static pmaint_error *partition_name(pmaint_bytes input, apr_pool_t *pool)
{
    pmaint_properties *values, *again;
    const char *name;

    PMAINT_TRY(pmaint__hive_partition_parse(&values, fuzz_text(&input, pool), pool));
    MUST(pmaint__hive_partition_name(&name, values, pool));
    /* Keys that differ only in case become one. */
    PMAINT_TRY(pmaint__hive_partition_parse(&again, name, pool));
    for (size_t i = 0; i < pmaint_properties_count(values); i++)
        EXPECT(
            pmaint__equal(pmaint_properties_value(values, i), pmaint_properties_value(again, i)));
    return NULL;
}

static pmaint_error *schema_columns(pmaint_bytes input, apr_pool_t *pool)
{
    pmaint_hive_columns columns, keys;
    pmaint_schema *schema;

    PMAINT_TRY(pmaint__schema_parse(&schema, fuzz_exact(input, pool), pool));
    PMAINT_TRY(pmaint__hive_columns(&columns, &keys, schema, pool));
    for (size_t i = 0; i < columns.count; i++)
        EXPECT(*columns.items[i].type && pmaint__is_utf8(pmaint__bytes(columns.items[i].comment)));
    return NULL;
}

const fuzz_parser fuzz_parsers[] = {
    {'m', message}, {'c', conversation}, {'p', partition_name}, {'s', schema_columns}, {0}};

static void put_table(pmaint_thrift_writer *to, int id)
{
    const pmaint_hive_columns keys = {(pmaint_hive_column[]){{"dt", "string"}}, 1};
    pmaint_properties *parameters;

    MUST(pmaint__properties_create(&parameters, NULL, to->pool));
    MUST(pmaint__properties_parse(parameters, "table_type=PAIMON," PMAINT_HIVE_LOCATION "=/w/t"));
    pmaint__thrift_begin_struct(to, id);
    pmaint__thrift_put_text(to, PMAINT_HIVE_TABLE_NAME, "t");
    pmaint__thrift_put_text(to, PMAINT_HIVE_TABLE_DATABASE, "db");
    pmaint__thrift_begin_struct(to, PMAINT_HIVE_TABLE_STORAGE);
    pmaint__hive_put_columns(to, PMAINT_HIVE_STORAGE_COLUMNS, &keys);
    pmaint__thrift_put_text(to, PMAINT_HIVE_STORAGE_LOCATION, "file:/w/t");
    pmaint__thrift_put_text(to, PMAINT_HIVE_STORAGE_INPUT, PMAINT_HIVE_INPUT);
    pmaint__thrift_put_text(to, PMAINT_HIVE_STORAGE_OUTPUT, PMAINT_HIVE_OUTPUT);
    pmaint__thrift_end_struct(to);
    pmaint__hive_put_columns(to, PMAINT_HIVE_TABLE_PARTITION_KEYS, &keys);
    pmaint__thrift_put_properties(to, PMAINT_HIVE_TABLE_PARAMETERS, parameters);
    pmaint__thrift_end_struct(to);
}

/* The reply that gives a table, and then `later` ones. */
static void add_conversation(const char *start, pmaint_bytes later, apr_pool_t *pool)
{
    pmaint_thrift_writer replies = {pool};

    pmaint__thrift_begin_struct(&replies, 0);
    put_table(&replies, 1);
    pmaint__thrift_end_struct(&replies);
    pmaint__thrift_end_struct(&replies);
    MUST(pmaint__append(&replies.bytes, later, pool));
    fuzz_add_seed(start, (pmaint_bytes){replies.bytes.items, replies.bytes.count});
}

static void add_listing(apr_pool_t *pool)
{
    pmaint_thrift_writer replies = {pool};

    pmaint__thrift_put_texts(&replies, 0, (const char *[]){"t"}, 1);
    pmaint__thrift_end_struct(&replies);
    pmaint__thrift_begin_struct(&replies, 0);
    pmaint__thrift_begin_list(&replies, 1, PMAINT_THRIFT_STRUCT, 1);
    put_table(&replies, PMAINT_THRIFT_ITEM);
    pmaint__thrift_end_struct(&replies);
    pmaint__thrift_end_struct(&replies);
    fuzz_add_seed("cl", (pmaint_bytes){replies.bytes.items, replies.bytes.count});
}

static void free_context(void *resource)
{
    pmaint_context_free(resource);
}

#define LITERAL(text) ((pmaint_bytes){text, sizeof(text) - 1})

void fuzz_prepare(apr_pool_t *pool)
{
    pmaint_strings schemas = fuzz_glob(FUZZ_TABLES "/*/schema/schema-0", pool);

    EXPECT(pmaint_context_new(&context, NULL) == PMAINT_OK);
    MUST(pmaint__pool_own(pool, context, free_context));
    add_conversation("ct", LITERAL(""), pool);
    add_conversation("cr", LITERAL("\0"), pool);
    add_conversation("cp", LITERAL("\17\0\0\13\0\0\0\1\0\0\0\4dt=1\0"), pool);
    add_conversation("cc", LITERAL("\14\0\0\0\0\14\0\0\0\0"), pool);
    add_listing(pool);
    for (size_t i = 0; i < schemas.count; i++)
        fuzz_add_seed("s", fuzz_read(schemas.items[i], pool));
}
