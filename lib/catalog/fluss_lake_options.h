/* The options of a lake's Paimon catalog: what Fluss tells, under what the caller gives. */
#ifndef PMAINT_CATALOG_FLUSS_LAKE_OPTIONS_H
#define PMAINT_CATALOG_FLUSS_LAKE_OPTIONS_H

#include "base/properties.h"

/* `served` are the properties of a table of Fluss, and `given` the options of its catalog. */
pmaint_error *pmaint__lake_options(const pmaint_properties **out, const pmaint_properties *served,
                                   const pmaint_properties *given, apr_pool_t *pool);

/* Refuses an option that Fluss's own catalog would ignore, since the lake's is meant. */
pmaint_error *pmaint__refuse_misplaced_lake_options(const pmaint_properties *given);

#endif
