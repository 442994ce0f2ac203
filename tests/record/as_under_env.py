"""as_under_env.py SCENARIO LAUNCHER...: fails unless a program started by the launcher behaves as if it ran alone."""

import contextlib
import os
import pty
import re
import select
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

LAUNCHER = sys.argv[2:]
PATIENCE = 30

# Prints each signal as it comes. The pipe gets a byte for every delivery, however late Python runs its handlers.
COUNTER = """
import os, signal
reader, writer = os.pipe()
os.set_blocking(writer, False)
signal.set_wakeup_fd(writer)
for number in (*range(1, 4), 6, 10, 12, 14, 15, 17, 24, 28, signal.SIGRTMIN, signal.SIGRTMAX):
    signal.signal(number, lambda *_: None)
print(os.getpid(), flush=True)
while True:
    print(os.read(reader, 1)[0], flush=True)
"""
COUNTED = [signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGUSR1, signal.SIGALRM, signal.SIGTERM]
COUNTED += [signal.SIGABRT, signal.SIGCHLD, signal.SIGXCPU, signal.SIGWINCH, signal.SIGRTMIN]


def until(holds, what):
    deadline = time.monotonic() + PATIENCE
    while not holds():
        assert time.monotonic() < deadline, what
        time.sleep(0.01)


def stat_of(pid):
    """State, parent and group."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[:3]
    except OSError:
        return ["Z", "0", "0"]


def becomes(pid, state):
    until(lambda: stat_of(pid)[0] in state, f"{pid} is not {state}")


def family(pid):
    children = [int(it.name) for it in Path("/proc").glob("[0-9]*") if stat_of(it.name)[1] == str(pid)]
    return [pid, *(member for child in children for member in family(child))]


@contextlib.contextmanager
def job(*program, leads=True, **options):
    """Gives the process and its group. One that does not lead joins the group of another."""
    leader = None if leads else subprocess.Popen(["sh", "-c", "trap '' $(seq 64); exec sleep 300"], process_group=0)
    group = leader.pid if leader else 0
    process = subprocess.Popen([*LAUNCHER, *program], process_group=group, stdout=subprocess.PIPE, bufsize=0, **options)
    try:
        yield process, group or process.pid
    finally:
        for pid in family(process.pid) + ([leader.pid] if leader else []):
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        # Until it has died it holds the lock on the file that the next job writes.
        process.wait(PATIENCE)


def number_from(process):
    assert select.select([process.stdout], [], [], PATIENCE)[0], "nothing came"
    return int(process.stdout.readline())


def expect_each_once(send, leads):
    with job(sys.executable, "-c", COUNTER, leads=leads) as (process, group):
        number_from(process)
        for number in COUNTED:
            send(process.pid, group, number)
            assert number_from(process) == number
        # It queues behind any that were passed on twice.
        os.kill(process.pid, signal.SIGRTMAX)
        assert number_from(process) == signal.SIGRTMAX


def run(*program, **options):
    return subprocess.run(
        [*LAUNCHER, *program], capture_output=True, text=True, timeout=PATIENCE, check=False, **options
    )


class Prompt:
    """An interactive bash on a terminal, in which $L is the launcher."""

    def __init__(self):
        self.pid, self.terminal = pty.fork()
        if self.pid == 0:
            os.execvpe(
                "bash", ["bash", "--norc", "--noediting", "-i"], {**os.environ, "PS1": "ready> ", "HISTFILE": ""}
            )
        self.unread = ""
        self.expect("ready> ")

    def type(self, keys):
        os.write(self.terminal, keys.replace("$L", shlex.join(LAUNCHER)).encode())

    def expect(self, pattern):
        while not (found := re.search(pattern, self.unread)):
            assert select.select([self.terminal], [], [], PATIENCE)[0], f"no {pattern!r} in {self.unread!r}"
            self.unread += os.read(self.terminal, 4096).decode(errors="replace")
        self.unread = self.unread[found.end() :]
        return found

    def status(self):
        self.expect("ready> ")
        self.type("echo status=$?\n")
        return int(self.expect(r"status=(\d+)\s+ready> ")[1])

    def started(self):
        """The pid that a program has printed as pid=N."""
        return int(self.expect(r"pid=(\d+)")[1])


def scenario_a_signal_to_the_process_arrives_once():
    for leads in (True, False):
        expect_each_once(lambda pid, _, number: os.kill(pid, number), leads)


def scenario_a_signal_to_the_group_arrives_once():
    for leads in (True, False):
        expect_each_once(lambda _, group, number: os.killpg(group, number), leads)


def scenario_a_signal_to_every_process_arrives_once():
    def send_to_all(pid, _, number):
        for member in family(pid):
            os.kill(member, number)

    for leads in (True, False):
        expect_each_once(send_to_all, leads)


def scenario_real_time_signals_queue():
    with job(sys.executable, "-c", COUNTER) as (process, group):
        number_from(process)
        for _ in range(25):
            os.kill(process.pid, signal.SIGRTMIN)
            os.killpg(group, signal.SIGRTMIN)
        assert [number_from(process) for _ in range(50)] == [signal.SIGRTMIN] * 50
        os.kill(process.pid, signal.SIGRTMAX)
        assert number_from(process) == signal.SIGRTMAX


def scenario_a_deadly_signal_ends_the_program():
    for number in (signal.SIGXCPU, signal.SIGRTMIN, signal.SIGABRT, signal.SIGSEGV, signal.SIGPIPE, signal.SIGKILL):
        with job("sh", "-c", "ulimit -c 0; echo $$; exec sleep 300") as (process, _):
            program = number_from(process)
            process.send_signal(number)
            assert process.wait(PATIENCE) == -number
            becomes(program, "Z")


def scenario_a_kill_reaches_grandchildren_only_through_the_group():
    with job("sh", "-c", "sleep 300 & echo $!; wait") as (process, group):
        grandchild = number_from(process)
        os.killpg(group, signal.SIGKILL)
        becomes(grandchild, "Z")
    with job("sh", "-c", "sleep 300 & echo $!; wait") as (process, _):
        grandchild = number_from(process)
        process.kill()
        time.sleep(1)
        assert stat_of(grandchild)[0] == "S"
        os.kill(grandchild, signal.SIGKILL)


def scenario_stop_and_continue():
    for leads in (True, False):
        with job("sh", "-c", "echo $$; exec sleep 300", leads=leads) as (process, group):
            program = number_from(process)
            becomes(program, "S")
            for target in (process.pid, -group, program):
                for number in (signal.SIGTSTP, signal.SIGSTOP):
                    os.kill(target, number)
                    assert os.WSTOPSIG(os.waitpid(process.pid, os.WUNTRACED)[1]) == number
                    becomes(program, "T")
                    os.kill(target, signal.SIGCONT)
                    becomes(program, "S")
                    becomes(process.pid, "S")
                    time.sleep(0.1)


def scenario_a_stopped_program_can_be_killed_by_its_own_pid():
    with job("sh", "-c", "echo $$; kill -STOP $$") as (process, _):
        program = number_from(process)
        becomes(process.pid, "T")
        os.kill(program, signal.SIGKILL)
        assert process.wait(PATIENCE) == -signal.SIGKILL


def scenario_a_signal_to_the_parent_reaches_the_parent():
    got = []
    signal.signal(signal.SIGUSR1, lambda *_: got.append(1))
    result = run("sh", "-c", "kill -USR1 $PPID; sleep 0.3; echo survived")
    assert (result.stdout, result.returncode, got) == ("survived\n", 0, [1])


def scenario_a_leader_can_signal_its_own_group():
    result = run("bash", "-c", "trap 'echo got' TERM; kill -- -$$", process_group=0)
    assert (result.stdout, result.returncode) == ("got\n", 0)


def scenario_what_was_inherited_is_passed_on():
    def inherit():
        for number in (signal.SIGCHLD, signal.SIGHUP):
            signal.signal(number, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_SETMASK, [signal.SIGUSR2])
        os.close(0)

    for program in (
        ["grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status"],
        ["ls", "/proc/self/fd"],
        ["cat", "/proc/self/limits"],
    ):
        alone = subprocess.run(program, preexec_fn=inherit, capture_output=True, text=True, check=True)
        assert run(*program, preexec_fn=inherit).stdout == alone.stdout


def scenario_the_status_is_kept_when_sigchld_is_ignored():
    for script, status in (("exit 7", 7), ("kill -KILL $$", -9)):
        assert (
            run("sh", "-c", script, preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN)).returncode
            == status
        )


def scenario_a_descriptor_that_the_program_closes_is_closed():
    reader, writer = os.pipe()
    script = f"exec <&- >&- {writer}>&-; sleep 300"
    with job("bash", "-c", script, stdin=subprocess.PIPE, pass_fds=[writer]) as (process, _):
        os.close(writer)
        for end in (process.stdout.fileno(), reader, process.stdin.fileno()):
            watcher = select.poll()
            watcher.register(end, select.POLLHUP | select.POLLERR)
            assert watcher.poll(1000 * PATIENCE)


def scenario_a_script_needs_no_first_line():
    Path("job").write_text('echo ran "$1"\n')
    Path("job").chmod(0o755)
    assert run("./job", "it").stdout == "ran it\n"


def scenario_ctrl_c_reaches_a_program_with_a_group_of_its_own():
    prompt = Prompt()
    for ending in ("", " | cat"):
        prompt.type(f"$L timeout 300 sh -c 'echo pid=$$; exec sleep 300'{ending}\n")
        program = prompt.started()
        prompt.type("\x03")
        assert prompt.status() == 130
        becomes(program, "Z")


def scenario_such_a_program_reads_the_terminal():
    prompt = Prompt()
    for ending in ("", " | cat"):
        prompt.type(f"$L timeout 300 sh -c 'echo pid=$$; read x; echo got=$x'{ending}\n")
        prompt.started()
        prompt.type("word\n")
        prompt.expect("got=word")
        assert prompt.status() == 0


def scenario_the_rest_of_a_pipeline_keeps_the_terminal():
    prompt = Prompt()
    prompt.type(
        "$L sh -c 'echo $$; exec sleep 300' | (read pid; echo pid=$pid; read x < /dev/tty; echo got=$x; kill $pid)\n"
    )
    prompt.started()
    prompt.type("word\n")
    prompt.expect("got=word")
    assert prompt.status() == 0


def scenario_a_program_that_stops_itself_gives_the_prompt():
    prompt = Prompt()
    prompt.type("$L sh -c 'kill -STOP $$; exit 7'\n")
    assert prompt.status() == 147
    prompt.type("fg\n")
    assert prompt.status() == 7


def scenario_ctrl_z_bg_and_fg():
    prompt = Prompt()
    prompt.type("$L sh -c 'echo pid=$$; read x; echo got=$x'\n")
    program = prompt.started()
    prompt.type("\x1a")
    assert prompt.status() == 148
    prompt.type("bg; wait %1\n")
    assert prompt.status() == 128 + signal.SIGTTIN
    prompt.type("fg\n")
    becomes(program, "S")
    prompt.type("word\n")
    prompt.expect("got=word")
    assert prompt.status() == 0


def scenario_fg_gives_a_running_job_the_terminal():
    prompt = Prompt()
    prompt.type("rm -f go; $L sh -c 'echo pid=$$; until [ -e go ]; do sleep 0.05; done; read x; echo got=$x' &\n")
    prompt.started()
    prompt.type("fg\n")
    until(lambda: os.tcgetpgrp(prompt.terminal) != prompt.pid, "the shell kept the terminal")
    Path("go").touch()
    prompt.type("word\n")
    prompt.expect("got=word")


def scenario_a_hang_up_ends_the_program():
    prompt = Prompt()
    prompt.type("$L sh -c 'echo pid=$$; exec sleep 300'\n")
    program = prompt.started()
    os.close(prompt.terminal)
    becomes(program, "Z")


# Whoever started the test may have ignored some.
for each in signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP, signal.SIGPIPE}:
    signal.signal(each, signal.SIG_DFL)
globals()["scenario_" + sys.argv[1]]()
