//! Why a call to the API server failed.

use crate::text::shorten;
use hyper_util::client::legacy;
use kube::core::Status;
use std::time::Duration;

const PAUSE_WHEN_THROTTLED: Duration = Duration::from_secs(8);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

/// Why a call to the API server failed.
#[derive(Debug, thiserror::Error)]
pub enum ApiError {
    /// The server answered with an error.
    #[error("{}", shorten(&.0.message, 1000))]
    Refused(Box<Status>),
    /// No answer came in time, so a write may or may not have happened.
    #[error("the API server gave no answer within {} s", .0.as_secs())]
    Timeout(Duration),
    /// The server answered 429 to every attempt.
    #[error("the API server is throttling requests")]
    Throttled,
    /// No connection was made, so nothing was sent.
    #[error("cannot connect to the API server: {0}")]
    Unreachable(String),
    /// The connection failed or the answer was unreadable; a write may have happened.
    #[error("no usable answer from the API server: {0}")]
    Transport(String),
    /// Something that the request needed could not be had, so nothing was sent.
    #[error("{0}")]
    NotSent(String),
    /// This replica can no longer be sure that it leads, so it sent nothing.
    #[error("this replica is no longer the leader")]
    Fenced,
    /// An object exists and has not changed, and yet its status was not found.
    #[error("its status cannot be written; does the CRD have a status subresource?")]
    NoStatusSubresource,
    /// An object is older than our copy of it, so nothing was written.
    #[error("the object has gone back to an older version, as after a restore of etcd")]
    Rewound,
}

impl ApiError {
    /// The HTTP status, if the server answered.
    pub fn code(&self) -> Option<u16> {
        match self {
            Self::Refused(status) => Some(status.code),
            _ => None,
        }
    }

    /// The object, or its kind, does not exist.
    pub fn is_not_found(&self) -> bool {
        self.code() == Some(404)
    }

    /// The object already exists, or has changed since it was read.
    pub fn is_conflict(&self) -> bool {
        self.code() == Some(409)
    }

    /// The server turned this very request down, so nothing was written and a retry will not help.
    pub fn is_definite(&self) -> bool {
        matches!(self.code(), Some(400 | 403..=422))
    }

    /// Whether the server may have carried out the write in spite of this error.
    pub fn may_have_written(&self) -> bool {
        match self {
            Self::Timeout(_) | Self::Transport(_) => true,
            Self::NotSent(_)
            | Self::Throttled
            | Self::Unreachable(_)
            | Self::Fenced
            | Self::NoStatusSubresource
            | Self::Rewound => false,
            Self::Refused(status) => match status.code {
                ..500 | 503 => false,
                // Admission comes before storage. Other faults of the server may come after it.
                _ => !status.message.contains("failed calling webhook"),
            },
        }
    }

    /// The connection could not be made, broke or fell silent.
    pub fn is_unanswered(&self) -> bool {
        matches!(
            self,
            Self::Unreachable(_) | Self::Transport(_) | Self::Timeout(_)
        )
    }

    /// The version that a watch or a page asked for has expired, or a restore has undone it.
    pub fn is_version_lost(&self) -> bool {
        let Self::Refused(status) = self else {
            return false;
        };
        // The first text is the API server's. Older ones pass on the second, which is etcd's.
        status.code == 410
            || status.message.contains("Too large resource version")
            || status.message.contains("is a future revision")
    }

    /// The least time to wait before asking again.
    pub fn retry_after(&self) -> Duration {
        match self {
            Self::NotSent(_) | Self::Throttled => PAUSE_WHEN_THROTTLED,
            Self::Refused(status) if let Some(details) = &status.details => {
                Duration::from_secs(details.retry_after_seconds.into()).min(LONGEST_PAUSE)
            }
            _ => Duration::ZERO,
        }
    }

    /// Tells a request that never left from one that may have arrived.
    pub(super) fn from_sending(error: kube::Error) -> Self {
        let never_left = match &error {
            kube::Error::Auth(_) => true,
            kube::Error::Service(cause) => {
                cause.downcast_ref().is_some_and(legacy::Error::is_connect)
            }
            _ => false,
        };
        if never_left {
            Self::Unreachable(root_cause(error))
        } else {
            Self::transport(error)
        }
    }

    pub(crate) fn transport(error: impl std::error::Error + Send + Sync + 'static) -> Self {
        Self::Transport(root_cause(error))
    }
}

fn root_cause(error: impl std::error::Error + Send + Sync + 'static) -> String {
    anyhow::Error::new(error).root_cause().to_string()
}
