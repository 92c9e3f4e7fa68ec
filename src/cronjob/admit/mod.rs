//! Whether a CronJob is admitted, by the webhooks or from a file.

mod defaults;
pub mod offline;
pub mod rules;
mod template;
