//! Names to tables.

use std::fmt;
use std::sync::Arc;

use crate::convert::{Handle, Scratch, ToC};
use crate::live_call::LiveCall;
use crate::{sys, Call, Context, Cursor, Report, Result, Table, TableFilter};

struct Inner {
    handle: Handle<sys::pmaint_catalog>,
    /// It comes second, and so is dropped after the catalog.
    context: Context,
}

/// Turns names into tables. See [`Context::open_catalog`]. Clones share the catalog.
#[derive(Clone)]
pub struct Catalog(Arc<Inner>);

impl Catalog {
    pub(crate) fn new(handle: Handle<sys::pmaint_catalog>, context: Context) -> Self {
        Self(Arc::new(Inner { handle, context }))
    }

    pub(crate) fn raw(&self) -> *mut sys::pmaint_catalog {
        self.0.handle.raw()
    }

    /// The context that it was opened in.
    pub fn context(&self) -> &Context {
        &self.0.context
    }

    /// The names of the databases, sorted.
    pub fn databases(&self, call: &Call) -> Result<Vec<String>> {
        let call = LiveCall::new(call)?;
        // SAFETY: A catalog serves any number of threads.
        let report = unsafe {
            call.report(|out, err| {
                sys::pmaint_catalog_list_databases(out, self.raw(), call.raw(), err)
            })
        }?;

        Ok(names(&report, "database"))
    }

    /// The names of a database's tables, sorted.
    pub fn tables(&self, database: &str, call: &Call) -> Result<Vec<String>> {
        let (mut scratch, call) = (Scratch::default(), LiveCall::new(call)?);
        let database = scratch.text(database)?;
        // SAFETY: As above.
        let report = unsafe {
            call.report(|out, err| {
                sys::pmaint_catalog_list_tables(out, self.raw(), database, call.raw(), err)
            })
        }?;

        Ok(names(&report, "table"))
    }

    /// The tables of a database, or of all, for [`run_selected`](Self::run_selected). Each is a row
    /// of `database`, `table` and a null `error`. A database that cannot be listed is one row, with
    /// the table `*` and the cause.
    pub fn select_tables(
        &self,
        database: Option<&str>,
        filter: &TableFilter,
        call: &Call,
    ) -> Result<Report> {
        let (mut scratch, call) = (Scratch::default(), LiveCall::new(call)?);
        let (database, filter) = (scratch.optional_text(database)?, filter.to_c(&mut scratch)?);

        // SAFETY: As above.
        unsafe {
            call.report(|out, err| {
                sys::pmaint_select_tables(out, self.raw(), database, filter, call.raw(), err)
            })
        }
    }

    /// Opens a table, `t` or `t$branch_b`, with the catalog's lock, pins and partition hooks.
    pub fn open_table(&self, database: &str, name: &str, call: &Call) -> Result<Table> {
        let (mut scratch, call) = (Scratch::default(), LiveCall::new(call)?);
        let (database, name) = (scratch.text(database)?, scratch.text(name)?);
        // SAFETY: As above, and the table keeps the catalog alive.
        let handle = unsafe {
            Handle::new(sys::pmaint_table_free, |out, err| {
                sys::pmaint_table_open(out, self.raw(), database, name, call.raw(), err)
            })
        }?;

        Ok(Table::new(handle, self.0.clone()))
    }

    /// Registers a table, a database or, with no name, everything in the metastore, from the files.
    pub fn repair(
        &self,
        database: Option<&str>,
        table: Option<&str>,
        call: &Call,
    ) -> Result<Report> {
        let (mut scratch, call) = (Scratch::default(), LiveCall::new(call)?);
        let (database, table) = (scratch.optional_text(database)?, scratch.optional_text(table)?);

        // SAFETY: As above.
        unsafe {
            call.report(|out, err| {
                sys::pmaint_catalog_repair(out, self.raw(), database, table, call.raw(), err)
            })
        }
    }

    /// Reads `sys.<name>`: `tables`, `partitions`, `all_table_options` or `catalog_options`.
    pub fn system_table(&self, name: &str, call: &Call) -> Result<Cursor<'_>> {
        let mut scratch = Scratch::default();
        let name = scratch.text(name)?;

        // SAFETY: As above, and the cursor borrows the catalog.
        unsafe {
            Cursor::open(call, |out, call, err| {
                sys::pmaint_catalog_system_table_open(out, self.raw(), name, call, err)
            })
        }
    }
}

pub(crate) fn names(report: &Report, column: &str) -> Vec<String> {
    report.rows().filter_map(|row| row.text(column)).map(String::from).collect()
}

impl fmt::Debug for Catalog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Catalog").finish_non_exhaustive()
    }
}
