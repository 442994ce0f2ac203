#include "app/gui/lab/lab_page.hpp"

#include <fmt/format.h>

#include <QHBoxLayout>
#include <ranges>

#include "app/gui/common/machine.hpp"
#include "app/gui/lab/baseline_picker.hpp"
#include "app/gui/lab/lab_controls.hpp"
#include "app/gui/lab/lab_results.hpp"
#include "core/base/error.hpp"
#include "core/base/file.hpp"
#include "core/base/text.hpp"
#include "core/io/native/overwriting.hpp"
#include "core/io/native/pinscope_file.hpp"
#include "core/lab/client/recorded.hpp"
#include "core/remote/jobs.hpp"

namespace pinscope::gui {
namespace {

bool is_picked(const lab::Case& point, const lab::Plan& plan) {
    return point.download_mode == plan.download_mode && std::ranges::count(plan.modes, point.mode) > 0 &&
           !plan.sizes.empty() && point.size >= plan.sizes.front() && point.size <= plan.sizes.back();
}

}  // namespace

LabPage::LabPage(Kernels kernels, MachineChoice& machine) : LabPage(std::vector<lab::Run>()) {
    kernels_ = kernels;
    machine_ = &machine;
    controls_->offer_machines(machine);
    connect(machine_, &MachineChoice::changed, this, &LabPage::follow_machine);
    if (kernels == Kernels::own) {
        controls_->drop_kernel_pickers();
        results_->drop_map();
        controls_->offer_everything("Looking for a GPU…");
    }
    find_sources();
}

LabPage::LabPage(std::vector<lab::Run> runs, std::vector<std::string> files)
    : files_(std::move(files)),
      controls_(new LabControls),
      provenance_(plain_label("provenance")),
      notes_(notice_label("notes")),
      results_(new LabResults) {
    lay_out();
    for (auto& run : runs)
        sources_.push_back({.name = qt("Saved: " + run.start.machine.gpu), .run = std::move(run)});
    list_sources(0);
}

void LabPage::lay_out() {
    results_pane_ = stacked({provenance_, notes_, results_}, results_);
    auto* layout = new QHBoxLayout(this);
    layout->addWidget(controls_);
    layout->addWidget(results_pane_, 1);
    setFocusProxy(results_);

    // Small points arrive faster than they can be drawn.
    refresh_soon_.setSingleShot(true);
    refresh_soon_.setInterval(100);
    connect(&refresh_soon_, &QTimer::timeout, this, &LabPage::refresh);
    connect(controls_, &LabControls::source_changed, this, &LabPage::show_source);
    connect(controls_, &LabControls::picks_changed, this, &LabPage::refresh);
    connect(results_, &LabResults::kernel_picked, controls_, &LabControls::pick_kernel);
    connect(&controls_->baseline(), &BaselinePicker::keep_clicked, this,
            [this] { controls_->baseline().keep(current_source().run); });
    connect(controls_, &LabControls::run_clicked, this, &LabPage::run);
    connect(controls_, &LabControls::cancel_clicked, this, [this] { job_.cancel(); });
}

void LabPage::follow_machine() {
    if (machine_ == nullptr || !isVisible() || picks_seen_ == machine_->picks()) return;
    if (!job_.is_running()) return find_sources();
    if (!has_found_) job_.cancel();
}

// On the job's thread.
remote::Watch LabPage::watch_for(const std::stop_token& stop) {
    const auto tell = [this](const std::string& text) {
        job_.post([this, text] {
            status_ = qt(printable(text));
            refresh();
        });
    };
    return {.tell = tell, .should_cancel = [stop] { return stop.stop_requested(); }};
}

void LabPage::find_sources() {
    has_found_ = false;
    picks_seen_ = machine_->picks();
    looked_at_ = machine_->target();
    problem_.clear();
    status_ = looked_at_.is_local() ? "" : "Connecting to " + qt(looked_at_.host) + "…";
    why_no_run_ = "Looking for a GPU…";
    // What was measured on another machine stays on offer.
    std::erase_if(sources_, [](const Source& it) { return it.device && it.run.points.empty(); });
    const bool lacks_sweep =
        kernels_ == Kernels::built_in &&
        std::ranges::none_of(sources_, [](const Source& it) { return it.run.start.bundled; });
    const auto work = [this, target = looked_at_, known = machine_->gpus,
                       lacks_sweep](const std::stop_token& stop) {
        job_.post([this, found = known ? *known : remote::find_gpus(target, watch_for(stop))] {
            list_gpus(found);
        });
        if (!lacks_sweep) return;
        job_.post([this, run = sweep::bundled_run()] {
            sources_.push_back({.name = qt("Recorded: " + run.start.machine.gpu), .run = run});
        });
    };
    job_.start(work, [this](const QString& problem) {
        if (!problem.isEmpty()) problem_ = problem;
        has_found_ = true;
        list_sources(0);
        notice_machine(!sources_.empty() && sources_.front().device);
        follow_machine();
        if (has_found_ && once_found_) std::exchange(once_found_, nullptr)();
    });
    list_sources(0);
}

void LabPage::list_gpus(const lab::Diagnosis& found) {
    if (picks_seen_ != machine_->picks() && !looked_at_.is_local()) return;
    for (const auto& gpu : std::views::reverse(found.gpus)) {
        Source fresh{.name = qt(fmt::format("{}: {}{}", gpu.device, gpu.gpu,
                                            looked_at_.is_local() ? "" : " on " + looked_at_.host)),
                     .device = gpu.device,
                     .machine = looked_at_};
        const auto earlier = std::ranges::find_if(
            sources_, [&](const Source& it) { return it.name == fresh.name && it.machine == looked_at_; });
        if (earlier == sources_.end()) {
            sources_.insert(sources_.begin(), std::move(fresh));
        } else {
            std::rotate(sources_.begin(), earlier, earlier + 1);
        }
    }
    why_no_run_ = "Pick a GPU of the machine above to measure it.";
    const lab::Check* failure = found.first_failure();
    if (looked_at_.is_local()) {
        if (failure != nullptr)
            why_no_run_ = QString(no_gpu_here) +
                          (kernels_ == Kernels::own
                               ? ": a kernel can be compiled and checked, and its set-up saved, but not run."
                               : ", so these are recorded points.");
    } else if (failure != nullptr) {
        problem_ =
            qt((failure->id == "ssh" ? "Cannot measure: " : "Cannot measure on " + looked_at_.host + ": ") +
               failure->text + '.');
        why_no_run_ = kernels_ == Kernels::own ? problem_ : "Pick the machine again to try once more.";
    } else {
        machine_->gpus = found;
    }
}

void LabPage::list_sources(int current) {
    QStringList names;
    for (const auto& entry : sources_) names.append(entry.name);
    controls_->set_sources(names, current);
    show_source();
}

void LabPage::show_point(const QString& name, const lab::Run& run, const lab::Case& point, bool wants_trace) {
    if (!has_found_) {
        once_found_ = [=, this] { show_point(name, run, point, wants_trace); };
        return;
    }
    auto listed = std::ranges::find(sources_, name, &Source::name);
    if (listed == sources_.end()) listed = sources_.insert(listed, {.name = name});
    listed->run = run;
    list_sources(static_cast<int>(listed - sources_.begin()));
    results_->open(point, wants_trace ? LabResults::View::trace : LabResults::View::path);
    results_->setFocus();
}

void LabPage::measure_everything() {
    if (!has_found_) {
        once_found_ = [this] { measure_everything(); };
        return;
    }
    if (is_busy() || sources_.empty()) return;
    list_sources(0);
    controls_->pick(lab::parse_modes("pageable,pinned,mapped"), {});
    results_->open_map();
    results_->setFocus();
    if (!can_run_on(&sources_.front()) || !sources_.front().run.points.empty()) return;
    controls_->pick_every_kernel();
    run();
}

const LabPage::Source* LabPage::source() const {
    return controls_->source() >= 0 ? &sources_.at(static_cast<std::size_t>(controls_->source())) : nullptr;
}

LabPage::Source& LabPage::current_source() {
    return sources_.at(static_cast<std::size_t>(controls_->source()));
}

void LabPage::show_source() {
    const Source* shown = source();
    if (kernels_ == Kernels::own || can_run_on(shown)) {
        controls_->offer_everything(can_run_on(shown) ? "" : why_no_run_);
    } else {
        controls_->offer_only(shown != nullptr ? shown->run : lab::Run(), why_no_run_);
    }
    refresh();
}

QStringList LabPage::notes_on(const analysis::LabAnalysis& analysed) const {
    QStringList notes;
    if (!problem_.isEmpty()) notes.append(problem_);
    if (is_busy() && !status_.isEmpty()) notes.append(status_);
    // While it runs, the first note only says that it has not finished.
    const bool is_under_way = is_busy() && !analysed.complete && !analysed.notes.empty();
    for (const auto& note : std::span(analysed.notes).subspan(is_under_way ? 1 : 0))
        notes.append(qt(note).section('\n', 0, 0));
    return notes;
}

void LabPage::refresh() {
    const Source* listed = source();
    LabResults::Shown shown{.if_empty = is_busy() ? "Looking for a GPU…" : "There is nothing to show."};
    analysis::LabAnalysis analysed;
    if (listed != nullptr) {
        shown.if_empty = "No point matches these picks.";
        if (listed->device)
            shown.if_empty = is_busy() ? "Measuring…" : "Pick modes and sizes, and press Run.";
        if (listed->run.start.planned > 0) analysed = analysis::analyse(listed->run);
    }
    const auto* baseline = controls_->baseline().chosen();
    try {
        const lab::Plan plan = controls_->picked();
        const auto matches = [&](const auto& row) { return is_picked(row.point.asked, plan); };
        std::ranges::copy_if(analysed.rows, std::back_inserter(shown.rows), matches);
        if (baseline != nullptr)
            std::ranges::copy_if(baseline->rows, std::back_inserter(shown.baseline), matches);
        shown.kernel = kernels_ == Kernels::own && !analysed.kernels.empty() ? analysed.kernels.front()
                                                                             : plan.kernels.front();
    } catch (const InputError& error) {
        shown.if_empty = QString("Check the sizes: ") + error.what() + '.';
    }
    QString provenance = qt(analysed.provenance);
    if (baseline != nullptr && !provenance.isEmpty()) {
        provenance += qt(" Baseline: " + baseline->start.machine.gpu + ", " + day_of(baseline->start.date));
        provenance +=
            analysis::rows_of(shown.baseline, shown.kernel).empty() ? ", which lacks these points." : ".";
    }
    set_or_hide(provenance_, provenance);
    provenance_->setStyleSheet(analysed.start.bundled ? notes_->styleSheet() : QString());
    show_notes(notes_, notes_on(analysed));
    controls_->baseline().allow_keeping(can_save());
    shown.link = analysed.start.machine.link;
    results_->show_points(std::move(shown));
    emit changed();
}

lab::Plan LabPage::plan_to_run() {
    lab::Plan plan = controls_->picked();
    if (plan.modes.empty()) throw InputError("tick at least one mode");
    if (controls_->wants_every_kernel()) plan.kernels = lab::parse_kernels("all");
    return plan;
}

void LabPage::run() {
    lab::Plan plan;
    try {
        plan = plan_to_run();
    } catch (const InputError& error) {
        notice_problem(QString::fromUtf8(error.what()));
        refresh();
        return;
    }
    plan.device = current_source().device.value_or(0);
    if (plan.own) controls_->pick(plan.modes, {});
    const auto planned = std::make_shared<const std::vector<lab::Case>>(plan.cases());
    problem_.clear();
    status_ = looked_at_.is_local() ? "" : "Connecting to " + qt(looked_at_.host) + "…";
    done_ = 0;
    running_on_ = static_cast<std::size_t>(controls_->source());
    controls_->show_progress(0, planned->size());
    controls_->show_running(true);

    const auto work = [this, plan, planned, target = looked_at_](const std::stop_token& stop) {
        const auto listen = [&](const lab::Message& message) {
            job_.post([this, message, planned] { take(message, *planned); });
        };
        remote::measure(target, watch_for(stop), plan, listen);
    };
    job_.start(work, [this](const QString& problem) {
        if (!problem.isEmpty()) notice_problem(problem);
        controls_->show_running(false);
        refresh();
        follow_machine();
    });
    refresh();
}

void LabPage::take(const lab::Message& message, const std::vector<lab::Case>& planned) {
    Source& gpu = sources_.at(running_on_);
    status_.clear();
    // Edited code is another kernel, whatever its name.
    if (kernels_ == Kernels::own && std::holds_alternative<lab::RunStart>(message)) gpu.run = {};
    // A queue may give another kind of GPU each time, and one curve must not mix them.
    if (const auto* start = std::get_if<lab::RunStart>(&message);
        start != nullptr && !gpu.run.points.empty() && start->machine.gpu != gpu.run.start.machine.gpu) {
        Source earlier{.name = qt("Earlier: " + gpu.run.start.machine.gpu),
                       .run = std::exchange(gpu.run, {}),
                       .is_unsaved = gpu.is_unsaved};
        gpu.name =
            qt(fmt::format("{}: {} on {}", start->machine.device, start->machine.gpu, gpu.machine.host));
        sources_.push_back(std::move(earlier));
        list_sources(static_cast<int>(running_on_));
        return take(message, planned);
    }
    gpu.run.apply(message);
    notice(message, gpu.run);
    if (std::holds_alternative<lab::RunStart>(message)) {
        for (const auto& earlier : gpu.run.points)
            gpu.run.start.planned += std::ranges::count(planned, earlier.asked) == 0 ? 1U : 0U;
    }
    if (std::holds_alternative<lab::Point>(message)) gpu.is_unsaved = true;
    if (std::holds_alternative<lab::Point>(message) || std::holds_alternative<lab::Skip>(message)) {
        controls_->show_progress(++done_, planned.size());
    }
    if (!refresh_soon_.isActive()) refresh_soon_.start();
}

Page::Results LabPage::results() const {
    if (!can_save()) return {};
    return [document = format::Document{.runs = {source()->run}, .files = files_}] {
        return analysis::analyse(document);
    };
}

Page::Reports LabPage::reports() const {
    const Results analysed = results();
    if (!analysed) return {};
    lab::Plan plan;
    try {
        plan = controls_->picked();
    } catch (const InputError&) {
        return Page::reports();  // A size is being typed.
    }
    if (kernels_ == Kernels::own) plan.kernels = {source()->run.points.front().asked.kernel};
    return [analysed, plan, shows_map = results_->shows_map()] {
        const analysis::Analysis whole = analysed();
        std::vector<Report> all;
        std::set<std::size_t> counts{0};
        const auto offer = [&](const QString& scope, const auto& test) {
            analysis::Analysis part = whole;
            analysis::keep_points(part, test);
            const std::size_t count = part.labs.front().rows.size();
            if (counts.insert(count).second)
                all.push_back(
                    report_of(std::move(part), scope + qt(": " + counted(count, "point", "points"))));
        };
        const auto offer_the_map = [&] {
            offer("Every kernel, in the picked modes and sizes",
                  [&](const lab::Case& it) { return is_picked(it, plan); });
        };
        if (shows_map) offer_the_map();
        offer(qt(plan.kernels.front()) + ", in the picked modes and sizes",
              [&](const lab::Case& it) { return it.kernel == plan.kernels.front() && is_picked(it, plan); });
        if (!shows_map) offer_the_map();
        offer("All that was measured", [](const lab::Case& /*point*/) { return true; });
        return all;
    };
}

void LabPage::save(const std::filesystem::path& path) {
    format::require_overwritable(path, format::Output::pinscope_file);
    replace_file(path, format::serialise(current_source().run));
    current_source().is_unsaved = false;
}

bool LabPage::show_unsaved() {
    const auto unsaved = std::ranges::find(sources_, true, &Source::is_unsaved);
    if (unsaved == sources_.end()) return false;
    if (&*unsaved != source() && !is_busy()) list_sources(static_cast<int>(unsaved - sources_.begin()));
    return true;
}

}  // namespace pinscope::gui
