/* Addresses. The catalogs' tests meet servers that misbehave. */
#include "net/socket.h"

#include "support/test.h"

static const char *const GOOD[][4] = {
    {"meta-1.example:9083", "meta-1.example", "9083", "meta-1.example:9083"},
    {"meta_1", "meta_1", "7", "meta_1:7"},
    {"[::1]:65535", "::1", "65535", "[::1]:65535"},
    {"[fe80::1%lo]", "fe80::1%lo", "7", "[fe80::1%lo]:7"},
};

START_TEST(an_address_is_split_and_takes_the_default_port)
{
    pmaint_endpoint endpoint;

    ASSERT_OK(pmaint__endpoint_parse(&endpoint, GOOD[_i][0], 7, test_pool));
    ck_assert_str_eq(endpoint.host, GOOD[_i][1]);
    ck_assert_str_eq(endpoint.port, GOOD[_i][2]);
    ck_assert_str_eq(endpoint.label, GOOD[_i][3]);
}
END_TEST

static const char *const BAD[] = {"",     "host",   ":1",      "host:", "host:0", "host:65536",
                                  "h:-1", "h:1/db", "h:1 h:2", "[::1",  "::1",    "http://h:1"};

START_TEST(a_bad_address_is_quoted)
{
    pmaint_endpoint endpoint;

    ASSERT_FAILS(pmaint__endpoint_parse(&endpoint, BAD[_i], 0, test_pool), PMAINT_EINVAL,
                 test_format("'%s' is not an address", BAD[_i]));
}
END_TEST

START_TEST(an_address_with_a_password_is_not_quoted)
{
    pmaint_endpoint endpoint;
    pmaint_error *err = pmaint__endpoint_parse(&endpoint, "me:hunter2@host:1", 0, test_pool);

    ck_assert_ptr_null(strstr(pmaint_error_message(err), "hunter2"));
    ASSERT_FAILS(err, PMAINT_EINVAL, "password");
}
END_TEST

void test_suite(TCase *tests)
{
    tcase_add_loop_test(tests, an_address_is_split_and_takes_the_default_port, 0,
                        PMAINT_COUNT(GOOD));
    tcase_add_loop_test(tests, a_bad_address_is_quoted, 0, PMAINT_COUNT(BAD));
    tcase_add_test(tests, an_address_with_a_password_is_not_quoted);
}
