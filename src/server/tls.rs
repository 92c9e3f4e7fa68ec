//! TLS 1.2 and 1.3, with the certificate chosen at each handshake.

use anyhow::Context;
use rustls::{
    RootCertStore, ServerConfig,
    pki_types::CertificateDer,
    server::{ResolvesServerCert, WebPkiClientVerifier},
};
use std::sync::Arc;
use tokio_rustls::TlsAcceptor;

/// With `client_cas`, callers must show a certificate that one of them signed.
pub fn acceptor(
    certificate: Arc<dyn ResolvesServerCert>,
    client_cas: Option<Vec<CertificateDer<'static>>>,
    http2: bool,
) -> anyhow::Result<TlsAcceptor> {
    let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    let verifier = match client_cas {
        None => WebPkiClientVerifier::no_client_auth(),
        Some(cas) => {
            let mut roots = RootCertStore::empty();
            roots.add_parsable_certificates(cas);
            let verifier =
                WebPkiClientVerifier::builder_with_provider(roots.into(), provider.clone()).build();
            verifier.context("--webhook-client-ca holds no usable CA certificate")?
        }
    };
    let mut config = ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()?
        .with_client_cert_verifier(verifier)
        .with_cert_resolver(certificate);
    config.alpn_protocols.extend(http2.then(|| b"h2".to_vec()));
    config.alpn_protocols.push(b"http/1.1".to_vec());
    // A resumed session would skip the current certificate, and the API server never resumes.
    config.session_storage = Arc::new(rustls::server::NoServerSessionStorage {});
    config.send_tls13_tickets = 0;
    Ok(Arc::new(config).into())
}
