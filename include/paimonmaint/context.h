/** The context owns the threads, clock, time zone, log and registries. Set it up, then share it. */
#ifndef PAIMONMAINT_CONTEXT_H
#define PAIMONMAINT_CONTEXT_H

#include "common.h"

/** A context with the built-in file systems, catalogs and procedures. */
PMAINT_API pmaint_status pmaint_context_new(pmaint_context **out, pmaint_error **err);

/** Joins the context's own threads and releases what was registered. */
PMAINT_API void pmaint_context_free(pmaint_context *context);

/**
 * The most threads that work on one step at a time, the caller's included: 1 starts no worker.
 * The default, 0, leaves it to the storage; a local disk takes one for each processor.
 */
PMAINT_API void pmaint_context_set_threads(pmaint_context *context, uint32_t threads);

/**
 * Runs `task(argument)` once, on any thread, now or later, and returns PMAINT_OK; or declines with
 * another status and never runs it.
 */
typedef pmaint_status (*pmaint_submit_fn)(void (*task)(void *), void *argument, void *payload);

/**
 * Borrows the host's threads for all work. Only a Hive lock's heartbeat and libcurl's name lookups
 * still start their own.
 *
 * The caller of an operation works too and never waits for a task to start, so an executor may have
 * a single thread, even the one that calls us. A late task does nothing, and is safe to run after
 * the context is freed.
 */
PMAINT_API void pmaint_context_set_executor(pmaint_context *context, pmaint_submit_fn submit,
                                            void *payload);

/** Replaces the system's clock. NULL restores it. */
PMAINT_API void pmaint_context_set_clock(pmaint_context *context, int64_t (*now_ms)(void *payload),
                                         void *payload);

/**
 * Names the zone of the table's writers, in which times without an offset are read: a name such as
 * "Asia/Shanghai", "UTC" or an offset such as "+08:00". The default is the machine's.
 */
PMAINT_API pmaint_status pmaint_context_set_time_zone(pmaint_context *context, const char *zone,
                                                      pmaint_error **err);

/** The name of that zone. It lasts as long as the context. */
PMAINT_API const char *pmaint_context_time_zone(const pmaint_context *context);

/**
 * Writes Unix time in milliseconds as a time of that zone, such as "2024-07-01 10:00:00+08:00".
 * Like snprintf(), it writes at most `size` bytes, the NUL included, and returns the length of the
 * whole text, which is less than 48.
 */
PMAINT_API size_t pmaint_context_format_time(const pmaint_context *context, int64_t ms,
                                             char *buffer, size_t size);

/**
 * Configures the built-in storage backends by Paimon's catalog options, such as `s3.endpoint`, for
 * tables that are opened by path and catalogs that have no such options of their own.
 * A backend that has any option here forgets all its earlier ones. One that the host has
 * registered for a scheme stays. Nothing is contacted, and a failure changes nothing.
 *
 * @param options Copied. Keys that no backend reads are ignored.
 */
PMAINT_API pmaint_status pmaint_context_configure_storage(pmaint_context *context,
                                                          const pmaint_properties *options,
                                                          pmaint_error **err);

#define PMAINT_LOG_WARNING 1 /**< Also among the result's warnings. */
#define PMAINT_LOG_INFO 2

typedef void (*pmaint_log_fn)(int32_t level, const char *message, void *payload);

/** Gives the library's messages to `log`. By default nothing is logged. */
PMAINT_API void pmaint_context_set_log(pmaint_context *context, pmaint_log_fn log, void *payload);

#endif
