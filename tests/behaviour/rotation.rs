//! Self-managed certificates in a Secret.

use crate::lab::*;
use serde_json::{Value, json};
use std::{
    collections::BTreeSet,
    sync::{RwLock, atomic::AtomicBool},
};
use testbed::{
    Manager, free_port,
    pki::{self, Ca, Identity},
    proxy::{Fault, Proxy},
    until,
    webhooks::{self, KINDS, bundle, decode, encode},
};

const SHORT: [&str; 2] = ["--cert-validity=12s", "--ca-validity=30s"];

fn replica(lab: &Lab, port: u16, flags: &[&str]) -> std::process::Command {
    let (secret, port) = (
        format!("--cert-secret={}/certs", lab.namespace),
        format!("--webhook-port={port}"),
    );
    lab.command(
        &[
            &[
                &*secret,
                &port,
                "--cert-san=127.0.0.1",
                "--webhook-config",
                &lab.namespace,
                "--log-level=debug",
            ],
            flags,
        ]
        .concat(),
    )
}

fn stored(lab: &Lab, key: &str) -> String {
    decode(&lab.get("secrets/certs")["data"][key])
}

fn published(lab: &Lab) -> String {
    bundle(&lab.api, KINDS[1], &lab.namespace)
}

/// A handshake verified against the published bundle, as the API server would do it.
fn is_trusted(lab: &Lab, port: u16) -> bool {
    // A stalled test must not judge a new leaf by a bundle from long before.
    pki::served(port, &published(lab)).is_ok() || pki::served(port, &published(lab)).is_ok()
}

/// Two replicas, the first of them behind both webhooks.
fn install(lab: &Lab, flags: &[&str]) -> ([u16; 2], [Manager; 2]) {
    let ports = [free_port(), free_port()];
    lab.register(ports[0], None, webhooks::shipped());
    let replicas = ports.map(|port| Manager::spawn(replica(lab, port, flags)));
    until("both replicas", || {
        ports.iter().all(|port| is_trusted(lab, *port))
    });
    webhooks::wait_until_active(&lab.api, &lab.namespace);
    (ports, replicas)
}

/// Runs `scenario` under steady applies and fresh handshakes, none of which may fail.
fn under_load(lab: &Lab, ports: &RwLock<Vec<u16>>, scenario: impl FnOnce()) {
    let stop = AtomicBool::new(false);
    std::thread::scope(|scope| {
        let stopper = StopOnDrop(&stop);
        let applies = scope.spawn(|| {
            until_stopped(&stop, || {
                drop(
                    lab.post("cronjobs?dryRun=All", &cronjob("a", json!({})))
                        .expect_success(),
                )
            })
        });
        let handshakes = scope.spawn(|| {
            until_stopped(&stop, || {
                ports
                    .read()
                    .unwrap()
                    .iter()
                    .for_each(|port| assert!(is_trusted(lab, *port)))
            })
        });
        scenario();
        drop(stopper);
        let (applies, handshakes) = (applies.join().unwrap(), handshakes.join().unwrap());
        println!("{applies} applies and {handshakes} rounds of handshakes, none failed");
        assert!(applies > 0 && handshakes > 0);
    });
}

#[test]
fn no_request_fails_across_two_ca_rotations_and_a_kill_in_the_middle_of_one() {
    let lab = Lab::new();
    let (ports, mut replicas) = install(&lab, &SHORT);
    let probed = RwLock::new(ports.to_vec());
    under_load(&lab, &probed, || {
        for rotation in 0..2 {
            let old_key = stored(&lab, "ca.key");
            until("a rotation to begin", || {
                !stored(&lab, "next-ca.key").is_empty() || stored(&lab, "ca.key") != old_key
            });
            if rotation == 0 {
                probed.write().unwrap().pop();
                replicas[1].process.kill();
                replicas[1] = Manager::start(replica(&lab, ports[1], &SHORT));
                probed.write().unwrap().push(ports[1]);
            }
            until("the old CA to retire", || {
                stored(&lab, "ca.key") != old_key && pki::certificates(&published(&lab)).len() == 1
            });
        }
    });
    let expiry = |kind: &str| {
        replicas[0].metric(&format!(
            "cronwarden_certificate_expiry_timestamp_seconds{{certificate=\"{kind}\""
        ))
    };
    assert!(0.0 < expiry("leaf") && expiry("leaf") <= expiry("ca"));
    let key_line = stored(&lab, "ca.key").lines().nth(1).unwrap().to_owned();
    assert!(
        replicas
            .iter()
            .map(|replica| replica.process.log())
            .all(|log| {
                !log.contains("PRIVATE KEY")
                    && !log.contains(&key_line)
                    && !log.contains(&encode("-----BEGIN P"))
            })
    );
}

#[test]
fn a_deleted_emptied_or_corrupt_secret_heals_while_replicas_stay_trusted() {
    let lab = Lab::new();
    let (ports, _replicas) = install(&lab, &["--cert-validity=12s"]);
    let overwrite = |data: Value| {
        drop(
            lab.patch("secrets/certs", json!({"data": data}))
                .expect_success(),
        )
    };
    let damages: [&dyn Fn(); 5] = [
        &|| lab.delete("secrets/certs"),
        &|| overwrite(json!({"ca.crt": null, "ca.key": null, "tls.crt": "", "tls.key": ""})),
        &|| overwrite(json!({"ca.key": encode("garbage")})),
        &|| {
            let garbage = encode("garbage");
            overwrite(
                json!({"ca.crt": garbage, "ca.key": garbage, "tls.crt": garbage, "tls.key": garbage}),
            )
        },
        &|| overwrite(json!({"tls.crt": encode("-----BEGIN CERTIFICATE-----\nAAAA")})),
    ];
    under_load(&lab, &RwLock::new(ports.to_vec()), || {
        for damage in damages {
            damage();
            until("healing", || {
                let (ca, leaf) = (
                    stored(&lab, "ca.crt"),
                    pki::certificates(&stored(&lab, "tls.crt")),
                );
                let whole = stored(&lab, "ca.key").contains("PRIVATE KEY")
                    && pki::certificates(&ca).len() == 1
                    && ca == published(&lab);
                whole
                    && ports.iter().all(|port| {
                        pki::served(*port, &ca).ok().as_ref() == leaf.first() && !leaf.is_empty()
                    })
            });
        }
    });
}

#[test]
fn replicas_that_start_together_agree_and_keep_an_existing_secrets_type() {
    let lab = Lab::new();
    lab.post(
        "secrets",
        &json!({"metadata": {"name": "certs"}, "type": "Opaque", "stringData": {"other": "kept"}}),
    )
    .expect_success();
    let replicas = [&["--leader-elect"][..], &["--leader-elect"], &[], &[]]
        .map(|flags| Manager::spawn(replica(&lab, 0, flags)));
    until("readiness", || {
        replicas
            .iter()
            .all(|replica| replica.probe("/readyz") == 200)
    });
    let leaves: BTreeSet<_> = replicas
        .iter()
        .map(|replica| {
            pki::served(replica.port("webhooks"), &stored(&lab, "ca.crt"))
                .unwrap()
                .to_vec()
        })
        .collect();
    assert_eq!(
        (
            leaves.len(),
            &lab.get("secrets/certs")["type"],
            stored(&lab, "other").as_str()
        ),
        (1, &json!("Opaque"), "kept")
    );
}

#[test]
fn the_bundle_is_waited_for_repaired_and_all_that_is_touched() {
    let lab = Lab::new();
    let manager = Manager::start(replica(&lab, 0, &[]));
    let is_published = || {
        KINDS
            .iter()
            .all(|kind| bundle(&lab.api, kind, &lab.namespace) == stored(&lab, "ca.crt"))
    };
    for _ in 0..2 {
        KINDS
            .iter()
            .for_each(|kind| drop(lab.api.delete(&webhooks::path(kind, &lab.namespace))));
        lab.register(manager.port("webhooks"), None, webhooks::shipped());
        until("the bundle", is_published);
    }
    let path = webhooks::path(KINDS[0], &lab.namespace);
    let before = lab.api.get(&path).expect_success();
    let removal = json!([{"op": "remove", "path": "/webhooks/0/clientConfig/caBundle"}]);
    lab.api
        .send(
            "PATCH",
            &path,
            "application/json-patch+json",
            &removal.to_string(),
        )
        .expect_success();
    until("the repair", is_published);
    assert_eq!(
        lab.api.get(&path).expect_success()["webhooks"],
        before["webhooks"]
    );
}

#[test]
fn two_installs_that_share_a_configuration_back_off_and_say_so() {
    let (lab, other) = (Lab::new(), Lab::new());
    lab.register(free_port(), None, webhooks::shipped());
    let ours = Manager::start(replica(&lab, 0, &[]));
    let is_ours = || published(&lab) == stored(&lab, "ca.crt");
    let path = webhooks::path(KINDS[1], &lab.namespace);
    let overwrite = |pem: &str| {
        let field = "/webhooks/0/clientConfig/caBundle";
        let patch = json!([{"op": "add", "path": field, "value": encode(pem)}]).to_string();
        lab.api
            .send("PATCH", &path, "application/json-patch+json", &patch)
            .expect_success();
    };
    overwrite(&Ca::default().pem());
    until("the repair of one overwrite", is_ours);
    assert!(!ours.process.log().contains("keeps overwriting"));

    let mut rival = Manager::spawn(other.command(&[
        &format!("--cert-secret={}/certs", other.namespace),
        &format!("--webhook-config={}", lab.namespace),
        "--cert-san=127.0.0.1",
    ]));
    for manager in [&ours, &rival] {
        manager.wait_for_log("keeps overwriting caBundle");
    }
    for manager in [&ours, &rival] {
        let log = manager.process.log();
        assert!(log.matches("published the CA bundle").count() < 25, "{log}");
    }
    rival.process.kill();
    until("the repair after the fight", is_ours);
}

#[test]
fn a_restart_reuses_the_leaf_unless_the_names_changed_or_everything_expired() {
    let lab = Lab::new();
    let leaf_after = |flags: &[&str]| {
        let manager = Manager::start(replica(&lab, 0, flags));
        let leaf = pki::served(manager.port("webhooks"), &stored(&lab, "ca.crt")).unwrap();
        let config = pki::client_config(&stored(&lab, "ca.crt"), None, rustls::ALL_VERSIONS);
        (
            leaf,
            pki::connect(manager.port("webhooks"), "hook.example.svc", config).is_ok(),
        )
    };
    let (first, ca) = (leaf_after(&[]), stored(&lab, "ca.crt"));
    assert_eq!((leaf_after(&[]), first.1), (first, false));
    assert!(leaf_after(&["--cert-san=hook.example.svc"]).1);
    assert!(!leaf_after(&[]).1 && stored(&lab, "ca.crt") == ca);

    lab.delete("secrets/certs");
    Manager::start(replica(&lab, 0, &["--ca-validity=5s"])).stop();
    let expired = jiff::Timestamp::now().as_second() + 6;
    until("the CA to expire", || {
        jiff::Timestamp::now().as_second() > expired
    });
    leaf_after(&[]);
    assert_eq!(pki::certificates(&stored(&lab, "ca.crt")).len(), 1);
}

#[test]
fn a_new_replica_stays_unready_until_callers_trust_its_ca() {
    let lab = Lab::new();
    lab.register(free_port(), None, webhooks::shipped());
    let proxy = Proxy::start(&lab.api);
    proxy.spoil(&["PATCH", "webhookconfigurations"], Fault::Unavailable);
    let mut command = replica(&lab, 0, &[]);
    command.env("KUBECONFIG", lab.plane.kubeconfig_for(&proxy.url, "unused"));
    let manager = Manager::spawn(command);
    manager.wait_for_log("cannot publish the CA bundle");
    assert_eq!(manager.probe("/readyz"), 503);
    proxy.heal();
    until("readiness", || manager.probe("/readyz") == 200);
    assert!(is_trusted(&lab, manager.port("webhooks")));
}

#[test]
fn a_new_replica_waits_for_every_webhook_and_not_just_one() {
    let lab = Lab::new();
    lab.register(free_port(), None, webhooks::shipped());
    Manager::start(replica(&lab, 0, &[])).stop();
    let path = webhooks::path(KINDS[1], &lab.namespace);
    let mut configuration = lab.api.get(&path).expect_success();
    let second = json!({"name": "second.example.com", "clientConfig": {"caBundle": null}});
    let webhooks = configuration["webhooks"].as_array_mut().unwrap();
    webhooks.push(merged(webhooks[0].clone(), second));
    lab.api
        .patch(&path, &json!({"webhooks": webhooks}))
        .expect_success();

    let proxy = Proxy::start(&lab.api);
    for spoilt in [
        &["PATCH", "validatingwebhook"],
        &["GET", "validatingwebhook"],
    ] {
        proxy.spoil(spoilt, Fault::Unavailable);
        let mut command = replica(&lab, 0, &[]);
        command.env("KUBECONFIG", lab.plane.kubeconfig_for(&proxy.url, "unused"));
        let manager = Manager::spawn(command);
        manager.wait_for_log("cannot publish the CA bundle");
        assert_eq!(manager.probe("/readyz"), 503, "{spoilt:?}");
        proxy.heal();
        until("readiness", || manager.probe("/readyz") == 200);
    }
}

fn store(lab: &Lab, data: Value) -> Value {
    lab.post(
        "secrets",
        &json!({"metadata": {"name": "certs"}, "stringData": data}),
    )
    .expect_success()
}

fn files(ca: &Ca, leaf: &Identity) -> Value {
    json!({"ca.crt": ca.pem(), "ca.key": ca.key(), "tls.crt": leaf.certificate, "tls.key": leaf.key})
}

#[test]
fn somebody_elses_secret_is_served_if_it_can_be_and_never_written() {
    let ca = Ca::default();
    let leaf = ca.issue(&pki::new_key());
    let whole = files(&ca, &leaf);
    let like_cert_manager = merged(whole.clone(), json!({"ca.key": null}));
    let expired = files(&ca, &ca.issue_for(&pki::new_key(), 2000..2001));
    for (data, bundle, cause) in [
        (whole, ca.pem(), None),
        (like_cert_manager.clone(), ca.pem(), None),
        (
            like_cert_manager,
            Ca::default().pem(),
            Some("not in the caBundle"),
        ),
        (expired, ca.pem(), Some("expired")),
        (
            json!({"ca.key": ca.key()}),
            ca.pem(),
            Some("ca.key was not made"),
        ),
    ] {
        let lab = Lab::new();
        lab.register(free_port(), Some(&bundle), webhooks::shipped());
        let before = store(&lab, data);
        let manager = Manager::spawn(replica(&lab, 0, &[]));
        manager.wait_for_log("was not made by this program");
        if let Some(cause) = cause {
            manager.wait_for_log(cause);
            assert_eq!(manager.probe("/readyz"), 503);
        } else {
            until("readiness", || manager.probe("/readyz") == 200);
            assert!(is_trusted(&lab, manager.port("webhooks")));
        }
        assert_eq!(
            (lab.get("secrets/certs"), published(&lab)),
            (before, bundle)
        );

        lab.delete("secrets/certs");
        until("a CA of our own", || {
            pki::certificates(&stored(&lab, "ca.crt"))
                .first()
                .is_some_and(|ours| pki::certificates(&published(&lab)).first() == Some(ours))
                && manager.probe("/readyz") == 200
        });
    }
}

#[test]
fn a_leaf_or_ca_that_is_not_yet_valid_is_replaced() {
    for (ca_years, keeps_ca) in [(2000..4000, true), (3000..4000, false)] {
        let lab = Lab::new();
        let ca = Ca::named("cronwarden-ca-0123456789abcdef", pki::new_key(), ca_years);
        store(&lab, files(&ca, &ca.issue_for(&pki::new_key(), 3000..3001)));
        let manager = Manager::start(replica(&lab, 0, &["--cert-san=localhost"]));
        pki::served(manager.port("webhooks"), &stored(&lab, "ca.crt")).unwrap();
        assert_eq!(stored(&lab, "ca.key") == ca.key(), keeps_ca);

        // A replica whose clock is far ahead would now put its own back.
        let again = files(&ca, &ca.issue_for(&pki::new_key(), 3000..3001));
        lab.patch("secrets/certs", json!({"stringData": again}))
            .expect_success();
        manager.wait_for_log("check the replicas' clocks");
    }
}
