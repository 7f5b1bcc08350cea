//! Takes out terminal colour codes, which `jq -C` and `grep --color` put inside an assignment.

use std::ops::Range;

/// The code whose `[` is at `at`. The build script has the screen look for the same starts.
fn code_at(text: &[u8], at: usize) -> Option<Range<usize>> {
    let start = match &text[..at] {
        [.., 0x1B] => at - 1,
        [before @ .., b'x', b'1', b'b' | b'B']
        | [before @ .., b'u', b'0', b'0', b'1', b'b' | b'B'] => {
            let slashes = before.iter().rev().take(8).take_while(|&&byte| byte == b'\\').count();
            (slashes > 0).then_some(before.len() - slashes)?
        }
        _ => return None,
    };
    let is_parameter = |byte: &&u8| matches!(byte, b'0'..=b'9' | b';');
    let last = at + 1 + text[at + 1..].iter().take(40).take_while(is_parameter).count();
    matches!(text.get(last), Some(b'm' | b'K')).then_some(start..last + 1)
}

fn codes(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    memchr::memchr_iter(b'[', text).filter_map(|at| code_at(text, at))
}

pub fn occurs_in(text: &[u8]) -> bool {
    codes(text).next().is_some()
}

/// A text without its colour codes.
pub struct Plain {
    pub text: Vec<u8>,
    /// For each code, its place in `text` and the bytes removed up to its end.
    cuts: Vec<(usize, usize)>,
}

impl Plain {
    pub fn of(coloured: &[u8]) -> Self {
        let (mut text, mut cuts, mut at) = (Vec::with_capacity(coloured.len()), Vec::new(), 0);
        for code in codes(coloured) {
            text.extend_from_slice(&coloured[at..code.start]);
            at = code.end;
            cuts.push((text.len(), at - text.len()));
        }
        text.extend_from_slice(&coloured[at..]);
        Self { text, cuts }
    }

    /// Where `range` lies in the coloured text, without the codes at its edges.
    pub fn original(&self, range: Range<usize>) -> Range<usize> {
        let place = |byte: usize| {
            let before = &self.cuts[..self.cuts.partition_point(|cut| cut.0 <= byte)];
            byte + before.last().map_or(0, |cut| cut.1)
        };
        place(range.start)..place(range.end - 1) + 1
    }
}
