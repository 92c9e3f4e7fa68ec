//! Going on from what 0.1.0 stored, which `tests/fixtures/0.1.0` records.

use crate::lab::*;
use jiff::{SignedDuration, Timestamp};
use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, DistinguishedName, DnType,
    ExtendedKeyUsagePurpose, IsCa, KeyUsagePurpose,
};
use serde_json::{Value, json};
use std::{collections::BTreeMap, fs, os::unix::fs::PermissionsExt};
use testbed::{ControlPlane, Manager, Scratch, Watch, pki, until, webhooks};

const RECORDED_AT: &str = "2027-01-02T15:18:51Z";
/// The latest slot before the recording, of every CronJob that had one but `jitter`.
const LAST_SLOT: &str = "2027-01-02T14:48:36Z";
const WAITING_JOB: &str = "waiting-ma11b97230";
const JITTER: SignedDuration = SignedDuration::from_secs(2904);

fn recorded(file: &str) -> Vec<Value> {
    testbed::read(&format!("tests/fixtures/0.1.0/{file}.jsonl"))
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

/// The recording, moved in time so that it holds on any date.
struct Replay {
    shift: SignedDuration,
}

impl Replay {
    /// The present stands for `moment` of the recording.
    fn at(moment: Timestamp) -> Self {
        let seconds = Timestamp::now().as_second() - moment.as_second();
        Self {
            shift: SignedDuration::from_secs(seconds),
        }
    }

    fn after_outage(length: SignedDuration) -> Self {
        Self::at(RECORDED_AT.parse::<Timestamp>().unwrap() + length)
    }

    /// The slot that is `offset` hours after the last one that was recorded.
    fn slot(&self, offset: i64) -> Timestamp {
        LAST_SLOT.parse::<Timestamp>().unwrap() + self.shift + hours(offset)
    }

    fn job(&self, cronjob: &str, offset: i64) -> String {
        format!("{cronjob}-{}", self.slot(offset).as_second())
    }

    /// Moves every time, and every slot in a Job's name.
    fn moved(&self, object: &Value) -> Value {
        let mut json = String::new();
        for piece in object.to_string().split_inclusive(['"', ' ', ',']) {
            let word = piece.trim_end_matches(['"', ' ', ',']);
            let moved = if let Ok(time) = word.parse::<Timestamp>() {
                (time + self.shift).to_string()
            } else if let Some((cronjob, slot)) = word.rsplit_once('-')
                && slot.len() == 10
                && let Ok(slot) = slot.parse::<i64>()
            {
                format!("{cronjob}-{}", slot + self.shift.as_secs())
            } else {
                word.to_owned()
            };
            json += &moved;
            json += &piece[word.len()..];
        }
        serde_json::from_str(&json).unwrap()
    }

    /// Stores the wanted CronJobs and their Jobs, with their UIDs and stamps. Returns the CronJobs.
    fn load(&self, lab: &Lab, is_wanted: impl Fn(&str) -> bool) -> Vec<Value> {
        for job in recorded("jobs") {
            if is_wanted(text(&job["metadata"]["ownerReferences"][0]["name"])) {
                store(lab, "", "jobs", self.moved(&job));
            }
        }
        let mut cronjobs = Vec::new();
        for original in recorded("cronjobs") {
            if is_wanted(name(&original)) {
                let mut cronjob = self.moved(&original);
                // The status holds digests of the spec, so the dates in the spec stay.
                cronjob["spec"] = original["spec"].clone();
                let group = "batch.tutorial.kubebuilder.io/";
                cronjobs.push(store(lab, group, "cronjobs", cronjob));
            }
        }
        cronjobs
    }
}

fn store(lab: &Lab, group: &str, plural: &str, mut object: Value) -> Value {
    let namespace = lab.namespace.as_str();
    object["metadata"]["namespace"] = namespace.into();
    if let Some(Value::Array(active)) = object.pointer_mut("/status/active") {
        for job in active {
            job["namespace"] = namespace.into();
        }
    }
    let key = format!("{group}{plural}/{namespace}/{}", name(&object));
    lab.plane.put_stored(&key, &object);
    lab.wait_for(
        &format!("{plural}/{}?resourceVersion=0", name(&object)),
        |_| true,
    )
}

/// Expects that just these Jobs have been created since the watch began, each once.
#[track_caller]
fn expect_started(lab: &Lab, watch: &Watch, expected: &[String]) {
    for job in expected {
        until(job, || watch.names("ADDED").contains(job));
    }
    lab.let_controller_work();
    let mut started = watch.names("ADDED");
    started.retain(|job| !job.starts_with("clock-"));
    started.sort();
    let mut expected = expected.to_vec();
    expected.sort();
    assert_eq!(started, expected);
}

/// The object and reason of each Warning Event.
fn warnings(lab: &Lab) -> Vec<String> {
    let events = lab.api.list(&lab.path("events?fieldSelector=type=Warning"));
    events
        .iter()
        .map(|event| {
            let cronjob = text(&event["involvedObject"]["name"]);
            format!("{cronjob}: {}", text(&event["reason"]))
        })
        .collect()
}

#[test]
fn an_upgrade_repeats_nothing_and_what_was_waiting_runs_when_it_may() {
    let lab = Lab::new();
    let replay = Replay::after_outage(SignedDuration::from_mins(1));
    let cronjobs = replay.load(&lab, |name| name != "jitter");
    let watch = lab.api.watch(&lab.path("jobs"));
    let manager = lab.manager(&[]);
    expect_started(&lab, &watch, &[]);
    // `held` has had slots waiting, and will run only the newest of them.
    assert_eq!(lab.wait_for_events("held", "RunMissed").len(), 1);
    assert_eq!(warnings(&lab).len(), 1, "{:?}", warnings(&lab));
    for before in &cronjobs {
        let after = lab.get(&format!("cronjobs/{}", name(before)));
        for (field, value) in before["status"].as_object().unwrap() {
            if field == "active" {
                assert_eq!(after["status"][field][0]["uid"], value[0]["uid"]);
            } else if field != "conditions" {
                assert_eq!(&after["status"][field], value, "{}: {field}", name(before));
            }
        }
        for kind in ["Available", "Progressing", "Degraded"] {
            let reasons = [&after, before].map(|object| &condition(object, kind)["reason"]);
            assert_eq!(reasons[0], reasons[1], "{}: {kind}", name(before));
        }
    }

    // What is waiting must also outlast this build's own first status, and a restart.
    manager.stop();
    let _manager = lab.manager(&[]);
    lab.finish(&replay.job("active", 0), true);
    lab.finish(&replay.job("waiting", 0), true);
    lab.finish(&replay.job("backlog", -1), true);
    lab.finish(&lab.jobs("held")[0], true);
    lab.edit("suspended", json!({"suspend": false}));
    let released = [
        WAITING_JOB.to_owned(),
        replay.job("backlog", 0),
        replay.job("held", 0),
        replay.job("suspended", 0),
    ];
    expect_started(&lab, &watch, &released);
    lab.wait_for_status("active", |status| {
        status["activeCount"] == 0 && status["lastFinishedJob"]["name"] == replay.job("active", 0)
    });
}

#[test]
fn a_slot_that_passes_during_an_upgrade_runs_once() {
    let lab = Lab::new();
    let replay = Replay::after_outage(hours(1));
    replay.load(&lab, |name| name != "jitter");
    // These Jobs end while no controller is running.
    lab.finish(&replay.job("waiting", 0), true);
    lab.finish(&replay.job("backlog", -1), true);
    let watch = lab.api.watch(&lab.path("jobs"));
    let _manager = lab.manager(&[]);
    let mut expected = vec![replay.job("backlog", 0), WAITING_JOB.to_owned()];
    for cronjob in ["new", "idle", "failed", "pruned", "active", "excluding"] {
        expected.push(replay.job(cronjob, 1));
    }
    expect_started(&lab, &watch, &expected);

    lab.finish(&replay.job("backlog", 0), true);
    lab.finish(WAITING_JOB, true);
    expected.extend([replay.job("backlog", 1), replay.job("waiting", 1)]);
    expect_started(&lab, &watch, &expected);
    lab.wait_for_reason("paused", "Available", "Paused");
}

#[test]
fn jitter_is_what_it_was() {
    let cronjobs = recorded("cronjobs");
    let cronjob = cronjobs.iter().find(|it| name(it) == "jitter").unwrap();
    // Jitter depends on the namespace, so this test alone works in the recorded one.
    let lab = Lab {
        namespace: text(&cronjob["metadata"]["namespace"]).to_owned(),
        ..Lab::new()
    };
    lab.plane.create_namespace(&lab.namespace);
    let _manager = lab.manager(&[]);
    let slot = time(&cronjob["status"]["nextScheduleTime"]).unwrap();
    let replay = Replay::at(slot + JITTER - SignedDuration::from_secs(3));
    replay.load(&lab, |name| name == "jitter");
    let slot = slot + replay.shift;

    // A shorter jitter would start the Job too soon, and a much longer one not in this test.
    let job = lab.wait_for(&format!("jobs/jitter-{}", slot.as_second()), |_| true);
    assert!(time(&job["metadata"]["creationTimestamp"]) >= Some(slot + JITTER));
}

#[test]
fn old_and_new_replicas_contend_for_the_same_lease() {
    // A default install watches every namespace, so it cannot share a control plane.
    let plane = ControlPlane::start();
    let lab = Lab::on(&plane);
    let shard = ["--watch-namespace=default", "--watch-selector=shard=a"];
    for (mut lease, flags) in recorded("leases").into_iter().zip([&[][..], &shard]) {
        lease["metadata"] = json!({"name": name(&lease)});
        // A leader that is stopped lets go in this way.
        lease["spec"]["holderIdentity"] = Value::Null;
        lab.post("leases", &lease).expect_success();
        let mut command = cronwarden(&["--leader-elect", "--leader-election-namespace"]);
        command
            .arg(&lab.namespace)
            .args(flags)
            .env("KUBECONFIG", &plane.kubeconfig);
        let _manager = Manager::start(command);
        lab.wait_for(&format!("leases/{}", name(&lease)), |lease| {
            !text(&lease["spec"]["holderIdentity"]).is_empty()
        });
    }
    assert_eq!(lab.api.list(&lab.path("leases")).len(), 2);
}

/// The ages in days at which a leaf is still good, due for renewal, and expired.
const LEAF_AGES: [i64; 3] = [1, 70, 100];

/// The files that 0.1.0 made `age` days ago for these names.
fn old_certificates(names: &[&str], age: i64) -> BTreeMap<&'static str, String> {
    let made = time::OffsetDateTime::UNIX_EPOCH
        + time::Duration::seconds(Timestamp::now().as_second())
        - time::Duration::days(age);
    let params = |subject: &str, names: &[&str], days| {
        let names: Vec<String> = names.iter().map(|name| name.to_string()).collect();
        let mut params = CertificateParams::new(names).unwrap();
        params.distinguished_name = DistinguishedName::new();
        params.distinguished_name.push(DnType::CommonName, subject);
        params.not_before = made - time::Duration::hours(1);
        params.not_after = made + time::Duration::days(days);
        params.key_usages = vec![KeyUsagePurpose::DigitalSignature];
        params
    };

    let mut ca = params("cronwarden-ca-5ebc43c38a34e49f", &[], 1825);
    ca.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
    ca.key_usages.push(KeyUsagePurpose::KeyCertSign);
    let ca = CertifiedIssuer::self_signed(ca, pki::new_key()).unwrap();

    let mut leaf = params("cronwarden", names, 90);
    leaf.is_ca = IsCa::ExplicitNoCa;
    leaf.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
    leaf.use_authority_key_identifier_extension = true;
    let key = pki::new_key();
    BTreeMap::from([
        ("ca.crt", ca.pem()),
        ("ca.key", ca.key().serialize_pem()),
        ("tls.crt", leaf.signed_by(&key, &ca).unwrap().pem()),
        ("tls.key", key.serialize_pem()),
    ])
}

/// Waits until the old CA vouches for what is served: the old leaf while that is good, else another.
fn expect_served(manager: &Manager, files: &BTreeMap<&str, String>, age: i64) {
    let old_leaf = pki::certificates(&files["tls.crt"]).remove(0);
    let is_good = age == LEAF_AGES[0];
    until("a leaf of the old CA", || {
        pki::served(manager.port("webhooks"), &files["ca.crt"])
            .is_ok_and(|leaf| (leaf == old_leaf) == is_good)
    });
}

#[test]
fn the_secrets_ca_is_kept_and_renews_its_leaf() {
    for age in LEAF_AGES {
        let lab = Lab::new();
        let files = old_certificates(&["127.0.0.1"], age);
        let mut secret = recorded("secret").remove(0);
        for (file, content) in secret["data"].as_object_mut().unwrap() {
            *content = webhooks::encode(&files[file.as_str()]).into();
        }
        let secret = store(&lab, "", "secrets", secret);
        let port = testbed::free_port();
        lab.register(port, Some(&files["ca.crt"]), webhooks::shipped());
        let manager = lab.manager(&[
            &format!("--cert-secret={}/{}", lab.namespace, name(&secret)),
            &format!("--webhook-port={port}"),
            &format!("--webhook-config={}", lab.namespace),
            "--cert-san=127.0.0.1",
        ]);
        expect_served(&manager, &files, age);
        webhooks::wait_until_active(&lab.api, &lab.namespace);

        let stored = lab.get(&format!("secrets/{}", name(&secret)));
        for file in ["ca.crt", "ca.key"] {
            assert!(stored["data"][file] == secret["data"][file], "{file}");
        }
        for kind in webhooks::KINDS {
            let bundle = webhooks::bundle(&lab.api, kind, &lab.namespace);
            assert_eq!(bundle, files["ca.crt"]);
        }
    }
}

#[test]
fn the_local_folders_ca_is_kept_and_renews_its_leaf() {
    for age in LEAF_AGES {
        let scratch = Scratch::default();
        let files = old_certificates(&["127.0.0.1", "::1", "localhost"], age);
        for (file, content) in &files {
            let mode = if file.ends_with(".key") { 0o600 } else { 0o644 };
            let path = scratch.write(file, content);
            fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
        }
        let manager = standalone(&[&format!("--cert-dir={}", scratch.path("").display())]);
        expect_served(&manager, &files, age);
        for file in ["ca.crt", "ca.key"] {
            let stored = fs::read_to_string(scratch.path(file)).unwrap();
            assert!(stored == files[file], "{file}");
        }
    }
}
