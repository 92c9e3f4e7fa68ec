//! Peak resident size, idle and with 2,000 large CronJobs that have three finished Jobs each.

use crate::{
    objects::{self, JOBS},
    peers::{Certificates, Controller, peak_mebibytes, wait_until_quiet},
    table::{Figures, Table},
};
use serde_json::json;
use testbed::ControlPlane;

/// Idle and loaded peaks of each of `controllers`, which all serve one API version.
fn peaks<const N: usize>(controllers: [Controller; N]) -> [[Option<f64>; N]; 2] {
    if !controllers[0].is_available() {
        return [[None; N]; 2];
    }
    let (plane, certificates) = (ControlPlane::start(), Certificates::new());
    let peak = |controller: Controller| {
        let process = controller
            .is_available()
            .then(|| controller.start(&plane, &certificates))?;
        wait_until_quiet(&process);
        Some(peak_mebibytes(&process))
    };
    let idle = controllers.map(peak);
    let mut base = objects::large();
    base["apiVersion"] = controllers[0].api_version().into();
    let now = jiff::Timestamp::now().as_second();
    objects::in_parallel(2000, 8, |n| {
        let cronjob = objects::variant(&base, &format!("c{n}"), &json!({"schedule": "@yearly"}));
        let owner = plane
            .api
            .post(&objects::collection(&base), &cronjob)
            .expect_success();
        for back in 1..=3 {
            let slot = now - back * 60;
            let job = objects::job(&owner, slot);
            plane.api.post(JOBS, &job).expect_success();
            let status = format!("{JOBS}/c{n}-{slot}/status");
            plane
                .api
                .patch(&status, &objects::success(slot))
                .expect_success();
        }
    });
    [idle, controllers.map(peak)]
}

pub fn run(table: &mut Table) {
    let (custom, built_in) = (
        peaks([Controller::Ours, Controller::Tutorial]),
        peaks([Controller::BuiltIn]),
    );
    for ((measure, [ours, tutorial]), [built_in]) in [
        "Peak memory, idle",
        "Peak memory, 2,000 CronJobs and 6,000 Jobs",
    ]
    .into_iter()
    .zip(custom)
    .zip(built_in)
    {
        table.add(
            measure,
            "MiB",
            Figures {
                ours: ours.unwrap_or_default(),
                floor: None,
                tutorial,
                built_in,
            },
        );
    }
}
