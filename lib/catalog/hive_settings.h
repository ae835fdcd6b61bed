/* The options of a Hive catalog, over those of its hive-site.xml. */
#ifndef PMAINT_CATALOG_HIVE_SETTINGS_H
#define PMAINT_CATALOG_HIVE_SETTINGS_H

#include "base/properties.h"

typedef enum pmaint_hive_locking {
    PMAINT_HIVE_LOCK_OBJECT_STORES,
    PMAINT_HIVE_LOCK_ALWAYS,
    PMAINT_HIVE_LOCK_NEVER,
} pmaint_hive_locking;

typedef struct pmaint_hive_settings {
    pmaint_strings addresses;
    int64_t connect_timeout_ms, reply_timeout_ms;
    const char *user, *host;
    bool sends_user;

    pmaint_hive_locking locking;
    bool knows_warehouse;
    int64_t lock_timeout_ms, lock_longest_sleep_ms;

    bool location_in_properties;
    bool registers_external;
    bool syncs_all_options;
    bool alter_cascades;
} pmaint_hive_settings;

/* PMAINT_EUNSUPPORTED for a setting that matters and that we cannot honour. */
pmaint_error *pmaint__hive_settings_read(pmaint_hive_settings *out,
                                         const pmaint_properties *options, apr_pool_t *pool);

/* The PMAINT_LOCATION_* bits that say how the table at `path` is locked. */
uint32_t pmaint__hive_lock_flags(const pmaint_hive_settings *settings, const char *path);

#endif
