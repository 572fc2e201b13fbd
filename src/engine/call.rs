//! Around a tool: answering the call, and noting it and its result.

use std::path::Path;

use super::register_read::REGISTER_READ;
use super::{Engine, Violation, violations};
use crate::effect;
use crate::event::{Action, Tool, ToolCall, ToolResult};
use crate::ledger::Ledger;
use crate::ledger::audit::Decision;
use crate::line::Problem;
use crate::repo::shown;
use crate::text::{Phrase, masked, one_line};

/// Past this many violations, only the cause of each is given.
const EXPLAINED: usize = 8;
/// The audit log keeps this much of a call.
const CALL_CHARACTERS: usize = 200;
const ASK_THE_USER: Phrase = Phrase {
    en: "This needs the user's approval. Ask them; if they agree, they run this in their own \
        terminal: {allow}",
    zh: "这需要用户批准。请询问用户；如果同意，请用户在自己的终端运行：{allow}",
};

impl Engine<'_> {
    pub(super) fn before_tool(&mut self, call: &ToolCall) {
        let mut trace = effect::trace(&call.tool, &self.event.cwd, self.world);
        trace.tool = Some(call.name.clone());
        let state = self.state.map(|state| state.0.as_path());
        let mut found =
            violations(&trace, self.project, self.ledger, state, self.world, self.event.at);
        found.extend(self.register_reads(&trace));
        if !found.is_empty() {
            self.answer(found, &self.summary(&call.tool));
        }
        if trace.line.problem == Some(Problem::Syntax) && self.is_first_delivery() {
            let record =
                self.new_record(Decision::Unparsed, "unparsed", None, &self.summary(&call.tool));
            self.records.push((record, String::new()));
        }
        // A replayed call did run, whatever we would have said.
        let may_run =
            self.world.is_past() || !matches!(self.reply.refusal, Some((Action::Deny, _)));
        if may_run
            && !matches!(call.tool, Tool::Other { .. } | Tool::Rerun(_))
            && let Some(ledger) = self.ledger
        {
            ledger.start(&call.id, &trace, &self.occasion());
        }
    }

    pub(super) fn after_tool(&mut self, ledger: &Ledger, call: &ToolCall, result: &ToolResult) {
        let occasion = self.occasion();
        match &call.tool {
            Tool::Other { name, .. } => ledger.end_tool(&call.id, name, result, &occasion),
            Tool::Rerun(id) => ledger.end_rerun(&call.id, id, result, &occasion),
            tool => ledger.end(&call.id, result, &occasion, || {
                effect::trace(tool, &self.event.cwd, self.world)
            }),
        }
        self.give_waiting_warnings();
    }

    fn summary(&self, tool: &Tool) -> String {
        let on = |verb: &str, path: &Path| {
            let name =
                shown(&self.world.real_entry(&self.event.cwd.join(path)), &self.project.root);
            one_line(&format!("{verb} {name}"), CALL_CHARACTERS)
        };
        match tool {
            Tool::Shell { text, .. } => masked(text, CALL_CHARACTERS),
            Tool::Read(path) => on("Read", path),
            Tool::Search { paths, .. } => {
                on("Search", paths.first().map_or(Path::new(""), |path| path))
            }
            Tool::Edit { path, .. } => on("Edit", path),
            Tool::Write { path, .. } => on("Write", path),
            Tool::Rerun(name) | Tool::Other { name, .. } => one_line(name, CALL_CHARACTERS),
            Tool::Patch(text) => {
                let header = text.lines().find(|line| line.contains(" File:")).unwrap_or("Patch");
                masked(header.trim_start_matches([' ', '*']), CALL_CHARACTERS)
            }
        }
    }

    fn answer(&mut self, found: Vec<Violation>, call: &str) {
        let (warnings, stops) =
            found.into_iter().partition(|violation| violation.action == Action::Warn);
        let found = self.without_waived(stops, call);
        let Some(action) = found.iter().map(|violation| violation.action).max() else {
            return self.warn_model(warnings, call);
        };
        for violation in &found {
            let decision =
                if violation.action == Action::Ask { Decision::Ask } else { Decision::Deny };
            self.record(decision, std::slice::from_ref(violation), call);
        }
        let (explained, others) = found.split_at(found.len().min(EXPLAINED));
        let (language, asks_user) =
            (self.project.settings.language, action == Action::Ask && self.can_ask);
        let explain =
            |it: &Violation| if asks_user { it.question(language) } else { it.explanation() };
        let mut reason: Vec<_> = explained.iter().map(explain).collect();
        reason.extend(
            others.iter().map(|violation| format!("{} [{}]", violation.cause, violation.id)),
        );
        let grants =
            found.iter().map(|violation| format!("rulebind allow {} --once", violation.id));
        let allow = grants.collect::<Vec<_>>().join(" && ");
        if action == Action::Ask && !self.can_ask {
            reason.push(ASK_THE_USER.fill(language, &[("allow", allow.clone())]));
        }
        let action = if self.can_ask { action } else { Action::Deny };
        if action == Action::Deny && self.is_first_delivery() && found[0].id != REGISTER_READ {
            let titles = found.iter().map(Violation::title).collect::<Vec<_>>().join("; ");
            self.reply.notices.push(format!(
                "rulebind stopped a call: {titles}. To let it through, run: {allow}"
            ));
        }
        self.reply.refusal = Some((action, reason.join("\n\n")));
    }
}
