//! The one table that a run prints.

use std::fmt;

#[derive(Default, Clone, Copy)]
pub struct Figures {
    pub ours: f64,
    pub floor: Option<f64>,
    pub tutorial: Option<f64>,
    pub built_in: Option<f64>,
}

impl From<f64> for Figures {
    fn from(ours: f64) -> Self {
        Self {
            ours,
            ..Self::default()
        }
    }
}

#[derive(Default)]
pub struct Table(Vec<String>);

fn number(value: f64) -> String {
    let decimals = [100.0, 10.0, 0.1]
        .iter()
        .position(|least| value.abs() >= *least)
        .unwrap_or(3);
    format!("{value:.0$}", if value == 0.0 { 0 } else { decimals })
}

impl Table {
    pub fn add(&mut self, measure: &str, unit: &str, figures: impl Into<Figures>) {
        let Figures {
            ours,
            floor,
            tutorial,
            built_in,
        } = figures.into();
        let floor = floor.map(|floor| format!("{} (ours is {:.2}×)", number(floor), ours / floor));
        let [tutorial, built_in] = [tutorial, built_in]
            .map(|peer| peer.map(|peer| format!("{} ({:.1}× ours)", number(peer), peer / ours)));
        let cells = [floor, tutorial, built_in]
            .map(Option::unwrap_or_default)
            .join(" | ");
        let row = format!("| {measure}, {unit} | {} | {cells} |", number(ours));
        eprintln!("{row}");
        self.0.push(row);
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "\n| Measure | Cronwarden | Floor | Tutorial | Built-in, tuned |\n|---|---|---|---|---|"
        )?;
        self.0.iter().try_for_each(|row| writeln!(f, "{row}"))
    }
}

pub fn quantile(mut values: Vec<f64>, fraction: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    values[((values.len() - 1) as f64 * fraction).round() as usize]
}

pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    quantile(values.into_iter().collect(), 0.5)
}

/// The seconds that `work` takes.
pub fn seconds<T>(work: impl FnOnce() -> T) -> f64 {
    let started = std::time::Instant::now();
    work();
    started.elapsed().as_secs_f64()
}
