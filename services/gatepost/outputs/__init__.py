"""The clients for barriers and webhook receivers. Nothing here touches the database."""
