"""Usage: traces.py records|bytes|tree TRACES FOLDER

Reads the traces of a program that ran in FOLDER. It is written from docs/traces.md alone and shares
nothing with the kit's reader, so that each checks the other.
"""

import gzip
import json
import re
import sys
from collections import defaultdict
from pathlib import Path

from totals import print_totals, short_name

TRANSFER = re.compile(r"[pf]?(read|write)(64|v|v2)?")


def object_without_repeats(pairs):
    result = dict(pairs)
    assert len(result) == len(pairs), f"a key is repeated in {pairs}"
    return result


def read_trace(path):
    """The records of one whole trace. Each file call gains `file`, and each record `trace`."""
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    decoder = json.JSONDecoder(object_pairs_hook=object_without_repeats)
    records = [decoder.decode(line) for line in data.decode().splitlines()]
    assert records and records[-1]["name"] == "end", f"{path} is cut short"
    counted = sum("id" in record for record in records[:-1])
    assert records[-1]["args"]["num_events"] == counted, (
        f"{path} has {counted} events, but ends with {records[-1]}"
    )
    files = {}
    for record in records:
        tags = record["args"]
        record["trace"] = path.name
        if record["name"] == "FH":
            files[tags["value"]] = tags["name"]
        elif record["cat"] in ("POSIX", "STDIO") and "fhash" in tags:
            record["file"] = files[tags["fhash"]]
    return records


def direction(record):
    """Whether the record is a "read" or a "write" of a file, or None."""
    if "file" not in record:
        return None
    transfer = TRANSFER.fullmatch(record["name"])
    return transfer[1] if transfer else record["args"].get("direction")


def is_callee(waiting, record):
    """Whether `record` is the caller of `waiting`, an earlier record that has no caller yet."""
    depth, waiting_depth = record["args"]["dft_depth"], waiting["args"]["dft_depth"]
    from_dftracer = "dft_ns" not in record["args"]
    return waiting_depth > depth or (
        from_dftracer and waiting_depth == depth and waiting["ts"] >= record["ts"]
    )


def add_chains(records):
    """Gives each call of one trace its `chain`: the names from its outermost caller down to it."""
    calls = [record for record in records if record["cat"] != "dftracer"]
    caller = {}
    threads = defaultdict(list)
    for record in calls:
        waiting = threads[record["tid"]]
        while waiting and is_callee(waiting[-1], record):
            caller[id(waiting.pop())] = record
        waiting.append(record)
    regions = {
        call["args"].get("dft_region"): call for call in calls if call["name"] == "omp parallel"
    }
    for waiting in threads.values():
        for record in waiting:
            if record["name"] == "omp thread":
                caller[id(record)] = regions[record["args"]["dft_region"]]

    def chain(record):
        if "chain" not in record:
            above = caller.get(id(record))
            record["chain"] = f"{chain(above)}/{record['name']}" if above else record["name"]
        return record["chain"]

    for record in calls:
        chain(record)
    return calls


def print_records(traces, folder):
    for records in traces:
        add_chains(records)
        for record in records:
            if "file" in record:
                record["file"] = short_name(record["file"], folder)
            print(json.dumps(record))


def print_bytes(traces, folder):
    records = (record for records in traces for record in records if direction(record))
    print_totals(
        ((record["file"], direction(record), record["args"]["ret"]) for record in records), folder
    )


def print_tree(traces, folder):
    """Prints "CHAIN[:FILE] CALLS BYTES" for each place in the call tree.

    Failed calls have a place of their own.
    """
    nodes = defaultdict(lambda: [0, 0])
    for records in traces:
        for call in add_chains(records):
            tags, place = call["args"], call["chain"]
            if "file" in call:
                place += ":" + short_name(call["file"], folder)
                if tags.get("ret", 0) < 0:
                    place += ":failed"
            nodes[place][0] += 0 if tags.get("dft_inherited") else tags.get("dft_cnt", 1)
            nodes[place][1] += max(tags["ret"], 0) if direction(call) else 0
    for place, (calls, size) in sorted(nodes.items()):
        print(place, calls, size)


if __name__ == "__main__":
    view, traces, folder = sys.argv[1:]
    paths = sorted(Path(traces).glob("*.pfw*"))
    assert paths, f"no trace in {traces}"
    views = {"records": print_records, "bytes": print_bytes, "tree": print_tree}
    views[view](map(read_trace, paths), folder)
