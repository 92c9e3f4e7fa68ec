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
pub const CONFIRMED_AT: &str = "confirmed-at";
pub const FILE_NAMES: [&str; 6] = [BUNDLE, CA_KEY, NEXT_CA_KEY, CONFIRMED_AT, LEAF_KEY, LEAF];

pub type Files = BTreeMap<String, Vec<u8>>;

#[derive(Clone)]
pub struct State {
    /// The CA that signs leaves.
    pub signer: Pair,
    pub leaf: Option<Pair>,
    pub stage: RotationStage,
    /// When this stage's bundle was first seen in every webhook configuration.
    pub confirmed: Option<Timestamp>,
}

/// How far the replacement of the CA has come.
#[derive(Clone)]
pub enum RotationStage {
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
        let signer = take_ca(&mut bundle, files.get(CA_KEY)?)?;
        let next = files
            .get(NEXT_CA_KEY)
            .and_then(|key| take_ca(&mut bundle, key));
        // The stage is not stored. It follows from which CAs the bundle holds beside the signer.
        let stage = match next {
            Some(next) => RotationStage::Publishing(next),
            None if bundle.is_empty() => RotationStage::Steady,
            None => RotationStage::Retiring(bundle),
        };
        let leaf =
            read_leaf(files).filter(|leaf| leaf.certificate.is_signed_by(&signer.certificate));
        Some(Self {
            signer,
            leaf,
            stage,
            confirmed: read_confirmed(files),
        })
    }

    pub fn files(&self) -> Files {
        let mut files = Files::new();
        files.insert(BUNDLE.into(), self.bundle_pem().into());
        files.insert(CA_KEY.into(), self.signer.key_pem.clone().into());
        if let RotationStage::Publishing(next) = &self.stage {
            files.insert(NEXT_CA_KEY.into(), next.key_pem.clone().into());
        }
        if let Some(confirmed) = self.confirmed {
            files.insert(CONFIRMED_AT.into(), confirmed.to_string().into());
        }
        if let Some(leaf) = &self.leaf {
            files.insert(LEAF.into(), leaf.certificate.to_pem().into());
            files.insert(LEAF_KEY.into(), leaf.key_pem.clone().into());
        }
        files
    }

    /// Every CA that callers should trust now.
    pub fn bundle(&self) -> impl Iterator<Item = &Certificate> {
        let others = match &self.stage {
            RotationStage::Steady => &[],
            RotationStage::Publishing(next) => std::slice::from_ref(&next.certificate),
            RotationStage::Retiring(old) => old.as_slice(),
        };
        [&self.signer.certificate].into_iter().chain(others)
    }

    /// Whether a certificate that is in use, or soon will be, has yet to become valid.
    pub fn is_premature(&self, now: Timestamp) -> bool {
        let next = match &self.stage {
            RotationStage::Publishing(next) => Some(next),
            _ => None,
        };
        [Some(&self.signer), self.leaf.as_ref(), next]
            .into_iter()
            .flatten()
            .any(|pair| pair.certificate.is_premature(now))
    }

    pub fn bundle_pem(&self) -> String {
        self.bundle().map(Certificate::to_pem).collect()
    }
}

/// Takes the CA that `key` belongs to out of `bundle`. `None` if there is none, or it cannot sign.
fn take_ca(bundle: &mut Vec<Certificate>, key: &[u8]) -> Option<Pair> {
    let pair = bundle
        .iter()
        .filter(|certificate| certificate.is_ca)
        .find_map(|ca| Pair::new(std::slice::from_ref(ca), key).ok())?;
    bundle.retain(|certificate| *certificate != pair.certificate);
    // rustls has accepted the key, but it is rcgen that has to sign with it.
    rcgen::KeyPair::from_pem(&pair.key_pem).ok()?;
    Some(pair)
}

pub fn read_confirmed(files: &Files) -> Option<Timestamp> {
    str::from_utf8(files.get(CONFIRMED_AT)?).ok()?.parse().ok()
}

/// The serving pair in `files`, whoever signed it.
fn read_leaf(files: &Files) -> Option<Pair> {
    Pair::parse(files.get(LEAF)?, files.get(LEAF_KEY)?).ok()
}
