//! Generated files are current, and imports run one way.

use crate::lab::cronwarden;
use testbed::{checkout, read, run};

#[test]
fn generated_files_match_the_code() {
    for (arguments, folders, file) in [
        (
            &["crd"][..],
            &["config/crd/bases", "config/chart/files"][..],
            "batch.tutorial.kubebuilder.io_cronjobs.yaml",
        ),
        (
            &["crd", "WebApp"],
            &["config/apps/crd", "config/chart/files"],
            "apps.tutorial.kubebuilder.io_webapps.yaml",
        ),
        (
            &["crd", "Workload"],
            &["config/apps/crd", "config/chart/files"],
            "apps.tutorial.kubebuilder.io_workloads.yaml",
        ),
        (&["reference"], &["docs"], "cli.md"),
    ] {
        let generated = run(&mut cronwarden(arguments), "").expect_success();
        for folder in folders {
            assert!(
                read(&format!("{folder}/{file}")) == generated,
                "{folder}/{file} is stale: run `make manifests`"
            );
        }
    }
}

#[test]
fn each_module_imports_only_from_the_groups_below_it() {
    let root = read("src/lib.rs");
    let groups: Vec<Vec<&str>> = root
        .split("\n\n")
        .map(|group| {
            group
                .lines()
                .filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';'))
                .collect()
        })
        .collect();
    let mut files = 0;
    for (level, group) in groups.iter().enumerate() {
        for module in group {
            let is_its = |entry: &walkdir::DirEntry| {
                entry
                    .path()
                    .strip_prefix(checkout("src"))
                    .unwrap()
                    .with_extension("")
                    .starts_with(module)
            };
            for entry in walkdir::WalkDir::new(checkout("src"))
                .into_iter()
                .flatten()
                .filter(|entry| entry.file_type().is_file() && is_its(entry))
            {
                let source = std::fs::read_to_string(entry.path()).unwrap();
                for other in groups[..=level]
                    .concat()
                    .into_iter()
                    .filter(|other| other != module)
                {
                    let imports = [
                        format!("crate::{other}::"),
                        format!("\n    {other}::"),
                        format!("crate::{{{other}::"),
                    ];
                    let from_crate = source
                        .split("use ")
                        .filter(|import| import.starts_with("crate::"))
                        .map(|import| import.split(';').next().unwrap());
                    let found = from_crate.into_iter().any(|import| {
                        imports.iter().any(|text| import.contains(text))
                            || import.contains(&format!(", {other}::"))
                    });
                    assert!(
                        !found && !source.contains(&imports[0]),
                        "{} imports {other}",
                        entry.path().display()
                    );
                }
                files += 1;
            }
        }
    }
    assert!(files > 80, "only {files} files were read");
}
