"""The catalogue as Iceberg tables, and SQL over them."""
