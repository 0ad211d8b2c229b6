"""`evenhand proxies`."""

from evenhand.cli.commands import command_for
from evenhand.tools.proxies.api import proxies

proxies_command = command_for(proxies)
