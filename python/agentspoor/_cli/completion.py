"""`agentspoor completion`."""

import click
from click.shell_completion import get_completion_class


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the script that sets up tab completion.

    \b
    Examples:
      eval "$(agentspoor completion bash)"
      agentspoor completion fish | source
    """
    completer = get_completion_class(shell)
    assert completer is not None
    click.echo(
        completer(context.find_root().command, {}, "agentspoor", "_AGENTSPOOR_COMPLETE").source()
    )
