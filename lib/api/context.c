/* A context with everything that is built in. */
#include "catalog/catalog.h"
#include "flink/flink.h"
#include "io/hdfs.h"
#include "io/s3.h"
#include "io/storage.h"
#include "ops/procedures.h"
#include "procedure/registry.h"

static const pmaint_procedure *const PROCEDURES[] = {
    &pmaint__backup_table_procedure,
    &pmaint__check_erasure_procedure,
    &pmaint__check_table_procedure,
    &pmaint__clear_consumers_procedure,
    &pmaint__compact_manifest_procedure,
    &pmaint__copy_files_procedure,
    &pmaint__create_branch_procedure,
    &pmaint__create_tag_from_timestamp_procedure,
    &pmaint__create_tag_from_watermark_procedure,
    &pmaint__create_tag_procedure,
    &pmaint__delete_branch_procedure,
    &pmaint__delete_tag_procedure,
    &pmaint__drop_partition_procedure,
    &pmaint__expire_changelogs_procedure,
    &pmaint__expire_consumers_procedure,
    &pmaint__expire_partitions_procedure,
    &pmaint__expire_snapshots_procedure,
    &pmaint__expire_tags_procedure,
    &pmaint__explain_storage_procedure,
    &pmaint__fast_forward_procedure,
    &pmaint__health_procedure,
    &pmaint__mark_partition_done_procedure,
    &pmaint__merge_branch_procedure,
    &pmaint__maintain_procedure,
    &pmaint__purge_files_procedure,
    &pmaint__remove_orphan_blobs_procedure,
    &pmaint__remove_orphan_files_procedure,
    &pmaint__remove_unexisting_files_procedure,
    &pmaint__remove_unexisting_manifests_procedure,
    &pmaint__rename_branch_procedure,
    &pmaint__rename_tag_procedure,
    &pmaint__repair_earliest_snapshot_procedure,
    &pmaint__repair_procedure,
    &pmaint__replace_tag_procedure,
    &pmaint__reset_consumer_procedure,
    &pmaint__restore_table_procedure,
    &pmaint__rollback_to_as_latest_procedure,
    &pmaint__rollback_to_procedure,
    &pmaint__rollback_to_timestamp_procedure,
    &pmaint__rollback_to_watermark_procedure,
    &pmaint__set_options_procedure,
    &pmaint__trigger_tag_automatic_creation_procedure,
    &pmaint__vacuum_table_procedure,
    NULL,
};

static pmaint_error *register_builtins(pmaint_context *context)
{
    PMAINT_TRY(pmaint__register_builtin_fileios(context));
    PMAINT_TRY(pmaint__register_storage(context, &pmaint__s3_storage));
    PMAINT_TRY(pmaint__register_storage(context, &pmaint__oss_storage));
    PMAINT_TRY(pmaint__register_storage(context, &pmaint__hdfs_storage));
    PMAINT_TRY(pmaint__register_builtin_catalogs(context));
    PMAINT_TRY(pmaint__register_builtin_procedures(context, pmaint__flink_procedures));
    return pmaint__register_builtin_procedures(context, PROCEDURES);
}

static pmaint_error *create(pmaint_context **out)
{
    pmaint_context *context;

    PMAINT_NEED(out);
    *out = NULL;
    PMAINT_TRY(pmaint__context_create(&context));

    pmaint_error *err = register_builtins(context);
    if (err)
        pmaint_context_free(context);
    else
        *out = context;
    return err;
}

pmaint_status pmaint_context_new(pmaint_context **out, pmaint_error **err)
{
    return pmaint__return(create(out), err);
}
