#include "app/gui/lessons/lessons_page.hpp"

#include <QFileDialog>
#include <QFileInfo>
#include <QSettings>
#include <QVBoxLayout>

#include "app/gui/common/files.hpp"
#include "app/gui/common/style.hpp"
#include "app/gui/lessons/slide_view.hpp"
#include "core/base/error.hpp"
#include "core/lesson/steps.hpp"

namespace pinscope::gui {

LessonsPage::LessonsPage(MachineChoice& machine)
    : machine_(&machine),
      why_not_live_(notice_label("why-not-live")),
      view_(new SlideView),
      place_(one_line_label("place", {})) {
    setFocusProxy(view_);
    fill_shelf();
    fill_footer();
    bind_keys();
    curtain_->setObjectName("curtain");
    curtain_->setStyleSheet("background: black");
    curtain_->hide();
    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(0);
    layout->addWidget(shelf_);
    layout->addWidget(stacked({view_, footer_}, view_), 1);

    connect(view_, &SlideView::guessed, this, [this](int choice) { guess_ = choice; });
    connect(view_, &SlideView::laid_out, this, &LessonsPage::show_place);
    connect(&sitting_, &LessonSitting::changed, this, [this] {
        if (current() != nullptr && step_ >= current()->run_step()) show_step();
    });
    list_->setCurrentRow(0);
}

void LessonsPage::fill_shelf() {
    list_->setObjectName("lessons");
    list_->setAccessibleName("lessons");
    list_->setWordWrap(true);
    list_->setSpacing(3);
    list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    language_->setObjectName("language");
    language_->setAccessibleName("language of the code");
    language_->addItems({"Code in C++", "Code in PyCUDA"});
    language_->setCurrentIndex(QSettings().value("lesson-language").toInt() == 1 ? 1 : 0);
    how_->setObjectName("how");
    how_->setAccessibleName("where the results come from");
    how_->addItems({"Run live if possible", "Play the recording"});
    auto* add = new QPushButton("&Add from a Folder…");
    add->setObjectName("add-lesson");
    QLabel* problems = notice_label("problems");
    auto* shelf = new QVBoxLayout(shelf_);
    for (QWidget* widget : std::initializer_list<QWidget*>{list_, problems, why_not_live_, language_, how_,
                                                           new MachinePicker(*machine_), add})
        shelf->addWidget(widget);
    shelf_->setFixedWidth(fontMetrics().averageCharWidth() * 36);

    lesson::Library found = lesson::library();
    lessons_ = std::move(found.lessons);
    for (const auto& each : lessons_) list_->addItem(qt(each.question));
    QStringList lines;
    for (const auto& problem : found.problems) lines.append(qt(problem));
    for (const QString& folder : QSettings().value("lesson-folders").toStringList()) {
        try {
            if (QFileInfo::exists(folder)) add_folder(folder);
        } catch (const Error& error) {
            lines.append(error.what());
        }
    }
    show_notes(problems, lines);

    connect(add, &QPushButton::clicked, this, &LessonsPage::ask_for_folder);
    connect(list_, &QListWidget::currentRowChanged, this, &LessonsPage::begin);
    connect(list_, &QListWidget::itemClicked, this, &LessonsPage::begin);
    connect(machine_, &MachineChoice::changed, this, &LessonsPage::begin);
    connect(how_, &QComboBox::currentIndexChanged, this, &LessonsPage::begin);
    connect(language_, &QComboBox::currentIndexChanged, this, [this](int chosen) {
        QSettings().setValue("lesson-language", chosen);
        if (sitting_.results() == nullptr || sitting_.results()->is_live) sitting_.reset();
        show_step();
    });
}

void LessonsPage::fill_footer() {
    auto* row = new QHBoxLayout(footer_);
    row->setContentsMargins(6, 2, 6, 4);
    const auto add = [&](QPushButton* button, const char* name, const std::function<void()>& action) {
        button->setObjectName(name);
        button->setFocusPolicy(Qt::TabFocus);
        connect(button, &QPushButton::clicked, this, action);
        row->addWidget(button);
    };
    add(back_, "back", [this] { go_back(); });
    add(next_, "next", [this] { go_on(); });
    add(new QPushButton("&Restart"), "restart", [this] { begin(); });
    row->addWidget(place_, 1);
    add(in_lab_, "in-lab", [this] { show_in_lab(false); });
    add(timeline_, "its-timeline", [this] { show_in_lab(true); });
    add(present_, "present", [this] { present(!is_presenting_); });
    present_->setToolTip(plain_tooltip(QString(help).replace(". ", ".\n")));
}

void LessonsPage::bind_keys() {
    const auto bind = [this](std::initializer_list<QKeySequence> keys, const std::function<void()>& action,
                             bool only_presenting = false) {
        auto* shortcut = new QShortcut(this);
        shortcut->setKeys(keys);
        shortcut->setEnabled(!only_presenting);
        if (only_presenting) presenting_keys_.push_back(shortcut);
        connect(shortcut, &QShortcut::activated, this,
                [this, action] { curtain_->isVisible() ? blank(false) : action(); });
    };
    const auto on = [this] { go_on(); };
    const auto back = [this] { go_back(); };
    bind({Qt::Key_Right, Qt::Key_PageDown}, on);
    bind({Qt::Key_Left, Qt::Key_PageUp}, back);
    bind({Qt::Key_Space, Qt::Key_Return, Qt::Key_Enter, Qt::Key_Down}, on, true);
    bind({Qt::Key_Backspace, Qt::Key_Up}, back, true);
    bind({Qt::Key_B, Qt::Key_Period}, [this] { blank(true); }, true);
    bind({Qt::Key_Home}, [this] { begin(); }, true);
    bind({Qt::Key_F5, Qt::SHIFT | Qt::Key_F5}, [this] { present(!is_presenting_); });
    bind({Qt::Key_Escape}, [this] { present(false); }, true);
    bind({Qt::Key_N}, [this] { next_lesson(); });
    bind({Qt::Key_P}, [this] { view_->replay(); });
    bind({Qt::Key_C}, [this] { language_->setCurrentIndex(1 - language_->currentIndex()); });
    bind({Qt::Key_L}, [this] { in_lab_->click(); });
    bind({Qt::Key_T}, [this] { timeline_->click(); });
    for (int choice = 0; choice < 9; ++choice)
        bind({Qt::Key_1 + choice}, [this, choice] { view_->choose(choice); });
}

void LessonsPage::scale_footer() {
    QFont scaled = font();
    if (is_presenting_)
        scaled.setPixelSize(std::max(QFontInfo(font()).pixelSize(), std::min(height() / 56, width() / 100)));
    footer_->setFont(scaled);
    curtain_->setGeometry(rect());
}

const lesson::Lesson* LessonsPage::current() const {
    return list_->currentRow() >= 0 ? &lessons_.at(static_cast<std::size_t>(list_->currentRow())) : nullptr;
}

bool LessonsPage::is_waiting() const {
    return step_ >= current()->run_step() && !sitting_.results();
}

bool LessonsPage::is_at_the_end() const {
    return step_ + 1 == current()->steps.size() && view_->slide() + 1 == view_->slides();
}

void LessonsPage::show_lesson(const std::string& name) {
    const auto found = std::ranges::find(lessons_, name, &lesson::Lesson::name);
    if (found == lessons_.end()) return;
    &*found == current() ? begin() : list_->setCurrentRow(static_cast<int>(found - lessons_.begin()));
    view_->setFocus();
}

void LessonsPage::add_folder(const QString& folder) {
    list_->addItem(qt(lessons_.emplace_back(lesson::load(native_path(folder))).question));
}

void LessonsPage::ask_for_folder() {
    const QString folder = QFileDialog::getExistingDirectory(this, "A Folder with a lesson.md");
    if (folder.isEmpty()) return;
    try {
        add_folder(folder);
        list_->setCurrentRow(list_->count() - 1);
        QStringList kept = QSettings().value("lesson-folders").toStringList() << folder;
        kept.removeDuplicates();
        QSettings().setValue("lesson-folders", kept);
    } catch (const Error& error) {
        show_error(this, "pinscope", QString::fromUtf8(error.what()));
    }
}

void LessonsPage::begin() {
    if (current() == nullptr) return;
    try {
        // Its author may have edited it since.
        lesson::Lesson& read = lessons_.at(static_cast<std::size_t>(list_->currentRow()));
        list_->currentItem()->setText(qt((read = lesson::load(read.folder)).question));
    } catch (const Error& error) {
        show_error(this, "pinscope", QString::fromUtf8(error.what()));
    }
    left_.reset();
    sitting_.reset();
    step_ = 0;
    guess_.reset();
    has_seen_answer_ = false;
    show_step();
    emit changed();
}

void LessonsPage::next_lesson() {
    if (list_->currentRow() + 1 >= list_->count()) return;
    Left left{list_->currentRow(), step_, guess_, sitting_.results()};
    list_->setCurrentRow(list_->currentRow() + 1);
    left_ = std::move(left);
    show_place();
}

void LessonsPage::go_on() {
    if (current() == nullptr || (is_waiting() && is_busy())) return;
    if (is_at_the_end() || is_waiting()) return next_lesson();
    if (view_->slide() + 1 == view_->slides()) {
        ++step_;
        return show_step();
    }
    view_->show_slide(view_->slide() + 1);
    if (is_presenting_) view_->replay();
}

void LessonsPage::go_back() {
    if (view_->slide() > 0) return view_->show_slide(view_->slide() - 1);
    if (step_ > 0) {
        --step_;
    } else if (const auto left = left_) {
        list_->setCurrentRow(left->row);
        step_ = std::min(left->step, current()->steps.size() - 1);
        guess_ = left->guess;
        sitting_.resume(left->results);
    } else {
        return;
    }
    show_step();
    if (view_->slides() > 1) view_->show_slide(view_->slides());
}

void LessonsPage::show_step() {
    if (current() == nullptr) return;
    const lesson::Lesson& shown = *current();
    if (step_ >= shown.run_step())
        sitting_.ensure_results(shown, {language(), how_->currentIndex() == 0, machine_->target()});
    // A guess stands once its answer has been seen. One that was skipped can still be made.
    has_seen_answer_ = has_seen_answer_ || (guess_ && step_ + 1 == shown.steps.size() && !is_waiting());
    SlideView::Step step{.outline = {shown.question}, .guess = guess_, .may_guess = !has_seen_answer_};
    step.outline.heading(shown.steps.at(step_).title);
    try {
        if (is_waiting()) {
            step.outline.say(sitting_.status().toStdString());
        } else {
            step.outline = lesson::outline_of(shown, step_, sitting_.results().get(), guess_, language());
            step.choices = lesson::choices_of(shown, shown.steps[step_]);
        }
    } catch (const Error& error) {
        step.outline.say(error.what(), report::Tone::warning);
    }
    set_or_hide(why_not_live_, sitting_.why_not_live().section('\n', 0, 0));
    why_not_live_->setToolTip(plain_tooltip(sitting_.why_not_live()));
    view_->show_step(step);
    if (is_presenting_) view_->replay();
}

void LessonsPage::show_place() {
    if (current() == nullptr) return;
    const auto& results = sitting_.results();
    const bool has_results = results && step_ >= current()->run_step();
    QString place = QString("Step %1 of %2").arg(step_ + 1).arg(current()->steps.size());
    if (view_->slides() > 1)
        place += QString(", slide %1 of %2").arg(view_->slide() + 1).arg(view_->slides());
    QString remark = is_presenting_ ? "Esc stops; F1 lists the keys." : "Arrow keys move; F5 presents.";
    if (has_results)
        remark = (results->is_live ? "Live on " : "Recorded on ") + qt(results->run.start.machine.gpu) + '.';
    place_->setText("  " + place + ".  " + remark);
    back_->setEnabled(step_ > 0 || view_->slide() > 0 || left_);
    const bool is_over = is_at_the_end() || (is_waiting() && !is_busy());
    next_->setText(is_over ? "&Next Lesson →" : "&Next →");
    next_->setEnabled(is_over ? list_->currentRow() + 1 < list_->count() : !is_waiting());
    for (QPushButton* link : {in_lab_, timeline_})
        link->setVisible(has_results && !results->lab.rows.empty());
}

void LessonsPage::show_in_lab(bool wants_trace) {
    const auto results = sitting_.results();
    if (!results) return;
    try {
        lab::Run run = results->run;
        run.start.bundled = !results->is_live;
        if (const auto point = lesson::point_of(*current(), step_, *results))
            emit point_requested("Lesson: " + qt(current()->name), run, *point, wants_trace);
    } catch (const Error& error) {
        show_error(this, "pinscope", QString::fromUtf8(error.what()));
    }
}

void LessonsPage::present(bool is_presenting) {
    if (current() == nullptr || std::exchange(is_presenting_, is_presenting) == is_presenting) return;
    shelf_->setHidden(is_presenting);
    present_->setText(is_presenting ? "&Stop" : "&Present");
    for (QShortcut* key : presenting_keys_) key->setEnabled(is_presenting);
    scale_footer();
    view_->setFocus();
    show_place();
    emit presenting_changed(is_presenting);
}

void LessonsPage::blank(bool is_blank) {
    curtain_->raise();
    curtain_->setVisible(is_blank);
}

Page::Reports LessonsPage::reports() const {
    if (current() == nullptr) return {};
    return [played = *current(), results = sitting_.results()]() -> std::vector<Report> {
        if (results) return {{{}, lesson::handout(played, *results)}};
        return {{{},
                 lesson::handout(played, played.run_step() < played.steps.size()
                                             ? lesson::recorded_results(played)
                                             : lesson::Results{})}};
    };
}

}  // namespace pinscope::gui
