//! Which stored files we made, as only those may be replaced.
//!
//! Nothing is recorded beside the files, since a record can be lost or outlive them. A certificate
//! is ours if it names one of our CAs as its issuer, and a key is ours if such a certificate is for it.

use super::{
    pem::{Certificate, Pair},
    state::{self, BUNDLE, CONFIRMED_AT, FILE_NAMES, Files, LEAF, LEAF_KEY},
};
use crate::text::stable_digest;
use base64::{Engine, prelude::BASE64_STANDARD};
use jiff::Timestamp;

/// Where the files are kept.
#[derive(Clone, Copy)]
pub enum Storage<'a> {
    Folder,
    /// `published` are the CAs in the webhook configurations.
    Secret {
        published: &'a [Certificate],
    },
}

/// A file that somebody else put there. While there is one, nothing is written.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("{name} was not made by this program, so nothing beside it is replaced or renewed")]
pub struct Foreign {
    pub name: &'static str,
}

impl Foreign {
    /// The serving pair in `files`, if it can be served as it is. The error names both causes.
    pub fn usable_pair(self, files: &Files, now: Timestamp) -> anyhow::Result<Pair> {
        let (Some(chain), Some(key)) = (files.get(LEAF), files.get(LEAF_KEY)) else {
            anyhow::bail!("{self}, and there is no pair of {LEAF} and {LEAF_KEY} to serve");
        };
        let usable = Pair::parse(chain, key).and_then(|pair| {
            pair.certificate.check_validity(now)?;
            Ok(pair)
        });
        usable.map_err(|cause| {
            anyhow::anyhow!("{self}, and {LEAF} with {LEAF_KEY} cannot be served: {cause}")
        })
    }
}

#[derive(PartialEq, Eq)]
enum Origin {
    Ours,
    Foreign,
    /// It may be ours and damaged.
    Unreadable,
    /// It may be a key of ours whose certificate is lost.
    Unmatched,
}

/// Decides whether `files` may be replaced. If so, returns the copies to store first: one of each
/// file that cannot be shown to be ours, under a new name.
pub fn claim(files: &Files, storage: Storage<'_>) -> Result<Files, Foreign> {
    let mut ours = [certificates(files, BUNDLE), certificates(files, LEAF)].concat();
    if let Storage::Secret { published } = storage {
        ours.extend_from_slice(published);
    }
    ours.retain(|certificate| certificate.is_ours);

    let mut any_is_ours = false;
    let mut in_doubt = Vec::new();
    for name in FILE_NAMES {
        let Some(content) = files.get(name) else {
            continue;
        };
        if content.trim_ascii().is_empty() {
            continue;
        }
        let origin = match name {
            CONFIRMED_AT if state::read_confirmed(files).is_some() => continue,
            CONFIRMED_AT => Origin::Unreadable,
            BUNDLE | LEAF => certificate_origin(name, content, storage),
            _ => key_origin(name, content, files, &ours),
        };
        match origin {
            Origin::Ours => any_is_ours = true,
            Origin::Foreign => return Err(Foreign { name }),
            Origin::Unreadable | Origin::Unmatched => in_doubt.push((name, content, origin)),
        }
    }

    let mut copies = Files::new();
    for (name, content, origin) in in_doubt {
        // Damage is believed only among our own files, or in a Secret whose CA we had published.
        let was_ours = origin == Origin::Unreadable && !ours.is_empty();
        if !any_is_ours && !was_ours {
            return Err(Foreign { name });
        }
        let digest = stable_digest([BASE64_STANDARD.encode(content).as_str()]);
        copies.insert(format!("{name}.kept-{digest}"), content.clone());
    }
    Ok(copies)
}

/// Whether `key` belongs to one of `certificates`.
pub fn is_key_of(key: &[u8], certificates: &[Certificate]) -> bool {
    certificates
        .iter()
        .any(|certificate| Pair::new(std::slice::from_ref(certificate), key).is_ok())
}

/// The certificates in one of `files`; none if it is missing or damaged.
pub fn certificates(files: &Files, name: &str) -> Vec<Certificate> {
    match files.get(name) {
        Some(pem) => Certificate::parse_all(pem).unwrap_or_default(),
        None => Vec::new(),
    }
}

fn certificate_origin(name: &str, content: &[u8], storage: Storage<'_>) -> Origin {
    if memchr::memmem::find(content, b"PRIVATE KEY").is_some() {
        return Origin::Foreign;
    }
    let Ok(certificates) = Certificate::parse_all(content) else {
        return Origin::Unreadable;
    };
    // After its signer, a Secret's bundle may list the CAs that were published before we came.
    let judged = match storage {
        Storage::Secret { .. } if name == BUNDLE => 1,
        _ => certificates.len(),
    };
    if certificates.iter().take(judged).all(|one| one.is_ours) {
        Origin::Ours
    } else {
        Origin::Foreign
    }
}

fn key_origin(name: &str, content: &[u8], files: &Files, ours: &[Certificate]) -> Origin {
    // We write one plain PKCS#8 block, so a passphrase or another form is somebody's own work.
    let blocks = pem::parse_many(content).unwrap_or_default();
    if blocks.len() > 1 || blocks.iter().any(|block| block.tag() != "PRIVATE KEY") {
        return Origin::Foreign;
    }
    if is_key_of(content, ours) {
        return Origin::Ours;
    }
    let Ok(key) = rcgen::KeyPair::from_pem(&String::from_utf8_lossy(content)) else {
        return Origin::Unreadable;
    };
    // The bundle holds the certificate of every CA key that we store.
    let is_another_ca = name != LEAF_KEY && !certificates(files, BUNDLE).is_empty();
    if is_another_ca || key.algorithm() != &rcgen::PKCS_ECDSA_P256_SHA256 {
        Origin::Foreign
    } else {
        Origin::Unmatched
    }
}
