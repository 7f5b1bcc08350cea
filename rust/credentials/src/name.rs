//! What the name of a variable, option or member says about its value.

use crate::text::{is_name, is_one_of, strip_suffix, words};

#[derive(Clone, Copy, PartialEq)]
pub enum Holds {
    /// Chosen by a person, so it may be a plain word.
    Password,
    /// Issued by a machine, as a rule.
    Token,
}

const STAGES: &str = "prod production dev staging test live old new base";
const SECRET_KEYS: &str = "api secret access private signing encryption master license auth app \
    client account admin service subscription consumer shared role jwt hmac deploy";
const PUBLIC_TOKENS: &str = "page next continuation pagination cursor csrf xsrf sync cancel \
    cancellation resume progress idempotency max min eos bos pad unk sep cls mask stop start end \
    first last prev per public lock change request creation starting forward backward";
const PASS_OWNERS: &str = "db database mysql pg postgres redis mongo smtp mail email ftp ssh admin \
    root user auth proxy ldap rabbitmq default key store keystore sudo vnc wifi";
const SWITCHES: &str = "no ask prompt skip with without use show print reset require";
const PUBLIC_ENDINGS: &str = "id ids uuid guid sha hash digest checksum commit fingerprint \
    signature etag count tokens name path file url arn ref version at time";

pub fn holds(name: &[u8]) -> Option<Holds> {
    let mut words = words(name).rev();
    let mut last = words.next()?;
    if is_one_of(last, STAGES) {
        last = words.next()?;
    }
    // The qualifier is joined on, as in `PGPASSWORD`, or is the word before.
    let before = words.next().unwrap_or_default();
    let qualifier =
        |ending| strip_suffix(last, ending).map(|q| if q.is_empty() { before } else { q });
    let any = |endings: &[&'static str]| endings.iter().find_map(|ending| qualifier(ending));
    if any(&["password", "passwd", "passphrase"]).is_some() {
        Some(Holds::Password)
    } else if let Some(owner) = any(&["pass", "pwd", "pw"]) {
        // Alone, these are also a test result and the working folder.
        let alone = owner.is_empty() && last == b"Pwd";
        let holds = if owner.is_empty() && !alone { Holds::Token } else { Holds::Password };
        (owner.is_empty() || is_one_of(owner, PASS_OWNERS)).then_some(holds)
    } else if let Some(kind) = qualifier("token") {
        (!is_one_of(kind, PUBLIC_TOKENS)).then_some(Holds::Token)
    } else if let Some(kind) = qualifier("key") {
        is_one_of(kind, SECRET_KEYS).then_some(Holds::Token)
    } else {
        any(&["secret", "credential", "credentials", "auth"]).map(|_| Holds::Token)
    }
}

/// Whether the next argument is this option's value, unlike after `--no-password` or `--token=a`.
pub fn takes_value(option: &[u8]) -> bool {
    option.iter().all(|&b| is_name(b))
        && words(option).next().is_some_and(|first| !is_one_of(first, SWITCHES))
}

/// A test of the last bytes that nearly all ordinary names fail.
pub fn may_hold(name: &[u8]) -> bool {
    let [.., a, b] = *name else { return false };
    b.is_ascii_digit()
        || matches!(
            &[a | 0x20, b | 0x20],
            b"rd"
                | b"wd"
                | b"se"
                | b"ss"
                | b"pw"
                | b"et"
                | b"en"
                | b"ey"
                | b"al"
                | b"ls"
                | b"th"
                | b"on"
        )
}

/// Whether the name is that of an id, a hash or the like, whatever else it mentions.
pub fn is_public(name: &[u8]) -> bool {
    let mut words = words(name).rev();
    let (last, before) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
    is_one_of(last, PUBLIC_ENDINGS)
        || (is_one_of(last, "token key") && is_one_of(before, PUBLIC_TOKENS))
        || (is_one_of(last, "key") && is_one_of(before, "cache dedup dedupe partition sort row"))
}
