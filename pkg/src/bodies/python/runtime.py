"""Runs inside Pyodide, where it starts the bodies of Python routines. messages.ts gives the messages."""

import datetime
import decimal
import json
import math
import random
import sys
import traceback

import snowpark

BODY_FILE = "<body>"
EPOCH = datetime.datetime(1970, 1, 1)


def serve(exchange):
    """`exchange` sends a message and waits for the next. This never returns."""

    def ask(outcome):
        message = json.loads(exchange(json.dumps(outcome)))
        # The statement of a waiting procedure may call a function.
        while message["kind"] not in ("procedure", "resume"):
            message = json.loads(exchange(json.dumps(outcome_of(message, None))))
        return message

    def run_statement(sql, binds):
        ended = ask({"execute": {"sql": sql, "binds": to_json(binds)}})
        if ended["error"]:
            raise snowpark.SnowparkSQLException(ended["error"]["message"], ended["error"]["code"], sql)
        return [column["name"] for column in ended["columns"]], rows_of(ended, as_collected)

    outcome = {}
    while True:
        outcome = outcome_of(ask(outcome), snowpark.Session(run_statement))


def outcome_of(start, session):
    random.seed(start["seed"])
    outer, snowpark.active_session = snowpark.active_session, session
    try:
        handler = handler_of(start)
        rows = rows_of(start, as_argument)
        if start["kind"] == "function":
            return {"value": to_json([to_sql(handler(*row)) for row in rows])}
        if start["kind"] == "tableFunction":
            return {"value": to_json(table_rows(handler, rows, start["partitions"]))}
        value = handler(session, *rows[0])
        if not start["returnsTable"]:
            return {"value": to_json(to_sql(value))}
        if not isinstance(value, snowpark.DataFrame):
            raise TypeError("A procedure that returns a table must return a DataFrame.")
        return {"query": {"sql": value._sql, "binds": to_json(value._binds)}}
    except snowpark.Unsupported as error:
        return {"unsupported": f"{error} is not simulated{place_of(error)}."}
    except ModuleNotFoundError as error:
        return {"unsupported": f"The Python package {error.name} is not available here{place_of(error)}."}
    except BaseException as error:
        return {"throw": f"{type(error).__name__}: {getattr(error, 'msg', error)}{place_of(error)}"}
    finally:
        snowpark.active_session = outer


def place_of(error):
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == BODY_FILE]
    if isinstance(error, SyntaxError) and error.filename == BODY_FILE:
        lines.append(error.lineno)
    return f" (line {lines[-1]} of its body)" if lines else ""


def handler_of(start):
    module = sys.modules["udf_code"] = type(sys)("udf_code")
    exec(compile(start["text"], BODY_FILE, "exec"), vars(module))
    if not hasattr(module, start["handler"] or ""):
        raise NameError(f"The body does not define the handler {start['handler']!r}")
    handler = getattr(module, start["handler"])
    if hasattr(handler, "_sf_vectorized_input"):
        raise snowpark.Unsupported("A vectorized function")
    return handler


def table_rows(handler, rows, partitions):
    """For each partition, the rows for each of its input rows, and then those of end_partition."""

    def written(produced):
        return [[to_sql(value) for value in row] for row in produced or () if row is not None]

    groups, remaining = [], iter(rows)
    for size in partitions:
        instance = handler()
        groups += [written(instance.process(*next(remaining))) for _ in range(size)]
        groups.append(written(instance.end_partition() if hasattr(instance, "end_partition") else ()))
    return groups


def rows_of(message, convert):
    columns = [[convert(column, row) for row in range(message["rows"])] for column in message["columns"]]
    return list(zip(*columns)) if columns else [()] * message["rows"]


def as_argument(column, row):
    value = from_sql(column["values"][row], column["type"].startswith("NUMBER"))
    if value is not None and column["type"] == "FLOAT":
        return float(value)
    return int(value) if isinstance(value, decimal.Decimal) and column["type"].endswith(",0)") else value


def as_collected(column, row):
    """Snowpark gives semi-structured values as JSON text."""
    return column["texts"][row] if column["type"] in ("VARIANT", "OBJECT", "ARRAY") else as_argument(column, row)


def from_sql(value, is_exact=False):
    match value:
        case list():
            return [from_sql(item) for item in value]
        case {"kind": "jsonNull"}:
            return None
        case {"kind": "object", "members": members}:
            return {key: from_sql(member) for key, member in members}
        case {"kind": "number", "text": text}:
            return decimal.Decimal(text) if is_exact else json.loads(text)
        case {"kind": "binary", "text": text}:
            return bytes.fromhex(text)
        case {"kind": "date", "text": text}:
            return datetime.date.fromisoformat(text)
        case {"kind": "time", "text": text}:
            return datetime.time.fromisoformat(text)
        case {"kind": "timestamp", "millis": millis, "nanos": nanos, "isInstant": is_instant}:
            moment = EPOCH + datetime.timedelta(milliseconds=millis, microseconds=nanos // 1000)
            return moment.replace(tzinfo=datetime.UTC) if is_instant else moment
    return value


def to_sql(value):
    """None for SQL NULL, or else the value in brackets."""
    return None if value is None else [value]


def to_json(value):
    """What JSON has no form for goes as text that a cast reads back."""
    match value:
        case None | bool() | int() | str():
            return json.dumps(value)
        case float():
            return repr(value) if math.isfinite(value) else f'"{value}"'
        case decimal.Decimal():
            return format(value, "f") if value.is_finite() else to_json(float(value))
        case dict():
            return "{" + ",".join(f"{json.dumps(str(key))}:{to_json(item)}" for key, item in value.items()) + "}"
        case list() | tuple():
            return "[" + ",".join(map(to_json, value)) + "]"
        case bytes() | bytearray():
            return json.dumps(value.hex())
        case datetime.date() | datetime.time():
            return json.dumps(value.isoformat())
    raise TypeError(f"A {type(value).__name__} has no SQL value")
