/* A draft's new manifests, made from the entries of old ones. */
#include "commit/staging.h"
#include "format/manifest_write.h"
#include "format/options.h"
#include "table/manifests.h"

/* Consecutive inputs that one thread rewrites. */
typedef struct group {
    size_t first, end;
    pmaint_manifests outputs;
} group;

typedef struct rewriting {
    pmaint_draft *draft;
    const pmaint_rewrite *spec;
    const pmaint_manifests *inputs;
    int64_t target_size;
    PMAINT_VECTOR(group) groups;
    int64_t records;
} rewriting;

typedef struct output {
    const rewriting *all;
    apr_pool_t *scratch;
    apr_pool_t *file_pool;
    pmaint_manifest_writer *writer;
    const char *checked_schema; /* Of the input being read, once it is known to fit the writer. */
    pmaint_manifests finished;
    int64_t records;
} output;

static pmaint_error *close_manifest(output *out)
{
    pmaint_manifest_meta meta, copy;
    pmaint_bytes file;
    const char *name;

    if (!out->writer)
        return NULL;
    PMAINT_TRY(pmaint__manifest_writer_finish(&file, &meta, out->writer));
    PMAINT_TRY(pmaint__stage(&name, out->all->draft, "manifest", &file, out->file_pool));
    meta.size = (int64_t)file.size;
    meta.name = pmaint__bytes(name);
    PMAINT_TRY(pmaint__meta_copy(&copy, &meta, out->scratch));
    PMAINT_PUSH(&out->finished, out->scratch, copy);
    out->writer = NULL;
    apr_pool_clear(out->file_pool);
    return NULL;
}

/* Releases mix within a table, and a row stays under the schema that it was written with. */
static pmaint_error *make_room(output *out, const pmaint_entry *entry)
{
    const pmaint_encoding *encoding = &entry->raw.encoding;

    if (out->writer &&
        ((int64_t)pmaint__manifest_writer_size(out->writer) >= out->all->target_size ||
         (out->checked_schema != encoding->schema.data &&
          !pmaint__manifest_writer_takes(out->writer, entry))))
        PMAINT_TRY(close_manifest(out));
    out->checked_schema = encoding->schema.data;
    if (out->writer)
        return NULL;
    return pmaint__manifest_writer_create(&out->writer, encoding,
                                          &out->all->draft->run->partitioning.keys, out->file_pool);
}

static pmaint_error *write_entry(const pmaint_entry *stored, void *payload)
{
    output *out = payload;
    const pmaint_rewrite *spec = out->all->spec;
    pmaint_entry wanted = *stored;
    bool taken = true;

    if (spec->edit)
        PMAINT_TRY(spec->edit(&taken, &wanted, spec->payload));
    if (!taken)
        return NULL;
    if (__builtin_add_overflow(out->records, wanted.is_delete ? -wanted.rows : wanted.rows,
                               &out->records))
        return pmaint__fail(PMAINT_ECORRUPT, "its row counts pass 64 bits");
    PMAINT_TRY(make_room(out, stored));
    return pmaint__manifest_write(out->writer, stored, &wanted);
}

static pmaint_error *rewrite_group(pmaint_turn *turn, void *payload)
{
    const rewriting *all = payload;
    const group *inputs = &all->groups.items[turn->index];
    const pmaint_run *run = all->draft->run;
    apr_pool_t *iter;
    output *out;

    PMAINT_ALLOC(out, 1, turn->scratch);
    *out = (output){.all = all, .scratch = turn->scratch};
    turn->outcome = out;
    PMAINT_TRY(pmaint__pool_create(&out->file_pool, turn->scratch));
    PMAINT_TRY(pmaint__pool_create(&iter, turn->scratch));
    for (size_t i = inputs->first; i < inputs->end; i++) {
        apr_pool_clear(iter);
        out->checked_schema = NULL;
        PMAINT_TRY(pmaint__call_check(run->call, run->context));
        PMAINT_TRY(
            pmaint__scan_manifest(all->spec->scan, &all->inputs->items[i], write_entry, out, iter));
    }
    return close_manifest(out);
}

static pmaint_error *keep_outputs(pmaint_turn *turn, void *payload)
{
    const output *out = turn->outcome;
    rewriting *all = payload;
    apr_pool_t *pool = all->draft->run->pool;
    pmaint_manifest_meta copy;

    for (size_t i = 0; i < out->finished.count; i++) {
        PMAINT_TRY(pmaint__meta_copy(&copy, &out->finished.items[i], pool));
        PMAINT_PUSH(&all->groups.items[turn->index].outputs, pool, copy);
    }
    all->records = pmaint__time_add(all->records, out->records);
    return NULL;
}

/* Each group ends in a manifest below the target size, so a group is worth several. */
#define MANIFESTS_IN_A_GROUP 4

static pmaint_error *form_groups(rewriting *all)
{
    int64_t size = 0;
    size_t first = 0;

    for (size_t i = 0; i < all->inputs->count; i++) {
        size = pmaint__time_add(size, all->inputs->items[i].size);
        if (i + 1 == all->inputs->count ||
            (!all->spec->is_serial && size / MANIFESTS_IN_A_GROUP >= all->target_size)) {
            PMAINT_PUSH(&all->groups, all->draft->run->pool, (group){first, i + 1});
            first = i + 1;
            size = 0;
        }
    }
    return NULL;
}

pmaint_error *pmaint__draft_rewrite(pmaint_manifests *out, int64_t *records, pmaint_draft *draft,
                                    const pmaint_rewrite *rewrite)
{
    pmaint_run *run = draft->run;
    rewriting all = {draft, rewrite, rewrite->inputs ? rewrite->inputs : &rewrite->scan->manifests};

    PMAINT_TRY(pmaint__option_number(&all.target_size, run->options, "manifest.target-file-size"));
    PMAINT_TRY(form_groups(&all));
    if (all.groups.count)
        PMAINT_TRY(pmaint__staging_prepare(draft));
    PMAINT_TRY(pmaint__run_parallel(run, (pmaint_loop){.step = "writing manifests",
                                                       .count = all.groups.count,
                                                       .work = rewrite_group,
                                                       .merge = keep_outputs,
                                                       .payload = &all}));
    for (size_t i = 0; i < all.groups.count; i++)
        for (size_t j = 0; j < all.groups.items[i].outputs.count; j++)
            PMAINT_PUSH(out, run->pool, all.groups.items[i].outputs.items[j]);
    if (records)
        *records = pmaint__time_add(*records, all.records);
    return NULL;
}

typedef struct index_filter {
    bool (*keep)(const pmaint_index_entry *, const void *); /* NULL keeps all. */
    const void *payload;
    apr_pool_t *pool;
    pmaint_encoding encoding;
    PMAINT_VECTOR(pmaint_bytes) kept;
    bool has_dropped;
} index_filter;

static pmaint_error *filter_index(const pmaint_index_entry *entry, void *payload)
{
    index_filter *filter = payload;
    pmaint_bytes row;

    if (!filter->encoding.schema.data) {
        PMAINT_TRY(
            pmaint__copy_bytes(&filter->encoding.schema, entry->raw.encoding.schema, filter->pool));
        PMAINT_TRY(
            pmaint__copy_bytes(&filter->encoding.codec, entry->raw.encoding.codec, filter->pool));
    }
    if (filter->keep && !filter->keep(entry, filter->payload)) {
        filter->has_dropped = true;
        return NULL;
    }
    PMAINT_TRY(pmaint__copy_bytes(&row, entry->raw.bytes, filter->pool));
    PMAINT_PUSH(&filter->kept, filter->pool, row);
    return NULL;
}

static pmaint_error *read_indexes(index_filter *filter, const pmaint_draft *draft)
{
    return pmaint__read_index_manifest(draft->run->table, draft->index_manifest, filter_index,
                                       filter, filter->pool);
}

static pmaint_error *stage_indexes(pmaint_draft *draft, const index_filter *filter)
{
    pmaint_bytes file;

    PMAINT_TRY(pmaint__staging_prepare(draft));
    PMAINT_TRY(pmaint__encode_rows(&file, &filter->encoding, filter->kept.items, filter->kept.count,
                                   filter->pool));
    return pmaint__stage(&draft->index_manifest, draft, "index-manifest", &file, filter->pool);
}

pmaint_error *pmaint__draft_filter_indexes(pmaint_draft *draft,
                                           bool (*keep)(const pmaint_index_entry *, const void *),
                                           const void *payload)
{
    index_filter filter = {.keep = keep, .payload = payload, .pool = draft->run->pool};

    if (draft->index_manifest)
        PMAINT_TRY(read_indexes(&filter, draft));
    return filter.has_dropped ? stage_indexes(draft, &filter) : NULL;
}

pmaint_error *pmaint__draft_take_indexes(pmaint_draft *draft, const char *name)
{
    index_filter filter = {.pool = draft->run->pool};
    const char *format;

    draft->index_manifest = name;
    if (!name)
        return NULL;
    PMAINT_TRY(pmaint__staging_prepare(draft));
    PMAINT_TRY(pmaint__peek_format(&format, draft->run->table, name, filter.pool));
    if (pmaint__equal(format, draft->format))
        return NULL;
    PMAINT_TRY(read_indexes(&filter, draft));
    draft->index_manifest = NULL;
    return filter.kept.count ? stage_indexes(draft, &filter) : NULL;
}

static pmaint_error *as_delete(bool *taken, pmaint_entry *entry, void *unused)
{
    (void)unused;
    *taken = entry->is_delete = true;
    return NULL;
}

static bool is_in_other_partition(const pmaint_index_entry *entry, const void *partitions)
{
    return partitions && !pmaint__partition_set_has(partitions, entry->partition);
}

pmaint_error *pmaint__draft_drop_partitions(pmaint_draft *draft,
                                            const pmaint_partition_set *partitions)
{
    pmaint_scan scan;

    PMAINT_TRY(pmaint__scan_open(&scan, draft->run, &draft->base, partitions));
    PMAINT_TRY(pmaint__draft_rewrite(&draft->delta, &draft->delta_records, draft,
                                     &(pmaint_rewrite){.scan = &scan, .edit = as_delete}));
    return pmaint__draft_filter_indexes(draft, is_in_other_partition, partitions);
}

pmaint_error *pmaint__draft_note_drop(pmaint_draft *draft, const pmaint_partition_sum *partition,
                                      const char *reason)
{
    const pmaint_run *run = draft->run;
    pmaint_change change = {PMAINT_DROP,      "partition", NULL,
                            partition->bytes, reason,      .files = partition->files};

    PMAINT_TRY(
        pmaint__partition_label(&change.path, &run->partitioning, partition->partition, run->pool));
    PMAINT_PUSH(&draft->changes, run->pool, change);
    return run->partitioning.keys.count ? pmaint__partition_set_add(&draft->changed_partitions,
                                                                    partition->partition, run->pool)
                                        : NULL;
}
