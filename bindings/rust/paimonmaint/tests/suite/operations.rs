use std::fs;
use std::path::Path;
use std::time::{Duration, SystemTime};

use paimonmaint::*;

use crate::support::*;

const HOUR: Duration = Duration::from_secs(3600);

fn id_of(report: Report) -> Option<i64> {
    report.rows().next()?.integer("snapshot_id")
}

#[test]
fn the_crate_has_the_version_of_the_library() {
    assert_eq!(version(), env!("CARGO_PKG_VERSION"));
}

#[test]
fn every_bit_of_every_options_struct_is_wrapped() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let wrapped = fs::read_to_string(root.join("src/options.rs")).unwrap();
    let declared = fs::read_to_string(root.join("../paimonmaint-sys/src/generated.rs")).unwrap();
    let families: Vec<_> = wrapped
        .lines()
        .filter_map(|line| line.split_once(" = pmaint_")?.1.split(' ').next())
        .map(|name| format!("PMAINT_{}_", name.trim_end_matches("_options").to_uppercase()))
        .collect();
    let bits: Vec<_> = declared
        .lines()
        .filter_map(|line| Some(line.strip_prefix("pub const ")?.split_once(": u32")?.0))
        .filter(|name| families.iter().any(|family| name.starts_with(family)))
        .collect();

    assert!(bits.len() > 50);
    for bit in bits {
        assert_eq!(wrapped.matches(&format!(" {bit};")).count(), 1, "{bit}");
    }
}

#[test]
fn a_dry_run_foretells_an_expiry() -> Result<()> {
    let warehouse = Warehouse::of(&["orders"]);
    let mut table = warehouse.open("orders");
    let options = ExpireOptions::new().retain_min(1).older_than(commit_time(30)).max_deletes(6);

    let plan = table.expire_snapshots(&options, &Call::new().dry_run(true))?;
    assert!(warehouse.files("orders") == fixture("orders"));
    assert_eq!(plan.totals().get("dry_run"), Some(Value::Boolean(true)));
    let done = table.expire_snapshots(&options, &Call::new())?;
    assert_eq!(done.totals().get("bytes"), plan.totals().get("bytes"));
    assert_eq!(done.totals().get("cutoff"), Some(Value::Time(commit_time(30))));
    assert_eq!(table.snapshot_range(&Call::new())?, 7..=20);
    Ok(())
}

#[test]
fn the_managers_read() -> Result<()> {
    let (warehouse, call) = (Warehouse::of(&["branched"]), &Call::new());
    let (catalog, mut table) = (warehouse.catalog(), warehouse.open("branched"));
    let between = commit_time(3) + HOUR / 2;

    assert_eq!(catalog.databases(call)?, ["db"]);
    assert_eq!(catalog.tables("db", call)?, ["branched"]);
    assert_eq!(table.snapshots(call)?.rows().len(), 8);
    assert_eq!(id_of(table.snapshot_by_time(between, Side::AtOrBefore, call)?), Some(3));
    assert_eq!(id_of(table.snapshot_by_time(between, Side::AtOrAfter, call)?), Some(4));
    assert_eq!(id_of(table.tag("base", call)?), Some(2));
    assert_eq!(texts(&table.branches(call)?, "branch_name"), ["dev"]);
    assert_eq!(texts(&table.consumers(call)?, "consumer_id"), ["billing"]);
    assert_eq!(warehouse.open("branched$branch_dev").branch(), "dev");
    assert_fails(table.snapshot(99, call), ErrorKind::NotFound, "99");
    assert_fails(catalog.open_table("db", "absent", call), ErrorKind::NotFound, "absent");
    assert_fails(Context::builder().time_zone("Mars").build(), ErrorKind::InvalidInput, "Mars");
    Ok(())
}

#[test]
fn tags_branches_and_consumers_change() -> Result<()> {
    let (warehouse, call) = (Warehouse::of(&["append"]), &Call::new());
    let mut table = warehouse.open("append");

    table.create_tag("a", &TagOptions::new().snapshot_id(2).time_retained(HOUR), call)?;
    table.rename_tag("a", "b", call)?;
    let tag = table.tag("b", call)?;
    assert_eq!(tag.rows().next().unwrap().get("time_retained"), Some(Value::Duration(HOUR)));
    assert_fails(table.create_tag("b", &TagOptions::new(), call), ErrorKind::AlreadyExists, "b");

    table.create_branch("x", &BranchOptions::new().tag("b"), call)?;
    table.create_branch("x", &BranchOptions::new().ignore_if_exists(true), call)?;
    table.rename_branch("x", "y", call)?;
    assert_eq!(warehouse.open("append$branch_y").snapshot_range(call)?, 2..=2);
    table.delete_branches(&["y"], call)?;
    table.delete_tags(&["b"], call)?;

    table.reset_consumer("one", 3, call)?;
    table.reset_consumer("two", 4, call)?;
    table.clear_consumers(&ClearConsumersOptions::new().including(".*").excluding("two"), call)?;
    assert_eq!(texts(&table.consumers(call)?, "consumer_id"), ["two"]);
    table.delete_consumer("two", call)?;
    assert!(warehouse.files("append") == fixture("append"));
    Ok(())
}

#[test]
fn options_partitions_orphans_and_history_change() -> Result<()> {
    let (warehouse, call) = (Warehouse::of(&["orders"]), &Call::new());
    let mut table = warehouse.open("orders");

    table.set_options(&[("maintenance.freeze", "audit")], &[], call)?;
    assert_eq!(table.options(call)?["maintenance.freeze"], "audit");
    assert_fails(expire(&mut table, call), ErrorKind::Frozen, "audit");
    table.set_options(&[], &["maintenance.freeze"], call)?;

    let files = warehouse.files("orders");
    let day = files.keys().find_map(|path| path.strip_prefix("dt=")?.split('/').next()).unwrap();
    assert_eq!(
        table.drop_partitions(&[&[("dt", day)]], call)?.totals().integer("partitions"),
        Some(1)
    );
    let stale = RollbackOptions::new().expected_latest(20);
    assert_fails(table.rollback_to_snapshot(19, &stale, call), ErrorKind::Refused, "21");
    table.rollback_to_timestamp(commit_time(19), &RollbackOptions::new(), call)?;
    assert_eq!(table.snapshot_range(call)?, 1..=19);

    let orphan = warehouse.path("orders").join("manifest/manifest-orphan");
    fs::File::create(&orphan)?.set_modified(SystemTime::now() - 3 * HOUR)?;
    table.remove_orphan_files(&OrphanOptions::new(), call)?;
    assert!(orphan.exists());
    table.remove_orphan_files(&OrphanOptions::new().age(2 * HOUR), call)?;
    assert!(!orphan.exists());

    let call = &Call::new().table_option("snapshot.num-retained.min", "2");
    table.maintain(&MaintainOptions::new(), call)?;
    assert_eq!(table.snapshot_range(call)?, 18..=19);
    assert!(!table.check(&CheckOptions::new(), call)?.has_alerts());
    Ok(())
}

#[test]
fn a_backup_and_a_copy_arrive_whole() -> Result<()> {
    let (warehouse, call) = (Warehouse::of(&["append"]), &Call::new());
    let (catalog, whole, mut tar) = (warehouse.catalog(), &CopyOptions::new(), Vec::new());
    let (from, to) = (Selection::Table("db", "append"), Selection::Table("db", "copied"));
    let file = warehouse.0.join("append.tar");

    warehouse.open("append").backup(Archive::writer(&mut tar), whole, call)?;
    fs::write(&file, &tar)?;
    catalog.restore_table("db", "restored", Archive::reader(&mut &tar[..]), whole, call)?;
    catalog.context().restore_table(
        warehouse.path("by_path"),
        Archive::path(&file),
        whole,
        call,
    )?;
    catalog.copy_files(from, &catalog, to, whole, call)?;
    for name in ["restored", "by_path", "copied"] {
        assert!(warehouse.files(name).keys().eq(fixture("append").keys()), "{name}");
    }
    let cut = catalog.context().verify_backup(Archive::reader(&mut &tar[..tar.len() / 2]), call);
    assert_eq!(cut.unwrap_err().kind(), ErrorKind::Corrupt);
    Ok(())
}

#[test]
fn a_procedure_runs_by_name_on_one_table_or_on_all() -> Result<()> {
    let (warehouse, call) = (Warehouse::of(&["append", "orders"]), &Call::new());
    let catalog = warehouse.catalog();
    let keep = |count| Procedure::new("expire_snapshots").arg("retain_min", count);

    catalog.context().run(&keep(5), warehouse.path("append"), call)?;
    assert_eq!(warehouse.open("append").snapshot_range(call)?, 4..=8);
    let policy = Call::new().table_option("snapshot.time-retained", "1 h");
    let all = catalog.run(&Procedure::new("maintain"), "db", "*", &policy)?;
    assert_eq!(
        (all.totals().integer("tables"), all.totals().integer("snapshots")),
        (Some(2), Some(10))
    );
    let selected = catalog.select_tables(None, &TableFilter::new().excluding(".*append"), call)?;
    assert_eq!(texts(&selected, "table"), ["orders"]);
    let one = catalog.run_selected(&keep(2), "db", "orders", call)?;
    assert_eq!(one.totals().integer("snapshots"), Some(8));
    let typo = catalog.run(&keep(2).arg("retain_mx", 3), "db", "orders", call);
    assert_fails(typo, ErrorKind::InvalidInput, "retain_max");

    assert_fails(catalog.repair(Some("db"), None, call), ErrorKind::Unsupported, "metastore=hive");
    assert_fails(catalog.repair(None, Some("t"), call), ErrorKind::InvalidInput, "database name");

    let procedures = catalog.context().procedures();
    let expiry = procedures.iter().find(|info| info.name == "expire_snapshots").unwrap();
    let type_of = |name| expiry.parameters.iter().find(|it| it.name == name).unwrap().value_type;
    assert_eq!((type_of("older_than"), type_of("dry_run")), (Type::Time, Type::Boolean));
    Ok(())
}
