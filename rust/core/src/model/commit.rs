//! What git prints when it has made a commit, or reached a remote.

use agentspoor_shell::host_of_remote;

/// git abbreviates no hash further, unless it is told to.
pub const SHORT_HASH: usize = 7;
pub const NOTHING_MADE: [&str; 3] =
    ["nothing to commit", "nothing added to commit", "no changes added to commit"];

pub const MERGED: &str = "Merge made by the ";

fn is_hash(word: &str) -> bool {
    word.len() >= SHORT_HASH && word.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// The hash and the subject in each line such as `1a2b3c4 (HEAD -> main) Subject`.
pub fn logged(output: &str) -> impl Iterator<Item = (&str, &str)> {
    let lines = output.lines().filter_map(|line| line.split_once(' '));
    lines.filter(|(hash, _)| is_hash(hash)).map(|(hash, rest)| {
        let decorated = rest.strip_prefix("(HEAD").and_then(|own| own.split_once(") "));
        (hash, decorated.map_or(rest, |(_, subject)| subject).trim_end())
    })
}

/// The hash and the subject in each line such as `[main 1a2b3c4] Subject`.
pub fn announced(output: &str) -> impl Iterator<Item = (&str, &str)> {
    let heads =
        output.lines().filter_map(|line| line.trim_start().strip_prefix('[')?.split_once("] "));
    heads
        .filter_map(|(head, subject)| Some((head.rsplit_once(' ')?.1, subject.trim_end())))
        .filter(|(hash, _)| is_hash(hash))
}

/// The host in each line such as `To github.com:team/app.git`.
pub fn remotes(output: &str) -> impl Iterator<Item = String> {
    let places =
        output.lines().filter_map(|line| line.strip_prefix("To ").or(line.strip_prefix("From ")));
    places.filter(|place| !place.trim_end().contains(' ')).filter_map(host_of_remote)
}
