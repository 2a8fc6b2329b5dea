"""Made this folder's fixture, with the first release of seglift: python3 make.py path/to/seglift

It drives a server through every path that stores something, and keeps the database, the bundles
and what the API replied. Never run it again here: the point is that an old binary wrote them.
"""

import csv
import gzip
import io
import json
import random
import socket
import subprocess
import sys
import tempfile
import time
import urllib.error
import urllib.request
from datetime import datetime, timezone
from pathlib import Path

HERE, BINARY, DAY = Path(__file__).parent, sys.argv[1], 86400
FOLDER = Path(tempfile.mkdtemp())
DB, NOW, CUSTOMERS = FOLDER / "seglift.db", int(time.time()), 600
ORDERS = "customer_id,timestamp,value,order_id"
UNSUBSCRIBED = ["c20", "c21"]
random.seed(1)


def seglift(*args):
    return subprocess.run([BINARY, *args, "--db", DB], check=True, capture_output=True, text=True).stdout.strip()


def request(method, path, body=None, media_type="application/json"):
    data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
    call = urllib.request.Request(f"http://{ADDRESS}/api/v1{path}", data, {"Content-Type": media_type, "Authorization": "Bearer " + KEY}, method=method)
    try:
        return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(call).read()
    except urllib.error.HTTPError as refusal:
        raise RuntimeError(f"{method} {path}: {refusal.read().decode()}") from None


def post(path, body=None):
    return json.loads(request("POST", path, body) or "{}")


def get(path):
    return json.loads(request("GET", path))


def upload(path, header, rows, plan=None, **fields):
    files = {"file": "".join(",".join(map(str, row)) + "\n" for row in [[header], *rows])} | ({"plan": json.dumps(plan)} if plan else {})
    parts = [f'name="{name}"\r\n\r\n{value}' for name, value in fields.items()]
    parts += [f'name="{name}"; filename="{name}.csv"\r\n\r\n{text}' for name, text in files.items()]
    body = "".join(f"--part\r\nContent-Disposition: form-data; {part}\r\n" for part in parts) + "--part--\r\n"
    return json.loads(request("POST", path, body.encode(), "multipart/form-data; boundary=part"))


def stamp(seconds):
    return datetime.fromtimestamp(seconds, timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")


def customers(count):
    rows = [(f"c{i}", f"p{i}@example.com", f"h{i // 4 * 2 + i % 2}", round(random.gauss(100 + 300 * (i % 2), 10), 2), "no" if i == 9 else "yes")
            for i in range(count)]
    return upload("/datasets", "customer_id,email,home,spend,accepts_marketing", rows, as_of="2020-01-01")["id"]


def freeze(dataset):
    path = "/segmentations/" + post("/segmentations", {"dataset_id": dataset, "k": 2})["id"]
    while get(path)["status"] == "running":
        time.sleep(0.05)
    return post(path + "/freeze")["id"]


def plan(name, send_at, **fields):
    segments = [{"name": segment, "baseline": 0.3, "expected_lift": 0.2} for segment in ("s1", "s2")]
    return {"name": name, "send_at": stamp(send_at), "window": "7d", "margin": 40, "extra_cost": 0.3, "segments": segments} | fields


def register(name, send_at, segmentation=None, **fields):
    draft = post("/experiments", {"segmentation_id": segmentation or SEGMENTS, "plan": plan(name, send_at, **fields)})
    post(f"/experiments/{draft['id']}/register")
    return "/experiments/" + draft["id"]


def enrolled(test, wave="1"):
    rows = csv.DictReader(io.StringIO(request("GET", test + "/assignments.csv").decode()))
    return [row for row in rows if row["arm"] in ("tailored", "generic", "holdout") and row.get("wave", "1") == wave]


def buyers(rows, lift=0.55):
    """Tailoring wins in s1, and changes nothing in s2."""
    return [row["customer_id"] for row in rows if random.random() < 0.3 + lift * ((row["segment"], row["arm"]) == ("s1", "tailored"))]


def orders(ids, start):
    return [(id, stamp(start + i * (7 * DAY - 1) // (len(ids) - 1)), random.randrange(20, 90), f"o{start}-{id}") for i, id in enumerate(ids)]


def event(customer, name, seconds, **fields):
    return {"customer_id": customer, "event": name, "timestamp": stamp(seconds)} | fields


def past(slot):
    """A send time, far enough from the other slots' that no two tests share customers or orders."""
    return NOW - (30 + 45 * slot) * DAY


def waves():
    """One is closed with a stop, and one is open with a stop whose next wave has gone out."""
    for name, send_at, every in ("waves-closed", past(1), "8d"), ("waves-open", NOW - 11 * DAY, "10d"):
        test = register(name, send_at, waves={"count": 2, "every": every})
        upload("/events/files", ORDERS, orders(buyers(enrolled(test), 0.68), send_at), experiment_id=test.split("/")[-1])
        if name == "waves-closed":
            upload("/events/files", ORDERS, orders(buyers(enrolled(test, "2"), 0), send_at + 8 * DAY))
            post(test + "/close", {})
        assert get(test)["stopped"] == {"s1": 1}, name


def designs():
    kinds = {"households": {"household": "home"}, "adjusted": {"adjust": True},
             "profit": {"metric": "profit", "margin_rate": 0.5, "offer_cost": 4}}
    for slot, (name, fields) in enumerate(kinds.items(), 2):
        test = register(name, past(slot), **fields)
        rows = enrolled(test)
        upload("/events/files", ORDERS, orders(buyers(rows, 0), past(slot) - 7 * DAY) + orders(buyers(rows), past(slot)))
        post(test + "/close", {})


def untidy():
    """Events that later rules count otherwise: a corrected export, addresses for ids, one order by two routes."""
    send_at = past(5)
    test = register("untidy", send_at)
    rows = enrolled(test)
    bought = orders(buyers(rows), send_at)
    upload("/events/files", ORDERS, [(id, at, 100 * value, order) for id, at, value, order in bought[:20]])
    upload("/events/files", ORDERS, [(f"p{id[1:]}@example.com" if i % 9 == 8 else id, *rest) for i, (id, *rest) in enumerate(bought)])
    post("/events", {"events": [{"customer_id": id, "event": "purchase", "timestamp": at, "value": value, "event_id": order}
                                for id, at, value, order in bought[30:35]]})
    post("/events", {"events": [event(bought[40][0], "refund", send_at + 6 * DAY, value=5, order_id=bought[40][3]),
                                event(UNSUBSCRIBED[0], "unsubscribe", send_at + DAY), event(UNSUBSCRIBED[1], "complaint", send_at + DAY)]})
    for campaign in "generic", "s1", "s2":
        upload(test + "/recipients", "customer_id", [[row["customer_id"]] for row in rows if row["campaign"] == campaign], campaign=campaign)
    post(test + "/close", {})
    idle = sorted({row["customer_id"] for row in rows} - {order[0] for order in bought})
    assert upload("/events/files", ORDERS, orders(idle[:3], send_at), experiment_id=test.split("/")[-1])["revision"] == 2
    upload("/events/files", ORDERS, bought[:8])  # a repeat after closing
    return test, bought[1][0]


def imports():
    def rows(prefix):
        return [{"customer_id": f"{prefix}{i}", "segment": f"s{1 + i % 2}", "arm": ("tailored", "generic")[i // 2 % 2]} for i in range(240)]

    def imported(name, slot, header, table, **fields):
        fields["plan"] = plan(name, past(slot), arms={"tailored": 50, "generic": 50})
        return "/experiments/" + upload("/experiments/import", header, table, **fields)["id"]

    imported("import-with-outcomes", 6, "customer_id,segment,arm,converted", [(*row.values(), int(random.random() < 0.4)) for row in rows("i")])
    imported("import-on-segments", 7, "customer_id,arm,converted",
             [(row["customer_id"], row["arm"], int(random.random() < 0.4)) for row in rows("c")], segmentation_id=SEGMENTS)
    test = imported("import-without-outcomes", 8, "customer_id,segment,arm", [row.values() for row in rows("j")])
    upload("/events/files", ORDERS, orders(buyers(rows("j")), past(8)))
    post(test + "/close", {})


def unnamed():
    """Rows without a name were the conversion of whichever test read them."""
    closed, still_open = register("sign-ups-closed", past(9), event="sign_up"), register("sign-ups-open", past(10), event="sign_up")
    for test, slot in (closed, 9), (still_open, 10):
        upload("/events/files", "customer_id,timestamp", [order[:2] for order in orders(buyers(enrolled(test)), past(slot))])
    post(closed + "/close", {})


def unfinished():
    cancelled = register("cancelled", NOW + 30 * DAY)
    post(cancelled + "/cancel", {"reason": "wrong creative"})
    post(register("scheduled", NOW + 30 * DAY) + "/amendments", {"send_at": stamp(NOW + 31 * DAY), "reason": "the creative is late"})
    post("/experiments", {"segmentation_id": SEGMENTS, "plan": plan("draft", NOW + 90 * DAY)})


def record():
    paths = []
    for experiment in get("/experiments")["experiments"]:
        test = "/experiments/" + experiment["id"]
        paths.append(test)
        paths += [f"{test}/readout?revision={revision['number']}" for revision in experiment.get("revisions", [])]
        runs = [test] * (experiment["state"] != "draft" and not experiment.get("imported")) + [test + "/rollout"] * ("rollout" in experiment)
        for run in runs:
            paths += [run + "/assignments.csv", *(f"{run}/assignment?customer_id=c{i}" for i in (0, 1, 5, 6, 9, 30, 610, 620, 999))]
        if experiment["state"] == "closed":
            (HERE / f"{experiment['name']}.zip").write_bytes(request("GET", test + "/bundle.zip"))
        elif experiment["name"].endswith("-open"):
            paths.append(test + "/readout")
    replies = {path: request("GET", path).decode() for path in paths}
    kept = {"now": stamp(time.time() + 1), "key": KEY, "unsubscribed": UNSUBSCRIBED, "replies": replies}
    (HERE / "replies.json.gz").write_bytes(gzip.compress(json.dumps(kept, indent=1).encode()))
    seglift("backup", FOLDER / "copy.db")
    (HERE / "seglift.db.gz").write_bytes(gzip.compress((FOLDER / "copy.db").read_bytes()))


KEY = seglift("key", "create", "--scope", "admin")
with socket.socket() as probe:
    probe.bind(("127.0.0.1", 0))
    ADDRESS = f"127.0.0.1:{probe.getsockname()[1]}"
server = subprocess.Popen([BINARY, "serve", "--addr", ADDRESS, "--db", DB], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
try:
    time.sleep(3)
    SEGMENTS = freeze(customers(CUSTOMERS))
    post("/suppressions", {"customer_ids": ["c5", "p6@example.com"]})
    waves()
    designs()
    winner, buyer = untidy()
    imports()
    unnamed()
    post(winner + "/rollout", {})
    post(winner + "/rollout/customers", {"dataset_id": customers(CUSTOMERS + 40)})
    unfinished()
    post("/suppressions", {"customer_ids": ["c30"]})
    post("/erasures", {"customer_ids": [buyer, "j4", "c620"]})
    record()
finally:
    server.terminate()
