//! Builds a document from the YAML parser's events, by kubectl's rules, and can note the line of
//! every field. General YAML libraries resolve scalars and merge keys differently.

use super::scalar;
use granit_parser::{ErrorKind, Event, Parser, ScalarStyle, Span, StrInput, Tag};
use serde_json::{Map, Value};
use std::{borrow::Cow, collections::HashMap};

const MAX_DEPTH: usize = 64;
/// Aliases may expand a document to this many times its size.
const MAX_EXPANSION: usize = 20;
/// What a node weighs beside its text, for its punctuation.
const NODE_WEIGHT: usize = 4;
/// The parser's number for the anchor of a node that has none.
const NO_ANCHOR: usize = 0;

/// What stopped the reading, and on which line.
pub struct Fault {
    pub line: usize,
    pub cause: Cause,
}

#[derive(Debug, thiserror::Error)]
pub enum Cause {
    #[error("not valid YAML: {0}")]
    Syntax(String),
    #[error("past a limit: a document may nest {MAX_DEPTH} levels")]
    TooDeep,
    #[error("past a limit: aliases may expand a document {MAX_EXPANSION} times")]
    TooLarge,
}

/// A node's children by key or index, each with the line that it starts on.
#[derive(Clone, Default)]
pub struct Lines(HashMap<String, (usize, Lines)>);

impl Lines {
    /// Follows a path such as `spec.containers[0].limits[example.com/gpu]` as far as it exists.
    pub fn find(&self, mut path: &str) -> usize {
        let mut node = self;
        // If not even the first step exists, the document's first field stands in.
        let mut line = self.0.values().map(|(line, _)| *line).min().unwrap_or(1);
        loop {
            let (key, rest) = split_first_step(path);
            let Some((start, child)) = node.0.get(key) else {
                return line;
            };
            node = child;
            line = *start;
            path = rest;
        }
    }
}

/// Splits `a.b` into `a` and `.b`, and `[a.b].c` into `a.b` and `.c`.
fn split_first_step(path: &str) -> (&str, &str) {
    let path = path.trim_start_matches('.');
    match path.strip_prefix('[') {
        Some(bracketed) => bracketed.split_once(']').unwrap_or((bracketed, "")),
        None => path.split_at(path.find(['.', '[']).unwrap_or(path.len())),
    }
}

#[derive(Clone, Default)]
pub struct Node {
    pub value: Value,
    pub lines: Lines,
    /// Roughly its size as text, with aliases expanded.
    weight: usize,
    /// How many levels lie under it, with aliases expanded.
    height: usize,
}

impl Node {
    fn empty() -> Self {
        Self {
            weight: NODE_WEIGHT,
            ..Self::default()
        }
    }

    fn scalar(text: Cow<'_, str>, style: ScalarStyle, tag: Option<&Tag>) -> Self {
        // A tag such as `!!str` or `!!int` decides. Without one, quotes make a string.
        let is_string = match tag.and_then(Tag::core_suffix) {
            Some(suffix) => suffix == "str",
            None => style != ScalarStyle::Plain,
        };
        let weight = NODE_WEIGHT + text.len();
        let value = if is_string {
            text.into()
        } else {
            scalar::resolve(&text)
        };
        Self {
            value,
            weight,
            ..Self::default()
        }
    }

    /// Adds `child` to the measures that the limits are checked against.
    fn count(&mut self, child: &Self) {
        self.weight += child.weight;
        self.height = self.height.max(child.height + 1);
    }
}

struct Builder<'a> {
    parser: Parser<'a, StrInput<'a>>,
    anchors: HashMap<usize, Node>,
    /// How much more aliases may copy.
    allowance: usize,
    with_lines: bool,
    line: usize,
}

/// The first document in `text`.
pub fn build(text: &str, with_lines: bool) -> Result<Node, Fault> {
    let allowance = (text.len() + 1000) * MAX_EXPANSION;
    let mut builder = Builder {
        parser: Parser::new_from_str(text),
        anchors: HashMap::new(),
        allowance,
        with_lines,
        line: 1,
    };
    builder.document().map_err(|cause| Fault {
        line: builder.line,
        cause,
    })
}

impl<'a> Builder<'a> {
    fn document(&mut self) -> Result<Node, Cause> {
        let root = self.next(0)?.unwrap_or_default();
        match self.next(0)? {
            None => Ok(root),
            Some(_) => Err(Cause::Syntax(
                "a further document must start with ---".into(),
            )),
        }
    }

    fn event(&mut self) -> Result<Option<(Event<'a>, Span)>, Cause> {
        match self.parser.next_event() {
            None => Ok(None),
            Some(Ok((event, span))) => {
                self.line = span.start.line();
                Ok(Some((event, span)))
            }
            Some(Err(error)) => {
                self.line = error.marker().line();
                match error.kind() {
                    ErrorKind::RecursionLimitExceeded => Err(Cause::TooDeep),
                    _ => Err(Cause::Syntax(error.info())),
                }
            }
        }
    }

    /// The next node, or `None` at the end of its parent. `self.line` is left at its start.
    fn next(&mut self, depth: usize) -> Result<Option<Node>, Cause> {
        if depth > MAX_DEPTH {
            return Err(Cause::TooDeep);
        }
        loop {
            let Some((event, span)) = self.event()? else {
                return Ok(None);
            };
            let (node, anchor) = match event {
                Event::SequenceEnd | Event::MappingEnd => return Ok(None),
                Event::Alias(anchor) => (self.copy(anchor, depth)?, NO_ANCHOR),
                Event::SequenceStart(_, anchor, _) => (self.sequence(depth)?, anchor),
                Event::MappingStart(_, anchor, _) => (self.mapping(depth)?, anchor),
                Event::Scalar(text, style, anchor, tag) => {
                    (Node::scalar(text, style, tag.as_deref()), anchor)
                }
                _ => continue,
            };
            if anchor != NO_ANCHOR {
                // Keeping an anchored node copies it, so that counts as an expansion too.
                self.spend(node.weight)?;
                self.anchors.insert(anchor, node.clone());
            }
            self.line = span.start.line();
            return Ok(Some(node));
        }
    }

    fn spend(&mut self, weight: usize) -> Result<(), Cause> {
        self.allowance = self.allowance.checked_sub(weight).ok_or(Cause::TooLarge)?;
        Ok(())
    }

    fn copy(&mut self, anchor: usize, depth: usize) -> Result<Node, Cause> {
        // An anchor is stored when its node ends, so a missing one is still being built.
        let Some(node) = self.anchors.get(&anchor).cloned() else {
            return Err(Cause::Syntax("an alias is inside its own anchor".into()));
        };
        self.spend(node.weight)?;
        if depth + node.height > MAX_DEPTH {
            Err(Cause::TooDeep)
        } else {
            Ok(node)
        }
    }

    fn sequence(&mut self, depth: usize) -> Result<Node, Cause> {
        let mut node = Node::empty();
        let mut items = Vec::new();
        while let Some(item) = self.next(depth + 1)? {
            node.count(&item);
            if self.with_lines {
                node.lines
                    .0
                    .insert(items.len().to_string(), (self.line, item.lines));
            }
            items.push(item.value);
        }
        Ok(Node {
            value: items.into(),
            ..node
        })
    }

    fn mapping(&mut self, depth: usize) -> Result<Node, Cause> {
        let mut node = Node::empty();
        let mut fields = Map::new();
        while let Some(key) = self.next(depth + 1)? {
            let line = self.line;
            node.count(&key);
            let key = match key.value {
                Value::String(text) => text,
                Value::Array(_) | Value::Object(_) => {
                    return Err(Cause::Syntax("a key must be plain text".into()));
                }
                other => other.to_string(),
            };
            let value = self.next(depth + 1)?.unwrap_or_default();
            node.count(&value);
            if key == "<<" {
                merge(value.value, value.lines, &mut fields, &mut node.lines)?;
                continue;
            }
            if self.with_lines {
                node.lines.0.insert(key.clone(), (line, value.lines));
            }
            fields.insert(key, value.value);
        }
        Ok(Node {
            value: fields.into(),
            ..node
        })
    }
}

/// As in kubectl, a merge overrides the keys before it, and the first map of a list wins.
fn merge(
    source: Value,
    mut lines: Lines,
    fields: &mut Map<String, Value>,
    into: &mut Lines,
) -> Result<(), Cause> {
    match source {
        Value::Object(merged) => {
            fields.extend(merged);
            into.0.extend(lines.0);
            Ok(())
        }
        Value::Array(sources) => {
            // Each map overrides those merged before it, so the first goes last.
            for (index, source) in sources.into_iter().enumerate().rev() {
                let (_, source_lines) = lines.0.remove(&index.to_string()).unwrap_or_default();
                merge(source, source_lines, fields, into)?;
            }
            Ok(())
        }
        _ => Err(Cause::Syntax("<< takes a map, or a list of maps".into())),
    }
}
