import pytest

from brickbat.balance.plan import Balance
from brickbat.balance.rebalancing import check_balance, rebalance
from brickbat.balance.rows import Resources, Rows


@pytest.fixture(scope="session")
def grow():
    """Checks and runs `--balance` on some minority texts beside `majority` other rows.

    Returns the texts that are new, in sorted order, and the report.
    """

    def run(method, minority, majority=12, seed=0, forbidden=frozenset(), **resources):
        texts = (*(f"calm post {number}" for number in range(majority)), *minority)
        rows = Rows(texts, (0,) * majority + (1,) * len(minority))
        balance, resources = Balance.parse(method), Resources(**resources)
        check_balance(balance, resources, 2)
        result, report = rebalance(rows, balance, resources, classes=2, seed=seed, forbidden=forbidden)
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
    for name, model, settings in [
        ("bert", transformers.BertForMaskedLM, encoder),
        ("roberta", transformers.RobertaForMaskedLM, encoder),
        ("classifier", transformers.BertForSequenceClassification, encoder),
        ("t5", transformers.T5ForConditionalGeneration, t5),
        ("marian-de", transformers.MarianMTModel, marian),
    ]:
        torch.manual_seed(0)
        words = tokenizer(word_pieces=name != "roberta")
        config = model.config_class(vocab_size=len(words), pad_token_id=0, eos_token_id=1, **settings)
        model(config).save_pretrained(root / name)
        words.save_pretrained(root / name)
    return root
