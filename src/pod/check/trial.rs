//! The two dry runs.

use super::{
    Companion, Finding, FindingKind, Probe, companion, lookup, manifest,
    refusal::{self, Prerequisite, Subject},
    spec::{ContainerFault, PodSpec, Reference, Referent},
};
use crate::{
    client::{Call, Collection},
    outline::Outline,
    text::quote,
};
use k8s_openapi::api::core::v1::Pod;
use serde::{Deserialize, de::IgnoredAny};

/// The dry run of the object that we would create, such as a Job.
pub struct ParentTrial {
    call: Call,
    field: String,
}

impl ParentTrial {
    /// `field` is where the template of `object` is.
    pub fn new(collection: Collection, object: &str, field: &str) -> Self {
        Self {
            call: Call::create_from_text(collection, object.to_owned())
                .dry_run()
                .metadata_only(),
            field: field.to_owned(),
        }
    }

    pub(super) fn size(&self) -> usize {
        self.call.body_size()
    }

    pub(super) fn field(&self) -> &str {
        &self.field
    }

    pub(super) async fn run(self, probe: Probe<'_>) -> Vec<Finding> {
        let (warnings, result) = probe.call::<IgnoredAny>(self.call).await;
        let mut findings = match result {
            Ok(_) => Vec::new(),
            Err(error) => refusal::read(&error, Subject::Parent, &self.field),
        };
        for warning in warnings {
            findings.push(Finding::new(FindingKind::Advice, &self.field, &warning));
        }
        findings
    }
}

/// The dry run of the pod that a controller of Kubernetes would make, and the look-ups for it.
pub struct PodTrial {
    /// It is kept as text, as parsed JSON is many times larger.
    pod: String,
    field: String,
    references: Vec<Reference>,
    has_default_account: bool,
    /// What is wrong with the template before any webhook has changed it.
    faults_as_written: Vec<ContainerFault>,
    /// Those that will be applied along with the pod's parent, by name.
    coming: Vec<(Prerequisite, String)>,
    /// The keys that the objects applied along with it lack.
    missing_keys: Vec<Finding>,
}

#[derive(Deserialize)]
struct Admitted {
    spec: PodSpec,
}

impl PodTrial {
    /// The pod of `parent`, such as a Job or a Deployment, with these `labels` added as its
    /// controller would. `field` is where the pod's template is.
    pub fn of(parent: &str, labels: &[(&str, &str)], field: &str) -> Self {
        let mut pod = manifest::pod_of(parent, labels);
        let written = pod.take(&["spec"]);
        // The dry run says what is wrong with a spec that we cannot read.
        let spec: PodSpec = serde_json::from_str(&written.to_string()).unwrap_or_default();
        pod.put(&["spec"], written);
        Self {
            pod: pod.to_string(),
            field: field.to_owned(),
            references: spec.references(),
            has_default_account: spec.has_default_account(),
            faults_as_written: spec.container_faults(),
            coming: Vec::new(),
            missing_keys: Vec::new(),
        }
    }

    /// Leaves out the look-up of objects that will be created along with the pod's parent.
    pub fn providing(mut self, provided: &[Referent]) -> Self {
        self.references
            .retain(|it| !provided.contains(&it.referent));
        self
    }

    pub(super) fn size(&self) -> usize {
        self.pod.len()
    }

    /// Takes the `companions` that a pod in `namespace` can use as if they were applied already.
    pub fn alongside(mut self, companions: &[Companion], namespace: &str) -> Self {
        let near: Vec<&Companion> = companions
            .iter()
            .filter(|it| it.serves(namespace))
            .collect();
        self.coming = near.iter().filter_map(|it| it.as_prerequisite()).collect();
        let mut provided = Vec::new();
        for reference in &self.references {
            if let Some(findings) = companion::judge(reference, &near, &self.field) {
                self.missing_keys.extend(findings);
                provided.push(reference.referent.clone());
            }
        }
        self.providing(&provided)
    }

    pub(super) async fn run(mut self, probe: Probe<'_>) -> Vec<Finding> {
        let references = std::mem::take(&mut self.references);
        let lookups = lookup::missing(probe, references, &self.field);
        let (mut findings, missing) = tokio::join!(self.dry_run(probe), lookups);
        findings.extend(missing);
        findings.extend(self.missing_keys);
        findings
    }

    async fn dry_run(&self, probe: Probe<'_>) -> Vec<Finding> {
        let pods = Collection::of::<Pod>(Some(probe.namespace));
        let mut pod = self.pod.clone();
        let mut findings = Vec::new();
        let mut has_default_account = self.has_default_account;
        let mut lacks_runtime_class = false;
        let mut lacks_priority_class = false;
        let error = loop {
            let call = Call::create_from_text(pods.clone(), pod.clone()).dry_run();
            let answer = tokio::select! {
                (_, answer) = probe.call::<Admitted>(call) => answer,
                // Kubernetes is about to create it, so its absence is no fault. But the API server
                // would wait for it for longer than we can.
                true = lookup::lacks_default_account(probe), if has_default_account => break None,
            };
            let error = match answer {
                Ok(admitted) => {
                    findings.extend(self.judge_admitted(&admitted.spec));
                    return findings;
                }
                Err(error) => error,
            };
            // The API server stops at the first refusal, and something that is only missing may
            // hide a worse one. So the pod is tried again without it.
            let Some(prerequisite) = Prerequisite::missing_in(&error) else {
                break Some(error);
            };
            let Some((name, without)) = remove(prerequisite, &pod) else {
                break None;
            };
            match prerequisite {
                Prerequisite::ServiceAccount if has_default_account => break None,
                Prerequisite::ServiceAccount => has_default_account = true,
                Prerequisite::RuntimeClass => lacks_runtime_class = true,
                Prerequisite::PriorityClass => lacks_priority_class = true,
            }
            let field = format!("{}.spec.{}", self.field, prerequisite.field());
            let message = format!("{prerequisite} {} does not exist", quote(&name));
            if !self.coming.contains(&(prerequisite, name)) {
                findings.push(Finding::new(FindingKind::Missing, &field, &message));
            }
            pod = without;
        };

        if let Some(error) = error {
            let mut refusals = refusal::read(&error, Subject::Pod, &self.field);
            // A policy may well take the pod as it really is.
            if pod != self.pod {
                refusals.retain(|finding| finding.kind != FindingKind::Doubtful);
            }
            // A runtime class may exempt a pod from Pod Security, and a priority class from a quota.
            let may_be_exempt =
                lacks_runtime_class || (lacks_priority_class && refusal::is_of_a_quota(&error));
            for refusal in &mut refusals {
                if may_be_exempt && refusal.kind == FindingKind::Refused {
                    refusal.kind = FindingKind::Doubtful;
                }
            }
            findings.extend(refusals);
        } else {
            findings.push(Finding::new(
                FindingKind::Untried,
                &self.field,
                "its pod was not tried",
            ));
        }
        // We have not seen what mutating webhooks make of the pod, and they may mend these.
        if !findings
            .iter()
            .any(|it| matches!(it.kind, FindingKind::Invalid | FindingKind::Failed))
        {
            for fault in &self.faults_as_written {
                findings.push(self.finding(FindingKind::Doubtful, fault));
            }
        }
        findings
    }

    fn judge_admitted(&self, admitted: &PodSpec) -> Vec<Finding> {
        let mut findings = Vec::new();
        for fault in admitted.container_faults() {
            // A webhook may have added containers, so the field is the one in the template.
            let mut written = self.faults_as_written.iter();
            match written.find(|it| it.container == fault.container && it.message == fault.message)
            {
                Some(written) => findings.push(self.finding(FindingKind::Invalid, written)),
                None => {
                    let message = format!("as webhooks change its pod, {}", fault.message);
                    findings.push(Finding::new(FindingKind::Refused, &self.field, &message));
                }
            }
        }
        findings
    }

    fn finding(&self, kind: FindingKind, fault: &ContainerFault) -> Finding {
        Finding::new(
            kind,
            &format!("{}.{}", self.field, fault.field),
            &fault.message,
        )
    }
}

/// The name that `pod` gives for `prerequisite`, and the pod without it.
fn remove(prerequisite: Prerequisite, pod: &str) -> Option<(String, String)> {
    let mut pod = Outline::of(pod);
    let mut name = pod.take_text(&["spec", prerequisite.field()]);
    if prerequisite == Prerequisite::ServiceAccount {
        // The field has an older spelling, which counts where the newer is not set.
        let older = pod.take_text(&["spec", "serviceAccount"]);
        name = name.filter(|name| !name.is_empty()).or(older);
    }
    Some((name?, pod.to_string()))
}
