/* Dropping partitions by their values, and marking them done. */
#include "base/properties.h"
#include "support/by_name.h"

static const char *dropped(const pmaint_result *result)
{
    pmaint_strings names = paths_where(result, "action", "drop");

    pmaint__strings_sort(&names);
    return names_text(names);
}

static test_table *hourly_table(const char *options)
{
    test_table *table = TABLE(.keys = "dt STRING,hh INT", .options = options);

    COMMIT(table,
           .add = FILES(DATA(table, .partition = {"a", "7"}), DATA(table, .partition = {"a", "8"}),
                        DATA(table, .partition = {"b", "7"}), DATA(table, .partition = {"", NULL}),
                        DATA(table, .partition = {NULL, "0"})));
    return table;
}

static const char *const SPECS[][2] = {
    {"dt=a", "dt=a, hh=7 dt=a, hh=8"},
    {"hh=07", "dt=a, hh=7 dt=b, hh=7"},
    {" hh = 8 , dt = a ; dt=b;", "dt=a, hh=8 dt=b, hh=7"},
    {"dt=a;hh=8", "dt=a, hh=7 dt=a, hh=8"},
    {"dt=none", "dt=none, hh=0"},
    {"dt=", "dt=, hh=none"},
    {"hh=none", "dt=, hh=none"},
    {"hh=0", "dt=none, hh=0"},
};

START_TEST(a_spec_drops_each_partition_that_has_its_values)
{
    test_table *table = hourly_table("partition.default-name=none");
    const char *argument = test_format("partition=%s", SPECS[_i][0]);

    ck_assert_str_eq(dropped(ACT(table, "drop_partition", argument)), SPECS[_i][1]);
    ASSERT_CHECKS_CLEAN(table);

    pmaint_strings before = table_state(table);
    ASSERT_CONTAINS(pmaint_result_warning(ACT(table, "drop_partition", argument), 0),
                    "no partition matches");
    ASSERT_UNCHANGED(table, before);
}
END_TEST

START_TEST(repeated_specs_make_one_commit)
{
    pmaint_result *result =
        ACT(hourly_table(NULL), "drop_partition", "partition=dt=b", "partitions=hh=8");

    ck_assert_int_eq(total_of(result, "partitions"), 2);
    ck_assert_int_eq(total_of(result, "snapshot_id"), 2);
}
END_TEST

START_TEST(a_bad_spec_drops_nothing)
{
    static const char *const CASES[][2] = {
        {"day=a", "'day' is not a partition key; the table has dt, hh"},
        {"hh=x", "'x' is not an INT"},
        {"hh=4294967303", "is not an INT"},
        {"hh=", "is not an INT"},
        {"dt=a,b", "cannot read the partition 'dt=a,b'"},
        {"dt=a,", "cannot read the partition 'dt=a,'"},
        {"dt=a,dt=b", "repeats a key"},
    };
    test_table *table = hourly_table(NULL);

    for (size_t i = 0; i < PMAINT_COUNT(CASES); i++)
        ASSERT_ACT_REFUSED(table, PMAINT_EINVAL, CASES[i][1], "drop_partition", "partition=dt=b",
                           test_format("partition=%s", CASES[i][0]));
    ASSERT_ACT_REFUSED(table, PMAINT_EINVAL, "at least one", "drop_partition", "partition=;");
    ASSERT_FAILS(
        ERROR_OF(pmaint_drop_partitions(NULL, table_open(table),
                                        (const pmaint_properties *[]){NULL}, 1, NULL, &test_error)),
        PMAINT_EINVAL, "at least one key");
}
END_TEST

/* The values of a row's `p0=a, p1=b`, none of which holds `, p`. */
static const pmaint_properties *spec_of(const char *label)
{
    pmaint_properties *spec;

    ASSERT_OK(pmaint__properties_create(&spec, NULL, test_pool));
    for (const char *at = label; at;) {
        const char *value = strchr(at, '=') + 1, *end = strstr(value, ", p");

        ASSERT_OK(
            pmaint__properties_set(spec, test_format("%.*s", (int)(value - 1 - at), at),
                                   end ? test_format("%.*s", (int)(end - value), value) : value));
        at = end ? end + 2 : NULL;
    }
    return spec;
}

START_TEST(a_partition_that_java_wrote_is_dropped_by_the_text_of_its_values_of_every_type)
{
    test_table *table = table_from_fixture(_i ? "partition_types" : "partition_types_legacy");
    pmaint_result *all, *one;

    test_now += DAY * 365 * 100;
    ASSERT_OK(try_by_name(
        &all, table, test_dry_run(),
        WORDS("expire_partitions", "expiration_time=0", "expire_strategy=update-time")));

    pmaint_strings labels = paths_where(all, "action", "drop");
    ck_assert_uint_gt(labels.count, 10);
    for (size_t i = 0; i < labels.count; i++) {
        const pmaint_properties *spec = spec_of(labels.items[i]);

        ASSERT_OK(
            ERROR_OF(pmaint_drop_partitions(&one, table_open(table), &spec, 1, NULL, &test_error)));
        ck_assert_str_eq(dropped(test_keep(one)), labels.items[i]);
    }
}
END_TEST

START_TEST(files_and_indexes_stay_until_the_last_root_that_reaches_them_goes)
{
    test_table *table = TABLE(.keys = "dt STRING");
    const test_file *old = DATA(table, .partition = {"2024-01-01"});
    const test_file *old_index = DATA(table, .partition = {"2024-01-01"}, .index_type = "HASH");
    const test_file *young = DATA(table, .partition = {"2025-01-01"});
    const test_file *young_index = DATA(table, .partition = {"2025-01-01"}, .index_type = "HASH");

    table_tag(table, "v1",
              COMMIT(table, .add = FILES(old, young), .indexes = FILES(old_index, young_index)));
    if (_i)
        ACT(table, "drop_partition", "partition=dt=2024-01-01");
    else
        ACT(table, "expire_partitions", "expiration_time=30d");
    EXPIRE(table, keeping(1));
    ck_assert_str_eq(model_snapshots(table), "2");
    ck_assert(table_has(table, old->path) && table_has(table, old_index->path));
    ACT(table, "delete_tag", "tag_name=v1");
    ck_assert(!table_has(table, old->path) && !table_has(table, old_index->path));
    ck_assert(table_has(table, young->path) && table_has(table, young_index->path));
    ASSERT_CHECKS_CLEAN(table);
}
END_TEST

START_TEST(a_marker_follows_the_order_of_the_keys_and_keeps_its_creation_time)
{
    test_table *table = hourly_table(NULL);

    test_now = 1000;
    assert_foreseen(table, WORDS("mark_partition_done", "partitions=hh=7,dt=a;dt=../x"));
    ck_assert(table_has(table, "dt=..%2Fx/_SUCCESS"));
    test_now = 2000;
    ck_assert_str_eq(
        column_text(ACT(table, "mark_partition_done", "partition=dt=a,hh=7"), "action"), "update");
    test_now = table->latest->time + 9 * DAY;
    ACT(table, "remove_orphan_files");
    ck_assert_str_eq(files_read(table_path(table, "dt=a/hh=7/_SUCCESS")).data,
                     "{\n  \"creationTime\" : 1000,\n  \"modificationTime\" : 2000\n}");
    ck_assert_str_eq(model_snapshots(table), "1");
}
END_TEST

START_TEST(a_marking_that_cannot_be_done_in_full_writes_nothing)
{
    test_table *table = hourly_table(NULL);

    table_put(table, "dt=b/_SUCCESS", pmaint__bytes("done"));
    ASSERT_ACT_REFUSED(table, PMAINT_ECORRUPT, "dt=b/_SUCCESS", "mark_partition_done",
                       "partition=dt=a;dt=b");
    ASSERT_ACT_REFUSED(table, PMAINT_EINVAL, "not a partition key", "mark_partition_done",
                       "partition=dt=a;day=b");
    ASSERT_ACT_REFUSED(table, PMAINT_EUNSUPPORTED, "'http-report'", "mark_partition_done",
                       "partition=dt=a",
                       "table_conf=partition.mark-done-action=success-file,http-report");
}
END_TEST

void test_suite(TCase *tests)
{
    tcase_add_loop_test(tests, a_spec_drops_each_partition_that_has_its_values, 0,
                        PMAINT_COUNT(SPECS));
    tcase_add_test(tests, repeated_specs_make_one_commit);
    tcase_add_test(tests, a_bad_spec_drops_nothing);
    tcase_add_loop_test(
        tests, a_partition_that_java_wrote_is_dropped_by_the_text_of_its_values_of_every_type, 0,
        2);
    tcase_add_loop_test(tests, files_and_indexes_stay_until_the_last_root_that_reaches_them_goes, 0,
                        2);
    tcase_add_test(tests, a_marker_follows_the_order_of_the_keys_and_keeps_its_creation_time);
    tcase_add_test(tests, a_marking_that_cannot_be_done_in_full_writes_nothing);
}
