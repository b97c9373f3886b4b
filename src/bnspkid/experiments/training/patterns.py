"""Synthetic shows, drawn from written patterns of how broadcasts name their speakers.

A pattern file is YAML with a `language`, and `rules` that each list alternatives. A show is an
expansion of the rule `show`, in which:

- `<rule>` is one of that rule's alternatives, and `[a|b|]` is one of these;
- `@role` starts a turn, and `@new` recasts every role but `anchor` and `cohost`;
- `{role}`, `{role.first}` and `{role.last}` are the name of whoever has the role;
- `{role.rule}` is an alternative of a rule that stays with them, such as their job;
- `{role:his/her}` is whichever suits their first name;
- `{someone}` is a person who never speaks;
- `{talk}` is an ordinary sentence with no name, `{view}` one in the first person, and `{fact}`
  one that is not.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from random import Random

import yaml

from bnspkid.core.errors import InputError
from bnspkid.experiments.training.text_degradations import Script
from bnspkid.text.first_names import first_names

_RULE = re.compile(r"<(\w+)>")
_CHOICE = re.compile(r"\[([^\[\]]*)\]")
_SLOT = re.compile(r"\{(\w+)(?:\.(\w+)|:([^/}]*)/([^}]*))?\}")
_TURN = re.compile(r"@(\w+)")
_SENTENCE_START = re.compile(r"(^|[.?!] )(\w)")
_REGULARS = ("anchor", "cohost")
_DEEPEST = 50


class Patterns:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            document = yaml.safe_load(path.read_text("utf-8"))
            self.language: str = document["language"]
            self.rules: dict[str, list[str]] = dict(document["rules"])
        except (OSError, yaml.YAMLError, KeyError, TypeError, ValueError) as error:
            raise InputError(f"{path}: not a YAML file with `language` and `rules`") from error

    def show(
        self,
        names: Sequence[str],
        sentences: Sequence[str],
        random: Random,
        kinds: Mapping[str, Sequence[str]] | None = None,
    ) -> Script:
        """Draw a show. Its people get a first name and a surname from two of `names`.

        `kinds` may hold the sentences for `view` and `fact`, which are otherwise any.
        """

        def person() -> str:
            return f"{random.choice(names).split()[0]} {random.choice(names).split(maxsplit=1)[1]}"

        def fill(slot: re.Match[str]) -> str:
            role, part, his, hers = slot.groups()
            if role in ("talk", "view", "fact"):
                return random.choice((kinds or {}).get(role) or sentences)
            name = person() if role == "someone" else cast[role]
            if his is not None:
                return hers if first_names().gender(name, self.language) == "female" else his
            if part in ("first", "last"):
                return name.split(maxsplit=1)[part == "last"]
            if part:
                return traits.setdefault((name, part), random.choice(self._alternatives(part)))
            return name

        cast: defaultdict[str, str] = defaultdict(person)
        traits: dict[tuple[str, str], str] = {}
        script = []
        for role, text in self._turns(random):
            if role == "new":
                cast = defaultdict(person, {role: cast[role] for role in _REGULARS})
            else:
                text = " ".join(_SLOT.sub(fill, text).split())
                script.append((cast[role], _SENTENCE_START.sub(lambda m: m[0].upper(), text)))
        return script

    def _turns(self, random: Random) -> Iterator[tuple[str, str]]:
        text = "<show>"
        for _ in range(_DEEPEST):
            while _CHOICE.search(text):
                text = _CHOICE.sub(lambda choice: random.choice(choice[1].split("|")), text)
            if not _RULE.search(text):
                _, *pieces = _TURN.split(text)
                return zip(pieces[::2], pieces[1::2], strict=True)
            text = _RULE.sub(lambda rule: random.choice(self._alternatives(rule[1])), text)
        raise InputError(f"{self.path}: its rules expand without end; remove the loop")

    def _alternatives(self, rule: str) -> list[str]:
        if not self.rules.get(rule):
            raise InputError(f"{self.path}: the rule `{rule}` is used; define it under `rules`")
        return self.rules[rule]
