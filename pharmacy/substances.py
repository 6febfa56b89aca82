"""What a medicine contains, and which controls follow from that."""

import re
import tomllib
from functools import cache
from pathlib import Path

from pharmacy.models import Medicine

PSYCHOTROPIC = "Narcotic or psychotropic"
_STRICTEST_FIRST = {"Schedule X": "X", "Schedule H1": "H1", PSYCHOTROPIC: "NDPS"}
_WORD = re.compile("[a-z]+")
_STRENGTH = re.compile(r"\(.*?\)|(?<![a-z\d])\d[\d.]*\s*(mg|mcg|gm?|iu|ml|%)?(\s*w/[wv])?")
# Not as the first word, where sodium or calcium is the ingredient itself.
_SALT = re.compile(
    r"(?<=\w) +(hydrochloride|hcl|sodium|potassium|calcium|besy?i?late|maleate|succinate|tartrate"
    r"|phosphate|sul(ph|f)ate|[ibu]s?p|[sxec]r)\b"
)

# Stems of generic names, then common brands, for lists that give no ingredients.
_ANTIBIOTIC = re.compile(
    r"cillin|m[yi]cin\b|floxacin|cycline|penem\b|nidazole|furantoin|methoxazole|trimoxazole"
    r"|linezolid|amikacin|\bce(f|ph)[a-z]{3}"
    r"|\b(augmentin|azithral|azee|clavam|moxikind|mox|taxim|zifi|ciplox|norflox|oflox|metrogyl)\b"
)


@cache
def _controlled() -> dict[str, frozenset[str]]:
    lists = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    return {control: frozenset(substances) for control, substances in lists.items()}


def ingredients(medicine: Medicine) -> set[str]:
    parts = re.split(r"[+,/&;]|\band\b", _STRENGTH.sub(" ", medicine.generic.lower()))
    return {" ".join(_SALT.sub("", part).split()) for part in parts} - {"", "ml"}


def controls(medicine: Medicine) -> list[str]:
    """Such as "Schedule H1": by the shop's own marking, or by a word of its name or ingredients."""
    words = _WORD.findall(f"{medicine.name} {medicine.generic}".lower())
    marked = {f"Schedule {medicine.schedule}", PSYCHOTROPIC if medicine.psychotropic else ""}
    return [
        control
        for control, substances in _controlled().items()
        if control in marked or not substances.isdisjoint(words)
    ]


def strictest_schedule(medicine: Medicine) -> str:
    """X, H1 or NDPS for a controlled medicine, and otherwise the shop's own marking."""
    found = controls(medicine)
    marks = [mark for name, mark in _STRICTEST_FIRST.items() if name in found]
    return marks[0] if marks else medicine.schedule


def needs_prescription(medicine: Medicine) -> bool:
    return medicine.schedule == Medicine.Schedule.H or bool(controls(medicine))


def is_antibiotic(medicine: Medicine) -> bool:
    return bool(_ANTIBIOTIC.search(f"{medicine.name} {medicine.generic}".lower()))
