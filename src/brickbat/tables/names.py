"""What the field usually calls its columns. Each role has tiers of patterns, the surest first."""

import re

from brickbat.tables.options import ReadOptions

_POST = "tweet|comment|post|message|sentence|content|body|utterance|review|document"
_TRANSLATED = (
    "texto|texte|testo|tekst|teks|comentario|comentário|commentaire|commento|kommentar|komentarz|komentar"
    "|beitrag|inhalt|nachricht|mensaje|mensagem|contenido|contenu|yorum|metin|текст|комментарий|сообщение"
    "|文本|评论|内容|テキスト|コメント|댓글|النص|نص"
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
#: What a model wrote is never taken for a true label unasked.
MODEL_OUTPUT = re.compile(rf"(input_)*({PREDICTION.pattern}|p_\w+)")
HARM = re.compile(f"(is_?)?({_HARM})")
_VERDICT = (
    "category|target|y|annotation|classification|verdict|sentiment|urteil|kategorie|klasse|bewertung|etiqueta"
    "|clase|classe|categoria|categoría|catégorie|étiquette|etichetta|rótulo|etiket|etykieta|метка|класс|标签"
)
LABEL = (
    re.compile("labels?|gold|(gold|true)_label|label_gold"),
    re.compile("class|classes|(class|final|majority)_label"),
    re.compile(rf"{HARM.pattern}|{_VERDICT}|(sub)?task_?[0-9a-z]|\w+_label|label_\w+"),
)
SPLIT = re.compile(r"(\w+_)?(split|set|subset|partition)")
#: Words that head a column, and are seldom a whole post or a label.
HEADING = re.compile(
    f"{_VERDICT}|title|headline|caption|reply|response|prompt|answer|question|description|feedback|msg|txt"
    "|input|output|phrase|status|type|tag|rating|decision|result|outcome|flag|score|name|author|user|date"
)
ID = (
    re.compile("id"),
    re.compile(f"({_POST}|text|case|row|item|file|status|example|sample)_?id|id_str|uid|uuid|guid"),
    re.compile(r"(?!(author|user|channel|video|thread|parent|annotator)_)\w+_id"),
    re.compile("idx|index|unnamed_0"),
)
#: Columns with few values that are not labels.
BOOKKEEPING = re.compile(
    r"(\w+_)?(id|split|set|fold|lang|language|source|dataset|platform|date|time|year|count|user|author|annotator)"
    r"|(author|user|channel|video|thread|sender|from)_?(id|name)?|parent_?(id|name)"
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
    usual = (*TEXT, *ID[:2], *LABEL[:2], PREDICTION)
    return key in map(name_key, options.columns()) or any(tier.fullmatch(key) for tier in usual)
