"""Sessions and findings in a browser. The pages' HTML, CSS and JavaScript are in assets/."""

from agentspoor._web.conversation import replay
from agentspoor._web.report import write_report

__all__ = ["replay", "write_report"]
