//! The generic door: any operation by name, also those that are newer than this crate.

use std::ffi::OsStr;

use crate::convert::{text, Handle, Scratch};
use crate::error::check;
use crate::live_call::LiveCall;
use crate::{sys, Call, Catalog, Context, Report, Result, Type};

/// A procedure's name with its arguments, as the command takes them. A run checks both.
#[derive(Clone)]
#[must_use]
pub struct Procedure {
    name: String,
    arguments: Vec<(String, String)>,
}

impl Procedure {
    /// Without arguments. The name, such as `expire_snapshots`, ignores case.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), arguments: Vec::new() }
    }

    /// Adds an argument, as text such as `10`, `true`, `3 d` or `2024-07-01 10:00:00`.
    pub fn arg(mut self, name: impl Into<String>, value: impl ToString) -> Self {
        self.arguments.push((name.into(), value.to_string()));
        self
    }

    /// Runs a C function on the arguments.
    unsafe fn run(
        &self,
        context: &Context,
        call: &Call,
        function: impl FnOnce(
            *mut *mut sys::pmaint_result,
            *const sys::pmaint_arguments,
            *mut sys::pmaint_call,
            *mut *mut sys::pmaint_error,
        ) -> sys::pmaint_status,
    ) -> Result<Report> {
        let (mut scratch, call) = (Scratch::default(), LiveCall::new(call)?);
        let name = scratch.text(&self.name)?;
        let arguments = Handle::new(sys::pmaint_arguments_free, |out, err| {
            sys::pmaint_arguments_new(out, context.raw(), name, err)
        })?;

        for (name, value) in &self.arguments {
            let (name, value) = (scratch.text(name)?, scratch.text(value)?);
            check(|err| sys::pmaint_arguments_add(arguments.raw(), name, value, err))?;
        }
        call.report(|out, err| function(out, arguments.raw(), call.raw(), err))
    }
}

type RunByName = unsafe extern "C" fn(
    *mut *mut sys::pmaint_result,
    *const sys::pmaint_arguments,
    *mut sys::pmaint_catalog,
    *const std::ffi::c_char,
    *const std::ffi::c_char,
    *mut sys::pmaint_call,
    *mut *mut sys::pmaint_error,
) -> sys::pmaint_status;

/// Leaves out the arguments, which can hold secrets.
impl std::fmt::Debug for Procedure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Procedure").field("name", &self.name).finish_non_exhaustive()
    }
}

impl Catalog {
    /// Runs a procedure on a table.
    ///
    /// For one that takes many tables, a `table` of `*` is every table, and then a `database` of
    /// `*` is every database. They run in parallel, and one that fails stops no other.
    pub fn run(
        &self,
        procedure: &Procedure,
        database: &str,
        table: &str,
        call: &Call,
    ) -> Result<Report> {
        self.run_by(sys::pmaint_procedure_run, procedure, (database, table), call)
    }

    /// Runs any procedure on one table of [`select_tables`](Self::select_tables), with the caution
    /// of a run over many. If the table is skipped, the total `tables` is 0 and a warning says why.
    pub fn run_selected(
        &self,
        procedure: &Procedure,
        database: &str,
        table: &str,
        call: &Call,
    ) -> Result<Report> {
        self.run_by(sys::pmaint_procedure_run_selected, procedure, (database, table), call)
    }

    fn run_by(
        &self,
        function: RunByName,
        procedure: &Procedure,
        (database, table): (&str, &str),
        call: &Call,
    ) -> Result<Report> {
        let mut scratch = Scratch::default();
        let (database, table) = (scratch.text(database)?, scratch.text(table)?);

        // SAFETY: All the arguments outlive the call.
        unsafe {
            procedure.run(self.context(), call, |out, set, call, err| {
                function(out, set, self.raw(), database, table, call, err)
            })
        }
    }

    /// Runs a procedure that takes no table.
    pub fn run_without_table(&self, procedure: &Procedure, call: &Call) -> Result<Report> {
        // SAFETY: All the arguments outlive the call.
        unsafe {
            procedure.run(self.context(), call, |out, arguments, call, err| {
                sys::pmaint_procedure_run_no_table(out, arguments, self.raw(), call, err)
            })
        }
    }
}

impl Context {
    /// Runs a procedure on the table in a directory. See [`Context::open_table`].
    pub fn run(
        &self,
        procedure: &Procedure,
        path: impl AsRef<OsStr>,
        call: &Call,
    ) -> Result<Report> {
        let mut scratch = Scratch::default();
        let path = scratch.text(path)?;

        // SAFETY: All the arguments outlive the call.
        unsafe {
            procedure.run(self, call, |out, arguments, call, err| {
                sys::pmaint_procedure_run_path(out, arguments, path, call, err)
            })
        }
    }

    /// Runs a procedure that takes neither a table nor a catalog.
    pub fn run_without_table(&self, procedure: &Procedure, call: &Call) -> Result<Report> {
        // SAFETY: All the arguments outlive the call, and the catalog is optional.
        unsafe {
            procedure.run(self, call, |out, arguments, call, err| {
                sys::pmaint_procedure_run_no_table(out, arguments, std::ptr::null_mut(), call, err)
            })
        }
    }

    /// The procedures of the library in use and of its plugins, by name.
    pub fn procedures(&self) -> Vec<ProcedureInfo> {
        // SAFETY: The descriptors last as long as the context, and null ends them.
        unsafe {
            (0..)
                .map_while(|index| sys::pmaint_procedure_at(self.raw(), index).as_ref())
                .map(|procedure| describe(procedure))
                .collect()
        }
    }
}

/// What a procedure does and takes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ProcedureInfo {
    /// Its own name.
    pub name: String,
    /// One line.
    pub summary: String,
    /// Whether it runs on a table.
    pub takes_table: bool,
    /// Whether it takes `*` for the table and the database.
    pub takes_many_tables: bool,
    /// Its own, in positional order, and then those that it shares, such as `dry_run`.
    pub parameters: Vec<ParameterInfo>,
}

/// A parameter of a procedure.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ParameterInfo {
    /// Its own name.
    pub name: String,
    /// What its text is read as.
    pub value_type: Type,
    /// Whether it must be given.
    pub required: bool,
    /// Whether it can be given more than once.
    pub repeated: bool,
    /// A sentence or two, with the default.
    pub help: String,
}

unsafe fn describe(procedure: &sys::pmaint_procedure) -> ProcedureInfo {
    let own = (0..)
        .map_while(|index| procedure.parameters.wrapping_add(index).as_ref())
        .take_while(|parameter| !parameter.name.is_null());
    let shared =
        (0..).map_while(|index| sys::pmaint_procedure_shared_parameter(procedure, index).as_ref());
    let parameters = own.chain(shared).map(|parameter| ParameterInfo {
        name: text(parameter.name).into(),
        value_type: Type::from_raw(parameter.type_),
        required: parameter.flags & sys::PMAINT_PARAMETER_REQUIRED != 0,
        repeated: parameter.flags & sys::PMAINT_PARAMETER_REPEATED != 0,
        help: text(parameter.help).into(),
    });

    ProcedureInfo {
        name: text(procedure.name).into(),
        summary: text(procedure.summary).into(),
        takes_table: procedure.flags & sys::PMAINT_PROCEDURE_NO_TABLE == 0,
        takes_many_tables: procedure.flags & sys::PMAINT_PROCEDURE_MANY_TABLES != 0,
        parameters: parameters.collect(),
    }
}
