//! Showing what `learn` proposes, each statement beside its rules, and taking the user's decision.

use std::io::Write;

use super::output::{BAD, CAUTION, FAINT, GOOD, STRONG, plain, say, styled};
use crate::check::table;
use crate::event::Action;
use crate::learn::history::{self, Record};
use crate::learn::{Proposal, Source};
use crate::project::{Project, ProjectRule};
use crate::repo::World;
use crate::rule::{Directive, Rule};
use crate::text::{code_span, one_line};

const STATEMENT_CHARACTERS: usize = 400;
const EXAMPLE_CHARACTERS: usize = 80;
const CHOICES: &str =
    "Accept? [Y]es, [w]arn only, [u]nless I ask, [s]kip, [a]ll the rest, [q]uit: ";

pub struct Review<'a> {
    /// Those that take something away come first.
    open: Vec<Proposal>,
    /// Those that change nothing.
    settled: Vec<Proposal>,
    sources: &'a [Source],
    commits: Record,
    conversations: Record,
}

impl<'a> Review<'a> {
    pub fn new(
        mut proposals: Vec<Proposal>,
        sources: &'a [Source],
        project: &Project,
        world: &World,
    ) -> Self {
        let stated = |it: &Proposal| {
            let (origin, line) = (&sources[it.source].origin, it.line);
            let rules = it
                .directives
                .iter()
                .map(|directive| Rule::new(directive.clone(), String::new(), line));
            rules.map(|rule| ProjectRule { rule, origin: origin.clone() }).collect::<Vec<_>>()
        };
        let rules: Vec<_> = proposals.iter().flat_map(stated).collect();
        let conversations = if rules.is_empty() {
            Record::default()
        } else {
            history::conversations(project, rules.clone(), world)
        };
        let commits = history::commits(project, rules, world);
        for directive in proposals.iter_mut().flat_map(|it| &mut it.directives) {
            if directive.action == Action::Deny && commits.refuses_many(&directive.id()) {
                directive.action = Action::Warn;
            }
        }
        let mut review =
            Self { open: Vec::new(), settled: Vec::new(), sources, commits, conversations };
        let (settled, mut open): (_, Vec<_>) =
            proposals.into_iter().partition(|it| it.directives == review.current(it));
        open.sort_by_key(|it| review.lost(it).is_empty());
        (review.open, review.settled) = (open, settled);
        review
    }

    fn current(&self, proposal: &Proposal) -> Vec<Directive> {
        let source = &self.sources[proposal.source];
        source.replaceable(&source.statements[&proposal.line])
    }

    /// The rules that hold now, and would be removed or softened.
    fn lost(&self, proposal: &Proposal) -> Vec<Directive> {
        let is_kept = |old: &Directive| {
            proposal.directives.iter().any(|new| new.id() == old.id() && new.action >= old.action)
        };
        self.current(proposal).into_iter().filter(|old| !is_kept(old)).collect()
    }

    /// Shows them all, and returns them all.
    pub fn shown(mut self) -> Vec<Proposal> {
        (0..self.open.len()).for_each(|position| self.show(position));
        say("");
        self.open.append(&mut self.settled);
        self.open
    }

    /// Those that the user accepts. `None` if they give up.
    pub fn with_user(mut self) -> std::io::Result<Option<Vec<Proposal>>> {
        let (mut skipped, mut takes_rest) = (Vec::new(), false);
        for position in 0..self.open.len() {
            self.show(position);
            let choice = if takes_rest { 'y' } else { choice()? };
            let softest = match choice {
                'q' => return Ok(None),
                'w' => Action::Warn,
                'u' => Action::Ask,
                _ => Action::Deny,
            };
            // To soften a removal is to keep the rule, softened.
            if softest != Action::Deny && self.open[position].directives.is_empty() {
                self.open[position].directives = self.current(&self.open[position]);
            }
            self.open[position]
                .directives
                .iter_mut()
                .for_each(|it| it.action = it.action.min(softest));
            skipped.push(choice == 's');
            takes_rest |= choice == 'a';
        }
        say("");
        let kept = self.open.into_iter().zip(skipped).filter(|(_, is_skipped)| !is_skipped);
        Ok(Some(kept.map(|(proposal, _)| proposal).chain(self.settled).collect()))
    }

    fn show(&self, position: usize) {
        let proposal = &self.open[position];
        let source = &self.sources[proposal.source];
        let statement = &source.statements[&proposal.line];
        let above = statement.above.first().and_then(|line| source.statements.get(line));
        let above = above
            .map(|it| format!("  {}", one_line(&it.quote.text, EXAMPLE_CHARACTERS)))
            .unwrap_or_default();
        say(styled(
            FAINT,
            &format!(
                "\n[{}/{}] {}:{}{above}",
                position + 1,
                self.open.len(),
                source.name,
                proposal.line
            ),
        ));
        say(styled(STRONG, &one_line(&statement.quote.text, STATEMENT_CHARACTERS)));
        for old in self.lost(proposal) {
            let is_softened = proposal.directives.iter().any(|new| new.id() == old.id());
            say(styled(
                BAD,
                &format!("  - {old} ({})", if is_softened { "softened" } else { "removed" }),
            ));
        }
        for directive in &proposal.directives {
            say(format_args!("  {} {}", styled(GOOD, "+"), plain(&directive.to_string())));
            let id = directive.id();
            let commits =
                self.commits.describe(&id, "commit").map(|it| format!("would have refused {it}"));
            let calls = self
                .conversations
                .describe(&id, "step")
                .map(|it| format!("in your conversations, it would have met {it}"));
            commits
                .into_iter()
                .chain(calls)
                .for_each(|line| say(styled(CAUTION, &format!("      {line}"))));
        }
        let examples: Vec<_> = proposal
            .stops
            .iter()
            .map(|line| code_span(&one_line(line, EXAMPLE_CHARACTERS)))
            .collect();
        let by_kind =
            proposal.directives.first().map(|it| table::of(&it.kind).about().stops.to_owned());
        let stops = if examples.is_empty() { by_kind } else { Some(examples.join(", ")) };
        stops.into_iter().for_each(|stops| say(styled(FAINT, &format!("    stops {stops}"))));
    }
}

/// The first letter of the user's answer. The end of the input is "quit".
fn choice() -> std::io::Result<char> {
    loop {
        write!(std::io::stdout(), "{CHOICES}")?;
        std::io::stdout().flush()?;
        let Some(line) = std::io::stdin().lines().next().transpose()? else { return Ok('q') };
        match line.trim().to_lowercase().chars().next().unwrap_or('y') {
            'n' => return Ok('s'),
            letter if "ywusaq".contains(letter) => return Ok(letter),
            _ => {}
        }
    }
}
