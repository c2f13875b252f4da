"""Mining on a Spark cluster. Executors read, sort and parse; the driver replays in log order, and stores."""
