#include <regex>

#include "core/advice/frames.hpp"
#include "core/analysis/findings/catalog.hpp"
#include "core/io/native/pinscope_file.hpp"
#include "core/report/advice_report.hpp"
#include "core/report/answer.hpp"
#include "core/report/outlines.hpp"
#include "core/report/report.hpp"
#include "tests/support/marks.hpp"
#include "tests/support/simulated.hpp"

namespace pinscope::test::advised {
namespace {

using advice::Fact;
using Ids = std::vector<std::string>;
using testing::Each;
using testing::StartsWith;
using trace::Framework;

Json report_of(const std::string& recording) {
    return Json::parse(report::as_json(analysis::analyse(format::load({recording_path(recording)}))));
}

Json finding_in(const Json& report, std::string_view id, std::string_view line = "") {
    for (const Json& finding : report["findings"]) {
        if (finding["id"] == id && contains(finding["source"].dump(), line)) return finding;
    }
    throw Error("no finding " + std::string(id));
}

Ids fixes_of(const Json& finding) {
    return listed_ids(finding["fixes"]);
}

Ids ids_of(const std::vector<advice::Fix>& fixes) {
    Ids ids;
    for (const auto& fix : fixes) ids.push_back(fix.id());
    return ids;
}

TEST(AdviceForOrdinaryPrograms, ALoaderThatCannotKeepUpGetsWorkersAndNoPinning) {
    const Json held = report_of("ordinary/lit_train")["recording"]["bottleneck_advice"];
    ASSERT_EQ(held.size(), 1U);
    EXPECT_THAT(fixes_of(held[0]), ElementsAre("dataloader/more_workers"));
    EXPECT_THAT(held[0]["code"], AllOf(HasSubstr("num_workers="), Not(HasSubstr("pin_memory"))));
    EXPECT_THAT(held[0]["library_frame"], HasSubstr("dataloader.py"));
}

TEST(AdviceForOrdinaryPrograms, ASaveGoesToAnotherThreadAndIsNotPinned) {
    const Json report = report_of("ordinary/ckpt");
    const Json& held = report["recording"]["bottleneck_advice"];
    ASSERT_EQ(held.size(), 1U);
    EXPECT_THAT(fixes_of(held[0]), ElementsAre("checkpoint/save_in_the_background"));
    EXPECT_THAT(held[0]["code"], Not(HasSubstr("pin_memory")));
    const Json loading = finding_in(report, "hidden-staging");
    EXPECT_THAT(loading["fix"], HasSubstr("safetensors has no setting"));
    EXPECT_THAT(loading["library_frame"], HasSubstr("load_file"));
}

TEST(AdviceForOrdinaryPrograms, GenerateIsBoundByLaunchesAndItsStopTestComesSecond) {
    const Json report = report_of("ordinary/hf_generate");
    EXPECT_THAT(report["recording"]["advice"], StartsWith("First, launch less"));
    EXPECT_THAT(fixes_of(report["recording"]["bottleneck_advice"].at(0)),
                ElementsAre("transformers/static_cache", "transformers/more_prompts_at_once"));
    const Json stop_test = finding_in(report, "small-transfers");
    EXPECT_THAT(fixes_of(stop_test), ElementsAre("transformers/stop_on_the_gpu"));
    EXPECT_EQ(stop_test["library_frame"], nullptr);
}

TEST(AdviceForOrdinaryPrograms, OffloadedWeightsArePinnedThroughAccelerate) {
    const Json finding = report_of("ordinary/offload")["findings"].at(0);
    EXPECT_THAT(fixes_of(finding),
                ElementsAre("accelerate/pin_the_weights", "accelerate/pin_what_the_hooks_hold"));
    EXPECT_THAT(finding["code"],
                AllOf(StartsWith("from accelerate import cpu_offload\n"), HasSubstr("pin_memory()")));
    EXPECT_THAT(finding["library_frame"], StartsWith("accelerate/"));
}

TEST(AdviceForOrdinaryPrograms, OffloadedActivationsGetTheSettingOfSaveOnCpu) {
    const Json finding = finding_in(report_of("ordinary/act_offload"), "pageable-transfer");
    EXPECT_THAT(fixes_of(finding), ElementsAre("save_on_cpu/pin_the_activations"));
    EXPECT_THAT(finding["code"], HasSubstr("save_on_cpu(pin_memory=True)"));
    EXPECT_THAT(finding["library_frame"], HasSubstr("pack_to_cpu"));
}

TEST(AdviceForOrdinaryPrograms, InAndOutAreKeptOnTheGpuOrElsePinned) {
    const Json finding = finding_in(report_of("ordinary/heat2011"), "pageable-transfer");
    EXPECT_THAT(fixes_of(finding), ElementsAre("pycuda/pass_device_memory", "pycuda/pin_every_argument"));
    EXPECT_EQ(finding["code"], finding["fixes"][0]["code"]);
    EXPECT_THAT(finding["fixes"].dump(), Not(HasSubstr("gpuarray")));
    EXPECT_THAT(finding["library_frame"], StartsWith("pycuda/driver.py"));
}

TEST(AdviceForOrdinaryPrograms, EachCallerOfAWrapperGetsItsOwnDirection) {
    const Json report = report_of("ordinary/frames");
    const Json upload = finding_in(report, "pageable-transfer", "in.data(), n");
    EXPECT_THAT(fixes_of(upload), ElementsAre("cuda/one_pinned_source"));
    EXPECT_THAT(fixes_of(finding_in(report, "pageable-transfer", "copy(out.data()")),
                ElementsAre("cuda/one_pinned_target"));
    EXPECT_EQ(upload["library_frame"], nullptr);
}

TEST(AdviceForOrdinaryPrograms, NumPyBatchesAreFirstOfAllCutOnTheGpu) {
    EXPECT_THAT(fixes_of(finding_in(report_of("ordinary/jax_train"), "hidden-staging")),
                ElementsAre("jax/cut_batches_on_the_gpu", "jax/park_the_batches", "jax/upload_one_ahead"));
}

TEST(AdviceForOrdinaryPrograms, ATensorThatGoesUpInEveryStepIsHoistedOrPinned) {
    for (const char* name : {"ordinary/notebook", "ordinary/steps-range", "ordinary/steps-profiler-api"}) {
        const Json finding = finding_in(report_of(name), "pageable-transfer");
        EXPECT_EQ(fixes_of(finding).at(0), "torch/pin_the_tensor") << name;
        EXPECT_THAT(finding["fix"], HasSubstr("move the upload out of the loop"));
        EXPECT_EQ(finding["library_frame"], nullptr);
    }
}

TEST(AdviceForOrdinaryPrograms, ThoseHeldByTransfersOrKernelsGetNoneForTheirBottleneck) {
    for (const std::string name : {"act_offload", "frames", "heat2011", "jax_train", "notebook", "offload"})
        EXPECT_THAT(report_of("ordinary/" + name)["recording"]["bottleneck_advice"], IsEmpty()) << name;
}

TEST(Advice, ALoadersBatchesAreKnownThoughItIsNotOnTheCopysStack) {
    EXPECT_THAT(fixes_of(finding_in(report_of("train"), "pageable-transfer")),
                ElementsAre("dataloader/pin_the_batches"));
}

// These are recordings of the faulty programs in resources/advice, from an NVIDIA H200.
TEST(Advice, ALibrarysOwnUploadOfBatchesGetsItsSetting) {
    EXPECT_THAT(fixes_of(finding_in(report_of("advice/lightning-batches"), "async-but-pageable")),
                ElementsAre("lightning/pin_the_batches"));
    EXPECT_THAT(fixes_of(finding_in(report_of("advice/accelerate-batches"), "pageable-transfer")),
                ElementsAre("accelerate/pin_the_batches"));
}

TEST(Advice, EachUseOfThrustGetsItsOwn) {
    const Json report = report_of("advice/thrust");
    Ids firsts;
    for (const Json& finding : report["findings"]) firsts.push_back(fixes_of(finding).at(0));
    EXPECT_THAT(firsts, UnorderedElementsAre("thrust/stay_on_the_gpu", "thrust/pin_the_source",
                                             "thrust/pin_the_target", "thrust/one_upload_for_all",
                                             "thrust/one_download_for_all", "thrust/reduce_on_the_gpu",
                                             "thrust/allocate_once"));
}

TEST(Advice, AFindingInsideASaveIsNotToldToPinWhileTheBottleneckIsToldOtherwise) {
    const Json report = report_of("advice/lightning-saves");
    EXPECT_THAT(fixes_of(finding_in(report, "pageable-transfer")),
                ElementsAre("lightning/save_in_the_background"));
}

TEST(BottleneckAdvice, FitsTheFramesInWhichTheGpuIdles) {
    for (const auto& [name, fix] : {std::pair("loader-without-workers", "dataloader/give_it_workers"),
                                    {"loader-restarts", "dataloader/keep_the_workers"},
                                    {"lightning-saves", "lightning/save_in_the_background"},
                                    {"safetensors-saves", "safetensors/save_in_the_background"}}) {
        const Json held = report_of(std::string("advice/") + name)["recording"]["bottleneck_advice"];
        ASSERT_EQ(held.size(), 1U) << name;
        EXPECT_THAT(fixes_of(held[0]), ElementsAre(fix));
    }
}

TEST(Advice, NumbasImplicitCopiesAreNamed) {
    const Json finding = finding_in(report_of("c14_numba_cooling_steps"), "round-trip");
    EXPECT_THAT(fixes_of(finding), ElementsAre("numba/pass_device_arrays"));
    EXPECT_THAT(finding["library_frame"], HasSubstr("args.py"));
}

TEST(Advice, AFrameworksCopyFunctionIsTheUsersOwnCallAndPicksTheCode) {
    const Json report = report_of("p02_pycuda_pooled_scale");
    for (const Json& finding : report["findings"]) EXPECT_EQ(finding["library_frame"], nullptr);
    EXPECT_THAT(fixes_of(finding_in(report, "pageable-transfer", "get()")),
                ElementsAre("pycuda/get_into_a_pinned_array"));
    EXPECT_THAT(fixes_of(finding_in(report, "pinned-unused")), ElementsAre("pycuda/set_from_a_pinned_array"));
}

TEST(Advice, AnUploadThatALibraryMakesOnceDoesNotChangeALinesDirection) {
    EXPECT_THAT(fixes_of(finding_in(report_of("savings/spectra"), "pageable-transfer", "get(")),
                ElementsAre("cupy/one_pinned_target"));
}

TEST(Advice, TheTextGivesTheBottlenecksCodeBeforeTheFindingsAndAlternativesInOrder) {
    const auto text_of = [](const std::string& name) {
        return report::as_text(report::outline_of(analysis::analyse(format::load({recording_path(name)}))));
    };
    const std::string loader = text_of("ordinary/lit_train");
    EXPECT_LT(loader.find("loader = DataLoader("), loader.find("No findings"));
    EXPECT_THAT(
        text_of("ordinary/heat2011"),
        testing::ContainsRegex("by pycuda/driver.py.*Fix, in PyCUDA.*to_device.*Otherwise.*pagelocked"));
}

Ids held_by(const std::string& schedule) {
    Ids ids;
    for (const auto& held : advice::bottleneck_advice(*Simulated(schedule).analysed().recording))
        ids.push_back(held.fixes.at(0).id());
    return ids;
}

TEST(BottleneckAdvice, NeedsTheLoaderToHoldTheGpuUpAgainAndAgain) {
    EXPECT_THAT(held_by("main: 50*(load 20ms, kernel 5ms, sync)"), ElementsAre("dataloader/more_workers"));
    EXPECT_THAT(held_by("main: 50*(load 4ms, kernel 5ms, sync)"), IsEmpty());
    EXPECT_THAT(held_by("main: kernel 1ms, sync, load 900ms, kernel 5ms, sync"), IsEmpty());
    EXPECT_THAT(held_by("main: 50*(work 20ms, kernel 5ms, sync)"), IsEmpty());
}

/// Calls `visit` with each set of facts that copies in these directions can have.
void for_each_situation(std::string_view topic, const std::set<Fact>& directions, const auto& visit) {
    for (int framework = 0; framework <= static_cast<int>(Framework::last); ++framework) {
        for (const std::string_view call : {"cuMemcpy", "cuMemcpyAsync"}) {
            for (const std::set<Fact>& more :
                 {std::set<Fact>{}, {Fact::blocks}, {Fact::blocks, Fact::same_source}}) {
                advice::Situation situation{topic, static_cast<Framework>(framework), directions, call};
                situation.facts.insert(more.begin(), more.end());
                SCOPED_TRACE(std::string(topic) + " in " + std::string(trace::name(situation.framework)));
                visit(advice::fixes_for({}, situation));
            }
        }
    }
}

std::set<std::string_view> finding_ids() {
    std::set<std::string_view> ids;
    for (const auto& finding : analysis::finding_catalog()) ids.insert(finding.name);
    for (const auto& library : advice::libraries()) {
        for (const auto& piece : library.pieces) ids.insert(piece.topics.begin(), piece.topics.end());
    }
    ids.erase(advice::idle_topic);
    ids.erase(advice::launches_topic);
    return ids;
}

TEST(Advice, EveryFindingHasSomeInEveryFrameworkAndDirection) {
    for (const std::string_view id : finding_ids()) {
        for (const std::set<Fact>& directions :
             {std::set{Fact::upload}, {Fact::download}, {Fact::upload, Fact::download}}) {
            if (id == "early-read" && !directions.contains(Fact::download)) continue;
            for_each_situation(id, directions, [](const auto& fixes) { EXPECT_FALSE(fixes.empty()); });
        }
    }
}

TEST(Advice, ADownloadGetsNoCodeThatUploadsNorTheReverse) {
    const std::regex uploads(
        R"(HostToDevice|htod|\.set(_async)?\(|to_device\(|to_gpu\(|\.to\("cuda"|cp\.asarray|device_put)");
    const std::regex downloads(
        R"(DeviceToHost|dtoh|\.get(_async)?\(|to_host\(|\.cpu\(|\.to\("cpu"|\bnp\.asarray)");
    const std::set<std::string_view> one_way{"round-trip",       "duplicate-transfer", "widened-upload",
                                             "mostly-unchanged", "mapped-reread",      "early-read"};
    for (const std::string_view id : finding_ids()) {
        if (one_way.contains(id)) continue;
        for (const auto& [direction, wrong] :
             {std::pair(Fact::upload, &downloads), {Fact::download, &uploads}}) {
            for_each_situation(id, {direction}, [pattern = wrong](const std::vector<advice::Fix>& fixes) {
                for (const auto& fix : fixes)
                    EXPECT_FALSE(std::regex_search(fix.piece->code, *pattern)) << fix.id();
            });
        }
    }
}

TEST(Advice, WhereAFrameworkHasNoWayOfItsOwnItIsTheCppOneAndSaysSo) {
    const auto recording =
        analysis::analyse(*format::load({recording_path("copy-of-mapped-faulty")}).recording);
    auto finding = recording.findings.found.at(0);
    finding.framework = Framework::jax;
    const auto fixes = report::worded_advice(recording, finding).fixes;
    EXPECT_THAT(ids_of(fixes), ElementsAre("cuda/use_it_in_place"));
    EXPECT_THAT(fixes.at(0).words, StartsWith("JAX does not do this by itself"));
}

/// A user's script, and stacks that end in it.
class Script {
public:
    explicit Script(std::string_view text) {
        for (const auto line : split(text, '\n'))
            code.sources["train.py"].emplace(code.sources["train.py"].size() + 1, line);
    }

    /// Each inner frame is "FILE:FUNCTION", and the innermost comes first.
    trace::Id<trace::Stack> at(std::uint32_t line, const Ids& inner = {}) {
        std::vector<trace::Id<trace::Frame>> frames;
        for (const std::string& frame : inner) {
            const auto parts = split(frame, ':');
            frames.push_back(code.frames.add({.function = std::string(parts.at(1)),
                                              .file = "/env/site-packages/" + std::string(parts[0]),
                                              .line = 1,
                                              .owner = trace::Owner::library}));
        }
        frames.push_back(code.frames.add(
            {.function = "main", .file = "train.py", .line = line, .owner = trace::Owner::user}));
        return code.stacks.add(code.make_stack(frames));
    }

    [[nodiscard]] Ids for_upload(trace::Id<trace::Stack> stack,
                                 std::span<const advice::Library> known = advice::libraries()) const {
        return ids_of(advice::choose(
            code, {"pageable-transfer", Framework::pytorch, {Fact::upload, Fact::blocks}, "", {stack}},
            known));
    }

    trace::Code code;
};

TEST(Advice, OnlyWhatComesFromALoaderGetsItsSetting) {
    Script script(
        "for number, data in enumerate(batches):\n"
        "    images, labels = data\n"
        "    x = images.to(device=device)\n"
        "    y = table.to(device=device)  # not from data");
    EXPECT_THAT(script.for_upload(script.at(3)), ElementsAre("torch/one_pinned_source"));
    script.at(1, {"torch/utils/data/dataloader.py:__next__"});
    EXPECT_THAT(script.for_upload(script.at(3)), ElementsAre("dataloader/pin_the_batches"));
    EXPECT_THAT(script.for_upload(script.at(4)), ElementsAre("torch/one_pinned_source"));
}

TEST(Advice, TheTextOfALineCanShowALibraryThatIsOnNoStack) {
    Script script(
        "weights = load_file(path)\n"
        "for name, weight in weights.items():\n"
        "    on_gpu[name] = weight.cuda()\n"
        "for x, y in train_loader:\n"
        "    x = x.cuda()");
    EXPECT_THAT(script.for_upload(script.at(3)), Each(StartsWith("safetensors/")));
    EXPECT_THAT(script.for_upload(script.at(5)), ElementsAre("dataloader/pin_the_batches"));
}

TEST(Advice, TheOutermostLibraryGivesTheSetting) {
    Script script("trainer.fit(model, loader)");
    const auto idle_in = [&](const Ids& frames) {
        return ids_of(
            advice::choose(script.code, {.topic = advice::idle_topic, .stacks = {script.at(1, frames)}}));
    };
    EXPECT_THAT(idle_in({"torch/serialization.py:save"}), ElementsAre("checkpoint/save_in_the_background"));
    EXPECT_THAT(
        idle_in({"torch/serialization.py:save", "lightning/fabric/plugins/io/torch_io.py:save_checkpoint"}),
        ElementsAre("lightning/save_in_the_background"));
    EXPECT_THAT(idle_in({"torch/utils/data/_utils/fetch.py:fetch", "torch/utils/data/dataloader.py:__next__",
                         "transformers/trainer.py:train"}),
                ElementsAre("transformers/give_the_trainer_workers"));
    EXPECT_THAT(idle_in({"mytorch/serialization.py:save"}), IsEmpty());
}

TEST(AdviceFiles, ANewLibraryNeedsOnlyItsFile) {
    const std::vector known{advice::read_library("widgets_advice.py", R"(# library: Widgets
# framework: PyTorch
import os
import widgets as w
from harness import steps

def pin_them():
    for _ in range(steps):
        # advice: pageable-transfer
        # when: upload, inside=widgets/*.py:send or inside=gadgets/*
        # if download: Not this.
        # if blocks: It blocks,
        #   too.
        # Pin them.
        w.pin(steps)  # not os
    after()
)")};
    Script script("go()");
    EXPECT_THAT(script.for_upload(script.at(1, {"widgets/io.py:fetch"}), known), IsEmpty());
    const auto stack = script.at(1, {"widgets/io.py:send"});
    const auto fixes = advice::choose(
        script.code, {"pageable-transfer", Framework::pytorch, {Fact::upload, Fact::blocks}, "", {stack}},
        known);
    ASSERT_THAT(ids_of(fixes), ElementsAre("widgets/pin_them"));
    EXPECT_EQ(fixes[0].words, "It blocks, too. Pin them.");
    EXPECT_EQ(fixes[0].piece->code, "import widgets as w\nw.pin(steps)  # not os");
    EXPECT_EQ(script.code.frames[advice::library_frame(script.code, stack)].function, "send");
}

TEST(AdviceFiles, AMistakeIsRefusedWithItsLine) {
    const auto refused = [](const std::string& piece) {
        return refusal<Error>(
            [&] { advice::read_library("a_advice.py", "# library: A\n# advice: idle\n" + piece); });
    };
    EXPECT_THAT(refused("# when: uplod\n# Words.\ncode()"),
                StartsWith("a_advice.py:3: 'uplod' is no condition"));
    EXPECT_THAT(refused("# Words.\n\ncode()"), HasSubstr("code straight after"));
    EXPECT_THAT(refused("# Words.\ncode()\n\n# framework: Keras"), HasSubstr("'Keras' is no framework"));
}

TEST(AdviceFiles, EachPieceHasANameOfItsOwnByWhichTheGpuTestsKnowIt) {
    for (const auto& library : advice::libraries()) {
        std::set<std::string> names;
        for (const auto& piece : library.pieces) EXPECT_TRUE(names.insert(piece.name).second) << piece.name;
    }
}

TEST(Advice, ATraceWithNoStacksIsPyTorchsIfItsRangesAreItsOperators) {
    const auto finding_with = [](const std::string& range) {
        format::Recording recording =
            Simulated("main: 200*(begin " + range + ", up 4 pageable, end, work 150us, 4*(kernel 100us))")
                .imported()
                .recording();
        auto bare = std::make_shared<trace::Trace>(*recording.trace);
        for (trace::Call& call : bare->calls) call.stack = {};
        recording.trace = bare;
        return analysis::analyse(recording).findings.found.at(0);
    };
    EXPECT_EQ(finding_with("aten::to").framework, trace::Framework::pytorch);
    EXPECT_EQ(finding_with("aten::to").lesson, "small-copies");
    EXPECT_EQ(finding_with("upload").framework, trace::Framework::cpp);
}

}  // namespace
}  // namespace pinscope::test::advised
