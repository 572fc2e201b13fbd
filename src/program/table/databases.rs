//! The clients of databases, and the tools that manage their schemas.

use crate::program::Meaning::{Database, Host, Inert, Script, ScriptFile};
use crate::program::ProgramEffect::{MongoScript, Sql};
use crate::program::flag::{attached, switch, valued};
use crate::program::sql::SqlDialect;
use crate::program::{Flag, PLAIN, Program, Spelling, SqlOperands};

/// The effect of a database client, which sends SQL in this dialect.
const fn client(dialect: SqlDialect, operands: SqlOperands) -> crate::program::ProgramEffect {
    Sql { dialect, operands }
}

/// The template row for a SQL client whose first operand is the database.
const CLIENT: Program =
    PLAIN.spelling(Spelling::Getopt).does(&[client(SqlDialect::Standard, SqlOperands::Database)]);
/// The flag that names the database server.
const HOST: Flag = valued("-h --host").means(Host);
/// The flags that give PostgreSQL's tools a user and a port.
const POSTGRES_LOGIN: Flag = valued("-U --username -p --port");

const PSQL: Program = CLIENT.flags(&[
    valued("-c --command").means(Script),
    valued("-f --file").means(ScriptFile),
    valued("-d --dbname").means(Database),
    HOST,
    POSTGRES_LOGIN,
    valued("-v --set --variable -P --pset -F --field-separator -R -o --output -L"),
]);
const MYSQL: Program = CLIENT.does(&[client(SqlDialect::MySql, SqlOperands::Database)]).flags(&[
    valued("-e --execute").means(Script),
    valued("-D --database").means(Database),
    HOST,
    attached("-p --password"),
    valued("-u --user -P --port -S --socket"),
]);
const SQLITE: Program = PLAIN
    .spelling(Spelling::SingleDash)
    .does(&[client(SqlDialect::Standard, SqlOperands::FileAndScripts)])
    .flags(&[
        valued("-cmd -c -s").means(Script),
        valued("-init -f").means(ScriptFile),
        switch("-readonly --readonly").means(Inert),
        valued("-separator -newline -nullvalue"),
    ]);
const SQL_SERVER: Program = CLIENT.spelling(Spelling::SingleDash).flags(&[
    valued("-Q -q -Query").means(Script),
    valued("-i -InputFile").means(ScriptFile),
    valued("-d -Database").means(Database),
    valued("-S -ServerInstance -ConnectionString").means(Host),
    valued("-U -P -Username -Password -o -s -h -v"),
]);
/// The template row for the clients of ClickHouse, Snowflake, Cassandra and CockroachDB.
const WAREHOUSE: Program = CLIENT.flags(&[
    valued("-q --query -e --execute").means(Script),
    valued("-f --file --filename --queries-file").means(ScriptFile),
    valued("-d --database --dbname -k --keyspace").means(Database),
    valued("-h --host --url").means(Host),
    valued("-u --user --password --port"),
]);
/// The template row for a client that takes SQL as an operand, such as `turso db shell`.
const WITH_SCRIPT_OPERAND: Program =
    PLAIN.does(&[client(SqlDialect::Standard, SqlOperands::DatabaseAndScripts)]);

/// The subcommand of `wrangler` that runs SQL.
pub(super) const D1: Program = PLAIN.named("d1").subcommands(&[CLIENT.named("execute").flags(&[
    valued("--command").means(Script),
    valued("--file").means(ScriptFile),
    switch("--local").means(Inert),
])]);

pub(super) static ROWS: &[Program] = &[
    PSQL.well_known("psql"),
    PSQL.named("pgcli usql"),
    PLAIN.named("createdb dropdb pg_restore").spelling(Spelling::Getopt).flags(&[
        HOST,
        POSTGRES_LOGIN,
        valued("-d --dbname").means(Database),
        valued("-O --owner -T --template -E --encoding -j --jobs --maintenance-db"),
        switch("-f -e -w -c"),
    ]),
    MYSQL.well_known("mysql"),
    MYSQL.named("mariadb mycli"),
    MYSQL.named("mysqladmin mariadb-admin").does(&[]),
    SQLITE.well_known("sqlite3"),
    SQLITE.named("duckdb litecli"),
    SQL_SERVER.named("sqlcmd Invoke-Sqlcmd"),
    WAREHOUSE.named("clickhouse-client snowsql cqlsh"),
    PLAIN.named("clickhouse cockroach snow").subcommands(&[WAREHOUSE.named("client sql")]),
    PLAIN
        .named("turso")
        .subcommands(&[PLAIN.named("db").subcommands(&[WITH_SCRIPT_OPERAND.named("shell")])]),
    PLAIN.named("heroku").subcommands(&[PSQL.named("pg:psql").flags(&[
        valued("-c --command").means(Script),
        valued("-f --file").means(ScriptFile),
        valued("-a --app").means(Host),
    ])]),
    PLAIN.named("mongosh mongo").does(&[MongoScript]).flags(&[
        valued("--eval").means(Script),
        HOST,
        valued("-u --username -p --password --port --authenticationDatabase"),
    ]),
    PLAIN.well_known("alembic drizzle-kit"),
    PLAIN.also_a_word("prisma"),
];
