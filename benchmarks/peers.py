"""The peers, each run as its own documentation runs it."""

import tempfile
import time

import torch

from brickbat.pretrained import find_pretrained, quiet_transformers

transformers = quiet_transformers()
ROBERTA = "FacebookAI/roberta-base"


def trainer_rows_per_second(texts, labels, batch_size, pad_to=None, **arguments):
    """`transformers.Trainer` on all of RoBERTa for one epoch, less its start-up and its first two steps."""
    folder = find_pretrained(ROBERTA)
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    padding = "max_length" if pad_to else False
    rows = [
        {**tokenizer(text, truncation=True, max_length=128, padding=padding), "labels": int(label)}
        for text, label in zip(texts, labels, strict=True)
    ]
    ends = []

    class Clock(transformers.TrainerCallback):
        def on_step_end(self, *_, **__):
            ends.append(time.perf_counter())

    with tempfile.TemporaryDirectory() as scratch:
        settings = transformers.TrainingArguments(
            scratch,
            per_device_train_batch_size=batch_size,
            num_train_epochs=1,
            save_strategy="no",
            disable_tqdm=True,
            use_cpu=not torch.cuda.is_available(),
            **arguments,
        )
        model = transformers.AutoModelForSequenceClassification.from_pretrained(folder)
        trainer = transformers.Trainer(
            model, settings, train_dataset=rows, processing_class=tokenizer, callbacks=[Clock]
        )
        trainer.remove_callback(transformers.PrinterCallback)
        trainer.train()
    return (len(ends) - 2) * batch_size / (ends[-1] - ends[1])


def detoxify():
    """Detoxify's `original` model: fp32, batches of 32 in file order, toxic above one half."""
    folder = find_pretrained("unitary/toxic-bert")
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(folder).eval()

    @torch.no_grad()
    def predict(texts):
        batches = (list(texts[start : start + 32]) for start in range(0, len(texts), 32))
        logits = [
            model(**tokenizer(it, padding=True, truncation=True, return_tensors="pt")).logits
            for it in batches
        ]
        return (torch.cat(logits)[:, 0] > 0).numpy()

    return predict


def stock_minilm():
    """MiniLM-L6 under ONNX Runtime's own optimiser and `quantize_dynamic`, in sorted batches of 32.

    Its head is untrained, which costs the same.
    """
    import onnxruntime
    from onnxruntime.quantization import quantize_dynamic
    from onnxruntime.transformers.optimizer import optimize_model

    folder = find_pretrained("sentence-transformers/all-MiniLM-L6-v2")
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(
        folder, attn_implementation="eager"
    )
    names, example = (
        ["input_ids", "attention_mask"],
        tokenizer(["a", "b c"], padding=True, return_tensors="pt"),
    )
    with tempfile.TemporaryDirectory() as scratch:
        plain, optimised, small = (f"{scratch}/{name}.onnx" for name in "abc")
        axes = {name: {0: "texts", 1: "tokens"} for name in names}
        inputs = {name: example[name] for name in names}
        torch.onnx.export(
            model.eval(), (), plain, kwargs=inputs, input_names=names, dynamic_axes=axes, dynamo=False
        )
        optimize_model(plain, "bert", num_heads=12, hidden_size=384).save_model_to_file(optimised)
        quantize_dynamic(optimised, small, extra_options={"DefaultTensorType": 1})
        session = onnxruntime.InferenceSession(small)

    def predict(texts):
        tokens = sorted(tokenizer(list(texts), truncation=True)["input_ids"], key=len)
        for start in range(0, len(tokens), 32):
            batch = tokenizer.pad({"input_ids": tokens[start : start + 32]}, return_tensors="np")
            session.run(None, {it.name: batch[it.name].astype(it.type[7:-1]) for it in session.get_inputs()})

    return predict
