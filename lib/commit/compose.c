#include "commit/compose.h"

#include "commit/staging.h"
#include "format/manifest_write.h"
#include "table/lake.h"
#include "table/manifests.h"
#include "table/schemas.h"

#define SNAPSHOT_VERSION 3
#define MAX_SEQUENCE_PROPERTY "sequence.generation.max-sequence-number"

typedef struct composition {
    const pmaint_draft *draft;
    pmaint_run *run;
    json_t *json;
    json_t *parent; /* NULL without one. */
    json_t *restated;
    bool lacks_memory;
} composition;

/* Takes `value`, which is NULL if it could not be made. */
static void put(composition *job, const char *key, json_t *value)
{
    job->lacks_memory |= json_object_set_new(job->json, key, value) != 0;
}

static void put_integer(composition *job, const char *key, int64_t value)
{
    if (value != PMAINT_ABSENT)
        put(job, key, json_integer(value));
}

static void put_text(composition *job, const char *key, const char *value)
{
    if (value)
        put(job, key, json_string(value));
}

static void carry(composition *job, const json_t *from, const char *key)
{
    json_t *value = json_object_get(from, key);

    if (value && !json_is_null(value))
        put(job, key, json_incref(value));
}

static pmaint_error *put_list(composition *job, const char *key, const char *size_key,
                              const pmaint_manifests *rows)
{
    pmaint_bytes file;
    const char *name;

    PMAINT_TRY(pmaint__encode_list(&file, &job->draft->list_encoding, rows->items, rows->count,
                                   job->run->pool));
    PMAINT_TRY(pmaint__stage(&name, job->draft, "manifest-list", &file, job->run->pool));
    put_text(job, key, name);
    put_integer(job, size_key, (int64_t)file.size);
    return NULL;
}

/* Statistics describe columns, so they hold only under the schema that they were made for. */
static pmaint_error *statistics_fit(bool *out, const pmaint_run *run, const char *name,
                                    int64_t schema_id)
{
    pmaint_bytes text;
    const char *path;
    int64_t made_for;
    json_t *json;

    PMAINT_TRY(pmaint__format(&path, run->pool, "statistics/%s", name));
    PMAINT_TRY(pmaint__table_read(&text, run->table, path, PMAINT_UNKNOWN, run->pool));
    PMAINT_TRY(pmaint__json_parse(&json, text));
    pmaint_error *err = pmaint__json_integer(&made_for, json, "schemaId", PMAINT_REQUIRED);
    json_decref(json);
    *out = !err && made_for == schema_id;
    return err;
}

/* Statistics that are lost or damaged are left out, since no row depends on them. */
static pmaint_error *put_ordinary_state(composition *job)
{
    const pmaint_draft *draft = job->draft;
    const char *statistics =
        draft->parent && !draft->sheds_statistics ? draft->parent->snapshot->statistics : NULL;
    json_t *sequence =
        json_object_get(json_object_get(job->parent, "properties"), MAX_SEQUENCE_PROPERTY);
    const pmaint_schema *schema;
    bool fits = false;

    PMAINT_TRY(pmaint__current_schema(&schema, job->run->table, job->run->branch, job->run->pool));
    if (statistics)
        PMAINT_TRY(
            pmaint__ignore(pmaint__ignore(statistics_fit(&fits, job->run, statistics, schema->id),
                                          PMAINT_ENOTFOUND),
                           PMAINT_ECORRUPT));
    put_integer(job, "schemaId", schema->id);
    put_text(job, "statistics", fits ? statistics : NULL);
    carry(job, job->parent, "watermark");
    if (sequence)
        put(job, "properties", json_pack("{s:O}", MAX_SEQUENCE_PROPERTY, sequence));
    return NULL;
}

static void put_restated_state(composition *job)
{
    carry(job, job->restated, "schemaId");
    carry(job, job->restated, "watermark");
    /* Only Fluss's own commits say how far it has tiered. */
    json_t *properties = json_object_get(job->restated, "properties");
    if (json_object_del(properties, PMAINT_LAKE_OFFSETS) != 0 || json_object_size(properties))
        carry(job, job->restated, "properties");
    if (!job->draft->sheds_statistics)
        carry(job, job->restated, "statistics");
}

static void put_counts(composition *job)
{
    const pmaint_draft *draft = job->draft;
    int64_t before = draft->parent ? draft->parent->snapshot->total_records : 0,
            total = draft->total_records;

    if (total == PMAINT_ABSENT && before != PMAINT_ABSENT)
        total = pmaint__time_add(before, draft->delta_records);
    put_integer(job, "totalRecordCount", total);
    put_integer(job, "deltaRecordCount", draft->delta_records);
    /* Releases that always write these two can fail on a snapshot without them. */
    if (json_is_object(json_object_get(job->parent, "logOffsets"))) {
        carry(job, job->parent, "logOffsets");
        put_integer(job, "changelogRecordCount", 0);
    }
    put_integer(job, "nextRowId", draft->next_row_id);
}

static pmaint_error *fill(composition *job, int64_t id)
{
    const pmaint_draft *draft = job->draft;
    int64_t earliest_ms = draft->parent ? draft->parent->snapshot->time_ms : INT64_MIN;
    int64_t now_ms = pmaint__now(job->run->context);
    char uuid[PMAINT_UUID_SIZE];

    if (draft->parent)
        PMAINT_TRY(pmaint__json_parse(&job->parent, draft->parent->json));
    if (draft->restated)
        PMAINT_TRY(pmaint__json_parse(&job->restated, draft->restated->json));
    PMAINT_TRY(pmaint__uuid(uuid));
    put_integer(job, "version", SNAPSHOT_VERSION);
    put_text(job, "uuid", uuid);
    put_integer(job, "id", id);
    PMAINT_TRY(put_list(job, "baseManifestList", "baseManifestListSize", &draft->base));
    PMAINT_TRY(put_list(job, "deltaManifestList", "deltaManifestListSize", &draft->delta));
    put_text(job, "indexManifest", draft->index_manifest);
    /* A user of its own, since Java tells commits apart by their user and identifier. */
    put_text(job, "commitUser", uuid);
    put_integer(job, "commitIdentifier", PMAINT_BATCH_IDENTIFIER);
    put_text(job, "writerVersion", PMAINT_WRITER PMAINT_VERSION);
    put_text(job, "commitKind", draft->kind);
    /* Searches by time need times that never fall. */
    put_integer(job, "timeMillis", PMAINT_MAX(now_ms, earliest_ms));
    put_counts(job);
    if (draft->restated)
        put_restated_state(job);
    else
        PMAINT_TRY(put_ordinary_state(job));
    return job->lacks_memory ? pmaint__out_of_memory() : NULL;
}

pmaint_error *pmaint__compose(const pmaint_root **out, const pmaint_draft *draft)
{
    pmaint_run *run = draft->run;
    composition job = {.draft = draft, .run = run, .json = json_object()};
    int64_t id = draft->parent ? pmaint__time_add(draft->parent->id, 1) : 1;
    pmaint_error *err = fill(&job, id);
    pmaint_bytes text = {0};
    pmaint_root *root;
    const char *name;

    if (!err)
        err = pmaint__json_dump(&text, job.json, JSON_INDENT(2), run->pool);
    json_decref(job.json);
    json_decref(job.parent);
    json_decref(job.restated);
    PMAINT_TRY(err);
    PMAINT_TRY(pmaint__format(&name, run->pool, "%" PRId64, id));
    PMAINT_TRY(pmaint__root_make(&root, PMAINT_SNAPSHOT, run->branch, name, text, run->pool));
    *out = root;
    return pmaint__root_check(root);
}
