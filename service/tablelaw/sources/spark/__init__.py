"""Spark as a source, through Spark Connect or a master. It needs the extra `spark`."""
