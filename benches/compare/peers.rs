//! The programs under comparison, and what the kernel says of them.

use std::{path::PathBuf, process::Command, time::Duration};
use testbed::{ControlPlane, Manager, Process, Scratch, free_port, pki, tools};

pub const CRONWARDEN: &str = env!("CARGO_BIN_EXE_cronwarden");

pub fn tutorial() -> Option<PathBuf> {
    std::env::var_os("TUTORIAL")
        .filter(|path| !path.is_empty())
        .map(Into::into)
}

pub fn cronwarden(plane: &ControlPlane, flags: &[&str]) -> Manager {
    let mut command = Command::new(CRONWARDEN);
    command
        .arg("--kubeconfig")
        .arg(&plane.kubeconfig)
        .args(flags);
    let manager = Manager::start(command);
    manager.wait_for_log("controller started");
    manager
}

/// A certificate in a folder, for every server alike.
pub struct Certificates {
    pub folder: Scratch,
    pub ca: String,
}

impl Certificates {
    pub fn new() -> Self {
        let (folder, ca) = (Scratch::default(), pki::Ca::default());
        let identity = ca.issue(&pki::new_key());
        folder.write("tls.crt", identity.certificate);
        folder.write("tls.key", identity.key);
        Self {
            folder,
            ca: ca.pem(),
        }
    }

    /// Starts a server that takes a Kubebuilder manager's flags, and returns it with its port.
    pub fn serve(&self, mut command: Command) -> (Process, u16) {
        let port = free_port();
        command
            .args([
                &format!("--webhook-port={port}"),
                "--health-probe-bind-address=0",
                "--webhook-cert-path",
            ])
            .arg(self.folder.path(""));
        self.listen(command, port)
    }

    pub fn listen(&self, mut command: Command, port: u16) -> (Process, u16) {
        let process = Process::spawn(&mut command, &self.folder.path(&format!("{port}.log")));
        testbed::until("a server", || pki::served(port, &self.ca).is_ok());
        (process, port)
    }
}

/// The tutorial's arguments, with its logging of each request off.
pub fn tutorial_flags(command: &mut Command, plane: &ControlPlane) {
    command
        .args(["--zap-log-level=error", "--zap-devel=false", "--kubeconfig"])
        .arg(&plane.kubeconfig);
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Controller {
    Ours,
    Tutorial,
    BuiltIn,
}

impl Controller {
    pub fn is_available(self) -> bool {
        match self {
            Self::Ours => true,
            Self::Tutorial => tutorial().is_some(),
            Self::BuiltIn => tools::path("kube-controller-manager").exists(),
        }
    }

    pub fn api_version(self) -> &'static str {
        if self == Self::BuiltIn {
            "batch/v1"
        } else {
            "batch.tutorial.kubebuilder.io/v1"
        }
    }

    /// Each runs with its default flags, but for the built-in one's tuning.
    pub fn start(self, plane: &ControlPlane, certificates: &Certificates) -> Process {
        self.start_with(plane, certificates, &[])
    }

    /// Only Cronwarden is given `flags`.
    pub fn start_with(
        self,
        plane: &ControlPlane,
        certificates: &Certificates,
        flags: &[String],
    ) -> Process {
        let mut command = Command::new(match self {
            Self::Ours => CRONWARDEN.into(),
            Self::Tutorial => tutorial().expect("TUTORIAL is set"),
            Self::BuiltIn => tools::path("kube-controller-manager"),
        });
        match self {
            Self::Ours => {
                command.args(["--webhook-host=127.0.0.1", "--kubeconfig"]);
                command.arg(&plane.kubeconfig).args(flags);
            }
            Self::Tutorial => tutorial_flags(&mut command, plane),
            Self::BuiltIn => {
                command.args([
                    "--controllers=cronjob-controller",
                    "--leader-elect=false",
                    "--secure-port=0",
                ]);
                command.args([
                    "--kube-api-qps=5000",
                    "--kube-api-burst=5000",
                    "--concurrent-cron-job-syncs=32",
                ]);
                command.arg("--kubeconfig").arg(&plane.kubeconfig);
                let process = Process::spawn(&mut command, &plane.scratch.path("built-in.log"));
                testbed::until("the built-in controller", || {
                    process.log().contains("Starting cronjob controller")
                });
                return process;
            }
        }
        certificates.serve(command).0
    }
}

pub fn on_core(core: u8, program: impl AsRef<std::ffi::OsStr>) -> Command {
    let mut command = Command::new("taskset");
    command.args(["-c", &core.to_string()]).arg(program);
    command
}

/// Runs `work` in a thread that keeps to `core`.
pub fn pinned<T: Send>(core: u8, work: impl FnOnce() -> T + Send) -> T {
    let pin_and_work = || {
        let thread = std::fs::read_link("/proc/thread-self").expect("Linux");
        testbed::run(
            Command::new("taskset")
                .args(["-pc", &core.to_string()])
                .arg(thread.file_name().expect("a thread ID")),
            "",
        )
        .expect_success();
        work()
    };
    std::thread::scope(|scope| scope.spawn(pin_and_work).join().expect("no panics"))
}

/// User and system time of all its threads.
pub fn cpu_seconds(process: &Process) -> f64 {
    let threads =
        std::fs::read_dir(format!("/proc/{}/task", process.id())).expect("a running process");
    let nanos = |thread: std::fs::DirEntry| {
        std::fs::read_to_string(thread.path().join("schedstat"))
            .ok()?
            .split(' ')
            .next()?
            .parse::<f64>()
            .ok()
    };
    threads.flatten().filter_map(nanos).sum::<f64>() / 1e9
}

pub fn peak_mebibytes(process: &Process) -> f64 {
    process.peak_mebibytes()
}

/// Waits, for at most ten minutes, until the process has used under 5% of a core for two seconds.
/// The paced checks ahead of each slot stay under that, and go on for minutes in a large fleet.
pub fn wait_until_quiet(process: &Process) {
    let quiet = (0..300).any(|_| {
        let before = cpu_seconds(process);
        std::thread::sleep(Duration::from_secs(2));
        cpu_seconds(process) - before < 0.1
    });
    assert!(quiet, "it never went quiet");
}
