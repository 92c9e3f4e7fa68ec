//! A real Prometheus, set up as the shipped ServiceMonitor and PrometheusRule would have it.

use crate::lab::text;
use serde_json::{Value, json};
use std::process::Command;
use testbed::{Manager, Process, Scratch, agent, documents, free_port, read, read_reply, until};

/// How many seconds stand for a minute of the rules.
const MINUTE: u32 = 3;

pub struct Prometheus {
    _process: Process,
    scratch: Scratch,
    port: u16,
}

impl Prometheus {
    pub fn start(token: &str) -> Self {
        let scratch = Scratch::default();
        let monitor = documents(&read(
            "config/components/service-monitor/service_monitor.yaml",
        ));
        let endpoint = &monitor[0]["spec"]["endpoints"][0];
        let config = json!({
            "global": {"scrape_interval": "500ms", "evaluation_interval": "500ms"},
            "rule_files": [scratch.write("rules.yaml", quick_rules())],
            "scrape_configs": [{
                "job_name": "cronwarden-metrics",
                "scheme": endpoint["scheme"],
                "metrics_path": endpoint["path"],
                "honor_labels": endpoint["honorLabels"] == true,
                "authorization": {"credentials": token},
                "tls_config": {"insecure_skip_verify": endpoint["tlsConfig"]["insecureSkipVerify"]},
                "file_sd_configs": [{"files": [scratch.path("*.json")], "refresh_interval": "1s"}],
            }],
        });
        let port = free_port();
        let mut command = Command::new("prometheus");
        command
            .arg(format!("--web.listen-address=127.0.0.1:{port}"))
            .arg("--config.file")
            .arg(scratch.write("prometheus.yaml", config.to_string()))
            .arg("--storage.tsdb.path")
            .arg(scratch.path("data"));
        let prometheus = Self {
            _process: Process::spawn(&mut command, &scratch.path("prometheus.log")),
            scratch,
            port,
        };
        until("Prometheus", || {
            read_reply(agent(None).get(prometheus.url("-/ready")).call()).is_success()
        });
        prometheus
    }

    /// Scrapes `replica` from now on, with the labels that the Prometheus Operator gives a pod.
    pub fn discover(&self, pod: &str, replica: &Manager) {
        let targets = json!([{
            "targets": [format!("127.0.0.1:{}", replica.port("metrics"))],
            "labels": {"namespace": "cronwarden-system", "pod": pod},
        }]);
        self.scratch
            .write(&format!("{pod}.json"), targets.to_string());
    }

    /// The series that `expression` gives now.
    pub fn query(&self, expression: &str) -> Vec<Value> {
        let request = agent(None).get(self.url("api/v1/query"));
        let reply = read_reply(request.query("query", expression).call()).expect_success();
        reply["data"]["result"].as_array().unwrap().clone()
    }

    pub fn has(&self, expression: &str) -> bool {
        !self.query(expression).is_empty()
    }

    /// The alerts that are firing.
    pub fn alerts(&self) -> Vec<Value> {
        let reply = read_reply(agent(None).get(self.url("api/v1/alerts")).call()).expect_success();
        let mut alerts = reply["data"]["alerts"].as_array().unwrap().clone();
        alerts.retain(|alert| alert["state"] == "firing");
        alerts
    }

    /// The alert of this name that is firing for a CronJob.
    pub fn alert(&self, name: &str, cronjob: &str) -> Option<Value> {
        self.alerts().into_iter().find(|alert| {
            let labels = &alert["labels"];
            text(&labels["alertname"]) == name && text(&labels["cronjob"]) == cronjob
        })
    }

    fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}/{path}", self.port)
    }
}

/// The shipped rules, with shorter minutes.
fn quick_rules() -> String {
    let mut rules = read("config/chart/files/alerts.yaml");
    for minutes in 1..=60 {
        for form in ["[#m]", "for: #m", "offset #m", " # * 60"] {
            let quick = form.replace("#m", "#s").replace(" * 60", "");
            rules = rules.replace(
                &form.replace('#', &minutes.to_string()),
                &quick.replace('#', &(minutes * MINUTE).to_string()),
            );
        }
    }
    rules
}
