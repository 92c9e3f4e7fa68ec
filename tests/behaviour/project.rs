//! Generated files are current, and imports run one way.

use crate::lab::cronwarden;
use std::collections::BTreeSet;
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
            &["crd", "Calendar"],
            &["config/crd/bases", "config/chart/files"],
            "batch.tutorial.kubebuilder.io_calendars.yaml",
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
fn the_shipped_kustomize_component_matches_the_code() {
    let scratch = testbed::Scratch::default();
    run(
        cronwarden(&["crd", "--kustomize"]).arg(scratch.path("new")),
        "",
    )
    .expect_success();
    for file in ["kustomization.yaml", "labels.yaml", "schema.json"] {
        let generated = std::fs::read_to_string(scratch.path("new").join(file)).unwrap();
        assert!(
            read(&format!("config/kustomize-schema/{file}")) == generated,
            "{file} is stale: run `make manifests`"
        );
    }
}

/// The first word of each path that starts at the crate's root, however it is written.
fn roots_named(source: &str) -> BTreeSet<String> {
    let word = |text: &str| -> String {
        let text = text.trim_start().chars();
        text.take_while(|c| c.is_alphanumeric() || *c == '_')
            .collect()
    };
    let code: Vec<_> = source
        .lines()
        .filter(|line| !line.trim_start().starts_with("//"))
        .collect();
    let mut roots = BTreeSet::new();
    for path in code.join("\n").split("crate::").skip(1) {
        if !path.starts_with('{') {
            roots.insert(word(path));
            continue;
        }
        let mut depth = 0;
        for (at, character) in path.char_indices() {
            match character {
                '{' => depth += 1,
                '}' if depth == 1 => break,
                '}' => depth -= 1,
                _ => {}
            }
            if depth == 1 && matches!(character, '{' | ',') {
                roots.insert(word(&path[at + 1..]));
            }
        }
    }
    roots.remove("");
    roots
}

#[test]
fn every_way_to_write_an_import_is_seen() {
    for (source, roots) in [
        ("use crate::cronjob;", &["cronjob"][..]),
        ("use crate::cronjob as c;", &["cronjob"]),
        ("let x = crate::cli::main();", &["cli"]),
        ("use crate::Operator;", &["Operator"]),
        ("use crate::{a::{x, y}, b,\n    c::z,\n};", &["a", "b", "c"]),
        ("/// See [`crate::cli`].\npub(crate) fn f() {}", &[]),
    ] {
        assert_eq!(Vec::from_iter(roots_named(source)), roots, "{source}");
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
    for entry in walkdir::WalkDir::new(checkout("src")) {
        let path = entry.unwrap().into_path();
        let inside = path
            .strip_prefix(checkout("src"))
            .unwrap()
            .with_extension("");
        let parts: Vec<_> = inside.iter().map(|part| part.to_str().unwrap()).collect();
        if path.is_dir() || matches!(parts[0], "lib" | "main") {
            continue;
        }
        let level = groups.iter().position(|group| group.contains(&parts[0]));
        let below = groups[level.unwrap() + 1..].concat();
        let source = std::fs::read_to_string(&path).unwrap();
        // So many steps up lead to the crate's root.
        let depth = parts.len() - usize::from(inside.ends_with("mod"));
        assert!(
            !source.contains(&format!("\nuse {}", "super::".repeat(depth))),
            "{} reaches the root through super",
            path.display()
        );
        for name in roots_named(&source) {
            assert!(
                name == parts[0] || below.contains(&&*name),
                "{} imports {name}",
                path.display()
            );
        }
        files += 1;
    }
    assert!(files > 80, "only {files} files were read");
}
