//! The least that a webhook can cost: the same stack, reading the body and answering a constant.

use axum::{Router, body::Bytes, extract::DefaultBodyLimit};
use hyper_util::rt::TokioIo;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject};
use std::{path::Path, sync::Arc};
use tower::Service;

pub const MODE: &str = "serve-floor";
const ANSWER: &str = r#"{"apiVersion":"admission.k8s.io/v1","kind":"AdmissionReview","response":{"uid":"0","allowed":true}}"#;

#[tokio::main]
pub async fn serve(folder: &Path, port: u16) {
    let certificate = CertificateDer::from_pem_file(folder.join("tls.crt")).expect("a certificate");
    let key = PrivateKeyDer::from_pem_file(folder.join("tls.key")).expect("a key");
    let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    let config = rustls::ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .expect("versions");
    let config = config
        .with_no_client_auth()
        .with_single_cert(vec![certificate], key)
        .expect("a pair");
    let acceptor = tokio_rustls::TlsAcceptor::from(Arc::new(config));
    let answer = axum::routing::post(|_: Bytes| async { ANSWER });
    let router = Router::new()
        .route("/{webhook}", answer)
        .layer(DefaultBodyLimit::disable())
        .with_state(());
    let listener = tokio::net::TcpListener::bind(("127.0.0.1", port))
        .await
        .expect("a free port");
    while let Ok((stream, _)) = listener.accept().await {
        let (acceptor, router) = (acceptor.clone(), router.clone());
        tokio::spawn(async move {
            stream.set_nodelay(true).ok()?;
            let stream = TokioIo::new(acceptor.accept(stream).await.ok()?);
            let service = hyper::service::service_fn(move |request| router.clone().call(request));
            hyper::server::conn::http1::Builder::new()
                .serve_connection(stream, service)
                .await
                .ok()
        });
    }
}
