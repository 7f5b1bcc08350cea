//! The editor keeps a file's text before and after an edit in rows of their own, which the edit's
//! result names. Its arguments may hold only the path.

use serde_json::Value as Owned;

use super::database::{Database, Result, parse};
use crate::harness::Extent;
use crate::io::json;

/// Unchanged lines that are kept on each side of what changed.
const CONTEXT: usize = 3;

/// Both texts, without the lines that they share far from any change.
fn changed_part(before: &str, after: &str) -> [String; 2] {
    let [old, new] = [before, after].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let head = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let ends = old[head..].iter().rev().zip(new[head..].iter().rev());
    let tail = ends.take_while(|(a, b)| a == b).count();
    let (head, tail) = (head.saturating_sub(CONTEXT), tail.saturating_sub(CONTEXT));
    [old, new].map(|lines| lines[head..lines.len() - tail].concat())
}

/// Cursor stores most members of a call as JSON text.
fn decoded(member: &Owned) -> Owned {
    member.as_str().map_or_else(|| member.clone(), |text| parse(text.as_bytes()))
}

impl Database<'_, '_> {
    fn content(&mut self, id: &Owned) -> Result<Option<String>> {
        let mut text = None;
        if let Some(key) = id.as_str().filter(|key| key.starts_with("composer.content.")) {
            self.rows("SELECT value FROM cursorDiskKV WHERE key = ?", [key], |_, row| {
                text = Some(json::lossy(&row[0]).into_owned());
            })?;
        }
        Ok(text)
    }

    /// Adds what an edit changed to its arguments, and returns the whole texts.
    pub fn contents(&mut self, bubble: &mut Owned) -> Result<Vec<String>> {
        let Some(tool) = bubble.get_mut("toolFormerData").filter(|_| self.extent == Extent::Whole)
        else {
            return Ok(Vec::new());
        };
        if tool["result"].as_str().is_some_and(|text| !text.contains("ContentId")) {
            return Ok(Vec::new());
        }
        let result = decoded(&tool["result"]);
        let before = self.content(&result["beforeContentId"])?;
        let after = self.content(&result["afterContentId"])?;
        let is_filled =
            |name: &&str| decoded(&tool[name]).as_object().is_some_and(|m| !m.is_empty());
        let name = ["rawArgs", "params"].into_iter().find(is_filled).unwrap_or("params");
        let mut arguments = decoded(&tool[name]);
        if let Some(after) = after.as_ref().filter(|_| arguments.is_object() || arguments.is_null())
        {
            let [old, new] = changed_part(before.as_deref().unwrap_or_default(), after);
            (arguments["beforeContent"], arguments["afterContent"]) = (old.into(), new.into());
            tool[name] = arguments.to_string().into();
        }
        Ok(before.into_iter().chain(after).collect())
    }
}
