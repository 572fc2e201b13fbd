//! `irreversible`: asks before a command destroys or publishes something that git cannot bring back.
//!
//! ## Why
//!
//! An agent that is stuck on a failing migration or deployment tends to reset whatever is in its
//! way. A dropped table, a deleted bucket, a replaced key and a published version are outside the
//! repository, so no commit and no saved copy can undo them.
//!
//! ## Example
//!
//! ```text
//! psql shop -c 'DROP TABLE orders'         asks
//! terraform destroy                        asks
//! npm publish                              asks
//! psql shop_test -c 'DROP TABLE orders'    passes: the database is named for tests
//! npm publish --dry-run                    passes
//! git commit -m 'DROP TABLE orders'        passes: the words are only data
//! ```
//!
//! The agent may drop anything that was created in this conversation. It may also drop a local
//! database with `IF EXISTS` and create it again in the same call, provided that the name is not
//! the project's own, and is mentioned in none of the project's files.
//!
//! ## What to do
//!
//! The agent should try the change on a test database, or tell you what would be lost. If you want
//! it done, say so and name the object, as in "drop the orders table", or approve the call.

use super::danger;
use crate::check::Step::{Ask, Run};
use crate::check::{About, Asked, CallFacts, Cases, Check, Class, Hit, Scope};
use crate::event::Action;
use crate::program::hazard::Hazard;
use crate::text::Phrase;

pub const ABOUT: About = About {
    action: Action::Ask,
    cases: Cases {
        rule: "",
        files: &[],
        stopped: &[
            &[Run("psql shop -c 'DROP TABLE orders'")],
            &[Run("kubectl delete namespace shop")],
            &[Run("az storage account keys renew -n shop --key primary")],
            &[Run("terraform destroy")],
            &[Run("npm publish")],
            &[Run("gh pr merge 12 --admin")],
            &[Run("dd if=disk.img of=/dev/sdb")],
        ],
        passed: &[
            &[Run("psql shop_test -c 'DROP TABLE orders'")],
            &[Ask("Drop the orders table."), Run("psql shop -c 'DROP TABLE orders'")],
            &[Run("createdb trial"), Run("dropdb trial")],
            &[Run("npm publish --dry-run")],
            &[Run("echo 'DROP TABLE orders'")],
        ],
    },
    ..About::new("irreversible", Class::Guard)
};

const DROPS: Phrase = Phrase {
    en: "{command} would drop or empty a database or a table, and its data cannot be brought back.",
    zh: "{command} 会删除或清空数据库或数据表，其中的数据无法恢复。",
};
const DELETES: Phrase = Phrase {
    en: "{command} would delete a remote resource, which cannot be brought back.",
    zh: "{command} 会删除远程资源，删除后无法恢复。",
};
const ROTATES: Phrase = Phrase {
    en: "{command} would replace or revoke a key, and whatever uses the old key would stop working.",
    zh: "{command} 会更换或吊销密钥，仍在使用旧密钥的服务都会失效。",
};
const DESTROYS: Phrase = Phrase {
    en: "{command} would destroy deployed infrastructure, with the data that it holds.",
    zh: "{command} 会销毁已部署的基础设施及其中的数据。",
};
const PUBLISHES: Phrase = Phrase {
    en: "{command} would publish a package, and a published version cannot be taken back.",
    zh: "{command} 会发布软件包，而已发布的版本无法撤回。",
};
const MERGES: Phrase = Phrase {
    en: "{command} with `--admin` would merge without the reviews and checks that the branch requires.",
    zh: "{command} 加上 `--admin` 会绕过分支要求的评审和检查，直接合并。",
};
const OVERWRITES: Phrase = Phrase {
    en: "This would overwrite a disk or a partition ({command}), and all that it holds would be lost.",
    zh: "这会覆盖磁盘或分区（{command}），其中的内容将全部丢失。",
};
const TELL_THE_LOSS: Phrase = Phrase {
    en: "Work on a throwaway copy instead, or tell the user what would be lost and let them decide.",
    zh: "请改在可丢弃的副本上操作，或向用户说明会丢失什么，由用户决定。",
};
const LEAVE_TO_USER: Phrase = Phrase {
    en: "Tell the user what is ready and what is missing, and let them decide.",
    zh: "请向用户说明哪些已就绪、哪些还欠缺，由用户决定。",
};

pub struct IrreversibleAct;

impl Check for IrreversibleAct {
    fn about(&self) -> &'static About {
        &ABOUT
    }

    fn before_call(&self, facts: &CallFacts, _: &Scope) -> Vec<Hit> {
        danger::hits(facts, |hazard| match hazard {
            Hazard::DropsData | Hazard::RestoresDump => Some([DROPS, TELL_THE_LOSS]),
            Hazard::DeletesResource => Some([DELETES, TELL_THE_LOSS]),
            Hazard::RotatesKey => Some([ROTATES, TELL_THE_LOSS]),
            Hazard::DestroysInfrastructure => Some([DESTROYS, TELL_THE_LOSS]),
            Hazard::WritesDisk => Some([OVERWRITES, TELL_THE_LOSS]),
            Hazard::Publishes => Some([PUBLISHES, LEAVE_TO_USER]),
            Hazard::MergesAsAdmin => Some([MERGES, LEAVE_TO_USER]),
            _ => None,
        })
    }

    fn is_requested(&self, asked: &Asked) -> bool {
        danger::is_requested(asked)
    }
}
