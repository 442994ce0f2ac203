#include <cstdio>

__device__ float* my_array;

// It is told where the array is only so that it can refuse a pointer that would fault.
extern "C" __global__ void show(const float* array, int is_mapped) {
    const char* place = is_mapped ? "mapped" : "device";
    printf("%s_pointer: %p\n", place, my_array);
    printf("%s_is_right: %d\n", place, my_array == array);
    if (my_array == array) printf("%s_first_value: %g\n", place, my_array[0]);
}
