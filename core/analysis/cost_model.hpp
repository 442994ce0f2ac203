#pragma once

#include "core/model/document.hpp"

namespace pinscope::analysis {

/// Time against size: straight between the points, flat below the first, and in proportion beyond the last.
class Curve {
public:
    void add(Bytes size, Nanos time) { points_[size] = time; }
    [[nodiscard]] Nanos at(Bytes size) const;
    [[nodiscard]] const std::map<Bytes, Nanos>& points() const { return points_; }

private:
    std::map<Bytes, Nanos> points_;
};

/// What copies and pinning cost on the machine that made a recording.
class CostModel {
public:
    /// From the recording's calibration; failing that its own pinned copies; failing that a stated
    /// assumption.
    explicit CostModel(const format::Recording& recording);

    /// A blocking copy, from its call to its end.
    [[nodiscard]] Nanos pinned_copy(trace::Direction direction, Bytes size) const {
        return pinned(direction).at(size);
    }
    [[nodiscard]] Nanos pageable_copy(trace::Direction direction, Bytes size) const {
        return pageable(direction).at(size);
    }
    /// The part of a pinned copy that the device is busy for.
    [[nodiscard]] Nanos on_the_link(trace::Direction direction, Bytes size) const;
    /// Both with giving the memory back.
    [[nodiscard]] Nanos allocating(Bytes size) const { return allocating_.at(size); }
    [[nodiscard]] Nanos registering(Bytes size) const { return registering_.at(size); }

    [[nodiscard]] const Curve& pinned(trace::Direction direction) const {
        return pinned_.at(side(direction));
    }
    [[nodiscard]] const Curve& pageable(trace::Direction direction) const {
        return pageable_.at(side(direction));
    }
    [[nodiscard]] bool is_calibrated() const { return is_calibrated_; }
    /// A sentence that says what the figures rest on.
    [[nodiscard]] const std::string& basis() const { return basis_; }

private:
    static std::size_t side(trace::Direction direction) { return direction == trace::Direction::d2h ? 1 : 0; }
    bool read(const lab::Run& calibration);
    void assume(const format::Recording& recording);

    std::array<Curve, 2> pinned_;
    std::array<Curve, 2> pageable_;
    Curve allocating_;
    Curve registering_;
    bool is_calibrated_ = false;
    std::string basis_;
};

}  // namespace pinscope::analysis
