//! Records that make no session. They are searched as context rather than passed over.

use super::{Context, Description, Harness, Reader, Source};
use crate::io::json::Value;
use crate::model::{Identity, assign, time};
use crate::read::Out;

/// Stands in for the harness of a file that none claims.
pub struct Unrecognised;

impl Harness for Unrecognised {
    fn description(&self) -> &'static Description {
        &Description::USUAL
    }

    fn reader<'a>(&self, _: &'a Source, _: Context<'a>, _: &mut Identity) -> Box<dyn Reader + 'a> {
        Box::new(LogReader)
    }
}

/// Reads a `Class::Log` file: context, with the time, session and folder that a line names.
pub struct LogReader;

impl Reader for LogReader {
    fn record(&mut self, record: Value, out: &mut Out) {
        let stamp = &mut out.state.stamp;
        let [timestamp, ts, cwd, project, workspace] =
            record.pick(["timestamp", "ts", "cwd", "project", "workspace"]);
        stamp.time = time::read(timestamp.or(ts));
        assign(&mut stamp.cwd, cwd.or(project).or(workspace));
        if out.state.identity.session_id.is_none() {
            assign(&mut stamp.session, record.any(&["sessionId", "session_id", "conversationId"]));
        }
    }
}
