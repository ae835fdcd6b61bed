/* Paimon's actions, and how our arguments become their flags. */
#include "base/calendar.h"
#include "flink/job.h"
#include "flink/procedures.h"
#include "flink/source_sql.h"
#include "ops/copying.h"
#include "ops/partition_specs.h"
#include "ops/procedures.h"

static const char *text_of(const pmaint_job *job, const char *name)
{
    return pmaint__argument_text(job->arguments, name);
}

static bool has(const pmaint_job *job, const char *name)
{
    return pmaint_arguments_get(job->arguments, name) != NULL;
}

/* Each as `k=v,k=v`. Java would take a mistyped key for no condition at all, or for another. */
static pmaint_error *take_partitions(pmaint_strings *out, pmaint_job *job)
{
    pmaint_specs specs;

    *out = (pmaint_strings){0};
    if (!has(job, "partition"))
        return NULL;
    PMAINT_TRY(pmaint__parse_specs(&specs, job->arguments, job->pool));
    PMAINT_TRY(pmaint__check_specs(job->run, &specs));
    for (size_t i = 0; i < specs.count; i++) {
        pmaint_buffer text = {0};

        for (size_t j = 0; j < pmaint_properties_count(specs.items[i]); j++)
            PMAINT_TRY(pmaint__append_format(&text, job->pool, "%s%s=%s", j ? "," : "",
                                             pmaint_properties_key(specs.items[i], j),
                                             pmaint_properties_value(specs.items[i], j)));
        PMAINT_PUSH(out, job->pool, pmaint__buffer_text(&text));
    }
    return pmaint__job_take(job, "partition");
}

static pmaint_error *add_each(pmaint_job *job, const char *flag, const pmaint_strings *values)
{
    for (size_t i = 0; i < values->count; i++)
        PMAINT_TRY(pmaint__job_add(job, flag, values->items[i]));
    return NULL;
}

static pmaint_error *partitions(pmaint_job *job)
{
    pmaint_strings specs;

    PMAINT_TRY(take_partitions(&specs, job));
    return add_each(job, "partition", &specs);
}

static pmaint_error *compact(pmaint_job *job)
{
    const char *order = text_of(job, "order_strategy");
    bool sorts = order && !pmaint__equal_ignoring_case(order, "none");

    if (has(job, "partition") && has(job, "where"))
        return pmaint__fail(PMAINT_EINVAL, "give 'partition' or 'where', but not both");
    if (sorts != has(job, "order_by"))
        return pmaint__fail(PMAINT_EINVAL, "'order_strategy' and 'order_by' go together");
    if (sorts && has(job, "compact_strategy"))
        return pmaint__fail(PMAINT_EINVAL, "a compaction that sorts takes no 'compact_strategy'");
    PMAINT_TRY(pmaint__job_take(job, "order_strategy"));
    PMAINT_TRY(pmaint__job_add(job, "order_strategy", sorts ? order : NULL));
    return partitions(job);
}

static pmaint_error *rescale(pmaint_job *job)
{
    pmaint_strings specs;

    PMAINT_TRY(take_partitions(&specs, job));
    if (specs.count > 1)
        return pmaint__fail(PMAINT_EINVAL, "rescale takes one partition at a time");
    return add_each(job, "partition", &specs);
}

static pmaint_error *rewrite_file_index(pmaint_job *job)
{
    pmaint_strings specs;
    const char *joined;

    PMAINT_TRY(take_partitions(&specs, job));
    PMAINT_TRY(pmaint__join(&joined, &specs, ";", job->pool));
    return pmaint__job_add(job, "partitions", specs.count ? joined : NULL);
}

static pmaint_error *source_sql(pmaint_job *job)
{
    pmaint_strings statements = {0};
    const pmaint_value *script;

    for (size_t i = 0; (script = pmaint_arguments_at(job->arguments, "source_sql", i)); i++)
        PMAINT_TRY(pmaint__split_source_sql(&statements, script->text, job->pool));
    PMAINT_TRY(pmaint__job_take(job, "source_sql"));
    return add_each(job, "source_sql", &statements);
}

static const struct merge_action {
    const char *name;
    const char *implied_by; /* The argument that asks for it in a CALL, which lists no actions. */
    const char *condition;
} MERGE_ACTIONS[] = {
    {"matched-upsert", "matched_upsert_set", "matched_upsert_condition"},
    {"matched-delete", "matched_delete_condition", "matched_delete_condition"},
    {"not-matched-insert", "not_matched_insert_values", "not_matched_insert_condition"},
    {"not-matched-by-source-upsert", "not_matched_by_source_upsert_set",
     "not_matched_by_source_upsert_condition"},
    {"not-matched-by-source-delete", "not_matched_by_source_delete_condition",
     "not_matched_by_source_delete_condition"},
};

/* Java skips an action that it does not know, and the arguments of one that is not listed. */
static pmaint_error *merge_into(pmaint_job *job)
{
    const char *list = text_of(job, "merge_actions");
    pmaint_strings listed = {0}, chosen = {0};

    if (list)
        PMAINT_TRY(pmaint__split(&listed, list, ',', job->pool));
    for (size_t i = 0; i < PMAINT_COUNT(MERGE_ACTIONS); i++) {
        const struct merge_action *next = &MERGE_ACTIONS[i];

        if (list ? pmaint__strings_contain(&listed, next->name) : has(job, next->implied_by))
            PMAINT_PUSH(&chosen, job->pool, next->name);
        else if (has(job, next->implied_by) || has(job, next->condition))
            return pmaint__fail(PMAINT_EINVAL, "'%s' has no effect without %s%s",
                                has(job, next->condition) ? next->condition : next->implied_by,
                                list ? "the merge action " : "",
                                list ? next->name : next->implied_by);
    }
    for (size_t i = 0; i < listed.count; i++)
        if (!pmaint__strings_contain(&chosen, listed.items[i]))
            return pmaint__fail(PMAINT_EINVAL, "unknown merge action '%s'", listed.items[i]);
    if (!chosen.count)
        return pmaint__fail(PMAINT_EINVAL, "merge_into needs 'merge_actions'");
    PMAINT_TRY(pmaint__join(&list, &chosen, ",", job->pool));
    PMAINT_TRY(pmaint__job_take(job, "merge_actions"));
    PMAINT_TRY(pmaint__job_add(job, "merge_actions", list));
    return source_sql(job);
}

static pmaint_error *target_catalog(pmaint_job *job)
{
    pmaint_properties *options;

    PMAINT_TRY(pmaint__catalog_options_of(&options, job->arguments, "target_", job->pool));
    PMAINT_TRY(pmaint__job_take(job, "target_warehouse"));
    PMAINT_TRY(pmaint__job_take(job, "target_catalog_conf"));
    return pmaint__job_add_catalog(job, "target_catalog_conf",
                                   pmaint_properties_count(options) ? options : job->catalog);
}

static pmaint_error *add_name(pmaint_job *job, const char *database_flag, const char *table_flag)
{
    const char *database = text_of(job, database_flag), *table = text_of(job, table_flag);

    PMAINT_TRY(pmaint__split_identifier(&database, &table, job->pool));
    PMAINT_TRY(pmaint__job_take(job, database_flag));
    PMAINT_TRY(pmaint__job_take(job, table_flag));
    PMAINT_TRY(pmaint__job_add(job, database_flag, database));
    return pmaint__job_add(job, table_flag, table);
}

static pmaint_error *copy(pmaint_job *job)
{
    PMAINT_TRY(add_name(job, "database", "table"));
    PMAINT_TRY(add_name(job, "target_database", "target_table"));
    return target_catalog(job);
}

/* Java matches no name that has a space around it, and takes a list without names for all. */
static pmaint_error *add_table_list(pmaint_job *job, const char *flag)
{
    const char *list = text_of(job, flag);
    pmaint_strings names;

    if (!list)
        return NULL;
    PMAINT_TRY(pmaint__split(&names, list, ',', job->pool));
    for (size_t i = 0; i < names.count; i++)
        if (!strchr(names.items[i], '.'))
            return pmaint__fail(PMAINT_EINVAL, "'%s' in %s is not of the form database.table",
                                names.items[i], flag);
    PMAINT_TRY(pmaint__join(&list, &names, ",", job->pool));
    PMAINT_TRY(pmaint__job_take(job, flag));
    return pmaint__job_add(job, flag, list);
}

static pmaint_error *clone_tables(pmaint_job *job)
{
    PMAINT_TRY(add_table_list(job, "included_tables"));
    PMAINT_TRY(add_table_list(job, "excluded_tables"));
    return copy(job);
}

/* Paimon's procedure can keep the source, but its action cannot. */
static pmaint_error *migrate_table(pmaint_job *job)
{
    if (has(job, "target_table") ||
        (has(job, "delete_origin") && !pmaint__argument_is_true(job->arguments, "delete_origin")))
        return pmaint__fail(PMAINT_EUNSUPPORTED,
                            "Paimon's action migrates a table only in its place; for a "
                            "'target_table', or to keep the origin, use clone");
    return pmaint__job_take(job, "delete_origin");
}

/* Unlike ours, Java's action does not fall back on the table's options. */
static pmaint_error *expire_partitions(pmaint_job *job)
{
    static const char *const FALLBACKS[][2] = {
        {"expiration_time", "partition.expiration-time"},
        {"timestamp_formatter", "partition.timestamp-formatter"},
        {"timestamp_pattern", "partition.timestamp-pattern"},
        {"expire_strategy", "partition.expiration-strategy"},
    };

    for (size_t i = 0; i < PMAINT_COUNT(FALLBACKS); i++) {
        const char *name = FALLBACKS[i][0];
        const char *stored = pmaint_properties_get(job->run->options, FALLBACKS[i][1]);

        PMAINT_TRY(has(job, name) ? pmaint__job_pass(job, name, name)
                                  : pmaint__job_add(job, name, stored));
    }
    return NULL;
}

static pmaint_error *timestamp(pmaint_job *job)
{
    const char *text = text_of(job, "timestamp");
    int64_t time_ms;

    if (!pmaint__parse_integer(&time_ms, pmaint__trim(pmaint__bytes(text))))
        PMAINT_TRY_AS(pmaint__parse_time(&time_ms, text, job->arguments->context->zone),
                      "argument 'timestamp'");
    PMAINT_TRY(pmaint__format(&text, job->pool, "%" PRId64, time_ms));
    PMAINT_TRY(pmaint__job_take(job, "timestamp"));
    return pmaint__job_add(job, "timestamp", text);
}

static pmaint_error *rollback_to(pmaint_job *job)
{
    const char *tag = text_of(job, "tag");

    if (has(job, "tag") + has(job, "version") + has(job, "snapshot_id") != 1)
        return pmaint__fail(PMAINT_EINVAL,
                            "rollback_to needs exactly one of 'version', 'tag' and 'snapshot_id'");
    if (tag && !tag[strspn(tag, "0123456789")])
        return pmaint__fail(PMAINT_EINVAL, "Paimon's action would take the tag '%s' for a snapshot",
                            tag);
    PMAINT_TRY(pmaint__job_pass(job, "tag", "version"));
    return pmaint__job_pass(job, "snapshot_id", "version");
}

/* For main, or a blank name, Java deletes the whole table. */
static pmaint_error *delete_branch(pmaint_job *job)
{
    pmaint_strings names;
    const char *list;

    PMAINT_TRY(pmaint__split(&names, text_of(job, "branch_name"), ',', job->pool));
    for (size_t i = 0; i < names.count; i++) {
        PMAINT_TRY(pmaint__check_name("branch", names.items[i]));
        if (pmaint__equal_ignoring_case(names.items[i], PMAINT_MAIN))
            return pmaint__fail(PMAINT_EINVAL, "the main branch cannot be deleted");
    }
    PMAINT_TRY(pmaint__join(&list, &names, ",", job->pool));
    PMAINT_TRY(pmaint__job_take(job, "branch_name"));
    return pmaint__job_add(job, "branch_name", list);
}

/* The action's help spells these with hyphens, which its parser ignores. */
static pmaint_error *compact_manifest(pmaint_job *job)
{
    PMAINT_TRY(pmaint__job_pass(job, "manifest_sort_enabled", "manifest_sort.enabled"));
    PMAINT_TRY(
        pmaint__job_pass(job, "manifest_sort_partition_field", "manifest_sort.partition_field"));
    return pmaint__job_pass(job, "manifest_sort_max_rewrite_size",
                            "manifest_sort.max_rewrite_size");
}

#define LOCAL PMAINT_ACTION_LOCAL
#define DELETES PMAINT_ACTION_DELETES
#define EXPIRES PMAINT_ACTION_EXPIRES
#define TABLE_CONF PMAINT_ACTION_TABLE_CONF
#define OPTIONS PMAINT_ACTION_OPTIONS
#define RETENTION "retain_max,retain_min,older_than,max_deletes"

static const pmaint_flink_action ACTIONS[] = {
    {&pmaint__clone_procedure, 0,
     "parallelism,where,prefer_file_format,clone_from,meta_only,clone_if_exists,target_table_conf",
     clone_tables, pmaint__guard_clone},
    {&pmaint__compact_procedure, EXPIRES | TABLE_CONF,
     "where,order_by,partition_idle_time,compact_strategy,buckets", compact},
    {&pmaint__compact_database_procedure, EXPIRES | TABLE_CONF,
     "including_databases,including_tables,excluding_tables,mode,partition_idle_time,"
     "compact_strategy",
     NULL, pmaint__guard_compact_database},
    {&pmaint__delete_procedure, DELETES | EXPIRES, "where,sink_parallelism", source_sql},
    {&pmaint__merge_into_procedure, DELETES | EXPIRES,
     "target_as,source_table,on,matched_upsert_condition,matched_upsert_set,"
     "matched_delete_condition,not_matched_insert_condition,not_matched_insert_values,"
     "not_matched_by_source_upsert_condition,not_matched_by_source_upsert_set,"
     "not_matched_by_source_delete_condition",
     merge_into},
    {&pmaint__migrate_database_procedure, LOCAL | DELETES | OPTIONS,
     "source_type,database,parallelism", NULL, pmaint__guard_migration, pmaint__confirm_migration},
    {&pmaint__migrate_table_procedure, LOCAL | DELETES | OPTIONS, "source_type,table,parallelism",
     migrate_table, pmaint__guard_migration},
    {&pmaint__rescale_procedure, EXPIRES, "bucket_num,scan_parallelism,sink_parallelism", rescale},
    {&pmaint__rewrite_file_index_procedure, EXPIRES | PMAINT_ACTION_IDENTIFIER, NULL,
     rewrite_file_index},

    /* These go to Flink only when they are forced. */
    {&pmaint__clear_consumers_procedure, LOCAL | DELETES,
     "including_consumers,excluding_consumers"},
    {&pmaint__compact_manifest_procedure, LOCAL | OPTIONS, NULL, compact_manifest},
    {&pmaint__copy_files_procedure, 0, "parallelism", copy, pmaint__guard_copy_files},
    {&pmaint__create_branch_procedure, LOCAL, "branch_name,tag_name,ignore_if_exists"},
    {&pmaint__create_tag_procedure, LOCAL, "tag_name,snapshot,time_retained"},
    {&pmaint__create_tag_from_timestamp_procedure, LOCAL, "tag,time_retained", timestamp},
    {&pmaint__create_tag_from_watermark_procedure, LOCAL, "tag,watermark,time_retained"},
    {&pmaint__delete_branch_procedure, LOCAL | DELETES, NULL, delete_branch},
    {&pmaint__delete_tag_procedure, LOCAL | DELETES, "tag_name"},
    {&pmaint__drop_partition_procedure, LOCAL | DELETES, NULL, partitions},
    {&pmaint__expire_changelogs_procedure, LOCAL | DELETES, RETENTION ",delete_all"},
    {&pmaint__expire_partitions_procedure, LOCAL | DELETES | TABLE_CONF, NULL, expire_partitions},
    {&pmaint__expire_snapshots_procedure, LOCAL | DELETES | EXPIRES | OPTIONS, RETENTION},
    {&pmaint__expire_tags_procedure, LOCAL | DELETES, "older_than"},
    {&pmaint__fast_forward_procedure, LOCAL | DELETES, "branch_name"},
    {&pmaint__mark_partition_done_procedure, LOCAL, NULL, partitions},
    {&pmaint__merge_branch_procedure, LOCAL, "source_branch,target_branch"},
    {&pmaint__remove_unexisting_files_procedure, DELETES, "parallelism"},
    {&pmaint__remove_unexisting_manifests_procedure, LOCAL | DELETES},
    {&pmaint__rename_tag_procedure, LOCAL, "tag_name,target_tag_name"},
    {&pmaint__repair_procedure, LOCAL, "identifier", NULL, pmaint__guard_repair},
    {&pmaint__replace_tag_procedure, LOCAL | DELETES, "tag_name,snapshot,time_retained"},
    {&pmaint__reset_consumer_procedure, LOCAL | DELETES, "consumer_id,next_snapshot"},
    {&pmaint__rollback_to_procedure, LOCAL | DELETES, "version", rollback_to},
    {&pmaint__rollback_to_timestamp_procedure, LOCAL | DELETES, NULL, timestamp},
};

/* A host's procedure can take a built-in one's name, and is then not Paimon's action. */
const pmaint_flink_action *pmaint__action_of(const pmaint_procedure *procedure)
{
    for (size_t i = 0; i < PMAINT_COUNT(ACTIONS); i++)
        if (ACTIONS[i].procedure->run == procedure->run &&
            pmaint__equal(ACTIONS[i].procedure->name, procedure->name))
            return &ACTIONS[i];
    return NULL;
}
