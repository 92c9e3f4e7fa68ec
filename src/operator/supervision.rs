//! Groups of tasks that must not die, and the signals that stop them.

use tokio::{
    signal::unix::{SignalKind, signal},
    task::JoinSet,
};
use tokio_util::sync::CancellationToken;

/// Tasks that stop together. Each returns its name.
#[derive(Default)]
pub struct Stage {
    tasks: JoinSet<&'static str>,
    pub stop: CancellationToken,
}

impl Stage {
    pub fn spawn(&mut self, name: &'static str, task: impl Future<Output = ()> + Send + 'static) {
        self.tasks.spawn(async move {
            task.await;
            name
        });
    }

    /// Returns only if a task ends or panics.
    pub async fn failure(&mut self) -> anyhow::Error {
        match self.tasks.join_next().await {
            Some(Ok(name)) => anyhow::anyhow!("the {name} stopped unexpectedly"),
            Some(Err(panic)) => anyhow::anyhow!("a vital task died: {panic}"),
            None => std::future::pending().await,
        }
    }

    pub async fn finish(mut self) {
        self.stop.cancel();
        while self.tasks.join_next().await.is_some() {}
    }
}

/// SIGTERM or SIGINT.
pub struct StopSignal([tokio::signal::unix::Signal; 2]);

impl StopSignal {
    pub fn new() -> std::io::Result<Self> {
        Ok(Self([
            signal(SignalKind::terminate())?,
            signal(SignalKind::interrupt())?,
        ]))
    }

    pub async fn received(&mut self) {
        let [terminate, interrupt] = &mut self.0;
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    }
}
