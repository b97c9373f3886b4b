"""How far apart two spellings sound, by the rough rules in each language's folder."""

from functools import lru_cache

from rapidfuzz.distance import Levenshtein

from bnspkid.text.languages import LANGUAGES, sound_rules

_CLASSES = str.maketrans("eiouwAIbdgvmjX", "aaaaaaaptkfnSk")  # vowels, voicing, nasals
_MISREAD_LETTER = 0.9  # a letter wrong on screen counts for nearly one sound, however it reads


def sound_distance(first: str, second: str, language: str | None = None) -> float:
    """Return the sounds that differ between two runs of lower-case letters, as a share.

    A changed vowel or voicing counts for a third of a changed consonant. In a language without
    rules, or an unknown one, the nearest of all the languages' readings counts.

    >>> sound_distance("renault", "reno", "fr") < 0.05 < sound_distance("renault", "reno", "en")
    True
    """
    letters = Levenshtein.distance(first, second)
    shares = []
    for rules in [language] if language in LANGUAGES else LANGUAGES:
        ours, theirs = _readings(first, rules), _readings(second, rules)
        sounds = sum(map(Levenshtein.distance, ours, theirs)) / len(ours)
        edits = min(sounds, _MISREAD_LETTER * letters) + 0.03 * letters  # letters break ties
        shares.append(edits / (max(len(ours[0]), len(theirs[0])) + 2))
    return min(shares)


@lru_cache(maxsize=1 << 16)
def _readings(letters: str, language: str) -> tuple[str, str, str]:
    """Return the sounds, their broad classes, and the consonants' classes alone."""
    for pattern, sound in sound_rules(language):
        letters = pattern.sub(sound, letters)
    classes = letters.translate(_CLASSES)
    return letters, classes, classes.replace("a", "")
