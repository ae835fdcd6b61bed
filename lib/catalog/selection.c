#include "catalog/selection.h"

#include "base/call.h"
#include "base/pattern.h"
#include "base/result.h"
#include "base/wait.h"

typedef struct selector {
    pmaint_selection *chosen;
    pmaint_catalog *catalog;
    const pmaint_pattern *including; /* Each can be NULL. */
    const pmaint_pattern *excluding;
    apr_pool_t *pool;
} selector;

static void free_error(void *error)
{
    pmaint_error_free(error);
}

static const char *name_at(const pmaint_result *names, size_t row)
{
    return pmaint_value_text(pmaint_result_cell(names, row, 0));
}

static pmaint_error *describe(pmaint_selected *out, const char *database, const char *table,
                              apr_pool_t *pool)
{
    *out = (pmaint_selected){0};
    PMAINT_TRY(pmaint__copy_text(&out->database, database, pool));
    PMAINT_TRY(pmaint__copy_text(&out->table, table, pool));
    return pmaint__format(&out->name, pool, "%s.%s", database, table);
}

static pmaint_error *consider(const selector *all, const char *database, const char *name)
{
    bool is_included = true, is_excluded = false;
    pmaint_selected table;

    PMAINT_TRY(describe(&table, database, name, all->pool));
    if (all->including)
        PMAINT_TRY(pmaint__pattern_matches(&is_included, all->including, table.name));
    if (all->excluding)
        PMAINT_TRY(pmaint__pattern_matches(&is_excluded, all->excluding, table.name));
    if (is_included && !is_excluded)
        PMAINT_PUSH(all->chosen, all->pool, table);
    return NULL;
}

static pmaint_error *add_database(const selector *all, const char *database)
{
    pmaint_result *tables;
    pmaint_error *err;

    pmaint_catalog_list_tables(&tables, all->catalog, database, NULL, &err);
    for (size_t i = 0; !err && i < pmaint_result_row_count(tables); i++)
        err = consider(all, database, name_at(tables, i));
    pmaint_result_free(tables);
    return err;
}

/* A database that cannot be listed must not stop the others. One that was just dropped is fine. */
static pmaint_error *try_database(const selector *all, const char *database)
{
    pmaint_error *problem = pmaint__ignore(add_database(all, database), PMAINT_ENOTFOUND);
    pmaint_selected whole;

    if (!problem)
        return NULL;
    PMAINT_TRY(pmaint__pool_own(all->pool, problem, free_error));
    PMAINT_TRY(describe(&whole, database, "*", all->pool));
    whole.unlisted = problem;
    PMAINT_PUSH(all->chosen, all->pool, whole);
    return NULL;
}

static pmaint_error *add_catalog(const selector *all)
{
    pmaint_result *databases;
    pmaint_error *err;

    pmaint_catalog_list_databases(&databases, all->catalog, NULL, &err);
    for (size_t i = 0; !err && i < pmaint_result_row_count(databases); i++)
        err = try_database(all, name_at(databases, i));
    pmaint_result_free(databases);
    return err;
}

static pmaint_error *compile(const pmaint_pattern **out, const char *expression, apr_pool_t *pool)
{
    PMAINT_NEED(expression);
    return pmaint__pattern_compile(out, expression, pool);
}

pmaint_error *pmaint__select_tables(pmaint_selection *out, pmaint_catalog *catalog,
                                    const char *database, const pmaint_table_filter *filter,
                                    apr_pool_t *pool)
{
    selector all = {.chosen = out, .catalog = catalog, .pool = pool};
    pmaint_table_filter given;

    *out = (pmaint_selection){0};
    PMAINT_TRY(pmaint__copy_options(&given, sizeof given, filter,
                                    PMAINT_TABLE_FILTER_INCLUDING | PMAINT_TABLE_FILTER_EXCLUDING));
    if (given.set & PMAINT_TABLE_FILTER_INCLUDING)
        PMAINT_TRY_AS(compile(&all.including, given.including, pool), "including_tables");
    if (given.set & PMAINT_TABLE_FILTER_EXCLUDING)
        PMAINT_TRY_AS(compile(&all.excluding, given.excluding, pool), "excluding_tables");
    return database ? add_database(&all, database) : add_catalog(&all);
}

pmaint_error *pmaint__select_table(pmaint_selection *out, const char *database, const char *table,
                                   apr_pool_t *pool)
{
    pmaint_selected only;

    *out = (pmaint_selection){0};
    PMAINT_NEED(database);
    PMAINT_TRY(describe(&only, database, table, pool));
    PMAINT_PUSH(out, pool, only);
    return NULL;
}

static pmaint_error *as_result(pmaint_result **out, const pmaint_selection *tables)
{
    static const pmaint_column COLUMNS[] = {{"database", PMAINT_TYPE_TEXT},
                                            {"table", PMAINT_TYPE_TEXT},
                                            {"error", PMAINT_TYPE_TEXT},
                                            {0}};

    PMAINT_TRY(pmaint__result_create(out, COLUMNS));
    for (size_t i = 0; i < tables->count; i++) {
        const pmaint_selected *its = &tables->items[i];
        const pmaint_value row[] = {
            pmaint__text(its->database), pmaint__text(its->table),
            pmaint__text(its->unlisted ? pmaint_error_message(its->unlisted) : NULL)};

        PMAINT_TRY(pmaint__result_add_row(*out, row));
    }
    return NULL;
}

static pmaint_error *list_selected(pmaint_result **out, pmaint_catalog *catalog,
                                   const char *database, const pmaint_table_filter *filter,
                                   const pmaint_call *call)
{
    pmaint_selection tables;
    apr_pool_t *pool;

    PMAINT_NEED(out);
    *out = NULL;
    PMAINT_NEED(catalog);
    PMAINT_TRY(pmaint__pool_create(&pool, NULL));

    pmaint_watch before = pmaint__watch((pmaint_watch){call, catalog->context});
    pmaint_error *err = pmaint__select_tables(&tables, catalog, database, filter, pool);
    pmaint__watch(before);
    /* Or a cancellation would pass for databases that cannot be listed. */
    err = pmaint__first(err, pmaint__call_check(call, catalog->context));
    if (!err)
        err = as_result(out, &tables);
    if (err) {
        pmaint_result_free(*out);
        *out = NULL;
    }
    apr_pool_destroy(pool);
    return err;
}

pmaint_status pmaint_select_tables(pmaint_result **out, pmaint_catalog *catalog,
                                   const char *database, const pmaint_table_filter *filter,
                                   pmaint_call *call, pmaint_error **err)
{
    return pmaint__return(list_selected(out, catalog, database, filter, call), err);
}

pmaint_table_filter pmaint__filter_of(const pmaint_arguments *arguments)
{
    pmaint_table_filter filter = PMAINT_TABLE_FILTER_INIT;

    filter.including = pmaint__argument_text(arguments, "including_tables");
    filter.excluding = pmaint__argument_text(arguments, "excluding_tables");
    filter.set = (filter.including ? PMAINT_TABLE_FILTER_INCLUDING : 0) |
                 (filter.excluding ? PMAINT_TABLE_FILTER_EXCLUDING : 0);
    return filter;
}
