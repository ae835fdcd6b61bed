/* Lake tables by their Fluss names, and the snapshots that Fluss pins. */
#include "support/fluss_server.h"
#include "support/sql.h"

#ifdef PMAINT_HAVE_PROTOBUF

#define VECTORS "deletion-vectors.enabled=true"
#define BIT(id) (UINT64_C(1) << (id))

static void free_catalog(void *catalog)
{
    pmaint_catalog_free(catalog);
}

static pmaint_error *try_catalog(pmaint_catalog **out, const char *address, const char *more)
{
    PMAINT_TRY(ERROR_OF(
        pmaint_catalog_open(out, test_context(), fluss_options(address, more), &test_error)));
    return pmaint__pool_own(test_pool, *out, free_catalog);
}

static pmaint_error *try_table(pmaint_table **out, const fluss_server *server, const char *more,
                               const char *name)
{
    pmaint_catalog *catalog;

    PMAINT_TRY(try_catalog(&catalog, server->address, more));
    PMAINT_TRY(ERROR_OF(pmaint_table_open(out, catalog, "db", name, NULL, &test_error)));
    test_keep_table(*out);
    return NULL;
}

static test_table *lake_table(const char *options, int snapshots)
{
    test_table *table = TABLE(.name = "t", .options = options);

    table_overwrite(table, snapshots);
    test_now += DAY;
    return table;
}

static pmaint_error *expire_through(pmaint_result **out, const fluss_server *server,
                                    const char *name)
{
    pmaint_expire_options options = keeping(1);
    pmaint_table *table;

    PMAINT_TRY(try_table(&table, server,
                         server->script.fault == FLUSS_SILENT ? "client.request-timeout=500ms" : "",
                         name));

    pmaint_error *err = ERROR_OF(pmaint_expire_snapshots(out, table, &options, NULL, &test_error));
    test_keep(*out);
    return err;
}

static void use_fluss(const fluss_server *server, const char *more)
{
    SQL(NULL, test_format("CREATE CATALOG f WITH ('type'='fluss', 'bootstrap.servers'='%s'%s); "
                          "USE CATALOG f; USE db",
                          server->address, more));
}

static const struct {
    const char *options;
    fluss_script fluss;
    const char *left, *holder;
} PINS[] = {
    {NULL, {.latest = 9, .readable = 9}, "9 10", "Fluss tiering"},
    {NULL, {.latest = 9, .readable = 8, .on_record = BIT(2)}, "8 9 10", "Fluss union reads"},
    {NULL, {.latest = 9}, "9 10", "Fluss tiering"},
    {NULL, {0}, "10", "null"},
    {VECTORS, {0}, "10", "null"},
    {VECTORS, {.latest = 9, .readable = 8}, "8 9 10", "Fluss union reads"},
    {VECTORS,
     {.latest = 9, .readable = 8, .on_record = BIT(5) | BIT(7)},
     "5 6 7 8 9 10",
     "Fluss lake history"},
    {VECTORS, {.latest = 9, .on_record = BIT(4)}, "4 5 6 7 8 9 10", "Fluss lake history"},
    {VECTORS, {.latest = 9, .is_version_0_8 = true}, "9 10", "Fluss tiering"},
};

START_TEST(expiry_keeps_what_fluss_needs_and_says_so)
{
    test_table *table = lake_table(PINS[_i].options, 10);
    pmaint_result *result;

    ASSERT_OK(expire_through(&result, fluss_serve(PINS[_i].fluss), _i % 2 ? "t" : "t$lake"));
    ck_assert_str_eq(model_snapshots(table), PINS[_i].left);
    ck_assert_str_eq(total_text(result, "holder"), PINS[_i].holder);
    ASSERT_CHECKS_CLEAN(table);
}
END_TEST

START_TEST(a_long_history_takes_few_round_trips)
{
    test_table *table = lake_table(VECTORS, 200);
    fluss_server *server = FLUSS(.latest = 200, .readable = 199, .also_on_record = 198);
    pmaint_result *result;

    ASSERT_OK(expire_through(&result, server, "t"));
    ck_assert_str_eq(model_snapshots(table), "198 199 200");
    ck_assert_int_lt(server->snapshot_rounds, 25);
}
END_TEST

static const struct {
    fluss_script fluss;
    const char *words;
} OUTAGES[] = {
    {{.fault = FLUSS_SILENT}, "reply came within 500 ms"},
    {{.fault = FLUSS_CUTS_OFF}, "cut off"},
    {{.fault = FLUSS_FAILS, .code = -1}, "error -1"},
    {{.fault = FLUSS_FAILS, .code = 7}, "error 7"},
    {{.fault = FLUSS_FAILS, .code = 48}, "error 48"},
    {{.fault = FLUSS_SENDS_BODY, .bytes = RAW("\10\0")}, "garbled"},
};

/* From each request of a run on, in turn. Silence takes time, so it gets only the last. */
START_TEST(nothing_is_deleted_when_fluss_stops_answering)
{
    fluss_script script = OUTAGES[_i].fluss;
    test_table *table = lake_table(VECTORS, 5);
    pmaint_strings before = files_list(table->directory);
    pmaint_result *result;

    script.latest = script.readable = 4;
    script.at = FLUSS_GET_SNAPSHOT;
    for (script.after = script.fault == FLUSS_SILENT ? 9 : 0; script.after < 10; script.after++) {
        fluss_server *server = fluss_serve(script);
        pmaint_error *err = expire_through(&result, server, "t$lake");

        ASSERT_CONTAINS(pmaint_error_message(err), server->address);
        ASSERT_FAILS(err, PMAINT_EIO, OUTAGES[_i].words);
        ASSERT_SAME_NAMES(files_list(table->directory), before);
    }
    ASSERT_OK(expire_through(&result, fluss_serve(script), "t$lake"));
    ck_assert_str_eq(model_snapshots(table), "4 5");
}
END_TEST

START_TEST(answers_about_two_tables_of_one_name_are_not_mixed)
{
    test_table *table = lake_table(VECTORS, 6);
    pmaint_result *result;

    ASSERT_FAILS(
        expire_through(&result, FLUSS(.latest = 5, .also_on_record = 3, .is_remade = true), "t"),
        PMAINT_ECONFLICT, "'db.t' was dropped and made again");
    ck_assert_str_eq(model_snapshots(table), "1 2 3 4 5 6");
}
END_TEST

START_TEST(a_table_that_is_behind_fluss_is_left_alone)
{
    test_table *table = lake_table(NULL, 3);
    pmaint_result *result;

    ASSERT_FAILS(expire_through(&result, FLUSS(.latest = 4), "t"), PMAINT_EREFUSED,
                 "up to snapshot 4, which 'memory://warehouse/db.db/t' has not reached");
    ck_assert_str_eq(model_snapshots(table), "1 2 3");
}
END_TEST

START_TEST(a_rollback_below_the_latest_lake_snapshot_is_refused)
{
    test_table *table = lake_table(NULL, 5);

    use_fluss(FLUSS(.latest = 4, .readable = 2), "");
    ASSERT_FAILS(
        try_sql(NULL, NULL, "CALL sys.rollback_to(`table` => 'db.t$lake', version => '3')"),
        PMAINT_EREFUSED, "'Fluss tiering' needs snapshot 4");
    SQL(NULL, "CALL sys.rollback_to(`table` => 'db.t$lake', version => '4')");
    ck_assert_str_eq(model_snapshots(table), "1 2 3 4");
}
END_TEST

START_TEST(fluss_pins_nothing_on_a_branch)
{
    test_table *table = lake_table(NULL, 2), *branch = table_branch(table, "b", table->latest);
    pmaint_result *result;

    table_overwrite(branch, 2);
    ASSERT_OK(expire_through(&result, FLUSS(.latest = 1), "t$lake$branch_b"));
    ck_assert_str_eq(model_snapshots(branch), "4");
    ck_assert_str_eq(model_snapshots(table), "1 2");
}
END_TEST

START_TEST(a_table_without_a_paimon_lake_is_explained)
{
    fluss_server *server = FLUSS(.latest = 3);
    pmaint_table *table;

    ASSERT_FAILS(try_table(&table, server, "", "plain$lake"), PMAINT_EUNSUPPORTED,
                 "'db.plain' has no lake");
    ASSERT_FAILS(try_table(&table, server, "", "off$lake"), PMAINT_EUNSUPPORTED,
                 "'db.off' has been disabled after snapshot 3");
    ASSERT_FAILS(try_table(&table, server, "", "ice"), PMAINT_EUNSUPPORTED, "format 'iceberg'");
    ASSERT_FAILS(try_table(&table, server, "", "missing$lake"), PMAINT_ENOTFOUND,
                 "cannot find table 'db.missing'");
    ASSERT_FAILS(try_table(&table, server, "", "$lake"), PMAINT_EINVAL, "blank");
}
END_TEST

START_TEST(a_run_over_all_tables_skips_those_without_a_lake)
{
    test_table *table = lake_table(NULL, 4);
    pmaint_cursor *cursor;

    use_fluss(FLUSS(.latest = 3), "");
    ASSERT_OK(try_sql(&cursor, NULL,
                      "CALL sys.maintain(`table` => 'db.*', options => "
                      "'snapshot.num-retained.min=1')"));
    ck_assert_str_eq(model_snapshots(table), "3 4");
    ck_assert_uint_eq(pmaint_result_warning_count(pmaint_cursor_report(cursor)), 3);
    ASSERT_SQL(NULL, "SHOW TABLES", "table name: ice; off; plain; t");
}
END_TEST

START_TEST(the_caller_s_options_win_and_the_server_can_rename_the_lake)
{
    fluss_server *server = FLUSS(0);
    pmaint_catalog *catalog;
    pmaint_table *table;

    lake_table(NULL, 1);
    ASSERT_FAILS(try_table(&table, server, "paimon.warehouse=memory://other", "t"),
                 PMAINT_ENOTFOUND, "memory://other");
    ASSERT_FAILS(try_table(&table, server, "paimon.metastore=rest", "t"), PMAINT_EUNSUPPORTED,
                 "metastore 'rest'");
    ASSERT_FAILS(try_catalog(&catalog, server->address, "warehouse=/w"), PMAINT_EINVAL,
                 "'paimon.warehouse'");
    ASSERT_OK(try_table(&table, FLUSS(.properties = ",\"table.datalake.table-name\":\"t\""), "",
                        "alias$lake"));
    ck_assert_str_eq(pmaint_table_path(table), TEST_WAREHOUSE "/db.db/t");
    ASSERT_FAILS(try_table(&table,
                           FLUSS(.properties = ",\"table.datalake.paimon.uri\":\"\\u001b[2J\""), "",
                           "t"),
                 PMAINT_EIO, "'uri' holds a control character");
}
END_TEST

START_TEST(only_the_lake_s_own_name_gives_rows)
{
    pmaint_cursor *cursor;
    pmaint_table *table;

    lake_table(NULL, 0);
    ASSERT_OK(try_table(&table, FLUSS(0), "", "t"));
    ASSERT_FAILS(ERROR_OF(pmaint_table_read(&cursor, table, NULL, NULL, &test_error)),
                 PMAINT_EUNSUPPORTED, "only some of them: for those, read 't$lake'");
    ASSERT_OK(try_table(&table, FLUSS(0), "", "t$lake"));
    ASSERT_OK(ERROR_OF(pmaint_table_read(&cursor, table, NULL, NULL, &test_error)));
    pmaint_cursor_free(cursor);
}
END_TEST

#ifdef PMAINT_HAVE_SQLITE
START_TEST(queries_reach_system_tables_branches_and_the_past)
{
    static const char *const PARTIAL[] = {"t", "`t$ro`", "`t$audit_log`", "`t$branch_b`"};
    test_table *table = TABLE(.name = "t");

    table_branch(table, "b", table_append(table, 2));
    table_append(table, 1);
    use_fluss(FLUSS(.password = "hunter2"),
              ", 'client.security.protocol'='SASL', 'client.security.sasl.username'='admin', "
              "'client.security.sasl.password'='hunter2'");
    ASSERT_SQL(NULL, "SELECT max(snapshot_id) n FROM `t$lake$snapshots`", "n: 3");
    ASSERT_SQL(NULL, "SELECT max(snapshot_id) n FROM f.db.t$snapshots", "n: 3");
    ASSERT_SQL(NULL, "SELECT max(snapshot_id) n FROM t$lake$branch_b$snapshots", "n: 2");
    ASSERT_SQL(NULL, "SELECT count(*) n FROM t$lake$files VERSION AS OF 1", "n: 1");
    ASSERT_SQL(NULL, "SELECT table_name FROM sys.tables", "table_name: t");
    for (size_t i = 0; i < PMAINT_COUNT(PARTIAL); i++)
        ASSERT_FAILS(try_sql(NULL, NULL, test_format("SELECT * FROM %s", PARTIAL[i])),
                     PMAINT_EUNSUPPORTED, "read 't$lake'");
    ASSERT_SQL(NULL, "SELECT value FROM sys.catalog_options WHERE key LIKE '%password'",
               "value: ******");
}
END_TEST
#endif

void test_suite(TCase *tests)
{
    tcase_add_loop_test(tests, expiry_keeps_what_fluss_needs_and_says_so, 0, PMAINT_COUNT(PINS));
    tcase_add_test(tests, a_long_history_takes_few_round_trips);
    tcase_add_loop_test(tests, nothing_is_deleted_when_fluss_stops_answering, 0,
                        PMAINT_COUNT(OUTAGES));
    tcase_add_test(tests, answers_about_two_tables_of_one_name_are_not_mixed);
    tcase_add_test(tests, a_table_that_is_behind_fluss_is_left_alone);
    tcase_add_test(tests, a_rollback_below_the_latest_lake_snapshot_is_refused);
    tcase_add_test(tests, fluss_pins_nothing_on_a_branch);
    tcase_add_test(tests, a_table_without_a_paimon_lake_is_explained);
    tcase_add_test(tests, a_run_over_all_tables_skips_those_without_a_lake);
    tcase_add_test(tests, the_caller_s_options_win_and_the_server_can_rename_the_lake);
    tcase_add_test(tests, only_the_lake_s_own_name_gives_rows);
#ifdef PMAINT_HAVE_SQLITE
    tcase_add_test(tests, queries_reach_system_tables_branches_and_the_past);
#endif
}

#else

void test_suite(TCase *tests)
{
    (void)tests;
}

#endif
