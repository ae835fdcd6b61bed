/* The connection to Fluss, against servers that misbehave. */
#include <pthread.h>
#include <unistd.h>

#include "support/fluss_server.h"
#include "support/results.h"

static void free_fluss(void *fluss)
{
    pmaint_fluss_free(fluss);
}

static pmaint_error *try_open(pmaint_fluss **out, const char *servers, const char *more)
{
    PMAINT_TRY(ERROR_OF(
        pmaint_fluss_open(out, test_context(), fluss_options(servers, more), &test_error)));
    return pmaint__pool_own(test_pool, *out, free_fluss);
}

#ifdef PMAINT_HAVE_PROTOBUF

#define IMPATIENT "client.connect-timeout=400ms,client.request-timeout=400ms"
#define PATIENT "client.connect-timeout=1h,client.request-timeout=1h"
#define SASL "client.security.protocol=sasl,client.security.sasl."
#define LOGIN SASL "username=admin,client.security.sasl.password="

static pmaint_fluss *connect_to(const char *servers, const char *more)
{
    pmaint_fluss *fluss;

    ASSERT_OK(try_open(&fluss, servers, more));
    return fluss;
}

static pmaint_error *try_list(pmaint_fluss *fluss, pmaint_call *call)
{
    pmaint_result *result;

    PMAINT_TRY(ERROR_OF(pmaint_fluss_list_databases(&result, fluss, call, &test_error)));
    ck_assert_str_eq(column_text(test_keep(result), "database"), "db empty");
    return NULL;
}

static pmaint_error *try_snapshot(pmaint_result **out, pmaint_fluss *fluss, const char *table,
                                  int64_t id)
{
    PMAINT_TRY(
        ERROR_OF(pmaint_fluss_get_lake_snapshot(out, fluss, "db", table, id, NULL, &test_error)));
    test_keep(*out);
    return NULL;
}

static pmaint_error *try_schema(pmaint_result **out, pmaint_fluss *fluss, const char *table)
{
    return ERROR_OF(pmaint_fluss_get_schema(out, fluss, "db", table, NULL, &test_error));
}

START_TEST(listings_are_sorted_and_share_one_connection_made_at_first_use)
{
    fluss_server *server = FLUSS(0);
    pmaint_fluss *fluss = connect_to(server->address, "");
    pmaint_result *result;

    ck_assert_int_eq(server->connections, 0);
    ASSERT_OK(try_list(fluss, NULL));
    ASSERT_OK(ERROR_OF(pmaint_fluss_list_tables(&result, fluss, "db", NULL, &test_error)));
    ck_assert_str_eq(column_text(test_keep(result), "table"), "ice off plain t");
    ASSERT_FAILS(ERROR_OF(pmaint_fluss_list_tables(&result, fluss, "nope", NULL, &test_error)),
                 PMAINT_ENOTFOUND, test_format("Fluss at %s: No. (error 4)", server->address));
    ck_assert_ptr_null(result);
    ASSERT_FAILS(ERROR_OF(pmaint_fluss_list_tables(&result, fluss, NULL, NULL, &test_error)),
                 PMAINT_EINVAL, "blank");
    ASSERT_OK(try_list(fluss, NULL));
    ck_assert_int_eq(server->connections, 1);
}
END_TEST

START_TEST(a_schema_is_one_row)
{
    static const char *const CELLS[][2] = {
        {"table_id", "7"},        {"schema_id", "1"},
        {"bucket_count", "2"},    {"fields", "[{\"name\":\"id\"}]"},
        {"partition_keys", "[]"}, {"primary_keys", "[\"id\"]"},
        {"custom_options", "{}"}, {"bucket_keys", "[\"id\"]"},
        {"create_time", "1000"},  {"update_time", "2000"},
        {"comment", "é"}};
    pmaint_fluss *fluss = connect_to(FLUSS(0)->address, "");
    pmaint_result *result;

    ASSERT_OK(try_schema(&result, fluss, "t"));
    test_keep(result);
    for (size_t i = 0; i < PMAINT_COUNT(CELLS); i++)
        ck_assert_str_eq(cell_text(result, 0, CELLS[i][0]), CELLS[i][1]);
    ASSERT_CONTAINS(cell_text(result, 0, "options"), "\"table.datalake.enabled\":\"true\"");
    ASSERT_FAILS(try_schema(&result, fluss, "missing"), PMAINT_ENOTFOUND, "error 7");
    ASSERT_FAILS(try_schema(&result, fluss, "t$lake"), PMAINT_EINVAL, "before the '$'");
}
END_TEST

START_TEST(a_lake_snapshot_is_the_latest_the_readable_or_one_by_id)
{
    static const int64_t ASKED[][2] = {
        {PMAINT_FLUSS_LATEST, 5}, {PMAINT_FLUSS_READABLE, 4}, {3, 3}};
    pmaint_fluss *fluss =
        connect_to(FLUSS(.latest = 5, .readable = 4, .also_on_record = 3)->address, "");
    pmaint_result *result;

    for (size_t i = 0; i < PMAINT_COUNT(ASKED); i++) {
        ASSERT_OK(try_snapshot(&result, fluss, "t", ASKED[i][0]));
        ck_assert_int_eq(total_of(result, "snapshot_id"), ASKED[i][1]);
    }
    ck_assert_int_eq(total_of(result, "table_id"), 0);
    ck_assert_str_eq(column_text(result, "partition_id"), "0 0");
    ck_assert_str_eq(column_text(result, "bucket"), "0 1");
    ck_assert_str_eq(column_text(result, "log_offset"), "null 300");
    ASSERT_FAILS(try_snapshot(&result, fluss, "t", 2), PMAINT_ENOTFOUND,
                 "has no lake snapshot 2 of table 'db.t'");
    ASSERT_FAILS(try_snapshot(&result, fluss, "plain", PMAINT_FLUSS_READABLE), PMAINT_ENOTFOUND,
                 "no readable lake snapshot");
    ASSERT_FAILS(try_snapshot(&result, fluss, "t", -3), PMAINT_EINVAL, "-3");
}
END_TEST

START_TEST(an_old_server_s_latest_snapshot_does_not_pass_for_another)
{
    pmaint_fluss *fluss = connect_to(FLUSS(.latest = 5, .is_version_0_8 = true)->address, "");
    pmaint_result *result;

    ASSERT_OK(try_snapshot(&result, fluss, "t", 5));
    ASSERT_FAILS(try_snapshot(&result, fluss, "t", 4), PMAINT_ENOTFOUND, "snapshot 4");
}
END_TEST

static const struct {
    fluss_script script;
    const char *words;
} FAULTS[] = {
    {{.fault = FLUSS_DOWN}, "cannot connect"},
    {{.fault = FLUSS_SILENT}, "no reply came within 400 ms"},
    {{.fault = FLUSS_SILENT, .at = FLUSS_LIST_DATABASES}, "no reply came within 400 ms"},
    {{.fault = FLUSS_TRICKLES}, "reply came within 400 ms"},
    {{.fault = FLUSS_HANGS_UP}, "closed the connection without a reply"},
    {{.fault = FLUSS_CUTS_OFF}, "cut off"},
    {{.fault = FLUSS_CUTS_OFF, .at = FLUSS_LIST_DATABASES}, "cut off after 19 bytes"},
    {{.fault = FLUSS_WRONG_ID}, "request 1000, which is not waiting"},
    {{.fault = FLUSS_SENDS_RAW, .bytes = RAW("HTTP/1.1 400 Bad Request\r\n\r\n")}, "but HTTP"},
    {{.fault = FLUSS_SENDS_RAW, .bytes = RAW("\x15\3\3\0\2\2\x46")}, "but TLS"},
    {{.fault = FLUSS_SENDS_RAW, .bytes = RAW("\x80\1\0\3\0\0\0\0")}, "but Thrift"},
    {{.fault = FLUSS_SENDS_RAW, .bytes = RAW("\0\0\1\0\x80")}, "of no known kind"},
    {{.fault = FLUSS_SENDS_RAW, .bytes = RAW("\0\0\0\2\0")}, "of no known kind"},
    {{.fault = FLUSS_SENDS_RAW, .bytes = RAW("\1\0\0\1")}, "16777217 bytes is over the limit"},
    {{.fault = FLUSS_SENDS_RAW, .bytes = RAW("\xff\xff\xff\xfe")}, "a length of -2"},
    {{.fault = FLUSS_SENDS_RAW, .bytes = RAW("\0\0\0\0")}, "a length of 0"},
    {{.fault = FLUSS_SENDS_RAW, .bytes = RAW("\0\0\0\x8\2\x8\1\x12\3Bye")}, "Bye (error 1)"},
    {{.fault = FLUSS_SENDS_BODY, .bytes = RAW("\xa\x7f")}, "garbled"},
    {{.unoffered = FLUSS_LIST_DATABASES}, "the request LIST_DATABASES"},
    {{.fault = FLUSS_FAILS, .at = FLUSS_LIST_DATABASES, .code = 65}, ": (error 65)"},
    {{.fault = FLUSS_FAILS, .code = -1, .bytes = RAW("a\33[2J\xff\0é\n\tat Trace")},
     ": a?[2J??é (error -1)"},
};

static const char *patience_for(fluss_fault fault)
{
    return fault == FLUSS_SILENT || fault == FLUSS_TRICKLES ? IMPATIENT : PATIENT;
}

START_TEST(a_faulty_server_is_named_with_its_fault)
{
    const char *address = fluss_serve(FAULTS[_i].script)->address;
    pmaint_error *err = try_list(connect_to(address, patience_for(FAULTS[_i].script.fault)), NULL);

    ASSERT_CONTAINS(pmaint_error_message(err), test_format("Fluss at %s: ", address));
    ASSERT_FAILS(err, PMAINT_EIO, FAULTS[_i].words);
}
END_TEST

START_TEST(the_next_address_takes_over_and_stays_in_use)
{
    fluss_server *faulty = fluss_serve(FAULTS[_i].script), *sound = FLUSS(0);
    pmaint_fluss *fluss =
        connect_to(test_format("%s%s %s", faulty->address, _i % 2 ? "," : ";", sound->address),
                   patience_for(FAULTS[_i].script.fault));

    ASSERT_OK(try_list(fluss, NULL));
    ASSERT_OK(try_list(fluss, NULL));
    ck_assert_int_eq(faulty->connections, FAULTS[_i].script.fault != FLUSS_DOWN);
}
END_TEST

START_TEST(every_address_that_failed_is_named)
{
    const char *first = FLUSS(.fault = FLUSS_DOWN)->address;
    const char *second = FLUSS(.fault = FLUSS_CUTS_OFF)->address;
    pmaint_error *err = try_list(connect_to(test_format("%s,%s", first, second), ""), NULL);

    ASSERT_CONTAINS(pmaint_error_message(err), test_format("%s: cannot connect", first));
    ASSERT_FAILS(err, PMAINT_EIO, test_format("%s: its reply is cut off", second));
}
END_TEST

START_TEST(a_long_text_is_cut_and_a_bad_name_or_description_is_refused)
{
    const char *text = test_format("%0900d", 7);
    const char *wordy =
        FLUSS(.fault = FLUSS_FAILS, .code = -1, .bytes = pmaint__bytes(text))->address;
    const char *misnamed =
        FLUSS(.fault = FLUSS_SENDS_BODY, .at = FLUSS_LIST_DATABASES, .bytes = RAW("\12\3a\0b"))
            ->address;
    const char *confused = FLUSS(.properties = ",\"n\":1")->address;
    pmaint_error *err = try_list(connect_to(wordy, ""), NULL);
    pmaint_result *result;

    ck_assert_uint_lt(strlen(pmaint_error_message(err)), 320);
    ASSERT_FAILS(err, PMAINT_EIO, "000... (error -1)");
    ASSERT_FAILS(try_list(connect_to(misnamed, ""), NULL), PMAINT_EIO,
                 test_format("%s: its reply has the bad name 'a?b'", misnamed));
    ASSERT_FAILS(try_schema(&result, connect_to(confused, ""), "t"), PMAINT_EIO,
                 test_format("%s: its description of the table is garbled", confused));
}
END_TEST

typedef struct asker {
    pmaint_fluss *fluss;
    int64_t id;
    int right_answers;
    pthread_t thread;
} asker;

static void *ask_often(void *payload)
{
    asker *self = payload;

    for (int i = 0; i < 50; i++) {
        pmaint_result *result;

        pmaint_fluss_get_lake_snapshot(&result, self->fluss, "db", "t", self->id, NULL, NULL);
        self->right_answers +=
            pmaint_value_integer(pmaint_result_total(result, "snapshot_id")) == self->id;
        pmaint_result_free(result);
    }
    return NULL;
}

START_TEST(threads_that_share_a_connection_each_get_their_own_answer)
{
    pmaint_fluss *fluss = connect_to(FLUSS(.on_record = UINT64_MAX)->address, "");
    asker askers[4];

    for (size_t i = 0; i < PMAINT_COUNT(askers); i++) {
        askers[i] = (asker){fluss, (int64_t)i + 1};
        ck_assert_int_eq(pthread_create(&askers[i].thread, NULL, ask_often, &askers[i]), 0);
    }
    for (size_t i = 0; i < PMAINT_COUNT(askers); i++) {
        pthread_join(askers[i].thread, NULL);
        ck_assert_int_eq(askers[i].right_answers, 50);
    }
}
END_TEST

static void *cancel_when_asked(void *payload)
{
    void **both = payload;
    const fluss_server *server = both[0];

    while (!server->candidates)
        usleep(1000);
    pmaint_call_cancel(both[1]);
    return NULL;
}

START_TEST(cancellation_ends_a_wait_and_tries_no_other_address)
{
    fluss_server *silent = FLUSS(.fault = FLUSS_SILENT, .at = FLUSS_LIST_DATABASES);
    fluss_server *sound = FLUSS(0);
    pmaint_fluss *fluss =
        connect_to(test_format("%s,%s", silent->address, sound->address), PATIENT);
    void *both[] = {silent, test_call()};
    pthread_t thread;

    ck_assert_int_eq(pthread_create(&thread, NULL, cancel_when_asked, both), 0);
    ASSERT_FAILS(try_list(fluss, both[1]), PMAINT_ECANCELLED, silent->address);
    pthread_join(thread, NULL);
    ck_assert_int_eq(sound->connections, 0);
}
END_TEST

START_TEST(a_login_is_made_and_its_failure_never_shows_the_password)
{
    const char *guarded = FLUSS(.password = "hunter2")->address;
    const char *telltale =
        FLUSS(.fault = FLUSS_FAILS, .at = FLUSS_LOGIN, .code = 46, .bytes = RAW("not hunter3"))
            ->address;

    ASSERT_OK(try_list(connect_to(guarded, LOGIN "hunter2"), NULL));
    ASSERT_OK(try_list(connect_to(guarded, SASL "mechanism=plain," LOGIN "hunter2"), NULL));
    ASSERT_FAILS(try_list(connect_to(guarded, ""), NULL), PMAINT_EIO,
                 "set client.security.protocol to SASL");
    ASSERT_FAILS(try_list(connect_to(guarded, LOGIN "hunter3"), NULL), PMAINT_EIO,
                 "cannot log in as 'admin': No. (error 46)");
    ASSERT_FAILS(try_list(connect_to(telltale, LOGIN "hunter3"), NULL), PMAINT_EIO,
                 "cannot log in as 'admin': (error 46)");
}
END_TEST

START_TEST(bad_options_are_refused_by_name)
{
    static const struct {
        const char *servers, *more;
        pmaint_status status;
        const char *words;
    } CASES[] = {
        {" , ", "", PMAINT_EINVAL, "'bootstrap.servers': no address"},
        {"127.0.0.1:x", "", PMAINT_EINVAL, "'127.0.0.1:x' is not an address"},
        {"127.0.0.1:1", "client.connect-timeout=soon", PMAINT_EINVAL, "client.connect-timeout"},
        {"127.0.0.1:1", "client.request-timeout=0", PMAINT_EINVAL, "client.request-timeout"},
        {"127.0.0.1:1", "client.security.protocol=SSL", PMAINT_EUNSUPPORTED, "protocol 'SSL'"},
        {"127.0.0.1:1", SASL "mechanism=GSSAPI", PMAINT_EUNSUPPORTED, "mechanism 'GSSAPI'"},
        {"127.0.0.1:1", SASL "jaas.config=x", PMAINT_EUNSUPPORTED, "jaas.config is not"},
        {"127.0.0.1:1", SASL "username=a", PMAINT_EINVAL, "'client.security.sasl.password'"},
        {"127.0.0.1:1", SASL "password=a", PMAINT_EINVAL, "'client.security.sasl.username'"},
    };
    pmaint_fluss *fluss;

    for (size_t i = 0; i < PMAINT_COUNT(CASES); i++)
        ASSERT_FAILS(try_open(&fluss, CASES[i].servers, CASES[i].more), CASES[i].status,
                     CASES[i].words);
    ASSERT_FAILS(ERROR_OF(pmaint_fluss_open(&fluss, test_context(), NULL, &test_error)),
                 PMAINT_EINVAL, "needs the option 'bootstrap.servers'");
}
END_TEST

void test_suite(TCase *tests)
{
    tcase_add_test(tests, listings_are_sorted_and_share_one_connection_made_at_first_use);
    tcase_add_test(tests, a_schema_is_one_row);
    tcase_add_test(tests, a_lake_snapshot_is_the_latest_the_readable_or_one_by_id);
    tcase_add_test(tests, an_old_server_s_latest_snapshot_does_not_pass_for_another);
    tcase_add_loop_test(tests, a_faulty_server_is_named_with_its_fault, 0, PMAINT_COUNT(FAULTS));
    tcase_add_loop_test(tests, the_next_address_takes_over_and_stays_in_use, 0,
                        PMAINT_COUNT(FAULTS));
    tcase_add_test(tests, every_address_that_failed_is_named);
    tcase_add_test(tests, a_long_text_is_cut_and_a_bad_name_or_description_is_refused);
    tcase_add_test(tests, threads_that_share_a_connection_each_get_their_own_answer);
    tcase_add_test(tests, cancellation_ends_a_wait_and_tries_no_other_address);
    tcase_add_test(tests, a_login_is_made_and_its_failure_never_shows_the_password);
    tcase_add_test(tests, bad_options_are_refused_by_name);
}

#else

START_TEST(without_protobuf_fluss_is_refused)
{
    pmaint_catalog *catalog;
    pmaint_fluss *fluss;

    ASSERT_FAILS(try_open(&fluss, "127.0.0.1:1", ""), PMAINT_EUNSUPPORTED, "--without-protobuf");
    ASSERT_FAILS(ERROR_OF(pmaint_catalog_open(&catalog, test_context(),
                                              fluss_options("127.0.0.1:1", ""), &test_error)),
                 PMAINT_EUNSUPPORTED, "--without-protobuf");
}
END_TEST

void test_suite(TCase *tests)
{
    tcase_add_test(tests, without_protobuf_fluss_is_refused);
}

#endif
