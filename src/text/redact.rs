//! Masks evident secrets in what is shown. What is stored goes through `ledger/redactor.rs`.

use super::{Words, one_line};

/// The text that is shown in place of a secret.
const MASK: &str = "***";
/// How many `=` or `:` signs in one word are tried as the end of a secret's name.
const NAMES_IN_A_WORD: usize = 8;
/// The shortest word with one of the `SECRET_PREFIXES` that is masked.
const SHORTEST_KEY: usize = 16;
/// The value of a flag or variable is masked if its name contains one of these words.
const SECRET_NAMES: Words = Words(
    "token secret password passwd pwd apikey api_key api-key _key -key \
    credential authorization cookie",
);
/// The prefixes of well-known API keys and tokens.
const SECRET_PREFIXES: Words = Words(
    "sk- sk_live_ sk_test_ rk_live_ ghp_ gho_ ghs_ ghu_ github_pat_ \
    glpat- xoxb- xoxp- AKIA ASIA AIza npm_ pypi- hf_ eyJ",
);
/// Words and flags that may be followed by a credential, as in `Bearer abc` and `-u bob:pw`.
const SECRET_FOLLOWS: Words = Words("bearer basic -u --user");
/// Programs that take a password joined to the flag `-p`, as in `mysql -psecret`.
const JOINS_PASSWORD: Words = Words("mysql mysqldump mysqladmin mariadb mariadb-dump sshpass 7z");

/// The first line of a command, shortened and masked. Later lines often hold a file's contents.
pub fn masked(command: &str, limit: usize) -> String {
    let mut lines = command.trim().lines();
    let mut previous = "";
    let first = super::secret::without_key(lines.next().unwrap_or_default());
    let (mut words, mut joins_password) = (Vec::new(), false);
    for word in first.split_whitespace().take(limit) {
        let unquoted = word.trim_start_matches(['"', '\'']);
        joins_password |= JOINS_PASSWORD.has(unquoted.rsplit('/').next().unwrap_or_default());
        words.push(match unquoted.strip_prefix("-p") {
            Some(password) if joins_password && !password.is_empty() => format!("-p{MASK}"),
            _ => mask_word(previous, word),
        });
        previous = word;
    }
    words.extend(lines.next().map(|_| "…".to_owned()));
    one_line(&words.join(" "), limit)
}

/// Masks the part of the word that looks like a secret, judging by the word and the one before it.
fn mask_word(previous: &str, word: &str) -> String {
    let previous = previous.trim_matches(['"', '\'']).to_ascii_lowercase();
    let announces =
        (previous.starts_with('-') && !previous.contains('=')) || previous.ends_with(':');
    let credentials = SECRET_FOLLOWS.has(&previous) && (!announces || word.contains(':'));
    if credentials || (announces && names_a_secret(&previous)) {
        return MASK.to_owned();
    }
    if let Some((scheme, rest)) = word.split_once("://")
        && let Some((_, host)) = rest.rsplit_once('@')
    {
        return format!("{scheme}://{MASK}@{host}");
    }
    let mut values =
        word.match_indices(['=', ':']).take(NAMES_IN_A_WORD).map(|(at, _)| word.split_at(at + 1));
    if let Some((name, _)) =
        values.find(|(name, value)| !value.is_empty() && names_a_secret(&name.to_ascii_lowercase()))
    {
        return format!("{name}{MASK}");
    }
    let mut parts = word.split(|c: char| !c.is_ascii_alphanumeric() && !"-_".contains(c));
    if parts.any(looks_like_a_key) || super::secret::token_values(word).next().is_some() {
        MASK.to_owned()
    } else {
        word.to_owned()
    }
}

fn names_a_secret(name: &str) -> bool {
    SECRET_NAMES.iter().any(|secret| name.contains(secret))
}

fn looks_like_a_key(word: &str) -> bool {
    word.len() >= SHORTEST_KEY && SECRET_PREFIXES.open(word)
}

/// A program's output with its secrets masked and its layout kept. Besides the tokens that are known
/// by their shape, these are passwords in addresses and the values of this process's secret variables.
pub fn masked_output(output: &str) -> String {
    /// Shorter values of environment variables are not masked, since ordinary text could match
    /// them.
    const SHORTEST_VALUE: usize = 8;
    let mut output = super::secret::starred(output);
    for (name, value) in std::env::vars_os() {
        let value = value.to_string_lossy();
        let is_path = std::path::Path::new(&*value).is_absolute();
        let is_secret = names_a_secret(&name.to_string_lossy().to_ascii_lowercase());
        if is_secret && !is_path && value.len() >= SHORTEST_VALUE {
            output = output.replace(&*value, MASK);
        }
    }
    let without_password = |word: &str| {
        let (scheme, rest) = word.split_once("://")?;
        let (user, host) = rest.split_once('@')?;
        (user.contains(':') && !user.contains('/')).then(|| format!("{scheme}://{MASK}@{host}"))
    };
    let words = output.split_inclusive(char::is_whitespace);
    words.map(|word| without_password(word).unwrap_or_else(|| word.to_owned())).collect()
}

#[cfg(test)]
mod tests {
    use super::masked;

    #[test]
    fn evident_secrets_are_masked() {
        for (command, stored) in [
            ("API_TOKEN=abc npm publish", "API_TOKEN=*** npm publish"),
            ("deploy --password hunter2 prod", "deploy --password *** prod"),
            ("curl -H 'Authorization: Bearer abc' x", "curl -H 'Authorization: *** *** x"),
            ("git push https://me:pw@host/r", "git push https://***@host/r"),
            ("echo ghp_0123456789abcdefghij", "echo ***"),
            ("cat > f <<EOF\nbody\nEOF", "cat > f <<EOF …"),
            ("mysql -uroot -phunter2 shop", "mysql -uroot -p*** shop"),
            ("find . -print", "find . -print"),
            ("git push -u origin main", "git push -u origin main"),
        ] {
            assert_eq!(masked(command, 200), stored);
        }
    }
}
