//! Certificates and keys as PEM, and the facts that rotation needs about them.

use super::Name;
use anyhow::{Context, anyhow, ensure};
use jiff::Timestamp;
use rustls::{
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
    sign::CertifiedKey,
};
use std::{collections::BTreeSet, net::IpAddr, path::Path, sync::Arc};
use x509_parser::{extensions::GeneralName, parse_x509_certificate};

/// One certificate.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Certificate {
    pub der: CertificateDer<'static>,
    pub not_before: Timestamp,
    pub not_after: Timestamp,
    pub names: BTreeSet<Name>,
    pub is_ca: bool,
}

impl Certificate {
    pub fn parse(der: CertificateDer<'static>) -> anyhow::Result<Self> {
        let (_, parsed) =
            parse_x509_certificate(&der).map_err(|_| anyhow!("a certificate is malformed"))?;
        let time = |time: x509_parser::time::ASN1Time| {
            Timestamp::from_second(time.timestamp()).unwrap_or(Timestamp::MAX)
        };
        let extension = parsed.subject_alternative_name().ok().flatten();
        let names = extension
            .iter()
            .flat_map(|names| &names.value.general_names)
            .filter_map(|name| match *name {
                GeneralName::DNSName(name) => name.parse().ok(),
                GeneralName::IPAddress(bytes) => {
                    let v4 = <[u8; 4]>::try_from(bytes).map(IpAddr::from);
                    v4.or_else(|_| <[u8; 16]>::try_from(bytes).map(IpAddr::from))
                        .ok()
                        .map(Name::from)
                }
                _ => None,
            });
        let (validity, names, is_ca) = (parsed.validity(), names.collect(), parsed.is_ca());
        let (not_before, not_after) = (time(validity.not_before), time(validity.not_after));
        Ok(Self {
            der,
            not_before,
            not_after,
            names,
            is_ca,
        })
    }

    /// Every certificate in a PEM file.
    pub fn parse_all(pem: &[u8]) -> anyhow::Result<Vec<Self>> {
        let text = crate::text::decode(pem).context("the certificate is not PEM text")?;
        let blocks = CertificateDer::pem_slice_iter(text.as_bytes());
        // PEM errors quote the file, which may hold a key.
        let blocks = blocks.map(|block| {
            Self::parse(
                block.map_err(|_| anyhow!("the certificate's PEM is cut short or malformed"))?,
            )
        });
        let certificates = blocks.collect::<anyhow::Result<Vec<_>>>()?;
        ensure!(!certificates.is_empty(), "no PEM certificate found");
        Ok(certificates)
    }

    pub fn is_signed_by(&self, issuer: &Self) -> bool {
        let (Ok((_, this)), Ok((_, issuer))) = (
            parse_x509_certificate(&self.der),
            parse_x509_certificate(&issuer.der),
        ) else {
            return false;
        };
        this.verify_signature(Some(issuer.public_key())).is_ok()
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
        let tls = CertifiedKey::from_der(
            chain,
            key,
            &rustls::crypto::aws_lc_rs::default_provider(),
        )
        .map_err(|error| match error {
            rustls::Error::InconsistentKeys(_) => {
                anyhow!("the key does not match the certificate")
            }
            rustls::Error::InvalidCertificate(_) => {
                anyhow!("the certificate is not usable X.509 v3")
            }
            _ => anyhow!(
                "the key is not RSA of at least 2048 bits, ECDSA on a NIST curve, or Ed25519"
            ),
        })?;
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

/// The certificates in the PEM file at `path`.
pub fn read_certificates(path: &Path) -> anyhow::Result<Vec<CertificateDer<'static>>> {
    let certificates = std::fs::read(path)
        .map_err(Into::into)
        .and_then(|pem| Certificate::parse_all(&pem));
    let certificates = certificates.with_context(|| format!("cannot use {}", path.display()))?;
    Ok(certificates
        .into_iter()
        .map(|certificate| certificate.der)
        .collect())
}
