//! What a user feels: writes through the real API server, with the webhooks in place.

use crate::{
    objects::{self, collection, variant},
    peers::{self, Certificates},
    table::{Figures, Table, median, seconds},
};
use serde_json::{Value, json};
use std::process::Command;
use testbed::{Api, ControlPlane, until, webhooks};

const WRITES: usize = 150;
const FLEET: usize = 1000;
const SYNCS: usize = 5;

const KINDS_OF_WRITE: [&str; 6] = [
    "a label, an annotation and a finalizer",
    "an unchanged re-apply",
    "an edit of another field of the spec",
    "a create",
    "the same create again",
    "an edit of the template",
];

/// The writes to one namespace, whose name says what is behind its webhooks.
struct Writer<'a> {
    api: &'a Api,
    collection: String,
    base: Value,
}

impl<'a> Writer<'a> {
    fn new(api: &'a Api, namespace: &str, base: &Value) -> Self {
        let mut base = variant(base, "stored", &json!({"schedule": "@yearly"}));
        let collection = collection(&base).replace("default", namespace);
        base["metadata"]["namespace"] = namespace.into();
        Self {
            api,
            collection,
            base,
        }
    }

    fn apply(&self, name: &str, spec: &Value) {
        let path = format!("{}/{name}?fieldManager=bench", self.collection);
        let object = variant(&self.base, name, spec).to_string();
        let reply = self
            .api
            .send("PATCH", &path, "application/apply-patch+yaml", &object);
        assert!(reply.is_success() && reply.warnings.is_empty(), "{reply:?}");
    }

    /// The milliseconds of the `n`th write of one of the [`KINDS_OF_WRITE`].
    fn time(&self, kind: usize, stored: &str, n: usize) -> f64 {
        // Dry runs go through all of admission, and leave the stored object as it is.
        let patch = |patch: Value| {
            let path = format!("{}/{stored}?dryRun=All", self.collection);
            assert!(self.api.patch(&path, &patch).is_success());
        };
        let marks = json!({"n": n.to_string()});
        let fresh = variant(&self.base, &format!("{stored}-{n}"), &json!({}));
        let took = seconds(|| match kind {
            0 => patch(
                json!({"metadata": {"labels": marks, "annotations": marks, "finalizers": ["example.com/keep"]}}),
            ),
            1 => self.apply(stored, &json!({})),
            2 => patch(json!({"spec": {"startingDeadlineSeconds": 100 + n}})),
            3 | 4 => assert!(
                self.api
                    .post(&format!("{}?dryRun=All", self.collection), &fresh)
                    .is_success()
            ),
            _ => patch(json!({"spec": {"jobTemplate": {"spec": {"backoffLimit": 100 + n}}}})),
        });
        took * 1e3
    }
}

/// Adds a row of totals, and one of what we add as a share of what the tutorial adds.
fn report(table: &mut Table, measure: &str, unit: &str, times: Vec<Vec<f64>>) {
    let medians: Vec<f64> = times.into_iter().map(median).collect();
    let (ours, floor, tutorial) = (medians[0], medians[1], medians.get(2).copied());
    table.add(
        measure,
        unit,
        Figures {
            ours,
            floor: Some(floor),
            tutorial,
            built_in: None,
        },
    );
    if let Some(tutorial) = tutorial {
        table.add(
            measure,
            "added, as a share of the tutorial's",
            (ours - floor) / (tutorial - floor),
        );
    }
}

/// Makes all that the shipped role can look up, so that each check goes to its end and finds no fault.
fn supply_references(plane: &ControlPlane, namespace: &str) {
    let post = |resource: &str, name: &str, mut object: Value| {
        object["metadata"] = json!({"name": name});
        let collection = format!("/api/v1/namespaces/{namespace}/{resource}");
        plane.api.post(&collection, &object).expect_success();
    };
    for name in ["default", "ledger-export"] {
        post("serviceaccounts", name, json!({}));
    }
    for (name, keys) in [
        (
            "ledger-settings",
            &["currencies", "regions", "feature_flags", "export.toml"][..],
        ),
        ("upload-settings", &["storage_class"]),
        ("proxy-settings", &["pool_mode"]),
    ] {
        let data: Value = keys.iter().map(|key| (*key, "text")).collect();
        post("configmaps", name, json!({"data": data}));
    }
    let claim =
        json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}});
    post(
        "persistentvolumeclaims",
        "ledger-archive",
        json!({"spec": claim}),
    );
}

pub fn run(table: &mut Table) {
    // Neither controller sees these objects, so that only admission is measured.
    let (plane, empty, certificates) = (
        ControlPlane::start(),
        ControlPlane::start(),
        Certificates::new(),
    );
    supply_references(&plane, "default");
    plane.grant_shipped_role("default");
    let account = plane.as_service_account("default", "default");
    let mut ours = Command::new(peers::CRONWARDEN);
    ours.args([
        "--webhook-host=127.0.0.1",
        "--watch-namespace=default",
        "--kubeconfig",
    ])
    .arg(plane.kubeconfig_for(&account.url, &account.token));
    let mut servers = vec![("ours", Some(certificates.serve(ours))), ("floor", None)];
    if let Some(program) = peers::tutorial() {
        let mut command = Command::new(program);
        peers::tutorial_flags(&mut command, &empty);
        servers.push(("tutorial", Some(certificates.serve(command))));
    }
    for (name, server) in &servers {
        plane.create_namespace(name);
        supply_references(&plane, name);
        if let Some((_, port)) = server {
            let manifests = match *name {
                "ours" => webhooks::shipped(),
                _ => webhooks::unconditional(webhooks::shipped()),
            };
            let registration = webhooks::Registration {
                name,
                port: *port,
                ca: Some(&certificates.ca),
                namespace: Some(name),
            };
            registration.create(&plane.api, manifests);
            webhooks::wait_until_active(&plane.api, name);
        }
    }
    let writers = |base: &Value| -> Vec<Writer<'_>> {
        servers
            .iter()
            .map(|(name, _)| Writer::new(&plane.api, name, base))
            .collect()
    };
    for (size, base) in [("small", objects::small()), ("large", objects::large())] {
        single_writes(table, size, &writers(&base));
    }
    syncs(table, &writers(&objects::small()));
}

fn single_writes(table: &mut Table, size: &str, writers: &[Writer<'_>]) {
    let mut times = vec![vec![Vec::new(); writers.len()]; KINDS_OF_WRITE.len()];
    for writer in writers {
        writer.apply(size, &json!({}));
    }
    for n in 0..WRITES {
        for (kind, times) in times.iter_mut().enumerate() {
            // Whoever goes first finds the caches cold, so each does in turn.
            for turn in 0..writers.len() {
                let index = (n + turn) % writers.len();
                times[index].push(writers[index].time(kind, size, n));
            }
        }
    }
    for (write, times) in KINDS_OF_WRITE.into_iter().zip(times) {
        report(table, &format!("Apply, {size}: {write}"), "ms", times);
    }
}

/// Applies a whole fleet, in which one template in a hundred has changed.
fn syncs(table: &mut Table, writers: &[Writer<'_>]) {
    let mut times = vec![Vec::new(); writers.len()];
    for round in 0..=SYNCS {
        let mut totals = vec![0.0; writers.len()];
        for n in 0..FLEET {
            let limit = if n % 100 == 0 { round } else { 0 };
            let spec = json!({"jobTemplate": {"spec": {"backoffLimit": limit}}});
            for turn in 0..writers.len() {
                let index = (n + turn) % writers.len();
                totals[index] += seconds(|| writers[index].apply(&format!("fleet-{n}"), &spec));
            }
        }
        // The first round only creates them.
        if round > 0 {
            times
                .iter_mut()
                .zip(totals)
                .for_each(|(times, total)| times.push(total));
        }
    }
    report(
        table,
        "A sync of 1,000 CronJobs of which 10 changed",
        "s",
        times,
    );
}

/// 500 of each optional kind, from the first create until each has its children and a status.
pub fn kinds(table: &mut Table) {
    let plane = ControlPlane::start();
    plane.install_crds("config/apps/crd");
    let manager = peers::cronwarden(&plane, &["--enable-kinds=WebApp,Workload"]);
    let manifests = plane.kustomize("config/apps");
    webhooks::Registration {
        name: "ours",
        port: manager.port("webhooks"),
        ca: Some(&manager.ca()),
        namespace: None,
    }
    .create(&plane.api, manifests);
    webhooks::wait_until_active(&plane.api, "default");
    for kind in ["webapp", "workload"] {
        let base = objects::optional(kind);
        let watch = plane.api.watch(&collection(&base));
        let took = seconds(|| {
            objects::in_parallel(500, 8, |n| {
                let object = variant(&base, &format!("{kind}-{n}"), &json!({}))
                    .to_string()
                    .replace("worker-", &format!("worker-{n}-"));
                plane
                    .api
                    .send("POST", &collection(&base), "application/json", &object)
                    .expect_success();
            });
            until("every status", || watch.seen("MODIFIED").len() >= 500);
        });
        assert!(
            plane
                .api
                .list(&collection(&base))
                .iter()
                .all(|object| object["status"]["conditions"][1]["status"] == "False")
        );
        table.add(&format!("500 {kind}s, three children each"), "s", took);
    }
    table.add(
        "Peak memory with those 1,000",
        "MiB",
        peers::peak_mebibytes(&manager.process),
    );
}
