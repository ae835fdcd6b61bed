#include "procedure/shared.h"

#include "base/calendar.h"
#include "base/units.h"
#include "format/options.h"
#include "paimonmaint/procedure.h"
#include "procedure/names.h"

static pmaint_error *set_dry_run(pmaint_call *call, pmaint_value value)
{
    call->dry_run |= value.integer != 0;
    return NULL;
}

/* The parser's own message quotes the text, which can hold a secret. */
static pmaint_error *expecting(const char *form, pmaint_error *err)
{
    if (!pmaint__is(err, PMAINT_EINVAL))
        return err;
    pmaint_error_free(err);
    return pmaint__fail(PMAINT_EINVAL, "it must have the form %s", form);
}

static pmaint_error *set_options(pmaint_call *call, pmaint_value value)
{
    return expecting("key=value,key=value",
                     pmaint__properties_parse(call->table_options, value.text));
}

static pmaint_error *set_option(pmaint_call *call, pmaint_value value)
{
    return expecting("key=value", pmaint__properties_parse_pair(call->table_options, value.text));
}

static pmaint_error *allow_fields(pmaint_call *call, pmaint_value value)
{
    pmaint_strings names;

    PMAINT_TRY(pmaint__split(&names, value.text, ',', call->pool));
    for (size_t i = 0; i < names.count; i++)
        if (*names.items[i])
            PMAINT_PUSH(&call->allowed_fields, call->pool, names.items[i]);
    return NULL;
}

static pmaint_error *cap_threads(pmaint_call *call, pmaint_value value)
{
    if (value.integer < 1)
        return pmaint__fail(PMAINT_EINVAL, "it must be at least 1");
    call->threads = (uint32_t)PMAINT_MIN(value.integer, UINT32_MAX);
    return NULL;
}

static pmaint_error *set_cap(pmaint_call *call, const char *key, pmaint_value value)
{
    int64_t cap;

    PMAINT_TRY(pmaint__properties_set(call->table_options, key, value.text));
    return pmaint__option_number(&cap, call->table_options, key);
}

static pmaint_error *cap_files(pmaint_call *call, pmaint_value value)
{
    return set_cap(call, "maintenance.max-files", value);
}

static pmaint_error *cap_bytes(pmaint_call *call, pmaint_value value)
{
    return set_cap(call, "maintenance.max-bytes", value);
}

static pmaint_error *cap_share(pmaint_call *call, pmaint_value value)
{
    return set_cap(call, "maintenance.max-share", value);
}

static pmaint_error *set_audit_log(pmaint_call *call, pmaint_value value)
{
    pmaint_error *err;

    pmaint_call_set_audit_log(call, value.text, &err);
    return err;
}

static pmaint_error *force_flink(pmaint_call *call, pmaint_value value)
{
    call->flink.is_forced = value.integer != 0;
    return NULL;
}

static pmaint_error *set_flink_address(pmaint_call *call, pmaint_value value)
{
    return pmaint__copy_text(&call->flink.address, value.text, call->pool);
}

static pmaint_error *set_flink_jar(pmaint_call *call, pmaint_value value)
{
    return pmaint__copy_text(&call->flink.jar, value.text, call->pool);
}

static pmaint_error *set_flink_timeout(pmaint_call *call, pmaint_value value)
{
    if (value.integer < 1)
        return pmaint__fail(PMAINT_EINVAL, "it must be more than 0");
    call->flink.timeout_ms = value.integer;
    return NULL;
}

static pmaint_error *add_flink_pair(pmaint_call *call, pmaint_value value)
{
    pmaint_properties *trial;
    const char *pair;

    PMAINT_TRY(pmaint__properties_create(&trial, NULL, call->pool));
    PMAINT_TRY(expecting("key=value", pmaint__properties_parse_pair(trial, value.text)));
    PMAINT_TRY(pmaint__copy_text(&pair, value.text, call->pool));
    PMAINT_PUSH(&call->flink.pairs, call->pool, pair);
    return NULL;
}

typedef struct shared {
    pmaint_parameter parameter;
    uint32_t taken_by; /* Procedures with any of these flags; 0 for all. */
    uint32_t consent;  /* What a true value gives, if there is no function. */
    pmaint_error *(*apply)(pmaint_call *call, pmaint_value value);
} shared;

/* Every procedure takes dry_run, so that a script can pass it to all: a reader needs no more. */
static const shared SHARED[] = {
    {{"dry_run", NULL, PMAINT_TYPE_BOOLEAN, 0, PMAINT_DRY_RUN_HELP}, 0, 0, set_dry_run},
    {{"options", NULL, PMAINT_TYPE_TEXT, 0, PMAINT_OPTIONS_HELP}, 0, 0, set_options},
    {{"table_conf", NULL, PMAINT_TYPE_TEXT, PMAINT_PARAMETER_REPEATED | PMAINT_PARAMETER_NOT_EMPTY,
      "One table option for this run alone, as key=value. The value may hold commas."},
     0,
     0,
     set_option},
    {{"max_files", NULL, PMAINT_TYPE_TEXT, PMAINT_PARAMETER_NOT_EMPTY,
      "Refuse a plan that deletes or drops more files; 'none' lifts the cap. Default: "
      "maintenance.max-files."},
     PMAINT_PROCEDURE_CHANGES,
     0,
     cap_files},
    {{"max_bytes", NULL, PMAINT_TYPE_TEXT, PMAINT_PARAMETER_NOT_EMPTY,
      "The same for bytes, such as '50 gb'. Default: maintenance.max-bytes."},
     PMAINT_PROCEDURE_CHANGES,
     0,
     cap_bytes},
    {{"max_share", NULL, PMAINT_TYPE_TEXT, PMAINT_PARAMETER_NOT_EMPTY,
      "The same for a share of the table, such as '10%'. Default: maintenance.max-share."},
     PMAINT_PROCEDURE_CHANGES,
     0,
     cap_share},
    {{"audit_log", NULL, PMAINT_TYPE_TEXT, PMAINT_PARAMETER_NOT_EMPTY,
      "List each change, before it is made, in JSON Lines files in this directory, outside the "
      "table."},
     PMAINT_PROCEDURE_CHANGES,
     0,
     set_audit_log},
    {{"delete_imported", NULL, PMAINT_TYPE_BOOLEAN, 0,
      "Also delete imported files, which are a user's originals, once nothing uses them."},
     PMAINT_PROCEDURE_DELETES,
     PMAINT_CONSENT_DELETE_IMPORTED},
    {{"discard_damaged", NULL, PMAINT_TYPE_BOOLEAN, 0,
      "Remove roots although they, or others, are damaged. Their files may be left behind."},
     PMAINT_PROCEDURE_DELETES,
     PMAINT_CONSENT_DISCARD_DAMAGED},
    {{"sweep_external", NULL, PMAINT_TYPE_BOOLEAN, 0,
      "Look for orphans in external directories too: no other table writes to them."},
     PMAINT_PROCEDURE_SWEEPS,
     PMAINT_CONSENT_SWEEP_EXTERNAL},
    {{"ignore_outside_state", NULL, PMAINT_TYPE_BOOLEAN, 0,
      "Go on although the table's Iceberg metadata, metastore partitions or Fluss do not follow."},
     PMAINT_PROCEDURE_REWRITES_STATE,
     PMAINT_CONSENT_OUTSIDE_STATE},
    {{"expire_without_fluss", NULL, PMAINT_TYPE_BOOLEAN, 0,
      "Expire a Fluss lake table with deletion vectors by a guess at the snapshots that Fluss "
      "reads."},
     PMAINT_PROCEDURE_DELETES,
     PMAINT_CONSENT_EXPIRE_WITHOUT_FLUSS},
    {{"allow_unknown_fields", NULL, PMAINT_TYPE_TEXT, 0,
      "Go on although these metadata fields of a newer Paimon, separated by commas, hold what "
      "look like file names."},
     PMAINT_PROCEDURE_DELETES | PMAINT_PROCEDURE_REWRITES_STATE,
     0,
     allow_fields},
    {{"parallelism", NULL, PMAINT_TYPE_INTEGER, 0, PMAINT_PARALLELISM_HELP},
     PMAINT_PROCEDURE_MANY_TABLES,
     0,
     cap_threads},
    {{"including_tables", NULL, PMAINT_TYPE_TEXT, PMAINT_PARAMETER_NOT_EMPTY,
      "Of many tables, only those whose whole database.table matches this regular expression."},
     PMAINT_PROCEDURE_MANY_TABLES},
    {{"excluding_tables", NULL, PMAINT_TYPE_TEXT, PMAINT_PARAMETER_NOT_EMPTY,
      "Of many tables, none whose whole database.table matches this regular expression."},
     PMAINT_PROCEDURE_MANY_TABLES},
    {{"force_start_flink_job", NULL, PMAINT_TYPE_BOOLEAN, 0,
      "Run Paimon's action of this name on Flink instead, without our safeguards. If there is "
      "none, "
      "run here with a warning."},
     0,
     0,
     force_flink},
    {{"flink_address", NULL, PMAINT_TYPE_TEXT, PMAINT_PARAMETER_NOT_EMPTY,
      "For a job on Flink: the JobManager's REST address. Default: the catalog option "
      "flink.address, or PAIMONMAINT_FLINK_ADDRESS."},
     PMAINT_PROCEDURE_CHANGES,
     0,
     set_flink_address},
    {{"flink_jar", NULL, PMAINT_TYPE_TEXT, PMAINT_PARAMETER_NOT_EMPTY,
      "A jar with Paimon's actions to upload, if the cluster lacks them. Default: the catalog "
      "option flink.jar, or PAIMONMAINT_FLINK_JAR."},
     PMAINT_PROCEDURE_CHANGES,
     0,
     set_flink_jar},
    {{"flink_conf", NULL, PMAINT_TYPE_TEXT, PMAINT_PARAMETER_REPEATED,
      "One option of the Flink job, such as parallelism.default=4. Default: the catalog options "
      "flink.conf.<key>."},
     PMAINT_PROCEDURE_CHANGES,
     0,
     add_flink_pair},
    {{"flink_timeout", NULL, PMAINT_TYPE_DURATION, 0,
      "How long to wait for a cluster that says nothing of the job. Default: the catalog option "
      "flink.timeout, or 5 min."},
     PMAINT_PROCEDURE_CHANGES,
     0,
     set_flink_timeout},
};

static const shared *find(const char *name)
{
    for (size_t i = 0; i < PMAINT_COUNT(SHARED); i++)
        if (pmaint__is_named(name, SHARED[i].parameter.name))
            return &SHARED[i];
    return NULL;
}

const pmaint_parameter *pmaint__shared_parameter_named(const char *name)
{
    const shared *found = find(name);

    return found ? &found->parameter : NULL;
}

pmaint_error *pmaint__shared_apply(pmaint_call *call, const pmaint_argument *argument)
{
    const shared *found = find(argument->parameter->name);

    if (found && found->consent && argument->value.integer)
        call->consents |= found->consent;
    return found && found->apply ? found->apply(call, argument->value) : NULL;
}

static pmaint_error *check_cap(const pmaint_call *call, const pmaint_call *callers, const char *key)
{
    int64_t cap, callers_cap;

    if (!pmaint_properties_get(callers->table_options, key))
        return NULL;
    PMAINT_TRY(pmaint__option_number(&cap, call->table_options, key));
    PMAINT_TRY(pmaint__option_number(&callers_cap, callers->table_options, key));
    if (callers_cap < 0 || (cap >= 0 && cap <= callers_cap))
        return NULL;
    return pmaint__fail(PMAINT_EREFUSED,
                        "%s is %s for the whole run, and an argument cannot raise it", key,
                        pmaint_properties_get(callers->table_options, key));
}

pmaint_error *pmaint__shared_check_guards(const pmaint_call *call, const pmaint_call *callers)
{
    if (!callers)
        return NULL;
    if (callers->audit_log && !pmaint__equal(callers->audit_log, call->audit_log))
        return pmaint__fail(
            PMAINT_EREFUSED,
            "the audit log is set for the whole run, and an argument cannot move it");
    PMAINT_TRY(check_cap(call, callers, "maintenance.max-files"));
    PMAINT_TRY(check_cap(call, callers, "maintenance.max-bytes"));
    return check_cap(call, callers, "maintenance.max-share");
}

static bool is_added_to(const pmaint_procedure *procedure, const shared *candidate)
{
    for (const pmaint_parameter *own = procedure->parameters; own && own->name; own++)
        if (pmaint__is_named(own->name, candidate->parameter.name))
            return false;
    return !candidate->taken_by || (procedure->flags & candidate->taken_by);
}

const pmaint_parameter *pmaint_procedure_shared_parameter(const pmaint_procedure *procedure,
                                                          size_t index)
{
    for (size_t i = 0; procedure && i < PMAINT_COUNT(SHARED); i++)
        if (is_added_to(procedure, &SHARED[i]) && index-- == 0)
            return &SHARED[i].parameter;
    return NULL;
}

static bool is_own(const pmaint_procedure *procedure, const pmaint_parameter *parameter)
{
    for (const pmaint_parameter *own = procedure->parameters; own && own->name; own++)
        if (own == parameter)
            return true;
    return false;
}

/* Any table option can be a credential. Those that have an effect are recorded by themselves. */
static bool may_hold_a_secret(const char *name)
{
    static const char *const WORDS[] = {"option", "conf",       "secret", "password",
                                        "token",  "credential", "key",    "flink_address"};

    for (size_t i = 0; i < PMAINT_COUNT(WORDS); i++)
        if (strcasestr(name, WORDS[i]))
            return true;
    return pmaint__equal(name, "set");
}

static pmaint_error *as_text(const char **out, const pmaint_argument *argument,
                             const pmaint_context *context, apr_pool_t *pool)
{
    pmaint_value value = argument->value;

    if (value.type == PMAINT_TYPE_TIME)
        return pmaint__format_time(out, value.integer, context->zone, pool);
    if (value.type == PMAINT_TYPE_DURATION)
        return pmaint__format_duration(out, value.integer, pool);
    if (value.type == PMAINT_TYPE_BOOLEAN)
        *out = value.integer ? "true" : "false";
    else if (value.type == PMAINT_TYPE_TEXT)
        *out = may_hold_a_secret(argument->parameter->name) ? "******" : value.text;
    else
        return pmaint__format(out, pool, "%" PRId64, pmaint_value_integer(&value));
    return NULL;
}

pmaint_error *pmaint__shared_record(pmaint_call *call, const pmaint_arguments *arguments)
{
    pmaint_properties *recorded;

    PMAINT_TRY(pmaint__properties_create(&recorded, NULL, call->pool));
    call->arguments = recorded;
    for (size_t i = 0; (call->audit_log || call->audit) && i < arguments->given.count; i++) {
        const pmaint_argument *argument = arguments->given.items[i];
        const char *name = argument->parameter->name,
                   *earlier = pmaint_properties_get(recorded, name), *text;

        if (!is_own(arguments->procedure, argument->parameter) && !find(name))
            continue;
        PMAINT_TRY(as_text(&text, argument, arguments->context, call->pool));
        if (earlier)
            PMAINT_TRY(pmaint__format(&text, call->pool, "%s;%s", earlier, text));
        PMAINT_TRY(pmaint__properties_set(recorded, name, text));
    }
    return NULL;
}
