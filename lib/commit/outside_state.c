#include "commit/outside_state.h"

#include "commit/listed_partitions.h"
#include "format/options.h"

#define ICEBERG "metadata.iceberg.storage"

static pmaint_error *refuse(pmaint_run *run, const char *what, const char *state, const char *key,
                            const char *way_out)
{
    if (run->call->consents & PMAINT_CONSENT_OUTSIDE_STATE)
        return pmaint__warn(run, "%s leaves %s out of date (table option '%s')", what, state, key);
    return pmaint__fail(PMAINT_EREFUSED,
                        "%s would leave %s out of date (table option '%s'); %s, or "
                        "give ignore_outside_state",
                        what, state, key, way_out);
}

pmaint_error *pmaint__refuse_outside_state(pmaint_run *run, const char *what)
{
    const pmaint_catalog_type *catalog = run->table->catalog.type;
    bool in_metastore;

    if (!pmaint__option_is(run->options, ICEBERG, "disabled"))
        PMAINT_TRY(refuse(run, what, "the table's Iceberg metadata", ICEBERG, "use Java Paimon"));
    PMAINT_TRY(pmaint__option_flag(&in_metastore, run->options, PMAINT_PARTITIONS_ARE_LISTED));
    if (in_metastore && !(catalog && catalog->partitions_changed))
        PMAINT_TRY(refuse(run, what, "the metastore's list of partitions",
                          PMAINT_PARTITIONS_ARE_LISTED, "open the table through its metastore"));
    return NULL;
}
