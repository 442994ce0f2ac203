#include "app/gui/main_window.hpp"

#include <QCloseEvent>
#include <QFileDialog>
#include <QHBoxLayout>
#include <QMenuBar>
#include <QMessageBox>
#include <QMimeData>
#include <QScreen>
#include <QSettings>
#include <QShortcut>

#include "app/gui/common/files.hpp"
#include "app/gui/common/style.hpp"
#include "app/gui/kernel/kernel_page.hpp"
#include "app/gui/lab/lab_page.hpp"
#include "app/gui/lessons/lessons_page.hpp"
#include "app/gui/record/record_page.hpp"
#include "app/gui/recording/comparison_page.hpp"
#include "app/gui/recording/recording_page.hpp"
#include "app/gui/start/start_page.hpp"
#include "core/io/import/open.hpp"

namespace pinscope::gui {
namespace {

format::Document load_files(const QStringList& paths, const Progress& progress) {
    std::vector<std::filesystem::path> native;
    for (const QString& path : paths) native.push_back(native_path(path));
    return import::open(native, progress);
}

QString name_of_files(const QStringList& paths) {
    return QFileInfo(paths.front()).fileName() +
           (paths.size() > 1 ? QString(" +%1").arg(paths.size() - 1) : "");
}

bool is_for_the_editor(const QString& path) {
    if (QStringList{"cu", "ptx", "cubin", "fatbin"}.contains(QFileInfo(path).suffix())) return true;
    QFile file(path);
    return QFileInfo(path).isFile() && file.open(QIODevice::ReadOnly) &&
           file.read(256).contains("\"pinscope_setup\"");
}

void remember_recent(const QStringList& paths) {
    QStringList recent = QSettings().value("recent").toStringList();
    for (const QString& path : paths) recent.prepend(QFileInfo(path).absoluteFilePath());
    recent.removeDuplicates();
    QSettings().setValue("recent", recent.mid(0, 10));
}

}  // namespace

MainWindow::MainWindow()
    : lab_page_(new LabPage(LabPage::Kernels::built_in)),
      kernel_page_(new KernelPage),
      lessons_page_(new LessonsPage) {
    setWindowTitle("pinscope");
    setAcceptDrops(true);
    sidebar_->setObjectName("sidebar");
    sidebar_->setAccessibleName("pages");
    sidebar_->setFixedWidth(fontMetrics().averageCharWidth() * 20);
    sidebar_->setFrameShape(QFrame::NoFrame);
    sidebar_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    sidebar_->setTextElideMode(Qt::ElideMiddle);

    auto* centre = new QWidget;
    auto* layout = new QHBoxLayout(centre);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(0);
    layout->addWidget(sidebar_);
    layout->addWidget(stacked({way_back_, pages_, tasks_}, pages_), 1);
    setCentralWidget(centre);
    add_file_menu();
    add_view_menu();
    add_help_menu();
    // A hidden menu bar's keys do nothing, and it is hidden while presenting.
    for (const QMenu* menu : menuBar()->findChildren<QMenu*>()) addActions(menu->actions());

    connect(sidebar_, &QListWidget::currentRowChanged, this, [this](int row) {
        pages_->setCurrentIndex(row);
        offer_way_back();
        update_actions();
    });
    connect(tasks_, &TaskBar::failed, this, &MainWindow::failed);
    connect(this, &MainWindow::failed, this,
            [this](const QString& message) { show_error(this, "pinscope", message); });

    way_back_->setObjectName("way-back");
    connect(way_back_, &QPushButton::clicked, this, [this] { show_page("lessons"); });
    auto* back_keys = new QShortcut(way_back_);
    back_keys->setKeys({Qt::Key_Escape, Qt::Key_PageUp, Qt::Key_PageDown});
    connect(back_keys, &QShortcut::activated, way_back_, &QPushButton::click);

    add_fixed_pages();
    if (!restoreGeometry(QSettings().value("geometry").toByteArray())) resize(1340, 700);
}

void MainWindow::add_fixed_pages() {
    auto* start = new StartPage;
    add_page("Start", start);
    add_page("Lab", lab_page_);
    add_page("Your kernel", kernel_page_);
    add_page("Record", new RecordPage);
    add_page("Lessons", lessons_page_);
    fixed_pages_ = pages_->count();
    show_page("start");
    start->setFocus();
    connect(start, &StartPage::measure_clicked, this, [this] {
        show_page("lab");
        lab_page_->measure_everything();
    });
    connect(start, &StartPage::record_clicked, this, [this] { show_page("record"); });
    connect(start, &StartPage::open_clicked, this, &MainWindow::ask_to_open);
    connect(lessons_page_, &Page::point_requested, this,
            [this](const QString& source, const lab::Run& run, const lab::Case& point, bool wants_trace) {
                has_left_lesson_ = true;
                show_page("lab");
                lab_page_->show_point(source, run, point, wants_trace);
            });
}

void MainWindow::offer_way_back() {
    const bool is_away = current_page() != lessons_page_;
    has_left_lesson_ = has_left_lesson_ && current_page() == lab_page_;
    way_back_->setVisible(is_away && (has_left_lesson_ || is_presenting_));
}

void MainWindow::ask_to_open() {
    for (const QString& path : ask_for_files("Open")) open_files({path});
}

void MainWindow::add_page(const QString& name, Page* page, const QString& tooltip) {
    pages_->addWidget(page);
    auto* item = new QListWidgetItem(name, sidebar_);
    item->setToolTip(plain_tooltip(tooltip));
    item->setSizeHint({0, 2 * fontMetrics().height()});
    connect(page, &Page::changed, this, &MainWindow::update_actions);
    connect(page, &Page::open_requested, this, &MainWindow::open_files);
    connect(page, &Page::lesson_requested, this, [this](const std::string& lesson) {
        show_page("lessons");
        lessons_page_->show_lesson(lesson);
    });
    connect(page, &Page::presenting_changed, this, [this](bool is_presenting) {
        is_presenting_ = is_presenting;
        sidebar_->setHidden(is_presenting);
        menuBar()->setHidden(is_presenting);
        setWindowState(windowState().setFlag(Qt::WindowFullScreen, is_presenting));
    });
    sidebar_->setCurrentItem(item);
}

Page* MainWindow::page_at(int index) const {
    return qobject_cast<Page*>(pages_->widget(index));
}

Page* MainWindow::current_page() const {
    return page_at(pages_->currentIndex());
}

bool MainWindow::is_busy() const {
    for (int index = 0; index < pages_->count(); ++index) {
        if (page_at(index)->is_busy()) return true;
    }
    return tasks_->is_busy();
}

void MainWindow::open_files(const QStringList& paths) {
    if (paths.isEmpty()) return;
    if (is_for_the_editor(paths.front())) {
        tasks_->add("Opening " + name_of_files(paths),
                    [this, path = native_path(paths.front())](const Progress& /*progress*/) {
                        return [this, path] { open_kernel(path); };
                    });
        return;
    }
    tasks_->add("Opening " + name_of_files(paths), [this, paths](const Progress& progress) {
        const format::Document document = load_files(paths, progress);
        std::shared_ptr<const analysis::Analysis> analysed;
        std::shared_ptr<const analysis::Timeline> timeline;
        if (document.recording) {
            progress(1);
            analysed = std::make_shared<analysis::Analysis>(
                analysis::analyse(format::Document{.recording = document.recording}));
            progress(1);
            timeline = std::make_shared<analysis::Timeline>(document.recording->trace,
                                                            analysis::Timeline::Rows::by_place);
        }
        return [this, paths, runs = document.runs, analysed, timeline] {
            if (!runs.empty()) add_page(name_of_files(paths), new LabPage(runs), paths.join('\n'));
            if (analysed)
                add_page(name_of_files(paths), new RecordingPage(analysed, timeline), paths.join('\n'));
            remember_recent(paths);
        };
    });
}

void MainWindow::open_kernel(const std::filesystem::path& path) {
    try {
        kernel_page_->open(path);
        sidebar_->setCurrentRow(pages_->indexOf(kernel_page_));
    } catch (const Error& error) {
        emit failed(QString::fromUtf8(error.what()));
    }
}

QStringList MainWindow::ask_for_files(const QString& title) {
    return QFileDialog::getOpenFileNames(this, title, {},
                                         "Results and traces (*.pinscope *.json *.gz *.sqlite *.nsys-rep "
                                         "*.qdrep *.nvvp *.nvprof *.prof);;All files (*)");
}

bool MainWindow::ask_to_save() {
    const QString path = ask_for_new_file(this, "Save As", {"pinscope files (*.pinscope)"});
    if (path.isEmpty()) return false;
    try {
        current_page()->save(native_path(path));
        remember_recent({path});
        return true;
    } catch (const Error& error) {
        emit failed(QString::fromUtf8(error.what()));
        return false;
    }
}

void MainWindow::ask_to_export() {
    QStringList filters;
    for (const auto& format : report::formats())
        filters.append(qt(format.name) + " (*" + qt(format.extension) + ')');
    filters.move(1, 0);  // HTML is the one to pass on.
    const Page::Renderer render = current_page()->renderer();
    std::vector<std::filesystem::path> inputs;
    for (const QString& path : QSettings().value("recent").toStringList())
        inputs.push_back(native_path(path));
    const QString path = ask_for_new_file(this, "Export Report", filters);
    if (path.isEmpty()) return;
    tasks_->add("Exporting " + QFileInfo(path).fileName(),
                [render, inputs, target = native_path(path)](const Progress& progress) {
                    const std::string content = render(report::format_for(target.native()));
                    progress(1);
                    report::write(target, content, inputs);
                    return [] {};
                });
}

void MainWindow::ask_to_compare() {
    const Page::Results after = current_page()->results();
    const QString name = sidebar_->currentItem()->text();
    const QStringList paths = ask_for_files("Compare With an Earlier Run");
    if (paths.isEmpty()) return;
    const QString title = name_of_files(paths) + " → " + name;
    tasks_->add("Comparing " + title, [this, after, paths, title](const Progress& progress) {
        const auto comparison = std::make_shared<analysis::Comparison>(
            analysis::compare(analysis::analyse(load_files(paths, progress)), after()));
        return [this, title, comparison] { add_page(title, new ComparisonPage(comparison), title); };
    });
}

void MainWindow::close_file() {
    const int index = pages_->currentIndex();
    if (index < fixed_pages_) return;
    sidebar_->setCurrentRow(index - 1);
    delete pages_->widget(index);
    delete sidebar_->takeItem(index);
}

bool MainWindow::may_close(int index) {
    if (const QString question = page_at(index)->closing_question(); !question.isEmpty()) {
        sidebar_->setCurrentRow(index);
        if (QMessageBox::question(this, "pinscope", question) != QMessageBox::Yes) return false;
    }
    while (page_at(index)->show_unsaved()) {
        sidebar_->setCurrentRow(index);
        const auto answer =
            QMessageBox::question(this, "pinscope", "Save these measurements before closing?",
                                  QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel);
        if (answer == QMessageBox::Discard) break;
        if (answer != QMessageBox::Save || !ask_to_save()) return false;
        if (page_at(index)->is_busy()) break;
    }
    return true;
}

void MainWindow::closeEvent(QCloseEvent* event) {
    for (int index = 0; index < pages_->count(); ++index) {
        if (!may_close(index)) return event->ignore();
    }
    QSettings().setValue("geometry", saveGeometry());
    event->accept();
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    event->setAccepted(std::ranges::any_of(event->mimeData()->urls(), &QUrl::isLocalFile));
}

void MainWindow::dropEvent(QDropEvent* event) {
    for (const QUrl& url : event->mimeData()->urls()) {
        if (url.isLocalFile()) open_files({url.toLocalFile()});
    }
}

}  // namespace pinscope::gui
