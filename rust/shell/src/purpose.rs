//! Whether a command only looks around, and whether it makes a commit.

use crate::Effect;
use crate::activity::Activity;
use crate::command::Command;
use crate::options::listed;

/// Programs that change nothing, apart from files that their touches show.
const LOOKS: &str = ": [ [[ true false test cd pushd popd pwd export set unset local read exit \
    echo printf sleep wait date which type command whoami uname hostname id ps pgrep lsof du df \
    ls tree stat file basename dirname realpath readlink find fd cat bat head tail less more nl wc \
    grep egrep fgrep rg ag sed awk jq yq sort uniq cut tr column diff cmp comm seq od xxd hexdump \
    md5sum sha256sum shasum dir findstr get-childitem get-content get-item get-location \
    set-location select-string select-object where-object sort-object measure-object test-path \
    resolve-path write-output write-host format-table format-list out-string";
/// Programs that only pass a command on, which then speaks for itself.
const RELAYS: &str = "sh bash zsh dash env time timeout xargs nice pwsh powershell cmd";
const GIT_LOOKS: &str = "status log diff show blame grep rev-parse rev-list ls-files ls-tree \
    cat-file describe shortlog merge-base check-ignore for-each-ref";
pub const GIT_COMMITS: [&str; 5] = ["commit", "cherry-pick", "revert", "merge", "rebase"];

impl Command {
    fn only_looks(&self) -> bool {
        match (&*self.program, &self.operands()[..]) {
            _ if self.host.is_some() || self.code.is_some() => false,
            ("git", ["branch" | "tag" | "remote" | "reflog"] | ["stash" | "worktree", "list"]) => {
                true
            }
            ("git", [verb, ..]) => listed(GIT_LOOKS, verb),
            (program, _) => listed(LOOKS, program) || self.runs_others && listed(RELAYS, program),
        }
    }

    /// Its git verb, if it is one that can make a commit.
    pub fn commits(&self) -> Option<&str> {
        let is_real = self.program == "git" && !self.args.iter().any(|arg| arg == "--dry-run");
        is_real.then(|| self.operands().first().copied())?.filter(|verb| GIT_COMMITS.contains(verb))
    }
}

impl Activity {
    /// False for any program that is not known to be harmless.
    pub fn only_looks(&self) -> bool {
        !self.unparsed
            && self.commands.iter().all(Command::only_looks)
            && self.touches.iter().all(|own| own.touch.effect == Effect::Read)
    }
}
