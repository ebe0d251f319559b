"""The options that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

HERE = Path(".")
CourseOption = Annotated[Path, typer.Option("--course", metavar="DIR", help="The course folder.")]
AssignmentArgument = Annotated[str, typer.Argument(metavar="ASSIGNMENT", help="The assignment's name.")]
SandboxOption = Annotated[bool, typer.Option("--require-sandbox", help="Grade only under full confinement.")]
ByOption = Annotated[str, typer.Option(metavar="NAME", help="Who [default: your login name].")]
