"""Prints each command's arguments and flags as JSON. It replaces part of click, so run it alone."""

import json
import runpy

import click


def describe_commands(command, context):
    flags, arguments, required = {}, [], []
    for parameter in command.get_params(context):
        described = _parameter(parameter)
        if isinstance(parameter, click.Argument):
            label = parameter.human_readable_name
            arguments.append({"name": label} | described)
        else:
            spellings = [*parameter.opts, *parameter.secondary_opts]
            label = spellings[0]
            flags |= dict.fromkeys(spellings, described | {"spellings": spellings})
        if parameter.required:
            required.append(label)
    commands = {
        context.command_path: {"arguments": arguments, "required": required, "flags": flags}
    }
    for name in command.list_commands(context) if isinstance(command, click.Group) else ():
        child = command.get_command(context, name)
        commands |= describe_commands(child, click.Context(child, context, name))
    return commands


def _parameter(parameter):
    info = parameter.to_info_dict()
    is_flag = info.get("is_flag", False)
    # Versions of click differ in how they say that there is no default.
    default = bool(info["default"]) if is_flag else info["default"]
    number = isinstance(parameter.type, click.types.IntParamType | click.types.FloatParamType)
    described = {
        "takes": "nothing" if is_flag else parameter.type.name.split()[0] if number else "text",
        "multiple": parameter.multiple or parameter.nargs == -1,
        "default": None if default in ((), []) else default,
    }
    if isinstance(parameter.type, click.Choice):
        described["choices"] = list(parameter.type.choices)
    return described


def _print_instead_of_running(command, *_, **__):
    context = click.Context(command, info_name="agentspoor", **command.context_settings)
    print(json.dumps(describe_commands(command, context)))


if __name__ == "__main__":
    click.Command.main = _print_instead_of_running
    runpy.run_module("agentspoor", run_name="__main__")
