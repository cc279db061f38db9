"""Times yoyodyne's attentive GRU at the 2017 paper's sizes. Run by yoyodyne's own Python.

Arguments: a training file, words to decode greedily after each epoch, words for a last beam search, a scratch
folder, and epochs. Prints seconds and analyses, as JSON.
"""

import copy
import functools
import json
import sys
import time

import lightning
import torch
from yoyodyne import data, models
from yoyodyne.models import modules


def main(train: str, greedy: str, searched: str, folder: str, epochs: str) -> None:
    files = data.DataModule(model_dir=folder, train=train, batch_size=20, max_target_length=48)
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
    times, weights = [], []

    def note(*_: object) -> None:
        times.append(time.perf_counter())
        weights.append(copy.deepcopy(model.state_dict()))

    clock = lightning.pytorch.callbacks.LambdaCallback(on_train_start=note, on_train_epoch_end=note)
    quiet = dict.fromkeys(
        ("logger", "enable_checkpointing", "enable_progress_bar", "enable_model_summary"), False
    )
    trainer = lightning.Trainer(max_epochs=int(epochs), callbacks=[clock], limit_val_batches=0, **quiet)
    trainer.fit(model, files.train_dataloader())
    analyses, decode = [], data.Mapper(files.index).decode_target
    files.predict = greedy
    for state in weights[1:]:
        model.load_state_dict(state)
        batches = trainer.predict(model, files.predict_dataloader())
        analyses.append(["".join(decode(row)).split("|") for batch in batches for row in batch])
    files.predict, model.beam_width, start = searched, 12, time.perf_counter()
    trainer.predict(model, files.predict_dataloader())
    ends = [end - times[0] for end in times[1:]]
    print(json.dumps({"ends": ends, "analyses": analyses, "beam": time.perf_counter() - start}))


if __name__ == "__main__":
    main(*sys.argv[1:])
