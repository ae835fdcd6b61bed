/* From a procedure's arguments to a job that has passed the guards, and its result. */
#include "flink/flink.h"

#include "catalog/catalog.h"
#include "flink/job.h"
#include "io/path.h"
#include "net/http.h"
#include "net/url.h"
#include "ops/copying.h"

#define OWN_OPTIONS "maintenance."

static const pmaint_column COLUMNS[] = {
    {"kind", PMAINT_TYPE_TEXT}, {"name", PMAINT_TYPE_TEXT}, {"value", PMAINT_TYPE_TEXT}, {0}};

bool pmaint__runs_on_flink(const pmaint_procedure *procedure)
{
    return pmaint__action_of(procedure) != NULL;
}

pmaint_error *pmaint__warn_of_local_run(pmaint_result *result, const pmaint_arguments *arguments)
{
    const char *name = arguments->procedure->name;
    pmaint_job job = {.arguments = arguments, .result = result};

    PMAINT_TRY(pmaint__pool_create(&job.pool, NULL));

    pmaint_error *err =
        pmaint__job_warn(&job, "%s ran here in spite of force_start_flink_job, since %s", name,
                         pmaint__after_prefix(name, "remove_orphan_")
                             ? "Flink's REST interface would lose its result"
                             : "Paimon has no such action");
    apr_pool_destroy(job.pool);
    return err;
}

/* Java opens a table only by its name, so a path must be one that a warehouse would give it. */
static pmaint_error *name_by_path(const char **database, const char **table, pmaint_job *job)
{
    pmaint_bytes location = pmaint__bytes(job->run->table->location);
    pmaint_bytes parent = pmaint__path_parent(location), folder = pmaint__path_name(parent);
    const char *warehouse;

    if (folder.size <= 3 || memcmp(folder.data + folder.size - 3, ".db", 3) != 0 ||
        memchr(pmaint__path_name(location).data, '$', pmaint__path_name(location).size))
        return pmaint__fail(PMAINT_EINVAL,
                            "Paimon's actions find a table by its name, so its path must be "
                            "<warehouse>/<database>.db/<table>, which %s is not",
                            location.data);
    PMAINT_TRY(pmaint__copy(database, (pmaint_bytes){folder.data, folder.size - 3}, job->pool));
    PMAINT_TRY(pmaint__copy(table, pmaint__path_name(location), job->pool));
    PMAINT_TRY(pmaint__copy(&warehouse, (pmaint_bytes){parent.data, parent.size - folder.size},
                            job->pool));
    return pmaint__properties_set(job->catalog, "warehouse", warehouse);
}

static pmaint_error *add_table(pmaint_job *job)
{
    const pmaint_table *table = job->run->table;
    const char *database = table->catalog.database, *name = table->catalog.table;

    if (!table->catalog.type)
        PMAINT_TRY(name_by_path(&database, &name, job));
    if (!pmaint__is_main(table->branch))
        PMAINT_TRY(pmaint__format(&name, job->pool, "%s$branch_%s", name, table->branch));
    /* Many of these join the two names and cut them at the first dot, which is another table. */
    if (strchr(database, '.') &&
        (job->action->traits & (PMAINT_ACTION_IDENTIFIER | PMAINT_ACTION_LOCAL)))
        return pmaint__fail(PMAINT_EUNSUPPORTED, "on Flink, %s cannot name a database with a dot",
                            job->action->procedure->name);
    if (!(job->action->traits & PMAINT_ACTION_IDENTIFIER)) {
        PMAINT_TRY(pmaint__job_add(job, "database", database));
        return pmaint__job_add(job, "table", name);
    }
    PMAINT_TRY(pmaint__format(&name, job->pool, "%s.%s", database, name));
    return pmaint__job_add(job, "identifier", name);
}

static pmaint_error *check_table_option(const pmaint_job *job, const char *key, const char *value)
{
    const char *name = job->action->procedure->name;
    unsigned traits = job->action->traits;

    /* `path` would lead Java to a table that the guards have not seen. */
    if (pmaint__after_prefix(key, OWN_OPTIONS) || pmaint__equal(key, "path") ||
        !(traits & (PMAINT_ACTION_TABLE_CONF | PMAINT_ACTION_OPTIONS)))
        return pmaint__fail(PMAINT_EINVAL, "on Flink, %s cannot take the table option '%s'", name,
                            key);
    if ((traits & PMAINT_ACTION_OPTIONS) && (strchr(key, ',') || strchr(value, ',')))
        return pmaint__fail(PMAINT_EINVAL, "on Flink, %s cannot take a comma in the option '%s'",
                            name, key);
    return NULL;
}

static pmaint_error *add_table_options(pmaint_job *job)
{
    const pmaint_properties *options = job->call->table_options;
    pmaint_buffer list = {0};

    for (size_t i = 0; i < pmaint_properties_count(options); i++) {
        const char *key = pmaint_properties_key(options, i);
        const char *value = pmaint_properties_value(options, i);

        if (pmaint__after_prefix(key, OWN_OPTIONS "max-"))
            continue; /* The guards have met the caps. */
        if (job->spares_snapshots && pmaint__equal(key, PMAINT_EXPIRY_LIMIT))
            continue;
        PMAINT_TRY(check_table_option(job, key, value));
        PMAINT_TRY(job->action->traits & PMAINT_ACTION_TABLE_CONF
                       ? pmaint__job_add_pair(job, "table_conf", key, value)
                       : pmaint__append_format(&list, job->pool, "%s%s=%s", list.count ? "," : "",
                                               key, value));
    }
    if (job->spares_snapshots)
        PMAINT_TRY(pmaint__job_add_pair(job, "table_conf", PMAINT_EXPIRY_LIMIT, "0"));
    return pmaint__job_add(job, "options", list.items);
}

/* Java would ignore a flag that it does not know. */
static pmaint_error *refuse_untaken(const pmaint_job *job)
{
    static const char *IN_THE_CALL[] = {"dry_run",      "options",   "table_conf",
                                        "catalog_conf", "warehouse", "allow_unknown_fields"};
    const pmaint_strings in_the_call = {IN_THE_CALL, PMAINT_COUNT(IN_THE_CALL)};
    const pmaint_procedure *procedure = job->action->procedure;

    for (const pmaint_parameter *own = procedure->parameters; own && own->name; own++) {
        const pmaint_value *value = pmaint_arguments_get(job->arguments, own->name);

        if (value && (value->type != PMAINT_TYPE_BOOLEAN || value->integer) &&
            !pmaint__strings_contain(&job->taken, own->name) &&
            !pmaint__strings_contain(&in_the_call, own->name))
            return pmaint__fail(PMAINT_EINVAL,
                                "Paimon's %s has no '%s': leave that out, or force_start_flink_job",
                                procedure->name, own->name);
    }
    return NULL;
}

/* Java makes a file's name of each without a look. */
static pmaint_error *check_names(const pmaint_job *job)
{
    static const char *const NAMES[][2] = {{"tag", "tag"},
                                           {"tag_name", "tag"},
                                           {"target_tag_name", "tag"},
                                           {"version", "tag"},
                                           {"consumer_id", "consumer"},
                                           {"branch_name", "branch"},
                                           {"source_branch", "branch"},
                                           {"target_branch", "branch"}};

    for (size_t i = 0; i < PMAINT_COUNT(NAMES); i++) {
        const char *name = pmaint__argument_text(job->arguments, NAMES[i][0]);

        if (name)
            PMAINT_TRY(pmaint__check_name(NAMES[i][1], name));
    }
    return NULL;
}

static pmaint_error *build_command_line(pmaint_job *job)
{
    const pmaint_flink_action *action = job->action;
    pmaint_strings flags = {0};

    PMAINT_PUSH(&job->words, job->pool, action->procedure->name);
    PMAINT_TRY(pmaint__job_show(job, "job", "action", action->procedure->name));
    PMAINT_TRY(check_names(job));
    if (job->run)
        PMAINT_TRY(add_table(job));
    PMAINT_TRY(pmaint__job_add_catalog(job, "catalog_conf", job->catalog));
    if (action->flags)
        PMAINT_TRY(pmaint__split(&flags, action->flags, ',', job->pool));
    for (size_t i = 0; i < flags.count; i++)
        PMAINT_TRY(pmaint__job_pass(job, flags.items[i], flags.items[i]));
    if (action->translate)
        PMAINT_TRY(action->translate(job));
    PMAINT_TRY(add_table_options(job));
    if (action->traits & PMAINT_ACTION_LOCAL)
        PMAINT_TRY(pmaint__job_add(job, "force_start_flink_job", "true"));
    return refuse_untaken(job);
}

static pmaint_error *show_settings(pmaint_job *job)
{
    const char *pair, *host = NULL;

    for (size_t i = 0; i < pmaint_properties_count(job->configuration); i++) {
        PMAINT_TRY(pmaint__format(&pair, job->pool, "%s=%s",
                                  pmaint_properties_key(job->configuration, i),
                                  pmaint_properties_value(job->configuration, i)));
        PMAINT_TRY(pmaint__job_show(job, "setting", "flink_conf", pair));
    }
    if (job->jar)
        PMAINT_TRY(pmaint__job_show(job, "setting", "flink_jar", job->jar));
    if (job->address)
        PMAINT_TRY(pmaint__copy(&host, pmaint__url_host(job->address), job->pool));
    PMAINT_TRY(
        pmaint__result_set_total(job->result, "dry_run", pmaint__boolean(job->call->dry_run)));
    PMAINT_TRY(pmaint__result_set_total(job->result, "cluster", pmaint__text(host)));
    PMAINT_TRY(pmaint__result_set_total(job->result, "job_id", pmaint__text(NULL)));
    return pmaint__result_set_total(job->result, "state", pmaint__text(NULL));
}

/* Those of the catalog that is open, unless the arguments name one or there is none. */
static pmaint_error *find_catalog_options(pmaint_job *job)
{
    const pmaint_catalog *current = job->arguments->catalog;
    bool names_its_own = false;

    /* Java gets the catalog that the table lies in, such as the lake of Fluss. */
    if (job->run && job->run->table->catalog.referrer)
        return pmaint__properties_create(&job->catalog, job->run->table->catalog.options,
                                         job->pool);
    for (const pmaint_parameter *own = job->action->procedure->parameters; own && own->name; own++)
        names_its_own |= pmaint__equal(own->name, "catalog_conf");
    if (names_its_own || !current)
        PMAINT_TRY(pmaint__catalog_options_of(&job->catalog, job->arguments, "", job->pool));
    if (!current || pmaint_properties_count(job->catalog))
        return NULL;
    return pmaint__properties_create(&job->catalog, current->options, job->pool);
}

/* The options of a job that rewrites data are Java's to judge, but a mistyped retention is ours. */
static pmaint_error *open_run(pmaint_run *run, const pmaint_job *job, pmaint_table *table)
{
    const pmaint_properties *options = job->call->table_options;
    bool is_ours_too = job->action->procedure->run != pmaint__run_on_flink;
    pmaint_call *call;

    PMAINT_TRY(pmaint__call_derive(&call, job->call, job->pool));
    PMAINT_TRY(pmaint__properties_create(&call->table_options, NULL, job->pool));
    for (size_t i = 0; i < pmaint_properties_count(options); i++)
        if (is_ours_too || pmaint__after_prefix(pmaint_properties_key(options, i), OWN_OPTIONS))
            PMAINT_TRY(pmaint__properties_set(call->table_options,
                                              pmaint_properties_key(options, i),
                                              pmaint_properties_value(options, i)));
    return pmaint__run_open(run, table, job->action->procedure->name, COLUMNS, call);
}

static pmaint_error *prepare(pmaint_job *job, pmaint_table *table)
{
    PMAINT_TRY(pmaint__result_create(&job->result, COLUMNS));
    if (table)
        PMAINT_TRY(open_run(job->run, job, table));
    PMAINT_TRY(find_catalog_options(job));
    PMAINT_TRY(pmaint__guard_job(job));
    PMAINT_TRY(pmaint__job_read_settings(job));
    PMAINT_TRY(build_command_line(job));
    PMAINT_TRY(show_settings(job));
    if (job->call->dry_run)
        return job->address ? NULL : pmaint__job_warn(job, "a real run needs --flink_address");
    PMAINT_TRY(pmaint__require_http());
    return job->address ? NULL : pmaint__fail_without_cluster(job);
}

static pmaint_error *execute(pmaint_job *job)
{
    PMAINT_TRY(pmaint__job_execute(job));
    return job->action->confirm ? job->action->confirm(job) : NULL;
}

pmaint_status pmaint__run_on_flink(pmaint_result **out, pmaint_table *table,
                                   const pmaint_arguments *arguments, pmaint_call *call,
                                   void *payload, pmaint_error **err)
{
    pmaint_run run = {0};
    pmaint_job job = {.action = pmaint__action_of(arguments->procedure),
                      .arguments = arguments,
                      .call = call,
                      .run = table ? &run : NULL};

    (void)payload;
    if (!job.action)
        return pmaint__return(
            pmaint__fail(PMAINT_EINVAL, "Paimon has no action '%s'", arguments->procedure->name),
            err);

    pmaint_error *failure = pmaint__pool_create(&job.pool, NULL);
    if (failure)
        return pmaint__return(failure, err);
    failure = prepare(&job, table);
    if (!failure && !call->dry_run)
        failure = execute(&job);
    if (failure && !pmaint_value_text(pmaint_result_total(job.result, "job_id")))
        pmaint_result_free(job.result);
    else
        *out = job.result;
    pmaint_result_free(pmaint__run_close(&run));
    apr_pool_destroy(job.pool);
    return pmaint__return(failure, err);
}
