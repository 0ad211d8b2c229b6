"""`evenhand ll144`."""

from evenhand.cli.commands import command_for
from evenhand.tools.ll144.api import ll144

ll144_command = command_for(ll144)
