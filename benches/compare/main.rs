//! `make bench`: Cronwarden beside its floors and its peers, in one run. Needs Linux and two cores.
//!
//! Arguments pick parts. `TUTORIAL` is the path of the Kubebuilder tutorial's manager, and `ROUNDS`
//! is how many bursts each controller gets.

mod admission;
mod apply;
mod burst;
mod calendars;
mod commands;
mod floor;
mod growth;
mod intruders;
mod load;
mod memory;
mod objects;
mod peers;
mod recovery;
mod scrape;
mod table;
mod tenants;

use table::Table;

type Part = (&'static str, fn(&mut Table));

const PARTS: [Part; 15] = [
    ("admission", admission::run),
    ("flood", admission::flood),
    ("apply", apply::run),
    ("kinds", apply::kinds),
    ("burst", burst::run),
    ("pace", burst::pace),
    ("growth", growth::run),
    ("calendars", calendars::run),
    ("scrape", scrape::run),
    ("memory", memory::run),
    ("tenants", tenants::run),
    ("intruders", intruders::run),
    ("recovery", recovery::run),
    ("commands", commands::run),
    ("status", commands::status),
];

fn main() {
    let arguments: Vec<_> = std::env::args()
        .skip(1)
        .filter(|argument| argument != "--bench")
        .collect();
    if let [mode, folder, port] = &arguments[..]
        && mode == floor::MODE
    {
        return floor::serve(folder.as_ref(), port.parse().expect("a port"));
    }
    let names = PARTS.map(|(name, _)| name);
    assert!(
        arguments.iter().all(|part| names.contains(&part.as_str())),
        "the parts are {names:?}"
    );
    if peers::tutorial().is_none() {
        eprintln!("TUTORIAL is not set, so its column stays empty.");
    }
    let mut table = Table::default();
    for (name, part) in PARTS
        .iter()
        .filter(|(name, _)| arguments.is_empty() || arguments.iter().any(|wanted| wanted == name))
    {
        eprintln!("Measuring: {name}");
        part(&mut table);
    }
    print!("{table}");
}
