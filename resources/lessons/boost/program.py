"""Both runs are the same program. The lesson starts the second with pinscope boost."""

import numpy as np
import pycuda.autoinit  # noqa: F401
import pycuda.driver as drv
from lesson import print_time

# show: both
weights = np.full(256 << 20, 7, np.uint8)  # pageable
weights_gpu = drv.mem_alloc(weights.nbytes)
print_time("upload", lambda: drv.memcpy_htod(weights_gpu, weights))
