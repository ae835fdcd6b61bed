/* The options of a Fluss client, under the names that Fluss's own has for them. */
#ifndef PMAINT_CATALOG_FLUSS_SETTINGS_H
#define PMAINT_CATALOG_FLUSS_SETTINGS_H

#include "base/properties.h"

#define PMAINT_FLUSS_SERVERS "bootstrap.servers"

typedef struct pmaint_fluss_settings {
    pmaint_strings servers;
    int64_t connect_timeout_ms;
    int64_t request_timeout_ms;
    const char *user; /* NULL without SASL. */
    const char *password;
} pmaint_fluss_settings;

/* Copies what it needs into `pool`. No error quotes the password. */
pmaint_error *pmaint__fluss_read_settings(pmaint_fluss_settings *out,
                                          const pmaint_properties *options, apr_pool_t *pool);

#endif
