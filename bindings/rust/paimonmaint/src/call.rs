//! What all operations share.

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::SystemTime;

use crate::convert::Handle;
use crate::{sys, Error, Limits, Report, Result};

/// Something that an operation refuses to do unless it is allowed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Consent {
    /// Delete imported files, which are a user's originals, once no root reaches them.
    DeleteImported,
    /// Expire snapshots whose metadata is garbled, and remove roots although another is broken.
    DiscardDamaged,
    /// Sweep the directories of `data-file.external-paths`: no other table writes to them.
    SweepExternal,
    /// Change a table although its Iceberg metadata, metastore partitions or Fluss do not follow.
    OutsideState,
    /// Expire a Fluss lake table with deletion vectors by a guess at the snapshots that Fluss reads.
    ExpireWithoutFluss,
}

/// How far a step of an operation has got.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// A few words for people.
    pub step: &'a str,
    /// The items that are done.
    pub done: u64,
    /// All the items of the step.
    pub total: u64,
}

type OnProgress = dyn Fn(Progress<'_>) + Send + Sync;
type Approver = dyn Fn(&Report) -> Result<()> + Send + Sync;
type Auditor = dyn Fn(&[u8]) -> Result<()> + Send + Sync;

/// What all operations share: dry run, cancellation, progress, consents and limits.
///
/// It is only a description, so one can serve any number of operations, on any threads.
#[derive(Clone, Default)]
#[must_use]
pub struct Call {
    pub(crate) dry_run: bool,
    pub(crate) token: Option<CancelToken>,
    pub(crate) deadline: Option<SystemTime>,
    pub(crate) consents: u32,
    pub(crate) allowed_fields: Vec<String>,
    pub(crate) table_options: Vec<(String, String)>,
    pub(crate) limits: Option<Limits>,
    pub(crate) audit_log: Option<String>,
    pub(crate) progress: Option<Arc<OnProgress>>,
    pub(crate) approver: Option<Arc<Approver>>,
    pub(crate) auditor: Option<Arc<Auditor>>,
}

impl Call {
    /// A real run, with nothing else set.
    pub fn new() -> Self {
        Self::default()
    }

    /// A dry run changes nothing, and returns the report that the real run would.
    pub fn dry_run(mut self, dry_run: bool) -> Self {
        self.dry_run = dry_run;
        self
    }

    /// Lets the token, or any clone of it, stop the operation.
    pub fn cancel_token(mut self, token: &CancelToken) -> Self {
        self.token = Some(token.clone());
        self
    }

    /// Cancels the operation at that time.
    pub fn deadline(mut self, deadline: SystemTime) -> Self {
        self.deadline = Some(deadline);
        self
    }

    /// Adds a consent.
    pub fn consent(mut self, consent: Consent) -> Self {
        self.consents |= match consent {
            Consent::DeleteImported => sys::PMAINT_CONSENT_DELETE_IMPORTED,
            Consent::DiscardDamaged => sys::PMAINT_CONSENT_DISCARD_DAMAGED,
            Consent::SweepExternal => sys::PMAINT_CONSENT_SWEEP_EXTERNAL,
            Consent::OutsideState => sys::PMAINT_CONSENT_OUTSIDE_STATE,
            Consent::ExpireWithoutFluss => sys::PMAINT_CONSENT_EXPIRE_WITHOUT_FLUSS,
        };
        self
    }

    /// Allows deletion although this unknown metadata field holds what looks like a file name.
    pub fn allow_field(mut self, name: impl Into<String>) -> Self {
        self.allowed_fields.push(name.into());
        self
    }

    /// Overrides a table option, such as `snapshot.time-retained`, without storing it.
    pub fn table_option(mut self, key: impl Into<String>, value: impl Into<String>) -> Self {
        self.table_options.push((key.into(), value.into()));
        self
    }

    /// Caps what one operation may delete or drop from one table. A plan over a cap is refused.
    pub fn limits(mut self, limits: Limits) -> Self {
        self.limits = Some(limits);
        self
    }

    /// Writes the audit trail to new files in this directory, a path or URI outside the table.
    pub fn audit_log(mut self, directory: impl Into<String>) -> Self {
        self.audit_log = Some(directory.into());
        self
    }

    /// Reports progress, on the thread that runs the operation. A panic cancels the operation.
    pub fn on_progress(mut self, report: impl Fn(Progress<'_>) + Send + Sync + 'static) -> Self {
        self.progress = Some(Arc::new(report));
        self
    }

    /// Sees changes before they are made: first the whole plan, then each batch of deletes.
    /// An error or a panic stops the operation.
    pub fn approver(
        mut self,
        approve: impl Fn(&Report) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        self.approver = Some(Arc::new(approve));
        self
    }

    /// Stores whole lines of the audit trail, which is JSON Lines. An error or a panic stops the
    /// operation.
    pub fn auditor(mut self, store: impl Fn(&[u8]) -> Result<()> + Send + Sync + 'static) -> Self {
        self.auditor = Some(Arc::new(store));
        self
    }
}

impl fmt::Debug for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Call")
            .field("dry_run", &self.dry_run)
            .field("deadline", &self.deadline)
            .field("limits", &self.limits)
            .finish_non_exhaustive()
    }
}

#[derive(Debug, Default)]
struct Cancellation {
    is_cancelled: bool,
    running: Vec<Weak<Handle<sys::pmaint_call>>>,
}

/// Stops operations from another thread or from a callback. Clones share their state.
#[derive(Clone, Debug, Default)]
pub struct CancelToken(Arc<Mutex<Cancellation>>);

impl CancelToken {
    /// A token that is not cancelled.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes its running operations, and all later ones, stop soon with
    /// [`ErrorKind::Cancelled`](crate::ErrorKind::Cancelled). Every snapshot stays readable, and
    /// another run finishes the work. It takes a lock, so do not call it in a signal handler.
    pub fn cancel(&self) {
        let mut state = self.state();

        state.is_cancelled = true;
        for call in state.running.drain(..).filter_map(|call| call.upgrade()) {
            // SAFETY: The call is alive, and this function is safe from any thread.
            unsafe { sys::pmaint_call_cancel(call.raw()) }
        }
    }

    /// Whether [`cancel`](Self::cancel) has been called.
    pub fn is_cancelled(&self) -> bool {
        self.state().is_cancelled
    }

    pub(crate) fn watch(&self, call: &Arc<Handle<sys::pmaint_call>>) {
        let mut state = self.state();

        state.running.retain(|call| call.strong_count() > 0);
        state.running.push(Arc::downgrade(call));
        if state.is_cancelled {
            // SAFETY: As above.
            unsafe { sys::pmaint_call_cancel(call.raw()) }
        }
    }

    fn state(&self) -> MutexGuard<'_, Cancellation> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// For a [`FileIo`](crate::FileIo) that is about to wait or to try again: fails if the call that
/// this thread serves should stop. Do not fail a healthy request for it, since a cancelled
/// operation still tidies up.
pub fn check_cancelled() -> Result<()> {
    // SAFETY: Any thread may ask, and the error is ours.
    unsafe { Error::take(sys::pmaint_check_cancelled()) }
}
