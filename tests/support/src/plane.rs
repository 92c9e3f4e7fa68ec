//! etcd and kube-apiserver on loopback, with no node.

use crate::{Api, Outcome, Process, Scratch, agent, checkout, free_port, pki, run, tools, until};
use serde_json::json;
use std::{
    path::{Path, PathBuf},
    process::Command,
};

pub struct ControlPlane {
    pub api: Api,
    pub kubeconfig: PathBuf,
    pub api_server: Process,
    api_server_command: Command,
    etcd: Process,
    etcd_command: Command,
    pub scratch: Scratch,
}

impl ControlPlane {
    /// Starts it with the CronJob CRD installed.
    pub fn start() -> Self {
        Self::start_with(&[])
    }

    pub fn start_with(api_server_flags: &[&str]) -> Self {
        let scratch = Scratch::default();
        let ca = pki::Ca::default();
        let serving = ca.issue(&pki::new_key());
        let token: String = std::iter::repeat_with(fastrand::alphanumeric)
            .take(32)
            .collect();
        let port = free_port();
        scratch.write("ca.crt", ca.pem());
        scratch.write("tls.crt", &serving.certificate);
        scratch.write("tls.key", &serving.key);
        scratch.write("tokens.csv", format!("{token},admin,1,system:masters\n"));

        // A socket in a private folder keeps other users of the machine out of etcd.
        let (client, peer) = ("unix://etcd.sock:0", "unix://peer.sock:0");
        let mut etcd_command = Command::new(tools::path("etcd"));
        etcd_command
            .current_dir(scratch.path(""))
            .env("ETCD_UNSUPPORTED_ARCH", "arm64")
            .args([
                "--data-dir=etcd",
                "--unsafe-no-fsync",
                // The largest benchmark writes more than the default 2 GiB between compactions.
                "--quota-backend-bytes=8589934592",
                "--experimental-watch-progress-notify-interval=1s",
                &format!("--listen-client-urls={client}"),
                &format!("--advertise-client-urls={client}"),
                &format!("--listen-peer-urls={peer}"),
                &format!("--initial-advertise-peer-urls={peer}"),
                &format!("--initial-cluster=default={peer}"),
            ]);
        let etcd = Process::spawn(&mut etcd_command, &scratch.path("etcd.log"));

        let mut command = Command::new(tools::path("kube-apiserver"));
        command
            .current_dir(scratch.path(""))
            .args(api_server_flags)
            .args([
                &format!("--etcd-servers={client}"),
                &format!("--secure-port={port}"),
                "--bind-address=127.0.0.1",
                "--advertise-address=127.0.0.1",
                "--endpoint-reconciler-type=none",
                "--tls-cert-file=tls.crt",
                "--tls-private-key-file=tls.key",
                // Real API servers ask for a certificate. One that does not acknowledges the end of
                // a handshake 40 ms late, and kube's client waits for that.
                "--client-ca-file=ca.crt",
                "--token-auth-file=tokens.csv",
                "--authorization-mode=RBAC",
                "--enable-admission-plugins=OwnerReferencesPermissionEnforcement",
                "--service-account-key-file=tls.crt",
                "--service-account-signing-key-file=tls.key",
                "--service-account-issuer=https://kubernetes.default.svc",
                "--service-cluster-ip-range=10.0.0.0/16",
            ]);
        if tools::has_beta_policies() {
            command.args([
                "--feature-gates=ValidatingAdmissionPolicy=true",
                "--runtime-config=admissionregistration.k8s.io/v1beta1=true",
            ]);
        }
        let api_server = Process::spawn(&mut command, &scratch.path("kube-apiserver.log"));
        let api = Api {
            agent: agent(Some(&ca.pem())),
            url: format!("https://127.0.0.1:{port}"),
            token,
        };
        let mut plane = Self {
            kubeconfig: PathBuf::new(),
            api,
            api_server,
            api_server_command: command,
            etcd,
            etcd_command,
            scratch,
        };
        plane.kubeconfig = plane.kubeconfig_for(&plane.api.url, &plane.api.token);
        plane.wait_until_ready();
        plane.install_crds("config/crd");
        plane
    }

    fn wait_until_ready(&mut self) {
        until("the API server", || {
            assert!(
                self.api_server.exit_status().is_none(),
                "kube-apiserver exited"
            );
            self.api.get("/readyz").is_success()
                && self.api.get("/api/v1/namespaces/default").is_success()
        });
    }

    /// Installs a kustomization of CRDs with plain client-side apply.
    pub fn install_crds(&self, folder: &str) {
        self.kubectl(&["apply", "-k", &checkout(folder).to_string_lossy()], "")
            .expect_success();
        self.wait_for_crds();
    }

    pub fn wait_for_crds(&self) {
        for crd in self
            .api
            .list("/apis/apiextensions.k8s.io/v1/customresourcedefinitions")
        {
            let text = |pointer| {
                crd.pointer(pointer)
                    .and_then(|value| value.as_str())
                    .unwrap_or_default()
            };
            let objects = format!(
                "/apis/{}/v1/{}",
                text("/spec/group"),
                text("/spec/names/plural")
            );
            until("a CRD to be served", || self.api.get(&objects).is_success());
        }
    }

    /// Kills the API server, calls `meanwhile`, and starts it again on the same port.
    pub fn restart_api_server(&mut self, meanwhile: impl FnOnce()) {
        self.api_server.kill();
        meanwhile();
        self.start_api_server();
    }

    /// Copies etcd's data as it is now, and returns the copy's folder.
    pub fn snapshot_etcd(&self) -> PathBuf {
        let snapshot = self
            .scratch
            .path(&format!("snapshot-{:08x}", fastrand::u32(..)));
        self.etcd.signal("STOP");
        copy_folder(&self.scratch.path("etcd"), &snapshot);
        self.etcd.signal("CONT");
        snapshot
    }

    /// Stops both servers, and starts them again from `snapshot`. Resource versions go back.
    pub fn restore_etcd(&mut self, snapshot: &Path) {
        self.api_server.kill();
        self.etcd.kill();
        let data = self.scratch.path("etcd");
        std::fs::remove_dir_all(&data).expect("etcd's data is removable");
        copy_folder(snapshot, &data);
        for socket in ["etcd.sock:0", "peer.sock:0"] {
            std::fs::remove_file(self.scratch.path(socket))
                .expect("a killed etcd leaves its sockets");
        }
        self.etcd = Process::spawn(&mut self.etcd_command, &self.scratch.path("etcd.log"));
        self.start_api_server();
    }

    fn start_api_server(&mut self) {
        self.api_server = Process::spawn(
            &mut self.api_server_command,
            &self.scratch.path("kube-apiserver.log"),
        );
        self.wait_until_ready();
    }

    /// Writes a kubeconfig for another address or identity.
    pub fn kubeconfig_for(&self, url: &str, token: &str) -> PathBuf {
        let config = json!({
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "cronwarden",
            "clusters": [{"name": "local", "cluster": {"server": url, "certificate-authority": self.scratch.path("ca.crt")}}],
            "users": [{"name": "user", "user": {"token": token}}],
            "contexts": [{"name": "cronwarden", "context": {"cluster": "local", "user": "user"}}],
        });
        self.scratch.write(
            &format!("kubeconfig-{:08x}", fastrand::u32(..)),
            config.to_string(),
        )
    }

    pub fn kubectl(&self, arguments: &[&str], input: &str) -> Outcome {
        let mut command = Command::new(tools::path("kubectl"));
        run(
            command
                .env("KUBECONFIG", &self.kubeconfig)
                .env("KUBECACHEDIR", self.scratch.path("cache"))
                .args(arguments),
            input,
        )
    }

    /// The objects of a kustomization in the checkout.
    pub fn kustomize(&self, folder: &str) -> Vec<serde_json::Value> {
        crate::documents(
            &self
                .kubectl(&["kustomize", &checkout(folder).to_string_lossy()], "")
                .expect_success(),
        )
    }

    pub fn create_namespace(&self, name: &str) {
        self.api
            .post("/api/v1/namespaces", &json!({"metadata": {"name": name}}))
            .expect_success();
    }

    /// Gives the manager's ClusterRole to the ServiceAccount `default` of `namespace`.
    pub fn grant_shipped_role(&self, namespace: &str) {
        let rbac = "/apis/rbac.authorization.k8s.io/v1";
        let metadata = json!({"name": namespace});
        let shipped = crate::documents(&crate::read("config/rbac/role.yaml")).remove(0);
        let role = json!({"metadata": metadata, "rules": shipped["rules"]});
        self.api
            .post(&format!("{rbac}/clusterroles"), &role)
            .expect_success();
        let binding = json!({
            "metadata": metadata,
            "roleRef": {"kind": "ClusterRole", "name": namespace},
            "subjects": [{"kind": "ServiceAccount", "name": "default", "namespace": namespace}],
        });
        self.api
            .post(&format!("{rbac}/clusterrolebindings"), &binding)
            .expect_success();
    }

    /// A client that acts as a ServiceAccount, which must exist.
    pub fn as_service_account(&self, namespace: &str, name: &str) -> Api {
        let path = format!("/api/v1/namespaces/{namespace}/serviceaccounts/{name}/token");
        let reply = self.api.post(&path, &json!({"spec": {}})).expect_success();
        Api {
            token: reply["status"]["token"]
                .as_str()
                .unwrap_or_default()
                .to_owned(),
            ..self.api.clone()
        }
    }
}

fn copy_folder(from: &Path, to: &Path) {
    run(Command::new("cp").arg("-Rp").args([from, to]), "").expect_success();
}
