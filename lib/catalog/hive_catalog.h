/* The catalog `metastore=hive`. */
#ifndef PMAINT_CATALOG_HIVE_CATALOG_H
#define PMAINT_CATALOG_HIVE_CATALOG_H

#include "paimonmaint/sys/catalog.h"

extern const pmaint_catalog_type pmaint__hive_catalog;

#endif
