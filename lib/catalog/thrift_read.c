#include "catalog/thrift.h"

#define MAX_METHOD_SIZE 256

typedef struct reader {
    pmaint_thrift_source source;
    void *payload;
    apr_pool_t *pool;
    int64_t bytes_left, values_left;
} reader;

size_t pmaint__thrift_width(int type)
{
    switch (type) {
    case PMAINT_THRIFT_BOOL:
    case PMAINT_THRIFT_BYTE:
        return 1;
    case PMAINT_THRIFT_I16:
        return 2;
    case PMAINT_THRIFT_I32:
        return 4;
    case PMAINT_THRIFT_I64:
    case PMAINT_THRIFT_DOUBLE:
        return 8;
    default:
        return 0;
    }
}

static pmaint_error *spend(reader *from, int64_t bytes)
{
    if (bytes > from->bytes_left)
        return pmaint__fail(PMAINT_ECORRUPT, "its reply is larger than the limit of %d MiB",
                            PMAINT_THRIFT_MAX_BYTES >> 20);
    from->bytes_left -= bytes;
    return NULL;
}

static pmaint_error *too_many_values(void)
{
    return pmaint__fail(PMAINT_ECORRUPT, "its reply has more values than the limit of %d",
                        PMAINT_THRIFT_MAX_VALUES);
}

static pmaint_error *read_integer(int64_t *out, reader *from, size_t width)
{
    unsigned char bytes[8];

    PMAINT_TRY(spend(from, (int64_t)width));
    PMAINT_TRY(from->source(from->payload, bytes, width));

    uint64_t bits = bytes[0] & 0x80 ? UINT64_MAX : 0;
    for (size_t i = 0; i < width; i++)
        bits = bits << 8 | bytes[i];
    *out = (int64_t)bits;
    return NULL;
}

static pmaint_error *read_type(uint8_t *out, reader *from)
{
    PMAINT_TRY(spend(from, 1));
    return from->source(from->payload, out, 1);
}

static pmaint_error *read_length(int64_t *out, reader *from)
{
    PMAINT_TRY(read_integer(out, from, 4));
    return *out < 0 ? pmaint__fail(PMAINT_ECORRUPT, "its reply has a negative length") : NULL;
}

/* Memory follows the bytes that arrive, and not the length that is claimed. */
static pmaint_error *read_string(const char **out, reader *from, int64_t size)
{
    pmaint_buffer text = {0};
    char block[4096];

    PMAINT_TRY(spend(from, size));
    for (size_t left = (size_t)size; left > 0;) {
        pmaint_bytes part = {block, PMAINT_MIN(left, sizeof block)};

        PMAINT_TRY(from->source(from->payload, block, part.size));
        if (part.size == (size_t)size)
            return pmaint__copy(out, part, from->pool);
        PMAINT_TRY(pmaint__append(&text, part, from->pool));
        left -= part.size;
    }
    *out = pmaint__buffer_text(&text);
    return NULL;
}

static pmaint_error *read_value(pmaint_thrift **out, reader *from, uint8_t type, int depth);

static pmaint_error *read_fields(pmaint_thrift *structure, reader *from, int depth)
{
    for (const pmaint_thrift **link = &structure->first;;) {
        pmaint_thrift *field;
        uint8_t type;
        int64_t id;

        PMAINT_TRY(read_type(&type, from));
        if (type == PMAINT_THRIFT_STOP)
            return NULL;
        PMAINT_TRY(read_integer(&id, from, 2));
        PMAINT_TRY(read_value(&field, from, type, depth + 1));
        field->id = (int16_t)id;
        *link = field;
        link = &field->next;
    }
}

static pmaint_error *read_items(pmaint_thrift *collection, reader *from, int depth)
{
    bool is_map = collection->type == PMAINT_THRIFT_MAP;
    const pmaint_thrift **link = &collection->first;

    if (is_map)
        PMAINT_TRY(read_type(&collection->key_type, from));
    PMAINT_TRY(read_type(&collection->item_type, from));
    PMAINT_TRY(read_length(&collection->integer, from));

    int64_t count = collection->integer * (is_map ? 2 : 1);
    if (count > from->values_left)
        return too_many_values();
    for (int64_t i = 0; i < count; i++) {
        uint8_t type = is_map && i % 2 == 0 ? collection->key_type : collection->item_type;
        pmaint_thrift *item;

        PMAINT_TRY(read_value(&item, from, type, depth + 1));
        *link = item;
        link = &item->next;
    }
    return NULL;
}

static pmaint_error *read_value(pmaint_thrift **out, reader *from, uint8_t type, int depth)
{
    pmaint_thrift *value;

    if (depth > PMAINT_THRIFT_MAX_DEPTH)
        return pmaint__fail(PMAINT_ECORRUPT, "its reply is nested deeper than the limit of %d",
                            PMAINT_THRIFT_MAX_DEPTH);
    if (from->values_left-- == 0)
        return too_many_values();
    PMAINT_ALLOC(value, 1, from->pool);
    value->type = type;
    *out = value;
    if (pmaint__thrift_width(type))
        return read_integer(&value->integer, from, pmaint__thrift_width(type));
    switch (type) {
    case PMAINT_THRIFT_STRING:
        PMAINT_TRY(read_length(&value->integer, from));
        return read_string(&value->data, from, value->integer);
    case PMAINT_THRIFT_STRUCT:
        return read_fields(value, from, depth);
    case PMAINT_THRIFT_MAP:
    case PMAINT_THRIFT_SET:
    case PMAINT_THRIFT_LIST:
        return read_items(value, from, depth);
    default:
        return pmaint__fail(PMAINT_ECORRUPT, "its reply has a value of the unknown type %d", type);
    }
}

static pmaint_error *other_protocol(uint32_t start)
{
    if (start == ('H' << 24 | 'T' << 16 | 'T' << 8 | 'P'))
        return pmaint__fail(PMAINT_ECORRUPT, "it speaks HTTP, not Thrift");
    if (start >> 16 == 0x1503 || start >> 16 == 0x1603)
        return pmaint__fail(PMAINT_ECORRUPT, "it speaks TLS, which is not supported");
    return pmaint__fail(PMAINT_ECORRUPT,
                        "it speaks another protocol than plain binary Thrift: its reply starts "
                        "with the bytes %08" PRIx32,
                        start);
}

pmaint_error *pmaint__thrift_read(pmaint_thrift_message *out, pmaint_thrift_source source,
                                  void *payload, apr_pool_t *pool)
{
    reader from = {source, payload, pool, PMAINT_THRIFT_MAX_BYTES, PMAINT_THRIFT_MAX_VALUES};
    int64_t start, size, sequence;
    pmaint_thrift *body;

    PMAINT_TRY(read_integer(&start, &from, 4));

    uint32_t kind = (uint32_t)start ^ PMAINT_THRIFT_VERSION;
    if (kind < PMAINT_THRIFT_CALL || kind > PMAINT_THRIFT_EXCEPTION)
        return other_protocol((uint32_t)start);
    PMAINT_TRY(read_length(&size, &from));
    if (size > MAX_METHOD_SIZE)
        return pmaint__fail(PMAINT_ECORRUPT, "its reply names a method of %" PRId64 " bytes", size);
    PMAINT_TRY(read_string(&out->method, &from, size));
    if (strlen(out->method) != (size_t)size)
        return pmaint__fail(PMAINT_ECORRUPT, "its reply names a method that is no text");
    PMAINT_TRY(read_integer(&sequence, &from, 4));
    PMAINT_TRY(read_value(&body, &from, PMAINT_THRIFT_STRUCT, 1));
    out->kind = (pmaint_thrift_kind)kind;
    out->sequence = (int32_t)sequence;
    out->body = body;
    return NULL;
}

static const pmaint_thrift *first_of(const pmaint_thrift *value, pmaint_thrift_type type)
{
    return value && value->type == type ? value->first : NULL;
}

const pmaint_thrift *pmaint__thrift_field(const pmaint_thrift *structure, int id)
{
    const pmaint_thrift *field = first_of(structure, PMAINT_THRIFT_STRUCT);

    while (field && field->id != id)
        field = field->next;
    return field;
}

const pmaint_thrift *pmaint__thrift_items(const pmaint_thrift *list)
{
    return first_of(list, PMAINT_THRIFT_LIST);
}

const pmaint_thrift *pmaint__thrift_lookup(const pmaint_thrift *map, const char *key)
{
    for (const pmaint_thrift *at = first_of(map, PMAINT_THRIFT_MAP); at; at = at->next->next)
        if (pmaint__equal(pmaint__thrift_text(at), key))
            return at->next;
    return NULL;
}

int64_t pmaint__thrift_integer(const pmaint_thrift *value, int64_t if_absent)
{
    return value && pmaint__thrift_width(value->type) && value->type != PMAINT_THRIFT_DOUBLE
               ? value->integer
               : if_absent;
}

pmaint_bytes pmaint__thrift_bytes(const pmaint_thrift *value)
{
    if (!value || value->type != PMAINT_THRIFT_STRING)
        return (pmaint_bytes){0};
    return (pmaint_bytes){value->data, (size_t)value->integer};
}

const char *pmaint__thrift_text(const pmaint_thrift *value)
{
    pmaint_bytes bytes = pmaint__thrift_bytes(value);

    return bytes.data && strlen(bytes.data) == bytes.size ? bytes.data : NULL;
}
