/**
 * The vtable of a kind of catalog: it finds tables, and keeps a service in step with them.
 * A function returns NULL or an error from pmaint_error_new(). Any thread may call it.
 */
#ifndef PAIMONMAINT_SYS_CATALOG_H
#define PAIMONMAINT_SYS_CATALOG_H

#include "../common.h"

/** The table's writers take no lock, so the catalog's `lock` is not used for it. */
#define PMAINT_LOCATION_UNLOCKED 0x1u
/** More rows of this name live outside the Paimon table, so reading its rows is refused. */
#define PMAINT_LOCATION_SOME_ROWS 0x2u
/** The writers may take no lock. It is taken, but a commit is as wary as one without it. */
#define PMAINT_LOCATION_LOCK_UNSHARED 0x4u

/** For `register_table`: change nothing, and give the outcome that it would have. */
#define PMAINT_REGISTER_DRY_RUN 0x1u
/**
 * For `register_table`: the library has just changed the schema, and the table's `options` are the
 * former ones. Those that the schema now lacks leave the entry. If there is no entry, fail.
 */
#define PMAINT_REGISTER_ALTERED 0x2u

#define PMAINT_ENTRY_UNCHANGED 0 /**< The catalog's entry agrees with the table's files. */
#define PMAINT_ENTRY_CREATED 1   /**< The catalog had no table of that name. */
#define PMAINT_ENTRY_UPDATED 2   /**< It had this table, with other columns or options. */

/** Where a table is: give either `path`, or the three members after it. */
typedef struct pmaint_location {
    uint32_t struct_size; /**< sizeof this struct, as the host compiles it. */
    uint32_t flags;       /**< PMAINT_LOCATION_* bits. */
    const char *path;     /**< The table's directory. */

    /**
     * A referral: the options of the catalog that the table lies in, and its name there. That one
     * gives the lock and hears of partitions, and the pins of both count. It cannot refer on.
     */
    const pmaint_properties *catalog_options;
    const char *database;
    const char *table;
} pmaint_location;

/** An open table, as its catalog is told of it. Borrowed for the call; it can grow at the end. */
typedef struct pmaint_catalog_table {
    uint32_t struct_size; /**< sizeof this struct, as the library compiles it. */
    const char *database;
    const char *name; /**< Without a branch or the catalog's suffix. */
    const char *path;
    const char *branch;
    const pmaint_properties *options; /**< As its schema stores them. */
    pmaint_table *table;              /**< Only for reading, and on the calling thread. */
} pmaint_catalog_table;

/* These copy what they are given. Return an error of theirs as it is. */
typedef pmaint_error *(*pmaint_name_fn)(const char *name, void *payload);
typedef pmaint_error *(*pmaint_location_fn)(const pmaint_location *location, void *payload);
typedef pmaint_error *(*pmaint_pin_fn)(int64_t snapshot_id, const char *holder, void *payload);
typedef pmaint_error *(*pmaint_partition_fn)(const pmaint_properties *partition, void *payload);

typedef struct pmaint_catalog_type {
    uint32_t struct_size; /**< sizeof this struct, as the host compiles it. */

    /** Makes a catalog's `self`. The options last until `close`. */
    pmaint_error *(*open)(void **self, pmaint_context *context, const pmaint_properties *options,
                          void *payload);
    void (*close)(void *self);

    pmaint_error *(*list_databases)(void *self, pmaint_name_fn visit, void *payload);
    pmaint_error *(*list_tables)(void *self, const char *database, pmaint_name_fn visit,
                                 void *payload);

    /**
     * Calls `found` once, or fails. PMAINT_EUNSUPPORTED says that the table is not Paimon's, so a
     * run over many tables skips it. `table` has no branch, but can end in `$<name_suffix>`.
     */
    pmaint_error *(*locate)(void *self, const char *database, const char *table,
                            pmaint_location_fn found, void *payload);

    /** Optional, both or neither: the lock that the table's writers take around a commit. */
    pmaint_error *(*lock)(void *self, const pmaint_catalog_table *table, void **lock);
    pmaint_error *(*unlock)(void *self, void *lock);

    /**
     * Optional, for a lock that can lapse: fails unless it is still held. It is called before a
     * snapshot is written and after. PMAINT_ECONFLICT has the commit tried again under a new lock.
     */
    pmaint_error *(*confirm_lock)(void *self, void *lock);

    /**
     * Optional. Visits each snapshot that an outside reader needs; it and all later ones stay, and
     * no rollback undoes it. If this fails, no snapshot is removed.
     */
    pmaint_error *(*pins)(void *self, const pmaint_catalog_table *table, pmaint_pin_fn visit,
                          void *payload);

    /**
     * Optional, for tables with `metastore.partitioned-table`. Some branch has each of `added`, and
     * none has any of `dropped`; the catalog may know already. Each maps the keys, in their order,
     * to their values. The service must delete no file: older snapshots still use them.
     */
    pmaint_error *(*partitions_changed)(void *self, const pmaint_catalog_table *table,
                                        const pmaint_properties *const *added, size_t added_count,
                                        const pmaint_properties *const *dropped,
                                        size_t dropped_count);

    /** Optional. A word that may follow a name, such as `lake` for `t$lake`. It is not copied. */
    const char *name_suffix;

    /**
     * Optional, all three or none: what pmaint_catalog_repair() needs. `locate_database` calls
     * `found` with the directory of a database's tables, or fails with PMAINT_ENOTFOUND.
     * `register_table` makes or updates a table's entry from the text of its newest schema file,
     * and sets a PMAINT_ENTRY_* outcome; in a dry run, its database may not exist yet. It must
     * fail if the name is another table's, or on a PMAINT_REGISTER_* flag that it does not know.
     * The service must touch no file.
     */
    pmaint_error *(*locate_database)(void *self, const char *database, pmaint_name_fn found,
                                     void *payload);
    pmaint_error *(*register_database)(void *self, const char *database, const char *path);
    pmaint_error *(*register_table)(void *self, const pmaint_catalog_table *table,
                                    const char *schema, uint32_t flags, int32_t *outcome);

    /**
     * Optional, beside `partitions_changed`: visits the partitions that the catalog lists, in the
     * same form. Without it, a repair leaves partitions alone.
     */
    pmaint_error *(*list_partitions)(void *self, const pmaint_catalog_table *table,
                                     pmaint_partition_fn visit, void *payload);
} pmaint_catalog_type;

/** Serves the catalog option `metastore=<name>` with `type`, which is copied. */
PMAINT_API pmaint_status pmaint_context_register_catalog(pmaint_context *context, const char *name,
                                                         const pmaint_catalog_type *type,
                                                         void *payload, pmaint_error **err);

#endif
