//! A CA, its leaf and the stage of a rotation, and the files that store them.
//!
//! The same files make up the Secret and the local folder. Users keep them across releases.

use super::pem::{Certificate, Pair};
use jiff::Timestamp;
use std::collections::BTreeMap;

pub const BUNDLE: &str = "ca.crt";
pub const CA_KEY: &str = "ca.key";
pub const LEAF: &str = "tls.crt";
pub const LEAF_KEY: &str = "tls.key";
const NEXT_CA_KEY: &str = "next-ca.key";
const CONFIRMED_AT: &str = "confirmed-at";
pub const FILE_NAMES: [&str; 6] = [BUNDLE, CA_KEY, NEXT_CA_KEY, CONFIRMED_AT, LEAF_KEY, LEAF];

pub type Files = BTreeMap<String, Vec<u8>>;

#[derive(Clone)]
pub struct State {
    /// The CA that signs leaves.
    pub signer: Pair,
    pub leaf: Option<Pair>,
    pub stage: Stage,
    /// When this stage's bundle was first seen in every webhook configuration.
    pub confirmed: Option<Timestamp>,
}

#[derive(Clone)]
pub enum Stage {
    Steady,
    /// The next CA is being made known, and signs nothing yet.
    Publishing(Pair),
    /// Earlier CAs are still trusted, for replicas that have yet to switch.
    Retiring(Vec<Certificate>),
}

impl State {
    /// `None` if there is no usable CA. A damaged leaf is left out.
    pub fn read(files: &Files) -> Option<Self> {
        let mut bundle = Certificate::parse_all(files.get(BUNDLE)?).ok()?;
        let mut take_ca = |key_file: &str| {
            let key = files.get(key_file)?;
            let cas = bundle.iter().filter(|certificate| certificate.is_ca);
            let pair = cas
                .into_iter()
                .find_map(|ca| Pair::new(std::slice::from_ref(ca), key).ok())?;
            bundle.retain(|certificate| *certificate != pair.certificate);
            rcgen::KeyPair::from_pem(&pair.key_pem).ok().map(|_| pair)
        };
        let signer = take_ca(CA_KEY)?;
        let stage = match take_ca(NEXT_CA_KEY) {
            Some(next) => Stage::Publishing(next),
            None if bundle.is_empty() => Stage::Steady,
            None => Stage::Retiring(bundle),
        };
        let leaf =
            read_leaf(files).filter(|leaf| leaf.certificate.is_signed_by(&signer.certificate));
        let confirmed = files
            .get(CONFIRMED_AT)
            .and_then(|time| str::from_utf8(time).ok()?.parse().ok());
        Some(Self {
            signer,
            leaf,
            stage,
            confirmed,
        })
    }

    pub fn files(&self) -> Files {
        let next = if let Stage::Publishing(next) = &self.stage {
            Some(next)
        } else {
            None
        };
        let files = [
            (BUNDLE, Some(self.bundle_pem())),
            (CA_KEY, Some(self.signer.key_pem.clone())),
            (NEXT_CA_KEY, next.map(|next| next.key_pem.clone())),
            (CONFIRMED_AT, self.confirmed.map(|time| time.to_string())),
            (
                LEAF,
                self.leaf.as_ref().map(|leaf| leaf.certificate.to_pem()),
            ),
            (
                LEAF_KEY,
                self.leaf.as_ref().map(|leaf| leaf.key_pem.clone()),
            ),
        ];
        files
            .into_iter()
            .filter_map(|(name, text)| Some((name.to_owned(), text?.into_bytes())))
            .collect()
    }

    /// Every CA that callers should trust now.
    pub fn bundle(&self) -> impl Iterator<Item = &Certificate> {
        let others = match &self.stage {
            Stage::Steady => &[],
            Stage::Publishing(next) => std::slice::from_ref(&next.certificate),
            Stage::Retiring(old) => old.as_slice(),
        };
        [&self.signer.certificate].into_iter().chain(others)
    }

    pub fn bundle_pem(&self) -> String {
        self.bundle().map(Certificate::to_pem).collect()
    }
}

/// The serving pair in `files`, whoever signed it.
pub fn read_leaf(files: &Files) -> Option<Pair> {
    Pair::parse(files.get(LEAF)?, files.get(LEAF_KEY)?).ok()
}
