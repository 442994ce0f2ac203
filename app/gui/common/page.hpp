#pragma once

#include <QWidget>
#include <filesystem>
#include <optional>

#include "core/format/document.hpp"

namespace pinscope::gui {

/// What the main window needs of each entry in its sidebar.
class Page : public QWidget {
    Q_OBJECT

public:
    /// Whether it has results to save or export.
    [[nodiscard]] virtual bool has_results() const = 0;
    [[nodiscard]] virtual format::Document results() const = 0;

    /// Throws Error.
    virtual void save(const std::filesystem::path& path) = 0;

    /// Brings results that were never saved into view; false if there are none.
    virtual bool show_unsaved() { return false; }
    [[nodiscard]] virtual bool is_busy() const { return false; }

signals:
    void changed();
};

}  // namespace pinscope::gui
