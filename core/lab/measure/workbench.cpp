#include "core/lab/measure/workbench.hpp"

namespace pinscope::measure {

const cuda::Module& Workbench::module_of(const kernels::KernelInfo& info) {
    return modules_.try_emplace(info.name, kernels::image_of(info)).first->second;
}

}  // namespace pinscope::measure
