/* Fluss in a build without protobuf-c. No client is made, so only the first refusal is reached. */
#include "catalog/fluss_client.h"

#ifndef PMAINT_HAVE_PROTOBUF

#pragma GCC diagnostic ignored "-Wunused-parameter"

static pmaint_error *refuse(void)
{
    return pmaint__fail(PMAINT_EUNSUPPORTED,
                        "this build has no protobuf-c, which Fluss needs: install it with its "
                        "headers and compiler ('make setup' does), run 'make clean', and build "
                        "again without --without-protobuf");
}

pmaint_error *pmaint__fluss_client_create(pmaint_fluss_client **out,
                                          const pmaint_properties *options, apr_pool_t *pool)
{
    return refuse();
}

const char *pmaint__fluss_label(const pmaint_fluss_client *client)
{
    return "Fluss";
}

pmaint_error *pmaint__fluss_list(pmaint_strings *out, pmaint_fluss_client *client,
                                 const char *database, apr_pool_t *pool)
{
    return refuse();
}

pmaint_error *pmaint__fluss_get_table(pmaint_fluss_table *out, pmaint_fluss_client *client,
                                      pmaint_fluss_name name, apr_pool_t *pool)
{
    return refuse();
}

pmaint_error *pmaint__fluss_get_snapshots(pmaint_lake_snapshot *out, pmaint_fluss_client *client,
                                          pmaint_fluss_name name, const int64_t *ids, size_t count,
                                          apr_pool_t *pool)
{
    return refuse();
}

#endif
