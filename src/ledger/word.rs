//! The user's word: the acts that they have asked for in this turn, and never their prompt.

use super::Ledger;
use super::entry::{Entry, Word};
use crate::claim::request::{Wish, Wishes};

impl Ledger {
    pub fn word(&self) -> Word {
        match self.last_with(Entry::WORD_NEEDLE) {
            Some(Entry::Word(word)) => word,
            _ => Word::default(),
        }
    }

    fn key(&self, wish: &Wish) -> u32 {
        self.salt.fingerprint(&format!("{:?} {}", wish.deed, wish.name))
    }

    pub fn keys(&self, wishes: &Wishes) -> Vec<u32> {
        wishes.iter().map(|wish| self.key(wish)).collect()
    }

    /// Tells of any wish whether the user has made it.
    pub fn asked(&self) -> impl Fn(Wish) -> bool {
        let asked = self.word().asked;
        move |wish| !asked.is_empty() && asked.contains(&self.key(&wish))
    }
}
