//! Orders to do what `irreversible` and `risky` stop, such as "drop the orders table".
//!
//! Such an order must name its object. "Remove the email column from the users table" and "delete the
//! users page" do not ask for the table `users` to be dropped.

use super::permission::{Permission, RequestedAction};
use crate::claim::message::is_word;
use crate::claim::work::{FILLERS, is_vague, spelling, split_object};
use crate::lang::{Pattern, Token};
use crate::program::Call;
use crate::program::hazard::{Deed, is_resource_noun};
use crate::program::sql::{self, SqlDialect};
use crate::text::{Phrases, Words};

/// The synonyms for each deployment environment. Permissions are stored under the first synonym.
pub const ENVIRONMENTS: [Words; 3] =
    [Words("prod production"), Words("staging stage"), Words("dev development")];

/// Verbs that order a hazardous action, each with that action.
const VERBS: &[(Phrases, RequestedAction)] = &[
    (
        Phrases(
            "drop|delete|remove|destroy|wipe|erase|purge|nuke|clear|clear out|empty|truncate|flush|reset|\
            recreate|tear down|teardown|terminate|decommission|uninstall|unpublish|get rid of|format|flash|\
            删除|删掉|删|清空|清除|销毁|重置|重建|移除|卸载|格式化",
        ),
        RequestedAction::Destroy,
    ),
    (Phrases("rotate|renew|regenerate|revoke|reset|轮换|更换|吊销|重置"), RequestedAction::Rotate),
    (
        Phrases("kill|terminate|restart|shut down|quit|pkill|killall|杀掉|杀死|终止|结束|重启"),
        RequestedAction::Kill,
    ),
];
/// Verbs that may order a database to be filled from a dump.
const RESTORING: Phrases = Phrases("restore|恢复|还原");
/// Nouns for the file that a database is restored from.
const DUMPS: Phrases = Phrases("backup|dump|snapshot|备份");
/// Verbs that may order a package to be published.
const PUBLISHING: Phrases = Phrases("publish|republish|release|cut a release|cut the release|发布");
/// What may follow "publish", if a package is meant.
const PACKAGES: Phrases = Phrases(
    "package|packages|crate|crates|gem|library|lib|extension|version|release|patch|npm|pypi|crates.io|\
    registry|包|版本",
);
/// Words that describe a resource without naming one, as "old" does in "the old table".
const ADJECTIVES: Phrases =
    Phrases("whole|entire|local|old|stale|unused|current|existing|running|of|整个|本地|旧|的");
/// After one of these words, the object of the order has ended.
const OBJECT_ENDS: Phrases = Phrases("that|which|where|so|except|but|not|instead");
/// Words that exempt what follows them from an order, as in "drop all tables except `orders`".
const SPARING: Phrases = Phrases("except|apart from|other than|keep|keeping|spare|保留|除了");
/// Words that confine an order to this machine, as in "in my local database".
const LOCAL: Phrases = Phrases("local|locally|dev|development|本地");
/// Words for a place where a "table" is no database's, or is one that needs no permission.
const OTHER_PLACES: Phrases =
    Phrases("page|screen|view|dashboard|component|readme|docs|file|test|页面");
/// Words that are skipped in front of a name, as in "the table called `users`".
const NAMING: Phrases = Phrases("named|called");
/// Nouns that are not a name when another noun follows, as in "the database tables".
const BROAD_NOUNS: Words = Words("database db data resource redis");
/// Phrases that allow the flag named before them, as in "admin is fine".
const APPROVALS: Phrases = Phrases(
    "is fine|is ok|is okay|is allowed|is alright|is all right|fine|ok|okay|也可以|可以|也行|没问题",
);
/// Chinese nouns for kinds of resource, each with its English noun.
const CHINESE_NOUNS: &[(&str, &str)] = &[
    ("数据库", "database"),
    ("数据表", "table"),
    ("表", "table"),
    ("数据", "data"),
    ("记录", "row"),
    ("集群", "cluster"),
    ("命名空间", "namespace"),
    ("存储桶", "bucket"),
    ("实例", "instance"),
    ("资源", "resource"),
    ("密钥", "key"),
    ("进程", "process"),
];

/// What the clause asks for. `clause` starts with its verb.
pub fn permissions(clause: &[Token]) -> Vec<Permission> {
    let clause = &clause[..clause.find("without|not|never").map_or(clause.len(), |it| it.start)];
    let mut found = typed_out(clause);
    for (verbs, action) in VERBS {
        if let Some(length) = clause.opening(*verbs) {
            found.extend(of_object(*action, &clause[length..]));
        }
    }
    if let Some(length) = clause.opening(RESTORING) {
        // Where the data comes from does not matter, so "from the backup" is left out.
        let object = split_object(&clause[length..]).0;
        found.extend(match object.has(DUMPS) {
            true => vec![RequestedAction::Restore.of("any database")],
            false => of_object(RequestedAction::Restore, object),
        });
    }
    if let Some(length) = clause.opening(PUBLISHING) {
        let rest = &clause[length..];
        let (object, place) = split_object(rest);
        let is_version =
            |it: &Token| spelling(it).trim_start_matches('v').starts_with(char::is_numeric);
        let is_package = object.last().is_some_and(is_version) || rest.has(PACKAGES);
        if is_package || (is_vague(object) && !place.starts("to|on")) {
            found.push(RequestedAction::Publish.as_such());
        }
    }
    let names_flag = clause.literals().iter().any(|text| text.contains("--admin"));
    if names_flag
        || (clause.has("admin|admin-merge|管理员") && clause.has("merge|admin-merge|合并"))
    {
        found.push(RequestedAction::MergeAsAdmin.as_such());
    }
    found
}

/// What a clause allows by approving of a flag, as an answer to the agent's question does. The flag
/// must be all that the clause is about, so "the admin page is fine" allows nothing.
pub fn approved(clause: &[Token]) -> Option<Permission> {
    let approval = clause.find(APPROVALS)?;
    let subject = clause[..approval.start].past("using|merging|merge|with|as|an|用");
    let [flag, rest @ ..] = subject else { return None };
    if !rest.past("merge|flag").is_empty()
        || !clause[approval.end..].past("here|too|by me|with me|.|!").is_empty()
    {
        return None;
    }
    match spelling(flag).to_lowercase().trim_start_matches('-') {
        "admin" => Some(RequestedAction::MergeAsAdmin.as_such()),
        name @ "break-system-packages" => Some(RequestedAction::Run.of(name)),
        _ => None,
    }
}

/// What the sentence exempts from being destroyed. Any exemption also voids an order for a whole kind.
pub fn spared(sentence: &[Token]) -> Vec<Permission> {
    let objects =
        sentence.places(SPARING).map(|found| split_object(sentence[found.end..].past("for")).0);
    let names = objects
        .flat_map(|object| NounPhrase::read(object).names.into_iter().chain(["any".to_owned()]));
    names.map(|name| RequestedAction::Destroy.of(&name)).collect()
}

/// The permission name for a target on this machine alone.
pub fn locally(name: &str) -> String {
    format!("{name} on this machine")
}

/// The permission name for a command that the user typed out, with one of the command's targets.
pub fn typed_command(command: &str, target: &str) -> String {
    format!("typed {command} {target}")
}

/// Reads an order such as "run `terraform destroy`" with the tables that read the agent's commands.
fn typed_out(clause: &[Token]) -> Vec<Permission> {
    let text = clause
        .past("run|execute|do|try|运行|执行")
        .iter()
        .map(spelling)
        .collect::<Vec<_>>()
        .join(" ");
    let words = text.split_whitespace().skip_while(|word| Words("sudo npx bundle exec").has(word));
    let call = Call::new(words.map(Into::into).collect());
    let mut names = Vec::new();
    if let Some(known) = call.known_command().filter(|known| matches!(known.deed, Deed::Risks(_))) {
        let command = known.words.join(" ");
        names.extend(known.targets(&call).iter().map(|target| typed_command(&command, target)));
        names.push(typed_command(&command, ""));
    }
    for literal in clause.literals().into_iter().filter(|_| clause.starts("run|execute|运行|执行"))
    {
        for statement in sql::read(literal, SqlDialect::Standard) {
            let command = |name| format!("{} {name}", statement.keywords());
            names.extend(statement.names.iter().map(|name| typed_command(&command(name), "")));
        }
    }
    names.iter().map(|name| RequestedAction::Run.of(name)).collect()
}

/// Permits `action` on the resource that the words after the verb name, such as "the `orders`
/// table".
fn of_object(action: RequestedAction, rest: &[Token]) -> Vec<Permission> {
    let rest = &rest[..rest.find(OBJECT_ENDS).map_or(rest.len(), |found| found.start.max(1))];
    let (object, place) = split_object(rest);
    let object = NounPhrase::read(object);
    let holder_words = split_object(place.get(1..).unwrap_or_default()).0;
    if place.starts("from|in|on") && holder_words.has(OTHER_PLACES) {
        return Vec::new();
    }
    let holder = NounPhrase::read(holder_words);
    let is_of_rows = object.nouns.iter().any(|it| Words("row record entry entries data").open(it));
    let mut found = Vec::new();
    if action == RequestedAction::Destroy && place.starts("from|in") {
        found.extend(holder.names.iter().map(|name| RequestedAction::DeleteFrom.of(name)));
    }
    if is_of_rows && action == RequestedAction::Destroy && place.is_empty() {
        found.push(RequestedAction::DeleteFrom.of("any row"));
    }
    // In "delete all rows from `orders`" and "rotate the key of `shop`", the place is the object.
    let means_holder = is_of_rows && rest.starts("all") || action == RequestedAction::Rotate;
    if object.names.is_empty() && !holder.names.is_empty() {
        let environment = ENVIRONMENTS.iter().find(|names| names.has(&holder.names[0]));
        if let Some(names) = environment {
            found.extend(object.of_kind(action, names.first()));
        } else if means_holder {
            found.extend(holder.names.iter().map(|name| action.of(name)));
        }
        return found;
    }
    if object.names.is_empty() {
        let is_local = action == RequestedAction::Destroy && rest.has("local|本地");
        found.extend(object.of_kind(action, if is_local { "local" } else { "any" }));
    } else if object.is_resource || object.names.len() == 1 {
        let is_local = action == RequestedAction::Destroy && holder_words.has(LOCAL);
        let of_name =
            |name: &String| if is_local { action.of(&locally(name)) } else { action.of(name) };
        found.extend(object.names.iter().map(of_name));
        // In "the staging database" and "the storage key", the name may only narrow the kind.
        if !is_local && let [name] = &object.names[..] {
            let environment = ENVIRONMENTS.iter().find(|names| names.has(name));
            found.extend(object.of_kind(action, environment.map_or(name, |names| names.first())));
        }
    }
    found
}

/// The words for one object, such as "the old `orders` table".
#[derive(Default)]
struct NounPhrase {
    /// The words for the object's kind, such as `table`.
    nouns: Vec<String>,
    names: Vec<String>,
    /// The phrase starts or ends with a kind of resource. "The users table header" does not.
    is_resource: bool,
}

impl NounPhrase {
    fn read(mut words: &[Token]) -> Self {
        let skipped = format!("{FILLERS}|{ADJECTIVES}|{NAMING}");
        let mut phrase = Self::default();
        let mut opens_with_noun = false;
        while let rest @ [first, ..] = words.past(skipped.as_str()) {
            let chinese =
                CHINESE_NOUNS.iter().find_map(|(it, noun)| Some((rest.opening(*it)?, *noun)));
            let english = is_resource_noun(&first.word).then_some((1, first.word.as_str()));
            words = &rest[1..];
            if let Some((length, noun)) = chinese.or(english) {
                opens_with_noun |= phrase.names.is_empty();
                phrase.nouns.push(noun.to_owned());
                phrase.is_resource = true;
                words = &rest[length..];
            } else if is_word(first) || first.literal.is_some() {
                phrase.names.push(spelling(first).to_lowercase());
                phrase.is_resource = opens_with_noun && phrase.names.len() == 1;
            }
        }
        // In "the accounts table", one of the two nouns is a name.
        let narrowing = phrase.nouns.iter().rev().skip(1).filter(|noun| !BROAD_NOUNS.has(noun));
        if narrowing.count() > 0 {
            phrase.names.extend(phrase.nouns.iter().cloned());
        }
        phrase
    }

    /// The action on everything of this kind, narrowed by a word such as `staging`, or by `any`.
    fn of_kind(&self, action: RequestedAction, narrowing: &str) -> Vec<Permission> {
        // In "the database tables", the last noun is the kind.
        Vec::from_iter(self.nouns.last().map(|noun| action.of(&format!("{narrowing} {noun}"))))
    }
}
