"""The saved project, and one function per analysis that every interface calls."""
