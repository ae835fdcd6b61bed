/* Thrift's strict binary protocol, without frames. Values are read into a tree, with no schema. */
#ifndef PMAINT_CATALOG_THRIFT_H
#define PMAINT_CATALOG_THRIFT_H

#include "base/properties.h"

/* The most that one message may hold. */
#define PMAINT_THRIFT_MAX_BYTES (100 << 20)
#define PMAINT_THRIFT_MAX_VALUES (4 << 20)
#define PMAINT_THRIFT_MAX_DEPTH 32

#define PMAINT_THRIFT_VERSION 0x80010000u

typedef enum pmaint_thrift_type {
    PMAINT_THRIFT_STOP = 0,
    PMAINT_THRIFT_BOOL = 2,
    PMAINT_THRIFT_BYTE = 3,
    PMAINT_THRIFT_DOUBLE = 4,
    PMAINT_THRIFT_I16 = 6,
    PMAINT_THRIFT_I32 = 8,
    PMAINT_THRIFT_I64 = 10,
    PMAINT_THRIFT_STRING = 11,
    PMAINT_THRIFT_STRUCT = 12,
    PMAINT_THRIFT_MAP = 13,
    PMAINT_THRIFT_SET = 14,
    PMAINT_THRIFT_LIST = 15,
} pmaint_thrift_type;

typedef enum pmaint_thrift_kind {
    PMAINT_THRIFT_CALL = 1,
    PMAINT_THRIFT_REPLY = 2,
    PMAINT_THRIFT_EXCEPTION = 3,
} pmaint_thrift_kind;

typedef struct pmaint_thrift {
    uint8_t type, key_type, item_type;
    int16_t id;      /* As a field of a struct. */
    int64_t integer; /* A number, a double's bits, or the length of a string or a collection. */
    union {
        const char *data;                  /* Of a string. It is terminated. */
        const struct pmaint_thrift *first; /* Field or item. In a map, keys and values alternate. */
    };
    const struct pmaint_thrift *next;
} pmaint_thrift;

typedef struct pmaint_thrift_message {
    pmaint_thrift_kind kind;
    const char *method;
    int32_t sequence;
    const pmaint_thrift *body; /* A struct. */
} pmaint_thrift_message;

/* The bytes of a number; 0 for any other type. */
size_t pmaint__thrift_width(int type);

/* Reading. */

/* Gives exactly `size` bytes. */
typedef pmaint_error *(*pmaint_thrift_source)(void *payload, void *out, size_t size);

/* What is not a message within the limits is PMAINT_ECORRUPT. */
pmaint_error *pmaint__thrift_read(pmaint_thrift_message *out, pmaint_thrift_source source,
                                  void *payload, apr_pool_t *pool);

/* These take NULL, or a value of another type, as absent. So lookups can be nested. */
const pmaint_thrift *pmaint__thrift_field(const pmaint_thrift *structure, int id);
const pmaint_thrift *pmaint__thrift_items(const pmaint_thrift *list);
const pmaint_thrift *pmaint__thrift_lookup(const pmaint_thrift *map, const char *key);
int64_t pmaint__thrift_integer(const pmaint_thrift *value, int64_t if_absent);
pmaint_bytes pmaint__thrift_bytes(const pmaint_thrift *value);

/* NULL also for a string that holds a NUL. */
const char *pmaint__thrift_text(const pmaint_thrift *value);

static inline const char *pmaint__thrift_text_at(const pmaint_thrift *structure, int id)
{
    return pmaint__thrift_text(pmaint__thrift_field(structure, id));
}

/* Writing. After a failure the writer does nothing, and pmaint__thrift_finish() reports it. */

typedef struct pmaint_thrift_writer {
    apr_pool_t *pool;
    pmaint_buffer bytes;
    bool has_failed;
} pmaint_thrift_writer;

/* In place of a field's id, for an item of a collection. */
#define PMAINT_THRIFT_ITEM INT32_MIN

void pmaint__thrift_put_integer(pmaint_thrift_writer *to, int id, pmaint_thrift_type type,
                                int64_t value);

/* A NULL text leaves the field out. */
void pmaint__thrift_put_text(pmaint_thrift_writer *to, int id, const char *text);
void pmaint__thrift_put_texts(pmaint_thrift_writer *to, int id, const char *const *texts,
                              size_t count);
void pmaint__thrift_put_properties(pmaint_thrift_writer *to, int id, const pmaint_properties *map);

/* A map of strings: `changes`, and the other entries of `old` but for the keys of `omitted`. */
void pmaint__thrift_put_merged(pmaint_thrift_writer *to, int id, const pmaint_thrift *old,
                               const pmaint_properties *changes, const pmaint_properties *omitted);

/* `count` items must follow. */
void pmaint__thrift_begin_list(pmaint_thrift_writer *to, int id, pmaint_thrift_type type,
                               size_t count);
void pmaint__thrift_begin_struct(pmaint_thrift_writer *to, int id);
void pmaint__thrift_end_struct(pmaint_thrift_writer *to);

#define PMAINT_THRIFT_BIT(id) ((uint64_t)1 << (id))

/* The fields of a struct that was read, known to us or not, but for those with a bit in `omit`. */
void pmaint__thrift_put_fields(pmaint_thrift_writer *to, const pmaint_thrift *structure,
                               uint64_t omit);

/* The message whose body has the fields that were written. `header->body` is not used. */
pmaint_error *pmaint__thrift_finish(pmaint_bytes *out, const pmaint_thrift_message *header,
                                    const pmaint_thrift_writer *fields);

#endif
