//! Certificates in files: mounted by someone else, or local.

use crate::lab::*;
use std::{
    fs,
    os::unix::fs::{PermissionsExt, symlink},
};
use testbed::{
    Manager, Scratch,
    pki::{self, Ca, Identity},
    run, until, webhooks,
};

fn write(scratch: &Scratch, folder: &str, identity: &Identity) {
    scratch.write(&format!("{folder}/tls.crt"), &identity.certificate);
    scratch.write(&format!("{folder}/tls.key"), &identity.key);
}

fn serves(manager: &Manager, ca: &Ca, identity: &Identity) -> bool {
    pki::served(manager.port("webhooks"), &ca.pem()).unwrap()
        == pki::certificates(&identity.certificate)[0]
}

fn mounted(scratch: &Scratch) -> String {
    format!("--webhook-cert-path={}", scratch.path("mount").display())
}

#[test]
fn a_new_mounted_pair_is_served_however_it_arrives() {
    let (scratch, ca) = (Scratch::default(), Ca::default());
    let files = ["tls.crt", "tls.key"];
    let swap_like_kubelet = |identity: &Identity| {
        let folder = format!("..{}", fastrand::u32(..));
        write(&scratch, &format!("mount/{folder}"), identity);
        symlink(folder, scratch.path("mount/..data_tmp")).unwrap();
        fs::rename(
            scratch.path("mount/..data_tmp"),
            scratch.path("mount/..data"),
        )
        .unwrap();
    };
    swap_like_kubelet(&ca.issue(&pki::new_key()));
    files.iter().for_each(|file| {
        symlink(format!("..data/{file}"), scratch.path("mount").join(file)).unwrap()
    });
    let manager = standalone(&[&mounted(&scratch)]);
    let rename = |identity: &Identity| {
        write(&scratch, "new", identity);
        files.iter().for_each(|file| {
            fs::rename(
                scratch.path("new").join(file),
                scratch.path("mount").join(file),
            )
            .unwrap()
        });
    };
    let overwrite = |identity: &Identity| write(&scratch, "mount", identity);
    let recreate = |identity: &Identity| {
        let failures = manager.metric("certwatcher_read_certificate_errors_total");
        fs::remove_dir_all(scratch.path("mount")).unwrap();
        until("the loss to be seen", || {
            manager.metric("certwatcher_read_certificate_errors_total") > failures
        });
        overwrite(identity);
    };
    let ways: [&dyn Fn(&Identity); 4] = [&swap_like_kubelet, &rename, &overwrite, &recreate];
    for replace in ways {
        let next = ca.issue(&pki::new_key());
        replace(&next);
        until("the new pair", || serves(&manager, &ca, &next));
    }
}

#[test]
fn a_broken_mounted_pair_leaves_the_last_good_one_with_one_log_line() {
    let (scratch, ca) = (Scratch::default(), Ca::default());
    let [good, other] = [(); 2].map(|()| ca.issue(&pki::new_key()));
    write(&scratch, "mount", &good);
    let manager = standalone(&[&mounted(&scratch)]);
    for (file, content) in [
        ("tls.key", &other.key[..]),
        ("tls.key", &good.key[..100]),
        ("tls.crt", &other.certificate[..200]),
    ] {
        let failures = manager.metric("certwatcher_read_certificate_errors_total");
        scratch.write(&format!("mount/{file}"), content);
        until("the failure", || {
            manager.metric("certwatcher_read_certificate_errors_total") > failures
        });
        assert!(serves(&manager, &ca, &good));
    }
    let log = manager.process.log();
    assert!(
        log.matches("WARN").count() == 1 && !log.contains(good.key.lines().nth(1).unwrap()),
        "{log}"
    );
}

/// An RSA key without its PKCS#8 wrapper.
fn pkcs1(key: &rcgen::KeyPair) -> String {
    pem::encode(&pem::Pem::new(
        "RSA PRIVATE KEY",
        &key.serialized_der()[26..],
    ))
}

/// A P-256 key without its PKCS#8 wrapper, and so with the curve named inside it.
fn sec1(key: &rcgen::KeyPair) -> String {
    let der = key.serialized_der();
    let (curve, private, public) = (&der[17..27], &der[31..68], &der[68..]);
    pem::encode(&pem::Pem::new(
        "EC PRIVATE KEY",
        [&[0x30, 0x77], private, &[0xa0, 0x0a], curve, public].concat(),
    ))
}

#[test]
fn every_key_format_and_a_chain_are_served() {
    let root = Ca::default();
    let issuer = root.intermediate();
    let (rsa, ecdsa) = (pki::new_rsa_key(), pki::new_key());
    for (key, key_pem) in [
        (&rsa, rsa.serialize_pem()),
        (&rsa, pkcs1(&rsa)),
        (
            &ecdsa,
            format!("\u{feff}{}", ecdsa.serialize_pem().replace('\n', "\r\n")),
        ),
        (&ecdsa, sec1(&ecdsa)),
    ] {
        let scratch = Scratch::default();
        let identity = Identity {
            certificate: issuer.issue(key).certificate + &issuer.pem(),
            key: key_pem,
        };
        write(&scratch, "mount", &identity);
        assert!(serves(&standalone(&[&mounted(&scratch)]), &root, &identity));
    }
}

#[test]
fn a_mounted_renewal_from_one_ca_needs_no_write_to_a_webhook_configuration() {
    let (lab, scratch, ca) = (Lab::new(), Scratch::default(), Ca::default());
    write(&scratch, "mount", &ca.issue(&pki::new_key()));
    let proxy = testbed::proxy::Proxy::start(&lab.api);
    let (manager, _local) = (
        lab.manager_behind(&proxy, &[&mounted(&scratch)]),
        lab.manager_behind(&proxy, &[]),
    );
    lab.register(
        manager.port("webhooks"),
        Some(&ca.pem()),
        webhooks::shipped(),
    );
    webhooks::wait_until_active(&lab.api, &lab.namespace);
    let renewed = ca.issue(&pki::new_rsa_key());
    write(&scratch, "mount", &renewed);
    until("the renewal", || {
        lab.post("cronjobs?dryRun=All", &cronjob("a", serde_json::json!({})))
            .expect_success();
        serves(&manager, &ca, &renewed)
    });
    assert_eq!(proxy.requests(&["admissionregistration"]), [""; 0]);
}

#[test]
fn local_certificates_are_private_reused_while_valid_and_renewed_when_not() {
    let scratch = Scratch::default();
    let folder = format!("--cert-dir={}", scratch.path("certs").display());
    let ca = || fs::read_to_string(scratch.path("certs/ca.crt")).unwrap();
    let served = || pki::served(standalone(&[&folder]).port("webhooks"), &ca()).unwrap();
    let manager = standalone(&[&folder]);
    for name in ["localhost", "127.0.0.1", "::1"] {
        pki::connect(
            manager.port("webhooks"),
            name,
            pki::client_config(&ca(), None, rustls::ALL_VERSIONS),
        )
        .unwrap();
    }
    for key in ["certs/tls.key", "certs/ca.key"] {
        assert_eq!(
            fs::metadata(scratch.path(key))
                .unwrap()
                .permissions()
                .mode()
                & 0o777,
            0o600
        );
    }
    let (first, first_ca) = (pki::served(manager.port("webhooks"), &ca()).unwrap(), ca());
    assert_eq!(served(), first);
    drop(manager);

    scratch.write("certs/tls.crt", "garbage");
    let manager = standalone(&[&folder, "--cert-validity=5s"]);
    let short_lived = pki::served(manager.port("webhooks"), &first_ca).unwrap();
    until("a renewal", || {
        pki::served(manager.port("webhooks"), &first_ca).unwrap() != short_lived
    });
}

#[test]
fn a_pair_of_the_users_own_in_the_local_folder_is_not_overwritten() {
    let (scratch, ca) = (Scratch::default(), Ca::default());
    let identity = ca.issue(&pki::new_key());
    write(&scratch, "certs", &identity);
    let manager = standalone(&[&format!("--cert-dir={}", scratch.path("certs").display())]);
    assert!(serves(&manager, &ca, &identity) && !scratch.path("certs/ca.key").exists());
}

/// A CA with the name that ours have had since 0.1.0, and no other mark.
fn our_ca() -> Ca {
    Ca::named("cronwarden-ca-0123456789abcdef", pki::new_key(), 2000..4000)
}

fn write_all(scratch: &Scratch, ca: &Ca, identity: &Identity) {
    write(scratch, "certs", identity);
    scratch.write("certs/ca.crt", ca.pem());
    scratch.write("certs/ca.key", ca.key());
}

fn local(scratch: &Scratch) -> String {
    format!("--cert-dir={}", scratch.path("certs").display())
}

/// Each entry of `certs`, with where it links to and what it holds.
fn snapshot(scratch: &Scratch) -> Vec<String> {
    let mut entries = Vec::new();
    for entry in fs::read_dir(scratch.path("certs")).unwrap() {
        let path = entry.unwrap().path();
        entries.push(format!(
            "{path:?} {:?} {:?}",
            fs::read_link(&path).ok(),
            fs::read(&path).ok()
        ));
    }
    entries.sort();
    entries
}

fn failed_start(flag: &str) -> String {
    let flags = [
        "--standalone",
        "--webhook-host=127.0.0.1",
        "--webhook-port=0",
        "--health-probe-bind-address=0",
        flag,
    ];
    run(&mut cronwarden(&flags), "").failed()
}

#[test]
fn files_of_the_users_that_cannot_be_served_are_named_and_left_as_they_are() {
    let (ca, ours) = (Ca::default(), our_ca());
    let key = pki::new_key().serialize_pem();
    let encrypted = key.replace("PRIVATE KEY", "ENCRYPTED PRIVATE KEY");
    let [valid, expired, early] =
        [2000..4000, 2000..2001, 3000..3001].map(|years| ca.issue_for(&pki::new_key(), years));
    let rsa = pki::new_rsa_key().serialize_pem();
    let (their_ca, their_ca_key) = (ca.pem(), ca.key());
    let (our_ca, appended) = (ours.pem(), ours.pem() + &ca.pem());
    let cases: [(&[(&str, &str)], &str); 14] = [
        (&[("ca.key", &key)], "ca.key was not made"),
        (&[("ca.key", &encrypted)], "ca.key was not made"),
        (&[("ca.key", "in some other form")], "ca.key was not made"),
        (&[("ca.crt", &their_ca)], "ca.crt was not made"),
        (
            &[("ca.crt", &their_ca), ("ca.key", &their_ca_key)],
            "ca.crt was not made",
        ),
        (&[("tls.key", &key)], "tls.key was not made"),
        (&[("tls.crt", &valid.certificate)], "tls.crt was not made"),
        (
            &[("tls.crt", &valid.certificate), ("tls.key", &encrypted)],
            "unencrypted",
        ),
        (
            &[("tls.crt", &expired.certificate), ("tls.key", &expired.key)],
            "expired",
        ),
        (
            &[("tls.crt", &early.certificate), ("tls.key", &early.key)],
            "not valid until",
        ),
        (
            &[("ca.crt", &our_ca), ("ca.key", &key)],
            "ca.key was not made",
        ),
        (
            &[("ca.crt", &our_ca), ("tls.key", &encrypted)],
            "tls.key was not made",
        ),
        (
            &[("ca.crt", &our_ca), ("tls.key", &rsa)],
            "tls.key was not made",
        ),
        (&[("ca.crt", &appended)], "ca.crt was not made"),
    ];
    for (files, cause) in cases {
        let scratch = Scratch::default();
        for (name, content) in files {
            scratch.write(&format!("certs/{name}"), content);
        }
        let before = snapshot(&scratch);
        let error = failed_start(&local(&scratch));
        assert!(error.contains(cause), "{cause}: {error}");
        assert_eq!(snapshot(&scratch), before);
    }
}

#[test]
fn links_and_a_users_ca_stay_as_they_are_beside_a_pair_that_is_served() {
    let (scratch, ca) = (Scratch::default(), Ca::default());
    fs::create_dir(scratch.path("certs")).unwrap();
    symlink("../elsewhere/tls.key", scratch.path("certs/tls.key")).unwrap();
    assert!(failed_start(&local(&scratch)).contains("tls.key was not made"));

    let identity = ca.issue(&pki::new_key());
    write(&scratch, "elsewhere", &identity);
    write_all(&scratch, &ca, &identity);
    for is_linked in [true, false] {
        let before = snapshot(&scratch);
        assert!(serves(&standalone(&[&local(&scratch)]), &ca, &identity));
        assert_eq!(snapshot(&scratch), before);
        assert_eq!(scratch.path("certs/tls.key").is_symlink(), is_linked);
        fs::remove_file(scratch.path("certs/tls.key")).unwrap();
        write(&scratch, "certs", &identity);
    }
}

#[test]
fn our_own_local_files_heal_under_the_same_ca_and_a_key_in_doubt_is_kept() {
    let ca = our_ca();
    let stray = pki::new_key().serialize_pem();
    for (years, key) in [
        (2000..2001, None),
        (3000..3001, None),
        (2000..4000, Some(&stray)),
    ] {
        let scratch = Scratch::default();
        write_all(&scratch, &ca, &ca.issue_for(&pki::new_key(), years));
        if let Some(key) = key {
            scratch.write("certs/tls.key", key);
        }
        pki::served(standalone(&[&local(&scratch)]).port("webhooks"), &ca.pem()).unwrap();
        let mut copies = Vec::new();
        for entry in fs::read_dir(scratch.path("certs")).unwrap().flatten() {
            if entry.file_name().to_string_lossy().contains(".kept-") {
                assert_eq!(
                    entry.metadata().unwrap().permissions().mode() & 0o777,
                    0o600
                );
                copies.push(fs::read_to_string(entry.path()).unwrap());
            }
        }
        assert_eq!(copies, Vec::from_iter(key.cloned()));
    }
}

#[test]
fn a_mounted_pair_is_not_served_before_its_time() {
    let (scratch, ca) = (Scratch::default(), Ca::default());
    let key = pki::new_key();
    let (good, early) = (ca.issue(&key), ca.issue_for(&key, 3000..3001));
    write(&scratch, "mount", &early);
    assert!(failed_start(&mounted(&scratch)).contains("not valid until"));
    write(&scratch, "mount", &good);
    let manager = standalone(&[&mounted(&scratch)]);
    fs::rename(
        scratch.write("new", &early.certificate),
        scratch.path("mount/tls.crt"),
    )
    .unwrap();
    manager.wait_for_log("not valid until");
    assert!(serves(&manager, &ca, &good));
}
