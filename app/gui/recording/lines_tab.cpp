#include <QCheckBox>
#include <QHeaderView>
#include <QTreeWidget>

#include "app/gui/recording/table_tab.hpp"
#include "core/base/text.hpp"
#include "core/report/recording_tables.hpp"

namespace pinscope::gui {
namespace {

/// The lines that copy, as a table; or with those at which the GPU idles, as a tree of their callers.
class LinesTab : public TableTab {
public:
    explicit LinesTab(Explored shown) : TableTab(std::move(shown), "lines") {
        tree_->setObjectName("callers");
        tree_->setAccessibleName("callers");
        tree_->setHeaderLabels({"line, and under it its callers", "copies", "bytes", "held", "GPU idle"});
        tree_->setUniformRowHeights(true);
        tree_->setTextElideMode(Qt::ElideMiddle);
        tree_->header()->setStretchLastSection(false);
        tree_->header()->setSectionResizeMode(0, QHeaderView::Stretch);
        for (int figure = 1; figure < tree_->columnCount(); ++figure)
            tree_->headerItem()->setTextAlignment(figure, Qt::AlignRight | Qt::AlignVCenter);
        tree_->hide();
        as_tree_->setObjectName("as-tree");
        auto* foot = new QHBoxLayout;
        foot->addWidget(as_tree_);
        foot->addWidget(key(), 1);
        column().addWidget(tree_, 1);
        column().addLayout(foot);
        connect(as_tree_, &QCheckBox::toggled, this, [this](bool is_tree) {
            table().setHidden(is_tree);
            tree_->setVisible(is_tree);
            grow_tree();
            select_root();
        });
        connect(tree_, &QTreeWidget::itemSelectionChanged, this, &LinesTab::pick_node);
    }

    void show_focus(const Focus& focus) override {
        select_where(figures().sites, [&](const analysis::SiteRow& it) {
            return it.site == focus.site && (focus.site || focus.kind == Focus::Kind::line);
        });
        site_ = focus.site;
        select_root();
    }

    void filter(const QString& text) override {
        TableTab::filter(text);
        wanted_ = text.trimmed();
        hide_unwanted();
    }

protected:
    void refill() override {
        table().show_table(report::site_table(recording(), figures().sites), keywords_in(figures().sites));
        table().set_placeholder("Nothing was copied in this time.");
        grow_tree();
    }

    void pick(std::size_t row, bool is_opened) override {
        const analysis::SiteRow& line = figures().sites.at(row);
        emit picked(focus_on_line(explored(), line.site, line.stacks), is_opened);
    }

private:
    /// Only while it is on show.
    void grow_tree() {
        const QSignalBlocker quiet(tree_);
        tree_->clear();
        nodes_.clear();
        if (!as_tree_->isChecked()) return hide_unwanted();
        const trace::Code& code = explored().trace().code;
        using Branch = std::pair<QTreeWidgetItem*, const std::vector<analysis::CallerNode>*>;
        for (std::vector<Branch> left{{tree_->invisibleRootItem(), &figures().lines.tree}}; !left.empty();) {
            const auto [parent, nodes] = left.back();
            left.pop_back();
            for (const analysis::CallerNode& node : *nodes) {
                const std::string name =
                    node.frame ? "from " + code.frames[node.frame].label() : recording().label(node.site);
                auto* item = new QTreeWidgetItem(
                    parent, {qt(printable(name)), QString::number(node.cost.copies),
                             qt(format_bytes(node.cost.bytes)), qt(report::time_cell(node.cost.held)),
                             figures().gaps ? qt(report::time_cell(node.cost.idle)) : "-"});
                for (int figure = 1; figure < tree_->columnCount(); ++figure)
                    item->setTextAlignment(figure, Qt::AlignRight | Qt::AlignVCenter);
                nodes_[item] = &node;
                left.emplace_back(item, &node.callers);
            }
        }
        if (tree_->topLevelItemCount() > 0) tree_->expandRecursively(tree_->model()->index(0, 0));
        hide_unwanted();
    }

    void hide_unwanted() {
        std::set<const QTreeWidgetItem*> wanted;
        for (const auto& [item, node] : nodes_) {
            const QTreeWidgetItem* root = item;
            while (root->parent() != nullptr) root = root->parent();
            if ((item->text(0) + qt(keywords_of(node->site))).contains(wanted_, Qt::CaseInsensitive))
                wanted.insert(root);
        }
        for (int row = 0; row < tree_->topLevelItemCount(); ++row)
            tree_->topLevelItem(row)->setHidden(!wanted.contains(tree_->topLevelItem(row)));
        const bool has_no_match = wanted.empty() && !nodes_.empty();
        show_key(has_no_match
                     ? "No match for '" + wanted_ + "' in this tree."
                     : "Held: how long the copies kept the CPU. The order leaves waiting for the GPU aside.",
                 report::site_table_key);
    }

    void select_root() {
        const QSignalBlocker quiet(tree_);
        const auto selected = tree_->selectedItems();
        if (!selected.isEmpty() && nodes_.at(selected.front())->site == site_) return;
        tree_->clearSelection();
        for (int row = 0; row < tree_->topLevelItemCount(); ++row) {
            if (nodes_.at(tree_->topLevelItem(row))->site == site_)
                tree_->setCurrentItem(tree_->topLevelItem(row));
        }
    }

    void pick_node() {
        if (tree_->selectedItems().isEmpty()) return;
        const analysis::CallerNode& node = *nodes_.at(tree_->selectedItems().front());
        Focus focus = focus_on_stack(explored(), node.stack);
        focus.frame = node.frame;
        emit picked(focus, false);
    }

    QTreeWidget* tree_ = new QTreeWidget;
    QCheckBox* as_tree_ = new QCheckBox("&Tree of callers");
    std::map<const QTreeWidgetItem*, const analysis::CallerNode*> nodes_;  ///< Into the figures.
    trace::Id<trace::Site> site_;
    QString wanted_;
};

}  // namespace

RecordingTab* lines_tab(Explored explored) {
    return new LinesTab(std::move(explored));
}

}  // namespace pinscope::gui
