"""Back-translation (Ibrahim et al., section 4.2): minority rows go to another language and back."""

from collections.abc import Mapping, Sequence
from typing import Any

from brickbat.balance.rebalancing import Assignment, Resources, Sieve
from brickbat.corpora.targets import Examples
from brickbat.errors import InputError, unknown_name
from brickbat.storage import digest
from brickbat.text.cleaning import clean
from brickbat.text.spans import split_markup
from brickbat.text.swearing import swears
from brickbat.translation.apertium import Apertium
from brickbat.translation.local import OPUS_MT, LocalModels
from brickbat.translation.services import SERVICES, OnlineService
from brickbat.translation.translator import Translation, Translator, split_translator


def check_translator(settings: Mapping[str, Any], resources: Resources) -> None:
    translator = _translator(resources)
    translator.check(_pivots(translator, resources))


def back_translate(assignment: Assignment) -> Examples:
    sieve = Sieve(assignment)
    sources = {label: _sources(assignment, label) for label in sieve.missing}
    translator = _translator(assignment.resources)
    for pivot in _pivots(translator, assignment.resources):
        for label, waiting in sources.items():
            before = sieve.missing[label]
            while waiting and (missing := sieve.missing[label]):
                # Translate little more than is needed, allowing for what will be dropped.
                size = missing + missing // 4 + 10
                batch, waiting = waiting[:size], waiting[size:]
                results = translator.round_trip([split_markup(text)[1] for text in batch], pivot)
                for original, result in zip(batch, results, strict=True):
                    if sieve.missing[label]:
                        _sift(sieve, original, result, label)
            assignment.tally[f"through {pivot}"] += before - sieve.missing[label]
    return sieve.finish()


def _translator(resources: Resources) -> Translator:
    name, argument = split_translator(resources.translator)
    if name in SERVICES:
        return OnlineService(name, argument, resources.language)
    if name == "hf":
        return LocalModels(argument, resources.language)
    if name not in ("apertium", "opus-mt"):
        raise unknown_name("translator", name, ["apertium", "opus-mt", "hf", *SERVICES])
    if argument:
        raise InputError(f"--translator {name} takes nothing after its name. Choose languages with --pivots.")
    return Apertium(resources.language) if name == "apertium" else LocalModels(OPUS_MT, resources.language)


def _pivots(translator: Translator, resources: Resources) -> Sequence[str]:
    language = resources.language.lower()
    if not resources.pivots:
        others = [pivot for pivot in translator.default_pivots if pivot != language]
        return others if language == "en" else ["en", *others][: len(translator.default_pivots)]
    pivots = list(dict.fromkeys(pivot.strip().lower() for pivot in resources.pivots))
    if language in pivots:
        raise InputError(f'--pivots names "{language}", the corpus\'s own language. Remove it.')
    return pivots


def _sources(assignment: Assignment, label: int) -> list[str]:
    """A class's texts that hold prose, in an order that all folds and seeds share, and so the cache too."""
    texts = clean(assignment.originals.of_class(label), ["entities"])
    usable = [text for text in texts if any(map(str.isalpha, split_markup(text)[1]))]
    assignment.tally["skipped, no words"] += len(texts) - len(usable)
    return sorted(set(usable), key=digest)


def _sift(sieve: Sieve, original: str, result: Translation, label: int) -> None:
    mentions, prose, links = split_markup(original)
    if result.failure:
        sieve.drop(result.failure)
    elif not any(map(str.isalnum, result.text)):
        sieve.drop("empty")
    elif swears(prose) and not swears(result.text):
        sieve.drop("lost its swear word")
    else:
        # Without its mentions and links, a paraphrase would give its class away.
        sieve.offer(f"{mentions} {result.text} {links}".strip(), original, label)
