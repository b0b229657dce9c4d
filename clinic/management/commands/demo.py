import os
import sys
from typing import Any

from django.core.management import call_command
from django.core.management.base import CommandParser

from clinic.management.base import HomegaitCommand
from clinic.management.commands.serve import HOST, PORT
from clinic.services.demo import import_demo, renew_accounts


class Command(HomegaitCommand):
    help = "Simulate a small study named demo, run the nightly work on it, and serve it."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--no-serve", action="store_true", help="stop before serving")
        parser.add_argument("--port", metavar="N", type=int, default=PORT)

    def handle(self, *args: Any, no_serve: bool, port: int, **options: Any) -> None:
        self.stdout.write("Simulating a study and analysing it, which takes under two minutes.")
        study = import_demo()
        call_command("nightly", stdout=self.stdout)
        when = (
            f"After `homegait serve{f' --port {port}' * (port != PORT)}`, open"
            if no_serve
            else "Open"
        )
        self.stdout.write(f"\n{when} http://{HOST}:{port}/ and sign in as one of:\n\n")
        for username, password in renew_accounts(study).items():
            self.stdout.write(f"  {username:<18} password {password}")
        self.stdout.write("")
        self.stdout.flush()
        if not no_serve:  # in a new process, because one that has run torch hangs when it forks
            os.execv(sys.executable, [sys.executable, "-Pm", "clinic", "serve", f"--port={port}"])
