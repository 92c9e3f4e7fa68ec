//! Why a call to the API server failed.

use crate::text::shorten;
use kube::core::Status;
use std::time::Duration;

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
    /// The connection failed or the answer was unreadable; a write may have happened.
    #[error("no usable answer from the API server: {0}")]
    Transport(String),
    /// This replica can no longer be sure that it leads, so it sent nothing.
    #[error("this replica is no longer the leader")]
    Fenced,
    /// An object exists and has not changed, and yet its status was not found.
    #[error("its status cannot be written; does the CRD have a status subresource?")]
    NoStatusSubresource,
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
            Self::Throttled | Self::Fenced | Self::NoStatusSubresource => false,
            Self::Refused(status) => match status.code {
                ..500 | 503 => false,
                // Admission comes before storage. Other faults of the server may come after it.
                _ => !status.message.contains("failed calling webhook"),
            },
        }
    }

    pub(crate) fn transport(error: impl std::error::Error + Send + Sync + 'static) -> Self {
        Self::Transport(anyhow::Error::new(error).root_cause().to_string())
    }
}
