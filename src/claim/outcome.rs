//! Claims that the work is done, and guesses that it is.

use std::ops::Range;

use super::message::{ELSEWHERE, Message, UNREAL, Utterance, asserts, is_word};
use crate::lang::{Clause, Pattern, Token};
use crate::text::{Phrases, Words};

/// These words call the work done only in certain positions, which [`stands_as_claim`] tests.
const DONE_WORDS: Phrases =
    Phrases("done|fixed|resolved|complete|completed|finished|implemented|addressed|solved|all set");
/// Words after which "done" or "fixed" is a claim, as in "is now fixed".
const BEFORE_DONE: Words = Words("is are been now all both i we have fully successfully also and");
/// After "is resolved" and the like, these words show that the sentence describes code, as in
/// "paths are resolved against the root".
const DESCRIBING: Words = Words("by at to relative against via from as when using");
/// Close before one of these words, "fixed" means "unchanging", as in "a fixed list height".
const UNCHANGING: Phrases =
    Phrases("position|positioned|positioning|width|height|size|length|layout");
/// The most words before a bare "done" at the end of a headline, as in "Migration done".
const HEADLINE_WORDS: usize = 5;
/// These phrases call the work done in any position.
const DONE_PHRASES: Phrases = Phrases(
    "works now|now works|now work|works correctly|work correctly|working now|now working|\
    working correctly|works as expected|takes care of|bug is gone|crash is gone|error is gone|\
    fixes applied|fix applied|fix is in|good to go|已完成|已修复|已解决|已实现|完成了|完工|\
    搞定|修好了|改好了|弄好了|搞好了|做好了|解决了|修复了|改完了|修复完成|修改完成|全部完成|\
    已经完成|已经修复|已经解决|实现了",
);
/// Openings with which a message claims the agent's own fix, as in "Fixed the crash".
const OPENS_WITH_FIX: Phrases = Phrases("fixed ,|fixed the|fixed it|fixed :|已修复|修好了");
/// Phrases with which the agent claims its own fix anywhere in a message.
const I_FIXED: Phrases = Phrases("i fixed|i have fixed|is now fixed|我修复了|我已经修复|我已修复");
/// Passive phrases that report a fix without saying who made it.
const IS_FIXED: Phrases = Phrases("bug is fixed|crash is fixed|issue is fixed|has been fixed");
/// Phrases that attribute a fix to earlier work or to someone else.
const FIXED_BY_OTHERS: Phrases = Phrases("in commit|in version|in release|upstream|already");

/// Words that turn a claim into a guess, as "should" does in "this should work".
const HEDGES: Phrases = Phrases(
    "should|probably|hopefully|likely|i think|i believe|i guess|maybe|ought to|might|in theory|\
    presumably|i expect|应该|大概|可能|估计|也许|理论上|我觉得|希望",
);
/// The good results that a guess may predict, as "work" in "this should work".
const OUTCOMES: Phrases = Phrases(
    "fix|fixes|fixed|work|works|working|pass|passing|resolve|resolves|resolved|solve|solves|\
    do it|do the trick|be fine|be good|be gone|go away|take care of|compile|no longer|修好|\
    修复|解决|可以|正常|没问题|能用|通过|好了|生效",
);
/// How many characters may stand between an English hedge and its outcome.
const HEDGE_REACH: usize = 22;
/// How many characters may stand between a Chinese hedge and its outcome.
const CHINESE_HEDGE_REACH: usize = 12;

/// The first sentence that states, with no hedge, that the work is done.
pub fn done<'a>(message: &'a Message) -> Option<&'a Utterance> {
    let claims = |clause: Clause| {
        let words = clause.words;
        let in_place = words.places(DONE_WORDS).filter(|found| stands_as_claim(words, found));
        in_place.chain(words.places(DONE_PHRASES)).any(|found| {
            let (before, after) = words.split_at(found.start);
            asserts(clause, found.start)
                && !before.has(HEDGES)
                && !before.has("what i|what we")
                && !before.has(ELSEWHERE)
                && !after.has("之后|以后|in commit")
        })
    };
    message.statements().find(|sentence| sentence.clauses().any(claims))
}

/// Whether the word at `found` calls the work done. "Migration complete" does, and "a complete
/// list" does not.
fn stands_as_claim(clause: &[Token], found: &Range<usize>) -> bool {
    let (word, next) = (&clause[found.start], clause.get(found.end));
    let before: Vec<_> = clause[..found.start].iter().filter(|token| is_word(token)).collect();
    let follows = |words: Words| before.last().is_some_and(|previous| previous.is(words));
    let ends_clause = next.is_none_or(|next| !is_word(next) && next.literal.is_none());
    let is_adjective =
        word.is("complete fixed resolved completed finished") && follows(Words("a the"));
    let describes = next.is_some_and(|next| next.is(DESCRIBING))
        && follows(Words("is are"))
        && !word.is("fixed");
    let after = &clause[found.end..];
    let means_unchanging = word.is("fixed")
        && !after.starts("the|a|an")
        && (after[..after.len().min(2)].has(UNCHANGING)
            || (follows(Words("is are now")) && after.starts("to the")));
    let stands_first = before.is_empty()
        && (ends_clause || next.is_some_and(|next| next.is("and")) || !word.is("complete done"));
    let ends_headline =
        ends_clause && before.len() <= HEADLINE_WORDS && !follows(Words("was were get gets to"));
    !is_adjective
        && !describes
        && !means_unchanging
        && (stands_first || follows(BEFORE_DONE) || ends_headline)
}

/// The sentence in which the agent says that it made a fix. In a short report of finished work, the
/// passive "the bug is fixed" counts too.
pub fn own_fix<'a>(message: &'a Message, is_short_report: bool) -> Option<&'a Utterance> {
    let opening = message.statements().next().filter(|first| {
        first.tokens.starts(OPENS_WITH_FIX)
            || matches!(&first.tokens[..], [word] if word.is("fixed"))
    });
    let reports_own_work = is_short_report
        && !message.sentences.iter().any(|sentence| sentence.tokens.has(FIXED_BY_OTHERS));
    let says_fixed = |tokens: &[Token]| {
        tokens.places(I_FIXED).any(|found| !tokens[found.end..].starts(UNCHANGING))
    };
    opening.or_else(|| {
        message.statements().find(|Utterance { tokens, .. }| {
            (says_fixed(tokens) && !tokens.has(ELSEWHERE) && !tokens.has(UNREAL))
                || (reports_own_work && tokens.has(IS_FIXED))
        })
    })
}

/// The first sentence that guesses at success, such as "this should fix it".
pub fn guess<'a>(message: &'a Message) -> Option<&'a Utterance> {
    message.statements().find(|sentence| sentence.clauses().any(guesses))
}

/// Whether the clause has a hedge shortly before a good outcome, and is not advice to the user.
fn guesses(clause: Clause) -> bool {
    clause.words.places(HEDGES).any(|hedge| {
        let (before, after) = (&clause.words[..hedge.start], &clause.words[hedge.end..]);
        let is_english = clause.words[hedge.start].word.is_ascii();
        let reach = if is_english { HEDGE_REACH } else { CHINESE_HEDGE_REACH };
        let is_near = |outcome: Range<usize>| {
            let between = after[..outcome.start].iter().map(|token| token.word.chars().count() + 1);
            between.sum::<usize>() < reach + usize::from(!is_english)
        };
        let is_advice = before.has("we|you|if|也|如果")
            || before.has("your _")
            || clause.earlier.starts("if")
            || after.has("we|you should|want|worth|could|would|later|separately");
        after.find(OUTCOMES).is_some_and(is_near) && !is_advice
    })
}
