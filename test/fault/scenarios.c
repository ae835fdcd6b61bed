#include "fault/scenarios.h"

#include <unistd.h>

#include "support/by_name.h"
#include "support/sweeps.h"

#define POLICY                                                                                \
    "changelog-producer=input,manifest.sidecar.enabled=true,snapshot.num-retained.min=1,"     \
    "snapshot.num-retained.max=2,changelog.num-retained.max=3,changelog.time-retained=900 d," \
    "consumer.expiration-time=1h,partition.expiration-time=1d,tag.create-success-file=true,"  \
    "partition.timestamp-formatter=yyyyMMdd,tag.automatic-creation=process-time,"             \
    "tag.num-retained-max=1"
#define OLD "20200101"
#define NEW "29990101"

static test_table *new_table(bool on_disk, const char *options)
{
    test_now -= SCENARIO_AGE;
    return TABLE(.keys = "dt STRING", .options = options, .on_disk = on_disk, .name = "t");
}

/* Dates the files as of now, and lets a month pass. */
static test_table *aged(test_table *table)
{
    pmaint_strings files = files_list(table->directory);

    for (size_t i = 0; table->directory[0] == '/' && i < files.count; i++)
        table_date(table, files.items[i], test_now);
    test_now += SCENARIO_AGE;
    return table;
}

static const test_file *data_in(test_table *table, const char *day)
{
    return DATA(table, .partition = {day});
}

static const test_file *index_in(test_table *table, const char *day)
{
    return DATA(table, .partition = {day}, .index_type = "HASH");
}

/*
 * Changelogs 1 and 2, snapshots 3 to 7, tags on 1, 4 and 6, two consumers and some strays. The
 * branch `dev` forks at 4, and has two commits, a tag and a consumer of its own.
 */
static test_table *rich(bool on_disk)
{
    test_table *table = new_table(on_disk, POLICY);
    const test_file *first = data_in(table, OLD), *moved = data_in(table, NEW);
    const test_file *indexed = DATA(table, .partition = {OLD}, .with_extra = true);
    const test_file *external = DATA(table, .partition = {NEW}, .external = true);

    table_tag(table, "2020-01-01",
              COMMIT(table, .add = FILES(first), .changelog = FILES(data_in(table, OLD)),
                     .indexes = FILES(index_in(table, OLD)), .analyze = true, .watermark = 1));
    COMMIT(table, .add = FILES(indexed), .remove = FILES(first),
           .changelog = FILES(data_in(table, OLD)), .watermark = 2);
    COMMIT(table, .add = FILES(external, moved), .merge = true, .reassign = true, .watermark = 3);
    EXPIRE(table, keeping(1));

    const test_snapshot *fork = COMMIT(table, .add = FILES(data_in(table, OLD)),
                                       .remove = FILES(external), .analyze = true, .watermark = 4);
    test_table *dev = table_branch(table, "dev", fork);

    table_tag(table, "fork", fork);
    table_tag(dev, "fork", fork);
    COMMIT(table, .add = FILES(file_at_level(moved, 5)), .remove = FILES(moved), .watermark = 5,
           .indexes = FILES(index_in(table, OLD), index_in(table, NEW)));
    table_tag(table, "late",
              COMMIT(table, .add = FILES(data_in(table, NEW)), .remove = FILES(indexed),
                     .changelog = FILES(data_in(table, NEW)), .watermark = 6));
    COMMIT(table, .add = FILES(data_in(table, NEW)), .watermark = 7);
    table_tag(dev, "tried", COMMIT(dev, .add = FILES(data_in(dev, NEW)), .remove = FILES(moved)));
    COMMIT(dev, .add = FILES(data_in(dev, OLD)), .changelog = FILES(data_in(dev, OLD)));
    table_consumer(dev, "tester", 6);
    table_consumer(table, "idle", 7);
    table_consumer(table, "billing", 6);
    table_stray(table, "manifest/stray");
    table_stray(table, "dt=" OLD "/bucket-0/stray.parquet");
    table_stray(table, "dt=" OLD "/bucket-0/stray.managed.blob");
    return aged(table);
}

static test_table *with_a_gap(bool on_disk)
{
    test_table *table = rich(on_disk);

    table_damage(table, "snapshot/snapshot-5", DAMAGE_MISSING);
    return table;
}

static test_table *lacking_a_data_file(bool on_disk)
{
    test_table *table = rich(on_disk);

    table_damage(table, table->latest->live.items[table->latest->live.count - 1]->path,
                 DAMAGE_MISSING);
    return table;
}

static test_table *lacking_a_manifest(bool on_disk)
{
    test_table *table = rich(on_disk);

    table_damage(table, table->latest->delta.manifests.items[0]->path, DAMAGE_MISSING);
    return table;
}

static test_table *backed_up(bool on_disk)
{
    test_table *table = rich(on_disk);

    ACT(table, "backup_table", "pin_retained=0",
        test_format("archive=%s/backup.tar.zst", warehouse_of(table)));
    return table;
}

/* Only appends, on both sides of a fork, as a merge needs. */
static test_table *appended(bool on_disk)
{
    test_table *table = new_table(on_disk, NULL);
    test_table *dev = table_branch(table, "dev", COMMIT(table, .add = FILES(data_in(table, OLD))));

    table_tag(table, "late", COMMIT(table, .add = FILES(data_in(table, OLD))));
    COMMIT(dev, .add = FILES(data_in(dev, OLD), data_in(dev, NEW)));
    table_consumer(table, "idle", 2);
    return aged(table);
}

/* Java's own files, with its codecs and schemas. */
static test_table *copy_of(const char *fixture, bool on_disk)
{
    test_table *table = new_table(on_disk, NULL);
    char checkout[4096];

    ck_assert_ptr_nonnull(getcwd(checkout, sizeof checkout));
    files_copy(test_format("%s/test/fixtures/warehouse/db.db/%s", checkout, fixture),
               table->directory);
    return aged(table);
}

#define FIXTURE(name)                     \
    static test_table *name(bool on_disk) \
    {                                     \
        return copy_of(#name, on_disk);   \
    }

FIXTURE(blobs)
FIXTURE(codec_bzip2)
FIXTURE(codec_deflate)
FIXTURE(codec_snappy)
FIXTURE(codec_xz)
FIXTURE(codec_zstandard)
FIXTURE(deletion_vectors)

static test_table *unregistered(bool on_disk)
{
    test_table *table = rich(on_disk);

    table_alter(table, POLICY ",metastore.partitioned-table=true");
    ASSERT_OK(register_forgetful_catalog(test_context()));
    return table;
}

#define ON(table, procedure, ...)       \
    {                                   \
        procedure " on " #table, table, \
        {                               \
            procedure, __VA_ARGS__      \
        }                               \
    }
#define AS(name, procedure, ...)   \
    {                              \
        procedure " " name, rich,  \
        {                          \
            procedure, __VA_ARGS__ \
        }                          \
    }
#define READ(table, procedure, ...)                                    \
    {                                                                  \
        procedure " on " #table, table, {procedure, __VA_ARGS__}, true \
    }
/* The cluster makes all changes, so a dry run does all that we do to storage. */
#define ON_FLINK(procedure, ...) READ(rich, procedure, "dry_run=true", __VA_ARGS__)
#define QUERY(name, table, script)                \
    {                                             \
        "sql " name, table, {"sql", script}, true \
    }
#define SELECT(name) QUERY(name, rich, "SELECT * FROM db.`t$" name "`")
#define KEEP_ONE "retain_min=1", "retain_max=1"

const scenario SCENARIOS[] = {
    ON(rich, "backup_table", "archive=@/backup.tar.gz"),
    ON(rich, "clear_consumers", NULL),
    ON(rich, "compact_manifest", NULL),
    ON(rich, "copy_files", "database=db", "table=t", "target_warehouse=@", "target_table=copy"),
    AS("from a tag", "create_branch", "branch_name=new", "tag_name=2020-01-01"),
    AS("empty", "create_branch", "branch_name=new"),
    ON(rich, "create_tag", "tag_name=new", "snapshot=3", "time_retained=900d"),
    ON(rich, "create_tag_from_timestamp", "tag=new", "timestamp=0"),
    ON(rich, "create_tag_from_watermark", "tag=new", "watermark=5"),
    ON(rich, "delete_branch", "branch_name=dev"),
    ON(rich, "delete_tag", "tag_name=2020-01-01,late"),
    ON(rich, "drop_partition", "partition=dt=" OLD),
    ON(rich, "expire_changelogs", "delete_all=true"),
    ON(rich, "expire_consumers", NULL),
    ON(rich, "expire_partitions", NULL),
    ON(rich, "expire_snapshots", KEEP_ONE),
    AS("with an audit trail", "expire_snapshots", KEEP_ONE, "audit_log=@/audit", "max_share=99%"),
    ON(deletion_vectors, "expire_snapshots", KEEP_ONE),
    ON(rich, "expire_tags", "older_than=2999-01-01"),
    ON(rich, "fast_forward", "branch_name=dev"),
    {"maintain", rich, {"maintain"}, .repeats = true, .may_keep = "2020-01-01"},
    ON(rich, "mark_partition_done", "partition=dt=" OLD),
    ON(appended, "merge_branch", "source_branch=dev"),
    {"purge_files", rich, {"purge_files"}, .repeats = true},
    ON(rich, "remove_orphan_blobs", NULL),
    ON(rich, "remove_orphan_files", NULL),
    ON(blobs, "vacuum_table", "options=snapshot.num-retained.min=1"),
    ON(lacking_a_data_file, "remove_unexisting_files", NULL),
    ON(lacking_a_manifest, "remove_unexisting_manifests", NULL),
    ON(rich, "rename_branch", "from_branch=dev", "to_branch=new"),
    ON(rich, "rename_tag", "tag_name=2020-01-01", "target_tag_name=new"),
    ON(with_a_gap, "repair_earliest_snapshot", "snapshot_id=6"),
    ON(rich, "replace_tag", "tag_name=2020-01-01"),
    AS("to a snapshot", "reset_consumer", "consumer_id=idle", "next_snapshot=4"),
    AS("to nothing", "reset_consumer", "consumer_id=idle"),
    ON(backed_up, "restore_table", "archive=@/backup.tar.zst", "table=db.copy"),
    AS("a snapshot", "rollback_to", "snapshot_id=5", "expected_latest=7"),
    AS("an expired tag", "rollback_to", "tag=2020-01-01"),
    AS("a snapshot", "rollback_to_as_latest", "snapshot_id=3", "expected_latest=7"),
    AS("an expired tag", "rollback_to_as_latest", "tag=2020-01-01", "expected_latest=7"),
    ON(rich, "rollback_to_timestamp", "timestamp=%"),
    ON(rich, "rollback_to_watermark", "watermark=4"),
    ON(rich, "set_options", "set=write-only=true", "reset=tag.num-retained-max"),
    {"automatic tags", rich, {"trigger_tag_automatic_creation"}, .may_keep = "2020-01-01"},
    AS("in batch mode", "trigger_tag_automatic_creation", "options=tag.automatic-creation=batch"),
    ON(rich, "vacuum_table", NULL),
    {"sql CALL",
     rich,
     {"sql", "USE db; CALL sys.expire_snapshots(`table` => 't', retain_max => 1, "
             "older_than => CURRENT_TIMESTAMP - INTERVAL '1' DAY)"}},
    {"sql ALTER", rich, {"sql", "ALTER TABLE db.t SET ('snapshot.time-retained' = '2 h')"}},

    ON_FLINK("clone", "clone_from=paimon", "table=db.t", "target_table=db.copy"),
    ON_FLINK("compact", "partition=dt=" OLD, "table_conf=a.secret=b"),
    ON_FLINK("compact_database", "including_databases=d."),
    ON_FLINK("delete", "where=id > 1", "source_sql=USE db"),
    ON_FLINK("merge_into", "source_table=db.s", "on=true", "matched_upsert_set=*"),
    ON_FLINK("migrate_database", "source_type=hive", "database=db"),
    ON_FLINK("migrate_table", "source_type=hive", "table=db.h", "options=a=b"),
    ON_FLINK("rescale", "bucket_num=2"),
    ON_FLINK("rewrite_file_index", "partition=dt=" OLD),

    READ(unregistered, "repair", NULL),
    READ(rich, "check_erasure", "snapshot=2"),
    READ(rich, "check_table", NULL),
    READ(lacking_a_manifest, "check_table", NULL),
    READ(codec_bzip2, "check_table", NULL),
    READ(codec_deflate, "check_table", NULL),
    READ(codec_snappy, "check_table", NULL),
    READ(codec_xz, "check_table", NULL),
    READ(codec_zstandard, "check_table", NULL),
    {"a deep check", codec_deflate, {"check_table", "deep=true"}, true},
    READ(rich, "explain_storage", NULL),
    READ(rich, "health", NULL),
    READ(rich, "maintain", "dry_run=true"),
    SELECT("aggregation_fields"),
    SELECT("branches"),
    SELECT("buckets"),
    SELECT("consumers"),
    SELECT("files"),
    SELECT("manifests"),
    SELECT("options"),
    SELECT("partitions"),
    SELECT("schemas"),
    SELECT("snapshots"),
    SELECT("statistics"),
    SELECT("table_indexes"),
    SELECT("tags"),
    QUERY("files of Java's", deletion_vectors, "SELECT * FROM db.`t$files` VERSION AS OF 5"),
    QUERY("sys", rich,
          "SELECT * FROM sys.tables; SELECT * FROM sys.partitions; "
          "SELECT * FROM sys.all_table_options; SELECT * FROM sys.catalog_options"),
    QUERY("SHOW", rich, "SHOW DATABASES; USE db; SHOW TABLES; SHOW PROCEDURES"),
    QUERY("join", rich,
          "SELECT tag_name, count(*), max(s.commit_time) FROM db.`t$snapshots` s "
          "JOIN db.`t$tags` t ON s.snapshot_id >= t.snapshot_id WHERE tag_name LIKE '%a%' AND "
          "s.commit_time < CURRENT_TIMESTAMP - INTERVAL '1' DAY GROUP BY tag_name ORDER BY 2"),
};

const int SCENARIO_COUNT = PMAINT_COUNT(SCENARIOS);
