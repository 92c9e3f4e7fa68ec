//! Reads the API server's refusal for a full quota, which gives its figures only in words.

use crate::validation::quantity::{self, Quantity};

/// One resource that a request would take past its quota. The amounts are in thousandths.
#[derive(Debug, PartialEq, Eq)]
pub struct Excess {
    pub requested: i128,
    pub used: i128,
    pub limit: i128,
}

/// The figures of `exceeded quota: q, requested: cpu=2,pods=1, used: cpu=1,pods=1, limited: cpu=2,pods=1`.
/// Any other message has none.
pub fn excesses(message: &str) -> Vec<Excess> {
    let Some((_, figures)) = message.split_once("exceeded quota: ") else {
        return Vec::new();
    };
    let requested = amounts(figures, ", requested: ");
    let used = amounts(figures, ", used: ");
    let limits = amounts(figures, ", limited: ");
    let mut excesses = Vec::new();
    for (resource, requested) in requested {
        if let Some(&(_, used)) = used.iter().find(|(name, _)| *name == resource)
            && let Some(&(_, limit)) = limits.iter().find(|(name, _)| *name == resource)
        {
            excesses.push(Excess {
                requested,
                used,
                limit,
            });
        }
    }
    excesses
}

fn amounts<'a>(figures: &'a str, heading: &str) -> Vec<(&'a str, i128)> {
    let Some((_, rest)) = figures.split_once(heading) else {
        return Vec::new();
    };
    let list = rest.split(", ").next().unwrap_or_default();
    let mut amounts = Vec::new();
    for entry in list.split(',') {
        if let Some((resource, amount)) = entry.split_once('=')
            && let Quantity::Milli(milli) = quantity::parse(amount)
        {
            amounts.push((resource, milli));
        }
    }
    amounts
}
