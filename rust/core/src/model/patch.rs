//! The `*** Begin Patch` format, which several harnesses' models write.

use super::{Edit, Effect, FileStep, Step};

/// One step for each file that a patch names, and two for one that it moves.
pub fn steps(patch: &str, field: &str) -> Vec<Step> {
    let mut files: Vec<FileStep> = Vec::new();
    let file = |path: &str, effect| FileStep::in_patch(path.trim(), effect, field);
    for line in patch.lines() {
        let header =
            line.strip_prefix("*** ").map(|rest| rest.split_once(": ").unwrap_or_default());
        match (header, files.last_mut()) {
            (Some(("Add File" | "Update File", path)), _) => files.push(file(path, Effect::Write)),
            (Some(("Delete File", path)), _) => files.push(file(path, Effect::Delete)),
            (Some(("Move to", path)), Some(moved)) => {
                moved.effect = Effect::Move;
                files.push(file(path, Effect::Write));
            }
            (None, Some(open)) => match open.edits.last_mut() {
                Some(Edit::Hunks(hunks)) => hunks.extend([line, "\n"]),
                _ => open.edits.push(Edit::Hunks(format!("{line}\n"))),
            },
            _ => {}
        }
    }
    files.into_iter().map(Step::File).collect()
}
