#include "sql/select.h"

#include "catalog/catalog.h"
#include "sql/engine.h"

#ifdef PMAINT_HAVE_SQLITE
#include "paimonmaint/system_table.h"
#include "paimonmaint/table.h"
#include "systables/systable.h"

static bool is_syntax_error(const char *message)
{
    return pmaint__ends_with(message, ": syntax error") ||
           pmaint__after_prefix(message, "unrecognized token") ||
           pmaint__equal(message, "incomplete input");
}

/* An error gets the place and the words of the user's text. */
static pmaint_error *prepare(sqlite3_stmt **out, pmaint_engine *engine, pmaint_rewrite *query,
                             const char *prefix, pmaint_span span)
{
    const char *sql;

    PMAINT_TRY(pmaint__rewrite_render(&sql, query, span));
    PMAINT_TRY(pmaint__format(&sql, query->pool, "%s%s", prefix, sql));

    pmaint_error *err = pmaint__engine_prepare(out, engine, sql);
    if (!pmaint__is(err, PMAINT_EINVAL))
        return err;

    int offset = sqlite3_error_offset(engine->db) - (int)strlen(prefix);
    size_t at = span.begin;
    while (offset > 0 && at + 1 < span.end && query->pieces[at + 1].offset <= (size_t)offset)
        at++;
    if (!is_syntax_error(pmaint_error_message(err)))
        return pmaint__at_token(&query->pieces[at].token, err);
    pmaint_error_free(err);
    return pmaint__syntax_error(query, offset < 0 ? span.end : at, NULL);
}

/* SQLite parses all of a statement before it looks up a name, which is not our concern yet. */
static pmaint_error *check_span(pmaint_engine *engine, pmaint_rewrite *query, const char *prefix,
                                pmaint_span span)
{
    sqlite3_stmt *statement;
    pmaint_error *err = prepare(&statement, engine, query, prefix, span);

    return pmaint__after_prefix(sqlite3_errmsg(engine->db), "no such ")
               ? pmaint__ignore(err, PMAINT_EINVAL)
               : err;
}

static pmaint_error *check(const pmaint_token *tokens, size_t count, apr_pool_t *pool)
{
    pmaint_rewrite query;
    pmaint_engine *engine;

    PMAINT_TRY(pmaint__rewrite_query(&query, tokens, count, pool));
    PMAINT_TRY(pmaint__engine_open(&engine, NULL, NULL, pool));
    for (size_t i = 0; i < query.sources.count; i++)
        if (query.sources.items[i].time.end)
            PMAINT_TRY(check_span(engine, &query, "SELECT ", query.sources.items[i].time));
    return check_span(engine, &query, "", (pmaint_span){0, query.count});
}

pmaint_error *pmaint__select_check(const pmaint_token *tokens, size_t count, apr_pool_t *scratch)
{
    apr_pool_t *pool;

    PMAINT_TRY(pmaint__pool_create(&pool, scratch));
    pmaint_error *err = check(tokens, count, pool);
    apr_pool_destroy(pool);
    return err;
}

static void free_table(void *table)
{
    pmaint_table_free(table);
}

static void free_cursor(void *cursor)
{
    pmaint_cursor_free(cursor);
}

static bool is_mentioned(const char *column, const void *query)
{
    return pmaint__rewrite_mentions(query, column);
}

static pmaint_error *open_rows(pmaint_cursor **out, const pmaint_rewrite *query,
                               const pmaint_source *source, const pmaint_name_scope *scope,
                               pmaint_call *call, apr_pool_t *pool)
{
    const char *database = source->database ? source->database : scope->database;
    const char *dollar = strrchr(source->name, '$'), *name = source->name;
    const pmaint_system_table *system = &pmaint__plain_table;
    pmaint_error *err = NULL;
    pmaint_catalog *catalog;
    pmaint_table *table;

    PMAINT_TRY(scope->catalog(&catalog, source->catalog, scope->payload));
    if (pmaint__equal_ignoring_case(database, "sys")) {
        if (pmaint_properties_count(source->hints))
            return pmaint__fail(PMAINT_EINVAL, "'sys.%s' has no snapshots to pick from",
                                source->name);
        pmaint_catalog_system_table_open(out, catalog, source->name, call, &err);
        return err;
    }
    bool is_system = dollar && !pmaint__after_prefix(dollar, "$branch_") &&
                     !pmaint__equal(dollar + 1, catalog->type->name_suffix);
    if (is_system)
        PMAINT_TRY(pmaint__copy(
            &name, (pmaint_bytes){source->name, (size_t)(dollar - source->name)}, pool));
    if (pmaint_table_open(&table, catalog, database, name, NULL, &err) != PMAINT_OK)
        return err;
    PMAINT_TRY(pmaint__pool_own(pool, table, free_table));
    if (is_system)
        PMAINT_TRY(pmaint__system_table_find(&system, dollar + 1));
    return pmaint__system_table_open(out, table, system, source->hints,
                                     (pmaint_projection){is_mentioned, query}, call);
}

static pmaint_error *evaluate_time(pmaint_engine *engine, pmaint_rewrite *query,
                                   const pmaint_source *source)
{
    sqlite3_stmt *statement;

    PMAINT_TRY(prepare(&statement, engine, query, "SELECT ", source->time));
    PMAINT_TRY(pmaint__engine_outcome(engine, sqlite3_step(statement)));

    const char *time = (const char *)sqlite3_column_text(statement, 0);
    pmaint_error *err = pmaint__properties_set(source->hints, "scan.timestamp", time ? time : "");
    sqlite3_reset(statement);
    return err;
}

static pmaint_error *rewrite_by_types(pmaint_rewrite *query, const pmaint_cursor *table)
{
    for (size_t i = 0; i < table->columns.count; i++) {
        if (table->columns.items[i].type == PMAINT_TYPE_BOOLEAN)
            pmaint__rewrite_booleans(query, table->columns.items[i].name);
        if (table->columns.items[i].type == PMAINT_TYPE_REAL)
            PMAINT_TRY(pmaint__rewrite_reals(query, table->columns.items[i].name));
        if (pmaint__cursor_meaning(table, i) == PMAINT_DECIMAL_TEXT)
            PMAINT_TRY(pmaint__rewrite_decimals(query, table->columns.items[i].name));
    }
    return NULL;
}

static pmaint_error *start(pmaint_cursor *cursor, pmaint_rewrite *query,
                           const pmaint_name_scope *scope, pmaint_call *call)
{
    pmaint_engine *engine;
    pmaint_cursor **tables;
    sqlite3_stmt *statement;

    PMAINT_TRY(pmaint__engine_open(&engine, scope->context, call, cursor->pool));
    PMAINT_ALLOC(tables, query->sources.count + 1, cursor->pool);
    /* All are opened before any is read, so that their snapshots are as close as can be. */
    for (size_t i = 0; i < query->sources.count; i++) {
        const pmaint_source *source = &query->sources.items[i];

        if (source->time.end)
            PMAINT_TRY(evaluate_time(engine, query, source));
        pmaint_error *err = open_rows(&tables[i], query, source, scope, call, cursor->pool);
        if (err)
            return pmaint__at_token(source->token, err);
        PMAINT_TRY(pmaint__pool_own(cursor->pool, tables[i], free_cursor));
    }
    for (size_t i = 0; i < query->sources.count; i++) {
        PMAINT_TRY(pmaint__engine_add_table(engine, query, &query->sources.items[i], tables[i]));
        PMAINT_TRY(rewrite_by_types(query, tables[i]));
    }
    PMAINT_TRY(prepare(&statement, engine, query, "", (pmaint_span){0, query->count}));
    return pmaint__engine_stream(cursor, engine, statement, query, tables);
}

pmaint_error *pmaint__select_run(pmaint_cursor **out, const pmaint_token *tokens, size_t count,
                                 const pmaint_name_scope *scope, pmaint_call *call)
{
    pmaint_cursor *cursor;
    pmaint_rewrite query;

    *out = NULL;
    PMAINT_TRY(pmaint__cursor_create(&cursor, &(pmaint_column){0}));

    pmaint_error *err = pmaint__rewrite_query(&query, tokens, count, cursor->pool);
    if (!err)
        err = start(cursor, &query, scope, call);
    if (err)
        pmaint_cursor_free(cursor);
    else
        *out = cursor;
    return err;
}

#else

pmaint_error *pmaint__select_check(const pmaint_token *tokens, size_t count, apr_pool_t *scratch)
{
    (void)count, (void)scratch;
    return pmaint__at_token(
        tokens,
        pmaint__fail(PMAINT_EUNSUPPORTED,
                     "SELECT needs SQLite 3.38 or later, and this "
                     "library was built without it: install it with its headers ('make setup' "
                     "does), run 'make clean', and build again without --without-sqlite"));
}

pmaint_error *pmaint__select_run(pmaint_cursor **out, const pmaint_token *tokens, size_t count,
                                 const pmaint_name_scope *scope, pmaint_call *call)
{
    (void)scope, (void)call;
    *out = NULL;
    return pmaint__select_check(tokens, count, NULL);
}

#endif
