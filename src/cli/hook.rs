//! `rulebind hook`. Whatever goes wrong, the call passes, the user is told, and the status is 0.

use std::ffi::OsString;
use std::io::{Read, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

use clap::ValueEnum;
use serde_json::Value;

use super::Answer;
use crate::engine;
use crate::event::Reply;
use crate::host::Host;

const PAYLOAD_BYTES: u64 = 64 << 20;

#[derive(clap::Args)]
pub struct Arguments {
    /// The client that this entry was registered for
    #[arg(long, value_enum, default_value_t)]
    host: Host,
}

pub fn run(words: &[OsString]) -> Answer {
    std::panic::set_hook(Box::new(|_| {}));
    let registered = words
        .iter()
        .find_map(|word| Host::from_str(word.to_str()?.trim_start_matches("--host="), true).ok());
    let mut raw = Vec::new();
    let read = std::io::stdin()
        .take(PAYLOAD_BYTES)
        .read_to_end(&mut raw)
        .and_then(|_| std::io::copy(&mut std::io::stdin(), &mut std::io::sink()));
    let parsed = match read {
        Ok(0) => serde_json::from_str::<Value>(
            String::from_utf8_lossy(&raw).trim_start_matches('\u{feff}'),
        )
        .map_err(|_| "it is not JSON".to_owned()),
        Ok(_) => Err("it is past the limit of 64 MB".to_owned()),
        Err(error) => Err(error.to_string()),
    };
    let payload = parsed.as_ref().unwrap_or(&Value::Null);
    let Some(host) = Host::sender(payload, registered) else { return Ok(true) };
    let answer = || {
        parsed.as_ref().map_err(Clone::clone)?;
        Ok(host
            .event(payload, &raw)?
            .map(|event| engine::handle(&event, &host.client()))
            .unwrap_or_default())
    };
    let reply = catch_unwind(AssertUnwindSafe(answer)).unwrap_or_else(|panic| {
        let cause = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(panic.downcast_ref::<&str>().copied());
        Err(format!(
            "rulebind has a bug ({})",
            crate::text::one_line(cause.unwrap_or_default(), 60)
        ))
    });
    let reply = reply.unwrap_or_else(|cause: String| {
        let scope = format!(
            "{} {:?} {}",
            payload["session_id"],
            std::env::current_dir().ok(),
            jiff::Timestamp::now().as_second() / 86_400
        );
        let notice =
            engine::tell_once(&scope, format!("rulebind let an event pass unchecked: {cause}."));
        Reply { notices: notice.into_iter().collect(), ..Reply::default() }
    });
    if let Some(answer) =
        host.reply(payload["hook_event_name"].as_str().unwrap_or_default(), &reply)
    {
        writeln!(std::io::stdout(), "{answer}").ok();
    }
    Ok(true)
}
