//! Whether a CronJob is admitted, by the webhooks or from a file.

pub mod advice;
mod annotations;
pub mod calendar;
mod defaults;
pub mod offline;
mod offline_template;
pub mod rules;
mod template;
