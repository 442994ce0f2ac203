#include "app/gui/lessons/lessons_page.hpp"

#include <QFileDialog>
#include <QRadioButton>
#include <QScrollBar>
#include <QShortcut>
#include <QVBoxLayout>

#include "app/gui/common/files.hpp"
#include "app/gui/common/outline_view.hpp"
#include "app/gui/common/style.hpp"
#include "core/base/error.hpp"
#include "core/lesson/live_run.hpp"
#include "core/lesson/steps.hpp"

namespace pinscope::gui {
namespace {

constexpr double presenting_scale = 1.7;

enum How : std::uint8_t { live_cpp, live_pycuda, from_recording };

QFont scaled_font(QFont font, double scale) {
    font.setPointSizeF(font.pointSizeF() * scale);
    return font;
}

}  // namespace

LessonsPage::LessonsPage()
    : question_(headline_label("question")),
      view_(new OutlineView("step")),
      place_(one_line_label("place", {})) {
    lay_out();
    lesson::Library found = lesson::library();
    lessons_ = std::move(found.lessons);
    for (const auto& each : lessons_) list_->addItem(qt(each.question));
    QStringList problems;
    for (const auto& problem : found.problems) problems.append(qt(problem));
    show_notes(shelf_->findChild<QLabel*>("problems"), problems);

    connect(list_, &QListWidget::currentRowChanged, this, &LessonsPage::begin);
    connect(how_, &QComboBox::currentIndexChanged, this, &LessonsPage::begin);
    connect(chosen_, &QButtonGroup::idClicked, this, [this](int choice) {
        guess_ = choice;
        next_->setEnabled(true);
    });
    const auto on_key = [this](const QKeySequence& key, const std::function<void()>& action) {
        connect(new QShortcut(key, this), &QShortcut::activated, this, action);
    };
    on_key(Qt::Key_Left, [this] { go(-1); });
    on_key(Qt::Key_Right, [this] { go(1); });
    on_key(Qt::Key_F5, [this] { present(!is_presenting_); });
    on_key(Qt::Key_Escape, [this] { present(false); });
    for (int choice = 0; choice < 9; ++choice) {
        on_key(Qt::Key_1 + choice, [this, choice] {
            if (QAbstractButton* button = chosen_->button(choice)) button->click();
        });
    }
    view_->set_scale(1.1);
    list_->setCurrentRow(0);
}

void LessonsPage::lay_out() {
    list_->setObjectName("lessons");
    list_->setAccessibleName("lessons");
    list_->setWordWrap(true);
    list_->setSpacing(3);
    list_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    how_->setObjectName("how");
    how_->addItems({"Run live if possible, in C++", "Run live if possible, in PyCUDA", "Play the recording"});
    auto* add = new QPushButton("&Add from a Folder…");
    connect(add, &QPushButton::clicked, this, &LessonsPage::ask_for_folder);
    auto* shelf = new QVBoxLayout(shelf_);
    shelf->setContentsMargins(0, 0, 0, 0);
    for (QWidget* widget : std::initializer_list<QWidget*>{list_, notice_label("problems"), how_, add})
        shelf->addWidget(widget);
    shelf_->setFixedWidth(fontMetrics().averageCharWidth() * 36);

    (new QVBoxLayout(choices_))->setAlignment(Qt::AlignTop);
    auto* stage = new QVBoxLayout;
    stage->addWidget(question_);
    stage->addWidget(view_, 1);
    stage->addWidget(choices_, 3);
    stage->addLayout(step_buttons());
    auto* layout = new QHBoxLayout(this);
    layout->addWidget(shelf_);
    layout->addLayout(stage, 1);
}

QLayout* LessonsPage::step_buttons() {
    back_->setObjectName("back");
    next_->setObjectName("next");
    present_->setObjectName("present");
    connect(back_, &QPushButton::clicked, this, [this] { go(-1); });
    connect(next_, &QPushButton::clicked, this, [this] { go(1); });
    connect(present_, &QPushButton::clicked, this, [this] { present(!is_presenting_); });
    auto* row = new QHBoxLayout;
    row->addWidget(back_);
    row->addWidget(next_);
    row->addWidget(place_, 1);
    row->addWidget(present_);
    return row;
}

const lesson::Lesson* LessonsPage::current() const {
    return list_->currentRow() >= 0 ? &lessons_.at(static_cast<std::size_t>(list_->currentRow())) : nullptr;
}

void LessonsPage::show_lesson(const std::string& name) {
    const auto found = std::ranges::find(lessons_, name, &lesson::Lesson::name);
    if (found != lessons_.end()) list_->setCurrentRow(static_cast<int>(found - lessons_.begin()));
}

void LessonsPage::ask_for_folder() {
    const QString folder = QFileDialog::getExistingDirectory(this, "A Folder with a lesson.md");
    if (folder.isEmpty()) return;
    try {
        list_->addItem(qt(lessons_.emplace_back(lesson::load(native_path(folder))).question));
        list_->setCurrentRow(list_->count() - 1);
    } catch (const Error& error) {
        show_error(this, "pinscope", QString::fromUtf8(error.what()));
    }
}

void LessonsPage::begin() {
    ++sitting_;
    job_.cancel();
    step_ = 0;
    guess_.reset();
    results_.reset();
    status_.clear();
    go(0);
}

void LessonsPage::go(int steps) {
    const auto wanted = static_cast<std::ptrdiff_t>(step_) + steps;
    if (current() == nullptr || wanted < 0 || wanted >= std::ssize(current()->steps) ||
        (steps > 0 && !next_->isEnabled()))
        return;
    step_ = static_cast<std::size_t>(wanted);
    if (step_ >= current()->run_step() && !results_ && !is_busy()) run();
    show_step();
    emit changed();
}

void LessonsPage::run() {
    status_ = "Running…";
    const auto outcome = std::make_shared<std::pair<lesson::Results, QString>>();
    const auto work = [this, outcome, played = *current(), how = how_->currentIndex(),
                       sitting = sitting_](const std::stop_token& stop) {
        const auto tell = [&](const std::string& text) {
            job_.post([this, text, sitting] {
                if (sitting == sitting_) status_ = "Running: " + qt(text) + "…", show_step();
            });
        };
        try {
            if (how != from_recording) {
                outcome->first = lesson::run_live(
                    played, {.language = how == live_cpp ? lesson::Language::cpp : lesson::Language::pycuda,
                             .tell = tell,
                             .should_cancel = [&] { return stop.stop_requested(); }});
                return;
            }
        } catch (const GpuError& error) {
            outcome->second = QString("It cannot run here: ") + error.what();
        }
        outcome->first = lesson::recorded_results(played);
    };
    job_.start(work, [this, outcome, sitting = sitting_](const QString& problem) {
        if (sitting != sitting_) return go(0);
        if (problem.isEmpty()) results_ = std::make_shared<lesson::Results>(std::move(outcome->first));
        status_ = (outcome->second + ' ' + problem).trimmed();
        show_step();
    });
}

void LessonsPage::show_step() {
    const lesson::Lesson& shown = *current();
    const bool is_waiting = step_ >= shown.run_step() && !results_;
    report::Outline outline;
    try {
        if (!is_waiting) outline = lesson::outline_of(shown, step_, results_.get(), guess_);
        show_choices();
    } catch (const Error& error) {
        outline.say(error.what(), report::Tone::warning);
    }
    if (step_ == shown.run_step())
        outline.say(status_.toStdString(), is_waiting ? report::Tone::lead : report::Tone::aside);
    question_->setText(qt(shown.question));
    view_->show_outline(std::move(outline));
    const bool is_recorded = results_ && !results_->is_live && step_ >= shown.run_step();
    place_->setText(QString("  Step %1 of %2.  %3")
                        .arg(step_ + 1)
                        .arg(shown.steps.size())
                        .arg(is_recorded ? qt(results_->provenance) : "Arrow keys move; F5 presents."));
    back_->setEnabled(step_ > 0);
    // A guess has to be committed to, except before an audience.
    next_->setEnabled(step_ + 1 < shown.steps.size() && !is_waiting &&
                      (chosen_->buttons().isEmpty() || guess_ || is_presenting_));
}

void LessonsPage::show_choices() {
    qDeleteAll(chosen_->buttons());
    int number = 0;
    for (const auto& choice : lesson::choices_of(*current(), current()->steps.at(step_))) {
        auto* button = new QRadioButton(qt(choice).replace('&', "&&"));
        button->setObjectName(QString("choice-%1").arg(number + 1));
        button->setFont(scaled_font(font(), is_presenting_ ? presenting_scale : 1.15));
        button->setChecked(guess_ == number);
        button->setEnabled(!results_);
        chosen_->addButton(button, number++);
        choices_->layout()->addWidget(button);
        button->show();
    }
    choices_->setVisible(number > 0);
}

void LessonsPage::present(bool is_presenting) {
    if (current() == nullptr || std::exchange(is_presenting_, is_presenting) == is_presenting) return;
    shelf_->setHidden(is_presenting);
    present_->setText(is_presenting ? "&Stop Presenting" : "&Present");
    question_->setFont(
        scaled_font(question_->font(), is_presenting ? presenting_scale : 1 / presenting_scale));
    view_->set_scale(is_presenting ? presenting_scale : 1.1);
    view_->setFocus();
    show_step();
    emit presenting_changed(is_presenting);
}

Page::Renderer LessonsPage::renderer() const {
    if (current() == nullptr) return {};
    return [played = *current(), results = results_](const report::Format& format) {
        if (format.render_outline == nullptr)
            throw InputError("a lesson exports as text, Markdown, HTML or PDF");
        if (results) return format.render_outline(lesson::handout(played, *results));
        return format.render_outline(lesson::handout(played, played.run_step() < played.steps.size()
                                                                 ? lesson::recorded_results(played)
                                                                 : lesson::Results{}));
    };
}

}  // namespace pinscope::gui
