//! Secrets that have no known shape, and are known by the name that they are stored under.

use super::{Words, host, secret};

/// A name that ends in one of these words holds a secret.
const SECRET_ENDINGS: Words =
    Words("token secret password passwd passphrase pgpassword apikey authtoken pat");
/// A `key` or a `pass` is a secret only after one of these words. A `CACHE_KEY` is none.
const QUALIFIERS: Words = Words(
    "api secret private access auth signing encryption master license role admin app client \
    account deploy session db database smtp mail mysql postgres redis root",
);
/// A name with one of these words holds something public, a flag or a made-up value.
const HARMLESS_WORDS: Words =
    Words("public publishable anon has is use page next cancel fake dummy mock test example");
/// A value with one of these words is a placeholder, or a default that everyone knows.
const PLACEHOLDER_WORDS: Words = Words(
    "your example sample changeme change replace placeholder redacted dummy fake todo here test \
    dev local postgres password admin root true false null none",
);
/// A value that starts like this is encrypted, refers to a store of secrets, or is a key meant for
/// browsers.
const PUBLIC_STARTS: Words =
    Words("encrypted: ENC[ op:// vault: pk_live_ pk_test_ phc_ sb_publishable_");
/// A value with fewer bytes than this is taken for a placeholder and not a secret.
const SHORTEST_VALUE: usize = 6;

/// The words of a name such as `apiKey`, `API_KEY` or `api-key`, in small letters.
fn words_of(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut follows_small_letter = false;
    for character in name.chars() {
        if follows_small_letter && character.is_ascii_uppercase() {
            spaced.push(' ');
        }
        follows_small_letter = character.is_ascii_lowercase();
        let is_letter = character.is_ascii_alphabetic();
        spaced.push(if is_letter { character.to_ascii_lowercase() } else { ' ' });
    }
    spaced.split_whitespace().map(Into::into).collect()
}

/// Whether a variable or a setting of this name holds a secret.
pub fn is_secret_name(name: &str) -> bool {
    let words = words_of(name);
    let words: Vec<_> = words.iter().map(String::as_str).collect();
    let is_secret = match words[..] {
        [.., qualifier, "key" | "pass" | "pwd"] | [.., qualifier, "key", "base" | "data"] => {
            QUALIFIERS.has(qualifier)
        }
        [.., last] => SECRET_ENDINGS.has(last),
        [] => false,
    };
    is_secret && !words.iter().any(|word| HARMLESS_WORDS.has(word))
}

/// Whether a search for this pattern looks for secrets, as `grep -i 'key\|token'` does.
pub fn is_sought_by(pattern: &str) -> bool {
    let is_loose_word = |word: &str| Words("key keys pass tokens secrets").has(word);
    pattern.split('|').any(|choice| match &words_of(choice)[..] {
        [word] if is_loose_word(word) => true,
        _ => is_secret_name(choice),
    })
}

/// The values of the secrets that one line of a credentials file sets.
pub fn values_on(line: &str) -> Vec<&str> {
    // A connection string holds settings of its own, as in `Server=db;Password=…`.
    let inner = line.split([';', '&', '?']).skip(1);
    let settings = line.split([',', '{']).chain(inner).filter_map(secret_of_setting);
    settings.chain(password_in_url(line)).chain(secret::token_values(line)).collect()
}

/// Like [`values_on`], but only the values that no person would have made up. In a file that is not
/// meant for secrets, a `password` may as well be the label of a field.
pub fn generated_values_on(line: &str) -> Vec<&str> {
    let settings = line.split([',', '{']).filter_map(|setting| {
        let names_secret = is_secret_name(setting.split(['=', ':']).next()?);
        secret_of_setting(setting).filter(|value| names_secret && secret::is_random(value))
    });
    settings.chain(secret::token_values(line)).collect()
}

/// The value of a `name=value` or `name: value` pair, if that is a real secret.
fn secret_of_setting(setting: &str) -> Option<&str> {
    let (name, value) = setting.split_once('=').or_else(|| setting.split_once(':'))?;
    // Base64 ends in `=`, so that sign may come after the colon of `name: value`.
    let (name, value) = match setting.split_once(": ").or_else(|| setting.split_once("\":")) {
        Some((before, after)) if before.len() < name.len() => (before, after),
        _ => (name, value),
    };
    let value = value.split(" #").next().unwrap_or(value).trim_matches([' ', '"', '\'', '}', '\r']);
    let words = words_of(name);
    let may_be_key = words.last().is_some_and(|last| last == "key" || last == "auth")
        && !words.iter().any(|word| HARMLESS_WORDS.has(word));
    let is_secret = (is_secret_name(name) && !is_placeholder(value))
        || (may_be_key && secret::is_random(value));
    (is_secret && !PUBLIC_STARTS.open(value)).then_some(value)
}

/// The password in an address such as `postgres://me:secret@db/shop`, unless the host is this machine.
fn password_in_url(line: &str) -> Option<&str> {
    let (login, server) = line.split_once("://")?.1.split_once('@')?;
    let (user, password) = login.split_once(':').filter(|_| !login.contains(['/', ' ']))?;
    let is_local = host::is_this_machine(server);
    (!is_local && user != password && !is_placeholder(password)).then_some(password)
}

fn is_placeholder(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    value.len() < SHORTEST_VALUE
        || value.starts_with(['$', '<', '%', '*', '['])
        || value.ends_with("...")
        || lower == "secret"
        || lower.contains("xxx")
        || lower.split(['-', '_', ' ', '.']).any(|word| PLACEHOLDER_WORDS.has(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_tells_whether_it_holds_a_secret() {
        for name in Words("GH_TOKEN PAYMENT_API_KEY DB_PASS _authToken SECRET_KEY_BASE").iter() {
            assert!(is_secret_name(name), "{name}");
        }
        for name in Words("PATH PWD PASS KEY CACHE_KEY MAX_TOKENS TOKEN_FILE HAS_TOKEN").iter() {
            assert!(!is_secret_name(name), "{name}");
        }
    }

    #[test]
    fn a_line_shows_a_secret_only_with_a_real_value() {
        for (line, is_secret) in [
            ("export DB_PASSWORD='w1nter-Moon'", true),
            ("aws_secret_access_key = k3Jd9sLq", true),
            ("    client-key-data: TFMwdExTMUNS==", true),
            (r#"{"user":"me","accessToken":"k3Jd9sLq"}"#, true),
            ("URL=postgres://shop:k3Jd9sLq@db.internal/shop", true),
            ("URL=postgres://shop:k3Jd9sLq@localhost/shop", false),
            ("API_KEY=your-key-here", false),
            ("API_KEY=${API_KEY}", false),
            ("DB_PASSWORD=postgres", false),
            ("API_KEY=\"encrypted:BDqDBibm4wsYqMpCjTQ6BsDHmMadg9K3\"", false),
            ("API_KEY=op://shop/payments/key", false),
            ("CONN=Server=db;User Id=sa;Password=k3Jd9sLq;", true),
            ("URL=jdbc:mysql://db/shop?user=me&password=k3Jd9sLq", true),
            ("API_KEY=sk-ant-...", false),
            ("API_KEY=", false),
            ("PORT=3000", false),
        ] {
            assert_eq!(!values_on(line).is_empty(), is_secret, "{line}");
        }
    }
}
