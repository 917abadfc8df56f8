"""oxigraph_answers.py EXPORT QUERY... prints a JSON list of Oxigraph's answers.

The queries may use the prefixes that the export, in Turtle, declares.
"""
import json
import sys
from pathlib import Path

import pyoxigraph

parser = pyoxigraph.parse(path=sys.argv[1], format=pyoxigraph.RdfFormat.TURTLE)
store = pyoxigraph.Store()
store.extend(parser)
json.dump([json.loads(store.query(Path(path).read_text(encoding="utf-8"),
                                  prefixes=parser.prefixes)
                      .serialize(format=pyoxigraph.QueryResultsFormat.JSON))
           for path in sys.argv[2:]], sys.stdout)
