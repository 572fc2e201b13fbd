//! Telling whether a network address points at this machine.

use std::net::IpAddr;

/// The host's name in an address such as `https://me@example.com:8080/a`, `db:5432` or `[::1]`.
pub fn name_in(address: &str) -> &str {
    /// What ends the login, host and port. More text may follow an address, and may hold another one.
    const ENDS: [char; 6] = ['/', '?', '#', ' ', '"', '\''];
    let after_scheme = address.split_once("://").filter(|(scheme, _)| !scheme.contains(ENDS));
    let rest = after_scheme.map_or(address, |(_, rest)| rest);
    let authority = rest.split(ENDS).next().unwrap_or(rest);
    let host = authority.rsplit('@').next().unwrap_or(authority);
    let name = match host.strip_prefix('[') {
        Some(ipv6) => ipv6.split(']').next(),
        None => host.split(|c: char| !c.is_alphanumeric() && !".-_".contains(c)).next(),
    };
    name.unwrap_or(host)
}

/// Whether the address names this machine, as `localhost:3000` and `http://127.0.0.1/a` do.
pub fn is_this_machine(address: &str) -> bool {
    let name = name_in(address).to_lowercase();
    match name.parse::<IpAddr>() {
        Ok(number) => number.is_loopback() || number.is_unspecified(),
        Err(_) => name == "localhost" || name.ends_with(".localhost"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_whole_name_of_the_host_counts() {
        for (address, is_local) in [
            ("localhost", true),
            ("LOCALHOST:5432/shop", true),
            ("http://me:pw@app.localhost/a", true),
            ("127.0.1.1:80", true),
            ("http://0.0.0.0:8000", true),
            ("http://[::1]:3000/a", true),
            (r#"localhost", "site": "https://me@example.com"#, true),
            ("localhost.example.com", false),
            ("https://127.0.0.1.example.com/a", false),
            ("https://localhost@example.com", false),
            ("https://example.com/?back=http://localhost", false),
        ] {
            assert_eq!(is_this_machine(address), is_local, "{address}");
        }
    }
}
