//! Makes CAs and leaves with rcgen.

use super::pem::{CA_NAME_PREFIX, Certificate, Pair};
use jiff::{SignedDuration, Timestamp};
use rcgen::{
    BasicConstraints, CertificateParams, DistinguishedName, DnType, ExtendedKeyUsagePurpose, IsCa,
    Issuer, KeyPair, KeyUsagePurpose,
};
use std::{collections::BTreeSet, net::IpAddr, str::FromStr};

/// Allows for verifiers whose clocks are behind ours.
const MOST_BACKDATING: SignedDuration = SignedDuration::from_hours(1);

/// A DNS name or IP address for a certificate, in its canonical form.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Name(String);

impl Name {
    /// The names under which a process reaches itself.
    pub fn loopback() -> [Self; 3] {
        ["localhost", "127.0.0.1", "::1"].map(|name| Self(name.to_owned()))
    }
}

impl From<IpAddr> for Name {
    fn from(address: IpAddr) -> Self {
        Self(address.to_string())
    }
}

impl FromStr for Name {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if let Ok(address) = text.parse::<IpAddr>() {
            return Ok(address.into());
        }
        let without_wildcard = text.strip_prefix("*.").unwrap_or(text);
        if rustls::pki_types::DnsName::try_from(without_wildcard).is_err() {
            return Err("write a DNS name or an IP address");
        }
        Ok(Self(text.to_ascii_lowercase()))
    }
}

/// A new self-signed CA.
pub fn authority(validity: SignedDuration, now: Timestamp) -> anyhow::Result<Pair> {
    // Verifiers find an issuer by its name, so two CAs in one bundle need different ones.
    let name = format!("{CA_NAME_PREFIX}{:016x}", fastrand::u64(..));
    let mut params = params(&name, Vec::new(), now, now.checked_add(validity)?)?;
    params.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
    params.key_usages = vec![
        KeyUsagePurpose::KeyCertSign,
        KeyUsagePurpose::DigitalSignature,
    ];
    let key = new_key()?;
    pair(&params.self_signed(&key)?, &key)
}

/// A new serving certificate, which never outlives its CA.
pub fn leaf(
    ca: &Pair,
    names: &BTreeSet<Name>,
    validity: SignedDuration,
    now: Timestamp,
) -> anyhow::Result<Pair> {
    let names = names.iter().map(|name| name.0.clone()).collect();
    let not_after = now.checked_add(validity)?.min(ca.certificate.not_after);
    let mut params = params("cronwarden", names, now, not_after)?;
    params.is_ca = IsCa::ExplicitNoCa;
    params.key_usages = vec![KeyUsagePurpose::DigitalSignature];
    params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
    params.use_authority_key_identifier_extension = true;
    let issuer = Issuer::from_ca_cert_der(&ca.certificate.der, KeyPair::from_pem(&ca.key_pem)?)?;
    let key = new_key()?;
    pair(&params.signed_by(&key, &issuer)?, &key)
}

/// rcgen's default, P-384, makes each handshake dearer.
fn new_key() -> Result<KeyPair, rcgen::Error> {
    KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256)
}

fn params(
    common_name: &str,
    names: Vec<String>,
    now: Timestamp,
    not_after: Timestamp,
) -> anyhow::Result<CertificateParams> {
    // Renewal counts from `not_before`, so a short life is backdated by only a small part of it.
    let backdating = (not_after.duration_since(now) / 20).min(MOST_BACKDATING);
    let mut params = CertificateParams::new(names)?;
    params.not_before = to_rcgen_time(now.checked_sub(backdating)?)?;
    params.not_after = to_rcgen_time(not_after)?;
    params.distinguished_name = DistinguishedName::new();
    params
        .distinguished_name
        .push(DnType::CommonName, common_name);
    Ok(params)
}

fn to_rcgen_time(time: Timestamp) -> Result<time::OffsetDateTime, time::error::ComponentRange> {
    time::OffsetDateTime::from_unix_timestamp(time.as_second())
}

fn pair(certificate: &rcgen::Certificate, key: &KeyPair) -> anyhow::Result<Pair> {
    Pair::new(
        &[Certificate::parse(certificate.der().clone())?],
        key.serialize_pem().as_bytes(),
    )
}
