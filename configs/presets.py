"""Where the presets are. `import fantan` lists them, so this must not need pydantic."""

from pathlib import Path

PRESETS = Path(__file__).parent


def preset_files(presets: str) -> dict[str, Path]:
    """The presets that ship in configs/<presets>/, by name."""
    return {path.stem: path for path in sorted((PRESETS / presets).glob("*.toml"))}
