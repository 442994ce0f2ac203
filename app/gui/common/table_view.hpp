#pragma once

#include <QTableWidget>

#include "core/report/table.hpp"

namespace pinscope::gui {

/// Shows a report's table, read-only, a row selected at a time.
class TableView : public QTableWidget {
public:
    explicit TableView(const char* name);
    void show_table(const report::Table& table);
};

}  // namespace pinscope::gui
