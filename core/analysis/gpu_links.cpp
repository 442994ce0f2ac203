#include "core/analysis/gpu_links.hpp"

#include <array>
#include <regex>

namespace pinscope::analysis {

lab::Link usual_link_of(std::string_view gpu) {
    // The first that fits decides. A workstation card's number says nothing of its family, so that comes
    // first. They are compiled once, as that is not safe in two threads at a time.
    static const std::array<std::pair<std::regex, lab::Link>, 8> families{{
        {std::regex(R"(RTX PRO 2000|RTX 50[56]0)"), {5, 8}},
        {std::regex(R"(Blackwell|RTX 50[789]0)"), {5, 16}},
        {std::regex(R"(RTX 2000E? Ada|RTX (4060|3050)|RTX A(400|1000)\b|\bA2\b)"), {4, 8}},
        {std::regex(R"(\bAda\b|RTX A\d)"), {4, 16}},
        {std::regex(R"(\bG?[HB](100|200|300|800|20)(?!\d)|MI3\d\d)"), {5, 16}},
        {std::regex(R"(Quadro|TITAN|GTX|RTX 20[678]0)"), {3, 16}},
        {std::regex(R"(\b(G?V100S?|G?P100|P40?|M[46]0|K[248]0)(?!\d))"), {3, 16}},
        {std::regex(R"(\bT(4G?|400|600|1000)\b)"), {3, 16}},
    }};
    // Names come from files, and std::regex recurses on long text.
    const std::string name(gpu.substr(0, 200));
    for (const auto& [pattern, link] : families) {
        if (std::regex_search(name, pattern)) return link;
    }
    return {.generation = 4, .lanes = 16};
}

}  // namespace pinscope::analysis
