#include "tests/support/ssh_server.hpp"

#include <fmt/format.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include "core/base/processes.hpp"
#include "core/base/text.hpp"

namespace pinscope::test {
namespace {

namespace fs = std::filesystem;

/// Empty if there is none.
fs::path program_named(const char* name) {
    const char* inherited = std::getenv("PATH");
    const std::string folders = std::string(inherited != nullptr ? inherited : "") + ":/usr/sbin";
    for (const auto folder : split(folders, ':')) {
        if (const fs::path path = fs::path(folder) / name;
            path.is_absolute() && access(path.c_str(), X_OK) == 0)
            return path;
    }
    return {};
}

int free_port() {
    const File probe(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "a socket");
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    if (bind(probe.descriptor(), reinterpret_cast<sockaddr*>(&address), size) != 0 ||
        getsockname(probe.descriptor(), reinterpret_cast<sockaddr*>(&address), &size) != 0)
        throw Error("there is no free port: " + describe_errno(errno));
    return ntohs(address.sin_port);
}

}  // namespace

std::string why_no_ssh() {
    if (program_named("sshd").empty() || program_named("ssh").empty())
        return "this test needs Debian's openssh-server, which .ci/run installs";
    return why_no_measuring();
}

SshServer::SshServer(const Environment& far) {
    for (const char* key : {"host-key", "user-key"})
        output_of({.arguments = {"ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", scratch_ / key}});
    fs::create_directory(home());
    // The server wants this folder only as root, and its service would have made it.
    if (geteuid() == 0) fs::create_directories("/run/sshd");
    std::string variables = fmt::format("\"HOME={}\"", home().string());
    for (const auto& [name, value] : far) variables += fmt::format(" \"{}={}\"", name, value);
    const int port = free_port();
    scratch_.write("sshd_config", fmt::format(R"(ListenAddress 127.0.0.1:{1}
HostKey "{0}/host-key"
AuthorizedKeysFile "{0}/user-key.pub"
Banner "{0}/banner"
PidFile none
StrictModes no
UsePAM no
PasswordAuthentication no
KbdInteractiveAuthentication no
PermitUserRC no
SetEnv {2}
)",
                                              scratch_.folder().string(), port, variables));
    scratch_.write("known_hosts", "pinscope-test " + read_file(scratch_ / "host-key.pub"));
    scratch_.write("near home/.ssh/config", fmt::format(R"(Host stranger
    HostKeyAlias unknown
Host jumped
    ProxyJump gpu
Host busy
    RequestTTY force
    RemoteCommand tmux attach
    LocalForward {1} 127.0.0.1:{1}
    ExitOnForwardFailure yes
Host gpu
Host *
    HostName 127.0.0.1
    Port {1}
    HostKeyAlias pinscope-test
    IdentityFile "{0}/user-key"
    IdentitiesOnly yes
    UserKnownHostsFile "{0}/known_hosts"
    KexAlgorithms curve25519-sha256
)",
                                                        scratch_.folder().string(), port));
    // ssh finds its settings by the account's home, and not by HOME. It hands their path to a jump's shell
    // unquoted.
    const fs::path wrapper = scratch_.write(
        "bin/ssh", fmt::format("#!/bin/sh\ncd {} && exec {} -F config \"$@\"\n",
                               shell_quoted(scratch_ / "near home/.ssh"), program_named("ssh").string()));
    fs::permissions(wrapper, fs::perms::owner_all);
    server_.emplace(Command{.arguments = {program_named("sshd"), "-D", "-e", "-f", scratch_ / "sshd_config"},
                            .own_process_group = true});
    server_->wait_for("Server listening");
}

Environment SshServer::client_environment() const {
    return {{"PATH", scratch_ / "bin" + ':' + std::getenv("PATH")},
            {"HOME", scratch_ / "near home"},
            {"SSH_ASKPASS_REQUIRE", "never"}};
}

void SshServer::signal_connections(int signal) const {
    const auto all = all_processes();
    std::set<pid_t> servers{server_->pid()};
    // Unless the user is root, each connection has two.
    for (int depth = 0; depth < 2; ++depth) {
        for (const ProcessStatus& process : all) {
            if (servers.contains(process.parent) && process.name.starts_with("sshd"))
                servers.insert(process.pid);
        }
    }
    servers.erase(server_->pid());
    for (const pid_t pid : servers) kill(pid, signal);
}

std::vector<std::string> processes_with(std::string_view text) {
    std::vector<std::string> names;
    for (const ProcessStatus& process : all_processes()) {
        if (contains(try_read_file(fmt::format("/proc/{}/environ", process.pid)).value_or(""), text))
            names.push_back(process.name);
    }
    return names;
}

}  // namespace pinscope::test
