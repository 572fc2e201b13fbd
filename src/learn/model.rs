//! The program that answers a request: the user's client, or a command of their own.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow, bail, ensure};

use crate::client::{self, Asking, Client, Folders, Info};
use crate::text::one_line;

const OUTPUT_BYTES: u64 = 8 << 20;
const CAUSE_CHARACTERS: usize = 400;
const POLL: Duration = Duration::from_millis(50);
/// A server that the program started may hold its output open, which is then awaited only so long.
const LAST_WORDS: Duration = Duration::from_secs(2);
const OTHER_WAYS: &str = "Name another with --host or --with COMMAND, or take `rulebind learn --prompt` to any \
    model and bring its answer back with --answer FILE";

pub struct Model {
    program: Program,
    patience: Duration,
}

enum Program {
    Client(&'static Info, &'static Asking),
    Shell(String),
}

impl Model {
    pub fn shell(command: &str, patience: Duration) -> Self {
        Self { program: Program::Shell(command.to_owned()), patience }
    }

    /// The named client, or else the first that is on PATH, of those that the project uses if any is.
    pub fn client(
        named: Option<&'static dyn Client>,
        root: &Path,
        patience: Duration,
    ) -> anyhow::Result<Self> {
        let usable = |client: &'static dyn Client| {
            let info = client.info();
            which::which(info.name)
                .ok()
                .and(info.asking.as_ref())
                .map(|asking| Program::Client(info, asking))
        };
        let program = match named {
            Some(client) => {
                let Info { name, title, asking, .. } = client.info();
                ensure!(
                    asking.is_some(),
                    "{title} cannot be asked with its tools off. {OTHER_WAYS}"
                );
                usable(client).with_context(|| format!("`{name}` is not on PATH. {OTHER_WAYS}"))?
            }
            None => {
                let wired = client::ALL.iter().filter(|it| it.registration().is_wired(root));
                let found = wired.chain(client::ALL).copied().find_map(usable);
                found.with_context(|| {
                    format!("no client that can be asked is on PATH. {OTHER_WAYS}")
                })?
            }
        };
        Ok(Self { program, patience })
    }

    pub fn title(&self) -> String {
        match &self.program {
            Program::Client(info, _) => {
                format!("{} (`{}`, on your own login)", info.title, info.name)
            }
            Program::Shell(command) => format!("`{command}`"),
        }
    }

    pub fn ask(
        &self,
        request: &str,
        root: &Path,
        progress: &dyn Fn(&str),
    ) -> anyhow::Result<String> {
        let (scratch, streams) = (tempfile::tempdir()?, tempfile::tempdir()?);
        let mut command = match &self.program {
            Program::Client(info, asking) => {
                let mut command = Command::new(which::which(info.name)?);
                (asking.prepare)(&mut command, &Folders { project: root, scratch: scratch.path() })
                    .map_err(|error| {
                        anyhow!("{} was not asked: {error:#}. {OTHER_WAYS}", info.title)
                    })?;
                command
            }
            Program::Shell(line) => {
                let [shell, flag] = if cfg!(windows) { ["cmd", "/C"] } else { ["sh", "-c"] };
                let mut command = Command::new(shell);
                command.args([flag, line]).current_dir(root);
                command
            }
        };
        let (status, output, errors) = self.run(&mut command, request, streams.path(), progress)?;
        let ending = |text: &str| {
            one_line(text.trim_end().rsplit("\n\n").next().unwrap_or_default(), CAUSE_CHARACTERS)
        };
        match &self.program {
            Program::Client(info, asking) => (asking.read)(&output, &errors).map_err(|cause| {
                anyhow!(
                    "{} gave no answer: {}\nIf you are not logged in, run {}. \
                    Otherwise try again later",
                    info.title,
                    ending(&cause),
                    asking.login
                )
            }),
            Program::Shell(_) if status.success() => Ok(output),
            Program::Shell(_) => bail!(
                "{} ended with {status}: {}\nIt must read the request on standard input \
                and print the answer",
                self.title(),
                ending(&errors)
            ),
        }
    }

    /// The request is a file in `folder`, so that a program which does not read it holds nothing up.
    fn run(
        &self,
        command: &mut Command,
        request: &str,
        folder: &Path,
        progress: &dyn Fn(&str),
    ) -> anyhow::Result<(ExitStatus, String, String)> {
        let [input, output, errors] = ["request", "output", "errors"].map(|name| folder.join(name));
        std::fs::write(&input, request)?;
        command.stdin(File::open(&input)?).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child =
            command.spawn().with_context(|| format!("cannot start {}", self.title()))?;
        let copies = [keep(child.stdout.take(), &output)?, keep(child.stderr.take(), &errors)?];
        let start = Instant::now();
        let status = loop {
            if let Some(status) = child.try_wait()? {
                break status;
            }
            if start.elapsed() > self.patience {
                child.kill().and_then(|()| child.wait()).ok();
                bail!(
                    "{} was cut off after {} s. Try again, or allow more with --timeout",
                    self.title(),
                    self.patience.as_secs()
                );
            }
            progress(&format!("{} s", start.elapsed().as_secs()));
            std::thread::sleep(POLL);
        };
        let end = Instant::now();
        while !copies.iter().all(JoinHandle::is_finished) && end.elapsed() < LAST_WORDS {
            std::thread::sleep(POLL);
        }
        ensure!(
            output.metadata()?.len() <= OUTPUT_BYTES,
            "{} printed more than 8 MB, which is no answer. {OTHER_WAYS}",
            self.title()
        );
        let text = |file: &Path| {
            std::fs::read(file).map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
        };
        Ok((status, text(&output)?, text(&errors)?))
    }
}

/// Copies a stream to a file. Past the limit the pipe is closed, which ends whatever is flooding it.
fn keep(
    stream: Option<impl Read + Send + 'static>,
    path: &Path,
) -> anyhow::Result<JoinHandle<io::Result<u64>>> {
    let (stream, mut file) = (stream.context("the program has no output")?, File::create(path)?);
    Ok(std::thread::spawn(move || io::copy(&mut stream.take(OUTPUT_BYTES + 1), &mut file)))
}
