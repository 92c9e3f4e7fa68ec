use super::{zone::ZoneError, *};

fn at(text: &str) -> Timestamp {
    text.parse().unwrap()
}

fn frame(name: &str, anchor: Timestamp) -> Frame {
    Frame {
        zone: zone(Some(name)).unwrap(),
        anchor,
        rule: ClockRule::OncePerDay,
    }
}

fn runs(schedule: &Schedule, frame: &Frame, from: Timestamp) -> impl Iterator<Item = Timestamp> {
    std::iter::successors(schedule.next_after(from, frame), |t| {
        schedule.next_after(*t, frame)
    })
}

#[test]
fn agrees_with_the_kubernetes_parser_on_every_recorded_case() {
    #[derive(serde::Deserialize)]
    struct Case {
        schedule: String,
        zone: String,
        from: Timestamp,
        admit: bool,
        next: Option<Vec<Timestamp>>,
    }
    let cases = include_str!("../../tests/fixtures/schedules.jsonl");
    assert_eq!(cases.lines().count(), 1427);
    for line in cases.lines() {
        let case: Case = serde_json::from_str(line).unwrap();
        let parsed = Schedule::read(&case.schedule, Dialect::Kubernetes);
        assert_eq!(parsed.is_ok(), case.admit, "{line}: {parsed:?}");
        if let Ok(schedule) = parsed {
            let frame = frame(&case.zone, case.from);
            let next: Vec<_> = runs(&schedule, &frame, case.from).take(5).collect();
            assert_eq!(Some(next), case.next, "{line}");
        }
    }
}

#[test]
fn clock_changes_neither_lose_nor_double_a_daily_run() {
    use ClockRule::*;
    for (text, rule, day, expected) in [
        ("30 2 * * *", OncePerDay, "2027-03-14", "07:00"),
        ("30 2 * * *", OncePerDay, "2027-11-07", "07:30"),
        ("30 1 * * *", OncePerDay, "2027-03-14", "06:30"),
        ("30 1 * * *", OncePerDay, "2027-11-07", "05:30"),
        ("0 * * * *", OncePerDay, "2027-03-14", "05:00 06:00 07:00"),
        ("0 * * * *", OncePerDay, "2027-11-07", "05:00 06:00 07:00"),
        ("*/20 2 * * *", OncePerDay, "2027-03-14", "07:00"),
        ("30 2 * * *", Literal, "2027-03-14", ""),
        ("30 1 * * *", Literal, "2027-11-07", "05:30 06:30"),
    ] {
        let (from, until) = (
            at(&format!("{day}T04:30:00Z")),
            at(&format!("{day}T07:45:00Z")),
        );
        let frame = Frame {
            rule,
            ..frame("America/New_York", from)
        };
        let schedule = text.parse().unwrap();
        let slots = runs(&schedule, &frame, from).take_while(|slot| *slot < until);
        let slots: Vec<_> = slots
            .map(|slot| slot.strftime("%H:%M").to_string())
            .collect();
        assert_eq!(slots.join(" "), expected, "{text} on {day}");
    }
}

#[test]
fn refusals_say_what_to_write_instead() {
    for (text, advice) in [
        ("0 0 * * 7", "write 0 or SUN"),
        ("0 0 0 * * *", "no seconds or year field"),
        ("0 0 L * *", "L, W and # are not supported"),
        ("0 0 15W * *", "L, W and # are not supported"),
        ("0 0 * * FRI#3", "L, W and # are not supported"),
        ("H * * * *", "jitterSeconds"),
        (
            "TZ=Asia/Tokyo 0 9 * * *",
            "set spec.timeZone to \"Asia/Tokyo\"",
        ),
        ("TZ=UTC", "set spec.timeZone"),
        ("0 0 30 2 *", "February has no day 30"),
        (", * * * *", "the minute field lists no value"),
        ("@every -5m", "at least 1s"),
        ("@every 1d", "a day is 24h"),
        ("0 22-2 * * *", "22-23,0-2"),
        ("0 0 * * MONDAY", "0-6 or SUN-SAT"),
        (&"1,".repeat(400), "no more than 512"),
    ] {
        let message = Schedule::read(text, Dialect::Kubernetes)
            .unwrap_err()
            .to_string();
        assert!(message.contains(advice), "{text}: {message}");
    }
}

#[test]
fn a_misspelt_zone_gets_the_nearest_real_one() {
    for (typo, meant) in [
        ("Europe/Berlim", "Europe/Berlin"),
        ("america/new_york", "America/New_York"),
        ("America/New York", "America/New_York"),
        ("Tokyo", "Asia/Tokyo"),
        ("Europe/Sydney", "Australia/Sydney"),
        ("utc", "UTC"),
    ] {
        assert_eq!(zone(Some(typo)), Err(ZoneError::Misspelt(meant)));
    }
    for name in ["", "Local", "PST", "UTC+2", "Etc/Unknown", "../etc/passwd"] {
        assert_eq!(zone(Some(name)), Err(ZoneError::Unknown), "{name}");
    }
}

#[test]
fn only_real_traps_are_warned_of() {
    let now = at("2027-01-02T00:00:00Z");
    let traps = |text: &str| {
        text.parse::<Schedule>()
            .unwrap()
            .traps(&frame("America/New_York", now), now)
            .into_iter()
            .map(|(_, warning)| warning)
            .collect::<Vec<_>>()
            .join("\n")
    };
    for (text, warning) in [
        ("* 3 * * *", "60 times"),
        ("*/7 * * * *", "step 7 does not divide"),
        ("*/90 * * * *", "step 90 exceeds"),
        ("0 0 */2 * *", "@every 48h"),
        ("0 0 13 * 5", "ORed"),
        (
            "30 2 * * *",
            "2027-03-14 is a time that the clock change in America/New_York skips: it will run once, at 03:00",
        ),
        ("30 1 * * *", "first pass only"),
        ("@every 10s", "every 10s"),
    ] {
        assert!(traps(text).contains(warning), "{text}: {}", traps(text));
    }
    for text in [
        "* * * * *",
        "*/15 * * * *",
        "5/15 * * * *",
        "0 */6 * * *",
        "* 9-17 * * 1-5",
        "30 2 * * 1-5",
        "0 9-17/2 * * *",
        "@daily",
        "@every 1m",
    ] {
        assert_eq!(traps(text), "", "{text}");
    }
}

#[test]
fn schedules_read_as_english() {
    for (text, words) in [
        ("* * * * *", "Every minute."),
        ("30 2 * * 1-5", "At 02:30, on Monday to Friday."),
        ("@daily", "At 00:00, every day."),
        ("@hourly", "At minute 0 of every hour."),
        (
            "5 */2 * * *",
            "At minute 5, every 2 hours from midnight, every day.",
        ),
        (
            "*/15 9-17 * * 0,6",
            "Every 15 minutes from 09:00 to 17:59, on Sunday and Saturday.",
        ),
        (
            "0 0 1,15 3 5",
            "At 00:00, on days 1 and 15 of the month and also on Friday, in March.",
        ),
        ("0 0 1-31 * 1", "At 00:00, every day."),
        ("@every 90m", "Every 1h 30m, counted from creation."),
    ] {
        assert_eq!(text.parse::<Schedule>().unwrap().describe(), words);
    }
}

#[test]
fn the_reader_never_panics() {
    let pieces = [
        "*",
        "?",
        "/",
        "-",
        ",",
        " ",
        " ",
        " ",
        "0",
        "1",
        "7",
        "31",
        "59",
        "99999999999999999999",
        "mon",
        "L",
        "#",
        "@every ",
        "h",
        "ms",
        ".",
        "+",
        "TZ=",
        "İ",
        "\u{a0}",
        " * * ",
    ];
    let mut rng = fastrand::Rng::with_seed(1);
    let now = at("2027-01-02T00:00:00Z");
    let frame = frame("Australia/Lord_Howe", now);
    let mut accepted = 0;
    for _ in 0..30_000 {
        let noise: String = (0..rng.usize(..6))
            .map(|_| rng.choice(pieces).unwrap())
            .collect();
        let text = rng
            .choice(["_", "_ * * * *", "0 0 _ 2 *", "0 _ 1 * _", "@every _"])
            .unwrap()
            .replace('_', &noise);
        if let Ok(schedule) = text.parse::<Schedule>() {
            accepted += 1;
            assert!(schedule.next_after(now, &frame).unwrap() > now, "{text}");
            assert!(schedule.describe().ends_with('.'));
            schedule.traps(&frame, now);
        }
    }
    assert!(
        accepted > 1000,
        "only {accepted} inputs got past the reader"
    );
}

/// Walks every minute, keeping the furthest that the wall clock has reached.
fn scan(calendar: &Calendar, frame: &Frame, from: Timestamp, minutes: i64) -> Vec<Timestamp> {
    let minute = SignedDuration::from_mins(1);
    let mut reached = frame.zone.to_datetime(from);
    let mut is_slot = |time: Timestamp| {
        let civil = frame.zone.to_datetime(time);
        let mut passed_a_match = false;
        while reached < civil {
            reached += minute;
            passed_a_match |= calendar.matches(reached);
        }
        if calendar.hours.set.count() == 24 {
            calendar.matches(civil)
        } else {
            passed_a_match
        }
    };
    (1..=minutes)
        .map(|n| shift(from, SignedDuration::from_mins(n)))
        .filter(|time| is_slot(*time))
        .collect()
}

#[test]
fn next_and_previous_slots_agree_with_a_scan_across_clock_changes() {
    let zones = [
        "America/New_York",
        "Europe/London",
        "Australia/Lord_Howe",
        "America/Santiago",
        "America/Havana",
        "Antarctica/Troll",
    ];
    let mut rng = fastrand::Rng::with_seed(2);
    for _ in 0..300 {
        let text = [
            &["*", "0", "30", "*/20", "15,45", "59"][..],
            &["*", "0", "1", "2", "0-3", "23", "*/2", "0-23"],
            &["*", "*", "*/2", "1-15"],
            &["*"],
            &["*", "*", "0", "6", "1-5"],
        ]
        .map(|choices| *rng.choice(choices).unwrap())
        .join(" ");
        let schedule: Schedule = text.parse().unwrap();
        let Schedule::Calendar(calendar) = &schedule else {
            panic!("{text}")
        };
        let frame = frame(rng.choice(zones).unwrap(), Timestamp::UNIX_EPOCH);
        let change = frame
            .zone
            .following(at("2027-01-01T00:00:00Z"))
            .nth(rng.usize(..6))
            .unwrap();
        let from = shift(change.timestamp(), SignedDuration::from_hours(-24));
        let slots = scan(calendar, &frame, from, 2 * 1440);
        let until = shift(from, SignedDuration::from_hours(48));
        let found: Vec<_> = runs(&schedule, &frame, from)
            .take_while(|t| *t <= until)
            .collect();
        assert_eq!(found, slots, "{text} in {:?}", frame.zone);
        for _ in 0..10 {
            let time = shift(
                change.timestamp(),
                SignedDuration::from_secs(rng.i64(-7200..7200)),
            );
            let next = schedule
                .next_after(time, &frame)
                .filter(|slot| *slot <= until);
            assert_eq!(
                next,
                slots.iter().copied().find(|slot| *slot > time),
                "{text} {time}"
            );
            let previous = latest_in(from, time, |t| schedule.next_after(t, &frame));
            assert_eq!(
                previous,
                slots.iter().copied().rfind(|slot| *slot <= time),
                "{text} {time}"
            );
        }
    }
}

#[test]
fn the_latest_slot_takes_no_more_searches_after_ten_years_than_after_an_hour() {
    let now = at("2027-06-01T12:00:30Z");
    let (schedule, frame) = ("* * * * *".parse::<Schedule>().unwrap(), frame("UTC", now));
    let searches = |gap: i64| {
        let count = std::cell::Cell::new(0);
        let latest = latest_in(shift(now, SignedDuration::from_secs(-gap)), now, |time| {
            count.set(count.get() + 1);
            schedule.next_after(time, &frame)
        });
        assert_eq!(latest, Some(at("2027-06-01T12:00:00Z")));
        count.get()
    };
    assert_eq!(searches(10 * 365 * 86_400), searches(3600));
}

#[test]
fn our_dialect_puts_its_days_into_words_and_refuses_their_misuse() {
    for (days, words) in [
        ("L * *", "on the last day of the month"),
        ("l-2 * ?", "2 days before the last day"),
        (
            "LW 3,6 *",
            "on the last working day of the month, in March and June",
        ),
        ("15W * *", "the working day nearest to day 15"),
        ("* * FRIL", "the last Friday of the month"),
        ("? * 2#3", "the third Tuesday of the month"),
        ("1 * 0L", "the last Sunday of the month and also on day 1"),
        ("* * WED", "on Wednesday"),
        ("L,15 * *", "must be the whole field"),
        ("L-31 * *", "must be the whole field"),
        ("0W * *", "must be the whole field"),
        ("W * *", "must be the whole field"),
        ("* * L", "must be the whole field"),
        ("* * 1#6", "must be the whole field"),
        ("* * 1#1,1#3", "must be the whole field"),
        ("* * 7L", "write 0 or SUN"),
        ("30W 2 *", "February has no day 30"),
        ("L-29 2 *", "never fires"),
    ] {
        let said = match format!("0 9 {days}").parse::<Schedule>() {
            Ok(schedule) => schedule.describe(),
            Err(error) => error.to_string(),
        };
        assert!(said.contains(words), "{days}: {said}");
    }
}
