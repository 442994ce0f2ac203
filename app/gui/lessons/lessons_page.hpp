#pragma once

#include <QButtonGroup>
#include <QComboBox>
#include <QLabel>
#include <QListWidget>
#include <QPushButton>

#include "app/gui/common/job.hpp"
#include "app/gui/common/page.hpp"
#include "core/lesson/library.hpp"
#include "core/lesson/results.hpp"

namespace pinscope::gui {

class OutlineView;

/// Plays a lesson a step at a time: live where it can, and otherwise from its recording.
class LessonsPage : public Page {
public:
    LessonsPage();

    void show_lesson(const std::string& name);
    [[nodiscard]] Renderer renderer() const override;
    [[nodiscard]] bool is_busy() const override { return job_.is_running(); }

private:
    void lay_out();
    QLayout* step_buttons();
    void ask_for_folder();
    void begin();
    void go(int steps);
    void run();
    void show_step();
    void show_choices();
    void present(bool is_presenting);
    [[nodiscard]] const lesson::Lesson* current() const;

    std::vector<lesson::Lesson> lessons_;
    std::size_t step_ = 0;
    std::optional<std::size_t> guess_;
    std::shared_ptr<const lesson::Results> results_;
    QString status_;
    std::uint64_t sitting_ =
        0;  ///< Counts lessons begun, so that a late result is not taken for the next one's.
    bool is_presenting_ = false;

    QWidget* shelf_ = new QWidget;
    QListWidget* list_ = new QListWidget;
    QComboBox* how_ = new QComboBox;
    QLabel* question_;
    OutlineView* view_;
    QWidget* choices_ = new QWidget;
    QButtonGroup* chosen_ = new QButtonGroup(this);
    QLabel* place_;
    QPushButton* back_ = new QPushButton("← &Back");
    QPushButton* next_ = new QPushButton("&Next →");
    QPushButton* present_ = new QPushButton("&Present");
    Job job_;
};

}  // namespace pinscope::gui
