use super::*;
use std::collections::VecDeque;

fn here(_: &Uid) -> Tenant {
    "here".into()
}

fn key(n: usize) -> Uid {
    Uid(n.to_string().into())
}

fn at(second: i64) -> Timestamp {
    Timestamp::from_second(second).unwrap()
}

fn start_all(queue: &mut WorkQueue, now: Timestamp) -> Vec<(Uid, Lane)> {
    std::iter::from_fn(|| queue.start(now)).collect()
}

#[test]
fn a_burst_is_bounded_and_ends_before_any_follow_up_begins() {
    let mut queue = WorkQueue::default();
    (0..500).for_each(|n| queue.add(key(n), here, Change::Significant));
    let (mut running, mut lanes) = (VecDeque::new(), Vec::new());
    loop {
        running.extend(start_all(&mut queue, at(0)));
        assert!(running.len() <= URGENT.workers);
        let Some((key, lane)) = running.pop_front() else {
            break;
        };
        lanes.push(lane);
        queue.finish(
            key,
            lane,
            &Next {
                follow_up: lane == Lane::Urgent,
                ..Next::default()
            },
            at(0),
        );
    }
    assert_eq!(lanes, [[Lane::Urgent; 500], [Lane::Deferred; 500]].concat());
    assert!(queue.items.is_empty() && queue.urgent.is_empty() && queue.deferred.is_empty());
}

#[test]
fn an_object_is_never_worked_on_twice_at_once_and_no_change_is_lost() {
    let mut queue = WorkQueue::default();
    queue.add(key(1), here, Change::Significant);
    assert_eq!(start_all(&mut queue, at(0)).len(), 1);
    queue.add(key(1), here, Change::Minor);
    assert_eq!(queue.start(at(0)), None);
    queue.finish(key(1), Lane::Urgent, &Next::default(), at(0));
    assert_eq!(queue.start(at(0)), Some((key(1), Lane::Urgent)));
}

#[test]
fn a_failing_object_waits_unless_it_really_changed() {
    let mut queue = WorkQueue::default();
    queue.add(key(1), here, Change::Significant);
    queue.start(at(0));
    queue.finish(
        key(1),
        Lane::Urgent,
        &Next {
            error: Some("no".into()),
            ..Next::default()
        },
        at(0),
    );
    queue.add(key(1), here, Change::Minor);
    assert_eq!(queue.start(at(0)), None);
    assert!(queue.next_timer().unwrap() < at(1));
    queue.add(key(1), here, Change::Significant);
    assert!(queue.start(at(0)).is_some());
}

#[test]
fn timers_follow_the_wall_clock_through_steps_either_way() {
    for (now, fires) in [(101, false), (5000, true), (50, true)] {
        let mut queue = WorkQueue::default();
        queue.add(key(1), here, Change::Significant);
        queue.tick(at(100));
        queue.start(at(100));
        queue.finish(
            key(1),
            Lane::Urgent,
            &Next {
                wake: Some(at(200)),
                ..Next::default()
            },
            at(100),
        );
        queue.tick(at(now));
        assert_eq!(queue.start(at(now)).is_some(), fires, "at {now}");
    }
}

#[test]
fn retries_wait_behind_first_attempts_and_only_a_few_run_at_once() {
    let mut queue = WorkQueue::default();
    let failed = Next {
        error: Some("no".into()),
        ..Next::default()
    };
    (0..20).for_each(|n| queue.add(key(n), here, Change::Significant));
    for (key, lane) in start_all(&mut queue, at(0)) {
        queue.finish(key, lane, &failed, at(0));
    }
    queue.tick(at(1));
    queue.add(key(99), here, Change::Significant);
    let started = start_all(&mut queue, at(1));
    assert_eq!(
        (&started[0].0, started.len()),
        (&key(99), 1 + URGENT.retries)
    );
}

#[test]
fn an_object_with_more_to_start_goes_to_the_back_of_the_line() {
    let mut queue = WorkQueue::default();
    (0..2).for_each(|n| queue.add(key(n), here, Change::Significant));
    let (first, lane) = queue.start(at(0)).unwrap();
    queue.finish(
        first,
        lane,
        &Next {
            again: true,
            ..Next::default()
        },
        at(0),
    );
    assert_eq!(
        start_all(&mut queue, at(0)),
        [(key(1), Lane::Urgent), (key(0), Lane::Urgent)]
    );
}

/// Up to five namespaces flood both lanes with work that is quick, slow, hanging, failing or
/// endless. A quiet one has a run every two seconds.
#[test]
fn whatever_others_do_a_quiet_namespace_starts_and_records_promptly() {
    const STEP: i64 = 10;
    const QUIET: usize = usize::MAX;
    for seed in 0..12 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut queue = WorkQueue::default();
        let tenant_of =
            |key: &Uid| -> Tenant { (key.0.parse::<usize>().unwrap() / 1000).to_string().into() };
        // How long each namespace's work takes, in ms, and whether it fails.
        let mut noisy = Vec::new();
        for tenant in 0..rng.usize(1..=5) {
            noisy.push((
                rng.choice([10, 100, 240, 1500, 30_000]).unwrap(),
                rng.bool(),
            ));
            for n in 0..rng.usize(1..1000) {
                queue.add(key(tenant * 1000 + n), tenant_of, Change::Significant);
            }
        }
        let mut running: Vec<(i64, Uid, Lane)> = Vec::new();
        let mut waits = Vec::new();
        for ms in (0..12_000).step_by(STEP as usize) {
            let now = Timestamp::from_millisecond(ms).unwrap();
            for (_, done, lane) in running.extract_if(.., |(ends, ..)| *ends <= ms) {
                let next = match noisy.get(done.0.parse::<usize>().unwrap() / 1000) {
                    None => Next {
                        follow_up: lane == Lane::Urgent,
                        ..Next::default()
                    },
                    Some((_, true)) => Next {
                        error: Some("no".into()),
                        ..Next::default()
                    },
                    Some((_, false)) if rng.bool() => Next {
                        again: true,
                        ..Next::default()
                    },
                    Some((_, false)) => Next {
                        follow_up: true,
                        ..Next::default()
                    },
                };
                queue.finish(done, lane, &next, now);
            }
            queue.tick(now);
            if ms % 2000 == 100 {
                queue.add(key(QUIET), tenant_of, Change::Significant);
            }
            for (started, lane) in start_all(&mut queue, now) {
                assert!(
                    running.iter().all(|(_, other, _)| *other != started),
                    "seed {seed}"
                );
                let takes = noisy
                    .get(started.0.parse::<usize>().unwrap() / 1000)
                    .map_or(STEP, |it| it.0);
                if started == key(QUIET) {
                    waits.push((lane, (ms - 100) % 2000));
                }
                running.push((ms + takes, started, lane));
            }
            assert!(
                running.len() <= URGENT.most_running + DEFERRED.most_running + 12,
                "seed {seed}"
            );
        }
        assert_eq!(waits.len(), 12, "seed {seed}: {waits:?}");
        for (lane, wait) in waits {
            let most = if lane == Lane::Urgent { 250 } else { 1600 };
            assert!(wait <= most, "seed {seed}: {lane:?} waited {wait} ms");
        }
    }
}
