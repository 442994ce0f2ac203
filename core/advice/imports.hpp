#pragma once

#include <span>
#include <string>
#include <vector>

namespace pinscope::advice {

/// What a Python program imports, but for the harness, whose names stand for the user's own.
class Imports {
public:
    explicit Imports(std::span<const std::string_view> lines);

    /// Some of the program's code, after the imports that it needs.
    [[nodiscard]] std::string put_before(const std::string& code) const;

private:
    struct Import {
        std::string start;  ///< "import " or "from torch.utils.data import ".
        std::string what;   ///< "numpy as np".
    };

    std::vector<Import> all_;
};

}  // namespace pinscope::advice
