/*
 * A stand-in for Fluss on loopback, to inject faults. It shares no code with the library's client,
 * and lasts as long as the test's process. Its databases are `db` and `empty`. In `db`, the table
 * `plain` has no lake, `off` had one, `ice` has Iceberg's, and `missing` does not exist. Any other
 * name is a table with a lake in the test warehouse, and `t` is the one that is listed.
 */
#ifndef PMAINT_TEST_FLUSS_SERVER_H
#define PMAINT_TEST_FLUSS_SERVER_H

#include <stdatomic.h>

#include "support/world.h"

#define FLUSS_HELLO 1000
#define FLUSS_LIST_DATABASES 1003
#define FLUSS_GET_TABLE 1007
#define FLUSS_GET_SNAPSHOT 1032
#define FLUSS_LOGIN 1038

typedef enum fluss_fault {
    FLUSS_HEALTHY,
    FLUSS_DOWN, /* The port is held, but refuses connections. */
    FLUSS_SILENT,
    FLUSS_TRICKLES,
    FLUSS_HANGS_UP,
    FLUSS_CUTS_OFF,
    FLUSS_WRONG_ID,
    FLUSS_SENDS_RAW,  /* `bytes` in place of a frame. */
    FLUSS_SENDS_BODY, /* `bytes` in a sound frame. */
    FLUSS_FAILS,      /* With `code`, and `bytes` for its text. */
} fluss_fault;

typedef struct fluss_script {
    int64_t latest, readable; /* 0 if there is none. */
    uint64_t on_record;       /* A bit for each id below 64 that is answered when asked for. */
    int64_t also_on_record;
    bool is_version_0_8;
    bool is_remade; /* The table has a new id at each round of requests. */
    const char *password;
    const char *properties; /* More of a lake table's, each as `,"key":"value"`. */
    int unoffered;          /* A request's key. */

    fluss_fault fault;
    int at;    /* The key of the requests that meet the fault; 0 for all. */
    int after; /* How many of those it spares. */
    int code;
    pmaint_bytes bytes;
} fluss_script;

typedef struct fluss_server {
    fluss_script script;
    char address[32];
    atomic_int connections;
    atomic_int
        snapshot_rounds;   /* Those that came together count once, and are answered backwards. */
    atomic_int candidates; /* For the fault. */
    int socket;
} fluss_server;

fluss_server *fluss_serve(fluss_script script);

#define FLUSS(...) fluss_serve((fluss_script){__VA_ARGS__})
#define RAW(literal)                   \
    {                                  \
        (literal), sizeof(literal) - 1 \
    }

/* The options that reach `servers`, with `more` as `k=v,k=v`. */
const pmaint_properties *fluss_options(const char *servers, const char *more);

#endif
