# library: Flax
# framework: JAX

from typing import Any

import harness
import jax
import jax.numpy as jnp
from flax import linen, serialization
from harness import outruns
from jax_harness import look_at, take_log

model = linen.Dense(2048)
batch = jnp.ones((4, 2048))
template = jax.jit(model.init)(jax.random.key(0), batch)
saved = serialization.to_bytes(template)
apply = jax.jit(model.apply)


def serve(params: Any, steps: int) -> None:
    for _ in range(steps):
        look_at(apply(params, batch))


def restored_as_numpy(steps: int) -> None:
    serve(serialization.from_bytes(template, saved), steps)


@outruns(restored_as_numpy, steps=16)
def upload_the_parameters(steps: int) -> None:
    params = serialization.from_bytes(template, saved)

    # advice: duplicate-transfer hidden-staging
    # when: upload, !download, line=*from_bytes(* or line=*msgpack_restore(* or line=*restore_checkpoint(*
    # Flax restores parameters as NumPy arrays, and has no setting to do otherwise. They then go up on every call.
    # Upload the whole tree once. If it is the batch that goes up here, pass that through jax.device_put ahead of time.
    params = jax.device_put(params)

    serve(params, steps)


harness.main(take_log, mostly_compiles=True)
