//! Finding the cluster.

use anyhow::{Context, anyhow, bail};
use kube::{
    Client, Config,
    config::{KubeConfigOptions, KubeconfigError},
};
use std::{env, ffi::OsString, fmt, path::PathBuf};

/// Where to find the cluster, as kubectl would.
#[derive(Debug, Default)]
pub struct Kubeconfig {
    pub path: Option<PathBuf>,
    pub context: Option<String>,
    /// The user to impersonate, in place of any that the file names.
    pub as_user: Option<String>,
    pub as_groups: Vec<String>,
}

/// The one place that the cluster is taken from. If it cannot be used, no other is tried.
#[derive(Debug, PartialEq, Eq)]
enum Source {
    File(PathBuf),
    /// The files that `$KUBECONFIG` lists.
    Variable(OsString),
    ServiceAccount,
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(f),
            Self::Variable(paths) => write!(f, "$KUBECONFIG ({})", paths.display()),
            Self::ServiceAccount => f.write_str("the pod's service account"),
        }
    }
}

/// What the process's surroundings offer.
struct Surroundings {
    variable: Option<OsString>,
    /// `~/.kube/config`, if there is one.
    home_file: Option<PathBuf>,
    in_pod: bool,
}

impl Surroundings {
    fn read() -> Self {
        let home_file = env::home_dir().map(|home| home.join(".kube").join("config"));
        Self {
            variable: env::var_os("KUBECONFIG"),
            // A dangling link is a broken kubeconfig, not an absent one.
            home_file: home_file.filter(|path| path.symlink_metadata().is_ok()),
            in_pod: env::var_os("KUBERNETES_SERVICE_HOST").is_some(),
        }
    }
}

impl Kubeconfig {
    /// A client of that cluster, and its settings once `adjust` has changed them.
    pub(super) async fn client(
        self,
        adjust: impl FnOnce(&mut Config),
    ) -> anyhow::Result<(Client, Config)> {
        let source = self.source(Surroundings::read())?;
        let unusable = || format!("cannot use {source}");
        let mut config = source.load(self.context).await.with_context(unusable)?;
        if self.as_user.is_some() {
            let user = &mut config.auth_info;
            user.impersonate = self.as_user;
            user.impersonate_groups = Some(self.as_groups);
            user.impersonate_uid = None;
            user.impersonate_user_extra = None;
        }
        adjust(&mut config);
        match Client::try_from(config.clone()) {
            Ok(client) => Ok((client, config)),
            // kube's message would show the proxy's password.
            Err(kube::Error::ProxyProtocolUnsupported { .. }) => {
                bail!("{}: the proxy is not http, https or socks5", unusable())
            }
            Err(error) => bail!("{}: {error}", unusable()),
        }
    }

    fn source(&self, surroundings: Surroundings) -> anyhow::Result<Source> {
        if let Some(path) = &self.path {
            return Ok(Source::File(path.clone()));
        }
        if let Some(paths) = surroundings.variable
            && env::split_paths(&paths).any(|path| !path.as_os_str().is_empty())
        {
            return Ok(Source::Variable(paths));
        }
        if let Some(path) = surroundings.home_file {
            return Ok(Source::File(path));
        }
        if let Some(context) = &self.context {
            bail!("there is no kubeconfig to hold the context {context:?}");
        }
        if !surroundings.in_pod {
            bail!("there is no kubeconfig, and this is not a pod");
        }
        Ok(Source::ServiceAccount)
    }
}

impl Source {
    async fn load(&self, context: Option<String>) -> anyhow::Result<Config> {
        let file = match self {
            Self::File(path) => kube::config::Kubeconfig::read_from(path),
            Self::Variable(_) => kube::config::Kubeconfig::read(),
            Self::ServiceAccount => return Config::incluster().map_err(|error| anyhow!("{error}")),
        };
        let options = KubeConfigOptions {
            context,
            ..Default::default()
        };
        let config = Config::from_custom_kubeconfig(file.map_err(explain)?, &options).await;
        config.map_err(explain)
    }
}

/// kube's messages already hold their causes, so the chain is left behind.
fn explain(error: KubeconfigError) -> anyhow::Error {
    match error {
        KubeconfigError::LoadContext(name) => anyhow!("it has no context {name:?}"),
        KubeconfigError::CurrentContextNotSet => anyhow!("it has no current-context"),
        KubeconfigError::ReadConfig(cause, path) => {
            anyhow!("cannot read {}: {cause}", path.display())
        }
        // The lines after the first quote the file, and so may quote a credential.
        error => anyhow!("{}", error.to_string().lines().next().unwrap_or_default()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pod_uses_its_own_cluster_only_when_nothing_names_another() {
        let file = |path: &str| Some(Source::File(path.into()));
        let listed = Some(Source::Variable("b".into()));
        for (path, context, variable, home_file, expected) in [
            (Some("a"), None, Some("b"), Some("c"), file("a")),
            (None, None, Some("b"), Some("c"), listed),
            (None, Some("prod"), Some(""), Some("c"), file("c")),
            (None, Some("prod"), None, None, None),
            (None, None, Some(""), None, Some(Source::ServiceAccount)),
            (None, None, None, None, Some(Source::ServiceAccount)),
        ] {
            let given = Kubeconfig {
                path: path.map(Into::into),
                context: context.map(Into::into),
                ..Kubeconfig::default()
            };
            let surroundings = Surroundings {
                variable: variable.map(Into::into),
                home_file: home_file.map(Into::into),
                in_pod: true,
            };
            assert_eq!(given.source(surroundings).ok(), expected, "{given:?}");
        }
    }
}
