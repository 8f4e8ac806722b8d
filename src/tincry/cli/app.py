"""The commands. Each imports its workflow when it runs, so that `--help` answers at once."""

import atexit
import gc
import io
import json
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated, Any, cast

import typer
from typer import Argument, Option, echo

import tincry
from tincry.cli import options as o
from tincry.cli.plan import plan
from tincry.cli.plot import plot
from tincry.cli.terminal import conclude, listener, working
from tincry.core.errors import InputError
from tincry.core.jobs import Jobs, Progress
from tincry.core.loading import loading_libraries
from tincry.core.options import Options
from tincry.report.crew import standing_by

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)


def command(example: str) -> Callable[[Callable[..., None]], object]:
    return lambda function: app.command(cls=o.Command, epilog=f"Example: tincry {example}")(
        o.with_shared_options(function)
    )


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A Windows pipe's code page lacks most of the letters that a file name may hold.
            stream.reconfigure(errors="replace")
    # A service manager's request to stop is taken as Ctrl+C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Python would search the libraries' countless objects for garbage time and again, and once more as it ends.
    gc.set_threshold(20_000, 5, 5)
    atexit.register(gc.freeze)
    try:
        app(prog_name="tincry")
    except InputError as error:
        echo(f"Error: {error}", err=True)
        sys.exit(2)


def run_command(arguments: list[str], progress: Progress) -> int:
    """For the app. Gives the exit status, but raises what is wrong with the input."""
    token = listener.set(progress)
    try:
        return app(arguments, prog_name="tincry", standalone_mode=False) or 0
    finally:
        listener.reset(token)


def _show_version(asked: bool) -> None:
    if asked:
        echo(f"tincry {tincry.__version__}")
        raise typer.Exit


@app.callback(epilog="Start with: tincry app")
def _top(
    version: Annotated[bool, Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Acoustic emission analysis: which kinds of damage, at what stage, where, and how far to trust that."""


@app.command("app", cls=o.Command, epilog="Example: tincry app")
def open_app(
    folder: Annotated[
        Path | None, Argument(help="Where the work is kept. Default: tincry-studies in your home folder.")
    ] = None,
    port: o.Port = None,
    no_browser: o.NoBrowser = False,
) -> None:
    """Do the whole job in the browser."""
    from tincry.app.desk import Desk
    from tincry.app.launch import serve

    if folder and folder.is_file():
        raise InputError(f"{folder} is a file. Name a folder for your work, and choose the file in the app.")
    serve(Desk(folder or _usual_folder()), None, port, not no_browser, _tell_address)


def _usual_folder() -> Path:
    return Path.home() / "tincry-studies"


def _tell_address(address: str) -> None:
    echo(f"tincry is at {address}\nKeep this window open while you work. Ctrl+C stops it.")


@command("demo --out first-run")
def demo(out: o.Out = None, **options: Any) -> None:
    """Simulate a tensile test and analyse it."""
    _show("tincry.workflows.simulation:demo", out=out or Path("tincry-demo"), **options)


@command("info specimen.pridb")
def info(inputs: o.Inputs, **options: Any) -> None:
    """Show how files are understood, without analysing them."""
    from tincry.cli.info import describe
    from tincry.readers.reading import read_all
    from tincry.store.recipes import recipe_of

    recipe = recipe_of(cast(Options, options))
    dataset = read_all(inputs, recipe.read, Jobs(), specimens=recipe.load.specimens)
    echo("\n".join(describe(dataset, recipe.read, recipe.load)))
    if dataset.unread:
        raise InputError("\n".join(dataset.unread.values()))


@command('analyze specimen.pridb --clusters 3 --filter "amplitude_db > 45"')
def analyze(inputs: o.Inputs, out: o.Out = None, **options: Any) -> None:
    """Turn recordings into hits, features, clusters and a report."""
    _show("tincry:analyze", inputs, out=o.folder_for(out, inputs), **options)


@command("compare breaks.npz --label depth")
def compare(
    inputs: o.Inputs,
    label: o.Label = None,
    labels: o.Labels = None,
    stages: o.Stages = None,
    group: o.Group = None,
    out: o.Out = None,
    **options: Any,
) -> None:
    """Try methods, feature sets and PCA side by side."""
    out = o.folder_for(out, inputs, "-compared")
    _show("tincry:compare", inputs, label=label, labels=labels, stages=stages, group=group, out=out, **options)


@command("train tests-folder --label depth")
def train(
    inputs: o.Inputs,
    label: o.Label = None,
    labels: o.Labels = None,
    stages: o.Stages = None,
    group: o.Group = None,
    out: o.Out = None,
    **options: Any,
) -> None:
    """Learn classes or stages from labelled tests."""
    out = o.folder_for(out, inputs, "-model")
    _show("tincry:train", inputs, label=label, labels=labels, stages=stages, group=group, out=out, **options)


@command("predict tincry-beech-model/model.tincry next-specimen.pridb")
def predict(
    model: Annotated[Path, Argument(metavar="MODEL", help="A model.tincry, or the run folder that holds it.")],
    inputs: o.Inputs,
    label: o.Label = None,
    labels: o.Labels = None,
    stages: o.Stages = None,
    out: o.Out = None,
    **options: Any,
) -> None:
    """Apply a saved model to a new test. With known labels, score it too."""
    out = o.folder_for(out, inputs, "-predicted")
    _show("tincry:predict", model, inputs, label=label, labels=labels, stages=stages, out=out, **options)


def _show(analysis: str, *inputs: Any, jobs: int | None = None, **options: Any) -> None:
    """The analysis is imported last, so that the report's crew loads its libraries meanwhile."""
    with working(jobs) as work, standing_by(work):
        with loading_libraries():
            analyse = resolve_name(analysis)
        run = analyse(*inputs, jobs=work, **options)
    conclude(run)


@command("watch running.pridb --model tincry-beech-model --set watch.hit_rate_above=200")
def watch(
    path: Annotated[Path, Argument(help="A file that grows, or a folder that gains files.")],
    model: Annotated[Path | None, Option("--model", metavar="MODEL", help="Label the hits with this model.")] = None,
    out: o.Out = None,
    stop_after: Annotated[
        float | None, Option(metavar="S", min=0, help="End when nothing has changed for so long. Default: at Ctrl+C.")
    ] = None,
    simulate: Annotated[
        bool, Option("--simulate", help="To try it: write a simulated test into the folder PATH, and watch that.")
    ] = False,
    **options: Any,
) -> None:
    """Follow a running test. Each alert is one line of JSON."""
    out = o.folder_for(out, [path], "-live")
    echo(f"Watching {path}; Ctrl+C stops. Report: {out / 'report.html'}", err=True)
    options |= {"stop_after_s": stop_after, "on_alert": lambda each: echo(json.dumps(each))}
    if simulate:
        from tincry.live.rehearsal import Rehearsal

        test = Rehearsal(path.absolute())
        model = model or test.model()
        with test.running():
            faults = tincry.watch(test.path, out=out, model=model, **{**test.options, **options})
    else:
        faults = tincry.watch(path, out=out, model=model, **options)
    if faults:
        raise InputError(next(iter(faults.values())))


@command("view tincry-demo")
def view(
    run: Annotated[Path, Argument(help="A run folder.")],
    inputs: Annotated[
        Path | None, Option(metavar="DIR", help="Where the recordings are now, if they have moved.")
    ] = None,
    port: o.Port = None,
    no_browser: o.NoBrowser = False,
) -> None:
    """Open the app at a run, to look at its hits and label them."""
    from tincry.app.desk import Desk
    from tincry.app.launch import serve
    from tincry.store.study import study_of

    study = study_of(run := run.resolve())
    desk = Desk(study.folder.parent if study else _usual_folder(), inputs)
    desk.run(run)
    serve(desk, run, port, not no_browser, _tell_address)


command("plot tincry-demo cumulative --against load --width 85 --out figure.pdf")(plot)
command("plan sensors.csv --speed 5000 --timing-error 1 --set locate.shape=cylinder")(plan)


@command("simulate stream --out simulated --set duration_s=20")
def simulate(
    scenario: Annotated[str | None, Argument(help="A name or a TOML file. Leave it out to list the names.")] = None,
    out: o.Out = None,
    **options: Any,
) -> None:
    """Write a simulated test with its truth table."""
    from tincry.simulate import SCENARIOS

    if scenario is None:
        echo("\n".join(f"{name:<10} {each.description}" for name, each in SCENARIOS.items()))
        return
    from tincry.workflows.simulation import write_scenario

    folder = out or Path(f"simulated-{Path(scenario).stem}")
    with working(options.get("jobs")) as work:
        path = write_scenario(scenario, folder, options.get("settings", {}), options.get("seed", 0), work)
    echo(f"Wrote {path}, with its truth in {folder / 'truth.csv'}")


@command("recipes default")
def recipes(
    name: Annotated[str | None, Argument(help="Print this recipe with every setting.")] = None,
) -> None:
    """List the built-in recipes, or print one to copy and change."""
    from tincry.store.recipes import built_in_recipes, load_recipe

    if name:
        echo(load_recipe(name).to_toml())
    else:
        echo("\n".join(f"{each:<22} {load_recipe(each).description}" for each in built_in_recipes()))
