#include "core/remote/connection.hpp"

#include <fmt/format.h>

#include <cstring>
#include <sstream>

#include "core/base/progress.hpp"
#include "core/base/text.hpp"
#include "core/remote/messages.hpp"
#include "core/remote/shipment.hpp"

namespace pinscope::remote {
namespace {

using namespace std::chrono_literals;

// The far shell may read ahead, so each script is one command, and nothing follows it until it has answered.

constexpr std::string_view look_round = R"sh({{
    builds=${{XDG_CACHE_HOME:-$HOME/.cache}}/pinscope/builds
    own=$builds/{}
    count_files() {{ find "$own" -type f 2> /dev/null | wc -l; }}
    touch -c "$own" 2> /dev/null
    echo pinscope-machine $(count_files) $(uname -s -m) $(getconf GNU_LIBC_VERSION 2> /dev/null)
}}
)sh";

// It must exit on any failure, or the rest of the archive would be read as commands. Another login may be
// doing the same. A build that no one has used for a month goes.
constexpr std::string_view unpack = R"sh({{
    mkdir -p "$builds" && new=$(mktemp -d "$builds/part-XXXXXX") || exit
    echo pinscope-send
    head -c {} | tar -x -z -m -o -f - -C "$new" || {{ rm -rf "$new"; exit 1; }}
    [ ! -e "$own" ] || [ $(count_files) -ge {} ] || rm -rf "$own"
    mv -T "$new" "$own" 2> /dev/null || rm -rf "$new"
    find "$builds" -mindepth 1 -maxdepth 1 -mtime +30 -exec rm -rf {{}} +
    echo pinscope-installed
}}
)sh";

// With no terminal, nothing tells a launcher that waits in a queue that the user has gone: but standard error
// closes.
constexpr std::string_view hang_up_with_login =
    R"sh((trap '' PIPE; while sleep 0.25 && kill -0 $$ 2> /dev/null; do echo >&2 || kill -HUP 0; done) > /dev/null &)sh";

struct FarMachine {
    std::size_t files = 0;
    std::string system;
    std::string processor;
    std::string glibc;  ///< Empty if it has another C library.

    explicit FarMachine(const std::string& answer) {
        std::string library;
        std::istringstream(answer) >> files >> system >> processor >> library >> glibc;
    }
};

void require_suits(const FarMachine& far, const Shipment& shipment, const std::string& host) {
    if (far.system != "Linux" || far.processor != shipment.processor()) {
        throw GpuError(
            fmt::format("{} is {} on {}, and this pinscope is for Linux on {}. Name one that was built for "
                        "that processor in PINSCOPE_REMOTE_PREFIX",
                        host, far.system, far.processor, shipment.processor()));
    }
    if (far.glibc.empty()) throw GpuError(host + " has no glibc, which pinscope and CUDA need");
    if (strverscmp(far.glibc.c_str(), shipment.glibc().c_str()) < 0) {
        throw GpuError(
            fmt::format("{} has glibc {}, and this pinscope needs {}. Its wheel needs 2.28: install that in "
                        "a virtual environment here, and name the folder in PINSCOPE_REMOTE_PREFIX",
                        host, far.glibc, shipment.glibc()));
    }
}

std::string start_script(const std::vector<std::string>& via) {
    std::string script = via.empty() ? "exec" : std::string(hang_up_with_login) + " exec";
    for (const std::string& word : via)
        script +=
            word.starts_with("~/") ? " \"$HOME\"" + shell_quoted(word.substr(1)) : ' ' + shell_quoted(word);
    return script + " \"$own/bin/pinscope\" agent\n";
}

}  // namespace

Connection::Connection(Target target, Watch watch) : target_(std::move(target)), watch_(std::move(watch)) {
    const std::vector<std::string> via = split_words(target_.via);
    const Shipment shipment;
    Ssh& ssh = ssh_.emplace(target_.host, watch_);
    const std::string failure = "cannot put pinscope in its cache on " + target_.host;
    ssh.write(fmt::format(look_round, shipment.name()), failure);
    const FarMachine far(ssh.read_after("pinscope-machine", failure));
    // A job or a container may have another processor or glibc than the login has.
    if (via.empty()) require_suits(far, shipment, target_.host);
    if (far.files < shipment.file_count()) {
        const std::string archive = shipment.packed();
        if (watch_.tell)
            watch_.tell(fmt::format("copying pinscope to its cache on {} ({})", target_.host,
                                    format_bytes({archive.size()})));
        ssh.write(fmt::format(unpack, archive.size(), shipment.file_count()), failure);
        ssh.read_after("pinscope-send", failure);
        ssh.write(archive, failure);
        ssh.read_after("pinscope-installed", failure);
    }
    ssh.write(start_script(via), failure);
    auto [from_far, to_far] = ssh.take_streams();
    link_.emplace(std::move(from_far), std::move(to_far), false);
    await_agent(fmt::format("{} with glibc {}", shipment.processor(), shipment.glibc()));
}

// With no time limit, since a job may wait in a queue.
void Connection::await_agent(const std::string& needs) {
    while (!link_->has_ended()) {
        if (watch_.is_cancelled()) throw Cancelled();
        if (const auto hello = link_->receive(50ms)) {
            if (hello->tag == tag::hello && hello->payload == PINSCOPE_VERSION)
                return link_->send(message(tag::hello, timeout_));
            throw InputError(fmt::format(
                "PINSCOPE_REMOTE_PREFIX names pinscope {}, and this is " PINSCOPE_VERSION, hello->payload));
        }
        if (!link_->has_ended()) ssh_->pass_on_remarks();
    }
    const std::string words =
        link_->is_damaged() ? "what it sends is changed on the way" : ssh_->last_words();
    if (target_.via.empty())
        throw GpuError(fmt::format("pinscope did not start on {}: {}", target_.host, words));
    throw GpuError(
        fmt::format("pinscope did not start on {} under `{}`: {}. That must be a program, such as srun or "
                    "`env NAME=value`, and no shell text. It must run one task, with its input and output "
                    "unchanged, on a machine that sees the login's cache folder and is {} or later",
                    target_.host, target_.via, words, needs));
}

void Connection::lose_patience() {
    timeout_ = std::min<Nanos>(timeout_, 3s);
}

void Connection::lose(const std::string& cause) {
    throw ConnectionLost(fmt::format("the connection to {} was lost: {}", target_.host, cause));
}

std::optional<format::Chunk> Connection::receive(std::chrono::milliseconds patience) {
    auto chunk = link_->receive(patience);
    if (!chunk) {
        if (link_->has_ended())
            lose(link_->is_damaged() ? "what came over it was damaged" : ssh_->last_words());
        if (link_->silence() > timeout_) lose("nothing came for " + format_duration(timeout_));
    } else if (chunk->tag == tag::hello) {
        throw InputError(
            fmt::format("`{}` starts several tasks, and must start one, as `srun -n1` does", target_.via));
    } else if (chunk->tag == tag::failed) {
        const json failure = content_of(*chunk);
        const std::string text = failure.at("text");
        // Its first line may be a compiler's heading, which is read by others.
        const std::string placed = contains(text, "\n") ? text : fmt::format("on {}, {}", target_.host, text);
        if (failure.at("is_gpus")) throw GpuError(placed);
        throw InputError(placed);
    }
    ssh_->pass_on_remarks();
    return chunk;
}

}  // namespace pinscope::remote
