//! Groups of tasks that must not die, and the signals that stop them.

use tokio::{
    signal::unix::{Signal, SignalKind, signal},
    task::JoinSet,
};
use tokio_util::sync::CancellationToken;

/// Tasks that stop together. Each returns its name.
#[derive(Default)]
pub struct TaskGroup {
    tasks: JoinSet<&'static str>,
    pub stop: CancellationToken,
}

impl TaskGroup {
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
            // A group with no tasks has nothing that could fail.
            None => std::future::pending().await,
        }
    }

    /// Asks the tasks to stop, and waits until all of them have.
    pub async fn finish(mut self) {
        self.stop.cancel();
        while self.tasks.join_next().await.is_some() {}
    }
}

/// SIGTERM or SIGINT.
pub struct StopSignal {
    terminate: Signal,
    interrupt: Signal,
}

impl StopSignal {
    /// From now on, neither signal ends the process by itself.
    pub fn new() -> std::io::Result<Self> {
        Ok(Self {
            terminate: signal(SignalKind::terminate())?,
            interrupt: signal(SignalKind::interrupt())?,
        })
    }

    pub async fn received(&mut self) {
        tokio::select! {
            _ = self.terminate.recv() => {}
            _ = self.interrupt.recv() => {}
        }
    }
}
