#pragma once

#include "app/gui/common/plot.hpp"
#include "core/analysis/lab_analysis.hpp"

namespace pinscope::gui {

/// One quantity against size: a line for each mode, with a band for its spread.
class SweepPlot : public Plot {
    Q_OBJECT

public:
    enum class Quantity : std::uint8_t { bandwidth, time, link_bytes };

    explicit SweepPlot(Quantity quantity);

    void show_rows(const std::vector<analysis::LabRow>& rows, const analysis::LabRow* selected,
                   const std::optional<lab::Link>& link);

    /// Where a point is drawn; none if it is not.
    [[nodiscard]] std::optional<QPoint> position_of(const lab::Case& point) const;

signals:
    void picked(const pinscope::lab::Case& point);

protected:
    void mousePressEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    struct Dot {
        lab::Case point;
        double value = 0;
    };

    void add_mode(lab::Mode mode, const std::vector<analysis::LabRow>& rows);
    void add_guide(const QString& name, const QVector<double>& sizes, const QVector<double>& values);
    void fit_axes(std::optional<double> ceiling);
    void mark_selection();

    Quantity quantity_;
    std::vector<Dot> dots_;
    std::optional<lab::Case> selected_;
};

}  // namespace pinscope::gui
