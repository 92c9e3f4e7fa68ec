//! Advice on batch/v1 CronJobs: our rules and our check of the pod, as warnings.

use super::{
    offline::Flavour,
    rules::{CronJobView, Rules},
};
use crate::{
    admission::{Request, Validate, Verification},
    client::Cluster,
    cronjob::api::CronJobSpec,
    schedule::ZonePrefix,
    validation::Verdict,
};
use futures::FutureExt;
use k8s_openapi::api::batch::v1::CronJob;

const RULES: Rules = Rules(Flavour::BuiltIn);

/// It must be served by [`crate::operator::Operator::advise`], which admits what cannot be read too.
pub struct Advice;

impl Validate for Advice {
    type Kind = CronJob;
    type Object<'a> = CronJobView<'a>;

    fn validate(&self, request: &Request<'_, CronJobView<'_>>, verdict: &mut Verdict) {
        let CronJobView { metadata, spec } = request.object;
        match spec.schedule.as_deref().and_then(ZonePrefix::split) {
            None => RULES.validate(request, verdict),
            // The API server lets an old CronJob keep its prefix, and the controller honours it.
            Some(prefix) => {
                let object = &CronJobView {
                    metadata: metadata.clone(),
                    spec: CronJobSpec {
                        schedule: Some(prefix.schedule.to_owned()),
                        time_zone: Some(prefix.zone_or_utc().to_owned()),
                        ..spec.clone()
                    },
                };
                RULES.validate(&Request { object, ..*request }, verdict);
            }
        }
        verdict.soften();
        metadata.ignored().silence(verdict);
    }

    fn verify(
        &self,
        request: &Request<'_, CronJobView<'_>>,
        cluster: Option<&Cluster>,
    ) -> Option<Verification> {
        let check = RULES.verify(request, cluster)?;
        let ignored = request.object.metadata.ignored();
        let advice = check.map(move |mut verdict| {
            verdict.soften();
            ignored.silence(&mut verdict);
            verdict
        });
        Some(advice.boxed())
    }
}
