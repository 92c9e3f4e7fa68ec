//! `L`, `W` and `#` against a scan that looks at every day in turn.

use super::{tests::at, *};
use crate::schedule::second_before;
use jiff::civil::{Date, date};
use serde_json::{Value, json};

fn definition(spec: &Value, calendar: &Value) -> Definition {
    let placement = Placement {
        namespace: "ns",
        name: "a",
        created: at("2027-01-01T00:00:00Z"),
        rule: ClockRule::OncePerDay,
    };
    let mut definition = Definition::read(&spec.to_string(), placement).unwrap();
    let calendar = Arc::new(SharedCalendar::read(
        &json!({"exclusions": calendar}).to_string(),
        Timestamp::MIN,
    ));
    definition.add_calendars(|_| Some(calendar.clone()));
    assert_eq!(definition.missing_calendar, None);
    definition
}

fn is_selected(form: &str, day: Date, holidays: &[Date]) -> bool {
    let month: Vec<Date> = day
        .first_of_month()
        .series(jiff::Span::new().days(1))
        .take(day.days_in_month() as usize)
        .collect();
    let weekday = |it: &Date| it.weekday().to_sunday_zero_offset();
    let working = month
        .iter()
        .filter(|it| (1..=5).contains(&weekday(it)) && !holidays.contains(it));
    let number = |text: &str| text.parse::<i8>().unwrap();
    let selected = if form == "LW" {
        working.max()
    } else if let Some(target) = form.strip_suffix('W').map(number) {
        working
            .filter(|_| target <= day.days_in_month())
            .min_by_key(|it| ((it.day() - target).abs(), it.day()))
    } else if let Some(before) = form.strip_prefix("L-").map(number) {
        month.iter().rev().nth(before as usize)
    } else if form == "L" {
        month.last()
    } else if let Some(wanted) = form.strip_suffix('L').map(number) {
        month.iter().rfind(|it| weekday(it) == wanted)
    } else {
        let (wanted, nth) = form.split_once('#').unwrap();
        month
            .iter()
            .filter(|it| weekday(it) == number(wanted))
            .nth(number(nth) as usize - 1)
    };
    selected == Some(&day)
}

#[test]
fn each_form_agrees_with_a_scan_across_leap_years_and_clock_changes() {
    let mut random = fastrand::Rng::with_seed(1);
    let zones = [
        "UTC",
        "America/New_York",
        "Europe/Berlin",
        "America/Havana",
        "Australia/Lord_Howe",
        "Asia/Beirut",
    ];
    for _ in 0..150 {
        let (form, is_weekday) = match random.u8(..6) {
            0 => ("L".to_owned(), false),
            1 => (format!("L-{}", random.u8(1..=30)), false),
            2 => ("LW".to_owned(), false),
            3 => (format!("{}W", random.u8(1..=31)), false),
            4 => (format!("{}L", random.u8(..2) * random.u8(..7)), true),
            _ => (
                format!("{}#{}", random.u8(..2) * random.u8(..7), random.u8(1..=5)),
                true,
            ),
        };
        // With the other day field restricted too, either suffices.
        let also = (random.u8(..4) == 0).then(|| random.i8(1..=6));
        let other = also.map_or("*".to_owned(), |it| it.to_string());
        let days = if is_weekday {
            format!("{other} * {form}")
        } else {
            format!("{form} * {other}")
        };
        let (hour, zone) = (random.i8(0..4), *random.choice(&zones).unwrap());
        let first = date(*random.choice(&[2027, 2031, 2099]).unwrap(), 1, 1);
        let scanned: Vec<Date> = first.series(jiff::Span::new().days(1)).take(730).collect();
        let density = *random.choice(&[0.0, 0.1, 0.6]).unwrap();
        let empty_month = random.i8(1..=24);
        let holidays: Vec<Date> = scanned
            .iter()
            .copied()
            .filter(|it| random.f64() < density || it.month() == empty_month)
            .collect();
        let entries: Vec<Value> = holidays.iter().map(|it| json!({"date": it})).collect();
        let (own, shared) = entries.split_at(entries.len() / 2);
        let spec = json!({"schedule": format!("30 {hour} {days}"), "timeZone": zone, "exclusions": own, "calendars": ["c"]});
        let slots = definition(&spec, &json!(shared)).slots.unwrap();

        // A schedule for every day gives the instant of each, however the clocks change.
        let daily = tests::slots_named(
            "a",
            &json!({"schedule": format!("30 {hour} * * *"), "timeZone": zone}),
        );
        let midnight = |day: Date| second_before(daily.zone().to_timestamp(day.into()).unwrap());
        let (from, until) = (midnight(first), midnight(scanned[729]));
        let expected: Vec<Timestamp> = daily
            .between(from, until)
            .filter(|slot| {
                let day = daily.zone().to_datetime(*slot).date();
                let by_other = also
                    == Some(if is_weekday {
                        day.day()
                    } else {
                        day.weekday().to_sunday_zero_offset()
                    });
                !holidays.contains(&day) && (by_other || is_selected(&form, day, &holidays))
            })
            .collect();
        assert_eq!(
            slots.between(from, until).collect::<Vec<_>>(),
            expected,
            "{days} at {hour} in {zone}"
        );
    }
}

#[test]
fn only_a_day_that_is_excluded_as_a_whole_moves_the_run() {
    let half = |from, to| json!({"from": format!("2027-12-31T{from}Z"), "to": format!("2027-12-31T{to}Z")});
    for (own, shared, expected) in [
        (json!([]), json!([]), "2027-12-31"),
        (json!([]), json!([{"date": "2027-12-31"}]), "2027-12-30"),
        (
            json!([{"date": "2027-12-30"}]),
            json!([{"schedule": "* * * 12 5L"}]),
            "2027-12-29",
        ),
        (
            json!([half("00:00:00", "11:59:59")]),
            json!([{"schedule": "* 12-23 31 12 *"}]),
            "2027-12-30",
        ),
        (
            json!([half("12:00:00", "23:59:59")]),
            json!([]),
            "2027-12-31",
        ),
        (
            json!([half("00:00:00", "11:59:59")]),
            json!([]),
            "2028-01-31",
        ),
        (json!([{"schedule": "* * * 12 *"}]), json!([]), "2028-01-31"),
    ] {
        let spec = json!({"schedule": "0 9 LW * *", "exclusions": own, "calendars": ["c"]});
        let next = definition(&spec, &shared)
            .slots
            .unwrap()
            .next_after(at("2027-12-01T00:00:00Z"));
        assert_eq!(
            next.unwrap().strftime("%F").to_string(),
            expected,
            "{own} {shared}"
        );
    }
}

#[test]
fn a_search_through_months_with_no_working_day_keeps_to_its_budget() {
    let halves = vec![
        [
            json!({"schedule": "* 0-11 * * *"}),
            json!({"schedule": "* 12-23 1-31 * 1#1"})
        ];
        8
    ]
    .concat();
    let spec = json!({"schedule": "0 9 LW * *", "additionalSchedules": vec!["0 9 15W * *"; 16], "exclusions": halves, "calendars": vec!["c"; 8]});
    let slots = definition(&spec, &json!(halves)).slots.unwrap();
    let mut budget = Budget::default();
    let search = slots
        .within(&mut budget)
        .first_in(at("2027-01-01T00:00:00Z"), Timestamp::MAX);
    assert!(matches!(search, Search::GaveUp { .. }), "{search:?}");
    assert!(budget.spent < 4 * budget::WHOLE_BUDGET, "{}", budget.spent);
}

#[test]
fn the_cronjobs_of_one_zone_share_one_parsed_copy() {
    let calendar = SharedCalendar::read(
        r#"{"exclusions": [{"date": "2027-12-25"}]}"#,
        Timestamp::MIN,
    );
    let copy = |zone| {
        calendar
            .in_zone(&schedule::zone(Some(zone)).unwrap())
            .unwrap()
    };
    assert!(Arc::ptr_eq(&copy("Asia/Tokyo"), &copy("Asia/Tokyo")));
    assert!(!Arc::ptr_eq(&copy("Asia/Tokyo"), &copy("UTC")));
}
