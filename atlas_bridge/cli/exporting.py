"""The `export` command."""

import click

import atlas_bridge
from atlas_bridge.cli import options, terminal
from atlas_bridge.model.errors import BridgeError


@click.command(cls=options.Command, short_help="Print the graph as JSON, CSV, GraphML, DOT or Mermaid.")
@click.argument("name", required=False)
@click.option(
    "--format", "form", type=click.Choice(["json", "csv", "graphml", "dot", "mermaid"]), help="[default: json]"
)
@click.option("--columns", is_flag=True, help="Columns and their edges, in place of datasets. JSON always has both.")
@click.option("--up", is_flag=True, help="Only what NAME is made from.")
@click.option("--down", is_flag=True, help="Only what is made from NAME.")
@click.option("--depth", type=click.IntRange(1), metavar="N", help="At most this many steps from NAME.")
@options.combined(options.config, options.store, options.as_json)
def export(
    name: str | None,
    form: str | None,
    columns: bool,
    up: bool,
    down: bool,
    depth: int | None,
    config: str | None,
    store: str | None,
    as_json: bool,
) -> None:
    """Print the whole graph, sorted, or the part around the dataset or column NAME.

    \b
    Examples:
      atlas-bridge export > graph.json
      atlas-bridge export --format graphml --columns > columns.graphml
      atlas-bridge export mart.daily_sales --depth 2 --format dot | dot -Tsvg > sales.svg
    """
    if as_json and form not in (None, "json"):
        raise BridgeError(f"Give either --json or --format {form}.")
    if not (up or down):
        up = down = True
    bridge = atlas_bridge.Bridge(config, store=store)
    if form in (None, "json"):
        terminal.print_json(bridge.export(name, up=up, down=down, depth=depth))
        return
    from atlas_bridge.analysis.graph_formats import MERMAID_CHARACTERS, MERMAID_EDGES, WRITERS

    graph = bridge.graph(name, columns=columns, up=up, down=down, depth=depth)
    text = WRITERS[str(form)](graph)
    terminal.print_file(text)
    if form == "mermaid" and (graph.number_of_edges() > MERMAID_EDGES or len(text) > MERMAID_CHARACTERS):
        limits = f"{MERMAID_EDGES} edges and {MERMAID_CHARACTERS:,} characters"
        terminal.say(f"Note: this is more than Mermaid draws by default, {limits}. Give a name and --depth.", err=True)
