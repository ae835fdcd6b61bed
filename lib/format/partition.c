#include "format/partition.h"

#include "format/value_text.h"

static bool is_java_whitespace(uint32_t code)
{
    return (code >= 0x09 && code <= 0x0d) || (code >= 0x1c && code <= 0x20) || code == 0x1680 ||
           (code >= 0x2000 && code <= 0x200a && code != 0x2007) || code == 0x2028 ||
           code == 0x2029 || code == 0x205f || code == 0x3000;
}

/* In UTF-8 each whitespace character takes one byte or three. */
bool pmaint__is_blank_value(pmaint_bytes text)
{
    const unsigned char *bytes = (const unsigned char *)text.data;

    for (size_t i = 0; i < text.size; i++) {
        uint32_t code = bytes[i];

        if (code >> 4 == 0xe && i + 2 < text.size) {
            code = (code & 0xf) << 12 | (bytes[i + 1] & 0x3fu) << 6 | (bytes[i + 2] & 0x3fu);
            i += 2;
        }
        if (!is_java_whitespace(code))
            return false;
    }
    return true;
}

static pmaint_error *append_escaped(pmaint_buffer *path, pmaint_bytes text, char end,
                                    apr_pool_t *pool)
{
    static const char HEX[] = "0123456789ABCDEF";

    for (size_t i = 0; i < text.size; i++) {
        unsigned char c = (unsigned char)text.data[i];
        const char escape[] = {'%', HEX[c >> 4], HEX[c & 0xf]};
        bool special = c < 0x20 || c == 0x7f || strchr("\"#%'*/:=?\\{}[]^", c);

        PMAINT_TRY(pmaint__append(
            path, special ? (pmaint_bytes){escape, 3} : (pmaint_bytes){text.data + i, 1}, pool));
    }
    return pmaint__append(path, (pmaint_bytes){&end, 1}, pool);
}

pmaint_error *pmaint__append_partition_level(pmaint_buffer *path,
                                             const pmaint_partitioning *partitioning, size_t key,
                                             pmaint_bytes text, apr_pool_t *pool)
{
    if (pmaint__is_blank_value(text))
        text = pmaint__bytes(partitioning->default_name);
    PMAINT_TRY(append_escaped(path, pmaint__bytes(partitioning->keys.items[key].name), '=', pool));
    return append_escaped(path, text, '/', pool);
}

static pmaint_error *value_of(pmaint_datum *out, const pmaint_binary_row *row, size_t index,
                              pmaint_data_type type)
{
    if (pmaint__binary_row_get(out, row, index, type))
        return NULL;
    return type.root == PMAINT_OTHER_TYPE
               ? pmaint__fail(PMAINT_EUNSUPPORTED, "this release does not know its type")
               : pmaint__fail(PMAINT_ECORRUPT, "its value is malformed");
}

pmaint_error *pmaint__partition_prefix(const char **out, const pmaint_field *key, apr_pool_t *pool)
{
    pmaint_buffer prefix = {0};

    PMAINT_TRY(append_escaped(&prefix, pmaint__bytes(key->name), '=', pool));
    *out = pmaint__buffer_text(&prefix);
    return NULL;
}

static pmaint_error *text_of(pmaint_bytes *out, const pmaint_partitioning *partitioning,
                             const pmaint_binary_row *row, size_t index, apr_pool_t *pool)
{
    pmaint_data_type type = partitioning->keys.items[index].type;
    pmaint_datum value;

    PMAINT_TRY(value_of(&value, row, index, type));
    return pmaint__value_text(out, &value, type, partitioning->legacy_names, partitioning->zone,
                              pool);
}

static pmaint_error *open_partition(pmaint_binary_row *row, const pmaint_fields *keys,
                                    pmaint_bytes partition)
{
    if (!pmaint__binary_row_open(row, partition))
        return pmaint__fail(PMAINT_ECORRUPT, "a partition's %zu bytes are not a whole row",
                            partition.size);
    if (row->arity != keys->count)
        return pmaint__fail(PMAINT_ECORRUPT,
                            "a partition has %zu values, but the table has %zu partition keys",
                            row->arity, keys->count);
    return NULL;
}

pmaint_error *pmaint__partition_read(const pmaint_datum **out, const pmaint_fields *keys,
                                     pmaint_bytes partition, apr_pool_t *pool)
{
    pmaint_binary_row row;
    pmaint_datum *values;

    PMAINT_TRY(open_partition(&row, keys, partition));
    PMAINT_ALLOC(values, keys->count, pool);
    for (size_t i = 0; i < keys->count; i++)
        PMAINT_TRY_AS(value_of(&values[i], &row, i, keys->items[i].type),
                      "cannot read partition key '%s'", keys->items[i].name);
    *out = values;
    return NULL;
}

pmaint_error *pmaint__partition_directory(const char **out, const pmaint_partitioning *partitioning,
                                          pmaint_bytes partition, apr_pool_t *pool)
{
    const pmaint_fields *keys = &partitioning->keys;
    pmaint_buffer path = {0};
    pmaint_binary_row row;
    pmaint_bytes text;

    PMAINT_TRY(open_partition(&row, keys, partition));
    for (size_t i = 0; i < keys->count; i++) {
        PMAINT_TRY_AS(text_of(&text, partitioning, &row, i, pool),
                      "cannot name the directory of partition key '%s'", keys->items[i].name);
        PMAINT_TRY(pmaint__append_partition_level(&path, partitioning, i, text, pool));
    }
    *out = pmaint__buffer_text(&path);
    return NULL;
}

pmaint_error *pmaint__partition_values(pmaint_properties **out,
                                       const pmaint_partitioning *partitioning,
                                       pmaint_bytes partition, apr_pool_t *pool)
{
    const pmaint_fields *keys = &partitioning->keys;
    pmaint_binary_row row;
    pmaint_bytes text;
    const char *value;

    PMAINT_TRY(open_partition(&row, keys, partition));
    PMAINT_TRY(pmaint__properties_create(out, NULL, pool));
    for (size_t i = 0; i < keys->count; i++) {
        PMAINT_TRY_AS(text_of(&text, partitioning, &row, i, pool), "cannot show partition key '%s'",
                      keys->items[i].name);
        PMAINT_TRY(pmaint__copy(&value, text, pool));
        PMAINT_TRY(pmaint__properties_set(*out, keys->items[i].name,
                                          value ? value : partitioning->default_name));
    }
    return NULL;
}

pmaint_error *pmaint__partition_listed_values(pmaint_properties **out,
                                              const pmaint_partitioning *partitioning,
                                              pmaint_bytes partition, apr_pool_t *pool)
{
    PMAINT_TRY(pmaint__partition_values(out, partitioning, partition, pool));
    for (size_t i = 0; i < pmaint_properties_count(*out); i++)
        if (pmaint__is_blank_value(pmaint__bytes(pmaint_properties_value(*out, i))))
            PMAINT_TRY(pmaint__properties_set(*out, pmaint_properties_key(*out, i),
                                              partitioning->default_name));
    return NULL;
}

pmaint_error *pmaint__directory_of_values(const char **out, const pmaint_properties *values,
                                          apr_pool_t *pool)
{
    pmaint_buffer path = {0};

    for (size_t i = 0; i < pmaint_properties_count(values); i++) {
        PMAINT_TRY(
            append_escaped(&path, pmaint__bytes(pmaint_properties_key(values, i)), '=', pool));
        PMAINT_TRY(
            append_escaped(&path, pmaint__bytes(pmaint_properties_value(values, i)), '/', pool));
    }
    *out = pmaint__buffer_text(&path);
    return NULL;
}

pmaint_error *pmaint__partition_label(const char **out, const pmaint_partitioning *partitioning,
                                      pmaint_bytes partition, apr_pool_t *pool)
{
    pmaint_properties *values;
    pmaint_buffer label = {0};

    PMAINT_TRY(pmaint__partition_values(&values, partitioning, partition, pool));
    for (size_t i = 0; i < pmaint_properties_count(values); i++)
        PMAINT_TRY(pmaint__append_format(&label, pool, "%s%s=%s", i ? ", " : "",
                                         pmaint_properties_key(values, i),
                                         pmaint_properties_value(values, i)));
    *out = pmaint__buffer_text(&label);
    return NULL;
}

/* A value, or a row of them, with its bounds. */
enum { VALUE, MIN, MAX, PARTS };

/* Writers may differ on where NaN and -0.0 belong, and on whether a byte has a sign. */
static bool has_one_order(pmaint_data_type type)
{
    return type.root != PMAINT_OTHER_TYPE && type.root != PMAINT_FLOAT &&
           type.root != PMAINT_DOUBLE && type.root != PMAINT_BINARY;
}

static bool lies_outside(const pmaint_datum part[PARTS], pmaint_data_type type)
{
    pmaint_datum head = part[VALUE];

    /* A string bound may have been cut short, so it says nothing of what lies beyond its end. */
    head.bytes.size = PMAINT_MIN(head.bytes.size, part[MAX].bytes.size);
    return pmaint__datum_order(&part[VALUE], &part[MIN], type) < 0 ||
           pmaint__datum_order(&head, &part[MAX], type) > 0;
}

bool pmaint__partition_may_lie_in(const pmaint_fields *keys, pmaint_bytes partition,
                                  const pmaint_stats *bounds)
{
    const pmaint_bytes bytes[PARTS] = {partition, bounds->min, bounds->max};
    pmaint_binary_row rows[PARTS];
    bool excluded = false;

    if (!bounds->null_counts || bounds->null_count_count != keys->count)
        return true;
    for (size_t i = 0; i < PARTS; i++)
        if (!pmaint__binary_row_open(&rows[i], bytes[i]) || rows[i].arity != keys->count)
            return true;

    /* Every key is read, since one that is malformed discredits the others. */
    for (size_t key = 0; key < keys->count; key++) {
        pmaint_data_type type = keys->items[key].type;
        pmaint_datum part[PARTS];

        if (!has_one_order(type))
            continue;
        for (size_t i = 0; i < PARTS; i++)
            if (!pmaint__binary_row_get(&part[i], &rows[i], key, type))
                return true;
        if (bounds->null_counts[key] < 0 || part[MIN].is_null || part[MAX].is_null)
            continue;
        if (pmaint__datum_order(&part[MIN], &part[MAX], type) > 0)
            return true;
        /* A null is never ruled out: few partitions have one, and so no count need be right. */
        excluded |= !part[VALUE].is_null && lies_outside(part, type);
    }
    return !excluded;
}
