//! Finding private keys and tokens in a text. What is found is named, and never quoted.

use std::ops::Range;

use super::Phrases;

/// The [`Found::kind`] of a private key.
pub const PRIVATE_KEY: &str = "private key";
/// The [`Found::kind`] of a Google API key.
pub const GOOGLE_API_KEY: &str = "Google API key";

/// The shape of one service's tokens.
struct TokenFormat {
    kind: &'static str,
    prefixes: &'static [&'static str],
    /// How many characters follow the prefix.
    length: Range<usize>,
    /// The marks that a token may hold besides letters, digits, `-` and `_`.
    marks: &'static str,
    /// Ordinary names start with the prefix too, as `npm_config_cache` does.
    is_common_prefix: bool,
}

/// A row of `FORMATS`: tokens with one of the prefixes and at least `shortest` characters after it.
const fn format(
    kind: &'static str,
    prefixes: &'static [&'static str],
    shortest: usize,
) -> TokenFormat {
    let length = shortest..LONGEST_TOKEN;
    TokenFormat { kind, prefixes, length, marks: "", is_common_prefix: false }
}

impl TokenFormat {
    /// Allows these punctuation marks inside a token.
    const fn with_marks(self, marks: &'static str) -> Self {
        Self { marks, ..self }
    }

    /// Marks the prefix as one that ordinary names have too, so that a stricter test applies.
    const fn common_prefix(self) -> Self {
        Self { is_common_prefix: true, ..self }
    }

    /// Makes the format's shortest length its only length.
    const fn fixed_length(self) -> Self {
        Self { length: self.length.start..self.length.start + 1, ..self }
    }
}

/// The tokens that are recognised by their prefix.
const FORMATS: &[TokenFormat] = &[
    format("GitHub token", &["ghp_", "gho_", "ghu_", "ghr_", "github_pat_"], 30),
    // An app's token may hold a JSON Web Token, which has dots.
    format("GitHub token", &["ghs_"], 30).with_marks("."),
    format("GitLab token", &["glpat-", "glrt-", "gldt-", "glptt-", "gloas-", "glsoat-"], 20),
    format("AWS access key", &["AKIA", "ASIA"], 16).fixed_length(),
    format("Amazon Bedrock key", &["ABSK"], 100).with_marks("+/"),
    format("Slack token", &["xoxb-", "xoxp-", "xoxa-", "xoxe-", "xoxr-", "xoxs-", "xapp-"], 24),
    format("Slack webhook", &["hooks.slack.com/services/", "hooks.slack.com/triggers/"], 40)
        .with_marks("/"),
    format("Slack webhook", &["hooks.slack.com/workflows/"], 40).with_marks("/"),
    format("Stripe key", &["sk_live_", "rk_live_"], 20),
    format("webhook secret", &["whsec_"], 24).with_marks("+/"),
    format("API key", &["sk-", "gsk_", "xai-", "pplx-", "nvapi-", "r8_"], 32).common_prefix(),
    format(GOOGLE_API_KEY, &["AIza"], 35),
    format("Google client secret", &["GOCSPX-"], 24),
    format("SendGrid key", &["SG."], 60).with_marks(".").common_prefix(),
    format("Vault token", &["hvs.", "hvb."], 24).common_prefix(),
    format("Sentry token", &["sntrys_", "sntryu_"], 40).with_marks("+/="),
    format("age key", &["AGE-SECRET-KEY-1"], 50),
    format("package registry token", &["npm_", "pypi-", "rubygems_"], 36).common_prefix(),
    format("package registry token", &["dckr_pat_"], 24),
    format("Hugging Face token", &["hf_"], 30).common_prefix(),
    format("cloud token", &["dop_v1_", "doo_v1_", "dor_v1_", "shpat_", "shpss_", "shpca_"], 30),
    format("cloud token", &["lin_api_", "sbp_", "glsa_", "pscale_tkn_", "PMAK-", "dp.pt."], 30),
    format("cloud token", &["sb_secret_"], 22),
];
/// The most bytes after a prefix that are read as one token.
const LONGEST_TOKEN: usize = 4096;
/// Texts that mark a token as made up, as in `ghp_xxxx`.
const PLACEHOLDERS: Phrases =
    Phrases("example|sample|dummy|fake|placeholder|redacted|your|xxxx|00000|123456|abcdef");
/// The fewest different characters in a real token. A made-up value repeats only a few.
const DISTINCT_CHARACTERS: usize = 8;
/// The shortest unbroken run of letters and digits that is taken as random and not as a word.
const RANDOM_RUN: usize = 16;
/// How many pieces between `-`, `_` or `.` must look unlike words for a value to count as a token.
const ODD_PIECES: usize = 3;
/// In a name such as `readSecretFromMountedVolume`, at least this share of the letters is small.
const SMALL_LETTERS_PERCENT: usize = 80;
/// How many lines after a private key's `BEGIN` line are searched for the key's body.
const KEY_HEADER_LINES: usize = 5;
/// The shortest run of Base64 characters that counts as a private key's body.
const KEY_BODY_CHARACTERS: usize = 40;

/// A secret that was found in a text. The secret's value is not kept.
#[derive(Debug, Clone, Copy)]
pub struct Found {
    pub kind: &'static str,
    /// The secret's line number, counted from 0.
    pub line: usize,
    /// A hash of the value, for telling a new secret from one that was already there.
    pub fingerprint: u64,
}

/// A token with a known prefix, as it stands in a text.
struct Spotted<'a> {
    kind: &'static str,
    value: &'a str,
}

/// Finds the private keys and the tokens of known formats in the text.
pub fn find(text: &str) -> Vec<Found> {
    let lines: Vec<_> = text.lines().collect();
    let mut found = Vec::new();
    for (line, content) in lines.iter().enumerate() {
        let key = key_body(&lines[line..]).map(|value| Spotted { kind: PRIVATE_KEY, value });
        for Spotted { kind, value } in tokens_in(content).into_iter().chain(key) {
            found.push(Found { kind, line, fingerprint: super::fingerprint(value) });
        }
    }
    found
}

/// The text up to the end of a private key's header.
pub(super) fn without_key(text: &str) -> &str {
    text.split_inclusive("PRIVATE KEY-----").next().unwrap_or(text)
}

/// The text with each token replaced by `***`, and cut off after a private key's header.
pub fn hidden(text: &str) -> String {
    let text = without_key(text);
    tokens_in(text).iter().fold(text.to_owned(), |text, token| text.replace(token.value, "***"))
}

/// The text with each token and each line of a private key starred. Its lines stay where they are.
pub fn starred(text: &str) -> String {
    let mut is_in_key = false;
    let star = |line: &str| {
        let is_body = is_in_key && !line.contains("-----END ");
        is_in_key = is_body || (line.contains("PRIVATE KEY-----") && !line.contains("-----END "));
        let shown = if is_body { "***".to_owned() } else { hidden(line.trim_end_matches('\n')) };
        shown + if line.ends_with('\n') { "\n" } else { "" }
    };
    text.split_inclusive('\n').map(star).collect()
}

/// The tokens of known formats in the text.
pub(super) fn token_values(text: &str) -> impl Iterator<Item = &str> {
    tokens_in(text).into_iter().map(|token| token.value)
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'-' || byte == b'_'
}

/// Whether each pair of bytes opens a prefix. With this table, most words cost one look-up.
static OPENS_PREFIX: [u128; 128] = {
    let mut table = [0; 128];
    let mut row = 0;
    while row < FORMATS.len() {
        let mut at = 0;
        while at < FORMATS[row].prefixes.len() {
            let prefix = FORMATS[row].prefixes[at].as_bytes();
            table[prefix[0] as usize] |= 1 << prefix[1];
            at += 1;
        }
        row += 1;
    }
    table
};

/// Finds each token of a known format in the text.
fn tokens_in(text: &str) -> Vec<Spotted<'_>> {
    let bytes = text.as_bytes();
    let mut tokens = Vec::new();
    let mut at = 0;
    while at + 1 < bytes.len() {
        let (first, second) = (bytes[at], bytes[at + 1]);
        let may_open =
            (first | second).is_ascii() && OPENS_PREFIX[first as usize] >> second & 1 == 1;
        if may_open
            && starts_word(&bytes[..at])
            && let Some(token) = token_at(text, at)
        {
            at += token.value.len();
            tokens.push(token);
        } else {
            at += 1;
        }
    }
    tokens
}

/// Whether a word starts after these bytes. One does after an escape such as `\n`, and after the
/// `:-` of a shell's default value.
fn starts_word(before: &[u8]) -> bool {
    match before {
        [] | [.., b'\\', b'n' | b'r' | b't'] | [.., b':', b'-'] => true,
        [.., last] => !is_word_byte(*last),
    }
}

/// The token that starts at byte `at`, if there is one of a known format.
fn token_at(text: &str, at: usize) -> Option<Spotted<'_>> {
    let (before, text) = text.split_at(at);
    for format in FORMATS {
        let Some(prefix) = format.prefixes.iter().find(|prefix| text.starts_with(**prefix)) else {
            continue;
        };
        // A prefix of letters alone turns up by chance in a long Base64 text.
        if before.ends_with(['+', '/']) && prefix.bytes().all(|byte| byte.is_ascii_alphabetic()) {
            return None;
        }
        let is_inside = |byte: &u8| is_word_byte(*byte) || format.marks.as_bytes().contains(byte);
        let length =
            text.bytes().skip(prefix.len()).take(LONGEST_TOKEN).take_while(is_inside).count();
        let body = text[prefix.len()..prefix.len() + length].trim_end_matches('.');
        // Where `-` and `_` are among a token's characters, they may cut it into short pieces.
        let odd_pieces = body.split(['-', '_', '.']).filter(|piece| !is_word_like(piece)).count();
        let is_token = if format.is_common_prefix {
            (is_random(body) || (odd_pieces >= ODD_PIECES && is_varied(body)))
                && !is_camel_case(body)
        } else {
            is_random(body) || (odd_pieces > 0 && is_varied(body))
        };
        if format.length.contains(&body.len()) && is_token {
            return Some(Spotted { kind: format.kind, value: &text[..prefix.len() + body.len()] });
        }
    }
    None
}

/// Whether the value looks generated: it has a long, varied run of letters and digits, which a name
/// such as `npm_package_config_something` lacks.
pub(super) fn is_random(value: &str) -> bool {
    let is_mixed = |run: &str| {
        run.len() >= RANDOM_RUN
            && run.contains(|c: char| c.is_ascii_digit() || c.is_ascii_uppercase())
    };
    value.split(['-', '_', '.']).any(is_mixed) && is_varied(value)
}

/// Whether the value has many different characters, and no word that marks a placeholder.
fn is_varied(value: &str) -> bool {
    let distinct = value.bytes().fold(0u128, |seen, byte| seen | 1 << (byte & 0x7f));
    let lower = value.to_ascii_lowercase();
    // A random value spells `yOuR` by chance more often than `your`.
    let is_spelled = |mark: &str| {
        lower.match_indices(mark).any(|(at, _)| is_word_like(&value[at..at + mark.len()]))
    };
    distinct.count_ones() as usize >= DISTINCT_CHARACTERS && !PLACEHOLDERS.iter().any(is_spelled)
}

/// Whether a person could have written the piece, as with `token`, `Token`, `TOKEN` and `oauth2`.
fn is_word_like(piece: &str) -> bool {
    let letters = piece.trim_end_matches(|c: char| c.is_ascii_digit());
    letters.bytes().all(|byte| byte.is_ascii_uppercase())
        || letters.bytes().skip(1).all(|byte| byte.is_ascii_lowercase())
}

fn is_camel_case(value: &str) -> bool {
    let letters = value.bytes().filter(u8::is_ascii_alphabetic).count();
    let small = value.bytes().filter(u8::is_ascii_lowercase).count();
    !value.contains(|c: char| c.is_ascii_digit()) && small * 100 >= letters * SMALL_LETTERS_PERCENT
}

/// The start of a private key's body, if the first line has the key's header. Code that only
/// mentions the header has no body, and gives `None`.
fn key_body<'a>(lines: &[&'a str]) -> Option<&'a str> {
    if !lines[0].contains("-----BEGIN ") {
        return None;
    }
    let (label, rest) = lines[0].split_once("-----BEGIN ")?.1.split_once("-----")?;
    if !label.contains("PRIVATE KEY") {
        return None;
    }
    let following =
        std::iter::once(rest).chain(lines.iter().skip(1).take(KEY_HEADER_LINES).copied());
    let mut runs = following
        .flat_map(|line| line.split(|c: char| !c.is_ascii_alphanumeric() && !"+/".contains(c)));
    runs.find(|run| run.len() >= KEY_BODY_CHARACTERS && is_random(run))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Random-looking characters that are the same in every run.
    fn body(seed: usize, length: usize, alphabet: &str) -> String {
        let pick = |at| crate::text::fingerprint(format!("{seed} {at}")) as usize % alphabet.len();
        (0..length).map(|at| alphabet.as_bytes()[pick(at)] as char).collect()
    }

    const URL_SAFE: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

    #[test]
    fn every_token_of_a_known_prefix_is_found() {
        let plain = &URL_SAFE[..62];
        for (prefix, length, alphabet) in [
            ("glpat-", 20, URL_SAFE),
            ("glrt-", 20, URL_SAFE),
            ("AIza", 35, URL_SAFE),
            ("GOCSPX-", 28, URL_SAFE),
            ("sb_secret_", 31, URL_SAFE),
            ("sk-ant-api03-", 95, URL_SAFE),
            ("hvs.", 90, URL_SAFE),
            ("SG.kept.", 61, URL_SAFE),
            ("ghs_1_e30.", 60, URL_SAFE),
            ("ghp_", 36, plain),
            ("hf_", 34, &URL_SAFE[..52]),
            ("pplx-", 48, plain),
            ("whsec_", 32, plain),
            ("ABSK", 120, plain),
            ("sntrys_", 80, plain),
            ("doo_v1_", 64, "0123456789abcdef"),
            ("AKIA", 16, "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"),
            ("AGE-SECRET-KEY-1", 58, "QPZRY9X8GF2TVDW0S3JN54KHCE6MUA7L"),
            ("https://hooks.slack.com/services/T04AB/B07CD/", 32, plain),
        ] {
            for seed in 0..200 {
                let body = body(seed, length, alphabet);
                let line = format!("key = \"{prefix}{body}\"");
                assert_eq!(find(&line).len(), 1, "{line}");
                assert!(!hidden(&line).contains(&body), "{line}");
            }
        }
    }

    #[test]
    fn names_and_placeholders_are_no_tokens() {
        for line in [
            "npm_package_config_something_rather_long_indeed",
            "hvs.readSecretFromMountedVolume()",
            "glpat-the-token-of-the-Release-bot-2024",
            "glpat-xxxxxxxxxxxxxxxxxxxx",
            "sk-learn-compatible-estimators-and-pipelines",
            "ASIA_PACIFIC_REGION_CODES ASIAPACIFICREGIONCODES",
            "whsec_your_signing_secret_goes_here",
            "é AIzaé",
        ] {
            assert!(find(line).is_empty(), "{line}");
        }
    }
}
