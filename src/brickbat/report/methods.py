"""The corpora and members as a paper would name them, with their citations."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePath

from brickbat.corpora.catalogue import find_corpus
from brickbat.corpora.corpus import Corpus
from brickbat.errors import InputError
from brickbat.members.spec import MemberSpec, member
from brickbat.presets import preset_names, read_preset
from brickbat.training.cross_validation import CrossValidation

_STATISTICS = (
    "Nadeau and Bengio 2003. Inference for the Generalization Error. Machine Learning 52, 239–281.",
    "Holm 1979. A Simple Sequentially Rejective Multiple Test Procedure. "
    "Scandinavian Journal of Statistics 6(2), 65–70.",
)
_KINDS = {
    "linear": "logistic regression on TF-IDF word and character n-grams",
    "words": "logistic regression on single words",
    "fasttext": "supervised fastText",
}
_AUTHORS_AND_YEAR = re.compile(r".*?\d{4}")


@dataclass(frozen=True)
class Cited:
    name: str
    credit: str = ""
    reference: str = ""

    def __str__(self) -> str:
        return f"{self.name} ({self.credit})" if self.credit else self.name


@dataclass(frozen=True)
class Methods:
    training: Cited
    test: Cited | None
    extra: list[Cited]
    members: list[Cited]
    references: list[str]


def methods(run: CrossValidation) -> Methods:
    training, test = cite_corpus(run.task.corpus), cite_corpus(run.task.test) if run.task.test else None
    extra, members = list(map(cite_corpus, run.recipe.extra)), list(map(cite_member, run.recipe.members))
    references = {it.reference for it in (training, test, *extra, *members) if it and it.reference}
    return Methods(training, test, extra, members, sorted({*references, *_STATISTICS}, key=str.casefold))


def cite_corpus(corpus: Corpus) -> Cited:
    # A corpus that was made in Python may have any name.
    with suppress(InputError, OSError):
        if found := find_corpus(corpus.name):
            entry = found[0]
            return Cited(corpus.name, entry.credit, ". ".join(filter(None, (entry.credit, entry.citation))))
    return Cited(PurePath(corpus.name).name)


def cite_member(spec: MemberSpec) -> Cited:
    model = spec.settings.get("model")
    name = _transformer(spec) if model else _KINDS.get(spec.kind, f"a {spec.name} network")
    for preset in preset_names("member"):
        # A pretrained model keeps its citation under any name, and a name loses it with another model.
        if model or preset == spec.name:
            citation = read_preset("member", preset).get("citation", "")
            credit = _AUTHORS_AND_YEAR.match(citation)
            if credit and member(preset).settings.get("model") == model:
                return Cited(name, credit[0], citation)
    return Cited(name)


def _transformer(spec: MemberSpec) -> str:
    settings = spec.describe().settings
    model, kept, trained = settings["model"], settings["layers"], settings["trained_layers"]
    cut = f", cut to its lowest {kept} layers," if kept else ""
    if trained == "all":
        return f"{model}{cut} with all layers fine-tuned"
    trained = min(trained, kept or trained)
    return f"{model}{cut} with the top {'layer' if trained == 1 else f'{trained} layers'} fine-tuned"
