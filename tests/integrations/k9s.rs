//! The k9s plugins, in a real k9s on a terminal that tmux provides.

use crate::lab::*;
use serde_json::json;
use std::{env, fs, path::PathBuf, process::Command};
use testbed::{Scratch, read, run, tools, until};

struct K9s {
    home: Scratch,
}

impl K9s {
    fn start(lab: &Lab) -> Self {
        let home = Scratch::default();
        fs::create_dir_all(home.path(".config/k9s/plugins")).unwrap();
        let plugins = read("config/integrations/k9s-plugins.yaml");
        home.write(".config/k9s/plugins/cronwarden.yaml", plugins);
        // Otherwise it asks GitHub for its latest release.
        home.write(".config/k9s/config.yaml", "k9s: {skipLatestRevCheck: true}");
        let k9s = Self { home };
        let mut tmux = k9s.tmux(&["new-session", "-d", "-x160", "-y40"]);
        tmux.arg(tools::extra("k9s", "k9s=0.50.18"))
            .args(["--splashless", "--command=cwj", "-n", &lab.namespace])
            .arg("--kubeconfig")
            .arg(&lab.plane.kubeconfig);
        run(&mut tmux, "").expect_success();
        k9s
    }

    fn tmux(&self, arguments: &[&str]) -> Command {
        let programs = [
            PathBuf::from(env!("CARGO_BIN_EXE_cronwarden")),
            tools::path("kubectl"),
            tools::extra("less", "less"),
            PathBuf::from("/usr/bin/env"),
            PathBuf::from("/bin/sh"),
        ];
        let folders = programs.iter().map(|program| program.parent().unwrap());
        let mut tmux = Command::new(tools::extra("tmux", "tmux"));
        tmux.env_clear()
            .env("HOME", self.home.path(""))
            .env("TMPDIR", self.home.path(""))
            .env("LANG", "C.UTF-8")
            .env("PATH", env::join_paths(folders).unwrap())
            .arg("-S")
            .arg(self.home.path("socket"))
            .args(arguments);
        tmux
    }

    #[track_caller]
    fn wait_for(&self, words: &str) {
        let mut last = String::new();
        until(words, || {
            let screen = run(&mut self.tmux(&["capture-pane", "-p"]), "").expect_success();
            // The test harness shows this only on a failure.
            if screen != last {
                println!("{screen}");
            }
            last = screen;
            last.contains(words)
        });
    }

    fn press(&self, keys: &[&str]) {
        run(self.tmux(&["send-keys"]).args(keys), "").expect_success();
    }

    /// Presses `key`, and moves from Cancel to OK in the dialog that it opens.
    fn confirm(&self, key: &str, action: &str) {
        self.press(&[key]);
        self.wait_for(&format!("Confirm {action}"));
        self.press(&["Tab", "Enter"]);
    }
}

impl Drop for K9s {
    fn drop(&mut self) {
        self.tmux(&["kill-server"]).output().ok();
    }
}

#[test]
fn each_key_acts_on_the_selected_cronjob() {
    let lab = Lab::new();
    let _manager = lab.manager(&[]);
    lab.create("report", json!({}));
    lab.wait_until_observed("report");
    let k9s = K9s::start(&lab);

    k9s.wait_for("Healthy");
    k9s.confirm("s", "Suspend");
    k9s.wait_for("Suspended");
    k9s.confirm("u", "Resume");
    k9s.wait_for("Healthy");
    k9s.confirm("t", "Trigger");
    let job = lab.wait_for_jobs("report", 1).remove(0);
    lab.finish(&job, false);
    k9s.wait_for("JobFailed");

    k9s.press(&["i"]);
    k9s.wait_for(&job);
    k9s.press(&["q"]);
    k9s.wait_for("<l>");
    // There is no node here, so all that `logs` can say is that there are none.
    let complaint = run(&mut lab.subcommand(&["logs", "report"]), "").failed();
    assert!(complaint.contains("report"), "{complaint}");
    k9s.press(&["l"]);
    k9s.wait_for(complaint.lines().next().unwrap());
}
