//! Certificates and keys as PEM, and the facts that rotation needs about them.

use super::Name;
use anyhow::{Context, anyhow, ensure};
use jiff::{SignedDuration, Timestamp};
use rustls::{
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
    sign::CertifiedKey,
};
use std::{collections::BTreeSet, net::IpAddr, path::Path, sync::Arc};
use x509_parser::{extensions::GeneralName, parse_x509_certificate, time::ASN1Time};

/// How the common name of each of our CAs begins. Stored files are known as ours by it.
pub const CA_NAME_PREFIX: &str = "cronwarden-ca-";

/// How far another's clock may be ahead of ours, beyond any backdating, before we disbelieve it.
pub const CLOCK_SKEW: SignedDuration = SignedDuration::from_mins(1);

/// One certificate.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Certificate {
    pub der: CertificateDer<'static>,
    pub not_before: Timestamp,
    pub not_after: Timestamp,
    pub names: BTreeSet<Name>,
    pub is_ca: bool,
    /// It is one of our CAs, or was issued by one.
    pub is_ours: bool,
}

impl Certificate {
    pub fn parse(der: CertificateDer<'static>) -> anyhow::Result<Self> {
        let (_, parsed) =
            parse_x509_certificate(&der).map_err(|_| anyhow!("a certificate is malformed"))?;
        let mut names = BTreeSet::new();
        if let Ok(Some(extension)) = parsed.subject_alternative_name() {
            names.extend(extension.value.general_names.iter().filter_map(host_name));
        }
        let not_before = to_timestamp(parsed.validity().not_before);
        let not_after = to_timestamp(parsed.validity().not_after);
        let is_ca = parsed.is_ca();
        let is_ours = parsed.issuer().iter_common_name().any(|name| {
            name.as_str()
                .is_ok_and(|name| name.starts_with(CA_NAME_PREFIX))
        });
        Ok(Self {
            der,
            not_before,
            not_after,
            names,
            is_ca,
            is_ours,
        })
    }

    /// Every certificate in a PEM file.
    pub fn parse_all(pem: &[u8]) -> anyhow::Result<Vec<Self>> {
        let text = crate::text::decode(pem).context("the certificate is not PEM text")?;
        let mut certificates = Vec::new();
        for block in CertificateDer::pem_slice_iter(text.as_bytes()) {
            // PEM errors quote the file, which may hold a key, so they are not passed on.
            let der =
                block.map_err(|_| anyhow!("the certificate's PEM is cut short or malformed"))?;
            certificates.push(Self::parse(der)?);
        }
        ensure!(!certificates.is_empty(), "no PEM certificate found");
        Ok(certificates)
    }

    pub fn is_signed_by(&self, issuer: &Self) -> bool {
        let Ok((_, this)) = parse_x509_certificate(&self.der) else {
            return false;
        };
        let Ok((_, issuer)) = parse_x509_certificate(&issuer.der) else {
            return false;
        };
        this.verify_signature(Some(issuer.public_key())).is_ok()
    }

    /// Whether it starts later than a difference between clocks explains.
    pub fn is_premature(&self, now: Timestamp) -> bool {
        self.not_before.duration_since(now) > CLOCK_SKEW
    }

    pub fn check_started(&self, now: Timestamp) -> anyhow::Result<()> {
        ensure!(
            !self.is_premature(now),
            "the certificate is not valid until {}",
            self.not_before
        );
        Ok(())
    }

    pub fn check_validity(&self, now: Timestamp) -> anyhow::Result<()> {
        ensure!(
            now < self.not_after,
            "the certificate expired at {}",
            self.not_after
        );
        self.check_started(now)
    }

    pub fn is_valid(&self, now: Timestamp) -> bool {
        self.check_validity(now).is_ok()
    }

    /// Two thirds of the way through its life.
    pub fn renewal_time(&self) -> Timestamp {
        let last_third = self.not_after.duration_since(self.not_before) / 3;
        self.not_after
            .checked_sub(last_third)
            .unwrap_or(self.not_after)
    }

    pub fn to_pem(&self) -> String {
        let unix = pem::EncodeConfig::new().set_line_ending(pem::LineEnding::LF);
        pem::encode_config(&pem::Pem::new("CERTIFICATE", self.der.to_vec()), unix)
    }
}

/// A certificate may last until the end of the year 9999, which is a little past jiff's range.
fn to_timestamp(time: ASN1Time) -> Timestamp {
    Timestamp::from_second(time.timestamp()).unwrap_or(Timestamp::MAX)
}

/// `None` for a name that is neither a DNS name nor an IP address.
fn host_name(name: &GeneralName<'_>) -> Option<Name> {
    match *name {
        GeneralName::DNSName(name) => name.parse().ok(),
        GeneralName::IPAddress(bytes) => {
            let address = match <[u8; 4]>::try_from(bytes) {
                Ok(v4) => IpAddr::from(v4),
                Err(_) => IpAddr::from(<[u8; 16]>::try_from(bytes).ok()?),
            };
            Some(address.into())
        }
        _ => None,
    }
}

/// A certificate with the key that matches it. It has no `Debug`, so it cannot be logged.
#[derive(Clone)]
pub struct Pair {
    pub certificate: Certificate,
    pub key_pem: String,
    pub tls: Arc<CertifiedKey>,
}

impl Pair {
    /// `chain` starts with the certificate that the key belongs to.
    pub fn new(chain: &[Certificate], key_pem: &[u8]) -> anyhow::Result<Self> {
        let certificate = chain.first().context("no certificate")?.clone();
        let key_pem = crate::text::decode(key_pem)
            .context("the key is not PEM text")?
            .into_owned();
        let key = PrivateKeyDer::from_pem_slice(key_pem.as_bytes())
            .map_err(|_| anyhow!("no whole, unencrypted PKCS#1, SEC1 or PKCS#8 key found"))?;
        let chain = chain
            .iter()
            .map(|certificate| certificate.der.clone())
            .collect();
        let provider = rustls::crypto::aws_lc_rs::default_provider();
        let tls = CertifiedKey::from_der(chain, key, &provider).map_err(explain_unusable_pair)?;
        Ok(Self {
            certificate,
            key_pem,
            tls: tls.into(),
        })
    }

    pub fn parse(chain_pem: &[u8], key_pem: &[u8]) -> anyhow::Result<Self> {
        Self::new(&Certificate::parse_all(chain_pem)?, key_pem)
    }
}

fn explain_unusable_pair(error: rustls::Error) -> anyhow::Error {
    anyhow!(match error {
        rustls::Error::InconsistentKeys(_) => "the key does not match the certificate",
        rustls::Error::InvalidCertificate(_) => "the certificate is not usable X.509 v3",
        _ => "the key is not RSA of at least 2048 bits, ECDSA on a NIST curve, or Ed25519",
    })
}

/// The certificates in the PEM file at `path`.
pub fn read_certificates(path: &Path) -> anyhow::Result<Vec<CertificateDer<'static>>> {
    let context = format!("cannot use {}", path.display());
    let pem = std::fs::read(path).context(context.clone())?;
    let certificates = Certificate::parse_all(&pem).context(context)?;
    Ok(certificates
        .into_iter()
        .map(|certificate| certificate.der)
        .collect())
}
