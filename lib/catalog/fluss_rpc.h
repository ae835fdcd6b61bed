/* Fluss's frames, on one connection. Only for a build with protobuf-c. */
#ifndef PMAINT_CATALOG_FLUSS_RPC_H
#define PMAINT_CATALOG_FLUSS_RPC_H

#include <fluss.pb-c.h>

#include "net/socket.h"

typedef struct pmaint_fluss_api {
    int key;
    const char *name;
    const ProtobufCMessageDescriptor *reply;
} pmaint_fluss_api;

typedef struct pmaint_fluss_exchange {
    const ProtobufCMessage *request;
    const void *reply; /* NULL if Fluss answered with an error... */
    int32_t code;      /* ...and then its code, and its text, which is not fit to be shown. */
    pmaint_bytes text;
} pmaint_fluss_exchange;

typedef struct pmaint_fluss_batch {
    const pmaint_fluss_api *api;
    pmaint_fluss_exchange *exchanges;
    size_t count;
    apr_pool_t *pool;   /* For the replies. */
    const char *secret; /* If set, an error's text that quotes it is dropped. */
} pmaint_fluss_batch;

/* The first exchange on a connection: learns which requests the server takes. */
pmaint_error *pmaint__fluss_hello(pmaint_socket *connection);

/* Sends all requests, and reads their replies in any order. */
pmaint_error *pmaint__fluss_exchange(pmaint_socket *connection, const pmaint_fluss_batch *batch);

/* An error that tells what Fluss said in place of a reply. */
pmaint_error *pmaint__fluss_failure(pmaint_status status, const pmaint_fluss_exchange *failed);

static inline pmaint_bytes pmaint__fluss_bytes(ProtobufCBinaryData field)
{
    return (pmaint_bytes){field.len ? (const char *)field.data : "", field.len};
}

#endif
