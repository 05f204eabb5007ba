"""Files that are the old one or the new one. The adapters write such files too, so the writing is the bridge's."""

from cnc_bridge.atomic import refuse_folder, whole_file, write_whole

__all__ = ["refuse_folder", "whole_file", "write_whole"]
