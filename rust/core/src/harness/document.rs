//! For a session that is written as one indented object, and so is read as one record.

use memchr::memchr_iter;

use crate::io::json::Value;
use crate::read::Out;

/// Reads the items of a list in `record`, each as if it were a record on the line that it starts on.
pub fn each_at_its_line<'v>(
    record: Value<'v>,
    list: Value<'v>,
    out: &mut Out,
    mut read: impl FnMut(Value<'v>, &mut Out),
) {
    let (first, bytes) = (out.state.at.line, record.raw());
    let (mut reached, mut breaks) = (0, 0);
    for item in list.items() {
        let start = item.raw().as_ptr().addr() - bytes.as_ptr().addr();
        breaks += memchr_iter(b'\n', &bytes[reached..start]).count() as u64;
        (reached, out.state.at.line) = (start, first.map(|line| line + breaks));
        read(item, out);
        let state = &mut out.state;
        state.identity.updated = state.identity.updated.max(state.stamp.time);
    }
    out.state.at.line = first;
}
