#include "catalog/catalog.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/properties.h"
#include "io/storage.h"
#include "paimonmaint/result.h"
#include "support/test.h"

static pmaint_context *context;
static pmaint_catalog *catalog;

static void set_up(void)
{
    ASSERT_OK(pmaint__context_create(&context));
    ASSERT_OK(pmaint__register_builtin_fileios(context));
    ASSERT_OK(pmaint__register_builtin_catalogs(context));
    catalog = NULL;
}

static void tear_down(void)
{
    pmaint_catalog_free(catalog);
    pmaint_context_free(context);
}

static pmaint_error *open_with(const char *pairs)
{
    pmaint_properties *options;
    pmaint_error *err;

    ASSERT_OK(pmaint__properties_create(&options, NULL, test_pool));
    ASSERT_OK(pmaint__properties_parse(options, pairs));
    pmaint_catalog_free(catalog);
    pmaint_catalog_open(&catalog, context, options, &err);
    return err;
}

/* Loop tests run on disk, then on an object store. */
static const char *open_warehouse(int in_memory)
{
    static const char *const FILES[] = {
        "sales.db/orders/schema/schema-0",
        "sales.db/clients/schema/schema-12",
        "sales.db/exports/part-0.csv",
        "sales.db/unborn/schema/.schema-0.tmp",
        "sales.db/README",
        "ads.db/clicks/schema/schema-0",
        "iceberg/sales/metadata.json",
        "plain.db",
    };
    const char *path = in_memory ? "memory://store/warehouse" : test_directory();

    for (size_t i = 0; i < PMAINT_COUNT(FILES); i++)
        ASSERT_OK(pmaint__write_file(context, test_format("%s/%s", path, FILES[i]),
                                     pmaint__bytes("{}"), 0));
    ASSERT_OK(open_with(test_format("warehouse=%s/", path)));
    return path;
}

static const char *names_in(pmaint_result *result, const char *column)
{
    const char *names = "";

    for (size_t row = 0; row < pmaint_result_row_count(result); row++)
        names =
            test_format("%s%s;", names, pmaint_value_text(pmaint_result_get(result, row, column)));
    pmaint_result_free(result);
    return names;
}

static pmaint_error *locate(const char *database, const char *table)
{
    const char *location;

    return pmaint__catalog_locate(&location, catalog, database, table, test_pool);
}

START_TEST(only_databases_and_tables_with_a_schema_are_listed)
{
    pmaint_result *result;

    open_warehouse(_i);
    ck_assert_int_eq(pmaint_catalog_list_databases(&result, catalog, NULL, NULL), PMAINT_OK);
    ck_assert_str_eq(names_in(result, "database"), "ads;sales;");
    ck_assert_int_eq(pmaint_catalog_list_tables(&result, catalog, "sales", NULL, NULL), PMAINT_OK);
    ck_assert_str_eq(names_in(result, "table"), "clients;orders;");
}
END_TEST

START_TEST(a_folder_is_located_with_or_without_a_schema)
{
    const char *path = open_warehouse(_i);
    const char *location;

    ASSERT_OK(pmaint__catalog_locate(&location, catalog, "sales", "orders", test_pool));
    ck_assert_str_eq(location, test_format("%s/sales.db/orders", path));
    ASSERT_OK(locate("sales", "exports"));
    ASSERT_FAILS(locate("sales", "README"), PMAINT_ENOTFOUND, "table 'README'");
}
END_TEST

START_TEST(what_is_missing_is_named_with_a_near_name)
{
    const char *path = open_warehouse(_i);
    pmaint_result *result;
    pmaint_error *err;

    ASSERT_FAILS(locate("sales", "ordres"), PMAINT_ENOTFOUND, "did you mean 'orders'?");
    ASSERT_FAILS(locate("sale", "orders"), PMAINT_ENOTFOUND, "database 'sale' does not exist");
    ASSERT_FAILS(locate("sales.db", "orders"), PMAINT_ENOTFOUND, "did you mean 'sales'?");
    err = locate("sales", "shipments");
    ck_assert_ptr_null(strstr(pmaint_error_message(err), "did you mean"));
    ASSERT_FAILS(err, PMAINT_ENOTFOUND, "table 'shipments' does not exist");
    pmaint_catalog_list_tables(&result, catalog, "Sale", NULL, &err);
    ASSERT_FAILS(err, PMAINT_ENOTFOUND, "did you mean 'sales'?");
    ck_assert_ptr_null(result);

    ASSERT_OK(open_with(test_format("warehouse=%s/gone", path)));
    ASSERT_FAILS(locate("sales", "orders"), PMAINT_ENOTFOUND,
                 test_format("warehouse '%s/gone'", path));
    pmaint_catalog_list_databases(&result, catalog, NULL, &err);
    ASSERT_FAILS(err, PMAINT_ENOTFOUND, "warehouse");
}
END_TEST

START_TEST(an_empty_or_linked_database_exists)
{
    const char *path = open_warehouse(false);
    pmaint_result *result;

    ck_assert_int_eq(mkdir(test_format("%s/new.db", path), 0777), 0);
    ck_assert_int_eq(symlink("ads.db", test_format("%s/linked.db", path)), 0);
    ck_assert_int_eq(pmaint_catalog_list_tables(&result, catalog, "new", NULL, NULL), PMAINT_OK);
    ck_assert_str_eq(names_in(result, "table"), "");
    ck_assert_int_eq(pmaint_catalog_list_databases(&result, catalog, NULL, NULL), PMAINT_OK);
    ck_assert_str_eq(names_in(result, "database"), "ads;linked;new;sales;");
}
END_TEST

START_TEST(a_name_cannot_be_blank_or_leave_its_folder)
{
    pmaint_result *result;

    open_warehouse(false);
    ASSERT_FAILS(locate(" ", "orders"), PMAINT_EINVAL, "database name is blank");
    ASSERT_FAILS(locate("sales", ""), PMAINT_EINVAL, "table name is blank");
    ASSERT_FAILS(locate("sales", ".."), PMAINT_EINVAL, "table name '..'");
    ASSERT_FAILS(locate("sales", "."), PMAINT_EINVAL, "table name '.'");
    ASSERT_FAILS(locate("sales", "../ads.db/clicks"), PMAINT_EINVAL, "table name");
    ASSERT_FAILS(locate("sales.db/../ads", "clicks"), PMAINT_EINVAL, "database name");
    ck_assert_int_eq(pmaint_catalog_list_tables(&result, catalog, NULL, NULL, NULL), PMAINT_EINVAL);
}
END_TEST

START_TEST(options_that_cannot_be_honoured_are_refused_by_name)
{
    ASSERT_FAILS(open_with("metastore=glue,warehouse=/w"), PMAINT_EUNSUPPORTED, "metastore 'glue'");
    ASSERT_FAILS(open_with("warehouse=/w,lock.type=jdbc"), PMAINT_EUNSUPPORTED, "lock.type 'jdbc'");
    ASSERT_FAILS(open_with(""), PMAINT_EINVAL, "'warehouse'");
    ASSERT_FAILS(open_with("warehouse=file://name/p"), PMAINT_EINVAL, "bad warehouse");
    ck_assert_ptr_null(catalog);
    ASSERT_OK(open_with("metastore=FileSystem,warehouse=/w,lock.type=jdbc,lock.enabled=false"));
}
END_TEST

/* A host's catalog, whose one table lies at the option `location`. */
static int open_count;

static pmaint_error *host_open(void **self, pmaint_context *owner, const pmaint_properties *options,
                               void *payload)
{
    (void)owner;
    ++*(int *)payload;
    *self = (void *)options;
    return NULL;
}

static void host_close(void *self)
{
    (void)self;
    open_count--;
}

static pmaint_error *host_list_databases(void *self, pmaint_name_fn visit, void *payload)
{
    (void)self;
    PMAINT_TRY(visit("z", payload));
    return visit("a", payload);
}

static pmaint_error *host_list_tables(void *self, const char *database, pmaint_name_fn visit,
                                      void *payload)
{
    (void)self;
    return visit(database, payload);
}

static pmaint_error *host_locate(void *self, const char *database, const char *table,
                                 pmaint_location_fn found, void *payload)
{
    const char *location = pmaint_properties_get(self, "location");

    (void)database, (void)table;
    return location ? found(&(pmaint_location){sizeof(pmaint_location), .path = location}, payload)
                    : NULL;
}

static pmaint_error *host_unlock(void *self, void *lock)
{
    (void)self, (void)lock;
    return NULL;
}

static const pmaint_catalog_type HOST = {sizeof HOST,         host_open,        host_close,
                                         host_list_databases, host_list_tables, host_locate};

static pmaint_error *register_host(pmaint_catalog_type type)
{
    pmaint_error *err;

    pmaint_context_register_catalog(context, "host", &type, &open_count, &err);
    return err;
}

START_TEST(a_host_serves_its_own_metastore)
{
    pmaint_result *result;
    const char *location;

    ASSERT_OK(register_host(HOST));
    ASSERT_OK(open_with("metastore=host,location=file:/any//where/"));
    ck_assert_int_eq(open_count, 1);
    ck_assert_int_eq(pmaint_catalog_list_databases(&result, catalog, NULL, NULL), PMAINT_OK);
    ck_assert_str_eq(names_in(result, "database"), "a;z;");
    ASSERT_OK(pmaint__catalog_locate(&location, catalog, "a", "t", test_pool));
    ck_assert_str_eq(location, "/any/where");

    ASSERT_OK(open_with("metastore=host,location=here"));
    ASSERT_FAILS(locate("a", "t"), PMAINT_ECORRUPT, "bad location for table 'a.t'");
    ASSERT_OK(open_with("metastore=host"));
    ASSERT_FAILS(locate("a", "t"), PMAINT_EIO, "0 locations");
    ASSERT_FAILS(open_with("metastore=rest"), PMAINT_EUNSUPPORTED, "host");
    ck_assert_int_eq(open_count, 0);
}
END_TEST

START_TEST(an_incomplete_catalog_type_is_refused)
{
    pmaint_catalog_type type = HOST;

    type.unlock = host_unlock;
    ASSERT_FAILS(register_host(type), PMAINT_EINVAL, "lock and unlock");
    type.struct_size = offsetof(pmaint_catalog_type, lock);
    ASSERT_OK(register_host(type));
    type.locate = NULL;
    ASSERT_FAILS(register_host(type), PMAINT_EINVAL, "locate");
    type.struct_size = 8;
    ASSERT_FAILS(register_host(type), PMAINT_EINVAL, "struct_size");
}
END_TEST

void test_suite(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, only_databases_and_tables_with_a_schema_are_listed, 0, 2);
    tcase_add_loop_test(tests, a_folder_is_located_with_or_without_a_schema, 0, 2);
    tcase_add_loop_test(tests, what_is_missing_is_named_with_a_near_name, 0, 2);
    tcase_add_test(tests, an_empty_or_linked_database_exists);
    tcase_add_test(tests, a_name_cannot_be_blank_or_leave_its_folder);
    tcase_add_test(tests, options_that_cannot_be_honoured_are_refused_by_name);
    tcase_add_test(tests, a_host_serves_its_own_metastore);
    tcase_add_test(tests, an_incomplete_catalog_type_is_refused);
}
