//! Makes records out of stored rows or files, without decoding them.
//!
//! A session is `{"session": id, "root": id, "info": {…}}`, and each of its messages
//! `{"message": id, "type": …, "info": {…}, "parts": […]}`.

use serde_json::json;

use crate::harness::{Extent, Feed};
use crate::io::json;

/// A listing needs the first prompt, the first answer and the last time.
const HEAD: usize = 4;

pub struct Records<'a, 'f> {
    feed: &'a mut Feed<'f>,
    extent: Extent,
    pub going: bool,
}

pub struct Message<'a> {
    pub id: &'a str,
    /// Where the store keeps that apart from `info`.
    pub r#type: Option<&'a str>,
    /// A newer table has this session too.
    pub is_superseded: bool,
    /// Empty if only its parts are left.
    pub info: &'a [u8],
    pub parts: &'a [Vec<u8>],
}

impl<'a, 'f> Records<'a, 'f> {
    pub fn new(feed: &'a mut Feed<'f>, extent: Extent) -> Self {
        Self { feed, extent, going: true }
    }

    fn send(&mut self, record: &[u8]) {
        self.going = self.going && (self.feed)(record, None);
    }

    /// What is no object is sent by itself, to be searched raw and reported.
    fn is_whole(&mut self, stored: &[u8]) -> bool {
        let is_whole = json::with_parsed(stored, |value| value.is_object()) == Some(true);
        if !is_whole && !stored.is_empty() {
            self.send(stored);
        }
        is_whole
    }

    fn opening(&mut self, names: serde_json::Value, info: &[u8]) -> Vec<u8> {
        let mut record = names.to_string().into_bytes();
        record.pop();
        record.extend(br#","info":"#);
        record.extend(if self.is_whole(info) { info } else { b"null" });
        record
    }

    /// Leaves out the messages that are not needed.
    pub fn choose<T>(&self, messages: &mut Vec<T>) {
        if self.extent == Extent::Heads && messages.len() > HEAD + 1 {
            messages.drain(HEAD..messages.len() - 1);
        }
    }

    pub fn session(&mut self, id: &str, root: &str, info: &[u8]) {
        let mut record = self.opening(json!({"session": id, "root": root}), info);
        record.push(b'}');
        self.send(&record);
    }

    pub fn message(&mut self, message: Message) {
        let Message { id, r#type, is_superseded, info, parts } = message;
        let names = json!({"message": id, "type": r#type, "superseded": is_superseded});
        let mut record = self.opening(names, info);
        let whole: Vec<_> =
            parts.iter().filter(|part| self.is_whole(part)).map(|p| &p[..]).collect();
        record.extend([br#","parts":["#, &whole.join(&b',')[..], b"]}"].concat());
        self.send(&record);
    }
}

/// The top of the line of sessions above this one.
pub fn root_of(id: &str, parent: impl Fn(&str) -> Option<String>) -> String {
    let line = std::iter::successors(Some(id.to_owned()), |own| parent(own));
    line.take(64).last().unwrap_or_default()
}
