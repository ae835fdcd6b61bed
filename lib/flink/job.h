/* One of Paimon's actions on its way to a cluster: its command line, and what is reported of it. */
#ifndef PMAINT_FLINK_JOB_H
#define PMAINT_FLINK_JOB_H

#include "base/arguments.h"
#include "base/call.h"
#include "table/run.h"

#define PMAINT_JOB_ID_SIZE 33
/* The table option that turns Java's expiry off if it is 0. */
#define PMAINT_EXPIRY_LIMIT "snapshot.expire.limit"

typedef struct pmaint_job pmaint_job;

/* Java runs it in main(), unless it is given --force_start_flink_job. */
#define PMAINT_ACTION_LOCAL 0x1u
/* It takes rows, roots or files away. */
#define PMAINT_ACTION_DELETES 0x2u
/* It expires snapshots, as its purpose or when it commits. */
#define PMAINT_ACTION_EXPIRES 0x4u
/* How it takes table options: as repeated --table_conf, or as one --options. */
#define PMAINT_ACTION_TABLE_CONF 0x8u
#define PMAINT_ACTION_OPTIONS 0x10u
/* It takes --identifier for --database and --table. */
#define PMAINT_ACTION_IDENTIFIER 0x20u

typedef struct pmaint_flink_action {
    const pmaint_procedure *procedure;
    unsigned traits;
    /* The arguments that Java takes as they are, under the same names, separated by commas. */
    const char *flags;
    /* Optional. Adds the arguments that need more than that. */
    pmaint_error *(*translate)(pmaint_job *job);
    /* For an action without a table: refuses it if one of those that it would touch is frozen. */
    pmaint_error *(*guard)(pmaint_job *job);
    /* Optional. Fails if a job that has finished did not do all its work. */
    pmaint_error *(*confirm)(pmaint_job *job);
} pmaint_flink_action;

struct pmaint_job {
    apr_pool_t *pool;
    const pmaint_flink_action *action;
    const pmaint_arguments *arguments;
    const pmaint_call *call;
    pmaint_run *run;            /* NULL for an action without a table. */
    pmaint_properties *catalog; /* The options with which Java opens the catalog. */
    pmaint_result *result;

    const char *address; /* Without a last slash. NULL if none is set. */
    const char *jar;     /* NULL for the one that we generate. */
    int64_t timeout_ms;
    pmaint_properties *configuration;

    pmaint_strings words;   /* The command line, from the action's name on. */
    pmaint_strings taken;   /* The names of the arguments that have been dealt with. */
    pmaint_strings secrets; /* Of all that is sent. */
    bool spares_snapshots;  /* Java's expiry is turned off, for the sake of a lake table. */
    bool has_wall_time;     /* A word is a time that Java reads in the cluster's zone. */
    char id[PMAINT_JOB_ID_SIZE];

    pmaint_catalog *hive;   /* Of a migration, if we can open it. */
    pmaint_strings sources; /* The names of the tables that it should migrate. */
};

/* job.c */

/* Adds `--flag value`, unless the value is NULL. Refuses one that Java would read as a flag. */
pmaint_error *pmaint__job_add(pmaint_job *job, const char *flag, const char *value);

/* Adds `--flag key=value`. */
pmaint_error *pmaint__job_add_pair(pmaint_job *job, const char *flag, const char *key,
                                   const char *value);

/* Adds a pair for each option of a catalog, but those of the hand-off itself. */
pmaint_error *pmaint__job_add_catalog(pmaint_job *job, const char *flag,
                                      const pmaint_properties *options);

/* Marks an argument as dealt with. */
pmaint_error *pmaint__job_take(pmaint_job *job, const char *name);

/* Takes an argument, and adds each of its values in Java's notation. */
pmaint_error *pmaint__job_pass(pmaint_job *job, const char *name, const char *flag);

/* Adds a row to the result, with stars for any secret in the value. */
pmaint_error *pmaint__job_show(pmaint_job *job, const char *kind, const char *name,
                               const char *value);

pmaint_error *pmaint__job_warn(pmaint_job *job, const char *format, ...) PMAINT_PRINTF(2, 3);

/* actions.c. NULL if Paimon has no such action, or if it cannot run over REST. */
const pmaint_flink_action *pmaint__action_of(const pmaint_procedure *procedure);

/* settings.c */
pmaint_error *pmaint__job_read_settings(pmaint_job *job);
pmaint_error *pmaint__fail_without_cluster(const pmaint_job *job);

/* guards.c */
pmaint_error *pmaint__guard_job(pmaint_job *job);
pmaint_error *pmaint__guard_compact_database(pmaint_job *job);
pmaint_error *pmaint__guard_clone(pmaint_job *job);
pmaint_error *pmaint__guard_repair(pmaint_job *job);
pmaint_error *pmaint__guard_copy_files(pmaint_job *job);
pmaint_error *pmaint__guard_migration(pmaint_job *job);

/* lake_guards.c. `run` is on a table that the job would touch. */
pmaint_error *pmaint__guard_lake(pmaint_job *job, const pmaint_run *run);
pmaint_error *pmaint__guard_lake_target(pmaint_job *job, const pmaint_run *run);

/* migration.c: refuses one that would lose a file; and sees that all of a database has moved. */
pmaint_error *pmaint__check_migration(pmaint_job *job);
pmaint_error *pmaint__confirm_migration(pmaint_job *job);

/* cluster.c: submits the job, at most once, and waits for its end. Sets `job_id` and `state`. */
pmaint_error *pmaint__job_execute(pmaint_job *job);

#endif
