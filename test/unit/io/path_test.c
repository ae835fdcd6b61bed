#include "io/path.h"

#include <unistd.h>

#include "support/test.h"

static const char *normalized(const char *text)
{
    const char *path;

    ASSERT_OK(pmaint__path_normalize(&path, text, test_pool));
    return path;
}

static pmaint_error *typed(const char *text)
{
    const char *path;

    return pmaint__path_normalize(&path, text, test_pool);
}

static pmaint_error *stored(pmaint_bytes text)
{
    const char *path;

    return pmaint__path_from_table(&path, text, test_pool);
}

START_TEST(every_spelling_of_a_path_has_one_normal_form)
{
    static const char *const CASES[][2] = {
        {"/", "/"},
        {"/a/..", "/"},
        {"//a//b/./c/../d/", "/a/b/d"},
        {"file:/a/b", "/a/b"},
        {"FILE:///a/b/", "/a/b"},
        {"S3://Bucket/Key//x/", "s3://Bucket/Key/x"},
        {"s3://bucket/", "s3://bucket"},
        {"s3://bucket/a/..", "s3://bucket"},
        {"hdfs:/a", "hdfs:///a"},
        {"hdfs://host:8020/mail=a@b", "hdfs://host:8020/mail=a@b"},
        {"hdfs://[::1]:8020/a", "hdfs://[::1]:8020/a"},
        {"abfs://container@account/a", "abfs://container@account/a"},
        {"/a/p=1%2F2 ?#/...", "/a/p=1%2F2 ?#/..."},
    };

    for (size_t i = 0; i < PMAINT_COUNT(CASES); i++) {
        ck_assert_str_eq(normalized(CASES[i][0]), CASES[i][1]);
        ck_assert_str_eq(normalized(CASES[i][1]), CASES[i][1]);
    }
}
END_TEST

START_TEST(a_relative_path_starts_at_the_working_directory)
{
    char before[4096];

    ck_assert_ptr_nonnull(getcwd(before, sizeof before));
    ck_assert_str_eq(normalized("."), before);
    ck_assert_str_eq(normalized("a:b/../c"), test_format("%s/c", before));
}
END_TEST

START_TEST(a_malformed_path_is_refused)
{
    ASSERT_FAILS(typed(""), PMAINT_EINVAL, "empty");
    ASSERT_FAILS(typed("file://name/p"), PMAINT_EINVAL, "file:///data");
    ASSERT_FAILS(typed("file:p"), PMAINT_EINVAL, "absolute");
    ASSERT_FAILS(typed("s3://bucket/../other"), PMAINT_EINVAL, "leads out");
}
END_TEST

START_TEST(a_password_is_refused_and_never_quoted)
{
    static const char *const URIS[] = {"s3://key:hush@bucket/a", "s3://key:hush/more@bucket/../..",
                                       "s3://key:/hush@bucket", "file://key:hush@host/a",
                                       "file://hush@host/a"};

    for (size_t i = 0; i < PMAINT_COUNT(URIS); i++) {
        pmaint_error *errors[] = {typed(URIS[i]), stored(pmaint__bytes(URIS[i]))};

        for (size_t j = 0; j < PMAINT_COUNT(errors); j++) {
            ck_assert_ptr_nonnull(errors[j]);
            ck_assert_ptr_null(strstr(pmaint_error_message(errors[j]), "hush"));
            pmaint_error_free(errors[j]);
        }
    }
}
END_TEST

START_TEST(a_stored_path_is_absolute_and_never_climbs)
{
    const char *path;

    ASSERT_OK(pmaint__path_from_table(&path, (pmaint_bytes){"file:/a//bc", 10}, test_pool));
    ck_assert_str_eq(path, "/a/b");
    ASSERT_FAILS(stored(pmaint__bytes("a/b")), PMAINT_ECORRUPT, "not absolute");
    ASSERT_FAILS(stored(pmaint__bytes("/a/../b")), PMAINT_ECORRUPT, "'..'");
    ASSERT_FAILS(stored((pmaint_bytes){"/a\0b", 4}), PMAINT_ECORRUPT, "NUL");
    ASSERT_FAILS(stored((pmaint_bytes){0}), PMAINT_ECORRUPT, "empty");
}
END_TEST

START_TEST(paths_join_and_split_at_whole_segments)
{
    const char *path;

    ASSERT_OK(pmaint__path_join(&path, "/", "a", test_pool));
    ck_assert_str_eq(path, "/a");
    ASSERT_OK(pmaint__path_join(&path, "s3://b", "c/d", test_pool));
    ck_assert_str_eq(path, "s3://b/c/d");
    ck_assert_str_eq(pmaint__path_name(pmaint__bytes(path)).data, "d");
    ck_assert_uint_eq(pmaint__path_parent(pmaint__bytes(path)).size, strlen("s3://b/c"));
    ck_assert_uint_eq(pmaint__path_parent(pmaint__bytes("d")).size, 0);
    ck_assert_pstr_eq(pmaint__path_below("/a/b/c", "/a"), "b/c");
    ck_assert_pstr_eq(pmaint__path_below("/a", "/"), "a");
    ck_assert_ptr_null(pmaint__path_below("/ab/c", "/a"));
    ck_assert_ptr_null(pmaint__path_below("/a", "/a"));
    ck_assert_ptr_null(pmaint__path_below("/", "/"));
}
END_TEST

START_TEST(only_defaults_and_aliases_make_two_paths_one_place)
{
    ck_assert(pmaint__same_place("/w/t", "/w/t"));
    ck_assert(pmaint__same_place("hdfs:///w/t", "hdfs://nn:8020/w/t"));
    ck_assert(pmaint__same_place("hdfs://nn/w/t", "hdfs:///w/t"));
    ck_assert(pmaint__same_place("hdfs://nn/w/t", "hdfs://nn:8020/w/t"));
    ck_assert(pmaint__same_place("s3a://b/w/t", "s3://b/w/t"));
    ck_assert(!pmaint__same_place("s3a://b/w/t", "oss://b/w/t"));
    ck_assert(!pmaint__same_place("s3a://b/w/t", "s3://c/w/t"));
    ck_assert(!pmaint__same_place("hdfs://nn/w/t", "hdfs://nn2/w/t"));
    ck_assert(!pmaint__same_place("hdfs://nn:80/w/t", "hdfs://nn:8020/w/t"));
    ck_assert(!pmaint__same_place("hdfs://a/w/t", "hdfs://b/w/t"));
    ck_assert(!pmaint__same_place("hdfs:///t", "hdfs://nn/w/t"));
    ck_assert(!pmaint__same_place("hdfs:///w/t", "s3://b/w/t"));
    ck_assert(!pmaint__same_place("hdfs:///w/t", "/w/t"));
    ck_assert(!pmaint__same_place("hdfs:///w", "hdfs://w"));
}
END_TEST

void test_suite(TCase *tests)
{
    tcase_add_test(tests, every_spelling_of_a_path_has_one_normal_form);
    tcase_add_test(tests, a_relative_path_starts_at_the_working_directory);
    tcase_add_test(tests, a_malformed_path_is_refused);
    tcase_add_test(tests, a_password_is_refused_and_never_quoted);
    tcase_add_test(tests, a_stored_path_is_absolute_and_never_climbs);
    tcase_add_test(tests, only_defaults_and_aliases_make_two_paths_one_place);
    tcase_add_test(tests, paths_join_and_split_at_whole_segments);
}
