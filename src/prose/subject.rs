//! Whether a ban on a piece of code is meant for all the code, or only for what is being spoken of.
//!
//! "Prices are strings: never `parseFloat`" and "no `any`" look alike. The second names a habit that
//! people ban outright. Any other name holds only where nothing near it sets a subject.

use super::ban::Order;
use super::clause::{Reading, Reason};
use super::english as en;
use super::literal::language_globs;
use super::statement::Statement;
use crate::lang::{Pattern, Token};
use crate::rule::Kind;
use crate::text::{Phrases, find_words};

/// What style guides and linters ban in a whole project, by how it starts.
const HABITS: Phrases = Phrases(
    "any|as any|as unknown|Any|Dict[str, Any]|interface{}|var|enum|namespace|goto|else if|eval|exec|\
    console|print|println!|eprintln!|dbg!|fmt.Print|fmt.Println|fmt.Printf|System.out|System.err|\
    e.printStackTrace|printStackTrace|debugger|alert|breakpoint|binding.pry|var_dump|\
    @ts-ignore|@ts-expect-error|@ts-nocheck|// @ts-ignore|// @ts-expect-error|// @ts-nocheck|\
    eslint-disable|// eslint-disable|# type: ignore|# noqa|# pragma|#[allow|#region|!important|\
    unwrap|.unwrap|expect|.expect|panic|unreachable!|todo!|unimplemented!|unsafe|except:|\
    catch (Exception|import *|export *|require|using namespace|.only|.skip|page.pause|TODO|FIXME|\
    process.env|os.environ|os.getenv|System.getenv|System.getProperty|datetime.utcnow|Object.assign",
);
/// These speak of how code is written, and of no part of the program.
const GENERAL: Phrases = Phrases(
    "use|using|prefer|instead|of|over|only|no|not|do|never|avoid|should|the|a|all|and|or|to|for|in|\
    with|what|these|this|following|project|repo|repository|codebase|code|coding|development|\
    general|global|universal|core|key|common|basic|hard|strict|strictly|mandatory|required|\
    absolute|non-negotiable|quick|reference|summary|rule|rules|guideline|guidelines|convention|\
    conventions|standard|standards|style|styles|guide|principles|practices|best|requirements|\
    constraints|notes|tips|instructions|patterns|anti-patterns|antipatterns|restricted|forbidden|\
    prohibited|banned|don'ts|pitfalls|mistakes|things|quality|consistency|syntax|formatting|\
    naming|operator|language|modern|import|imports|exports|named|modules|organization|test|tests|testing",
);

pub fn is_habit(snippet: &str) -> bool {
    HABITS.iter().any(|habit| find_words(snippet, habit).next() == Some(0))
}

/// The words that may keep the ban to a subject of their own.
pub fn narrowing<'a>(
    snippet: &str,
    order: &Order<'a>,
    statement: &'a Statement,
) -> Option<&'a [Token]> {
    if is_habit(snippet) {
        return None;
    }
    // With no verb of its own, the ban leans on what was said before and above it.
    let leaned_on = [statement.row, statement.earlier, statement.just_above()];
    let leaned_on = leaned_on.into_iter().filter(|_| order.is_implied);
    [order.before].into_iter().chain(leaned_on).map(past_general).find(|rest| !rest.is_empty())
}

/// Under "Python style" a ban on code is about that language. Under "Backend (`api/`)" it is about
/// a folder, which the heading may name from the project's root or from the file's own place.
pub fn under_headings(statement: &Statement, mut reading: Reading) -> Reading {
    if statement.tokens.has(en::EVERYWHERE) {
        return reading;
    }
    let names_folder = |heading: &&[Token]| heading.literals().iter().any(|it| it.ends_with('/'));
    for mut directive in std::mem::take(&mut reading.directives) {
        if let Kind::NeverWrite { content, files } = &mut directive.kind
            && files.is_everything()
        {
            if let Some(heading) = statement.headings().find(names_folder) {
                reading.unread = Some(Reason::Scope.at(heading));
                continue;
            }
            if content.is_of_any_language() {
                files.include = statement.headings().find_map(languages).unwrap_or_default();
            }
        }
        reading.directives.push(directive);
    }
    reading
}

/// The files of the languages that a heading names, if it says nothing more.
fn languages(heading: &[Token]) -> Option<Vec<String>> {
    let named: Vec<_> = heading.iter().filter_map(|token| language_globs(&token.word)).collect();
    (!named.is_empty() && past_general(heading).is_empty()).then(|| named.concat())
}

fn past_general(mut words: &[Token]) -> &[Token] {
    let general = format!("{GENERAL}|{}", en::SUBJECTS);
    loop {
        words = words.past(&general);
        // Marks, numbers and literals set no subject.
        let says_nothing = |token: &Token| {
            !token.word.contains(char::is_alphabetic) || language_globs(&token.word).is_some()
        };
        match words {
            [first, rest @ ..] if says_nothing(first) => words = rest,
            _ => return words,
        }
    }
}
