//! The value of an expression. The commands inside it run on the way.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use poshtree::v2::{Node, NodeKind};

use super::value::{self, Item, Value, boolean, string, unknown};
use super::{PowerShell, strings};
use crate::program::UNKNOWN;
use crate::program::cmdlet::Method;

/// `a + b + c` is one level deeper with each operator. Past this many its value is unknown.
const DEPTH: usize = 500;

impl PowerShell<'_, '_> {
    /// The value of a text, if all of it is one operand.
    pub(super) fn evaluate(&mut self, text: &str) -> Option<Value> {
        let script = self.parse(text);
        if script.is_none() && text.ends_with([')', '}']) && text.starts_with(['(', '{']) {
            self.shell.machine.note_unread_code();
        }
        let NodeKind::Script(statements) = script?.kind else { return None };
        let [operand] = &statements[..] else { return None };
        match &operand.kind {
            NodeKind::ScriptBlockExpression(body) => {
                let inside = text.strip_prefix('{')?.strip_suffix('}')?;
                Some(vec![Item::Block(Rc::new(*body.clone()), inside.to_owned())])
            }
            NodeKind::Binary { .. } | NodeKind::Assignment { .. } | NodeKind::Pipeline(_) => None,
            _ => Some(self.value(operand)),
        }
    }

    pub(super) fn value(&mut self, node: &Node) -> Value {
        if self.expression_depth > DEPTH {
            return unknown();
        }
        self.expression_depth += 1;
        let value = self.value_at_any_depth(node);
        self.expression_depth -= 1;
        if self.shell.spend(value.iter().map(Item::size).sum()) { value } else { Vec::new() }
    }

    fn value_at_any_depth(&mut self, node: &Node) -> Value {
        match &node.kind {
            NodeKind::Variable(typed) => self.variable(&strings::variable_name(typed)),
            NodeKind::Number(text) | NodeKind::BareWord(text) => string(text),
            NodeKind::StringLiteral { kind, value, .. } => string(self.string(*kind, value)),
            NodeKind::Paren(inner)
            | NodeKind::SubExpression(inner)
            | NodeKind::Cast { operand: inner, .. } => self.value(inner),
            NodeKind::Array(items) => items.iter().flat_map(|item| self.value(item)).collect(),
            NodeKind::ArrayLiteral(_) => {
                elements(node).into_iter().flat_map(|item| self.value(item)).collect()
            }
            NodeKind::Hashtable(entries) => {
                let entry = |(key, given): &(Node, Node)| {
                    (value::text(&self.value(key)), self.value(given))
                };
                vec![Item::Table(entries.iter().map(entry).collect())]
            }
            NodeKind::ScriptBlockExpression(body) => {
                self.shell.spend(node.span.len());
                vec![Item::Block(Rc::new(*body.clone()), UNKNOWN.into())]
            }
            NodeKind::Binary { op, left, right } => {
                let (left, right) = (self.value(left), self.value(right));
                self.binary(&op.to_lowercase(), left, right)
            }
            NodeKind::Unary { op, operand } if op == "!" || op.eq_ignore_ascii_case("-not") => {
                vec![Item::Truth(value::truth(&self.value(operand)).negated())]
            }
            NodeKind::MemberAccess { target, member, .. } => {
                let target = self.value(target);
                member.split('.').fold(target, |value, name| self.property(value, name))
            }
            NodeKind::InvokeMember { target, member, args, .. } => {
                self.method(target, member, args)
            }
            NodeKind::Index { target, index } => {
                let (items, index) = (self.value(target), value::text(&self.value(index)));
                item_at(&items, &index).unwrap_or_else(unknown)
            }
            NodeKind::Unary { operand, .. } | NodeKind::PostfixUnary { operand, .. } => {
                self.value(operand);
                if let Some(name) = super::variable_name(operand) {
                    self.variables.remove(&name);
                }
                unknown()
            }
            _ if is_statement(node) => {
                let passed = self.passed.clone();
                self.with_output(|it| it.statement(node, &passed)).1
            }
            NodeKind::Ternary { .. } => {
                node.for_each_child(&mut |part| drop(self.value(part)));
                unknown()
            }
            _ => unknown(),
        }
    }

    pub(super) fn variable(&self, name: &str) -> Value {
        let environment =
            |name: &str| self.shell.state.variables.get(name).map(|text| string(&**text));
        let value = match name {
            "true" | "false" => Some(boolean(Some(name == "true"))),
            "null" => Some(Vec::new()),
            "pwd" => Some(vec![Item::File(self.shell.state.dir.clone())]),
            "home" | "env:userprofile" => environment("HOME"),
            "psitem" => self.variables.get("_").cloned(),
            _ => match name.strip_prefix("env:") {
                Some(name) => environment(&name.to_uppercase()),
                None => self.variables.get(name).cloned(),
            },
        };
        value.unwrap_or_else(unknown)
    }

    pub(super) fn property(&self, value: Value, name: &str) -> Value {
        let name = name.to_lowercase();
        let of = |item: Item| match item {
            Item::File(path) => self.property_of_file(&path, &name),
            Item::Table(entries) => {
                Some(entries.into_iter().find(|(key, _)| key.to_lowercase() == name)?.1)
            }
            _ => None,
        };
        if name == "count" {
            unknown()
        } else {
            value.into_iter().flat_map(|item| of(item).unwrap_or_else(unknown)).collect()
        }
    }

    fn property_of_file(&self, path: &Path, name: &str) -> Option<Value> {
        let part = |part: Option<&std::ffi::OsStr>| {
            part.unwrap_or_default().to_string_lossy().into_owned()
        };
        Some(match name {
            "fullname" | "path" | "providerpath" | "pspath" => {
                string(Item::File(path.into()).text())
            }
            "name" => string(part(path.file_name())),
            "basename" => string(part(path.file_stem())),
            "extension" => {
                string(path.extension().map_or(String::new(), |it| format!(".{}", it.display())))
            }
            "directory" | "directoryname" | "parent" => {
                vec![Item::File(PathBuf::from(path.parent()?))]
            }
            "psiscontainer" => boolean(Some(self.shell.machine.is_dir(path))),
            _ => return None,
        })
    }

    fn method(&mut self, target: &Node, member: &str, arguments: &[Node]) -> Value {
        // The parser leaves `a.b.Trim` in one piece.
        let mut names: Vec<_> = member.split('.').collect();
        let name = names.pop().unwrap_or_default();
        let object = self.value(target);
        let object = names.into_iter().fold(object, |value, name| self.property(value, name));
        let arguments = arguments.iter().flat_map(elements);
        let arguments: Vec<_> = arguments.map(|node| self.captured(|it| it.value(node))).collect();
        if let NodeKind::TypeExpression(class) = &target.kind {
            return Method::named(class.trim_matches(['[', ']']), name)
                .map_or_else(unknown, |method| self.call_method(method, arguments));
        }
        object
            .into_iter()
            .flat_map(|item| {
                self.method_of_text(&item, &name.to_lowercase(), &arguments).unwrap_or_else(unknown)
            })
            .collect()
    }
}

/// A lone item may be a text, whose index picks a letter or a line.
fn item_at(items: &[Item], index: &str) -> Option<Value> {
    let item = items.get(index.parse::<usize>().ok()?).filter(|_| items.len() > 1)?;
    Some(vec![item.clone()])
}

/// The parser nests a list to the right.
fn elements(mut node: &Node) -> Vec<&Node> {
    let mut elements = Vec::new();
    while let NodeKind::ArrayLiteral(pair) = &node.kind
        && let Some((last, others)) = pair.split_last()
    {
        elements.extend(others);
        node = last;
    }
    elements.push(node);
    elements
}

fn is_statement(node: &Node) -> bool {
    use NodeKind::*;
    matches!(
        node.kind,
        Script(_)
            | Pipeline(_)
            | PipelineChain { .. }
            | Command { .. }
            | Assignment { .. }
            | If { .. }
            | ForEach { .. }
            | Try { .. }
    )
}
