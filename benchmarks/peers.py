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
