#include "support/by_name.h"

#define DAY_MS INT64_C(86400000)

/* The holders of a check, without the last step's row. */
static const char *holders_in(const pmaint_result *rows)
{
    const char *all = column_text(rows, "holder");

    ck_assert_int_eq(pmaint_result_alerts(rows), *all != 0);
    ck_assert_int_eq(total_of(rows, "clean"), *all == 0);
    return *all ? test_format("%.*s", (int)(strlen(all) - strlen(" null")), all) : "";
}

#define HOLDERS(table, ...) holders_in(ACT((table), "check_erasure", __VA_ARGS__))

static test_table *keyed_table(const char *options)
{
    test_table *table = TABLE(.options = options);
    pmaint_bytes old = files_read(table_path(table, "schema/schema-0"));
    const char *json = test_format("%.*s", PMAINT_SHOW(old));
    const char *keys = strchr(strstr(json, "\"primaryKeys\""), '[') + 1;

    table_put(table, "schema/schema-0",
              pmaint__bytes(test_format("%.*s\"id\"%s", (int)(keys - json), json, keys)));
    return table;
}

/* Snapshot 2 deleted rows, and only snapshot 3, which is clean, is left. */
static test_table *erased_table(const char *options)
{
    test_table *table = TABLE(.options = options);

    table_overwrite(table, 2);
    COMMIT(table, .merge = true);
    EXPIRE(table, keeping(1));
    return table;
}

START_TEST(a_table_is_clean_after_its_delete_has_expired_and_nothing_changes)
{
    test_table *table = erased_table(NULL);
    pmaint_strings before = table_state(table);
    pmaint_result *rows = ACT(table, "check_erasure", "snapshot=2");

    ck_assert_str_eq(holders_in(rows), "");
    ck_assert_int_eq(total_of(rows, "clean_from"), 3);
    ASSERT_CONTAINS(pmaint_result_warning(rows, 0), "backups");
    ASSERT_UNCHANGED(table, before);
}
END_TEST

START_TEST(a_snapshot_that_does_not_exist_yet_is_refused)
{
    test_table *table = TABLE();

    ASSERT_ACT_REFUSED(table, PMAINT_EINVAL, "no snapshot yet", "check_erasure", "snapshot=1");
    table_append(table, 2);
    ASSERT_ACT_REFUSED(table, PMAINT_EINVAL, "the latest is 2", "check_erasure", "snapshot=3");
    ASSERT_ACT_REFUSED(table, PMAINT_EINVAL, "at least 1", "check_erasure", "snapshot=0");
}
END_TEST

START_TEST(a_root_that_cannot_be_read_is_an_error)
{
    test_table *table = erased_table(NULL);

    table_put(table, "tag/tag-torn", pmaint__bytes("{"));
    ASSERT_ACT_REFUSED(table, PMAINT_ECORRUPT, "torn", "check_erasure", "snapshot=2");
}
END_TEST

START_TEST(only_one_sorted_run_above_level_zero_is_clean)
{
    static const struct {
        int first, second;
        const char *holders;
    } CASES[] = {
        {5, 5, ""},
        {2, 2, ""},
        {5, 4, "bucket manifest snapshots"},
        {5, 0, "bucket manifest snapshots"},
        {0, 0, "bucket manifest snapshots"},
    };

    for (size_t i = 0; i < PMAINT_COUNT(CASES); i++) {
        test_table *table = keyed_table(NULL);

        COMMIT(table, .add = FILES(DATA(table, .level = CASES[i].first),
                                   DATA(table, .level = CASES[i].second),
                                   DATA(table, .bucket = 1, .level = 3)));
        ck_assert_str_eq(HOLDERS(table, "snapshot=1"), CASES[i].holders);
    }
}
END_TEST

static const char *holders_with_file_written_after(int64_t delay_ms, bool compacted,
                                                   const char *options)
{
    test_table *table = keyed_table(options);
    int64_t deleted_at = test_now - delay_ms;

    COMMIT(table, .time = deleted_at,
           .add = FILES(DATA(table, .level = 5), DATA(table, .compacted = compacted)));
    return HOLDERS(table, "snapshot=1");
}

START_TEST(only_an_append_of_over_a_day_later_needs_no_compaction)
{
    ck_assert_str_eq(holders_with_file_written_after(2 * DAY_MS, false, NULL), "");
    ASSERT_CONTAINS(holders_with_file_written_after(DAY_MS / 2, false, NULL), "bucket");
    ASSERT_CONTAINS(holders_with_file_written_after(2 * DAY_MS, true, NULL), "bucket");
    ASSERT_CONTAINS(holders_with_file_written_after(2 * DAY_MS, false, "bucket=-2"), "bucket");
}
END_TEST

START_TEST(the_time_of_an_expired_delete_can_be_given)
{
    test_table *table = keyed_table(NULL);

    COMMIT(table, .add = FILES(DATA(table, .level = 5, .compacted = true)));
    table_append(table, 1);
    EXPIRE(table, keeping(1));
    ASSERT_CONTAINS(HOLDERS(table, "snapshot=1"), "bucket");
    ck_assert_str_eq(HOLDERS(table, "snapshot=1", "deleted_at=2001-01-01"), "");
}
END_TEST

/* The index has as many hashes as one file has rows. */
START_TEST(a_later_append_does_not_make_up_for_the_hash_of_a_deleted_key)
{
    test_table *table = keyed_table("bucket=-1");

    COMMIT(table, .time = test_now - 2 * DAY_MS, .add = FILES(DATA(table, .level = 0)),
           .indexes = FILES(DATA(table, .index_type = "HASH")));
    ASSERT_CONTAINS(HOLDERS(table, "snapshot=1"), "index");
}
END_TEST

START_TEST(no_overwrite_is_suggested_for_a_lake_table)
{
    test_table *table = keyed_table("bucket=-1,fluss.table.datalake.enabled=true");

    COMMIT(table, .time = test_now - 2 * DAY_MS, .add = FILES(DATA(table, .level = 0)),
           .indexes = FILES(DATA(table, .index_type = "HASH")));

    pmaint_result *rows = ACT(table, "check_erasure", "snapshot=1");
    ASSERT_CONTAINS(column_text(rows, "cost"), "a new table of Fluss");
    ck_assert_ptr_null(strstr(column_text(rows, "command"), "INSERT"));
}
END_TEST

START_TEST(each_frozen_branch_has_a_step)
{
    test_table *table = TABLE(.options = "maintenance.freeze=case 12");

    table_branch(table, "dev", table_append(table, 1));
    table_append(table, 1);
    ck_assert_str_eq(HOLDERS(table, "snapshot=2"), "freeze freeze branch snapshots");
}
END_TEST

START_TEST(an_overwrite_does_not_inherit_cleanness)
{
    test_table *table = keyed_table(NULL);

    COMMIT(table, .add = FILES(DATA(table, .level = 5)));
    table_append(table, 1);
    ck_assert_str_eq(HOLDERS(table, "snapshot=1"), "");
    COMMIT(table, .add = FILES(DATA(table, .level = 0)), .json = "{\"commitKind\":\"OVERWRITE\"}");
    ASSERT_CONTAINS(HOLDERS(table, "snapshot=1"), "bucket");
}
END_TEST

START_TEST(tags_and_branches_of_clean_snapshots_may_stay)
{
    test_table *table = erased_table(NULL);

    table_tag(table, "new", table_append(table, 1));
    table_append(table_branch(table, "dev", table->latest), 2);
    ck_assert_str_eq(HOLDERS(table, "snapshot=2"), "");
    ck_assert_str_eq(HOLDERS(table, "snapshot=4"), "snapshots");
    table_append(table, 1);
    ck_assert_str_eq(HOLDERS(table, "snapshot=5"), "tag branch snapshots");
}
END_TEST

START_TEST(a_consumer_is_moved_to_the_first_clean_snapshot)
{
    test_table *table = TABLE();

    table_append(table, 4);
    table_consumer(table, "ahead", 3);

    const char *behind = table_consumer(table, "behind", 2);
    pmaint_result *rows = ACT(table, "check_erasure", "snapshot=3");
    ck_assert_str_eq(holders_in(rows), "consumer snapshots");
    ASSERT_CONTAINS(cell_of_path(rows, behind, "command"), "--next_snapshot 3");
}
END_TEST

START_TEST(a_file_that_no_root_reaches_is_never_clean)
{
    static const test_pair FILES_AND_HOLDERS[] = {
        {"bucket-0/data-new.parquet", "orphan"},    {"manifest/manifest-lost", "orphan"},
        {"bucket-0.bak/data-1.parquet", "unknown"}, {"export.csv", "unknown"},
        {"metadata/v1.metadata.json", "iceberg"},   {"bucket-0/a.managed.blob", "blob"},
    };

    for (size_t i = 0; i < PMAINT_COUNT(FILES_AND_HOLDERS); i++) {
        test_table *table = erased_table(NULL);

        table_put(table, FILES_AND_HOLDERS[i].name, pmaint__bytes("secret"));
        ck_assert_str_eq(HOLDERS(table, "snapshot=2"), FILES_AND_HOLDERS[i].value);
    }
}
END_TEST

START_TEST(a_file_that_only_a_stale_entry_names_is_found)
{
    test_table *table = TABLE();
    const test_file *old = DATA(table, .level = 0);

    COMMIT(table, .add = FILES(old));
    COMMIT(table, .remove = FILES(old));
    EXPIRE(table, keeping(1));
    table_put(table, old->path, pmaint__bytes("secret"));
    ck_assert_str_eq(HOLDERS(table, "snapshot=2"), "manifest snapshots stale");
}
END_TEST

START_TEST(an_external_folder_is_clean_only_once_it_is_searched)
{
    test_table *table = erased_table("data-file.external-paths=memory://elsewhere/erasure");

    ck_assert_str_eq(HOLDERS(table, "snapshot=2"), "external");
    ck_assert_str_eq(HOLDERS(table, "snapshot=2", "sweep_external=true"), "");
    table_put(table, "memory://elsewhere/erasure/bucket-0/data-1.orc", pmaint__bytes("secret"));
    ck_assert_str_eq(HOLDERS(table, "snapshot=2", "sweep_external=true"), "orphan");
}
END_TEST

START_TEST(a_global_index_and_iceberg_metadata_have_advice_but_no_command)
{
    test_table *table = TABLE(.options = "metadata.iceberg.storage=hadoop-catalog");

    COMMIT(table, .indexes = FILES(DATA(table, .index_type = "btree", .global = true)));

    pmaint_result *rows = ACT(table, "check_erasure", "snapshot=1");
    ASSERT_CONTAINS(holders_in(rows), "index iceberg");
    ck_assert_str_eq(cell_text(rows, 0, "command"), "null");
    ASSERT_CONTAINS(cell_text(rows, 0, "cost"), "drop the index");
}
END_TEST

START_TEST(an_unfinished_run_is_listed_until_its_step_is_taken)
{
    test_table *table = TABLE();

    table_append(table, 2);
    FAULT(.calls = CALL_REMOVE, .path = "manifest/");
    ASSERT_FAILS(try_expire(NULL, table, keeping(1), NULL), PMAINT_EIO, FAULT_MESSAGE);
    faults_reset();

    pmaint_result *rows = ACT(table, "check_erasure", "snapshot=2");
    ASSERT_CONTAINS(holders_in(rows), "journal orphan");
    ASSERT_CONTAINS(cell_text(rows, 0, "command"), "--max_deletes 0");
    ACT(table, "expire_snapshots", "max_deletes=0");
    ck_assert_str_eq(HOLDERS(table, "snapshot=2"), "");
}
END_TEST

static void expect_a_hold(void *table)
{
    ASSERT_CONTAINS(HOLDERS(table, "snapshot=2"), "hold");
}

START_TEST(a_hold_on_an_old_snapshot_is_listed)
{
    test_table *table = TABLE();

    table_append(table, 2);

    const test_fault *race = FAULT(.calls = CALL_WRITE, .path = "tag/tag-old", .nth = 1,
                                   .hook = expect_a_hold, .payload = table);
    ACT(table, "create_tag", "tag_name=old", "snapshot=1");
    ck_assert_uint_eq(race->fired, 1);
}
END_TEST

START_TEST(a_failing_storage_call_never_makes_a_table_clean)
{
    test_table *table = erased_table(NULL);

    table_put(table, "export.csv", pmaint__bytes("secret"));
    for (size_t nth = 1, fired = 1; fired; nth++) {
        pmaint_result *rows = NULL;

        faults_reset();

        const test_fault *fault = FAULT(.nth = nth);
        pmaint_error *err = try_by_name(&rows, table, NULL, WORDS("check_erasure", "snapshot=2"));
        ck_assert(err || pmaint_result_alerts(rows));
        pmaint_error_free(err);
        fired = fault->fired;
    }
}
END_TEST

void test_suite(TCase *tests)
{
    tcase_add_test(tests, a_table_is_clean_after_its_delete_has_expired_and_nothing_changes);
    tcase_add_test(tests, a_snapshot_that_does_not_exist_yet_is_refused);
    tcase_add_test(tests, a_root_that_cannot_be_read_is_an_error);
    tcase_add_test(tests, only_one_sorted_run_above_level_zero_is_clean);
    tcase_add_test(tests, only_an_append_of_over_a_day_later_needs_no_compaction);
    tcase_add_test(tests, the_time_of_an_expired_delete_can_be_given);
    tcase_add_test(tests, a_later_append_does_not_make_up_for_the_hash_of_a_deleted_key);
    tcase_add_test(tests, no_overwrite_is_suggested_for_a_lake_table);
    tcase_add_test(tests, each_frozen_branch_has_a_step);
    tcase_add_test(tests, an_overwrite_does_not_inherit_cleanness);
    tcase_add_test(tests, tags_and_branches_of_clean_snapshots_may_stay);
    tcase_add_test(tests, a_consumer_is_moved_to_the_first_clean_snapshot);
    tcase_add_test(tests, a_file_that_no_root_reaches_is_never_clean);
    tcase_add_test(tests, a_file_that_only_a_stale_entry_names_is_found);
    tcase_add_test(tests, an_external_folder_is_clean_only_once_it_is_searched);
    tcase_add_test(tests, a_global_index_and_iceberg_metadata_have_advice_but_no_command);
    tcase_add_test(tests, an_unfinished_run_is_listed_until_its_step_is_taken);
    tcase_add_test(tests, a_hold_on_an_old_snapshot_is_listed);
    tcase_add_test(tests, a_failing_storage_call_never_makes_a_table_clean);
}
