/**
 * libpaimonmaint: maintenance of Apache Paimon tables, without a JVM.
 *
 * Open a context, then a catalog or a table, and call an operation on it.
 *
 * - **Errors.** A function that can fail returns a status. Its last argument, `err`, may be NULL;
 *   otherwise it is set to NULL on success and to an error for pmaint_error_free() on failure.
 * - **Ownership.** An `out` handle is the caller's, to free with its type's function, which accepts
 *   NULL. Other pointers are borrowed: arguments for the call, and returned ones for the life of
 *   the handle that gave them. Free tables before their catalog, and both before their context.
 * - **Calls.** Whatever can wait for storage or a service takes a pmaint_call, or NULL.
 * - **Options.** Start a struct from its `_INIT` macro, or pass NULL. A field counts only if
 *   its bit is in `set`: that of `pmaint_expire_options.older_than_ms` is PMAINT_EXPIRE_OLDER_THAN.
 *   A bit that the library does not know is refused.
 * - **Vtables.** Start one from zeroes, and set its `struct_size`. A member or flag that the
 *   library does not know is refused. No exception or longjmp() may leave a callback.
 * - **Threads.** Once set up, a context, a catalog and a Fluss connection serve any number of
 *   threads. A table, a call, a cursor and a SQL connection serve one at a time. Callbacks can run
 *   on any of the context's threads.
 * - **fork().** A context does not survive it. Open a new one in the child.
 * - **The host's process.** The library never prints, exits or aborts, and sets no signal handler,
 *   locale or environment variable. If memory runs out, libarchive can end the process in a backup
 *   or restore, and so can the libraries of the Arrow module.
 * - **Text** is UTF-8. Times are milliseconds since 1970-01-01 UTC.
 */
#ifndef PAIMONMAINT_H
#define PAIMONMAINT_H

#include "paimonmaint/arrow.h"
#include "paimonmaint/backup.h"
#include "paimonmaint/branch.h"
#include "paimonmaint/call.h"
#include "paimonmaint/catalog.h"
#include "paimonmaint/check.h"
#include "paimonmaint/common.h"
#include "paimonmaint/consumer.h"
#include "paimonmaint/context.h"
#include "paimonmaint/cursor.h"
#include "paimonmaint/each_table.h"
#include "paimonmaint/erasure.h"
#include "paimonmaint/expire.h"
#include "paimonmaint/explain.h"
#include "paimonmaint/fluss.h"
#include "paimonmaint/guard.h"
#include "paimonmaint/health.h"
#include "paimonmaint/maintain.h"
#include "paimonmaint/manifest.h"
#include "paimonmaint/orphans.h"
#include "paimonmaint/partition.h"
#include "paimonmaint/procedure.h"
#include "paimonmaint/properties.h"
#include "paimonmaint/repair.h"
#include "paimonmaint/result.h"
#include "paimonmaint/rollback.h"
#include "paimonmaint/schema.h"
#include "paimonmaint/snapshot.h"
#include "paimonmaint/sql.h"
#include "paimonmaint/sys/catalog.h"
#include "paimonmaint/sys/fileio.h"
#include "paimonmaint/sys/format.h"
#include "paimonmaint/sys/plugin.h"
#include "paimonmaint/system_table.h"
#include "paimonmaint/table.h"
#include "paimonmaint/tag.h"

#endif
