use super::{
    budget::WHOLE_BUDGET,
    tests::{at, slots_named},
    *,
};
use crate::schedule::{second_before, shift};
use serde_json::{Value, json};

const SCHEDULES: [&str; 12] = [
    "*/10 * * * *",
    "5,50 0-3 * * *",
    "30 2 * * *",
    "0 * * * *",
    "15 1 * * 0",
    "0 * 29 2 *",
    "0 0 1,14 * 3",
    "@every 2m",
    "@every 7m",
    "@every 450s",
    "@every 61s",
    "@every 5h",
];
const EXCLUDED: [&str; 8] = [
    "* 1 * * *",
    "30-59 * * * 0",
    "*/2 * * * *",
    "1-59/2 * * * 1-6",
    "*/20 * 6 * *",
    "* * * * 6",
    "0-55 0-22 * * *",
    "30 2 * * *",
];
const ZONES: [&str; 5] = [
    "America/New_York",
    "Australia/Lord_Howe",
    "America/Havana",
    "Africa/Casablanca",
    "Pacific/Chatham",
];

/// Lists each schedule's slots alone, and tries every exclusion on each.
fn scan(spec: &Value, frame: &Frame, from: Timestamp, until: Timestamp) -> Vec<Timestamp> {
    let parse = |text: &Value| text.as_str().unwrap().parse::<Schedule>().unwrap();
    let mut slots = Vec::new();
    let additional = spec["additionalSchedules"].as_array().unwrap();
    for schedule in additional.iter().chain([&spec["schedule"]]).map(parse) {
        let next = |time: &Timestamp| schedule.next_after(*time, frame);
        slots.extend(std::iter::successors(next(&from), next).take_while(|slot| *slot <= until));
    }
    for exclusion in spec["exclusions"].as_array().unwrap() {
        if exclusion["schedule"].is_null() {
            let [start, end] = ["from", "to"].map(|key| at(exclusion[key].as_str().unwrap()));
            slots.retain(|slot| !(start..=end).contains(slot));
            continue;
        }
        let schedule = parse(&exclusion["schedule"]);
        let Schedule::Calendar(calendar) = &schedule else {
            panic!("{exclusion}")
        };
        slots.retain(|&slot| {
            let before = second_before(slot);
            let is_moved = frame.zone.to_offset(before) != frame.zone.to_offset(slot)
                && schedule.next_after(before, frame) == Some(slot);
            !is_moved && !calendar.matches(frame.zone.to_datetime(slot))
        });
    }
    slots.sort();
    slots.dedup();
    slots
}

#[test]
fn every_answer_agrees_with_a_plain_scan_or_says_that_it_gave_up() {
    let mut rng = fastrand::Rng::with_seed(16);
    let mut given_up = 0;
    for _ in 0..150 {
        let zone = rng.choice(ZONES).unwrap();
        let changes = schedule::zone(Some(zone)).unwrap();
        let mut changes = changes.following(at("2024-01-01T00:00:00Z"));
        let change = changes.nth(rng.usize(..4)).unwrap().timestamp();
        let around = |seconds| shift(change, SignedDuration::from_secs(seconds));
        let (from, until) = (around(-90_000), around(90_000));
        let mut exclusions = Vec::new();
        for _ in 0..rng.usize(..4) {
            exclusions.push(json!({"schedule": rng.choice(EXCLUDED)}));
        }
        for _ in 0..rng.usize(..3) {
            let start = rng.i64(-90_000..90_000);
            exclusions
                .push(json!({"from": around(start), "to": around(start + rng.i64(0..40_000))}));
        }
        let additional: Vec<_> = (0..rng.usize(..3)).map(|_| rng.choice(SCHEDULES)).collect();
        let spec = json!({"schedule": rng.choice(SCHEDULES), "additionalSchedules": additional, "timeZone": zone, "exclusions": exclusions});
        let slots = slots_named("a", &spec);
        let all = scan(&spec, &slots.frame, from, until);
        assert_eq!(
            slots.between(from, until).collect::<Vec<_>>(),
            all,
            "{spec}"
        );

        // The questions share what is remembered, and every other one finds the budget spent.
        let mut budget = Budget::default();
        for question in 0..12 {
            let is_spent = question % 2 == 1;
            budget.spent = if is_spent { WHOLE_BUDGET } else { 0 };
            let (after, through) = (
                around(rng.i64(-90_000..9000)),
                around(rng.i64(-9000..90_000)),
            );
            let mut expected = all.clone();
            expected.retain(|slot| after < *slot && *slot <= through);
            let context = format!("{spec} after {after} through {through}");

            match slots.within(&mut budget).first_in(after, through) {
                Search::Found(slot) => assert_eq!(Some(&slot), expected.first(), "{context}"),
                Search::NoSlot => assert_eq!(expected, [], "{context}"),
                Search::GaveUp { at } => {
                    assert!(is_spent && after < at && at < through, "{context}");
                    assert!(expected.iter().all(|slot| *slot > at), "{context}");
                }
            }
            let kept = rng.choice([1, 2, 7, 100, 1000]).unwrap();
            let newest = &expected[expected.len().saturating_sub(kept)..];
            match slots
                .within(&mut budget)
                .oldest_of_newest(after, through, kept)
            {
                Lookback::Found(slot) => assert_eq!(Some(&slot), newest.first(), "{context}"),
                Lookback::NoSlot => assert_eq!(expected, [], "{context}"),
                Lookback::GaveUp { reached } => {
                    assert!(is_spent, "{context}");
                    assert!(
                        reached.is_none_or(|slot| newest.contains(&slot)),
                        "{context}"
                    );
                    given_up += 1;
                }
            }
            let count = slots.within(&mut budget).count(after, through, 10_000);
            if count.or_more {
                assert!(is_spent && count.slots <= expected.len(), "{context}");
            } else {
                assert_eq!(count.slots, expected.len(), "{context}");
            }
        }
    }
    assert!(given_up > 100, "only {given_up} searches gave up");
}

#[test]
fn a_far_slot_is_found_across_clock_changes() {
    for zone in ZONES {
        let slots = slots_named("a", &json!({"schedule": "0 * 29 2 *", "timeZone": zone}));
        let slot = slots.next_after(at("2028-03-05T00:00:00Z")).unwrap();
        let civil = slots.frame.zone.to_datetime(slot);
        assert_eq!(civil.to_string(), "2032-02-29T00:00:00", "{zone}");
    }
}

#[test]
fn sparse_slots_among_rare_schedules_are_cheap_to_list() {
    let spec = json!({
        "schedule": "@every 2m",
        "additionalSchedules": vec!["0 0 29 2 *"; 16],
        "exclusions": [{"schedule": "2-58/2 * * * *"}, {"schedule": "0 1-23 * * *"}, {"schedule": "0 0 * * 0,2,3,5,6"}],
    });
    let mut budget = Budget::default();
    let slots = slots_named("a", &spec);
    let (from, until) = (at("2027-01-02T00:00:00Z"), at("2027-03-27T00:00:00Z"));
    let count = slots.within(&mut budget).count(from, until, 100);
    assert_eq!(count, Count::exactly(24));
    assert!(budget.spent < WHOLE_BUDGET / 20, "{}", budget.spent);
}

#[test]
fn ordinary_specs_ten_years_behind_never_give_up() {
    let (from, until) = (at("2027-01-01T00:00:00Z"), at("2037-01-01T00:00:00Z"));
    let weekends = json!([{"schedule": "* * * * 0,6"}]);
    let long_break = json!([{"from": "2030-01-01", "to": "2040-01-01"}]);
    for spec in [
        json!({"schedule": "* * * * *"}),
        json!({"schedule": "@monthly"}),
        json!({"schedule": "0 9 * * 1", "timeZone": "Europe/Berlin"}),
        json!({"schedule": "0 9 * * *", "timeZone": "Europe/Berlin", "additionalSchedules": ["0 17 * * 5", "@monthly"], "exclusions": weekends}),
        json!({"schedule": "@every 1s", "exclusions": weekends}),
        json!({"schedule": "@every 1s", "exclusions": long_break}),
        json!({"schedule": "*/5 * * * *", "exclusions": long_break}),
    ] {
        let slots = slots_named("a", &spec);
        let mut budget = Budget::default();
        let found = slots
            .within(&mut budget)
            .oldest_of_newest(from, until, 1000);
        let Lookback::Found(oldest) = found else {
            panic!("{spec}: {found:?}")
        };
        let expected = slots.count(from, until, 1000);
        assert_eq!(
            slots.count(second_before(oldest), until, 2000),
            expected,
            "{spec}"
        );
    }
}
