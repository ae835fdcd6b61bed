// Written by "make rust-bindings" from the C headers. Do not edit.
pub const ARROW_FLAG_DICTIONARY_ORDERED: i32 = 1;
pub const ARROW_FLAG_MAP_KEYS_SORTED: i32 = 4;
pub const ARROW_FLAG_NULLABLE: i32 = 2;
pub const PMAINT_BRANCH_IGNORE_IF_EXISTS: u32 = 0x1000000;
pub const PMAINT_BRANCH_TAG: u32 = 0x01;
pub const PMAINT_CHECK_DEEP: u32 = 0x1000000;
pub const PMAINT_CLEAR_CONSUMERS_EXCLUDING: u32 = 0x2;
pub const PMAINT_CLEAR_CONSUMERS_INCLUDING: u32 = 0x1;
pub const PMAINT_COMPACT_MANIFEST_DROP_STATISTICS: u32 = 0x1000000;
pub const PMAINT_COMPACT_MANIFEST_TO: u32 = 0x1;
pub const PMAINT_CONSENT_DELETE_IMPORTED: u32 = 0x1;
pub const PMAINT_CONSENT_DISCARD_DAMAGED: u32 = 0x2;
pub const PMAINT_CONSENT_EXPIRE_WITHOUT_FLUSS: u32 = 0x10;
pub const PMAINT_CONSENT_OUTSIDE_STATE: u32 = 0x8;
pub const PMAINT_CONSENT_SWEEP_EXTERNAL: u32 = 0x4;
pub const PMAINT_COPY_COMPRESSION: u32 = 0x08;
pub const PMAINT_COPY_LATEST_ONLY: u32 = 0x1000000;
pub const PMAINT_COPY_PIN_RETAINED: u32 = 0x04;
pub const PMAINT_COPY_SHARE_BLOBS: u32 = 0x2000000;
pub const PMAINT_COPY_SNAPSHOT_ID: u32 = 0x01;
pub const PMAINT_COPY_TAG: u32 = 0x02;
pub const PMAINT_ECANCELLED: i32 = 8;
pub const PMAINT_ECONFLICT: i32 = 9;
pub const PMAINT_ECORRUPT: i32 = 5;
pub const PMAINT_EEXIST: i32 = 3;
pub const PMAINT_EFROZEN: i32 = 11;
pub const PMAINT_EINVAL: i32 = 1;
pub const PMAINT_EIO: i32 = 4;
pub const PMAINT_ENOMEM: i32 = 7;
pub const PMAINT_ENOTFOUND: i32 = 2;
pub const PMAINT_ENTRY_CREATED: i32 = 1;
pub const PMAINT_ENTRY_UNCHANGED: i32 = 0;
pub const PMAINT_ENTRY_UPDATED: i32 = 2;
pub const PMAINT_ERASURE_DELETED_AT: u32 = 0x1;
pub const PMAINT_EREFUSED: i32 = 10;
pub const PMAINT_EUNSUPPORTED: i32 = 6;
pub const PMAINT_EXPIRE_CONSUMERS_EXPIRATION: u32 = 0x1;
pub const PMAINT_EXPIRE_MAX_DELETES: u32 = 0x08;
pub const PMAINT_EXPIRE_OLDER_THAN: u32 = 0x04;
pub const PMAINT_EXPIRE_PARTITIONS_EXPIRATION: u32 = 0x01;
pub const PMAINT_EXPIRE_PARTITIONS_FORMATTER: u32 = 0x02;
pub const PMAINT_EXPIRE_PARTITIONS_MAX_EXPIRES: u32 = 0x10;
pub const PMAINT_EXPIRE_PARTITIONS_PATTERN: u32 = 0x04;
pub const PMAINT_EXPIRE_PARTITIONS_STRATEGY: u32 = 0x08;
pub const PMAINT_EXPIRE_RETAIN_MAX: u32 = 0x02;
pub const PMAINT_EXPIRE_RETAIN_MIN: u32 = 0x01;
pub const PMAINT_EXPIRE_TAGS_OLDER_THAN: u32 = 0x1;
pub const PMAINT_EXPIRE_WRITER_GRACE: u32 = 0x10;
pub const PMAINT_FILEIO_EXCLUSIVE_CREATE: u32 = 0x1;
pub const PMAINT_FILEIO_FLAT_LIST: u32 = 0x2;
pub const PMAINT_FILEIO_REPORTS_MISSING: u32 = 0x4;
pub const PMAINT_FILEIO_RIVALS_OVERWRITE: u32 = 0x8;
pub const PMAINT_FILE_DIRECTORY: u32 = 0x1;
pub const PMAINT_FILE_LINK: u32 = 0x2;
pub const PMAINT_FLUSS_LATEST: i32 = -1;
pub const PMAINT_FLUSS_READABLE: i32 = -2;
pub const PMAINT_HEALTH_AS_FULL_TEXT: i32 = 1;
pub const PMAINT_HEALTH_AS_HTML: i32 = 4;
pub const PMAINT_HEALTH_AS_JSON: i32 = 2;
pub const PMAINT_HEALTH_AS_PROMETHEUS: i32 = 3;
pub const PMAINT_HEALTH_AS_TEXT: i32 = 0;
pub const PMAINT_HEALTH_CONSUMER_IDLE: u32 = 0x010;
pub const PMAINT_HEALTH_LEVEL0_FILES: u32 = 0x200;
pub const PMAINT_HEALTH_OVERDUE_AFTER: u32 = 0x002;
pub const PMAINT_HEALTH_PARTITION_PERCENT: u32 = 0x008;
pub const PMAINT_HEALTH_RECLAIMABLE_PERCENT: u32 = 0x400;
pub const PMAINT_HEALTH_SMALL_FILES: u32 = 0x100;
pub const PMAINT_HEALTH_SMALL_FILE_BYTES: u32 = 0x080;
pub const PMAINT_HEALTH_SNAPSHOT_PERCENT: u32 = 0x001;
pub const PMAINT_HEALTH_SURPLUS_SNAPSHOTS: u32 = 0x004;
pub const PMAINT_HEALTH_TAG_AGE: u32 = 0x020;
pub const PMAINT_HEALTH_TAG_PERCENT: u32 = 0x040;
pub const PMAINT_HEALTH_TOP: u32 = 0x800;
pub const PMAINT_HIDDEN_PATHLESS: u32 = 3;
pub const PMAINT_HIDDEN_UPLOADS: u32 = 2;
pub const PMAINT_HIDDEN_VERSIONS: u32 = 1;
pub const PMAINT_LIMITS_MAX_BYTES: u32 = 0x2;
pub const PMAINT_LIMITS_MAX_FILES: u32 = 0x1;
pub const PMAINT_LIMITS_MAX_SHARE: u32 = 0x4;
pub const PMAINT_LIST_FLAT: u32 = 0x1;
pub const PMAINT_LOCATION_LOCK_UNSHARED: u32 = 0x4;
pub const PMAINT_LOCATION_SOME_ROWS: u32 = 0x2;
pub const PMAINT_LOCATION_UNLOCKED: u32 = 0x1;
pub const PMAINT_LOG_INFO: i32 = 2;
pub const PMAINT_LOG_WARNING: i32 = 1;
pub const PMAINT_MAINTAIN_TIME_BUDGET: u32 = 0x1;
pub const PMAINT_MODULE_ENTRY: &::core::ffi::CStr = c"pmaint_module_entry_1";
pub const PMAINT_OK: i32 = 0;
pub const PMAINT_ORPHAN_AGE: u32 = 0x04;
pub const PMAINT_ORPHAN_OLDER_THAN: u32 = 0x01;
pub const PMAINT_ORPHAN_WRITER_GRACE: u32 = 0x02;
pub const PMAINT_PARAMETER_NOT_EMPTY: u32 = 0x4;
pub const PMAINT_PARAMETER_REPEATED: u32 = 0x2;
pub const PMAINT_PARAMETER_REQUIRED: u32 = 0x1;
pub const PMAINT_PLUGIN_ABI: i32 = 1;
pub const PMAINT_PROCEDURE_CHANGES: u32 = 0x1;
pub const PMAINT_PROCEDURE_DELETES: u32 = 0x2;
pub const PMAINT_PROCEDURE_MANY_TABLES: u32 = 0x10;
pub const PMAINT_PROCEDURE_NO_TABLE: u32 = 0x20;
pub const PMAINT_PROCEDURE_REWRITES_STATE: u32 = 0x8;
pub const PMAINT_PROCEDURE_SWEEPS: u32 = 0x4;
pub const PMAINT_REGISTER_ALTERED: u32 = 0x2;
pub const PMAINT_REGISTER_DRY_RUN: u32 = 0x1;
pub const PMAINT_REMOVE_DURABLY: u32 = 0x1;
pub const PMAINT_REPAIR_FORCE: u32 = 0x2000000;
pub const PMAINT_REPAIR_INCLUDE_DAMAGED: u32 = 0x1000000;
pub const PMAINT_REPAIR_REBUILD: u32 = 0x4000000;
pub const PMAINT_ROLLBACK_EXPECTED_LATEST: u32 = 0x1;
pub const PMAINT_SNAPSHOT_AT_OR_AFTER: i32 = 1;
pub const PMAINT_SNAPSHOT_AT_OR_BEFORE: i32 = 0;
pub const PMAINT_STREAM: &::core::ffi::CStr = c"-";
pub const PMAINT_TABLE_FILTER_EXCLUDING: u32 = 0x02;
pub const PMAINT_TABLE_FILTER_INCLUDING: u32 = 0x01;
pub const PMAINT_TAG_SNAPSHOT_ID: u32 = 0x1;
pub const PMAINT_TAG_TIME_RETAINED: u32 = 0x2;
pub const PMAINT_TYPE_BOOLEAN: i32 = 1;
pub const PMAINT_TYPE_BYTES: i32 = 4;
pub const PMAINT_TYPE_DURATION: i32 = 6;
pub const PMAINT_TYPE_INTEGER: i32 = 2;
pub const PMAINT_TYPE_NULL: i32 = 0;
pub const PMAINT_TYPE_REAL: i32 = 8;
pub const PMAINT_TYPE_TEXT: i32 = 3;
pub const PMAINT_TYPE_TIME: i32 = 5;
pub const PMAINT_TYPE_WALL_TIME: i32 = 7;
pub const PMAINT_UNKNOWN: i32 = -1;
pub const PMAINT_VACUUM_EXPIRE_PARTITIONS: u32 = 0x2;
pub const PMAINT_VACUUM_EXPIRE_SNAPSHOTS: u32 = 0x1;
pub const PMAINT_VACUUM_REMOVE_ORPHAN_FILES: u32 = 0x4;
pub const PMAINT_VACUUM_RETAIN_DAYS: u32 = 0x8;
pub const PMAINT_VERSION: &::core::ffi::CStr = c"0.1.0";
pub const PMAINT_WRITE_IF_ABSENT: u32 = 0x1;
pub type __int32_t = ::core::ffi::c_int;
pub type __uint32_t = ::core::ffi::c_uint;
pub type __int64_t = ::core::ffi::c_long;
pub type __uint64_t = ::core::ffi::c_ulong;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct pmaint_call {
    _unused: [u8; 0],
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct pmaint_catalog {
    _unused: [u8; 0],
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct pmaint_context {
    _unused: [u8; 0],
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct pmaint_error {
    _unused: [u8; 0],
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct pmaint_properties {
    _unused: [u8; 0],
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct pmaint_result {
    _unused: [u8; 0],
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct pmaint_table {
    _unused: [u8; 0],
}
pub type pmaint_status = i32;
unsafe extern "C" {
    pub fn pmaint_version() -> *const ::core::ffi::c_char;
}
unsafe extern "C" {
    pub fn pmaint_status_name(status: pmaint_status) -> *const ::core::ffi::c_char;
}
unsafe extern "C" {
    pub fn pmaint_error_new(
        status: pmaint_status,
        message: *const ::core::ffi::c_char,
    ) -> *mut pmaint_error;
}
unsafe extern "C" {
    pub fn pmaint_error_status(error: *const pmaint_error) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_error_message(error: *const pmaint_error) -> *const ::core::ffi::c_char;
}
unsafe extern "C" {
    pub fn pmaint_error_free(error: *mut pmaint_error);
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct pmaint_value {
    _unused: [u8; 0],
}
pub type pmaint_type = i32;
unsafe extern "C" {
    pub fn pmaint_value_type(value: *const pmaint_value) -> pmaint_type;
}
unsafe extern "C" {
    pub fn pmaint_value_integer(value: *const pmaint_value) -> i64;
}
unsafe extern "C" {
    pub fn pmaint_value_real(value: *const pmaint_value) -> f64;
}
unsafe extern "C" {
    pub fn pmaint_value_text(value: *const pmaint_value) -> *const ::core::ffi::c_char;
}
unsafe extern "C" {
    pub fn pmaint_result_copy(
        out: *mut *mut pmaint_result,
        result: *const pmaint_result,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_result_free(result: *mut pmaint_result);
}
unsafe extern "C" {
    pub fn pmaint_result_column_count(result: *const pmaint_result) -> usize;
}
unsafe extern "C" {
    pub fn pmaint_result_column_name(
        result: *const pmaint_result,
        column: usize,
    ) -> *const ::core::ffi::c_char;
}
unsafe extern "C" {
    pub fn pmaint_result_column_type(result: *const pmaint_result, column: usize) -> pmaint_type;
}
unsafe extern "C" {
    pub fn pmaint_result_row_count(result: *const pmaint_result) -> usize;
}
unsafe extern "C" {
    pub fn pmaint_result_cell(
        result: *const pmaint_result,
        row: usize,
        column: usize,
    ) -> *const pmaint_value;
}
unsafe extern "C" {
    pub fn pmaint_result_get(
        result: *const pmaint_result,
        row: usize,
        column: *const ::core::ffi::c_char,
    ) -> *const pmaint_value;
}
unsafe extern "C" {
    pub fn pmaint_result_total_count(result: *const pmaint_result) -> usize;
}
unsafe extern "C" {
    pub fn pmaint_result_total_name(
        result: *const pmaint_result,
        index: usize,
    ) -> *const ::core::ffi::c_char;
}
unsafe extern "C" {
    pub fn pmaint_result_total(
        result: *const pmaint_result,
        name: *const ::core::ffi::c_char,
    ) -> *const pmaint_value;
}
unsafe extern "C" {
    pub fn pmaint_result_warning_count(result: *const pmaint_result) -> usize;
}
unsafe extern "C" {
    pub fn pmaint_result_warning(
        result: *const pmaint_result,
        index: usize,
    ) -> *const ::core::ffi::c_char;
}
unsafe extern "C" {
    pub fn pmaint_result_alerts(result: *const pmaint_result) -> ::core::ffi::c_int;
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct pmaint_cursor {
    _unused: [u8; 0],
}
unsafe extern "C" {
    pub fn pmaint_cursor_free(cursor: *mut pmaint_cursor);
}
unsafe extern "C" {
    pub fn pmaint_cursor_column_count(cursor: *const pmaint_cursor) -> usize;
}
unsafe extern "C" {
    pub fn pmaint_cursor_column_name(
        cursor: *const pmaint_cursor,
        column: usize,
    ) -> *const ::core::ffi::c_char;
}
unsafe extern "C" {
    pub fn pmaint_cursor_column_type(cursor: *const pmaint_cursor, column: usize) -> pmaint_type;
}
unsafe extern "C" {
    pub fn pmaint_cursor_next(
        cursor: *mut pmaint_cursor,
        has_row: *mut ::core::ffi::c_int,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_cursor_value(cursor: *const pmaint_cursor, column: usize) -> *const pmaint_value;
}
unsafe extern "C" {
    pub fn pmaint_cursor_report(cursor: *const pmaint_cursor) -> *const pmaint_result;
}
unsafe extern "C" {
    pub fn pmaint_cursor_from_result(
        out: *mut *mut pmaint_cursor,
        result: *mut pmaint_result,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct ArrowSchema {
    pub format: *const ::core::ffi::c_char,
    pub name: *const ::core::ffi::c_char,
    pub metadata: *const ::core::ffi::c_char,
    pub flags: i64,
    pub n_children: i64,
    pub children: *mut *mut ArrowSchema,
    pub dictionary: *mut ArrowSchema,
    pub release: ::std::option::Option<unsafe extern "C" fn(arg1: *mut ArrowSchema)>,
    pub private_data: *mut ::core::ffi::c_void,
}
impl Default for ArrowSchema {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct ArrowArray {
    pub length: i64,
    pub null_count: i64,
    pub offset: i64,
    pub n_buffers: i64,
    pub n_children: i64,
    pub buffers: *mut *const ::core::ffi::c_void,
    pub children: *mut *mut ArrowArray,
    pub dictionary: *mut ArrowArray,
    pub release: ::std::option::Option<unsafe extern "C" fn(arg1: *mut ArrowArray)>,
    pub private_data: *mut ::core::ffi::c_void,
}
impl Default for ArrowArray {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct ArrowArrayStream {
    pub get_schema: ::std::option::Option<
        unsafe extern "C" fn(
            arg1: *mut ArrowArrayStream,
            out: *mut ArrowSchema,
        ) -> ::core::ffi::c_int,
    >,
    pub get_next: ::std::option::Option<
        unsafe extern "C" fn(
            arg1: *mut ArrowArrayStream,
            out: *mut ArrowArray,
        ) -> ::core::ffi::c_int,
    >,
    pub get_last_error: ::std::option::Option<
        unsafe extern "C" fn(arg1: *mut ArrowArrayStream) -> *const ::core::ffi::c_char,
    >,
    pub release: ::std::option::Option<unsafe extern "C" fn(arg1: *mut ArrowArrayStream)>,
    pub private_data: *mut ::core::ffi::c_void,
}
impl Default for ArrowArrayStream {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
unsafe extern "C" {
    pub fn pmaint_cursor_export_arrow(
        out: *mut ArrowArrayStream,
        cursor: *mut pmaint_cursor,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_call_new(
        out: *mut *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_call_free(call: *mut pmaint_call);
}
unsafe extern "C" {
    pub fn pmaint_call_set_dry_run(call: *mut pmaint_call, dry_run: ::core::ffi::c_int);
}
unsafe extern "C" {
    pub fn pmaint_call_is_dry_run(call: *const pmaint_call) -> ::core::ffi::c_int;
}
unsafe extern "C" {
    pub fn pmaint_call_cancel(call: *mut pmaint_call);
}
unsafe extern "C" {
    pub fn pmaint_call_set_deadline(call: *mut pmaint_call, deadline_ms: i64);
}
unsafe extern "C" {
    pub fn pmaint_check_cancelled() -> *mut pmaint_error;
}
pub type pmaint_progress_fn = ::std::option::Option<
    unsafe extern "C" fn(
        step: *const ::core::ffi::c_char,
        done: u64,
        total: u64,
        payload: *mut ::core::ffi::c_void,
    ),
>;
unsafe extern "C" {
    pub fn pmaint_call_set_progress(
        call: *mut pmaint_call,
        progress: pmaint_progress_fn,
        payload: *mut ::core::ffi::c_void,
    );
}
pub type pmaint_approve_fn = ::std::option::Option<
    unsafe extern "C" fn(
        changes: *const pmaint_result,
        payload: *mut ::core::ffi::c_void,
    ) -> *mut pmaint_error,
>;
unsafe extern "C" {
    pub fn pmaint_call_set_approver(
        call: *mut pmaint_call,
        approve: pmaint_approve_fn,
        payload: *mut ::core::ffi::c_void,
    );
}
pub type pmaint_read_fn = ::std::option::Option<
    unsafe extern "C" fn(
        buffer: *mut ::core::ffi::c_void,
        size: usize,
        got: *mut usize,
        payload: *mut ::core::ffi::c_void,
    ) -> *mut pmaint_error,
>;
pub type pmaint_write_fn = ::std::option::Option<
    unsafe extern "C" fn(
        data: *const ::core::ffi::c_void,
        size: usize,
        payload: *mut ::core::ffi::c_void,
    ) -> *mut pmaint_error,
>;
unsafe extern "C" {
    pub fn pmaint_call_set_streams(
        call: *mut pmaint_call,
        read: pmaint_read_fn,
        write: pmaint_write_fn,
        payload: *mut ::core::ffi::c_void,
    );
}
unsafe extern "C" {
    pub fn pmaint_call_consent(
        call: *mut pmaint_call,
        consents: u32,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_call_allow_field(
        call: *mut pmaint_call,
        name: *const ::core::ffi::c_char,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_call_set_table_option(
        call: *mut pmaint_call,
        key: *const ::core::ffi::c_char,
        value: *const ::core::ffi::c_char,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct pmaint_copy_options {
    pub struct_size: u32,
    pub set: u64,
    pub snapshot_id: i64,
    pub tag: *const ::core::ffi::c_char,
    pub pin_retained_ms: i64,
    pub compression: *const ::core::ffi::c_char,
}
impl Default for pmaint_copy_options {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
unsafe extern "C" {
    pub fn pmaint_backup_table(
        out: *mut *mut pmaint_result,
        table: *mut pmaint_table,
        archive: *const ::core::ffi::c_char,
        options: *const pmaint_copy_options,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_verify_backup(
        out: *mut *mut pmaint_result,
        context: *mut pmaint_context,
        archive: *const ::core::ffi::c_char,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_restore_table(
        out: *mut *mut pmaint_result,
        catalog: *mut pmaint_catalog,
        database: *const ::core::ffi::c_char,
        table: *const ::core::ffi::c_char,
        archive: *const ::core::ffi::c_char,
        options: *const pmaint_copy_options,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_restore_table_path(
        out: *mut *mut pmaint_result,
        context: *mut pmaint_context,
        path: *const ::core::ffi::c_char,
        archive: *const ::core::ffi::c_char,
        options: *const pmaint_copy_options,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_copy_files(
        out: *mut *mut pmaint_result,
        source: *mut pmaint_catalog,
        database: *const ::core::ffi::c_char,
        table: *const ::core::ffi::c_char,
        target: *mut pmaint_catalog,
        target_database: *const ::core::ffi::c_char,
        target_table: *const ::core::ffi::c_char,
        options: *const pmaint_copy_options,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_branch_list(
        out: *mut *mut pmaint_result,
        table: *mut pmaint_table,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct pmaint_branch_options {
    pub struct_size: u32,
    pub set: u64,
    pub tag: *const ::core::ffi::c_char,
}
impl Default for pmaint_branch_options {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
unsafe extern "C" {
    pub fn pmaint_create_branch(
        out: *mut *mut pmaint_result,
        table: *mut pmaint_table,
        name: *const ::core::ffi::c_char,
        options: *const pmaint_branch_options,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_delete_branches(
        out: *mut *mut pmaint_result,
        table: *mut pmaint_table,
        names: *const *const ::core::ffi::c_char,
        count: usize,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_rename_branch(
        out: *mut *mut pmaint_result,
        table: *mut pmaint_table,
        from: *const ::core::ffi::c_char,
        to: *const ::core::ffi::c_char,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_fast_forward(
        out: *mut *mut pmaint_result,
        table: *mut pmaint_table,
        source: *const ::core::ffi::c_char,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_merge_branch(
        out: *mut *mut pmaint_result,
        table: *mut pmaint_table,
        source: *const ::core::ffi::c_char,
        target: *const ::core::ffi::c_char,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_catalog_open(
        out: *mut *mut pmaint_catalog,
        context: *mut pmaint_context,
        options: *const pmaint_properties,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_catalog_free(catalog: *mut pmaint_catalog);
}
unsafe extern "C" {
    pub fn pmaint_catalog_list_databases(
        out: *mut *mut pmaint_result,
        catalog: *mut pmaint_catalog,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_catalog_list_tables(
        out: *mut *mut pmaint_result,
        catalog: *mut pmaint_catalog,
        database: *const ::core::ffi::c_char,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_catalog_repair(
        out: *mut *mut pmaint_result,
        catalog: *mut pmaint_catalog,
        database: *const ::core::ffi::c_char,
        table: *const ::core::ffi::c_char,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct pmaint_check_options {
    pub struct_size: u32,
    pub set: u64,
}
unsafe extern "C" {
    pub fn pmaint_check_table(
        out: *mut *mut pmaint_result,
        table: *mut pmaint_table,
        options: *const pmaint_check_options,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_consumer_list(
        out: *mut *mut pmaint_result,
        table: *mut pmaint_table,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_consumer_get(
        out: *mut *mut pmaint_result,
        table: *mut pmaint_table,
        id: *const ::core::ffi::c_char,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_reset_consumer(
        out: *mut *mut pmaint_result,
        table: *mut pmaint_table,
        id: *const ::core::ffi::c_char,
        next_snapshot_id: i64,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_delete_consumer(
        out: *mut *mut pmaint_result,
        table: *mut pmaint_table,
        id: *const ::core::ffi::c_char,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct pmaint_clear_consumers_options {
    pub struct_size: u32,
    pub set: u64,
    pub including: *const ::core::ffi::c_char,
    pub excluding: *const ::core::ffi::c_char,
}
impl Default for pmaint_clear_consumers_options {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
unsafe extern "C" {
    pub fn pmaint_clear_consumers(
        out: *mut *mut pmaint_result,
        table: *mut pmaint_table,
        options: *const pmaint_clear_consumers_options,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct pmaint_expire_consumers_options {
    pub struct_size: u32,
    pub set: u64,
    pub expiration_ms: i64,
}
unsafe extern "C" {
    pub fn pmaint_expire_consumers(
        out: *mut *mut pmaint_result,
        table: *mut pmaint_table,
        options: *const pmaint_expire_consumers_options,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_context_new(
        out: *mut *mut pmaint_context,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_context_free(context: *mut pmaint_context);
}
unsafe extern "C" {
    pub fn pmaint_context_set_threads(context: *mut pmaint_context, threads: u32);
}
pub type pmaint_submit_fn = ::std::option::Option<
    unsafe extern "C" fn(
        task: ::std::option::Option<unsafe extern "C" fn(arg1: *mut ::core::ffi::c_void)>,
        argument: *mut ::core::ffi::c_void,
        payload: *mut ::core::ffi::c_void,
    ) -> pmaint_status,
>;
unsafe extern "C" {
    pub fn pmaint_context_set_executor(
        context: *mut pmaint_context,
        submit: pmaint_submit_fn,
        payload: *mut ::core::ffi::c_void,
    );
}
unsafe extern "C" {
    pub fn pmaint_context_set_clock(
        context: *mut pmaint_context,
        now_ms: ::std::option::Option<
            unsafe extern "C" fn(payload: *mut ::core::ffi::c_void) -> i64,
        >,
        payload: *mut ::core::ffi::c_void,
    );
}
unsafe extern "C" {
    pub fn pmaint_context_set_time_zone(
        context: *mut pmaint_context,
        zone: *const ::core::ffi::c_char,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_context_time_zone(context: *const pmaint_context) -> *const ::core::ffi::c_char;
}
unsafe extern "C" {
    pub fn pmaint_context_format_time(
        context: *const pmaint_context,
        ms: i64,
        buffer: *mut ::core::ffi::c_char,
        size: usize,
    ) -> usize;
}
unsafe extern "C" {
    pub fn pmaint_context_configure_storage(
        context: *mut pmaint_context,
        options: *const pmaint_properties,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
pub type pmaint_log_fn = ::std::option::Option<
    unsafe extern "C" fn(
        level: i32,
        message: *const ::core::ffi::c_char,
        payload: *mut ::core::ffi::c_void,
    ),
>;
unsafe extern "C" {
    pub fn pmaint_context_set_log(
        context: *mut pmaint_context,
        log: pmaint_log_fn,
        payload: *mut ::core::ffi::c_void,
    );
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct pmaint_table_filter {
    pub struct_size: u32,
    pub set: u64,
    pub including: *const ::core::ffi::c_char,
    pub excluding: *const ::core::ffi::c_char,
}
impl Default for pmaint_table_filter {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub type pmaint_table_fn = ::std::option::Option<
    unsafe extern "C" fn(
        out: *mut *mut pmaint_result,
        table: *mut pmaint_table,
        call: *mut pmaint_call,
        payload: *mut ::core::ffi::c_void,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status,
>;
unsafe extern "C" {
    pub fn pmaint_for_each_table(
        out: *mut *mut pmaint_result,
        catalog: *mut pmaint_catalog,
        database: *const ::core::ffi::c_char,
        filter: *const pmaint_table_filter,
        work: pmaint_table_fn,
        payload: *mut ::core::ffi::c_void,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_select_tables(
        out: *mut *mut pmaint_result,
        catalog: *mut pmaint_catalog,
        database: *const ::core::ffi::c_char,
        filter: *const pmaint_table_filter,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct pmaint_erasure_options {
    pub struct_size: u32,
    pub set: u64,
    pub deleted_at_ms: i64,
}
unsafe extern "C" {
    pub fn pmaint_check_erasure(
        out: *mut *mut pmaint_result,
        table: *mut pmaint_table,
        snapshot_id: i64,
        options: *const pmaint_erasure_options,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct pmaint_expire_options {
    pub struct_size: u32,
    pub set: u64,
    pub retain_min: i64,
    pub retain_max: i64,
    pub older_than_ms: i64,
    pub max_deletes: i64,
    pub writer_grace_ms: i64,
}
unsafe extern "C" {
    pub fn pmaint_expire_snapshots(
        out: *mut *mut pmaint_result,
        table: *mut pmaint_table,
        options: *const pmaint_expire_options,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_expire_changelogs(
        out: *mut *mut pmaint_result,
        table: *mut pmaint_table,
        options: *const pmaint_expire_options,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_delete_all_changelogs(
        out: *mut *mut pmaint_result,
        table: *mut pmaint_table,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_repair_earliest_snapshot(
        out: *mut *mut pmaint_result,
        table: *mut pmaint_table,
        snapshot_id: i64,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_explain_storage(
        out: *mut *mut pmaint_result,
        table: *mut pmaint_table,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_explain_file(
        out: *mut *mut pmaint_result,
        table: *mut pmaint_table,
        path: *const ::core::ffi::c_char,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct pmaint_fluss {
    _unused: [u8; 0],
}
unsafe extern "C" {
    pub fn pmaint_fluss_open(
        out: *mut *mut pmaint_fluss,
        context: *mut pmaint_context,
        options: *const pmaint_properties,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_fluss_free(fluss: *mut pmaint_fluss);
}
unsafe extern "C" {
    pub fn pmaint_fluss_list_databases(
        out: *mut *mut pmaint_result,
        fluss: *mut pmaint_fluss,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_fluss_list_tables(
        out: *mut *mut pmaint_result,
        fluss: *mut pmaint_fluss,
        database: *const ::core::ffi::c_char,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_fluss_get_schema(
        out: *mut *mut pmaint_result,
        fluss: *mut pmaint_fluss,
        database: *const ::core::ffi::c_char,
        table: *const ::core::ffi::c_char,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_fluss_get_lake_snapshot(
        out: *mut *mut pmaint_result,
        fluss: *mut pmaint_fluss,
        database: *const ::core::ffi::c_char,
        table: *const ::core::ffi::c_char,
        id: i64,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct pmaint_limits {
    pub struct_size: u32,
    pub set: u64,
    pub max_files: i64,
    pub max_bytes: i64,
    pub max_share: f64,
}
unsafe extern "C" {
    pub fn pmaint_call_set_limits(
        call: *mut pmaint_call,
        limits: *const pmaint_limits,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_call_set_audit_log(
        call: *mut pmaint_call,
        directory: *const ::core::ffi::c_char,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
pub type pmaint_audit_fn = ::std::option::Option<
    unsafe extern "C" fn(
        lines: *const ::core::ffi::c_char,
        size: usize,
        payload: *mut ::core::ffi::c_void,
    ) -> *mut pmaint_error,
>;
unsafe extern "C" {
    pub fn pmaint_call_set_auditor(
        call: *mut pmaint_call,
        audit: pmaint_audit_fn,
        payload: *mut ::core::ffi::c_void,
    );
}
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct pmaint_health_options {
    pub struct_size: u32,
    pub set: u64,
    pub snapshot_percent: i64,
    pub overdue_after_ms: i64,
    pub surplus_snapshots: i64,
    pub partition_percent: i64,
    pub consumer_idle_ms: i64,
    pub tag_age_ms: i64,
    pub tag_percent: i64,
    pub small_file_bytes: i64,
    pub small_files: i64,
    pub level0_files: i64,
    pub reclaimable_percent: i64,
    pub top: i64,
}
unsafe extern "C" {
    pub fn pmaint_health(
        out: *mut *mut pmaint_result,
        table: *mut pmaint_table,
        options: *const pmaint_health_options,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
pub type pmaint_health_format = i32;
unsafe extern "C" {
    pub fn pmaint_health_write(
        result: *const pmaint_result,
        context: *const pmaint_context,
        format: pmaint_health_format,
        write: pmaint_write_fn,
        payload: *mut ::core::ffi::c_void,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct pmaint_maintain_options {
    pub struct_size: u32,
    pub set: u64,
    pub time_budget_ms: i64,
}
unsafe extern "C" {
    pub fn pmaint_maintain(
        out: *mut *mut pmaint_result,
        table: *mut pmaint_table,
        options: *const pmaint_maintain_options,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct pmaint_vacuum_options {
    pub struct_size: u32,
    pub set: u64,
    pub expire_snapshots: i64,
    pub expire_partitions: i64,
    pub remove_orphan_files: i64,
    pub retain_days: i64,
}
unsafe extern "C" {
    pub fn pmaint_vacuum_table(
        out: *mut *mut pmaint_result,
        table: *mut pmaint_table,
        options: *const pmaint_vacuum_options,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_purge_files(
        out: *mut *mut pmaint_result,
        table: *mut pmaint_table,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct pmaint_compact_manifest_options {
    pub struct_size: u32,
    pub set: u64,
    pub to: *const ::core::ffi::c_char,
}
impl Default for pmaint_compact_manifest_options {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
unsafe extern "C" {
    pub fn pmaint_compact_manifest(
        out: *mut *mut pmaint_result,
        table: *mut pmaint_table,
        options: *const pmaint_compact_manifest_options,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct pmaint_orphan_options {
    pub struct_size: u32,
    pub set: u64,
    pub older_than_ms: i64,
    pub writer_grace_ms: i64,
    pub age_ms: i64,
}
unsafe extern "C" {
    pub fn pmaint_remove_orphan_files(
        out: *mut *mut pmaint_result,
        table: *mut pmaint_table,
        options: *const pmaint_orphan_options,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_remove_orphan_blobs(
        out: *mut *mut pmaint_result,
        table: *mut pmaint_table,
        options: *const pmaint_orphan_options,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct pmaint_expire_partitions_options {
    pub struct_size: u32,
    pub set: u64,
    pub expiration_ms: i64,
    pub formatter: *const ::core::ffi::c_char,
    pub pattern: *const ::core::ffi::c_char,
    pub strategy: *const ::core::ffi::c_char,
    pub max_expires: i64,
}
impl Default for pmaint_expire_partitions_options {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
unsafe extern "C" {
    pub fn pmaint_expire_partitions(
        out: *mut *mut pmaint_result,
        table: *mut pmaint_table,
        options: *const pmaint_expire_partitions_options,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_drop_partitions(
        out: *mut *mut pmaint_result,
        table: *mut pmaint_table,
        specs: *const *const pmaint_properties,
        count: usize,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_mark_partitions_done(
        out: *mut *mut pmaint_result,
        table: *mut pmaint_table,
        specs: *const *const pmaint_properties,
        count: usize,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct pmaint_column {
    pub name: *const ::core::ffi::c_char,
    pub type_: pmaint_type,
}
impl Default for pmaint_column {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct pmaint_cell {
    pub type_: pmaint_type,
    pub integer: i64,
    pub real: f64,
    pub text: *const ::core::ffi::c_char,
}
impl Default for pmaint_cell {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
unsafe extern "C" {
    pub fn pmaint_result_new(
        out: *mut *mut pmaint_result,
        columns: *const pmaint_column,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_result_add_row(
        result: *mut pmaint_result,
        cells: *const pmaint_cell,
        count: usize,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_result_set_total(
        result: *mut pmaint_result,
        name: *const ::core::ffi::c_char,
        value: *const pmaint_cell,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_result_add_warning(
        result: *mut pmaint_result,
        message: *const ::core::ffi::c_char,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_result_raise_alert(result: *mut pmaint_result);
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct pmaint_arguments {
    _unused: [u8; 0],
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct pmaint_parameter {
    pub name: *const ::core::ffi::c_char,
    pub aliases: *const ::core::ffi::c_char,
    pub type_: pmaint_type,
    pub flags: u32,
    pub help: *const ::core::ffi::c_char,
    pub choices: *const ::core::ffi::c_char,
}
impl Default for pmaint_parameter {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct pmaint_procedure {
    pub struct_size: u32,
    pub flags: u32,
    pub name: *const ::core::ffi::c_char,
    pub aliases: *const ::core::ffi::c_char,
    pub summary: *const ::core::ffi::c_char,
    pub description: *const ::core::ffi::c_char,
    pub parameters: *const pmaint_parameter,
    pub run: ::std::option::Option<
        unsafe extern "C" fn(
            out: *mut *mut pmaint_result,
            table: *mut pmaint_table,
            arguments: *const pmaint_arguments,
            call: *mut pmaint_call,
            payload: *mut ::core::ffi::c_void,
            err: *mut *mut pmaint_error,
        ) -> pmaint_status,
    >,
}
impl Default for pmaint_procedure {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
unsafe extern "C" {
    pub fn pmaint_context_register_procedure(
        context: *mut pmaint_context,
        procedure: *const pmaint_procedure,
        payload: *mut ::core::ffi::c_void,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_arguments_get(
        arguments: *const pmaint_arguments,
        name: *const ::core::ffi::c_char,
    ) -> *const pmaint_value;
}
unsafe extern "C" {
    pub fn pmaint_arguments_at(
        arguments: *const pmaint_arguments,
        name: *const ::core::ffi::c_char,
        index: usize,
    ) -> *const pmaint_value;
}
unsafe extern "C" {
    pub fn pmaint_arguments_context(arguments: *const pmaint_arguments) -> *mut pmaint_context;
}
unsafe extern "C" {
    pub fn pmaint_arguments_catalog(arguments: *const pmaint_arguments) -> *mut pmaint_catalog;
}
unsafe extern "C" {
    pub fn pmaint_procedure_at(
        context: *const pmaint_context,
        index: usize,
    ) -> *const pmaint_procedure;
}
unsafe extern "C" {
    pub fn pmaint_procedure_find(
        out: *mut *const pmaint_procedure,
        context: *const pmaint_context,
        name: *const ::core::ffi::c_char,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_procedure_shared_parameter(
        procedure: *const pmaint_procedure,
        index: usize,
    ) -> *const pmaint_parameter;
}
unsafe extern "C" {
    pub fn pmaint_arguments_new(
        out: *mut *mut pmaint_arguments,
        context: *mut pmaint_context,
        procedure: *const ::core::ffi::c_char,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_arguments_from_descriptor(
        out: *mut *mut pmaint_arguments,
        context: *mut pmaint_context,
        descriptor: *const pmaint_procedure,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_arguments_free(arguments: *mut pmaint_arguments);
}
unsafe extern "C" {
    pub fn pmaint_arguments_declare(
        arguments: *mut pmaint_arguments,
        parameters: *const pmaint_parameter,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_arguments_add(
        arguments: *mut pmaint_arguments,
        name: *const ::core::ffi::c_char,
        text: *const ::core::ffi::c_char,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_arguments_check(
        arguments: *const pmaint_arguments,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_procedure_run(
        out: *mut *mut pmaint_result,
        arguments: *const pmaint_arguments,
        catalog: *mut pmaint_catalog,
        database: *const ::core::ffi::c_char,
        table: *const ::core::ffi::c_char,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_procedure_run_path(
        out: *mut *mut pmaint_result,
        arguments: *const pmaint_arguments,
        path: *const ::core::ffi::c_char,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_procedure_run_selected(
        out: *mut *mut pmaint_result,
        arguments: *const pmaint_arguments,
        catalog: *mut pmaint_catalog,
        database: *const ::core::ffi::c_char,
        table: *const ::core::ffi::c_char,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_procedure_run_no_table(
        out: *mut *mut pmaint_result,
        arguments: *const pmaint_arguments,
        catalog: *mut pmaint_catalog,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_arguments_apply(
        arguments: *const pmaint_arguments,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_properties_new(
        out: *mut *mut pmaint_properties,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_properties_free(properties: *mut pmaint_properties);
}
unsafe extern "C" {
    pub fn pmaint_properties_set(
        properties: *mut pmaint_properties,
        key: *const ::core::ffi::c_char,
        value: *const ::core::ffi::c_char,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_properties_get(
        properties: *const pmaint_properties,
        key: *const ::core::ffi::c_char,
    ) -> *const ::core::ffi::c_char;
}
unsafe extern "C" {
    pub fn pmaint_properties_count(properties: *const pmaint_properties) -> usize;
}
unsafe extern "C" {
    pub fn pmaint_properties_key(
        properties: *const pmaint_properties,
        index: usize,
    ) -> *const ::core::ffi::c_char;
}
unsafe extern "C" {
    pub fn pmaint_properties_value(
        properties: *const pmaint_properties,
        index: usize,
    ) -> *const ::core::ffi::c_char;
}
unsafe extern "C" {
    pub fn pmaint_key_sounds_secret(
        key: *const ::core::ffi::c_char,
        size: usize,
    ) -> ::core::ffi::c_int;
}
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct pmaint_repair_options {
    pub struct_size: u32,
    pub set: u64,
}
unsafe extern "C" {
    pub fn pmaint_remove_unexisting_files(
        out: *mut *mut pmaint_result,
        table: *mut pmaint_table,
        options: *const pmaint_repair_options,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_remove_unexisting_manifests(
        out: *mut *mut pmaint_result,
        table: *mut pmaint_table,
        options: *const pmaint_repair_options,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct pmaint_rollback_options {
    pub struct_size: u32,
    pub set: u64,
    pub expected_latest: i64,
}
unsafe extern "C" {
    pub fn pmaint_rollback_to_snapshot(
        out: *mut *mut pmaint_result,
        table: *mut pmaint_table,
        snapshot_id: i64,
        options: *const pmaint_rollback_options,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_rollback_to_tag(
        out: *mut *mut pmaint_result,
        table: *mut pmaint_table,
        tag: *const ::core::ffi::c_char,
        options: *const pmaint_rollback_options,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_rollback_to_timestamp(
        out: *mut *mut pmaint_result,
        table: *mut pmaint_table,
        time_ms: i64,
        options: *const pmaint_rollback_options,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_rollback_to_watermark(
        out: *mut *mut pmaint_result,
        table: *mut pmaint_table,
        watermark: i64,
        options: *const pmaint_rollback_options,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_rollback_to_snapshot_as_latest(
        out: *mut *mut pmaint_result,
        table: *mut pmaint_table,
        snapshot_id: i64,
        options: *const pmaint_rollback_options,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_rollback_to_tag_as_latest(
        out: *mut *mut pmaint_result,
        table: *mut pmaint_table,
        tag: *const ::core::ffi::c_char,
        options: *const pmaint_rollback_options,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_schema_list(
        out: *mut *mut pmaint_result,
        table: *mut pmaint_table,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_schema_get(
        out: *mut *mut pmaint_result,
        table: *mut pmaint_table,
        id: i64,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_schema_options(
        out: *mut *mut pmaint_properties,
        table: *mut pmaint_table,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_set_options(
        out: *mut *mut pmaint_result,
        table: *mut pmaint_table,
        set: *const pmaint_properties,
        reset: *const *const ::core::ffi::c_char,
        reset_count: usize,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_snapshot_list(
        out: *mut *mut pmaint_result,
        table: *mut pmaint_table,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_snapshot_get(
        out: *mut *mut pmaint_result,
        table: *mut pmaint_table,
        id: i64,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_snapshot_find_by_time(
        out: *mut *mut pmaint_result,
        table: *mut pmaint_table,
        time_ms: i64,
        side: i32,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_snapshot_find_by_watermark(
        out: *mut *mut pmaint_result,
        table: *mut pmaint_table,
        watermark: i64,
        side: i32,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_snapshot_range(
        earliest: *mut i64,
        latest: *mut i64,
        table: *mut pmaint_table,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct pmaint_connection {
    _unused: [u8; 0],
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct pmaint_statements {
    _unused: [u8; 0],
}
unsafe extern "C" {
    pub fn pmaint_connection_new(
        out: *mut *mut pmaint_connection,
        context: *mut pmaint_context,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_connection_free(connection: *mut pmaint_connection);
}
unsafe extern "C" {
    pub fn pmaint_connection_add_catalog(
        connection: *mut pmaint_connection,
        name: *const ::core::ffi::c_char,
        options: *const pmaint_properties,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_connection_use(
        connection: *mut pmaint_connection,
        database: *const ::core::ffi::c_char,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_statements_parse(
        out: *mut *mut pmaint_statements,
        connection: *mut pmaint_connection,
        text: *const ::core::ffi::c_char,
        size: usize,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_statements_free(statements: *mut pmaint_statements);
}
unsafe extern "C" {
    pub fn pmaint_statements_count(statements: *const pmaint_statements) -> usize;
}
unsafe extern "C" {
    pub fn pmaint_statements_run(
        out: *mut *mut pmaint_cursor,
        statements: *mut pmaint_statements,
        index: usize,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_connection_query(
        out: *mut *mut pmaint_cursor,
        connection: *mut pmaint_connection,
        text: *const ::core::ffi::c_char,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_sql_is_complete(
        text: *const ::core::ffi::c_char,
        size: usize,
    ) -> ::core::ffi::c_int;
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct pmaint_location {
    pub struct_size: u32,
    pub flags: u32,
    pub path: *const ::core::ffi::c_char,
    pub catalog_options: *const pmaint_properties,
    pub database: *const ::core::ffi::c_char,
    pub table: *const ::core::ffi::c_char,
}
impl Default for pmaint_location {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct pmaint_catalog_table {
    pub struct_size: u32,
    pub database: *const ::core::ffi::c_char,
    pub name: *const ::core::ffi::c_char,
    pub path: *const ::core::ffi::c_char,
    pub branch: *const ::core::ffi::c_char,
    pub options: *const pmaint_properties,
    pub table: *mut pmaint_table,
}
impl Default for pmaint_catalog_table {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
pub type pmaint_name_fn = ::std::option::Option<
    unsafe extern "C" fn(
        name: *const ::core::ffi::c_char,
        payload: *mut ::core::ffi::c_void,
    ) -> *mut pmaint_error,
>;
pub type pmaint_location_fn = ::std::option::Option<
    unsafe extern "C" fn(
        location: *const pmaint_location,
        payload: *mut ::core::ffi::c_void,
    ) -> *mut pmaint_error,
>;
pub type pmaint_pin_fn = ::std::option::Option<
    unsafe extern "C" fn(
        snapshot_id: i64,
        holder: *const ::core::ffi::c_char,
        payload: *mut ::core::ffi::c_void,
    ) -> *mut pmaint_error,
>;
pub type pmaint_partition_fn = ::std::option::Option<
    unsafe extern "C" fn(
        partition: *const pmaint_properties,
        payload: *mut ::core::ffi::c_void,
    ) -> *mut pmaint_error,
>;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct pmaint_catalog_type {
    pub struct_size: u32,
    pub open: ::std::option::Option<
        unsafe extern "C" fn(
            self_: *mut *mut ::core::ffi::c_void,
            context: *mut pmaint_context,
            options: *const pmaint_properties,
            payload: *mut ::core::ffi::c_void,
        ) -> *mut pmaint_error,
    >,
    pub close: ::std::option::Option<unsafe extern "C" fn(self_: *mut ::core::ffi::c_void)>,
    pub list_databases: ::std::option::Option<
        unsafe extern "C" fn(
            self_: *mut ::core::ffi::c_void,
            visit: pmaint_name_fn,
            payload: *mut ::core::ffi::c_void,
        ) -> *mut pmaint_error,
    >,
    pub list_tables: ::std::option::Option<
        unsafe extern "C" fn(
            self_: *mut ::core::ffi::c_void,
            database: *const ::core::ffi::c_char,
            visit: pmaint_name_fn,
            payload: *mut ::core::ffi::c_void,
        ) -> *mut pmaint_error,
    >,
    pub locate: ::std::option::Option<
        unsafe extern "C" fn(
            self_: *mut ::core::ffi::c_void,
            database: *const ::core::ffi::c_char,
            table: *const ::core::ffi::c_char,
            found: pmaint_location_fn,
            payload: *mut ::core::ffi::c_void,
        ) -> *mut pmaint_error,
    >,
    pub lock: ::std::option::Option<
        unsafe extern "C" fn(
            self_: *mut ::core::ffi::c_void,
            table: *const pmaint_catalog_table,
            lock: *mut *mut ::core::ffi::c_void,
        ) -> *mut pmaint_error,
    >,
    pub unlock: ::std::option::Option<
        unsafe extern "C" fn(
            self_: *mut ::core::ffi::c_void,
            lock: *mut ::core::ffi::c_void,
        ) -> *mut pmaint_error,
    >,
    pub confirm_lock: ::std::option::Option<
        unsafe extern "C" fn(
            self_: *mut ::core::ffi::c_void,
            lock: *mut ::core::ffi::c_void,
        ) -> *mut pmaint_error,
    >,
    pub pins: ::std::option::Option<
        unsafe extern "C" fn(
            self_: *mut ::core::ffi::c_void,
            table: *const pmaint_catalog_table,
            visit: pmaint_pin_fn,
            payload: *mut ::core::ffi::c_void,
        ) -> *mut pmaint_error,
    >,
    pub partitions_changed: ::std::option::Option<
        unsafe extern "C" fn(
            self_: *mut ::core::ffi::c_void,
            table: *const pmaint_catalog_table,
            added: *const *const pmaint_properties,
            added_count: usize,
            dropped: *const *const pmaint_properties,
            dropped_count: usize,
        ) -> *mut pmaint_error,
    >,
    pub name_suffix: *const ::core::ffi::c_char,
    pub locate_database: ::std::option::Option<
        unsafe extern "C" fn(
            self_: *mut ::core::ffi::c_void,
            database: *const ::core::ffi::c_char,
            found: pmaint_name_fn,
            payload: *mut ::core::ffi::c_void,
        ) -> *mut pmaint_error,
    >,
    pub register_database: ::std::option::Option<
        unsafe extern "C" fn(
            self_: *mut ::core::ffi::c_void,
            database: *const ::core::ffi::c_char,
            path: *const ::core::ffi::c_char,
        ) -> *mut pmaint_error,
    >,
    pub register_table: ::std::option::Option<
        unsafe extern "C" fn(
            self_: *mut ::core::ffi::c_void,
            table: *const pmaint_catalog_table,
            schema: *const ::core::ffi::c_char,
            flags: u32,
            outcome: *mut i32,
        ) -> *mut pmaint_error,
    >,
    pub list_partitions: ::std::option::Option<
        unsafe extern "C" fn(
            self_: *mut ::core::ffi::c_void,
            table: *const pmaint_catalog_table,
            visit: pmaint_partition_fn,
            payload: *mut ::core::ffi::c_void,
        ) -> *mut pmaint_error,
    >,
}
impl Default for pmaint_catalog_type {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
unsafe extern "C" {
    pub fn pmaint_context_register_catalog(
        context: *mut pmaint_context,
        name: *const ::core::ffi::c_char,
        type_: *const pmaint_catalog_type,
        payload: *mut ::core::ffi::c_void,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct pmaint_file_info {
    pub size: i64,
    pub modified_ms: i64,
    pub flags: u32,
}
pub type pmaint_list_fn = ::std::option::Option<
    unsafe extern "C" fn(
        name: *const ::core::ffi::c_char,
        info: *const pmaint_file_info,
        payload: *mut ::core::ffi::c_void,
    ) -> *mut pmaint_error,
>;
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct pmaint_fileio {
    pub struct_size: u32,
    pub capabilities: u32,
    pub concurrency: u32,
    pub remove_batch: u32,
    pub stat: ::std::option::Option<
        unsafe extern "C" fn(
            self_: *mut ::core::ffi::c_void,
            path: *const ::core::ffi::c_char,
            info: *mut pmaint_file_info,
        ) -> *mut pmaint_error,
    >,
    pub read: ::std::option::Option<
        unsafe extern "C" fn(
            self_: *mut ::core::ffi::c_void,
            path: *const ::core::ffi::c_char,
            offset: u64,
            buffer: *mut ::core::ffi::c_void,
            size: usize,
            got: *mut usize,
        ) -> *mut pmaint_error,
    >,
    pub create: ::std::option::Option<
        unsafe extern "C" fn(
            self_: *mut ::core::ffi::c_void,
            path: *const ::core::ffi::c_char,
            flags: u32,
            writer: *mut *mut ::core::ffi::c_void,
        ) -> *mut pmaint_error,
    >,
    pub write: ::std::option::Option<
        unsafe extern "C" fn(
            self_: *mut ::core::ffi::c_void,
            writer: *mut ::core::ffi::c_void,
            data: *const ::core::ffi::c_void,
            size: usize,
        ) -> *mut pmaint_error,
    >,
    pub finish: ::std::option::Option<
        unsafe extern "C" fn(
            self_: *mut ::core::ffi::c_void,
            writer: *mut ::core::ffi::c_void,
        ) -> *mut pmaint_error,
    >,
    pub abort: ::std::option::Option<
        unsafe extern "C" fn(self_: *mut ::core::ffi::c_void, writer: *mut ::core::ffi::c_void),
    >,
    pub list: ::std::option::Option<
        unsafe extern "C" fn(
            self_: *mut ::core::ffi::c_void,
            directory: *const ::core::ffi::c_char,
            flags: u32,
            visit: pmaint_list_fn,
            payload: *mut ::core::ffi::c_void,
        ) -> *mut pmaint_error,
    >,
    pub remove: ::std::option::Option<
        unsafe extern "C" fn(
            self_: *mut ::core::ffi::c_void,
            paths: *const *const ::core::ffi::c_char,
            count: usize,
            flags: u32,
            errors: *mut *mut pmaint_error,
        ),
    >,
    pub remove_directory: ::std::option::Option<
        unsafe extern "C" fn(
            self_: *mut ::core::ffi::c_void,
            path: *const ::core::ffi::c_char,
        ) -> *mut pmaint_error,
    >,
    pub rename: ::std::option::Option<
        unsafe extern "C" fn(
            self_: *mut ::core::ffi::c_void,
            from: *const ::core::ffi::c_char,
            to: *const ::core::ffi::c_char,
        ) -> *mut pmaint_error,
    >,
    pub release: ::std::option::Option<unsafe extern "C" fn(self_: *mut ::core::ffi::c_void)>,
    pub keeps_versions: ::std::option::Option<
        unsafe extern "C" fn(
            self_: *mut ::core::ffi::c_void,
            directory: *const ::core::ffi::c_char,
            keeps: *mut ::core::ffi::c_int,
        ) -> *mut pmaint_error,
    >,
    pub list_hidden: ::std::option::Option<
        unsafe extern "C" fn(
            self_: *mut ::core::ffi::c_void,
            directory: *const ::core::ffi::c_char,
            kind: u32,
            visit: pmaint_list_fn,
            payload: *mut ::core::ffi::c_void,
        ) -> *mut pmaint_error,
    >,
}
unsafe extern "C" {
    pub fn pmaint_context_register_fileio(
        context: *mut pmaint_context,
        scheme: *const ::core::ffi::c_char,
        fileio: *const pmaint_fileio,
        self_: *mut ::core::ffi::c_void,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_context_find_fileio(
        fileio: *mut *const pmaint_fileio,
        self_: *mut *mut ::core::ffi::c_void,
        context: *mut pmaint_context,
        scheme: *const ::core::ffi::c_char,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct pmaint_format_input {
    pub struct_size: u32,
    pub path: *const ::core::ffi::c_char,
    pub size: u64,
    pub columns: *const *const ::core::ffi::c_char,
    pub read: ::std::option::Option<
        unsafe extern "C" fn(
            file: *mut ::core::ffi::c_void,
            offset: u64,
            buffer: *mut ::core::ffi::c_void,
            size: usize,
        ) -> pmaint_status,
    >,
    pub file: *mut ::core::ffi::c_void,
}
impl Default for pmaint_format_input {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct pmaint_format_output {
    pub struct_size: u32,
    pub compression: *const ::core::ffi::c_char,
    pub write: ::std::option::Option<
        unsafe extern "C" fn(
            file: *mut ::core::ffi::c_void,
            data: *const ::core::ffi::c_void,
            size: usize,
        ) -> pmaint_status,
    >,
    pub file: *mut ::core::ffi::c_void,
}
impl Default for pmaint_format_output {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct pmaint_file_format {
    pub struct_size: u32,
    pub read: ::std::option::Option<
        unsafe extern "C" fn(
            self_: *mut ::core::ffi::c_void,
            input: *const pmaint_format_input,
            out: *mut ArrowArrayStream,
        ) -> *mut pmaint_error,
    >,
    pub write: ::std::option::Option<
        unsafe extern "C" fn(
            self_: *mut ::core::ffi::c_void,
            output: *const pmaint_format_output,
            rows: *mut ArrowArrayStream,
        ) -> *mut pmaint_error,
    >,
    pub release: ::std::option::Option<unsafe extern "C" fn(self_: *mut ::core::ffi::c_void)>,
}
unsafe extern "C" {
    pub fn pmaint_context_register_format(
        context: *mut pmaint_context,
        name: *const ::core::ffi::c_char,
        format: *const pmaint_file_format,
        self_: *mut ::core::ffi::c_void,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_context_set_arrow_module(
        context: *mut pmaint_context,
        path: *const ::core::ffi::c_char,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
pub type pmaint_module_entry_fn = ::std::option::Option<
    unsafe extern "C" fn(
        self_: *mut *mut ::core::ffi::c_void,
        name: *const ::core::ffi::c_char,
        error_new: ::std::option::Option<
            unsafe extern "C" fn(
                arg1: pmaint_status,
                arg2: *const ::core::ffi::c_char,
            ) -> *mut pmaint_error,
        >,
    ) -> *const pmaint_file_format,
>;
#[repr(C)]
#[derive(Debug, Copy, Clone)]
pub struct pmaint_plugin {
    pub struct_size: u32,
    pub abi: u32,
    pub version: *const ::core::ffi::c_char,
    pub start: ::std::option::Option<
        unsafe extern "C" fn(
            context: *mut pmaint_context,
            err: *mut *mut pmaint_error,
        ) -> pmaint_status,
    >,
}
impl Default for pmaint_plugin {
    fn default() -> Self {
        let mut s = ::std::mem::MaybeUninit::<Self>::uninit();
        unsafe {
            ::std::ptr::write_bytes(s.as_mut_ptr(), 0, 1);
            s.assume_init()
        }
    }
}
unsafe extern "C" {
    pub fn pmaint_context_load_plugin(
        context: *mut pmaint_context,
        path: *const ::core::ffi::c_char,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_system_table_open(
        out: *mut *mut pmaint_cursor,
        table: *mut pmaint_table,
        name: *const ::core::ffi::c_char,
        hints: *const pmaint_properties,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_table_read(
        out: *mut *mut pmaint_cursor,
        table: *mut pmaint_table,
        hints: *const pmaint_properties,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_catalog_system_table_open(
        out: *mut *mut pmaint_cursor,
        catalog: *mut pmaint_catalog,
        name: *const ::core::ffi::c_char,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_table_open(
        out: *mut *mut pmaint_table,
        catalog: *mut pmaint_catalog,
        database: *const ::core::ffi::c_char,
        name: *const ::core::ffi::c_char,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_table_open_path(
        out: *mut *mut pmaint_table,
        context: *mut pmaint_context,
        path: *const ::core::ffi::c_char,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_table_free(table: *mut pmaint_table);
}
unsafe extern "C" {
    pub fn pmaint_table_path(table: *const pmaint_table) -> *const ::core::ffi::c_char;
}
unsafe extern "C" {
    pub fn pmaint_table_branch(table: *const pmaint_table) -> *const ::core::ffi::c_char;
}
unsafe extern "C" {
    pub fn pmaint_tag_list(
        out: *mut *mut pmaint_result,
        table: *mut pmaint_table,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_tag_get(
        out: *mut *mut pmaint_result,
        table: *mut pmaint_table,
        name: *const ::core::ffi::c_char,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct pmaint_tag_options {
    pub struct_size: u32,
    pub set: u64,
    pub snapshot_id: i64,
    pub time_retained_ms: i64,
}
unsafe extern "C" {
    pub fn pmaint_create_tag(
        out: *mut *mut pmaint_result,
        table: *mut pmaint_table,
        name: *const ::core::ffi::c_char,
        options: *const pmaint_tag_options,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_create_tag_from_timestamp(
        out: *mut *mut pmaint_result,
        table: *mut pmaint_table,
        name: *const ::core::ffi::c_char,
        time_ms: i64,
        options: *const pmaint_tag_options,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_create_tag_from_watermark(
        out: *mut *mut pmaint_result,
        table: *mut pmaint_table,
        name: *const ::core::ffi::c_char,
        watermark: i64,
        options: *const pmaint_tag_options,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_replace_tag(
        out: *mut *mut pmaint_result,
        table: *mut pmaint_table,
        name: *const ::core::ffi::c_char,
        options: *const pmaint_tag_options,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_rename_tag(
        out: *mut *mut pmaint_result,
        table: *mut pmaint_table,
        name: *const ::core::ffi::c_char,
        new_name: *const ::core::ffi::c_char,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_delete_tags(
        out: *mut *mut pmaint_result,
        table: *mut pmaint_table,
        names: *const *const ::core::ffi::c_char,
        count: usize,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
#[repr(C)]
#[derive(Debug, Default, Copy, Clone)]
pub struct pmaint_expire_tags_options {
    pub struct_size: u32,
    pub set: u64,
    pub older_than_ms: i64,
}
unsafe extern "C" {
    pub fn pmaint_expire_tags(
        out: *mut *mut pmaint_result,
        table: *mut pmaint_table,
        options: *const pmaint_expire_tags_options,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
unsafe extern "C" {
    pub fn pmaint_trigger_tag_automatic_creation(
        out: *mut *mut pmaint_result,
        table: *mut pmaint_table,
        call: *mut pmaint_call,
        err: *mut *mut pmaint_error,
    ) -> pmaint_status;
}
