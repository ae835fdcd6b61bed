#include "catalog/thrift.h"

static void put_bytes(pmaint_thrift_writer *to, pmaint_bytes bytes)
{
    if (to->has_failed || !bytes.size)
        return;

    pmaint_error *err = pmaint__append(&to->bytes, bytes, to->pool);
    to->has_failed = err != NULL;
    pmaint_error_free(err);
}

static void put_number(pmaint_thrift_writer *to, int64_t number, size_t width)
{
    char bytes[8];

    for (size_t i = 0; i < width; i++)
        bytes[i] = (char)((uint64_t)number >> 8 * (width - 1 - i));
    put_bytes(to, (pmaint_bytes){bytes, width});
}

static void put_string(pmaint_thrift_writer *to, pmaint_bytes bytes)
{
    put_number(to, (int64_t)bytes.size, 4);
    put_bytes(to, bytes);
}

static void begin(pmaint_thrift_writer *to, int id, int type)
{
    if (id == PMAINT_THRIFT_ITEM)
        return;
    put_number(to, type, 1);
    put_number(to, id, 2);
}

void pmaint__thrift_put_integer(pmaint_thrift_writer *to, int id, pmaint_thrift_type type,
                                int64_t value)
{
    begin(to, id, type);
    put_number(to, value, pmaint__thrift_width(type));
}

void pmaint__thrift_put_text(pmaint_thrift_writer *to, int id, const char *text)
{
    if (!text)
        return;
    begin(to, id, PMAINT_THRIFT_STRING);
    put_string(to, pmaint__bytes(text));
}

void pmaint__thrift_begin_list(pmaint_thrift_writer *to, int id, pmaint_thrift_type type,
                               size_t count)
{
    begin(to, id, PMAINT_THRIFT_LIST);
    put_number(to, type, 1);
    put_number(to, (int64_t)count, 4);
}

void pmaint__thrift_put_texts(pmaint_thrift_writer *to, int id, const char *const *texts,
                              size_t count)
{
    pmaint__thrift_begin_list(to, id, PMAINT_THRIFT_STRING, count);
    for (size_t i = 0; i < count; i++)
        put_string(to, pmaint__bytes(texts[i]));
}

static bool is_replaced(const pmaint_thrift *key, const pmaint_properties *changes,
                        const pmaint_properties *omitted)
{
    const char *text = pmaint__thrift_text(key);

    return text && (pmaint_properties_get(changes, text) || pmaint_properties_get(omitted, text));
}

void pmaint__thrift_put_merged(pmaint_thrift_writer *to, int id, const pmaint_thrift *old,
                               const pmaint_properties *changes, const pmaint_properties *omitted)
{
    const pmaint_thrift *first = old && old->type == PMAINT_THRIFT_MAP ? old->first : NULL;
    size_t count = pmaint_properties_count(changes);

    for (const pmaint_thrift *key = first; key; key = key->next->next)
        count += !is_replaced(key, changes, omitted);
    begin(to, id, PMAINT_THRIFT_MAP);
    put_number(to, PMAINT_THRIFT_STRING, 1);
    put_number(to, PMAINT_THRIFT_STRING, 1);
    put_number(to, (int64_t)count, 4);
    for (const pmaint_thrift *key = first; key; key = key->next->next) {
        if (is_replaced(key, changes, omitted))
            continue;
        put_string(to, pmaint__thrift_bytes(key));
        put_string(to, pmaint__thrift_bytes(key->next));
    }
    for (size_t i = 0; i < pmaint_properties_count(changes); i++) {
        put_string(to, pmaint__bytes(pmaint_properties_key(changes, i)));
        put_string(to, pmaint__bytes(pmaint_properties_value(changes, i)));
    }
}

void pmaint__thrift_put_properties(pmaint_thrift_writer *to, int id, const pmaint_properties *map)
{
    pmaint__thrift_put_merged(to, id, NULL, map, NULL);
}

void pmaint__thrift_begin_struct(pmaint_thrift_writer *to, int id)
{
    begin(to, id, PMAINT_THRIFT_STRUCT);
}

void pmaint__thrift_end_struct(pmaint_thrift_writer *to)
{
    put_number(to, PMAINT_THRIFT_STOP, 1);
}

static void put_value(pmaint_thrift_writer *to, const pmaint_thrift *value)
{
    if (pmaint__thrift_width(value->type)) {
        put_number(to, value->integer, pmaint__thrift_width(value->type));
    } else if (value->type == PMAINT_THRIFT_STRING) {
        put_string(to, pmaint__thrift_bytes(value));
    } else if (value->type == PMAINT_THRIFT_STRUCT) {
        pmaint__thrift_put_fields(to, value, 0);
        pmaint__thrift_end_struct(to);
    } else {
        if (value->type == PMAINT_THRIFT_MAP)
            put_number(to, value->key_type, 1);
        put_number(to, value->item_type, 1);
        put_number(to, value->integer, 4);
        for (const pmaint_thrift *item = value->first; item; item = item->next)
            put_value(to, item);
    }
}

void pmaint__thrift_put_fields(pmaint_thrift_writer *to, const pmaint_thrift *structure,
                               uint64_t omit)
{
    if (!structure || structure->type != PMAINT_THRIFT_STRUCT)
        return;
    for (const pmaint_thrift *field = structure->first; field; field = field->next) {
        if (field->id >= 0 && field->id < 64 && (omit & PMAINT_THRIFT_BIT(field->id)))
            continue;
        begin(to, field->id, field->type);
        put_value(to, field);
    }
}

pmaint_error *pmaint__thrift_finish(pmaint_bytes *out, const pmaint_thrift_message *header,
                                    const pmaint_thrift_writer *fields)
{
    pmaint_thrift_writer whole = {fields->pool, .has_failed = fields->has_failed};

    put_number(&whole, PMAINT_THRIFT_VERSION | header->kind, 4);
    put_string(&whole, pmaint__bytes(header->method));
    put_number(&whole, header->sequence, 4);
    put_bytes(&whole, (pmaint_bytes){fields->bytes.items, fields->bytes.count});
    pmaint__thrift_end_struct(&whole);
    *out = (pmaint_bytes){whole.bytes.items, whole.bytes.count};
    return whole.has_failed ? pmaint__out_of_memory() : NULL;
}
