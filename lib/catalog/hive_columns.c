#include "catalog/hive_columns.h"

#include "base/utf8.h"
#include "catalog/hive_objects.h"
#include "format/json.h"
#include "format/options.h"
#include "rows/type.h"

#define LONGEST_CHAR 255
#define LONGEST_VARCHAR 65535
#define LONGEST_COMMENT 255
#define ELLIPSIS "..."

typedef struct speller {
    pmaint_buffer text;
    bool for_hive2;
    apr_pool_t *pool;
} speller;

static pmaint_error *say(speller *to, const char *text)
{
    return pmaint__append(&to->text, pmaint__bytes(text), to->pool);
}

static bool is_word(const char *spelling, const char *word)
{
    const char *rest = pmaint__after_prefix(spelling, word);

    return rest && (!*rest || *rest == ' ');
}

static pmaint_error *spell_scalar(speller *to, const char *spelling)
{
    static const char *const NAMES[] = {
        [PMAINT_BOOLEAN] = "boolean",
        [PMAINT_TINYINT] = "tinyint",
        [PMAINT_SMALLINT] = "smallint",
        [PMAINT_INT] = "int",
        [PMAINT_BIGINT] = "bigint",
        [PMAINT_FLOAT] = "float",
        [PMAINT_DOUBLE] = "double",
        [PMAINT_STRING] = "string",
        [PMAINT_BINARY] = "binary",
        [PMAINT_DATE] = "date",
        [PMAINT_TIME] = "string",
        [PMAINT_TIMESTAMP] = "timestamp",
        [PMAINT_LOCAL_TIMESTAMP] = "timestamp",
    };
    pmaint_row_type type = pmaint__scalar_type("", spelling);
    pmaint_data_type scalar = type.scalar;

    if (is_word(spelling, "BLOB"))
        return say(to, "binary");
    if (is_word(spelling, "VARIANT"))
        return say(to, "struct<value:binary,metadata:binary>");
    if (scalar.root == PMAINT_OTHER_TYPE)
        return pmaint__fail(PMAINT_EUNSUPPORTED, "Hive has no type for %s", spelling);
    if (scalar.root == PMAINT_DECIMAL)
        return pmaint__append_format(&to->text, to->pool, "decimal(%d,%d)", scalar.precision,
                                     scalar.scale);
    if (scalar.root == PMAINT_STRING &&
        scalar.precision <= (type.is_padded ? LONGEST_CHAR : LONGEST_VARCHAR))
        return pmaint__append_format(&to->text, to->pool, "%s(%d)",
                                     type.is_padded ? "char" : "varchar", scalar.precision);
    if (scalar.root == PMAINT_LOCAL_TIMESTAMP && !to->for_hive2)
        return say(to, "timestamp with local time zone");
    return say(to, NAMES[scalar.root]);
}

static pmaint_error *spell(speller *to, const json_t *type, int depth);

static pmaint_error *spell_row(speller *to, const json_t *fields, int depth)
{
    const char *name;

    PMAINT_TRY(say(to, "struct<"));
    for (size_t i = 0; i < json_array_size(fields); i++) {
        const json_t *field = json_array_get(fields, i);

        PMAINT_TRY(pmaint__json_string(&name, field, "name", PMAINT_REQUIRED, to->pool));
        PMAINT_TRY(pmaint__append_format(&to->text, to->pool, "%s%s:", i ? "," : "", name));
        PMAINT_TRY(spell(to, json_object_get(field, "type"), depth));
    }
    return say(to, ">");
}

/* `before`, the type that `type` has at `key`, and `after`. */
static pmaint_error *spell_part(speller *to, const char *before, const json_t *type,
                                const char *key, const char *after, int depth)
{
    PMAINT_TRY(say(to, before));
    PMAINT_TRY(spell(to, json_object_get(type, key), depth));
    return say(to, after);
}

static pmaint_error *spell(speller *to, const json_t *type, int depth)
{
    const char *word =
        json_string_value(json_is_object(type) ? json_object_get(type, "type") : type);

    if (!word)
        return pmaint__fail(PMAINT_ECORRUPT, "a type is missing");
    if (depth >= PMAINT_MAX_NESTING)
        return pmaint__fail(PMAINT_EUNSUPPORTED, "it is nested too deeply");
    if (is_word(word, "ROW"))
        return spell_row(to, json_object_get(type, "fields"), depth + 1);
    if (is_word(word, "ARRAY") || is_word(word, "VECTOR"))
        return spell_part(to, "array<", type, "element", ">", depth + 1);
    if (is_word(word, "MULTISET"))
        return spell_part(to, "map<", type, "element", ",int>", depth + 1);
    if (!is_word(word, "MAP"))
        return spell_scalar(to, word);
    PMAINT_TRY(spell_part(to, "map<", type, "key", ",", depth + 1));
    return spell_part(to, "", type, "value", ">", depth + 1);
}

static pmaint_error *read_column(pmaint_hive_column *out, const json_t *field, apr_pool_t *pool)
{
    speller newer = {.pool = pool}, older = {.for_hive2 = true, .pool = pool};

    PMAINT_TRY(pmaint__json_string(&out->name, field, "name", PMAINT_REQUIRED, pool));
    PMAINT_TRY(pmaint__json_string(&out->comment, field, "description", PMAINT_OPTIONAL, pool));
    PMAINT_TRY_AS(spell(&newer, json_object_get(field, "type"), 0), "column '%s'", out->name);
    PMAINT_TRY(spell(&older, json_object_get(field, "type"), 0));
    out->type = pmaint__buffer_text(&newer.text);
    out->hive2_type = pmaint__buffer_text(&older.text);
    return NULL;
}

/* One line, of a length that the metastore can store. Like Java, that counts UTF-16 units. */
static pmaint_error *fit_comment(const char **comment, apr_pool_t *pool)
{
    size_t size = strlen(*comment), units = 0, kept = 0;
    char *line;

    PMAINT_ALLOC(line, size + sizeof ELLIPSIS, pool);
    memcpy(line, *comment, size + 1);
    for (size_t at = 0; at < size;) {
        bool valid;
        size_t width = pmaint__measure_character(&valid, (unsigned char *)line + at, size - at);

        if (line[at] == '\n' || line[at] == '\r')
            line[at] = ' ';
        at += width;
        units += width == 4 ? 2 : 1;
        if (units <= LONGEST_COMMENT - strlen(ELLIPSIS))
            kept = at;
    }
    if (units > LONGEST_COMMENT)
        memcpy(line + kept, ELLIPSIS, sizeof ELLIPSIS);
    *comment = line;
    return NULL;
}

static pmaint_error *sort_out(pmaint_hive_columns *columns, pmaint_hive_columns *keys,
                              const pmaint_fields *key_fields, const json_t *fields,
                              apr_pool_t *pool)
{
    for (size_t i = 0; i < key_fields->count; i++)
        PMAINT_PUSH(keys, pool, (pmaint_hive_column){key_fields->items[i].name});
    for (size_t i = 0; i < json_array_size(fields); i++) {
        pmaint_hive_column column;
        bool is_key = false;

        PMAINT_TRY(read_column(&column, json_array_get(fields, i), pool));
        for (size_t key = 0; key < keys->count; key++) {
            if (pmaint__equal(keys->items[key].name, column.name)) {
                keys->items[key] = column;
                is_key = true;
            }
        }
        if (is_key)
            continue;
        if (column.comment)
            PMAINT_TRY(fit_comment(&column.comment, pool));
        PMAINT_PUSH(columns, pool, column);
    }
    return NULL;
}

pmaint_error *pmaint__hive_columns(pmaint_hive_columns *columns, pmaint_hive_columns *keys,
                                   const pmaint_schema *schema, apr_pool_t *pool)
{
    const char *tag_key = pmaint__option_text(schema->options, "metastore.tag-to-partition");
    bool lists_partitions;
    json_t *root;

    *columns = *keys = (pmaint_hive_columns){0};
    PMAINT_TRY(
        pmaint__option_flag(&lists_partitions, schema->options, "metastore.partitioned-table"));
    PMAINT_TRY(pmaint__json_parse(&root, schema->json));

    pmaint_error *err =
        sort_out(columns, keys, lists_partitions ? &schema->partition_keys : &(pmaint_fields){0},
                 json_object_get(root, "fields"), pool);
    json_decref(root);
    if (err || !tag_key || keys->count)
        return err;
    if (schema->partition_keys.count)
        return pmaint__fail(PMAINT_EUNSUPPORTED,
                            "a partitioned table cannot have metastore.tag-to-partition");
    PMAINT_PUSH(keys, pool, (pmaint_hive_column){tag_key, "string", "string"});
    return NULL;
}

void pmaint__hive_put_columns(pmaint_thrift_writer *to, int id, const pmaint_hive_columns *columns)
{
    pmaint__thrift_begin_list(to, id, PMAINT_THRIFT_STRUCT, columns->count);
    for (size_t i = 0; i < columns->count; i++) {
        pmaint__thrift_put_text(to, PMAINT_HIVE_COLUMN_NAME, columns->items[i].name);
        pmaint__thrift_put_text(to, PMAINT_HIVE_COLUMN_TYPE, columns->items[i].type);
        pmaint__thrift_put_text(to, PMAINT_HIVE_COLUMN_COMMENT, columns->items[i].comment);
        pmaint__thrift_end_struct(to);
    }
}

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static bool has_text(const pmaint_thrift *column, int id, const char *text)
{
    return pmaint__equal_ignoring_case(or_empty(pmaint__thrift_text_at(column, id)), text);
}

bool pmaint__hive_has_names(const pmaint_thrift *list, const pmaint_hive_columns *columns)
{
    const pmaint_thrift *theirs = pmaint__thrift_items(list);

    for (size_t i = 0; i < columns->count; i++, theirs = theirs->next)
        if (!theirs || !has_text(theirs, PMAINT_HIVE_COLUMN_NAME, columns->items[i].name))
            return false;
    return !theirs;
}

bool pmaint__hive_has_columns(const pmaint_thrift *list, const pmaint_hive_columns *columns)
{
    const pmaint_hive_column *ours = columns->items;

    if (!pmaint__hive_has_names(list, columns))
        return false;
    for (const pmaint_thrift *at = pmaint__thrift_items(list); at; at = at->next, ours++) {
        const char *comment = pmaint__thrift_text_at(at, PMAINT_HIVE_COLUMN_COMMENT);

        if (!has_text(at, PMAINT_HIVE_COLUMN_TYPE, ours->type) &&
            !has_text(at, PMAINT_HIVE_COLUMN_TYPE, ours->hive2_type))
            return false;
        if (!pmaint__equal(or_empty(comment), or_empty(ours->comment)))
            return false;
    }
    return true;
}
