#include "app/gui/main_window.hpp"

#include <QCloseEvent>
#include <QFileDialog>
#include <QHBoxLayout>
#include <QMenuBar>
#include <QMessageBox>

#include "app/gui/common/style.hpp"
#include "app/gui/lab/lab_page.hpp"
#include "core/base/error.hpp"
#include "core/format/pinscope_file.hpp"
#include "core/report/report.hpp"

namespace pinscope::gui {
namespace {

constexpr const char* file_filter = "pinscope files (*.pinscope)";

std::filesystem::path native_path(const QString& path) {
    return QFile::encodeName(path).toStdString();
}

/// The dialog adds the chosen filter's ending itself, so that its overwrite question is about the real name.
QString ask_for_new_file(QWidget* parent, const QString& title, const QStringList& filters) {
    QFileDialog dialog(parent, title);
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setNameFilters(filters);
    const auto use_ending_of = [&](const QString& filter) {
        dialog.setDefaultSuffix(filter.section('.', -1).chopped(1));
    };
    use_ending_of(filters.front());
    QObject::connect(&dialog, &QFileDialog::filterSelected, use_ending_of);
    return dialog.exec() == QDialog::Accepted ? dialog.selectedFiles().value(0) : QString();
}

}  // namespace

MainWindow::MainWindow() {
    setWindowTitle("pinscope");
    sidebar_->setObjectName("sidebar");
    sidebar_->setFixedWidth(fontMetrics().averageCharWidth() * 20);
    sidebar_->setFrameShape(QFrame::NoFrame);
    sidebar_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    sidebar_->setTextElideMode(Qt::ElideMiddle);
    sidebar_->setStyleSheet("QListWidget::item { padding: 7px; }");
    auto* centre = new QWidget;
    auto* layout = new QHBoxLayout(centre);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(0);
    layout->addWidget(sidebar_);
    layout->addWidget(pages_, 1);
    setCentralWidget(centre);
    add_menus();

    connect(sidebar_, &QListWidget::currentRowChanged, this, [this](int row) {
        pages_->setCurrentIndex(row);
        update_actions();
    });
    connect(this, &MainWindow::failed, this,
            [this](const QString& message) { show_error(this, "pinscope", message); });
    add_page("Lab", new LabPage);
    fixed_pages_ = pages_->count();
    sidebar_->setCurrentRow(0);
    update_actions();
    resize(1340, 730);
}

void MainWindow::add_menus() {
    QMenu* file = menuBar()->addMenu("&File");
    file->addAction("&Open…", QKeySequence::Open, this, &MainWindow::ask_to_open);
    save_ = file->addAction("&Save As…", QKeySequence::Save, this, &MainWindow::ask_to_save);
    export_ = file->addAction("&Export Report…", QKeySequence("Ctrl+E"), this, &MainWindow::ask_to_export);
    close_ = file->addAction("&Close File", QKeySequence("Ctrl+W"), this, &MainWindow::close_file);
    file->addSeparator();
    file->addAction("&Quit", QKeySequence("Ctrl+Q"), this, &QWidget::close);
    menuBar()->addMenu("&Help")->addAction("&About", this, [this] {
        QMessageBox::about(
            this, "About pinscope",
            "pinscope " PINSCOPE_VERSION
            "\n\nHow data gets between host and GPU, what that costs, and how to fix it."
            "\n\nThis window uses Qt and QCustomPlot, and so is under the GNU GPL, version 3 or later.");
    });
}

void MainWindow::add_page(const QString& name, Page* page, const QString& tooltip) {
    pages_->addWidget(page);
    (new QListWidgetItem(name, sidebar_))->setToolTip(plain_tooltip(tooltip));
    connect(page, &Page::changed, this, &MainWindow::update_actions);
    sidebar_->setCurrentRow(sidebar_->count() - 1);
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
    return loading_.is_running();
}

void MainWindow::update_actions() {
    const bool has_results = current_page() != nullptr && current_page()->has_results();
    save_->setEnabled(has_results);
    export_->setEnabled(has_results);
    close_->setEnabled(pages_->currentIndex() >= fixed_pages_);
}

void MainWindow::open_file(const QString& path) {
    waiting_files_.push_back(path);
    if (!loading_.is_running()) load_next();
}

void MainWindow::load_next() {
    if (waiting_files_.empty()) return;
    const QString path = waiting_files_.front();
    waiting_files_.pop_front();
    const auto document = std::make_shared<format::Document>();
    loading_.start([=](const std::stop_token& /*stop*/) { *document = format::load({native_path(path)}); },
                   [this, path, document](const QString& problem) {
                       if (problem.isEmpty()) {
                           add_page(QFileInfo(path).fileName(), new LabPage(std::move(document->runs)), path);
                       } else {
                           emit failed(problem);
                       }
                       load_next();
                   });
}

bool MainWindow::attempt(const std::function<void()>& action) {
    try {
        action();
        return true;
    } catch (const std::exception& error) {
        emit failed(QString::fromUtf8(error.what()));
        return false;
    }
}

void MainWindow::ask_to_open() {
    for (const QString& path :
         QFileDialog::getOpenFileNames(this, "Open", {}, file_filter + QString(";;All files (*)"))) {
        open_file(path);
    }
}

bool MainWindow::ask_to_save() {
    const QString path = ask_for_new_file(this, "Save As", {file_filter});
    return !path.isEmpty() && attempt([&] { current_page()->save(native_path(path)); });
}

void MainWindow::ask_to_export() {
    QStringList filters;
    for (const auto& format : report::formats())
        filters.append(qt(format.name) + " (*" + qt(format.extension) + ')');
    const QString path = ask_for_new_file(this, "Export Report", filters);
    if (path.isEmpty()) return;
    attempt([&] {
        const auto target = native_path(path);
        report::write(
            target, report::format_for(target.native()).render(analysis::analyse(current_page()->results())));
    });
}

void MainWindow::close_file() {
    const int index = pages_->currentIndex();
    if (index < fixed_pages_) return;
    sidebar_->setCurrentRow(index - 1);
    delete pages_->widget(index);
    delete sidebar_->takeItem(index);
}

void MainWindow::closeEvent(QCloseEvent* event) {
    for (int index = 0; index < pages_->count(); ++index) {
        while (page_at(index)->show_unsaved()) {
            sidebar_->setCurrentRow(index);
            const auto answer =
                QMessageBox::question(this, "pinscope", "Save these measurements before closing?",
                                      QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel);
            if (answer == QMessageBox::Discard) break;
            if (answer != QMessageBox::Save || !ask_to_save()) {
                event->ignore();
                return;
            }
            if (page_at(index)->is_busy()) break;
        }
    }
    event->accept();
}

}  // namespace pinscope::gui
