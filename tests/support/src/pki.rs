//! Certificates made apart from the product's own, and handshakes that verify them.

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::{
    ClientConfig, ClientConnection, RootCertStore, StreamOwned, SupportedProtocolVersion,
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
};
use std::{error::Error, net::TcpStream, ops::Range, sync::Arc, time::Duration};

pub struct Ca(CertifiedIssuer<'static, KeyPair>);

/// A certificate and its key, as PEM.
#[derive(Clone)]
pub struct Identity {
    pub certificate: String,
    pub key: String,
}

fn params(is_ca: bool) -> CertificateParams {
    let mut params = CertificateParams::new(["localhost".to_owned(), "127.0.0.1".to_owned()])
        .expect("valid names");
    params
        .distinguished_name
        .push(DnType::CommonName, format!("test-{}", fastrand::u64(..)));
    params.is_ca = if is_ca {
        IsCa::Ca(BasicConstraints::Unconstrained)
    } else {
        IsCa::NoCa
    };
    params
}

fn during(mut params: CertificateParams, years: Range<i32>) -> CertificateParams {
    params.not_before = rcgen::date_time_ymd(years.start, 1, 1);
    params.not_after = rcgen::date_time_ymd(years.end, 1, 1);
    params
}

pub fn new_key() -> KeyPair {
    KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256).expect("a key")
}

pub fn new_rsa_key() -> KeyPair {
    KeyPair::generate_for(&rcgen::PKCS_RSA_SHA256).expect("a key")
}

impl Default for Ca {
    fn default() -> Self {
        Self(CertifiedIssuer::self_signed(params(true), new_key()).expect("a CA"))
    }
}

impl Ca {
    pub fn pem(&self) -> String {
        self.0.pem()
    }

    pub fn intermediate(&self) -> Self {
        Self(CertifiedIssuer::signed_by(params(true), new_key(), &self.0).expect("a CA"))
    }

    /// A CA with this common name that is valid in these years.
    pub fn named(name: &str, key: KeyPair, years: Range<i32>) -> Self {
        let mut params = during(params(true), years);
        params.distinguished_name = rcgen::DistinguishedName::new();
        params.distinguished_name.push(DnType::CommonName, name);
        Self(CertifiedIssuer::self_signed(params, key).expect("a CA"))
    }

    pub fn key(&self) -> String {
        self.0.key().serialize_pem()
    }

    /// What a server on loopback needs, with a certificate from this CA.
    pub fn server_config(&self) -> Arc<rustls::ServerConfig> {
        let identity = self.issue(&new_key());
        let key = PrivateKeyDer::from_pem_slice(identity.key.as_bytes()).expect("a key");
        let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
        let config = rustls::ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .expect("known versions")
            .with_no_client_auth()
            .with_single_cert(certificates(&identity.certificate), key)
            .expect("a matching key");
        Arc::new(config)
    }

    /// A certificate for loopback.
    pub fn issue(&self, key: &KeyPair) -> Identity {
        self.issue_for(key, 2000..4000)
    }

    /// A certificate for loopback that is valid in these years.
    pub fn issue_for(&self, key: &KeyPair, years: Range<i32>) -> Identity {
        Identity {
            certificate: during(params(false), years)
                .signed_by(key, &self.0)
                .expect("a certificate")
                .pem(),
            key: key.serialize_pem(),
        }
    }
}

pub fn certificates(pem: &str) -> Vec<CertificateDer<'static>> {
    CertificateDer::pem_slice_iter(pem.as_bytes())
        .flatten()
        .collect()
}

pub fn client_config(
    ca: &str,
    identity: Option<&Identity>,
    versions: &[&'static SupportedProtocolVersion],
) -> ClientConfig {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(certificates(ca));
    let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    let builder = ClientConfig::builder_with_provider(provider)
        .with_protocol_versions(versions)
        .expect("known versions")
        .with_root_certificates(roots);
    let mut config = match identity {
        None => builder.with_no_client_auth(),
        Some(Identity { certificate, key }) => {
            let key = PrivateKeyDer::from_pem_slice(key.as_bytes()).expect("a key");
            builder
                .with_client_auth_cert(certificates(certificate), key)
                .expect("a matching key")
        }
    };
    config.resumption = rustls::client::Resumption::disabled();
    config
}

pub type Tls = StreamOwned<ClientConnection, TcpStream>;

/// A fresh connection to a loopback port, verified as `name`.
pub fn connect(
    port: u16,
    name: &str,
    config: impl Into<Arc<ClientConfig>>,
) -> Result<Tls, Box<dyn Error>> {
    let mut socket = TcpStream::connect(("127.0.0.1", port))?;
    socket.set_nodelay(true)?;
    socket.set_read_timeout(Some(Duration::from_secs(60)))?;
    let mut connection = ClientConnection::new(config.into(), name.to_owned().try_into()?)?;
    connection.complete_io(&mut socket)?;
    Ok(StreamOwned::new(connection, socket))
}

/// The leaf that a fresh handshake is served, if `ca` vouches for it.
pub fn served(port: u16, ca: &str) -> Result<CertificateDer<'static>, Box<dyn Error>> {
    let stream = connect(
        port,
        "127.0.0.1",
        client_config(ca, None, rustls::ALL_VERSIONS),
    )?;
    Ok(stream
        .conn
        .peer_certificates()
        .and_then(<[_]>::first)
        .ok_or("no certificate")?
        .clone()
        .into_owned())
}
