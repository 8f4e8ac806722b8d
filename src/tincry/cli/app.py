"""The commands. Each imports its workflow when it runs, so that `--help` answers at once."""

import io
import json
import signal
import sys
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option, echo

import tincry
from tincry.cli import options as o
from tincry.cli.terminal import conclude, working
from tincry.errors import InputError

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
command = partial(app.command, cls=o.Command)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A Windows pipe's code page lacks most of the letters that a file name may hold.
            stream.reconfigure(errors="replace")
    # A service manager's request to stop is taken as Ctrl+C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        app(prog_name="tincry")
    except InputError as error:
        echo(f"Error: {error}", err=True)
        sys.exit(2)


def _show_version(asked: bool) -> None:
    if asked:
        echo(f"tincry {tincry.__version__}")
        raise typer.Exit


@app.callback(epilog="Start with: tincry demo")
def _top(
    version: Annotated[bool, Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Acoustic emission analysis: which kinds of damage, at what stage, where, and how far to trust that."""


@command(epilog="Example: tincry demo --out first-run")
def demo(out: o.Out = None, seed: o.Seed = None, jobs: o.Workers = None) -> None:
    """Simulate a tensile test and analyse it."""
    from tincry.workflows.simulation import demo

    with working(jobs) as work:
        run = demo(out or Path("tincry-demo"), seed or 0, work)
    conclude(run)


@command(epilog="Example: tincry info specimen.pridb")
def info(
    inputs: o.Inputs,
    recipe: o.RecipeName = "default",
    assignments: o.Assignments = None,
    rate: o.Rate = None,
    gain: o.Gain = None,
    encoding: o.Encoding = None,
    load: o.Load = None,
) -> None:
    """Show how files are understood, without analysing them."""
    from tincry.cli.info import describe
    from tincry.jobs import Jobs
    from tincry.readers.reading import read_all
    from tincry.recipes import load_recipe

    chosen = load_recipe(recipe).changed({"read.rate_hz": rate, "read.gain_db": gain, "read.encoding": encoding})
    settings = chosen.changed(o.settings_of(assignments)).read
    dataset = read_all(inputs, settings, Jobs())
    echo("\n".join(describe(dataset, settings, load)))
    if dataset.unread:
        raise InputError("\n".join(dataset.unread.values()))


@command(epilog='Example: tincry analyze specimen.pridb --clusters 3 --filter "amplitude_db > 45"')
def analyze(
    inputs: o.Inputs,
    out: o.Out = None,
    clusters: o.Clusters = None,
    library: o.Library = None,
    sensors: o.Sensors = None,
    speed: o.Speed = None,
    positions: o.Positions = None,
    load: o.Load = None,
    load_offset: o.LoadOffset = None,
    specimens: o.Specimens = None,
    filter: o.Filter = None,
    recipe: o.RecipeName = "default",
    assignments: o.Assignments = None,
    rate: o.Rate = None,
    gain: o.Gain = None,
    encoding: o.Encoding = None,
    threshold: o.Threshold = None,
    seed: o.Seed = None,
    scheduler: o.Scheduler = None,
    jobs: o.Workers = None,
) -> None:
    """Turn recordings into hits, features, clusters and a report."""
    options = o.python_options(locals())
    with working(jobs) as work:
        run = tincry.analyze(inputs, out=o.folder_for(out, inputs), jobs=work, **options)
    conclude(run)


@command(epilog="Example: tincry compare breaks.npz --label depth")
def compare(
    inputs: o.Inputs,
    label: o.Label = None,
    labels: o.Labels = None,
    stages: o.Stages = None,
    group: o.Group = None,
    out: o.Out = None,
    clusters: o.Clusters = None,
    load: o.Load = None,
    load_offset: o.LoadOffset = None,
    specimens: o.Specimens = None,
    filter: o.Filter = None,
    recipe: o.RecipeName = "default",
    assignments: o.Assignments = None,
    rate: o.Rate = None,
    gain: o.Gain = None,
    encoding: o.Encoding = None,
    threshold: o.Threshold = None,
    seed: o.Seed = None,
    scheduler: o.Scheduler = None,
    jobs: o.Workers = None,
) -> None:
    """Try methods, feature sets and PCA side by side."""
    options = o.python_options(locals())
    with working(jobs) as work:
        run = tincry.compare(inputs, out=o.folder_for(out, inputs, "-compared"), jobs=work, **options)
    conclude(run)


@command(epilog="Example: tincry train tests-folder --label depth")
def train(
    inputs: o.Inputs,
    positions: o.Positions = None,
    sensors: o.Sensors = None,
    label: o.Label = None,
    labels: o.Labels = None,
    stages: o.Stages = None,
    group: o.Group = None,
    out: o.Out = None,
    load: o.Load = None,
    load_offset: o.LoadOffset = None,
    specimens: o.Specimens = None,
    filter: o.Filter = None,
    recipe: o.RecipeName = "default",
    assignments: o.Assignments = None,
    rate: o.Rate = None,
    gain: o.Gain = None,
    encoding: o.Encoding = None,
    threshold: o.Threshold = None,
    seed: o.Seed = None,
    scheduler: o.Scheduler = None,
    jobs: o.Workers = None,
) -> None:
    """Learn classes or stages from labelled tests."""
    options = o.python_options(locals())
    with working(jobs) as work:
        run = tincry.train(inputs, out=o.folder_for(out, inputs, "-model"), jobs=work, **options)
    conclude(run)


@command(epilog="Example: tincry predict tincry-beech-model/model.tincry next-specimen.pridb")
def predict(
    model: o.Model,
    inputs: o.Inputs,
    out: o.Out = None,
    sensors: o.Sensors = None,
    speed: o.Speed = None,
    positions: o.Positions = None,
    label: o.Label = None,
    labels: o.Labels = None,
    stages: o.Stages = None,
    load: o.Load = None,
    load_offset: o.LoadOffset = None,
    specimens: o.Specimens = None,
    filter: o.Filter = None,
    assignments: o.Assignments = None,
    rate: o.Rate = None,
    gain: o.Gain = None,
    encoding: o.Encoding = None,
    threshold: o.Threshold = None,
    scheduler: o.Scheduler = None,
    jobs: o.Workers = None,
) -> None:
    """Apply a saved model to a new test. With known labels, score it too."""
    options = o.python_options(locals())
    with working(jobs) as work:
        run = tincry.predict(model, inputs, out=o.folder_for(out, inputs, "-predicted"), jobs=work, **options)
    conclude(run)


@command(epilog="Example: tincry watch running.pridb --model tincry-beech-model --set watch.hit_rate_above=200")
def watch(
    path: Annotated[Path, Argument(help="A file that grows, or a folder that gains files.")],
    model: Annotated[Path | None, Option("--model", metavar="MODEL", help="Label the hits with this model.")] = None,
    out: o.Out = None,
    stop_after: Annotated[
        float | None, Option(metavar="S", min=0, help="End when nothing has changed for so long. Default: at Ctrl+C.")
    ] = None,
    filter: o.Filter = None,
    recipe: Annotated[str | None, Option(metavar="NAME|FILE", help="The settings, if there is no model.")] = None,
    assignments: o.Assignments = None,
    rate: o.Rate = None,
    gain: o.Gain = None,
    encoding: o.Encoding = None,
    threshold: o.Threshold = None,
    jobs: o.Workers = None,
) -> None:
    """Follow a running test. Each alert is one line of JSON."""
    options = o.python_options(locals())
    folder = o.folder_for(out, [options.pop("path")], "-live")
    echo(f"Watching {path}; Ctrl+C stops. Report: {folder / 'report.html'}", err=True)
    if faults := tincry.watch(
        path, out=folder, model=model, on_alert=lambda each: echo(json.dumps(each)), jobs=jobs, **options
    ):
        raise InputError(next(iter(faults.values())))


@command(epilog="Example: tincry view tincry-demo")
def view(
    run: Annotated[Path, Argument(help="A run folder.")],
    inputs: Annotated[
        Path | None, Option(metavar="DIR", help="Where the recordings are now, if they have moved.")
    ] = None,
    port: Annotated[int | None, Option(metavar="N", min=0, max=65535, help="Default: 8642, or any free one.")] = None,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
) -> None:
    """Look at a run's hits in the browser, and label them."""
    from tincry.explorer import serve

    serve(run, inputs, port, not no_browser, lambda address: echo(f"The explorer is at {address} until Ctrl+C."))


@command(epilog="Example: tincry simulate stream --out simulated --set duration_s=20")
def simulate(
    scenario: Annotated[str | None, Argument(help="A name or a TOML file. Leave it out to list the names.")] = None,
    out: o.Out = None,
    assignments: o.Assignments = None,
    seed: o.Seed = None,
    jobs: o.Workers = None,
) -> None:
    """Write a simulated test with its truth table."""
    from tincry.simulate import SCENARIOS

    if scenario is None:
        echo("\n".join(f"{name:<10} {each.description}" for name, each in SCENARIOS.items()))
        return
    from tincry.workflows.simulation import write_scenario

    folder = out or Path(f"simulated-{Path(scenario).stem}")
    with working(jobs) as work:
        path = write_scenario(scenario, folder, o.settings_of(assignments), seed or 0, work)
    echo(f"Wrote {path}, with its truth in {folder / 'truth.csv'}")


@command(epilog="Example: tincry recipes default")
def recipes(
    name: Annotated[str | None, Argument(help="Print this recipe with every setting.")] = None,
) -> None:
    """List the built-in recipes, or print one to copy and change."""
    from tincry.recipes import built_in_recipes, load_recipe

    if name:
        echo(load_recipe(name).to_toml())
    else:
        echo("\n".join(f"{each:<22} {load_recipe(each).description}" for each in built_in_recipes()))
