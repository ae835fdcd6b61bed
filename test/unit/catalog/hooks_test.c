/* What the library does with a catalog's referrals, lock and list of partitions. */
#include "base/properties.h"
#include "paimonmaint/sys/catalog.h"
#include "support/branches.h"
#include "support/by_name.h"

#define LISTED "metastore.partitioned-table=true"

/* `store` has the table `db.t`. `front` refers all its names there, and pins a snapshot. */
static struct {
    test_table *table;
    pmaint_strings events;
    pmaint_location location, referral;
    int opened;
    int lapses; /* So many confirmations fail, with `lapse`. */
    pmaint_status lapse;
    int64_t pin;
    bool is_down;
    void (*before_drop)(void);
} world;

static pmaint_error *note(const char *event)
{
    TEST_PUSH(&world.events, test_format("%s(%s)", event, model_snapshots(world.table)));
    return NULL;
}

static pmaint_error *open_service(void **self, pmaint_context *context,
                                  const pmaint_properties *options, void *location)
{
    (void)context, (void)options;
    world.opened++;
    *self = location;
    return NULL;
}

static void close_service(void *self)
{
    (void)self;
}

static pmaint_error *list_databases(void *self, pmaint_name_fn visit, void *payload)
{
    (void)self;
    return visit("db", payload);
}

static pmaint_error *list_tables(void *self, const char *database, pmaint_name_fn visit,
                                 void *payload)
{
    (void)self, (void)database;
    PMAINT_TRY(visit("foreign", payload));
    return visit("t", payload);
}

static pmaint_error *locate(void *self, const char *database, const char *table,
                            pmaint_location_fn found, void *payload)
{
    (void)database;
    if (pmaint__equal(table, "foreign"))
        return pmaint_error_new(PMAINT_EUNSUPPORTED, "it is a view");
    return found(self, payload);
}

static pmaint_error *lock(void *self, const pmaint_catalog_table *table, void **out)
{
    *out = self;
    return note(test_format("lock %s.%s", table->database, table->name));
}

static pmaint_error *unlock(void *self, void *held)
{
    ck_assert_ptr_eq(held, self);
    return note("unlock");
}

static pmaint_error *confirm_lock(void *self, void *held)
{
    ck_assert_ptr_eq(held, self);
    return world.lapses-- > 0 ? pmaint_error_new(world.lapse, "it has lapsed") : note("confirm");
}

static pmaint_error *pins(void *self, const pmaint_catalog_table *table, pmaint_pin_fn visit,
                          void *payload)
{
    (void)self;
    return visit(world.pin, test_format("%s.%s", table->database, table->name), payload);
}

static pmaint_error *partitions_changed(void *self, const pmaint_catalog_table *table,
                                        const pmaint_properties *const *added, size_t added_count,
                                        const pmaint_properties *const *dropped,
                                        size_t dropped_count)
{
    (void)self;
    ck_assert_str_eq(table->path, world.table->directory);
    if (world.is_down)
        return pmaint_error_new(PMAINT_EIO, "it is down");
    if (dropped_count && world.before_drop)
        world.before_drop();
    for (size_t i = 0; i < added_count; i++)
        PMAINT_TRY(note(test_format("+%s", pmaint_properties_get(added[i], "dt"))));
    for (size_t i = 0; i < dropped_count; i++)
        PMAINT_TRY(note(test_format("-%s", pmaint_properties_get(dropped[i], "dt"))));
    return NULL;
}

/* Snapshot 1 has the partitions a and b. */
static void set_up(const char *options)
{
    const pmaint_catalog_type common = {sizeof common,  open_service, close_service,
                                        list_databases, list_tables,  locate};
    pmaint_catalog_type store = common, front = common;
    pmaint_properties *of_store;

    store.lock = lock;
    store.unlock = unlock;
    store.confirm_lock = confirm_lock;
    store.partitions_changed = partitions_changed;
    front.pins = pins;
    front.name_suffix = "lake";
    ASSERT_OK(ERROR_OF(pmaint_context_register_catalog(test_context(), "store", &store,
                                                       &world.location, &test_error)));
    ASSERT_OK(ERROR_OF(pmaint_context_register_catalog(test_context(), "front", &front,
                                                       &world.referral, &test_error)));
    world.table = TABLE(.keys = "dt STRING", .options = options);
    COMMIT(world.table, .add = FILES(DATA(world.table, .partition = {"a"}),
                                     DATA(world.table, .partition = {"b"})));
    ASSERT_OK(pmaint__properties_create(&of_store, NULL, test_pool));
    ASSERT_OK(pmaint__properties_set(of_store, "metastore", "store"));
    world.location = (pmaint_location){sizeof world.location, .path = world.table->directory};
    world.referral = (pmaint_location){sizeof world.referral, 0, NULL, of_store, "db", "t"};
}

static pmaint_table *open_in(const char *metastore, const char *name)
{
    pmaint_catalog *catalog = test_catalog("metastore", metastore);
    pmaint_table *table;

    ASSERT_OK(ERROR_OF(pmaint_table_open(&table, catalog, "db", name, NULL, &test_error)));
    test_keep_table(table);
    return table;
}

static pmaint_error *drop_b(pmaint_table *table, pmaint_call *call)
{
    pmaint_properties *spec;

    ASSERT_OK(pmaint__properties_create(&spec, NULL, test_pool));
    ASSERT_OK(pmaint__properties_set(spec, "dt", "b"));
    return ERROR_OF(pmaint_drop_partitions(NULL, table, &(const pmaint_properties *){spec}, 1, call,
                                           &test_error));
}

/* A branch from the snapshot before the drop has the partition again. */
static void revive_b(void)
{
    table_branch(world.table, "x", world.table->latest);
}

#define ASSERT_EVENTS(expected) ck_assert_str_eq(names_text(world.events), (expected))

START_TEST(the_lock_is_held_around_the_commit_and_then_the_partition_is_taken_off)
{
    set_up(LISTED);
    pmaint_table *table = _i ? open_in("front", "v$lake") : open_in("store", "t");

    ASSERT_OK(drop_b(table, test_dry_run()));
    ASSERT_EVENTS("");
    ASSERT_OK(drop_b(table, NULL));
    ASSERT_EVENTS("lock db.t(1) confirm(1) unlock(1 2) -b(1 2)");
}
END_TEST

START_TEST(neither_hook_is_used_for_a_table_that_does_without)
{
    set_up(NULL);
    world.location.flags = PMAINT_LOCATION_UNLOCKED;
    ASSERT_OK(drop_b(open_in("store", "t"), NULL));
    ck_assert_str_eq(model_snapshots(world.table), "1 2");
    ASSERT_EVENTS("");
}
END_TEST

START_TEST(a_catalog_with_the_suffix_of_fluss_does_not_pass_for_it)
{
    set_up("fluss.table.datalake.enabled=true,deletion-vectors.enabled=true");
    table_append(world.table, 2);
    test_now += DAY;
    ASSERT_FAILS(
        ERROR_OF(pmaint_expire_snapshots(NULL, open_in("front", "v$lake"),
                                         (pmaint_expire_options[]){keeping(1)}, NULL, &test_error)),
        PMAINT_EREFUSED, "only Fluss knows");
}
END_TEST

START_TEST(nothing_is_published_under_a_lock_that_has_lapsed)
{
    set_up(NULL);
    pmaint_strings before = table_state(world.table);

    world.lapses = 1;
    world.lapse = PMAINT_EIO;
    ASSERT_FAILS(drop_b(open_in("store", "t"), NULL), PMAINT_EIO, "confirm the catalog's lock");
    ASSERT_UNCHANGED(world.table, before);

    world.events.count = 0;
    world.lapses = 1;
    world.lapse = PMAINT_ECONFLICT;
    ASSERT_OK(drop_b(open_in("store", "t"), NULL));
    ASSERT_EVENTS("lock db.t(1) unlock(1) lock db.t(1) confirm(1) unlock(1 2)");
}
END_TEST

START_TEST(a_partition_stays_listed_until_no_branch_has_it)
{
    set_up(LISTED);
    world.location.flags = PMAINT_LOCATION_UNLOCKED;
    table_branch(world.table, "x", world.table->latest);
    ASSERT_OK(drop_b(open_in("store", "t"), NULL));
    ASSERT_OK(drop_b(open_in("store", "t$branch_x"), NULL));
    ASSERT_EVENTS("+b(1 2) -b(1 2)");
}
END_TEST

START_TEST(a_partition_that_is_filled_again_meanwhile_is_listed_again)
{
    set_up(LISTED);
    world.location.flags = PMAINT_LOCATION_UNLOCKED;
    world.before_drop = revive_b;
    ASSERT_OK(drop_b(open_in("store", "t"), NULL));
    ASSERT_EVENTS("-b(1 2) +b(1 2)");
}
END_TEST

START_TEST(a_catalog_that_cannot_be_told_is_an_error_that_names_the_remedy)
{
    set_up(LISTED);
    world.is_down = true;
    ASSERT_FAILS(drop_b(open_in("store", "t"), NULL), PMAINT_EIO,
                 "`repair` mends them: it is down");
    ck_assert_str_eq(model_snapshots(world.table), "1 2");
}
END_TEST

static void replace_b_with_c(test_table *branch)
{
    COMMIT(branch, .add = FILES(DATA(branch, .partition = {"c"})),
           .remove = FILES(branch->latest->live.items[1]));
}

START_TEST(a_rollback_relists_the_partitions_even_from_a_damaged_snapshot)
{
    set_up(LISTED);
    replace_b_with_c(world.table);
    if (_i)
        table_put(world.table, world.table->latest->path, pmaint__bytes("{"));
    ASSERT_OK(ERROR_OF(pmaint_rollback_to_snapshot(
        NULL, open_in("store", "t"), 1, NULL,
        _i ? consenting(PMAINT_CONSENT_DISCARD_DAMAGED) : NULL, &test_error)));
    ASSERT_EVENTS(_i ? "+a(1) +b(1)" : "+a(1) +b(1) -c(1)");
}
END_TEST

START_TEST(a_blank_partition_that_goes_leaves_the_null_one_listed)
{
    set_up(LISTED);
    COMMIT(world.table, .add = FILES(DATA(world.table, .partition = {NULL})));
    COMMIT(world.table, .add = FILES(DATA(world.table, .partition = {" "})));
    ASSERT_OK(ERROR_OF(
        pmaint_rollback_to_snapshot(NULL, open_in("store", "t"), 2, NULL, NULL, &test_error)));
    ASSERT_EVENTS("+__DEFAULT_PARTITION__(1 2) +a(1 2) +b(1 2)");
}
END_TEST

START_TEST(a_fast_forward_relists_the_partitions)
{
    set_up(LISTED);
    replace_b_with_c(forked_branch(world.table, "x"));
    ASSERT_OK(ERROR_OF(pmaint_fast_forward(NULL, open_in("store", "t"), "x", NULL, &test_error)));
    ASSERT_EVENTS("+a(1 2) +c(1 2) -b(1 2)");
}
END_TEST

START_TEST(giving_up_a_partitions_last_file_takes_it_off)
{
    set_up(LISTED);
    world.location.flags = PMAINT_LOCATION_UNLOCKED;
    files_remove(table_path(world.table, world.table->latest->live.items[1]->path));
    ASSERT_OK(ERROR_OF(
        pmaint_remove_unexisting_files(NULL, open_in("store", "t"), NULL, NULL, &test_error)));
    ASSERT_EVENTS("+a(1 2) -b(1 2)");
}
END_TEST

START_TEST(the_referrer_pins_a_table_under_the_name_that_it_was_asked_for)
{
    pmaint_expire_options one = keeping(1);
    pmaint_result *result;

    set_up(NULL);
    table_append(world.table, 3);
    world.pin = 3;
    ASSERT_OK(ERROR_OF(
        pmaint_expire_snapshots(&result, open_in("front", "v$lake"), &one, NULL, &test_error)));
    ck_assert_str_eq(model_snapshots(world.table), "3 4");
    ck_assert_str_eq(total_text(result, "holder"), "db.v");
    pmaint_result_free(result);
}
END_TEST

static pmaint_status expire(pmaint_result **out, pmaint_table *table, pmaint_call *call,
                            void *payload, pmaint_error **err)
{
    (void)payload;
    return pmaint_expire_snapshots(out, table, NULL, call, err);
}

START_TEST(a_run_over_many_skips_what_is_not_paimons_and_opens_each_catalog_once)
{
    pmaint_result *result;

    set_up(NULL);
    pmaint_catalog *front = test_catalog("metastore", "front");
    for (int round = 0; round < 2; round++) {
        ASSERT_OK(ERROR_OF(
            pmaint_for_each_table(&result, front, "db", NULL, expire, NULL, NULL, &test_error)));
        ck_assert_str_eq(total_text(result, "tables"), "1");
        ck_assert_str_eq(pmaint_result_warning(result, 0),
                         "db.foreign: skipped: it is a view, so it cannot be maintained");
        pmaint_result_free(result);
    }
    ck_assert_int_eq(world.opened, 2);
}
END_TEST

static pmaint_error *try_open(const char *metastore, const char *name)
{
    pmaint_catalog *catalog = test_catalog("metastore", metastore);
    pmaint_table *table;

    return ERROR_OF(pmaint_table_open(&table, catalog, "db", name, NULL, &test_error));
}

START_TEST(a_name_or_location_that_makes_no_sense_is_refused)
{
    set_up(NULL);
    ASSERT_FAILS(try_open("store", "t$lake"), PMAINT_EINVAL, "is not a table");
    ASSERT_FAILS(try_open("front", "t$lakes"), PMAINT_EINVAL, "is not a table");
    ASSERT_FAILS(try_open("front", "t$lake$branch_x"), PMAINT_ENOTFOUND, "branch 'x'");
    world.location.flags = 0x80;
    ASSERT_FAILS(try_open("store", "t"), PMAINT_EINVAL, "flag that is unknown");
    world.location = world.referral;
    ASSERT_FAILS(try_open("front", "t"), PMAINT_EINVAL, "refers to yet another");
    world.location.path = "/t";
    ASSERT_FAILS(try_open("store", "t"), PMAINT_EINVAL, "either a path or");
}
END_TEST

START_TEST(a_suggested_command_goes_through_the_same_catalog)
{
    pmaint_result *result;

    set_up(NULL);
    files_remove(table_path(world.table, world.table->latest->live.items[1]->path));
    pmaint_check_table(&result, open_in("front", "v$lake"), NULL, NULL, NULL);
    ASSERT_CONTAINS(
        column_text(result, "remedy"),
        "remove_unexisting_files --catalog_conf 'metastore=front' --database db --table v");
    pmaint_result_free(result);
}
END_TEST

void test_suite(TCase *tests)
{
    tcase_add_loop_test(
        tests, the_lock_is_held_around_the_commit_and_then_the_partition_is_taken_off, 0, 2);
    tcase_add_test(tests, neither_hook_is_used_for_a_table_that_does_without);
    tcase_add_test(tests, a_catalog_with_the_suffix_of_fluss_does_not_pass_for_it);
    tcase_add_test(tests, nothing_is_published_under_a_lock_that_has_lapsed);
    tcase_add_test(tests, a_partition_stays_listed_until_no_branch_has_it);
    tcase_add_test(tests, a_partition_that_is_filled_again_meanwhile_is_listed_again);
    tcase_add_test(tests, a_catalog_that_cannot_be_told_is_an_error_that_names_the_remedy);
    tcase_add_loop_test(tests, a_rollback_relists_the_partitions_even_from_a_damaged_snapshot, 0,
                        2);
    tcase_add_test(tests, a_blank_partition_that_goes_leaves_the_null_one_listed);
    tcase_add_test(tests, a_fast_forward_relists_the_partitions);
    tcase_add_test(tests, giving_up_a_partitions_last_file_takes_it_off);
    tcase_add_test(tests, the_referrer_pins_a_table_under_the_name_that_it_was_asked_for);
    tcase_add_test(tests, a_run_over_many_skips_what_is_not_paimons_and_opens_each_catalog_once);
    tcase_add_test(tests, a_name_or_location_that_makes_no_sense_is_refused);
    tcase_add_test(tests, a_suggested_command_goes_through_the_same_catalog);
}
