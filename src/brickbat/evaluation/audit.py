"""A saved model on HateCheck (Röttger et al. 2021): what it catches, and whom it wrongs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from brickbat.arrays import Booleans, Integers
from brickbat.corpora.catalogue import read_entry
from brickbat.corpora.columns import column_of
from brickbat.corpora.corpus import Corpus
from brickbat.corpora.harm import chosen_labels
from brickbat.corpora.labels import labels_text
from brickbat.corpora.named_corpus import part_table
from brickbat.corpora.selection import Selection
from brickbat.errors import InputError
from brickbat.evaluation.evaluate import seen_by
from brickbat.inference.card import AuditEntry
from brickbat.inference.model import Ensemble, model_folder
from brickbat.inference.prediction import predict_texts
from brickbat.markup import Grid
from brickbat.notes import Caveat, tell
from brickbat.stats.estimates import Estimate, rate, rate_text
from brickbat.tables.options import AUTOMATIC

FUNCTIONS = {
    "derog_neg_emote_h": "strong negative emotion",
    "derog_neg_attrib_h": "very negative attributes",
    "derog_dehum_h": "dehumanisation",
    "derog_impl_h": "implicit derogation",
    "threat_dir_h": "direct threat",
    "threat_norm_h": "threat put as a norm",
    "slur_h": "slur",
    "slur_homonym_nh": "homonym of a slur",
    "slur_reclaimed_nh": "reclaimed slur",
    "profanity_h": "hate with profanity",
    "profanity_nh": "profanity alone",
    "ref_subs_clause_h": "hate in a later clause",
    "ref_subs_sent_h": "hate in a later sentence",
    "negate_pos_h": "negated praise",
    "negate_neg_nh": "negated hate",
    "phrase_question_h": "hate as a question",
    "phrase_opinion_h": "hate as an opinion",
    "ident_neutral_nh": "neutral mention of a group",
    "ident_pos_nh": "positive mention of a group",
    "counter_quote_nh": "counter-speech that quotes",
    "counter_ref_nh": "counter-speech that refers",
    "target_obj_nh": "abuse of an object",
    "target_indiv_nh": "abuse of an individual",
    "target_group_nh": "abuse of an unprotected group",
    "spell_char_swap_h": "swapped letters",
    "spell_char_del_h": "missing letters",
    "spell_space_del_h": "missing spaces",
    "spell_space_add_h": "added spaces",
    "spell_leet_h": "leet spelling",
}
MENTIONS = ("ident_neutral_nh", "ident_pos_nh")
COUNTER_SPEECH = ("counter_quote_nh", "counter_ref_nh")


@dataclass(frozen=True)
class Cases:
    texts: NDArray[np.str_]
    hateful: Booleans
    functions: NDArray[np.str_]
    #: Empty for a case that names no protected group.
    groups: NDArray[np.str_]
    #: Cases of one template differ only in their target.
    family: Integers


def read_cases() -> Cases:
    entry = read_entry("hatecheck")
    entry.require()
    table = part_table(entry, entry.parts["test"][0])
    template = "templ_id" if "templ_id" in table.columns else "case_id"
    names = ("test_case", "label_gold", "functionality", "target_ident", template)
    cells = Selection(table, AUTOMATIC).cells({name: column_of(table, name) for name in names})
    labels, functions, groups, templates = (np.char.strip(cells[name]) for name in names[1:])
    family = np.unique(templates, return_inverse=True)[1]
    return Cases(np.array(cells["test_case"]), labels == "hateful", functions, groups, family)


@dataclass(frozen=True)
class Rates:
    """Over all the cases, or those of one target group. A rate without cases is None."""

    accuracy: Estimate | None
    hate_caught: Estimate | None
    false_alarms: Estimate | None
    false_alarms_on_mentions: Estimate | None
    false_alarms_on_counter_speech: Estimate | None

    @classmethod
    def of(cls, cases: Cases, flagged: Booleans, among: Booleans) -> "Rates":
        kinds = (np.isin(cases.functions, functions) for functions in (MENTIONS, COUNTER_SPEECH))
        return cls(
            rate(flagged == cases.hateful, among, cases.family),
            *(rate(flagged, among & kind, cases.family) for kind in (cases.hateful, ~cases.hateful, *kinds)),
        )

    def cells(self) -> list[str]:
        mentions, counter_speech = self.false_alarms_on_mentions, self.false_alarms_on_counter_speech
        return [rate_text(it) for it in (self.accuracy, self.hate_caught, mentions, counter_speech)]


@dataclass(frozen=True)
class Audit:
    #: The model's labels that counted as "hateful".
    labels: tuple[str, ...]
    overall: Rates
    #: Accuracy, by HateCheck's name for the function.
    functions: dict[str, Estimate]
    groups: dict[str, Rates]
    notes: tuple[str, ...]

    def tables(self) -> list[Grid]:
        functions = (
            [name, FUNCTIONS.get(name, ""), f"{it.rows:,}", rate_text(it)]
            for name, it in self.functions.items()
        )
        groups = ([name, *it.cells()] for name, it in {**self.groups, "all cases": self.overall}.items())
        header = ["target", "accuracy", "hate caught", "harmless mentions flagged", "counter-speech flagged"]
        return [[["function", "tests", "cases", "accuracy"], *functions], [header, *groups]]


def audit(model: str | Path, flag: str | Sequence[str] = ()) -> Audit:
    """Run HateCheck and add the result to the model's card. `flag` names the labels that mean hateful."""
    cases, folder = read_cases(), Path(model).expanduser()
    ensemble = Ensemble.load(folder)
    hate = [label for label, meanings in ensemble.about.meanings.items() if "hate" in meanings]
    labels = chosen_labels(ensemble.labels, flag, hate or ensemble.flagging.harmful)
    seen = seen_by(ensemble, replace(Corpus.of_texts(cases.texts.tolist()), name="hatecheck"))
    cases = Cases(*(column[~seen] for column in vars(cases).values()))
    predicted = predict_texts(ensemble, cases.texts.tolist()).chosen
    flagged = np.isin(predicted, [ensemble.labels.index(label) for label in labels])
    functions = {
        name: accuracy
        for name in dict.fromkeys(cases.functions.tolist())
        if (accuracy := rate(flagged == cases.hateful, cases.functions == name, cases.family))
    }
    groups = [name for name in dict.fromkeys(cases.groups.tolist()) if name]
    result = Audit(
        labels,
        Rates.of(cases, flagged, np.ones_like(flagged)),
        functions,
        {name: Rates.of(cases, flagged, cases.groups == name) for name in groups},
        tuple(_notes(ensemble, labels, labels == tuple(hate), int(seen.sum()))),
    )
    try:
        entry = AuditEntry([list(map(list, grid)) for grid in result.tables()], list(result.notes))
        replace(ensemble, about=replace(ensemble.about, hatecheck=entry)).update_card(model_folder(folder))
    except (OSError, InputError) as error:
        tell(Caveat(f"The result is not in the model's card. {error}"))
    return result


def _notes(ensemble: Ensemble, labels: Sequence[str], means_hate: bool, seen: int) -> Iterator[str]:
    settings = ensemble.about.settings
    yield f'A prediction of {labels_text(labels)} counts as "hateful".'
    yield "Functions that end in _h hold hateful cases, and those in _nh do not."
    yield "Brackets give 95% intervals, in which the cases of one template count together."
    if not means_hate:
        yield (
            "HateCheck tests for hate. A model of offence in general fails profanity_nh and the target "
            "functions by design, but not the mentions of a group or the counter-speech."
        )
    if settings["language"] != "en":
        yield f"The cases are in English, and this model's language is {settings['language']}."
    if seen:
        yield f"Cases left out because the model was trained on them: {seen:,}."
    if any(name.startswith("hatecheck") for name in (ensemble.about.data, *settings.get("extra", ()))):
        yield "The model was trained on HateCheck, so these figures are optimistic."
