#pragma once

#include <QPlainTextEdit>
#include <QTextBlock>

#include "app/gui/common/timeline/timeline_view.hpp"
#include "tests/gui/window_fixture.hpp"
#include "tests/support/constructed.hpp"
#include "tests/support/known_programs.hpp"

namespace pinscope::test {

class RecordingWindow : public WindowFixture {
protected:
    using Item = analysis::TimelineItem;

    void show(const std::string& path) {
        open(fake_gpu("no-device"));
        add(path);
    }

    void add(const std::string& path) const {
        use_file_dialog(Qt::Key_O, path);
        window->activateWindow();
        ASSERT_TRUE(QTest::qWaitForWindowActive(window.get()));
    }

    /// Ten slow uploads from line 9, and then two downloads from line 10.
    void show_constructed() {
        Constructed program;
        program.at(9, "x = <b>batch</b>.cuda()", "<i>train.py");
        for (int round = 0; round < 10; ++round)
            program.copy(trace::Direction::h2d, trace::HostKind::pageable, 8_MiB, 2ms).kernel(100us);
        program.at(10, "y.cpu()", "<i>train.py");
        for (int round = 0; round < 2; ++round)
            program.copy(trace::Direction::d2h, trace::HostKind::pinned, 64_MiB, 1300us);
        show(scratch.write("made.pinscope", program.file()));
    }

    [[nodiscard]] gui::TimelineView& timeline() const { return *find<gui::TimelineView>("timeline"); }

    [[nodiscard]] QPoint place_of(Item item) const {
        const auto& scene = timeline().scene();
        return scene.box_of(scene.timeline->span_of(item), scene.timeline->row_of(item)).center();
    }
    [[nodiscard]] QPoint place_of_copy(std::uint32_t row) const { return place_of({Item::Kind::copy, row}); }

    void click_item(Item item) const {
        timeline().reveal(item, true);
        QTest::mouseClick(&timeline(), Qt::LeftButton, {}, place_of(item));
        wait_until_idle();
    }

    /// Empty unless it is in view.
    [[nodiscard]] std::string marked_source() const {
        const auto* source = find<QPlainTextEdit>("source");
        const int middle = source->cursorRect().center().y();
        return middle > 0 && middle < source->viewport()->height()
                   ? source->textCursor().block().text().toStdString()
                   : "";
    }

    /// Its title and its gain; empty if none is open.
    [[nodiscard]] std::string open_card() const {
        for (const auto* head : window->current_page()->findChildren<QAbstractButton*>("card-head")) {
            if (head->isChecked()) return head->accessibleName().toStdString();
        }
        return {};
    }

    [[nodiscard]] std::string selected_in(const char* table, int column = 0) const {
        const auto rows = find<QTableView>(table)->selectionModel()->selectedRows();
        return rows.isEmpty() ? "" : cell_of(table, rows.front().row(), column);
    }
};

}  // namespace pinscope::test
