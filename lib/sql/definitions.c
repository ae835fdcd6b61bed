/* ALTER TABLE, CREATE CATALOG and USE. */
#include "base/properties.h"
#include "catalog/catalog.h"
#include "paimonmaint/schema.h"
#include "paimonmaint/table.h"
#include "sql/statement.h"

typedef struct definition {
    bool is_conditional; /* IF [NOT] EXISTS */
    pmaint_properties *set;
    pmaint_strings reset;
} definition;

static pmaint_error *start_definition(definition **out, pmaint_statement *statement,
                                      pmaint_parser *in, const char *condition)
{
    PMAINT_ALLOC(*out, 1, in->pool);
    statement->details = *out;
    (*out)->is_conditional = pmaint__accept(in, condition);
    return pmaint__properties_create(&(*out)->set, NULL, in->pool);
}

static pmaint_error *parse_key(const char **out, pmaint_parser *in)
{
    *out = *in->at->text ? pmaint__accept_string(in) : NULL;
    return *out ? NULL : pmaint__unexpected(in, "an option's key in single quotes");
}

static pmaint_error *parse_set(pmaint_parser *in, void *payload)
{
    const definition *details = payload;
    const char *key;

    PMAINT_TRY(parse_key(&key, in));
    PMAINT_TRY(pmaint__expect(in, "="));

    const char *value = pmaint__accept_string(in);
    if (!value)
        return pmaint__unexpected(in, "a value in single quotes");
    return pmaint__properties_set(details->set, key, value);
}

static pmaint_error *parse_reset(pmaint_parser *in, void *payload)
{
    definition *details = payload;
    const char *key;

    PMAINT_TRY(parse_key(&key, in));
    PMAINT_PUSH(&details->reset, in->pool, key);
    return NULL;
}

static pmaint_error *alter_table(pmaint_cursor **out, pmaint_statement *statement,
                                 pmaint_call *call)
{
    const definition *details = statement->details;
    pmaint_sql_name *name = &statement->name;
    pmaint_catalog *catalog;
    pmaint_result *result;
    pmaint_table *table;
    pmaint_error *err;

    PMAINT_TRY(pmaint__connection_resolve(&catalog, name, statement->connection));
    if (pmaint_table_open(&table, catalog, name->database, name->object, NULL, &err) != PMAINT_OK)
        return details->is_conditional ? pmaint__ignore(err, PMAINT_ENOTFOUND) : err;
    pmaint_set_options(&result, table, details->set, details->reset.items, details->reset.count,
                       call, &err);
    pmaint_table_free(table);
    return result ? pmaint__first(err, pmaint__cursor_with_report(out, NULL, result)) : err;
}

pmaint_error *pmaint__parse_alter_table(pmaint_statement *out, pmaint_parser *in)
{
    definition *details;

    out->run = alter_table;
    PMAINT_TRY(start_definition(&details, out, in, "IF EXISTS"));
    PMAINT_TRY(pmaint__parse_object_name(&out->name, in, "the name of a table"));
    if (pmaint__accept(in, "SET TBLPROPERTIES") || pmaint__accept(in, "SET"))
        return pmaint__parse_list(in, parse_set, details);
    if (pmaint__accept(in, "RESET") || pmaint__accept(in, "UNSET TBLPROPERTIES IF EXISTS") ||
        pmaint__accept(in, "UNSET TBLPROPERTIES"))
        return pmaint__parse_list(in, parse_reset, details);
    return pmaint__refuse_statement(in, "ALTER TABLE ...");
}

static pmaint_error *create_catalog(pmaint_cursor **out, pmaint_statement *statement,
                                    pmaint_call *call)
{
    const definition *details = statement->details;
    const char *name = statement->name.catalog;

    (void)out, (void)call;
    if (details->is_conditional && pmaint__catalog_named(statement->connection, name))
        return NULL;
    return pmaint__connection_add(statement->connection, name, details->set);
}

pmaint_error *pmaint__parse_create_catalog(pmaint_statement *out, pmaint_parser *in)
{
    const pmaint_token *where = in->at;
    definition *details;

    in->has_secrets = true;
    out->run = create_catalog;
    PMAINT_TRY(start_definition(&details, out, in, "IF NOT EXISTS"));
    PMAINT_TRY(pmaint__parse_catalog_name(&out->name, in));
    if (pmaint__accept(in, "COMMENT") && !pmaint__accept_string(in))
        return pmaint__unexpected(in, "a comment in single quotes");
    PMAINT_TRY(pmaint__expect(in, "WITH"));
    PMAINT_TRY(pmaint__parse_list(in, parse_set, details));

    const char *kind;
    pmaint_error *err = pmaint__catalog_kind(&kind, details->set);
    return err ? pmaint__at_token(where, err) : NULL;
}

static pmaint_error *use(pmaint_cursor **out, pmaint_statement *statement, pmaint_call *call)
{
    (void)out, (void)call;
    return pmaint__connection_use(statement->connection, statement->name);
}

pmaint_error *pmaint__parse_use(pmaint_statement *out, pmaint_parser *in)
{
    out->run = use;
    if (pmaint__accept(in, "CATALOG"))
        return pmaint__parse_catalog_name(&out->name, in);
    return pmaint__parse_database_name(&out->name, in);
}
