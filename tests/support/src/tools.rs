//! Gets etcd, kube-apiserver and kubectl: from `KUBEBUILDER_ASSETS`, else conda-forge, else the
//! Kubernetes project's envtest archive.

use crate::checkout;
use aws_lc_rs::digest::{SHA512, digest};
use std::{
    env::consts::{ARCH, OS},
    error::Error,
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::LazyLock,
};

const DEFAULT_VERSION: &str = "1.34.3";
const ENVTEST_RELEASE: &str = "https://github.com/kubernetes-sigs/controller-tools/releases/download/envtest-v1.34.1/envtest-v1.34.1";
/// From envtest-releases.yaml in kubernetes-sigs/controller-tools.
const ENVTEST_ARCHIVES: [(&str, &str, &str, &str); 4] = [
    (
        "linux",
        "x86_64",
        "linux-amd64",
        "c5e7c237ae18a8c65d0df1214b864ecd19aa9ff4f1383dbd477c202546d778c0f74efe15750ec38f57d8de26ba17cd62f404446cdd3c975399a5d4589de35cdd",
    ),
    (
        "linux",
        "aarch64",
        "linux-arm64",
        "bf13d2456183e66d084e28e1c9eed6a408fb77a06d8d1fd0461a7d9bc0c90b63d29ea67870b28f80d1f992acb026007d6f43987753c859c81d6a78bc1ca2c903",
    ),
    (
        "macos",
        "x86_64",
        "darwin-amd64",
        "d9e0464dc1708c36ab41147b5e364c8b8e201eafc14c299dcbe58ebeaa82c651b8e834647167a951ded8c6d08c616aadbae1673a54743f9c8fa15a278c78c0c0",
    ),
    (
        "macos",
        "aarch64",
        "darwin-arm64",
        "43d7c10b74100d20044df7c73be03e26f8243a9cb7c1d3035e581ee7bb0c7ffcaf759b9e182186b5bb2f47d1608835414ca443181a02d9ecb6c9cf04b43e3809",
    ),
];

type Failure = Box<dyn Error>;

static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
    let setting = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
    match (setting("KUBERNETES_VERSION"), setting("KUBEBUILDER_ASSETS")) {
        (Some(version), _) => installed(
            &format!("kubernetes-{}", version.replace('.', "-")),
            |prefix| control_plane(prefix, &version),
        ),
        (None, Some(assets)) => assets.into(),
        (None, None) => installed("control-plane", |prefix| {
            control_plane(prefix, DEFAULT_VERSION).or_else(|_| envtest(prefix))
        }),
    }
});

fn control_plane(prefix: &Path, version: &str) -> Result<(), Failure> {
    let [server, client] = ["server", "client"].map(|part| format!("kubernetes-{part}={version}"));
    conda(prefix, &[&server, &client, "etcd"])
}

/// The path of `etcd`, `kube-apiserver`, `kubectl` or another program beside them.
pub fn path(program: &str) -> PathBuf {
    FOLDER.join(program)
}

/// Whether admission policies are still beta and off by default, as they are in 1.29.
pub fn has_beta_policies() -> bool {
    let mut command = Command::new(path("kube-apiserver"));
    crate::run(command.arg("--version"), "")
        .expect_success()
        .contains("v1.29.")
}

/// Like [`path`], or like [`extra`] where the control plane came without `program`.
pub fn beside(program: &str, package: &str) -> PathBuf {
    let path = path(program);
    if path.exists() {
        path
    } else {
        extra(program, package)
    }
}

/// The path of `program`: on `PATH`, or else from the conda-forge `package`.
pub fn extra(program: &str, package: &str) -> PathBuf {
    let on_path = std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default())
        .map(|folder| folder.join(program))
        .find(|path| path.is_file());
    on_path.unwrap_or_else(|| installed(program, |prefix| conda(prefix, &[package])).join(program))
}

/// Installs once, however many processes ask, and returns the folder of programs.
fn installed(name: &str, install: impl FnOnce(&Path) -> Result<(), Failure>) -> PathBuf {
    let prefix = checkout(".tools").join(name);
    let ensure = || -> Result<(), Failure> {
        fs::create_dir_all(checkout(".tools"))?;
        let lock = fs::File::create(prefix.with_extension("lock"))?;
        lock.lock()?;
        if !prefix.join("complete").exists() {
            eprintln!("Installing {name} into {}", prefix.display());
            install(&prefix)?;
            fs::write(prefix.join("complete"), "")?;
        }
        Ok(())
    };
    ensure().unwrap_or_else(|error| {
        panic!("cannot install {name}: {error}; see docs/contributing.md for other ways to get it")
    });
    prefix.join("bin")
}

fn conda(prefix: &Path, packages: &[&str]) -> Result<(), Failure> {
    for client in ["micromamba", "mamba", "conda"] {
        fs::remove_dir_all(prefix).ok();
        let mut command = Command::new(client);
        command.args([
            "create",
            "--yes",
            "--quiet",
            "--override-channels",
            "--channel",
            "conda-forge",
            "--prefix",
        ]);
        if command
            .arg(prefix)
            .args(packages)
            .stdout(Stdio::null())
            .status()
            .is_ok_and(|status| status.success())
        {
            return Ok(());
        }
    }
    Err("neither micromamba, mamba nor conda could get it".into())
}

fn envtest(prefix: &Path) -> Result<(), Failure> {
    let archive = ENVTEST_ARCHIVES
        .iter()
        .find(|(os, arch, ..)| (*os, *arch) == (OS, ARCH));
    let (_, _, platform, sha512) =
        archive.ok_or("there is no envtest archive for this platform")?;
    unpack_archive(
        &format!("{ENVTEST_RELEASE}-{platform}.tar.gz"),
        sha512,
        &prefix.join("bin"),
    )
}

fn hex_sha512(bytes: &[u8]) -> String {
    digest(&SHA512, bytes)
        .as_ref()
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

/// Puts the archive's files straight into `folder`, if its checksum is right.
fn unpack_archive(url: &str, sha512: &str, folder: &Path) -> Result<(), Failure> {
    crate::api::install_provider();
    let archive = ureq::get(url)
        .call()
        .map_err(|error| format!("{url}: {error}"))?
        .body_mut()
        .with_config()
        .limit(1 << 30)
        .read_to_vec()?;
    if hex_sha512(&archive) != sha512 {
        return Err(format!("{url} does not match its checksum").into());
    }
    fs::create_dir_all(folder)?;
    for entry in tar::Archive::new(flate2::read::GzDecoder::new(&*archive)).entries()? {
        let mut entry = entry?;
        let name = entry.path()?.file_name().map(ToOwned::to_owned);
        if let Some(name) = name.filter(|_| entry.header().entry_type().is_file()) {
            entry.unpack(folder.join(name))?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::io::{Read, Write};

    #[test]
    fn an_archive_is_unpacked_only_when_its_checksum_matches() {
        let mut builder = tar::Builder::new(flate2::write::GzEncoder::new(
            Vec::new(),
            Default::default(),
        ));
        let (script, mut header) = (b"#!/bin/sh\necho ready\n", tar::Header::new_gnu());
        header.set_size(script.len() as u64);
        header.set_mode(0o755);
        builder
            .append_data(&mut header, "controller-tools/envtest/etcd", &script[..])
            .unwrap();
        let archive = builder.into_inner().unwrap().finish().unwrap();
        let checksum = hex_sha512(&archive);

        let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/envtest.tar.gz", server.local_addr().unwrap());
        std::thread::spawn(move || {
            for mut stream in server.incoming().flatten().take(2) {
                assert!(stream.read(&mut [0; 4096]).unwrap() > 0);
                write!(
                    stream,
                    "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: {}\r\n\r\n",
                    archive.len()
                )
                .unwrap();
                stream.write_all(&archive).unwrap();
            }
        });

        let scratch = crate::Scratch::default();
        let error = unpack_archive(&url, "00", &scratch.path("bin")).unwrap_err();
        assert!(
            error.to_string().contains("checksum") && !scratch.path("bin").exists(),
            "{error}"
        );
        unpack_archive(&url, &checksum, &scratch.path("bin")).unwrap();
        assert_eq!(
            crate::run(&mut Command::new(scratch.path("bin/etcd")), "").expect_success(),
            "ready\n"
        );
    }
}
