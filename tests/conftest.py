import csv
import logging
import os
from functools import cache
from pathlib import Path
from random import Random
from types import SimpleNamespace

import pytest
from hypothesis import settings

from brickbat.cli.main import main
from brickbat.data_sources.corpus import Corpus
from brickbat.data_sources.writing import write_table
from brickbat.models.spec import member
from brickbat.pretrained import quiet_transformers
from brickbat.progress import log

SHARED = Path(__file__).resolve().parents[2] / "shared"

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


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
        return SimpleNamespace(status=status, **capsys.readouterr()._asdict())

    return run
