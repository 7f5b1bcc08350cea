//! Programs that copy files to a storage service.

use super::Call;
use crate::Result;
use crate::options::listed;
use crate::word::Arg;

pub fn send(name: &str, call: &mut Call) -> Result<()> {
    let options = call.options(match name {
        "gh" => "d f desc filename",
        _ => "profile region endpoint-url exclude include acl storage-class config project",
    });
    let is_verb = |word: &Arg| match name {
        "gh" => word.text == "create" && options.operands[0].text == "gist",
        _ => listed("cp sync mv rsync copy copyto put", &word.text),
    };
    let Some(verb) = options.operands.iter().take(2).position(is_verb) else {
        return Ok(());
    };
    let rest = &options.operands[verb + 1..];
    let sources = &rest[..rest.len().saturating_sub(usize::from(name != "gh"))];
    call.reads_below(sources.iter().filter(|file| !file.text.contains(':')))
}
