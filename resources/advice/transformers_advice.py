# library: transformers
# framework: PyTorch

import tempfile
from typing import Any

import harness
import torch
from harness import outruns, use
from tokenizers import Tokenizer, models, pre_tokenizers
from torch_harness import batch_size, compute, slow_samples, take_log
from transformers import (
    LlamaConfig,
    LlamaForCausalLM,
    PreTrainedTokenizerFast,
    PrinterCallback,
    Trainer,
    TrainingArguments,
)

vocabulary = 256
words = Tokenizer(models.WordLevel({str(word): word for word in range(vocabulary)}, "0"))
words.pre_tokenizer = pre_tokenizers.Whitespace()
tokenizer = PreTrainedTokenizerFast(tokenizer_object=words, pad_token="0")

torch.manual_seed(0)
sizes = {"hidden_size": 64, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}
model = LlamaForCausalLM(LlamaConfig(vocab_size=vocabulary, pad_token_id=0, eos_token_id=None, **sizes)).cuda().eval()
prompts = [" ".join(str(3 + 7 * row + word) for word in range(4 + row % 3)) for row in range(32)]


def inputs_of(texts: list[str]) -> Any:
    return tokenizer(texts, padding=True, padding_side="left", return_tensors="pt").to(model.device)


inputs = inputs_of(prompts)
# Taken from what the model says, so that some rows do stop.
stop_sequences = [row[-4:-2].tolist() for row in model.generate(**inputs, max_new_tokens=8)[:4]]


def stop_on_the_cpu(tokens: int) -> None:
    def has_stopped(input_ids: torch.Tensor, scores: Any, **_: Any) -> torch.Tensor:
        done = [any(row[-len(stop) :].tolist() == stop for stop in stop_sequences) for row in input_ids]
        return torch.tensor(done, device=input_ids.device)

    use(model.generate(**inputs, max_new_tokens=tokens, eos_token_id=2, stopping_criteria=[has_stopped]).cpu())


@outruns(stop_on_the_cpu, steps=16)
def stop_on_the_gpu(tokens: int) -> None:
    # advice: small-transfers sync-readback
    # when: own-call, stack=transformers/generation/stopping_criteria.py
    # generate calls your stop test for every token. Compare all rows at once on the GPU, and return the tensor, with no
    # .tolist(), .item() or decode. For stops that are text, pass stop_strings and tokenizer to generate.
    stops = [torch.tensor(ids, device=model.device) for ids in stop_sequences]  # once
    def has_stopped(input_ids: torch.Tensor, scores: Any, **_: Any) -> torch.Tensor:  # or a criterion's __call__
        ends = [(input_ids[:, -len(stop) :] == stop).all(-1) for stop in stops if len(stop) <= input_ids.shape[1]]
        return sum(ends, torch.zeros_like(input_ids[:, 0])) > 0

    use(model.generate(**inputs, max_new_tokens=tokens, eos_token_id=2, stopping_criteria=[has_stopped]).cpu())


def launch_each_kernel(tokens: int) -> None:
    use(model.generate(**inputs, max_new_tokens=tokens).cpu())


@outruns(launch_each_kernel, steps=harness.CHECKED_STEPS)
def static_cache(tokens: int) -> None:
    # advice: launches
    # when: stack=transformers/generation/utils.py:generate, !stack=accelerate/hooks.py:pre_forward
    # With a static cache, generate compiles the model's step and replays it as a CUDA graph. The first call then takes
    # up to a minute, as may one with a new batch size or a greater length, so this pays in a process that goes on
    # generating. It does not work with offloaded weights.
    output = model.generate(**inputs, max_new_tokens=tokens, cache_implementation="static")

    use(output.cpu())


def one_prompt_at_a_time(tokens: int) -> None:
    for prompt in prompts[:4]:
        use(model.generate(**inputs_of([prompt]), max_new_tokens=tokens)[0, -tokens:].cpu())


@outruns(one_prompt_at_a_time, steps=6)
def more_prompts_at_once(tokens: int) -> None:
    texts = prompts[:4]

    # advice: launches sync-readback small-transfers
    # when: stack=transformers/generation/utils.py:generate, launches or download
    # when: launches or inside=transformers/generation/*, launches or !inside=torch/nn/modules/module.py
    # if !launches: generate checks after every token whether all rows have ended, and has no setting to stop that.
    # A token costs the same launches and waits however many rows there are. If you have more prompts, give them to one
    # call.
    batch = tokenizer(texts, padding=True, padding_side="left", return_tensors="pt").to(model.device)
    output = model.generate(**batch, max_new_tokens=tokens)

    for row in output:
        use(row[-tokens:].cpu())


class Scale(torch.nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.weight = torch.nn.Parameter(torch.zeros(1))

    def forward(self, values: torch.Tensor) -> dict[str, torch.Tensor]:
        return {"loss": self.weight.sum() * compute(values).sum()}


folder = tempfile.TemporaryDirectory()
settings = {
    "output_dir": folder.name,
    "per_device_train_batch_size": batch_size,
    "num_train_epochs": 1,
    "save_strategy": "no",
    "disable_tqdm": True,
    "remove_unused_columns": False,
}


def train(arguments: TrainingArguments, steps: int) -> None:
    trainer = Trainer(Scale(), arguments, lambda samples: {"values": torch.stack(samples)}, slow_samples(steps))
    trainer.remove_callback(PrinterCallback)
    trainer.train()


def no_workers(steps: int) -> None:
    train(TrainingArguments(**settings), steps)


@outruns(no_workers, steps=24, needs_the_gpu_alone=False)
def give_the_trainer_workers(steps: int) -> None:
    # advice: idle
    # when: stack=transformers/trainer.py:train, stack=torch/utils/data/dataloader.py:__next__
    # The Trainer makes its own DataLoader, by default with no workers. Give it some; if it has some, double them, for
    # as long as that helps and cores are free.
    # if often=torch/utils/data/dataloader.py:_get_iterator: Its epochs are short, so above all keep the workers between
    #   them, with dataloader_persistent_workers=True.
    arguments = TrainingArguments(dataloader_num_workers=4, **settings)

    train(arguments, steps)


harness.main(take_log, mostly_compiles=True)
