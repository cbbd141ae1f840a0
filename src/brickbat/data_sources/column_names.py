"""What the field usually calls its columns. Each role has tiers of patterns, the surest first."""

import re

from brickbat.data_sources.options import ReadOptions

_POST = "tweet|comment|post|message|sentence|content|body|utterance|review|document"
_TRANSLATED = (
    "texto|texte|testo|comentario|commentaire|kommentar|yorum|metin|текст|комментарий|文本|评论|内容"
)
_HARM = (
    "toxic|toxicity|severe_toxic|obscene|threat|insult|identity_hate|offensive|offense|offence|hate|hateful"
    "|hate_?speech|abusive|abuse|sexist|sexism|misogynous|misogyny|racist|racism|hof|hs|spam"
)

TEXT = (
    re.compile("texts?"),
    re.compile(f"({_POST})s?|({_POST}|full|raw)_?(text|body|content)|test_case|text_?original|{_TRANSLATED}"),
)
PREDICTION = re.compile("((y|label|class|model)_)?(predictions?|predicted|preds?)(_(label|class))?")
LABEL = (
    re.compile("labels?|gold|(gold|true)_label|label_gold"),
    re.compile("class|classes|(class|final|majority)_label"),
    re.compile(
        f"(is_?)?({_HARM})|category|target|y|annotation|classification|verdict|sentiment"
        r"|(sub)?task_?[0-9a-z]|\w+_label|label_\w+"
    ),
    PREDICTION,
)
ID = (
    re.compile("id"),
    re.compile(f"({_POST}|text|case|row|item|file|status|example|sample)_?id|id_str|uid|uuid|guid"),
    re.compile("idx|index|unnamed_0"),
)
#: Columns with few values that are not labels.
BOOKKEEPING = re.compile(
    r"(\w+_)?(id|split|set|fold|lang|language|source|dataset|platform|date|time|year|count|user|author|annotator)"
    r"|(author|user|channel|video|thread|parent)_?(id|name)"
)
#: Words that are labels far more often than they name a column.
LABEL_VALUE = re.compile("off|not|yes|no|true|false|ok|none|neither|normal")


def name_key(name: str) -> str:
    """`comment_text` for `Comment Text`."""
    return "_".join(re.findall(r"[^\W_]+", name.casefold()))


def is_text_name(cell: str) -> bool:
    """Whether a name is usual for texts. Of a nested field such as `data.text`, the last part counts."""
    field = cell.rstrip(".").rpartition(".")[2]
    return len(field) < 40 and any(tier.fullmatch(name_key(field)) for tier in TEXT)


def names_a_column(cell: str, options: ReadOptions) -> bool:
    """Whether a cell marks its row as the header. Names such as `toxic` do not: they are labels too."""
    if len(cell) > 200 or not (key := name_key(cell)) or key.isdigit():
        return False
    asked = (options.text, options.label, options.id, options.group)
    usual = (*TEXT, *ID[:2], *LABEL[:2], LABEL[-1])
    return any(key == name_key(name) for name in asked if name) or any(tier.fullmatch(key) for tier in usual)
