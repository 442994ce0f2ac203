"""Samples text from a small GPT-2 with random weights, a token at a time."""

import time

import torch
from transformers import GPT2Config, GPT2LMHeadModel

torch.manual_seed(0)
model = GPT2LMHeadModel(GPT2Config(n_layer=4, n_head=4, n_embd=256)).cuda().eval()
prompts = torch.randint(50_000, (32, 16))
model.generate(prompts.cuda(), max_new_tokens=32, do_sample=True, pad_token_id=0)

start = time.perf_counter()
tokens, cache, log_likelihood = prompts.cuda(), None, 0.0
with torch.no_grad():
    for _ in range(200):
        output = model(tokens, past_key_values=cache, use_cache=True)
        cache = output.past_key_values
        scores = output.logits[:, -1].cpu()
        best, tokens = scores.max(-1, keepdim=True)
        log_likelihood += float(best.mean())
        tokens = tokens.cuda()
print(f"score {log_likelihood:.2f} in {time.perf_counter() - start:.3f} s")
