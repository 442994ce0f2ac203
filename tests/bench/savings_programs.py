"""The programs that savings_bench.py runs, and the right answers for them, which are model-labelled."""

from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path

TESTS = Path(__file__).parents[1] / "programs"
PINNING = ("pageable-transfer", "async-but-pageable")
TINY = ("small-transfers", "sync-readback")
LOOSE = ("narrow-rows", "r06", "r10")

# r02's own fix sends a quarter of the bytes. This is the one that it is advised without --deep.
R02_PINNED = (
    'batch = window.to("cuda").to(torch.float32)',
    """if step == first:
                torch._C._host_emptyCache()  # Or the warm-up would have paid for the pinning.
                host = torch.empty(window.shape, dtype=torch.float32, pin_memory=True)
            batch = host.copy_(window).to("cuda")""",
)


class Style(Enum):
    TWIN = auto()  # `NAME faulty|fixed` prints "RESULT nanoseconds".
    CASE = auto()  # With or without `fixed`, it prints "RESULT seconds".
    VARIANTS = auto()  # `base,fix ROUNDS` prints "RESULT program variant seconds" for each.


@dataclass(frozen=True)
class Slices:
    """A round is timed as `count` short pairs, with the script's `whole` replaced by `part`.

    A shared core halves its speed in bursts of a few tenths of a second. A program that the CPU limits then gains or
    loses more by a burst than by its fix, unless a pair is over before the speed changes.
    """

    count: int
    whole: str
    part: str


@dataclass(frozen=True)
class Program:
    name: str
    path: Path
    style: Style
    fix: str | None = None  # The variant to time against. None if it is only recorded.
    findings: tuple[str, ...] | None = None  # Those that the fix mends; None for all.
    bottleneck: str | None = None
    always: frozenset[str] | None = None  # The findings that every recording must have, and no others.
    options: list[str] = field(default_factory=list)
    rounds_in_a_process: int = 3
    slices: Slices | None = None
    is_loose: bool = False  # Its promise is an upper bound that leaves out much work of the fix's own.
    other_fix: tuple[str, str] | None = None  # The text of a case's own fix, and what to time in its place.


def twins(built: Path) -> list[Program]:
    deep = ["duplicate-transfer", "round-trip", "mostly-unchanged"]
    names = [*PINNING, *TINY, "pin-churn", "no-overlap", "duplicate-transfer", "round-trip"]
    on_device = ["mostly-unchanged", "narrow-rows", "mapped-reread", "default-stream-barrier", "device-alloc-churn"]
    paths = {
        **dict.fromkeys(names, built / "twins"),
        "hidden-staging": TESTS / "cupy_twins.py",
        **dict.fromkeys(on_device, built / "device_twins"),
    }
    return [
        Program(name, path, Style.TWIN, "fixed", (name,), options=["--deep"] * (name in deep), is_loose=name in LOOSE)
        for name, path in paths.items()
    ]


def our_programs() -> list[Program]:
    def ordinary(name, *answers):
        return Program(name, TESTS / f"ordinary/{name}.py", Style.VARIANTS, *answers, rounds_in_a_process=5)

    def case(name, finding):
        return Program(name[:3], TESTS / f"cases/{name}.py", Style.CASE, always=frozenset([finding]))

    return [
        ordinary("graph_training", "late", TINY, "kernels"),
        ordinary("ode_fit", None, None, "launches"),
        ordinary("photo_tagging", "pin", PINNING, "host"),
        ordinary("spectra", "pin", PINNING, "transfers"),
        ordinary("streamed_layers", "overlap", ("no-overlap",), "transfers"),
        ordinary("feeder_thread", "pin", PINNING, "transfers"),
        ordinary("jax_batches", "park", ("hidden-staging",), "transfers"),
        case("c02_torch_adaptive_optimizer", "sync-readback"),
        case("c06_torch_expert_store", "pinned-oversize"),
    ]


def other_programs(folder: Path) -> list[Program]:
    """Those of them that the folder holds. A .cu file has been built beside its source."""
    answers = {
        "lit_train.py": ("pin", PINNING, "host"),
        "hf_generate.py": ("gpu", TINY, "launches"),
        "offload.py": ("pin", PINNING, "transfers"),
        "act_offload.py": ("pin", PINNING, "transfers"),
        "ckpt.py": ("pin", PINNING, "host"),
        "frames": ("pin", PINNING, "transfers"),
        "heat2011.py": ("pin", PINNING, "transfers"),
        "jax_train.py": ("park", ("hidden-staging",), "kernels"),
        "notebook.py": (None, None, "transfers"),
        "steps.py": (None, None, "transfers"),
    }
    # A process of theirs begins no round after 17 s.
    slow = {"rounds_in_a_process": 2}
    timing = {
        "lit_train.py": slow,
        "jax_train.py": slow,
        "hf_generate.py": {"rounds_in_a_process": 1, "slices": Slices(15, "h.n(150)", "h.n(10)")},
    }
    programs = [
        Program(Path(name).stem, folder / name, Style.VARIANTS, *each, **timing.get(name, {}))
        for name, each in answers.items()
        if (folder / name).exists()
    ]
    for path in sorted(folder.glob("r[0-9][0-9]_*")):
        if path.suffix != ".cu":
            case = path.name[:3]
            # The others' fixes mend what no finding promises time for.
            fix = "fixed" if case in ("r02", "r05", "r06", "r10") else None
            options = ["--deep"] * (case in ("r02", "r05"))
            programs.append(Program(case, path, Style.CASE, fix, options=options, is_loose=case in LOOSE))
    for path in folder.glob("r02_*.py"):
        programs.append(Program("r02-pinned", path, Style.CASE, "fixed", PINNING, other_fix=R02_PINNED))
    return programs
