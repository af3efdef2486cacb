"""Run the study, and write its results into the docs."""

import click
import pandas as pd

from experiments.calibration import publish, study


@click.command()
@click.option("--part", "parts", multiple=True, type=click.Choice(list(study.PARTS)), help="[default: all reported]")
@click.option("--jobs", default=-1, help="Processes. [default: one a core]")
def main(parts: tuple[str, ...], jobs: int) -> None:
    """Run the calibration study. Parts that are not run keep their published results."""
    for part in parts or [part for part in study.PARTS if part != "development"]:
        tables = []
        for world in study.PARTS[part].worlds:
            tables.append(table := study.run(part, world, jobs))
            most = table.groupby("rule", sort=False)["total"].max().to_dict()
            click.echo(f"{part}: {world}: at most {most} of {table['trials'][0]}")
        if part != "development":
            publish.store(part, pd.concat(tables))
    publish.write_docs()


main()
