/* The snapshots of a lake table that Fluss still needs. */
#ifndef PMAINT_CATALOG_FLUSS_PINS_H
#define PMAINT_CATALOG_FLUSS_PINS_H

#include "catalog/fluss_client.h"
#include "paimonmaint/sys/catalog.h"

pmaint_error *pmaint__fluss_pins(pmaint_fluss_client *client, const pmaint_catalog_table *table,
                                 pmaint_pin_fn visit, void *payload, apr_pool_t *scratch);

#endif
