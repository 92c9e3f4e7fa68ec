//! The files in `config/integrations`, run on CronJobs that the real controller looks after.

#[allow(dead_code, reason = "the behaviour tests use the rest")]
#[path = "../behaviour/lab.rs"]
mod lab;

mod argocd;
mod ci;
mod k9s;
