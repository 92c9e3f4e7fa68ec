//! A running `cronwarden`, or an example built on the library.

use crate::{Process, Reply, Scratch, agent, eventually, read_reply, until};
use std::process::Command;

pub struct Manager {
    pub process: Process,
    /// Holds `certs/`, unless the flags say otherwise.
    pub scratch: Scratch,
}

impl Manager {
    /// Starts `command` on free loopback ports, except for flags that it already has.
    pub fn spawn(mut command: Command) -> Self {
        let scratch = Scratch::default();
        let certs = scratch.path("certs").display().to_string();
        let defaults = [
            ("--webhook-host", "127.0.0.1"),
            ("--webhook-port", "0"),
            ("--health-probe-bind-address", "127.0.0.1:0"),
            ("--metrics-bind-address", "127.0.0.1:0"),
            ("--metrics-secure", "false"),
            ("--cert-dir", &certs),
        ];
        for (flag, value) in defaults {
            if !command
                .get_args()
                .any(|given| given.to_string_lossy().starts_with(flag))
            {
                command.arg(format!("{flag}={value}"));
            }
        }
        command.env_remove("KUBERNETES_SERVICE_HOST");
        Self {
            process: Process::spawn(&mut command, &scratch.path("manager.log")),
            scratch,
        }
    }

    /// Like [`Self::spawn`], and waits until it is ready.
    pub fn start(command: Command) -> Self {
        let mut manager = Self::spawn(command);
        until("the manager to be ready", || {
            assert!(
                manager.process.exit_status().is_none(),
                "the manager exited"
            );
            manager.find_port("probes").is_some() && manager.probe("/readyz") == 200
        });
        manager
    }

    fn find_port(&self, server: &str) -> Option<u16> {
        let log = self.process.log();
        let line = log
            .lines()
            .find(|line| line.contains("listening") && line.contains(server))?;
        let (_, port) = line.split_once("127.0.0.1:")?;
        port.split(|c: char| !c.is_ascii_digit())
            .next()?
            .parse()
            .ok()
    }

    /// The port of `webhooks`, `probes` or `metrics`.
    pub fn port(&self, server: &str) -> u16 {
        eventually(server, || self.find_port(server))
    }

    pub fn wait_for_log(&self, text: &str) {
        until(text, || self.process.log().contains(text));
    }

    /// The local CA.
    pub fn ca(&self) -> String {
        std::fs::read_to_string(self.scratch.path("certs/ca.crt")).expect("a local CA")
    }

    pub fn probe(&self, path: &str) -> u16 {
        read_reply(
            agent(None)
                .get(format!("http://127.0.0.1:{}{path}", self.port("probes")))
                .call(),
        )
        .code
    }

    /// Sends a body to a webhook path, verifying the local CA.
    pub fn post(&self, path: &str, body: impl AsRef<[u8]>) -> Reply {
        read_reply(
            agent(Some(&self.ca()))
                .post(format!("https://127.0.0.1:{}{path}", self.port("webhooks")))
                .send(body.as_ref()),
        )
    }

    /// The sum of the series whose text starts with `series`.
    pub fn metric(&self, series: &str) -> f64 {
        let text = read_reply(
            agent(None)
                .get(format!("http://127.0.0.1:{}/metrics", self.port("metrics")))
                .call(),
        )
        .text;
        text.lines()
            .filter(|line| line.starts_with(series))
            .filter_map(|line| line.rsplit(' ').next()?.parse::<f64>().ok())
            .sum()
    }

    /// Sends SIGTERM, and expects a clean exit.
    pub fn stop(mut self) {
        self.process.signal("TERM");
        assert!(self.process.wait().success());
    }
}
