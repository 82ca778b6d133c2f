"""Tests open many gradebooks, and each would compile its SQL again and wait for the disk."""

import sqlalchemy as sql
from nbgrader import api


class _ForEveryEngine(dict):
    """SQLAlchemy's keys begin with the engine's own dialect object. Here only its name counts."""

    def get(self, key, default=None):
        return super().get((key[0].name, *key[1:]), default)

    def __setitem__(self, key, compiled):
        super().__setitem__((key[0].name, *key[1:]), compiled)


_COMPILED = _ForEveryEngine()


def _create_engine(url, **options):
    engine = sql.create_engine(url, execution_options={"compiled_cache": _COMPILED}, **options)
    if engine.name == "sqlite":
        sql.event.listen(engine, "connect", lambda db, _: db.execute("PRAGMA synchronous = OFF"))
    return engine


def install():
    api.create_engine = _create_engine
