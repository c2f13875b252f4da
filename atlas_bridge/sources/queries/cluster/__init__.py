"""Mining on a Spark cluster. Executors read, sort, parse and replay; the driver stores what they have merged."""
