/* Calls to a Hive metastore. Any number of threads may make them. */
#ifndef PMAINT_CATALOG_HIVE_CLIENT_H
#define PMAINT_CATALOG_HIVE_CLIENT_H

#include <stdatomic.h>

#include "base/context.h"
#include "catalog/hive_settings.h"
#include "catalog/thrift.h"
#include "net/service.h"

typedef struct pmaint_hive {
    apr_pool_t *pool; /* Only for opening. */
    pmaint_context *context;
    pmaint_hive_settings settings;
    pmaint_service *service;
    atomic_int sequence;
} pmaint_hive;

/* Only methods that Hive 2.3, 3 and 4 all have are used. */
typedef struct pmaint_hive_method {
    const char *name;
    pmaint_thrift_type result; /* PMAINT_THRIFT_STOP if it returns nothing. */
    int absent_id;             /* The exception that is PMAINT_ENOTFOUND, or 0. */
    int exists_id;             /* The one that is PMAINT_EEXIST. Others are PMAINT_EIO. */
} pmaint_hive_method;

/* Contacts nothing. */
pmaint_error *pmaint__hive_create(pmaint_hive **out, pmaint_context *context,
                                  const pmaint_properties *options, apr_pool_t *pool);

/* For a call that can be repeated. The result, if wanted, lives in the pool of the arguments. */
pmaint_error *pmaint__hive_call(const pmaint_thrift **result, pmaint_hive *hive,
                                const pmaint_hive_method *method,
                                const pmaint_thrift_writer *arguments);

/* For one that cannot. After a failure, `*was_sent` says whether it may have taken effect. */
pmaint_error *pmaint__hive_call_once(const pmaint_thrift **result, bool *was_sent,
                                     pmaint_hive *hive, const pmaint_hive_method *method,
                                     const pmaint_thrift_writer *arguments);

/* "the Hive metastore at host:9083". */
const char *pmaint__hive_label(pmaint_hive *hive);

/* Hive keeps names in lower case. */
pmaint_error *pmaint__hive_fold(const char **out, const char *name, apr_pool_t *pool);

#endif
