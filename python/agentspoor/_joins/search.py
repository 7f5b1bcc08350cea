"""A scan whose miss must be trustworthy."""

from __future__ import annotations

from typing import TYPE_CHECKING

from agentspoor._engine.scanner import Scanner

if TYPE_CHECKING:
    from agentspoor._engine.rows import ScanAccount


class Search(Scanner):
    """Its account also names work that was handed to a session which the scan did not see."""

    _is_checked = False

    def plain_account(self) -> ScanAccount:
        account = super().plain_account()
        if account["handoffs"] and not self._is_checked:
            from agentspoor._harness import harnesses

            unseen = []
            for name, harness in harnesses().items():
                if files := [own["path"] for own in account["handoffs"] if own["harness"] == name]:
                    unseen += harness.unsearched(self.plan, files)
            account["errors"][:0] = unseen
            account["complete"] &= not unseen
            self._is_checked = True
        return account
