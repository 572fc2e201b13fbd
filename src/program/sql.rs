//! Reads SQL far enough to tell which statements destroy data, and which make a place for it.
//!
//! The text is cut into tokens first, so nothing in a comment or a string counts as a statement.

use crate::text::Words;

/// The ways in which databases differ in cutting SQL into tokens.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum SqlDialect {
    Standard,
    /// A backslash escapes a quote, and `#` opens a comment.
    MySql,
}

/// What a SQL statement does to data.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum SqlVerb {
    Drop,
    Truncate,
    /// A `DELETE` with no condition.
    DeleteAll,
    DeleteRows,
    Create,
    Insert,
}

/// A SQL statement that destroys, creates or fills a database, schema or table.
#[derive(Debug, Clone, PartialEq)]
pub struct SqlStatement {
    pub verb: SqlVerb,
    /// `database`, `schema` or `table`.
    pub object: &'static str,
    /// The names as they are written, with their qualifiers and without their quotes.
    pub names: Vec<String>,
    /// The database that an earlier `USE` or `\connect` has chosen.
    pub database: Option<String>,
    /// The statement says `IF EXISTS`.
    pub is_tentative: bool,
}

impl SqlStatement {
    /// The words that open the statement, such as `DROP TABLE`.
    pub fn keywords(&self) -> String {
        match self.verb {
            SqlVerb::Drop => format!("DROP {}", self.object.to_uppercase()),
            SqlVerb::Create => format!("CREATE {}", self.object.to_uppercase()),
            SqlVerb::Insert => "INSERT INTO".to_owned(),
            SqlVerb::Truncate => "TRUNCATE".to_owned(),
            SqlVerb::DeleteAll => "DELETE FROM".to_owned(),
            SqlVerb::DeleteRows => "DELETE … FROM".to_owned(),
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
enum SqlToken {
    /// A keyword or a plain name, in small letters.
    Word(String),
    QuotedName(String),
    Text,
    Mark(char),
}

/// The statements of a script that drop, empty, delete from, create or fill something. Those that the
/// script rolls back are left out, and so are those on its temporary tables, which end with it.
pub fn read(script: &str, dialect: SqlDialect) -> Vec<SqlStatement> {
    let tokens = tokens(script, dialect);
    let mut statements: Vec<SqlStatement> = Vec::new();
    let mut database = None;
    let mut transaction_start = None;
    let mut is_in_routine = false;
    let mut temporary = Vec::new();
    for statement in tokens.split(|token| *token == SqlToken::Mark(';')) {
        let mut words = SqlCursor(statement);
        if is_in_routine {
            is_in_routine = !words.take("end") || words.take("if loop while case");
        } else if words.take("use") {
            database = words.name();
        } else if words.take("begin start") {
            transaction_start = Some(statements.len());
        } else if words.take("commit end") {
            transaction_start = None;
        } else if words.take("rollback") && !words.has("to") {
            let undone = statements.split_off(transaction_start.take().unwrap_or(statements.len()));
            // MySQL commits at once when a table is dropped or truncated.
            let is_lasting =
                |it: &SqlStatement| matches!(it.verb, SqlVerb::Drop | SqlVerb::Truncate);
            statements.extend(
                undone.into_iter().filter(|it| dialect == SqlDialect::MySql && is_lasting(it)),
            );
        } else if words.sees("create")
            && words.has("trigger procedure function event")
            && words.has("begin")
        {
            // The statements in the body of a routine are only stored.
            is_in_routine =
                !matches!(statement.last(), Some(SqlToken::Word(last)) if last == "end");
        } else if words.creates_temporary() {
            temporary.extend(words.statement().into_iter().flat_map(|created| created.names));
        } else if let Some(mut statement) = words.statement() {
            // In MySQL, `SCHEMA` is another word for `DATABASE`.
            if dialect == SqlDialect::MySql && statement.object == "schema" {
                statement.object = "database";
            }
            statement.names.retain(|name| !temporary.contains(name));
            if !statement.names.is_empty() {
                statements.push(SqlStatement { database: database.clone(), ..statement });
            }
        }
    }
    statements
}

/// The tokens of one statement that are still to be read.
struct SqlCursor<'a>(&'a [SqlToken]);

impl SqlCursor<'_> {
    /// Whether the next token is one of the space-separated keywords.
    fn sees(&self, keywords: &str) -> bool {
        matches!(self.0.first(), Some(SqlToken::Word(word)) if Words(keywords).has(word))
    }

    /// Whether any remaining token is one of the space-separated keywords.
    fn has(&self, keywords: &str) -> bool {
        (0..self.0.len()).any(|at| SqlCursor(&self.0[at..]).sees(keywords))
    }

    /// Consumes the next token if it is one of the keywords, and returns whether it was.
    fn take(&mut self, keywords: &str) -> bool {
        self.sees(keywords) && self.0.split_off_first().is_some()
    }

    /// Consumes the next token if it is this punctuation mark, and returns whether it was.
    fn take_mark(&mut self, mark: char) -> bool {
        self.0.first() == Some(&SqlToken::Mark(mark)) && self.0.split_off_first().is_some()
    }

    /// Whether the statement is a `CREATE TEMP TABLE`.
    fn creates_temporary(&self) -> bool {
        let mut words = SqlCursor(self.0);
        words.take("create") && (words.sees("temp temporary") || words.take("global local"))
    }

    /// Takes a name such as `public."Users"`.
    fn name(&mut self) -> Option<String> {
        let mut parts = Vec::new();
        while let Some(SqlToken::Word(part) | SqlToken::QuotedName(part)) = self.0.first() {
            parts.push(part.as_str());
            self.0 = &self.0[1..];
            if !self.take_mark('.') {
                break;
            }
        }
        (!parts.is_empty()).then(|| parts.join("."))
    }

    /// Consumes the kind of object, such as `TABLE` in `DROP TABLE`.
    fn object(&mut self) -> Option<&'static str> {
        if self.take("keyspace") {
            return Some("database");
        }
        ["database", "schema", "table"].into_iter().find(|object| self.take(object))
    }

    /// Parses the remaining tokens as a statement, or returns `None` for one such as `SELECT`.
    fn statement(&mut self) -> Option<SqlStatement> {
        // Only with `ANALYZE` does `EXPLAIN` really run its statement.
        if self.sees("with") || (self.sees("explain") && self.has("analyze")) {
            let is_delete = |at: &usize| {
                let mut words = SqlCursor(&self.0[*at..]);
                words.take("delete") && words.take("from")
            };
            self.0 = &self.0[(0..self.0.len()).find(is_delete)?..];
        }
        if self.take("delete") {
            self.delete()
        } else if self.take("drop") {
            let object = self.object()?;
            let is_tentative = self.take("if") && self.take("exists");
            Some(SqlStatement { is_tentative, ..self.with_names(SqlVerb::Drop, object)? })
        } else if self.take("truncate") {
            while self.take("table only if exists") {}
            self.with_names(SqlVerb::Truncate, "table")
        } else if self.take("insert") && self.take("into") {
            self.with_names(SqlVerb::Insert, "table")
        } else if self.take("create") {
            while self.take("temp temporary unlogged global local") {}
            let object = self.object()?;
            // `IF NOT EXISTS` does not show that the object is new.
            if self.sees("if") { None } else { self.with_names(SqlVerb::Create, object) }
        } else {
            None
        }
    }

    /// Parses what follows the keyword `DELETE`.
    fn delete(&mut self) -> Option<SqlStatement> {
        let is_narrowed = self.has("where using join limit top");
        while !self.take("from") {
            self.0.split_off_first()?;
        }
        self.take("only");
        self.with_names(if is_narrowed { SqlVerb::DeleteRows } else { SqlVerb::DeleteAll }, "table")
    }

    /// Consumes a comma-separated list of names, and builds the statement that acts on them.
    fn with_names(&mut self, verb: SqlVerb, object: &'static str) -> Option<SqlStatement> {
        let mut names = vec![self.name()?];
        while self.take_mark(',') {
            names.extend(self.name());
        }
        Some(SqlStatement { verb, object, names, database: None, is_tentative: false })
    }
}

/// A byte order mark counts as white space, since each of several joined files may start with one.
fn is_blank(character: char) -> bool {
    character.is_whitespace() || character == '\u{feff}'
}

fn is_name_character(character: char) -> bool {
    character.is_alphanumeric() || ['_', '$', '#', super::UNKNOWN].contains(&character)
}

fn tokens(script: &str, dialect: SqlDialect) -> Vec<SqlToken> {
    /// The token that ends a statement.
    const END: SqlToken = SqlToken::Mark(';');
    let is_mysql = dialect == SqlDialect::MySql;
    let mut tokens = Vec::new();
    let mut rest = script.trim_start_matches(is_blank);
    while let Some(first) = rest.chars().next() {
        let inner = &rest[first.len_utf8()..];
        let opens_statement = tokens.last().is_none_or(|last| *last == END);
        rest = if rest.starts_with("--") || (first == '#' && is_mysql) {
            past(rest, "\n")
        } else if let Some(comment) = rest.strip_prefix("/*") {
            past(comment, "*/")
        } else if first == '\\' || (first == '.' && opens_statement) {
            // A command to the client itself, such as `\connect shop` or `.mode csv`, fills its line.
            let mut words = inner.lines().next().unwrap_or_default().split_whitespace();
            tokens.push(END);
            if let (Some("c" | "connect"), Some(name)) = (words.next(), words.next()) {
                let name = name.trim_matches(['"', ';']).to_owned();
                tokens.extend([SqlToken::Word("use".into()), SqlToken::QuotedName(name), END]);
            }
            past(rest, "\n")
        } else if first == '\'' {
            let has_escapes = is_mysql || tokens.last() == Some(&SqlToken::Word("e".into()));
            tokens.push(SqlToken::Text);
            split_quoted(inner, '\'', has_escapes).1
        } else if let Some(tag) = dollar_tag(rest).filter(|_| !is_mysql) {
            tokens.push(SqlToken::Text);
            past(&rest[tag.len()..], tag)
        } else if first == '"' || first == '`' {
            let (name, after) = split_quoted(inner, first, is_mysql && first == '"');
            tokens.push(SqlToken::QuotedName(name.to_owned()));
            after
        } else if is_name_character(first) {
            let (word, after) =
                rest.split_at(rest.find(|c| !is_name_character(c)).unwrap_or(rest.len()));
            // SQL Server ends a batch with `GO`.
            let ends_batch = word.eq_ignore_ascii_case("go") && after.starts_with(['\r', '\n']);
            tokens.push(if ends_batch { END } else { SqlToken::Word(word.to_lowercase()) });
            after
        } else {
            // SQL Server quotes names with brackets, so `[dbo].[Users]` is read as `dbo.users`.
            if first != '[' && first != ']' {
                tokens.push(SqlToken::Mark(first));
            }
            inner
        }
        .trim_start_matches(is_blank);
    }
    tokens
}

/// The text after `end`, which is empty if `end` never comes.
fn past<'a>(text: &'a str, end: &str) -> &'a str {
    text.split_once(end).map_or("", |(_, after)| after)
}

/// Splits the text at the closing quote. A doubled quote needs no care, since it reads as two
/// strings in a row.
fn split_quoted(text: &str, quote: char, has_escapes: bool) -> (&str, &str) {
    let mut characters = text.char_indices();
    while let Some((at, character)) = characters.next() {
        if character == quote {
            return (&text[..at], &text[at + 1..]);
        }
        if character == '\\' && has_escapes {
            characters.next();
        }
    }
    (text, "")
}

/// The `$$` or `$body$` that opens a string in PostgreSQL.
fn dollar_tag(text: &str) -> Option<&str> {
    let label = text.strip_prefix('$')?;
    let length = label.find(|c: char| !c.is_ascii_alphabetic() && c != '_')?;
    label[length..].starts_with('$').then(|| &text[..length + "$$".len()])
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn summary(script: &str, dialect: SqlDialect) -> String {
        let show =
            |it: &SqlStatement| format!("{:?} {} {}", it.verb, it.object, it.names.join(","));
        read(script, dialect).iter().map(show).collect::<Vec<_>>().join("; ")
    }

    #[test]
    fn statements_are_read_by_their_tokens() {
        for (script, expected) in [
            ("drop table if exists a, public.\"B\" cascade", "Drop table a,public.B"),
            ("SELECT 1; /* x */ DROP\n DATABASE shop;", "Drop database shop"),
            ("TRUNCATE TABLE [dbo].[Orders]", "Truncate table dbo.orders"),
            ("DELETE FROM a", "DeleteAll table a"),
            ("DELETE FROM a WHERE b = ';'", "DeleteRows table a"),
            ("WITH old AS (DELETE FROM a WHERE b RETURNING *) SELECT 1", "DeleteRows table a"),
            (".mode csv\nDROP TABLE a", "Drop table a"),
            ("SELECT 'C:\\'; DROP TABLE a", "Drop table a"),
            ("CREATE TABLE a (b int REFERENCES c ON DELETE CASCADE)", "Create table a"),
            ("CREATE TEMP TABLE a (b int); DROP TABLE a, c", "Drop table c"),
            ("\u{feff}DROP TABLE a", "Drop table a"),
            ("CREATE TABLE IF NOT EXISTS a (b int)", ""),
            ("BEGIN; DELETE FROM a; ROLLBACK", ""),
            ("BEGIN; DELETE FROM a; COMMIT; ROLLBACK", "DeleteAll table a"),
            ("EXPLAIN DELETE FROM a", ""),
            ("EXPLAIN ANALYZE DELETE FROM a", "DeleteAll table a"),
            ("CREATE TRIGGER t AFTER DELETE ON a BEGIN SELECT 1; DELETE FROM b; END;", ""),
            ("GRANT DELETE, TRUNCATE ON a TO b; DROP INDEX c; SELECT truncate(1.5)", ""),
        ] {
            assert_eq!(summary(script, SqlDialect::Standard), expected, "{script}");
        }
    }

    const PIECES: &[&str] = &[
        "DROP TABLE a",
        "DELETE FROM a",
        "TRUNCATE a",
        "WITH",
        "BEGIN",
        "ROLLBACK",
        ";",
        " ",
        "\n",
        "'",
        "\"",
        "`",
        "\\",
        "--",
        "/*",
        "*/",
        "$$",
        "$",
        "#",
        ".",
        "[",
        "é",
        "\0",
    ];

    fn text() -> impl Strategy<Value = String> {
        prop::collection::vec(select(PIECES), 0..12).prop_map(|pieces| pieces.concat())
    }

    proptest! {
        #![proptest_config(Config {
            cases: 1000,
            rng_seed: RngSeed::Fixed(24),
            failure_persistence: None,
            ..Config::default()
        })]

        #[test]
        fn no_text_makes_the_reader_panic(pieces in text(), noise in ".{0,20}") {
            for dialect in [SqlDialect::Standard, SqlDialect::MySql] {
                read(&format!("{pieces}{noise}{pieces}"), dialect);
            }
        }

        #[test]
        fn strings_and_comments_hold_no_statements(text in text()) {
            let escaped = text.replace('\\', "\\\\").replace('\'', "\\'");
            for (dialect, data) in [
                (SqlDialect::Standard, format!("'{}'", text.replace('\'', "''"))),
                (SqlDialect::Standard, format!("\"{}\"", text.replace('"', "\"\""))),
                (SqlDialect::Standard, format!("E'{escaped}'")),
                (SqlDialect::Standard, format!("$tag${text}$tag$")),
                (SqlDialect::Standard, format!("/* {} */", text.replace('/', " "))),
                (SqlDialect::Standard, format!("-- {}\n", text.replace('\n', " "))),
                (SqlDialect::MySql, format!("'{escaped}'")),
                (SqlDialect::MySql, format!("# {}\n", text.replace('\n', " "))),
            ] {
                let script = format!("SELECT {data}; DROP TABLE last");
                prop_assert_eq!(summary(&script, dialect), "Drop table last", "{}", script);
            }
        }
    }
}
