"""A fresh PostgreSQL database for each test."""

from uuid import uuid4

import psycopg


def new_database(postgres):
    name = f"site_{uuid4().hex}"
    with psycopg.connect(postgres.url, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return postgres.url.removesuffix("postgres") + name
