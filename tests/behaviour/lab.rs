//! One control plane for all tests, with a namespace and a manager for each.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use std::{
    process::Command,
    sync::{
        LazyLock,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
};
use testbed::{Api, ControlPlane, Manager, Outcome, Reply, eventually, proxy::Proxy, webhooks};

pub const MUTATE: &str = "/mutate-batch-tutorial-kubebuilder-io-v1-cronjob";
pub const VALIDATE: &str = "/validate-batch-tutorial-kubebuilder-io-v1-cronjob";
pub const SCHEDULED_AT: &str = "batch.tutorial.kubebuilder.io/scheduled-at";
pub const REPLACES: &str = "batch.tutorial.kubebuilder.io/replaces";
pub const RUN_NOW: &str = "batch.tutorial.kubebuilder.io/run-now";
/// A schedule that does not fire while a test runs.
pub const RARELY: &str = "@every 8760h";

pub static PLANE: LazyLock<ControlPlane> = LazyLock::new(|| {
    let plane = ControlPlane::start();
    plane.install_crds("config/apps/crd");
    plane
});

pub fn cronwarden(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cronwarden"));
    // No test may find the developer's own cluster.
    command
        .args(arguments)
        .env("KUBECONFIG", "/nonexistent")
        .env_remove("KUBERNETES_SERVICE_HOST");
    command
}

pub fn standalone(arguments: &[&str]) -> Manager {
    Manager::start(cronwarden(&[&["--standalone"], arguments].concat()))
}

pub fn merged(mut base: Value, patch: Value) -> Value {
    json_patch::merge(&mut base, &patch);
    base
}

pub fn template() -> Value {
    json!({"spec": {"template": {"spec": {"restartPolicy": "Never", "containers": [{"name": "main", "image": "busybox"}]}}}})
}

/// A template with these fields merged into its pod's spec.
pub fn pod(spec: Value) -> Value {
    merged(template(), json!({"spec": {"template": {"spec": spec}}}))
}

/// A template with these fields merged into its container.
pub fn container(fields: Value) -> Value {
    pod(json!({"containers": [merged(json!({"name": "main", "image": "busybox"}), fields)]}))
}

pub fn cronjob(name: &str, mut spec: Value) -> Value {
    let fields = spec.as_object_mut().unwrap();
    fields.entry("schedule").or_insert(RARELY.into());
    fields.entry("jobTemplate").or_insert_with(template);
    json!({"apiVersion": "batch.tutorial.kubebuilder.io/v1", "kind": "CronJob", "metadata": {"name": name}, "spec": spec})
}

pub fn built_in(name: &str, spec: Value) -> Value {
    merged(cronjob(name, spec), json!({"apiVersion": "batch/v1"}))
}

pub fn review(object: Value) -> Value {
    json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": {"uid": "u-1", "operation": "CREATE", "object": object}})
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn name(object: &Value) -> &str {
    text(&object["metadata"]["name"])
}

pub fn time(value: &Value) -> Option<Timestamp> {
    value.as_str()?.parse().ok()
}

/// The slot in a scheduled Job's name.
pub fn slot(job: &str) -> i64 {
    job.rsplit('-').next().unwrap().parse().unwrap()
}

pub fn condition<'a>(object: &'a Value, kind: &str) -> &'a Value {
    let conditions = object["status"]["conditions"]
        .as_array()
        .into_iter()
        .flatten();
    conditions
        .into_iter()
        .find(|condition| condition["type"] == kind)
        .unwrap_or(&Value::Null)
}

/// An hourly schedule whose last slot was about half an hour ago, and that slot.
pub fn hourly() -> (String, Timestamp) {
    let slot = Timestamp::from_second(Timestamp::now().as_second() / 60 * 60 - 1800).unwrap();
    (format!("{} * * * *", slot.strftime("%-M")), slot)
}

pub fn hours(count: i64) -> SignedDuration {
    SignedDuration::from_hours(count)
}

/// The patch with which the Job controller would end a Job; there is none here.
pub fn ending(succeeded: bool) -> Value {
    let now = Timestamp::now();
    let kinds = if succeeded {
        ["SuccessCriteriaMet", "Complete"]
    } else {
        ["FailureTarget", "Failed"]
    };
    let conditions =
        kinds.map(|kind| json!({"type": kind, "status": "True", "lastTransitionTime": now}));
    json!({"status": {"startTime": now, "completionTime": succeeded.then_some(now), "conditions": conditions}})
}

/// Ends background load when the test does, even by a panic.
pub struct StopOnDrop<'a>(pub &'a AtomicBool);

impl Drop for StopOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, SeqCst);
    }
}

/// Steady background load: calls `work` at a gentle pace, and returns how often it did.
pub fn until_stopped(stop: &AtomicBool, mut work: impl FnMut()) -> usize {
    let mut rounds = 0;
    while !stop.load(SeqCst) {
        work();
        rounds += 1;
        std::thread::sleep(std::time::Duration::from_millis(40));
    }
    rounds
}

pub struct Lab<'a> {
    pub plane: &'a ControlPlane,
    pub api: Api,
    pub namespace: String,
}

impl Lab<'static> {
    pub fn new() -> Self {
        Lab::on(&PLANE)
    }
}

impl<'a> Lab<'a> {
    pub fn on(plane: &'a ControlPlane) -> Self {
        let namespace = format!("test-{:08x}", fastrand::u32(..));
        plane.create_namespace(&namespace);
        Self {
            plane,
            api: plane.api.clone(),
            namespace,
        }
    }

    /// The manager's command line, confined to this namespace.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = cronwarden(&[
            "--watch-namespace",
            &self.namespace,
            "--leader-election-namespace",
            &self.namespace,
        ]);
        command
            .args(arguments)
            .env("KUBECONFIG", &self.plane.kubeconfig);
        command
    }

    /// A manager that the API server does not call, so that tests can store anything.
    pub fn manager(&self, arguments: &[&str]) -> Manager {
        Manager::start(self.command(arguments))
    }

    /// A manager with the shipped ClusterRole and no other right. It runs as the ServiceAccount
    /// `default`, which this creates, so pods can be admitted here.
    pub fn manager_with_shipped_role(&self) -> Manager {
        self.post("serviceaccounts", &json!({"metadata": {"name": "default"}}))
            .expect_success();
        self.grant_to_manager("config/rbac/role.yaml");
        let account = self.plane.as_service_account(&self.namespace, "default");
        let mut command = self.command(&[]);
        command.env(
            "KUBECONFIG",
            self.plane.kubeconfig_for(&account.url, &account.token),
        );
        Manager::start(command)
    }

    /// Gives that manager the first role in `file`, in this namespace.
    pub fn grant_to_manager(&self, file: &str) {
        let rbac = format!(
            "/apis/rbac.authorization.k8s.io/v1/namespaces/{}",
            self.namespace
        );
        let shipped = testbed::documents(&testbed::read(file)).remove(0);
        let metadata = json!({"name": name(&shipped)});
        let role = json!({"metadata": metadata, "rules": shipped["rules"]});
        self.api
            .post(&format!("{rbac}/roles"), &role)
            .expect_success();
        let binding = json!({
            "metadata": metadata,
            "roleRef": {"kind": "Role", "name": name(&shipped)},
            "subjects": [{"kind": "ServiceAccount", "name": "default", "namespace": self.namespace}],
        });
        self.api
            .post(&format!("{rbac}/rolebindings"), &binding)
            .expect_success();
    }

    /// A manager with the shipped ClusterRole in the whole cluster, as an install has it.
    pub fn manager_with_cluster_role(&self) -> Manager {
        self.plane.grant_shipped_role(&self.namespace);
        self.manager_with_shipped_role()
    }

    pub fn manager_behind(&self, proxy: &Proxy, arguments: &[&str]) -> Manager {
        let mut command = self.command(arguments);
        command.env(
            "KUBECONFIG",
            self.plane.kubeconfig_for(&proxy.url, "unused"),
        );
        Manager::start(command)
    }

    /// Puts `manager` behind both webhooks for this namespace.
    pub fn admit_through(&self, manager: Manager) -> Manager {
        self.register(
            manager.port("webhooks"),
            Some(&manager.ca()),
            webhooks::shipped(),
        );
        webhooks::wait_until_active(&self.api, &self.namespace);
        manager
    }

    pub fn register(&self, port: u16, ca: Option<&str>, manifests: Vec<Value>) {
        webhooks::Registration {
            name: &self.namespace,
            port,
            ca,
            namespace: Some(&self.namespace),
        }
        .create(&self.api, manifests);
    }

    pub fn kubectl(&self, arguments: &[&str], input: &str) -> Outcome {
        self.plane
            .kubectl(&[&["-n", &self.namespace], arguments].concat(), input)
    }

    pub fn subcommand(&self, arguments: &[&str]) -> Command {
        let mut command = cronwarden(arguments);
        command
            .args(["-n", &self.namespace, "--kubeconfig"])
            .arg(&self.plane.kubeconfig);
        command
    }

    /// The path of a collection, or of `plural/name`. `cj` is the built-in CronJobs.
    pub fn path(&self, resource: &str) -> String {
        if let Some(rest) = resource.strip_prefix("cj") {
            return format!(
                "/apis/batch/v1/namespaces/{}/cronjobs{rest}",
                self.namespace
            );
        }
        let group = match resource.split(['/', '?']).next().unwrap() {
            "cronjobs" | "calendars" => "apis/batch.tutorial.kubebuilder.io",
            "jobs" => "apis/batch",
            "webapps" | "workloads" => "apis/apps.tutorial.kubebuilder.io",
            "deployments" | "daemonsets" | "statefulsets" => "apis/apps",
            "ingresses" => "apis/networking.k8s.io",
            "leases" => "apis/coordination.k8s.io",
            _ => "api",
        };
        format!("/{group}/v1/namespaces/{}/{resource}", self.namespace)
    }

    pub fn get(&self, resource: &str) -> Value {
        self.api.get(&self.path(resource)).json()
    }

    pub fn exists(&self, resource: &str) -> bool {
        self.api.get(&self.path(resource)).is_success()
    }

    pub fn post(&self, collection: &str, object: &Value) -> Reply {
        self.api.post(&self.path(collection), object)
    }

    pub fn patch(&self, resource: &str, patch: Value) -> Reply {
        self.api.patch(&self.path(resource), &patch)
    }

    pub fn delete(&self, resource: &str) {
        self.api.delete(&self.path(resource)).expect_success();
    }

    /// Waits until `holds` is true of `resource`, and returns it.
    #[track_caller]
    pub fn wait_for(&self, resource: &str, holds: impl Fn(&Value) -> bool) -> Value {
        eventually(resource, || {
            Some(self.api.get(&self.path(resource)))
                .filter(Reply::is_success)
                .map(Reply::expect_success)
                .filter(&holds)
        })
    }

    pub fn create(&self, name: &str, spec: Value) -> Value {
        self.post("cronjobs", &cronjob(name, spec)).expect_success()
    }

    /// Moves a CronJob's creation back to before `moment`, as no slot from before it runs.
    pub fn backdate(&self, cronjob: &Value, moment: Timestamp) {
        // `@every` counts from the creation, so only whole periods leave its slots where they are.
        let period = match text(&cronjob["spec"]["schedule"]).strip_prefix("@every ") {
            Some(period) => period.parse::<SignedDuration>().unwrap().as_secs(),
            None => 1,
        };
        let created = time(&cronjob["metadata"]["creationTimestamp"]).unwrap();
        let periods = (created.as_second() - moment.as_second()).max(0) / period + 1;
        let earlier = created - SignedDuration::from_secs(periods * period);
        let path = self.path(&format!("cronjobs/{}", name(cronjob)));
        self.plane.set_creation_time(&path, &earlier.to_string());
    }

    /// A CronJob that was created before `last`, and last ran then. It is suspended until its
    /// status says so.
    pub fn create_behind(&self, name: &str, spec: Value, last: Timestamp) -> Value {
        let created = self.create(name, merged(spec.clone(), json!({"suspend": true})));
        self.backdate(&created, last);
        self.patch(
            &format!("cronjobs/{name}/status"),
            json!({"status": {"lastScheduleTime": last}}),
        )
        .expect_success();
        self.edit(name, json!({"suspend": spec["suspend"]}))
    }

    pub fn edit(&self, name: &str, spec: Value) -> Value {
        self.patch(&format!("cronjobs/{name}"), json!({"spec": spec}))
            .expect_success()
    }

    #[track_caller]
    pub fn wait_for_status(&self, name: &str, holds: impl Fn(&Value) -> bool) -> Value {
        self.wait_for(&format!("cronjobs/{name}"), |object| {
            holds(&object["status"])
        })
    }

    #[track_caller]
    pub fn wait_for_reason(&self, name: &str, kind: &str, reason: &str) -> Value {
        let object = self.wait_for(&format!("cronjobs/{name}"), |object| {
            condition(object, kind)["reason"] == reason
        });
        condition(&object, kind).clone()
    }

    /// Waits until the controller has dealt with the present spec.
    pub fn wait_until_observed(&self, name: &str) -> Value {
        self.wait_for(&format!("cronjobs/{name}"), |object| {
            object["status"]["observedGeneration"] == object["metadata"]["generation"]
        })
    }

    /// Waits until the controller has run a few slots of another CronJob: time enough to have
    /// done anything that it wrongly would.
    pub fn let_controller_work(&self) {
        let name = format!("clock-{:08x}", fastrand::u32(..));
        self.create(
            &name,
            json!({"schedule": "@every 1s", "concurrencyPolicy": "Allow"}),
        );
        self.wait_for_status(&name, |status| status["activeCount"].as_i64() >= Some(3));
        self.delete(&format!("cronjobs/{name}"));
    }

    /// The names of the Jobs that start with `cronjob-`, in order.
    pub fn jobs(&self, cronjob: &str) -> Vec<String> {
        let jobs = self.api.list(&self.path("jobs"));
        jobs.iter()
            .map(|job| name(job).to_owned())
            .filter(|job| {
                job.rsplit_once('-')
                    .is_some_and(|(owner, _)| owner == cronjob)
            })
            .collect()
    }

    #[track_caller]
    pub fn wait_for_jobs(&self, cronjob: &str, count: usize) -> Vec<String> {
        eventually("Jobs", || {
            Some(self.jobs(cronjob)).filter(|jobs| jobs.len() >= count)
        })
    }

    /// Creates a Job by hand, controlled by `owner`.
    pub fn create_job(&self, job: &str, owner: Option<&Value>, slot: Option<Timestamp>) {
        let owners = owner.map(|owner| json!([{"apiVersion": owner["apiVersion"], "kind": "CronJob", "name": name(owner), "uid": owner["metadata"]["uid"], "controller": true}]));
        let metadata = json!({"name": job, "ownerReferences": owners, "annotations": slot.map(|slot| json!({SCHEDULED_AT: slot}))});
        self.post("jobs", &merged(template(), json!({"metadata": metadata})))
            .expect_success();
    }

    pub fn finish(&self, job: &str, succeeded: bool) {
        self.patch(&format!("jobs/{job}/status"), ending(succeeded))
            .expect_success();
    }

    /// The messages of a CronJob's Events with this reason.
    pub fn events(&self, cronjob: &str, reason: &str) -> Vec<String> {
        let events = self.api.list(&self.path(&format!(
            "events?fieldSelector=involvedObject.name={cronjob},reason={reason}"
        )));
        events
            .iter()
            .map(|event| text(&event["message"]).to_owned())
            .collect()
    }

    #[track_caller]
    pub fn wait_for_events(&self, cronjob: &str, reason: &str) -> Vec<String> {
        eventually(reason, || {
            Some(self.events(cronjob, reason)).filter(|events| !events.is_empty())
        })
    }

    /// Makes the API server refuse every new Job here, until the quota is deleted.
    pub fn exhaust_job_quota(&self) {
        let none = json!({"count/jobs.batch": "0"});
        self.post(
            "resourcequotas",
            &json!({"metadata": {"name": "none"}, "spec": {"hard": none}}),
        )
        .expect_success();
        self.patch(
            "resourcequotas/none/status",
            json!({"status": {"hard": none, "used": none}}),
        )
        .expect_success();
        let probe = merged(template(), json!({"metadata": {"name": "probe"}}));
        testbed::until("the quota", || {
            self.post("jobs?dryRun=All", &probe)
                .text
                .contains("exceeded quota")
        });
    }
}
