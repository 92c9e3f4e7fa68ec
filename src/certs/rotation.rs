//! The next step in the life of a CA and its leaf: a pure function of their state and the time.
//!
//! A CA is replaced in stages: publish both, confirm, wait, switch the leaf, wait, retire the old.

use super::{
    Name, issue,
    pem::{Certificate, Pair},
    state::{Stage, State},
};
use anyhow::Context;
use jiff::{SignedDuration, Timestamp};
use std::collections::BTreeSet;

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

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Step {
    /// There is no usable CA.
    Bootstrap,
    IssueLeaf(BTreeSet<Name>),
    PrepareNextCa,
    Confirm,
    SwitchCa,
    RetireOldCas,
    Wait(Timestamp),
}

impl Policy {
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

    pub fn next_step(&self, state: Option<&State>, situation: Situation) -> Step {
        let Situation {
            now,
            published,
            starting,
        } = situation;
        let Some(state) = state else {
            return Step::Bootstrap;
        };
        let signer = &state.signer.certificate;
        if signer.not_after <= now {
            return match &state.stage {
                Stage::Publishing(next) if now < next.certificate.not_after => Step::SwitchCa,
                _ => Step::Bootstrap,
            };
        }
        let Some(leaf) = state.leaf.as_ref().map(|leaf| &leaf.certificate) else {
            return Step::IssueLeaf(self.names.clone());
        };
        if starting && leaf.names != self.names {
            return Step::IssueLeaf(self.names.clone());
        }
        if !self.names.is_subset(&leaf.names) {
            return Step::IssueLeaf(&self.names | &leaf.names);
        }
        // Renewing a leaf that ends with its CA would gain nothing.
        let renewal = (leaf.not_after < signer.not_after)
            .then(|| (leaf.renewal_time(), Step::IssueLeaf(self.names.clone())));
        let once_trusted_for = |delay, step| match state.confirmed {
            _ if !published => None,
            None => Some((now, Step::Confirm)),
            Some(confirmed) => Some((confirmed.checked_add(delay).ok()?, step)),
        };
        let rotation = match state.stage {
            Stage::Steady => Some((signer.renewal_time(), Step::PrepareNextCa)),
            Stage::Publishing(_) => once_trusted_for(self.trust_delay(), Step::SwitchCa),
            Stage::Retiring(_) => once_trusted_for(self.retire_delay(), Step::RetireOldCas),
        };
        match renewal
            .into_iter()
            .chain(rotation)
            .min_by_key(|(due, _)| *due)
        {
            Some((due, step)) if due <= now => step,
            later => Step::Wait(later.map_or(signer.not_after, |(due, _)| due)),
        }
    }

    /// Carries out `step`. A new start keeps the `trusted` CAs for a while, as replicas may still
    /// be serving their leaves.
    pub fn take(
        &self,
        step: &Step,
        state: Option<State>,
        trusted: Vec<Certificate>,
        now: Timestamp,
    ) -> anyhow::Result<State> {
        let new_ca = || issue::authority(self.ca_validity, now);
        let leaf =
            |signer: &Pair, names| issue::leaf(signer, names, self.leaf_validity, now).map(Some);
        let start_with = |signer: Pair, mut old: Vec<Certificate>| {
            old.retain(|ca| now < ca.not_after);
            old.sort_by(|a, b| a.der.cmp(&b.der));
            old.dedup();
            let stage = if old.is_empty() {
                Stage::Steady
            } else {
                Stage::Retiring(old)
            };
            Ok(State {
                leaf: leaf(&signer, &self.names)?,
                signer,
                stage,
                confirmed: None,
            })
        };
        if *step == Step::Bootstrap {
            return start_with(new_ca()?, trusted);
        }
        let state = state.context("there is no CA")?;
        Ok(match (step, &state.stage) {
            (Step::IssueLeaf(names), _) => State {
                leaf: leaf(&state.signer, names)?,
                ..state
            },
            (Step::PrepareNextCa, _) => State {
                stage: Stage::Publishing(new_ca()?),
                confirmed: None,
                ..state
            },
            (Step::Confirm, _) => State {
                confirmed: Some(now),
                ..state
            },
            (Step::SwitchCa, Stage::Publishing(next)) => {
                start_with(next.clone(), vec![state.signer.certificate])?
            }
            (Step::RetireOldCas, _) => State {
                stage: Stage::Steady,
                confirmed: None,
                ..state
            },
            _ => state,
        })
    }
}

impl Step {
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
            .take(&Step::Bootstrap, None, Vec::new(), start())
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
                assert_ne!(step, Step::Bootstrap, "{leaf}/{ca} at {now}");
                let before = state.clone();
                match step {
                    Step::Wait(until) => now = until,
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
                switches += usize::from(step == Step::SwitchCa);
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
        let Step::Wait(until) = policy.next_step(Some(&fresh(&policy)), situation(start())) else {
            panic!()
        };
        assert_eq!(until.to_string(), "2027-03-01T23:40:00Z");
    }

    #[test]
    fn the_ca_is_not_switched_while_its_bundle_is_unpublished() {
        let policy = policy(&["a.example"], 3000, 3000);
        let now = start() + SignedDuration::from_secs(2500);
        let mut state = policy
            .take(&Step::PrepareNextCa, Some(fresh(&policy)), Vec::new(), now)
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
        assert!(matches!(step(false), Step::Wait(_)));
        assert_eq!(step(true), Step::SwitchCa);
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
                matches!(&step, Step::IssueLeaf(issued) if issued.len() == names),
                "{step:?}"
            );
            state = policy
                .take(&step, Some(state), Vec::new(), start())
                .unwrap();
        }
        assert!(matches!(
            new.next_step(Some(&state), situation(start())),
            Step::Wait(_)
        ));
    }
}
