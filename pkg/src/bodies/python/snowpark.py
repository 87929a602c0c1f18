"""As much of Snowpark as collects rows. The rest can be imported, and is unsupported by name when it is used."""

import importlib.machinery
import sys
import types

active_session = None


class Unsupported(BaseException):
    """Not an Exception, so that no body mistakes a gap in Lagline for a fault in its data."""


class SnowparkClientException(Exception):
    pass


class SnowparkSQLException(SnowparkClientException):
    def __init__(self, message, code=None, query=None):
        super().__init__(message)
        self.message, self.sql_error_code, self.query = message, code and int(code), query


class Partial:
    def __getattr__(self, name):
        if name.startswith("__"):
            raise AttributeError(name)
        raise Unsupported(f"Snowpark's {type(self).__name__}.{name}")


class Session(Partial):
    def __init__(self, run_statement):
        self._run = run_statement

    def sql(self, query, params=None):
        return DataFrame(self, query, list(params or ()))

    def table(self, name):
        return DataFrame(self, "select * from identifier(?)", [name if isinstance(name, str) else ".".join(name)])


class DataFrame(Partial):
    def __init__(self, session, sql, binds):
        self._session, self._sql, self._binds = session, sql, binds

    def collect(self):
        names, rows = self._session._run(self._sql, self._binds)
        return [Row._named(names, row) for row in rows]

    def to_local_iterator(self):
        return iter(self.collect())

    def count(self):
        return len(self.collect())

    def first(self, n=None):
        rows = self.collect()
        return next(iter(rows), None) if n is None else rows[:n]

    def __getitem__(self, _):
        raise Unsupported("Snowpark's Column")


class Row(tuple):
    def __new__(cls, *values, **named):
        return cls._named(list(named), named.values() if named else values)

    @classmethod
    def _named(cls, names, values):
        row = tuple.__new__(cls, values)
        row._fields = names
        return row

    def __getitem__(self, key):
        return self.as_dict()[key] if isinstance(key, str) else super().__getitem__(key)

    def __getattr__(self, name):
        if name.startswith("_") or name not in self._fields:
            raise AttributeError(f"Row object has no attribute {name}")
        return self[name]

    def __repr__(self):
        return f"Row({', '.join(f'{name}={value!r}' for name, value in zip(self._fields, self))})"

    def as_dict(self, recursive=False):
        return dict(zip(self._fields, self))

    asDict = as_dict


def get_active_session():
    if active_session is None:
        raise SnowparkClientException("Only a procedure has a session.")
    return active_session


PROVIDED = {
    each.__name__: each
    for each in (Session, DataFrame, Row, SnowparkClientException, SnowparkSQLException, get_active_session)
}


class Absent(types.ModuleType):
    """Any module of Snowflake's, or any name in one."""

    __path__ = []

    def __getattr__(self, name):
        if name.startswith("__"):
            raise AttributeError(name)
        return PROVIDED.get(name) or Absent(f"{self.__name__}.{name}")

    def __call__(self, *_, **__):
        raise Unsupported(self.__name__)


class Importer:
    def find_spec(self, name, *_):
        if name.split(".")[0] in ("snowflake", "_snowflake"):
            return importlib.machinery.ModuleSpec(name, self, is_package=True)

    def create_module(self, spec):
        return Absent(spec.name)

    def exec_module(self, module):
        pass


sys.meta_path.append(Importer())
