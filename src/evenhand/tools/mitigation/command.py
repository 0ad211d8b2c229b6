"""`evenhand mitigate`."""

from evenhand.cli.commands import command_for
from evenhand.tools.mitigation.api import mitigate

mitigate_command = command_for(mitigate)
