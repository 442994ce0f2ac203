#pragma once

#include <stdexcept>
#include <string>
#include <system_error>

namespace pinscope {

/// A failure whose message is written for the user.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Bad usage or input: exit status 2.
class InputError : public Error {
public:
    using Error::Error;
};

/// No usable GPU, driver or CUPTI: exit status 3.
class GpuError : public Error {
public:
    using Error::Error;
};

inline std::string describe_errno(int number) {
    return std::generic_category().message(number);
}

}  // namespace pinscope
