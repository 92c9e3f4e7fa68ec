//! The shipped manifests, with the manager running under exactly their ServiceAccount.

use crate::lab::*;
use serde_json::json;
use testbed::{
    Api, ControlPlane, Manager, agent, checkout, free_port, read, read_reply, until, webhooks,
};

const SYSTEM: &str = "cronwarden-system";

/// Applies `entry`, and runs its Deployment's command line here in place of a pod.
fn install(plane: &ControlPlane, entry: &str) -> (Manager, Api) {
    let unregister =
        || webhooks::KINDS.map(|kind| plane.api.delete(&webhooks::path(kind, "cronwarden")));
    unregister();
    let applied = plane.kubectl(&["apply", "-k", checkout(entry).to_str().unwrap()], "");
    assert_eq!(
        (applied.code, applied.stderr.as_str()),
        (Some(0), ""),
        "Pod Security would warn here"
    );
    plane.wait_for_crds();
    let (manifests, port) = (plane.kustomize(entry), free_port());
    unregister();
    webhooks::Registration {
        name: "cronwarden",
        port,
        ca: None,
        namespace: None,
    }
    .create(&plane.api, manifests.clone());

    let deployment = manifests
        .iter()
        .find(|object| object["kind"] == "Deployment")
        .unwrap();
    let flags = deployment["spec"]["template"]["spec"]["containers"][0]["args"]
        .as_array()
        .unwrap()
        .iter()
        .map(text);
    let flags = flags
        .filter(|flag| !flag.contains("-bind-address"))
        .map(|flag| flag.replace("$(POD_NAMESPACE)", SYSTEM));
    let account = plane.as_service_account(SYSTEM, "cronwarden");
    let mut command = cronwarden(&[
        "--cert-san=127.0.0.1",
        "--metrics-secure",
        "--leader-election-namespace",
        SYSTEM,
    ]);
    command
        .args(flags)
        .arg(format!("--webhook-port={port}"))
        .env(
            "KUBECONFIG",
            plane.kubeconfig_for(&account.url, &account.token),
        );
    let manager = Manager::start(command);
    webhooks::wait_until_active(&plane.api, "default");
    (manager, account)
}

#[test]
fn the_service_account_can_do_all_that_the_manager_needs_and_no_more() {
    let plane = ControlPlane::start();
    let (manager, account) = install(&plane, "config/default");
    let lab = Lab::on(&plane);
    // The API server can take half a minute to accept owner references to a new kind.
    until("a clean dry run", || {
        lab.post("cronjobs?dryRun=All", &cronjob("a", json!({})))
            .warnings
            .is_empty()
    });
    lab.create("a", json!({}));
    lab.create(
        "b",
        json!({"schedule": "@every 1s", "concurrencyPolicy": "Replace"}),
    );
    lab.wait_for_events("b", "JobRemoved");
    let secret = format!("/api/v1/namespaces/{SYSTEM}/secrets/cronwarden-webhook-cert");
    plane
        .api
        .patch(&secret, &json!({"data": {"tls.key": ""}}))
        .expect_success();
    until("the Secret to heal", || {
        plane.api.get(&secret).expect_success()["data"]["tls.key"] != ""
    });

    for path in [
        format!("/api/v1/namespaces/{SYSTEM}/secrets"),
        lab.path("secrets/other"),
        lab.path("deployments"),
        webhooks::path(webhooks::KINDS[0], "other"),
    ] {
        assert_eq!(account.get(&path).code, 403, "{path}");
    }
    assert_eq!(account.patch(&lab.path("cronjobs/a"), &json!({})).code, 403);

    plane
        .kubectl(&["create", "serviceaccount", "scraper"], "")
        .expect_success();
    plane
        .kubectl(
            &[
                "create",
                "clusterrolebinding",
                "scraper",
                "--clusterrole=cronwarden-metrics-reader",
                "--serviceaccount=default:scraper",
            ],
            "",
        )
        .expect_success();
    let scrape = |token: &str| {
        let request = agent(None).get(format!(
            "https://127.0.0.1:{}/metrics",
            manager.port("metrics")
        ));
        read_reply(
            request
                .header("authorization", format!("Bearer {token}"))
                .call(),
        )
    };
    assert_eq!(
        ["", "wrong", &account.token].map(|token| scrape(token).code),
        [401, 401, 403]
    );
    let scraper = plane.as_service_account("default", "scraper");
    until("the binding", || scrape(&scraper.token).is_success());
    let metrics = scrape(&scraper.token).text;
    let documented = read("docs/operate.md");
    let families: Vec<_> = metrics
        .lines()
        .filter_map(|line| line.strip_prefix("# TYPE ")?.split(' ').next())
        .collect();
    assert!(
        families.len() > 15
            && families
                .iter()
                .all(|name| name.starts_with("process_") || documented.contains(name)),
        "{families:#?}"
    );
    let naming: Vec<_> = metrics
        .lines()
        .filter(|line| line.contains(&lab.namespace))
        .collect();
    assert!(
        !naming.is_empty()
            && naming
                .iter()
                .all(|line| line.starts_with("cronwarden_cronjob_")),
        "{naming:#?}"
    );
    assert!(
        !manager.process.log().contains("forbidden: User"),
        "{}",
        manager.process.log()
    );
    manager.stop();

    let (manager, _) = install(&plane, "config/apps");
    until("the optional kinds", || {
        lab.kubectl(
            &[
                "apply",
                "-f",
                checkout("config/samples/apps").to_str().unwrap(),
            ],
            "",
        )
        .code
            == Some(0)
    });
    for child in ["ingresses/shop", "deployments/worker"] {
        lab.wait_for(child, |_| true);
    }
    lab.patch("webapps/shop", json!({"spec": {"enableIngress": false}}))
        .expect_success();
    until("pruning", || !lab.exists("ingresses/shop"));
    lab.wait_for("workloads/worker", |workload| {
        workload["status"]["ready"] == false
    });
    assert!(
        !manager.process.log().contains("forbidden: User"),
        "{}",
        manager.process.log()
    );
}

#[test]
fn no_manifest_holds_a_bundle_and_rights_follow_the_mode() {
    for (entry, writes_webhooks) in [
        ("config/default", true),
        ("config/apps", true),
        ("config/cert-manager", false),
    ] {
        let manifests = PLANE.kustomize(entry);
        let roles: Vec<_> = manifests
            .iter()
            .filter(|object| text(&object["kind"]).ends_with("Role"))
            .collect();
        assert!(!json!(manifests).to_string().contains("caBundle"));
        assert_eq!(
            json!(roles).to_string().contains("webhookconfigurations"),
            writes_webhooks,
            "{entry}"
        );
        let viewable = roles.iter().filter(|role| {
            role["metadata"]["labels"]["rbac.authorization.k8s.io/aggregate-to-view"] == "true"
        });
        let viewable = json!(viewable.collect::<Vec<_>>()).to_string();
        assert!(viewable.contains("cronjobs") && !viewable.contains("workloads"));
    }
}

#[test]
fn crds_are_marked_to_outlive_a_gitops_prune_and_can_still_be_uninstalled() {
    for (entry, count) in [
        ("config/crd", 2),
        ("config/default", 3),
        ("config/cert-manager", 3),
        ("config/apps", 5),
    ] {
        let mut kept = 0;
        for object in PLANE.kustomize(entry) {
            let annotations = &object["metadata"]["annotations"];
            let holds_data =
                ["CustomResourceDefinition", "Namespace"].contains(&text(&object["kind"]));
            assert_eq!(
                [
                    annotations["kustomize.toolkit.fluxcd.io/prune"] == "disabled",
                    annotations["argocd.argoproj.io/sync-options"] == "Prune=false,Delete=false",
                ],
                [holds_data; 2],
                "{} in {entry}",
                name(&object)
            );
            kept += usize::from(holds_data);
        }
        assert_eq!(kept, count, "{entry}");
    }

    let plane = ControlPlane::start();
    let folder = checkout("config/crd");
    for verb in ["apply", "delete"] {
        plane
            .kubectl(&[verb, "-k", folder.to_str().unwrap()], "")
            .expect_success();
    }
    let left = plane
        .kubectl(&["get", "crds", "-oname"], "")
        .expect_success();
    assert!(!left.contains("cronjobs"), "{left}");
}
