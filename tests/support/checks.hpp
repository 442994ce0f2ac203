#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <string>

#include "core/base/error.hpp"
#include "core/base/file.hpp"
#include "core/base/units.hpp"

namespace pinscope::test {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::UnorderedElementsAre;

/// The message of the exception that `action` must throw.
template <class Exception = InputError>
std::string refusal(const auto& action) {
    try {
        action();
    } catch (const Exception& error) {
        return error.what();
    }
    ADD_FAILURE() << "nothing was thrown";
    return {};
}

/// A folder that goes with the test. Its name has a space and an accent, as users' folders do.
class Scratch {
public:
    Scratch() {
        std::string name = std::filesystem::temp_directory_path() / "pinscope tést-XXXXXX";
        if (mkdtemp(name.data()) == nullptr) throw Error("cannot make " + name);
        folder_ = name;
    }
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch() {
        std::error_code problem;
        std::filesystem::remove_all(folder_, problem);
    }

    [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
    std::string operator/(std::string_view name) const { return folder_ / name; }
    std::string write(std::string_view name, std::string_view content) const {
        const auto path = folder_ / name;
        std::filesystem::create_directories(path.parent_path());
        File::create(path).write(content);
        std::filesystem::resize_file(path, content.size());
        return path;
    }

private:
    std::filesystem::path folder_;
};

}  // namespace pinscope::test
