"""The `pta-workbench` command."""
