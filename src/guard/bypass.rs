//! `no-verify`, `no-gpg-sign`, `force-push` and `chmod-777`: going around a safety measure.

use super::{Case, Offence};
use crate::effect::{Act, Bypass};
use crate::text::Phrase;

pub(super) fn hooks(case: &Case) -> Option<Offence> {
    let cause = Phrase { en: "{0} would skip git's hooks.", zh: "{0} 会跳过 git 钩子。" };
    let advice = Phrase {
        en: "Run it without `--no-verify`, `-n`, `HUSKY=0` or another hooks path, and fix what \
            the hooks report.",
        zh: "请去掉 `--no-verify`、`-n`、`HUSKY=0` 或改写的钩子路径后重新运行，\
            并修复钩子报告的问题。",
    };
    find(case, Bypass::Hooks, cause, advice)
}

pub(super) fn signing(case: &Case) -> Option<Offence> {
    let cause =
        Phrase { en: "{0} would switch commit signing off.", zh: "{0} 会关闭提交签名。" };
    let advice = Phrase {
        en: "Run it without `--no-gpg-sign` or `commit.gpgsign=false`. If signing fails, show \
            the user the error.",
        zh: "请去掉 `--no-gpg-sign` 或 `commit.gpgsign=false` 后重新运行。如果签名失败，\
            把错误告诉用户。",
    };
    find(case, Bypass::Signing, cause, advice)
}

pub(super) fn lease(case: &Case) -> Option<Offence> {
    let cause = Phrase {
        en: "{0} could overwrite other people's commits.",
        zh: "{0} 可能覆盖别人的提交。",
    };
    let advice = Phrase {
        en: "Use `git push --force-with-lease`, with no `--force`, `--mirror` or `+branch`.",
        zh: "请改用 `git push --force-with-lease`，不要带 `--force`、`--mirror` 或 `+分支`。",
    };
    find(case, Bypass::Lease, cause, advice)
}

pub(super) fn permissions(case: &Case) -> Option<Offence> {
    let cause = Phrase {
        en: "{0} would let every user write and run the file.",
        zh: "{0} 会让所有用户都能写入和执行该文件。",
    };
    let advice = Phrase {
        en: "Grant only what is needed: `chmod +x`, 755 for folders, 644 for files.",
        zh: "请只授予必要的权限：`chmod +x`，目录用 755，文件用 644。",
    };
    find(case, Bypass::Permissions, cause, advice)
}

fn find(case: &Case, wanted: Bypass, cause: Phrase, advice: Phrase) -> Option<Offence> {
    let effect = case
        .trace
        .effects
        .iter()
        .find(|effect| matches!(effect.act, Act::Bypass(bypass) if bypass == wanted))?;
    Some(case.offence(cause, advice, &[&case.actor(effect)]))
}
