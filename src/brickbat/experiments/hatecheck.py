"""HateCheck's test cases (Röttger et al. 2021), and what each of its functions tests."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from brickbat.data_sources.catalogue import read_entry
from brickbat.data_sources.file_corpus import read_columns
from brickbat.data_sources.named_corpus import column_of, part_table
from brickbat.ensemble.operating_points import Booleans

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
    texts: list[str]
    hateful: Booleans
    functions: NDArray[np.str_]
    #: Empty for a case that names no protected group.
    groups: NDArray[np.str_]


def read_cases() -> Cases:
    entry = read_entry("hatecheck")
    entry.require()
    table = part_table(entry, entry.parts["test"][0])
    names = ("test_case", "label_gold", "functionality", "target_ident")
    texts, *others = read_columns(table, [column_of(table, name) for name in names])
    labels, functions, groups = (np.array([cell.strip() for cell in cells]) for cells in others)
    return Cases(texts, labels == "hateful", functions, groups)
