//! Whether deleting Jobs would make room in a quota that is full.

use crate::{
    client::ApiError,
    validation::quantity::{self, Quantity},
};

/// Whether `error` says that there are too many Jobs.
pub fn is_full(error: &ApiError) -> bool {
    figures(error).is_some()
}

/// Whether `error` says only that there are too many Jobs, and `deleted` fewer would be few enough.
///
/// The API server checks quotas last, so a Job that fails there has passed every other check.
pub fn is_freed_by(error: &ApiError, deleted: usize) -> bool {
    let Some(figures) = figures(error) else {
        return false;
    };
    match (jobs_in(figures, "used: "), jobs_in(figures, "limited: ")) {
        (Some(used), Some(limit)) => (used - deleted as i128).max(0) < limit,
        _ => false,
    }
}

fn figures(error: &ApiError) -> Option<&str> {
    let ApiError::Refused(status) = error else {
        return None;
    };
    let (_, figures) = status.message.split_once("exceeded quota: ")?;
    Some(figures)
}

/// Reads the 5 of `used: count/jobs.batch=5, `. A quota can limit nothing else about a Job.
fn jobs_in(figures: &str, heading: &str) -> Option<i128> {
    let (_, rest) = figures.split_once(heading)?;
    let count = rest.strip_prefix("count/jobs.batch=")?.split(',').next()?;
    match quantity::parse(count) {
        Quantity::Milli(milli) => Some(milli / 1000),
        Quantity::Unusual | Quantity::Malformed => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use kube::core::Status;

    #[test]
    fn only_a_quota_that_the_deleted_jobs_would_free_counts() {
        let full = |used: &str, limit: &str| {
            format!(
                "jobs.batch \"a-1\" is forbidden: exceeded quota: jobs, requested: count/jobs.batch=1, used: count/jobs.batch={used}, limited: count/jobs.batch={limit}"
            )
        };
        for (message, deleted, freed) in [
            (full("1", "1"), 1, true),
            (full("1k", "1k"), 1, true),
            (full("3", "2"), 2, true),
            (full("3", "2"), 1, false),
            (full("1", "0"), 1, false),
            (full("0", "0"), 1, false),
            ("denied by a policy".to_owned(), 1, false),
        ] {
            let error = ApiError::Refused(Status::failure(&message, "Forbidden").boxed());
            assert_eq!(is_freed_by(&error, deleted), freed, "{message}");
        }
    }
}
