#pragma once

#include <QWidget>
#include <filesystem>

#include "core/report/outline.hpp"
#include "core/report/report.hpp"

namespace pinscope::gui {

/// What the main window needs of each entry in its sidebar.
class Page : public QWidget {
    Q_OBJECT

public:
    /// Holds what it needs, so that any thread can call it after the page has changed or gone.
    using Results = std::function<analysis::Analysis()>;

    struct Report {
        QString scope;  ///< What it holds, if the page has several to offer.
        report::Outline outline;
        /// In a format that programs read. Empty if it has none.
        std::function<std::string(const report::Format&)> data{};
    };
    /// Likewise. The first is the one that is expected.
    using Reports = std::function<std::vector<Report>()>;

    static Report report_of(analysis::Analysis analysed, const QString& scope = {});

    /// Empty if there is nothing to compare.
    [[nodiscard]] virtual Results results() const { return {}; }
    /// Empty if there is nothing to export.
    [[nodiscard]] virtual Reports reports() const;
    /// What made its results. Those of runs of one program begin alike.
    [[nodiscard]] virtual QString origin() const { return {}; }
    /// Empty for one that goes by the name of its files.
    [[nodiscard]] virtual QString title() const { return {}; }

    [[nodiscard]] virtual bool can_save() const { return false; }
    /// Throws Error.
    virtual void save(const std::filesystem::path& /*path*/) {}
    /// Brings results that were never saved into view; false if there are none.
    virtual bool show_unsaved() { return false; }
    /// A question to ask before the window closes, if closing would end something of the user's.
    [[nodiscard]] virtual QString closing_question() const { return {}; }
    [[nodiscard]] virtual bool is_busy() const { return false; }

signals:
    void changed();
    /// Asks for a page that merges these files.
    void open_requested(const QStringList& paths);
    void lesson_requested(const std::string& name);
    /// Asks the lab to show a point of a run: its data path, or else its trace.
    void point_requested(const QString& source, const pinscope::lab::Run& run,
                         const pinscope::lab::Case& point, bool wants_trace);
    /// The page wants the whole window, or no longer does.
    void room_wanted(bool is_wanted);
    /// The page wants the whole screen, or no longer does.
    void presenting_changed(bool is_presenting);
};

}  // namespace pinscope::gui
