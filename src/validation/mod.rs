//! What can be wrong with a field, and the rules that Kubernetes has for every kind.

mod borrowed;
mod capped;
mod field;
pub(crate) mod metadata;
pub(crate) mod names;
pub(crate) mod quantity;
mod rule;
mod type_error;
mod verdict;

pub(crate) use borrowed::Str;
pub(crate) use capped::Capped;
pub use field::FieldError;
pub(crate) use rule::{IGNORE, Ignored, Rule};
pub(crate) use type_error::explain_type_error;
pub use verdict::{Verdict, Warning};
