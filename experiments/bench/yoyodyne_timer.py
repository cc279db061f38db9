"""Times yoyodyne's attentive GRU at the 2017 paper's sizes. Run by yoyodyne's own Python.

Arguments: a training file, a file of words, a scratch folder, and epochs. Prints seconds, as JSON.
"""

import functools
import json
import sys
import time

import lightning
import torch
from yoyodyne import data, models
from yoyodyne.models import modules


def main(train: str, words: str, folder: str, epochs: str) -> None:
    files = data.DataModule(model_dir=folder, train=train, predict=words, batch_size=20, max_target_length=48)
    model = models.SoftAttentionGRUModel(
        source_encoder=modules.GRUEncoder(embedding_size=300, hidden_size=100, dropout=0.0),
        embedding_size=300,
        decoder_hidden_size=100,
        decoder_dropout=0.0,
        max_target_length=48,
        optimizer=functools.partial(torch.optim.Adadelta, lr=1.0, rho=0.95),
        target_vocab_size=files.target_vocab_size,
        vocab_size=files.vocab_size,
    )
    starts = []
    clock = lightning.pytorch.callbacks.LambdaCallback(
        on_train_epoch_start=lambda *_: starts.append(time.perf_counter()),
        on_train_end=lambda *_: starts.append(time.perf_counter()),
    )
    quiet = dict.fromkeys(
        ("logger", "enable_checkpointing", "enable_progress_bar", "enable_model_summary"), False
    )
    trainer = lightning.Trainer(max_epochs=int(epochs), callbacks=[clock], limit_val_batches=0, **quiet)
    trainer.fit(model, files.train_dataloader())
    model.beam_width, start = 12, time.perf_counter()
    trainer.predict(model, files.predict_dataloader())
    print(json.dumps({"epoch": starts[-1] - starts[-2], "beam": time.perf_counter() - start}))


if __name__ == "__main__":
    main(*sys.argv[1:])
