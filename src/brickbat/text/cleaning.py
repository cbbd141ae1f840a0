"""Named cleaning steps, and the recipes that compose them."""

from collections.abc import Callable, Sequence

from brickbat.errors import unknown_name
from brickbat.text import characters, emojis, lookalikes, markup, swearing

# Saved models hold these names, so a step keeps its name and its meaning.
STEPS: dict[str, Callable[[str], str]] = {
    "entities": characters.decode_entities,
    "lookalikes": lookalikes.undo_lookalikes,
    "links": markup.replace_links,
    "url-to-http": markup.url_to_http,
    "mentions": markup.replace_mentions,
    "one-mention": markup.keep_one_mention,
    "drop-hash-signs": markup.drop_hash_signs,
    "split-hashtags": markup.split_hashtags,
    "drop-emoticons": emojis.drop_emoticons,
    "drop-emoji": emojis.drop_emoji,
    "emoji-words": emojis.emoji_to_words,
    "swear-words": swearing.unmask_swear_words,
    "lowercase": str.lower,
    "whitespace": characters.collapse_whitespace,
}

RECIPES = {
    "default": "entities lookalikes links mentions drop-hash-signs emoji-words whitespace",
    "kovacs": "entities lookalikes links mentions drop-emoji drop-hash-signs drop-emoticons whitespace",
    "ibrahim": "entities lookalikes links swear-words mentions one-mention split-hashtags emoji-words "
    "url-to-http whitespace",
    "none": "",
}


def expand_steps(names: Sequence[str]) -> tuple[str, ...]:
    """The steps that a list of recipes and steps stands for, in order."""
    for name in names:
        if name not in STEPS and name not in RECIPES:
            raise unknown_name("cleaning step", name, [*RECIPES, *STEPS])
    return tuple(step for name in names for step in RECIPES.get(name, name).split())


def clean(texts: Sequence[str], steps: Sequence[str]) -> list[str]:
    """Apply steps or recipes in order. NULs and lone surrogates are replaced whatever the steps."""
    cleaned = map(characters.make_harmless, texts)
    for step in expand_steps(steps):
        cleaned = map(STEPS[step], cleaned)
    return list(cleaned)
