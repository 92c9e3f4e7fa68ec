//! Whether deleting Jobs would make room in a quota that is full.

use crate::{client::ApiError, pod::quota::excesses};

/// Whether `error` says that there are too many Jobs. A quota can limit nothing else about them.
pub fn is_full(error: &ApiError) -> bool {
    !excesses(&error.to_string()).is_empty()
}

/// Whether `error` says only that there are too many Jobs, and `deleted` fewer would be few enough.
///
/// The API server checks quotas last, so a Job that fails there has passed every other check.
pub fn is_freed_by(error: &ApiError, deleted: usize) -> bool {
    let freed = deleted as i128 * 1000;
    excesses(&error.to_string())
        .iter()
        .any(|jobs| (jobs.used - freed).max(0) + jobs.requested <= jobs.limit)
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
