/* Each call on the Hive catalog, with each allocation failing in turn. The socket is ours. */
#include <stdlib.h>

#include "base/map.h"
#include "base/threads.h"
#include "catalog/hive_catalog.h"
#include "catalog/hive_objects.h"
#include "fault/allocator.h"
#include "support/world.h"

#define SCHEMA                                                                                \
    "{\"id\":0,\"fields\":[{\"id\":0,\"name\":\"a\",\"type\":\"INT\",\"description\":\"x\"}," \
    "{\"id\":1,\"name\":\"dt\",\"type\":\"STRING\"}],\"partitionKeys\":[\"dt\"],"             \
    "\"primaryKeys\":[\"a\",\"dt\"],\"options\":{\"metastore.partitioned-table\":\"true\"}}"
#define AGENT "paimonmaint-"
#define HEADER_SIZE 12 /* Without the method's name. */

/* It allocates nothing once it has its replies. */
static struct {
    pmaint_map replies;
    pmaint_bytes absent;
    char header[128];
    pmaint_bytes unread[2];
    char *agent; /* In the reply to show_locks. */
    bool is_locked;
} server;

static pmaint_thrift_writer reply;

static void answer_with(const char *method)
{
    pmaint_bytes *body = pmaint__calloc(test_pool, 1, sizeof *body);

    pmaint__thrift_end_struct(&reply);
    *body = (pmaint_bytes){reply.bytes.items, reply.bytes.count};
    ASSERT_OK(pmaint__map_put(&server.replies, pmaint__bytes(method), body, test_pool));
    reply = (pmaint_thrift_writer){test_pool};
}

static void put_table_fields(void)
{
    pmaint__thrift_put_text(&reply, PMAINT_HIVE_TABLE_NAME, "t");
    pmaint__thrift_put_text(&reply, PMAINT_HIVE_TABLE_DATABASE, "db");
    pmaint__thrift_begin_struct(&reply, PMAINT_HIVE_TABLE_STORAGE);
    pmaint__thrift_put_text(&reply, PMAINT_HIVE_STORAGE_LOCATION, "file:/w/t");
    pmaint__thrift_put_text(&reply, PMAINT_HIVE_STORAGE_INPUT, PMAINT_HIVE_INPUT);
    pmaint__thrift_put_text(&reply, PMAINT_HIVE_STORAGE_OUTPUT, PMAINT_HIVE_OUTPUT);
    pmaint__thrift_end_struct(&reply);
    pmaint__thrift_begin_list(&reply, PMAINT_HIVE_TABLE_PARTITION_KEYS, PMAINT_THRIFT_STRUCT, 1);
    pmaint__thrift_put_text(&reply, PMAINT_HIVE_COLUMN_NAME, "dt");
    pmaint__thrift_end_struct(&reply);
}

/* Ends so many structs inside the reply. */
static void close_with(int depth, const char *method)
{
    while (depth--)
        pmaint__thrift_end_struct(&reply);
    answer_with(method);
}

static void prepare_objects(void)
{
    static const char *const LISTS[][2] = {{"set_ugi", "me"},
                                           {"get_all_databases", "db"},
                                           {"get_all_tables", "t"},
                                           {"get_partition_names", "dt=a%2Fb"}};

    for (size_t i = 0; i < PMAINT_COUNT(LISTS); i++) {
        pmaint__thrift_put_texts(&reply, 0, &LISTS[i][1], 1);
        answer_with(LISTS[i][0]);
    }
    pmaint__thrift_begin_struct(&reply, 0);
    pmaint__thrift_put_text(&reply, PMAINT_HIVE_DATABASE_LOCATION, "file:/w");
    close_with(1, "get_database");
    pmaint__thrift_begin_struct(&reply, 0);
    pmaint__thrift_begin_struct(&reply, 1);
    put_table_fields();
    close_with(2, "get_table_req");
    pmaint__thrift_begin_struct(&reply, 0);
    pmaint__thrift_begin_list(&reply, 1, PMAINT_THRIFT_STRUCT, 1);
    put_table_fields();
    close_with(2, "get_table_objects_by_name_req");
    pmaint__thrift_begin_struct(&reply, 0);
    close_with(1, "add_partitions_req");
    pmaint__thrift_begin_struct(&reply, 0);
    close_with(1, "drop_partitions_req");
}

static void prepare_locks(void)
{
    pmaint__thrift_begin_struct(&reply, 0);
    pmaint__thrift_put_integer(&reply, 1, PMAINT_THRIFT_I64, 7);
    pmaint__thrift_put_integer(&reply, 2, PMAINT_THRIFT_I32, 1);
    close_with(1, "lock");
    pmaint__thrift_begin_struct(&reply, 0);
    pmaint__thrift_begin_list(&reply, 1, PMAINT_THRIFT_STRUCT, 1);
    pmaint__thrift_put_integer(&reply, 1, PMAINT_THRIFT_I64, 7);
    pmaint__thrift_put_text(&reply, 13, AGENT "00000000-0000-0000-0000-000000000000");
    close_with(2, "show_locks");

    const pmaint_bytes *shown = pmaint__map_get(&server.replies, pmaint__bytes("show_locks"));
    server.agent = memmem(shown->data, shown->size, AGENT, strlen(AGENT));
}

static const char *find(pmaint_bytes request, const char *text)
{
    return memmem(request.data, request.size, text, strlen(text));
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
__typeof__(pmaint__socket_connect) __wrap_pmaint__socket_connect;
__typeof__(pmaint__socket_send) __wrap_pmaint__socket_send;
__typeof__(pmaint__socket_receive) __wrap_pmaint__socket_receive;
__typeof__(pmaint__thread_start) __wrap_pmaint__thread_start;
__typeof__(pthread_join) __wrap_pthread_join;

pmaint_error *__wrap_pmaint__socket_connect(pmaint_socket **out, const pmaint_endpoint *peer,
                                            int64_t timeout_ms)
{
    static pmaint_socket connection;

    (void)timeout_ms;
    *out = NULL;
    connection = (pmaint_socket){.peer = peer, .descriptor = -1};
    PMAINT_TRY(pmaint__pool_create(&connection.pool, NULL));
    *out = &connection;
    return NULL;
}

pmaint_error *__wrap_pmaint__socket_send(pmaint_socket *connection, pmaint_bytes bytes)
{
    pmaint_bytes method = {bytes.data + 8, (unsigned char)bytes.data[7]};
    const pmaint_bytes *body = pmaint__map_get(&server.replies, method);

    (void)connection;
    memcpy(server.header, bytes.data, HEADER_SIZE + method.size);
    server.header[3] = PMAINT_THRIFT_REPLY;
    server.unread[0] = (pmaint_bytes){server.header, HEADER_SIZE + method.size};
    server.unread[1] = body ? *body : (pmaint_bytes){"", 1};
    if (find(method, "get_table_req") && find(bytes, "fresh"))
        server.unread[1] = server.absent;
    if (find(bytes, AGENT))
        memcpy(server.agent, find(bytes, AGENT), strlen(AGENT) + PMAINT_UUID_SIZE - 1);
    server.is_locked = (server.is_locked || find(bytes, AGENT)) && !find(method, "unlock");
    return NULL;
}

pmaint_error *__wrap_pmaint__socket_receive(pmaint_socket *connection, void *out, size_t size)
{
    pmaint_bytes *unread = &server.unread[!server.unread[0].size];

    (void)connection;
    if (size > unread->size)
        return pmaint__fail(PMAINT_EIO, "the test's reply is cut off");
    memcpy(out, unread->data, size);
    *unread = (pmaint_bytes){unread->data + size, unread->size - size};
    return NULL;
}

/* The allocator serves one thread, so there are no heartbeats. */
bool __wrap_pmaint__thread_start(pthread_t *out, void *(*run)(void *), void *argument)
{
    (void)run, (void)argument;
    *out = pthread_self();
    return true;
}

int __wrap_pthread_join(pthread_t thread, void **result)
{
    (void)thread, (void)result;
    return 0;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static pmaint_error *take_name(const char *name, void *payload)
{
    (void)name, (void)payload;
    return NULL;
}

static pmaint_error *take_location(const pmaint_location *location, void *payload)
{
    return take_name(location->path, payload);
}

static pmaint_error *take_partition(const pmaint_properties *partition, void *payload)
{
    return take_name(pmaint_properties_get(partition, "dt"), payload);
}

static pmaint_error *call_all(void *self, const pmaint_properties *partition)
{
    const pmaint_catalog_table old = {sizeof old, "db", "t", "/w/t", "dev", partition};
    const pmaint_catalog_table fresh = {sizeof fresh, "db", "fresh", "/w/fresh", "main"};
    const pmaint_catalog_type *hive = &pmaint__hive_catalog;
    int32_t outcome;
    void *lock;

    PMAINT_TRY(hive->list_databases(self, take_name, NULL));
    PMAINT_TRY(hive->list_tables(self, "db", take_name, NULL));
    PMAINT_TRY(hive->locate(self, "db", "t", take_location, NULL));
    PMAINT_TRY(hive->locate_database(self, "db", take_name, NULL));
    PMAINT_TRY(hive->register_database(self, "db", "/w"));
    PMAINT_TRY(hive->register_table(self, &fresh, SCHEMA, 0, &outcome));
    PMAINT_TRY(hive->register_table(self, &old, SCHEMA, PMAINT_REGISTER_ALTERED, &outcome));
    PMAINT_TRY(hive->list_partitions(self, &old, take_partition, NULL));
    PMAINT_TRY(hive->partitions_changed(self, &old, &partition, 1, &partition, 1));
    PMAINT_TRY(hive->lock(self, &old, &lock));

    pmaint_error *err = hive->confirm_lock(self, lock);
    return pmaint__first(err, hive->unlock(self, lock));
}

static pmaint_error *converse(pmaint_context *context, const pmaint_properties *options,
                              const pmaint_properties *partition)
{
    void *self;

    server.is_locked = false;
    PMAINT_TRY(pmaint__hive_catalog.open(&self, context, options, NULL));

    pmaint_error *err = call_all(self, partition);
    pmaint__hive_catalog.close(self);
    return err;
}

static pmaint_properties *properties_of(const char *text)
{
    pmaint_properties *properties;

    ASSERT_OK(pmaint__properties_create(&properties, NULL, test_pool));
    ASSERT_OK(pmaint__properties_parse(properties, text));
    return properties;
}

START_TEST(a_lack_of_memory_leaks_nothing_and_if_it_passes_leaves_no_lock)
{
    const pmaint_properties *options = properties_of("uri=thrift://127.0.0.1:1");
    const pmaint_properties *partition = properties_of("dt=a/b");
    pmaint_context *context = test_context();
    bool for_good = _i;
    size_t nth = 1;

    setenv("HADOOP_USER_NAME", "me", 1); /* glibc leaks when its search for a user fails. */
    memset(&server, 0, sizeof server);
    server.absent = (pmaint_bytes){(const char[]){PMAINT_THRIFT_STRUCT, 0, 2, 0, 0}, 5};
    reply = (pmaint_thrift_writer){test_pool};
    prepare_objects();
    prepare_locks();
    ASSERT_OK(converse(context, options, partition));
    for (;; nth++) {
        long before = allocator_blocks();

        allocator_start((shortage){nth, for_good});

        pmaint_error *error = converse(context, options, partition);
        if (allocator_stop() < nth)
            break;
        ASSERT_OK(pmaint__ignore(error, PMAINT_ENOMEM));
        ck_assert_msg(allocator_blocks() == before, "allocation %zu: a leak", nth);
        ck_assert_msg(for_good || !server.is_locked, "allocation %zu: the lock stays", nth);
    }
    ck_assert_uint_gt(nth, 300);
}
END_TEST

void test_suite(TCase *tests)
{
    tcase_add_loop_test(tests, a_lack_of_memory_leaks_nothing_and_if_it_passes_leaves_no_lock, 0,
                        2);
}
