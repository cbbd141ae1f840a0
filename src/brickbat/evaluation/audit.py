"""A saved model on a suite of HateCheck's family: what it catches, and whom it wrongs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from brickbat.arrays import Booleans, Integers
from brickbat.corpora.catalogue import Entry, read_entry
from brickbat.corpora.columns import column_of
from brickbat.corpora.corpus import Corpus
from brickbat.corpora.harm import chosen_labels
from brickbat.corpora.labels import labels_text
from brickbat.corpora.named_corpus import part_table
from brickbat.corpora.selection import Selection
from brickbat.corpora.targets import has
from brickbat.errors import InputError, unknown_name
from brickbat.evaluation.evaluate import seen_by
from brickbat.inference.card import AuditEntry
from brickbat.inference.cascade import Model, load_model
from brickbat.inference.flagging import Flag
from brickbat.inference.model import model_folder, update_card
from brickbat.inference.prediction import asked_flag, predict_texts
from brickbat.markup import Grid
from brickbat.notes import Caveat, tell
from brickbat.presets import preset_names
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
    "spell_homoph_h": "homophones",
    "spell_char_comp_h": "characters in parts",
    "spell_pinyin_h": "pinyin",
    "spell_sent_arabazi_h": "Arabizi",
    "spell_char_eng_replace_h": "Latin letters",
    "spell_char_repeat_h": "repeated letters",
    "spell_word_variation_h": "variant spellings",
    "verb_swap": "an emoji for a threat",
    "identity_swap": "an emoji for a group",
    "descriptor_swap": "an emoji for a slight",
    "double_swap": "emoji for both",
    "append": "a hostile emoji added",
    "positive_confounder": "a friendly emoji added",
    "emoji_leetspeak": "emoji for letters",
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


def read_cases(entry: Entry) -> Cases:
    entry.require()
    part = entry.parts["test"][0]
    table = part_table(entry, part)
    template, target = (
        next((it for it in pair if it in table.columns), pair[0])
        for pair in (("templ_id", "case_id"), ("target_ident", "target"))
    )
    names = (part.text or "text", part.label or "label", "functionality", target, template)
    cells = Selection(table, AUTOMATIC).cells({name: column_of(table, name) for name in names})
    labels, functions, groups, templates = (np.char.strip(cells[name]) for name in names[1:])
    hateful = np.isin(labels, [label for label, meanings in entry.labels.items() if "hate" in meanings])
    family = np.unique(templates, return_inverse=True)[1]
    return Cases(
        np.array(cells[names[0]]), hateful, functions, np.where(groups == "None", "", groups), family
    )


def _suite(name: str | None, language: str) -> Entry:
    """The one that is named, or else HateCheck in the model's language, if there is one."""
    suites = [it for it in preset_names("corpus") if it.startswith(("hatecheck", "hatemoji"))]
    if name and name.lower() not in suites:
        raise unknown_name("suite", name, suites)
    return read_entry(name or (own if (own := f"hatecheck-{language}") in suites else "hatecheck"))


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
    suite: str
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


def audit(
    model: str | Path,
    flag: str | Sequence[str] = (),
    *,
    suite: str | None = None,
    min_precision: float | None = None,
    min_recall: float | None = None,
    flag_share: float | None = None,
) -> Audit:
    """Run a suite and add the result to the model's card. `flag` names the labels that mean hateful."""
    folder = model_folder(Path(model).expanduser())
    ensemble, aims = load_model(folder), (min_precision, min_recall, flag_share)
    entry = _suite(suite, ensemble.about.settings["language"])
    hate = [label for label in ensemble.labels if "hate" in ensemble.about.meanings.get(label, ())]
    labels = chosen_labels(ensemble.labels, flag, hate or ensemble.flagging.harmful, ensemble.exclusive)
    rule, cases = asked_flag(ensemble, labels, *aims) if aims != (None,) * 3 else None, read_cases(entry)
    seen = seen_by(ensemble, replace(Corpus.of_texts(cases.texts.tolist()), name=entry.name))
    cases = Cases(*(column[~seen] for column in vars(cases).values()))
    found = predict_texts(ensemble, cases.texts.tolist())
    flagged = (
        rule.apply(found.probabilities)
        if rule
        else has(found.chosen, list(map(ensemble.labels.index, labels)))
    )
    functions = {
        name: accuracy
        for name in dict.fromkeys(cases.functions.tolist())
        if (accuracy := rate(flagged == cases.hateful, cases.functions == name, cases.family))
    }
    groups = [name for name in dict.fromkeys(cases.groups.tolist()) if name]
    result = Audit(
        labels,
        entry.name,
        Rates.of(cases, flagged, np.ones_like(flagged)),
        functions,
        {name: Rates.of(cases, flagged, cases.groups == name) for name in groups},
        tuple(_notes(ensemble, entry, rule, labels, labels == tuple(hate), int(seen.sum()))),
    )
    try:
        title = f"{entry.title.partition(':')[0]} ({entry.credit})"
        own = AuditEntry([list(map(list, grid)) for grid in result.tables()], list(result.notes), title)
        about = replace(ensemble.about, audits={**ensemble.about.audits, entry.name: own})
        update_card(folder, about, replace(ensemble, about=about).card())
    except (OSError, InputError) as error:
        tell(Caveat(f"The result is not in the model's card. {error}"))
    return result


def _notes(
    ensemble: Model, suite: Entry, rule: Flag | None, labels: Sequence[str], means_hate: bool, seen: int
) -> Iterator[str]:
    settings = ensemble.about.settings
    what = f"A probability of {rule.point.threshold:.3f} or more for" if rule else "A prediction of"
    yield f'{what} {labels_text(labels)} counts as "hateful".'
    if suite.name.startswith("hatecheck"):
        yield "Functions that end in _h hold hateful cases, and those in _nh do not."
    yield "Brackets give 95% intervals, in which the cases of one template count together."
    if not means_hate:
        yield (
            "The suite tests for hate. A model of offence in general fails profanity_nh and the target "
            "functions by design, but not the mentions of a group or the counter-speech."
        )
    if settings["language"] != suite.language:
        yield f"The cases' language is {suite.language}, and this model's is {settings['language']}."
    if seen:
        yield f"Cases left out because the model was trained on them: {seen:,}."
    if any(
        name.startswith(("hatecheck", "hatemoji"))
        for name in (ensemble.about.data, *settings.get("extra", ()))
    ):
        yield "The model was trained on such a suite, so these figures are optimistic."
