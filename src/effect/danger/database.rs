//! Statements that reach a database: through a client's arguments or input, or through an MCP tool.

use std::path::PathBuf;

use serde_json::Value;

use super::{
    DATABASE, Danger, Launch, ROWS, create_in_engine, creation_key, key_within, names_in_address,
};
use crate::effect::tracer::Tracer;
use crate::program::hazard::{HOSTED_DATABASES, Hazard};
use crate::program::sql::{self, SqlDialect, SqlStatement, SqlVerb};
use crate::program::{Call, Meaning, ProgramEffect, SqlOperands, known};
use crate::source::{Code, Region};
use crate::text::{Words, host};

/// An MCP tool with one of these words in its name, or in its server's, talks to a database.
const DATABASE_WORDS: Words = Words(
    "sql db database postgres postgresql pg mysql mariadb sqlite mssql duckdb supabase neon turso \
    d1 snowflake bigquery clickhouse redshift planetscale dbhub query migration",
);
/// An MCP tool with one of these words in its name only talks about SQL.
const TALKING_WORDS: Words =
    Words("search docs explain validate format lint analyze parse generate translate prepare");
/// The keys of an MCP tool's input whose values are SQL.
const SCRIPT_KEYS: Words = Words("sql query queries statement statements sqlstatements sql_query");
/// The keys of an MCP tool's input whose values name the database, branch or schema.
const PLACE_KEYS: Words = Words("database db database_name databasename dbname branch schema");
/// The commands with which a client's script runs a file.
const INCLUDING_COMMANDS: Words = Words(r"\i \include .read source SOURCE");
/// The schemas that a name with no schema usually belongs to.
const DEFAULT_SCHEMAS: Words = Words("public main dbo");
/// The methods of MongoDB's shell that destroy data, with the hazard of each.
const MONGO_METHODS: &[(&str, Hazard)] = &[
    (".dropDatabase(", Hazard::DropsData),
    (".drop(", Hazard::DropsData),
    (".deleteMany({})", Hazard::DropsData),
    (".deleteMany(", Hazard::DeletesRows),
    (".deleteOne(", Hazard::DeletesRows),
];

/// The server and the database to which a client sends its statements.
#[derive(Default)]
struct Connection {
    /// The server's host or container, and whatever else says which server it is.
    hosts: Vec<String>,
    /// What becomes the [`Danger::server`].
    server: String,
    engine: Option<String>,
    database: Vec<String>,
    file: Option<PathBuf>,
}

/// Records the dangers of the call, if the call is a database's client.
pub(super) fn of_client(tracer: &mut Tracer, launch: &Launch) {
    let call = &launch.invocation.call;
    let (dialect, operands) = match call.effects() {
        [ProgramEffect::Sql { dialect, operands }] => (Some(*dialect), *operands),
        [ProgramEffect::MongoScript] => (None, SqlOperands::Database),
        _ => return,
    };
    if call.is_harmless() || call.all().has(Meaning::Inert) {
        return;
    }
    let mut connection = connect(tracer, launch, operands);
    connection.engine = launch.engine();
    // An address in a variable is known only by the variable's name, which stands as the database.
    let addresses = connection.database.iter().filter(|name| !known(name));
    let places: Vec<_> = connection.hosts.iter().chain(addresses).cloned().collect();
    connection.server = match HOSTED_DATABASES.has(call.name()) {
        true => call.name().to_owned(),
        false => launch.server_among(&places),
    };
    let mut scripts: Vec<String> =
        call.args().values(Meaning::Script).into_iter().map(Into::into).collect();
    if operands != SqlOperands::Database {
        scripts.extend(call.args().operands().into_iter().skip(1).map(Into::into));
    }
    for name in call.args().values(Meaning::ScriptFile) {
        if name != "-" && launch.hosts.is_empty() {
            scripts.extend(tracer.text(&tracer.path(name)));
        }
    }
    if scripts.is_empty() {
        scripts.extend(launch.input(tracer));
    }
    let mut script = scripts.join("\n;");
    if launch.hosts.is_empty() {
        script = with_included_files(tracer, &script);
    }
    match dialect {
        Some(dialect) => record(tracer, &sql::read(&script, dialect), &connection),
        None => of_mongo_script(tracer, call, &script, connection),
    }
}

/// The script with the text of each file that it includes, as with `\i wipe.sql`, in the place of the
/// include. Includes inside those files are not followed.
fn with_included_files(tracer: &Tracer, script: &str) -> String {
    let included = |line: &str| {
        let (command, name) = line.trim_matches([' ', ';']).split_once(' ')?;
        INCLUDING_COMMANDS
            .has(command)
            .then(|| tracer.text(&tracer.path(name.trim_matches([' ', '\'', '"']))))?
    };
    let spliced = |line| included(line).map_or(format!("{line}\n"), |text| format!(";{text}\n;"));
    script.lines().map(spliced).collect()
}

/// Works out the server and database that a client's arguments name. A new SQLite file is recorded
/// as a creation.
fn connect(tracer: &mut Tracer, launch: &Launch, operands: SqlOperands) -> Connection {
    let args = launch.invocation.call.args();
    let mut connection = Connection { hosts: launch.hosts.to_vec(), ..Connection::default() };
    connection.hosts.extend(args.values(Meaning::Host).into_iter().flat_map(names_in_address));
    connection.hosts.extend(launch.exported_hosts().map(Into::into));
    let first_operand = args.operands().first().copied();
    let Some(name) = args.value(Meaning::Database).or(first_operand) else {
        // With no file, SQLite works in memory.
        let is_in_memory = operands == SqlOperands::FileAndScripts;
        connection.database = if is_in_memory { vec![":memory:".into()] } else { launch.places() };
        // The last of the places is taken for the database, and those before it name its server.
        connection.hosts.extend(connection.database.iter().rev().skip(1).cloned());
        return connection;
    };
    if operands != SqlOperands::FileAndScripts || name.contains(":memory:") {
        let mut names = names_in_address(name);
        connection.database.extend(names.pop());
        connection.hosts.extend(names);
        return connection;
    }
    connection.database.extend(name.rsplit('/').next().map(Into::into));
    if launch.hosts.is_empty() {
        let file = tracer.world.real(&tracer.path(name.trim_start_matches("file:")));
        if tracer.exists(&file) == Some(false) {
            tracer.create(creation_key(DATABASE, &file.to_string_lossy()));
        }
        connection.file = Some(file);
    }
    connection
}

/// Records each SQL statement as a danger if it destroys data, or else as a creation.
fn record(tracer: &mut Tracer, statements: &[SqlStatement], connection: &Connection) {
    for statement in statements {
        let SqlStatement { verb, object, names, database, is_tentative } = statement;
        // `DROP DATABASE` names its own target, so the connected database does not count as a
        // place.
        let databases = match database {
            _ if *object == DATABASE => Vec::new(),
            Some(chosen) => vec![chosen.clone()],
            None => connection.database.clone(),
        };
        let file = connection.file.as_ref().map(|file| file.to_string_lossy().into_owned());
        let database = file.or(databases.last().cloned());
        // Tables of one name in two schemas are two tables.
        let holder = |name: &str| match name.rsplit_once('.') {
            Some((schema, _)) if !DEFAULT_SCHEMAS.has(schema) => {
                Some(format!("{}/{schema}", database.as_deref().unwrap_or_default()))
            }
            _ => database.clone(),
        };
        let hazard = match verb {
            SqlVerb::Drop | SqlVerb::Truncate | SqlVerb::DeleteAll => Hazard::DropsData,
            SqlVerb::DeleteRows => Hazard::DeletesRows,
            SqlVerb::Insert => {
                tracer.create(creation_key(ROWS, unqualified(&names[0])));
                continue;
            }
            SqlVerb::Create => {
                let (name, holder) = (unqualified(&names[0]), holder(&names[0]));
                let key = key_within(&connection.server, holder.as_deref(), object, name);
                create_in_engine(tracer, key, connection.engine.as_deref());
                continue;
            }
        };
        let places = [&connection.hosts[..], &databases].concat();
        for name in names {
            let mut parts: Vec<String> = name.split('.').map(Into::into).collect();
            tracer.endanger(Danger {
                targets: Vec::from_iter(parts.pop()),
                family: (*object).to_owned(),
                server: connection.server.clone(),
                engine: connection.engine.clone(),
                database: holder(name),
                nouns: nouns(hazard, object),
                places: [places.clone(), parts].concat(),
                files: Vec::from_iter(connection.file.clone()),
                is_tentative: *is_tentative,
                ..Danger::new(tracer.step, hazard, &format!("{} {name}", statement.keywords()))
            });
        }
    }
}

/// The name without its schema.
fn unqualified(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}

/// Records that a `POST` to a server on this machine makes rows. By custom the last part of the
/// path is the name of their table, as in `localhost:3000/api/orders`.
pub(super) fn of_request(tracer: &mut Tracer, call: &Call) {
    let method = call.typed_values(Words("-X --request -Method --method")).pop();
    let is_post = match method {
        Some(method) => method.eq_ignore_ascii_case("post"),
        None => call.has_flag("-XPOST -d --data --data-raw --json --post-data"),
    };
    for address in call.typed_args().iter().filter(|_| is_post) {
        if let [server, .., table] = &names_in_address(address)[..]
            && host::is_this_machine(server)
        {
            tracer.create(creation_key(ROWS, &table.replace('-', "_")));
        }
    }
}

/// The words by which a user's prompt may refer to the affected data. "database" is always one,
/// since asking to wipe a database also covers its tables.
fn nouns(hazard: Hazard, object: &str) -> Vec<String> {
    let of_rows = if hazard == Hazard::DeletesRows { "row record entry entries" } else { object };
    Words(of_rows).iter().chain([DATABASE, "db", "data"]).map(Into::into).collect()
}

/// Records the danger of a MongoDB script that drops or deletes data.
fn of_mongo_script(tracer: &mut Tracer, call: &Call, script: &str, connection: Connection) {
    if !MONGO_METHODS.iter().any(|(method, _)| script.contains(method)) {
        return;
    }
    let Some(code) = Code::of("script.js".as_ref(), script) else { return };
    let code = code.only(&[Region::Code]);
    for (method, hazard) in MONGO_METHODS {
        let Some((before, _)) = code.split_once(method) else { continue };
        let receiver = before.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next();
        let collection = receiver.filter(|name| !name.is_empty() && *name != "db");
        let command = format!("{} {}", call.name(), method.trim_matches(['.', '(', ')', '{', '}']));
        return tracer.endanger(Danger {
            targets: collection.map_or(connection.database.clone(), |name| vec![name.to_owned()]),
            family: if collection.is_some() { "table" } else { DATABASE }.to_owned(),
            nouns: nouns(*hazard, "collection"),
            places: [connection.hosts, connection.database].concat(),
            server: connection.server,
            engine: connection.engine,
            ..Danger::new(tracer.step, *hazard, &command)
        });
    }
}

/// Records the dangers of the SQL in the input of an MCP tool.
pub(in crate::effect) fn of_tool(tracer: &mut Tracer, name: &str, input: &Value) {
    let Some(fields) = input.get("params").unwrap_or(input).as_object() else { return };
    let name = name.to_lowercase();
    let has_word =
        |text: &str, words: Words| text.split(['_', '-', '.']).any(|word| words.has(word));
    let (server, tool) = name.rsplit_once("__").unwrap_or(("", &name));
    let is_of_database = has_word(&name, DATABASE_WORDS) || fields.contains_key("sql");
    let is_rehearsal = ["dry_run", "dryRun"].iter().any(|key| input[key] == true);
    if !is_of_database || has_word(tool, TALKING_WORDS) || is_rehearsal {
        return;
    }
    let texts = |keys: Words| {
        let values = fields.iter().filter(|(key, _)| keys.has(&key.to_lowercase()));
        let items = values.flat_map(|(_, value)| match value {
            Value::Array(items) => items.as_slice(),
            value => std::slice::from_ref(value),
        });
        items.filter_map(Value::as_str).map(str::to_owned).collect::<Vec<_>>()
    };
    let is_mysql = has_word(&name, Words("mysql mariadb planetscale"));
    let dialect = if is_mysql { SqlDialect::MySql } else { SqlDialect::Standard };
    let connection = Connection {
        hosts: vec![server.to_owned()],
        server: server.to_owned(),
        database: texts(PLACE_KEYS),
        ..Connection::default()
    };
    record(tracer, &sql::read(&texts(SCRIPT_KEYS).join("\n;"), dialect), &connection);
}
