import csv
import logging
import os
import re
import shlex
from functools import cache
from pathlib import Path
from random import Random
from types import SimpleNamespace

import pytest
from hypothesis import settings

from brickbat.balance.plan import Balance
from brickbat.balance.rebalancing import Resources, check_balance, rebalance
from brickbat.cli.main import main
from brickbat.corpora.corpus import Corpus
from brickbat.corpora.targets import Examples
from brickbat.members.spec import member
from brickbat.notes import log
from brickbat.pretrained import quiet_transformers
from brickbat.tables.writing import write_table

SHARED = Path(__file__).resolve().parents[2] / "shared"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """The slowest files go first, so that no worker is left with one at the end."""
    items.sort(key=lambda it: it.path.stem not in ("test_end_to_end", "test_faults", "test_scripts"))


@pytest.fixture(scope="session", autouse=True)
def private_folders(tmp_path_factory):
    os.environ["BRICKBAT_CACHE"] = str(tmp_path_factory.mktemp("cache"))
    os.environ["BRICKBAT_DATA"] = str(tmp_path_factory.mktemp("data"))


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("BRICKBAT_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def corpora(monkeypatch):
    """Points the catalogue at the public corpora, which are not part of the repository."""
    if not (SHARED / "corpora").is_dir():
        pytest.skip("the public corpora are not in ../shared/corpora")
    monkeypatch.setenv("BRICKBAT_DATA", str(SHARED / "corpora"))
    return SHARED / "corpora"


@pytest.fixture(scope="session")
def posts():
    """Makes an easy corpus: filler words, and one word that gives the label away."""
    cues = {
        "NOT": ["lovely", "kind", "sunny"],
        "OFF": ["idiot", "moron", "clown"],
        "SPAM": ["sale", "click", "win"],
    }
    filler = [
        "the",
        "a",
        "bus",
        "tea",
        "we",
        "you",
        "is",
        "are",
        "this",
        "that",
        "river",
        "team",
        "lunch",
        "book",
        "day",
        "road",
        "on",
        "in",
        "and",
        "it",
    ]

    def make(rows=120, labels=("NOT", "NOT", "OFF"), seed=0, name="posts"):
        random = Random(seed)
        gold = [labels[row % len(labels)] for row in range(rows)]
        texts = []
        for label in gold:
            words = [*random.choices(filler, k=random.randint(4, 9)), random.choice(cues[label])]
            texts.append(" ".join(random.sample(words, len(words))))
        return Corpus(name, tuple(f"r{row}" for row in range(rows)), tuple(texts), tuple(gold))

    return make


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory, posts):
    """Makes a real but miniature encoder of a given type, with random weights."""

    @cache
    def make(model_type="roberta", seed=0):
        import torch
        from tokenizers import ByteLevelBPETokenizer, processors

        transformers = quiet_transformers()
        folder = tmp_path_factory.mktemp(f"tiny-{model_type}")
        bpe = ByteLevelBPETokenizer(add_prefix_space=True)
        texts = posts(300, ("NOT", "OFF", "SPAM")).texts
        bpe.train_from_iterator(
            texts, 400, show_progress=False, special_tokens=["<s>", "<pad>", "</s>", "<mask>"]
        )
        bpe.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0))
        transformers.PreTrainedTokenizerFast(
            tokenizer_object=bpe._tokenizer, pad_token="<pad>"
        ).save_pretrained(folder)
        inner = {"hidden_dim": 64} if model_type == "distilbert" else {"intermediate_size": 64}
        if model_type == "modernbert":
            inner |= {
                "local_attention": 16,
                **dict.fromkeys(("bos_token_id", "cls_token_id"), 0),
                **dict.fromkeys(("eos_token_id", "sep_token_id"), 2),
            }
        sizes = {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 2, **inner}
        config = transformers.AutoConfig.for_model(
            model_type,
            vocab_size=400,
            max_position_embeddings=514,
            pad_token_id=1,
            initializer_range=0.1,
            **sizes,
        )
        torch.manual_seed(seed)
        transformers.AutoModel.from_config(config).save_pretrained(folder)
        return folder

    return make


@pytest.fixture(scope="session")
def tiny_member(tiny_encoder):
    def make(model_type="roberta", **settings):
        quick = {
            "trained_layers": 2,
            "learning_rate": 3e-3,
            "head_learning_rate": 2e-2,
            "epochs": 10,
            "batch_size": 16,
        }
        return member(f"hf:{tiny_encoder(model_type)}", **{**quick, **settings})

    return make


@pytest.fixture(scope="session")
def save_csv():
    def save(path, corpus):
        write_table(path, ["id", "text", "label"], zip(corpus.ids, corpus.texts, corpus.labels, strict=True))
        return path

    return save


@pytest.fixture(scope="session")
def read_csv():
    def read(path):
        with Path(path).open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))

    return read


@pytest.fixture
def cli(capsys):
    """Runs a command in this process, and gives its exit status and output."""

    def run(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        finally:
            log.setLevel(logging.NOTSET)
            log.handlers, log.propagate = [], True
        return SimpleNamespace(status=status, **capsys.readouterr()._asdict())

    return run


@pytest.fixture(scope="session")
def grow():
    """Checks and runs `--balance` on some minority texts beside `majority` other rows.

    Returns the texts that are new, in sorted order, and the report.
    """

    def run(method, minority, majority=12, seed=0, forbidden=frozenset(), **resources):
        texts = (*(f"calm post {number}" for number in range(majority)), *minority)
        rows = Examples.labelled(texts, (0,) * majority + (1,) * len(minority), 2)
        balance, resources = Balance.parse(method), Resources(**resources)
        check_balance(balance, resources, 2)
        result, report = rebalance(rows, balance, resources, seed=seed, forbidden=forbidden)
        assert sorted(result.of_class(0)) == sorted(rows.of_class(0))
        added = sorted(result.of_class(1))
        for text in minority:
            added.remove(text)
        return added, report

    return run


@pytest.fixture(scope="session")
def tiny_models(tmp_path_factory):
    """A folder of real but untrained models: `bert`, `roberta`, a classifier, `t5` and `marian`."""
    import torch
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers

    from brickbat.pretrained import quiet_transformers

    transformers = quiet_transformers()
    root = tmp_path_factory.mktemp("models")
    corpus = [" you are such a silly fool and they were very rude today"] * 9 + ["unbelievably foolishness"]
    special = {"pad_token": "<pad>", "eos_token": "</s>", "unk_token": "<unk>", "mask_token": "<mask>"}

    def tokenizer(word_pieces):
        options = {"special_tokens": [*special.values(), "<s>"], "min_frequency": 5, "show_progress": False}
        if word_pieces:
            words = [*options["special_tokens"], *corpus[0].split(), "##ish", "##ness", "!"]
            core = Tokenizer(models.WordPiece({word: n for n, word in enumerate(words)}, unk_token="<unk>"))
            core.pre_tokenizer, core.decoder = pre_tokenizers.BertPreTokenizer(), decoders.WordPiece()
        else:
            core = Tokenizer(models.BPE())
            core.pre_tokenizer, core.decoder = pre_tokenizers.ByteLevel(False), decoders.ByteLevel()
            alphabet = pre_tokenizers.ByteLevel.alphabet()
            core.train_from_iterator(corpus, trainers.BpeTrainer(initial_alphabet=alphabet, **options))
        core.post_processor = processors.TemplateProcessing("<s> $A </s>", None, [("<s>", 4), ("</s>", 1)])
        return transformers.PreTrainedTokenizerFast(tokenizer_object=core, **special)

    encoder = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    encoder |= {"max_position_embeddings": 40, "initializer_range": 0.5}
    t5 = {"d_model": 16, "d_kv": 8, "d_ff": 16, "num_layers": 1, "num_heads": 2, "decoder_start_token_id": 0}
    marian = {"d_model": 16, "decoder_start_token_id": 0, "forced_eos_token_id": 1}
    for side in ("encoder", "decoder"):
        marian |= {f"{side}_layers": 1, f"{side}_attention_heads": 2, f"{side}_ffn_dim": 16}
    for name, model, sizes in [
        ("bert", transformers.BertForMaskedLM, encoder),
        ("roberta", transformers.RobertaForMaskedLM, encoder),
        ("classifier", transformers.BertForSequenceClassification, encoder),
        ("t5", transformers.T5ForConditionalGeneration, t5),
        ("marian-de", transformers.MarianMTModel, marian),
    ]:
        torch.manual_seed(0)
        words = tokenizer(word_pieces=name != "roberta")
        config = model.config_class(vocab_size=len(words), pad_token_id=0, eos_token_id=1, **sizes)
        model(config).save_pretrained(root / name)
        words.save_pretrained(root / name)
    return root


@pytest.fixture
def advised(cli):
    """Runs a command that must be refused, and again with the options that end the refusal."""

    def run(*arguments, naming=(), line=-1):
        refusal = cli(*arguments)
        assert refusal.status == 2 and all(word in refusal.err for word in naming), refusal.err
        advice = re.search(
            r"(?:add|give|with) (--[a-z-]+[ =](?!.* (?:add|give|with) --).*)$", refusal.err.splitlines()[line]
        )
        assert advice, refusal.err
        done = cli(*arguments, *shlex.split(advice[1]))
        assert done.status == 0, done.err
        return done

    return run
