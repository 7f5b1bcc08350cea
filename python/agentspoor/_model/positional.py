"""The first release pickled a record's values as a list. These were the fields, in their order."""

_FIELDS = {
    "Account": (
        "files bytes filtered skipped failed errors errors_omitted complete indexed roots notes "
        "listing hosts"
    ),
    "Agent": ("agent_id agent_type parent_id path spawn"),
    "ArchiveResult": (
        "path complete added grown rewritten restored unchanged bytes_copied files bytes "
        "manifest_sha256 errors"
    ),
    "Artifact": ("name path role size recorded_size"),
    "Change": (
        "role type harness session_id agent_id agent_type cwd time path line field call_id tool "
        "canonical_tool kind outcome time_estimated host snippet span target result chain "
        "prompt copies copies_omitted uncertain job effect inferred diff"
    ),
    "Entry": ("path status reason host"),
    "Event": (
        "role type harness session_id agent_id agent_type cwd time path line field call_id tool "
        "canonical_tool kind outcome time_estimated host text input diff"
    ),
    "Evidence": ("text path line"),
    "Failure": ("type message"),
    "Finding": (
        "role type harness session_id agent_id agent_type cwd time path line field call_id tool "
        "canonical_tool kind outcome time_estimated host snippet span target result chain "
        "prompt copies copies_omitted uncertain job"
    ),
    "Health": (
        "root hosts sessions transcripts subagent_transcripts empty smallest_bytes median_bytes "
        "largest_bytes orphans missing_sidecars spawns_without_transcript missing_spills damage "
        "versions unknown_record_types started ended retention_days expiring notes account"
    ),
    "Hit": (
        "role type harness session_id agent_id agent_type cwd time path line field call_id tool "
        "canonical_tool kind outcome time_estimated host snippet span target before after"
    ),
    "Job": (
        "id kind state alive status waiting_for name cwd started updated intent detail result "
        "session_id pid path transcript problem"
    ),
    "Link": (
        "call_id agent_id agent_type description tool time path line link candidates resumed_by"
    ),
    "Location": ("path line"),
    "Message": ("type text tool time path line link"),
    "Movement": ("field before after"),
    "Problem": ("path offset reason searched host"),
    "Prompt": ("text time path line"),
    "Removal": ("id name state alive leftover paths removed"),
    "Report": (
        "run_id handle state error termination backend model task parent group_id started_at "
        "finished_at elapsed_s timeout_s turn current_tool tool_call_count last_output "
        "last_output_at tokens cli_tokens cli_session_id path host errors result result_path "
        "result_truncated followup_status spawn event_count last_event_at supervisor_alive "
        "artifacts artifacts_source artifacts_total artifacts_truncated unlisted watch prompt "
        "events history ledger"
    ),
    "Run": (
        "run_id handle state error termination backend model task parent group_id started_at "
        "finished_at elapsed_s timeout_s turn current_tool tool_call_count last_output "
        "last_output_at tokens cli_tokens cli_session_id path host errors"
    ),
    "Secret": ("kind fingerprint value first later count"),
    "Session": (
        "harness session_id path subagent_paths other_paths cwd started updated version title "
        "first_prompt model permission_mode branch orphan expired agent_id agents host"
    ),
    "Stats": (
        "harness session_id agent_id sessions user_messages tool_calls tool_calls_by_name "
        "failed_calls denied_calls event_counts tokens models started ended final_answer agents "
        "host account"
    ),
    "Status": (
        "root path exists files indexed_files updated_files store_bytes index_bytes "
        "damaged_segments covered_by"
    ),
    "Stop": ("id via settled state alive worker_gone"),
    "Termination": ("cause summary evidence"),
    "Tokens": ("input output cache_read cache_write reasoning total_input"),
    "Usage": ("input output thinking cached calls"),
    "Verification": (
        "path ok changed missing added errors interrupted hosts files bytes manifest_sha256"
    ),
    "Watch": ("status seconds moved"),
}


def by_name(cls: type, values: list[object]) -> dict[str, object]:
    """A user's subclass has the fields of the record that it extends, and then its own."""
    own = (base for base in cls.__mro__ if base.__module__.startswith("agentspoor."))
    released = next(own)
    names = _FIELDS[released.__name__].split()
    inherited = getattr(released, "__dataclass_fields__", ())
    names += (name for name in getattr(cls, "__dataclass_fields__", ()) if name not in inherited)
    return dict(zip(names, values, strict=True))
