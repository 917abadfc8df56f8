"""Oxigraph's side of the query benchmark, in memory. Needs pyoxigraph.

  oxigraph_peer.py answer DATA QUERY...           the answers as CSV, NUL between
  oxigraph_peer.py queries ROUNDS DATA QUERY...   as bench_resident does
"""
import os
import sys
import time
from pathlib import Path
from typing import Callable

import pyoxigraph


def load(path: str) -> Callable[[str], bytes]:
    store = pyoxigraph.Store()
    store.bulk_load(path=path, format=pyoxigraph.RdfFormat.N_TRIPLES)
    return lambda query: store.query(query).serialize(
        format=pyoxigraph.QueryResultsFormat.CSV)


def main(mode: str, *arguments: str) -> None:
    rounds = 0 if mode == "answer" else int(arguments[0])
    data, *paths = arguments[1:] if rounds else arguments
    answer = load(data)
    queries = [Path(path).read_text(encoding="utf-8") for path in paths]
    if not rounds:
        sys.stdout.buffer.write(b"\0".join(map(answer, queries)))
    for _ in range(rounds):
        for query in queries:
            start = time.perf_counter()
            answer(query)
            print(f"{time.perf_counter() - start:.9f}", end=" ")
        print()
    # Taking the store apart is no part of the work.
    sys.stdout.flush()
    os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
