//! What a Fluss cluster knows of its tables.

use std::fmt;
use std::sync::Arc;

use crate::catalog::names;
use crate::convert::{Handle, Scratch};
use crate::live_call::LiveCall;
use crate::{sys, Call, Context, Error, Report, Result};

struct Inner {
    handle: Handle<sys::pmaint_fluss>,
    /// It comes second, and so is dropped after the connection.
    _context: Context,
}

/// A connection to a Fluss cluster. See [`Context::open_fluss`]. Clones share it.
#[derive(Clone)]
pub struct Fluss(Arc<Inner>);

/// One of the Paimon snapshots that Fluss has on record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LakeSnapshot {
    /// The one that was tiered last.
    Latest,
    /// The one that union reads open.
    Readable,
    /// The one with this id.
    Id(i64),
}

impl Context {
    /// Opens a connection by `bootstrap.servers` and Fluss's client options. It contacts nothing
    /// yet. To maintain the lakes, give them and `("type", "fluss")` to [`Context::open_catalog`].
    pub fn open_fluss(
        &self,
        options: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>,
    ) -> Result<Fluss> {
        let mut scratch = Scratch::default();
        let options = scratch.properties(options)?;
        // SAFETY: The options are copied, and the connection keeps the context alive.
        let handle = unsafe {
            Handle::new(sys::pmaint_fluss_free, |out, err| {
                sys::pmaint_fluss_open(out, self.raw(), options, err)
            })
        }?;

        Ok(Fluss(Arc::new(Inner { handle, _context: self.clone() })))
    }
}

impl Fluss {
    fn raw(&self) -> *mut sys::pmaint_fluss {
        self.0.handle.raw()
    }

    /// The names of the databases, sorted.
    pub fn databases(&self, call: &Call) -> Result<Vec<String>> {
        let call = LiveCall::new(call)?;
        // SAFETY: A connection serves any number of threads.
        let report = unsafe {
            call.report(|out, err| {
                sys::pmaint_fluss_list_databases(out, self.raw(), call.raw(), err)
            })
        }?;

        Ok(names(&report, "database"))
    }

    /// The names of a database's tables, with a lake or without, sorted.
    pub fn tables(&self, database: &str, call: &Call) -> Result<Vec<String>> {
        let (mut scratch, call) = (Scratch::default(), LiveCall::new(call)?);
        let database = scratch.text(database)?;
        // SAFETY: As above.
        let report = unsafe {
            call.report(|out, err| {
                sys::pmaint_fluss_list_tables(out, self.raw(), database, call.raw(), err)
            })
        }?;

        Ok(names(&report, "table"))
    }

    /// A table's current schema, as one row.
    pub fn schema(&self, database: &str, table: &str, call: &Call) -> Result<Report> {
        let (mut scratch, call) = (Scratch::default(), LiveCall::new(call)?);
        let (database, table) = (scratch.text(database)?, scratch.text(table)?);

        // SAFETY: As above.
        unsafe {
            call.report(|out, err| {
                sys::pmaint_fluss_get_schema(out, self.raw(), database, table, call.raw(), err)
            })
        }
    }

    /// A row tells how far the snapshot holds a bucket's log. The totals are `snapshot_id` and
    /// `table_id`.
    pub fn lake_snapshot(
        &self,
        database: &str,
        table: &str,
        which: LakeSnapshot,
        call: &Call,
    ) -> Result<Report> {
        let (mut scratch, call) = (Scratch::default(), LiveCall::new(call)?);
        let (database, table) = (scratch.text(database)?, scratch.text(table)?);
        let id = match which {
            LakeSnapshot::Latest => sys::PMAINT_FLUSS_LATEST.into(),
            LakeSnapshot::Readable => sys::PMAINT_FLUSS_READABLE.into(),
            LakeSnapshot::Id(id) if id >= 0 => id,
            LakeSnapshot::Id(_) => return Err(Error::invalid("a snapshot's id is never negative")),
        };

        // SAFETY: As above.
        unsafe {
            call.report(|out, err| {
                let (fluss, call) = (self.raw(), call.raw());
                sys::pmaint_fluss_get_lake_snapshot(out, fluss, database, table, id, call, err)
            })
        }
    }
}

impl fmt::Debug for Fluss {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Fluss").finish_non_exhaustive()
    }
}
