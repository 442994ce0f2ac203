#pragma once

#include <QComboBox>
#include <QLabel>
#include <QListWidget>
#include <QPushButton>
#include <QShortcut>

#include "app/gui/common/machine_picker.hpp"
#include "app/gui/common/page.hpp"
#include "app/gui/lessons/lesson_sitting.hpp"
#include "core/lesson/library.hpp"

namespace pinscope::gui {

class SlideView;

/// Plays a lesson a slide at a time, in the window or on the whole screen.
class LessonsPage : public Page {
public:
    static constexpr const char* help =
        "→, PgDown, Space or Enter: next. ←, PgUp or Backspace: back. 1 to 9: guess. P: play the data path. "
        "Home: restart. N: next lesson. C: the other language. L or T: its point or its timeline in the lab. "
        "B: blank the screen. F5: present. Esc: stop";

    explicit LessonsPage(MachineChoice& machine);

    /// From its start.
    void show_lesson(const std::string& name);
    [[nodiscard]] Reports reports() const override;
    [[nodiscard]] bool is_busy() const override { return sitting_.is_busy(); }

protected:
    void resizeEvent(QResizeEvent* /*event*/) override { scale_footer(); }

private:
    /// Where the last lesson stood, so that one click too many can be taken back.
    struct Left {
        int row = 0;
        std::size_t step = 0;
        std::optional<std::size_t> guess;
        std::shared_ptr<const lesson::Results> results;
    };

    void add_folder(const QString& folder);
    void fill_shelf();
    void fill_footer();
    void bind_keys();
    void scale_footer();
    void ask_for_folder();

    void begin();
    void go_on();
    void go_back();
    void next_lesson();
    void show_step();
    void show_place();
    void show_in_lab(bool wants_trace);
    void present(bool is_presenting);
    void blank(bool is_blank);

    [[nodiscard]] const lesson::Lesson* current() const;
    [[nodiscard]] lesson::Language language() const {
        return static_cast<lesson::Language>(language_->currentIndex());
    }
    [[nodiscard]] bool is_waiting() const;
    [[nodiscard]] bool is_at_the_end() const;

    MachineChoice* machine_;
    std::vector<lesson::Lesson> lessons_;
    std::size_t step_ = 0;
    std::optional<std::size_t> guess_;
    std::optional<Left> left_;
    bool has_seen_answer_ = false;
    bool is_presenting_ = false;

    QWidget* shelf_ = new QWidget;
    QListWidget* list_ = new QListWidget;
    QComboBox* language_ = new QComboBox;
    QComboBox* how_ = new QComboBox;
    QLabel* why_not_live_;
    SlideView* view_;
    QWidget* curtain_ = new QWidget(this);
    QWidget* footer_ = new QWidget;
    QLabel* place_;
    QPushButton* back_ = new QPushButton("← &Back");
    QPushButton* next_ = new QPushButton;
    QPushButton* in_lab_ = new QPushButton("In the &Lab");
    QPushButton* timeline_ = new QPushButton("&Timeline");
    QPushButton* present_ = new QPushButton("&Present");
    std::vector<QShortcut*> presenting_keys_;  ///< In the window, the lists and buttons need them.
    LessonSitting sitting_;
};

}  // namespace pinscope::gui
