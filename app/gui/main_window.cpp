#include "app/gui/main_window.hpp"

#include <QCloseEvent>
#include <QFileInfo>
#include <QHBoxLayout>
#include <QMenuBar>
#include <QMessageBox>
#include <QMimeData>
#include <QScreen>
#include <QSettings>
#include <QShortcut>

#include "app/gui/common/files.hpp"
#include "app/gui/common/style.hpp"
#include "app/gui/export_dialog.hpp"
#include "app/gui/kernel/kernel_page.hpp"
#include "app/gui/lab/lab_page.hpp"
#include "app/gui/lessons/lessons_page.hpp"
#include "app/gui/record/record_page.hpp"
#include "app/gui/recording/recording_page.hpp"
#include "app/gui/start/start_page.hpp"
#include "core/io/import/open.hpp"
#include "core/report/file_names.hpp"

namespace pinscope::gui {
namespace {

QString name_of_files(const QStringList& paths) {
    return qt(report::name_of_files(native_names(paths)));
}

std::ptrdiff_t likeness_of(const QString& one, const QString& other) {
    return std::ranges::mismatch(one, other).in1 - one.begin();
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
    : lab_page_(new LabPage(LabPage::Kernels::built_in, *machine_)),
      kernel_page_(new KernelPage(*machine_)),
      lessons_page_(new LessonsPage(*machine_)) {
    setWindowTitle("pinscope");
    setAcceptDrops(true);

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
        sidebar_->setHidden(is_presenting_);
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
    add_page("Record", new RecordPage(*machine_));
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
    for (const QString& path : ask_for_files(this, "Open")) open_files({path});
}

void MainWindow::add_page(const QString& name, Page* page, const QStringList& files) {
    pages_->addWidget(page);
    sidebar_->add_entry(name, files);
    connect(page, &Page::room_wanted, this, [this](bool is_wanted) { sidebar_->setHidden(is_wanted); });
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
    sidebar_->setCurrentRow(sidebar_->count() - 1);
}

void MainWindow::name_pages() {
    for (int index = 0; index < pages_->count(); ++index) {
        if (const QString title = page_at(index)->title(); !title.isEmpty()) sidebar_->rename(index, title);
    }
    const bool is_a_file = fixed_pages_ > 0 && pages_->currentIndex() >= fixed_pages_;
    setWindowTitle(is_a_file ? sidebar_->name_at(pages_->currentIndex()) + " – pinscope" : "pinscope");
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
        const auto files = native_names(paths);
        const format::Document document = import::open({files.begin(), files.end()}, progress);
        const auto explored = document.recording ? explore(document, progress) : nullptr;
        return [this, paths, files, runs = document.runs, explored] {
            if (!runs.empty()) add_page({}, new LabPage(runs, files), paths);
            if (explored) add_page({}, new RecordingPage(explored), paths);
            current_page()->setFocus();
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

bool MainWindow::ask_to_save() {
    const QString path = ask_for_new_file(this, "Save As", {"pinscope files (*.pinscope)"}, "lab");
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
    tasks_->add("Preparing the report",
                [this, reports = current_page()->reports()](const Progress& /*progress*/) {
                    return [this, all = reports()] { export_report(all); };
                });
}

void MainWindow::export_report(const std::vector<Page::Report>& reports) {
    auto* dialog = new ExportDialog(reports, tailorings_[reports.front().outline.file_stem], this);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(dialog, &QDialog::accepted, this, [this, dialog, stem = reports.front().outline.file_stem] {
        tailorings_[stem] = dialog->tailoring();
        const auto recent = native_names(QSettings().value("recent").toStringList());
        const QString path = dialog->path();
        tasks_->add("Exporting " + QFileInfo(path).fileName(),
                    [this, render = dialog->renderer(), recent, path](const Progress& progress) {
                        const std::string content = render();
                        progress(1);
                        report::write(native_path(path), content,
                                      std::vector<std::filesystem::path>(recent.begin(), recent.end()));
                        return [this, path] { tasks_->announce("Exported to " + path, path); };
                    });
    });
    dialog->open();
}

std::vector<ComparisonPage::Source> MainWindow::comparable() const {
    std::vector<ComparisonPage::Source> sources;
    for (int index = 0; index < pages_->count(); ++index) {
        const Page* page = page_at(index);
        if (Page::Results results = page->results())
            sources.push_back({sidebar_->name_at(index), std::move(results),
                               dynamic_cast<const RecordingPage*>(page) != nullptr, page->origin()});
    }
    return sources;
}

void MainWindow::ask_to_compare() {
    auto sources = comparable();
    const auto after =
        *std::ranges::find(sources, sidebar_->name_at(pages_->currentIndex()), &ComparisonPage::Source::name);
    // The lab's own pages are offered, but only a file is taken for the earlier run unasked.
    std::erase_if(sources, [&](const auto& it) {
        return it.name == after.name || it.is_a_recording != after.is_a_recording ||
               sidebar_->row_named(it.name) < fixed_pages_;
    });
    if (sources.empty()) {
        const QStringList paths = ask_for_files(this, "Compare With an Earlier Run");
        if (paths.isEmpty()) return;
        sources.push_back(ComparisonPage::source_in(paths, after.is_a_recording));
    }
    std::ranges::stable_sort(sources, {},
                             [&](const auto& it) { return likeness_of(it.origin, after.origin); });
    add_page("Compare", new ComparisonPage(sources.back(), after, [this] { return comparable(); }));
}

void MainWindow::close_file() {
    const int index = pages_->currentIndex();
    if (index < fixed_pages_) return;
    sidebar_->setCurrentRow(index - 1);
    delete pages_->widget(index);
    sidebar_->remove_entry(index);
    name_pages();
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
