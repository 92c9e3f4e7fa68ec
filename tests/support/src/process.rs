//! Child processes and folders that go when their owner does, even if it is killed.

use std::{
    fs::{self, File},
    io::Write,
    net::TcpListener,
    os::unix::process::CommandExt,
    path::{Path, PathBuf},
    process::{Child, Command, ExitStatus, Stdio},
};

/// Runs a script once our end of its pipe closes, unless it is dropped first.
struct Janitor(Child);

impl Janitor {
    fn new(script: &str, argument: impl AsRef<std::ffi::OsStr>) -> Self {
        let mut command = Command::new("sh");
        command
            .args(["-c", &format!("read -r _ || {{ {script}; }}"), "janitor"])
            .arg(argument);
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0);
        Self(command.spawn().expect("sh starts"))
    }
}

impl Drop for Janitor {
    fn drop(&mut self) {
        self.0.stdin.take().map(|mut pipe| pipe.write_all(b"\n"));
        self.0.wait().ok();
    }
}

/// A temporary folder that only this user can read.
pub struct Scratch {
    folder: tempfile::TempDir,
    _janitor: Janitor,
}

impl Default for Scratch {
    fn default() -> Self {
        let private = std::os::unix::fs::PermissionsExt::from_mode(0o700);
        let folder = tempfile::Builder::new()
            .prefix("cronwarden-")
            .permissions(private)
            .tempdir()
            .expect("a temporary folder");
        // Processes that are being killed may still be writing to it.
        Self {
            _janitor: Janitor::new(r#"sleep 1; rm -rf "$1""#, folder.path()),
            folder,
        }
    }
}

impl Scratch {
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        path.parent().map(fs::create_dir_all);
        fs::write(&path, content).expect("a scratch file is writable");
        path
    }
}

/// A running program whose output goes to a log.
pub struct Process {
    child: Child,
    log: PathBuf,
    janitor: Option<Janitor>,
}

impl Process {
    pub fn spawn(command: &mut Command, log: &Path) -> Self {
        let file = File::create(log).expect("a log file");
        // In a group of its own, Ctrl-C reaches it only through us.
        command
            .stdin(Stdio::null())
            .stdout(file.try_clone().expect("a second handle"))
            .stderr(file)
            .process_group(0);
        let child = command
            .spawn()
            .unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
        Self {
            janitor: Some(Janitor::new(r#"kill -9 "$1""#, child.id().to_string())),
            child,
            log: log.to_owned(),
        }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// Its peak resident size so far, which only Linux reports.
    pub fn peak_mebibytes(&self) -> f64 {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.id()))
            .expect("a running process");
        let (_, rest) = status.split_once("VmHWM:").expect("a peak");
        let kibibytes = rest.split_whitespace().next().expect("a size");
        kibibytes.parse::<f64>().expect("a number") / 1024.0
    }

    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.log).unwrap_or_default()).into_owned()
    }

    /// Sends a signal, such as `TERM` or `STOP`.
    pub fn signal(&self, name: &str) {
        let status = Command::new("sh")
            .args(["-c", &format!("kill -{name} {}", self.id())])
            .status();
        assert!(
            status.is_ok_and(|status| status.success()),
            "cannot send {name}"
        );
    }

    pub fn exit_status(&mut self) -> Option<ExitStatus> {
        let status = self.child.try_wait().expect("a child's status");
        self.janitor.take_if(|_| status.is_some());
        status
    }

    pub fn wait(&mut self) -> ExitStatus {
        crate::eventually("a process to exit", || self.exit_status())
    }

    pub fn kill(&mut self) {
        self.child.kill().ok();
        self.janitor = None;
        self.child.wait().ok();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
        if std::thread::panicking() {
            let log = self.log();
            let lines: Vec<_> = log.lines().collect();
            eprintln!(
                "--- {}\n{}",
                self.log.display(),
                lines[lines.len().saturating_sub(25)..].join("\n")
            );
        }
    }
}

/// A port below the range that the kernel hands out, so that nothing takes it before its server.
pub fn free_port() -> u16 {
    static NEXT: std::sync::atomic::AtomicU32 = std::sync::atomic::AtomicU32::new(0);
    crate::eventually("a free port", || {
        let offset =
            std::process::id() * 97 + NEXT.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
        let port = 12_000 + (offset % 18_000) as u16;
        TcpListener::bind(("127.0.0.1", port)).ok().map(|_| port)
    })
}

/// How a command ended.
#[derive(Debug)]
pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    /// Its standard output; it must have succeeded.
    #[track_caller]
    pub fn expect_success(self) -> String {
        assert_eq!(self.code, Some(0), "{}{}", self.stdout, self.stderr);
        self.stdout
    }

    /// Its standard error; it must have exited with 1.
    #[track_caller]
    pub fn failed(self) -> String {
        assert_eq!(self.code, Some(1), "{}{}", self.stdout, self.stderr);
        self.stderr
    }
}

/// Runs `command` to its end, with `input` on standard input.
pub fn run(command: &mut Command, input: impl AsRef<[u8]>) -> Outcome {
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command
        .spawn()
        .unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
    let (pipe, input) = (child.stdin.take(), input.as_ref());
    let output = std::thread::scope(|scope| {
        scope.spawn(move || pipe.map(|mut pipe| pipe.write_all(input)));
        child.wait_with_output().expect("a child's output")
    });
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Outcome {
        code: output.status.code(),
        stdout: text(&output.stdout),
        stderr: text(&output.stderr),
    }
}
