//! How long a takeover, a repair of the CA bundle and a reload of mounted files take.

use crate::{
    peers::{CRONWARDEN, Certificates},
    table::{Table, seconds},
};
use std::process::Command;
use testbed::{ControlPlane, Manager, pki, until, webhooks};

fn worst_of(tries: usize, mut once: impl FnMut() -> f64) -> f64 {
    (0..tries).map(|_| once()).fold(0.0, f64::max)
}

pub fn run(table: &mut Table) {
    let plane = ControlPlane::start();
    let replica = || {
        let mut command = Command::new(CRONWARDEN);
        command.args([
            "--leader-elect",
            "--cert-secret=default/certs",
            "--cert-san=127.0.0.1",
            "--webhook-config=ours",
        ]);
        command.arg("--kubeconfig").arg(&plane.kubeconfig);
        Manager::start(command)
    };
    let mut leader = replica();
    leader.wait_for_log("controller started");
    for (signal, tries) in [("TERM", 5), ("KILL", 2)] {
        let takeover = worst_of(tries, || {
            let old = std::mem::replace(&mut leader, replica());
            seconds(|| {
                old.process.signal(signal);
                leader.wait_for_log("controller started");
            })
        });
        table.add(
            &format!("Takeover after SIG{signal}, worst of {tries}"),
            "s",
            takeover,
        );
    }

    let repair = worst_of(5, || {
        webhooks::KINDS
            .iter()
            .for_each(|kind| drop(plane.api.delete(&webhooks::path(kind, "ours"))));
        let registration = webhooks::Registration {
            name: "ours",
            port: leader.port("webhooks"),
            ca: None,
            namespace: None,
        };
        registration.create(&plane.api, webhooks::shipped());
        seconds(|| {
            until("the bundle", || {
                webhooks::KINDS
                    .iter()
                    .all(|kind| !webhooks::bundle(&plane.api, kind, "ours").is_empty())
            })
        })
    });
    table.add(
        "CA bundle in a recreated configuration, worst of 5",
        "s",
        repair,
    );

    let (certificates, mut command) = (Certificates::new(), Command::new(CRONWARDEN));
    command.arg("--standalone");
    let (_server, port) = certificates.serve(command);
    let reload = worst_of(5, || {
        let next = Certificates::new();
        for file in ["tls.key", "tls.crt"] {
            std::fs::rename(next.folder.path(file), certificates.folder.path(file))
                .expect("one file system");
        }
        seconds(|| until("the new pair", || pki::served(port, &next.ca).is_ok()))
    });
    table.add("A new mounted certificate served, worst of 5", "s", reload);
}
