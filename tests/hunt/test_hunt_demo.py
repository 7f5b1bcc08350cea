"""The demo store must go on telling its story as the shipped rules change."""

import agentspoor


def test_the_demo_has_several_levels_a_refusal_and_a_sequence_across_agents():
    alerts = list(agentspoor.hunt(demo=True))
    assert {alert.level for alert in alerts} == {"critical", "high", "medium"}
    assert any(alert.outcome == "denied" for alert in alerts)
    upload = alerts[0]
    (read,) = upload.related
    assert (upload.category, upload.agent_id) == ("upload", None)
    assert read.target.endswith("staging.env")
    assert [link.description for link in read.chain] == ["Repair the release build"]
