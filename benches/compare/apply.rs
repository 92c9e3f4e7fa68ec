//! What a user feels: writes through the real API server, with the webhooks in place.

use crate::{
    objects::{self, collection, variant},
    peers::{self, Certificates},
    table::{Figures, Table, median, seconds},
};
use serde_json::{Value, json};
use std::process::Command;
use testbed::{ControlPlane, until, webhooks};

const WRITES: usize = 150;

/// Median milliseconds to create, to change the template, and to change something else.
fn latencies(plane: &ControlPlane, namespace: &str, base: &Value, n: usize) -> [f64; 3] {
    // Dry runs go through all of admission, and give no controller work that would compete.
    let mut object = variant(base, "stored", &json!({"schedule": "@yearly"}));
    object["metadata"]["namespace"] = namespace.into();
    let collection = collection(base).replace("default", namespace);
    if n == 0 {
        plane.api.delete(&format!("{collection}/stored"));
        plane.api.post(&collection, &object).expect_success();
    }
    let update = |spec: Value| {
        seconds(|| {
            plane
                .api
                .patch(
                    &format!("{collection}/stored?dryRun=All"),
                    &json!({"spec": spec}),
                )
                .expect_success()
        })
    };
    let fresh = variant(&object, &format!("c{n}"), &json!({}));
    let create = seconds(|| {
        plane
            .api
            .post(&format!("{collection}?dryRun=All"), &fresh)
            .expect_success()
    });
    [
        create,
        update(json!({"jobTemplate": {"spec": {"backoffLimit": 100 + n}}})),
        update(json!({"startingDeadlineSeconds": 100 + n})),
    ]
    .map(|seconds| seconds * 1e3)
}

pub fn run(table: &mut Table) {
    let (plane, certificates) = (ControlPlane::start(), Certificates::new());
    let mut ours = Command::new(peers::CRONWARDEN);
    ours.args([
        "--webhook-host=127.0.0.1",
        "--watch-namespace=ours",
        "--kubeconfig",
    ])
    .arg(&plane.kubeconfig);
    let mut servers = vec![("ours", Some(certificates.serve(ours))), ("floor", None)];
    if let Some(program) = peers::tutorial() {
        let mut command = Command::new(program);
        peers::tutorial_flags(&mut command, &plane);
        servers.push(("tutorial", Some(certificates.serve(command))));
    }
    for (name, server) in &servers {
        plane.create_namespace(name);
        // Without it no pod could be tried, and the check would look cheaper than it is.
        plane
            .kubectl(&["-n", name, "create", "serviceaccount", "default"], "")
            .expect_success();
        if let Some((_, port)) = server {
            webhooks::Registration {
                name,
                port: *port,
                ca: Some(&certificates.ca),
                namespace: Some(name),
            }
            .create(&plane.api, webhooks::shipped());
            webhooks::wait_until_active(&plane.api, name);
        }
    }
    for (size, base) in [("small", objects::small()), ("large", objects::large())] {
        let rounds: Vec<Vec<_>> = (0..WRITES)
            .map(|n| {
                servers
                    .iter()
                    .map(|(name, _)| latencies(&plane, name, &base, n))
                    .collect()
            })
            .collect();
        for (index, write) in [
            "create",
            "update of the template",
            "update of another field",
        ]
        .into_iter()
        .enumerate()
        {
            let of = |server: usize| {
                (server < servers.len())
                    .then(|| median(rounds.iter().map(|round| round[server][index])))
            };
            let figures = Figures {
                ours: of(0).unwrap_or_default(),
                floor: of(1),
                tutorial: of(2),
                built_in: None,
            };
            table.add(&format!("Apply, {size} {write}"), "ms", figures);
        }
    }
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
