#include "sql/flink_result.h"

#include "catalog/catalog.h"
#include "procedure/names.h"
#include "table/change.h"

#define MAX_COLUMNS 4
#define NUMBER PMAINT_TYPE_INTEGER
#define TEXT PMAINT_TYPE_TEXT

typedef struct shape shape;

typedef struct shaping {
    const shape *shape;
    const pmaint_result *result;
    const pmaint_answered_call *call;
    const char *directory; /* The table's, once it is needed. */
    pmaint_result *rows;
    apr_pool_t *pool;
} shaping;

struct shape {
    const char *procedures;
    pmaint_error *(*fill)(shaping *job);
    const char *words[MAX_COLUMNS];         /* For `fill`. */
    pmaint_column columns[MAX_COLUMNS + 1]; /* If none, the one text column `result`. */
};

static pmaint_error *add_line(shaping *job, const char *text)
{
    pmaint_value cell = pmaint__text(text);

    return pmaint__result_add_row(job->rows, &cell);
}

static int64_t total(const shaping *job, const char *name)
{
    return pmaint_value_integer(pmaint_result_total(job->result, name));
}

static pmaint_error *total_as_text(const char **out, const shaping *job, const char *name)
{
    const pmaint_value *value = pmaint_result_total(job->result, name);

    *out = value && value->type == PMAINT_TYPE_NULL ? "null" : pmaint_value_text(value);
    return *out ? NULL : pmaint__format(out, job->pool, "%" PRId64, total(job, name));
}

/* A dry run must not read as if it had been done. */
static pmaint_error *announce(shaping *job, const char *text)
{
    return add_line(job, total(job, "dry_run") ? "Dry run: nothing was changed." : text);
}

/* The first word. */
static pmaint_error *message(shaping *job)
{
    return announce(job, job->shape->words[0]);
}

/* The words are totals. */
static pmaint_error *total_a_row(shaping *job)
{
    for (const char *const *name = job->shape->words; *name; name++) {
        const char *text;

        PMAINT_TRY(total_as_text(&text, job, *name));
        PMAINT_TRY(add_line(job, text));
    }
    return NULL;
}

/* A word is its column's total; without one, that has the column's name. */
static pmaint_error *total_a_column(shaping *job)
{
    pmaint_value cells[MAX_COLUMNS];

    for (size_t i = 0; i < MAX_COLUMNS && job->shape->columns[i].name; i++) {
        const pmaint_column *column = &job->shape->columns[i];
        const char *name = job->shape->words[i] ? job->shape->words[i] : column->name;
        const pmaint_value *value = pmaint_result_total(job->result, name);

        cells[i] = value ? *value : (pmaint_value){0};
        if (column->type == TEXT) {
            cells[i].type = TEXT;
            PMAINT_TRY(total_as_text(&cells[i].text, job, name));
        }
    }
    return pmaint__result_add_row(job->rows, cells);
}

/* A row names a change by its path, and Flink by a tag's name or a data file's whole path. */
static pmaint_error *name_of(const char **out, shaping *job, const pmaint_change *change)
{
    const char *path = change->path, *last_slash = strrchr(path, '/');

    *out = path;
    if (pmaint__equal(change->kind, "tag") && last_slash)
        *out = pmaint__after_prefix(last_slash, "/tag-");
    if (!pmaint__equal(change->kind, "data") || *path == '/' || strstr(path, ":/"))
        return NULL;
    if (!job->directory) {
        const pmaint_answered_call *call = job->call;
        const char *table;

        PMAINT_TRY(pmaint__copy(&table, (pmaint_bytes){call->table, strcspn(call->table, "$")},
                                job->pool));
        PMAINT_TRY(pmaint__catalog_locate(&job->directory, call->catalog, call->database, table,
                                          job->pool));
    }
    return pmaint__format(out, job->pool, "%s/%s", job->directory, path);
}

/* The words are a kind of change, and the line for when none went. */
static pmaint_error *removal_a_row(shaping *job)
{
    const char *kind = job->shape->words[0], *if_none = job->shape->words[1];

    for (size_t i = 0; i < pmaint_result_row_count(job->result); i++) {
        pmaint_change change = pmaint__change_at(job->result, i);
        const char *name = NULL;

        if (pmaint__equal(change.kind, kind) &&
            (change.action == PMAINT_DELETE || change.action == PMAINT_DROP))
            PMAINT_TRY(name_of(&name, job, &change));
        if (name)
            PMAINT_TRY(add_line(job, name));
    }
    return if_none && !pmaint_result_row_count(job->rows) ? add_line(job, if_none) : NULL;
}

static pmaint_error *changelogs_expired(shaping *job)
{
    return pmaint__argument_is_true(job->call->arguments, "delete_all") ? announce(job, "Success")
                                                                        : total_a_row(job);
}

static pmaint_error *manifests_compacted(shaping *job)
{
    const char *text = "success";

    if (total(job, "dry_run"))
        PMAINT_TRY(pmaint__format(
            &text, job->pool,
            "Dry run: %" PRId64 " manifests of %" PRId64 " bytes would become %" PRId64 ".",
            total(job, "manifests_before"), total(job, "manifest_bytes_before"),
            total(job, "manifests_after")));
    return add_line(job, text);
}

static pmaint_error *tag_renamed(shaping *job)
{
    const char *text;

    PMAINT_TRY(pmaint__format(&text, job->pool, "Rename [%s] to [%s] successfully.",
                              pmaint__argument_text(job->call->arguments, "tag_name"),
                              pmaint__argument_text(job->call->arguments, "target_tag_name")));
    return announce(job, text);
}

static pmaint_error *rolled_back(shaping *job)
{
    const char *text;

    PMAINT_TRY(pmaint__format(&text, job->pool, "Success roll back to snapshot: %" PRId64 ".",
                              total(job, "current_snapshot_id")));
    return announce(job, text);
}

static pmaint_error *job_finished(shaping *job)
{
    const char *id = pmaint_value_text(pmaint_result_total(job->result, "job_id"));
    const char *text = "Success";

    if (id)
        PMAINT_TRY(pmaint__format(&text, job->pool, "JobID=%s", id));
    return announce(job, text);
}

static const shape SHAPES[] = {
    {"clear_consumers,create_branch,create_tag,delete_branch,delete_tag,drop_partition,"
     "fast_forward,mark_partition_done,merge_branch,purge_files,remove_unexisting_manifests,"
     "rename_branch,repair,replace_tag,reset_consumer,trigger_tag_automatic_creation",
     message,
     {"Success"}},
    {"compact_manifest", manifests_compacted},
    {"create_tag_from_timestamp,create_tag_from_watermark",
     total_a_column,
     {"tag_name", "snapshot_id"},
     {{"tagName", TEXT}, {"snapshot", NUMBER}, {"commit_time", NUMBER}, {"watermark", TEXT}}},
    {"expire_changelogs", changelogs_expired, {"changelogs"}},
    {"expire_partitions",
     removal_a_row,
     {"partition", "No expired partitions."},
     {{"expired_partitions", TEXT}}},
    {"expire_snapshots", total_a_row, {"snapshots"}},
    {"expire_tags", removal_a_row, {"tag", "No expired tags."}, {{"expired_tags", TEXT}}},
    {"remove_orphan_blobs,remove_orphan_files", total_a_row, {"files", "bytes"}},
    {"remove_unexisting_files", removal_a_row, {"data"}},
    {"rename_tag", tag_renamed},
    {"repair_earliest_snapshot",
     total_a_column,
     {NULL},
     {{"previous_earliest_snapshot_id", NUMBER}, {"current_earliest_snapshot_id", NUMBER}}},
    {"rollback_to,rollback_to_timestamp",
     total_a_column,
     {NULL},
     {{"previous_snapshot_id", NUMBER}, {"current_snapshot_id", NUMBER}}},
    {"rollback_to_as_latest",
     total_a_column,
     {NULL},
     {{"previous_snapshot_id", NUMBER},
      {"rolled_back_snapshot_id", NUMBER},
      {"current_snapshot_id", NUMBER}}},
    {"rollback_to_watermark", rolled_back},
};

/* A host's procedure can take a built-in one's name, but does not report changes as that does. */
static const shape *shape_of(const pmaint_procedure *procedure, const pmaint_result *result)
{
    static const shape ON_FLINK = {NULL, job_finished};

    if (pmaint_result_total(result, "cluster") && pmaint_result_total(result, "job_id"))
        return &ON_FLINK;
    if ((procedure->flags & PMAINT_PROCEDURE_NO_TABLE) && !pmaint__equal(procedure->name, "repair"))
        return NULL;
    if (!pmaint_result_total(result, "dry_run") && !pmaint_result_total(result, "failed_tables"))
        return NULL;
    for (size_t i = 0; i < PMAINT_COUNT(SHAPES); i++)
        if (pmaint__is_named(procedure->name, SHAPES[i].procedures))
            return &SHAPES[i];
    return NULL;
}

pmaint_error *pmaint__flink_result(pmaint_result **out, const pmaint_result *result,
                                   const pmaint_answered_call *call, apr_pool_t *scratch)
{
    static const pmaint_column PLAIN[] = {{"result", TEXT}, {0}};
    shaping job = {shape_of(call->arguments->procedure, result), result, call, .pool = scratch};

    *out = NULL;
    if (!job.shape)
        return NULL;
    PMAINT_TRY(
        pmaint__result_create(&job.rows, job.shape->columns->name ? job.shape->columns : PLAIN));

    pmaint_error *err = job.shape->fill(&job);
    if (err)
        pmaint_result_free(job.rows);
    else
        *out = job.rows;
    return err;
}
