import textwrap

import pytest

import agentspoor


@pytest.fixture
def rule_file(tmp_path):
    """Writes rules to a file of their own."""
    folder = tmp_path / "rules"
    folder.mkdir()

    def rule_file(*rules):
        path = folder / f"{len(list(folder.iterdir()))}.yml"
        path.write_text("\n---\n".join(map(textwrap.dedent, rules)))
        return path

    return rule_file


@pytest.fixture
def hunt(store):
    def hunt(paths=None, **options):
        return list(agentspoor.hunt(paths or store.home, **options))

    return hunt
