//! The few things that are cached about each CronJob and Job. Reading them never fails on
//! content, so one odd object cannot end a watch.

mod built_in;
mod cached;
mod calendar;
mod cronjob;
mod job;
mod metadata;
mod namespace;
mod restore;

pub use built_in::{BuiltInFacts, built_in_key};
pub use cached::CachedCronJob;
pub use calendar::{CalendarFacts, calendar_key};
pub use cronjob::CronJobFacts;
#[cfg(test)]
pub use job::{BuiltInRun, Orphan};
pub use job::{End, JobFacts, end_of, namesake_key};
pub use namespace::NamespaceFacts;
