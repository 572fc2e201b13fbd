//! Reading a ledger into a session, starting from a saved copy of that session where one fits.
//!
//! The snapshot is only a cache. It holds the whole session, so a long conversation is judged on the
//! same facts as a short one, and deleting it changes nothing but the speed.

use std::path::Path;

use super::journal::Journal;
use super::session::Session;
use crate::project::cache;
use crate::text::fingerprint;

/// A new snapshot is saved when more bytes than this had to be read from the ledger.
const BYTES_BETWEEN_SNAPSHOTS: u64 = 32 << 10;
/// A snapshot is tied to its ledger by a fingerprint of the last bytes that it covers.
const FINGERPRINTED_BYTES: u64 = 1024;

/// A cached session, which saves reading a long ledger from its start.
#[derive(Default, serde::Serialize, serde::Deserialize)]
struct Snapshot {
    /// How many bytes of the ledger the session covers.
    length: u64,
    ledger_fingerprint: u64,
    session: Session,
}

pub fn read_session(journal: &Journal, snapshot_file: Option<&Path>) -> Session {
    let length = journal.len();
    let snapshot_file = snapshot_file.filter(|_| length > BYTES_BETWEEN_SNAPSHOTS);
    let saved = snapshot_file.and_then(|file| load(file, journal)).unwrap_or_default();

    let mut session = saved.session;
    let unread = journal.read(saved.length, length);
    let mut position = saved.length;
    for line in unread.split_inclusive(|&byte| byte == b'\n') {
        match serde_json::from_slice(line) {
            Ok(entry) => session.apply(position, entry),
            Err(_) if line.trim_ascii().is_empty() => {}
            Err(_) => session.note_lost_line(),
        }
        position += line.len() as u64;
    }

    let snapshot = Snapshot { length, ledger_fingerprint: ending(journal, length), session };
    if let Some(file) = snapshot_file
        && length - saved.length > BYTES_BETWEEN_SNAPSHOTS
        && unread.ends_with(b"\n")
    {
        cache::save(file, 0, &snapshot);
    }
    snapshot.session
}

fn load(file: &Path, journal: &Journal) -> Option<Snapshot> {
    let snapshot: Snapshot = cache::load(file, 0)?;
    let fits = snapshot.length <= journal.len()
        && snapshot.ledger_fingerprint == ending(journal, snapshot.length);
    fits.then_some(snapshot)
}

/// The fingerprint of the ledger's last bytes before position `length`.
fn ending(journal: &Journal, length: u64) -> u64 {
    fingerprint(journal.read(length.saturating_sub(FINGERPRINTED_BYTES), length))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The cache's format has no field names, so one field that is skipped when empty would make
    /// every snapshot unreadable, and nothing but the speed would show it.
    #[test]
    fn a_snapshot_can_be_read_back() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("snapshot");
        cache::save(&file, 0, &Snapshot { length: 7, ..Snapshot::default() });
        assert_eq!(cache::load::<Snapshot>(&file, 0).map(|snapshot| snapshot.length), Some(7));
    }
}
