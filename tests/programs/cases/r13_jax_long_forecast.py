# source: https://github.com/neuralgcm/neuralgcm/issues/197
# expect: none
# allow: none
"""Roll a diffusing field forward on the GPU, then look at a coarse sample of it."""
import os
import time

os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"  # the default takes most of the GPU

import jax
import jax.numpy as jnp
import numpy as np

if jax.default_backend() != "gpu":
    print("SKIP: JAX has no GPU backend")
    raise SystemExit(77)

SIZE, WAVELENGTH, RATE, REPORTS, BETWEEN = 4096, 256, 0.2, 12, 400


def advance(field, _):
    around = jnp.roll(field, 1, 0) + jnp.roll(field, -1, 0) + jnp.roll(field, 1, 1) + jnp.roll(field, -1, 1)
    return field + RATE * (around - 4 * field), None


def report(field, _):
    field, _ = jax.lax.scan(advance, field, None, length=BETWEEN)
    return field, field[::SIZE // 8, ::SIZE // 8]


@jax.jit
def forecast(amplitude):
    wave = jnp.cos(2 * jnp.pi / WAVELENGTH * jnp.arange(SIZE, dtype=jnp.float32))
    return jax.lax.scan(report, jnp.broadcast_to(amplitude * wave, (SIZE, SIZE)), None, length=REPORTS)


jax.block_until_ready(forecast(np.float32(1)))
start = time.perf_counter()
final, predictions = forecast(np.float32(2))
dispatched = time.perf_counter()
samples = np.asarray(predictions)
final.block_until_ready()
end = time.perf_counter()

decay = 1 - 2 * RATE * (1 - np.cos(2 * np.pi / WAVELENGTH))
wanted = 2 * decay ** (BETWEEN * np.arange(1, REPORTS + 1))
assert np.allclose(samples, wanted[:, None, None], rtol=1e-2)
print(f"the call took {dispatched - start:.3f} s, and looking at its result {end - dispatched:.3f} s")
print(f"RESULT {end - start:.4f}")
