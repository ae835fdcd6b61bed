#include "copy/controls.h"

#include "copy/localize.h"
#include "format/tag.h"
#include "table/lake.h"

/* Fifteen digits give a tag's retention, the only real, back as it was written. */
#define JSON_FLAGS (JSON_INDENT(2) | JSON_REAL_PRECISION(15))

/* A single root of a branch becomes main. */
static const char *branch_in_image(const pmaint_image *image, const char *branch)
{
    return pmaint__is_whole_table(&image->choice) ? branch : PMAINT_MAIN;
}

static pmaint_error *add(pmaint_image *image, const char *branch, const char *path,
                         pmaint_bytes content)
{
    PMAINT_TRY(
        pmaint__in_branch(&path, branch_in_image(image, branch), image->run->pool, "%s", path));
    if (pmaint__part_of(path) < PMAINT_PART_SCHEMA)
        return pmaint__fail(PMAINT_EUNSUPPORTED, "a copy has no place for the file %s", path);
    PMAINT_PUSH(&image->controls, image->run->pool, (pmaint_control){path, content});
    return NULL;
}

static pmaint_error *add_named(pmaint_image *image, const char *branch, const char *kind,
                               const char *name, pmaint_bytes content)
{
    const char *path;

    PMAINT_TRY(pmaint__format(&path, image->run->pool, "%s/%s-%s", kind, kind, name));
    return add(image, branch, path, content);
}

static pmaint_error *add_numbered(pmaint_image *image, const char *branch, const char *kind,
                                  int64_t id, pmaint_bytes content)
{
    const char *name;

    PMAINT_TRY(pmaint__format(&name, image->run->pool, "%" PRId64, id));
    return add_named(image, branch, kind, name, content);
}

/* Roots. */

/* Whether it has changed something. A key that is there is set without allocating it. */
static bool resize_lists(json_t *json, const pmaint_image *image, const pmaint_snapshot *snapshot)
{
    const struct {
        const char *key, *name;
    } LISTS[] = {{"baseManifestListSize", snapshot->base.name},
                 {"deltaManifestListSize", snapshot->delta.name},
                 {"changelogManifestListSize", snapshot->changes.name}};
    bool changed = false;

    for (size_t i = 0; i < PMAINT_COUNT(LISTS); i++) {
        const pmaint_node *list =
            pmaint__rewritten_node(image, PMAINT_MANIFEST_LIST, LISTS[i].name);

        if (list)
            changed |= json_integer_set(json_object_get(json, LISTS[i].key),
                                        image->new_sizes[list->index]) == 0;
    }
    return changed;
}

static bool drop_changes(json_t *json, const pmaint_snapshot *snapshot)
{
    if (!snapshot->changes.name)
        return false;
    json_object_del(json, "changelogManifestList");
    json_object_del(json, "changelogManifestListSize");
    json_integer_set(json_object_get(json, "changelogRecordCount"), 0);
    return true;
}

static pmaint_error *content_of(pmaint_bytes *out, const pmaint_image *image,
                                const pmaint_root *root, bool keeps_changes)
{
    json_t *json;

    *out = root->json;
    PMAINT_TRY(pmaint__json_parse(&json, root->json));

    bool changed = resize_lists(json, image, root->snapshot);
    changed |= !keeps_changes && drop_changes(json, root->snapshot);

    pmaint_error *err = changed ? pmaint__json_dump(out, json, JSON_FLAGS, image->run->pool) : NULL;
    json_decref(json);
    return err;
}

/* The consecutive ids that end a branch's snapshots or changelogs. Zeroed, there are none. */
typedef struct id_range {
    int64_t first, last;
    bool exists;
} id_range;

static void extend(id_range *range, int64_t id)
{
    *range = (id_range){range->exists && range->last == id - 1 ? range->first : id, id, true};
}

static pmaint_error *add_root(pmaint_image *image, const pmaint_root *root, pmaint_fate fate,
                              id_range *ranges)
{
    /* A tag alone is a table whose only snapshot it is. A tag keeps no changelog. */
    bool is_lone_tag = image->choice.tag;
    pmaint_bytes content;

    PMAINT_TRY(content_of(&content, image, root, fate == PMAINT_COPIED && !is_lone_tag));
    PMAINT_TRY(
        add_named(image, root->branch, pmaint__root_kind_name(root->kind), root->name, content));
    extend(&ranges[is_lone_tag ? PMAINT_SNAPSHOT : root->kind], root->id);
    if (!is_lone_tag)
        return NULL;
    PMAINT_TRY(pmaint__untagged_json(&content, content, image->run->pool));
    return add_numbered(image, root->branch, "snapshot", root->id, content);
}

static pmaint_error *add_hint(pmaint_image *image, const char *branch, pmaint_root_kind kind,
                              const char *name, int64_t id)
{
    pmaint_hint original = {.exists = true};
    const char *path, *text;

    /* Java writes no EARLIEST for changelogs until one of them expires. */
    if (kind == PMAINT_CHANGELOG)
        PMAINT_TRY(pmaint__read_hint(&original, image->run, kind, branch, name));
    if (!original.exists)
        return NULL;
    PMAINT_TRY(
        pmaint__format(&path, image->run->pool, "%s/%s", pmaint__root_kind_name(kind), name));
    PMAINT_TRY(pmaint__format(&text, image->run->pool, "%" PRId64, id));
    return add(image, branch, path, pmaint__bytes(text));
}

static pmaint_error *add_roots(pmaint_image *image, const char *branch, const pmaint_fate *fates)
{
    id_range ranges[PMAINT_TAG + 1] = {0};

    for (size_t i = 0; i < image->roots.count; i++)
        if (fates[i] != PMAINT_LEFT_OUT && pmaint__equal(image->roots.items[i]->branch, branch))
            PMAINT_TRY(add_root(image, image->roots.items[i], fates[i], ranges));
    for (pmaint_root_kind kind = PMAINT_CHANGELOG; kind <= PMAINT_SNAPSHOT; kind++) {
        if (!ranges[kind].exists)
            continue;
        PMAINT_TRY(add_hint(image, branch, kind, "EARLIEST", ranges[kind].first));
        PMAINT_TRY(add_hint(image, branch, kind, "LATEST", ranges[kind].last));
    }
    return NULL;
}

/* Schemas. */

/* Through these, writing to the copy or sweeping it would touch the original's folders. */
static bool names_original(const char *key)
{
    return pmaint__after_prefix(key, "data-file.external-paths") ||
           pmaint__equal(key, "global-index.external-path") || pmaint__equal(key, "path");
}

static bool names_branch(const char *key)
{
    return pmaint__equal(key, "branch") || pmaint__equal(key, "scan.primary-branch") ||
           (pmaint__after_prefix(key, "scan.fallback-") && pmaint__ends_with(key, "branch"));
}

static pmaint_error *drop_options(bool *changed, pmaint_image *image, json_t *options)
{
    bool has_branches = pmaint__is_whole_table(&image->choice);
    const char *key;
    json_t *value;
    void *next;

    json_object_foreach_safe(options, next, key, value)
    {
        if (pmaint__equal(key, "blob-external-storage-path") ||
            pmaint__equal(key, "blob-descriptor-field"))
            PMAINT_TRY(pmaint__warn(image->run,
                                    "the table sets %s: files that only its rows name are not "
                                    "copied, and the copy still names them",
                                    key));
        if (pmaint__equal(key, PMAINT_LAKE_MARK))
            PMAINT_TRY(pmaint__warn_of_lake_copy(image->run));
        if (!names_original(key) && (has_branches || !names_branch(key)))
            continue;
        if (!pmaint__equal(key, "path"))
            PMAINT_TRY(pmaint__warn(image->run, "the copy does not have the option %s", key));
        json_object_del(options, key);
        *changed = true;
    }
    return NULL;
}

static pmaint_error *add_schema(pmaint_image *image, const char *branch, int64_t id)
{
    pmaint_run *run = image->run;
    bool changed = false;
    pmaint_bytes content;
    const char *path;
    json_t *json;

    PMAINT_TRY(pmaint__in_branch(&path, branch, run->pool, "schema/schema-%" PRId64, id));
    PMAINT_TRY(pmaint__table_read(&content, run->table, path, PMAINT_UNKNOWN, run->pool));
    PMAINT_TRY_AS(pmaint__json_parse(&json, content), "cannot read %s", path);

    pmaint_error *err = drop_options(&changed, image, json_object_get(json, "options"));
    if (!err && changed)
        err = pmaint__json_dump(&content, json, JSON_FLAGS, run->pool);
    json_decref(json);
    return err ? err : add_numbered(image, branch, "schema", id, content);
}

static pmaint_error *note_schema_id(const pmaint_use *use, void *payload)
{
    int64_t *highest = payload;

    if (use->node->meta)
        *highest = PMAINT_MAX(*highest, use->node->meta->schema_id);
    return NULL;
}

static pmaint_error *add_schemas(pmaint_image *image, const char *branch)
{
    int64_t highest = INT64_MAX;
    pmaint_ids ids;

    /* A snapshot or tag comes back with the columns that it had. */
    if (image->choice.tag || image->choice.snapshot_id != PMAINT_ABSENT) {
        highest = image->roots.items[0]->snapshot->schema_id;
        PMAINT_TRY(pmaint__root_view_walk(&image->views.items[0], note_schema_id, &highest));
    }
    PMAINT_TRY(pmaint__list_ids(&ids, image->run->table, branch, "schema", image->run->pool));
    for (size_t i = 0; i < ids.count && ids.items[i] <= highest; i++)
        PMAINT_TRY(add_schema(image, branch, ids.items[i]));
    for (size_t i = 0; i < image->essential.count; i++) {
        const pmaint_root *root = image->essential.items[i];
        size_t at = 0;

        while (at < ids.count && ids.items[at] != root->snapshot->schema_id)
            at++;
        if (at == ids.count && pmaint__equal(root->branch, branch))
            return pmaint__fail(PMAINT_ECORRUPT, "the schema of %s is missing", root->label);
    }
    return NULL;
}

static pmaint_error *add_consumer(pmaint_image *image, const char *branch, const char *id)
{
    pmaint_run *run = image->run;
    const char *path, *text;
    int64_t next;

    PMAINT_TRY(pmaint__consumer_path(&path, branch, id, run->pool));

    /* Java overwrites the file in place, so its bytes could be half written. */
    pmaint_error *err = pmaint__read_consumer(&next, run, path);
    if (err)
        return pmaint__ignore(err, PMAINT_ENOTFOUND);
    PMAINT_TRY(pmaint__format(&text, run->pool, "{\n  \"nextSnapshot\" : %" PRId64 "\n}", next));
    return add_named(image, branch, "consumer", id, pmaint__bytes(text));
}

static int order_controls(const void *a, const void *b)
{
    return strcmp(((const pmaint_control *)a)->path, ((const pmaint_control *)b)->path);
}

pmaint_error *pmaint__make_controls(pmaint_image *image, const pmaint_fate *fates)
{
    for (size_t i = 0; i < image->branches.count; i++) {
        const char *branch = image->branches.items[i];
        pmaint_strings consumers = {0};

        PMAINT_TRY(add_schemas(image, branch));
        PMAINT_TRY(add_roots(image, branch, fates));
        if (pmaint__is_whole_table(&image->choice))
            PMAINT_TRY(pmaint__list_consumers(&consumers, image->run, branch));
        for (size_t j = 0; j < consumers.count; j++)
            PMAINT_TRY(add_consumer(image, branch, consumers.items[j]));
    }
    PMAINT_SORT(&image->controls, order_controls);
    return NULL;
}
