//! `make dev`: a local control plane with Cronwarden behind both webhooks, until Ctrl-C.

use std::{io::Write, os::unix::fs::symlink, process::Command, time::Duration};
use testbed::{ControlPlane, Manager, checkout, tools, webhooks};
use tokio::signal::unix::{SignalKind, signal};

#[tokio::main(flavor = "current_thread")]
async fn main() -> std::io::Result<()> {
    let cronwarden = std::env::current_exe()?.with_file_name("../cronwarden");
    eprintln!("Starting etcd and kube-apiserver on loopback");
    let plane = ControlPlane::start();
    // No controller runs here to create it, and no pod can be tried without it.
    plane
        .kubectl(&["create", "serviceaccount", "default"], "")
        .expect_success();
    let mut manifests = webhooks::shipped();
    if std::env::args().any(|flag| flag.starts_with("--enable-kinds")) {
        plane.install_crds("config/apps/crd");
        manifests = plane.kustomize("config/apps");
    }
    let mut command = Command::new(&cronwarden);
    command
        .arg("--kubeconfig")
        .arg(&plane.kubeconfig)
        .args(std::env::args().skip(1));
    let mut manager = Manager::start(command);
    let registration = webhooks::Registration {
        name: "cronwarden",
        port: manager.port("webhooks"),
        ca: Some(&manager.ca()),
        namespace: None,
    };
    registration.create(&plane.api, manifests);
    webhooks::wait_until_active(&plane.api, "default");

    let (mut interrupt, mut terminate) = (
        signal(SignalKind::interrupt())?,
        signal(SignalKind::terminate())?,
    );
    let links = checkout(".dev");
    std::fs::remove_dir_all(&links).ok();
    std::fs::create_dir(&links)?;
    symlink(&plane.kubeconfig, links.join("kubeconfig"))?;
    symlink(tools::path("kubectl"), links.join("kubectl"))?;
    symlink(&cronwarden, links.join("cronwarden"))?;
    println!(
        r#"
Cronwarden is running behind both webhooks. In another terminal, in this folder:

  export KUBECONFIG="$PWD/.dev/kubeconfig" PATH="$PWD/.dev:$PATH"
  kubectl apply -f config/samples/cronjob.yaml
  kubectl apply -f config/samples/rejected.yaml
  kubectl get cwj
  kubectl get jobs --watch

This control plane has no node: Jobs appear, but no pod runs and no Job finishes.
Under the default policy, Forbid, delete a Job to let the next one start.
Ctrl-C stops it and deletes its data. Cronwarden's log follows.
"#
    );

    let mut shown = manager.process.log().len();
    while manager.process.exit_status().is_none() {
        tokio::select! {
            _ = interrupt.recv() => break,
            _ = terminate.recv() => break,
            () = tokio::time::sleep(Duration::from_millis(200)) => {}
        }
        let log = manager.process.log();
        std::io::stdout().write_all(&log.as_bytes()[shown..])?;
        shown = log.len();
    }
    std::fs::remove_dir_all(links)
}
