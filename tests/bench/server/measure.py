"""Times one server through Snowflake's Python connector, and prints the figures as JSON.

Its arguments are the command that starts the server, to which the port is added.
"""

import json
import os
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

assert os.environ.get("LAGLINE_ISOLATED"), "Snowflake's drivers must not see a network."

import pandas  # So that its import is not timed.
import snowflake.connector

PORT = 8084
ROWS = 1_000_000
WRITERS, WRITES = 16, 20


def connect():
    return snowflake.connector.connect(
        account="bench", user="bench", password="bench", host="127.0.0.1", port=PORT, protocol="http",
        database="lagline", schema="public",
        session_parameters={"CLIENT_OUT_OF_BAND_TELEMETRY_ENABLED": False},
    )


def timed(action):
    start = time.perf_counter()
    action()
    return (time.perf_counter() - start) * 1000


def start_up():
    global server, cursor
    server = subprocess.Popen([*sys.argv[1:], str(PORT)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while socket.socket().connect_ex(("127.0.0.1", PORT)):
        assert server.poll() is None, "The server did not start."
        time.sleep(0.005)
    cursor = connect().cursor()
    assert cursor.execute("select 1").fetchall() == [(1,)]


def small_statements():
    for n in range(500):
        cursor.execute(f"insert into small values ({n}, 'row {n}')")
        assert cursor.execute(f"select name from small where id = {n}").fetchall() == [(f"row {n}",)]


def fetch_frame():
    frame = cursor.execute("select * from large").fetch_pandas_all()
    assert frame["ID"].sum() == ROWS * (ROWS - 1) // 2


def fetch_tuples():
    assert len(cursor.execute("select * from large").fetchall()) == ROWS


def write(writer):
    """Gives how many of its writes were acknowledged."""
    done = 0
    with connect() as connection:
        for n in range(WRITES):
            try:
                connection.cursor().execute(f"insert into written values ({writer}, {n})")
                done += 1
            except snowflake.connector.Error:
                pass
    return done


try:
    figures = {"start": timed(start_up)}
    cursor.execute("create table small (id int, name string)")
    figures["small"] = timed(small_statements)
    cursor.execute("create table thousand (n int)")
    cursor.execute("insert into thousand values " + ", ".join(f"({n})" for n in range(1000)))
    cursor.execute("""create table large as select a.n * 1000 + b.n as id, 'customer ' || b.n::string as name,
        (a.n / 8)::number(10, 2) as amount, dateadd(second, b.n, '2026-01-01'::timestamp_ntz) as created_at
        from thousand a, thousand b""")
    figures["frame"] = timed(fetch_frame)
    figures["tuples"] = timed(fetch_tuples)
    cursor.execute("create table written (writer int, n int)")
    with ThreadPoolExecutor(WRITERS) as pool:
        figures["acknowledged"] = sum(pool.map(write, range(WRITERS)))
    figures["sent"] = WRITERS * WRITES
    figures["kept"] = len(set(cursor.execute("select * from written").fetchall()))
    cursor.connection.close()
    print(json.dumps(figures))
finally:
    server.kill()
