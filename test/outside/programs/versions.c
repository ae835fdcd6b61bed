/*
 * Hands the library every sized struct, through every function that takes one, and prints a line
 * for each: the function, the status, and the error or the number of rows. test_versions.py
 * compiles it with the headers of older and newer releases.
 *
 *   versions WAREHOUSE ARCHIVE plain | cut | unknown
 *
 * `cut` sets the bit of the first field that a struct lacks. `unknown` sets what is newest.
 */
#include <paimonmaint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const char *mode;
static char table_path[4096];
static pmaint_context *context;
static pmaint_catalog *catalog;
static pmaint_table *table;
static pmaint_call *call;
static pmaint_result *result;
static pmaint_error *err;

static void require(pmaint_status status)
{
    if (status != PMAINT_OK) {
        fprintf(stderr, "%s\n", pmaint_error_message(err));
        exit(1);
    }
}

static void report(const char *function, pmaint_status status)
{
    printf("%s %s %zu %s\n", function, pmaint_status_name(status), pmaint_result_row_count(result),
           pmaint_error_message(err));
    pmaint_result_free(result);
    pmaint_error_free(err);
    result = NULL;
    err = NULL;
}

#define TRY(function, ...) report(#function, function(__VA_ARGS__, &err))

/* Zeroes and a struct_size, right before a page that a read past their end would crash on. */
static void *sized(uint32_t size)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (pages == MAP_FAILED || mprotect(pages + page, page, PROT_NONE) != 0)
        abort();
    return memcpy(pages + page - size, &size, sizeof size);
}

static void *options(uint32_t size)
{
    pmaint_repair_options *head = sized(size);
    size_t fields = (size - offsetof(pmaint_repair_options, set)) / sizeof head->set - 1;

    if (strcmp(mode, "cut") == 0)
        head->set = UINT64_C(1) << fields;
    if (strcmp(mode, "unknown") == 0)
        head->set = (UINT64_C(1) << fields) / 2;
    return head;
}

static void *vtable(uint32_t size)
{
    char *bytes = sized(size);

    if (strcmp(mode, "unknown") == 0)
        bytes[size - 1] = 1;
    return bytes;
}

#define OPTIONS(type) ((type *)options(sizeof(type)))
#define ON_TABLE(function, ...) TRY(function, &result, table, __VA_ARGS__, call)

static pmaint_status list_tags(pmaint_result **out, pmaint_table *each, pmaint_call *its_call,
                               void *payload, pmaint_error **its_err)
{
    (void)payload;
    return pmaint_tag_list(out, each, its_call, its_err);
}

static void try_options(const char *archive)
{
    char elsewhere[sizeof table_path + 8];

    snprintf(elsewhere, sizeof elsewhere, "%s_new", table_path);
    ON_TABLE(pmaint_backup_table, elsewhere, OPTIONS(pmaint_copy_options));
    ON_TABLE(pmaint_check_erasure, 16, OPTIONS(pmaint_erasure_options));
    ON_TABLE(pmaint_check_table, OPTIONS(pmaint_check_options));
    ON_TABLE(pmaint_clear_consumers, OPTIONS(pmaint_clear_consumers_options));
    ON_TABLE(pmaint_compact_manifest, OPTIONS(pmaint_compact_manifest_options));
    ON_TABLE(pmaint_create_branch, "new", OPTIONS(pmaint_branch_options));
    ON_TABLE(pmaint_create_tag, "new", OPTIONS(pmaint_tag_options));
    ON_TABLE(pmaint_create_tag_from_timestamp, "new", 0, OPTIONS(pmaint_tag_options));
    ON_TABLE(pmaint_create_tag_from_watermark, "new", 0, OPTIONS(pmaint_tag_options));
    ON_TABLE(pmaint_expire_changelogs, OPTIONS(pmaint_expire_options));
    ON_TABLE(pmaint_expire_consumers, OPTIONS(pmaint_expire_consumers_options));
    ON_TABLE(pmaint_expire_partitions, OPTIONS(pmaint_expire_partitions_options));
    ON_TABLE(pmaint_expire_snapshots, OPTIONS(pmaint_expire_options));
    ON_TABLE(pmaint_expire_tags, OPTIONS(pmaint_expire_tags_options));
    ON_TABLE(pmaint_health, OPTIONS(pmaint_health_options));
    ON_TABLE(pmaint_maintain, OPTIONS(pmaint_maintain_options));
    ON_TABLE(pmaint_remove_orphan_blobs, OPTIONS(pmaint_orphan_options));
    ON_TABLE(pmaint_remove_orphan_files, OPTIONS(pmaint_orphan_options));
    ON_TABLE(pmaint_remove_unexisting_files, OPTIONS(pmaint_repair_options));
    ON_TABLE(pmaint_remove_unexisting_manifests, OPTIONS(pmaint_repair_options));
    ON_TABLE(pmaint_replace_tag, "first-day", OPTIONS(pmaint_tag_options));
    ON_TABLE(pmaint_rollback_to_snapshot, 9, OPTIONS(pmaint_rollback_options));
    ON_TABLE(pmaint_rollback_to_snapshot_as_latest, 9, OPTIONS(pmaint_rollback_options));
    ON_TABLE(pmaint_rollback_to_tag, "first-day", OPTIONS(pmaint_rollback_options));
    ON_TABLE(pmaint_rollback_to_tag_as_latest, "first-day", OPTIONS(pmaint_rollback_options));
    ON_TABLE(pmaint_rollback_to_timestamp, 1719806400000, OPTIONS(pmaint_rollback_options));
    ON_TABLE(pmaint_rollback_to_watermark, 0, OPTIONS(pmaint_rollback_options));
    ON_TABLE(pmaint_vacuum_table, OPTIONS(pmaint_vacuum_options));
    TRY(pmaint_call_set_limits, call, OPTIONS(pmaint_limits));
    TRY(pmaint_copy_files, &result, catalog, "db", "t", catalog, "db", "new",
        OPTIONS(pmaint_copy_options), call);
    TRY(pmaint_for_each_table, &result, catalog, "db", OPTIONS(pmaint_table_filter), list_tags,
        NULL, call);
    TRY(pmaint_restore_table, &result, catalog, "db", "new", archive, OPTIONS(pmaint_copy_options),
        call);
    TRY(pmaint_restore_table_path, &result, context, elsewhere, archive,
        OPTIONS(pmaint_copy_options), call);
    TRY(pmaint_select_tables, &result, catalog, "db", OPTIONS(pmaint_table_filter), call);
}

static void try_fileio(void)
{
    pmaint_fileio *ours = vtable(sizeof *ours);
    const pmaint_fileio *local;
    void *self;

    require(pmaint_context_find_fileio(&local, &self, context, "file", &err));
    ours->capabilities = local->capabilities;
    ours->stat = local->stat;
    ours->read = local->read;
    ours->create = local->create;
    ours->write = local->write;
    ours->finish = local->finish;
    ours->abort = local->abort;
    ours->list = local->list;
    ours->remove = local->remove;
    TRY(pmaint_context_register_fileio, context, "file", ours, self);
}

static pmaint_error *open_catalog(void **self, pmaint_context *its_context,
                                  const pmaint_properties *its_options, void *payload)
{
    (void)its_context, (void)its_options;
    *self = payload;
    return NULL;
}

static void close_catalog(void *self)
{
    (void)self;
}

static pmaint_error *list_databases(void *self, pmaint_name_fn visit, void *payload)
{
    (void)self;
    return visit("db", payload);
}

static pmaint_error *list_tables(void *self, const char *database, pmaint_name_fn visit,
                                 void *payload)
{
    (void)self, (void)database;
    return visit("t", payload);
}

static pmaint_error *locate(void *self, const char *database, const char *name,
                            pmaint_location_fn found, void *payload)
{
    (void)database, (void)name;
    return found(&(pmaint_location){sizeof(pmaint_location), .path = self}, payload);
}

static void try_catalog(void)
{
    pmaint_catalog_type *ours = vtable(sizeof *ours);

    ours->open = open_catalog;
    ours->close = close_catalog;
    ours->list_databases = list_databases;
    ours->list_tables = list_tables;
    ours->locate = locate;
    TRY(pmaint_context_register_catalog, context, "ours", ours, table_path);
}

static pmaint_status keep_three(pmaint_result **out, pmaint_table *its_table,
                                const pmaint_arguments *arguments, pmaint_call *its_call,
                                void *payload, pmaint_error **its_err)
{
    pmaint_expire_options *three = sized(sizeof *three);

    (void)arguments, (void)payload;
    three->set = PMAINT_EXPIRE_RETAIN_MIN;
    three->retain_min = 3;
    return pmaint_expire_snapshots(out, its_table, three, its_call, its_err);
}

static void try_procedure(void)
{
    pmaint_procedure *ours = vtable(sizeof *ours);
    pmaint_arguments *arguments = NULL;

    ours->flags = PMAINT_PROCEDURE_DELETES;
    ours->name = "keep_three";
    ours->summary = "Keep three snapshots";
    ours->run = keep_three;
    TRY(pmaint_context_register_procedure, context, ours, NULL);
    TRY(pmaint_arguments_from_descriptor, &arguments, context, ours);
    pmaint_arguments_free(arguments);
}

static pmaint_error *read_nothing(void *self, const pmaint_format_input *input,
                                  struct ArrowArrayStream *out)
{
    (void)self, (void)out;
    return pmaint_error_new(PMAINT_EUNSUPPORTED, input->path);
}

static void try_format(void)
{
    pmaint_file_format *ours = vtable(sizeof *ours);

    ours->read = read_nothing;
    TRY(pmaint_context_register_format, context, "ours", ours, NULL);
}

static pmaint_catalog *catalog_with(const char *key, const char *value)
{
    pmaint_properties *properties;
    pmaint_catalog *opened;

    require(pmaint_properties_new(&properties, &err));
    require(pmaint_properties_set(properties, key, value, &err));
    require(pmaint_catalog_open(&opened, context, properties, &err));
    pmaint_properties_free(properties);
    return opened;
}

/* No dry run: our procedure, in our catalog, on our FileIO, with our options. */
static void expire_through_all(void)
{
    pmaint_catalog *ours = catalog_with("metastore", "ours");
    pmaint_arguments *arguments;

    require(pmaint_arguments_new(&arguments, context, "keep_three", &err));
    require(pmaint_procedure_run(&result, arguments, ours, "db", "t", NULL, &err));
    pmaint_result_free(result);
    pmaint_arguments_free(arguments);
    pmaint_catalog_free(ours);
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    mode = argv[3];
    snprintf(table_path, sizeof table_path, "%s/db.db/t", argv[1]);
    require(pmaint_context_new(&context, &err));
    try_fileio();
    try_catalog();
    try_procedure();
    try_format();

    catalog = catalog_with("warehouse", argv[1]);
    require(pmaint_table_open(&table, catalog, "db", "t", NULL, &err));
    require(pmaint_call_new(&call, &err));
    require(pmaint_call_set_table_option(call, "partition.expiration-time", "1 d", &err));
    pmaint_call_set_dry_run(call, 1);
    try_options(argv[2]);
    if (strcmp(mode, "plain") == 0)
        expire_through_all();

    pmaint_call_free(call);
    pmaint_table_free(table);
    pmaint_catalog_free(catalog);
    pmaint_context_free(context);
    return 0;
}
