//! The flags of a running operator. Those that a Kubebuilder manager has keep its spelling.

use crate::{
    certs::{Name, secret::SecretName},
    server::BindAddress,
    telemetry::logs::{LogFormat, LogLevel},
};
use clap::{ArgAction, Args, builder::BoolishValueParser};
use jiff::{SignedDuration, Span, SpanRelativeTo};
use std::path::PathBuf;

/// The flags of a running [`Operator`](crate::Operator), to flatten into a clap parser of your own.
///
/// See [`Operator::run`](crate::Operator::run) for an example.
#[derive(Debug, Args)]
// clap would take the comment above for the program's description, and the struct's name for a
// group's, which would clash with a user's own `Flags`.
#[command(about = None, long_about = None)]
#[group(skip)]
pub struct Flags {
    /// Serve the webhooks only, on loopback, with no cluster
    #[arg(long, conflicts_with_all = ["cert_secret", "kubeconfig"])]
    pub(super) standalone: bool,

    /// The kubeconfig file; else $KUBECONFIG, ~/.kube/config, or the pod's service account
    #[arg(long, value_name = "FILE")]
    pub(super) kubeconfig: Option<PathBuf>,

    /// How long to keep serving, unready, after SIGTERM; 5s in a pod, else 0
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    pub(super) shutdown_delay: Option<SignedDuration>,

    /// How much to log
    #[arg(long, value_name = "LEVEL", default_value = "info")]
    pub(super) log_level: LogLevel,

    /// How to write log lines
    #[arg(long, value_name = "FORMAT", default_value = "text")]
    pub(super) log_format: LogFormat,

    #[command(flatten)]
    pub(super) webhook: WebhookFlags,
    #[command(flatten)]
    pub(super) certificates: CertificateFlags,
    #[command(flatten)]
    pub(super) controller: ControllerFlags,
    #[command(flatten)]
    pub(super) monitoring: MonitoringFlags,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Webhooks")]
pub struct WebhookFlags {
    /// The webhooks' port; 0 picks a free one
    #[arg(long, value_name = "PORT", default_value_t = 9443)]
    pub webhook_port: u16,

    /// The webhooks' address; all interfaces when absent
    #[arg(long, value_name = "HOST")]
    pub webhook_host: Option<String>,

    /// Admit only callers with a certificate from a CA in this PEM file
    #[arg(long, value_name = "FILE")]
    pub webhook_client_ca: Option<PathBuf>,

    /// Offer HTTP/2 on the webhook and metrics servers
    #[arg(long, value_name = "BOOL", default_value_t = false, action = ArgAction::Set, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_parser = BoolishValueParser::new())]
    pub enable_http2: bool,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Certificates")]
pub struct CertificateFlags {
    /// Mounted: the folder of a certificate that someone else renews
    #[arg(long, value_name = "DIR", conflicts_with = "cert_secret")]
    pub webhook_cert_path: Option<PathBuf>,

    /// Mounted: the certificate's file name
    #[arg(long, value_name = "NAME", default_value = "tls.crt")]
    pub webhook_cert_name: PathBuf,

    /// Mounted: the key's file name
    #[arg(long, value_name = "NAME", default_value = "tls.key")]
    pub webhook_cert_key: PathBuf,

    /// Self-managed: the Secret that holds the CA and the certificate
    #[arg(long, value_name = "NAMESPACE/NAME", requires = "cert_san")]
    pub cert_secret: Option<SecretName>,

    /// Self-managed or local: a name that callers verify, such as SERVICE.NAMESPACE.svc; repeatable
    #[arg(long, value_name = "NAME_OR_IP", value_delimiter = ',', num_args = 1..)]
    pub cert_san: Vec<Name>,

    /// Self-managed: put the CA into the mutating and validating configurations of this name; repeatable
    #[arg(long, value_name = "NAME", value_delimiter = ',', num_args = 1.., requires = "cert_secret")]
    pub webhook_config: Vec<String>,

    /// Self-managed or local: the life of a serving certificate
    #[arg(long, value_name = "DURATION", default_value = "90d", value_parser = validity)]
    pub cert_validity: SignedDuration,

    /// Self-managed or local: the life of a CA
    #[arg(long, value_name = "DURATION", default_value = "1825d", value_parser = validity)]
    pub ca_validity: SignedDuration,

    /// Local: the folder to keep a CA and certificate in, when neither other source is given
    #[arg(long, value_name = "DIR", default_value = "./certs")]
    pub cert_dir: PathBuf,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Controllers")]
pub struct ControllerFlags {
    /// Run the controllers on one replica at a time, chosen through a Lease
    #[arg(long, value_name = "BOOL", default_value_t = false, action = ArgAction::Set, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_parser = BoolishValueParser::new())]
    pub leader_elect: bool,

    /// The Lease's namespace; else the pod's or the context's
    #[arg(long, value_name = "NAMESPACE", value_parser = namespace)]
    pub leader_election_namespace: Option<String>,

    /// Reconcile only objects in this namespace; repeatable
    #[arg(long, value_name = "NAMESPACE", value_delimiter = ',', num_args = 1.., value_parser = namespace)]
    pub watch_namespace: Vec<String>,

    /// Reconcile only objects that match this label selector
    #[arg(long, value_name = "SELECTOR")]
    pub watch_selector: Option<String>,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Probes and metrics")]
pub struct MonitoringFlags {
    /// Where to serve /healthz and /readyz; 0 turns them off
    #[arg(long, value_name = "ADDRESS", default_value = ":8081")]
    pub health_probe_bind_address: BindAddress,

    /// Where to serve /metrics, such as :8443; 0 turns it off
    #[arg(long, value_name = "ADDRESS", default_value = "0")]
    pub metrics_bind_address: BindAddress,

    /// Serve metrics over HTTPS, to callers whose token may get /metrics
    #[arg(long, value_name = "BOOL", default_value_t = true, action = ArgAction::Set, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_parser = BoolishValueParser::new())]
    pub metrics_secure: bool,

    /// The folder of the metrics certificate; self-signed when absent
    #[arg(long, value_name = "DIR")]
    pub metrics_cert_path: Option<PathBuf>,

    /// The metrics certificate's file name
    #[arg(long, value_name = "NAME", default_value = "tls.crt")]
    pub metrics_cert_name: PathBuf,

    /// The metrics key's file name
    #[arg(long, value_name = "NAME", default_value = "tls.key")]
    pub metrics_cert_key: PathBuf,
}

/// A length of time such as `15s`, `1h30m` or `90d`.
pub fn duration(text: &str) -> Result<SignedDuration, &'static str> {
    const ADVICE: &str = "write a duration such as 15s, 1h30m or 90d";
    // Go's durations allow a zero with no unit, and jiff's do not.
    if text == "0" {
        return Ok(SignedDuration::ZERO);
    }
    let span: Span = text.parse().map_err(|_| ADVICE)?;
    match span.to_duration(SpanRelativeTo::days_are_24_hours()) {
        Ok(duration) if !duration.is_negative() => Ok(duration),
        _ => Err(ADVICE),
    }
}

fn validity(text: &str) -> Result<SignedDuration, &'static str> {
    // Certificates count in whole seconds, and a rotation needs a few of them.
    let sensible = SignedDuration::from_secs(5)..=SignedDuration::from_hours(36_500 * 24);
    let validity = duration(text)?;
    if !sensible.contains(&validity) {
        return Err("must be from 5s to 36500d");
    }
    Ok(validity)
}

pub fn namespace(text: &str) -> Result<String, &'static str> {
    match crate::validation::names::dns_label(text) {
        Some(problem) => Err(problem),
        None => Ok(text.to_owned()),
    }
}
