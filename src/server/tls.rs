//! TLS 1.2 and 1.3, with the certificate chosen at each handshake.

use rustls::{
    RootCertStore, ServerConfig,
    crypto::aws_lc_rs::default_provider,
    pki_types::CertificateDer,
    server::{
        ResolvesServerCert, VerifierBuilderError, WebPkiClientVerifier, danger::ClientCertVerifier,
    },
};
use std::sync::Arc;
use tokio_rustls::TlsAcceptor;

/// Admits only callers with a certificate that one of `cas` signed. Fails if none is usable.
pub fn client_verifier(
    cas: Vec<CertificateDer<'static>>,
) -> Result<Arc<dyn ClientCertVerifier>, VerifierBuilderError> {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(cas);
    WebPkiClientVerifier::builder_with_provider(roots.into(), default_provider().into()).build()
}

/// With no `client_verifier`, callers are not asked for a certificate.
pub fn acceptor(
    certificate: Arc<dyn ResolvesServerCert>,
    client_verifier: Option<Arc<dyn ClientCertVerifier>>,
    http2: bool,
) -> Result<TlsAcceptor, rustls::Error> {
    let verifier = client_verifier.unwrap_or_else(WebPkiClientVerifier::no_client_auth);
    let mut config = ServerConfig::builder_with_provider(default_provider().into())
        .with_safe_default_protocol_versions()?
        .with_client_cert_verifier(verifier)
        .with_cert_resolver(certificate);
    if http2 {
        config.alpn_protocols.push(b"h2".to_vec());
    }
    config.alpn_protocols.push(b"http/1.1".to_vec());
    // A resumed session would skip the current certificate, and the API server never resumes.
    config.session_storage = Arc::new(rustls::server::NoServerSessionStorage {});
    config.send_tls13_tickets = 0;
    Ok(Arc::new(config).into())
}
