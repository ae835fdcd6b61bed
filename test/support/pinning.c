#include "support/pinning.h"

#include "paimonmaint/sys/catalog.h"

static pmaint_error *service_open(void **self, pmaint_context *context,
                                  const pmaint_properties *options, void *payload)
{
    (void)context, (void)options;
    *self = payload;
    return NULL;
}

static void service_close(void *self)
{
    (void)self;
}

static pmaint_error *service_databases(void *self, pmaint_name_fn visit, void *payload)
{
    (void)self;
    return visit("sales", payload);
}

static pmaint_error *service_tables(void *self, const char *database, pmaint_name_fn visit,
                                    void *payload)
{
    (void)self, (void)database;
    return visit("orders", payload);
}

static pmaint_error *service_locate(void *self, const char *database, const char *table,
                                    pmaint_location_fn found, void *payload)
{
    (void)database, (void)table;
    return found(&(pmaint_location){sizeof(pmaint_location),
                                    .path = ((pinning_service *)self)->table->directory},
                 payload);
}

static pmaint_error *service_pins(void *self, const pmaint_catalog_table *table,
                                  pmaint_pin_fn visit, void *payload)
{
    const pinning_service *service = self;

    ck_assert_str_eq(test_format("%s.%s on %s", table->database, table->name, table->branch),
                     "sales.orders on main");
    if (!service->pin)
        return pmaint_error_new(PMAINT_EIO, "the service is down");
    PMAINT_TRY(visit(service->pin + 1, "a faster reader", payload));
    return visit(service->pin, "lake tiering", payload);
}

static pmaint_error *service_lock(void *self, const pmaint_catalog_table *table, void **lock)
{
    (void)table;
    ((pinning_service *)self)->locks_taken++;
    *lock = self;
    return NULL;
}

static pmaint_error *service_unlock(void *self, void *lock)
{
    ck_assert_ptr_eq(self, lock);
    return NULL;
}

pmaint_table *pinning_open(pinning_service *service)
{
    const pmaint_catalog_type type = {
        .struct_size = sizeof type,
        .open = service_open,
        .close = service_close,
        .list_databases = service_databases,
        .list_tables = service_tables,
        .locate = service_locate,
        .pins = service_pins,
        .lock = service->has_lock ? service_lock : NULL,
        .unlock = service->has_lock ? service_unlock : NULL,
    };
    pmaint_table *table;

    ASSERT_OK(ERROR_OF(
        pmaint_context_register_catalog(test_context(), "pinning", &type, service, &test_error)));

    pmaint_catalog *catalog = test_catalog("metastore", "pinning");
    ASSERT_OK(ERROR_OF(pmaint_table_open(&table, catalog, "sales", "orders", NULL, &test_error)));
    return table;
}
