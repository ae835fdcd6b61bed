//! Maintenance of Apache Paimon tables, without a JVM.
//!
//! Make a [`Context`], open a [`Catalog`] or a [`Table`], and call an operation on it.
//!
//! ```no_run
//! use paimonmaint::{Call, Context, ExpireOptions};
//!
//! let call = Call::new();
//! let catalog = Context::new()?.open_catalog([("warehouse", "/data/warehouse")])?;
//! let mut table = catalog.open_table("shop", "orders", &call)?;
//! let report = table.expire_snapshots(&ExpireOptions::new().retain_min(3), &call)?;
//!
//! println!("{:?} bytes freed", report.totals().integer("bytes"));
//! # Ok::<(), paimonmaint::Error>(())
//! ```
//!
//! - **Calls.** Whatever can wait for storage blocks, and takes a [`Call`]: dry run, cancellation,
//!   progress, consents and limits.
//! - **Handles** keep alive what they came from, so they can be dropped in any order. What borrows
//!   instead, such as a [`Cursor`], has a lifetime.
//! - **Threads.** Everything can move between threads. What serves one thread at a time takes
//!   `&mut self`. A context does not survive `fork()`.
//! - **Panics** in a callback or a [`FileIo`] never unwind into C. They become errors.
//! - **Times** are kept in milliseconds: a time is rounded down, and a duration up.
#![warn(missing_docs, missing_debug_implementations)]
#![warn(clippy::undocumented_unsafe_blocks)]

mod arrow;
mod backup;
mod call;
mod catalog;
mod context;
mod convert;
mod cursor;
mod error;
mod file_io;
mod fluss;
mod live_call;
mod operations;
mod options;
mod procedure;
mod report;
mod sql;
mod table;
mod value;
mod vtable;

pub use arrow::ArrowStream;
pub use backup::{Archive, Selection};
pub use call::{check_cancelled, Call, CancelToken, Consent, Progress};
pub use catalog::Catalog;
pub use context::{Context, ContextBuilder, LogLevel, Task};
pub use cursor::Cursor;
pub use error::{Error, ErrorKind, Result};
pub use file_io::{Capabilities, Depth, FileInfo, FileIo, FileWriter, Hidden, Visit, WriteMode};
pub use fluss::{Fluss, LakeSnapshot};
pub use operations::Side;
pub use options::*;
pub use procedure::{ParameterInfo, Procedure, ProcedureInfo};
pub use report::{HealthFormat, Report, Row};
pub use sql::{Connection, Script};
pub use table::Table;
pub use value::{Column, Type, Value};

use paimonmaint_sys as sys;

/// The version of the C library in use, which can be newer than this crate.
pub fn version() -> &'static str {
    // SAFETY: The text is a constant.
    let version = unsafe { std::ffi::CStr::from_ptr(sys::pmaint_version()) };
    version.to_str().unwrap_or_default()
}

#[cfg(doctest)]
#[doc = include_str!("../../../../docs/rust.md")]
struct Manual;
