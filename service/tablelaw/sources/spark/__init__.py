"""Reads from Spark, through Spark Connect or a master. It needs the extra `spark`."""
