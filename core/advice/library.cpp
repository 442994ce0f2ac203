#include "core/advice/library.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>

#include "core/advice/imports.hpp"
#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace pinscope::advice {
namespace {

constexpr std::array<std::pair<std::string_view, Fact>, 7> fact_names{{{"upload", Fact::upload},
                                                                       {"download", Fact::download},
                                                                       {"blocks", Fact::blocks},
                                                                       {"pageable", Fact::pageable},
                                                                       {"goes-back-up", Fact::goes_back_up},
                                                                       {"same-source", Fact::same_source},
                                                                       {"own-call", Fact::own_call}}};

constexpr std::array<std::pair<std::string_view, Condition::Kind>, 8> kind_names{
    {{"call=", Condition::Kind::call},
     {"through=", Condition::Kind::through},
     {"often=", Condition::Kind::often},
     {"inside=", Condition::Kind::inside},
     {"stack=", Condition::Kind::stack},
     {"fed-by=", Condition::Kind::fed_by},
     {"line=", Condition::Kind::line},
     {"range=", Condition::Kind::range}}};

/// Takes the prefix off, if the text has it.
bool take(std::string_view& text, std::string_view prefix) {
    if (!text.starts_with(prefix)) return false;
    text.remove_prefix(prefix.size());
    return true;
}

std::vector<std::string_view> split_at(std::string_view text, std::string_view separator) {
    std::vector<std::string_view> parts;
    for (auto end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
        parts.push_back(text.substr(0, end));
        text.remove_prefix(end + separator.size());
    }
    parts.push_back(text);
    return parts;
}

void add_words(std::vector<std::string>& list, std::string_view text) {
    for (const auto word : split(text, ' ')) list.emplace_back(word);
}

std::optional<std::string_view> comment_in(std::string_view line) {
    line = trim(line);
    return take(line, "# ") || take(line, "// ") ? std::optional(line) : std::nullopt;
}

Condition read_condition(std::string_view text, const Piece& piece) {
    Condition condition{.is_negated = take(text, "!")};
    for (const auto& [name, fact] : fact_names) {
        if (text != name) continue;
        condition.fact = fact;
        return condition;
    }
    condition.kind = Condition::Kind::topic;
    for (const auto& [prefix, kind] : kind_names) {
        if (take(text, prefix)) condition.kind = kind;
    }
    if (condition.kind == Condition::Kind::topic && std::ranges::count(piece.topics, text) == 0)
        throw Error(fmt::format("'{}' is no condition, and no topic of this piece", text));
    condition.pattern = text;
    return condition;
}

void add_conditions(Conditions& all, std::string_view text, const Piece& piece) {
    for (const auto clause : split_at(text, ", ")) {
        auto& any = all.emplace_back();
        for (const auto one : split_at(clause, " or ")) any.push_back(read_condition(one, piece));
    }
}

void add_comment(Piece& piece, std::string_view comment) {
    if (take(comment, "advice: ")) return add_words(piece.topics, comment);
    if (take(comment, "when: ")) return add_conditions(piece.when, comment, piece);
    if (comment == "preferred") {
        piece.is_preferred = true;
    } else if (const auto colon = comment.find(": ");
               comment.starts_with("if ") && colon != std::string::npos) {
        auto& sentences = piece.words.emplace_back(Sentences{{}, std::string(comment.substr(colon + 2))});
        add_conditions(sentences.when, comment.substr(3, colon - 3), piece);
    } else if (take(comment, "  ") && !piece.words.empty()) {
        piece.words.back().text.append(" ").append(comment);
    } else {
        piece.words.push_back({{}, std::string(comment)});
    }
}

trace::Framework framework_named(std::string_view name) {
    for (int number = 0; number <= static_cast<int>(trace::Framework::last); ++number) {
        const auto framework = static_cast<trace::Framework>(number);
        if (trace::name(framework) == name) return framework;
    }
    throw Error(fmt::format("'{}' is no framework", name));
}

class LibraryReader {
public:
    explicit LibraryReader(std::string_view program) : lines_(split(program, '\n')), imports_(lines_) {}

    [[nodiscard]] std::size_t line_number() const { return next_ + 1; }

    void read(Library& library) {
        while (next_ < lines_.size()) {
            std::string_view comment = comment_in(lines_[next_]).value_or("");
            if (comment.starts_with("advice: ")) {
                library.pieces.push_back(read_piece());
                continue;
            }
            if (take(comment, "library: ")) library.name = comment;
            if (take(comment, "framework: ")) library.framework = framework_named(comment);
            if (take(comment, "copy calls: ")) add_words(library.copy_calls, comment);
            pass_line();
        }
        if (library.name.empty() || library.pieces.empty())
            throw Error("it needs a library's name, and a piece");
    }

private:
    void pass_line() {
        std::string_view line = lines_[next_++];
        if (take(line, "def ") || take(line, "void ")) function_ = line.substr(0, line.find('('));
    }

    /// Comments, and then code for as long as it has no empty line and stays in its block.
    Piece read_piece() {
        const std::size_t indent = lines_[next_].find_first_not_of(' ');
        Piece piece;
        for (; next_ < lines_.size() && comment_in(lines_[next_]); ++next_)
            add_comment(piece, *comment_in(lines_[next_]));
        std::vector<std::string> code;
        while (next_ < lines_.size() && !trim(lines_[next_]).empty() &&
               lines_[next_].find_first_not_of(' ') >= indent) {
            code.emplace_back(lines_[next_].substr(indent));
            pass_line();
        }
        if (piece.words.empty() || code.empty())
            throw Error("a piece needs words, and code straight after them");
        piece.name = function_;
        piece.code = imports_.put_before(join(code, "\n"));
        return piece;
    }

    std::vector<std::string_view> lines_;
    Imports imports_;
    std::size_t next_ = 0;
    std::string_view function_;
};

}  // namespace

Library read_library(std::string file, std::string_view program) {
    Library library{.file = std::move(file)};
    LibraryReader reader(program);
    try {
        reader.read(library);
    } catch (const Error& error) {
        throw Error(fmt::format("{}:{}: {}", library.file, reader.line_number(), error.what()));
    }
    return library;
}

}  // namespace pinscope::advice
