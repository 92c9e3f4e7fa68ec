//! The next step in the life of a CA and its leaf: a pure function of their state and the time.
//!
//! A CA is replaced in stages: publish both, confirm, wait, switch the leaf, wait, retire the old.

use super::{
    Name, issue,
    pem::{CLOCK_SKEW, Certificate, Pair},
    state::{RotationStage, State},
};
use anyhow::Context;
use jiff::{SignedDuration, Timestamp};
use std::{collections::BTreeSet, time::Duration};

/// What certificates to make.
#[derive(Debug, Clone)]
pub struct Policy {
    pub names: BTreeSet<Name>,
    pub leaf_validity: SignedDuration,
    pub ca_validity: SignedDuration,
}

/// What one replica knows beside the stored state.
#[derive(Debug, Clone, Copy)]
pub struct Situation {
    pub now: Timestamp,
    /// Every webhook configuration holds the state's bundle.
    pub published: bool,
    /// This process has served nothing yet. Only then does it take names away from the leaf, so
    /// that replicas with different flags do not undo each other during a rollout.
    pub starting: bool,
}

/// One change to the stored state.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum RotationStep {
    /// There is no usable CA, so make one, and a leaf.
    Bootstrap,
    IssueLeaf(BTreeSet<Name>),
    /// Add a new CA to the bundle, while the old one still signs.
    PrepareNextCa,
    /// Record that the bundle is published, which starts the wait before the next stage.
    Confirm,
    /// Have the new CA sign a leaf, while the old one stays in the bundle.
    SwitchCa,
    /// Leave only the signer in the bundle.
    RetireOldCas,
    /// Nothing is due before this time.
    Wait(Timestamp),
}

/// How long it is until `due`; zero if that has passed.
pub fn time_until(due: Timestamp) -> Duration {
    Duration::try_from(due.duration_since(Timestamp::now())).unwrap_or(Duration::ZERO)
}

impl Policy {
    /// A rotation must fit into the last third of a life, so short lives get short waits.
    fn pace(&self) -> SignedDuration {
        (self.leaf_validity / 8).min(self.ca_validity / 24)
    }

    /// How long API servers get to load a new bundle before anything relies on it.
    pub fn trust_delay(&self) -> SignedDuration {
        self.pace().min(SignedDuration::from_secs(30))
    }

    /// How long replicas get to switch leaves. It must exceed the trust delay, which they wait out.
    fn retire_delay(&self) -> SignedDuration {
        (self.pace() * 3).min(SignedDuration::from_mins(5))
    }

    /// The step that is due now, or [`RotationStep::Wait`].
    pub fn next_step(&self, state: Option<&State>, situation: Situation) -> RotationStep {
        let now = situation.now;
        let Some(state) = state else {
            return RotationStep::Bootstrap;
        };
        let signer = &state.signer.certificate;
        // Nobody accepts a CA outside its validity, so there is no trust to preserve by waiting.
        if !signer.is_valid(now) {
            return match &state.stage {
                RotationStage::Publishing(next) if next.certificate.is_valid(now) => {
                    RotationStep::SwitchCa
                }
                _ => RotationStep::Bootstrap,
            };
        }
        let Some(leaf) = &state.leaf else {
            return RotationStep::IssueLeaf(self.names.clone());
        };
        let leaf = &leaf.certificate;
        if leaf.is_premature(now) || (situation.starting && leaf.names != self.names) {
            return RotationStep::IssueLeaf(self.names.clone());
        }
        // Another replica has issued a leaf without our names. It needs its own, so we only add.
        if !self.names.is_subset(&leaf.names) {
            return RotationStep::IssueLeaf(&self.names | &leaf.names);
        }

        let mut upcoming = Vec::new();
        // Renewing a leaf that ends with its CA would gain nothing.
        if leaf.not_after < signer.not_after {
            upcoming.push((
                leaf.renewal_time(),
                RotationStep::IssueLeaf(self.names.clone()),
            ));
        }
        upcoming.extend(self.next_ca_step(state, situation));
        match upcoming.into_iter().min_by_key(|(due, _)| *due) {
            Some((due, step)) if due <= now => step,
            Some((due, _)) => RotationStep::Wait(due),
            None => RotationStep::Wait(signer.not_after),
        }
    }

    /// The next step in replacing the CA, and when it is due. `None` while that is held up.
    fn next_ca_step(
        &self,
        state: &State,
        situation: Situation,
    ) -> Option<(Timestamp, RotationStep)> {
        let (delay, step) = match &state.stage {
            RotationStage::Steady => {
                return Some((
                    state.signer.certificate.renewal_time(),
                    RotationStep::PrepareNextCa,
                ));
            }
            RotationStage::Publishing(next) if !next.certificate.is_valid(situation.now) => {
                return Some((situation.now, RotationStep::PrepareNextCa));
            }
            RotationStage::Publishing(_) => (self.trust_delay(), RotationStep::SwitchCa),
            RotationStage::Retiring(_) => (self.retire_delay(), RotationStep::RetireOldCas),
        };
        // Both steps are safe only if callers trust the current bundle, so neither is taken while
        // a configuration lacks it.
        if !situation.published {
            return None;
        }
        // The wait counts from a stored time, so it survives a restart and all replicas agree on it.
        // A time in the future would hold the rotation up, so it counts as none.
        match state.confirmed {
            Some(confirmed) if confirmed.duration_since(situation.now) <= CLOCK_SKEW => {
                Some((confirmed.checked_add(delay).ok()?, step))
            }
            _ => Some((situation.now, RotationStep::Confirm)),
        }
    }

    /// Carries out `step`. A new start keeps the `trusted` CAs for a while, as replicas may still
    /// be serving their leaves.
    pub fn take(
        &self,
        step: &RotationStep,
        state: Option<State>,
        trusted: Vec<Certificate>,
        now: Timestamp,
    ) -> anyhow::Result<State> {
        if *step == RotationStep::Bootstrap {
            let ca = issue::authority(self.ca_validity, now)?;
            return self.start_signing(ca, trusted, now);
        }
        let mut state = state.context("there is no CA")?;
        // A step that changes the bundle clears `confirmed`, which spoke of the bundle before it.
        match step {
            RotationStep::IssueLeaf(names) => {
                state.leaf = Some(issue::leaf(&state.signer, names, self.leaf_validity, now)?);
            }
            RotationStep::PrepareNextCa => {
                state.stage = RotationStage::Publishing(issue::authority(self.ca_validity, now)?);
                state.confirmed = None;
            }
            RotationStep::Confirm => state.confirmed = Some(now),
            RotationStep::SwitchCa => {
                if let RotationStage::Publishing(next) = state.stage {
                    return self.start_signing(next, vec![state.signer.certificate], now);
                }
            }
            RotationStep::RetireOldCas => {
                state.stage = RotationStage::Steady;
                state.confirmed = None;
            }
            RotationStep::Bootstrap | RotationStep::Wait(_) => {}
        }
        Ok(state)
    }

    /// The state in which `signer` has signed its first leaf, and `old_cas` are still trusted.
    fn start_signing(
        &self,
        signer: Pair,
        mut old_cas: Vec<Certificate>,
        now: Timestamp,
    ) -> anyhow::Result<State> {
        old_cas.retain(|ca| now < ca.not_after);
        // Each webhook has its own copy of the bundle, so one CA may have come in many times.
        old_cas.sort_by(|a, b| a.der.cmp(&b.der));
        old_cas.dedup();
        let stage = if old_cas.is_empty() {
            RotationStage::Steady
        } else {
            RotationStage::Retiring(old_cas)
        };
        let leaf = issue::leaf(&signer, &self.names, self.leaf_validity, now)?;
        Ok(State {
            signer,
            leaf: Some(leaf),
            stage,
            confirmed: None,
        })
    }
}

impl RotationStep {
    /// The step as a log line.
    pub fn describe(&self) -> &'static str {
        match self {
            Self::Bootstrap => "made a new CA and serving certificate",
            Self::IssueLeaf(_) => "renewed the serving certificate",
            Self::PrepareNextCa => "made the next CA",
            Self::Confirm => "confirmed that the CA bundle is published",
            Self::SwitchCa => "switched to the next CA",
            Self::RetireOldCas => "retired the old CA",
            Self::Wait(_) => "nothing is due",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn policy(names: &[&str], leaf: i64, ca: i64) -> Policy {
        Policy {
            names: names.iter().map(|name| name.parse().unwrap()).collect(),
            leaf_validity: SignedDuration::from_secs(leaf),
            ca_validity: SignedDuration::from_secs(ca),
        }
    }

    fn start() -> Timestamp {
        "2027-01-01T00:00:00Z".parse().unwrap()
    }

    fn situation(now: Timestamp) -> Situation {
        Situation {
            now,
            published: true,
            starting: false,
        }
    }

    fn fresh(policy: &Policy) -> State {
        policy
            .take(&RotationStep::Bootstrap, None, Vec::new(), start())
            .unwrap()
    }

    /// Each step starts from the stored files alone, as it would after a crash.
    #[test]
    fn the_leaf_is_always_valid_and_trusted_by_the_previous_bundle_too() {
        for (leaf, ca) in [(12, 30), (5, 5), (90 * 86_400, 1825 * 86_400), (3600, 600)] {
            let policy = policy(&["a.example"], leaf, ca);
            let (mut state, mut now, mut switches) = (fresh(&policy), start(), 0);
            while switches < 3 {
                let step = policy.next_step(Some(&state), situation(now));
                assert_ne!(step, RotationStep::Bootstrap, "{leaf}/{ca} at {now}");
                let before = state.clone();
                match step {
                    RotationStep::Wait(until) => now = until,
                    _ => {
                        state = State::read(
                            &policy
                                .take(&step, Some(state), Vec::new(), now)
                                .unwrap()
                                .files(),
                        )
                        .unwrap()
                    }
                }
                switches += usize::from(step == RotationStep::SwitchCa);
                for (serving, trusting) in [(&state, &before), (&before, &state)] {
                    let served = &serving.leaf.as_ref().unwrap().certificate;
                    assert!(
                        now < served.not_after
                            && served.not_after <= serving.signer.certificate.not_after
                    );
                    assert!(
                        trusting.bundle().any(|ca| served.is_signed_by(ca)),
                        "{step:?}"
                    );
                }
            }
        }
    }

    #[test]
    fn the_leaf_renews_at_two_thirds_of_its_life() {
        let policy = policy(&["a.example"], 90 * 86_400, 1825 * 86_400);
        let RotationStep::Wait(until) = policy.next_step(Some(&fresh(&policy)), situation(start()))
        else {
            panic!()
        };
        assert_eq!(until.to_string(), "2027-03-01T23:40:00Z");
    }

    #[test]
    fn the_ca_is_not_switched_while_its_bundle_is_unpublished() {
        let policy = policy(&["a.example"], 3000, 3000);
        let now = start() + SignedDuration::from_secs(2500);
        let mut state = policy
            .take(
                &RotationStep::PrepareNextCa,
                Some(fresh(&policy)),
                Vec::new(),
                now,
            )
            .unwrap();
        state.confirmed = Some(start());
        let step = |published| {
            policy.next_step(
                Some(&state),
                Situation {
                    published,
                    ..situation(now)
                },
            )
        };
        assert!(matches!(step(false), RotationStep::Wait(_)));
        assert_eq!(step(true), RotationStep::SwitchCa);
    }

    #[test]
    fn what_a_clock_far_ahead_made_is_replaced_once_and_modest_skew_is_borne() {
        let policy = policy(&["a.example"], 90 * 86_400, 1825 * 86_400);
        let renewal = RotationStep::IssueLeaf(policy.names.clone());
        for (made_by, repair) in [
            (&RotationStep::Bootstrap, &RotationStep::Bootstrap),
            (&renewal, &renewal),
            (&RotationStep::PrepareNextCa, &RotationStep::PrepareNextCa),
        ] {
            for (minutes_ahead, is_replaced) in [(1, false), (61, false), (62, true), (9999, true)]
            {
                let ahead = start() + SignedDuration::from_mins(minutes_ahead);
                let state = policy
                    .take(made_by, Some(fresh(&policy)), Vec::new(), ahead)
                    .unwrap();
                let step = policy.next_step(Some(&state), situation(start()));
                assert_eq!(step == *repair, is_replaced, "{made_by:?} at {ahead}");
                assert_eq!(state.is_premature(start()), is_replaced);
                let state = policy
                    .take(&step, Some(state), Vec::new(), start())
                    .unwrap();
                for now in [start(), ahead] {
                    assert_ne!(policy.next_step(Some(&state), situation(now)), *repair);
                }
            }
        }
    }

    #[test]
    fn a_confirmation_from_the_future_is_made_again() {
        let policy = policy(&["a.example"], 3000, 3000);
        let mut state = policy
            .take(
                &RotationStep::PrepareNextCa,
                Some(fresh(&policy)),
                Vec::new(),
                start(),
            )
            .unwrap();
        state.confirmed = Some(start() + SignedDuration::from_hours(24));
        assert_eq!(
            policy.next_step(Some(&state), situation(start())),
            RotationStep::Confirm
        );
    }

    #[test]
    fn replicas_with_different_names_settle_on_both() {
        let (old, new) = (policy(&["old"], 100, 1000), policy(&["new"], 100, 1000));
        let mut state = fresh(&old);
        for (policy, starting, names) in [(&new, true, 1), (&old, false, 2)] {
            let step = policy.next_step(
                Some(&state),
                Situation {
                    starting,
                    ..situation(start())
                },
            );
            assert!(
                matches!(&step, RotationStep::IssueLeaf(issued) if issued.len() == names),
                "{step:?}"
            );
            state = policy
                .take(&step, Some(state), Vec::new(), start())
                .unwrap();
        }
        assert!(matches!(
            new.next_step(Some(&state), situation(start())),
            RotationStep::Wait(_)
        ));
    }
}
