"""`fantan export-model`."""

from pathlib import Path
from typing import Annotated

import typer

from fantan.support.errors import printable


def export_model(
    policy: Annotated[
        str,
        typer.Argument(
            metavar="POLICY", help="champion, a run folder or a policy file, as in runs/first:temperature=1."
        ),
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The ONNX file, such as bot.onnx.")],
) -> None:
    """Write a trained bot as one ONNX file, which plays without Python."""
    from fantan.training.onnx import api

    api.export_model(policy, out)
    print(f"Wrote {printable(str(out))}. Under onnxruntime it gives the agent's own probabilities.")
