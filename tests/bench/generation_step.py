"""Text generation that reads every row's last tokens back to test for stop words, for record_bench.py."""

import torch
from transformers import LlamaConfig, LlamaForCausalLM, StoppingCriteria, StoppingCriteriaList
from turns import Turns

STOPS = [[13, 13], [835, 12968], [29871, 2]]
torch.manual_seed(0)
torch.backends.cuda.enable_cudnn_sdp(False)
shape = LlamaConfig(
    hidden_size=2048, intermediate_size=5632, num_hidden_layers=12, num_attention_heads=16, pad_token_id=0
)
# Made in its final type, since twenty of these processes share one GPU.
torch.set_default_dtype(torch.bfloat16)
with torch.device("cuda"):
    model = LlamaForCausalLM(shape).eval()
torch.set_default_dtype(torch.float32)
prompt = torch.randint(3, shape.vocab_size, (32, 64))


class StopOnWords(StoppingCriteria):
    def __call__(self, tokens, scores, **_):
        done = [any(row[-len(stop) :].tolist() == stop for stop in STOPS) for row in tokens]
        return torch.tensor(done, device=tokens.device)


def generate(count):
    tokens = prompt.cuda()
    model.generate(
        tokens,
        attention_mask=torch.ones_like(tokens),
        max_new_tokens=count,
        do_sample=False,
        stopping_criteria=StoppingCriteriaList([StopOnWords()]),
    )


generate(10)
turns = Turns()
model.register_forward_pre_hook(lambda *_: turns())
while True:
    generate(150)
