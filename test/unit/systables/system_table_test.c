/* What the comparison with Java cannot show: races, damage, refusals and secrets. */
#include "paimonmaint/system_table.h"

#include "base/properties.h"
#include "support/operations.h"

static void free_cursor(void *cursor)
{
    pmaint_cursor_free(cursor);
}

static pmaint_error *try_open(pmaint_cursor **out, const test_table *table, const char *name,
                              const char *hints, pmaint_call *call)
{
    pmaint_table *handle = table_open(table);
    pmaint_properties *pairs;

    ASSERT_OK(pmaint__properties_create(&pairs, NULL, test_pool));
    ASSERT_OK(pmaint__properties_parse(pairs, hints));
    PMAINT_TRY(ERROR_OF(pmaint_system_table_open(out, handle, name, pairs, call, &test_error)));
    return pmaint__pool_own(test_pool, *out, free_cursor);
}

static const char *text_of(const pmaint_value *value)
{
    if (pmaint_value_type(value) == PMAINT_TYPE_NULL)
        return "null";
    return pmaint_value_text(value) ? test_format("%s", pmaint_value_text(value))
                                    : test_format("%" PRId64, pmaint_value_integer(value));
}

static pmaint_error *drain(pmaint_strings *cells, pmaint_cursor *cursor, const char *column)
{
    size_t at = 0;
    int has_row;

    while (strcmp(pmaint_cursor_column_name(cursor, at), column) != 0)
        at++;
    for (;;) {
        PMAINT_TRY(ERROR_OF(pmaint_cursor_next(cursor, &has_row, &test_error)));
        if (!has_row)
            return NULL;
        TEST_PUSH(cells, text_of(pmaint_cursor_value(cursor, at)));
    }
}

static const char *column_of(pmaint_cursor *cursor, const char *column)
{
    pmaint_strings cells = {0};

    ASSERT_OK(drain(&cells, cursor, column));
    return names_text(cells);
}

static const char *query(const test_table *table, const char *name, const char *hints,
                         const char *column)
{
    pmaint_cursor *cursor;

    ASSERT_OK(try_open(&cursor, table, name, hints, NULL));
    return column_of(cursor, column);
}

static pmaint_cursor *open_sys(pmaint_catalog *catalog, const char *name)
{
    pmaint_cursor *cursor;

    ASSERT_OK(
        ERROR_OF(pmaint_catalog_system_table_open(&cursor, catalog, name, NULL, &test_error)));
    ASSERT_OK(pmaint__pool_own(test_pool, cursor, free_cursor));
    return cursor;
}

static void expire_two(void *table)
{
    files_remove(table_path(table, "snapshot/snapshot-1"));
    files_remove(table_path(table, "snapshot/snapshot-2"));
}

START_TEST(snapshots_that_expire_during_the_read_have_no_row_and_no_manifest_is_read)
{
    test_table *table = TABLE(.options = "");

    table_append(table, 5);
    const test_fault *race = FAULT(.calls = CALL_READ, .path = "snapshot-", .nth = (size_t)_i,
                                   .hook = expire_two, .payload = table);
    faults_blur_missing_files();
    ck_assert_str_eq(query(table, "SnapShots", "", "snapshot_id"), "3 4 5");
    ck_assert_uint_eq(race->fired, 1);
    ck_assert_uint_eq(faults_calls(CALL_ANY, "manifest").count, 0);
}
END_TEST

START_TEST(the_lowest_watermark_is_a_number_and_a_missing_one_is_null)
{
    test_table *table = TABLE(.options = "");

    COMMIT(table, .json = "{\"watermark\": -9223372036854775808}");
    COMMIT(table, .json = "{\"watermark\": null}");
    COMMIT(table, .watermark = 7);
    ck_assert_str_eq(query(table, "snapshots", "", "watermark"), "-9223372036854775808 null 7");
}
END_TEST

static const char *const OF_A_SNAPSHOT[][2] = {
    {"files", "bucket"},   {"manifests", "file_name"},  {"partitions", "partition"},
    {"buckets", "bucket"}, {"table_indexes", "bucket"}, {"statistics", "colstat"},
};

START_TEST(a_table_without_a_snapshot_has_no_rows)
{
    ck_assert_str_eq(query(TABLE(.options = ""), OF_A_SNAPSHOT[_i][0], "", OF_A_SNAPSHOT[_i][1]),
                     "");
}
END_TEST

START_TEST(a_hint_shows_a_partition_that_was_dropped_since)
{
    test_table *table = TABLE(.keys = "dt STRING");
    const test_file *dropped = DATA(table, .partition = {"a"});

    table_tag(table, "old", COMMIT(table, .add = FILES(dropped)));
    COMMIT(table, .add = FILES(DATA(table, .partition = {"b"})), .remove = FILES(dropped));
    ck_assert_str_eq(query(table, "files", "", "partition"), "{b}");
    ck_assert_str_eq(query(table, "files", "scan.snapshot-id=1", "file_path"),
                     table_path(table, dropped->path));
    ck_assert_str_eq(query(table, "buckets", "scan.tag-name=old", "partition"), "{a}");
    ck_assert_str_eq(query(table, "partitions", "scan.version=old", "partition"), "dt=a");
}
END_TEST

START_TEST(only_the_buckets_table_counts_postponed_files)
{
    test_table *table = TABLE(.keys = "dt STRING");

    COMMIT(table, .add = FILES(DATA(table, .partition = {"a"}),
                               DATA(table, .partition = {"a"}, .bucket = -2)));
    ck_assert_str_eq(query(table, "buckets", "", "bucket"), "-2 0");
    ck_assert_str_eq(query(table, "files", "", "bucket"), "0");
    ck_assert_str_eq(query(table, "partitions", "", "file_count"), "1");
}
END_TEST

START_TEST(files_reads_a_manifest_only_when_its_rows_are_asked_for)
{
    test_table *table = TABLE(.options = "");
    const test_snapshot *last = table_append(table, 3);
    const char *last_manifest = last->delta.manifests.items[0]->path;
    pmaint_call *call = test_call();
    pmaint_cursor *cursor;
    int has_row;

    faults_reset();
    ASSERT_OK(try_open(&cursor, table, "files", "", call));
    ASSERT_OK(ERROR_OF(pmaint_cursor_next(cursor, &has_row, &test_error)));
    ck_assert(has_row);
    ck_assert_uint_eq(faults_calls(CALL_READ, last_manifest).count, 0);
    pmaint_call_cancel(call);
    ASSERT_FAILS(ERROR_OF(pmaint_cursor_next(cursor, &has_row, &test_error)), PMAINT_ECANCELLED,
                 "");
}
END_TEST

static const char *const STOPPABLE[] = {"snapshots", "schemas", "manifests", "files", "sys.tables"};

START_TEST(a_cursor_stops_when_its_call_is_cancelled)
{
    test_table *table = TABLE(.options = "");
    const char *of_catalog = pmaint__after_prefix(STOPPABLE[_i], "sys.");
    pmaint_call *call = test_call();
    pmaint_cursor *cursor;
    int has_row;

    table_append(table, 3);
    if (of_catalog) {
        ASSERT_OK(ERROR_OF(pmaint_catalog_system_table_open(
            &cursor, test_catalog("warehouse", TEST_WAREHOUSE), of_catalog, call, &test_error)));
        ASSERT_OK(pmaint__pool_own(test_pool, cursor, free_cursor));
    } else {
        ASSERT_OK(try_open(&cursor, table, STOPPABLE[_i], "", call));
    }
    pmaint_call_cancel(call);
    ASSERT_FAILS(ERROR_OF(pmaint_cursor_next(cursor, &has_row, &test_error)), PMAINT_ECANCELLED,
                 "cancelled");
    ck_assert(!has_row);
}
END_TEST

START_TEST(a_damaged_manifest_ends_the_rows_with_its_name)
{
    test_table *table = TABLE(.options = "");
    const char *path = table_append(table, 3)->delta.manifests.items[0]->path;
    pmaint_strings cells = {0};
    pmaint_cursor *cursor;

    table_damage(table, path, _i);
    ASSERT_OK(try_open(&cursor, table, "files", "", NULL));
    ASSERT_FAILS(drain(&cells, cursor, "bucket"),
                 _i == DAMAGE_MISSING ? PMAINT_ENOTFOUND : PMAINT_ECORRUPT, path);
}
END_TEST

START_TEST(a_manifest_with_fewer_entries_than_its_list_records_is_an_error)
{
    test_table *table = TABLE(.options = "");
    pmaint_strings cells = {0};
    pmaint_cursor *cursor;

    COMMIT(table, .add = FILES(DATA(table, .bucket = 0)), .miscount = true);
    ASSERT_OK(try_open(&cursor, table, "files", "", NULL));
    ASSERT_FAILS(drain(&cells, cursor, "bucket"), PMAINT_ECORRUPT, "its list records 2");
}
END_TEST

static const struct {
    const char *name, *hints;
    pmaint_status status;
    const char *words;
} REFUSALS[] = {
    {"file", "", PMAINT_ENOTFOUND, "$files"},
    {"binlog", "", PMAINT_EUNSUPPORTED, "$binlog is not supported"},
    {"files", "scan.snapshot=1", PMAINT_EINVAL, "is not one of"},
    {"files", "scan.snapshot-id=1,scan.tag-name=a", PMAINT_EINVAL, "each pick"},
    {"files", "scan.snapshot-id=one", PMAINT_EINVAL, "not an integer"},
    {"files", "scan.snapshot-id=9", PMAINT_ENOTFOUND, "no snapshot"},
};

START_TEST(a_bad_name_or_hint_is_refused)
{
    test_table *table = TABLE(.options = "");
    pmaint_cursor *cursor;

    table_append(table, 1);
    ASSERT_FAILS(try_open(&cursor, table, REFUSALS[_i].name, REFUSALS[_i].hints, NULL),
                 REFUSALS[_i].status, REFUSALS[_i].words);
    ck_assert_ptr_null(cursor);
}
END_TEST

/* A key, its value, what is shown, and a second key that the first cannot go without. */
static const char *const CATALOG_OPTIONS[][4] = {
    {"s3.Secret-Key", "hunter22", "****** ******", "s3.access-key"},
    {"fs.oss.accessKeyId", "hunter22", "****** ******", "fs.oss.accessKeySecret"},
    {"client.security.sasl.jaas.config", "Login required;", "******"},
    {"uri", "https://me:hunter22@host:9083", "******"},
    {"uri", "jdbc:mysql://host/db?password=hunter22", "******"},
    {"uri", "https://host:9083", "https://host:9083"},
};

START_TEST(the_secrets_of_a_catalog_are_masked)
{
    const char *const *option = CATALOG_OPTIONS[_i];
    pmaint_properties *options;
    pmaint_catalog *catalog;
    pmaint_cursor *cursor;

    TABLE(.options = "");
    ASSERT_OK(pmaint__properties_create(&options, NULL, test_pool));
    ASSERT_OK(pmaint__properties_set(options, "warehouse", TEST_WAREHOUSE));
    ASSERT_OK(pmaint__properties_set(options, option[0], option[1]));
    if (option[3])
        ASSERT_OK(pmaint__properties_set(options, option[3], option[1]));
    ASSERT_OK(ERROR_OF(pmaint_catalog_open(&catalog, test_context(), options, &test_error)));
    ASSERT_OK(ERROR_OF(
        pmaint_catalog_system_table_open(&cursor, catalog, "catalog_options", NULL, &test_error)));
    ck_assert_str_eq(column_of(cursor, "value"), test_format(TEST_WAREHOUSE " %s", option[2]));
    pmaint_cursor_free(cursor);
    pmaint_catalog_free(catalog);
}
END_TEST

START_TEST(a_damaged_table_is_left_out_of_sys_with_a_warning)
{
    const test_table *damaged = TABLE(.options = ""), *whole = TABLE(.options = "");

    table_damage(damaged, "schema/schema-0", DAMAGE_CUT);

    pmaint_cursor *cursor = open_sys(test_catalog("warehouse", TEST_WAREHOUSE), "tables");
    ck_assert_str_eq(column_of(cursor, "table_name"), whole->name);
    ASSERT_CONTAINS(pmaint_result_warning(pmaint_cursor_report(cursor), 0), "schema-0 is damaged");
}
END_TEST

void test_suite(TCase *tests)
{
    tcase_add_loop_test(
        tests, snapshots_that_expire_during_the_read_have_no_row_and_no_manifest_is_read, 1, 5);
    tcase_add_test(tests, the_lowest_watermark_is_a_number_and_a_missing_one_is_null);
    tcase_add_loop_test(tests, a_table_without_a_snapshot_has_no_rows, 0,
                        PMAINT_COUNT(OF_A_SNAPSHOT));
    tcase_add_test(tests, a_hint_shows_a_partition_that_was_dropped_since);
    tcase_add_test(tests, only_the_buckets_table_counts_postponed_files);
    tcase_add_test(tests, files_reads_a_manifest_only_when_its_rows_are_asked_for);
    tcase_add_loop_test(tests, a_cursor_stops_when_its_call_is_cancelled, 0,
                        PMAINT_COUNT(STOPPABLE));
    tcase_add_loop_test(tests, a_damaged_manifest_ends_the_rows_with_its_name, DAMAGE_EMPTY,
                        DAMAGE_MISSING + 1);
    tcase_add_test(tests, a_manifest_with_fewer_entries_than_its_list_records_is_an_error);
    tcase_add_loop_test(tests, a_bad_name_or_hint_is_refused, 0, PMAINT_COUNT(REFUSALS));
    tcase_add_loop_test(tests, the_secrets_of_a_catalog_are_masked, 0,
                        PMAINT_COUNT(CATALOG_OPTIONS));
    tcase_add_test(tests, a_damaged_table_is_left_out_of_sys_with_a_warning);
}
