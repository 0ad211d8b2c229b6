"""`evenhand scan`."""

from evenhand.cli.commands import command_for
from evenhand.tools.scan.api import scan

scan_command = command_for(scan)
