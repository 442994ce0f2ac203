__device__ float first_part(float x) {
#pragma unroll 1
    for (int step = 0; step < 20000; ++step) x = x * 0.5f + 1;
    return x;
}

extern "C" __global__ void whole(float* a, float) {
    float* cell = a + blockIdx.x * blockDim.x + threadIdx.x;
    *cell = sqrtf(first_part(*cell));
}

extern "C" __global__ void early(float* a, float) {
    float* cell = a + blockIdx.x * blockDim.x + threadIdx.x;
    float x = first_part(*cell);
    if (true) return;  // to time the first part alone
    *cell = sqrtf(x);
}

extern "C" __global__ void guarded(float* a, float never) {
    float* cell = a + blockIdx.x * blockDim.x + threadIdx.x;
    float x = first_part(*cell);
    if (x != never) return;  // the compiler cannot know that it always does
    *cell = sqrtf(x);
}
