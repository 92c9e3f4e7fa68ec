//! How long to wait after repeated failures.

use std::time::Duration;

const FIRST: Duration = Duration::from_millis(100);

/// Doubles with each failure up to `cap`, less a random part so that a fleet does not retry in step.
pub fn backoff(failures: u32, cap: Duration) -> Duration {
    let full = FIRST
        .saturating_mul(2u32.saturating_pow(failures.saturating_sub(1)))
        .min(cap);
    full.mul_f64(0.5 + fastrand::f64() / 2.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn doubles_up_to_the_cap_with_jitter() {
        fastrand::seed(1);
        for (failures, most) in [
            (1, 100),
            (2, 200),
            (5, 1600),
            (20, 30_000),
            (u32::MAX, 30_000),
        ] {
            let waits: Vec<_> = (0..50)
                .map(|_| backoff(failures, Duration::from_secs(30)).as_millis())
                .collect();
            assert!(
                waits.iter().all(|wait| (most / 2..=most).contains(wait)),
                "{waits:?}"
            );
            assert!(waits.iter().any(|wait| *wait != waits[0]));
        }
    }
}
