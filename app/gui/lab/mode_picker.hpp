#pragma once

#include <QCheckBox>
#include <QToolButton>
#include <set>

#include "core/model/lab/mode.hpp"

namespace pinscope::gui {

/// The three kinds of memory, and the other modes one click away. Each says when to use it.
class ModePicker : public QWidget {
    Q_OBJECT

public:
    ModePicker();

    /// The others cannot be ticked.
    void offer(const std::set<lab::Mode>& modes);
    /// With one signal.
    void tick(const std::vector<lab::Mode>& modes);
    [[nodiscard]] std::vector<lab::Mode> ticked() const;
    /// Shown and hidden with the other modes.
    void add_to_more(QWidget* widget);
    [[nodiscard]] QWidget* first() const { return boxes_.front(); }

signals:
    void changed();

protected:
    void changeEvent(QEvent* event) override;

private:
    void draw_icons();

    std::vector<QCheckBox*> boxes_;  ///< In the order of lab::Mode.
    QToolButton* more_ = new QToolButton;
    QWidget* others_ = new QWidget;
};

}  // namespace pinscope::gui
