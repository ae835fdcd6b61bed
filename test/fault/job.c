/* Runs a scenario. */
#include "fault/scenarios.h"

#define API(function, ...)                    \
    do {                                      \
        pmaint_error *failure_;               \
        if (function(__VA_ARGS__, &failure_)) \
            return failure_;                  \
    } while (0)

typedef struct handles {
    pmaint_properties *options;
    pmaint_catalog *catalog;
    pmaint_arguments *arguments;
    pmaint_result *result;
    pmaint_connection *connection;
    pmaint_statements *statements;
    pmaint_cursor *cursor;
} handles;

const char *warehouse_of(const test_table *table)
{
    return test_format("%.*s", (int)(strlen(table->directory) - strlen("/db.db/t")),
                       table->directory);
}

static const char *filled_in(const char *value, const test_table *table)
{
    if (value[0] == '@')
        return test_format("%s%s", warehouse_of(table), value + 1);
    if (value[0] == '%')
        return test_format("%" PRId64, table->history->commits.items[4]->time);
    return value;
}

job job_of(const scenario *chosen, const test_table *table)
{
    job work = {warehouse_of(table), {chosen->words[0]}};

    if (pmaint__equal(chosen->words[0], "sql")) {
        work.values[0] = chosen->words[1];
        return work;
    }

    const pmaint_procedure *procedure;
    ASSERT_OK(
        ERROR_OF(pmaint_procedure_find(&procedure, test_context(), chosen->words[0], &test_error)));
    work.takes_no_table = procedure->flags & PMAINT_PROCEDURE_NO_TABLE;
    for (size_t i = 1; chosen->words[i]; i++) {
        const char *word = chosen->words[i];
        int length = (int)strcspn(word, "=");

        work.names[i] = test_format("%.*s", length, word);
        work.values[i] = filled_in(word + length + 1, table);
    }
    return work;
}

static uint64_t hash_value(const pmaint_value *value, uint64_t seed)
{
    const char *text = pmaint_value_text(value);

    return pmaint__hash(pmaint__bytes(text ? text : ""), seed +
                                                             (uint64_t)pmaint_value_integer(value) +
                                                             (uint64_t)pmaint_value_type(value));
}

static pmaint_error *read_rows(answer *out, pmaint_cursor *cursor)
{
    for (int has_row;; out->rows++) {
        uint64_t row = 0;

        API(pmaint_cursor_next, cursor, &has_row);
        if (!has_row)
            break;
        for (size_t i = 0; i < pmaint_cursor_column_count(cursor); i++) {
            const pmaint_value *cell = pmaint_cursor_value(cursor, i);
            const char *text = pmaint_value_text(cell);

            row = hash_value(cell, row);
            out->warnings += text && strstr(text, FAULT_MESSAGE);
        }
        out->digest += row;
    }
    out->warnings += pmaint_result_warning_count(pmaint_cursor_report(cursor));
    return NULL;
}

static pmaint_error *run_script(answer *out, handles *own, const char *script,
                                pmaint_context *context, pmaint_call *call)
{
    API(pmaint_connection_new, &own->connection, context);
    API(pmaint_connection_add_catalog, own->connection, "paimon", own->options);
    API(pmaint_statements_parse, &own->statements, own->connection, script, strlen(script));
    for (size_t i = 0; i < pmaint_statements_count(own->statements); i++) {
        API(pmaint_statements_run, &own->cursor, own->statements, i, call);
        PMAINT_TRY(read_rows(out, own->cursor));
        pmaint_cursor_free(own->cursor);
        own->cursor = NULL;
    }
    return NULL;
}

static pmaint_error *run_procedure(answer *out, handles *own, const job *work,
                                   pmaint_context *context, pmaint_call *call)
{
    API(pmaint_catalog_open, &own->catalog, context, own->options);
    API(pmaint_arguments_new, &own->arguments, context, work->names[0]);
    for (size_t i = 1; work->names[i]; i++)
        API(pmaint_arguments_add, own->arguments, work->names[i], work->values[i]);
    if (work->takes_no_table)
        API(pmaint_procedure_run_no_table, &own->result, own->arguments, own->catalog, call);
    else
        API(pmaint_procedure_run, &own->result, own->arguments, own->catalog, "db", "t", call);

    pmaint_result *result = own->result;
    own->result = NULL;
    API(pmaint_cursor_from_result, &own->cursor, result);
    return read_rows(out, own->cursor);
}

static pmaint_error *run(answer *out, handles *own, const job *work, pmaint_context *context,
                         pmaint_call *call)
{
    API(pmaint_properties_new, &own->options);
    API(pmaint_properties_set, own->options, "warehouse", work->warehouse);
    if (pmaint__equal(work->names[0], "repair"))
        API(pmaint_properties_set, own->options, "metastore", FORGETFUL_CATALOG);
    return work->values[0] ? run_script(out, own, work->values[0], context, call)
                           : run_procedure(out, own, work, context, call);
}

pmaint_error *job_run(answer *out, const job *work, pmaint_context *context, pmaint_call *call)
{
    handles own = {0};

    *out = (answer){0};

    pmaint_error *err = run(out, &own, work, context, call);
    pmaint_cursor_free(own.cursor);
    pmaint_statements_free(own.statements);
    pmaint_connection_free(own.connection);
    pmaint_result_free(own.result);
    pmaint_arguments_free(own.arguments);
    pmaint_catalog_free(own.catalog);
    pmaint_properties_free(own.options);
    return err;
}
